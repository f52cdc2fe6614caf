#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: group.sh QNN-CHECK GROUP
#
# Checks the folders of models/GROUP, or for 'corpus' those of $QDEV_CORPUS. A refusal fails.

set -euo pipefail
# shellcheck source=tests/models/folders.sh
. "$(dirname "$0")/folders.sh"

select_folders "$2"
arguments=()
for folder in "${folders[@]}"; do
	case $(basename "$folder") in
	# Its reference rounds between the quantize nodes, which precise mode does not.
	kws_qdq_onnx) expect='precise off' ;;
	# Quantized inside, so only precise mode may differ from the reference.
	ids_mlp_int8) expect=$'scaled 0\nprecise off' ;;
	*) expect= ;;
	esac
	arguments+=(--expect "$expect" "$folder")
done
exec "$1" "${arguments[@]}"
