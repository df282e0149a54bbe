#include "base/clock.h"
#include "base/text.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "jobs/stuck.h"

/* The records of a job that has left the queue may take a while to appear. */
enum { FIRST_PAUSE_MS = 2000, MAX_PAUSE_MS = 30000, RECORD_PATIENCE_MS = 120000 };

static const struct option_spec options[] = {
	{"start", 0, NULL, "only until they have started"},
	{"timeout", 0, "TIME", "give up after this time, such as 2h"},
	{"exit-code", 0, NULL, "exit with the job's own status"},
	{0},
};

struct waiter {
	struct invocation *call;
	struct arena arena; /* of one poll */
	struct job_set jobs;
	const char *missing;   /* an id that is nowhere to be found */
	bool is_over, trusted; /* TRUSTED: the whole queue was read */
	bool was_found, told_stuck;
	int64_t missed_ms; /* since when one has been missing; 0 if none is */
	struct error told;
};

static void collect_jobs(struct waiter *waiter)
{
	struct invocation *call = waiter->call;
	struct facts facts = cluster_facts(call->cluster);

	arena_fini(&waiter->arena);
	facts.my_jobs = stuck_mark(call->cluster, &waiter->arena);
	waiter->jobs = (struct job_set){0};
	waiter->missing = NULL;
	waiter->is_over = waiter->trusted;
	for (size_t i = 0; i < call->operands.count; i++) {
		struct job_set found = lookup_mine(&facts, call->operands.items[i], &waiter->arena);

		if (!found.count) {
			waiter->missing = call->operands.items[i];
		}
		for (size_t k = 0; k < found.count; k++) {
			const struct job *job = found.items[k];

			job_set_add(&waiter->jobs, &waiter->arena, job);
			waiter->is_over = waiter->is_over &&
					  (job_has_ended(job) || (option_value(call, "start") &&
								  job->state == JOB_RUNNING));
		}
	}
	waiter->is_over = waiter->is_over && !waiter->missing;
}

static void poll_again(struct waiter *waiter, enum source source, int64_t until_ms)
{
	cluster_expire(waiter->call->cluster, WANT(source));
	fetch_within(waiter->call, WANT(source),
		     max64(min64(until_ms - clock_steady_ms(), INT32_MAX), FIRST_PAUSE_MS));
}

/* A failed poll tells nothing, and a job has ended only once there is a record of how. */
static void poll_jobs(struct waiter *waiter, int64_t until_ms)
{
	struct cluster *cluster = waiter->call->cluster;
	bool has_array = false;

	poll_again(waiter, SOURCE_MY_JOBS, until_ms);

	struct source_status queue = cluster_source_status(cluster, SOURCE_MY_JOBS);

	waiter->trusted = queue.has_data && !queue.error && !queue.caveat;
	if (queue.error && !text_equal(queue.error, waiter->told.text)) {
		output_error("%s; still waiting", queue.error);
	}
	error_format(&waiter->told, "%s", text_or(queue.error, ""));
	collect_jobs(waiter);
	for (size_t i = 0; i < waiter->jobs.count; i++) {
		has_array = has_array || waiter->jobs.items[i]->group;
	}
	/* The queue has forgotten an array's early tasks, and one of those may have failed. */
	if (waiter->trusted && (waiter->missing || (waiter->is_over && has_array))) {
		poll_again(waiter, SOURCE_HISTORY, until_ms);
		collect_jobs(waiter);
	}
	if (!waiter->trusted || !waiter->missing) {
		waiter->missed_ms = 0;
	} else if (!waiter->missed_ms) {
		waiter->missed_ms = clock_steady_ms();
	}
	waiter->was_found = waiter->was_found || !waiter->missing;
	for (size_t i = 0; !waiter->told_stuck && i < waiter->jobs.count; i++) {
		const struct job *job = waiter->jobs.items[i];

		waiter->told_stuck = job->stuck || job_awaits_release(job);
		if (waiter->told_stuck) {
			output_error("job %s is %s, and will not start by itself; see 'berth why'",
				     job->id, job_state_word(job));
		}
	}
}

/* Within a site's floor, the queue may have been read before the job was submitted. */
static bool is_lost(const struct waiter *waiter)
{
	struct cluster *cluster = waiter->call->cluster;
	int64_t floor_ms = amount_multiply(max64(cluster_profile(cluster)->poll_floor_s, 0), 1000);

	return waiter->missed_ms &&
	       clock_steady_ms() - waiter->missed_ms >=
		       amount_add(floor_ms, waiter->was_found ? RECORD_PATIENCE_MS : 0);
}

static json_t *waited_json(const void *items, size_t index)
{
	const struct job *job = ((const struct job_set *)items)->items[index];

	return with_outcome(object_of("id", text_json(job->id), "name", text_json(job->name),
				      "nodes", text_json(job->nodes)),
			    job);
}

static int status_of(const struct invocation *call, const struct job *job)
{
	const struct job_detail *detail = job_detail_of(job);
	int64_t status = 0;

	if (detail->end == END_EXIT_CODE) {
		status = detail->exit_code;
	} else if (detail->end == END_SIGNAL) {
		status = amount_add(128, detail->signal);
	}

	if (job->state == JOB_COMPLETED ||
	    (option_value(call, "start") && (job_is_active(job) || known(job->start_s)))) {
		return EXIT_OK;
	}
	return option_value(call, "exit-code") && status > 0 && status < 256 ? (int)status
									     : EXIT_PROBLEM;
}

static enum exit_code conclude(struct waiter *waiter)
{
	struct invocation *call = waiter->call;
	int status = EXIT_OK;

	for (size_t i = 0; i < waiter->jobs.count; i++) {
		const struct job *job = waiter->jobs.items[i];

		if (!status) {
			status = status_of(call, job);
		}
		if (!call->json && waiter->is_over) {
			output_line(stdout, status_of(call, job) ? TONE_BAD : TONE_GOOD,
				    "%s (%s): %s", job->id, text_or(job->name, "no name"),
				    job_has_ended(job) ? job_outcome(job).text
						       : arena_printf(&call->arena, "running on %s",
								      text_or(job->nodes, "?")));
		}
	}
	if (call->json) {
		json_print_list(call, "jobs", waiter->trusted, waiter->jobs.count, waited_json,
				&waiter->jobs);
	}
	if (waiter->is_over) {
		return cluster_source_status(call->cluster, SOURCE_HISTORY).error && !status
			       ? print_source_errors(call, EXIT_OK)
			       : (enum exit_code)status;
	}
	if (waiter->missed_ms && !waiter->was_found) {
		return no_such_job(call, waiter->missing);
	}
	print_source_errors(call, EXIT_UNKNOWN);
	if (!waiter->missed_ms) {
		return output_failure(EXIT_UNKNOWN, "gave up waiting");
	}
	return output_failure(EXIT_UNKNOWN,
			      "job %s has left the queue, and there is no record of how it ended",
			      waiter->missing);
}

static enum exit_code run(struct invocation *call)
{
	struct waiter waiter = {.call = call};
	int64_t timeout_s = INT64_MAX;
	struct error err;

	if (option_value(call, "timeout") &&
	    !parse_duration(option_value(call, "timeout"), &timeout_s, &err)) {
		return usage_error(call, "--timeout: %s", err.text);
	}
	if (!operands_are_ids(call)) {
		return EXIT_USAGE;
	}
	int64_t until_ms = amount_add(call->started_ms, amount_multiply(timeout_s, 1000));

	for (int64_t pause_ms = FIRST_PAUSE_MS;; pause_ms = min64(pause_ms * 5 / 4, MAX_PAUSE_MS)) {
		poll_jobs(&waiter, until_ms);
		if (waiter.is_over || is_lost(&waiter) || clock_steady_ms() >= until_ms ||
		    cluster_mode(call->cluster) != CLUSTER_LIVE ||
		    cluster_scheduler_error(call->cluster)) {
			break;
		}
		cli_sleep(min64(pause_ms, until_ms - clock_steady_ms()));
	}
	enum exit_code code = conclude(&waiter);

	arena_fini(&waiter.arena);
	return code;
}

const struct command wait_command = {
	.name = "wait",
	.operands = "JOB...",
	.summary = "wait for jobs to end, and exit with their outcome",
	.about = "Waits, polling slowly, even while the scheduler is down. Exits 0 if every job "
		 "completed, 1 if one did not, and 3 if the outcome is unknown.",
	.examples = "berth wait 4107 && ./plot.sh\tcontinue only if it succeeds\n"
		    "berth wait --start 4107\tuntil it has a node",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.options = options,
	.run = run,
};
