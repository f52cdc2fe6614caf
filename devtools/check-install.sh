#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/check-install.sh [demo | test | release | package]...
#
# Tries the committed tree as a new user would, each check in a fresh minimal Debian made with
# debootstrap, from a clone under its /tmp. Needs root, and a few minutes for each check.
#
#   demo, test   that script alone, on Debian 12
#   release      a user without root installs from the tarball and from a clone, on Debian 12
#   package      the Debian package, with Debian 13's own DPDK and dpdk-test-mldev

set -euo pipefail
# shellcheck source=devtools/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=devtools/lib/results.sh
. "$root/devtools/lib/results.sh"

bootstrap() {
	local base=$cache/debian-$1
	[[ ! -d $base ]] || return 0
	rm -rf --one-file-system "$base.work"
	quietly unshare --mount debootstrap --variant=minbase "$1" "$base.work" "$(debian_mirror)"
	mv "$base.work" "$base"
}

# in_fresh_debian SUITE COMMAND...
in_fresh_debian() {
	locked "debian-$1" bootstrap "$1"
	system=$(mktemp -d "$cache/debian-$1.XXXXXX")
	trap 'rm -rf --one-file-system "$system"' EXIT
	cp -a "$cache/debian-$1/." "$system"
	# The way to the package mirrors may depend on these.
	cp -rL --parents /etc/hosts /etc/resolv.conf /usr/local/share/ca-certificates "$system"
	apt-config dump | sed -n '/^Acquire::\(Check-\|https\?::Proxy\)/p' \
		>"$system/etc/apt/apt.conf.d/50host"
	git clone --quiet --no-hardlinks "$root" "$system/tmp/qdev"
	# Packages' install scripts must not change the host's kernel settings.
	env -i HOME=/root PATH=/usr/sbin:/usr/bin LANG=C.UTF-8 \
		unshare --mount --pid --fork --mount-proc --root="$system" --wd=/tmp/qdev \
		sh -ec 'mount -t sysfs -o ro sysfs /sys; mount -o bind,ro /proc/sys /proc/sys; "$@"' \
		sh "${@:2}"
}

exit_if_help "$@"
((UID == 0)) || die "debootstrap needs root"
(($# > 0)) || set -- demo test release package
locked apt install_missing_packages debootstrap git
for name; do
	case $name in
	demo | test) check "$name" in_fresh_debian bookworm "devtools/$name.sh" ;;
	release) check "$name" in_fresh_debian bookworm tests/install/release.sh ;;
	package) check "$name" in_fresh_debian trixie tests/install/package.sh ;;
	*) die "no check is named $name; see $0 --help" ;;
	esac
done
report
