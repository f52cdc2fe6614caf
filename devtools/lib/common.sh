# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Where things live, and how the scripts install what they lack. Sourced, not run.

say() {
	printf 'qdev: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 1
}

# Prints the comment at the top of the running script.
usage() {
	sed -n '3,/^$/s/^# \?//p' "$0"
}

exit_if_help() {
	[[ ${1:-} == -h || ${1:-} == --help ]] || return 0
	usage
	exit
}

# Runs a command, and shows its output only if it fails.
quietly() {
	local output
	output=$("$@" 2>&1) && return
	printf '%s\n' "$output" >&2
	die "failed: $*"
}

# locked NAME COMMAND...: runs the command while no other checkout runs one under that name.
locked() (
	mkdir -p "$cache"
	exec 9>"$cache/$1.lock"
	flock 9
	"${@:2}"
)

# Makes $work, which lasts until the shell exits. /tmp may not allow a build to run its programs.
make_work_folder() {
	mkdir -p "$cache"
	work=$(mktemp -d "$cache/work.XXXXXX")
	trap 'rm -rf "$work"' EXIT
}

digest() {
	sha256sum | cut -c1-12
}

# EAL refuses to load a driver from below a world-writable folder.
can_hold_drivers() {
	local folder
	folder=$(realpath -m "$1")
	while [[ ! -e $folder ]]; do
		folder=$(dirname "$folder")
	done
	[[ -w $folder ]] && ! namei -m "$folder" | grep -q '^ *d.......w'
}

find_cache() {
	local candidates=(
		"${XDG_CACHE_HOME:-${HOME:-}/.cache}/qdev"
		"$(getent passwd "$UID" | cut -d: -f6)/.cache/qdev"
		"${XDG_RUNTIME_DIR:-/run/user/$UID}/qdev"
	) folder
	[[ -z ${QDEV_CACHE:-} ]] || candidates=("$QDEV_CACHE")
	for folder in "${candidates[@]}"; do
		if can_hold_drivers "$folder"; then
			realpath -m "$folder"
			return
		fi
	done
	die "set QDEV_CACHE to a folder that you can write and that is not below a world-writable" \
		"one, where DPDK would refuse its drivers (tried ${candidates[*]})"
}

is_debian() {
	[[ -e /etc/debian_version ]]
}

as_root() {
	if ((UID == 0)); then "$@"; else sudo "$@"; fi
}

install_missing_packages() {
	local package missing=() apt=(apt-get -o DPkg::Lock::Timeout=600)
	for package; do
		dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
			missing+=("$package")
	done
	((${#missing[@]} > 0)) || return 0
	((UID == 0)) || command -v sudo >/dev/null ||
		die "ask an administrator to run: apt-get install ${missing[*]}"
	say "installing ${missing[*]}"
	# One unreachable third-party source fails the update, yet need not fail the install.
	as_root "${apt[@]}" -qq update || true
	quietly as_root env DEBIAN_FRONTEND=noninteractive \
		"${apt[@]}" install -y --no-install-recommends "${missing[@]}"
}

listed_packages() {
	grep '^[^#]' "$root/devtools/packages/debian-$1.txt"
}

# install_packages LIST: installs what is missing of devtools/packages/debian-LIST.txt.
install_packages() {
	local packages
	is_debian || return 0
	mapfile -t packages < <(listed_packages "$1")
	locked apt install_missing_packages "${packages[@]}"
}

# Meson records the interpreter's path, so this exists, if empty, before the first build.
create_venv() {
	[[ -e $venv/bin/python3 ]] ||
		/usr/bin/python3 -m venv --without-pip --system-site-packages "$venv"
}

fill_venv() {
	local pins=$root/devtools/packages/python-$1.txt installed=$venv/installed-$1.txt
	create_venv
	cmp -s "$pins" "$installed" && return
	say "installing Python packages into $venv"
	# The lists are complete. Left to itself, pip would put tensorflow over tensorflow-cpu for tf_keras.
	quietly "$venv/bin/python3" -m pip install --no-compile --no-deps --requirement "$pins"
	cp "$pins" "$installed"
}

# install_python_packages LIST: installs the pins of devtools/packages/python-LIST.txt.
install_python_packages() {
	locked venv fill_venv "$1"
}

# private_apt FOLDER TYPE SUITE ARGS...: apt-get on Debian's SUITE, of TYPE deb or deb-src, from
# the system's mirror. Its lists and its downloads stay in FOLDER.
private_apt() (
	local folder=$1 type=$2 suite=$3 mirror
	local private=(-o "Dir::Etc::SourceList=$folder/sources.list" -o Dir::Etc::SourceParts=-
		-o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache")
	mirror=$(debian_mirror)
	mkdir -p "$folder/lists/partial"
	cd "$folder" || exit
	echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
		>sources.list
	quietly apt-get "${private[@]}" "${@:4}"
)

# Prints the address of the system's Debian mirror; fails if it has none.
debian_mirror() {
	# shellcheck disable=SC2016 # apt's own syntax
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | sed -n 1p | grep .
}

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
cache=$(find_cache)
venv=$cache/python
