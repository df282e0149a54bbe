/* Each member's part in the use of an account. */
#ifndef BERTH_BUDGET_MEMBERS_H
#define BERTH_BUDGET_MEMBERS_H

#include "base/table.h"
#include "session/cluster.h"

/*
 * Gives BUDGET its members, if it is an account's, from SOURCE_MEMBERS. They can be many, so
 * budgets_read does not.
 */
void members_read(const struct cluster *cluster, struct budget *budget, struct arena *arena);
/* The member USER of BUDGET, added if need be. INDEX starts zeroed, and lists them all. */
struct budget_member *members_enter(struct budget *budget, struct name_index *index,
				    const char *user, struct arena *arena);
struct table members_table(const struct budget *budget);

#endif
