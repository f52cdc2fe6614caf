#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: mlcheck.sh all|small|magika|magika-if-supported EAL-OPTION...
#
# Runs the model corpus that may lie beside the checkout, in ../shared, through the corpus's own
# client. 'all' leaves out magika, which alone may need ONNX Runtime.

# shellcheck source=tests/dpdk/common.sh
. "$(dirname "$0")/common.sh"

shared=$(dirname "$0")/../../../shared
# Their references round activations at run time; the runtimes' own fast paths differ as much.
declare -A tolerances=([kws_hybrid]=0.04 [kws_qdq_onnx]=0.02)

selection=$1

is_selected() {
	case $selection in
	all) [[ $1 != magika_onnx ]] ;;
	small) [[ $1 =~ ^(mlp_|cnn1d_|forest|ad01_int8|kws_int8) ]] ;;
	magika*) [[ $1 == magika_onnx ]] ;;
	esac
}

[[ -e $shared/tools/mlcheck.c ]] || skip "there is no model corpus in ../shared"
read -ra flags < <(pkg-config --cflags --libs libdpdk)
cc -DALLOW_EXPERIMENTAL_API -o "$work/mlcheck" "$shared/tools/mlcheck.c" "${flags[@]}" -lm

checked=0
failed=()
for folder in "$shared"/{dataplane,models}/*/; do
	name=$(basename "$folder")
	is_selected "$name" || continue
	if MLCHECK_TOLERANCE=${tolerances[$name]:-0} \
		"$work/mlcheck" "${eal[@]}" "$(lcores 1)" "${@:2}" -- "$folder" >"$work/log" 2>&1; then
		echo "$name: outputs match"
	elif [[ $selection == *-if-supported ]] && grep -q '^rte_ml_model_load.*: -95$' "$work/log"; then
		skip "$name needs a build with ONNX Runtime"
	else
		sed "s/^/$name: /" "$work/log"
		failed+=("$name")
	fi
	checked=$((checked + 1))
done
((checked > 0)) || fail "'$selection' selects no model"
((${#failed[@]} == 0)) || fail "failed: ${failed[*]}"
