/* The jobs behind a budget: what each cost, and each day. */
#ifndef BERTH_BUDGET_LEDGER_H
#define BERTH_BUDGET_LEDGER_H

#include "base/map.h"
#include "base/table.h"
#include "model/job_lookup.h"
#include "session/cluster.h"

struct charge {
	const struct job *job;
	int64_t spent_msu, reserved_msu;
	int64_t spent_parts; /* the same before it was rounded, for sums; see charge_parts */
};

struct ledger {
	bool known;
	bool only_mine;	   /* the site hides the others' jobs */
	bool seems_hidden; /* that is inferred, and the site does not say it */
	bool guessed;	   /* a job's QOS is gone, and was taken to charge in full */
	struct currency currency;
	int64_t since_s, until_s, now_s; /* only what fell between the first two counts */
	struct charge *items;
	size_t count;
	int64_t daily_msu[CHARTED_DAYS]; /* today is last */
};

/* Accounting's jobs by user and by account, so that each of many teams looks only at its own. */
struct job_groups {
	const struct job_list *jobs; /* NULL if they are unknown */
	struct map by_user, by_account;
	struct arena arena;
};

/* Whether JOB draws on BUDGET. */
bool budget_covers(const struct budget *budget, const struct job *job);
/* Of a team's term, or of an account's last days; the most expensive job comes first. */
struct ledger ledger_read(const struct cluster *cluster, const struct budget *budget,
			  struct arena *arena);
/* The same from the jobs of GROUPS, in no order and without the days. */
struct ledger ledger_of(const struct cluster *cluster, const struct budget *budget,
			struct job_groups *groups, struct arena *arena);
void ledger_sort(struct ledger *ledger);
/* A copy with the jobs of USER alone. */
const struct ledger *ledger_of_user(const struct ledger *ledger, const char *user,
				    struct arena *arena);
/* Sets what BUDGET and each of its members have spent, reserved and wasted. */
void ledger_add_up(const struct ledger *ledger, const char *user_name, struct budget *budget,
		   struct arena *arena);
/* What was spent from each of COUNT + 1 rising BOUNDS_S to the next. */
void ledger_divide(const struct ledger *ledger, const int64_t *bounds_s, size_t count,
		   int64_t *spent_msu);
/* What was spent from FROM_S to now. */
int64_t ledger_spent_since(const struct ledger *ledger, int64_t from_s);
int64_t ledger_busiest_day_msu(const struct ledger *ledger);
struct table ledger_table(const struct ledger *ledger);

#endif
