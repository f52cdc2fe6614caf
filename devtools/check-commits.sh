#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: devtools/check-commits.sh [RANGE]
#
# Checks the commit messages of a Git range, by default those not yet pushed.

set -euo pipefail
# shellcheck source=devtools/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

faults_of() {
	local subject body
	subject=$(git log -1 --format=%s "$1")
	body=$(git log -1 --format=%b "$1")
	[[ $subject =~ ^[a-z0-9_/-]+:\ [a-z] ]] || echo "the subject must read 'area: verb ...'"
	[[ $subject != *. ]] || echo "the subject ends in a full stop"
	((${#subject} <= 72)) || echo "the subject is longer than 72 characters"
	[[ -n $body ]] || echo "there is no body to say why"
}

exit_if_help "$@"
commits=$(git rev-list --no-merges "${1:-"@{upstream}..HEAD"}")
status=0
for commit in $commits; do
	faults=$(faults_of "$commit")
	[[ -n $faults ]] || continue
	git log -1 --oneline "$commit"
	printf '  %s\n' "${faults//$'\n'/$'\n'  }"
	status=1
done
exit $status
