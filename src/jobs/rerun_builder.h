/* For rerun.c: rebuilds the script and request of a job, and notes what is in doubt. */
#ifndef BERTH_JOBS_RERUN_BUILDER_H
#define BERTH_JOBS_RERUN_BUILDER_H

#include "jobs/rerun.h"

struct rerun_builder {
	struct rerun rerun;
	const struct cluster *cluster;
	const struct script_search *search;
	const struct job *job; /* the lead */
	struct job_set tasks;  /* to run again */
	int64_t total;	       /* of the first script's tasks, where keep_tasks has chosen; or 0 */
	bool has_new_commands; /* which the job's old form lacks */
	struct checker checker;
	struct request request;
	struct arena *arena;
};

/* Sets in REQUEST whatever CHANGE sets. */
void request_overlay(struct request *request, const struct request *change);
void builder_note(struct rerun_builder *builder, const char *format, ...) PRINTF_LIKE(2, 3);
/* Leaves no script, and WHY as the only note. It returns false. */
bool builder_fail(struct rerun_builder *builder, const char *why);
/* False, with a note, if the request cannot be written into the script. */
bool builder_rewrite(struct rerun_builder *builder);
/* The first step. False, with a note, if the job has no script. */
bool builder_restore(struct rerun_builder *builder, const struct rerun_order *order);
void builder_choose_tasks(struct rerun_builder *builder, struct job_set all, const char *id);
struct rerun builder_finish(struct rerun_builder *builder);
/* The scheduler does not list the job, so berth's copy cannot be compared with it. */
void builder_note_only_kept(struct rerun_builder *builder, const char *id);

#endif
