# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Finds a DPDK that fits, or builds an unmodified one into the cache. Sourced, not run.

# shellcheck source=devtools/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

dpdk_release_url=https://fast.dpdk.org/rel/dpdk-24.11.3.tar.xz
dpdk_release_sha256=d5ae4cfaef05d6aa491af643d61b83d840e53ced96f9c9f60fda986313ed84b2
# shellcheck disable=SC2054 # the commas are Meson's
dpdk_options=(
	--libdir=lib
	-Dplatform=generic
	-Ddefault_library=shared
	-Denable_driver_sdk=true
	-Dtests=false
	-Denable_apps=test-mldev
	-Denable_libs=mldev,hash
	-Denable_drivers=bus/vdev,mempool/ring,net/null,net/pcap
)
cached_dpdk=$cache/dpdk-$(digest <<<"${dpdk_options[*]} ${QDEV_DPDK_TARBALL:-}")

installed_dpdk_fits() {
	[[ -z ${QDEV_DPDK_TARBALL:-} ]] &&
		pkg-config --atleast-version=24.11 libdpdk 2>/dev/null &&
		[[ -e $(pkg-config --variable=includedir libdpdk)/rte_mldev_pmd.h ]]
}

# unpack_dpdk FOLDER: leaves DPDK's source in FOLDER/source. apt checks what it downloads.
unpack_dpdk() {
	local tarball=${QDEV_DPDK_TARBALL:-}
	if [[ -z $tarball ]] && debian_mirror >/dev/null; then
		private_apt "$1" deb-src trixie update
		private_apt "$1" deb-src trixie source --download-only dpdk
		tarball=$(echo "$1"/dpdk_*.orig.tar.xz)
	elif [[ -z $tarball ]]; then
		tarball=$1/dpdk.tar.xz
		quietly curl --fail --location --output "$tarball" "$dpdk_release_url"
		sha256sum --check --status <<<"$dpdk_release_sha256  $tarball" ||
			die "$dpdk_release_url does not have the SHA-256 sum $dpdk_release_sha256"
	fi
	mkdir "$1/source"
	tar -xf "$tarball" -C "$1/source" --strip-components=1 --no-same-owner
}

# install_dpdk PREFIX [MESON-OPTION]...
install_dpdk() (
	say "building DPDK into $1 (once, about a minute)"
	make_work_folder
	unpack_dpdk "$work"
	# DPDK runs the first python3 on PATH, which must be the one that has Debian's elftools.
	locked venv create_venv
	# Every checkout shares the result, so one build's compiler and flags must not shape it.
	meson=(env -u CC -u CFLAGS -u LDFLAGS "PATH=$venv/bin:$PATH" meson)
	quietly "${meson[@]}" setup "$work/build" "$work/source" --prefix="$1" "${dpdk_options[@]}" \
		"${@:2}"
	quietly "${meson[@]}" install -C "$work/build"
)

# The tag comes last, so it marks a finished build. It also tells Meson not to install in there.
fill_dpdk_cache() {
	[[ ! -e $cached_dpdk/CACHEDIR.TAG ]] || return 0
	rm -rf "$cached_dpdk"
	install_dpdk "$cached_dpdk"
	echo 'Signature: 8a477f597d28d172789f06886806bc55' >"$cached_dpdk/CACHEDIR.TAG"
}

provide_dpdk() {
	installed_dpdk_fits || locked dpdk fill_dpdk_cache
}
