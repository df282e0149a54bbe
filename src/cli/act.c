/* cancel, hold, release, requeue and change, which differ only in their action. */
#include "base/text.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "cluster/job/ops.h"
#include "cluster/job/stuck.h"
#include "cluster/jobs.h"
#include "run/signals.h"

#include <string.h>

enum { MOST_LISTED = 20 };

#define CHOICE_OPTIONS \
	{"all", 'a', NULL, "all of your jobs in the queue"}, \
		{"filter", 0, "TERMS", "those of them that match, as 'state:pending name:sweep'"}, \
		YES_OPTION

static const struct option_spec options[] = {CHOICE_OPTIONS, {0}};
static const struct option_spec change_options[] = {
	{"time", 't', "TIME", "the time limit, as 2h or 1-12:00:00"},
	{"queue|partition", 'p', "NAME", "the queue"},
	{"account", 'A', "NAME", "the account"},
	{"qos", 'q', "NAME", "the class of service, if the scheduler has them"},
	CHOICE_OPTIONS,
	{0},
};

static bool is_new(struct invocation *call, struct map *added, const char *id)
{
	size_t before = added->count;

	map_enter(added, &call->arena, id)->value = added;
	return added->count > before;
}

/* Each job once, though it is named both by itself and by its array. */
static void add_named(struct invocation *call, struct batch *batch)
{
	struct facts facts = cluster_facts(call->cluster);
	struct map added = {0};

	for (size_t i = 0; i < call->operands.count; i++) {
		const char *id = call->operands.items[i];
		struct job_set jobs = lookup_in(facts.my_jobs, id, &call->arena), fresh = {0};

		/* One task of many that wait together is for the scheduler to pick out. */
		if (!jobs.count || !lookup_names(jobs.items[0], id)) {
			if (!(jobs.count && map_find(&added, jobs.items[0]->id)) &&
			    is_new(call, &added, id)) {
				batch_add_id(batch, id);
			}
			continue;
		}
		for (size_t j = 0; j < jobs.count; j++) {
			if (is_new(call, &added, jobs.items[j]->id)) {
				job_set_add(&fresh, &call->arena, jobs.items[j]);
			}
		}
		batch_add_jobs(batch, &facts, fresh);
	}
}

static enum exit_code add_matching(struct invocation *call, struct batch *batch)
{
	fetch_quietly(call, stuck_sources(call->cluster));

	struct facts facts = cluster_facts(call->cluster);
	struct job_rows rows =
		jobs_choose(call->cluster, &(struct job_choice){.filter = option(call, "filter")},
			    &call->arena);

	if (rows.complaint) {
		return usage_error(call, "%s", rows.complaint);
	}
	batch_add_jobs(batch, &facts, rows.jobs);
	return report_sources(call, EXIT_WELL);
}

/* A script that names its jobs has said what it means. */
static enum exit_code ask(struct invocation *call, const struct batch *batch)
{
	if (!batch_is_destructive(batch) || !batch_tasks(batch) || option(call, "yes") ||
	    (!can_ask() && call->operands.count)) {
		return EXIT_WELL;
	}
	struct words lines = batch_preview(batch, MOST_LISTED, &call->arena);

	for (size_t i = 0; i < lines.count; i++) {
		say(stderr, TONE_PLAIN, "  %s", lines.items[i]);
	}
	if (!can_ask()) {
		return usage_error(call, "%s There is no terminal to ask on; add --yes",
				   batch_question(batch, &call->arena));
	}
	if (!confirm(batch_question(batch, &call->arena))) {
		complain("nothing was done");
		return EXIT_BAD_NEWS;
	}
	return EXIT_WELL;
}

static enum exit_code act(struct invocation *call, const struct action *action)
{
	const char *filter = option(call, "filter");
	bool matching = option(call, "all") || filter;
	enum exit_code code = EXIT_WELL;
	struct batch batch;

	if (matching == (call->operands.count > 0)) {
		return usage_error(call, "%s needs either the ids of jobs, or --all or --filter",
				   call->command->name);
	}
	/* As from a variable that is not set: it would match every job. */
	if (filter && !filter[strspn(filter, " \t")]) {
		return usage_error(call, "--filter is empty; --all is for all of your jobs");
	}
	if (!operands_are_ids(call)) {
		return EXIT_USAGE;
	}
	fetch_my_jobs(call);
	batch_init(&batch, action);
	if (matching) {
		code = add_matching(call, &batch);
	} else {
		add_named(call, &batch);
	}
	code = code ? code : ask(call, &batch);
	if (code == EXIT_WELL) {
		code = send_batch(call, &batch);
		if (call->json) {
			report_begin(call);
			report_member("action", batch_json(&batch, &call->arena));
			report_end();
		}
	}
	batch_fini(&batch);
	fflush(stdout);
	signals_die_if_asked();
	return code;
}

static enum exit_code run(struct invocation *call)
{
	const struct command *command = call->command;

	return act(call, &(struct action){.kind = command == &cancel_command	? ACTION_CANCEL
						  : command == &hold_command	? ACTION_HOLD
						  : command == &release_command ? ACTION_RELEASE
										: ACTION_REQUEUE});
}

static enum exit_code refuse_change(struct invocation *call, const struct request *change)
{
	const char *title = cluster_adapter(call->cluster)->title;
	const struct {
		const char *option;
		struct request alone;
	} parts[] = {
		{"time", {.wall_s = change->wall_s}},
		{"queue", {.queue = change->queue}},
		{"account", {.account = change->account}},
		{"qos", {.qos = change->qos}},
	};

	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		if (option(call, parts[i].option) &&
		    !cluster_can_change(call->cluster, &parts[i].alone)) {
			return usage_error(
				call, "--%s: berth cannot change that of a queued job here, on %s",
				parts[i].option, title);
		}
	}
	return usage_error(call, "%s cannot change these together; change one at a time", title);
}

static enum exit_code run_change(struct invocation *call)
{
	struct request change = {.queue = text_or(option(call, "queue"), NULL),
				 .account = text_or(option(call, "account"), NULL),
				 .qos = text_or(option(call, "qos"), NULL)};
	struct error err;

	if (option(call, "time") && !parse_duration(option(call, "time"), &change.wall_s, &err)) {
		return usage_error(call, "--time: %s", err.text);
	}
	if (change.wall_s <= 0 && !change.queue && !change.account && !change.qos) {
		return usage_error(call, "say what to change, as with --time 2h");
	}
	if (cluster_adapter(call->cluster) && !cluster_can_change(call->cluster, &change)) {
		return refuse_change(call, &change);
	}
	return act(call, &(struct action){.kind = ACTION_CHANGE, .change = &change});
}

const struct command cancel_command = {
	.name = "cancel",
	.operands = "JOB...",
	.summary = "cancel jobs",
	.about = "Cancels jobs, arrays or tasks. On a terminal it lists them and asks first.",
	.examples = "berth cancel 4107 4112_3\ta job, and one task of an array\n"
		    "berth cancel --filter state:stuck\tall that can never start",
	.most_operands = SIZE_MAX,
	.options = options,
	.run = run,
};

const struct command hold_command = {
	.name = "hold",
	.operands = "JOB...",
	.summary = "keep waiting jobs from starting",
	.about = "Holds waiting jobs until they are released.",
	.examples = "berth hold 4112\tone job, or the waiting tasks of an array",
	.most_operands = SIZE_MAX,
	.options = options,
	.run = run,
};

const struct command release_command = {
	.name = "release",
	.operands = "JOB...",
	.summary = "let held jobs start",
	.about = "Releases jobs that are held.",
	.examples = "berth release --all\tevery job of yours that is held",
	.most_operands = SIZE_MAX,
	.options = options,
	.run = run,
};

const struct command requeue_command = {
	.name = "requeue",
	.operands = "JOB...",
	.summary = "stop running jobs, and queue them again",
	.about = "Puts jobs back in the queue, to run from the start. On a terminal it asks first.",
	.examples = "berth requeue 4107\tstart it over",
	.most_operands = SIZE_MAX,
	.options = options,
	.run = run,
};

const struct command change_command = {
	.name = "change",
	.operands = "JOB...",
	.summary = "change queued jobs' time limit, queue or account",
	.about = "Changes jobs that are in the queue. Most sites let you lower a running job's "
		 "time limit, but not raise it.",
	.examples = "berth change 4112 --time 2h\ta new time limit",
	.most_operands = SIZE_MAX,
	.options = change_options,
	.run = run_change,
};
