#include "cli/budget_export.h"

#include "base/date.h"
#include "base/text.h"
#include "cli/json.h"

#include <inttypes.h>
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

void budgets_print_json(const struct budget_report *report, bool is_known)
{
	json_t *teams = is_known ? json_array() : json_null();

	report_list("accounts", is_known, report->budgets.count, forecast_json, report);
	for (size_t i = 0; i < report->budgets.count; i++) {
		if (report->budgets.items[i].team) {
			json_t *team = budget_json(&report->budgets, i);

			json_object_set_new(team, "name", text_json(report->budgets.items[i].team));
			json_array_append_new(teams, team);
		}
	}
	report_member("teams", teams);
}

static void add_texts(struct buf *row, size_t count, const char *const *texts)
{
	for (size_t i = 0; i < count; i++) {
		buf_add(row, i ? "," : "");
		text_quote_csv(row, texts[i]);
	}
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

void budgets_print_csv(const struct budget_report *report)
{
	fputs("budget,kind,user,spent_su,reserved_su,queued_su,limit_su,left_su,unit,queues\r\n",
	      stdout);
	for (size_t i = 0; i < report->budgets.count; i++) {
		const struct budget *budget = &report->budgets.items[i];
		struct arena scratch = {0};
		const char *unit = budget_unit(budget, &scratch);
		struct buf row = {0};

		add_texts(&row, 3, (const char *[]){budget->name, kind_names[budget->kind], NULL});
		add_su(&row, limit_of(budget->spent_msu, NULL));
		add_su(&row, limit_of(budget->reserved_msu, NULL));
		add_su(&row, limit_of(report->forecasts[i].queued_msu, NULL));
		add_su(&row, budget->limit_msu);
		add_su(&row, budget->left_msu);
		add_text(&row, unit);
		add_text(&row, words_join(&scratch, budget->queues, " "));
		end_row(&row);
		for (size_t j = 0; j < budget->member_count; j++) {
			add_texts(
				&row, 3,
				(const char *[]){budget->name, "member", budget->members[j].user});
			add_su(&row, limit_of(budget->members[j].spent_msu, NULL));
			add_su(&row, limit_of(budget->members[j].reserved_msu, NULL));
			buf_add(&row, ",,,");
			add_text(&row, unit);
			add_text(&row, NULL);
			end_row(&row);
		}
		arena_fini(&scratch);
	}
}

void budgets_print_jobs_csv(const struct budget_report *report)
{
	fputs("budget,job,name,user,queue,qos,start,elapsed_s,spent_su,unit\r\n", stdout);
	for (size_t i = 0; i < report->budgets.count; i++) {
		const struct ledger *ledger = &report->forecasts[i].ledger;

		for (size_t j = 0; j < ledger->count; j++) {
			const struct job *job = ledger->items[j].job;
			struct label start = date_write(job->start_s);
			const char *texts[] = {report->budgets.items[i].name,
					       job->id,
					       job->name,
					       job->user,
					       job->queue,
					       job->qos,
					       start.text};
			struct buf row = {0};

			add_texts(&row, COUNT_OF(texts), texts);
			buf_printf(&row, ",%" PRId64, job->elapsed_s);
			add_su(&row, limit_of(ledger->items[j].spent_msu, NULL));
			add_text(&row, currency_unit(ledger->currency).text);
			end_row(&row);
		}
	}
}
