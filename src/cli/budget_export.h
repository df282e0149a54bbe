/* Budgets for other programs. */
#ifndef BERTH_CLI_BUDGET_EXPORT_H
#define BERTH_CLI_BUDGET_EXPORT_H

#include "budget/forecast.h"

/* Each budget with its forecast. */
struct budget_report {
	struct budget_list budgets;
	struct forecast *forecasts;
	size_t max_jobs; /* of the most expensive, to list for each */
};

void budgets_print_json(const struct budget_report *report, bool is_known);
/* A row for each budget and each member; or one for each job. */
void budgets_print_csv(const struct budget_report *report);
void budgets_print_jobs_csv(const struct budget_report *report);

#endif
