# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Lists the files that the formatter and the linters work on. Sourced, not run.

# shellcheck source=devtools/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# select_sources [PATH...]: enters the checkout and sets $sources to its files below the paths.
select_sources() {
	local listed
	listed=$(git ls-files --cached --others --exclude-standard --full-name -- "${@:-$root}")
	[[ -n $listed ]] || die "no source files in $*"
	cd "$root" || exit
	sources=$(xargs -d '\n' ls -d 2>/dev/null <<<"$listed") || true
	install_packages lint
	install_python_packages lint
	PATH=$venv/bin:$PATH
}

# on_sources REGEX COMMAND...: runs the command on the selected files that match, if any do.
on_sources() {
	{ grep -E "$1" <<<"$sources" || true; } | xargs -r -d '\n' "${@:2}"
}
