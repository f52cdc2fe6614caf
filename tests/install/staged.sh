#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: staged.sh BUILD PREFIX LIBDIR PMD-DIR DPDK-LIBDIR
#
# Installs a build below a staging folder, and uses it from there.

set -euo pipefail

stage=$1/tests/install/stage
libdir=$stage$2/$3
pmd_dir=$stage$4

rm -rf "$stage"
meson install -C "$1" --destdir "$stage" --no-rebuild --quiet
sed -i "s|^prefix=|&$stage|; s|-L$4|-L$pmd_dir|" "$libdir"/pkgconfig/*.pc

if [[ -e $5/../CACHEDIR.TAG && -e $stage$(dirname "$5") ]]; then
	echo "files were installed in the cache, below $(dirname "$5")" >&2
	exit 1
fi
# A driver that is bound for DPDK's own folder is not there yet, so the tool cannot find it.
[[ $4 != "$2"/* ]] || "$(dirname "$0")/tool.sh" "$stage$2"

unset QDEV_PLUGIN
export PATH=$stage$2/bin:$PATH
export LD_LIBRARY_PATH=$pmd_dir:$libdir:$5
export PKG_CONFIG_PATH=$libdir/pkgconfig:$5/pkgconfig
exec "$(dirname "$0")/application.sh" -d "$pmd_dir"
