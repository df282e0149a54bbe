/* What holds for the whole cluster, and seldom changes. */
#ifndef BERTH_MODEL_SETTINGS_H
#define BERTH_MODEL_SETTINGS_H

#include "model/native.h"
#include "model/queue.h"

struct settings {
	const char *cluster, *version;
	/*
	 * The facts are a site's published figures, not read from the scheduler. There are then no
	 * accounts, jobs or usage, any amount may be UNKNOWN, and there may be no queue at all.
	 */
	bool published;
	bool has_other_queues;	/* than those published, such as private ones */
	bool charges_largest;	/* of a job's weighted resources, not their sum */
	bool lacks_prices;	/* so a queue with no weights does not charge by the CPU */
	bool ignores_memory;	/* it is not allocated to jobs, so none need ask for it */
	bool keeps_accounts;	/* there is an accounting database */
	bool enforces_accounts; /* a job needs an account that its owner belongs to */
	bool enforces_limits;	/* account and QOS limits, budgets among them, hold jobs back */
	bool hides_jobs, hides_usage;	/* of other users */
	bool database_hides_silently;	/* if it hides their jobs, it does not say so */
	const char *submit_filter;	/* site code that may change or refuse a job, or NULL */
	struct limit usage_half_life_s; /* LIMIT_NONE if usage never decays */
	const char *usage_reset;	/* as "monthly", or NULL */
	struct memory default_memory, max_memory;
	struct native native;
};

#endif
