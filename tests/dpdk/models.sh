#!/bin/bash
# SPDX-License-Identifier: BSD-3-Clause
# Usage: models.sh CLIENT GROUP EAL-OPTION...
#
# Runs the folders of models/GROUP, or for 'corpus' those of $QDEV_CORPUS, through the client.

# shellcheck source=tests/dpdk/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=tests/models/folders.sh
. "$(dirname "$0")/../models/folders.sh"

select_folders "$2"
"$1" "${eal[@]}" "$(lcores 1)" "${@:3}" -- "${folders[@]}"
