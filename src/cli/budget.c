#include "advice/purchases.h"
#include "base/chart.h"
#include "base/date.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "budget/members.h"
#include "cli/budget_export.h"
#include "cli/json.h"
#include "cli/output.h"

enum { MOST_EXPENSIVE_SHOWN = 5 };

static const struct option_spec options[] = {
	{"account", 'A', "NAME", "only this account, QOS or team"},
	{"jobs", 0, NULL, "every job that was charged, not just the most expensive"},
	{"csv", 0, NULL, "print CSV: budgets and members, or with --jobs, the jobs"},
	{"warn", 0, "PERCENT", "exit 1 if this much of a budget is spent or reserved"},
	{0},
};

static void print_days(const struct ledger *ledger)
{
	int64_t max_msu = ledger_busiest_day_msu(ledger);

	if (!max_msu) {
		return;
	}
	put(stdout, TONE_MUTED, "%s |",
	    date_format(date_midnight(ledger->now_s, 1 - CHARTED_DAYS), ledger->now_s).text);
	for (int day = 0; day < CHARTED_DAYS; day++) {
		put(stdout, TONE_ACCENT, "%s", chart_cell(ledger->daily_msu[day], max_msu, 0, 1));
	}
	say(stdout, TONE_MUTED, "| today; up to %s per day",
	    currency_format(ledger->currency, max_msu).text);
}

static void print_sentence(const char *sentence)
{
	if (sentence) {
		say_wrapped(stdout, TONE_PLAIN, 0, sentence);
	}
}

static void print_budget(struct invocation *call, const struct budget_report *report, size_t index)
{
	const struct budget *budget = &report->budgets.items[index];
	const struct forecast *forecast = &report->forecasts[index];
	struct table members = members_table(budget), jobs = ledger_table(&forecast->ledger);

	putchar('\n');
	say(stdout, budget_tone(budget), "%s: %s", budget_title(budget, &call->arena),
	    budget_headline(budget).text);
	if (forecast->queued_msu > 0) {
		say(stdout, TONE_PLAIN, "Waiting jobs would cost about %s more.",
		    currency_format(budget->currency, forecast->queued_msu).text);
	}
	print_sentence(forecast_describe(forecast, &call->arena));
	print_sentence(purchases_describe(forecast, &call->arena));
	print_days(&forecast->ledger);
	if (members.row_count) {
		putchar('\n');
		print_table(&members);
	}
	if (jobs.row_count) {
		if (jobs.row_count > report->max_jobs) {
			jobs.row_count = report->max_jobs;
		}
		putchar('\n');
		say(stdout, TONE_MUTED,
		    "%s most expensive jobs since %s:", forecast->ledger.only_mine ? "Your" : "The",
		    date_format(forecast->ledger.since_s, forecast->ledger.now_s).text);
		print_table(&jobs);
	}
}

static void print_budgets(struct invocation *call, const struct budget_report *report)
{
	struct table table = budgets_table(&report->budgets);
	struct words notes = {0};

	print_table(&table);
	for (size_t i = 0; i < report->budgets.count; i++) {
		struct words own = budget_notes(call->cluster, &report->budgets.items[i],
						&report->forecasts[i].ledger, &call->arena);

		for (size_t j = 0; j < own.count; j++) {
			words_add_unique(&notes, &call->arena, own.items[j]);
		}
		print_budget(call, report, i);
	}
	putchar('\n');
	for (size_t i = 0; i < notes.count; i++) {
		say_wrapped(stdout, TONE_MUTED, 0, notes.items[i]);
	}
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

/* Negative if TEXT is no percentage. */
static double read_percent(const char *text)
{
	double percent = amount_scan_real(&text);

	return percent <= 100 && (!*text || text_equal(text, "%")) ? percent : -1;
}

static enum exit_code check(const struct budget *budget, const char *warn, struct arena *arena)
{
	const char *title = budget_title(budget, arena);
	double taken = budget_used_fraction(budget);

	if (budget_is_unknown(budget)) {
		complain("what is left in %s is unknown", title);
		return EXIT_UNKNOWN;
	}
	if (warn &&
	    (budget_is_spent(budget) || (taken >= 0 && taken * 100 >= read_percent(warn)))) {
		complain("%s: %s", title, budget_headline(budget).text);
		return EXIT_BAD_NEWS;
	}
	if (warn && taken < 0 && budget->left_msu.kind == LIMIT_SET) {
		complain("the size of %s is unknown, so the percentage used is unknown too", title);
		return EXIT_UNKNOWN;
	}
	return budget_is_spent(budget) ? EXIT_BAD_NEWS : EXIT_WELL;
}

static void print(struct invocation *call, const struct budget_report *report, bool is_known)
{
	if (call->json) {
		report_begin(call);
		budgets_print_json(report, is_known);
		report_end();
	} else if (option(call, "csv") && is_known) {
		(option(call, "jobs") ? budgets_print_jobs_csv : budgets_print_csv)(report);
	} else if (report->budgets.count) {
		print_budgets(call, report);
	} else if (is_known) {
		const struct settings *settings = cluster_facts(call->cluster).settings;

		say(stdout, TONE_PLAIN, "The scheduler %s, so there is no budget to show.",
		    settings && !settings->keeps_accounts ? "keeps no accounts"
							  : "holds no account for you");
	} else if (cluster_mode(call->cluster) == CLUSTER_OFFLINE) {
		complain("usage is not available offline");
	}
}

static enum exit_code run(struct invocation *call)
{
	struct budget_report report = {.max_jobs = option(call, "jobs") ? SIZE_MAX
									: MOST_EXPENSIVE_SHOWN};
	struct budget_list *budgets = &report.budgets;
	const char *warn = option(call, "warn");

	if (warn && read_percent(warn) < 0) {
		return usage_error(call, "--warn takes a percentage from 0 to 100, not '%s'", warn);
	}
	if (call->json && option(call, "csv")) {
		return usage_error(call, "--csv and --json cannot be used together");
	}
	fetch(call, budgets_sources(call->cluster) |
			    (cluster_adapter(call->cluster) ? WANT_FORECAST : 0));
	bool is_known = budgets_read(call->cluster, &call->arena, budgets);
	enum exit_code code = is_known ? EXIT_WELL : EXIT_UNKNOWN;

	if (is_known && option(call, "account") &&
	    !keep_account(call, budgets, option(call, "account"))) {
		return EXIT_USAGE;
	}
	report.forecasts = arena_alloc(&call->arena, budgets->count * sizeof *report.forecasts);
	for (size_t i = 0; i < budgets->count; i++) {
		members_read(call->cluster, &budgets->items[i], &call->arena);
		report.forecasts[i] =
			purchases_forecast(call->cluster, &budgets->items[i], &call->arena);
	}
	print(call, &report, is_known);
	fflush(stdout);
	for (size_t i = 0; i < budgets->count; i++) {
		enum exit_code own = check(&budgets->items[i], warn, &call->arena);

		if (own > code) {
			code = own;
		}
	}
	/* The balances are right even if the forecast cannot be made. */
	call->optional = ((call->fetched & ~budgets_sources(call->cluster)) |
			  budgets_optional_sources(call->cluster)) &
			 ~WANT(SOURCE_MEMBERS) &
			 ~(option(call, "jobs") ? WANT(SOURCE_PAST_JOBS) | WANT(SOURCE_LIMITS) : 0);
	return report_sources(call, code);
}

const struct command budget_command = {
	.name = "budget",
	.summary = "budgets: spent, reserved, left, and for how long",
	.about = "Shows the budgets of your teams, accounts and QOS: each member's share, use by "
		 "day, the most expensive jobs, and when each runs out. Exits 1 if one has nothing "
		 "left.",
	.examples = "berth budget\tall of your budgets\n"
		    "berth budget --warn 80 >/dev/null\tfor cron: warns only at 80% or more\n"
		    "berth budget --jobs --csv >jobs.csv\twhat each job cost, for a spreadsheet",
	.options = options,
	.run = run,
};
