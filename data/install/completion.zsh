#compdef berth
# Completes berth's commands, options and values in zsh. berth works them out from its own
# table of commands, and asks no scheduler.

_berth() {
	local program=${${(Q)words[1]}/#\~/$HOME} result=1
	local -a lines choices

	lines=(${(f)"$(command $program --complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
	choices=("${(@)${(@)lines[2,-1]//:/\\:}/$'\t'/:}")
	compset -P 1 '--[^=]#='
	_describe berth choices && result=0
	case $lines[1] in
	files) _files && result=0 ;;
	directories) _files -/ && result=0 ;;
	esac
	return result
}

# This file is either loaded from fpath as the function itself, or read by a start-up file.
if [[ $funcstack[1] == _berth ]]; then
	_berth "$@"
else
	(($+functions[compdef])) || { autoload -Uz compinit && compinit -i }
	compdef _berth berth
fi
