/* A job that a dry run refused, or found no place for. */
#include "adapter/slurm/filter/filtering.h"
#include "base/text.h"
#include "check/doubt.h"

#include <string.h>

static bool lacks_nodes_now(const struct facts *facts)
{
	for (size_t i = 0; facts->inventory && i < facts->inventory->node_count; i++) {
		if (!node_takes_jobs(facts->inventory->nodes[i])) {
			return true;
		}
	}
	return !facts->inventory;
}

/*
 * A dry run looks only at the nodes that are up, and knows little of reservations or --prefer
 * (job_start_data, 22.05 to 26.05).
 */
static bool may_run_anyway(const struct facts *facts, const struct request *request,
			   const struct check_result *result)
{
	bool sees_nodes = result->start != START_UNKNOWN &&
			  !(facts->settings && facts->settings->submit_filter);

	return check_result_find(result, RULE_WAITS) || !facts->queues ||
	       facts->queues->reservation_count || native_get(request->native, "--prefer") ||
	       (!sees_nodes && lacks_nodes_now(facts));
}

static const char *as_sentence(const char *words, struct arena *arena)
{
	return arena_printf(arena, "%s%s", words,
			    strchr(".!?", words[strlen(words) - 1]) ? "" : ".");
}

void filter_apply_rejection(const struct check_input *input, const struct request *request,
			    struct report *report)
{
	const struct facts *facts = input->facts;
	struct check_result *result = &report->result;
	const char *words =
		as_sentence(text_or(input->dry_run->message, "no reason"), report->arena);
	bool is_unplaced = input->dry_run->outcome == DRY_RUN_UNPLACED;
	bool is_filtered = facts->settings && facts->settings->submit_filter;
	bool was_expected = check_result_cannot_run(result);

	/* The job has passed the filter by then, which may have changed it. */
	if (is_unplaced && !was_expected && result->beyond_dry_run && !is_filtered &&
	    !result->hits_known_bug) {
		return;
	}
	if (is_unplaced && !was_expected &&
	    (result->beyond_dry_run || may_run_anyway(facts, request, result))) {
		/* A filter may have moved the job, or made it exclusive. */
		result->cost.known = result->cost.known && !is_filtered && !result->hits_known_bug;
		report_doubt(report, RULE_DRY_RUN,
			     arena_printf(report->arena,
					  "A dry run found no nodes for it now: %s Nodes that are "
					  "down or reserved may be the only cause.",
					  words));
		return;
	}
	struct finding *finding = report_add(report, RULE_DRY_RUN, FIELD_NONE,
					     "Slurm refused it in a dry run: %s", words);

	/* berth's own finding says more, unless a filter is what spoke. */
	if (was_expected && (is_unplaced || !is_filtered)) {
		finding->severity = SEVERITY_NOTE;
	}
	if (!is_unplaced || !was_expected) {
		report_raise(report, VERDICT_REFUSED);
		result->reason = input->dry_run->message;
	}
}
