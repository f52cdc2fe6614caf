#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/test.sh [MESON-TEST-OPTION | TEST]...
#
# Installs what the tests need, builds qdev and runs them: all, or for instance --suite dpdk.

set -euo pipefail
# shellcheck source=devtools/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=devtools/lib/results.sh
. "$root/devtools/lib/results.sh"

# The pinned TensorFlow and NumPy have wheels for these only.
python_pins_fit() {
	[[ $(uname -m) == x86_64 && $("$venv/bin/python3" --version) =~ \ 3\.1[12]\. ]]
}

exit_if_help "$@"
install_packages test
"$root/devtools/build.sh"
if python_pins_fit; then
	install_python_packages test
else
	record skipped "suite python (its reference runtimes need Python 3.11 or 3.12 on x86-64)"
	set -- --no-suite python "$@"
fi
check tests meson_test test "$@"
report
