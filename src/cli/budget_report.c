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
				 "history", history_json(report, &forecast->ledger));

	json_object_update(object, more);
	json_decref(more);
	return object;
}

void budget_report_json(const struct budget_report *report, bool is_known)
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

void budget_report_csv(const struct budget_report *report, struct arena *arena)
{
	fputs("budget,kind,user,spent_su,reserved_su,queued_su,limit_su,left_su,unit,queues\r\n",
	      stdout);
	for (size_t i = 0; i < report->budgets.count; i++) {
		const struct budget *budget = &report->budgets.items[i];
		const char *unit = budget_unit(budget, arena);
		struct csv_row row = {0};

		csv_text(&row, budget->name);
		csv_text(&row, kind_names[budget->kind]);
		csv_text(&row, NULL);
		csv_su(&row, budget->spent_msu);
		csv_su(&row, budget->reserved_msu);
		csv_su(&row, report->forecasts[i].queued_msu);
		csv_su_limit(&row, budget->limit_msu);
		csv_su_limit(&row, budget->left_msu);
		csv_text(&row, unit);
		csv_text(&row, words_join(arena, budget->queues, " "));
		csv_end(&row);
		for (size_t j = 0; j < budget->member_count; j++) {
			csv_text(&row, budget->name);
			csv_text(&row, "member");
			csv_text(&row, budget->members[j].user);
			csv_su(&row, budget->members[j].spent_msu);
			csv_su(&row, budget->members[j].reserved_msu);
			csv_su(&row, UNKNOWN);
			csv_su(&row, UNKNOWN);
			csv_su(&row, UNKNOWN);
			csv_text(&row, unit);
			csv_text(&row, NULL);
			csv_end(&row);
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
			struct csv_row row = {0};

			csv_text(&row, report->budgets.items[i].name);
			csv_text(&row, job->id);
			csv_text(&row, job->name);
			csv_text(&row, job->user);
			csv_text(&row, job->queue);
			csv_text(&row, job->qos);
			csv_time(&row, job->start_s);
			csv_amount(&row, job->elapsed_s);
			csv_su(&row, ledger->items[j].spent_msu);
			csv_text(&row, currency_unit(ledger->currency).text);
			csv_end(&row);
		}
	}
}
