#include "submit/gate.h"

#include "session/polling_floor.h"

enum { FRESH_S = 2 };

static bool facts_are_old(const struct cluster *cluster)
{
	bool old = false;

	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		struct source_status status = cluster_source_status(cluster, source);

		if (!(WANT_RULES & WANT(source)) || status.unused || !status.has_data) {
			continue;
		}
		if (status.error) {
			return false; /* asking again would only wait again */
		}
		old = old || status.age_s > FRESH_S;
	}
	return old && cluster_mode(cluster) == CLUSTER_LIVE;
}

enum gate_answer gate_ask(struct gate *gate, struct cluster *cluster,
			  const struct check_result *result)
{
	if (gate->forced || !check_result_blocks(result)) {
		return GATE_OPEN;
	}
	if (result->fails_at_once || gate->has_reread || !facts_are_old(cluster)) {
		return GATE_SHUT;
	}
	gate->has_reread = true;
	cluster_read_fresh(cluster, WANT_RULES);
	return GATE_REREADING;
}

bool gate_is_waiting(const struct gate *gate, struct cluster *cluster)
{
	return gate->has_reread && sources_are_loading(cluster, WANT_RULES);
}

bool sources_are_loading(struct cluster *cluster, unsigned sources)
{
	cluster_poll(cluster, sources);
	return !cluster_has_answered(cluster, sources);
}
