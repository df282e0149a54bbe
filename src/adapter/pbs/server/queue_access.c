/* Who may use a queue, and the limits that bind them there. */
#include "adapter/pbs/server/queue_test.h"
#include "base/text.h"
#include "check/published.h"

#include <string.h>

#define SERVER_SOURCE "the server"

/* A list that is switched on admits only those whom it names, unless it has a lone "+". */
static bool list_admits(const char *list, const char *name, struct arena *arena)
{
	struct words entries = words_split(arena, list, ", ");

	for (size_t i = 0; i < entries.count; i++) {
		const char *entry = entries.items[i];
		const char *rest = text_after(entry + strspn(entry, "+-"), name);

		if (rest && (!*rest || *rest == '@')) {
			return *entry != '-';
		}
	}
	return words_contain(entries, "+");
}

const char *pbs_setting(const struct facts *facts, const struct queue *queue, const char *key)
{
	return text_or(native_get(queue->native, key),
		       facts->settings ? native_get(facts->settings->native, key) : NULL);
}

/* ATTRIBUTES are a queue's or the server's. */
static bool user_is_denied(struct native attributes, const struct facts *facts, struct arena *arena)
{
	return pbs_true(native_get(attributes, "acl_user_enable")) &&
	       !list_admits(native_get(attributes, "acl_users"), facts->user->name, arena);
}

/* Torque looks only at the group that the job runs under, which is the first by default. */
static struct admission admit_group(enum pbs_dialect dialect, const struct facts *facts,
				    const struct queue *queue, const char *named,
				    struct arena *arena)
{
	const char *list = native_get(queue->native, "acl_groups");
	struct words own = facts->user->groups;
	bool any =
		dialect == DIALECT_PRO || pbs_true(pbs_setting(facts, queue, "acl_group_sloppy"));
	const char *needs =
		arena_printf(arena, "for group %s", words_phrase(arena, queue->groups.allow, "or"));

	if (!pbs_true(native_get(queue->native, "acl_group_enable"))) {
		return (struct admission){.access = ACCESS_OPEN};
	}
	if (!own.count) {
		return (struct admission){ACCESS_UNKNOWN, needs, NULL};
	}
	for (size_t i = 0; i < own.count; i++) {
		const char *group = own.items[i], *used = text_or(named, own.items[0]);

		if (!list_admits(list, group, arena)) {
			continue;
		}
		if (any || list_admits(list, used, arena)) {
			return (struct admission){.access = ACCESS_OPEN};
		}
		return (struct admission){
			ACCESS_OPEN, arena_printf(arena, "with -W group_list=%s", group), group};
	}
	return (struct admission){ACCESS_CLOSED, needs, NULL};
}

struct admission pbs_admission(enum pbs_dialect dialect, const struct facts *facts,
			       const struct queue *queue, const char *group, bool routed,
			       struct arena *arena)
{
	if (facts_published(facts)) {
		return (struct admission){ACCESS_UNKNOWN, queue->access, NULL};
	}
	if (!queue->accepts_jobs) {
		return (struct admission){ACCESS_CLOSED, "disabled", NULL};
	}
	if (!routed && pbs_true(native_get(queue->native, "from_route_only"))) {
		return (struct admission){ACCESS_CLOSED, "reached only through a routing queue",
					  NULL};
	}
	if (facts->settings && user_is_denied(facts->settings->native, facts, arena)) {
		return (struct admission){ACCESS_CLOSED,
					  "only for users on the server's access list", NULL};
	}
	struct admission by_group = admit_group(dialect, facts, queue, group, arena);
	bool denied = user_is_denied(queue->native, facts, arena);
	bool either = pbs_true(pbs_setting(facts, queue, "acl_logic_or")) &&
		      pbs_true(native_get(queue->native, "acl_user_enable")) &&
		      pbs_true(native_get(queue->native, "acl_group_enable"));

	if (either) {
		return denied ? by_group : (struct admission){.access = ACCESS_OPEN};
	}
	return denied ? (struct admission){ACCESS_CLOSED, "for listed users", NULL} : by_group;
}

/* A routing queue lets a job run as long as its most generous destination does. */
static struct limit longest_wall(enum pbs_dialect dialect, const struct facts *facts,
				 const struct queue *queue, struct arena *arena)
{
	struct limit longest = {0};

	for (size_t i = 0; i < queue->moves_to.count; i++) {
		const struct queue *next = queue_find(facts->queues, queue->moves_to.items[i]);

		if (next && longest.kind != LIMIT_NONE &&
		    pbs_admission(dialect, facts, next, NULL, true, arena).access !=
			    ACCESS_CLOSED &&
		    (next->max_wall_s.kind != LIMIT_SET ||
		     next->max_wall_s.value > longest.value)) {
			longest = next->max_wall_s;
		}
	}
	return queue->moves_to.count ? limit_tighter(longest, queue->max_wall_s)
				     : queue->max_wall_s;
}

struct queue_access pbs_queue_access(enum pbs_dialect dialect, const struct facts *facts,
				     const struct queue *queue, struct arena *arena)
{
	struct admission admission = pbs_admission(dialect, facts, queue, NULL, false, arena);
	struct queue_access access = {
		.access = admission.access,
		.why = admission.why,
		.max_wall_s = longest_wall(dialect, facts, queue, arena),
		.whole_nodes = queue->whole_nodes,
		.preemption = queue->preemption,
	};

	if (access.access != ACCESS_CLOSED) {
		*ARENA_PUSH(arena, access.account_qos, access.account_qos_count) =
			(struct account_qos){.is_default = true, .has_default_qos = true};
	}
	if (!access.why && !queue->starts_jobs) {
		access.why = "stopped: jobs wait";
	} else if (!access.why && queue->moves_to.count) {
		access.why = arena_printf(arena, "routes to %s",
					  words_phrase(arena, queue->moves_to, "or"));
	}
	return access;
}

const char *pbs_resource(enum pbs_dialect dialect, const char *name)
{
	const char *const names[][2] = {
		{"walltime", RESOURCE_WALL},
		{"mem", RESOURCE_MEMORY},
		{"nodect", RESOURCE_NODE},
		{"ngpus", RESOURCE_GPU},
		{dialect == DIALECT_PRO ? "ncpus" : "procct", RESOURCE_CPU},
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (text_equal(name, names[i][0])) {
			return names[i][1];
		}
	}
	return NULL;
}

static int64_t job_use(const struct job *job, const char *resource)
{
	if (text_equal(resource, RESOURCE_QUEUED)) {
		return job_has_ended(job) ? 0 : max64(job->tasks, 1);
	}
	if (!job_is_active(job)) {
		return 0;
	}
	if (text_equal(resource, RESOURCE_RUNNING)) {
		return 1;
	}
	if (text_equal(resource, RESOURCE_MEMORY)) {
		return max64(job->mem_bytes, 0);
	}
	if (text_equal(resource, RESOURCE_CPU)) {
		return job->cpus;
	}
	if (text_equal(resource, RESOURCE_GPU)) {
		return job->gpus;
	}
	return text_equal(resource, RESOURCE_NODE) ? job->node_count : UNKNOWN;
}

int64_t pbs_in_use(const struct facts *facts, const struct queue *queue,
		   const struct account_qos *account, const struct tres_limit *limit)
{
	const struct job_list *jobs = facts->usage ? facts->usage->jobs : NULL;
	bool everywhere = text_equal(limit->source, SERVER_SOURCE);
	int64_t used = 0;

	(void)account;
	if (!jobs || limit->scope != SCOPE_USER) {
		return UNKNOWN;
	}
	for (size_t i = 0; i < jobs->count; i++) {
		if (everywhere || text_equal(jobs->items[i]->queue, queue->name)) {
			used = amount_add(used, job_use(jobs->items[i], limit->resource));
		}
	}
	return used;
}

/* Collects the limits of a queue, and then those of the server. */
struct limit_collector {
	enum pbs_dialect dialect;
	const struct facts *facts;
	const struct queue *queue;
	const char *group;
	struct arena *arena;
	struct native attributes_of_owner;
	const char *source;
	struct effective_limits limits;
};

static void add_limit(struct limit_collector *all, struct tres_limit limit, bool at_submission)
{
	if (limit.resource && known(limit.value)) {
		*ARENA_PUSH(all->arena, all->limits.items, all->limits.count) =
			(struct effective_limit){
				.limit = limit,
				.used = limit.scope < SCOPE_USER
						? 0
						: pbs_in_use(all->facts, all->queue, NULL, &limit),
				.at_submission = at_submission,
			};
	}
}

/* KEY has a line for each entry, as "[u:bob=4]". One for NAME beats the generic one. */
static int64_t entity_limit(const struct limit_collector *all, const char *key, char kind,
			    const char *name)
{
	const char *own = arena_printf(all->arena, "%c:%s=", kind, text_or(name, ""));
	const char *generic = arena_printf(all->arena, "%c:PBS_GENERIC=", kind);
	const char *found = NULL, *fallback = NULL;

	for (size_t i = 0; i < all->attributes_of_owner.count; i++) {
		const struct native_pair *pair = &all->attributes_of_owner.items[i];
		struct words entries = words_split(
			all->arena, text_equal(pair->key, key) ? pair->value : NULL, "[], \"");

		for (size_t k = 0; k < entries.count; k++) {
			found = text_or(text_after(entries.items[k], own), found);
			fallback = text_or(text_after(entries.items[k], generic), fallback);
		}
	}
	return pbs_amount(key, text_or(found, fallback));
}

static void add_entity_limits(struct limit_collector *all, const char *key, const char *resource)
{
	const char *of_group = arena_printf(all->arena, "%s (group %s)", all->source,
					    text_or(all->group, "limit"));
	const struct tres_limit limits[] = {
		{SCOPE_USER, resource, entity_limit(all, key, 'u', all->facts->user->name),
		 all->source},
		{SCOPE_GROUP, resource, entity_limit(all, key, 'g', all->group), of_group},
		{SCOPE_GROUP, resource, entity_limit(all, key, 'o', "PBS_ALL"), all->source},
	};

	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		add_limit(all, limits[i], text_after(key, "max_queued") != NULL);
	}
}

static void add_attribute(struct limit_collector *all, const char *key, const char *value)
{
	static const struct {
		const char *key; /* ends in a dot where the name of a resource follows */
		enum scope scope;
		const char *resource;
		bool at_submission;
	} plain[] = {
		{"resources_max.", SCOPE_JOB, NULL, true},
		{"resources_min.", SCOPE_JOB_MIN, NULL, true},
		{"max_user_res.", SCOPE_USER, NULL, false},
		{"max_user_queuable", SCOPE_USER, RESOURCE_QUEUED, true},
		{"max_user_run", SCOPE_USER, RESOURCE_RUNNING, false},
		{"max_queuable", SCOPE_GROUP, RESOURCE_QUEUED, true},
		{"max_running", SCOPE_GROUP, RESOURCE_RUNNING, false},
	};
	const char *counted = text_after(key, "max_run_res.");
	/* For one job, the queue's limit replaces the server's. */
	bool replaced = all->attributes_of_owner.items != all->queue->native.items &&
			native_get(all->queue->native, key);

	if (text_equal(key, "max_run") || text_equal(key, "max_queued")) {
		add_entity_limits(all, key,
				  text_equal(key, "max_run") ? RESOURCE_RUNNING : RESOURCE_QUEUED);
	} else if (counted) {
		add_entity_limits(all, key, pbs_resource(all->dialect, counted));
	}
	for (size_t i = 0; i < COUNT_OF(plain); i++) {
		const char *name = text_after(key, plain[i].key);

		if (name &&
		    (plain[i].resource ? !*name : !replaced || plain[i].scope == SCOPE_USER)) {
			add_limit(all,
				  (struct tres_limit){plain[i].scope,
						      text_or(plain[i].resource,
							      pbs_resource(all->dialect, name)),
						      pbs_amount(name, value), all->source},
				  plain[i].at_submission);
		}
	}
}

static void add_owner_limits(struct limit_collector *all, struct native owner, const char *source)
{
	all->attributes_of_owner = owner;
	all->source = source;
	for (size_t i = 0; i < owner.count; i++) {
		if (native_get(owner, owner.items[i].key) == owner.items[i].value) {
			add_attribute(all, owner.items[i].key, owner.items[i].value);
		}
	}
}

static void add_published(struct limit_collector *all, const char *resource, struct limit limit)
{
	if (limit.kind == LIMIT_SET) {
		add_limit(all, (struct tres_limit){SCOPE_JOB, resource, limit.value, limit.source},
			  false);
	}
}

struct effective_limits pbs_effective_limits(enum pbs_dialect dialect, const struct facts *facts,
					     const struct queue *queue, const char *group,
					     struct arena *arena)
{
	struct words groups = facts->user->groups;
	struct limit_collector all = {
		dialect, facts,
		queue,	 text_or(group, groups.count ? groups.items[0] : NULL),
		arena,	 .source = NULL};

	if (facts_published(facts)) {
		add_published(&all, RESOURCE_WALL, queue->max_wall_s);
		add_published(&all, RESOURCE_NODE, queue->max_nodes);
		for (size_t i = 0; i < queue->limits.count; i++) {
			add_limit(&all, queue->limits.items[i], false);
		}
		return all.limits;
	}
	add_owner_limits(&all, queue->native, arena_printf(arena, "queue %s", queue->name));
	if (facts->settings) {
		add_owner_limits(&all, facts->settings->native, SERVER_SOURCE);
	}
	return all.limits;
}
