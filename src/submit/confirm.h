/*
 * The scheduler's last word: where the model's verdict is only a guess, a dry run settles it.
 * A command waits for each answer. The dashboard does not: it asks again when the
 * generation changes, and the answers that have come are used again.
 */
#ifndef BERTH_SUBMIT_CONFIRM_H
#define BERTH_SUBMIT_CONFIRM_H

#include "compose/alternatives.h"
#include "session/dry_runs.h"
#include "submit/outgoing.h"

/* The answer that JOB has had in a dry run, copied into ARENA; or NULL. */
const struct dry_run *dry_runs_find(struct cluster *cluster, const struct outgoing *job,
				    struct arena *arena);

/* For one script, its other forms and its fixes together. */
enum { MAX_DRY_RUNS = 8 };

/* The questions about one script. All that they return lives in ARENA. */
struct confirming {
	struct cluster *cluster;
	struct arena *arena;
	bool only_recalls; /* earlier answers; it asks nothing, and leaves a guess a guess */

	bool is_waiting; /* for an answer, so what was returned is not final */
	int dry_runs;
};

/* REVIEW is the model's, of JOB. A guess that no dry run can settle becomes unknown. */
struct review confirm_review(struct confirming *self, const struct outgoing *job,
			     struct review review);
/* The model's FIXES that hold, given JOB's confirmed REVIEW; or one that a refusal hints at. */
struct fix_list confirm_fixes(struct confirming *self, const struct outgoing *job,
			      const struct review *review, struct fix_list fixes);
/*
 * Confirms MADE's review. If the site will not take what berth itself chose, gives another form
 * of the same job that it does take; else NULL.
 */
const struct alternative *confirm_composition(struct confirming *self,
					      const struct checker *checker,
					      const struct draft *draft, struct composition *made);
/* The job that MADE, of DRAFT, would be sent as. */
struct outgoing composition_outgoing(const struct composition *made, const struct draft *draft);

#endif
