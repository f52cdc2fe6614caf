#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/env.sh COMMAND...
#
# Runs the command with DPDK's and qdev's programs, libraries and pkg-config files found.
# $QDEV_PLUGIN names the driver for EAL's -d, and $QDEV_BUILD the build folder.

set -euo pipefail
# shellcheck source=devtools/lib/environment.sh
. "$(dirname "$0")/lib/environment.sh"

if (($# == 0)) || [[ $1 == --help ]]; then
	usage
	exit $(($# == 0))
fi
is_configured || "$root/devtools/build.sh" >&2
enter_environment
exec "$@"
