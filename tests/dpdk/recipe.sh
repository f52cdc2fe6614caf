#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: recipe.sh PLUGIN
#
# The shell half of the recipe in doc/simulator.rst, with dpdk-test-mldev as the application.

# shellcheck source=tests/dpdk/common.sh
. "$(dirname "$0")/common.sh"

QDEV_PLUGIN=$(realpath "$1")
split_demo
cd "$work"

my_app() {
	timeout 60 dpdk-test-mldev "$(lcores 3)" --no-telemetry "$@" -- --test=inference_ordered \
		--filelist=model,input0,output,reference0 --repetitions=64 --queue_size=64 2>&1 | tee log
}

# recipe begins
eal=(--no-huge -m 256 --no-pci --no-shconf -d "$QDEV_PLUGIN")
board=ml_qdev,profile=cn10k,latency_us=200,jitter_us=50,seed=1

my_app "${eal[@]}" --vdev=$board
if my_app "${eal[@]}" --vdev=$board,corrupt_rate=1; then
	echo "wrong results went unnoticed" && exit 1
fi
# recipe ends

grep -q 'Result:.*Failed' log || fail "the second run ended for another reason"
