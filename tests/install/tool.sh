#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: tool.sh PREFIX
#
# The installed qdev-test-mldev checks the demo's model with no option for EAL and no variable set.

set -euo pipefail

cd "$(dirname "$0")/../../examples/demo"
env -i "$1/bin/qdev-test-mldev" --test=inference_ordered --filelist=model.tflite,input.bin,,output.bin
