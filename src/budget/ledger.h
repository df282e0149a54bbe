/* The jobs behind a budget: what each cost, and each day. */
#ifndef BERTH_BUDGET_LEDGER_H
#define BERTH_BUDGET_LEDGER_H

#include "base/table.h"
#include "session/cluster.h"

struct charge {
	const struct job *job;
	int64_t spent_msu, reserved_msu;
};

struct ledger {
	bool known;
	bool only_mine; /* the site hides the others' jobs */
	bool guessed;	/* a job's QOS is gone, and was taken to charge in full */
	struct currency currency;
	int64_t since_s, now_s;
	struct charge *items; /* the most expensive first; only what fell after SINCE_S counts */
	size_t count;
	int64_t daily_msu[CHARTED_DAYS]; /* today is last */
};

/* Whether JOB draws on BUDGET. */
bool budget_covers(const struct budget *budget, const struct job *job);
struct ledger ledger_read(const struct cluster *cluster, const struct budget *budget,
			  struct arena *arena);
/* What was spent from FROM_S to now. */
int64_t ledger_spent_since(const struct ledger *ledger, int64_t from_s);
int64_t ledger_busiest_day_msu(const struct ledger *ledger);
struct table ledger_table(const struct ledger *ledger);

#endif
