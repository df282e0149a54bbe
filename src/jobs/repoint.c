#include "jobs/repoint.h"

#include "base/map.h"
#include "base/text.h"
#include "jobs/rerun.h"
#include "session/job_ops.h"
#include "session/multi_cluster.h"
#include "session/polling_floor.h"

enum { MAX_NAMED = 4, MAX_IDS_AT_ONCE = 100 };

/* An old job and the one that runs it again. */
struct successor {
	struct facts facts;
	const struct job_ops *ops;
	const char *old_id, *new_id;
	struct map again; /* the ids of the tasks that it runs */
	bool is_whole;	  /* OLD_ID is not a part of an array */
	struct arena *arena;
};

static struct successor successor_of(const struct cluster *cluster, const char *old_id,
				     const char *new_id, struct arena *arena)
{
	struct successor successor = {.facts = cluster_facts(cluster),
				      .ops = cluster_job_ops(cluster),
				      .old_id = old_id,
				      .new_id = new_id,
				      .is_whole = !lookup_indexes_of_id(old_id, arena),
				      .arena = arena};
	struct job_set again = rerun_tasks(lookup_mine(&successor.facts, old_id, arena), arena);

	for (size_t i = 0; i < again.count; i++) {
		map_add(&successor.again, arena, again.items[i]->id);
	}
	return successor;
}

/* What stands for NEED from now on; NULL unless all that it lacks is run again. */
static const char *replace(const struct successor *successor, const struct job_dependency *need)
{
	struct arena *arena = successor->arena;

	if (!text_equal(job_id_number(need->job, arena), job_id_number(successor->old_id, arena))) {
		return NULL;
	}
	const char *task = lookup_indexes_of_id(need->job, arena);
	struct job_set needed = lookup_mine(&successor->facts, need->job, arena);
	bool lacks = !needed.count && need->failed && text_equal(need->job, successor->old_id);

	for (size_t i = 0; i < needed.count; i++) {
		if (needed.items[i]->state == JOB_COMPLETED) {
			continue;
		}
		if (!job_has_ended(needed.items[i]) ||
		    !map_find(&successor->again, needed.items[i]->id)) {
			return NULL;
		}
		lacks = true;
	}
	/* Only the history shows whether an array's other tasks completed. */
	if (!lacks || (!task && !successor->is_whole && !successor->facts.history)) {
		return NULL;
	}
	return task ? arena_printf(arena, "%s_%s", successor->new_id, task) : successor->new_id;
}

static bool is_in_queue(const struct facts *facts, const char *id, struct arena *arena)
{
	struct facts queue = {.my_jobs = facts->my_jobs};

	return lookup_mine(&queue, id, arena).count > 0;
}

/*
 * JOB's new dependencies, or NULL if they do not change. *OTHER is another job that it needs,
 * which has failed and which the scheduler has forgotten: a new list cannot name that. Slurm 26.05
 * refuses it, and 22.05 drops it and so lets the job start (update_job_dependency).
 */
static const char *new_needs(const struct successor *successor, const struct job *job,
			     const char **other)
{
	struct arena *arena = successor->arena;
	struct native new_ids = {0};

	*other = NULL;
	if (!successor->ops->repoint || !job_is_waiting(job) || !job->dependency) {
		return NULL;
	}
	struct job_dependencies needs = successor->ops->needs(job, arena);

	for (size_t i = 0; i < needs.count; i++) {
		const char *new_id = replace(successor, &needs.items[i]);

		if (new_id) {
			native_add(&new_ids, arena, needs.items[i].job, new_id);
		} else if (needs.items[i].failed &&
			   !is_in_queue(&successor->facts, needs.items[i].job, arena)) {
			*other = needs.items[i].job;
		}
	}
	return new_ids.count ? successor->ops->repoint(job, new_ids, arena) : NULL;
}

struct words repoint_dependants(const struct cluster *cluster, const char *old_id,
				struct arena *arena)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct successor successor = successor_of(cluster, old_id, old_id, &scratch);
	const struct job_list *mine = successor.facts.my_jobs;
	struct words ids = {0};

	for (size_t i = 0; mine && i < mine->count; i++) {
		struct arena_mark mark = arena_mark(&scratch);
		const char *other;

		if (new_needs(&successor, mine->items[i], &other)) {
			words_add(&ids, arena, arena_strdup(arena, mine->items[i]->id));
		}
		arena_rewind(&scratch, mark);
	}
	return ids;
}

static const struct job *find_namesake(struct job *const *jobs, size_t count, const struct job *old,
				       const struct job *found)
{
	for (size_t i = 0; i < count; i++) {
		const struct job *job = jobs[i];

		/* One that has dependencies itself may be a later step of the same name. */
		if (text_equal(job->name, old->name) &&
		    text_equal(job->directory, old->directory) && !job->group == !old->group &&
		    !job->dependency && (!job_has_ended(job) || job->state == JOB_COMPLETED) &&
		    job->submit_s >= job_detail_of(old)->end_s &&
		    !text_equal(text_or(job->group, job->id), text_or(old->group, old->id)) &&
		    (!found || job->submit_s > found->submit_s)) {
			found = job;
		}
	}
	return found;
}

const char *repoint_to_namesakes(const struct cluster *cluster, const struct job *job,
				 struct words *later, struct arena *arena)
{
	const struct job_ops *ops = cluster_job_ops(cluster);
	struct facts facts = cluster_facts(cluster);
	const struct job_list *mine = facts.my_jobs;
	struct native new_ids = {0};

	if (!ops->repoint || !mine) {
		return NULL;
	}
	struct job_dependencies needs = ops->needs(job, arena);

	for (size_t i = 0; i < needs.count; i++) {
		const char *id = needs.items[i].job, *task = lookup_indexes_of_id(id, arena);

		if (!needs.items[i].failed) {
			continue;
		}
		struct job_set old = lookup_mine(&facts, id, arena);
		const struct job *new =
			old.count ? find_namesake(mine->items, mine->count, old.items[0],
						  find_namesake(mine->ended, mine->ended_count,
								old.items[0], NULL))
				  : NULL;

		if (!new) {
			return NULL;
		}
		const char *new_id = arena_printf(arena, "%s%s%s", text_or(new->group, new->id),
						  task ? "_" : "", text_or(task, ""));

		native_add(&new_ids, arena, id, new_id);
		words_add_unique(later, arena, new_id);
	}
	return new_ids.count ? ops->repoint(job, new_ids, arena) : NULL;
}

void repoint_start(struct repoint *repoint, struct cluster *cluster, const char *old_id,
		   const char *new_id)
{
	repoint_fini(repoint);
	repoint->old_id = arena_strdup(&repoint->arena, old_id);
	repoint->new_id = job_id_number(new_id, &repoint->arena);
	if (job_id_cluster(new_id) &&
	    !text_equal_nocase(job_id_cluster(new_id), cluster_name(cluster))) {
		repoint->is_planned = true;
		words_printf(&repoint->troubles, &repoint->arena,
			     "It went to another cluster, so the jobs that depend on %s still do.",
			     old_id);
		return;
	}
	cluster_read_fresh(cluster, WANT(SOURCE_MY_JOBS));
}

static void add_to_action(struct repoint *repoint, struct map *open, const char *id,
			  const char *needs)
{
	static const struct request no_change;
	struct arena *arena = &repoint->arena;
	size_t *place = map_find_or_add(open, arena, needs, sizeof *place); /* from 1 */

	if (!*place || repoint->actions[*place - 1].jobs.count == MAX_IDS_AT_ONCE) {
		*ARENA_PUSH(arena, repoint->actions, repoint->action_count) =
			(struct action){.kind = ACTION_CHANGE,
					.change = &no_change,
					.needs = arena_strdup(arena, needs)};
		*place = repoint->action_count;
	}
	words_add(&repoint->actions[*place - 1].jobs, arena, arena_strdup(arena, id));
}

static void plan(struct repoint *repoint, const struct cluster *cluster)
{
	struct arena *arena = &repoint->arena;
	SCOPED(arena_fini) struct arena scratch = {0};
	struct successor successor =
		successor_of(cluster, repoint->old_id, repoint->new_id, &scratch);
	const struct job_list *mine = successor.facts.my_jobs;
	const char *error = cluster_source_status(cluster, SOURCE_MY_JOBS).error, *forgotten = NULL;
	struct words blocked = {0};
	struct map open = {0};

	repoint->is_planned = true;
	if (error) {
		words_printf(&repoint->troubles, arena,
			     "The jobs that depend on %s were not changed: %s.", repoint->old_id,
			     error);
	}
	for (size_t i = 0; !error && mine && i < mine->count; i++) {
		struct arena_mark mark = arena_mark(&scratch);
		const char *other, *needs = new_needs(&successor, mine->items[i], &other);

		if (needs && other) {
			words_add(&blocked, arena, arena_strdup(arena, mine->items[i]->id));
			forgotten = arena_strdup(arena, other);
		} else if (needs) {
			add_to_action(repoint, &open, mine->items[i]->id, needs);
		}
		arena_rewind(&scratch, mark);
	}
	if (blocked.count) {
		words_printf(&repoint->troubles, arena,
			     "%s cannot be changed yet: job %s has failed too. Once that is run "
			     "again, 'berth why' offers the change.",
			     repoint_name_jobs(blocked, arena), forgotten);
	}
}

static void take_result(struct repoint *repoint, struct words ids,
			const struct action_result *result)
{
	struct arena *arena = &repoint->arena;
	struct words refused = {0};
	const char *why = result->message;

	for (size_t i = 0; i < ids.count; i++) {
		bool is_done = result->outcome == ACTION_DONE;

		for (size_t k = 0; is_done && k < result->refusal_count; k++) {
			const struct job_refusal *refusal = &result->refusals[k];

			is_done = !text_equal(job_id_number(refusal->job, arena),
					      job_id_number(ids.items[i], arena));
			if (!is_done) {
				why = refusal->why;
			}
		}
		words_add(is_done ? &repoint->done : &refused, arena, ids.items[i]);
	}
	if (refused.count) {
		words_printf(&repoint->troubles, arena, "%s may still depend on job %s: %s.",
			     repoint_name_jobs(refused, arena), repoint->old_id,
			     text_or(why, "the scheduler did not answer"));
	}
}

bool repoint_advance(struct repoint *repoint, struct cluster *cluster)
{
	if (!repoint->is_planned) {
		cluster_poll(cluster, WANT(SOURCE_MY_JOBS));
		if (!cluster_has_answered(cluster, WANT(SOURCE_MY_JOBS))) {
			return false;
		}
		plan(repoint, cluster);
	}
	for (; repoint->next < repoint->action_count; repoint->next++) {
		const struct action *action = &repoint->actions[repoint->next];

		if (!repoint->submission) {
			repoint->submission = submission_start(cluster, action);
		}
		const struct action_result *result = submission_result(repoint->submission);

		if (!result) {
			return false;
		}
		take_result(repoint, action->jobs, result);
		submission_free(repoint->submission);
		repoint->submission = NULL;
	}
	return true;
}

const char *repoint_name_jobs(struct words ids, struct arena *arena)
{
	struct words named = {0};

	for (size_t i = 0; i < ids.count && i < MAX_NAMED; i++) {
		words_add(&named, arena, ids.items[i]);
	}
	if (ids.count > MAX_NAMED) {
		words_printf(&named, arena, "%zu more", ids.count - MAX_NAMED);
	}
	return arena_printf(arena, "Job%s %s", ids.count > 1 ? "s" : "",
			    words_phrase(arena, named, "and"));
}

const char *repoint_describe(const struct repoint *repoint, struct arena *arena)
{
	struct words sentences = {0};

	if (repoint->done.count) {
		words_printf(&sentences, arena, "%s now wait%s for job %s instead of %s.",
			     repoint_name_jobs(repoint->done, arena),
			     repoint->done.count > 1 ? "" : "s", repoint->new_id, repoint->old_id);
	}
	words_add_all(&sentences, arena, repoint->troubles);
	return words_join(arena, sentences, " ");
}

void repoint_fini(struct repoint *repoint)
{
	submission_free(repoint->submission);
	arena_fini(&repoint->arena);
	*repoint = (struct repoint){0};
}
