#include "jobs/targets.h"

#include "base/text.h"
#include "jobs/target_picks.h"

#include <string.h>

bool target_is_due(const struct target *target)
{
	return target->status == STATUS_NOT_SENT && !target->why;
}

bool target_may_lose_work(const struct target *target, const struct action *action)
{
	const struct request *change = action->change;

	switch (action->kind) {
	case ACTION_RELEASE:
		return false;
	case ACTION_HOLD: /* condor_hold stops a running job */
		return !target->was_waiting;
	case ACTION_CHANGE: /* another queue, account or QOS brings its own limits and preemption */
		return !target->was_waiting &&
		       (change->queue || change->account || change->qos ||
			target->wall_s.kind != LIMIT_SET || change->wall_s < target->wall_s.value);
	default:
		return true;
	}
}

/* A plain range is short however many tasks it has; one with a step is not. */
static int64_t listed_tasks(const char *id, int64_t tasks)
{
	return strchr(id, ':') ? tasks : min64(tasks, (int64_t)strlen(id) / 4);
}

int64_t target_listed_tasks(const struct target *target)
{
	return listed_tasks(target->id, target->tasks);
}

static struct target *add_target(struct target_chooser *self, const char *id, int64_t tasks)
{
	struct target *target = ARENA_PUSH(self->arena, self->targets.items, self->targets.count);

	*target = (struct target){.id = arena_strdup(self->arena, id),
				  .tasks = max64(tasks, 1),
				  .status = STATUS_NOT_SENT};
	return target;
}

static void set_status(struct target *target, enum action_status status, const char *why)
{
	target->status = status;
	target->why = why;
}

static const char *describe(struct target_chooser *self, const struct job *job)
{
	bool mine = !job->user || text_equal(job->user, self->query->user);

	return arena_printf(self->arena, "%s%s%s, %s%s%s", mine ? "" : job->user, mine ? "" : "'s ",
			    text_or(job->name, "no name"), job_state_word(job),
			    job_is_active(job) ? " for " : "",
			    job_is_active(job) ? format_duration(job->elapsed_s).text : "");
}

static struct target *add_job(struct target_chooser *self, const struct job *job, const char *id,
			      int64_t tasks)
{
	const struct action *action = self->query->action;
	struct target *target = add_target(self, id, tasks);

	target->about = describe(self, job);
	target->was_waiting = job_is_waiting(job);
	target->elapsed_s = job->elapsed_s;
	target->wall_s = (struct limit){.kind = job->wall_s.kind, .value = job->wall_s.value};
	target->started_unseen = self->confirmed && self->confirmed->was_waiting &&
				 !target->was_waiting && target_may_lose_work(target, action);
	if (job_has_ended(job) && action->kind != ACTION_REQUEUE) {
		set_status(target, STATUS_HAD_ENDED, "it had already ended");
	} else if (!query_suits(self->query, job)) {
		set_status(target, STATUS_UNSUITED,
			   arena_printf(self->arena, "it is %s", job_state_word(job)));
	} else if (query_obstacle(self->query, job)) {
		set_status(target, STATUS_REFUSED, query_obstacle(self->query, job));
	} else if (target->started_unseen && job->group && self->confirmed->tasks > 1) {
		/* To ask again would never end, while an array keeps starting tasks. */
		set_status(target, STATUS_UNSUITED, "it has started since it was shown");
	}
	return target;
}

/* As "84_[5-9]", "84_5" or "80[5-9].head", after the id of the record that has them. */
static const char *id_of_tasks(const struct job *job, struct index_list tasks, struct arena *arena)
{
	const char *open = strchr(job->id, '['), *close = open ? strchr(open, ']') : NULL;
	const char *indexes = indexes_write(tasks, arena);
	int before = (int)strcspn(job->id, "[");

	if (tasks.count == 1 && job->id[before - 1] == '_') {
		return arena_printf(arena, "%.*s%s", before, job->id, indexes);
	}
	return arena_printf(arena, "%.*s[%s%s", before, job->id, indexes, text_or(close, "]"));
}

static void add_pick(struct target_chooser *self, const struct job_pick *pick)
{
	const struct job *job = pick->job;
	struct index_list tasks = pick->tasks;
	const char *id = job->id;

	if (picked_tasks(pick) < job->tasks) {
		id = id_of_tasks(job, tasks, &self->scratch);
	}
	if (listed_tasks(id, picked_tasks(pick)) <= MAX_LISTED_TASKS) {
		add_job(self, job, id, picked_tasks(pick));
		return;
	}
	if (!pick->wanted.length) {
		const char *indexes = job_indexes(job, &self->scratch);

		tasks = indexes_common(indexes, indexes, &self->scratch);
	}
	for (size_t at = 0; at < tasks.count; at += MAX_LISTED_TASKS) {
		struct index_list piece = {
			tasks.items + at,
			(size_t)min64((int64_t)(tasks.count - at), MAX_LISTED_TASKS)};

		add_job(self, job, id_of_tasks(job, piece, &self->scratch), (int64_t)piece.count);
	}
}

static void add_whole(struct target_chooser *self, const struct job *job, const char *id,
		      const struct array_count *counts)
{
	if (!job->group) {
		struct target *target = add_job(self, job, id, counts->picked);

		target->about = arena_printf(self->arena, "%s, with all of its %s", target->about,
					     format_counted(counts->picked, "component").text);
		return;
	}
	struct target *target = add_target(self, id, counts->suited);

	target->is_whole_array = true;
	target->was_waiting = !counts->running && self->query->action->kind != ACTION_CANCEL;
	target->about = arena_printf(
		self->arena, "%s, an array: %s, %s running", text_or(job->name, "no name"),
		format_counted(counts->suited, "task").text, format_count(counts->running).text);
}

/* An array is cancelled as a whole: otherwise its next tasks would start meanwhile. */
static bool goes_whole(struct target_chooser *self, const struct job *job, const char *whole,
		       const struct array_count *counts)
{
	const struct target_query *query = self->query;
	const struct array_count *queued = map_find(&self->queued, whole);
	enum action_kind kind = query->action->kind;

	if (job_has_ended(job)) {
		return false;
	}
	if (!job->group) {
		return counts->picked == queued->picked &&
		       (kind == ACTION_CANCEL || kind == ACTION_REQUEUE);
	}
	if (!query_affects(query, job) || counts->suited != queued->suited ||
	    (self->confirmed && !self->confirmed->is_whole_array)) {
		return false;
	}
	if (counts->needs_whole) {
		return !query->list_has_gaps || words_contain(query->ids, whole);
	}
	return kind == ACTION_CANCEL && counts->picked > 1 && !query->list_has_gaps;
}

/* A filter such as "id:84_[5-9]" may fit only some tasks of a record. False if it fits none. */
static bool narrow_to_tasks(struct target_chooser *self, struct job_pick *pick)
{
	const char *indexes = job_indexes(pick->job, &self->scratch);
	struct index_list tasks = pick->wanted.length
					  ? pick->tasks
					  : indexes_common(indexes, indexes, &self->scratch);
	struct job task = *pick->job;
	size_t kept = 0;

	task.tasks = 1;
	task.detail = NULL;
	for (size_t i = 0; i < tasks.count; i++) {
		task.id = id_of_tasks(pick->job, (struct index_list){tasks.items + i, 1},
				      &self->scratch);
		if (job_filter_fit(self->query->filter, &task, self->query->use) == FIT_SURE) {
			tasks.items[kept++] = tasks.items[i];
		}
	}
	if (kept) {
		pick->tasks = (struct index_list){tasks.items, kept};
		buf_set(&pick->wanted, indexes_write(pick->tasks, &self->scratch));
	}
	return kept > 0;
}

/* False if PICK is not to be acted on. */
static bool narrow(struct target_chooser *self, struct job_pick *pick)
{
	const struct target_query *query = self->query;
	enum filter_fit fit = job_filter_fit(query->filter, pick->job, query->use);

	if (pick->wanted.length) {
		pick->tasks = indexes_common(job_indexes(pick->job, &self->scratch),
					     buf_text(&pick->wanted), &self->scratch);
	}
	if (self->confirmed && job_has_ended(pick->job)) {
		return true;
	}
	if (fit == FIT_IN_DOUBT && pick->job->tasks > 1 && strchr(pick->job->id, '[') &&
	    narrow_to_tasks(self, pick)) {
		return true;
	}
	if (fit != FIT_SURE && self->confirmed) {
		size_t first = self->targets.count;

		add_pick(self, pick);
		for (size_t i = first; i < self->targets.count; i++) {
			set_status(&self->targets.items[i], STATUS_UNSUITED,
				   arena_printf(self->arena,
						"it has changed since it was shown, and is %s",
						job_state_word(pick->job)));
		}
	} else if (fit == FIT_IN_DOUBT) {
		self->targets.in_doubt = amount_add(self->targets.in_doubt, picked_tasks(pick));
	}
	return fit == FIT_SURE && picked_tasks(pick);
}

static void add_inseparable(struct target_chooser *self, const struct job_pick *pick)
{
	struct target *target = add_job(self, pick->job, pick->job->id, picked_tasks(pick));

	if (target_is_due(target)) {
		set_status(target, STATUS_REFUSED,
			   arena_printf(self->arena,
					"the scheduler can do that only to all of %s at once",
					pick->job->group));
	}
}

/* Turns the picks into targets, and forgets them. */
static void add_picks(struct target_chooser *self)
{
	struct map counts_by_id = {0};
	struct job_pick **kept = NULL;
	size_t count = 0;

	for (size_t i = 0; i < self->pick_count; i++) {
		struct job_pick *pick = self->picks[i];
		const char *whole = job_whole_id(pick->job, &self->scratch);

		if (!narrow(self, pick)) {
			continue;
		}
		*ARENA_PUSH(&self->scratch, kept, count) = pick;
		if (whole && !job_has_ended(pick->job)) {
			count_pick(self->query, pick,
				   map_find_or_add(&counts_by_id, &self->scratch, whole,
						   sizeof(struct array_count)));
		}
	}
	for (size_t i = 0; i < count; i++) {
		const struct job *job = kept[i]->job;
		const char *whole = job_whole_id(job, &self->scratch);
		struct array_count *counts = whole ? map_find(&counts_by_id, whole) : NULL;

		if (counts && goes_whole(self, job, whole, counts)) {
			if (!counts->added) {
				add_whole(self, job, whole, counts);
			}
			counts->added = true;
		} else if (query_takes_all_parts(self->query, job)) {
			set_status(add_job(self, job, job->id, 1), STATUS_REFUSED,
				   arena_printf(self->arena,
						"this would also affect its other %s, which were "
						"not chosen",
						job->group ? "jobs" : "components"));
		} else if (query_reach(self->query, job) == REACH_ONLY_WITH_GROUP) {
			add_inseparable(self, kept[i]);
		} else {
			add_pick(self, kept[i]);
		}
	}
	chooser_forget_picks(self);
}

static bool has_ended(struct target_chooser *self, const char *id)
{
	struct job_set jobs = chooser_numbered(self, id);
	bool ended = false;

	for (size_t i = 0; i < jobs.count && !self->query->list_has_gaps; i++) {
		ended = ended || lookup_names(jobs.items[i], id) || lookup_holds(jobs.items[i], id);
	}
	return ended || (self->query->list && !self->query->list_has_gaps &&
			 lookup_in(self->query->history, id, &self->scratch).count);
}

/* It may be another user's job, a step, or one that has ended. */
static void add_unlisted(struct target_chooser *self, const char *id)
{
	const struct target_query *query = self->query;
	int64_t tasks = indexes_count(lookup_indexes_of_id(id, &self->scratch));
	struct target *target = add_target(self, id, tasks);

	/* With a filter, it was on the screen, and there is nothing left to test. */
	if (query->filter->count ||
	    (query->action->kind != ACTION_REQUEUE && has_ended(self, id))) {
		set_status(target, STATUS_HAD_ENDED, "it had already ended");
	} else if (tasks > 1 && chooser_numbered(self, id).count && !query->list_has_gaps) {
		set_status(target, STATUS_NOT_FOUND, "its array has no such tasks in the queue");
	} else if (query->ops && query->ops->needs_queued_ids &&
		   !lookup_in(query->all_jobs, id, &self->scratch).count) {
		if (query->list_has_gaps) {
			set_status(target, STATUS_NOT_SENT,
				   "it is not in what could be read of the queue");
		} else {
			set_status(target, STATUS_NOT_FOUND, "there is no such job in the queue");
		}
	}
}

struct targets targets_choose(const struct target_query *query, struct arena *arena)
{
	struct target_chooser self = chooser_for(query, arena);
	struct map unlisted = {0};

	for (size_t i = 0; !query->ids.count && query->list && i < query->list->count; i++) {
		chooser_pick(&self, query->list->items[i], NULL);
	}
	for (size_t i = 0; i < query->ids.count; i++) {
		const char *id = query->ids.items[i];

		if (!chooser_pick_named(&self, id) && map_add(&unlisted, &self.scratch, id)) {
			add_unlisted(&self, id);
		}
	}
	add_picks(&self);
	arena_fini(&self.scratch);
	return self.targets;
}

bool targets_lack_ids(const struct target_query *query)
{
	struct target_chooser self = chooser_for(query, NULL);
	bool lacks = false;

	for (size_t i = 0; i < query->ids.count && !lacks; i++) {
		lacks = !chooser_pick_named(&self, query->ids.items[i]);
	}
	chooser_forget_picks(&self);
	arena_fini(&self.scratch);
	return lacks;
}

struct targets targets_recheck(const struct target_query *query, struct targets confirmed,
			       struct arena *arena)
{
	struct target_chooser self = chooser_for(query, arena);

	for (size_t i = 0; i < confirmed.count; i++) {
		const struct target *target = &confirmed.items[i];
		size_t first = self.targets.count;
		int64_t gone = target->tasks;

		if (!target_is_due(target) || !target->about) {
			*add_target(&self, target->id, 1) = *target;
			continue;
		}
		self.confirmed = target;
		chooser_pick_named(&self, target->id);
		add_picks(&self);
		for (size_t k = first; k < self.targets.count; k++) {
			gone -= self.targets.items[k].tasks;
		}
		if (gone > 0) {
			set_status(add_target(&self, target->id, gone), STATUS_HAD_ENDED,
				   gone < target->tasks ? "some of its tasks had already ended"
							: "it had already ended");
		}
	}
	self.targets.in_doubt = confirmed.in_doubt;
	arena_fini(&self.scratch);
	return self.targets;
}
