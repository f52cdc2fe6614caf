#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# For devtools/check-install.sh, in a throwaway Debian 12: a user without root installs qdev from a
# clone and from the tarball made of it, deletes the source, and builds an application.

set -euo pipefail
# shellcheck source=devtools/lib/environment.sh
. "$(dirname "$0")/../../devtools/lib/environment.sh"

# install_and_use SOURCE
install_and_use() (
	local prefix=$HOME/installed
	meson setup "$1/build" "$1" --prefix="$prefix" --libdir=lib
	meson install -C "$1/build"
	[[ ! -d $1/.git ]] || { meson dist -C "$1/build" && cp "$1"/build/meson-dist/*.tar.xz .; }
	rm -rf "$1"
	prepend PATH "$prefix/bin"
	prepend LD_LIBRARY_PATH "$prefix/lib"
	prepend PKG_CONFIG_PATH "$prefix/lib/pkgconfig"
	"$root/tests/install/application.sh"
	rm -r "$prefix" "$cached_dpdk"/lib/dpdk/*/librte_ml_qdev.*
)

if ((UID == 0)); then
	install_packages build
	install_missing_packages git
	useradd --create-home user
	chown -R user "$root"
	exec runuser -u user -- "$0"
fi

provide_dpdk
use_dpdk
cd "$(mktemp -d)"
git clone "file://$root" clone
install_and_use clone
tar -xf qdev-*.tar.xz
install_and_use qdev-*/
