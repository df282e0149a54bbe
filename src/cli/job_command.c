#include "cli/job_command.h"

#include "base/clock.h"
#include "base/patience.h"
#include "base/text.h"
#include "cli/output.h"
#include "run/signals.h"
#include "session/job_ops.h"
#include "session/polling_floor.h"
#include "session/transport.h"

#include <unistd.h>

enum { QUIET_PATIENCE_MS = 3000, POLL_MS = 200, MAX_LISTED = 10, MAX_PREVIEWED = 20 };

enum exit_code not_an_id(struct invocation *call, const char *text)
{
	return usage_error(call, "'%s' is not a job id; 'berth jobs' and 'berth history' list them",
			   text);
}

bool operands_are_ids(struct invocation *call)
{
	for (size_t i = 0; i < call->operands.count; i++) {
		if (!lookup_is_id(call->operands.items[i])) {
			not_an_id(call, call->operands.items[i]);
			return false;
		}
	}
	return true;
}

static const char *find_plain_id(struct invocation *call, const char *unique_id)
{
	fetch_my_jobs(call);

	struct facts facts = cluster_facts(call->cluster);
	const char *id = lookup_plain_id(&facts, unique_id, &call->arena);

	if (!id) {
		fetch_sources(call, WANT(SOURCE_HISTORY));
		facts = cluster_facts(call->cluster);
		id = lookup_plain_id(&facts, unique_id, &call->arena);
	}
	return id;
}

enum exit_code replace_unique_ids(struct invocation *call)
{
	for (size_t i = 0; i < call->operands.count; i++) {
		const char *operand = call->operands.items[i];
		const char *id =
			lookup_is_unique_id(operand) ? find_plain_id(call, operand) : operand;

		if (!id) {
			return no_such_job(call, operand);
		}
		call->operands.items[i] = id;
	}
	return EXIT_OK;
}

bool can_ask(void)
{
	return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

void fetch_my_jobs(struct invocation *call)
{
	if (!(call->fetched & WANT(SOURCE_MY_JOBS))) {
		cluster_expire(call->cluster, WANT(SOURCE_MY_JOBS));
	}
	fetch_sources(call, WANT(SOURCE_MY_JOBS));
}

void fetch_quietly(struct invocation *call, unsigned sources)
{
	cluster_fetch(call->cluster, sources, patience_scale(QUIET_PATIENCE_MS));
	signals_die_if_asked();
}

void fetch_for_starts(struct invocation *call)
{
	unsigned sources = WANT_STARTS & ~call->fetched;

	/* The limits come from the same database, and have shown that it does not answer. */
	if (cluster_source_status(call->cluster, SOURCE_LIMITS).error) {
		sources &= ~WANT(SOURCE_WAITS);
	}
	/* Where the site rations queries, a look at one's own jobs must not list everyone's. */
	if (call->command == &jobs_command && cluster_profile(call->cluster)->poll_floor_s) {
		sources &= ~WANT(SOURCE_ALL_JOBS);
	}
	/* An estimate gains nothing from --fresh, which would double what a list costs. */
	cluster_allow_cache(call->cluster, sources, true);
	fetch_quietly(call, sources);
}

enum exit_code find_my_job(struct invocation *call, struct job_set *found)
{
	const char *id = call->operands.items[0];

	if (!operands_are_ids(call)) {
		return EXIT_USAGE;
	}
	fetch_my_jobs(call);

	struct facts facts = cluster_facts(call->cluster);
	struct job_set jobs = lookup_mine(&facts, id, &call->arena);
	bool is_whole = jobs.count == 1 && text_equal(jobs.items[0]->id, id);

	/* The queue forgets an array's early tasks. */
	if (!is_whole && (!jobs.count || jobs.items[0]->group)) {
		if (!jobs.count && cluster_job_ops(call->cluster)->forgets_ended_jobs) {
			cluster_expire(call->cluster, WANT(SOURCE_HISTORY)); /* it may have ended */
		}
		call->optional |= jobs.count ? WANT(SOURCE_HISTORY) : 0;
		fetch_sources(call, WANT(SOURCE_HISTORY));
		facts = cluster_facts(call->cluster);
		jobs = lookup_mine(&facts, id, &call->arena);
	}
	*found = jobs;
	return jobs.count ? EXIT_OK : no_such_job(call, id);
}

/* Only the site's polling floor allows that. */
static bool is_older_than_call(const struct invocation *call, enum source source)
{
	return cluster_floor_left_s(call->cluster, source) &&
	       cluster_source_status(call->cluster, source).age_s >=
		       (clock_steady_ms() - call->started_ms) / 1000;
}

enum exit_code no_such_job(struct invocation *call, const char *id)
{
	bool unreadable = cluster_source_status(call->cluster, SOURCE_MY_JOBS).error ||
			  cluster_source_status(call->cluster, SOURCE_HISTORY).error;

	print_source_errors(call, EXIT_OK);
	if (unreadable) {
		return output_failure(EXIT_UNKNOWN, "cannot get the state of job %s", id);
	}
	if (is_older_than_call(call, SOURCE_MY_JOBS) || is_older_than_call(call, SOURCE_HISTORY)) {
		return output_failure(
			EXIT_UNKNOWN,
			"job %s was not known then, but it may have been submitted since", id);
	}
	return output_failure(EXIT_USAGE, "you have no job %s in the queue, or in the last %d days",
			      id, HISTORY_DAYS);
}

void await_resubmit(struct invocation *call, struct resubmit *resubmit)
{
	signals_catch();
	while (!signals_quit() && !resubmit_advance(resubmit, call->cluster)) {
		children_wait(-1, POLL_MS);
	}
	task_fini(&resubmit->search.capture);
	signals_release();
	signals_die_if_asked();
}

enum exit_code verdict_exit_code(enum verdict verdict)
{
	if (verdict > VERDICT_UNKNOWN) {
		return EXIT_PROBLEM;
	}
	return verdict == VERDICT_RUNS ? EXIT_OK : EXIT_UNKNOWN;
}

void cli_sleep(int64_t duration_ms)
{
	int64_t until_ms = clock_steady_ms() + duration_ms;

	fflush(stdout);
	signals_catch();
	while (!signals_quit() && clock_steady_ms() < until_ms) {
		children_wait(-1, until_ms - clock_steady_ms());
	}
	signals_release();
	signals_die_if_asked();
}

enum exit_code run_in_front(struct invocation *call, struct words argv)
{
	struct error err;

	signals_catch();
	bool ok = cluster_run_in_front(call->cluster, argv, &err);

	signals_release();
	return ok ? EXIT_OK : output_failure(EXIT_PROBLEM, "%s", err.text);
}

static void print_bulk(struct invocation *call, const struct bulk_action *bulk)
{
	size_t listed = 0;

	for (size_t i = 0; i < bulk->commands.count; i++) {
		output_line(stderr, TONE_MUTED, "$ %s", bulk->commands.items[i]);
	}
	for (size_t i = 0; i < bulk->targets.count && listed < MAX_LISTED; i++) {
		const struct target *target = &bulk->targets.items[i];

		if (target->why && target->status < STATUS_NOT_SENT) {
			output_error("job %s: %s", target->id, target->why);
			listed++;
		}
	}
	output_line(stdout, bulk_status(bulk) ? TONE_WARNING : TONE_GOOD, "%s.",
		    bulk_summary(bulk, &call->arena));
}

/* Runs it until it has a question or has finished. */
static void advance(struct invocation *call, struct bulk_action *bulk)
{
	fflush(stdout);
	signals_catch();
	while (!bulk_advance(bulk, call->cluster)) {
		if (bulk->reading) {
			call->fetched |= bulk->reading & WANT(SOURCE_MY_JOBS);
			cluster_fetch(call->cluster, bulk->reading, INT32_MAX);
		} else {
			capture_wait_any();
		}
		if (signals_quit()) {
			bulk_abandon(bulk);
		}
	}
	signals_release();
}

/* With no terminal, ids on the command line count as consent. */
static enum exit_code ask(struct invocation *call, struct bulk_action *bulk)
{
	if (option_value(call, "yes") || (!can_ask() && call->operands.count)) {
		bulk_confirm(bulk, call->cluster, false);
		return EXIT_OK;
	}
	struct words lines = bulk_preview(bulk, MAX_PREVIEWED, &call->arena);

	for (size_t i = 0; i < lines.count; i++) {
		output_line(stderr, TONE_PLAIN, "  %s", lines.items[i]);
	}
	if (!can_ask()) {
		return usage_error(call, "%s There is no terminal to ask on; add --yes",
				   bulk_question(bulk, &call->arena));
	}
	if (!output_confirm(bulk_question(bulk, &call->arena))) {
		return output_failure(EXIT_PROBLEM, "nothing was done");
	}
	bulk_confirm(bulk, call->cluster, true);
	return EXIT_OK;
}

enum exit_code send_bulk(struct invocation *call, struct bulk_action *bulk)
{
	advance(call, bulk);
	if (bulk->targets.in_doubt) {
		output_error(
			"leaving out %s that the filter matches only in part; a pattern such as "
			"'name:exp*' matches the start of a name",
			format_counted(bulk->targets.in_doubt, "job").text);
	}
	while (bulk->stage == BULK_ASKING) {
		enum exit_code code = ask(call, bulk);

		if (code != EXIT_OK) {
			return code;
		}
		advance(call, bulk);
	}
	if (bulk->error_text) {
		signals_die_if_asked();
		return bulk->is_unread ? print_source_errors(call, EXIT_UNKNOWN)
				       : usage_error(call, "%s", bulk->error_text);
	}
	if (!call->json) {
		print_bulk(call, bulk);
	}
	enum action_status status = bulk_status(bulk);

	if (status >= STATUS_NOT_SENT) {
		return EXIT_UNKNOWN;
	}
	return status == STATUS_DONE ? EXIT_OK : EXIT_PROBLEM;
}

enum exit_code act_on_waiting(struct invocation *call, const struct action *action,
			      struct job_set jobs)
{
	struct facts facts = cluster_facts(call->cluster);
	SCOPED(bulk_fini) struct bulk_action bulk;

	bulk_init(&bulk, action);
	bulk_add_jobs(&bulk, &facts, jobs);
	enum exit_code code = send_bulk(call, &bulk);

	if (call->json) {
		json_out_member("action", bulk_json(&bulk, &call->arena));
	}
	return code;
}

json_t *bulk_json(const struct bulk_action *bulk, struct arena *arena)
{
	json_t *jobs = json_array(), *counts = json_object();

	for (size_t i = 0; i < bulk->targets.count; i++) {
		const struct target *target = &bulk->targets.items[i];

		json_array_append_new(jobs, object_of("id", text_json(target->id), "tasks",
						      amount_json(target->tasks), "outcome",
						      text_json(action_status_name(target->status)),
						      "message", text_json(target->why)));
	}
	for (enum action_status status = 0; status < STATUS_COUNT; status++) {
		json_object_set_new(counts, action_status_name(status),
				    amount_json(bulk->status_counts[status]));
	}
	return object_of("summary", text_json(bulk_summary(bulk, arena)), "counts", counts,
			 "commands", words_json(bulk->commands), "jobs", jobs);
}

json_t *with_outcome(json_t *object, const struct job *job)
{
	const struct job_detail *detail = job_detail_of(job);
	bool exited = detail->end == END_COMPLETED || detail->end == END_EXIT_CODE;

	return object_with(object, "state", text_json(job_state_name(job->state)), "outcome",
			   text_json(job_end_name(detail->end)), "outcome_text",
			   text_json(job_has_ended(job) ? job_outcome(job).text : NULL),
			   "exit_code", amount_json(exited ? detail->exit_code : UNKNOWN), "signal",
			   amount_json(detail->end == END_SIGNAL ? detail->signal : UNKNOWN));
}
