#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/bench-operators.sh [OPTION]... [PATTERN]
#
# Sets up all it needs, then times each operator beside its runtime. --help lists the options.

set -euo pipefail
# shellcheck source=devtools/lib/environment.sh
. "$(dirname "$0")/lib/environment.sh"

enter_benchmark_environment
PYTHONPATH=$root/bench/peers exec python3 "$root/bench/operators/main.py" "$@"
