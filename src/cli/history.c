#include "jobs/history.h"

#include "cli/accounting.h"
#include "cli/csv_row.h"
#include "cli/failure.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "jobs/failure.h"

static const struct option_spec options[] = {
	{"team", 0, NULL, "the jobs of your teams"},
	{"team-name", 0, "NAME", "the jobs of that team"},
	{"user", 'u', "USER", "the jobs of that user"},
	SINCE_OPTION,
	UNTIL_OPTION,
	{"filter", 0, "TERMS", "as in the dashboard: 'state:failed name:train'"},
	{"csv", 0, NULL, "print CSV, a row for each job"},
	{0},
};

static json_t *share_json(double share)
{
	return share < 0 ? json_null() : json_real((double)amount_from_real(share * 1000) / 1000);
}

static json_t *cost_unit_json(const struct job_use *use)
{
	return use->in_credits ? text_json("credit") : unit_json(use->spent->currency);
}

static json_t *costs_json(const struct job_use *use)
{
	json_t *costs = use->unpriced ? json_null() : json_array();

	for (size_t i = 0; !use->unpriced && i < use->spent_count; i++) {
		struct currency currency = use->spent[i].currency;

		json_array_append_new(
			costs, object_of("unit", i ? unit_json(currency) : cost_unit_json(use),
					 "resource", text_json(currency.resource), "spent",
					 su_json(use->spent[i].cost_msu)));
	}
	return costs;
}

static json_t *ended_json(const void *context, size_t index)
{
	const struct history_rows *history = context;
	const struct job *job = history->rows->jobs.items[index];
	struct job_use use = job_use_of(history->cluster, (struct job_set){&job, 1});
	json_t *object = object_with(
		job_members_json(job, IN_HISTORY), "peak_mem_bytes",
		amount_json(use.peak_mem_bytes), "peak_is_estimate",
		json_boolean(use.memory_is_estimate), "cpu_share", share_json(use.cpu), "mem_share",
		share_json(use.memory), "time_share", share_json(use.time), "cost_su",
		su_json(use.spent->cost_msu), "cost_unit", cost_unit_json(&use), "costs",
		costs_json(&use), "unused_su", su_json(use.spent->unused_msu), "gpu_share",
		share_json(use.gpu), "idle_gpu_s", amount_json(use.idle_gpu_s));

	if (!known(job->start_s)) { /* accounting records only the GPUs that were allocated */
		json_object_set_new(object, "gpus", json_null());
	}
	return with_outcome(object, job);
}

static void print_csv(const struct cluster *cluster, struct job_set jobs)
{
	fputs("job,name,user,account,queue,qos,state,outcome,submit,start,end,elapsed_s,nodes,cpus,"
	      "mem_bytes,gpus,time_share,cpu_share,mem_share,cost_su,unused_su,unit\r\n",
	      stdout);
	for (size_t i = 0; i < jobs.count; i++) {
		const struct job *job = jobs.items[i];
		struct job_use use = job_use_of(cluster, (struct job_set){&job, 1});

		csv_text(job->id);
		csv_text(job->name);
		csv_text(job->user);
		csv_text(job->account);
		csv_text(job->queue);
		csv_text(job->qos);
		csv_text(job_state_name(job->state));
		csv_text(job_outcome(job).text);
		csv_time(job->submit_s);
		csv_time(job->start_s);
		csv_time(job_detail_of(job)->end_s);
		csv_amount(job->elapsed_s);
		csv_amount(job->node_count);
		csv_amount(job->cpus);
		csv_amount(job->mem_bytes);
		csv_amount(known(job->start_s) ? job->gpus : UNKNOWN);
		csv_share(use.time);
		csv_share(use.cpu);
		csv_share(use.memory);
		csv_su(use.spent->cost_msu);
		csv_su(use.spent->unused_msu);
		csv_text(use.in_credits ? "credit" : currency_unit(use.spent->currency).text);
		csv_end();
	}
}

static void print_facts(struct fact_list facts, int label_width)
{
	for (size_t i = 0; i < facts.count; i++) {
		output_beside(facts.items[i].label, label_width, facts.items[i].text);
	}
}

static void print_history(struct invocation *call, const struct history_rows *history,
			  const struct job_use *use, const struct period *period)
{
	int64_t now_s = cluster_facts(call->cluster).now_s;
	struct label span = period_describe(period_start_s(period, now_s, HISTORY_DAYS),
					    period->until_s, now_s);
	const struct job_rows *rows = history->rows;
	struct table table = history_table(history);

	if (call->operands.count && print_not_ended(call, call->operands.items[0]) &&
	    !rows->count) {
		return;
	}
	if (call->operands.count && rows->jobs.count == 1) {
		output_line(stdout, TONE_STRONG, "Job %s", rows->jobs.items[0]->id);
		print_facts(history_describe(call->cluster, rows->jobs, &call->arena), 9);
	} else if (rows->count) {
		print_table(&table);
		output_wrapped(stdout, TONE_STRONG, 0, job_use_summary(use, &call->arena));
		if (period->until_s != NO_END) {
			output_line(stdout, TONE_MUTED, "These ended %s.", span.text);
		}
	} else if (rows->known && (period->since_s || period->until_s != NO_END)) {
		output_line(stdout, TONE_PLAIN, "No job that ended %s matches.", span.text);
	} else if (rows->known) {
		output_line(stdout, TONE_PLAIN,
			    rows->unfiltered || period->user || call->operands.count
				    ? "No job of the last %d days matches."
				    : "No job has ended in the last %d days.",
			    HISTORY_DAYS);
	}
	if (call->operands.count) {
		print_failure(call, rows->jobs);
	}
	if (rows->show_users) {
		print_facts(history_by_user(call->cluster, rows->jobs, &call->arena), 12);
	}
}

static bool read_team(struct invocation *call, struct job_choice *choice)
{
	const struct team_list *teams = &cluster_profile(call->cluster)->teams;
	const char *name = option_value(call, "team-name");

	if (!name) {
		return true;
	}
	fetch_sources(call, WANT(SOURCE_SETTINGS)); /* the cluster's name says which teams hold */
	choice->whose = WHOSE_TEAM;
	choice->team = teams_find(teams, name);
	return choice->team || name_exists(call, "team", name, teams_names(teams, &call->arena));
}

/* Fetches the jobs of PERIOD, and has CHOICE take them. Returns what is missing, or NULL. */
static const char *choose_period(struct invocation *call, struct period period,
				 struct job_choice *choice)
{
	struct cluster *cluster = call->cluster;
	struct arena *arena = &call->arena;
	enum whose whose = choice->whose;
	struct teammates found, *teammates = whose == WHOSE_TEAM ? &found : NULL;

	fetch_sources(call, WANT(SOURCE_SETTINGS) | (teammates ? WANT(SOURCE_USAGE) : 0));
	if (teammates && !teammates_find(cluster, choice->team, true, arena, teammates)) {
		return NULL;
	}
	enum source source = period_history_source(cluster, &period, teammates, arena);

	period.since_s = period_start_s(&period, cluster_facts(cluster).now_s, HISTORY_DAYS);
	whose = source == SOURCE_HISTORY ? WHOSE_MINE : WHOSE_TEAM;
	fetch_with_progress(call, source == SOURCE_SPAN ? WANT(SOURCE_SPAN) | WANT(SOURCE_LIMITS) |
								  WANT(SOURCE_QUEUES)
							: history_sources(whose));
	const struct job_list *jobs = source == SOURCE_HISTORY ? jobs_mine(cluster, true, arena)
							       : period_jobs(cluster, source);

	if (jobs) {
		struct job_list ended = period_ended_jobs(jobs, &period, teammates, arena);

		choice->mine = arena_copy(arena, &ended, sizeof ended);
		choice->whose = WHOSE_MINE;
	}
	if (source == SOURCE_SPAN) {
		return jobs && jobs->hides_others
			       ? "the site hides other users' jobs, so some may be missing"
			       : NULL;
	}
	if (period.since_s < cluster_facts(cluster).now_s - HISTORY_DAYS * DAY_S - MINUTE_S) {
		output_error("here, the history goes back only %d days", HISTORY_DAYS);
	}
	return history_caveat(cluster, whose);
}

static enum exit_code run(struct invocation *call)
{
	struct job_choice choice = {
		.whose = option_value(call, "team") ? WHOSE_TEAM : WHOSE_MINE,
		.ended = true,
		.filter = option_value(call, "filter"),
		.id = call->operands.count ? call->operands.items[0] : NULL,
		.fold = !call->operands.count,
		.order = call->operands.count ? ORDER_ID : ORDER_STATE,
	};

	bool shows_users = choice.whose == WHOSE_TEAM || option_value(call, "team-name");
	struct period period;
	const char *caveat;
	double no_mark;

	if (!operands_are_ids(call) || !read_team(call, &choice) || !read_period(call, &period) ||
	    !read_report_options(call, &no_mark)) {
		return EXIT_USAGE;
	}
	call->optional = WANT(SOURCE_MY_JOBS) | WANT(SOURCE_LIMITS) | WANT(SOURCE_QUEUES);
	if (has_period(call)) {
		caveat = choose_period(call, period, &choice);
	} else {
		fetch_sources(call, history_sources(choice.whose));
		caveat = history_caveat(call->cluster, choice.whose);
	}
	struct job_rows rows = jobs_choose(call->cluster, &choice, &call->arena);

	rows.show_users = shows_users;

	struct history_rows history = {call->cluster, &rows};
	struct job_use use = job_use_of(call->cluster, rows.jobs);

	if (rows.error_text && !rows.count) {
		return usage_error(call, "%s", rows.error_text);
	}
	if (call->json) {
		json_out_begin(call);
		json_out_member("cost_su", su_json(use.unpriced || !rows.known
							   ? UNKNOWN
							   : max64(use.spent->cost_msu, 0)));
		json_out_member("cost_unit", cost_unit_json(&use));
		json_out_member("costs", rows.known ? costs_json(&use) : json_null());
		json_out_member("unused_su", su_json(use.spent->unused_msu));
		json_out_member(
			"measured_su",
			su_json(known(use.spent->unused_msu) ? use.spent->measured_msu : UNKNOWN));
		json_out_member("idle_gpu_s", amount_json(use.idle_gpu_s));
		json_out_member("failure",
				failure_json(call, choice.id ? failure_latest(rows.jobs) : NULL));
		json_out_list("jobs", rows.known, rows.jobs.count, ended_json, &history);
		json_out_end();
	} else if (!option_value(call, "csv")) {
		print_history(call, &history, &use, &period);
	} else if (rows.known) {
		print_csv(call->cluster, rows.jobs);
	}
	if (caveat) {
		output_error("%s", caveat);
	}
	return print_source_errors(call, rows.known ? EXIT_OK : EXIT_UNKNOWN);
}

const struct command history_command = {
	.name = "history",
	.operands = "[JOB]",
	.summary = "ended jobs: how they ended, what they cost and used",
	.about = "Lists the jobs of the last 14 days, or of any period, the latest first. TIME, "
		 "CPU and MEM show how much of its request each job used; ? was not measured, and "
		 "~ is an estimate.",
	.examples = "berth history\tyour jobs\n"
		    "berth history 4107\tthe details of one job\n"
		    "berth history --since 2026-09-01 --csv\ta term, for a spreadsheet\n"
		    "berth history --team\twhat the team's jobs cost and wasted\n"
		    "berth history --team-name red\tthe same, for one of several teams",
	.max_operands = 1,
	.options = options,
	.run = run,
};
