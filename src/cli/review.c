#include "cli/review.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "forecast/start_words.h"
#include "jobs/history.h"
#include "run/path_probe.h"
#include "run/signals.h"
#include "submit/confirm.h"

#include <string.h>

enum { MAX_QUOTED_COLUMNS = 200 };

/* False if PATH is no regular file that a child can read; it is then overdue, or has a fault. */
static bool read_in_child(struct checked *checked, struct arena *arena)
{
	/* These are this process's own descriptors. */
	if (text_equal(checked->path, "-") || text_after(checked->path, "/dev/stdin") ||
	    text_after(checked->path, "/dev/fd/") || text_after(checked->path, "/proc/")) {
		return false;
	}
	do {
		checked->text = path_probe_read_bytes(checked->path, MAX_SCRIPT_BYTES,
						      &checked->length, arena);
	} while (path_probe_wait());
	return checked->text != NULL;
}

struct checked checked_read(struct invocation *call, const char *path)
{
	struct checked checked = {.path = path, .review.result.verdict = VERDICT_UNKNOWN};
	SCOPED(buf_fini) struct buf text = {0};
	struct error err;

	path_probe_take_overdue(&call->arena);
	if (read_in_child(&checked, &call->arena)) {
		return checked;
	}
	if (path_probe_take_overdue(&call->arena)) {
		error_format(&err, "cannot read %s: its filesystem does not answer", path);
	} else if (file_read(path, MAX_SCRIPT_BYTES, &text, &err)) {
		checked.length = text.length;
		checked.text = buf_finish(&text, &call->arena);
		return checked;
	}
	output_error("%s", err.text);
	checked.error = arena_strdup(&call->arena, err.text);
	return checked;
}

static struct outgoing outgoing_of(const struct checked *checked)
{
	if (checked->typed) {
		return *checked->typed;
	}
	return (struct outgoing){
		.job = {.script = checked->text,
			.path = text_equal(checked->path, "-") ? NULL : checked->path},
		.length = checked->length,
		.command =
			checked->composition ? checked->composition->command : (struct words){0}};
}

void checked_set_typed(struct checked *checked, const struct typed_command *command,
		       const struct outgoing *job)
{
	checked->typed = job;
	if (command->commands) {
		checked->text = command->commands;
		checked->length = strlen(command->commands);
	}
}

void checked_find_fixes(struct invocation *call, struct checked *checked)
{
	struct outgoing job = outgoing_of(checked);
	struct checker checker = outgoing_checker(call->cluster, &job, &call->arena);
	struct confirming confirming = {
		.cluster = call->cluster, .arena = &call->arena, .dry_runs = checked->dry_runs};

	checked->fixes = confirm_fixes(&confirming, &job, &checked->review,
				       advice_fixes(&checker, job.job.script, job.length));
	signals_die_if_asked();
}

struct fix checked_automatic_fix(struct invocation *call, const struct checked *checked)
{
	struct outgoing job = outgoing_of(checked);
	struct checker checker = outgoing_checker(call->cluster, &job, &call->arena);
	struct confirming confirming = {.cluster = call->cluster, .arena = &call->arena};
	struct fix fix = {0};

	if (check_result_cannot_run(&checked->review.result)) {
		fix = advice_automatic_fix(&checker, checked->text, checked->length,
					   checked->fixes);
	}
	if (fix.script) {
		job = (struct outgoing){.job = {.script = fix.script, .path = job.job.path}};
		fix.review = confirm_review(&confirming, &job, fix.review);
		signals_die_if_asked();
	}
	return fix;
}

/* Everyone's jobs are read only where the forecast is shown, never for a plain submission. */
static struct start_forecast forecast_start(struct invocation *call, const struct review *review)
{
	if (review->result.verdict != VERDICT_RUNS ||
	    !(call->json ||
	      (call->command == &check_command && review->result.start == START_WAITS))) {
		return (struct start_forecast){0};
	}
	fetch_for_starts(call);

	struct start_forecast start = start_of_request(
		cluster_forecaster(call->cluster), &review->request, &review->result, &call->arena);

	start.basis = arena_strdup(&call->arena, start.basis);
	return start;
}

void checked_check(struct invocation *call, struct checked *checked)
{
	struct outgoing job = outgoing_of(checked);
	struct review guess = outgoing_review(call->cluster, &job, NULL, &call->arena);
	struct confirming confirming = {.cluster = call->cluster, .arena = &call->arena};
	struct facts facts = cluster_facts(call->cluster);

	checked->review = confirm_review(&confirming, &job, guess);
	if (!checked->dry_runs) {
		checked->dry_runs = confirming.dry_runs;
	}
	signals_die_if_asked();
	if (checked->composition) {
		composition_add_remarks(checked->composition, &checked->review.result);
	}
	history_note_previous_runs(&facts, &checked->review, checked->path, &call->arena);
	checked->start = forecast_start(call, &checked->review);
	checked->fixes = (struct fix_list){0};
	if (check_result_cannot_run(&checked->review.result)) {
		checked_find_fixes(call, checked);
	}
	if (checked->typed) {
		typed_job_restore_lines(&job, checked->text, &checked->review.result, &call->arena);
	}
}

void fetch_for_check(struct invocation *call, bool with_previous_runs)
{
	fetch_sources(call, WANT_RULES);

	const struct settings *settings = cluster_facts(call->cluster).settings;

	/* Earlier jobs show what a submit filter does. Like the limits, they need slurmdbd. */
	if ((with_previous_runs || (settings && settings->submit_filter)) &&
	    !cluster_source_status(call->cluster, SOURCE_LIMITS).error) {
		fetch_quietly(call, cluster_recent_jobs_source(call->cluster));
	}
	job_disks_fetch(call->cluster);
}

static void print_line(const struct checked *checked, size_t number, FILE *to)
{
	const char *line = checked->text, *end = checked->text + checked->length;
	SCOPED(buf_fini) struct buf raw = {0}, clean = {0};

	for (size_t i = 1; line && i < number; i++) {
		line = memchr(line, '\n', (size_t)(end - line));
		line = line ? line + 1 : NULL;
	}
	for (; line && *line && *line != '\n'; line++) {
		buf_add_char(&raw, (char)(*line == '\t' ? ' ' : *line));
	}
	text_clean(&clean, buf_text(&raw));
	buf_clear(&raw);
	text_fit(&raw, buf_text(&clean), MAX_QUOTED_COLUMNS);
	output_part(to, TONE_MUTED, "%5zu | ", number);
	output_line(to, TONE_PLAIN, "%s", buf_text(&raw));
}

static void print_finding(const struct checked *checked, const struct finding *finding, FILE *to)
{
	static const enum tone tones[] = {TONE_ACCENT, TONE_WARNING, TONE_BAD};

	output_part(to, TONE_STRONG, "%s%s: ", checked->path,
		    finding->line ? label_printf(":%zu", finding->line).text : "");
	output_part(to, tones[finding->severity], "%s: ", severity_name(finding->severity));
	output_part(to, TONE_PLAIN, "%s", finding->message);
	output_line(to, TONE_MUTED, " [%s]", finding->rule);
	if (finding->line) {
		print_line(checked, finding->line, to);
	}
	if (finding->fix) {
		output_wrapf(to, TONE_GOOD, 8, "fix: %s", finding->fix);
	}
}

static void print_fixes(const struct checked *checked, FILE *to)
{
	for (size_t i = 0; i < checked->fixes.count; i++) {
		const struct fix *fix = &checked->fixes.items[i];
		const struct check_result *after = &fix->review.result;
		bool adds_risk = after->preemptible && !checked->review.result.preemptible;

		output_wrapf(to, TONE_GOOD, 2, "fix %zu: %s (%s)%s", i + 1, fix->summary,
			     cost_format(after->cost).text,
			     adds_risk ? "; it may then be preempted" : "");
	}
}

void checked_print_findings(const struct checked *checked, enum severity mildest, FILE *to)
{
	const struct check_result *result = &checked->review.result;

	for (size_t i = 0; i < result->finding_count; i++) {
		if (result->findings[i].severity >= mildest) {
			print_finding(checked, &result->findings[i], to);
		}
	}
}

void checked_print(struct invocation *call, const struct checked *checked, FILE *to)
{
	const struct check_result *result = &checked->review.result;

	checked_print_findings(checked, SEVERITY_NOTE, to);
	output_part(to, TONE_STRONG, "%s: ", checked->path);
	output_line(to, check_result_tone(result), "%s", check_result_headline(result));
	output_wrapped(to, TONE_PLAIN, 2,
		       check_result_place(result, cluster_queue_word(call->cluster), &call->arena));
	output_each(to, TONE_PLAIN, 2, matches_describe(result, &call->arena));
	output_wrapped(to, TONE_PLAIN, 2, check_result_price(result, &call->arena));
	output_wrapped(to, TONE_PLAIN, 2, start_sentence(checked->start, &call->arena));
	print_fixes(checked, to);
}

static json_t *match_json(const struct match *match)
{
	json_t *conditions = json_array();

	for (size_t i = 0; i < match->condition_count; i++) {
		const struct condition *condition = &match->conditions[i];

		json_array_append_new(conditions,
				      object_of("text", text_json(condition->text), "met_by",
						amount_json(condition->met_by), "costs",
						amount_json(condition->costs)));
	}
	return object_of(
		"jobs", amount_json(match->jobs), "cpus", amount_json(match->cpus), "mem_bytes",
		amount_json(match->mem_bytes), "disk_bytes", amount_json(match->disk_bytes), "gpus",
		amount_json(match->gpus), "match_now", amount_json(match->now), "match_if_idle",
		amount_json(match->if_idle), "match_unknown", amount_json(match->undecided),
		"machines", known(match->if_idle) ? words_json(match->machines) : json_null(),
		"conditions", conditions);
}

json_t *checked_json(const void *items, size_t index)
{
	const struct checked *checked = (const struct checked *)items + index;
	const struct check_result *result = &checked->review.result;
	json_t *findings = findings_json(result->findings, result->finding_count),
	       *fixes = json_array();
	json_t *requests = result->match_count ? json_array() : json_null();

	for (size_t i = 0; i < result->match_count; i++) {
		json_array_append_new(requests, match_json(&result->matches[i]));
	}

	for (size_t i = 0; i < checked->fixes.count; i++) {
		const struct fix *fix = &checked->fixes.items[i];

		json_array_append_new(
			fixes,
			with_cost(object_of("summary", text_json(fix->summary), "keeps_purpose",
					    json_boolean(fix->keeps_purpose), "automatic",
					    json_boolean(fix->is_automatic), "confirmed",
					    json_boolean(fix->review.result.confirmed), "script",
					    text_json(fix->script)),
				  &fix->review.result.cost));
	}
	json_t *file = object_of(
		"path", text_json(checked->path), "verdict",
		text_json(verdict_name(result->verdict)), "confirmed",
		json_boolean(result->confirmed), "fails_at_once",
		json_boolean(result->fails_at_once), "scheduler_reason", text_json(result->reason),
		"fits_now",
		result->start == START_UNKNOWN ? json_null()
					       : json_boolean(result->start == START_FITS_NOW),
		"start", start_json(checked->start), "queue", text_json(result->queue), "account",
		text_json(result->account), "qos", text_json(result->qos), "time_limit_s",
		limit_json(result->wall_s, amount_json), "error", text_json(checked->error),
		"cost_basis", text_json(result->cost.basis), "requests", requests, "findings",
		findings, "fixes", fixes);

	return with_cost(file, &result->cost);
}

void checked_report_script(struct invocation *call, const struct checked *checked,
			   const char *script)
{
	json_out_begin(call);
	json_out_list("files", true, 1, checked_json, checked);
	json_out_member("script", text_json(script));
	json_out_end();
}

enum exit_code check_result_exit(struct invocation *call, const struct check_result *result)
{
	enum exit_code code = print_source_errors(call, verdict_exit_code(result->verdict));

	if (has_stale_facts(call) && !result->fails_at_once) {
		return EXIT_UNKNOWN;
	}
	return check_result_blocks(result) ? EXIT_PROBLEM : code;
}
