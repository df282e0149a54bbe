#include "advice/purchases.h"
#include "base/chart.h"
#include "base/date.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "budget/members.h"
#include "cli/accounting.h"
#include "cli/json.h"
#include "cli/output.h"

#include <stdio.h>

enum { MAX_CHART_COLUMNS = 40 };

static const struct option_spec options[] = {
	{"account", 'A', "NAME", "only this account, QOS or team"},
	SINCE_OPTION,
	UNTIL_OPTION,
	{"user", 'u', "USER", "only what this user spent"},
	{"jobs", 0, NULL, "every job that was charged, not just the most expensive"},
	{"csv", 0, NULL, "print CSV: budgets and members, or with --jobs, the jobs"},
	{"warn", 0, "PERCENT", "exit 1 if this much of a budget is spent or reserved"},
	{0},
};

static void print_days(const struct budget_report *report, const struct ledger *ledger,
		       struct arena *arena)
{
	struct days_spent days = period_days(ledger, report->has_period, MAX_CHART_COLUMNS, arena);
	int64_t max_msu = 0;

	for (size_t i = 0; i < days.count; i++) {
		max_msu = max64(max_msu, days.spent_msu[i]);
	}
	if (!max_msu) {
		return;
	}
	output_part(stdout, TONE_MUTED, "%s |", date_format(days.bounds_s[0], ledger->now_s).text);
	for (size_t i = 0; i < days.count; i++) {
		output_part(stdout, TONE_ACCENT, "%s",
			    chart_cell(days.spent_msu[i], max_msu, 0, 1));
	}
	output_line(stdout, TONE_MUTED, "| %s; up to %s per %s",
		    ledger->until_s > ledger->now_s
			    ? "today"
			    : date_format(ledger->until_s - 1, ledger->now_s).text,
		    currency_format(ledger->currency, max_msu).text,
		    days.days_in_each > 1 ? format_counted(days.days_in_each, "day").text : "day");
}

static void print_forecast(const struct budget *budget, const struct forecast *forecast,
			   struct arena *arena)
{
	output_line(stdout, budget_tone(budget), "%s: %s", budget_title(budget, arena),
		    budget_headline(budget).text);
	if (forecast->queued_msu > 0) {
		output_line(stdout, TONE_PLAIN, "Waiting jobs would cost about %s more.",
			    currency_format(budget->currency, forecast->queued_msu).text);
	}
	output_wrapped(stdout, TONE_PLAIN, 0, forecast_describe(forecast, arena));
	output_wrapped(stdout, TONE_PLAIN, 0, purchases_describe(forecast, arena));
}

static void print_budget(struct invocation *call, const struct budget_report *report, size_t index)
{
	const struct budget *budget = &report->budgets.items[index];
	const struct ledger *ledger = &report->forecasts[index].ledger;
	const char *title = budget_title(budget, &call->arena), *user = option_value(call, "user");

	putchar('\n');
	if (!report->has_period) {
		print_forecast(budget, &report->forecasts[index], &call->arena);
	} else if (!ledger->known) {
		output_line(stdout, TONE_STRONG, "%s: what was spent in that period is unknown",
			    title);
	} else if (ledger->since_s >= ledger->until_s) {
		output_line(stdout, TONE_STRONG, "%s: that period is outside its term", title);
	} else {
		output_line(stdout, TONE_STRONG, "%s: %s spent%s%s %s", title,
			    currency_format(budget->currency, budget->spent_msu).text,
			    user ? " by " : "", text_or(user, ""),
			    period_describe(ledger->since_s, ledger->until_s, ledger->now_s).text);
	}
	print_days(report, ledger, &call->arena);
	print_members_and_jobs(budget, ledger, report->max_jobs);
}

static void print_budgets(struct invocation *call, const struct budget_report *report)
{
	struct table table = budgets_table(&report->balances);
	struct words notes = {0};

	if (report->has_period) {
		output_line(stdout, TONE_MUTED, "The balances today:");
	}
	print_table(&table);
	for (size_t i = 0; i < report->budgets.count; i++) {
		struct words own = budget_notes(call->cluster, &report->balances.items[i],
						&report->forecasts[i].ledger, &call->arena);

		words_merge(&notes, &call->arena, own);
		print_budget(call, report, i);
	}
	putchar('\n');
	output_each(stdout, TONE_MUTED, 0, notes);
}

static bool keep_account(struct invocation *call, struct budget_list *budgets, const char *name)
{
	struct budget_list kept = {0};
	struct words names = {0};

	for (size_t i = 0; i < budgets->count; i++) {
		const struct budget *budget = &budgets->items[i];
		/* A team may have the name of an account, and then stands alone. */
		bool follows_team = kept.count && kept.items->kind == BUDGET_TEAM;

		if (!follows_team && (text_equal_nocase(budget->name, name) ||
				      text_equal_nocase(budget->team, name))) {
			*ARENA_PUSH(&call->arena, kept.items, kept.count) = *budget;
		}
		words_add_unique(&names, &call->arena, budget->name);
	}
	*budgets = kept;
	return kept.count || name_exists(call, "account or team of yours", name, names);
}

static enum exit_code check(const struct budget *budget, double mark, struct arena *arena)
{
	const char *title = budget_title(budget, arena);
	double taken = budget_used_fraction(budget);

	if (budget_is_unknown(budget)) {
		return output_failure(EXIT_UNKNOWN, "what is left in %s is unknown", title);
	}
	if (mark >= 0 && budget_is_past(budget, mark)) {
		return output_failure(EXIT_PROBLEM, "%s: %s", title, budget_headline(budget).text);
	}
	if (mark >= 0 && taken < 0 && budget->left_msu.kind == LIMIT_SET) {
		return output_failure(
			EXIT_UNKNOWN,
			"the size of %s is unknown, so the percentage used is unknown too", title);
	}
	return budget_is_spent(budget) ? EXIT_PROBLEM : EXIT_OK;
}

static void print(struct invocation *call, const struct budget_report *report, bool is_known)
{
	if (call->json) {
		json_out_begin(call);
		budget_report_json(report, is_known);
		json_out_end();
	} else if (option_value(call, "csv") && is_known && option_value(call, "jobs")) {
		budget_report_jobs_csv(report);
	} else if (option_value(call, "csv") && is_known) {
		budget_report_csv(report, &call->arena);
	} else if (report->budgets.count) {
		print_budgets(call, report);
	} else if (is_known) {
		const struct settings *settings = cluster_facts(call->cluster).settings;

		output_line(stdout, TONE_PLAIN, "The scheduler %s, so there is no budget to show.",
			    settings && !settings->keeps_accounts ? "keeps no accounts"
								  : "holds no account for you");
	} else if (cluster_mode(call->cluster) == CLUSTER_OFFLINE) {
		output_error("usage is not available offline");
	}
}

/* Returns the source that it needed. */
static unsigned narrow_to_period(struct invocation *call, const struct period *period,
				 struct budget_report *report)
{
	struct budget_list *budgets = &report->budgets;
	enum source source = period_budgets_source(call->cluster, period, budgets, &call->arena);

	fetch_with_progress(call, WANT(source));
	budgets->items =
		arena_copy(&call->arena, budgets->items, budgets->count * sizeof *budgets->items);
	for (size_t i = 0; i < budgets->count; i++) {
		report->forecasts[i] =
			(struct forecast){period_ledger(call->cluster, period, source,
							&budgets->items[i], &call->arena),
					  .queued_msu = UNKNOWN, .rate_msu = UNKNOWN,
					  .runs_out_s = UNKNOWN, .next_reset_s = UNKNOWN};
	}
	return WANT(source);
}

/* Whether all of the period could be added up; it complains if not. */
static bool covers_period(struct invocation *call, const struct period *period,
			  const struct budget_report *report)
{
	int64_t since_s =
		period_start_s(period, cluster_facts(call->cluster).now_s, CHARTED_DAYS - 1);
	bool is_whole = true;

	for (size_t i = 0; i < report->budgets.count && report->has_period; i++) {
		const struct budget *budget = &report->budgets.items[i];
		const struct ledger *ledger = &report->forecasts[i].ledger;

		if (!known(budget->spent_msu) ||
		    (budget->kind != BUDGET_TEAM && ledger->since_s > since_s)) {
			output_error("what %s spent in that period is %s",
				     budget_title(budget, &call->arena),
				     known(budget->spent_msu) ? "known only for the last 30 days"
							      : "unknown");
			is_whole = false;
		}
	}
	return is_whole;
}

static enum exit_code run(struct invocation *call)
{
	struct budget_report report = {
		.has_period = has_period(call),
		.max_jobs = option_value(call, "jobs") ? SIZE_MAX : MOST_EXPENSIVE_SHOWN};
	struct budget_list *budgets = &report.balances;
	unsigned needed =
		option_value(call, "jobs") ? WANT(SOURCE_PAST_JOBS) | WANT(SOURCE_LIMITS) : 0;
	struct period period;
	double mark;

	if (!read_report_options(call, &mark) || !read_period(call, &period)) {
		return EXIT_USAGE;
	}
	fetch_with_progress(
		call,
		budgets_sources(call->cluster) |
			(cluster_adapter(call->cluster) && !report.has_period ? WANT_FORECAST : 0));
	bool is_known = budgets_read(call->cluster, &call->arena, budgets);
	enum exit_code code = is_known ? EXIT_OK : EXIT_UNKNOWN;

	if (is_known && option_value(call, "account") &&
	    !keep_account(call, budgets, option_value(call, "account"))) {
		return EXIT_USAGE;
	}
	report.budgets = *budgets;
	report.forecasts = arena_alloc(&call->arena, budgets->count * sizeof *report.forecasts);
	if (report.has_period) {
		needed = narrow_to_period(call, &period, &report) | WANT(SOURCE_LIMITS);
	}
	for (size_t i = 0; i < budgets->count && !report.has_period; i++) {
		members_read(call->cluster, &budgets->items[i], &call->arena);
		report.forecasts[i] =
			purchases_forecast(call->cluster, &budgets->items[i], &call->arena);
	}
	print(call, &report, is_known);
	fflush(stdout);
	if (!covers_period(call, &period, &report)) {
		code = EXIT_UNKNOWN;
	}
	for (size_t i = 0; i < budgets->count; i++) {
		enum exit_code own = check(&budgets->items[i], mark, &call->arena);

		if (own > code) {
			code = own;
		}
	}
	/* The balances are right even if the forecast cannot be made. */
	call->optional = ((call->fetched & ~budgets_sources(call->cluster)) |
			  budgets_optional_sources(call->cluster)) &
			 ~WANT(SOURCE_MEMBERS) & ~needed;
	return print_source_errors(call, code);
}

const struct command budget_command = {
	.name = "budget",
	.summary = "budgets: spent, reserved, left, and for how long",
	.about = "Shows the budgets of your teams, accounts and QOS: each member's share, use by "
		 "day, the most expensive jobs, and when each runs out. Exits 1 if one has nothing "
		 "left.",
	.examples =
		"berth budget\tall of your budgets\n"
		"berth budget --warn 80 >/dev/null\tfor cron: warns only at 80% or more\n"
		"berth budget --since 2026-09-01 --until 2026-10-01\twhat was spent in September\n"
		"berth budget --jobs --csv >jobs.csv\twhat each job cost, for a spreadsheet",
	.options = options,
	.run = run,
};
