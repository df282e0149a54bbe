/* Budgets are GrpTRESMins: billing-minutes at most sites, and CPU- or GPU-minutes at some. */
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <stdlib.h>

static const struct counted {
	const char *resource, *unit;
} currencies[] = {
	{RESOURCE_BILLING, "billing"},
	{RESOURCE_CPU, "CPU"},
	{RESOURCE_GPU, "GPU"},
};

/* One holder of a budget that the viewer's jobs draw on. */
struct level {
	const char *title;
	const struct tally *tally;   /* NULL where usage is hidden */
	const struct bounds *limits; /* NULL where those are too */
};

struct chain {
	struct level *levels; /* the account itself is first */
	size_t count;
};

static int64_t to_msu(const struct facts *facts, int64_t minutes)
{
	return known(minutes) ? amount_from_real((double)minutes * 1000 /
						 (double)slurm_minutes_per_su(facts))
			      : UNKNOWN;
}

static struct chain find_chain(const struct facts *facts, const char *name, struct arena *arena)
{
	struct chain chain = {0};
	const char *own_name = name;

	do {
		struct tally key = {.holder = HOLDER_ACCOUNT, .account = name};
		const struct tally *tally = facts->usage ? usage_find(facts->usage, key) : NULL;
		const struct account *account =
			facts->policy ? policy_account(facts->policy, name) : NULL;

		*ARENA_PUSH(arena, chain.levels, chain.count) = (struct level){
			.title = arena_printf(arena, "account %s", name),
			.tally = tally,
			.limits = tally	    ? &tally->limits
				  : account ? &account->bounds
					    : NULL,
		};
		name = tally ? tally->parent : account ? account->parent : NULL;
	} while (name && chain.count < DEEPEST_ACCOUNT);

	struct tally key = {
		.holder = HOLDER_MEMBER, .account = own_name, .user = facts->viewer->name};
	const struct tally *mine = facts->usage ? usage_find(facts->usage, key) : NULL;

	if (mine) {
		*ARENA_PUSH(arena, chain.levels, chain.count) =
			(struct level){"your own share", mine, &mine->limits};
	}
	return chain;
}

static struct limit level_limit(const struct level *level, const char *resource)
{
	return level->limits ? bounds_limit(*level->limits, SCOPE_GROUP_MINUTES, resource)
			     : (struct limit){0};
}

static const struct counted *find_currency(struct chain chain)
{
	for (size_t i = 0; i < COUNT_OF(currencies); i++) {
		for (size_t j = 0; j < chain.count; j++) {
			if (level_limit(&chain.levels[j], currencies[i].resource).kind ==
			    LIMIT_SET) {
				return &currencies[i];
			}
		}
	}
	return &currencies[0];
}

static struct limit level_left_msu(const struct facts *facts, const struct level *level,
				   const char *resource)
{
	struct limit limit = level_limit(level, resource);
	int64_t taken = amount_add(tally_used(level->tally, SCOPE_GROUP_MINUTES, resource),
				   tally_used(level->tally, SCOPE_GROUP_RUN_MINUTES, resource));

	if (limit.kind != LIMIT_SET) {
		return limit;
	}
	return limit_of(to_msu(facts, amount_subtract(limit.value, taken)), level->title);
}

/* A user has a tally for each partition that they have an association in. */
static void add_members(struct budget *budget, const struct facts *facts, struct arena *arena)
{
	const struct usage *usage = facts->usage;
	const char *resource = budget->resource;

	for (size_t i = 0; i < usage->count; i++) {
		const struct tally *tally = &usage->items[i];
		size_t at = 0;

		if (tally->holder != HOLDER_MEMBER ||
		    !text_equal(tally->account, budget->account)) {
			continue;
		}
		while (at < budget->member_count &&
		       !text_equal(budget->members[at].user, tally->user)) {
			at++;
		}
		if (at == budget->member_count) {
			ARENA_PUSH(arena, budget->members, budget->member_count)->user =
				tally->user;
		}
		struct budget_member *member = &budget->members[at];

		member->spent_msu =
			amount_add(member->spent_msu,
				   to_msu(facts, tally_used(tally, SCOPE_GROUP_MINUTES, resource)));
		member->reserved_msu = amount_add(
			member->reserved_msu,
			to_msu(facts, tally_used(tally, SCOPE_GROUP_RUN_MINUTES, resource)));
		budget->is_default = budget->is_default || tally->is_default;
	}
	budget_sort_members(budget);
}

static const char *name_unit(const struct facts *facts, const struct counted *currency,
			     struct arena *arena)
{
	int64_t minutes = slurm_minutes_per_su(facts);

	if (minutes == 60 || minutes == 1) {
		return arena_printf(arena, "%s-%s", currency->unit,
				    minutes == 1 ? "minute" : "hour");
	}
	return arena_printf(arena, "%s %s-minutes", format_count(minutes).text, currency->unit);
}

static struct budget read_budget(const struct facts *facts, const char *account,
				 struct arena *arena)
{
	struct chain chain = find_chain(facts, account, arena);
	const struct counted *currency = find_currency(chain);
	const char *resource = currency->resource;
	const struct level *own = &chain.levels[0];
	struct budget budget = {
		.name = account,
		.account = account,
		.resource = resource,
		.is_default = facts->policy && text_equal(facts->policy->default_account, account),
		.unit = name_unit(facts, currency, arena),
		.limit_msu = level_limit(own, resource),
		.spent_msu = to_msu(facts, tally_used(own->tally, SCOPE_GROUP_MINUTES, resource)),
		.reserved_msu =
			to_msu(facts, tally_used(own->tally, SCOPE_GROUP_RUN_MINUTES, resource)),
		.left_msu = level_left_msu(facts, own, resource),
	};

	budget.limit_msu.value = to_msu(facts, budget.limit_msu.value);
	budget.limit_msu.advice = facts->settings && !facts->settings->enforces_limits;
	for (size_t i = 1; i < chain.count; i++) {
		budget.left_msu = limit_tighter(budget.left_msu,
						level_left_msu(facts, &chain.levels[i], resource));
	}
	if (budget.left_msu.kind == LIMIT_SET && budget.left_msu.source != own->title) {
		budget.capped_by = budget.left_msu.source;
	}
	if (facts->usage) {
		add_members(&budget, facts, arena);
	}
	return budget;
}

static struct words my_accounts(const struct facts *facts, struct arena *arena)
{
	struct words accounts = {0};

	for (size_t i = 0; facts->usage && i < facts->usage->count; i++) {
		const struct tally *tally = &facts->usage->items[i];

		if (tally->holder == HOLDER_MEMBER &&
		    text_equal(tally->user, facts->viewer->name)) {
			words_add_unique(&accounts, arena, tally->account);
		}
	}
	return !accounts.count && facts->policy ? policy_my_accounts(facts->policy, arena)
						: accounts;
}

static int compare_budgets(const void *left, const void *right)
{
	const struct budget *a = left, *b = right;

	return a->is_default != b->is_default ? b->is_default - a->is_default
					      : text_compare_natural(a->account, b->account);
}

bool slurm_budgets(const struct facts *facts, struct arena *arena, struct budget_list *out)
{
	struct words accounts = my_accounts(facts, arena);

	out->count = accounts.count;
	out->items = arena_alloc(arena, accounts.count * sizeof *out->items);
	for (size_t i = 0; i < accounts.count; i++) {
		out->items[i] = read_budget(facts, accounts.items[i], arena);
	}
	qsort(out->items, out->count, sizeof *out->items, compare_budgets);
	return facts->usage || facts->policy;
}

int64_t slurm_job_cost_msu(const struct facts *facts, const struct job *job, int64_t seconds)
{
	const struct qos *qos = facts->policy ? policy_qos(facts->policy, job->qos) : NULL;

	if (!qos || qos->usage_factor < 0 || !known(job->billing) || !known(seconds)) {
		return UNKNOWN;
	}
	return amount_from_real((double)job->billing * (double)seconds * qos->usage_factor * 1000 /
				((double)slurm_minutes_per_su(facts) * MINUTE_S));
}
