/* Ended jobs, in words and as a table. */
#ifndef BERTH_JOBS_HISTORY_H
#define BERTH_JOBS_HISTORY_H

#include "advice/advice.h"
#include "base/fact_list.h"
#include "jobs/efficiency.h"
#include "jobs/list.h"

/* All about one ended job, or the tasks of an array. */
struct fact_list history_describe(const struct cluster *cluster, struct job_set jobs,
				  struct arena *arena);
/* The summary of each owner's JOBS, the most unused first. */
struct fact_list history_by_user(const struct cluster *cluster, struct job_set jobs,
				 struct arena *arena);
unsigned history_sources(enum whose whose);
/* What a history cannot show here, or NULL. */
const char *history_caveat(const struct cluster *cluster, enum whose whose);

struct history_rows {
	const struct cluster *cluster;
	const struct job_rows *rows;
};

struct table history_table(const struct history_rows *history);

/*
 * Notes what the user's earlier jobs of REVIEW's name used. A job that has no name is called
 * after the file at PATH, which may be NULL.
 */
void history_note_previous_runs(const struct facts *facts, struct review *review, const char *path,
				struct arena *arena);

#endif
