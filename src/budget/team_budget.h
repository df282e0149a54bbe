/* A team's budget, where the scheduler knows nothing of the team. */
#ifndef BERTH_BUDGET_TEAM_BUDGET_H
#define BERTH_BUDGET_TEAM_BUDGET_H

#include "session/cluster.h"

/* The user's teams, then the rest of ACCOUNTS, then the teams that the user is not in. */
struct budget_list team_budgets_add(const struct cluster *cluster, struct budget_list accounts,
				    struct arena *arena);

#endif
