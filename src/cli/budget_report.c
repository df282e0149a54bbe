#include "cli/accounting.h"

#include "base/date.h"
#include "cli/csv_row.h"
#include "cli/json.h"

#include <stdio.h>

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

static json_t *history_json(const struct budget_report *report, const struct ledger *ledger)
{
	if (!ledger->known) {
		return json_null();
	}
	json_t *days = json_array(), *jobs = json_array();
	SCOPED(arena_fini) struct arena scratch = {0};
	struct days_spent spent = period_days(ledger, report->has_period, INT32_MAX, &scratch);

	for (size_t i = 0; i < spent.count; i++) {
		if (spent.bounds_s[i + 1] > ledger->since_s) {
			json_array_append_new(
				days,
				object_of("date", text_json(date_write(spent.bounds_s[i]).text),
					  "spent_su", su_json(spent.spent_msu[i])));
		}
	}
	for (size_t i = 0; i < ledger->count && i < report->max_jobs; i++) {
		const struct job *job = ledger->items[i].job;

		json_array_append_new(jobs,
				      object_of("id", text_json(job->id), "name",
						text_json(job->name), "user", text_json(job->user),
						"start_time", amount_json(job->start_s),
						"elapsed_s", amount_json(job->elapsed_s),
						"spent_su", su_json(ledger->items[i].spent_msu)));
	}
	return object_of("since", amount_json(ledger->since_s), "until",
			 amount_json(ledger->until_s == NO_END ? UNKNOWN : ledger->until_s),
			 "others_hidden", json_boolean(ledger->only_mine), "days", days, "jobs",
			 jobs);
}

static json_t *forecast_json(const void *context, size_t index)
{
	const struct budget_report *report = context;
	const struct forecast *forecast = &report->forecasts[index];
	json_t *buys = json_array();

	for (size_t i = 0; i < forecast->purchase_count; i++) {
		json_array_append_new(
			buys, object_of("what", text_json(forecast->purchases[i].what), "hours",
					amount_json(forecast->purchases[i].hours)));
	}
	return object_with(budget_json(&report->budgets, index), "queued_su",
			   su_json(forecast->queued_msu), "rate_su_per_day",
			   su_json(forecast->rate_msu), "runs_out",
			   runs_out_json(forecast->runs_out_s), "next_reset",
			   amount_json(forecast->next_reset_s), "buys", buys, "history",
			   history_json(report, &forecast->ledger));
}

void budget_report_json(const struct budget_report *report, bool is_known)
{
	json_t *teams = is_known ? json_array() : json_null();

	json_out_list("accounts", is_known, report->budgets.count, forecast_json, report);
	for (size_t i = 0; i < report->budgets.count; i++) {
		if (report->budgets.items[i].team) {
			json_array_append_new(
				teams, object_with(budget_json(&report->budgets, i), "name",
						   text_json(report->budgets.items[i].team)));
		}
	}
	json_out_member("teams", teams);
}

void budget_report_csv(const struct budget_report *report, struct arena *arena)
{
	fputs("budget,kind,user,spent_su,reserved_su,queued_su,limit_su,left_su,unit,queues\r\n",
	      stdout);
	for (size_t i = 0; i < report->budgets.count; i++) {
		const struct budget *budget = &report->budgets.items[i];
		const char *unit = budget_unit(budget, arena);

		csv_text(budget->name);
		csv_text(kind_names[budget->kind]);
		csv_text(NULL);
		csv_su(budget->spent_msu);
		csv_su(budget->reserved_msu);
		csv_su(report->forecasts[i].queued_msu);
		csv_su_limit(budget->limit_msu);
		csv_su_limit(budget->left_msu);
		csv_text(unit);
		csv_text(words_join(arena, budget->queues, " "));
		csv_end();
		for (size_t j = 0; j < budget->member_count; j++) {
			csv_text(budget->name);
			csv_text("member");
			csv_text(budget->members[j].user);
			csv_su(budget->members[j].spent_msu);
			csv_su(budget->members[j].reserved_msu);
			csv_su(UNKNOWN);
			csv_su(UNKNOWN);
			csv_su(UNKNOWN);
			csv_text(unit);
			csv_text(NULL);
			csv_end();
		}
	}
}

void budget_report_jobs_csv(const struct budget_report *report)
{
	fputs("budget,job,name,user,queue,qos,start,elapsed_s,spent_su,unit\r\n", stdout);
	for (size_t i = 0; i < report->budgets.count; i++) {
		const struct ledger *ledger = &report->forecasts[i].ledger;

		for (size_t j = 0; j < ledger->count; j++) {
			const struct job *job = ledger->items[j].job;

			csv_text(report->budgets.items[i].name);
			csv_text(job->id);
			csv_text(job->name);
			csv_text(job->user);
			csv_text(job->queue);
			csv_text(job->qos);
			csv_time(job->start_s);
			csv_amount(job->elapsed_s);
			csv_su(ledger->items[j].spent_msu);
			csv_text(currency_unit(ledger->currency).text);
			csv_end();
		}
	}
}
