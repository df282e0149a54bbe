#!/bin/sh
# usage: install-packages.sh build|test-libs|test
#
# Installs from the system's own packages what it takes to build berth; or also cmocka and
# libvterm; or also all that any test can use.
# What is there already is left alone, so that a user without root can run this too.
set -eu

DEBIAN_BUILD='gcc make libc6-dev pkg-config libncurses-dev libyaml-dev libjansson-dev
	libcurl4-openssl-dev'
DEBIAN_TEST_LIBS='libcmocka-dev libvterm-dev'
DEBIAN_TEST='clang-format clang-tidy shellcheck mandoc tmux jq python3 quota
	ncurses-term hostname util-linux iproute2 procps curl munge mariadb-server slurm-client
	slurmctld slurmd slurmdbd slurmrestd slurm-wlm-jwt-plugin slurm-wlm-mysql-plugin
	openmpi-bin libopenmpi-dev
	qemu-system-x86 e2fsprogs libedit2 libxml2 netbase
	openssh-client openssh-server openssl tcsh zsh fish environment-modules snakemake git clang libclang-rt-dev llvm'
EL_BUILD='gcc make findutils pkgconf-pkg-config ncurses-devel libyaml-devel jansson-devel
	libcurl-devel'
EL_TEST_LIBS='libcmocka-devel libvterm-devel libasan libubsan diffutils tar gzip'
JUPYTER=/opt/berth/jupyter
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

can_be_root() {
	[ "$(id -u)" = 0 ] || { command -v sudo >/dev/null && sudo true; }
}

# The labs run daemons of their own, so the packages' should not start. A policy that the machine
# has is never changed: it is hidden from this one command, or else it decides.
without_services() {
	policy=$(mktemp)
	trap 'rm -f "$policy"' EXIT
	trap 'exit 1' HUP INT TERM
	printf '#!/bin/sh\nexit 101\n' >"$policy"
	chmod 755 "$policy"
	if [ ! -e $POLICY ] && [ ! -L $POLICY ]; then
		trap 'rm -f "$policy"; as_root rm -f $POLICY' EXIT
		as_root install -m 755 "$policy" $POLICY
	elif as_root unshare --mount sh -c "mount --bind $policy $POLICY && test -x $POLICY" 2>/dev/null; then
		set -- unshare --mount sh -c "mount --bind $policy $POLICY && exec \"\$@\"" sh "$@"
	fi
	as_root "$@"
}

disable_services() {
	for package; do
		case $package in
		munge | mariadb-server | openssh-server | slurmctld | slurmd | slurmdbd | slurmrestd)
			service=${package#open}
			as_root systemctl disable --now "${service%-server}" 2>/dev/null ||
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
	as_root apt-get update
	without_services env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$@"
	disable_services "$@"
}

# libyaml-devel is in a repository that is off by default, under a name that varies.
install_el() {
	rpm -q "$@" >/dev/null && return 0
	extra=$(dnf repolist --all | awk 'tolower($1) ~ /^(powertools|crb|ol[89]_codeready_builder|codeready-builder-.*)$/ &&
		$1 !~ /source|debug|eus/ { print $1; exit }')
	as_root dnf install -y ${extra:+"--enablerepo=$extra"} "$@" ||
		die "dnf failed; if it found no libvterm-devel, enable EPEL and try again"
}

can_build() {
	${CC:-cc} --version >/dev/null 2>&1 && pkg-config --exists ncursesw yaml-0.1 jansson libcurl 2>/dev/null
}

can_test() {
	can_build && pkg-config --exists cmocka vterm 2>/dev/null &&
		[ "$(${CC:-cc} -print-file-name=libasan.so)" != libasan.so ]
}

# install_either DEBIAN EL WHAT: the lists are meant to be split into words.
# shellcheck disable=SC2086
install_either() {
	if command -v apt-get >/dev/null; then
		install_debian $1
	elif command -v dnf >/dev/null; then
		install_el $2
	else
		die "install a C compiler, pkg-config, and the headers of $3"
	fi
}

install_test_libs() {
	can_test || install_either "$DEBIAN_BUILD $DEBIAN_TEST_LIBS" "$EL_BUILD $EL_TEST_LIBS" \
		"ncursesw, libyaml, jansson, libcurl, cmocka and libvterm"
}

install_labs() {
	labs=$(dirname "$0")/../../tests/lab
	newest=$("$labs/slurm-release" newest)
	# shellcheck disable=SC2086
	install_debian $DEBIAN_BUILD $DEBIAN_TEST_LIBS $DEBIAN_TEST
	id alice bob carol >/dev/null 2>&1 || as_root "$labs/slurm-lab" users
	[ -f "$newest/version" ] || as_root "$labs/slurm-release" install testing "$newest"
	[ "$(uname -m)" != x86_64 ] || "$labs/quota-lab" installed || as_root "$labs/quota-lab" install
	"$labs/condor-pool" installed || as_root "$labs/condor-pool" install
	# The newest HTCondor's clients. Without micromamba, the tests that need them are skipped.
	if command -v micromamba >/dev/null && ! "$labs/condor-lab" installed; then
		as_root env PATH="$PATH" "$labs/condor-lab" install
	fi
	if command -v micromamba >/dev/null && [ ! -x $JUPYTER/bin/jupyter-lab ]; then
		(umask 022 && as_root env PATH="$PATH" micromamba create -q -y -p $JUPYTER -c conda-forge --always-copy jupyterlab)
	fi
}

case ${1-} in
build)
	can_build || install_either "$DEBIAN_BUILD" "$EL_BUILD" "ncursesw, libyaml, jansson and libcurl"
	;;
test-libs)
	install_test_libs
	;;
test)
	if command -v apt-get >/dev/null && can_be_root; then
		install_labs
	else
		install_test_libs
		echo "install-packages: the Slurm labs need Debian and root; their tests will be skipped" >&2
	fi
	;;
*)
	die "usage: install-packages.sh build|test-libs|test"
	;;
esac
