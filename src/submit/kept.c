#include "submit/kept.h"

#include "base/clock.h"
#include "base/text.h"
#include "model/job_lookup.h"
#include "session/multi_cluster.h"
#include "session/transport.h"

#include <string.h>

enum {
	SAME_MOMENT_S = 3,
	MAX_CLOCK_SKEW_S = 300, /* munge allows no more */
	BETWEEN_LISTINGS_MS = 30000,
};

struct kept_job kept_start(const struct cluster *cluster, const char *id, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	const struct adapter *adapter = cluster_adapter(cluster);
	char *transport = arena_strdup(arena, text_or(cluster_transport(cluster), ""));

	if (strstr(transport, "-M ")) { /* the cluster's name tells that part */
		*strstr(transport, "-M ") = '\0';
	}

	return (struct kept_job){
		.id = id,
		.scheduler = adapter ? adapter_by_commands(adapter)->name : NULL,
		.cluster = text_or(job_id_cluster(id), cluster_name(cluster)),
		.user = facts.user->name,
		.transport = text_or(text_trim(transport), NULL),
	};
}

void kept_look_for(struct kept_reading *reading, const struct cluster *cluster, const char *id)
{
	SCOPED(arena_fini) struct arena scratch = {0};

	if (cluster_mode(cluster) == CLUSTER_LIVE) {
		kept_read_start(reading,
				&(struct kept_query){.here = kept_start(cluster, id, &scratch)});
	}
}

static bool was_run_again(const struct job *run)
{
	enum job_end end = job_detail_of(run)->end;

	return text_equal(run->reason_words, "requeued") || end == END_PREEMPTED ||
	       end == END_NODE_FAILED;
}

int64_t job_first_submit_s(const struct facts *facts, const struct job *job)
{
	int64_t first_s = job->submit_s;

	for (size_t i = 0; facts->history && i < facts->history->count; i++) {
		const struct job *run = facts->history->items[i];

		if (known(run->submit_s) && run->submit_s < first_s && was_run_again(run) &&
		    text_equal(run->id, job->id) && text_equal(run->directory, job->directory) &&
		    text_equal(run->name, job->name)) {
			first_s = run->submit_s;
		}
	}
	return first_s;
}

/* Where the clocks differ, the name and the submit line have to agree as well. */
static bool is_copy_of(const struct kept_job *kept, const struct job *job, int64_t apart_s)
{
	const char *command = job_detail_of(job)->command;

	if (apart_s <= SAME_MOMENT_S) {
		return true;
	}
	return apart_s <= MAX_CLOCK_SKEW_S && (!kept->name || text_equal(kept->name, job->name)) &&
	       (command ? text_equal(command, kept->command) : kept->transport != NULL);
}

const struct kept_job *kept_of(const struct kept_reading *reading, const struct job *job,
			       int64_t first_submit_s)
{
	const struct kept_job *nearest = NULL;
	int64_t nearest_s = INT64_MAX;

	for (size_t i = 0; known(first_submit_s) && i < reading->count; i++) {
		const struct kept_job *kept = &reading->jobs[i];
		int64_t apart_s =
			max64(kept->sent_s - first_submit_s, first_submit_s - kept->answered_s);

		if (apart_s < nearest_s && is_copy_of(kept, job, apart_s)) {
			nearest = kept;
			nearest_s = apart_s;
		}
	}
	return nearest;
}

static struct job *job_from(const struct kept_job *kept, const char *id, struct arena *arena)
{
	struct job_detail detail = job_detail_unknown();
	const char *number = job_id_number(id, arena);

	detail.indexes = text_after(id + strlen(number), "_");
	struct job job = job_unknown();

	job.id = id;
	job.group = detail.indexes ? number : NULL;
	job.tasks = 1;
	job.name = arena_strdup(arena, kept->name);
	job.user = arena_strdup(arena, kept->user);
	job.reason_words = "not on record";
	job.directory = arena_strdup(arena, kept->sent.directory);
	job.submit_s = kept->sent_s;
	job.detail = arena_copy(arena, &detail, sizeof detail);
	return arena_copy(arena, &job, sizeof job);
}

bool job_is_only_kept(const struct job *job)
{
	return job->state == JOB_UNKNOWN && !job->native_state;
}

const struct job *kept_as_job(const struct kept_reading *reading, const struct cluster *cluster,
			      const char *id, struct arena *arena)
{
	const char *transport = kept_start(cluster, id, arena).transport;
	const char *rest = id + strlen(job_id_number(id, arena));
	const struct kept_job *best = reading->jobs;

	/* Two clusters can have the same name, so prefer a copy sent by the same transport. */
	for (size_t i = reading->count; i-- > 0;) {
		if (text_equal(reading->jobs[i].transport, transport)) {
			best = &reading->jobs[i];
		}
	}
	return best && (!*rest || text_after(best->id, id) ||
			known(amount_parse(text_after(rest, "_"))))
		       ? job_from(best, id, arena)
		       : NULL;
}

static void note_numbers(struct map *numbers, struct job *const *jobs, size_t count,
			 struct arena *arena)
{
	for (size_t i = 0; i < count; i++) {
		map_enter(numbers, arena, job_id_number(jobs[i]->id, arena))->value = jobs[i];
	}
}

static struct map listed_numbers(const struct job_list *history, const struct job_list *queue,
				 struct arena *arena)
{
	struct map numbers = {0};

	note_numbers(&numbers, history->items, history->count, arena);
	note_numbers(&numbers, queue->items, queue->count, arena);
	return numbers;
}

bool kept_listing_poll(struct kept_listing *listing, const struct cluster *cluster)
{
	struct facts facts = cluster_facts(cluster);

	if (listing->reading.task.child) {
		return kept_read_advance(&listing->reading);
	}
	if (cluster_mode(cluster) == CLUSTER_LIVE && facts.history && facts.my_jobs &&
	    clock_steady_ms() >= listing->next_read_ms) {
		SCOPED(arena_fini) struct arena scratch = {0};
		struct map numbers = listed_numbers(facts.history, facts.my_jobs, &scratch);
		struct kept_query query = {kept_start(cluster, "", &scratch), &numbers};

		query.here.id = NULL;
		kept_read_start(&listing->reading, &query);
		listing->next_read_ms = clock_steady_ms() + BETWEEN_LISTINGS_MS;
	}
	return false;
}

const struct job_list *kept_add_to_history(const struct kept_listing *listing,
					   const struct cluster *cluster,
					   const struct job_list *history, struct arena *arena)
{
	const struct kept_reading *reading = &listing->reading;
	struct facts facts = cluster_facts(cluster);

	if (!history || !facts.my_jobs || !reading->count) {
		return history;
	}
	SCOPED(arena_fini) struct arena scratch = {0};
	struct map numbers = listed_numbers(history, facts.my_jobs, &scratch);
	const char *transport = kept_start(cluster, "", &scratch).transport;
	int64_t queue_read_s = facts.now_s - cluster_source_status(cluster, SOURCE_MY_JOBS).age_s;
	struct job_list all = *history;

	all.items = arena_alloc(arena, (all.count + reading->count) * sizeof *all.items);
	for (size_t i = 0; i < all.count; i++) {
		all.items[i] = history->items[i];
	}
	for (size_t i = 0; i < reading->count; i++) {
		const struct kept_job *kept = &reading->jobs[i];
		struct map_entry *number =
			map_enter(&numbers, &scratch, job_id_number(kept->id, &scratch));

		/* One that was sent after the queue was read is about to show there. */
		if (!number->value && text_equal(kept->transport, transport) &&
		    kept->answered_s + SAME_MOMENT_S < queue_read_s) {
			number->value = all.items[all.count++] = job_from(
				kept, arena_strdup(arena, job_id_alone(kept->id, &scratch)), arena);
		}
	}
	return arena_copy(arena, &all, sizeof all);
}
