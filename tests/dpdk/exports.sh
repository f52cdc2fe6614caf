#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: exports.sh SHARED-OBJECT HEADER
#
# The shared object exports the functions that its public header declares, and no other name.

set -euo pipefail

prefix=$(basename "$2" .h)
declared() {
	cc -fpreprocessed -w -E -P "$2" | grep -o "\b${prefix}_[a-z0-9_]*(" | tr -d '(' | sort -u
}
diff <(declared "$@") <(nm --dynamic --defined-only --format=just-symbols "$1" | sort)
