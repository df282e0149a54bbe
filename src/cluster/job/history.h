/* What ended jobs cost, and how much they used of what they asked for. */
#ifndef BERTH_CLUSTER_JOB_HISTORY_H
#define BERTH_CLUSTER_JOB_HISTORY_H

#include "cluster/advice.h"
#include "cluster/jobs.h"

/* Of one job or several. The shares are negative, and the amounts UNKNOWN, where not measured. */
struct job_use {
	int64_t jobs;
	bool in_credits;	    /* the costs are estimates by the site's published rates */
	int64_t cost_msu, unpriced; /* the second counts the jobs that the first leaves out */
	int64_t unused_msu;   /* the part of the cost that neither CPU nor memory use called for */
	int64_t measured_msu; /* the cost of the jobs of which that can be told */
	double cpu, memory, time; /* of several: the CPUs' mean, and the most of the others */
	int64_t peak_mem_bytes, elapsed_s;
	bool memory_is_estimate;
};

/* CLUSTER may be NULL, to leave the costs unknown. */
struct job_use job_use_of(const struct cluster *cluster, struct job_set jobs);
/* As "41 jobs cost 1,203 SU. About 310 SU went to CPUs and memory that were not used." */
const char *job_use_summary(const struct job_use *use, struct arena *arena);

/* How many CPUs were busy on average, as "1.9". */
struct label format_busy_cpus(double cpus);

/* Labelled sentences. */
struct fact_list {
	struct labelled {
		const char *label, *text;
	} * items;
	size_t count;
};

/* All about one ended job, or the tasks of an array. */
struct fact_list history_describe(const struct cluster *cluster, struct job_set jobs,
				  struct arena *arena);
/* The summary of each owner's JOBS, the most unused SUs first. */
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

/* Adds that as a note. A job that has no name is called after the file at PATH, which may be NULL.
 */
void history_note_precedent(const struct facts *facts, struct review *review, const char *path,
			    struct arena *arena);

#endif
