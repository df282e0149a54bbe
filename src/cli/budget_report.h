/* What 'berth budget' prints, as JSON and CSV. */
#ifndef BERTH_CLI_BUDGET_REPORT_H
#define BERTH_CLI_BUDGET_REPORT_H

#include "budget/forecast.h"

/* Each budget with its forecast. */
struct budget_report {
	struct budget_list balances; /* as they stand */
	struct budget_list budgets;  /* the same or, with a period, with what was spent in that */
	bool has_period;
	struct forecast *forecasts;
	size_t max_jobs; /* of the most expensive, to list for each */
};

/* The members of an open object. */
void budget_report_json(const struct budget_report *report, bool is_known);
void budget_report_csv(const struct budget_report *report, struct arena *arena);
void budget_report_jobs_csv(const struct budget_report *report);

#endif
