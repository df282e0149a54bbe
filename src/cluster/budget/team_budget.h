/* A team's budget, where the scheduler knows nothing of the team. */
#ifndef BERTH_CLUSTER_BUDGET_TEAM_BUDGET_H
#define BERTH_CLUSTER_BUDGET_TEAM_BUDGET_H

#include "cluster/cluster.h"

/* Puts the profile's team, if there is one, at the head of BUDGETS. */
void team_budget_add(const struct cluster *cluster, struct budget_list *budgets,
		     struct arena *arena);

#endif
