#!/bin/bash
# usage: install-files.sh install|uninstall DESTDIR PREFIX VERSION [BINARY]
#
# Puts berth's files in place, or takes them away. Run by make, from the top of the tree.
set -euo pipefail
umask 022

# Only bash expands the ~ of "make PREFIX=~/.local"; other shells pass it on.
absolute() {
	case $1 in
	'' | /*) echo "$1" ;;
	\~ | \~/*) echo "$HOME${1#\~}" ;;
	\~*)
		echo "install-files: cannot expand $1; give the whole path" >&2
		return 1
		;;
	*) echo "$PWD/$1" ;;
	esac
}

action=$1 version=$4 binary=${5-}
stage=$(absolute "$2")
prefix=$(absolute "$3")
prefix=${prefix%/}
root=$stage$prefix

# each_file COMMAND: runs COMMAND SOURCE TARGET for every file.
each_file() {
	local page
	"$1" "$binary" bin/berth
	for page in man/*.[1-9]; do
		"$1" "$page" "share/man/man${page##*.}/${page#man/}"
	done
	"$1" data/install/completion.bash share/bash-completion/completions/berth
	"$1" data/install/completion.zsh share/zsh/site-functions/_berth
	"$1" data/install/completion.fish share/fish/vendor_completions.d/berth.fish
	"$1" data/install/banner.sh share/berth/banner.sh
	"$1" data/install/banner.csh share/berth/banner.csh
	"$1" data/install/modulefile "share/berth/modulefiles/berth/$version"
}

# A backslash quotes a character alike in sh, csh and Tcl; the second pass quotes it for sed.
fill_in() {
	local quoted
	quoted=$(sed -e 's/[][[:blank:]"$&()*;<>?\`{|}!#'\'']/\\&/g' -e 's/[\&|]/\\&/g' <<<"$prefix")
	sed -e "s|@PREFIX@|$quoted|g" -e "s|@VERSION@|$version|g" "$1"
}

put() {
	case $2 in
	bin/*) install -D -m 755 "$1" "$root/$2" ;;
	share/berth/*) fill_in "$1" | install -D -m 644 /dev/stdin "$root/$2" ;;
	*) install -D -m 644 "$1" "$root/$2" ;;
	esac
}

remove() {
	rm -f "$root/$2"
}

if [[ $action == uninstall ]]; then
	each_file remove
	[[ ! -d $root/share/berth ]] || find "$root/share/berth" -type d -empty -delete
	exit
fi

if ! mkdir -p "$root/bin" 2>/dev/null || [[ ! -w $root/bin ]]; then
	echo "install-files: cannot write in $root/bin; without root, try 'make install PREFIX=~/.local'" >&2
	exit 1
fi
each_file put
echo "Installed $root/bin/berth"
[[ -n $stage || :$PATH: == *:"$prefix/bin":* ]] || echo "Add $prefix/bin to your PATH."
