#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/lint.sh [PATH]...
#
# Runs the format checks and linters on the files below the paths, or on all files.

set -euo pipefail
# shellcheck source=devtools/lib/sources.sh
. "$(dirname "$0")/lib/sources.sh"
# shellcheck source=devtools/lib/results.sh
. "$root/devtools/lib/results.sh"

check_licence_lines() {
	local unmarked
	unmarked=$(on_sources '(\.(c|h|py|sh|rst)|meson\.build)$' grep -L SPDX-License-Id) || true
	[[ -z $unmarked ]] || die "no SPDX line in: $unmarked"
}

# Scripts in different folders may share a name, so mypy gets one folder at a time.
check_types() {
	local folder
	for folder in $(on_sources '\.py$' dirname | grep -Ev '^tests(/|$)' | sort -u); do
		# The benchmarks share the modules of bench/peers.
		MYPYPATH=bench/peers on_sources "^$folder/[^/]*\.py$" mypy --no-error-summary
	done
}

tidy() {
	quietly devtools/build.sh lib/qnn/onnx/onnx.pb-c.h # the one header that the build generates
	on_sources '\.c$' devtools/env.sh python3 devtools/lib/tidy.py
}

exit_if_help "$@"
select_sources "$@"
check SPDX check_licence_lines
check clang-format on_sources '\.[ch]$' clang-format --dry-run --Werror
check shellcheck on_sources '(\.sh|^\.ci/run)$' shellcheck --external-sources
check "ruff format" on_sources '\.py$' ruff format --quiet --diff
check "ruff check" on_sources '\.py$' ruff check --quiet
check mypy check_types
check clang-tidy tidy
report
