/* The limits of a queue and of the server on one job, and on a user, a group or a project. */
#include "adapter/pbs/server/queue_test.h"
#include "base/text.h"
#include "check/published.h"

#include <string.h>

#define SERVER_SOURCE "the server"
/* These end the source of a limit that counts more than running jobs, or other ones. */
#define COUNTS_QUEUED " (on waiting and running jobs)"
#define COUNTS_WAITING " (on waiting jobs)"

const char *pbs_resource(enum pbs_dialect dialect, const char *name)
{
	struct native_pair names[] = {
		{"walltime", RESOURCE_WALL},
		{"mem", RESOURCE_MEMORY},
		{"nodect", RESOURCE_NODE},
		{"ngpus", RESOURCE_GPU},
		{dialect == DIALECT_PRO ? "ncpus" : "procct", RESOURCE_CPU},
	};

	return native_get((struct native){names, COUNT_OF(names)}, name);
}

/* How many of JOB's tasks count against LIMIT. */
static int64_t tasks_counted(const struct job *job, const struct tres_limit *limit)
{
	bool counts = job_is_active(job);

	if (strstr(limit->source, COUNTS_WAITING)) {
		counts = job->state == JOB_PENDING;
	} else if (strstr(limit->source, COUNTS_QUEUED) ||
		   text_equal(limit->resource, RESOURCE_QUEUED)) {
		counts = !job_has_ended(job);
	}
	return counts ? max64(job->tasks, 1) : 0;
}

static int64_t task_use(const struct job *job, const char *resource)
{
	if (text_equal(resource, RESOURCE_QUEUED) || text_equal(resource, RESOURCE_RUNNING)) {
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
	bool everywhere = text_after(limit->source, SERVER_SOURCE) != NULL;
	int64_t used = 0;

	(void)account;
	if (!jobs || limit->scope != SCOPE_USER) {
		return UNKNOWN;
	}
	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = jobs->items[i];
		int64_t tasks = tasks_counted(job, limit);

		if (tasks && (everywhere || text_equal(job->queue, queue->name))) {
			used = amount_add(used,
					  amount_multiply(tasks, task_use(job, limit->resource)));
		}
	}
	return used;
}

/* Collects the limits of a queue, and then those of the server. */
struct limit_collector {
	enum pbs_dialect dialect;
	const struct facts *facts;
	const struct queue *queue;
	const char *group, *project;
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

/* For the keys that have an entry for each user, group or project. */
static void add_entity_limits(struct limit_collector *all, const char *key)
{
	static const struct {
		const char *key; /* ends in a dot where the name of a resource follows */
		const char *resource, *counts;
		bool at_submission;
	} keys[] = {
		{"max_run", RESOURCE_RUNNING, "", false},
		{"max_run_res.", NULL, "", false},
		{"max_queued", RESOURCE_QUEUED, "", true},
		{"max_queued_res.", NULL, COUNTS_QUEUED, true},
		{"queued_jobs_threshold", RESOURCE_QUEUED, COUNTS_WAITING, true},
		{"queued_jobs_threshold_res.", NULL, COUNTS_WAITING, true},
	};
	struct arena *arena = all->arena;

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *name = text_after(key, keys[i].key);

		if (!name || (keys[i].resource && *name)) {
			continue;
		}
		const char *resource =
			text_or(keys[i].resource, text_or(pbs_resource(all->dialect, name), name));
		const char *source = arena_printf(arena, "%s%s", all->source, keys[i].counts);
		const struct tres_limit limits[] = {
			{SCOPE_USER, resource, entity_limit(all, key, 'u', all->facts->user->name),
			 source},
			{SCOPE_GROUP, resource, entity_limit(all, key, 'g', all->group),
			 arena_printf(arena, "%s (group %s)", source,
				      text_or(all->group, "limit"))},
			{SCOPE_GROUP, resource,
			 entity_limit(all, key, 'p', text_or(all->project, DEFAULT_PROJECT)),
			 arena_printf(arena, "%s (project %s)", source,
				      text_or(all->project, "limit"))},
			{SCOPE_GROUP, resource, entity_limit(all, key, 'o', "PBS_ALL"), source},
		};

		for (size_t k = 0; k < COUNT_OF(limits); k++) {
			add_limit(all, limits[k], keys[i].at_submission);
		}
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
		{"max_group_res.", SCOPE_GROUP, NULL, false},
		{"max_group_run", SCOPE_GROUP, RESOURCE_RUNNING, false},
		{"max_user_queuable", SCOPE_USER, RESOURCE_QUEUED, true},
		{"max_user_run", SCOPE_USER, RESOURCE_RUNNING, false},
		{"max_queuable", SCOPE_GROUP, RESOURCE_QUEUED, true},
		{"max_running", SCOPE_GROUP, RESOURCE_RUNNING, false},
	};
	/* For one job, the queue's limit replaces the server's. */
	bool replaced = all->attributes_of_owner.items != all->queue->native.items &&
			native_get(all->queue->native, key);

	add_entity_limits(all, key);
	for (size_t i = 0; i < COUNT_OF(plain); i++) {
		const char *name = text_after(key, plain[i].key);

		if (name &&
		    (plain[i].resource ? !*name : !replaced || plain[i].scope >= SCOPE_USER)) {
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
					     const char *project, struct arena *arena)
{
	struct words groups = facts->user->groups;
	struct limit_collector all = {.dialect = dialect,
				      .facts = facts,
				      .queue = queue,
				      .group =
					      text_or(group, groups.count ? groups.items[0] : NULL),
				      .project = project,
				      .arena = arena};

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
