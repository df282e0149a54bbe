#include "forecast/seen.h"

#include "base/text.h"

#include <string.h>

struct submitter *seen_submitter(struct seen_jobs *seen, const char *name, struct arena *arena)
{
	return map_find_or_add(&seen->submitters, arena, text_or(name, ""),
			       sizeof(struct submitter));
}

static void note_run(struct submitter *owner, int64_t end_s, double used)
{
	size_t at = owner->run_count;

	while (at && owner->runs[at - 1].end_s < end_s) {
		at--;
	}
	if (at < KEPT_RUNS) {
		owner->run_count += owner->run_count < KEPT_RUNS;
		memmove(owner->runs + at + 1, owner->runs + at,
			(owner->run_count - at - 1) * sizeof *owner->runs);
		owner->runs[at].end_s = end_s;
		owner->runs[at].used = used < 1 ? used : 1;
	}
}

/* Counts a place in its queue for each of LIST, which may be NULL, but those of LEFT_OUT. */
static void count_room(struct seen_jobs *seen, const struct job_list *list, const char *left_out,
		       struct arena *arena)
{
	for (size_t i = 0; list && i < list->count; i++) {
		const char *names = text_or(list->items[i]->queue, "");
		struct seen_queue *queue =
			map_find_or_add(&seen->by_queue, arena, names, sizeof *queue);

		if (seen->by_queue.count > seen->queue_count) {
			queue->names = words_split(arena, names, ",");
			*ARENA_PUSH(arena, seen->queues, seen->queue_count) = queue;
		}
		queue->count += !left_out || !text_equal(list->items[i]->user, left_out);
	}
}

/* Lists that grew by doubling would take three times the memory. */
static void make_room(struct seen_jobs *seen, const struct facts *facts, struct arena *arena)
{
	count_room(seen, facts->waits, NULL, arena);
	count_room(seen, facts->all_jobs, facts->my_jobs ? facts->user->name : NULL, arena);
	count_room(seen, facts->my_jobs, NULL, arena);
	for (size_t i = 0; i < seen->queue_count; i++) {
		struct seen_queue *queue = seen->queues[i];

		queue->jobs = arena_alloc(arena, queue->count * sizeof *queue->jobs);
		queue->count = 0;
	}
}

static struct seen_job *add(struct seen_jobs *seen, const struct job *job, struct arena *arena)
{
	struct seen_queue *queue = map_find(&seen->by_queue, text_or(job->queue, ""));
	struct seen_job *added = &queue->jobs[queue->count++];

	*added = (struct seen_job){job,		  seen_submitter(seen, job->user, arena),
				   job->submit_s, job->priority,
				   UNKNOWN,	  UNKNOWN};
	return added;
}

/* Times that the clocks of two machines, or a bad record, could have made absurd. */
static int64_t until_now(int64_t time_s, int64_t now_s)
{
	return max64(min64(time_s, now_s), 0);
}

static void add_ended(struct seen_jobs *seen, const struct job *job, int64_t now_s,
		      struct arena *arena)
{
	struct seen_job *added = add(seen, job, arena);

	added->start_s = until_now(job->start_s, now_s);
	added->submit_s = until_now(job->submit_s, added->start_s);
	added->end_s = until_now(amount_add(added->start_s, max64(job->elapsed_s, 1)), now_s);
	if (job_has_ended(job) && job->wall_s.kind == LIMIT_SET && job->wall_s.value > 0) {
		note_run(added->owner, added->end_s,
			 amount_fraction(max64(job->elapsed_s, 0), job->wall_s.value));
	}
}

/* UNENDED has the jobs that ran when accounting was read; each is taken out once it is met. */
static struct seen_job *add_queued(struct seen_jobs *seen, const struct job *job,
				   struct map *unended, int64_t now_s, struct arena *arena)
{
	struct seen_job *added = add(seen, job, arena);
	const struct job *accounted = job_is_active(job) ? map_find(unended, job->id) : NULL;

	if (job_is_active(job)) {
		added->start_s = until_now(known(job->start_s) ? job->start_s
							       : now_s - max64(job->elapsed_s, 0),
					   now_s);
	}
	if (accounted) { /* its time leaves out the wait for a dependency or a release */
		added->submit_s = accounted->submit_s;
		map_enter(unended, arena, job->id)->value = NULL;
	}
	if (known(added->submit_s)) {
		added->submit_s =
			until_now(added->submit_s, job_is_active(job) ? added->start_s : now_s);
	}
	return added;
}

static bool is_queued(const struct job *job)
{
	return job->id && (job->state == JOB_PENDING || job_is_active(job));
}

struct seen_jobs seen_jobs_read(const struct facts *facts, struct arena *arena)
{
	const struct job_list *waits = facts->waits, *all = facts->all_jobs, *mine = facts->my_jobs;
	struct seen_jobs seen = {.has_everyone =
					 all && !(facts->settings && facts->settings->hides_jobs)};
	SCOPED(arena_fini) struct arena scratch = {0};
	struct map unended = {0}, my_listed = {0};

	make_room(&seen, facts, arena);
	for (size_t i = 0; waits && i < waits->count; i++) {
		if (job_has_ended(waits->items[i])) {
			add_ended(&seen, waits->items[i], facts->now_s, arena);
		} else {
			map_enter(&unended, &scratch, waits->items[i]->id)->value = waits->items[i];
		}
	}
	for (size_t i = 0; all && i < all->count; i++) {
		struct job *job = all->items[i];

		/* The user's own list is read more often. */
		if (!mine || !text_equal(job->user, facts->user->name)) {
			if (is_queued(job)) {
				add_queued(&seen, job, &unended, facts->now_s, arena);
			}
		} else if (job->state == JOB_PENDING) {
			map_enter(&my_listed, &scratch, job->id)->value = job;
		}
	}
	for (size_t i = 0; mine && i < mine->count; i++) {
		const struct job *job = mine->items[i];

		if (is_queued(job)) {
			/* Priorities grow with time, so all are taken from one list. */
			const struct job *listed = map_find(&my_listed, job->id);

			add_queued(&seen, job, &unended, facts->now_s, arena)->priority =
				listed ? listed->priority : job->priority;
		}
	}
	for (size_t i = 0; waits && i < waits->count; i++) {
		if (!job_has_ended(waits->items[i]) && map_find(&unended, waits->items[i]->id)) {
			add_ended(&seen, waits->items[i], facts->now_s, arena);
		}
	}
	return seen;
}
