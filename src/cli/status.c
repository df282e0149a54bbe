#include "base/clock.h"
#include "base/patience.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "budget/members.h"
#include "cli/job_command.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/storage.h"
#include "jobs/list.h"
#include "jobs/stuck.h"
#include "session/transport.h"
#include "storage/disks.h"

/* A login must not hang on it. */
enum { BRIEF_PATIENCE_MS = 1000, MAX_JOB_ROWS = 8 };

static const struct option_spec options[] = {
	{"brief", 'b', NULL, "one line, within a second, for a prompt or banner"},
	{0},
};

struct status {
	struct facts facts;
	struct job_rows jobs;
	struct budget_list budgets;
	bool budgets_known;
	struct place_list places;
};

static void print_json(struct invocation *call, const struct status *status)
{
	struct job_counts counts = status->jobs.counts;

	json_out_begin(call);
	json_out_member("cluster",
			text_json(status->facts.settings ? status->facts.settings->cluster : NULL));
	json_out_member("user", text_json(status->facts.user->name));
	json_out_member("job_counts", !status->jobs.known
					      ? json_null()
					      : object_of("running", amount_json(counts.running),
							  "waiting", amount_json(counts.waiting),
							  "stuck", amount_json(counts.stuck),
							  "held", amount_json(counts.held), "other",
							  amount_json(counts.other)));
	json_out_list("jobs", status->jobs.known, status->jobs.count, job_json, &status->jobs);
	json_out_list("accounts", status->budgets_known, status->budgets.count, budget_json,
		      &status->budgets);
	json_out_list("filesystems", true, status->places.count, place_json, &status->places);
	json_out_end();
}

static const char *describe_jobs(const struct status *status, struct arena *arena)
{
	struct buf text = {0};

	job_counts_describe(status->jobs.counts, &text);
	const char *counts = buf_finish(&text, arena);

	return status->jobs.known ? counts : "jobs unknown";
}

static void put_brief_place(const struct place *place)
{
	const struct quota_usage *usage = place->quota ? quota_headline(place->quota) : NULL;
	const char *about = usage && usage->accuracy == USE_SCANNED &&
					    (quota_usage_fraction(usage) < 0 ||
					     quota_usage_fraction(usage) >= 0.01)
				    ? "~"
				    : "";

	output_part(stdout, TONE_MUTED, " | ");
	if (!usage || quota_usage_fraction(usage) < 0) {
		output_part(stdout, TONE_PLAIN, "%s %s%s", place->name, about,
			    format_bytes(usage ? place->quota->bytes.used : UNKNOWN).text);
		return;
	}
	output_part(stdout,
		    quota_usage_tone(usage) == TONE_ACCENT ? TONE_PLAIN : quota_usage_tone(usage),
		    "%s%s %s%s%s%s", place->name,
		    place->quota->basis == QUOTA_FILESYSTEM ? " disk" : "", about,
		    format_percent(quota_usage_fraction(usage)).text,
		    usage->accuracy == USE_AT_LEAST ? "+" : "",
		    usage == &place->quota->files ? " of files" : "");
}

/* The first budget, any other that pays for a default job, and any that is spent. */
static void put_brief_budgets(struct budget_list budgets, struct arena *arena)
{
	const char *last = NULL;

	for (size_t i = 0; i < budgets.count; i++) {
		const struct budget *budget = &budgets.items[i];
		const char *title = budget_title(budget, arena);
		bool is_usual = i == 0 || (budgets.items->is_default && budget->is_default);

		if (budget->left_msu.kind == LIMIT_NONE || (i && budget->repeats_others) ||
		    !(is_usual || budget_is_spent(budget))) {
			continue;
		}
		if (text_equal(title, last)) {
			output_part(stdout, TONE_MUTED, ", ");
		} else {
			output_part(stdout, TONE_MUTED, " | ");
			output_part(stdout, budget_tone(budget), "%s ", title);
		}
		output_part(stdout, budget_tone(budget), "%s", budget_headline(budget).text);
		last = title;
	}
}

static void print_brief(struct invocation *call, const struct status *status)
{
	size_t count;
	const struct source_status *statuses = fetched_statuses(call, &count);
	struct place_list places = places_fullest(status->places, &call->arena);
	int64_t stale_s = UNKNOWN;

	if (cluster_mode(call->cluster) != CLUSTER_LIVE) {
		output_part(stdout, TONE_WARNING, "%s: ", cluster_mode_name(call->cluster));
	}
	output_part(stdout, TONE_PLAIN, "%s", describe_jobs(status, &call->arena));
	if (!status->budgets_known) {
		output_part(stdout, TONE_PLAIN, " | budget unknown");
	}
	put_brief_budgets(status->budgets, &call->arena);
	for (size_t i = 0; i < places.count; i++) {
		put_brief_place(&places.items[i]);
	}
	for (size_t i = 0; i < count; i++) {
		if (statuses[i].error) {
			stale_s = max64(stale_s, statuses[i].age_s);
		}
	}
	output_line(stdout, TONE_WARNING, "%s",
		    known(stale_s) ? label_printf(" (stale: %s old)", format_age(stale_s).text).text
				   : "");
}

static void print_full(struct invocation *call, const struct status *status)
{
	struct table table = jobs_table(&status->jobs);

	output_line(stdout, TONE_STRONG, "%s on %s: %s", status->facts.user->name,
		    status->facts.settings
			    ? text_or(status->facts.settings->cluster, "this cluster")
			    : text_or(cluster_transport(call->cluster), "this machine"),
		    describe_jobs(status, &call->arena));
	if (table.row_count > MAX_JOB_ROWS + 1) {
		table.row_count = MAX_JOB_ROWS;
	}
	if (table.row_count) {
		print_table(&table);
	}
	if (table.row_count < status->jobs.count) {
		output_line(stdout, TONE_MUTED, "and %zu more rows: 'berth jobs' lists them",
			    status->jobs.count - table.row_count);
	}
	if (status->budgets.count) {
		putchar('\n');
		table = budgets_table(&status->budgets);
		print_table(&table);
	}
	if (status->places.count) {
		struct place_list places = places_fullest(status->places, &call->arena);

		putchar('\n');
		table = places_table(&places);
		print_table(&table);
	}
}

static enum exit_code check(struct invocation *call, const struct status *status,
			    bool prints_warnings)
{
	bool has_problem = check_places(call, status->places, prints_warnings) != EXIT_OK;

	for (size_t i = 0; i < status->budgets.count; i++) {
		has_problem = has_problem || budget_is_spent(&status->budgets.items[i]);
	}
	return has_problem ? EXIT_PROBLEM : EXIT_OK;
}

/* Without these a stuck job counts as waiting, which is not an error. */
static void fetch_for_stuck(struct invocation *call, bool brief, int64_t until_ms)
{
	int64_t left_ms = until_ms - clock_steady_ms();

	if (!brief) {
		fetch_quietly(call, stuck_sources(call->cluster));
	} else if (left_ms > 0) {
		cluster_fetch(call->cluster, stuck_sources(call->cluster), left_ms);
	}
}

static enum exit_code run(struct invocation *call)
{
	bool brief = option_value(call, "brief") != NULL;
	int64_t until_ms =
		clock_steady_ms() + (brief ? patience_scale(BRIEF_PATIENCE_MS) : INT32_MAX);
	struct status status;

	fetch_within(call,
		     WANT(SOURCE_MY_JOBS) | WANT(SOURCE_STORAGE) | budgets_sources(call->cluster) |
			     (call->json ? WANT(SOURCE_MEMBERS) : 0),
		     until_ms - clock_steady_ms());
	if (!brief) {
		fetch_sources(call, budgets_sources(call->cluster) | WANT(SOURCE_STORAGE));
	}
	if (!cluster_source_status(call->cluster, SOURCE_MY_JOBS).error) {
		fetch_for_stuck(call, brief, until_ms);
	}
	status.facts = cluster_facts(call->cluster);
	status.jobs =
		jobs_choose(call->cluster, &(struct job_choice){.whose = WHOSE_MINE}, &call->arena);
	status.budgets_known = budgets_read(call->cluster, &call->arena, &status.budgets);
	status.places = places_read(call->cluster, &call->arena);
	for (size_t i = 0; call->json && i < status.budgets.count; i++) {
		members_read(call->cluster, &status.budgets.items[i], &call->arena);
	}
	if (call->json) {
		print_json(call, &status);
	} else if (brief) {
		print_brief(call, &status);
	} else {
		print_full(call, &status);
	}
	call->optional = budgets_optional_sources(call->cluster);
	return print_source_errors(call, check(call, &status, !call->json && !brief));
}

const struct command status_command = {
	.name = "status",
	.summary = "your jobs, budget and disks on one screen",
	.about = "Shows a summary of your jobs, budgets and disks. Exits 1 if a budget or a quota "
		 "is used up.",
	.examples = "berth status\tsee the summary\n"
		    "berth status --brief 2>/dev/null\tfor ~/.bash_profile",
	.options = options,
	.run = run,
};
