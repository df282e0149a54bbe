/* cancel, hold, release, requeue and change, which differ only in their action. */
#include "base/text.h"
#include "cli/job_command.h"
#include "run/signals.h"
#include "session/job_ops.h"

#include <string.h>

#define CHOICE_OPTIONS \
	{"all", 'a', NULL, "all of your jobs in the queue"}, \
		{"filter", 0, "TERMS", \
		 "your jobs that match, such as 'state:pending name:sweep'"}, \
		YES_OPTION

static const struct option_spec options[] = {CHOICE_OPTIONS, {0}};
static const struct option_spec change_options[] = {
	{"time", 't', "TIME", "the time limit, as 2h or 1-12:00:00"},
	{"queue|partition", 'p', "NAME", "the queue"},
	{"account", 'A', "NAME", "the account"},
	{"qos", 'q', "NAME", "the QOS"},
	CHOICE_OPTIONS,
	{0},
};

static enum exit_code act(struct invocation *call, const struct action *action)
{
	struct job_selection selection = {.ids = call->operands,
					  .filter = option_value(call, "filter"),
					  .use = FILTER_TO_ACT};
	struct bulk_action bulk;

	if ((option_value(call, "all") || selection.filter) == (call->operands.count > 0)) {
		return usage_error(call, "%s needs either the ids of jobs, or --all or --filter",
				   call->command->name);
	}
	/* Every --filter must match. An empty one, as from an unset variable, would match all. */
	if (selection.filter) {
		struct words filters = option_values(call, "filter");

		for (size_t i = 0; i < filters.count; i++) {
			if (!filters.items[i][strspn(filters.items[i], " \t\r\n")]) {
				return usage_error(
					call, "--filter is empty; --all is for all of your jobs");
			}
		}
		selection.filter = words_join(&call->arena, filters, " ");
	}
	if (!operands_are_ids(call)) {
		return EXIT_USAGE;
	}
	bulk_init(&bulk, action);
	bulk_select(&bulk, &selection);

	enum exit_code code = send_bulk(call, &bulk);

	if (call->json && bulk.stage == BULK_OVER && !bulk.error_text) {
		json_print(call, "action", bulk_json(&bulk, &call->arena));
	}
	bulk_fini(&bulk);
	fflush(stdout);
	signals_die_if_asked();
	return code;
}

static enum exit_code run(struct invocation *call)
{
	const struct command *const by_kind[] = {[ACTION_CANCEL] = &cancel_command,
						 [ACTION_HOLD] = &hold_command,
						 [ACTION_RELEASE] = &release_command,
						 [ACTION_REQUEUE] = &requeue_command};
	struct action action = {0};

	while (by_kind[action.kind] != call->command) {
		action.kind++;
	}
	return act(call, &action);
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
		if (option_value(call, parts[i].option) &&
		    !cluster_can_change(call->cluster, &parts[i].alone)) {
			return usage_error(call,
					   "--%s: berth cannot change this for a queued job on %s",
					   parts[i].option, title);
		}
	}
	return usage_error(call, "%s cannot change these together; change one at a time", title);
}

static enum exit_code run_change(struct invocation *call)
{
	struct request change = {.queue = option_value(call, "queue"),
				 .account = option_value(call, "account"),
				 .qos = option_value(call, "qos")};
	static const char *const names[] = {"queue", "account", "qos"};
	struct error err;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (text_equal(option_value(call, names[i]), "")) {
			return usage_error(call, "--%s is empty", names[i]);
		}
	}
	if (option_value(call, "time") &&
	    !parse_duration(option_value(call, "time"), &change.wall_s, &err)) {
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
	.max_operands = SIZE_MAX,
	.options = options,
	.run = run,
};

const struct command hold_command = {
	.name = "hold",
	.operands = "JOB...",
	.summary = "keep waiting jobs from starting",
	.about = "Holds waiting jobs until they are released. On HTCondor it also stops running "
		 "ones, and asks first.",
	.examples = "berth hold 4112\tone job, or the waiting tasks of an array",
	.max_operands = SIZE_MAX,
	.options = options,
	.run = run,
};

const struct command release_command = {
	.name = "release",
	.operands = "JOB...",
	.summary = "let held jobs start",
	.about = "Releases jobs that are held.",
	.examples = "berth release --all\tevery job of yours that is held",
	.max_operands = SIZE_MAX,
	.options = options,
	.run = run,
};

const struct command requeue_command = {
	.name = "requeue",
	.operands = "JOB...",
	.summary = "stop running jobs, and queue them again",
	.about = "Puts jobs back in the queue, to run from the start. On a terminal it asks first.",
	.examples = "berth requeue 4107\trestart it from the beginning",
	.max_operands = SIZE_MAX,
	.options = options,
	.run = run,
};

const struct command change_command = {
	.name = "change",
	.operands = "JOB...",
	.summary = "change the time limit, account and more of queued jobs",
	.about = "Changes jobs that are in the queue. Most sites let you lower a running job's "
		 "time limit, but not raise it. Where that could lose work, it asks first.",
	.examples = "berth change 4112 --time 2h\ta new time limit",
	.max_operands = SIZE_MAX,
	.options = change_options,
	.run = run_change,
};
