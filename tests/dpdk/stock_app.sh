#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: stock_app.sh EAL-OPTION...
#
# Runs each test of DPDK's own dpdk-test-mldev on the demo model, against TensorFlow's results.

# shellcheck source=tests/dpdk/common.sh
. "$(dirname "$0")/common.sh"

device=("$@")

# The program also exits with 0 when it has skipped the test, so read its verdict.
verdict() {
	timeout 60 dpdk-test-mldev "${eal[@]}" "$(lcores 3)" "${device[@]}" -- "$@" >log 2>&1 ||
		echo "exit status $?"
	sed -n 's/\x1b\[[0-9;]*m//g; s/.*Result: *//p' log
}

expect() {
	local found
	found=$(verdict "${@:2}" | xargs)
	[[ $found == "$1" ]] || fail "$(<log)"$'\n'"${*:2}: '$found', expected '$1'"
	echo "${*:2}: $found"
}

command -v dpdk-test-mldev >/dev/null || skip "dpdk-test-mldev is not installed"
split_demo
cd "$work" || exit

expect Success --test=device_ops
expect Success --test=model_ops --models=model,model
exact=(--tolerance=0 --stats --repetitions=128 --queue_size=64)
for burst in 1 32; do
	for test in inference_ordered inference_interleave; do
		rm -f output*
		expect Success --test=$test --burst_size=$burst "${exact[@]}" \
			--filelist=model,input0,output0,reference0 \
			--filelist=model,input1,output1,reference1
		cmp output0 reference0
		cmp output1 reference1
	done
done
# Another sample's reference must fail, or the passes above say nothing.
expect "exit status 1 Failed" --test=inference_ordered "${exact[@]}" \
	--filelist=model,input0,output0,reference1
