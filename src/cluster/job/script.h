/* Getting a job's script back: from the scheduler if it can be, and else from its file. */
#ifndef BERTH_CLUSTER_JOB_SCRIPT_H
#define BERTH_CLUSTER_JOB_SCRIPT_H

#include "cluster/job/errand.h"

/* It holds nothing of the job. It must not move while it runs. */
struct script_search {
	struct arena arena;
	struct step *steps;
	size_t count, next;
	struct errand errand;
	const char *path;    /* of the file, which is tried last; or NULL */
	const char *text;    /* NULL until it is found */
	bool from_file;	     /* so it may have been edited since */
	const char *trouble; /* why it was not found */
};

void script_search_start(struct script_search *search, const struct cluster *cluster,
			 const struct job *job);
/* True once it is over. Signals must be being caught. */
bool script_search_advance(struct script_search *search, struct cluster *cluster);
void script_search_fini(struct script_search *search);
/* The script that SEARCH found or can do without, made to stand for JOB by itself. */
struct restated script_restate(const struct script_search *search, const struct cluster *cluster,
			       const struct job *job, struct arena *arena);
/* The script as it was found, or else as it can be rebuilt. Without one, the doubt says why. */
struct restated script_as_found(const struct script_search *search, const struct cluster *cluster,
				const struct job *job, struct arena *arena);

#endif
