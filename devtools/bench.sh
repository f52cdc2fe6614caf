#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/bench.sh [OPTION]... [MODEL]...
#
# Sets up all it needs, then times qdev beside other runtimes. --help lists the options.

set -euo pipefail
# shellcheck source=devtools/lib/environment.sh
. "$(dirname "$0")/lib/environment.sh"

enter_benchmark_environment
exec python3 "$root/bench/peers/main.py" "$@"
