#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: application.sh [EAL-OPTION]...
#
# Builds the minimal example with nothing but what pkg-config says of the installed qdev, shared
# and static, and compares what it prints for the demo's first sample with TensorFlow's result.
# The options go to the shared programs only.

# shellcheck source=tests/dpdk/common.sh
. "$(dirname "$0")/../dpdk/common.sh"

here=$(dirname "$0")
minimal=$here/../../examples/minimal/main.c
export PKG_CONFIG_DISABLE_UNINSTALLED=1

# build PROGRAM PKG-CONFIG-ARGUMENTS CC-ARGUMENT...
build() {
	local flags
	# shellcheck disable=SC2086 # several arguments
	flags=$(pkg-config --cflags --libs $2)
	xargs cc -Werror -o "$work/$1" "$minimal" "${@:3}" <<<"$flags"
}

floats_of() {
	od -An -v -tf4 -w4 "$1" | tr -d ' '
}

# runs_demo PROGRAM EAL-OPTION...
runs_demo() {
	local values expected found
	mapfile -t values < <(floats_of "$work/input0")
	expected=$(floats_of "$work/reference0" | awk '{ printf "%g\n", $1 }')
	found=$("$work/$1" "${eal[@]}" "${@:2}" --vdev=ml_qdev -- "$work/model" "${values[@]}")
	[[ $found == "$expected" ]] || fail "$1 printed $found, not $expected"
	echo "$1: outputs match"
}

split_demo
build dpdk-only libdpdk -DALLOW_EXPERIMENTAL_API
runs_demo dpdk-only "$@"
build shared libqdev "$here/extensions.c"
runs_demo shared "$@"
build static '--static libqdev' "$here/extensions.c"
runs_demo static
if readelf --dynamic "$work/static" | grep -E 'NEEDED.*(librte_|libqdev)'; then
	fail "the static program needs those shared libraries"
fi

qdev-test-mldev "${eal[@]}" "$@" --vdev=ml_qdev -- --test=inference_ordered \
	--filelist="$work/model,$work/input0,$work/output0,$work/reference0"
