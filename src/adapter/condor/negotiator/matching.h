/* Jobs against the pool's machines: which match, and what each requirement costs. */
#ifndef BERTH_ADAPTER_CONDOR_NEGOTIATOR_MATCHING_H
#define BERTH_ADAPTER_CONDOR_NEGOTIATOR_MATCHING_H

#include "adapter/condor/submit/submit.h"

/* More on a condition. The last is the machines' own policy, and has no clause. */
struct condition_detail {
	const struct clause *clause;
	int64_t maximum; /* of the clause's amount, where nothing else is in the way; or UNKNOWN */
	bool is_defined; /* on some machine it is true or false */
};

struct matching {
	struct match match;
	struct condition_detail *details; /* one for each condition */
	const char *untold;		  /* what berth lacks, where it cannot tell */
};

/* With QUICKLY, it stops at the first machine that would match. */
struct matching condor_match(const struct job_class *job_class, const struct inventory *inventory,
			     bool quickly, struct arena *arena);
/* Reports why no machine matches JOB_CLASS. */
void condor_report_no_match(struct submit *submit, const struct job_class *job_class,
			    const struct matching *matching);
/* "process 3 and 2 like it", or where all are alike, "the jobs". */
const char *condor_class_name(const struct submit *submit, const struct job_class *job_class);

/* check.c */
/* The verdict on one submit file. */
struct request condor_check_jobs(const struct check_input *input, const struct submit_setup *setup,
				 struct report *report);
/* Whether the file was made from the ad of a job that the schedd has taken already. */
bool condor_is_queued(struct submit *submit);

/* dag_check.c */
void condor_check_dag(const struct check_input *input, struct report *report);

/* site_rules.c */

/* Applies the transform TEXT to JOB. Gives the line that berth cannot follow, or NULL. */
const char *condor_transform(const char *text, struct ad *job, struct arena *arena);
/* Changes JOB_CLASS as the schedd would. False, with a finding, if it is refused or unknown. */
bool condor_apply_site_rules(struct submit *submit, struct job_class *job_class);

#endif
