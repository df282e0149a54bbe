#!/bin/sh
# usage: install-packages.sh build|test
#
# Installs from the system's own packages what it takes to build berth, or also to test it.
# What is there already is left alone, so that a user without root can run this too.
set -eu

DEBIAN_BUILD='gcc make libc6-dev pkg-config libncurses-dev libyaml-dev libjansson-dev
	libcurl4-openssl-dev'
DEBIAN_TEST='libcmocka-dev libvterm-dev clang-format clang-tidy shellcheck mandoc tmux jq quota
	ncurses-term hostname util-linux iproute2 procps curl munge mariadb-server slurm-client
	slurmctld slurmd slurmdbd slurmrestd slurm-wlm-jwt-plugin slurm-wlm-mysql-plugin
	openssh-client openssh-server openssl tcsh zsh fish environment-modules git clang libclang-rt-dev llvm'
EL_BUILD='gcc make findutils pkgconf-pkg-config ncurses-devel libyaml-devel jansson-devel
	libcurl-devel'
POLICY=/usr/sbin/policy-rc.d

die() {
	echo "install-packages: $*" >&2
	exit 1
}

as_root() {
	if [ "$(id -u)" = 0 ]; then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		die "this needs root, and there is no sudo: $*"
	fi
}

# The labs run daemons of their own; the packages' must not start, now or at the next boot.
forbid_services() {
	if [ -e $POLICY ]; then
		as_root mv $POLICY $POLICY.berth
		trap 'as_root mv $POLICY.berth $POLICY' EXIT
	else
		trap 'as_root rm -f $POLICY' EXIT
	fi
	trap 'exit 1' HUP INT TERM
	printf '#!/bin/sh\nexit 101\n' | as_root tee $POLICY >/dev/null
	as_root chmod 755 $POLICY
}

disable_services() {
	for package; do
		case $package in
		munge | mariadb-server | openssh-server | slurmctld | slurmd | slurmdbd | slurmrestd)
			service=${package#open}
			as_root systemctl disable "${service%-server}" 2>/dev/null ||
				as_root update-rc.d "${service%-server}" disable 2>/dev/null || true
			;;
		esac
	done
}

install_debian() {
	for package; do
		shift
		status=$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) || true
		[ "$status" = installed ] || set -- "$@" "$package"
	done
	[ $# -gt 0 ] || return 0
	forbid_services
	as_root apt-get update
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
	disable_services "$@"
}

# libyaml-devel is in a repository that is off by default, under a name that varies.
install_el() {
	rpm -q "$@" >/dev/null && return 0
	extra=$(dnf repolist --all | awk 'tolower($1) ~ /^(powertools|crb|ol[89]_codeready_builder|codeready-builder-.*)$/ &&
		$1 !~ /source|debug|eus/ { print $1; exit }')
	as_root dnf install -y ${extra:+"--enablerepo=$extra"} "$@"
}

can_build() {
	command -v "${CC:-cc}" >/dev/null && pkg-config --exists ncursesw yaml-0.1 jansson libcurl 2>/dev/null
}

# The lists are meant to be split into words.
# shellcheck disable=SC2086
case ${1-} in
build)
	if can_build; then
		exit 0
	elif command -v apt-get >/dev/null; then
		install_debian $DEBIAN_BUILD
	elif command -v dnf >/dev/null; then
		install_el $EL_BUILD
	else
		die "install a C compiler, pkg-config, and the headers of ncursesw, libyaml, jansson and libcurl"
	fi
	;;
test)
	command -v apt-get >/dev/null || die "the tests use Debian's packages of Slurm"
	install_debian $DEBIAN_BUILD $DEBIAN_TEST
	id alice bob carol >/dev/null 2>&1 || as_root "$(dirname "$0")/../../tests/lab/slurm-lab" users
	slurm_release=$(dirname "$0")/../../tests/lab/slurm-release
	newest=$("$slurm_release" newest)
	[ -f "$newest/version" ] || as_root "$slurm_release" install testing "$newest"
	# Debian 12 has no HTCondor. Without micromamba, the tests that need its tools are skipped.
	condor_lab=$(dirname "$0")/../../tests/lab/condor-lab
	if command -v micromamba >/dev/null && ! "$condor_lab" installed; then
		as_root env PATH="$PATH" "$condor_lab" install
	fi
	;;
*)
	die "usage: install-packages.sh build|test"
	;;
esac
