/* Reading the end of a failed job's logs, to explain its failure. */
#ifndef BERTH_JOBS_DIAGNOSIS_H
#define BERTH_JOBS_DIAGNOSIS_H

#include "jobs/failure.h"
#include "jobs/log.h"

/* It holds no pointer into a snapshot, and must not move while it works. Zeroed, it is idle. */
struct diagnosis {
	struct arena arena;
	struct job job; /* a copy */
	struct log log;
	bool is_reading, has_asked;
	const char *errors_path; /* once its standard error has been read */

	struct failure failure; /* from the start, as far as it is known without the log */
	const char *path;	/* of the log that the lines are from, or NULL */
	const char *note;	/* a sentence on why there are no lines, or NULL */
};

/* Explains what the scheduler alone shows. */
void diagnosis_start(struct diagnosis *diagnosis, const struct job *job);
/* Reads the logs, and returns at once. True once it is over. Signals must be being caught. */
bool diagnosis_advance(struct diagnosis *diagnosis, struct cluster *cluster);
void diagnosis_fini(struct diagnosis *diagnosis);

#endif
