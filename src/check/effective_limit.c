#include "check/effective_limit.h"

#include "base/text.h"

static bool is(const struct effective_limit *binding, const char *resource)
{
	return text_equal(binding->bound.resource, resource);
}

bool scope_is_shared(enum scope scope)
{
	return scope >= SCOPE_USER && scope != SCOPE_JOB_MINUTES;
}

bool effective_limit_ignores_size(const struct effective_limit *binding)
{
	return is(binding, RESOURCE_WALL) || is(binding, RESOURCE_RUNNING) ||
	       is(binding, RESOURCE_QUEUED);
}

static int64_t amount_claimed(const struct effective_limit *binding,
			      const struct limit_input *claim)
{
	if (is(binding, RESOURCE_WALL)) {
		return claim->wall_s;
	}
	if (effective_limit_ignores_size(binding)) {
		return is(binding, RESOURCE_QUEUED) ? claim->jobs : 1;
	}
	int64_t amount = allocation_amount(claim->allocation, binding->bound.resource);

	if (binding->bound.scope == SCOPE_NODE) {
		int64_t unit = is(binding, RESOURCE_MEMORY) ? MIB : 1;

		return amount / unit / max64(claim->allocation->nodes, 1) * unit;
	}
	if (binding->bound.scope >= SCOPE_JOB_MINUTES) {
		return amount_multiply(
			amount, claim->wall_s == INT64_MAX ? INT64_MAX : claim->wall_s / MINUTE_S);
	}
	return amount;
}

static int64_t reserved_of(const struct effective_limit *binding)
{
	return is(binding, RESOURCE_WALL) ? 0 : max64(binding->reserved, 0);
}

static enum limit_state test_budget(const struct effective_limit *binding,
				    const struct limit_input *claim, struct limit_result *breach)
{
	int64_t used = claim->alone ? 0 : binding->used;
	int64_t reserved = claim->alone ? 0 : reserved_of(binding);

	if (breach->asked == 0) {
		return WITHIN;
	}
	if (!known(used)) {
		return claim->prepaid && breach->asked > breach->allowed ? BREACHED : BUDGET_HIDDEN;
	}
	breach->allowed = max64(amount_subtract(breach->allowed, used), 0);
	if (breach->allowed == 0 || (claim->prepaid && breach->asked > breach->allowed)) {
		return BREACHED;
	}
	if (amount_multiply(breach->asked, claim->jobs) > breach->allowed && !claim->alone) {
		breach->asked = amount_multiply(breach->asked, claim->jobs);
		return RUNS_OUT;
	}
	if (claim->prepaid && amount_add(breach->asked, reserved) > breach->allowed) {
		return MUST_WAIT;
	}
	breach->asked = amount_multiply(breach->asked, claim->jobs);
	return reserved > 0 && amount_add(breach->asked, reserved) > breach->allowed ? CROWDED
										     : WITHIN;
}

struct limit_result effective_limit_test(const struct effective_limit *binding,
					 const struct limit_input *claim)
{
	struct limit_result breach = {WITHIN,
				      amount_add(amount_claimed(binding, claim), claim->besides),
				      binding->bound.value};
	bool queued = is(binding, RESOURCE_QUEUED);
	int64_t used = claim->alone && !queued ? 0 : binding->used;

	if (binding->bound.scope == SCOPE_GROUP_MINUTES) {
		breach.kind = test_budget(binding, claim, &breach);
	} else if (binding->bound.scope == SCOPE_JOB_LEAST) {
		breach.kind = breach.asked < breach.allowed ? BREACHED : WITHIN;
	} else if (queued) {
		breach.allowed = max64(breach.allowed - max64(used, 0), 0);
		breach.kind = breach.asked > breach.allowed ? BREACHED : WITHIN;
	} else if (breach.asked > breach.allowed) {
		breach.kind = BREACHED;
	} else if (breach.asked > 0 && !known(used)) {
		breach.kind = USE_HIDDEN;
	} else if (breach.asked > 0 && amount_add(breach.asked, used) > breach.allowed) {
		breach.kind = MUST_WAIT;
	}
	return breach;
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
	int64_t most = max64(request->cpus_per_task, 1);

	if (request->whole_nodes && request->nodes < 2) {
		return FIELD_WHOLE_NODES;
	}
	if (request->tasks > most || request->tasks_per_node > most) {
		return request->tasks ? FIELD_TASKS : FIELD_TASKS_PER_NODE;
	}
	return request->nodes > most ? FIELD_NODES : FIELD_CPUS;
}

/* AMOUNT of what BINDING counts, in words. */
static struct label phrase(const struct effective_limit *binding, int64_t amount)
{
	const struct tres_limit *bound = &binding->bound;

	if (amount == INT64_MAX) {
		return label_printf("unlimited time");
	}
	if (is(binding, RESOURCE_WALL)) {
		return format_long_duration(amount);
	}
	if (effective_limit_ignores_size(binding)) {
		return format_counted(amount, "job");
	}
	if (bound->scope < SCOPE_JOB_MINUTES) {
		return resource_phrase(bound->resource, amount);
	}
	if (is(binding, RESOURCE_BILLING)) {
		int64_t minutes = binding->minutes_per_su ? binding->minutes_per_su : 60;

		return label_printf(
			"%s SU",
			format_su(known(amount) ? amount_multiply(amount, 1000) / minutes : amount)
				.text);
	}
	return label_printf("%s %s-hours", tres_limit_format(bound, amount).text,
			    is(binding, RESOURCE_CPU)	   ? "CPU"
			    : is(binding, RESOURCE_GPU)	   ? "GPU"
			    : is(binding, RESOURCE_MEMORY) ? "memory"
							   : bound->resource);
}

static const char *reach(enum scope scope)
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
static const char *budget_state(struct arena *arena, const struct effective_limit *binding,
				int64_t unspent)
{
	const struct tres_limit *bound = &binding->bound;
	int64_t reserved = reserved_of(binding);

	if (reserved && known(binding->used) && unspent == max64(bound->value - binding->used, 0)) {
		return arena_printf(
			arena,
			"%s has %s unspent of %s. Running jobs have reserved %s, so %s is left",
			bound->source, phrase(binding, unspent).text,
			phrase(binding, bound->value).text, phrase(binding, reserved).text,
			phrase(binding, max64(unspent - reserved, 0)).text);
	}
	if (unspent == bound->value) {
		return arena_printf(arena, "the whole budget of %s is %s", bound->source,
				    phrase(binding, unspent).text);
	}
	return arena_printf(arena, "%s has %s left of %s", bound->source,
			    phrase(binding, unspent).text, phrase(binding, bound->value).text);
}

static struct finding *report_budget(struct report *report, const struct effective_limit *binding,
				     struct limit_result *breach)
{
	const char *state = budget_state(report->arena, binding, breach->allowed);
	struct label asked = phrase(binding, breach->asked);
	struct finding *finding;

	if (breach->kind == BREACHED) {
		finding = report_add(report, RULE_OVER_BUDGET, FIELD_TIME,
				     "The job needs %s to start, and %s.", asked.text, state);
	} else if (breach->kind == MUST_WAIT) {
		finding = report_add(report, RULE_BUDGET_RESERVED, FIELD_TIME,
				     "The job needs %s to start, and %s. It waits for them, and "
				     "starts only if they end early enough.",
				     asked.text, state);
		report->result.start = START_WAITS;
	} else {
		finding = report_add(report,
				     breach->kind == CROWDED ? RULE_BUDGET_RESERVED
							     : RULE_BUDGET_RUNS_OUT,
				     FIELD_TIME,
				     "With all of its time the job would use %s, and %s. The work "
				     "would stop when the budget is spent.",
				     asked.text, state);
	}
	if (finding_is(finding, RULE_BUDGET_RESERVED)) {
		breach->allowed = max64(breach->allowed - reserved_of(binding), 0);
	}
	finding->fix = breach->allowed
			       ? "Ask for less time or a smaller job, or use another account."
			       : "Use another account, or have the budget raised.";
	return finding;
}

static struct finding *report_job_count(struct report *report,
					const struct effective_limit *binding,
					struct limit_result breach)
{
	const struct tres_limit *bound = &binding->bound;
	bool queued = is(binding, RESOURCE_QUEUED);
	struct finding *finding = report_add(
		report, RULE_JOB_COUNT_LIMIT, breach.asked > 1 ? FIELD_ARRAY : FIELD_NONE,
		"This is %s, and %s allows %s %s %s%s.", phrase(binding, breach.asked).text,
		bound->source, format_count(bound->value).text, queued ? "in the queue" : "running",
		reach(bound->scope),
		binding->used > 0
			? label_printf(", with %s there already", format_count(binding->used).text)
				  .text
			: "");

	finding->fix = breach.allowed	  ? "Submit the array in smaller pieces."
		       : bound->value > 0 ? "Wait until some of those jobs have ended."
					  : "Use another QOS or account.";
	return finding;
}

static struct finding *report_size(struct report *report, const struct effective_limit *binding,
				   struct limit_result breach)
{
	const struct tres_limit *bound = &binding->bound;
	bool least = bound->scope == SCOPE_JOB_LEAST, wall = is(binding, RESOURCE_WALL);
	enum field field = wall || bound->scope >= SCOPE_JOB_MINUTES
				   ? FIELD_TIME
				   : field_for_resource(report, bound->resource);
	struct label limit = phrase(binding, breach.allowed);
	struct finding *finding = report_add(
		report,
		least  ? RULE_BELOW_MINIMUM
		: wall ? RULE_TIME_LIMIT
		       : RULE_SIZE_LIMIT,
		field, "The job %s %s%s, and %s %s %s %s.", wall ? "asks for" : "would take",
		phrase(binding, breach.asked).text, bound->scope == SCOPE_NODE ? " a node" : "",
		bound->source, least ? "requires at least" : "allows", limit.text,
		reach(least ? SCOPE_JOB : bound->scope));

	finding->brief =
		arena_printf(report->arena, "%s %s %s", bound->source, least ? "needs" : "allows",
			     wall ? format_duration(breach.allowed).text : limit.text);
	report_advise(report, finding, "Ask for at %s %s, or run it elsewhere.",
		      least ? "least" : "most", limit.text);
	return finding;
}

void effective_limit_report(struct report *report, const struct effective_limit *binding,
			    struct limit_result breach)
{
	const struct tres_limit *bound = &binding->bound;
	struct finding *finding = NULL;

	if (breach.kind == WITHIN || breach.kind == USE_HIDDEN) {
		return;
	}
	if (breach.kind == BUDGET_HIDDEN) {
		report_unreadable(report,
				  arena_printf(report->arena, "what %s has spent of its budget",
					       bound->source));
	} else if (bound->scope == SCOPE_GROUP_MINUTES) {
		finding = report_budget(report, binding, &breach);
	} else if (breach.kind == MUST_WAIT) {
		report_wait(report, FIELD_NONE,
			    "The job waits for others to end: %s allows %s %s, with %s in use.",
			    bound->source, phrase(binding, bound->value).text, reach(bound->scope),
			    phrase(binding, binding->used).text);
	} else if (is(binding, RESOURCE_QUEUED) || is(binding, RESOURCE_RUNNING)) {
		finding = report_job_count(report, binding, breach);
	} else {
		finding = report_size(report, binding, breach);
	}
	if (finding) {
		finding->overage = (struct overage){bound->resource, bound->scope, breach.asked,
						    breach.allowed, bound->source};
	}
}
