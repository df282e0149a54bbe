# Greets a login of csh or tcsh as banner.sh does. berth-admin(7) describes it.

if ($?prompt && ! $?BERTH_GREETED) then
	if ({ test -t 1 }) then
		env ENV= /bin/sh -i +m -c '. "$0"' @PREFIX@/share/berth/banner.sh
		setenv BERTH_GREETED 1
	endif
endif
