#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/demo.sh [MODEL]
#
# Installs and builds what it needs, then runs a .tflite or .onnx model through the device and
# shows its results and rate. Without MODEL, runs examples/demo and checks it against TensorFlow.

set -euo pipefail
# shellcheck source=devtools/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

exit_if_help "$@"
(($# <= 1)) || die "name at most one model; see $0 --help"
(($# == 0)) || [[ -f $1 ]] || die "$1: no such model file"

say "building the driver and qdev-test-mldev"
quietly "$root/devtools/build.sh" drivers/ml/qdev/librte_ml_qdev.so app/test-mldev/qdev-test-mldev

if (($# == 1)); then
	model=--models=$1
else
	cd "$root/examples/demo"
	model=--filelist=model.tflite,input.bin,,output.bin
fi
exec "$root/devtools/env.sh" qdev-test-mldev --test=perf --show "$model"
