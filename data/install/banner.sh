#!/bin/sh
# Greets a login with berth's one line. Link it into /etc/profile.d, or read it from ~/.profile.
# berth-admin(7) describes it.

case $- in
*i*)
	if [ -t 1 ] && [ -z "${BERTH_GREETED-}" ] && [ ! -e "${HOME-}/.hushlogin" ]; then
		export BERTH_GREETED=1
		# The shell waits for cat alone, so even a berth that cannot be killed holds nobody up.
		(
			(timeout -k 1 "${BERTH_BANNER_SECONDS:-2}" @PREFIX@/bin/berth status --brief </dev/null &) |
				timeout --foreground "${BERTH_BANNER_SECONDS:-2}" cat
		) 2>/dev/null || true
	fi
	;;
esac
