/* The verdict on a submit file: its text, then its jobs against the pool, then the price. */
#include "adapter/condor/condor.h"
#include "adapter/condor/negotiator/matching.h"
#include "adapter/condor/submit/dag.h"
#include "base/text.h"
#include "check/published.h"

static void note_sizes(struct match *match, const struct job_class *job_class, struct arena *arena)
{
	const struct ad *job = &job_class->ad;

	match->jobs = job_class->jobs;
	match->cpus = ad_amount(job, "RequestCpus", arena);
	match->mem_bytes = amount_multiply(ad_amount(job, "RequestMemory", arena), MIB);
	match->disk_bytes = amount_multiply(ad_amount(job, "RequestDisk", arena), KIB);
	match->gpus = condor_gpus(job, arena);
}

/* Asking for one GPU rules out most machines, but the job cannot do without it. */
static void suggest_less(struct submit *submit, const struct matching *matching)
{
	const struct match *match = &matching->match;

	for (size_t i = 0; i < match->condition_count; i++) {
		const struct condition *condition = &match->conditions[i];
		const struct clause *clause = matching->details[i].clause;

		if (clause && clause->setting && condition->costs >= match->if_idle &&
		    !(clause->field == FIELD_GPUS && match->gpus == 1)) {
			submit_report(
				submit, RULE_ASK_LESS, clause->setting,
				"Without %s, %s would match, not %s. The less a job asks for, the "
				"sooner it starts.",
				condition->text,
				format_counted(match->if_idle + condition->costs, "machine").text,
				format_count(match->if_idle).text);
		}
	}
}

bool condor_is_queued(struct submit *submit)
{
	return submit_setting(submit, "MY.QDate");
}

/* The other pools that the schedd may send the job to; or NULL. */
static const char *flocks_to(const struct submit *submit, const struct job_class *job_class)
{
	const struct facts *facts = submit->input->facts;

	const char *collectors = condor_rule(facts, "FLOCK_COLLECTOR_HOSTS");

	if (!collectors ||
	    text_equal(condor_raw_rule(facts, "FLOCK_COLLECTOR_HOSTS"), "$(FLOCK_TO)")) {
		collectors = condor_rule(facts, "FLOCK_TO");
	}
	return text_or(collectors, ad_text(&job_class->ad, "FlockTo", submit->arena));
}

/* What rules out this pool's machines is worth knowing, but settles nothing. */
static void report_flocking(struct submit *submit, const struct job_class *job_class,
			    const struct matching *matching)
{
	struct check_result *result = &submit->report->result;
	size_t first = result->finding_count;
	enum verdict verdict = result->verdict;

	condor_report_no_match(submit, job_class, matching);
	result->verdict = verdict;
	for (size_t i = first; i < result->finding_count; i++) {
		result->findings[i].severity = SEVERITY_WARNING;
	}
	submit_report_unknown(submit, NULL,
			      "whether a pool that jobs flock to from here (%.200s) would "
			      "run it",
			      flocks_to(submit, job_class));
}

static void report_match(struct submit *submit, const struct job_class *job_class,
			 const struct matching *matching)
{
	const struct match *match = &matching->match;
	struct report *report = submit->report;
	const char *name = condor_class_name(submit, job_class);

	if (!match->if_idle && !match->undecided && flocks_to(submit, job_class)) {
		report_flocking(submit, job_class, matching);
	} else if (!match->if_idle && !match->undecided) {
		condor_report_no_match(submit, job_class, matching);
	} else if (facts_published(submit->input->facts) || submit->input->skips_start) {
		report_raise(report, match->if_idle ? VERDICT_RUNS : VERDICT_UNKNOWN);
	} else if (!match->if_idle) {
		submit_report_unknown(submit, NULL,
				      "whether any machine matches %s: it cannot evaluate %s", name,
				      matching->untold);
	} else {
		suggest_less(submit, matching);
		if (!match->now) {
			report_wait(report, FIELD_NONE,
				    "No machine that matches %s has a free slot now.", name)
				->waits_for = WAITS_FOR_NODES;
		} else if (report->result.start == START_UNKNOWN) {
			report->result.start = START_FITS_NOW;
		}
	}
}

/* The schedd matches a local job against its own ad, which a job that asks for nothing fits. */
static bool tests_access_point(const struct job_class *job_class)
{
	for (size_t i = 0; i < job_class->clause_count; i++) {
		if (job_class->clauses[i].setting) {
			return true;
		}
	}
	return job_class->is_transformed;
}

/* False, with a finding, if there is nothing to match the jobs against. */
static bool can_match(struct submit *submit, const struct job_class *job_class)
{
	const struct facts *facts = submit->input->facts;
	const char *universe = job_class->universe;

	if (ad_find(&job_class->ad, UNMADE_ATTRIBUTE)) {
		submit_report_unknown(submit, NULL,
				      "what these jobs ask for, until they are created");
		return false;
	}
	if (text_equal(universe, "local") || text_equal(universe, "scheduler")) {
		submit_report(
			submit, RULE_NOT_MODELLED, NULL,
			"A job of the %s universe runs on the access point, and needs no machine.",
			universe);
		if (tests_access_point(job_class)) {
			submit_report_unknown(submit, NULL,
					      "whether the access point itself meets the job's "
					      "requests and requirements");
		}
		return false;
	}
	if (text_equal(universe, "grid") || text_equal(universe, "vm") ||
	    text_equal(universe, "parallel")) {
		submit_report_unknown(submit, NULL, "whether a job of the %s universe would start",
				      universe);
		return false;
	}
	if (!facts->inventory) {
		report_unreadable(submit->report, "the pool's machines");
	} else if (!facts->inventory->node_count && !facts_published(facts)) {
		submit_report_unknown(
			submit, NULL,
			"whether it would run: the pool has no machines at the moment");
	}
	return facts->inventory && facts->inventory->node_count && !submit->is_incomplete;
}

/* In 23.9.6 such a job matches, and the machine then refuses each claim. */
static void check_fraction(struct submit *submit, const struct job_class *job_class,
			   enum field field, const char *attribute)
{
	struct value value = ad_value(&job_class->ad, attribute, submit->arena);

	if (value.type == VALUE_REAL && (double)value_amount(value) != value.real) {
		submit_report_unknown(submit, submit_setting(submit, submit_keys(field)),
				      "whether a machine takes a %s of %g; ask for a whole number",
				      attribute, value.real);
	}
}

/* What keeps a job that matches from starting. */
static void check_delays(struct submit *submit, const struct job_class *job_class)
{
	struct value limits = ad_value(&job_class->ad, "ConcurrencyLimits", submit->arena);
	const struct statement *deferral =
		submit_setting(submit, "deferral_time cron_minute cron_hour");

	check_fraction(submit, job_class, FIELD_CPUS, "RequestCpus");
	check_fraction(submit, job_class, FIELD_GPUS, "RequestGPUs");
	if (limits.type == VALUE_UNKNOWN || (limits.type == VALUE_STRING && *limits.text)) {
		submit_report_unknown(
			submit, submit_setting(submit, "concurrency_limits"),
			"whether its concurrency limits have room: only the negotiator "
			"knows their sizes");
	}
	if (text_equal_nocase(submit_value(submit, "hold"), "true")) {
		report_wait(submit->report, FIELD_NONE,
			    "It is submitted on hold, until you release it.");
	} else if (deferral) {
		report_wait(submit->report, FIELD_NONE, "It waits for the time that %s sets.",
			    deferral->key);
	}
}

static void match_classes(struct submit *submit)
{
	struct check_result *result = &submit->report->result;
	const struct facts *facts = submit->input->facts;
	const struct submit_setup *setup = submit->setup;

	for (size_t i = 0; i < submit->class_count; i++) {
		struct job_class *job_class = submit->classes[i];
		struct match match = {
			.pool = UNKNOWN, .now = UNKNOWN, .if_idle = UNKNOWN, .undecided = UNKNOWN};

		if ((!setup->matched ||
		     map_add(setup->matched, setup->matched_arena, job_class->key)) &&
		    (condor_is_queued(submit) || submit->is_incomplete ||
		     condor_apply_site_rules(submit, job_class)) &&
		    can_match(submit, job_class)) {
			struct matching matching =
				condor_match(job_class, facts->inventory,
					     submit->input->skips_start, submit->arena);

			note_sizes(&matching.match, job_class, submit->arena);
			report_match(submit, job_class, &matching);
			check_delays(submit, job_class);
			if (!facts_published(facts)) {
				match = matching.match;
			}
		}
		note_sizes(&match, job_class, submit->arena);
		*ARENA_PUSH(submit->arena, result->matches, result->match_count) = match;
	}
}

static void check_job_count(struct submit *submit)
{
	static const char *const knobs[] = {"MAX_JOBS_PER_SUBMISSION", "MAX_JOBS_PER_OWNER"};

	/* Jobs that are made as they are needed count only then. */
	for (size_t i = 0; i < COUNT_OF(knobs) && !submit_materializes_late(submit); i++) {
		int64_t maximum = amount_parse(condor_knob(submit->input->facts, knobs[i]));

		if (maximum > 0 && submit->job_count > maximum) {
			struct finding *finding = submit_refuse(
				submit, RULE_JOB_COUNT_LIMIT, &submit->last_queue,
				"This submits %s jobs, and the access point's %s is %s.",
				format_count(submit->job_count).text, knobs[i],
				format_count(maximum).text);

			finding->field = FIELD_ARRAY;
			finding->fix =
				"Add max_idle = 1000, so that jobs are created only when needed.";
			submit_fix_before(submit, finding, &submit->first_queue, "max_idle = 1000");
		}
	}
}

/* Without a time limit there is only a rate, which the basis gives. */
static struct cost estimate(const struct submit *submit)
{
	const struct check_result *result = &submit->report->result;
	int64_t hourly = submit->is_incomplete ? UNKNOWN : 0, total = 0;
	size_t with_gpus = 0;

	for (size_t i = 0; i < result->match_count; i++) {
		const struct match *match = &result->matches[i];
		struct limit wall_s = condor_wall(&submit->classes[i]->ad, submit->arena);
		int64_t rate = amount_multiply(
			match->jobs, credits_hourly(submit->input->facts->credits, match->cpus,
						    match->mem_bytes, match->gpus));

		hourly = amount_add(hourly, rate);
		total = amount_add(total, amount_multiply(rate, limit_or(wall_s, UNKNOWN)));
		with_gpus += match->gpus > 0;
	}
	if (hourly <= 0) {
		return (struct cost){0};
	}
	const char *kinds = with_gpus == result->match_count ? "GPU" : "CPU and GPU";
	const char *basis =
		arena_printf(submit->arena, "an estimate, at %s per hour in %s credits%s",
			     format_su(hourly).text, with_gpus ? kinds : "CPU",
			     submit->job_count > 1 ? " for all of the jobs" : "");

	return (struct cost){known(total), max64(total, 0) / HOUR_S, max64(total, 0) / HOUR_S,
			     basis, .in_credits = true};
}

static void note_what_is_unchecked(struct submit *submit)
{
	const struct facts *facts = submit->input->facts;

	if (!facts->settings) {
		report_unreadable(submit->report, "the pool's settings");
	} else if (facts_published(facts)) {
		submit_report(submit, RULE_OFFLINE, NULL,
			      "Offline, berth has checked the text, for a current HTCondor. It "
			      "cannot tell which machines match, what the pool's defaults are, or "
			      "whether the files are there.");
		report_raise(submit->report, VERDICT_UNKNOWN);
	} else if (condor_knob(facts, "SUBMIT_ATTRS")) {
		submit_report(submit, RULE_SUBMIT_FILTER, NULL,
			      "The access point adds attributes of its own to the job (%s).",
			      condor_knob(facts, "SUBMIT_ATTRS"));
	}
}

struct request condor_check_jobs(const struct check_input *input, const struct submit_setup *setup,
				 struct report *report)
{
	struct submit submit = submit_read_with(input, setup, report);
	struct check_result *result = &report->result;

	check_job_count(&submit);
	if (result->verdict == VERDICT_REFUSED && condor_is_queued(&submit)) {
		*result = (struct check_result){0};
		submit.is_incomplete = true;
		submit_report_unknown(&submit, NULL, "what its ad asks for");
	}
	if (result->verdict != VERDICT_REFUSED) {
		match_classes(&submit);
		note_what_is_unchecked(&submit);
		result->cost = estimate(&submit);
	}
	result->account = submit.request.account;
	result->wall_s =
		submit.request.wall_s ? limit_of(submit.request.wall_s, "the job") : NO_LIMIT;
	if (submit.class_count) { /* as the site's transforms leave them */
		const struct ad *job = &submit.classes[0]->ad;

		result->account = text_or(condor_project(job, submit.arena), result->account);
		result->wall_s = condor_wall(job, submit.arena);
	}
	return submit.request;
}

struct request condor_check(const struct check_input *input, struct report *report)
{
	if (dag_is_dag(input->text)) {
		condor_check_dag(input, report);
		return (struct request){0};
	}
	return condor_check_jobs(input, &(struct submit_setup){0}, report);
}
