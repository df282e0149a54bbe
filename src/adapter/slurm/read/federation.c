/*
 * In a federation, the cluster that took a job keeps only a REVOKED record of it once a sibling has
 * it (fed_mgr_job_revoke, 22.05 to 26.05). This stage follows the user's squeue, and puts the
 * sibling's record in its place. Where that fails, the job's state stays unknown.
 */
#include "adapter/slurm/read/job_fields.h"
#include "adapter/slurm/slurm.h"
#include "base/buf.h"
#include "base/map.h"
#include "base/text.h"

/* One argument may have 128 KiB. */
enum { MAX_ID_BYTES = 100000 };

static bool is_revoked(const struct job *job)
{
	return text_equal(job->native_state, "REVOKED");
}

bool slurm_plan_federation(struct query *query, struct command_spec *command)
{
	const struct job_list *jobs = &query->snapshot->jobs;
	struct buf ids = {0};

	for (size_t i = 0; i < jobs->count && ids.length < MAX_ID_BYTES; i++) {
		if (is_revoked(jobs->items[i])) {
			/* The first goes in twice: for a lone id, squeue asks only its origin. */
			buf_printf(&ids, "%s,%s", ids.length ? "" : jobs->items[i]->id,
				   jobs->items[i]->id);
		}
	}
	if (!ids.length) {
		return false;
	}
	slurm_my_jobs_reader.stages[0].plan(query, command);
	command->argv = words_without(&query->scratch, command->argv, "--local");
	command_add_words(command, &query->scratch, "--federation --sibling --jobs");
	words_add(&command->argv, &query->scratch, buf_finish(&ids, &query->scratch));
	return true;
}

/* Several siblings may hold a waiting copy; the one that started it knows best. */
static int weight(const struct job *job)
{
	if (is_revoked(job)) {
		return 0;
	}
	return job_is_waiting(job) ? 1 : 2;
}

static void note_best(struct map *best, struct job **jobs, size_t count, struct arena *arena)
{
	for (size_t i = 0; i < count; i++) {
		struct map_entry *entry = map_enter(best, arena, jobs[i]->id);

		if (!entry->value || weight(jobs[i]) > weight(entry->value)) {
			entry->value = jobs[i];
		}
	}
}

static size_t keep_best(const struct map *best, struct job **jobs, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		if (map_find(best, jobs[i]->id) == jobs[i]) {
			if (is_revoked(jobs[i])) {
				jobs[i]->reason_words = "on another cluster of the federation";
			}
			jobs[kept++] = jobs[i];
		}
	}
	return kept;
}

enum outcome slurm_finish_federation(struct query *query, const struct command_end *end,
				     struct error *err)
{
	struct job_list *jobs = &query->snapshot->jobs;
	struct map best = {0};

	(void)end;
	(void)err;
	note_best(&best, jobs->items, jobs->count, &query->scratch);
	note_best(&best, jobs->ended, jobs->ended_count, &query->scratch);
	jobs->count = keep_best(&best, jobs->items, jobs->count);
	jobs->ended_count = keep_best(&best, jobs->ended, jobs->ended_count);
	return OUTCOME_COMPLETE;
}
