#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/get-driver-headers.sh FOLDER
#
# Debian's libdpdk-dev leaves out three headers that a driver needs. This puts them in FOLDER, from
# Debian's source package or from $QDEV_DPDK_TARBALL, which must be of the installed release.

set -euo pipefail
# shellcheck source=devtools/lib/dpdk.sh
. "$(dirname "$0")/lib/dpdk.sh"

exit_if_help "$@"
(($# == 1)) || die "name one folder; see $0 --help"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unpack_dpdk "$work"

installed=$(pkg-config --modversion libdpdk)
unpacked=$(<"$work/source/VERSION")
[[ ${installed%.*} == "${unpacked%.*}" ]] ||
	die "DPDK $installed is installed, but the source is of $unpacked; set QDEV_DPDK_TARBALL"
install -D -m 644 -t "$1" \
	"$work"/source/{drivers/bus/vdev/bus_vdev_driver.h,lib/eal/include/dev_driver.h} \
	"$work/source/lib/mldev/rte_mldev_pmd.h"
