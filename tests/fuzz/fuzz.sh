#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: tests/fuzz/fuzz.sh TARGET [SECONDS [LIBFUZZER_OPTION...]]
#
# Runs a target of tests/fuzz/meson.build under libFuzzer, ASan and UBSan, for 15 minutes unless
# told otherwise. It starts from the kept cases and from the models that the tests have generated,
# so run devtools/test.sh first. The corpus and any failing input go to build-fuzz/TARGET; once the
# fault is fixed, copy that input to tests/fuzz/cases/TARGET, where the tests replay it.

set -euo pipefail
shopt -s nullglob

root=$(realpath "$(dirname "$0")/../..")
[[ -v QDEV_CASES ]] || exec "$root/devtools/env.sh" "$0" "$@"
target=${1:?name a target}
build=$root/build-fuzz
corpus=$build/$target/corpus

if [[ ! -f $build/build.ninja ]]; then
	CC=clang meson setup "$build" "$root" -Dtests=enabled \
		-Db_sanitize=address,undefined -Db_lundef=false \
		-Doptimization=1 -Ddebug=false -Donnxruntime=disabled -Disas=native \
		-Dc_args="-fsanitize=fuzzer-no-link -fno-sanitize-recover=all -gline-tables-only \
			-fsanitize-coverage-ignorelist=$root/tests/fuzz/uncovered.txt"
fi
ninja -C "$build" "tests/fuzz/fuzz-$target"

mkdir -p "$corpus"
for seed in "$root/tests/fuzz/cases/$target"/* "$QDEV_CASES"/*/*/*."$target" \
	"$root/tests/trees/releases/$target"-*/model.*; do
	cp "$seed" "$corpus/$(sha1sum <"$seed" | cut -d' ' -f1)"
done
exec "$build/tests/fuzz/fuzz-$target" -max_total_time="${2:-900}" -max_len=16384 -timeout=25 \
	-rss_limit_mb=2048 -print_final_stats=1 -artifact_prefix="$build/$target/" "${@:3}" "$corpus"
