#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/build.sh [-DOPTION=VALUE | --MESON-OPTION=VALUE | TARGET]...
#
# Installs missing packages, finds or builds DPDK, and builds qdev, or only the Ninja targets
# named. The build folder is linked as build-dev. Options are remembered. Kernels are built for
# this CPU only, unless -Disas=all is given.
#
#   QDEV_VARIANT=NAME        keep a separate build, linked as build-NAME
#   QDEV_CACHE=FOLDER        where DPDK, Python packages and builds go (~/.cache/qdev)
#   QDEV_DPDK_TARBALL=FILE   build this DPDK release

set -euo pipefail
# shellcheck source=devtools/lib/environment.sh
. "$(dirname "$0")/lib/environment.sh"

remove_builds_of_deleted_checkouts() {
	local owner
	for owner in "$cache"/builds/*/owner; do
		[[ ! -L $owner || -e $owner ]] || rm -rf "$(dirname "$owner")"
	done
}

create_build_folder() {
	remove_builds_of_deleted_checkouts
	rm -rf "$build"
	mkdir -p "$build"
	ln -sfT "$build" "$build_link"
	ln -s "$build_link" "$build/owner"
}

configure_and_build() {
	if ! is_configured; then
		create_build_folder
		quietly meson setup "$build" "$root" -Dtests=auto -Disas=native "${options[@]}"
	elif ((${#options[@]} > 0)); then
		quietly meson setup --reconfigure "$build" "$root" "${options[@]}"
	fi
	ninja -C "$build" -j "$(nproc)" "${targets[@]}"
}

exit_if_help "$@"
options=()
targets=()
for argument; do
	case $argument in
	-*) options+=("$argument") ;;
	*) targets+=("$argument") ;;
	esac
done

umask o-w
install_packages build
locked venv create_venv
provide_dpdk
enter_environment
locked "build-$(basename "$build")" configure_and_build
