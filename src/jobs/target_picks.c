#include "jobs/target_picks.h"

#include "base/text.h"

#include <string.h>

const char *job_whole_id(const struct job *job, struct arena *arena)
{
	return !job->group && strchr(job->id, '+') ? job_id_number(job->id, arena) : job->group;
}

bool query_suits(const struct target_query *query, const struct job *job)
{
	switch (query->action->kind) {
	case ACTION_HOLD:
		return job_is_waiting(job) || (query->ops && query->ops->holds_running_jobs);
	case ACTION_RELEASE: /* one record may stand for held tasks and others, with both reasons */
		return job->state == JOB_HELD ||
		       (job->tasks > 1 && text_contains_nocase(job->reason, "held"));
	case ACTION_REQUEUE:
		return !job_is_waiting(job);
	default:
		return true;
	}
}

const char *query_obstacle(const struct target_query *query, const struct job *job)
{
	return query->ops && query->ops->obstacle ? query->ops->obstacle(query->action, job) : NULL;
}

bool query_affects(const struct target_query *query, const struct job *job)
{
	return query_suits(query, job) && !query_obstacle(query, job);
}

enum reach query_reach(const struct target_query *query, const struct job *job)
{
	return query->ops && query->ops->reach && job->group ? query->ops->reach(query->action, job)
							     : REACH_OWN;
}

int64_t picked_tasks(const struct job_pick *pick)
{
	return pick->wanted.length ? (int64_t)pick->tasks.count : max64(pick->job->tasks, 1);
}

void count_pick(const struct target_query *query, const struct job_pick *pick,
		struct array_count *counts)
{
	counts->picked = amount_add(counts->picked, picked_tasks(pick));
	if (query_affects(query, pick->job)) {
		counts->suited = amount_add(counts->suited, picked_tasks(pick));
		counts->running += job_is_active(pick->job);
		counts->needs_whole |= query_reach(query, pick->job) != REACH_OWN;
	}
}

static void index_job(struct target_chooser *self, const struct job *job)
{
	const char *const ids[] = {job->id, job->group, job_detail_of(job)->number};
	const char *whole = job_whole_id(job, &self->scratch);

	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		struct job_set *set =
			ids[i] ? map_find_or_add(&self->by_number, &self->scratch,
						 job_id_number(ids[i], &self->scratch), sizeof *set)
			       : NULL;

		if (set && (!set->count || set->items[set->count - 1] != job)) {
			job_set_add(set, &self->scratch, job);
		}
	}
	if (job->group && job->tasks <= 1 && !text_equal(job->id, job->group)) {
		struct job_set *set =
			map_find_or_add(&self->tasks, &self->scratch, job->id, sizeof *set);

		job_set_add(set, &self->scratch, job);
	}
	if (whole && !job_has_ended(job)) {
		struct array_count *counts =
			map_find_or_add(&self->queued, &self->scratch, whole, sizeof *counts);

		count_pick(self->query, &(struct job_pick){.job = job}, counts);
	}
}

struct target_chooser chooser_for(const struct target_query *query, struct arena *arena)
{
	struct target_chooser self = {.query = query, .arena = arena};

	for (size_t i = 0; query->list && i < query->list->count; i++) {
		index_job(&self, query->list->items[i]);
	}
	for (size_t i = 0; query->list && i < query->list->ended_count; i++) {
		index_job(&self, query->list->ended[i]);
	}
	return self;
}

void chooser_pick(struct target_chooser *self, const struct job *job, const char *indexes)
{
	struct job_pick *pick =
		map_find_or_add(&self->picked, &self->scratch, job->id, sizeof *pick);
	bool is_new = !pick->job;

	if (is_new) {
		pick->job = job;
		*ARENA_PUSH(&self->scratch, self->picks, self->pick_count) = pick;
	}
	if (!indexes || job->tasks <= 1) {
		buf_clear(&pick->wanted);
	} else if (is_new || pick->wanted.length) {
		buf_add_item(&pick->wanted, ",", indexes);
	}
}

bool query_takes_all_parts(const struct target_query *query, const struct job *job)
{
	const char *part = job->group ? NULL : strchr(job->id, '+');
	enum action_kind kind = query->action->kind;

	if (!part) {
		return query_reach(query, job) == REACH_WHOLE_GROUP;
	}
	return kind == ACTION_REQUEUE || (kind == ACTION_CANCEL && text_equal(part, "+0"));
}

struct job_set chooser_numbered(struct target_chooser *self, const char *id)
{
	const struct job_set *set = map_find(&self->tasks, id);

	if (!set) {
		set = map_find(&self->by_number, job_id_number(id, &self->scratch));
	}
	return set ? *set : (struct job_set){0};
}

bool chooser_pick_named(struct target_chooser *self, const char *id)
{
	const char *indexes = lookup_indexes_of_id(id, &self->scratch);
	struct job_set jobs = chooser_numbered(self, id);
	bool found = false;

	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = jobs.items[i];
		const char *whole = job_whole_id(job, &self->scratch);

		/* An array's id means its queued tasks; only a range can name ended ones. */
		if (job_has_ended(job) && indexes_count(indexes) <= 1) {
			continue;
		}
		if (!lookup_names(job, id) && !lookup_holds(job, id)) {
			continue;
		}
		found = true;
		if (query_takes_all_parts(self->query, job) && !text_equal(id, whole)) {
			chooser_pick_named(self, whole);
		} else {
			chooser_pick(self, job, lookup_names(job, id) ? NULL : indexes);
		}
	}
	return found;
}

void chooser_forget_picks(struct target_chooser *self)
{
	for (size_t i = 0; i < self->pick_count; i++) {
		buf_fini(&self->picks[i]->wanted);
	}
	self->picks = NULL;
	self->pick_count = 0;
	self->picked = (struct map){0};
}
