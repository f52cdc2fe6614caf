# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Lists model folders, which models/README.md describes. Sourced, not run.

own_models=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../models")

folders_below() {
	find -L "$1" -type f -name 'model.*' -printf '%h\n' | sort -u
}

# A corpus may hold copies of qdev's own models, which need no second run.
corpus_folders() {
	local folder
	folders_below "$QDEV_CORPUS" | while read -r folder; do
		diff -rq "$folder" "$own_models/${folder#"${QDEV_CORPUS%/}"/}" &>/dev/null ||
			echo "$folder"
	done
}

# select_folders GROUP: sets $folders to those of models/GROUP, or for 'corpus' of $QDEV_CORPUS.
# shellcheck disable=SC2034 # for the scripts that source this
select_folders() {
	if [[ $1 != corpus ]]; then
		mapfile -t folders < <(folders_below "$own_models/$1")
	elif [[ -n ${QDEV_CORPUS:-} ]]; then
		mapfile -t folders < <(corpus_folders)
	else
		echo "QDEV_CORPUS names no folder of third-party models" >&2
		exit 77
	fi
}
