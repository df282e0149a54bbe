/* Budgets are GrpTRESMins, of any TRES, on an account, a user's association or a QOS. */
#include "adapter/slurm/ctld/job_assoc.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <stdlib.h>

/* One account, association or QOS with a budget that the user's jobs draw on. */
struct budget_level {
	const char *title;
	const struct assoc_usage *record; /* NULL where usage is hidden */
	const struct tres_limits *limits; /* NULL where those are too */
};

/* The budget's owner is first, and the rest cap it. */
struct budget_chain {
	struct budget_level *levels;
	size_t count;
};

struct budget_context {
	const struct facts *facts;
	struct arena *arena;
	struct budget_list *budgets;
	struct words accounts;	/* the user's */
	struct job_assoc usual; /* of a job that names nothing */
};

static const struct assoc_usage *find_assoc_usage(const struct facts *facts, struct assoc_usage key)
{
	return facts->usage ? usage_find(facts->usage, key) : NULL;
}

/* The controller's own limits are the newer, where it shows them. */
static void add_level(const struct budget_context *context, struct budget_chain *chain,
		      const char *title, const struct assoc_usage *record,
		      const struct tres_limits *listed)
{
	*ARENA_PUSH(context->arena, chain->levels, chain->count) =
		(struct budget_level){title, record, record ? &record->limits : listed};
}

static void add_accounts(const struct budget_context *context, struct budget_chain *chain,
			 const char *name)
{
	const struct facts *facts = context->facts;

	do {
		const struct assoc_usage *record = find_assoc_usage(
			facts, (struct assoc_usage){.owner = OWNER_ACCOUNT, .account = name});
		const struct account *account = policy_account(facts->policy, name);

		add_level(context, chain, arena_printf(context->arena, "account %s", name), record,
			  account ? &account->limits : NULL);
		name = account ? account->parent : NULL;
		if (record) {
			name = record->parent;
		}
	} while (name && chain->count < MAX_ACCOUNT_DEPTH);
}

static void add_own(const struct budget_context *context, struct budget_chain *chain,
		    const char *account, const char *queue)
{
	const struct facts *facts = context->facts;
	const struct assoc_usage *record =
		find_assoc_usage(facts, (struct assoc_usage){.owner = OWNER_USER_ASSOC,
							     .account = account,
							     .user = facts->user->name,
							     .queue = queue});
	const struct assoc *assoc =
		facts->policy ? policy_assoc(facts->policy, account, queue) : NULL;

	if (record || assoc) {
		add_level(context, chain, "your own share", record, assoc ? &assoc->limits : NULL);
	}
}

static struct limit level_limit(const struct budget_level *level, struct currency currency)
{
	return level->limits
		       ? tres_limits_get(*level->limits, SCOPE_GROUP_MINUTES, currency.resource)
		       : (struct limit){0};
}

static int64_t level_msu(const struct budget_level *level, enum scope scope,
			 struct currency currency)
{
	return currency_convert(currency,
				assoc_usage_used(level->record, scope, currency.resource));
}

static struct limit level_left_msu(const struct budget_level *level, struct currency currency)
{
	struct limit limit = level_limit(level, currency);
	int64_t taken = amount_add(
		assoc_usage_used(level->record, SCOPE_GROUP_MINUTES, currency.resource),
		assoc_usage_used(level->record, SCOPE_GROUP_RUN_MINUTES, currency.resource));

	if (limit.kind != LIMIT_SET) {
		return limit;
	}
	return limit_of(currency_convert(currency, amount_subtract(limit.value, taken)),
			level->title);
}

static struct budget with_amounts(const struct facts *facts, struct budget budget,
				  struct budget_chain chain, struct currency currency)
{
	const struct budget_level *own = &chain.levels[0];

	budget.currency = currency;
	budget.limit_msu = level_limit(own, currency);
	budget.limit_msu.value = currency_convert(currency, budget.limit_msu.value);
	budget.limit_msu.advice = facts->settings && !facts->settings->enforces_limits;
	budget.spent_msu = level_msu(own, SCOPE_GROUP_MINUTES, currency);
	budget.reserved_msu = level_msu(own, SCOPE_GROUP_RUN_MINUTES, currency);
	budget.left_msu = level_left_msu(own, currency);
	for (size_t i = 1; i < chain.count; i++) {
		budget.left_msu =
			limit_tighter(budget.left_msu, level_left_msu(&chain.levels[i], currency));
	}
	if (budget.left_msu.kind == LIMIT_SET && budget.left_msu.source != own->title) {
		budget.capped_by = budget.left_msu.source;
	}
	return budget;
}

/* Sites bar a resource, as GPUs, with a limit of 0. That is not a spent budget. */
static bool is_barred(struct budget_chain chain, struct currency currency)
{
	for (size_t i = 0; i < chain.count; i++) {
		struct limit limit = level_limit(&chain.levels[i], currency);

		if (limit.kind == LIMIT_SET && limit.value == 0) {
			return true;
		}
	}
	return false;
}

/* Adds OWNER once for each currency in which the first SETTERS levels of CHAIN have a budget. */
static void add_budgets(const struct budget_context *context, struct budget owner,
			struct budget_chain chain, size_t setters)
{
	struct budget_list *budgets = context->budgets;
	struct currencies currencies = {0};
	size_t before = budgets->count;

	for (size_t i = 0; i < setters; i++) {
		if (chain.levels[i].limits) {
			currencies_add_budgets(&currencies, context->facts,
					       *chain.levels[i].limits);
		}
	}
	for (size_t i = 0; i < currencies.count; i++) {
		bool is_all = owner.kind == BUDGET_ACCOUNT && budgets->count == before &&
			      i + 1 == currencies.count;

		if (is_all || !is_barred(chain, currencies.items[i])) {
			*ARENA_PUSH(context->arena, budgets->items, budgets->count) =
				with_amounts(context->facts, owner, chain, currencies.items[i]);
		}
	}
}

static bool counts_for(const struct budget_context *context, const struct queue *queue)
{
	const struct facts *facts = context->facts;

	for (size_t i = 0; i < context->accounts.count; i++) {
		struct job_assoc job_assoc =
			slurm_job_assoc(facts, queue, context->accounts.items[i], NULL);

		if (job_assoc.assoc && slurm_admits_account(&job_assoc)) {
			return slurm_admits_user(facts, queue) != ACCESS_CLOSED;
		}
	}
	return false;
}

static void add_qos_budgets(const struct budget_context *context, const struct qos *qos,
			    bool is_granted)
{
	const struct facts *facts = context->facts;
	const struct assoc_usage *record =
		find_assoc_usage(facts, (struct assoc_usage){.owner = OWNER_QOS, .qos = qos->name});
	struct budget owner = {
		.kind = BUDGET_QOS,
		.name = qos->name,
		.qos = qos->name,
		.is_default = qos == context->usual.qos || qos == context->usual.queue_qos,
		.never_decays = slurm_qos_has(qos, "NoDecay"),
		.has_other_accounts = record && record->has_other_accounts,
	};
	struct budget_chain chain = {0};
	bool is_mine = is_granted;

	for (size_t i = 0; facts->queues && i < facts->queues->count; i++) {
		const struct queue *queue = &facts->queues->items[i];

		if (text_equal_nocase(queue->qos, qos->name)) {
			words_add(&owner.queues, context->arena, queue->name);
			is_mine = is_mine || counts_for(context, queue);
		}
	}
	if (is_mine) {
		add_level(context, &chain, arena_printf(context->arena, "QOS %s", qos->name),
			  record, &qos->limits);
		add_budgets(context, owner, chain, 1);
	}
}

static bool has_budget(const struct facts *facts, struct tres_limits limits)
{
	struct currencies currencies = {0};

	currencies_add_budgets(&currencies, facts, limits);
	return currencies.count > 0;
}

static void add_every_qos(const struct budget_context *context)
{
	const struct policy *policy = context->facts->policy;
	bool *is_granted = arena_alloc(context->arena, policy->qos_count + 1);

	for (size_t i = 0; i < policy->assoc_count; i++) {
		struct words names = policy->assocs[i].qos_names;

		for (size_t q = 0; q < names.count; q++) {
			const struct qos *qos = policy_qos(policy, names.items[q]);

			is_granted[qos ? (size_t)(qos - policy->qos) : policy->qos_count] = true;
		}
	}
	for (size_t i = 0; i < policy->qos_count; i++) {
		if (has_budget(context->facts, policy->qos[i].limits)) {
			add_qos_budgets(context, &policy->qos[i], is_granted[i]);
		}
	}
}

static void add_association(const struct budget_context *context, const struct assoc *assoc)
{
	struct budget owner = {
		.kind = BUDGET_ASSOCIATION,
		.name = assoc->account,
		.account = assoc->account,
		.is_default = assoc == context->usual.assoc,
	};
	struct budget_chain chain = {0};

	words_add(&owner.queues, context->arena, assoc->queue);
	words_add(&owner.users, context->arena, context->facts->user->name);
	add_own(context, &chain, assoc->account, assoc->queue);
	add_accounts(context, &chain, assoc->account);
	add_budgets(context, owner, chain, 1);
}

/* Marks, of the budgets listed so far, those that pay under ASSOC. False if a QOS escapes them. */
static bool mark_payers(const struct budget_context *context, const struct assoc *assoc,
			struct currency currency, bool *pays)
{
	const struct budget_list *budgets = context->budgets;

	for (size_t q = 0; q < assoc->qos_names.count; q++) {
		size_t at = 0;

		while (at < budgets->count &&
		       (budgets->items[at].kind == BUDGET_ACCOUNT ||
			!currency_equal(budgets->items[at].currency, currency) ||
			!budget_pays(&budgets->items[at], assoc->account, assoc->queue,
				     assoc->qos_names.items[q]))) {
			at++;
		}
		if (at == budgets->count) {
			return false;
		}
		pays[at] = true;
	}
	return assoc->qos_names.count > 0;
}

/* An account is not unlimited if each job that the user can send in it draws on some budget. */
static bool cap_by_others(const struct budget_context *context, struct budget *account)
{
	const struct policy *policy = context->facts->policy;
	const struct budget_list *budgets = context->budgets;
	bool *pays = arena_alloc(context->arena, budgets->count + 1);
	struct limit left_msu = limit_of(0, NULL);
	struct words titles = {0};

	for (size_t i = 0; i < policy->assoc_count; i++) {
		const struct assoc *assoc = &policy->assocs[i];

		if (text_equal_nocase(assoc->account, account->account) &&
		    !mark_payers(context, assoc, account->currency, pays)) {
			return false;
		}
	}
	for (size_t i = 0; i < budgets->count; i++) {
		struct limit own = budgets->items[i].left_msu;

		if (pays[i]) {
			own.value = max64(own.value, 0);
			left_msu = limit_sum(left_msu, own);
			words_add(&titles, context->arena,
				  budget_title(&budgets->items[i], context->arena));
		}
	}
	if (titles.count) {
		account->left_msu = left_msu;
		account->capped_by = words_phrase(context->arena, titles, "and");
		account->repeats_others = true;
	}
	return titles.count > 0;
}

/* Whether a QOS could hold a budget that berth has not seen. */
static bool misses_a_qos(const struct facts *facts)
{
	const struct policy *policy = facts->policy;

	return !policy || (policy->qos_count &&
			   text_equal(native_get(policy->qos->native, "GrpTRESMins"), "?"));
}

static struct budget without_limit(const struct budget_context *context, struct budget owner,
				   struct budget_chain chain, struct currencies others)
{
	const struct facts *facts = context->facts;

	for (size_t i = 0; i < others.count; i++) {
		struct budget budget = with_amounts(facts, owner, chain, others.items[i]);

		if (budget.left_msu.kind == LIMIT_NONE && cap_by_others(context, &budget)) {
			return budget;
		}
	}
	struct budget budget = with_amounts(facts, owner, chain, currency_without_budget(facts));

	if (misses_a_qos(facts)) {
		budget.left_msu = (struct limit){0};
	}
	return budget;
}

static bool is_default_account(const struct facts *facts, const char *account)
{
	const struct assoc_usage *mine =
		find_assoc_usage(facts, (struct assoc_usage){.owner = OWNER_USER_ASSOC,
							     .account = account,
							     .user = facts->user->name});

	return (mine && mine->is_default) ||
	       (facts->policy && text_equal(facts->policy->default_account, account));
}

/* OTHERS are the currencies of the budgets of QOS and associations. */
static void add_account(const struct budget_context *context, const char *name,
			struct currencies others)
{
	struct budget_list *budgets = context->budgets;
	struct budget owner = {.name = name,
			       .account = name,
			       .is_default = is_default_account(context->facts, name)};
	struct budget_chain chain = {0};
	size_t before = budgets->count;

	add_accounts(context, &chain, name);
	add_own(context, &chain, name, NULL);
	add_budgets(context, owner, chain, chain.count);
	if (budgets->count == before) {
		struct budget budget = without_limit(context, owner, chain, others);

		*ARENA_PUSH(context->arena, budgets->items, budgets->count) = budget;
	}
}

static struct words my_accounts(const struct facts *facts, struct arena *arena)
{
	struct words accounts = facts->usage
					? usage_accounts_of(facts->usage, facts->user->name, arena)
					: (struct words){0};

	return !accounts.count && facts->policy ? policy_my_accounts(facts->policy, arena)
						: accounts;
}

/* Those that pay by default come first, and an account without a budget of its own after them. */
static int rank(const struct budget *budget)
{
	if (!budget->is_default) {
		return budget->kind == BUDGET_ACCOUNT ? 3 : 4;
	}
	if (budget->kind != BUDGET_ACCOUNT) {
		return 1;
	}
	return budget->left_msu.kind == LIMIT_NONE || budget->repeats_others ? 2 : 0;
}

static int compare_budgets(const void *left, const void *right)
{
	const struct budget *a = left, *b = right;
	const int orders[] = {
		rank(a) - rank(b),
		(int)a->kind - (int)b->kind,
		text_compare_natural(a->name, b->name),
		a->queues.count && b->queues.count
			? text_compare_natural(*a->queues.items, *b->queues.items)
			: 0,
		currency_compare(a->currency, b->currency),
	};
	size_t at = 0;

	while (at + 1 < COUNT_OF(orders) && !orders[at]) {
		at++;
	}
	return orders[at];
}

bool slurm_budgets(const struct facts *facts, struct arena *arena, struct budget_list *out)
{
	const struct policy *policy = facts->policy;
	const struct queue *usual = queue_find(facts->queues, NULL);
	struct budget_context context = {facts, arena, out, my_accounts(facts, arena),
					 slurm_job_assoc(facts, usual, NULL, NULL)};
	struct currencies others = {0};

	*out = (struct budget_list){0};
	for (size_t i = 0; policy && i < policy->assoc_count; i++) {
		const struct assoc *assoc = &policy->assocs[i];

		if (assoc->queue && has_budget(facts, assoc->limits)) {
			add_association(&context, assoc);
		}
	}
	if (policy) {
		add_every_qos(&context);
	}
	for (size_t i = 0; i < out->count; i++) {
		currencies_add(&others, out->items[i].currency);
	}
	for (size_t i = 0; i < context.accounts.count; i++) {
		add_account(&context, context.accounts.items[i], others);
	}
	ARENA_SORT(out->items, out->count, compare_budgets);
	return facts->usage || policy;
}

int64_t slurm_job_cost_msu(const struct facts *facts, const struct job *job, int64_t seconds)
{
	const struct qos *qos = policy_qos(facts->policy, job->qos);

	if (!qos || qos->usage_factor < 0 || !known(job->billing) || !known(seconds)) {
		return UNKNOWN;
	}
	return currency_amount(currency_of(facts, RESOURCE_BILLING),
			       (double)job->billing * (double)seconds * qos->usage_factor /
				       MINUTE_S);
}
