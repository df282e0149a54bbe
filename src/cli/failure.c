#include "cli/failure.h"

#include "base/text.h"
#include "cli/output.h"
#include "jobs/diagnosis.h"
#include "jobs/list.h"
#include "run/signals.h"
#include "session/job_ops.h"
#include "session/multi_cluster.h"

static bool diagnose(struct invocation *call, const struct job *job, struct diagnosis *diagnosis)
{
	if (!job || !job_has_failed(job) ||
	    !text_equal(job->user, cluster_facts(call->cluster).user->name)) {
		return false;
	}
	signals_catch();
	diagnosis_start(diagnosis, job);
	while (!diagnosis_advance(diagnosis, call->cluster) && capture_wait_any()) {
	}
	log_close(&diagnosis->log);
	signals_release();
	signals_die_if_asked();
	return true;
}

/* The manager of a workflow, as DAGMan, is not resubmitted. Its scheduler says what to do. */
static const char *rerun_advice(struct invocation *call, const struct job *job, const char *id)
{
	const struct job_ops *ops = cluster_job_ops(call->cluster);
	struct facts facts = cluster_facts(call->cluster);
	const char *own = NULL;

	if (ops->reach && ops->restate &&
	    ops->reach(&(struct action){.kind = ACTION_CANCEL}, job) == REACH_WHOLE_GROUP) {
		own = ops->restate(&facts, job, &(struct job_origin){0}, NULL, &call->arena).doubt;
	}
	return text_or(own, arena_printf(&call->arena,
					 "To fix it and run it again: berth resubmit %s --edit",
					 job_id_to_type(call->cluster, id, &call->arena)));
}

void print_failure(struct invocation *call, struct job_set jobs)
{
	const struct job *job = failure_latest(jobs);
	SCOPED(diagnosis_fini) struct diagnosis diagnosis = {0};
	const struct failure *failure = &diagnosis.failure;

	if (!diagnose(call, job, &diagnosis)) {
		return;
	}
	output_wrapf(stdout, TONE_BAD, 2, "%s%s",
		     jobs.count > 1 ? arena_printf(&call->arena, "Task %s: ", job->id) : "",
		     failure->summary);
	if (diagnosis.path) {
		output_line(stdout, TONE_MUTED, "  From %s:", diagnosis.path);
	} else if (diagnosis.note) {
		output_wrapped(stdout, TONE_MUTED, 2, diagnosis.note);
	}
	output_each(stdout, TONE_PLAIN, 4, failure->lines);
	output_wrapped(stdout, TONE_GOOD, 2, failure->advice);
	output_wrapped(
		stdout, TONE_MUTED, 2,
		rerun_advice(call, job, jobs.count > 1 ? text_or(job->group, job->id) : job->id));
}

json_t *failure_json(struct invocation *call, const struct job *job)
{
	SCOPED(diagnosis_fini) struct diagnosis diagnosis = {0};
	const struct failure *failure = &diagnosis.failure;

	if (!diagnose(call, job, &diagnosis)) {
		return json_null();
	}
	return object_of("cause", text_json(failure->cause), "summary", text_json(failure->summary),
			 "advice", text_json(failure->advice), "log", text_json(diagnosis.path),
			 "lines", words_json(failure->lines));
}

bool print_not_ended(struct invocation *call, const char *id)
{
	struct job_set queued = lookup_in(cluster_facts(call->cluster).my_jobs, id, &call->arena);
	struct buf tally = {0};

	if (!queued.count || job_has_ended(queued.items[0])) {
		return false;
	}
	if (queued.items[0]->group) {
		job_counts_describe(job_row_counts(&(struct job_row){.jobs = queued}), &tally);
	} else {
		buf_printf(&tally, "it is %s", job_state_word(queued.items[0]));
	}
	bool runs = false;

	for (size_t i = 0; i < queued.count; i++) {
		runs = runs || job_is_active(queued.items[i]);
	}
	output_wrapf(stdout, TONE_PLAIN, 0, "Job %s has not ended: %s. See 'berth %s %s'.", id,
		     buf_finish(&tally, &call->arena), runs ? "top" : "why",
		     job_id_to_type(call->cluster, id, &call->arena));
	return true;
}
