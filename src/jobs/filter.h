/* Filters on jobs. To look, a value may match a part of a field; to act, it must match all. */
#ifndef BERTH_JOBS_FILTER_H
#define BERTH_JOBS_FILTER_H

#include "base/filter.h"
#include "model/snapshot.h"

enum filter_use {
	FILTER_TO_LOOK,
	FILTER_TO_MARK, /* rows that are in view: a bare word may still match a part */
	FILTER_TO_ACT,
};

enum filter_fit {
	FIT_NONE,
	FIT_IN_DOUBT, /* it fits only if a value may match a part of a field */
	FIT_SURE,
};

/* TEXT may be NULL. For FILTER_TO_ACT, a filter with any warning is malformed. */
struct filter job_filter_parse(struct arena *arena, const char *text, enum filter_use use);
/* Only a sure fit is listed or acted on, so an action never hits what a list would not show. */
enum filter_fit job_filter_fit(const struct filter *filter, const struct job *job,
			       enum filter_use use);
/* Whether it tells stuck jobs from waiting ones, and so rests on the cluster's rules. */
bool job_filter_needs_stuck(const struct filter *filter);
/* The sources that tell whether the site has the names after "!" that no job of LIST has. */
unsigned job_filter_name_sources(const struct filter *filter, const struct job_list *list);
/*
 * An error for a negated word or name that neither LIST nor the site has; or NULL. Such a
 * typo would choose every job.
 */
const char *job_filter_negated_typo(const struct filter *filter, const struct job_list *list,
				    const struct facts *facts, struct arena *arena);

#endif
