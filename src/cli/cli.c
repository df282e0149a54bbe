#include "cli/cli.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "run/linger.h"
#include "run/signals.h"
#include "session/polling_floor.h"
#include "session/status_cache.h"
#include "session/transport.h"
#include "site/config.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

void fetch_within(struct invocation *call, unsigned sources, int64_t patience_ms)
{
	call->fetched |= sources;
	cluster_fetch(call->cluster, sources, patience_ms);
	signals_die_if_asked();
}

void fetch_sources(struct invocation *call, unsigned sources)
{
	fetch_within(call, sources, INT32_MAX);
}

struct source_status *fetched_statuses(struct invocation *call, size_t *count)
{
	struct source_status *statuses = NULL;

	*count = 0;
	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		struct source_status status = cluster_source_status(call->cluster, source);

		if (call->fetched & WANT(source) && !status.unused) {
			*ARENA_PUSH(&call->arena, statuses, *count) = status;
		}
	}
	for (size_t i = 0;
	     call->fetched & WANT(SOURCE_STORAGE) && i < cluster_place_count(call->cluster); i++) {
		*ARENA_PUSH(&call->arena, statuses, *count) =
			cluster_place(call->cluster, i).status;
	}
	return statuses;
}

bool has_stale_facts(struct invocation *call)
{
	size_t count;
	const struct source_status *statuses = fetched_statuses(call, &count);

	for (size_t i = 0; i < count; i++) {
		if (statuses[i].error && statuses[i].has_data) {
			return true;
		}
	}
	return false;
}

static const char *source_title(struct invocation *call, struct source_status status)
{
	if (status.source == SOURCE_QUEUES) {
		return arena_printf(&call->arena, "%ss", cluster_queue_word(call->cluster));
	}
	return text_or(source_specs[status.source].title, status.name);
}

/* Several sources often fail for one cause, which is then given once. */
static void report_failures(struct invocation *call, const struct source_status *statuses,
			    size_t count)
{
	struct words causes = {0};

	for (size_t i = 0; i < count; i++) {
		const char *error = statuses[i].error;
		const char *cause = error ? arena_strcut(&call->arena, error, "(") : NULL;

		if (error && !words_contain(causes, cause)) {
			words_add(&causes, &call->arena, cause);
			output_error("%s%s",
				     text_after(statuses[i].name, "storage-")
					     ? arena_printf(&call->arena, "%s: ", statuses[i].name)
					     : "",
				     error);
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (statuses[i].error && statuses[i].has_data) {
			output_error("stale: showing %s from %s ago",
				     source_title(call, statuses[i]),
				     format_age(statuses[i].age_s).text);
		}
	}
	if (causes.count && cluster_scheduler_error(call->cluster) &&
	    !cluster_transport(call->cluster)) {
		output_error("'berth --demo' shows what berth does, on a recorded cluster");
	}
}

/* Lists of jobs and nodes go out of date within a floor; limits and settings hardly do. */
static void report_age(struct invocation *call)
{
	static const enum source lists[] = {SOURCE_MY_JOBS, SOURCE_ALL_JOBS, SOURCE_HISTORY,
					    SOURCE_NODES};

	for (size_t i = 0; i < COUNT_OF(lists) && !option_value(call, "brief"); i++) {
		struct source_status status = cluster_source_status(call->cluster, lists[i]);
		int64_t left_s = cluster_floor_left_s(call->cluster, lists[i]);

		if (call->fetched & WANT(lists[i]) && left_s) {
			output_line(stderr, TONE_MUTED,
				    "berth: showing %s from %s ago; the site allows the next query "
				    "in %s",
				    source_title(call, status), format_age(status.age_s).text,
				    format_age(left_s).text);
			return;
		}
	}
}

enum exit_code print_source_errors(struct invocation *call, enum exit_code code)
{
	size_t count;
	const struct source_status *statuses = fetched_statuses(call, &count);

	fflush(stdout);
	report_failures(call, statuses, count);
	report_age(call);
	call->optional |= cluster_lacks_usage(call->cluster) ? WANT(SOURCE_USAGE) : 0;
	for (size_t i = 0; i < count; i++) {
		if (statuses[i].caveat) {
			output_error("%s: %s", statuses[i].name, statuses[i].caveat);
		}
		if (statuses[i].bad_records) {
			output_error(
				"%s: skipped %s that could not be read", statuses[i].name,
				format_counted((int64_t)statuses[i].bad_records, "record").text);
		}
		if ((statuses[i].error || statuses[i].caveat) && code != EXIT_USAGE &&
		    !(call->optional & WANT(statuses[i].source))) {
			code = EXIT_UNKNOWN;
		}
	}
	return code;
}

enum exit_code open_dashboard(struct invocation *call, struct dashboard_options order)
{
	order.cluster = call->cluster_options;
	order.theme = option_value(call, "theme");
	order.or_demo = option_value(call, "or-demo") != NULL;
	struct error exit_message = {""};
	struct config config;

	order.config = &config.doc;
	int code = config_load(&config, &call->arena, &exit_message)
			   ? call->dashboard(&order, &exit_message)
			   : EXIT_USAGE;

	if (exit_message.text[0]) {
		output_error("%s", exit_message.text);
	}
	signals_die_if_asked();
	return (enum exit_code)code;
}

static void say_origin(const struct cluster *cluster)
{
	if (cluster_is_recorded(cluster)) {
		output_line(stderr, TONE_MUTED,
			    "berth: %s: these figures are from a recording of %s",
			    cluster_mode_name(cluster),
			    format_time(cluster_facts(cluster).now_s, 0).text);
	} else if (cluster_mode(cluster) == CLUSTER_OFFLINE) {
		output_line(stderr, TONE_MUTED, "berth: offline: using only what %s publishes",
			    cluster_profile(cluster)->name);
	}
}

static enum exit_code run_command(struct invocation *call)
{
	const struct command *command = call->command;
	bool takes_rest = command == &new_command || command == &submit_command ||
			  (command == &resubmit_command && call->operands.count);

	if (!takes_rest) { /* "--" only ends options */
		words_add_all(&call->operands, &call->arena, call->rest);
		call->rest.count = 0;
	}
	if (call->operands.count < command->min_operands) {
		return usage_error(call, "%s needs %s", command->name, command->operands);
	}
	if (call->operands.count > command->max_operands) {
		return usage_error(call, "%s does not take '%s'", command->name,
				   call->operands.items[command->max_operands]);
	}
	if (!open_cluster(call)) {
		return EXIT_USAGE;
	}
	if (option_value(call, "or-demo")) {
		cluster_fetch(call->cluster, WANT(SOURCE_SETTINGS), INT32_MAX);
		call->cluster_options.demo =
			call->cluster_options.demo || cluster_scheduler_error(call->cluster);
		if (!open_cluster(call)) {
			return EXIT_USAGE;
		}
	}
	/* These two are run again and again, and wait only so long for what is slow. */
	if ((command == &status_command || command == &check_command) &&
	    cluster_mode(call->cluster) == CLUSTER_LIVE && cluster_is_here(call->cluster) &&
	    linger_prepare()) {
		cluster_allow_lingering(call->cluster);
	}
	if (!call->json && !option_value(call, "brief") && !command->ignores_profile) {
		say_origin(call->cluster);
	}
	return run_on_clusters(call);
}

static bool choose_origin(struct invocation *call)
{
	struct cluster_options *options = &call->cluster_options;
	const char *name = option_value(call, "cluster");
	int local_count = options->demo + options->offline + (options->replay != NULL);
	int remote_count = (options->address.ssh != NULL) + (options->address.rest != NULL);
	struct error err;

	if (local_count + remote_count > 1) {
		return usage_failure(
			call, "give only one of --demo, --replay, --offline, --ssh and --rest");
	}
	if (local_count && name) {
		return usage_failure(call,
				     "--cluster cannot go with --demo, --replay or --offline");
	}
	return !name || cluster_choose(options, name, &call->arena, &err) ||
	       output_failure(false, "%s", err.text);
}

static enum exit_code run(struct invocation *call, int argc, char **argv)
{
	struct error err;

	if (!arguments_parse(call, argc, argv, &err)) {
		return usage_error(call, "%s", err.text);
	}
	call->json = option_value(call, "json") != NULL;
	call->cluster_options = (struct cluster_options){
		.address = {.ssh = option_value(call, "ssh"), .rest = option_value(call, "rest")},
		.site = option_value(call, "site"),
		.offline = option_value(call, "offline") != NULL,
		.lenient = call->command && call->command->ignores_profile,
		.demo = option_value(call, "demo") != NULL,
		.replay = option_value(call, "replay"),
		.fresh = option_value(call, "fresh") || call->command == &doctor_command ||
			 call->command == &record_command,
	};
	if (option_value(call, "help")) {
		help_print(call);
		return EXIT_OK;
	}
	if (option_value(call, "version")) {
		output_line(stdout, TONE_PLAIN, "berth %s", BERTH_VERSION);
		return EXIT_OK;
	}
	if (!choose_origin(call)) {
		return EXIT_USAGE;
	}
	if (!call->command && !call->json && output_is_interactive()) {
		return open_dashboard(call, (struct dashboard_options){0});
	}
	if (!call->command) {
		call->command = &status_command;
	}
	return run_command(call);
}

/* NULL unless it is the one that a prompt asks. */
static const char *cacheable_question(int argc, char **argv)
{
	if (argc != 3 || !text_equal(argv[1], "status") ||
	    (!text_equal(argv[2], "--brief") && !text_equal(argv[2], "-b"))) {
		return NULL;
	}
	return isatty(STDOUT_FILENO) ? "brief, on a terminal" : "brief";
}

static enum exit_code answer(struct invocation *call, int argc, char **argv)
{
	const char *question = cacheable_question(argc, argv);
	SCOPED(buf_fini) struct buf text = {0};
	int code = question ? status_cache_load(question, &text) : -1;

	if (code >= 0) {
		fputs(buf_text(&text), stdout);
	} else {
		output_init();
		output_copy(question ? &text : NULL);
		code = (int)run(call, argc, argv);
		output_copy(NULL);
		if (question && code <= EXIT_PROBLEM && !output_has_errors()) {
			status_cache_store(call->cluster, call->fetched, question, buf_text(&text),
					   code);
		}
	}
	return (enum exit_code)code;
}

int cli_main(int argc, char **argv, dashboard_main *dashboard)
{
	struct invocation call = {.dashboard = dashboard, .started_ms = clock_steady_ms()};
	enum exit_code code = answer(&call, argc, argv);

	if (fflush(stdout) != 0 || ferror(stdout)) {
		output_error("cannot write the output: %s", strerror(errno));
		code = EXIT_USAGE;
	}
	if (call.cluster && cluster_has_unfinished(call.cluster)) {
		linger_begin((int)code);
		cluster_finish_queries(call.cluster);
	}
	cluster_close(call.cluster);
	arena_fini(&call.arena);
	return (int)code;
}
