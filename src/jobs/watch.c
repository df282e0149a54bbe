#include "jobs/watch.h"

#include "base/text.h"
#include "jobs/failure.h"

enum {
	FRESH_S = 150,	  /* an older first list, as from the cache, gives no news */
	PATIENCE_S = 900, /* for the outcome of a job that has left the queue */
};

struct sighting {
	bool started;
	int64_t time_s; /* when last seen queued; UNKNOWN for an array or an ended job */
};

static void tell(struct watch *watch, int64_t *count, const struct job *job, const char *what)
{
	/* The first news is named, unless a later one is the first failure. */
	if (!watch->failed && (count == &watch->failed || !watch->first.length)) {
		buf_clear(&watch->first);
		buf_printf(&watch->first, "Job %s (%s) %s", job->id, text_or(job->name, "no name"),
			   what);
	}
	++*count;
}

static void see(struct map *seen, struct arena *arena, const char *id, struct sighting sighting)
{
	map_enter(seen, arena, id)->value = arena_copy(arena, &sighting, sizeof sighting);
}

static void note_queued(struct watch *watch, const struct facts *facts, struct map *seen,
			struct arena *arena)
{
	for (size_t i = 0; i < facts->my_jobs->count; i++) {
		const struct job *job = facts->my_jobs->items[i];
		if (job_has_ended(job)) {
			continue;
		}
		/* Of an array, only the first start is news. */
		const struct sighting *before =
			map_find(&watch->seen, text_or(job->group, job->id));

		if (job->state == JOB_RUNNING && (before ? !before->started : watch->has_seen)) {
			tell(watch, &watch->started, job,
			     arena_printf(arena, "has started%s%s", job->nodes ? " on " : "",
					  text_or(job->nodes, "")));
		}
		if (job->group && (job_is_active(job) || !map_find(seen, job->group))) {
			see(seen, arena, job->group,
			    (struct sighting){job_is_active(job) || (before && before->started),
					      UNKNOWN});
		}
		if (job->tasks == 1) {
			see(seen, arena, job->id,
			    (struct sighting){job->state != JOB_STARTING && !job_is_waiting(job),
					      facts->now_s});
		}
	}
}

static void note_end(struct watch *watch, const struct job *job, bool array_goes_on)
{
	if (job->state == JOB_COMPLETED && !array_goes_on) {
		tell(watch, &watch->completed, job, "has completed");
	} else if (job_has_failed(job)) {
		tell(watch, &watch->failed, job,
		     label_printf("has failed: %s", job_outcome(job).text).text);
	} else if (job->state == JOB_CANCELLED && !watch->expects_cancels) {
		tell(watch, &watch->cancelled, job, "was cancelled");
	}
}

/* Jobs that came and went between two readings count too. Each is told once. */
static void note_ended(struct watch *watch, struct job *const *jobs, size_t count,
		       bool only_if_seen, struct map *seen, struct arena *arena)
{
	for (size_t i = count; i-- > 0;) {
		const struct sighting *before = map_find(&watch->seen, jobs[i]->id);
		bool was_queued = before && known(before->time_s);

		if (!job_has_ended(jobs[i]) || map_find(seen, jobs[i]->id) ||
		    (only_if_seen && !was_queued)) {
			continue;
		}
		if (was_queued || (watch->has_seen && !before)) {
			note_end(watch, jobs[i], jobs[i]->group && map_find(seen, jobs[i]->group));
		}
		see(seen, arena, jobs[i]->id, (struct sighting){true, UNKNOWN});
	}
}

void watch_update(struct watch *watch, const struct cluster *cluster)
{
	struct facts facts = cluster_facts(cluster);
	struct arena arena = {0};
	struct map seen = {0};

	if (!facts.my_jobs || watch->generation == cluster_generation(cluster) ||
	    (!watch->has_seen && cluster_source_status(cluster, SOURCE_MY_JOBS).age_s > FRESH_S)) {
		return;
	}
	note_queued(watch, &facts, &seen, &arena);
	note_ended(watch, facts.my_jobs->ended, facts.my_jobs->ended_count, false, &seen, &arena);
	note_ended(watch, facts.my_jobs->items, facts.my_jobs->count, false, &seen, &arena);
	if (facts.history) {
		note_ended(watch, facts.history->items, facts.history->count, true, &seen, &arena);
	}
	watch->awaits_history = false;
	for (size_t i = 0; i < watch->seen.capacity; i++) {
		const struct map_entry *entry = &watch->seen.entries[i];
		const struct sighting *before = entry->value;

		if (before && before->time_s > facts.now_s - PATIENCE_S &&
		    !map_find(&seen, entry->key)) {
			see(&seen, &arena, entry->key, *before);
			watch->awaits_history = true;
		}
	}
	arena_fini(&watch->arena);
	watch->arena = arena;
	watch->seen = seen;
	watch->has_seen = true;
	watch->generation = cluster_generation(cluster);
}

const char *watch_take(struct watch *watch, struct arena *arena)
{
	const int64_t counts[] = {watch->started, watch->completed, watch->failed,
				  watch->cancelled};
	static const char *const verbs[] = {"started", "completed", "failed", "cancelled"};
	struct words parts = {0};

	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		if (counts[i]) {
			words_printf(&parts, arena, "%s %s", format_count(counts[i]).text,
				     verbs[i]);
		}
	}
	bool several = watch->started + watch->completed + watch->failed + watch->cancelled > 1;
	const char *news = arena_printf(arena, "%s%s%s.", buf_text(&watch->first),
					several ? ". In total, " : "",
					several ? words_phrase(arena, parts, "and") : "");

	watch->started = watch->completed = watch->failed = watch->cancelled = 0;
	buf_clear(&watch->first);
	return parts.count ? news : NULL;
}

void watch_fini(struct watch *watch)
{
	arena_fini(&watch->arena);
	buf_fini(&watch->first);
}
