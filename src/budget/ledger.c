#include "budget/ledger.h"

#include "base/date.h"
#include "base/text.h"
#include "budget/charge.h"
#include "budget/hidden_jobs.h"
#include "budget/members.h"

#include <ctype.h>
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
	SCOPED(arena_fini) struct arena scratch = {0};
	struct policy at_full_rate = {0};

	if (!policy_qos(facts->policy, job->qos)) {
		ledger->guessed = true;
		policy_add_qos(&at_full_rate, &scratch,
			       (struct qos){.name = job->qos, .usage_factor = 1});
		own.policy = &at_full_rate;
	}
	int64_t parts = charge_parts(adapter, &own, job, ledger->currency, counted_s);
	int64_t reserved_msu =
		left_s ? charge_msu(adapter, &own, job, ledger->currency, left_s) : 0;

	return (struct charge){job, charge_round(parts), reserved_msu, parts};
}

static int64_t overlap_s(const struct job *job, int64_t from_s, int64_t to_s)
{
	return max64(min64(amount_add(job->start_s, job->elapsed_s), to_s) -
			     max64(job->start_s, from_s),
		     0);
}

static int64_t share_parts(const struct ledger *ledger, const struct charge *charge, int64_t from_s,
			   int64_t to_s)
{
	int64_t part_s = overlap_s(charge->job, max64(from_s, ledger->since_s),
				   min64(to_s, ledger->until_s));

	if (!part_s || !known(charge->spent_parts)) {
		return part_s ? UNKNOWN : 0;
	}
	return amount_from_real(
		(double)charge->spent_parts *
		amount_fraction(part_s, overlap_s(charge->job, ledger->since_s, ledger->until_s)));
}

/* The last of COUNT periods that starts by TIME_S, or else the first. */
static size_t period_at(const int64_t *bounds_s, size_t count, int64_t time_s)
{
	size_t low = 0;

	for (size_t high = count; high - low > 1;) {
		size_t middle = (low + high) / 2;

		if (bounds_s[middle] <= time_s) {
			low = middle;
		} else {
			high = middle;
		}
	}
	return low;
}

void ledger_divide(const struct ledger *ledger, const int64_t *bounds_s, size_t count,
		   int64_t *spent_msu)
{
	for (size_t at = 0; at < count; at++) {
		spent_msu[at] = ledger->known ? 0 : UNKNOWN;
	}
	for (size_t i = 0; i < ledger->count; i++) {
		const struct charge *charge = &ledger->items[i];
		int64_t end_s = amount_add(charge->job->start_s, charge->job->elapsed_s);

		for (size_t at = period_at(bounds_s, count, charge->job->start_s);
		     at < count && bounds_s[at] < end_s; at++) {
			spent_msu[at] =
				amount_add(spent_msu[at], share_parts(ledger, charge, bounds_s[at],
								      bounds_s[at + 1]));
		}
	}
	for (size_t at = 0; at < count; at++) {
		spent_msu[at] = charge_round(spent_msu[at]);
	}
}

int64_t ledger_spent_since(const struct ledger *ledger, int64_t from_s)
{
	int64_t msu;

	ledger_divide(ledger, (const int64_t[]){from_s, NO_END}, 1, &msu);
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

static int compare_charges(const void *left, const void *right)
{
	const struct charge *a = left, *b = right;
	int order = compare64(b->spent_msu, a->spent_msu);

	return order ? order : text_compare_natural(a->job->id, b->job->id);
}

static int64_t time_left_s(const struct job *job)
{
	return job->wall_s.kind == LIMIT_SET ? max64(job->wall_s.value - job->elapsed_s, 0)
					     : UNKNOWN;
}

static struct label lower_case(const char *name)
{
	struct label label = {""};

	for (size_t i = 0; name && name[i] && i + 1 < sizeof label.text; i++) {
		label.text[i] = (char)tolower((unsigned char)name[i]);
	}
	return label;
}

/* Those that may be of the user or the account NAME; each grouping is made when first needed. */
static struct job_set *group_of(struct job_groups *groups, bool by_user, const char *name)
{
	struct map *map = by_user ? &groups->by_user : &groups->by_account;

	for (size_t i = map->count ? groups->jobs->count : 0; i < groups->jobs->count; i++) {
		const struct job *job = groups->jobs->items[i];

		job_set_add(map_find_or_add(map, &groups->arena,
					    lower_case(by_user ? job->user : job->account).text,
					    sizeof(struct job_set)),
			    &groups->arena, job);
	}
	return map_find_or_add(map, &groups->arena, lower_case(name).text, sizeof(struct job_set));
}

static void add_charges(struct ledger *ledger, const struct cluster *cluster,
			const struct budget *budget, struct job_set jobs, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);

	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = jobs.items[i];
		int64_t counted_s =
			known(job->start_s) ? overlap_s(job, ledger->since_s, ledger->until_s) : 0;
		bool goes_on = job_is_active(job) && ledger->now_s < ledger->until_s;

		if ((!counted_s && !goes_on) || !budget_covers(budget, job)) {
			continue;
		}
		struct charge charge = charge_job(cluster_adapter(cluster), &facts, ledger, job,
						  counted_s, goes_on ? time_left_s(job) : 0);

		/* As a job without GPUs, where the budget is in GPU-hours. */
		if (charge.spent_parts || charge.reserved_msu || currency_is_su(ledger->currency)) {
			*ARENA_PUSH(arena, ledger->items, ledger->count) = charge;
		}
	}
}

struct ledger ledger_of(const struct cluster *cluster, const struct budget *budget,
			struct job_groups *groups, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	const struct job_list *jobs = groups->jobs;
	struct ledger ledger = {.currency = budget->currency,
				.until_s = budget->until_s ? budget->until_s : NO_END,
				.now_s = facts.now_s};
	struct map seen = {0};

	if (!jobs || !facts.policy) {
		return ledger;
	}
	ledger.known = true;
	ledger.seems_hidden = budget->kind == BUDGET_TEAM && team_jobs_seem_hidden(&facts, budget);
	ledger.only_mine = jobs->hides_others || ledger.seems_hidden;
	ledger.since_s = budget->since_s ? budget->since_s : jobs->since_s;
	for (size_t i = 0; i < budget->users.count; i++) {
		const char *user = budget->users.items[i];
		struct budget own = *budget;

		own.users = (struct words){&user, 1};
		/* A name may be listed in two cases. */
		if (map_add(&seen, arena, lower_case(user).text)) {
			add_charges(&ledger, cluster, &own, *group_of(groups, true, user), arena);
		}
	}
	if (!budget->users.count) {
		add_charges(&ledger, cluster, budget,
			    budget->account ? *group_of(groups, false, budget->account)
					    : (struct job_set){(const struct job **)jobs->items,
							       jobs->count},
			    arena);
	}
	return ledger;
}

void ledger_sort(struct ledger *ledger)
{
	ARENA_SORT(ledger->items, ledger->count, compare_charges);
}

const struct ledger *ledger_of_user(const struct ledger *ledger, const char *user,
				    struct arena *arena)
{
	struct ledger *own = arena_copy(arena, ledger, sizeof *ledger);

	own->count = 0;
	for (size_t i = 0; i < ledger->count; i++) {
		if (text_equal_nocase(ledger->items[i].job->user, user)) {
			*ARENA_PUSH(arena, own->items, own->count) = ledger->items[i];
		}
	}
	return own;
}

struct ledger ledger_read(const struct cluster *cluster, const struct budget *budget,
			  struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct job_groups groups = {.jobs = budget_is_schedulers(budget) ? facts.past_jobs : NULL};
	int64_t midnights_s[CHARTED_DAYS + 1];

	if (budget->kind == BUDGET_TEAM) {
		groups.jobs = facts.team_jobs;
	}
	struct ledger ledger = ledger_of(cluster, budget, &groups, arena);

	arena_fini(&groups.arena);
	ledger_sort(&ledger);
	for (int day = 0; day <= CHARTED_DAYS; day++) {
		midnights_s[day] = date_midnight(ledger.now_s, day + 1 - CHARTED_DAYS);
	}
	ledger_divide(&ledger, midnights_s, CHARTED_DAYS, ledger.daily_msu);
	return ledger;
}

/* Until the end of ledger_add_up, what a member has spent and wasted is in parts. */
static void add_to_member(struct budget_member *member, const struct charge *charge)
{
	double unused = charge_unused_share(charge->job);

	member->jobs++;
	member->spent_msu = amount_add(member->spent_msu, charge->spent_parts);
	member->reserved_msu = amount_add(member->reserved_msu, charge->reserved_msu);
	if (unused >= 0 && known(charge->spent_parts)) {
		member->measured_jobs++;
		member->wasted_msu = amount_add(
			member->wasted_msu, amount_from_real((double)charge->spent_parts * unused));
	}
}

void ledger_add_up(const struct ledger *ledger, const char *user_name, struct budget *budget,
		   struct arena *arena)
{
	bool sees_all = ledger->known && (!ledger->only_mine || budget->users.count);
	int64_t spent_parts = sees_all ? 0 : UNKNOWN;
	struct name_index index = {0};

	budget->members = NULL;
	budget->member_count = 0;
	budget->reserved_msu = spent_parts;
	for (size_t i = 0; i < budget->users.count; i++) {
		struct budget_member *member =
			members_enter(budget, &index, budget->users.items[i], arena);

		if (!ledger->known ||
		    (ledger->only_mine && !text_equal_nocase(member->user, user_name))) {
			member->spent_msu = member->reserved_msu = UNKNOWN;
		}
	}
	for (size_t i = 0; i < ledger->count; i++) {
		const struct charge *charge = &ledger->items[i];

		add_to_member(members_enter(budget, &index, text_or(charge->job->user, "?"), arena),
			      charge);
	}
	for (size_t i = 0; i < budget->member_count; i++) {
		struct budget_member *member = &budget->members[i];

		spent_parts = amount_add(spent_parts, member->spent_msu);
		budget->reserved_msu = amount_add(budget->reserved_msu, member->reserved_msu);
		member->spent_msu = charge_round(member->spent_msu);
		member->wasted_msu = charge_round(member->wasted_msu);
	}
	budget->spent_msu = charge_round(spent_parts);
	budget_sort_members(budget);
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
