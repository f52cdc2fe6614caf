#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
#
# How the scripts get and build DPDK, tried on a stand-in for its source and without a network.

set -euo pipefail
# shellcheck source=devtools/lib/dpdk.sh
. "$(dirname "$0")/../../devtools/lib/dpdk.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir dpdk bin right wrong

# Like DPDK's, this project needs elftools in the first python3 on PATH.
cat >dpdk/meson.build <<'END'
project('stand-in')
run_command('python3', '-c', 'import elftools', check: true)
install_data('meson.build', install_dir: 'done')
END
tar -cJf dpdk.tar.xz dpdk

printf '#!/bin/sh\nexit 1\n' >bin/python3
chmod +x bin/python3
dpdk_options=(--libdir=lib)
PATH=$scratch/bin:$PATH QDEV_DPDK_TARBALL=dpdk.tar.xz install_dpdk "$scratch/prefix"
[[ -e prefix/done/meson.build ]] || die "nothing was installed"

# As on a system without Debian's mirror.
debian_mirror() {
	false
}
unset QDEV_DPDK_TARBALL
dpdk_release_url=file://$scratch/dpdk.tar.xz
if (unpack_dpdk wrong) 2>log || [[ -e wrong/source ]]; then
	die "a download with the wrong checksum was used"
fi
grep SHA-256 log

dpdk_release_sha256=$(sha256sum <dpdk.tar.xz | cut -d ' ' -f 1)
unpack_dpdk right
cmp dpdk/meson.build right/source/meson.build
