/* Teams that the scheduler knows nothing of: their budgets, and which of them is meant. */
#ifndef BERTH_BUDGET_TEAM_BUDGET_H
#define BERTH_BUDGET_TEAM_BUDGET_H

#include "session/cluster.h"

/* The user's teams, then the rest of ACCOUNTS, then the other teams unless ONLY_OWN. */
struct budget_list team_budgets_add(const struct cluster *cluster, struct budget_list accounts,
				    bool only_own, struct arena *arena);

/* The one called NAME or, if that is NULL, the only one. NULL if there is none such. */
struct team *teams_choose(const struct team_list *teams, const char *name);
/* The name of the team that the members and account of GIVEN make; NULL if they make none. */
const char *teams_name_for(const struct team_list *teams, const struct team *given, bool has_since);

#endif
