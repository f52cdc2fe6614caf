#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/format.sh [PATH]...
#
# Formats the C and Python files below the paths, or all of them, in place.

set -euo pipefail
# shellcheck source=devtools/lib/sources.sh
. "$(dirname "$0")/lib/sources.sh"

exit_if_help "$@"
select_sources "$@"
on_sources '\.[ch]$' clang-format -i
on_sources '\.py$' ruff check --quiet --select I --fix
on_sources '\.py$' ruff format --quiet
