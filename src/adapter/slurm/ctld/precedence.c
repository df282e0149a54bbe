/* Which limit applies: the partition's QOS, the job's QOS, the user, then each account above. */
#include "adapter/slurm/ctld/job_assoc.h"
#include "adapter/slurm/ctld/relative_qos.h"
#include "base/text.h"

struct gathering {
	const struct job_assoc *terms;
	struct arena *arena;
	struct effective_limits found;
	size_t from_qos; /* how many of them a QOS set */
};

static bool among(const struct effective_limit *items, size_t count, enum scope scope,
		  const char *resource)
{
	for (size_t i = 0; i < count; i++) {
		if (items[i].bound.scope == scope &&
		    text_equal(items[i].bound.resource, resource)) {
			return true;
		}
	}
	return false;
}

static bool is_group_limit(enum scope scope)
{
	return scope == SCOPE_GROUP || scope == SCOPE_GROUP_RUN_MINUTES ||
	       scope == SCOPE_GROUP_MINUTES;
}

static bool counts_jobs(const struct tres_limit *bound)
{
	return text_equal(bound->resource, RESOURCE_RUNNING) ||
	       text_equal(bound->resource, RESOURCE_QUEUED);
}

static struct effective_limit *add(struct gathering *all, struct tres_limit bound,
				   const struct assoc_usage *tally, enum scope counted)
{
	struct effective_limit *binding =
		ARENA_PUSH(all->arena, all->found.items, all->found.count);

	binding->bound = bound;
	binding->at_submission = true;
	binding->minutes_per_su = all->terms->facts->minutes_per_su;
	if (scope_is_shared(bound.scope)) {
		binding->used = assoc_usage_used(tally, counted, bound.resource);
	}
	if (bound.scope == SCOPE_GROUP_MINUTES) {
		binding->reserved =
			assoc_usage_used(tally, SCOPE_GROUP_RUN_MINUTES, bound.resource);
	}
	return binding;
}

static const struct assoc_usage *find_assoc_usage(const struct job_assoc *terms,
						  struct assoc_usage key)
{
	return terms->facts->usage ? usage_find(terms->facts->usage, key) : NULL;
}

/* On submission, GrpTRES and MaxTRESPerUser are both passed over if an earlier QOS set either. */
static bool shadowed(const struct gathering *all, const struct tres_limit *bound)
{
	return (bound->scope == SCOPE_GROUP || bound->scope == SCOPE_USER) && !counts_jobs(bound) &&
	       (among(all->found.items, all->from_qos, SCOPE_GROUP, bound->resource) ||
		among(all->found.items, all->from_qos, SCOPE_USER, bound->resource));
}

static void add_qos(struct gathering *all, const struct qos *qos)
{
	static const struct assoc_usage unused = {0};
	const struct job_assoc *terms = all->terms;
	struct assoc_usage key = {.holder = OWNER_QOS, .qos = qos->name};
	const struct assoc_usage *own = find_assoc_usage(terms, key);

	key.holder = OWNER_QOS_ACCOUNT;
	key.account = terms->account;
	const struct assoc_usage *by_account = find_assoc_usage(terms, key);

	/* An account is listed only once it has used the QOS. */
	by_account = own && !by_account ? &unused : by_account;
	for (size_t i = 0; i < qos->bounds.count; i++) {
		const struct tres_limit *bound = &qos->bounds.items[i];
		bool per_account =
			bound->scope == SCOPE_ACCOUNT || bound->scope == SCOPE_ACCOUNT_RUN_MINUTES;

		if (among(all->found.items, all->from_qos, bound->scope, bound->resource)) {
			continue;
		}
		struct tres_limit absolute =
			slurm_absolute_bound(terms->facts, qos, *bound, all->arena);

		if (!known(absolute.value)) {
			all->found.unread = arena_printf(
				all->arena, "the total of which QOS %s allows a percentage",
				qos->name);
			continue;
		}
		bool tested = !shadowed(all, bound);
		struct effective_limit *binding =
			add(all, absolute, per_account ? by_account : own, bound->scope);

		binding->at_submission = tested;
		binding->qos = qos;
	}
	all->from_qos = all->found.count;
}

static double limit_factor(const struct qos *qos)
{
	const char *text = qos ? native_get(qos->native, "LimitFactor") : NULL;

	return text ? amount_scan_real(&text) : -1;
}

static struct tres_limit scaled(struct tres_limit bound, double factor)
{
	int64_t unit = text_equal(bound.resource, RESOURCE_MEMORY) ? MIB : 1;
	int64_t units = bound.value / unit;

	if (factor > 0 && (bound.scope == SCOPE_GROUP || bound.scope == SCOPE_JOB) &&
	    !counts_jobs(&bound) && !text_equal(bound.resource, RESOURCE_WALL)) {
		bound.value =
			amount_multiply(amount_from_real((double)units * factor - 0.4999), unit);
	}
	return bound;
}

/* A Grp limit holds at every level; any other is inherited, and counts the user's own jobs. */
static void add_association(struct gathering *all, struct tres_limits bounds,
			    const struct assoc_usage *tally, const struct assoc_usage *mine,
			    double factor)
{
	for (size_t i = 0; i < bounds.count; i++) {
		const struct tres_limit *bound = &bounds.items[i];
		bool shared = is_group_limit(bound->scope);
		const struct effective_limit *found = all->found.items;
		bool set_below = among(found, all->found.count, bound->scope, bound->resource);

		if (shared ? among(found, all->from_qos, bound->scope, bound->resource)
			   : set_below || (bound->scope == SCOPE_USER &&
					   among(found, all->from_qos, SCOPE_ACCOUNT,
						 bound->resource))) {
			continue;
		}
		add(all, scaled(*bound, factor), shared ? tally : mine,
		    shared ? bound->scope : SCOPE_GROUP)
			->at_submission = !set_below || bound->scope == SCOPE_GROUP;
	}
}

static void add_associations(struct gathering *all, double factor)
{
	const struct job_assoc *terms = all->terms;
	const struct assoc_usage *mine =
		find_assoc_usage(terms, (struct assoc_usage){.holder = OWNER_USER_ASSOC,
							     .account = terms->account,
							     .user = terms->facts->viewer->name,
							     .queue = terms->member->queue});
	const struct account *account = policy_account(terms->facts->policy, terms->account);

	add_association(all, terms->member->bounds, mine, mine, factor);
	/* With PrivateData=users, sacctmgr shows only the user's own row (24.11 and 26.05). */
	all->found.hidden_account = account ? NULL : terms->account;
	for (int depth = 0; account && depth < DEEPEST_ACCOUNT; depth++) {
		struct assoc_usage key = {.holder = OWNER_ACCOUNT, .account = account->name};

		add_association(all, account->bounds, find_assoc_usage(terms, key), mine, factor);
		account = policy_account(terms->facts->policy, account->parent);
	}
}

struct effective_limits slurm_effective_limits(const struct job_assoc *terms, struct arena *arena)
{
	struct gathering all = {.terms = terms, .arena = arena};
	bool job_first = slurm_qos_has(terms->qos, "OverPartQOS") || !terms->queue_qos;
	const struct qos *first = job_first ? terms->qos : terms->queue_qos;
	const struct qos *second = job_first ? terms->queue_qos : terms->qos;

	if (facts_published(terms->facts) && terms->queue) {
		for (size_t i = 0; i < terms->queue->bounds.count; i++) {
			ARENA_PUSH(arena, all.found.items, all.found.count)->bound =
				terms->queue->bounds.items[i];
		}
	}
	if (!terms->member ||
	    (terms->facts->settings && !terms->facts->settings->enforces_limits)) {
		return all.found;
	}
	if (first) {
		add_qos(&all, first);
	}
	if (second) {
		add_qos(&all, second);
	}
	add_associations(&all, limit_factor(limit_factor(first) >= 0 ? first : second));
	return all.found;
}

static void add_queue_limit(struct tres_limits *bounds, struct arena *arena, enum scope scope,
			    const char *resource, struct limit limit)
{
	const struct tres_limit *old = tres_limits_find(*bounds, scope, resource);
	bool tighter = !old || (scope == SCOPE_JOB_LEAST ? limit.value > old->value
							 : limit.value < old->value);

	if (limit.kind == LIMIT_SET && tighter && (scope != SCOPE_JOB_LEAST || limit.value > 1)) {
		tres_limits_set(bounds, arena,
				(struct tres_limit){scope, resource, limit.value, limit.source});
	}
}

struct tres_limits slurm_limits(const struct facts *facts, const struct queue *queue,
				const struct account_qos *route, struct arena *arena)
{
	struct job_assoc terms = slurm_job_assoc(facts, queue, route->account, route->qos);
	struct effective_limits bindings = slurm_effective_limits(&terms, arena);
	struct tres_limits bounds = {0};

	for (size_t i = 0; i < bindings.count; i++) {
		*ARENA_PUSH(arena, bounds.items, bounds.count) = bindings.items[i].bound;
	}
	if (!slurm_qos_has(terms.qos, "PartitionTimeLimit")) {
		add_queue_limit(&bounds, arena, SCOPE_JOB, RESOURCE_WALL, queue->max_wall_s);
	}
	if (!slurm_qos_has(terms.qos, "PartitionMaxNodes")) {
		add_queue_limit(&bounds, arena, SCOPE_JOB, RESOURCE_NODE, queue->max_nodes);
	}
	if (!slurm_qos_has(terms.qos, "PartitionMinNodes")) {
		add_queue_limit(&bounds, arena, SCOPE_JOB_LEAST, RESOURCE_NODE, queue->min_nodes);
	}
	add_queue_limit(&bounds, arena, SCOPE_NODE, RESOURCE_CPU, queue->max_cpus_per_node);
	return bounds;
}

int64_t slurm_in_use(const struct facts *facts, const struct queue *queue,
		     const struct account_qos *route, const struct tres_limit *bound)
{
	if (!scope_is_shared(bound->scope) || facts_published(facts)) {
		return UNKNOWN;
	}
	struct arena scratch = {0};
	struct job_assoc terms = slurm_job_assoc(facts, queue, route->account, route->qos);
	struct effective_limits bindings = slurm_effective_limits(&terms, &scratch);
	int64_t used = UNKNOWN;

	for (size_t i = 0; i < bindings.count; i++) {
		const struct tres_limit *other = &bindings.items[i].bound;

		if (other->scope == bound->scope && text_equal(other->resource, bound->resource) &&
		    text_equal(other->source, bound->source)) {
			used = bindings.items[i].used;
		}
	}
	arena_fini(&scratch);
	return used;
}
