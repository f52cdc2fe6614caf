#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/install.sh PREFIX [-DOPTION=VALUE]...
#
# Builds qdev and installs it below PREFIX. Unless a DPDK that fits is installed, builds and
# installs one there too. The result needs neither this source folder nor qdev's cache.
#
#   QDEV_DPDK_TARBALL=FILE   build this DPDK release

set -euo pipefail
# shellcheck source=devtools/lib/environment.sh
. "$(dirname "$0")/lib/environment.sh"

exit_if_help "$@"
[[ ${1:--} != -* ]] || die "name the folder to install in; see $0 --help"
prefix=$(realpath -m "$1")

umask o-w
install_packages build
prepend PKG_CONFIG_PATH "$prefix/lib/pkgconfig"
if ! installed_dpdk_fits; then
	can_hold_drivers "$prefix" || die "$prefix must be a folder that you can write and that is" \
		"not below a world-writable one, where DPDK would refuse its drivers"
	install_dpdk "$prefix"
fi

# The DPDK in the prefix loads the driver by itself. The system's has a folder that is not ours.
options=(--prefix="$prefix" --libdir=lib)
[[ $(pkg-config --variable=prefix libdpdk) -ef $prefix ]] || options+=(-Dpmd_dir=lib/qdev)

make_work_folder
say "building qdev"
quietly meson setup "$work" "$root" "${options[@]}" "${@:2}"
quietly meson install -C "$work"
say "installed; try $prefix/bin/qdev-test-mldev --help"
