#include "advice/purchases.h"
#include "base/chart.h"
#include "base/date.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "budget/members.h"
#include "cli/json.h"
#include "cli/output.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_EXPENSIVE_SHOWN = 5 };

/* Each budget with its forecast. */
struct budget_report {
	struct budget_list budgets;
	struct forecast *forecasts;
	size_t max_jobs; /* of the most expensive, to list for each */
};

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
	output_part(
		stdout, TONE_MUTED, "%s |",
		date_format(date_midnight(ledger->now_s, 1 - CHARTED_DAYS), ledger->now_s).text);
	for (int day = 0; day < CHARTED_DAYS; day++) {
		output_part(stdout, TONE_ACCENT, "%s",
			    chart_cell(ledger->daily_msu[day], max_msu, 0, 1));
	}
	output_line(stdout, TONE_MUTED, "| today; up to %s per day",
		    currency_format(ledger->currency, max_msu).text);
}

static void print_budget(struct invocation *call, const struct budget_report *report, size_t index)
{
	const struct budget *budget = &report->budgets.items[index];
	const struct forecast *forecast = &report->forecasts[index];
	struct table members = members_table(budget), jobs = ledger_table(&forecast->ledger);

	putchar('\n');
	output_line(stdout, budget_tone(budget), "%s: %s", budget_title(budget, &call->arena),
		    budget_headline(budget).text);
	if (forecast->queued_msu > 0) {
		output_line(stdout, TONE_PLAIN, "Waiting jobs would cost about %s more.",
			    currency_format(budget->currency, forecast->queued_msu).text);
	}
	output_wrapped(stdout, TONE_PLAIN, 0,
		       text_or(forecast_describe(forecast, &call->arena), ""));
	output_wrapped(stdout, TONE_PLAIN, 0,
		       text_or(purchases_describe(forecast, &call->arena), ""));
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
		output_line(stdout, TONE_MUTED, "%s most expensive jobs since %s:",
			    forecast->ledger.only_mine ? "Your" : "The",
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
		output_wrapped(stdout, TONE_MUTED, 0, notes.items[i]);
	}
}

static const char *const kind_names[] = {"account", "team", "site", "association", "qos"};

json_t *budget_json(const void *budgets, size_t index)
{
	const struct budget *budget = &((const struct budget_list *)budgets)->items[index];
	json_t *members = json_array();

	for (size_t i = 0; i < budget->member_count; i++) {
		const struct budget_member *member = &budget->members[i];

		json_array_append_new(members,
				      object_of("user", text_json(member->user), "spent_su",
						su_json(member->spent_msu), "reserved_su",
						su_json(member->reserved_msu)));
	}
	return object_of("name", text_json(budget->name), "kind",
			 text_json(kind_names[budget->kind]), "account", text_json(budget->account),
			 "default", json_boolean(budget->is_default), "unit",
			 budget->unit ? text_json(budget->unit) : unit_json(budget->currency),
			 "resource", text_json(budget->currency.resource), "qos",
			 text_json(budget->qos), "queues", words_json(budget->queues), "limit_su",
			 limit_json(budget->limit_msu, su_json), "advice",
			 json_boolean(budget->limit_msu.advice), "spent_su",
			 su_json(budget->spent_msu), "reserved_su", su_json(budget->reserved_msu),
			 "left_su", limit_json(budget->left_msu, su_json), "capped_by",
			 text_json(budget->capped_by), "members", members);
}

static json_t *history_json(const struct ledger *ledger, size_t max_jobs)
{
	if (!ledger->known) {
		return json_null();
	}
	json_t *days = json_array(), *jobs = json_array();

	for (int day = 0; day < CHARTED_DAYS; day++) {
		int64_t day_s = date_midnight(ledger->now_s, day + 1 - CHARTED_DAYS);

		if (date_midnight(day_s, 1) > ledger->since_s) {
			json_array_append_new(
				days, object_of("date", text_json(date_write(day_s).text),
						"spent_su", su_json(ledger->daily_msu[day])));
		}
	}
	for (size_t i = 0; i < ledger->count && i < max_jobs; i++) {
		const struct job *job = ledger->items[i].job;

		json_array_append_new(jobs,
				      object_of("id", text_json(job->id), "name",
						text_json(job->name), "user", text_json(job->user),
						"start_time", amount_json(job->start_s),
						"elapsed_s", amount_json(job->elapsed_s),
						"spent_su", su_json(ledger->items[i].spent_msu)));
	}
	return object_of("since", amount_json(ledger->since_s), "others_hidden",
			 json_boolean(ledger->only_mine), "days", days, "jobs", jobs);
}

static json_t *forecast_json(const void *context, size_t index)
{
	const struct budget_report *report = context;
	const struct forecast *forecast = &report->forecasts[index];
	json_t *object = budget_json(&report->budgets, index), *buys = json_array();

	for (size_t i = 0; i < forecast->purchase_count; i++) {
		json_array_append_new(
			buys, object_of("what", text_json(forecast->purchases[i].what), "hours",
					amount_json(forecast->purchases[i].hours)));
	}
	json_t *more = object_of("queued_su", su_json(forecast->queued_msu), "rate_su_per_day",
				 su_json(forecast->rate_msu), "runs_out",
				 limit_json(forecast->runs_out_s == INT64_MAX
						    ? NO_LIMIT
						    : limit_of(forecast->runs_out_s, NULL),
					    amount_json),
				 "next_reset", amount_json(forecast->next_reset_s), "buys", buys,
				 "history", history_json(&forecast->ledger, report->max_jobs));

	json_object_update(object, more);
	json_decref(more);
	return object;
}

static void print_json(const struct budget_report *report, bool is_known)
{
	json_t *teams = is_known ? json_array() : json_null();

	json_out_list("accounts", is_known, report->budgets.count, forecast_json, report);
	for (size_t i = 0; i < report->budgets.count; i++) {
		if (report->budgets.items[i].team) {
			json_t *team = budget_json(&report->budgets, i);

			json_object_set_new(team, "name", text_json(report->budgets.items[i].team));
			json_array_append_new(teams, team);
		}
	}
	json_out_member("teams", teams);
}

/* An empty field is unknown. */
static void add_su(struct buf *row, struct limit msu)
{
	if (msu.kind == LIMIT_SET) {
		buf_printf(row, ",%.15g", (double)msu.value / 1000);
	} else {
		buf_add(row, msu.kind == LIMIT_NONE ? ",unlimited" : ",");
	}
}

static void add_text(struct buf *row, const char *text)
{
	buf_add_char(row, ',');
	text_quote_csv(row, text);
}

static void end_row(struct buf *row)
{
	printf("%s\r\n", buf_text(row));
	buf_fini(row);
}

static void print_budgets_csv(const struct budget_report *report, struct arena *arena)
{
	fputs("budget,kind,user,spent_su,reserved_su,queued_su,limit_su,left_su,unit,queues\r\n",
	      stdout);
	for (size_t i = 0; i < report->budgets.count; i++) {
		const struct budget *budget = &report->budgets.items[i];
		const char *unit = budget_unit(budget, arena);
		struct buf row = {0};

		text_quote_csv(&row, budget->name);
		add_text(&row, kind_names[budget->kind]);
		add_text(&row, NULL);
		add_su(&row, limit_of(budget->spent_msu, NULL));
		add_su(&row, limit_of(budget->reserved_msu, NULL));
		add_su(&row, limit_of(report->forecasts[i].queued_msu, NULL));
		add_su(&row, budget->limit_msu);
		add_su(&row, budget->left_msu);
		add_text(&row, unit);
		add_text(&row, words_join(arena, budget->queues, " "));
		end_row(&row);
		for (size_t j = 0; j < budget->member_count; j++) {
			text_quote_csv(&row, budget->name);
			add_text(&row, "member");
			add_text(&row, budget->members[j].user);
			add_su(&row, limit_of(budget->members[j].spent_msu, NULL));
			add_su(&row, limit_of(budget->members[j].reserved_msu, NULL));
			buf_add(&row, ",,,");
			add_text(&row, unit);
			add_text(&row, NULL);
			end_row(&row);
		}
	}
}

static void print_jobs_csv(const struct budget_report *report)
{
	fputs("budget,job,name,user,queue,qos,start,elapsed_s,spent_su,unit\r\n", stdout);
	for (size_t i = 0; i < report->budgets.count; i++) {
		const struct ledger *ledger = &report->forecasts[i].ledger;

		for (size_t j = 0; j < ledger->count; j++) {
			const struct job *job = ledger->items[j].job;
			struct buf row = {0};

			text_quote_csv(&row, report->budgets.items[i].name);
			add_text(&row, job->id);
			add_text(&row, job->name);
			add_text(&row, job->user);
			add_text(&row, job->queue);
			add_text(&row, job->qos);
			add_text(&row, date_write(job->start_s).text);
			buf_printf(&row, ",%" PRId64, job->elapsed_s);
			add_su(&row, limit_of(ledger->items[j].spent_msu, NULL));
			add_text(&row, currency_unit(ledger->currency).text);
			end_row(&row);
		}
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
		output_error("what is left in %s is unknown", title);
		return EXIT_UNKNOWN;
	}
	if (warn &&
	    (budget_is_spent(budget) || (taken >= 0 && taken * 100 >= read_percent(warn)))) {
		output_error("%s: %s", title, budget_headline(budget).text);
		return EXIT_PROBLEM;
	}
	if (warn && taken < 0 && budget->left_msu.kind == LIMIT_SET) {
		output_error("the size of %s is unknown, so the percentage used is unknown too",
			     title);
		return EXIT_UNKNOWN;
	}
	return budget_is_spent(budget) ? EXIT_PROBLEM : EXIT_OK;
}

static void print(struct invocation *call, const struct budget_report *report, bool is_known)
{
	if (call->json) {
		json_out_begin(call);
		print_json(report, is_known);
		json_out_end();
	} else if (option_value(call, "csv") && is_known && option_value(call, "jobs")) {
		print_jobs_csv(report);
	} else if (option_value(call, "csv") && is_known) {
		print_budgets_csv(report, &call->arena);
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

static enum exit_code run(struct invocation *call)
{
	struct budget_report report = {
		.max_jobs = option_value(call, "jobs") ? SIZE_MAX : MOST_EXPENSIVE_SHOWN};
	struct budget_list *budgets = &report.budgets;
	const char *warn = option_value(call, "warn");

	if (warn && read_percent(warn) < 0) {
		return usage_error(call, "--warn takes a percentage from 0 to 100, not '%s'", warn);
	}
	if (call->json && option_value(call, "csv")) {
		return usage_error(call, "--csv and --json cannot be used together");
	}
	fetch_sources(call, budgets_sources(call->cluster) |
				    (cluster_adapter(call->cluster) ? WANT_FORECAST : 0));
	bool is_known = budgets_read(call->cluster, &call->arena, budgets);
	enum exit_code code = is_known ? EXIT_OK : EXIT_UNKNOWN;

	if (is_known && option_value(call, "account") &&
	    !keep_account(call, budgets, option_value(call, "account"))) {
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
	call->optional =
		((call->fetched & ~budgets_sources(call->cluster)) |
		 budgets_optional_sources(call->cluster)) &
		~WANT(SOURCE_MEMBERS) &
		~(option_value(call, "jobs") ? WANT(SOURCE_PAST_JOBS) | WANT(SOURCE_LIMITS) : 0);
	return print_source_errors(call, code);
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
