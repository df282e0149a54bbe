/* Why a job waits, in plain words: from its holds, its state or the scheduler's comment. */
#include "adapter/pbs/pbs.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

/* The first pattern that matches wins. The words fit a list of jobs at 80 columns. */
static const struct {
	const char *pattern, *words;
} comments[] = {
	{"Can Never Run*resource: ncpus*", "too many CPUs"},
	{"Can Never Run*resource: ngpus*", "too many GPUs"},
	{"Can Never Run*resource: mem*", "too much memory"},
	{"Can Never Run*", "no node can match"},
	{"*user*limit*ngpus*", "per-user GPU limit"},
	{"*user*limit*ncpus*", "per-user CPU limit"},
	{"*user*running*limit*", "per-user job limit"},
	{"*user*limit*", "at a per-user limit"},
	{"*group*limit*", "at a group limit"},
	{"*project*limit*", "at a project limit"},
	{"*limit*", "at a queue limit"},
	{"*resource: ncpus*", "waits for free CPUs"},
	{"*resource: ngpus*", "waits for free GPUs"},
	{"*resource: mem*", "waits for memory"},
	{"*Insufficient amount of server*", "licences in use"},
	{"*dedicated time*", "maintenance is due"},
	{"*prime*time*", "wrong time of day"},
	{"*reservation or top job*", "other jobs are ahead"},
	{"*starving*", "other jobs are ahead"},
	{"*strict*order*", "other jobs are ahead"},
	{"*Queue not started*", "queue is stopped"},
	{"*Insufficient amount*", "waits for free nodes"},
	{"*Not enough*", "waits for free nodes"},
	{"*No available resources*", "waits for free nodes"},
	{"*ineligible state*", "nodes busy or down"},
	{"*too many failed attempts*", "failed to launch"},
};

static const char *comment_words(const char *comment)
{
	for (size_t i = 0; i < COUNT_OF(comments); i++) {
		if (fnmatch(comments[i].pattern, comment, FNM_CASEFOLD) == 0) {
			return comments[i].words;
		}
	}
	return text_or(text_after(comment, "Not Running: "), comment);
}

/* PBS holds jobs itself for a dependency, as Torque does for an array's limit; those just wait. */
static void explain_hold(struct job *job, const char *holds, const char *comment)
{
	if (strchr(holds, 'u')) {
		job->reason_words = OWNERS_HOLD;
	} else if (strchr(holds, 's') && job->dependency) {
		job->reason_words = "needs another job";
		job->hold_lifts = true;
	} else if (strpbrk(holds, "la")) {
		job->reason_words = "array's task limit";
		job->hold_lifts = true;
	} else {
		job->reason_words = comment ? comment_words(comment) : "held by the site";
	}
}

void pbs_explain_wait(struct job *job, struct native attributes, struct arena *arena)
{
	const char *holds = text_or(native_get(attributes, "Hold_Types"), "n");
	const char *comment = text_or(native_get(attributes, "comment"), NULL);

	/* These comments are left from an earlier start, and do not say why the job waits. */
	if (text_after(comment, "Job Array Began") || text_after(comment, "Job run at") ||
	    text_after(comment, "Job started on")) {
		comment = NULL;
	}
	job->reason = comment = arena_strdup(arena, comment);
	if (job->state == JOB_HELD) {
		job->reason = text_or(comment, arena_printf(arena, "Hold_Types=%s", holds));
		explain_hold(job, holds, comment);
	} else if (text_equal(job->native_state, "W")) {
		job->reason = text_or(comment, "Execution_Time");
		job->reason_words = "set to start later";
		job->wait = WAIT_OTHERWISE;
	} else if (text_equal(job->native_state, "T")) {
		job->reason_words = "moving to a queue";
	} else if (comment) {
		job->reason_words = comment_words(comment);
		job->wait = text_contains_nocase(comment, "limit") ? WAIT_AT_LIMIT : WAIT_IN_LINE;
		job->stuck = text_after(comment, "Can Never Run") != NULL;
	} else {
		job->reason_words = job->group ? "waiting its turn" : "no reason given";
	}
}
