#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# For devtools/check-install.sh, in a throwaway Debian 13: builds and installs the packages, and
# uses them with Debian's own DPDK as a user without root.

set -euo pipefail

apt=(apt-get -qq --no-install-recommends -o Dpkg::Use-Pty=0)
export DEBIAN_FRONTEND=noninteractive

"${apt[@]}" update
"${apt[@]}" build-dep ./ >/dev/null
dpkg-buildpackage -b -us -uc
"${apt[@]}" install ../qdev_*.deb ../libqdev-dev_*.deb dpdk-dev >/dev/null
dpkg -L qdev libqdev-dev

runuser -u nobody -- tests/dpdk/stock_app.sh --vdev=ml_qdev
runuser -u nobody -- tests/install/application.sh
