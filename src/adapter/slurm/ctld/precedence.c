/* Which limit applies: the partition's QOS, the job's QOS, the user, then each account above. */
#include "adapter/slurm/ctld/job_assoc.h"
#include "adapter/slurm/ctld/relative_qos.h"
#include "base/text.h"

struct limit_search {
	const struct job_assoc *assoc;
	struct arena *arena;
	struct effective_limits found;
	size_t from_qos; /* how many of them a QOS set */
};

static bool among(const struct effective_limit *items, size_t count, enum scope scope,
		  const char *resource)
{
	for (size_t i = 0; i < count; i++) {
		if (items[i].limit.scope == scope &&
		    text_equal(items[i].limit.resource, resource)) {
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

static bool counts_jobs(const struct tres_limit *tres)
{
	return text_equal(tres->resource, RESOURCE_RUNNING) ||
	       text_equal(tres->resource, RESOURCE_QUEUED);
}

/* The minutes of a job that has ended can stay in a QOS's count (seen on 26.05). */
static bool is_leaked(const struct effective_limit *limit, const struct assoc_usage *usage)
{
	static const enum scope jobs_scope[SCOPE_COUNT] = {
		[SCOPE_USER_RUN_MINUTES] = SCOPE_USER,
		[SCOPE_ACCOUNT_RUN_MINUTES] = SCOPE_ACCOUNT,
		[SCOPE_GROUP_RUN_MINUTES] = SCOPE_GROUP,
	};
	enum scope scope = jobs_scope[limit->limit.scope];

	return scope_is_shared(scope) && limit->used > 0 &&
	       assoc_usage_used(usage, scope, RESOURCE_RUNNING) == 0;
}

static struct effective_limit *add(struct limit_search *all, struct tres_limit tres,
				   const struct assoc_usage *usage, enum scope counted)
{
	struct effective_limit *limit = ARENA_PUSH(all->arena, all->found.items, all->found.count);

	limit->limit = tres;
	limit->at_submission = true;
	limit->minutes_per_su = all->assoc->facts->minutes_per_su;
	if (scope_is_shared(tres.scope)) {
		limit->used = assoc_usage_used(usage, counted, tres.resource);
	}
	if (tres.scope == SCOPE_GROUP_MINUTES) {
		limit->reserved = assoc_usage_used(usage, SCOPE_GROUP_RUN_MINUTES, tres.resource);
	}
	return limit;
}

static const struct assoc_usage *find_assoc_usage(const struct job_assoc *assoc,
						  struct assoc_usage key)
{
	return assoc->facts->usage ? usage_find(assoc->facts->usage, key) : NULL;
}

/* On submission, GrpTRES and MaxTRESPerUser are both passed over if an earlier QOS set either. */
static bool shadowed(const struct limit_search *all, const struct tres_limit *tres)
{
	return (tres->scope == SCOPE_GROUP || tres->scope == SCOPE_USER) && !counts_jobs(tres) &&
	       (among(all->found.items, all->from_qos, SCOPE_GROUP, tres->resource) ||
		among(all->found.items, all->from_qos, SCOPE_USER, tres->resource));
}

static void add_qos(struct limit_search *all, const struct qos *qos)
{
	static const struct assoc_usage unused = {0};
	const struct job_assoc *assoc = all->assoc;
	struct assoc_usage key = {.owner = OWNER_QOS, .qos = qos->name};
	const struct assoc_usage *own = find_assoc_usage(assoc, key);

	key.owner = OWNER_QOS_ACCOUNT;
	key.account = assoc->account;
	const struct assoc_usage *by_account = find_assoc_usage(assoc, key);

	/* An account is listed only once it has used the QOS. */
	if (own && !by_account) {
		by_account = &unused;
	}
	for (size_t i = 0; i < qos->limits.count; i++) {
		const struct tres_limit *tres = &qos->limits.items[i];
		bool per_account =
			tres->scope == SCOPE_ACCOUNT || tres->scope == SCOPE_ACCOUNT_RUN_MINUTES;

		if (among(all->found.items, all->from_qos, tres->scope, tres->resource)) {
			continue;
		}
		struct tres_limit absolute =
			slurm_absolute_limit(assoc->facts, qos, *tres, all->arena);

		if (!known(absolute.value)) {
			all->found.unread = arena_printf(
				all->arena, "the total of which QOS %s allows a percentage",
				qos->name);
			continue;
		}
		bool tested = !shadowed(all, tres);
		const struct assoc_usage *usage = per_account ? by_account : own;
		struct effective_limit *limit = add(all, absolute, usage, tres->scope);

		limit->at_submission = tested;
		limit->is_leaked = is_leaked(limit, usage);
		limit->qos = qos;
	}
	all->from_qos = all->found.count;
}

static double limit_factor(const struct qos *qos)
{
	const char *text = qos ? native_get(qos->native, "LimitFactor") : NULL;

	return text ? amount_scan_real(&text) : -1;
}

static struct tres_limit scaled(struct tres_limit tres, double factor)
{
	int64_t unit = text_equal(tres.resource, RESOURCE_MEMORY) ? MIB : 1;
	int64_t units = tres.value / unit;

	if (factor > 0 && (tres.scope == SCOPE_GROUP || tres.scope == SCOPE_JOB) &&
	    !counts_jobs(&tres) && !text_equal(tres.resource, RESOURCE_WALL)) {
		tres.value =
			amount_multiply(amount_from_real((double)units * factor - 0.4999), unit);
	}
	return tres;
}

/* A Grp limit holds at every level; any other is inherited, and counts the user's own jobs. */
static void add_association(struct limit_search *all, struct tres_limits bounds,
			    const struct assoc_usage *usage, const struct assoc_usage *mine,
			    double factor)
{
	for (size_t i = 0; i < bounds.count; i++) {
		const struct tres_limit *tres = &bounds.items[i];
		bool shared = is_group_limit(tres->scope);
		const struct effective_limit *found = all->found.items;
		bool set_below = among(found, all->found.count, tres->scope, tres->resource);

		if (shared ? among(found, all->from_qos, tres->scope, tres->resource)
			   : set_below ||
				     (tres->scope == SCOPE_USER &&
				      among(found, all->from_qos, SCOPE_ACCOUNT, tres->resource))) {
			continue;
		}
		add(all, scaled(*tres, factor), shared ? usage : mine,
		    shared ? tres->scope : SCOPE_GROUP)
			->at_submission = !set_below || tres->scope == SCOPE_GROUP;
	}
}

static void add_associations(struct limit_search *all, double factor)
{
	const struct job_assoc *assoc = all->assoc;
	const struct assoc_usage *mine =
		find_assoc_usage(assoc, (struct assoc_usage){.owner = OWNER_USER_ASSOC,
							     .account = assoc->account,
							     .user = assoc->facts->user->name,
							     .queue = assoc->assoc->queue});
	const struct account *account = policy_account(assoc->facts->policy, assoc->account);

	add_association(all, assoc->assoc->limits, mine, mine, factor);
	/* With PrivateData=users, sacctmgr shows only the user's own row (24.11 and 26.05). */
	all->found.hidden_account = account ? NULL : assoc->account;
	for (int depth = 0; account && depth < MAX_ACCOUNT_DEPTH; depth++) {
		struct assoc_usage key = {.owner = OWNER_ACCOUNT, .account = account->name};

		add_association(all, account->limits, find_assoc_usage(assoc, key), mine, factor);
		account = policy_account(assoc->facts->policy, account->parent);
	}
}

struct effective_limits slurm_effective_limits(const struct job_assoc *assoc, struct arena *arena)
{
	struct limit_search all = {.assoc = assoc, .arena = arena};
	bool job_first = slurm_qos_has(assoc->qos, "OverPartQOS") || !assoc->queue_qos;
	const struct qos *first = job_first ? assoc->qos : assoc->queue_qos;
	const struct qos *second = job_first ? assoc->queue_qos : assoc->qos;

	if (facts_published(assoc->facts) && assoc->queue) {
		for (size_t i = 0; i < assoc->queue->limits.count; i++) {
			ARENA_PUSH(arena, all.found.items, all.found.count)->limit =
				assoc->queue->limits.items[i];
		}
	}
	if (!assoc->assoc || (assoc->facts->settings && !assoc->facts->settings->enforces_limits)) {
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
	bool tighter = !old || (scope == SCOPE_JOB_MIN ? limit.value > old->value
						       : limit.value < old->value);

	if (limit.kind == LIMIT_SET && tighter && (scope != SCOPE_JOB_MIN || limit.value > 1)) {
		tres_limits_set(bounds, arena,
				(struct tres_limit){scope, resource, limit.value, limit.source});
	}
}

struct tres_limits slurm_limits(const struct facts *facts, const struct queue *queue,
				const struct account_qos *account_qos, struct arena *arena)
{
	struct job_assoc assoc =
		slurm_job_assoc(facts, queue, account_qos->account, account_qos->qos);
	struct effective_limits limits = slurm_effective_limits(&assoc, arena);
	struct tres_limits bounds = {0};

	for (size_t i = 0; i < limits.count; i++) {
		*ARENA_PUSH(arena, bounds.items, bounds.count) = limits.items[i].limit;
	}
	if (!slurm_qos_has(assoc.qos, "PartitionTimeLimit")) {
		add_queue_limit(&bounds, arena, SCOPE_JOB, RESOURCE_WALL, queue->max_wall_s);
	}
	if (!slurm_qos_has(assoc.qos, "PartitionMaxNodes")) {
		add_queue_limit(&bounds, arena, SCOPE_JOB, RESOURCE_NODE, queue->max_nodes);
	}
	if (!slurm_qos_has(assoc.qos, "PartitionMinNodes")) {
		add_queue_limit(&bounds, arena, SCOPE_JOB_MIN, RESOURCE_NODE, queue->min_nodes);
	}
	add_queue_limit(&bounds, arena, SCOPE_NODE, RESOURCE_CPU, queue->max_cpus_per_node);
	return bounds;
}

int64_t slurm_in_use(const struct facts *facts, const struct queue *queue,
		     const struct account_qos *account_qos, const struct tres_limit *tres)
{
	if (!scope_is_shared(tres->scope) || facts_published(facts)) {
		return UNKNOWN;
	}
	SCOPED(arena_fini) struct arena scratch = {0};
	struct job_assoc assoc =
		slurm_job_assoc(facts, queue, account_qos->account, account_qos->qos);
	struct effective_limits limits = slurm_effective_limits(&assoc, &scratch);
	int64_t used = UNKNOWN;

	for (size_t i = 0; i < limits.count; i++) {
		const struct tres_limit *other = &limits.items[i].limit;

		if (other->scope == tres->scope && text_equal(other->resource, tres->resource) &&
		    text_equal(other->source, tres->source)) {
			used = limits.items[i].used;
		}
	}

	return used;
}
