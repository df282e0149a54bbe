#include "budget/ledger.h"

#include "base/date.h"
#include "base/text.h"
#include "budget/charge.h"

#include <stdlib.h>

bool budget_covers(const struct budget *budget, const struct job *job)
{
	return budget_pays(budget, job->account, job->queue, job->qos) &&
	       (!budget->users.count || words_contain_nocase(budget->users, job->user));
}

static struct charge charge_job(const struct adapter *adapter, const struct facts *facts,
				struct ledger *ledger, const struct job *job, int64_t counted_s,
				int64_t left_s)
{
	struct facts own = *facts;
	struct arena scratch = {0};
	struct policy at_full_rate = {0};

	if (!policy_qos(facts->policy, job->qos)) {
		ledger->guessed = true;
		policy_add_qos(&at_full_rate, &scratch,
			       (struct qos){.name = job->qos, .usage_factor = 1});
		own.policy = &at_full_rate;
	}
	struct charge charge = {job, charge_msu(adapter, &own, job, ledger->currency, counted_s),
				charge_msu(adapter, &own, job, ledger->currency, left_s)};

	arena_fini(&scratch);
	return charge;
}

static int64_t overlap_s(const struct job *job, int64_t from_s, int64_t to_s)
{
	return max64(min64(amount_add(job->start_s, job->elapsed_s), to_s) -
			     max64(job->start_s, from_s),
		     0);
}

static int64_t share_msu(const struct ledger *ledger, const struct charge *charge, int64_t from_s,
			 int64_t to_s)
{
	int64_t part_s = overlap_s(charge->job, max64(from_s, ledger->since_s), to_s);

	if (!part_s || !known(charge->spent_msu)) {
		return part_s ? UNKNOWN : 0;
	}
	return amount_from_real(
		(double)charge->spent_msu *
		amount_fraction(part_s, overlap_s(charge->job, ledger->since_s, INT64_MAX)));
}

int64_t ledger_spent_since(const struct ledger *ledger, int64_t from_s)
{
	int64_t msu = ledger->known ? 0 : UNKNOWN;

	for (size_t i = 0; i < ledger->count; i++) {
		msu = amount_add(msu, share_msu(ledger, &ledger->items[i], from_s, INT64_MAX));
	}
	return msu;
}

int64_t ledger_busiest_day_msu(const struct ledger *ledger)
{
	int64_t max_msu = 0;

	for (int day = 0; day < CHARTED_DAYS; day++) {
		max_msu = max64(max_msu, ledger->daily_msu[day]);
	}
	return max_msu;
}

static void add_up_days(struct ledger *ledger)
{
	for (int day = 0; day < CHARTED_DAYS; day++) {
		int64_t from_s = date_midnight(ledger->now_s, day + 1 - CHARTED_DAYS);
		int64_t to_s = date_midnight(from_s, 1);

		for (size_t i = 0; i < ledger->count; i++) {
			ledger->daily_msu[day] =
				amount_add(ledger->daily_msu[day],
					   share_msu(ledger, &ledger->items[i], from_s, to_s));
		}
	}
}

static int compare_charges(const void *left, const void *right)
{
	const struct charge *a = left, *b = right;

	if (a->spent_msu != b->spent_msu) {
		return a->spent_msu > b->spent_msu ? -1 : 1;
	}
	return text_compare_natural(a->job->id, b->job->id);
}

static int64_t time_left_s(const struct job *job)
{
	if (!job_is_active(job)) {
		return 0;
	}
	return job->wall_s.kind == LIMIT_SET ? max64(job->wall_s.value - job->elapsed_s, 0)
					     : UNKNOWN;
}

struct ledger ledger_read(const struct cluster *cluster, const struct budget *budget,
			  struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	const struct job_list *jobs = budget_is_schedulers(budget) ? facts.past_jobs : NULL;
	struct ledger ledger = {.currency = budget->currency, .now_s = facts.now_s};

	if (budget->kind == BUDGET_TEAM) {
		jobs = facts.team_jobs;
	}
	if (!jobs || !facts.policy) {
		return ledger;
	}
	ledger.known = true;
	ledger.only_mine = jobs->hides_others;
	ledger.since_s = budget->kind == BUDGET_TEAM ? budget->since_s : jobs->since_s;
	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = jobs->items[i];
		int64_t counted_s = overlap_s(job, ledger.since_s, INT64_MAX);

		if ((counted_s || job_is_active(job)) && budget_covers(budget, job)) {
			struct charge charge = charge_job(cluster_adapter(cluster), &facts, &ledger,
							  job, counted_s, time_left_s(job));

			/* As a job without GPUs, where the budget is in GPU-hours. */
			if (charge.spent_msu || charge.reserved_msu ||
			    currency_is_su(ledger.currency)) {
				*ARENA_PUSH(arena, ledger.items, ledger.count) = charge;
			}
		}
	}
	if (ledger.count > 1) {
		qsort(ledger.items, ledger.count, sizeof *ledger.items, compare_charges);
	}
	add_up_days(&ledger);
	return ledger;
}

/* Of the last two, only one is filled. */
enum { ID, NAME, USER, START, RAN, SPENT_SU, SPENT, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	{"JOB", .spare = 2},
	{"NAME", .min_width = 10},
	{"USER", .min_width = 8},
	{"STARTED", .spare = 1},
	{"RAN", .right = true, .spare = 3},
	{"SU", .right = true, .optional = true},
	{"SPENT", .right = true, .optional = true},
};

static void fill(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct ledger *ledger = context;
	const struct job *job = ledger->items[index].job;

	if (column <= USER) {
		buf_add(&cell->text, (const char *[]){job->id, job->name, job->user}[column]);
	} else if (column == START) {
		buf_add(&cell->text, job_is_active(job)
					     ? "running"
					     : date_format(job->start_s, ledger->now_s).text);
	} else if (column == RAN) {
		buf_add(&cell->text, format_duration(job->elapsed_s).text);
	} else if ((column == SPENT_SU) == currency_is_su(ledger->currency)) {
		buf_add(&cell->text, format_su(ledger->items[index].spent_msu).text);
	}
	cell->tone = column == NAME || column >= SPENT_SU ? TONE_PLAIN : TONE_MUTED;
}

struct table ledger_table(const struct ledger *ledger)
{
	return (struct table){columns, COLUMN_COUNT, ledger->count, fill, ledger};
}
