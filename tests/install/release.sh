#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# For devtools/check-install.sh, in a throwaway Debian 12: a user without root installs qdev from a
# clone with Meson, and from the tarball made of it with install.sh. Each must work once its source
# is gone, and the second without the cache too.

set -euo pipefail
# shellcheck source=devtools/lib/environment.sh
. "$(dirname "$0")/../../devtools/lib/environment.sh"

prefix=$HOME/installed
# Kernels take most of a build's time, and an install needs only the portable ones.
quick=(-Disas= -Doptimization=1 -Ddebug=false)

# use_installed [EAL-OPTION]...
use_installed() (
	"$root/tests/install/tool.sh" "$prefix"
	prepend PATH "$prefix/bin"
	prepend LD_LIBRARY_PATH "$prefix/lib"
	prepend PKG_CONFIG_PATH "$prefix/lib/pkgconfig"
	"$root/tests/install/application.sh" "$@"
	rm -r "$prefix"
)

from_clone() (
	provide_dpdk
	use_dpdk
	git clone "file://$root" clone
	touch started
	meson setup clone/build clone --prefix="$prefix" --libdir=lib "${quick[@]}"
	meson install -C clone/build
	[[ -z $(find "$cache" -newer started) ]] || die "the install wrote to the cache"
	meson dist -C clone/build --no-tests
	cp clone/build/meson-dist/*.tar.xz .
	rm -rf clone
	use_installed -d "$prefix/lib/qdev"
)

from_tarball() {
	mkdir unpacked
	tar -xf qdev-*.tar.xz -C unpacked --strip-components=1
	unpacked/devtools/install.sh "$prefix" "${quick[@]}"
	rm -rf unpacked "$cache"
	use_installed
}

if ((UID == 0)); then
	install_packages build
	install_missing_packages git
	useradd --create-home user
	chown -R user "$root"
	exec runuser -u user -- "$0"
fi

cd "$(mktemp -d)"
from_clone
from_tarball
