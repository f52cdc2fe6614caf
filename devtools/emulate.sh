#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/emulate.sh [MESON-TEST-OPTION | TEST]...
#
# Runs the libraries' C tests on the AVX-512 and VNNI kernels, emulated on any CPU with AVX2. The
# build is linked as build-emulated, and holds only what the named tests need.
#
#   QDEV_ISAS=NAME,...   emulate only some of avxvnni, avx512vl, avx512bw and avx512

set -euo pipefail
# shellcheck source=devtools/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=devtools/lib/results.sh
. "$root/devtools/lib/results.sh"

exit_if_help "$@"
isas=${QDEV_ISAS:-avxvnni,avx512vl,avx512bw,avx512}
export QDEV_VARIANT=emulated
quietly "$root/devtools/build.sh" -Demulate_isas=true -Disas="$isas" -Ddriver=disabled \
	-Doptimization=1 -Ddebug=false build.ninja
check tests meson_test "emulated $isas" --no-suite python --timeout-multiplier 5 "$@"
report
