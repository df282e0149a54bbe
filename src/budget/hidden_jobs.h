/* Whether the accounting hides the other users' jobs without saying so. */
#ifndef BERTH_BUDGET_HIDDEN_JOBS_H
#define BERTH_BUDGET_HIDDEN_JOBS_H

#include "session/cluster.h"

#define UNSEEN_JOBS_NOTE \
	"The accounting shows no job of any other member, and may be hiding them; an account's " \
	"coordinator can see them."

/* They could be, and SOURCE_MEMBERS does not show that the team's other members used nothing. */
bool team_jobs_seem_hidden(const struct facts *facts, const struct budget *team);

#endif
