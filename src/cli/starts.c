#include "cli/starts.h"

#include "cli/job_command.h"
#include "session/polling_floor.h"

void fetch_for_starts(struct invocation *call)
{
	unsigned sources = WANT_STARTS & ~call->fetched;

	/* The limits come from the same database, and have shown that it does not answer. */
	if (cluster_source_status(call->cluster, SOURCE_LIMITS).error) {
		sources &= ~WANT(SOURCE_WAITS);
	}
	/* A site that rations queries would not have each look at one's own jobs list everyone's.
	 */
	if (call->command == &jobs_command && cluster_profile(call->cluster)->poll_floor_s) {
		sources &= ~WANT(SOURCE_ALL_JOBS);
	}
	/* An estimate gains nothing from --fresh, which would double what a list costs. */
	cluster_allow_cache(call->cluster, sources, true);
	fetch_quietly(call, sources);
}

json_t *start_json(struct start_forecast start)
{
	return start.known ? object_of("likely_s", amount_json(start.likely_s), "low_s",
				       amount_json(start.low_s), "high_s",
				       amount_json(start.high_s), "basis", text_json(start.basis))
			   : json_null();
}
