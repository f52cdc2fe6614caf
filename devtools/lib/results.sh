# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Collects outcomes and totals them, across scripts that call one another. Sourced, not run.

results=$(mktemp)
callers_results=${QDEV_RESULTS:-/dev/null}
export QDEV_RESULTS=$results
trap 'rm -f "$results"' EXIT

# record passed|failed|skipped NAME
record() {
	printf '%s: %s\n' "$1" "$2" >>"$results"
}

# check NAME COMMAND...: runs the command, stopping it at its first error, and records a failure.
# A command that records no outcome of its own counts as one.
check() {
	local before status started=$SECONDS
	before=$(wc -l <"$results")
	printf '== %s\n' "$1"
	set +e
	(set -e; "${@:2}")
	status=$?
	set -e
	if ((status != 0)); then
		tail -n "+$((before + 1))" "$results" | grep -q ^failed || record failed "$1"
	elif (($(wc -l <"$results") == before)); then
		record passed "$1"
	fi
	printf '== %s: %d s\n' "$1" $((SECONDS - started))
}

# meson_test LABEL ARGS...: runs tests of the current variant's build and records each outcome.
meson_test() {
	local devtools status=0
	devtools=$(dirname "${BASH_SOURCE[0]}")/..
	# shellcheck disable=SC2016 # env.sh sets QDEV_BUILD
	"$devtools/env.sh" sh -c 'rm -f "$QDEV_BUILD"/meson-logs/testlog*
		meson test -C "$QDEV_BUILD" --print-errorlogs "$@"' meson "${@:2}" || status=$?
	"$devtools/env.sh" python3 "$devtools/lib/meson_outcomes.py" "$1" >>"$results"
	return $status
}

# Names what failed or was skipped, prints the totals, and fails unless something ran and passed.
report() {
	local passed failed skipped
	cat "$results" >>"$callers_results"
	passed=$(grep -c ^passed "$results") || true
	failed=$(grep -c ^failed "$results") || true
	skipped=$(grep -c ^skipped "$results") || true
	echo
	grep -v ^passed "$results" | sort -r || true
	printf '%d passed, %d failed' "$passed" "$failed"
	((skipped == 0)) || printf ', %d skipped' "$skipped"
	echo
	((failed == 0 && passed > 0))
}
