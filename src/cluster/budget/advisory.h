/* Budgets that are only advice: a team's, or one that the scheduler does not enforce. */
#ifndef BERTH_CLUSTER_BUDGET_ADVISORY_H
#define BERTH_CLUSTER_BUDGET_ADVISORY_H

#include "check/report.h"
#include "model/budget.h"

/* Warns where the job costs more than one of them has left. The verdict never changes. */
void budgets_heed(struct budget_list budgets, struct report *report);

#endif
