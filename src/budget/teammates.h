/* Whose jobs are shown as the team's. */
#ifndef BERTH_BUDGET_TEAMMATES_H
#define BERTH_BUDGET_TEAMMATES_H

#include "session/cluster.h"

struct teammates {
	struct team_list teams;
	struct words accounts; /* all of whose jobs count as well */
	const char *user_name; /* whose own jobs count as well, or NULL */
};

/*
 * Those of TEAM or, if that is NULL, of the user's teams; with none, everyone in the user's
 * accounts. Jobs that have ENDED are added up, so only a team's own count. False if unknown.
 */
bool teammates_find(const struct cluster *cluster, const struct team *team, bool ended,
		    struct arena *arena, struct teammates *out);
bool teammates_have_job(const struct teammates *teammates, const struct job *job);

#endif
