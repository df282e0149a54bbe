/* When a job may start: deadlines, holds and dependencies. */
#include "adapter/slurm/ctld/job.h"
#include "adapter/slurm/ctld/releases.h"
#include "base/text.h"

#include <ctype.h>

static int64_t moment_s(const struct sbatch_job *job, enum option_id id)
{
	const char *text = part_text(job->part, id);

	return text ? sbatch_date_s(text, job->facts->now_s) : UNKNOWN;
}

void slurm_check_deadline(const struct sbatch_job *job, int64_t wall_s)
{
	const struct directive *given = job->part->given[OPT_DEADLINE];
	int64_t deadline_s = moment_s(job, OPT_DEADLINE), now_s = job->facts->now_s;
	int64_t start_s = max64(moment_s(job, OPT_BEGIN), now_s);
	int64_t needed_s = job->min_wall_s ? job->min_wall_s : wall_s;

	if (given && !known(deadline_s)) {
		job->script->report->result.needs_dry_run = true;
		script_report(job->script, RULE_NOT_MODELLED, given,
			      "berth does not check a deadline that is written this way.");
	} else if (given && amount_add(start_s, needed_s) > deadline_s) {
		bool refused = deadline_s < start_s || job->min_wall_s ||
			       slurm_does(job->facts, DEADLINE_REFUSES_TIME_LIMIT);

		script_blame(job->script, given,
			     report_add(job->script->report, RULE_DEADLINE, FIELD_NONE,
					"The job's time limit ends after its deadline, %s, so "
					"Slurm would not run it.",
					format_time(deadline_s, now_s).text));
		report_raise(job->script->report, refused ? VERDICT_REFUSED : VERDICT_NEVER_STARTS);
	}
}

/* UNTIL_S is UNKNOWN for a delay that ends at no known time. */
static void note_delay(const struct sbatch_job *job, enum option_id id, int64_t until_s,
		       const char *message)
{
	struct finding *finding = report_wait(job->script->report, FIELD_NONE, "%s", message);

	finding->line = job->part->given[id]->line.number;
	finding->waits_for = known(until_s) ? WAITS_FOR_TIME : WAITS_FOR_OTHER;
	finding->until_s = until_s;
}

/* Slurm refuses "afterok" of a job that it has forgotten or that failed. */
static bool names_only_queued_jobs(const struct sbatch_job *job, const char *dependency)
{
	const struct job_list *mine = job->facts->my_jobs;
	struct words items = words_split(job->arena, dependency, ",?:");

	for (size_t i = 0; i < items.count; i++) {
		bool found = !isdigit((unsigned char)*items.items[i]);

		for (size_t k = 0; !found && mine && k < mine->count; k++) {
			found = text_equal(mine->items[k]->id, items.items[i]) &&
				(mine->items[k]->state == JOB_PENDING ||
				 mine->items[k]->state == JOB_RUNNING);
		}
		if (!found) {
			return false;
		}
	}
	return true;
}

void slurm_note_delays(const struct sbatch_job *job)
{
	const char *dependency = part_text(job->part, OPT_DEPENDENCY);
	int64_t begin_s = moment_s(job, OPT_BEGIN), now_s = job->facts->now_s;

	if (job->part->given[OPT_HOLD]) {
		note_delay(job, OPT_HOLD, UNKNOWN,
			   "The job is held until you run 'scontrol release' on it.");
	}
	if (job->part->given[OPT_BEGIN] && (!known(begin_s) || begin_s > now_s)) {
		note_delay(job, OPT_BEGIN, begin_s,
			   arena_printf(job->arena, "The job starts no sooner than %s.",
					part_text(job->part, OPT_BEGIN)));
	}
	if (dependency && !text_equal_nocase(dependency, "singleton")) {
		job->script->report->result.needs_dry_run |=
			!names_only_queued_jobs(job, dependency);
		note_delay(job, OPT_DEPENDENCY, UNKNOWN,
			   arena_printf(job->arena,
					"The job waits for %s; berth does not check whether that "
					"can happen.",
					dependency));
	}
	if (job->reservation && job->reservation->start_s > now_s) {
		note_delay(job, OPT_RESERVATION, UNKNOWN,
			   arena_printf(job->arena, "Its reservation begins at %s.",
					format_time(job->reservation->start_s, now_s).text));
	}
}
