/*
 * Judging by facts that are partly missing, as offline or over REST. The usual rules are run at
 * best and at worst: what fails at best is firm, and what the cases disagree on is unknown.
 */
#ifndef BERTH_CHECK_ASSUME_H
#define BERTH_CHECK_ASSUME_H

#include "check/report.h"

/* There may be several worst cases, where a job can suffer in opposite ways. */
enum assumption { ASSUME_BEST, ASSUME_LIKELY, ASSUME_WORST };

/*
 * Fills REPORT from the COUNT CASES, which are in that order; its cost covers theirs. An error
 * that the best case lacks is only a warning, and ends in the sentence DOUBT. True if all verdicts
 * agree.
 */
bool assume_merge(struct report *report, const struct report *cases, size_t count,
		  const char *doubt);

/*
 * Of two queues that the job could land in, whether it does better in ONE: it passes where the
 * other fails, or it fails by less.
 */
bool assume_is_better(const struct check_result *one, const struct check_result *other);
/* Starts each error with SENTENCE, which says what was assumed. */
void assume_preface_errors(struct check_result *result, const char *sentence, struct arena *arena);

/* Whether a job fits if the attributes in AT_BEST are large enough, and the rest are smallest. */
typedef bool assumed_fit(const void *context, unsigned at_best);

/*
 * For a job that fits at best: names those of the UNPUBLISHED attributes that decide whether it
 * fits the nodes of WHERE.
 */
void assume_report_attributes(struct report *report, unsigned unpublished, const char *where,
			      assumed_fit *fits, const void *context);

#endif
