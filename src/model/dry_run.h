/* What a scheduler says of a job that it is shown and does not queue, as by sbatch --test-only. */
#ifndef BERTH_MODEL_DRY_RUN_H
#define BERTH_MODEL_DRY_RUN_H

#include <stdbool.h>
#include <stdint.h>

enum dry_run_outcome {
	DRY_RUN_UNANSWERED,
	DRY_RUN_ACCEPTED,
	DRY_RUN_REFUSED,
	DRY_RUN_UNPLACED, /* it found no place now, which says nothing of whether it would later */
};

struct dry_run {
	enum dry_run_outcome outcome;
	const char *message; /* the scheduler's and the site's own words, or NULL */

	/* Where an accepted job would go; NULL or 0 if it did not say. */
	const char *queue, *nodes; /* NODES is a host list */
	int64_t cpus;
	int64_t ends_within_s; /* a deadline that a second dry run met; else 0 */
};

enum imposed_sharing { SHARING_AS_ASKED, SHARING_WHOLE_NODES, SHARING_SHARED_NODES };

/* What a site's filter makes of a job, over what its script says. Zeroed, it changes nothing. */
struct imposed {
	const char *queue; /* may be a list */
	const char *account, *qos;
	int64_t wall_s;
	enum imposed_sharing sharing;
	const struct dry_run *accepted; /* the scheduler took this very job; or NULL */
};

#endif
