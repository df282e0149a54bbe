/* Budgets and history over a period that the user chooses, and for one user. */
#ifndef BERTH_BUDGET_PERIOD_H
#define BERTH_BUDGET_PERIOD_H

#include "budget/ledger.h"
#include "budget/teammates.h"

struct period {
	int64_t since_s;  /* 0 if it was not given */
	int64_t until_s;  /* the first instant that is left out, or NO_END */
	const char *user; /* or NULL */
};

/* Takes a date, or how long ago, as "2d". */
bool period_parse_time(const char *text, int64_t now_s, int64_t *time_s, struct error *err);
/* Its start, or else DAYS before its end. */
int64_t period_start_s(const struct period *period, int64_t now_s, int days);
/* As "from Sep 1 to Sep 30" or "since Sep 1". */
struct label period_describe(int64_t since_s, int64_t until_s, int64_t now_s);

/*
 * Each of these readies the source that holds PERIOD, and returns it. Where the scheduler cannot be
 * asked for a span, that is the usual source, which may not reach back so far.
 */

/* For the scheduler's BUDGETS; a team's jobs are in SOURCE_TEAM_JOBS in any case. */
enum source period_budgets_source(struct cluster *cluster, const struct period *period,
				  const struct budget_list *budgets, struct arena *arena);
/* For the jobs of TEAMMATES, or if that is NULL of the period's user, or else the user's own. */
enum source period_history_source(struct cluster *cluster, const struct period *period,
				  const struct teammates *teammates, struct arena *arena);
/* NULL if SOURCE, as those return it, has not been read. */
const struct job_list *period_jobs(const struct cluster *cluster, enum source source);

/* Narrows BUDGET's spending and members to PERIOD, and returns its jobs. */
struct ledger period_ledger(const struct cluster *cluster, const struct period *period,
			    enum source source, struct budget *budget, struct arena *arena);
/* Those of JOBS that ended in PERIOD, and are of its user and of TEAMMATES, which may be NULL. */
struct job_list period_ended_jobs(const struct job_list *jobs, const struct period *period,
				  const struct teammates *teammates, struct arena *arena);

/* What was spent in each of some runs of whole days. */
struct days_spent {
	size_t count;
	int64_t *bounds_s, *spent_msu;
	int days_in_each;
};

/* Of all LEDGER's days if IS_WHOLE, and else of its last CHARTED_DAYS; in at most MAX runs. */
struct days_spent period_days(const struct ledger *ledger, bool is_whole, int64_t max,
			      struct arena *arena);

#endif
