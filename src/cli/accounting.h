/* What the commands that add up accounting share: budget, history and team. */
#ifndef BERTH_CLI_ACCOUNTING_H
#define BERTH_CLI_ACCOUNTING_H

#include "budget/forecast.h"
#include "budget/period.h"
#include "cli/command.h"

#define SINCE_OPTION \
	{ \
		"since", 0, "WHEN", "from a date, or for a recent period such as 2d" \
	}
#define UNTIL_OPTION \
	{ \
		"until", 0, "WHEN", "before a date, which is itself left out" \
	}

/* Whether any of --since, --until and --user was given. */
bool has_period(const struct invocation *call);
/* Each complains if it fails. */
bool read_period(struct invocation *call, struct period *period);
/* *MARK is negative without --warn. It also refuses --csv beside --json. */
bool read_report_options(struct invocation *call, double *mark);
/* As fetch_sources, and shows on a terminal how far a long span has come. */
void fetch_with_progress(struct invocation *call, unsigned sources);
/* The table of members, and then up to MAX_JOBS of LEDGER, which is sorted. */
void print_members_and_jobs(const struct budget *budget, const struct ledger *ledger,
			    size_t max_jobs);

enum { MOST_EXPENSIVE_SHOWN = 5 };

/* budget_report.c: what 'berth budget' prints, as JSON and CSV. */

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
