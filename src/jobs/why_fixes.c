/* What would let a queued job start: the checker's fixes, as changes to the job. */
#include "advice/parts.h"
#include "advice/review.h"
#include "base/text.h"
#include "jobs/bulk_action.h"
#include "jobs/repoint.h"
#include "jobs/siblings.h"
#include "jobs/why.h"
#include "session/job_ops.h"
#include "submit/confirm.h"

#include <string.h>

enum { MARGIN_S = 10 * 60 };

static const char *if_changed(const char *before, const char *after)
{
	return text_equal(before, after) ? NULL : after;
}

static int64_t if_resized(int64_t before, int64_t after)
{
	return before == after ? 0 : max64(after, 1);
}

/* A fix leaves out what is the default, but a queued job has to be told. */
static struct request change_of(const struct request *before, const struct review *fixed)
{
	const struct request *after = &fixed->request;
	struct request change = {
		.queue = if_changed(before->queue, text_or(after->queue, fixed->result.queue)),
		.account = if_changed(before->account, fixed->result.account),
		.qos = if_changed(before->qos, fixed->result.qos),
		.features = if_changed(before->features, after->features),
		.nodes = if_resized(before->nodes, after->nodes),
		.tasks = if_resized(before->tasks, after->tasks),
		.tasks_per_node = if_resized(before->tasks_per_node, after->tasks_per_node),
		.cpus_per_task = if_resized(before->cpus_per_task, after->cpus_per_task),
		.disk_bytes = before->disk_bytes == after->disk_bytes ? 0 : after->disk_bytes,
		.wall_s = before->wall_s == after->wall_s ? 0 : after->wall_s,
	};

	if (before->memory.per != after->memory.per ||
	    before->memory.bytes != after->memory.bytes) {
		change.memory = after->memory;
	}
	if (before->gpus.count != after->gpus.count ||
	    !text_equal(before->gpus.type, after->gpus.type)) {
		change.gpus = after->gpus;
	}
	return change;
}

/* A change can only set things. */
static bool takes_away(const struct request *before, const struct request *after)
{
	return (before->features && !after->features) ||
	       (before->gpus.count && !after->gpus.count) ||
	       (before->memory.per && !after->memory.per) ||
	       before->gpu_needs.mem_bytes != after->gpu_needs.mem_bytes ||
	       !text_equal(before->gpu_needs.capability, after->gpu_needs.capability) ||
	       !text_equal(before->gpu_needs.cuda, after->gpu_needs.cuda) ||
	       !text_equal(native_get(before->native, "require_gpus"),
			   native_get(after->native, "require_gpus")) ||
	       before->whole_nodes != after->whole_nodes ||
	       before->native.count != after->native.count;
}

static struct job_fix *add(struct why *why, struct arena *arena, const char *summary,
			   struct action action)
{
	struct job_fix *fix = ARENA_PUSH(arena, why->fixes, why->fix_count);

	*fix = (struct job_fix){.summary = summary, .in_place = true, .action = action};
	return fix;
}

static struct job_fix *add_change(struct why *why, const struct cluster *cluster,
				  struct arena *arena, const char *summary, struct request change)
{
	struct job_fix *fix =
		add(why, arena, summary,
		    (struct action){.kind = ACTION_CHANGE,
				    .change = arena_copy(arena, &change, sizeof change)});

	fix->in_place = cluster_can_change(cluster, &change);
	return fix;
}

struct job_fix *why_add_change(struct why *why, const struct cluster *cluster, const char *summary,
			       const struct request *before, const struct review *after,
			       struct arena *arena)
{
	struct request change = change_of(before, after);
	/* A queued job's expression is its script's with much added, so it cannot go back. */
	bool edits_expression =
		change.features &&
		rules_field_words(cluster_adapter(cluster)->rules, FIELD_FEATURES).is_expression;

	if (edits_expression) {
		change.features = NULL;
	}

	struct job_fix *fix = add_change(why, cluster, arena, summary, change);

	fix->cost = after->result.cost;
	fix->in_place = fix->in_place && !edits_expression &&
			!siblings_are_unmade(cluster, why->job) &&
			!takes_away(before, &after->request);
	return fix;
}

static bool needs_choice(const struct check_result *asked, const struct fix *fix)
{
	const struct check_result *fixed = &fix->review.result;

	return fix->changes_account || (fixed->preemptible && !asked->preemptible) ||
	       (asked->cost.known && fixed->cost.known &&
		fixed->cost.max_msu > asked->cost.max_msu);
}

static void add_fixes(struct why *why, const struct checker *checker, const struct cluster *cluster)
{
	struct request request = stuck_request(&checker->facts, why->job);
	enum field fault;
	struct error err;
	const char *script = advice_write(checker, &request, NULL, &fault, &err);
	struct fix_list fixes =
		script ? advice_fixes(checker, script, strlen(script)) : (struct fix_list){0};
	struct check_result asked = review_request(checker, &request, true);

	for (size_t i = 0; i < fixes.count; i++) {
		const struct review *fixed = &fixes.items[i].review;

		/* No script can drop the scheduler's own part of such an expression. */
		if (request.features && !fixed->request.features &&
		    rules_field_words(checker->adapter->rules, FIELD_FEATURES).is_expression) {
			continue;
		}
		const char *summary = arena_printf(
			checker->arena, "%s%s", fixes.items[i].summary,
			fixed->result.preemptible ? ", where it may be preempted" : "");
		struct job_fix *fix =
			why_add_change(why, cluster, summary, &request, fixed, checker->arena);

		fix->needs_choice = needs_choice(&asked, &fixes.items[i]);
		if (fixed->result.needs_dry_run) {
			fix->fixed_script = fixes.items[i].script;
			fix->old_script = script;
		}
		fix->in_parts = parts_of_script(fixes.items[i].script) > 0;
		if (fixes.items[i].is_automatic) {
			struct job_fix first = *fix;

			memmove(why->fixes + 1, why->fixes, (why->fix_count - 1) * sizeof first);
			why->fixes[0] = first;
		}
	}
}

static void add_shortening(struct why *why, const struct cluster *cluster, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	int64_t start_s = INT64_MAX;

	for (size_t i = 0; facts.queues && i < facts.queues->reservation_count; i++) {
		const struct reservation *reservation = &facts.queues->reservations[i];

		if (reservation->maintenance && reservation->start_s > facts.now_s) {
			start_s = min64(start_s, reservation->start_s);
		}
	}
	int64_t wall_s = (start_s - facts.now_s - MARGIN_S) / MARGIN_S * MARGIN_S;

	if (start_s != INT64_MAX && wall_s > 0 && wall_s < job_request(why->job).wall_s) {
		add_change(why, cluster, arena,
			   arena_printf(arena, "Shorten it to %s, to end before the maintenance",
					format_long_duration(wall_s).text),
			   (struct request){.wall_s = wall_s});
	}
}

/* False if the job could not start with AMOUNT of FIELD, or cannot be given it. */
static bool add_raise(struct why *why, const struct checker *checker, const struct cluster *cluster,
		      enum field field, int64_t amount, const char *summary)
{
	struct request change = {0}, raised = job_request(why->job);

	request_set_amount(&change, field, amount, checker->arena);
	request_set_amount(&raised, field, amount, checker->arena);

	struct check_result result = review_request(checker, &raised, true);

	if (amount <= 0 || check_result_cannot_run(&result) ||
	    !cluster_can_change(cluster, &change)) {
		return false;
	}
	add_change(why, cluster, checker->arena, summary, change)->action.kind = ACTION_RELEASE;
	return true;
}

/* It was stopped while it grew, so it is given half as much again, or else the next step. */
static void add_memory(struct why *why, const struct checker *checker,
		       const struct cluster *cluster)
{
	const int64_t step = 512 * MIB, peak = job_detail_of(why->job)->peak_mem_bytes;
	const int64_t each = peak / max64(why->job->node_count, 1);
	const int64_t needs[] = {amount_add(each, each / 2), each};
	bool added = why->job->mem_bytes <= 0 || peak < why->job->mem_bytes;

	for (size_t i = 0; i < COUNT_OF(needs) && !added; i++) {
		int64_t bytes = amount_multiply(needs[i] / step + 1, step);

		added = add_raise(
			why, checker, cluster, FIELD_MEMORY, bytes,
			arena_printf(checker->arena,
				     "Give it %s of memory, as it used %s, and release it",
				     format_bytes(bytes).text, format_bytes(peak).text));
	}
}

/* A scheduler that holds a job for going over a limit would hold it again. */
static void add_releases(struct why *why, const struct checker *checker,
			 const struct cluster *cluster)
{
	const struct job_ops *ops = cluster_job_ops(cluster);
	struct hold_cause cause =
		ops->hold_cause ? ops->hold_cause(why->job) : (struct hold_cause){0};
	struct request request = job_request(why->job);
	struct arena *arena = checker->arena;

	if (cause.needs_staff) {
		return;
	}
	if (cause.short_of == FIELD_TIME) {
		int64_t wall_s = amount_multiply(request.wall_s, 2);

		add_raise(why, checker, cluster, FIELD_TIME, wall_s,
			  arena_printf(arena, "Give it %s, twice as long, and release it",
				       format_long_duration(wall_s).text));
	} else if (cause.short_of == FIELD_DISK) {
		int64_t bytes = amount_multiply(max64(request.disk_bytes, GIB / 2), 2);

		add_raise(why, checker, cluster, FIELD_DISK, bytes,
			  arena_printf(arena, "Give it %s of disk, and release it",
				       format_bytes(bytes).text));
	} else if (cause.needs_repair) {
		add_memory(why, checker, cluster);
	}
	add(why, arena,
	    cause.needs_repair ? "Release it as it is; unless the cause is gone, it is held again"
			       : "Release it",
	    (struct action){.kind = ACTION_RELEASE})
		->needs_choice = cause.needs_repair;
}

/* A job of the same name need not be the same work, so the user chooses. */
static void add_repointing(struct why *why, const struct cluster *cluster, struct arena *arena)
{
	struct words later = {0};
	const char *needs = repoint_to_namesakes(cluster, why->job, &later, arena);

	if (needs) {
		add(why, arena,
		    arena_printf(arena,
				 "Let it wait for job %s instead, a later run of the same name",
				 words_phrase(arena, later, "and")),
		    (struct action){.kind = ACTION_CHANGE, .needs = needs})
			->needs_choice = true;
	}
}

void why_find_fixes(struct why *why, const struct cluster *cluster, struct arena *arena)
{
	struct checker checker = queue_checker(cluster, arena);
	bool too_long = false, lacks_need = false;

	for (size_t i = 0; i < why->finding_count; i++) {
		const struct finding *finding = &why->findings[i];

		too_long = too_long ||
			   (finding_is(finding, RULE_WAITS) && finding->field == FIELD_TIME);
		lacks_need = lacks_need || (text_equal(finding->rule, "dependency") &&
					    finding->severity == SEVERITY_ERROR);
	}
	if (why->breaks_limit) {
		add_fixes(why, &checker, cluster);
	} else if (too_long) {
		add_shortening(why, cluster, arena);
	}
	if (lacks_need) {
		add_repointing(why, cluster, arena);
	}
	if (lacks_need && cluster_can_drop_needs(cluster, why->job)) {
		add(why, arena, "Let it run without the jobs that it depends on",
		    (struct action){.kind = ACTION_CHANGE, .drops_needs = true});
	}
	if (job_awaits_release(why->job)) {
		add_releases(why, &checker, cluster);
	}
}

/* *ANSWER is left alone if the scheduler could not be asked. */
static struct review dry_run_of(struct confirming *confirming, const char *script,
				struct dry_run *answer)
{
	struct outgoing job = {.job = {.script = script}, .is_rerun = true};
	struct review review = confirm_review(confirming, &job,
					      (struct review){.result = {.needs_dry_run = true}});
	const struct dry_run *found = dry_runs_find(confirming->cluster, &job, confirming->arena);

	if (found) {
		*answer = *found;
	}
	return review;
}

const char *job_fix_objection(const struct job_fix *fix, struct confirming *confirming)
{
	struct dry_run after = {0}, before = {0};

	if (!fix->fixed_script) {
		return NULL;
	}
	struct review review = dry_run_of(confirming, fix->fixed_script, &after);

	if (after.outcome == DRY_RUN_ACCEPTED || !check_result_cannot_run(&review.result)) {
		return NULL;
	}
	/* A copy of the job may be refused whatever the fix, as for being one job too many. */
	if (after.outcome == DRY_RUN_REFUSED) {
		dry_run_of(confirming, fix->old_script, &before);
	}
	return before.outcome == DRY_RUN_REFUSED ? NULL : after.message;
}

struct job_fix job_fix_copy(const struct job_fix *fix, struct arena *arena)
{
	struct job_fix copy = *fix;

	copy.summary = arena_strdup(arena, fix->summary);
	copy.fixed_script = arena_strdup(arena, fix->fixed_script);
	copy.old_script = arena_strdup(arena, fix->old_script);
	copy.action = action_copy(&fix->action, arena);
	copy.start.basis = arena_strdup(arena, fix->start.basis);
	copy.cost.basis = arena_strdup(arena, fix->cost.basis);
	for (size_t i = 0; i < fix->cost.prices.count; i++) {
		struct currency *currency = &copy.cost.prices.items[i].currency;

		currency->resource = arena_strdup(arena, currency->resource);
	}
	return copy;
}

const char *why_advice(const struct why *why, const struct finding *finding)
{
	return !why->fix_count || why->job->state == JOB_HELD ? finding->fix : NULL;
}

const char *job_fix_describe(const struct job_fix *fix, struct arena *arena)
{
	return arena_printf(arena, "%s%s%s", fix->summary,
			    fix->cost.known && !fix->is_sooner
				    ? label_printf(" (%s)", cost_format(fix->cost).text).text
				    : "",
			    fix->in_place ? "" : "; it must be submitted again");
}
