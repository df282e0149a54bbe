/* The limits of a QOS or association that a pending job breaks on any nodes. */
#include "adapter/slurm/common/reasons.h"
#include "adapter/slurm/ctld/queued_test.h"
#include "base/text.h"

#include <string.h>

/* Past so many sets of nodes they are not tried one by one, which takes their square in time. */
enum { MAX_SETS_TRIED = 64 };

/* Turns the last finding into a warning, for the reason given in the sentence WHY. */
static void doubt_last_finding(struct part_test *test, const char *why)
{
	struct check_result *result = &test->report.result;
	struct finding *finding = &result->findings[result->finding_count - 1];

	finding->severity = SEVERITY_WARNING;
	finding->message = arena_printf(test->report.arena, "%s %s", finding->message, why);
	report_raise(&test->report, VERDICT_UNKNOWN);
}

void queued_report_too_long(struct part_test *test, const struct effective_limit *limit,
			    struct limit_result outcome)
{
	effective_limit_report(&test->report, limit, outcome);
	if (slurm_reason_names_limit(test->job)) {
		report_raise(&test->report, VERDICT_NEVER_STARTS);
	} else {
		doubt_last_finding(test,
				   "Unless the site has granted it that time, it cannot start.");
	}
}

int64_t queued_min_wall_s(const struct part_test *test)
{
	int64_t min_wall_s = test->nodes.job.min_wall_s;

	return min_wall_s ? min64(min_wall_s, test->wall_s) : test->wall_s;
}

static struct limit_result test_limit(const struct part_test *test,
				      const struct effective_limit *limit,
				      const struct allocation *allocation, bool unspent)
{
	const struct qos *qos = test->assoc.qos;
	bool of_time = text_equal(limit->limit.resource, RESOURCE_WALL);
	struct limit_input input = {
		.allocation = allocation,
		.wall_s = of_time ? test->wall_s : queued_min_wall_s(test),
		.jobs = 1,
		.alone = unspent || (qos && qos->usage_factor == 0 && !of_time),
		.prepaid = slurm_setting_has(test->assoc.facts, "AccountingStorageEnforce", "safe"),
	};

	input.wall_s = slurm_counted_wall_s(qos, input.wall_s);
	return effective_limit_test(limit, &input);
}

/* How the budget LIMIT gets back what has been spent, as a sentence; NULL if it never does. */
static const char *renewal_of(const struct part_test *test, const struct effective_limit *limit)
{
	const struct settings *settings = test->assoc.facts->settings;

	if (limit->limit.scope != SCOPE_GROUP_MINUTES) {
		return NULL;
	}
	if (settings->usage_reset) {
		return arena_printf(test->report.arena,
				    "What has been spent is reset %s, and the job may start then.",
				    settings->usage_reset);
	}
	if (settings->usage_half_life_s.kind != LIMIT_NONE &&
	    !slurm_qos_has(limit->qos, "NoDecay")) {
		return "What has been spent may count for less as time passes, and the job may "
		       "start then.";
	}
	return NULL;
}

/* Whether LIMIT keeps a job with ALLOCATION from starting, however long it waits. */
static bool always_exceeds(const struct part_test *test, const struct effective_limit *limit,
			   const struct allocation *allocation)
{
	return test_limit(test, limit, allocation, renewal_of(test, limit) != NULL).kind ==
	       LIMIT_EXCEEDED;
}

/*
 * Slurm says Resources only of a job whose request has passed the limits (select_nodes). If that
 * request breaks LIMIT, then it was raised a moment ago or has been waived for the job.
 */
static bool slurm_has_passed(const struct part_test *test, const struct effective_limit *limit)
{
	struct pending_candidates bare = test->nodes;

	if (test->has_alternatives || !text_equal(test->job->reason, "Resources")) {
		return false;
	}
	bare.count = 0;
	bare.job.cpus_per_gpu = 0;
	bare.job.one_thread_per_core = false;

	struct allocation asked = slurm_min_allocation(&bare, bare.job.min_nodes, NULL);

	return limit->limit.scope != SCOPE_JOB_MIN && always_exceeds(test, limit, &asked);
}

/* Slurm turns percentages into counts once, by the nodes that there were then. */
static bool may_be_miscounted(const struct part_test *test, const struct effective_limit *limit)
{
	const char *reason = text_or(test->job->reason, "");

	return slurm_qos_has(limit->qos, "Relative") && !text_after(reason, "QOS") &&
	       !text_after(reason, "Max");
}

static void check_limit(struct part_test *test, const struct effective_limit *limit,
			const struct allocation *allocation)
{
	struct limit_result outcome = test_limit(test, limit, allocation, false);

	if (outcome.kind != LIMIT_EXCEEDED) {
		return;
	}
	bool is_lasting = always_exceeds(test, limit, allocation);

	if (is_lasting && text_equal(limit->limit.resource, RESOURCE_WALL)) {
		queued_report_too_long(test, limit, outcome);
		return;
	}
	effective_limit_report(&test->report, limit, outcome);
	if (!is_lasting) {
		doubt_last_finding(test, renewal_of(test, limit));
	} else if (slurm_has_passed(test, limit)) {
		doubt_last_finding(
			test, "Slurm's reason shows that it does not apply that limit to the job.");
	} else if (may_be_miscounted(test, limit)) {
		doubt_last_finding(test, "Slurm has not yet given that as its reason.");
	} else {
		report_raise(&test->report, VERDICT_NEVER_STARTS);
	}
}

/* The allocation that does best by LIMIT. False if that is not known. */
static bool best_case(const struct part_test *test, const struct effective_limit *limit,
		      int64_t min_nodes, const struct pending_nodes *included,
		      struct allocation *best)
{
	const struct pending_candidates *nodes = &test->nodes;

	if (limit->limit.scope == SCOPE_JOB_MIN) {
		*best = slurm_max_allocation(nodes);
		return nodes->nodes_known && !strpbrk(limit->limit.resource, ":/");
	}
	*best = slurm_min_allocation(
		nodes, limit->limit.scope == SCOPE_NODE ? slurm_max_nodes(nodes) : min_nodes,
		included);
	return true;
}

/* A limit that the job breaks whenever it has a node of SET, or NULL; *BEST is then what it has. */
static const struct effective_limit *limit_against(const struct part_test *test,
						   const struct pending_nodes *set,
						   int64_t min_nodes, struct allocation *best)
{
	for (size_t i = 0; i < test->limits.count; i++) {
		const struct effective_limit *limit = &test->limits.items[i];

		if (!effective_limit_ignores_size(limit) && limit->limit.scope != SCOPE_JOB_MIN &&
		    best_case(test, limit, min_nodes, set, best) &&
		    always_exceeds(test, limit, best)) {
			return limit;
		}
	}
	return NULL;
}

/* Each kind of node may break a different limit, or those that break none may be too few. */
static void check_each_node_set(struct part_test *test, int64_t min_nodes)
{
	struct pending_candidates *nodes = &test->nodes;
	const struct effective_limit *cause = NULL;
	struct allocation best, shown;

	for (size_t i = 0; min_nodes && i < nodes->count;) {
		const struct effective_limit *limit =
			limit_against(test, &nodes->sets[i], min_nodes, &best);

		if (!limit) {
			i++;
			continue;
		}
		cause = limit;
		shown = best;
		nodes->sets[i] = nodes->sets[--nodes->count];
		min_nodes = slurm_min_nodes(nodes);
		i = 0;
	}
	if (cause && !min_nodes) {
		check_limit(test, cause, &shown);
	}
}

/* Slurm spreads a job over no more nodes than its limits allow (get_node_cnts). */
static void cap_nodes(struct part_test *test)
{
	struct limit max = test->assoc.queue->max_nodes;
	int64_t *max_nodes = &test->nodes.max_nodes;

	if (max.kind == LIMIT_SET && !slurm_qos_has(test->assoc.qos, "PartitionMaxNodes")) {
		*max_nodes = min64(*max_nodes, max.value);
	}
	for (size_t i = 0; i < test->limits.count; i++) {
		const struct tres_limit *tres = &test->limits.items[i].limit;

		if (text_equal(tres->resource, RESOURCE_NODE) &&
		    (tres->scope == SCOPE_JOB || tres->scope == SCOPE_USER)) {
			*max_nodes = min64(*max_nodes, tres->value);
		}
	}
}

void queued_check_limits(struct part_test *test, int64_t min_nodes)
{
	struct allocation best;

	cap_nodes(test);
	test->nodes.max_nodes = max64(test->nodes.max_nodes, min_nodes);
	for (size_t i = 0; i < test->limits.count; i++) {
		if (best_case(test, &test->limits.items[i], min_nodes, NULL, &best)) {
			check_limit(test, &test->limits.items[i], &best);
		}
	}
	if (test->report.result.verdict != VERDICT_NEVER_STARTS &&
	    test->nodes.count <= MAX_SETS_TRIED) {
		check_each_node_set(test, min_nodes);
	}
}

struct effective_limits queued_limits(const struct job_assoc *assoc, struct arena *arena)
{
	struct effective_limits all = slurm_effective_limits(assoc, arena), kept = {0};

	/* A limit that was not worked out could override any other. */
	for (size_t i = 0; !all.unread && i < all.count; i++) {
		const struct effective_limit *limit = &all.items[i];
		if (!text_equal(limit->limit.resource, RESOURCE_QUEUED)) {
			*ARENA_PUSH(arena, kept.items, kept.count) = *limit;
		}
	}
	return kept;
}
