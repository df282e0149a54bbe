#include "check/effective_limit.h"

#include "base/text.h"

static bool is(const struct effective_limit *limit, const char *resource)
{
	return text_equal(limit->limit.resource, resource);
}

bool scope_is_shared(enum scope scope)
{
	return scope >= SCOPE_USER && scope != SCOPE_JOB_MINUTES;
}

bool effective_limit_ignores_size(const struct effective_limit *limit)
{
	return is(limit, RESOURCE_WALL) || is(limit, RESOURCE_RUNNING) ||
	       is(limit, RESOURCE_QUEUED);
}

static int64_t amount_counted(const struct effective_limit *limit, const struct limit_input *input)
{
	if (is(limit, RESOURCE_WALL)) {
		return input->wall_s;
	}
	if (effective_limit_ignores_size(limit)) {
		return is(limit, RESOURCE_QUEUED) ? input->jobs : 1;
	}
	int64_t amount = allocation_amount(input->allocation, limit->limit.resource);

	if (limit->limit.scope == SCOPE_NODE) {
		int64_t unit = is(limit, RESOURCE_MEMORY) ? MIB : 1;

		return amount / unit / max64(input->allocation->nodes, 1) * unit;
	}
	if (limit->limit.scope >= SCOPE_JOB_MINUTES) {
		return amount_multiply(
			amount, input->wall_s == INT64_MAX ? INT64_MAX : input->wall_s / MINUTE_S);
	}
	return amount;
}

static int64_t reserved_of(const struct effective_limit *limit)
{
	return is(limit, RESOURCE_WALL) ? 0 : max64(limit->reserved, 0);
}

static enum limit_state test_budget(const struct effective_limit *limit,
				    const struct limit_input *input, struct limit_result *outcome)
{
	int64_t used = input->alone ? 0 : limit->used;
	int64_t reserved = input->alone ? 0 : reserved_of(limit);

	if (outcome->asked == 0) {
		return LIMIT_WITHIN;
	}
	if (!known(used)) {
		return input->prepaid && outcome->asked > outcome->allowed ? LIMIT_EXCEEDED
									   : LIMIT_BUDGET_HIDDEN;
	}
	outcome->allowed = max64(amount_subtract(outcome->allowed, used), 0);
	if (outcome->allowed == 0 || (input->prepaid && outcome->asked > outcome->allowed)) {
		return LIMIT_EXCEEDED;
	}
	if (amount_multiply(outcome->asked, input->jobs) > outcome->allowed && !input->alone) {
		outcome->asked = amount_multiply(outcome->asked, input->jobs);
		return LIMIT_BUDGET_RUNS_OUT;
	}
	if (input->prepaid && amount_add(outcome->asked, reserved) > outcome->allowed) {
		return LIMIT_MUST_WAIT;
	}
	outcome->asked = amount_multiply(outcome->asked, input->jobs);
	return reserved > 0 && amount_add(outcome->asked, reserved) > outcome->allowed
		       ? LIMIT_BUDGET_RESERVED
		       : LIMIT_WITHIN;
}

struct limit_result effective_limit_test(const struct effective_limit *limit,
					 const struct limit_input *input)
{
	struct limit_result outcome = {
		LIMIT_WITHIN, amount_add(amount_counted(limit, input), input->other_components),
		limit->limit.value};
	bool queued = is(limit, RESOURCE_QUEUED);
	int64_t used = input->alone && !queued ? 0 : limit->used;

	if (limit->limit.scope == SCOPE_GROUP_MINUTES) {
		outcome.kind = test_budget(limit, input, &outcome);
	} else if (limit->limit.scope == SCOPE_JOB_MIN) {
		outcome.kind = outcome.asked < outcome.allowed ? LIMIT_EXCEEDED : LIMIT_WITHIN;
	} else if (queued) {
		outcome.allowed = max64(outcome.allowed - max64(used, 0), 0);
		outcome.kind = outcome.asked > outcome.allowed ? LIMIT_EXCEEDED : LIMIT_WITHIN;
	} else if (outcome.asked > outcome.allowed) {
		outcome.kind = LIMIT_EXCEEDED;
	} else if (outcome.asked > 0 && !known(used)) {
		outcome.kind = LIMIT_USAGE_HIDDEN;
	} else if (outcome.asked > 0 && amount_add(outcome.asked, used) > outcome.allowed) {
		outcome.kind = LIMIT_MUST_WAIT;
	}
	return outcome;
}

enum field field_for_resource(const struct report *report, const char *resource)
{
	static const struct request nothing = {0};
	const struct request *request = report->request ? report->request : &nothing;
	bool billing = text_equal(resource, RESOURCE_BILLING);

	if (text_after(resource, RESOURCE_GPU) || (billing && request->gpus.count)) {
		return FIELD_GPUS;
	}
	if (text_equal(resource, RESOURCE_MEMORY)) {
		return FIELD_MEMORY;
	}
	if (text_equal(resource, RESOURCE_NODE)) {
		return request->nodes || !request->tasks ? FIELD_NODES : FIELD_TASKS;
	}
	if (!billing && !text_equal(resource, RESOURCE_CPU)) {
		return FIELD_NONE;
	}
	int64_t max = max64(request->cpus_per_task, 1);

	if (request->whole_nodes && request->nodes < 2) {
		return FIELD_WHOLE_NODES;
	}
	if (request->tasks > max || request->tasks_per_node > max) {
		return request->tasks ? FIELD_TASKS : FIELD_TASKS_PER_NODE;
	}
	return request->nodes > max ? FIELD_NODES : FIELD_CPUS;
}

/* AMOUNT of what LIMIT counts, in words. */
static struct label phrase(const struct effective_limit *limit, int64_t amount)
{
	const struct tres_limit *tres = &limit->limit;

	if (amount == INT64_MAX) {
		return label_printf("unlimited time");
	}
	if (is(limit, RESOURCE_WALL)) {
		return format_long_duration(amount);
	}
	if (effective_limit_ignores_size(limit)) {
		return format_counted(amount, "job");
	}
	if (tres->scope < SCOPE_JOB_MINUTES) {
		return resource_phrase(tres->resource, amount);
	}
	if (is(limit, RESOURCE_BILLING)) {
		int64_t minutes = limit->minutes_per_su ? limit->minutes_per_su : 60;

		return label_printf(
			"%s SU",
			format_su(known(amount) ? amount_multiply(amount, 1000) / minutes : amount)
				.text);
	}
	const char *unit = is(limit, RESOURCE_MEMORY) ? "memory" : tres->resource;

	if (is(limit, RESOURCE_CPU) || is(limit, RESOURCE_GPU)) {
		unit = is(limit, RESOURCE_CPU) ? "CPU" : "GPU";
	}
	return label_printf("%s %s-hours", tres_limit_format(tres, amount).text, unit);
}

static const char *scope_phrase(enum scope scope)
{
	static const char *const words[SCOPE_COUNT] = {
		[SCOPE_JOB] = "for one job",
		[SCOPE_NODE] = "on each node",
		[SCOPE_USER] = "for one user at a time",
		[SCOPE_ACCOUNT] = "for one account at a time",
		[SCOPE_GROUP] = "for all of its jobs at a time",
		[SCOPE_JOB_MINUTES] = "for one job",
		[SCOPE_USER_RUN_MINUTES] = "for one user's running jobs",
		[SCOPE_ACCOUNT_RUN_MINUTES] = "for one account's running jobs",
		[SCOPE_GROUP_RUN_MINUTES] = "for all of its running jobs",
	};

	return text_or(words[scope], "in all");
}

/* "Unspent" counts what running jobs have reserved; "left", as everywhere in berth, does not. */
static const char *budget_state(struct arena *arena, const struct effective_limit *limit,
				int64_t unspent)
{
	const struct tres_limit *tres = &limit->limit;
	int64_t reserved = reserved_of(limit);

	if (reserved && known(limit->used) && unspent == max64(tres->value - limit->used, 0)) {
		return arena_printf(
			arena,
			"%s has %s unspent of %s. Running jobs have reserved %s, so %s is left",
			tres->source, phrase(limit, unspent).text, phrase(limit, tres->value).text,
			phrase(limit, reserved).text,
			phrase(limit, max64(unspent - reserved, 0)).text);
	}
	if (unspent == tres->value) {
		return arena_printf(arena, "the whole budget of %s is %s", tres->source,
				    phrase(limit, unspent).text);
	}
	return arena_printf(arena, "%s has %s left of %s", tres->source,
			    phrase(limit, unspent).text, phrase(limit, tres->value).text);
}

static struct finding *report_budget(struct report *report, const struct effective_limit *limit,
				     struct limit_result *outcome)
{
	const char *state = budget_state(report->arena, limit, outcome->allowed);
	struct label asked = phrase(limit, outcome->asked);
	struct finding *finding;

	if (outcome->kind == LIMIT_EXCEEDED) {
		finding = report_add(report, RULE_OVER_BUDGET, FIELD_TIME,
				     "The job needs %s to start, and %s.", asked.text, state);
	} else if (outcome->kind == LIMIT_MUST_WAIT) {
		finding = report_add(report, RULE_BUDGET_RESERVED, FIELD_TIME,
				     "The job needs %s to start, and %s. It waits for them, and "
				     "starts only if they end early enough.",
				     asked.text, state);
		report->result.start = START_WAITS;
	} else {
		finding = report_add(report,
				     outcome->kind == LIMIT_BUDGET_RESERVED ? RULE_BUDGET_RESERVED
									    : RULE_BUDGET_RUNS_OUT,
				     FIELD_TIME,
				     "If it runs to its time limit, the job would use %s, and %s. "
				     "The work would stop when the budget is spent.",
				     asked.text, state);
	}
	if (finding_is(finding, RULE_BUDGET_RESERVED)) {
		outcome->allowed = max64(outcome->allowed - reserved_of(limit), 0);
	}
	finding->fix = outcome->allowed
			       ? "Ask for less time or a smaller job, or use another account."
			       : "Use another account, or ask for a larger budget.";
	return finding;
}

static struct finding *report_job_count(struct report *report, const struct effective_limit *limit,
					struct limit_result outcome)
{
	const struct tres_limit *tres = &limit->limit;
	bool queued = is(limit, RESOURCE_QUEUED);
	struct finding *finding = report_add(
		report, RULE_JOB_COUNT_LIMIT, outcome.asked > 1 ? FIELD_ARRAY : FIELD_NONE,
		"This is %s, and %s allows %s %s %s%s.", phrase(limit, outcome.asked).text,
		tres->source, format_count(tres->value).text, queued ? "in the queue" : "running",
		scope_phrase(tres->scope),
		limit->used > 0
			? label_printf(", with %s there already", format_count(limit->used).text)
				  .text
			: "");

	if (outcome.allowed) {
		finding->fix = "Submit the array in smaller pieces.";
	} else if (tres->value > 0) {
		finding->fix = "Wait until some of those jobs have ended.";
	} else {
		finding->fix = "Use another QOS or account.";
	}
	return finding;
}

static struct finding *report_size(struct report *report, const struct effective_limit *limit,
				   struct limit_result outcome)
{
	const struct tres_limit *tres = &limit->limit;
	bool min = tres->scope == SCOPE_JOB_MIN, wall = is(limit, RESOURCE_WALL);
	enum field field = wall || tres->scope >= SCOPE_JOB_MINUTES
				   ? FIELD_TIME
				   : field_for_resource(report, tres->resource);
	enum rule over = wall ? RULE_TIME_LIMIT : RULE_SIZE_LIMIT;
	struct label allowed = phrase(limit, outcome.allowed);
	struct finding *finding = report_add(
		report, min ? RULE_BELOW_MINIMUM : over, field, "The job %s %s%s, and %s %s %s %s.",
		wall ? "asks for" : "would take", phrase(limit, outcome.asked).text,
		tres->scope == SCOPE_NODE ? " per node" : "", tres->source,
		min ? "requires at least" : "allows", allowed.text,
		scope_phrase(min ? SCOPE_JOB : tres->scope));

	finding->brief =
		arena_printf(report->arena, "%s %s %s", tres->source, min ? "needs" : "allows",
			     wall ? format_duration(outcome.allowed).text : allowed.text);
	report_advise(report, finding, "Ask for at %s %s, or run it elsewhere.",
		      min ? "least" : "most", allowed.text);
	return finding;
}

void effective_limit_report(struct report *report, const struct effective_limit *limit,
			    struct limit_result outcome)
{
	const struct tres_limit *tres = &limit->limit;
	struct finding *finding = NULL;

	if (outcome.kind == LIMIT_WITHIN || outcome.kind == LIMIT_USAGE_HIDDEN) {
		return;
	}
	if (outcome.kind == LIMIT_BUDGET_HIDDEN) {
		report_unreadable(report,
				  arena_printf(report->arena, "what %s has spent of its budget",
					       tres->source));
	} else if (tres->scope == SCOPE_GROUP_MINUTES) {
		finding = report_budget(report, limit, &outcome);
	} else if (outcome.kind == LIMIT_MUST_WAIT) {
		report_wait(report, FIELD_NONE,
			    "The job waits for others to end: %s allows %s %s, with %s in use.",
			    tres->source, phrase(limit, tres->value).text,
			    scope_phrase(tres->scope), phrase(limit, limit->used).text)
			->waits_for = WAITS_FOR_LIMIT;
	} else if (is(limit, RESOURCE_QUEUED) || is(limit, RESOURCE_RUNNING)) {
		finding = report_job_count(report, limit, outcome);
	} else {
		finding = report_size(report, limit, outcome);
	}
	if (finding) {
		finding->overage = (struct overage){tres->resource, tres->scope, outcome.asked,
						    outcome.allowed, tres->source};
	}
}
