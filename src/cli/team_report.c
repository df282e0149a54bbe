#include "base/date.h"
#include "base/file.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "budget/burn_down.h"
#include "budget/standings.h"
#include "cli/accounting.h"
#include "cli/csv_row.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/storage.h"
#include "cli/team.h"

enum { CHART_WIDTH = 66, CHART_LINES = 6, SCAN_PATIENCE_MS = 120000 };

static json_t *team_json(const void *teams, size_t index)
{
	const struct team *team = (const struct team *)teams + index;
	json_t *object = object_of(
		"name", text_json(team->name), "account", text_json(team->account), "members",
		words_json(team->members), "since", amount_json(team->since_s), "budget_su",
		su_json(team->budget_msu), "storage_bytes", amount_json(team->storage_bytes),
		"file", text_json(team->file && file_exists(team->file) ? team->file : NULL));

	if (team->until_s) {
		json_object_set_new(object, "until", amount_json(team->until_s));
	}
	return object;
}

void team_print_json(const struct team_list *all, const struct team *first)
{
	json_out_member("team", first ? team_json(first, 0) : json_null());
	json_out_list("teams", true, all->count, team_json, all->items);
}

static int64_t wasted_msu(const struct budget_member *member)
{
	return member->measured_jobs ? member->wasted_msu : UNKNOWN;
}

static json_t *standing_json(const void *standings, size_t index)
{
	const struct standing *standing = (const struct standing *)standings + index;
	struct budget budget = standing->budget;
	json_t *object = budget_json(&(struct budget_list){&budget, 1}, 0);

	for (size_t i = 0; i < budget.member_count; i++) {
		json_object_set_new(json_array_get(json_object_get(object, "members"), i),
				    "wasted_su", su_json(wasted_msu(&budget.members[i])));
	}
	return object_with(object, "name", text_json(standing->team->name), "jobs",
			   amount_json(standing->jobs), "wasted_su", su_json(standing->wasted_msu),
			   "rate_su_per_day", su_json(standing->rate_msu), "runs_out",
			   runs_out_json(standing->runs_out_s), "storage_used_bytes",
			   amount_json(standing->storage.used), "storage_is_minimum",
			   json_boolean(standing->storage.accuracy == USE_AT_LEAST));
}

void team_print_setup(struct invocation *call, const struct team *team)
{
	const char *const texts[TEAM_FIELD_COUNT] = {
		[TEAM_MEMBERS] = "everyone in the account", [TEAM_ACCOUNT] = "any"};

	output_line(stdout, TONE_STRONG, "%s", team->name);
	for (enum team_field field = TEAM_MEMBERS; field < TEAM_FIELD_COUNT; field++) {
		const char *text = text_or(team_edit_text(team, field, &call->arena), texts[field]);

		if (text && field == TEAM_BUDGET) {
			text = arena_printf(&call->arena, "%s SU",
					    format_su(team->budget_msu).text);
		}
		if (text) {
			output_beside(team_field_names[field], 12, text);
		}
	}
	if (file_exists(team->file)) {
		output_line(stdout, TONE_MUTED, "Saved in %s", team->file);
		output_line(stdout, TONE_MUTED,
			    "The others can import it with 'berth site add FILE'.");
	}
}

static void print_chart(const struct burn_down *chart, struct arena *arena)
{
	struct label top = format_su(chart->limit_msu);
	int margin = text_width(top.text);

	putchar('\n');
	for (int line = CHART_LINES; line-- > 0;) {
		const char *scale = line == CHART_LINES - 1 ? top.text : "";

		output_part(stdout, TONE_MUTED, "%*s |", margin, line ? scale : "0");
		for (int column = 0; column < chart->width; column++) {
			enum tone tone;
			const char *cell = burn_down_cell(chart, column, line, CHART_LINES, &tone);

			output_part(stdout, tone, "%s", cell);
		}
		putchar('\n');
	}
	output_line(stdout, TONE_MUTED, "%*s  %s", margin, "", burn_down_axis(chart, arena));
	output_line(stdout, TONE_MUTED, "%*s  What is left  %s", margin, "",
		    burn_down_legend(chart).text);
}

static void print_one(struct invocation *call, const struct standing *standing)
{
	const struct budget *budget = &standing->budget;
	struct forecast forecast = forecast_read(call->cluster, budget, &call->arena);
	struct burn_down chart = burn_down_make(budget, &forecast, CHART_WIDTH, &call->arena);

	team_print_setup(call, standing->team);
	putchar('\n');
	output_line(stdout, budget_tone(budget), "%s: spent %s, reserved %s",
		    budget_headline(budget).text, format_su(budget->spent_msu).text,
		    format_su(budget->reserved_msu).text);
	output_wrapped(stdout, TONE_PLAIN, 0, forecast_describe(&forecast, &call->arena));
	if (*standing_storage(standing).text) {
		output_line(stdout, TONE_PLAIN, "Storage: %s", standing_storage(standing).text);
	}
	if (chart.width) {
		print_chart(&chart, &call->arena);
	}
	print_members_and_jobs(budget, &forecast.ledger, MOST_EXPENSIVE_SHOWN);
}

static void print_text(struct invocation *call, const struct standings *standings, size_t others)
{
	struct table table = standings_table(standings);

	if (!standings->count) {
		output_line(stdout, TONE_PLAIN,
			    "No team is set up here; 'berth team --help' shows how.");
	} else if (standings->count == 1 && !option_value(call, "all")) {
		print_one(call, standings->items);
	} else {
		print_table(&table);
		output_wrapped(stdout, TONE_STRONG, 0, standings_summary(standings, &call->arena));
		output_line(stdout, TONE_MUTED,
			    "'berth team NAME' shows a team's members and jobs.");
	}
	output_each(stdout, TONE_MUTED, 0, standings->notes);
	if (others) {
		output_line(stdout, TONE_MUTED, "%s here; 'berth team --all' shows each.",
			    format_counted((int64_t)others, "other team").text);
	}
}

static void print_teams_csv(const struct standings *standings, struct arena *arena)
{
	fputs("team,members,account,since,until,jobs,spent_su,reserved_su,limit_su,left_su,"
	      "wasted_su,unit,runs_out,storage_bytes,storage_is_minimum,storage_limit_bytes\r\n",
	      stdout);
	for (size_t i = 0; i < standings->count; i++) {
		const struct standing *standing = &standings->items[i];
		const struct team *team = standing->team;
		const struct budget *budget = &standing->budget;
		int64_t end_s = standing->runs_out_s;

		csv_text(team->name);
		csv_text(words_join(arena, team->members, " "));
		csv_text(team->account);
		csv_time(team->since_s);
		csv_time(team->until_s ? team->until_s : UNKNOWN);
		csv_amount(standing->jobs);
		csv_su(budget->spent_msu);
		csv_su(budget->reserved_msu);
		csv_su_limit(budget->limit_msu);
		csv_su_limit(budget->left_msu);
		csv_su(standing->wasted_msu);
		csv_text(budget_unit(budget, arena));
		csv_time(known(end_s) && end_s != INT64_MAX ? date_midnight(end_s, 0) : UNKNOWN);
		csv_amount(standing->storage.used);
		csv_amount(known(standing->storage.used)
				   ? standing->storage.accuracy == USE_AT_LEAST
				   : UNKNOWN);
		csv_amount(team->storage_bytes);
		csv_end();
	}
}

static void print_members_csv(const struct standings *standings, struct arena *arena)
{
	fputs("team,user,jobs,spent_su,reserved_su,wasted_su,unit\r\n", stdout);
	for (size_t i = 0; i < standings->count; i++) {
		const struct budget *budget = &standings->items[i].budget;

		for (size_t j = 0; j < budget->member_count; j++) {
			const struct budget_member *member = &budget->members[j];
			bool is_counted = budget->kind == BUDGET_TEAM && known(member->spent_msu);

			csv_text(standings->items[i].team->name);
			csv_text(member->user);
			csv_amount(is_counted ? member->jobs : UNKNOWN);
			csv_su(member->spent_msu);
			csv_su(member->reserved_msu);
			csv_su(wasted_msu(member));
			csv_text(budget_unit(budget, arena));
			csv_end();
		}
	}
}

static enum exit_code warn(const struct standings *standings, double mark, struct arena *arena)
{
	enum exit_code code = EXIT_OK;
	struct words unknown = {0};

	for (size_t i = 0; i < standings->count; i++) {
		const struct standing *standing = &standings->items[i];
		const char *warning = standing_warning(standing, mark, arena);

		if (warning) {
			output_error("%s: %s", standing->team->name, warning);
			code = EXIT_PROBLEM;
		}
		if (budget_is_unknown(&standing->budget)) {
			words_add(&unknown, arena, standing->team->name);
		}
	}
	if (unknown.count) {
		output_error("what is left is unknown for %s", words_phrase(arena, unknown, "and"));
	}
	return unknown.count ? EXIT_UNKNOWN : code;
}

/* A class's files are too many to walk unasked. */
static void scan_members(struct invocation *call, const struct team_list *teams)
{
	struct words paths = standings_due_scans(call->cluster, teams, &call->arena);

	for (size_t i = 0; i < paths.count; i++) {
		scan_and_keep(call, paths.items[i], SCAN_PATIENCE_MS);
	}
}

static bool read_order(struct invocation *call, enum standing_order *order)
{
	const char *key = text_or(option_value(call, "sort"), "name");
	struct words names = {0};

	for (*order = 0; *order < STANDING_ORDER_COUNT; ++*order) {
		if (text_equal_nocase(key, standing_order_names[*order])) {
			return true;
		}
		words_add(&names, &call->arena, standing_order_names[*order]);
	}
	return usage_failure(call, "--sort takes %s, not '%s'",
			     words_phrase(&call->arena, names, "or"), key);
}

enum exit_code team_report(struct invocation *call, const struct team_list *all,
			   const struct team_list *shown)
{
	bool is_csv = option_value(call, "csv");
	enum standing_order order;
	double mark;

	if (!read_order(call, &order) || !read_report_options(call, &mark)) {
		return EXIT_USAGE;
	}
	if (option_value(call, "by-member") && !is_csv) {
		return usage_error(call, "--by-member needs --csv");
	}
	if (mark >= 0 && !all->count) { /* or cron would be silent for good */
		return usage_error(call, "there is no team to warn of on %s",
				   team_edit_site(call->cluster));
	}
	fetch_with_progress(call, standings_sources(call->cluster, shown));
	if (option_value(call, "scan")) {
		scan_members(call, shown);
	}
	struct standings standings = standings_read(call->cluster, shown, &call->arena);

	standings_sort(&standings, order, option_value(call, "reverse"));
	if (call->json) {
		json_out_begin(call);
		team_print_json(all, shown->count ? shown->items : NULL);
		json_out_list("standings", true, standings.count, standing_json, standings.items);
		json_out_end();
	} else if (is_csv) {
		(option_value(call, "by-member") ? print_members_csv
						 : print_teams_csv)(&standings, &call->arena);
	} else {
		print_text(call, &standings, all->count - shown->count);
	}
	fflush(stdout);
	/* Who is in a team can be told without the scheduler. */
	bool needs_figures = mark >= 0 || is_csv ||
			     (option_value(call, "all") && !cluster_scheduler_error(call->cluster));

	call->optional = needs_figures ? WANT(SOURCE_STORAGE) | WANT(SOURCE_PAST_JOBS) |
						 budgets_optional_sources(call->cluster)
				       : WANT_EVERYTHING;
	return print_source_errors(call,
				   mark >= 0 ? warn(&standings, mark, &call->arena) : EXIT_OK);
}
