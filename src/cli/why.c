#include "jobs/why.h"
#include "base/text.h"
#include "cli/failure.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "cli/replace.h"
#include "jobs/failure.h"
#include "jobs/siblings.h"
#include "run/signals.h"
#include "session/multi_cluster.h"
#include "session/polling_floor.h"
#include "submit/confirm.h"

#include <string.h>

/* Each costs a check, and perhaps a call to the scheduler. */
enum { MAX_EXPLAINED = 50, MAX_PRIORITIES = 3 };

static const struct option_spec options[] = {
	{"fix", 0, NULL, "apply the first fix, or ask if you must choose"},
	{"choose", 0, "N", "apply fix number N"},
	{0},
};

static json_t *fix_json(const struct job_fix *fix)
{
	return with_cost(object_of("summary", text_json(fix->summary), "in_place",
				   json_boolean(fix->in_place), "automatic",
				   json_boolean(!fix->needs_choice), "start",
				   start_json(fix->start)),
			 &fix->cost);
}

struct explained {
	struct invocation *call;
	const struct why *whys;
};

static json_t *why_json(const void *items, size_t index)
{
	const struct explained *explained = items;
	const struct why *why = &explained->whys[index];
	const struct job *job = why->job;
	json_t *findings = findings_json(why->findings, why->finding_count), *fixes = json_array();

	for (size_t i = 0; i < why->fix_count; i++) {
		json_array_append_new(fixes, fix_json(&why->fixes[i]));
	}
	return with_outcome(
		object_of("id", text_json(job->id), "name", text_json(job->name), "verdict",
			  text_json(verdict_name(why->verdict)), "summary",
			  text_json(why->headline), "reason", text_json(job->reason), "jobs_ahead",
			  amount_json(why->ahead), "estimated_start",
			  amount_json(job->state == JOB_PENDING &&
						      why->verdict != VERDICT_NEVER_STARTS
					      ? job->start_s
					      : UNKNOWN),
			  "start", start_json(why->start), "findings", findings, "fixes", fixes,
			  "failure", failure_json(explained->call, job)),
		job);
}

static void print_why(struct invocation *call, const struct why *why, bool fixing)
{
	output_part(stdout, TONE_STRONG, "%s (%s): ", why->job->id,
		    text_or(why->job->name, "no name"));
	output_line(stdout, why->tone, "%s", why->headline);
	print_failure(call, (struct job_set){(const struct job *[]){why->job}, 1});
	for (size_t i = 0; i < why->finding_count; i++) {
		const struct finding *finding = &why->findings[i];

		output_wrapped(stdout,
			       finding->severity == SEVERITY_WARNING ? TONE_WARNING : TONE_PLAIN, 2,
			       finding->message);
		output_wrapped(stdout, TONE_GOOD, 2, why_advice(why, finding));
	}
	for (size_t i = 0; i < why->fix_count; i++) {
		output_wrapf(stdout, TONE_GOOD, 2, "%s %zu: %s",
			     why->fixes[i].is_sooner ? "sooner" : "fix", i + 1,
			     job_fix_describe(&why->fixes[i], &call->arena));
	}
	if (why->fix_count && !fixing) {
		const struct job *job = why->job;
		bool is_task = job->group && amount_scan(&(const char *){job->group}) ==
						     amount_scan(&(const char *){job->id});
		const char *id = is_task && job->state != JOB_HELD ? job->group : job->id;

		output_wrapf(stdout, TONE_MUTED, 2, "To apply the first: berth why %s %s",
			     job_id_to_type(call->cluster, id, &call->arena),
			     why->fixes->needs_choice ? "--choose 1" : "--fix");
	}
}

static struct why explain(struct invocation *call, const struct job *job, bool with_priority)
{
	struct why why = why_explain(call->cluster, job, &call->arena);
	struct task capture = {0};

	signals_catch();
	if (with_priority && !cluster_source_status(call->cluster, SOURCE_MY_JOBS).error) {
		why_ask_priority(&capture, call->cluster, job, &call->arena);
	}
	while (capture.child && !task_has_ended(&capture) && capture_wait_any()) {
	}
	why_add_priority(&why, &capture, call->cluster, &call->arena);
	task_fini(&capture);
	signals_release();
	signals_die_if_asked();
	return why;
}

/* The tasks that wait, and a DAG's manager; or else the last task that failed, or the last. */
static void add_waiting(const struct cluster *cluster, struct job_set *to, struct job_set from,
			struct arena *arena)
{
	size_t before = to->count;

	for (size_t i = 0; i < from.count; i++) {
		if (job_is_waiting(from.items[i]) || siblings_are_led_by(cluster, from.items[i])) {
			job_set_add(to, arena, from.items[i]);
		}
	}
	if (from.count && to->count == before) {
		const struct job *failed = failure_latest(from);

		job_set_add(to, arena, failed ? failed : from.items[from.count - 1]);
	}
}

/* *MISSING is the first id that was not found. */
static struct job_set find_jobs(struct invocation *call, const char **missing)
{
	struct facts facts = cluster_facts(call->cluster);
	struct job_set jobs = {0};

	facts.my_jobs = stuck_mark(call->cluster, &call->arena);
	*missing = NULL;
	for (size_t i = 0; !call->operands.count && facts.my_jobs && i < facts.my_jobs->count;
	     i++) {
		if (job_is_waiting(facts.my_jobs->items[i])) {
			job_set_add(&jobs, &call->arena, facts.my_jobs->items[i]);
		}
	}
	for (size_t i = 0; i < call->operands.count; i++) {
		const char *id = call->operands.items[i];
		struct job_set found = lookup_mine(&facts, id, &call->arena);

		if (!found.count) {
			found = lookup_in(facts.all_jobs, id, &call->arena);
		}
		if (!found.count && !*missing) {
			*missing = id;
		}
		add_waiting(call->cluster, &jobs, found, &call->arena);
	}
	return jobs;
}

static struct job_set gather(struct invocation *call, const char **missing)
{
	unsigned more = 0;
	bool any_waits = false;

	/* A job's own start or a limit that it has just met would not be in the cache. */
	cluster_expire(call->cluster,
		       WANT(SOURCE_USAGE) | WANT(SOURCE_ALL_JOBS) | WANT(SOURCE_NODES));
	fetch_my_jobs(call);
	if (cluster_source_status(call->cluster, SOURCE_MY_JOBS).error) {
		return find_jobs(call, missing);
	}
	fetch_sources(call, stuck_sources(call->cluster));

	struct job_set jobs = find_jobs(call, missing);

	for (size_t i = 0; i < jobs.count; i++) {
		more |= job_is_in_line(jobs.items[i]) ? WANT(SOURCE_ALL_JOBS) : 0;
		any_waits =
			any_waits || (jobs.items[i]->state == JOB_PENDING && !jobs.items[i]->stuck);
	}
	call->optional = WANT(SOURCE_ALL_JOBS) | WANT(SOURCE_HISTORY);
	fetch_sources(call, *missing ? WANT(SOURCE_ALL_JOBS) | WANT(SOURCE_HISTORY) |
					       WANT(SOURCE_SETTINGS)
				     : more);
	if (any_waits) {
		fetch_for_starts(call);
	}
	if (more) {
		fetch_quietly(call, WANT(SOURCE_FAIR_SHARE));
	}
	return find_jobs(call, missing);
}

/* For a fix that needs a new job. This renews the snapshots, and so WHY's job. */
static enum exit_code fix_by_new_job(struct invocation *call, const struct why *why,
				     const struct job_fix *fix)
{
	SCOPED(resubmit_fini) struct resubmit resubmit = {0};
	const struct rerun *rerun = &resubmit.rerun;
	struct facts facts = cluster_facts(call->cluster);
	const char *obstacle = replace_obstacle(&facts, why->job, &call->arena);
	bool replaces = fix->is_sooner && !obstacle;
	struct rerun_order order = {.id = arena_strdup(&call->arena, why->job->id),
				    .change = action_copy(&fix->action, &call->arena).change,
				    .fix_summary = fix->summary,
				    .in_parts = fix->in_parts,
				    .named = call->operands.items[0],
				    .only_prints = !replaces};

	resubmit_start(&resubmit, call->cluster, &order);
	await_resubmit(call, &resubmit);
	if (replaces && resubmit_can_send(&resubmit)) {
		return replace_job(call, &resubmit);
	}
	if (call->json) {
		json_out_member("script", text_json(rerun->script));
	} else if (rerun->script) {
		print_script(rerun->script, strlen(rerun->script));
	}
	output_error("that cannot be done to a queued job%s",
		     rerun->script ? ": submit this script instead, and cancel the job" : "");
	if (!rerun->script) {
		output_error("%s", resubmit.trouble);
	} else if (obstacle) {
		output_error("take care before you cancel it: %s", obstacle);
	}
	for (size_t i = 0; rerun->script && i < rerun->notes.count; i++) {
		output_error("%s", rerun->notes.items[i]);
	}
	return EXIT_PROBLEM;
}

static enum exit_code apply_fix(struct invocation *call, const struct why *why,
				const struct job_fix *fix)
{
	if (!fix->in_place) {
		return fix_by_new_job(call, why, fix);
	}
	const char *objection = job_fix_objection(
		fix, &(struct confirming){.cluster = call->cluster, .arena = &call->arena});

	signals_die_if_asked();
	if (objection) {
		return output_failure(
			EXIT_PROBLEM,
			"a dry run refused the job with that fix, so nothing was changed: %s",
			objection);
	}
	return act_on_waiting(
		call, &fix->action,
		siblings_alike(call->cluster, why->job, call->operands.items[0], &call->arena));
}

static const struct job_fix *fix_numbered(const struct why *why, size_t number)
{
	return number && number <= why->fix_count ? &why->fixes[number - 1] : NULL;
}

static enum exit_code explain_all(struct invocation *call, struct job_set jobs, int64_t choice)
{
	struct why *whys = arena_alloc(&call->arena, (jobs.count + 1) * sizeof *whys);
	enum verdict worst = VERDICT_RUNS;

	for (size_t i = 0; i < jobs.count; i++) {
		whys[i] = explain(call, jobs.items[i], i < MAX_PRIORITIES);
		if (whys[i].verdict > worst) {
			worst = whys[i].verdict;
		}
	}
	enum exit_code code = verdict_exit_code(worst);

	if (call->json) {
		json_out_begin(call);
		json_out_list("jobs", cluster_facts(call->cluster).my_jobs != NULL, jobs.count,
			      why_json, &(struct explained){call, whys});
	}
	bool must_ask = choice && !option_value(call, "choose") && whys->fix_count &&
			whys->fixes->needs_choice;
	const struct job_fix *fix = must_ask ? NULL : fix_numbered(whys, (size_t)choice);

	for (size_t i = 0; !call->json && (!fix || fix->in_place) && i < jobs.count; i++) {
		print_why(call, &whys[i], choice && !must_ask);
	}
	if (must_ask && !call->json) {
		fix = fix_numbered(whys, ask_number("Apply which fix?", whys->fix_count));
	}
	if (fix) {
		code = apply_fix(call, whys, fix);
	}
	if (call->json) {
		json_out_end();
	}
	if (choice && !fix) {
		output_error("%s; nothing was changed",
			     must_ask ? "you must choose a fix, with --choose N"
				      : "berth has no such fix for it");
	}
	return code;
}

static enum exit_code run(struct invocation *call)
{
	int64_t choice = option_value(call, "choose") ? amount_parse(option_value(call, "choose"))
						      : option_value(call, "fix") != NULL;
	const char *missing;

	if (option_value(call, "choose") && choice < 1) {
		return usage_error(call, "--choose takes the number of a fix, from 1");
	}
	if (choice && call->operands.count != 1) {
		return usage_error(call, "a fix is for one job at a time");
	}
	if (!operands_are_ids(call)) {
		return EXIT_USAGE;
	}
	if (choice) { /* a fix is an action, so it rests on no old answer */
		cluster_read_fresh(call->cluster, WANT(SOURCE_MY_JOBS) | WANT_RULES);
	}
	struct job_set jobs = gather(call, &missing);

	if (!call->operands.count && jobs.count > MAX_EXPLAINED) {
		output_error("these are the first %d of %zu waiting jobs", MAX_EXPLAINED,
			     jobs.count);
		jobs.count = MAX_EXPLAINED;
	}
	if (!jobs.count && !missing && !call->json && cluster_facts(call->cluster).my_jobs) {
		output_line(stdout, TONE_PLAIN, "None of your jobs is waiting.");
	}
	enum exit_code code = explain_all(call, jobs, missing ? 0 : choice);

	return missing ? no_such_job(call, missing) : print_source_errors(call, code);
}

const struct command why_command = {
	.name = "why",
	.operands = "[JOB...]",
	.summary = "why a job waits, and whether that will help; or why it failed",
	.about =
		"Tells whether a waiting job can ever start, when it is likely to, what holds it "
		"back, and how to fix it or start it sooner. With no job, it explains all of yours "
		"that wait. Of a job that has failed, it gives the cause and the lines of its log.",
	.examples = "berth why 4113\twill it start?\n"
		    "berth why 4113 --fix\tchange it so that it can\n"
		    "berth why 4114 --choose 1\tmove it to where it starts sooner",
	.max_operands = SIZE_MAX,
	.options = options,
	.run = run,
};
