#include "jobs/resubmit.h"

#include "base/text.h"
#include "compose/compose.h"
#include "compose/draft_yaml.h"
#include "jobs/repoint.h"
#include "run/signals.h"
#include "session/polling_floor.h"
#include "submit/confirm.h"

#include <string.h>

struct job_set resubmit_lookup(const struct cluster *cluster, const struct kept_reading *copies,
			       const char *id, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct job_set jobs = lookup_mine(&facts, id, arena);
	const struct job *kept = jobs.count ? NULL : kept_as_job(copies, cluster, id, arena);

	if (kept) {
		job_set_add(&jobs, arena, kept);
	}
	return jobs;
}

void resubmit_start(struct resubmit *resubmit, struct cluster *cluster,
		    const struct rerun_order *order)
{
	resubmit->order = *order;
	resubmit->gate.forced = order->force;
	dry_runs_forget(cluster);
	cluster_read_fresh(cluster, WANT(SOURCE_MY_JOBS) | WANT(SOURCE_HISTORY));
}

static void stop(struct resubmit *resubmit, enum resubmit_state state, const char *trouble)
{
	resubmit->state = state;
	resubmit->trouble = trouble;
}

/* Stops RESUBMIT unless the job is there, and in the state that its order needs. */
static struct job_set find_jobs(struct resubmit *resubmit, const struct cluster *cluster)
{
	struct arena *arena = &resubmit->arena;
	const char *id = resubmit->order.id;
	const char *queue_error = cluster_source_status(cluster, SOURCE_MY_JOBS).error;
	struct job_set jobs = resubmit_lookup(cluster, &resubmit->copies, id, arena);

	if (!jobs.count && resubmit->copies.trouble) {
		stop(resubmit, RESUBMIT_UNKNOWN,
		     arena_printf(arena, "Job %s is not listed, and %s.", id,
				  resubmit->copies.trouble));
	} else if (!jobs.count) {
		stop(resubmit, RESUBMIT_NO_JOB, arena_printf(arena, "Job %s is not listed.", id));
	} else if (queue_error && !job_has_ended(jobs.items[0])) {
		stop(resubmit, RESUBMIT_UNKNOWN,
		     arena_printf(arena, "Job %s may still be in the queue: %s.", id, queue_error));
	}
	for (size_t i = 0; i < jobs.count && !resubmit->state; i++) {
		const struct job *job = jobs.items[i];

		if (resubmit->order.change ? i == 0 && !job_is_waiting(job)
					   : !job_has_ended(job) && !job_is_only_kept(job)) {
			stop(resubmit, RESUBMIT_WRONG_STATE,
			     arena_printf(arena, "Job %s is %s: it is %s.", job->id,
					  resubmit->order.change ? "not waiting"
								 : "still in the queue",
					  job_state_word(job)));
		}
	}
	return jobs;
}

/* With the database down, the failed tasks of an array cannot be told from the rest. */
static const char *outage_doubt(const struct resubmit *resubmit, const struct cluster *cluster,
				const struct job *job, struct arena *arena)
{
	const char *error = cluster_source_status(cluster, SOURCE_HISTORY).error;
	const struct rerun *rerun = &resubmit->rerun;
	bool is_blind = job_is_only_kept(job) && !job->group && rerun->review.request.array;

	if (!error || !cluster_adapter(cluster)->readers[SOURCE_HISTORY] ||
	    (!is_blind && (!rerun->doubt || resubmit->search.origin.command))) {
		return rerun->doubt;
	}
	return arena_printf(arena, "%s Try again when the history can be read: %s.",
			    text_or(rerun->doubt, "It is not known which of its tasks completed."),
			    error);
}

static void note_dependants(struct resubmit *resubmit, const struct cluster *cluster)
{
	struct arena *arena = &resubmit->arena;

	resubmit->dependants = repoint_dependants(cluster, resubmit->order.id, arena);
	if (resubmit->dependants.count) {
		words_printf(&resubmit->rerun.notes, arena,
			     "%s depended on it, and will wait for the new job instead.",
			     repoint_name_jobs(resubmit->dependants, arena));
	}
}

static void work_out(struct resubmit *resubmit, struct cluster *cluster, struct job_set jobs)
{
	struct arena *arena = &resubmit->arena;
	const struct rerun_order *order = &resubmit->order;
	struct rerun *rerun = &resubmit->rerun;

	*rerun = order->change
			 ? rerun_changed(cluster, jobs.items[0], &resubmit->search, order, arena)
			 : rerun_ended(cluster, jobs, &resubmit->search, order, arena);
	if (!rerun->script) {
		stop(resubmit, RESUBMIT_NO_SCRIPT, rerun->notes.items[0]);
		return;
	}
	rerun->outgoing.job.directory = arena_strdup(arena, rerun->outgoing.job.directory);
	if (!order->change && order->repoints) {
		note_dependants(resubmit, cluster);
	}
	rerun->doubt = outage_doubt(resubmit, cluster, jobs.items[0], arena);
	if (rerun->doubt || order->only_prints) {
		stop(resubmit, rerun->doubt ? RESUBMIT_IN_DOUBT : RESUBMIT_READY, rerun->doubt);
		return;
	}
	struct confirming confirming = {.cluster = cluster, .arena = arena};

	rerun->review = confirm_review(&confirming, &rerun->outgoing, rerun->review);
	if (confirming.is_waiting) {
		return;
	}
	enum gate_answer answer = gate_ask(&resubmit->gate, cluster, &rerun->review.result);

	if (answer != GATE_REREADING) {
		resubmit->state = answer == GATE_OPEN ? RESUBMIT_READY : RESUBMIT_CANNOT_RUN;
	}
}

static bool is_waiting(struct resubmit *resubmit, struct cluster *cluster)
{
	if (resubmit->is_searching) {
		return !script_search_advance(&resubmit->search, cluster) ||
		       gate_is_waiting(&resubmit->gate, cluster) || dry_runs_poll(cluster) ||
		       signals_quit();
	}
	if (!resubmit->has_read_lists && !sources_are_loading(cluster, WANT_RESUBMIT)) {
		resubmit->has_read_lists = true; /* the copies are kept by cluster name */
		kept_look_for(&resubmit->copies, cluster, resubmit->order.id);
	}
	return !resubmit->has_read_lists || !kept_read_advance(&resubmit->copies);
}

bool resubmit_advance(struct resubmit *resubmit, struct cluster *cluster)
{
	while (!resubmit->state) {
		if (is_waiting(resubmit, cluster)) {
			return false;
		}
		struct job_set jobs = find_jobs(resubmit, cluster);

		if (!resubmit->state && resubmit->is_searching) {
			work_out(resubmit, cluster, jobs);
		} else if (!resubmit->state) {
			const struct job *job =
				resubmit->order.change
					? jobs.items[0]
					: rerun_lead(rerun_tasks(jobs, &resubmit->arena));

			resubmit->is_searching = true;
			script_search_start(&resubmit->search, cluster, job, SEARCH_FULL);
		}
	}
	return true;
}

bool resubmit_has_rerun(const struct resubmit *resubmit)
{
	return resubmit->state != RESUBMIT_WORKING && resubmit->state < RESUBMIT_NO_SCRIPT;
}

bool resubmit_can_send(const struct resubmit *resubmit)
{
	return resubmit->state == RESUBMIT_READY;
}

struct submission *resubmit_send(const struct resubmit *resubmit, struct cluster *cluster)
{
	struct outgoing outgoing = resubmit->rerun.outgoing;

	if (resubmit->state != RESUBMIT_READY && resubmit->state != RESUBMIT_CANNOT_RUN) {
		return NULL;
	}
	outgoing.gate = resubmit->gate;
	return submission_send(cluster, &outgoing);
}

bool resubmit_draft(const struct resubmit *resubmit, const struct cluster *cluster,
		    struct draft *draft, struct error *err)
{
	const struct rerun *rerun = &resubmit->rerun;
	const char *form = rerun->outgoing.form;
	SCOPED(arena_fini) struct arena scratch = {0};
	struct checker checker = cluster_bare_checker(cluster, &scratch);
	bool ok;

	if (!rerun->stands_alone) {
		ok = error_set(err, "its script cannot hold its arguments");
	} else if (form) {
		ok = draft_from_yaml(draft, "the kept form", form, strlen(form), err);
	} else {
		ok = draft_open(&checker, draft, rerun->script, strlen(rerun->script), err);
	}
	if (ok) {
		buf_set(&draft->directory, text_or(rerun->outgoing.job.directory, ""));
		buf_set(&draft->reruns, resubmit->dependants.count ? resubmit->order.id : "");
	}
	return ok;
}

void resubmit_fini(struct resubmit *resubmit)
{
	script_search_fini(&resubmit->search);
	kept_reading_fini(&resubmit->copies);
	arena_fini(&resubmit->arena);
	*resubmit = (struct resubmit){0};
}
