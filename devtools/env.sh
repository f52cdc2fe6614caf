#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/env.sh COMMAND...
#
# Runs the command with DPDK's and qdev's programs, libraries and pkg-config files found.
# $QDEV_PLUGIN names the driver for EAL's -d, and $QDEV_BUILD the build folder.

set -euo pipefail
# shellcheck source=devtools/lib/environment.sh
. "$(dirname "$0")/lib/environment.sh"

exit_if_help "$@"
(($# > 0)) || die "name a command to run; see $0 --help"
is_configured || "$root/devtools/build.sh" >&2
enter_environment
exec "$@"
