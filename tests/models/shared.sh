#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: shared.sh QNN_CHECK SHARED_FOLDER
#
# Checks the public and the packet-path models that are kept beside the checkout.

set -euo pipefail
shopt -s nullglob

arguments=()
for folder in "$2"/{dataplane,models}/*/; do
	case $(basename "$folder") in
	# Its reference quantizes activations at run time, where qdev stays in float32.
	kws_hybrid) expect='absolute 0.04' ;;
	# Its reference computes in float32 between the quantize nodes.
	kws_qdq_onnx) expect=$'absolute 0.02\nprecise off' ;;
	# Quantized inside, so only precise mode may differ from the reference.
	ids_mlp_int8) expect=$'scaled 0\nprecise off' ;;
	# Hundreds of times the size of the rest, which makes every batch size too slow.
	magika_onnx) continue ;;
	*) expect= ;;
	esac
	arguments+=(--expect "$expect" "$folder")
done
if ((${#arguments[@]} == 0)); then
	echo "Skipping the public models: $2 has none"
	exit 77
fi
exec "$1" "${arguments[@]}"
