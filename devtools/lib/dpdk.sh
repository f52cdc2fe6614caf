# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Finds a DPDK that fits, or builds an unmodified one into the cache. Sourced, not run.

# shellcheck source=devtools/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

dpdk_release_url=https://fast.dpdk.org/rel/dpdk-24.11.3.tar.xz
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

# unpack_dpdk FOLDER: leaves DPDK's source in FOLDER/source.
unpack_dpdk() {
	local tarball=${QDEV_DPDK_TARBALL:-}
	if [[ -z $tarball ]] && debian_mirror >/dev/null; then
		private_apt "$1" deb-src trixie update
		private_apt "$1" deb-src trixie source --download-only dpdk
		tarball=$(echo "$1"/dpdk_*.orig.tar.xz)
	elif [[ -z $tarball ]]; then
		tarball=$1/dpdk.tar.xz
		quietly curl --fail --location --output "$tarball" "$dpdk_release_url"
	fi
	mkdir "$1/source"
	tar -xf "$tarball" -C "$1/source" --strip-components=1 --no-same-owner
}

build_dpdk() {
	local work=$cached_dpdk.work
	[[ ! -e $cached_dpdk/complete ]] || return 0
	say "building DPDK into $cached_dpdk (once, about a minute)"
	rm -rf "$work" "$cached_dpdk"
	mkdir -p "$work"
	unpack_dpdk "$work"
	# Every checkout shares the result, so one build's compiler and flags must not shape it.
	quietly env -u CC -u CFLAGS -u LDFLAGS \
		meson setup "$work/build" "$work/source" --prefix="$cached_dpdk" "${dpdk_options[@]}"
	quietly meson install -C "$work/build"
	rm -rf "$work"
	touch "$cached_dpdk/complete"
}

provide_dpdk() {
	installed_dpdk_fits || locked dpdk build_dpdk
}
