/* Budgets that are only advice: a team's, or one that the scheduler does not enforce. */
#ifndef BERTH_ADVICE_ADVISORY_BUDGETS_H
#define BERTH_ADVICE_ADVISORY_BUDGETS_H

#include "check/report.h"
#include "model/budget.h"

/* Warns where the job costs more than one of them has left. The verdict never changes. */
void budgets_check_advisory(struct budget_list budgets, struct report *report);

#endif
