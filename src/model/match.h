/* Which machines a script's jobs match, where a scheduler matches jobs to machines. */
#ifndef BERTH_MODEL_MATCH_H
#define BERTH_MODEL_MATCH_H

#include "model/request.h"

/* One thing that a job requires of a machine, or machines of the job. */
struct condition {
	const char *text;
	enum field field;
	int64_t met_by; /* machines that meet it, whatever else they lack */
	int64_t costs;	/* how many more would match without it */
};

/* Jobs with the same request. An amount that is not known is UNKNOWN. */
struct match {
	int64_t jobs;
	int64_t cpus, mem_bytes, disk_bytes, gpus; /* of each job, with defaults applied */
	int64_t pool;				   /* all of the machines */
	int64_t now, if_idle;			   /* those that match: as they are, and emptied */
	int64_t undecided;			   /* others, which may or may not */
	struct words machines;			   /* the names of IF_IDLE */
	struct condition *conditions;
	size_t condition_count;
};

#endif
