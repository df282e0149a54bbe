#include "base/text.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "jobs/failure.h"
#include "jobs/list.h"
#include "jobs/stuck.h"
#include "session/multi_cluster.h"
#include "session/polling_floor.h"

static const struct option_spec options[] = {
	{"all", 'a', NULL, "everyone's jobs"},
	{"team", 0, NULL, "the jobs of everyone in your accounts"},
	{"user", 'u', "USER", "one user's jobs"},
	{"filter", 0, "TERMS", "as in the dashboard: 'state:pending gpu'"},
	{"sort", 0, "KEY", "state, id, name, user, queue or partition, time or cpus"},
	{"reverse", 0, NULL, "sort in reverse order"},
	{0},
};

json_t *job_json(const void *jobs, size_t index)
{
	const struct job_rows *rows = jobs;
	struct job job = *rows->items[index].job;
	struct start_forecast start = {0};

	if (rows->starts_on) {
		start = start_of_job(cluster_forecaster(rows->starts_on), rows->items[index].job);
	}
	job.elapsed_s = job_elapsed_s(rows, &job);
	if (!job_is_active(&job)) { /* then it is only the scheduler's guess */
		job.start_s = UNKNOWN;
	}
	return object_with(job_members_json(&job, IN_JOBS), "start", start_json(start));
}

static bool read_choice(struct invocation *call, struct job_choice *choice)
{
	const char *order = text_or(option_value(call, "sort"), "state"),
		   *user = option_value(call, "user");
	bool others = option_value(call, "all") ||
		      (user && !text_equal(user, cluster_facts(call->cluster).user->name));

	*choice = (struct job_choice){
		.whose = others ? WHOSE_ALL : WHOSE_MINE,
		.user = user,
		.filter = option_value(call, "filter"),
		.reversed = option_value(call, "reverse") != NULL,
	};
	if (option_value(call, "team")) {
		choice->whose = WHOSE_TEAM;
	}
	if (text_equal(order, "partition")) {
		order = job_order_names[ORDER_QUEUE];
	}
	while (choice->order < ORDER_COUNT && !text_equal(job_order_names[choice->order], order)) {
		choice->order++;
	}
	if (choice->order == ORDER_COUNT) {
		struct words names = {(const char **)job_order_names, ORDER_COUNT};

		return usage_failure(call, "cannot sort by '%s'; try %s", order,
				     words_phrase(&call->arena, names, "or"));
	}
	if (option_value(call, "all") && option_value(call, "team")) {
		return usage_failure(call, "--all and --team cannot be used together");
	}
	return true;
}

/* Only the user's own list has enough fields to tell whether a job is stuck. */
static bool lists_my_pending_job(struct invocation *call, const struct job_choice *choice)
{
	struct facts facts = cluster_facts(call->cluster);

	if (choice->user && !text_equal(choice->user, facts.user->name)) {
		return false;
	}
	for (size_t i = 0; facts.all_jobs && i < facts.all_jobs->count; i++) {
		const struct job *job = facts.all_jobs->items[i];

		if (job->state == JOB_PENDING && text_equal(job->user, facts.user->name)) {
			return true;
		}
	}
	return false;
}

static const struct job_list *fetch_marked(struct invocation *call)
{
	fetch_quietly(call, WANT(SOURCE_MY_JOBS));
	if (!cluster_source_status(call->cluster, SOURCE_MY_JOBS).error) {
		fetch_quietly(call, stuck_sources(call->cluster));
	}
	return stuck_mark(call->cluster, &call->arena);
}

/*
 * The user's own jobs, to mark those that are stuck in a longer list. Reading them, the nodes and
 * the limits costs half as much as the list. So even --fresh tries the cache for these first, and
 * reads them again unless they leave the list as it is.
 */
static const struct job_list *fetch_marked_for_all(struct invocation *call)
{
	unsigned sources = WANT(SOURCE_MY_JOBS) | (WANT_RULES & ~call->fetched);

	cluster_allow_cache(call->cluster, sources, true);

	const struct job_list *mine = fetch_marked(call);

	cluster_allow_cache(call->cluster, sources, false);
	if (cluster_has_answered(call->cluster,
				 WANT(SOURCE_MY_JOBS) | stuck_sources(call->cluster)) ||
	    stuck_agrees_with_all(call->cluster, mine)) {
		return mine;
	}
	return fetch_marked(call);
}

/* A job that fails at once is gone before its owner looks. */
static void mention_failure(struct invocation *call)
{
	const struct job_list *mine = cluster_facts(call->cluster).my_jobs;
	const struct job *job = mine ? failure_latest((struct job_set){
					       (const struct job **)mine->ended, mine->ended_count})
				     : NULL;

	if (job && output_is_interactive()) {
		output_wrapf(stdout, TONE_BAD, 0,
			     "Job %s (%s) has failed: %s. 'berth why %s' explains it.", job->id,
			     text_or(job->name, "no name"), job_outcome(job).text,
			     job_id_to_type(call->cluster, job->id, &call->arena));
	}
}

static enum exit_code run(struct invocation *call)
{
	struct job_choice choice;

	if (!read_choice(call, &choice)) {
		return EXIT_USAGE;
	}
	/* Only the settings show whether other users' jobs are hidden. */
	fetch_sources(call, jobs_sources(choice.whose) |
				    (choice.whose == WHOSE_MINE ? 0 : WANT(SOURCE_SETTINGS)));
	if (choice.whose == WHOSE_MINE) {
		choice.mine = fetch_marked(call);
	} else if (lists_my_pending_job(call, &choice)) {
		choice.mine = fetch_marked_for_all(call);
	}

	const struct settings *settings = cluster_facts(call->cluster).settings;
	bool hidden = choice.whose != WHOSE_MINE && settings && settings->hides_jobs;
	struct job_rows rows = jobs_choose(call->cluster, &choice, &call->arena);
	struct table table = jobs_table(&rows);
	/* An operator still sees them, so only an empty list is in doubt. */
	bool untold = hidden && !rows.count && choice.user &&
		      !text_equal(choice.user, cluster_facts(call->cluster).user->name);

	rows.known = rows.known && !untold;
	if (rows.error_text && !rows.count) {
		return usage_error(call, "%s", rows.error_text);
	}
	if (rows.counts.waiting) {
		fetch_for_starts(call);
		rows.starts_on = call->cluster;
	}
	if (call->json) {
		json_out_begin(call);
		json_out_member("others_hidden", json_boolean(hidden));
		json_out_list("jobs", rows.known, rows.count, job_json, &rows);
		json_out_end();
	} else if (rows.count) {
		print_table(&table);
	} else if (rows.known) {
		output_line(stdout, TONE_PLAIN, "%s",
			    choice.whose == WHOSE_MINE && !choice.filter
				    ? "You have no jobs in the queue."
				    : "No jobs match.");
	}
	if (!call->json && choice.whose == WHOSE_MINE && !choice.filter) {
		mention_failure(call);
	}
	if (untold) {
		output_error("the site hides other users' jobs, so those of %s are unknown",
			     choice.user);
	} else if (hidden) {
		output_error("the site hides other users' jobs, so some may be missing");
	}
	return print_source_errors(call, untold ? EXIT_UNKNOWN : EXIT_OK);
}

const struct command jobs_command = {
	.name = "jobs",
	.summary = "the queue; your own jobs by default",
	.about = "Lists the jobs in the queue. A waiting job that can never start is shown as "
		 "stuck.",
	.examples = "berth jobs\tyour jobs\n"
		    "berth jobs --team --sort user\tyour team's, by member\n"
		    "berth jobs -a --filter 'state:run gpu'\teveryone's running GPU jobs",
	.options = options,
	.run = run,
};
