#include "cluster/job/batch.h"

#include "base/map.h"
#include "base/text.h"

/* So that no command line, and no list of complaints, grows too long. */
enum { MOST_AT_ONCE = 100 };

static const struct {
	const char *verb, *done, *unsuited;
} words[] = {
	[ACTION_CANCEL] = {"Cancel", "cancelled", NULL},
	[ACTION_HOLD] = {"Hold", "held", "had already started"},
	[ACTION_RELEASE] = {"Release", "released", "not held"},
	[ACTION_REQUEUE] = {"Requeue", "requeued", "not started yet"},
	[ACTION_CHANGE] = {"Change", "changed", NULL},
};

struct action action_copy(const struct action *action, struct arena *arena)
{
	struct request change = action->change ? *action->change : (struct request){0};

	change.queue = arena_strdup(arena, change.queue);
	change.account = arena_strdup(arena, change.account);
	change.qos = arena_strdup(arena, change.qos);
	change.features = arena_strdup(arena, change.features);
	change.gpus.type = arena_strdup(arena, change.gpus.type);
	return (struct action){.kind = action->kind,
			       .drops_needs = action->drops_needs,
			       .change = arena_copy(arena, &change, sizeof change)};
}

void batch_init(struct batch *batch, const struct action *action)
{
	*batch = (struct batch){0};
	batch->action = action_copy(action, &batch->arena);
}

void batch_fini(struct batch *batch)
{
	submission_free(batch->submission);
	arena_fini(&batch->arena);
	*batch = (struct batch){0};
}

static struct target *add(struct batch *batch, const char *id, int64_t tasks)
{
	struct target *target = ARENA_PUSH(&batch->arena, batch->targets, batch->count);

	*target = (struct target){.id = arena_strdup(&batch->arena, id),
				  .tasks = max64(tasks, 1),
				  .fate = FATE_NOT_SENT};
	return target;
}

void batch_add_id(struct batch *batch, const char *id)
{
	add(batch, id, 1);
}

static void settle(struct batch *batch, struct target *target, enum fate fate, const char *why,
		   int64_t tasks)
{
	target->fate = fate;
	target->why = arena_strdup(&batch->arena, why);
	batch->fates[fate] = amount_add(batch->fates[fate], tasks);
}

static bool suits(enum action_kind kind, const struct job *job)
{
	return kind == ACTION_HOLD	? job_is_waiting(job)
	       : kind == ACTION_RELEASE ? job->state == JOB_HELD
	       : kind == ACTION_REQUEUE ? !job_is_waiting(job)
					: true;
}

static void add_job(struct batch *batch, const struct job *job, const char *viewer)
{
	enum action_kind kind = batch->action.kind;
	struct target *target = add(batch, job->id, job->tasks);
	bool mine = !job->user || text_equal(job->user, viewer);

	target->about =
		arena_printf(&batch->arena, "%s%s%s, %s%s%s", mine ? "" : job->user,
			     mine ? "" : "'s ", text_or(job->name, "no name"), job_state_word(job),
			     job_is_active(job) ? " for " : "",
			     job_is_active(job) ? format_duration(job->elapsed_s).text : "");
	if (job_has_ended(job) && kind != ACTION_REQUEUE) {
		settle(batch, target, FATE_HAD_ENDED, "it had already ended", target->tasks);
	} else if (!suits(kind, job)) {
		settle(batch, target, FATE_UNSUITED,
		       arena_printf(&batch->arena, "it is %s", job_state_word(job)), target->tasks);
	}
}

struct array {
	int64_t chosen, queued, running; /* tasks */
	bool added;
};

/* Cancelled task by task, an array would start its next tasks meanwhile. */
static struct map find_arrays(const struct facts *facts, struct job_set jobs, struct arena *arena)
{
	struct map arrays = {0};

	for (size_t i = 0; i < jobs.count; i++) {
		if (jobs.items[i]->group && !job_has_ended(jobs.items[i])) {
			struct map_entry *entry = map_enter(&arrays, arena, jobs.items[i]->group);
			struct array *array =
				entry->value ? entry->value : arena_alloc(arena, sizeof *array);

			entry->value = array;
			array->chosen = amount_add(array->chosen, jobs.items[i]->tasks);
			array->running += job_is_active(jobs.items[i]);
		}
	}
	for (size_t i = 0; facts->my_jobs && i < facts->my_jobs->count; i++) {
		const struct job *job = facts->my_jobs->items[i];
		struct array *array = job->group ? map_find(&arrays, job->group) : NULL;

		if (array) {
			array->queued = amount_add(array->queued, job->tasks);
		}
	}
	return arrays;
}

void batch_add_jobs(struct batch *batch, const struct facts *facts, struct job_set jobs)
{
	struct arena scratch = {0};
	struct map arrays = batch->action.kind == ACTION_CANCEL ? find_arrays(facts, jobs, &scratch)
								: (struct map){0};

	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = jobs.items[i];
		struct array *array =
			job->group && !job_has_ended(job) ? map_find(&arrays, job->group) : NULL;

		if (!array || array->chosen != array->queued || array->chosen == 1) {
			add_job(batch, job, facts->viewer->name);
		} else if (!array->added) {
			array->added = true;
			add(batch, job->group, array->chosen)->about =
				arena_printf(&batch->arena, "%s, an array: %s, %s running",
					     text_or(job->name, "no name"),
					     format_counted(array->chosen, "task").text,
					     format_count(array->running).text);
		}
	}
	arena_fini(&scratch);
}

static bool is_due(const struct target *target)
{
	return target->fate == FATE_NOT_SENT && !target->why;
}

int64_t batch_tasks(const struct batch *batch)
{
	int64_t tasks = 0;

	for (size_t i = 0; i < batch->count; i++) {
		tasks = amount_add(tasks, is_due(&batch->targets[i]) ? batch->targets[i].tasks : 0);
	}
	return tasks;
}

bool batch_is_destructive(const struct batch *batch)
{
	return batch->action.kind == ACTION_CANCEL || batch->action.kind == ACTION_REQUEUE;
}

struct words batch_preview(const struct batch *batch, size_t most, struct arena *arena)
{
	struct words lines = {0};
	size_t due = 0;

	for (size_t i = 0; i < batch->count; i++) {
		const struct target *target = &batch->targets[i];

		if (is_due(target) && due++ < most) {
			words_add(&lines, arena,
				  arena_printf(arena, "%s  %s", target->id,
					       text_or(target->about, "")));
		}
	}
	if (due > most) {
		words_add(&lines, arena, arena_printf(arena, "and %zu more", due - most));
	}
	return lines;
}

const char *batch_question(const struct batch *batch, struct arena *arena)
{
	return arena_printf(arena, "%s %s%s?", words[batch->action.kind].verb,
			    format_counted(batch_tasks(batch), "job").text,
			    batch->action.kind == ACTION_REQUEUE ? ", to run again from the start"
								 : "");
}

/* A scheduler may name only a part of an array, or spell its id another way. */
static bool is_about(const struct job_refusal *refusal, const struct target *target, bool exactly)
{
	const char *theirs = refusal->job, *ours = target->id;

	return exactly ? text_equal(theirs, ours) : amount_scan(&theirs) == amount_scan(&ours);
}

static struct target *find_target(struct batch *batch, const struct job_refusal *refusal)
{
	for (int exactly = 1; exactly >= 0; exactly--) {
		for (size_t i = batch->first_sent; i < batch->next; i++) {
			if (is_about(refusal, &batch->targets[i], exactly)) {
				return &batch->targets[i];
			}
		}
	}
	return NULL;
}

static void take_refusal(struct batch *batch, const struct job_refusal *refusal)
{
	struct target *target = find_target(batch, refusal);

	if (!target) {
		return;
	}
	int64_t tasks =
		min64(refusal->tasks ? refusal->tasks : target->tasks, batch->fates[FATE_DONE]);

	batch->fates[FATE_DONE] -= tasks;
	if (refusal->had_ended || (refusal->not_found && target->about)) {
		settle(batch, target, FATE_HAD_ENDED, "it had already ended", tasks);
	} else if (refusal->not_found) {
		settle(batch, target, FATE_NOT_FOUND, "there is no such job in the queue", tasks);
	} else {
		settle(batch, target, FATE_REFUSED, text_or(refusal->why, "no reason was given"),
		       tasks);
	}
}

static void settle_range(struct batch *batch, size_t first, size_t end, enum fate fate,
			 const char *why)
{
	for (size_t i = first; i < end; i++) {
		if (is_due(&batch->targets[i])) {
			settle(batch, &batch->targets[i], fate, why, batch->targets[i].tasks);
		}
	}
}

static void take_result(struct batch *batch, const struct action_result *result)
{
	static const enum fate fates[] = {[ACTION_DONE] = FATE_DONE,
					  [ACTION_REFUSED] = FATE_REFUSED,
					  [ACTION_NOT_SENT] = FATE_NOT_SENT,
					  [ACTION_UNKNOWN] = FATE_UNKNOWN};
	bool done = result->outcome == ACTION_DONE;

	settle_range(batch, batch->first_sent, batch->next, fates[result->outcome],
		     done ? NULL : text_or(result->message, "no reason was given"));
	for (size_t i = 0; done && i < result->refusal_count; i++) {
		take_refusal(batch, &result->refusals[i]);
	}
	if (result->outcome == ACTION_NOT_SENT || result->outcome == ACTION_UNKNOWN) {
		settle_range(batch, batch->next, batch->count, FATE_NOT_SENT,
			     "those before it had failed");
	}
	submission_free(batch->submission);
	batch->submission = NULL;
}

static bool send_more(struct batch *batch, struct cluster *cluster)
{
	batch->action.jobs = (struct words){0};
	batch->first_sent = batch->next;
	for (; batch->next < batch->count && batch->action.jobs.count < MOST_AT_ONCE;
	     batch->next++) {
		if (is_due(&batch->targets[batch->next])) {
			words_add(&batch->action.jobs, &batch->arena,
				  batch->targets[batch->next].id);
		}
	}
	if (batch->action.jobs.count) {
		batch->submission = submission_start(cluster, &batch->action);
	}
	if (batch->submission && submission_command(batch->submission)) {
		words_add(&batch->commands, &batch->arena,
			  arena_strdup(&batch->arena, submission_command(batch->submission)));
	}
	return batch->submission != NULL;
}

bool batch_advance(struct batch *batch, struct cluster *cluster)
{
	while (batch->submission || send_more(batch, cluster)) {
		const struct action_result *result = submission_result(batch->submission);

		if (!result) {
			return false;
		}
		take_result(batch, result);
	}
	return true;
}

void batch_abandon(struct batch *batch)
{
	if (batch->submission) {
		take_result(batch, &(struct action_result){.outcome = ACTION_UNKNOWN,
							   .message = "berth was interrupted"});
	}
}

static const char *first_why(const struct batch *batch, enum fate fate)
{
	for (size_t i = 0; i < batch->count; i++) {
		if (batch->targets[i].fate == fate && batch->targets[i].why) {
			return batch->targets[i].why;
		}
	}
	return "no reason was given";
}

const char *batch_summary(const struct batch *batch, struct arena *arena)
{
	const char *const phrases[FATE_COUNT] = {
		[FATE_DONE] = words[batch->action.kind].done,
		[FATE_HAD_ENDED] = "had already ended",
		[FATE_NOT_FOUND] = "not in the queue",
		[FATE_UNSUITED] = words[batch->action.kind].unsuited,
		[FATE_REFUSED] = "refused",
		[FATE_NOT_SENT] = "not sent",
		[FATE_UNKNOWN] = "of unknown outcome",
	};
	struct buf out = {0};

	for (enum fate fate = 0; fate < FATE_COUNT; fate++) {
		if (batch->fates[fate]) {
			buf_separate(&out, ", ");
			buf_printf(&out, "%s %s", format_count(batch->fates[fate]).text,
				   phrases[fate]);
		}
		if (batch->fates[fate] && fate >= FATE_REFUSED) {
			buf_printf(&out, " (%s)", first_why(batch, fate));
		}
	}
	buf_add(&out, out.length ? "" : "No job matches");
	return buf_finish(&out, arena);
}

enum fate batch_fate(const struct batch *batch)
{
	for (enum fate fate = FATE_COUNT - 1; fate > FATE_DONE; fate--) {
		bool harmless = (fate == FATE_HAD_ENDED && batch->action.kind == ACTION_CANCEL) ||
				((fate == FATE_HAD_ENDED || fate == FATE_UNSUITED) &&
				 batch->fates[FATE_DONE]);

		if (batch->fates[fate] && !harmless) {
			return fate;
		}
	}
	return FATE_DONE;
}

const char *fate_name(enum fate fate)
{
	static const char *const names[FATE_COUNT] = {
		"done", "had-ended", "not-found", "unsuited", "refused", "not-sent", "unknown"};

	return names[fate];
}
