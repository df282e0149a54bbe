#!/bin/bash
# Completes berth's commands, options and values in bash. berth works them out from its own
# table of commands, and asks no scheduler.

_berth() {
	local program=${1/#\~/$HOME} typed=$2 words=() word joins='' kind=''

	type -P -- "$program" >/dev/null || program=berth
	# bash cuts words at = and :, which berth wants whole.
	for word in "${COMP_WORDS[@]:1:COMP_CWORD}"; do
		if ((${#words[@]})) && [[ $word == [=:] || $joins && $word ]]; then
			words[-1]+=$word
		else
			words+=("$word")
		fi
		[[ $word == [=:] ]] && joins=yes || joins=
	done

	COMPREPLY=()
	{
		read -r kind
		while IFS=$'\t' read -r word _; do
			[[ $word != "$typed"* ]] || COMPREPLY+=("$word")
		done
	} < <(command "$program" --complete "${words[@]}" 2>/dev/null)
	case $kind in
	files) compopt -o default ;;
	directories) compopt -o dirnames ;;
	esac
}

complete -F _berth berth
