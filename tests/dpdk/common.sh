# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# For tests that drive the plugin from programs that are not ours. Sourced, not run.

set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_RUNTIME_DIR=$work
# shellcheck disable=SC2034 # for the scripts that source this
eal=(--no-huge -m 512 --no-pci --no-shconf --no-telemetry)

fail() {
	printf '%s\n' "$*" >&2
	exit 1
}

skip() {
	printf '%s\n' "$*" >&2
	exit 77
}

# lcores COUNT: prints the EAL option for that many lcores, sharing the CPUs that we may use.
lcores() {
	echo "--lcores=(0-$(($1 - 1)))@($(taskset -cp $$ | sed 's/.*: //'))"
}

# Puts the demo's model in $work, and each of its 8 samples in files inputN and referenceN.
split_demo() {
	local demo
	demo=$(dirname "${BASH_SOURCE[0]}")/../../examples/demo
	cp "$demo/model.tflite" "$work/model"
	split -d -a 1 -n 8 "$demo/input.bin" "$work/input"
	split -d -a 1 -n 8 "$demo/output.bin" "$work/reference"
}
