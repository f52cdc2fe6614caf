#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: pmdinfo.sh PLUGIN
#
# dpdk-pmdinfo.py lists the driver and its arguments.

# shellcheck source=tests/dpdk/common.sh
. "$(dirname "$0")/common.sh"

command -v dpdk-pmdinfo.py >/dev/null || skip "dpdk-pmdinfo.py is not installed"
listed=$(dpdk-pmdinfo.py "$1")
echo "$listed"
grep -q '"name": "ml_qdev"' <<<"$listed" || fail "the driver is not listed"
for key in engine precise workers layout latency_us jitter_us seed fail_every profile; do
	grep -Eq "\"params\":.*[\" ]$key=" <<<"$listed" || fail "$key is not listed"
done
