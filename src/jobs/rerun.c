#include "jobs/rerun.h"

#include "advice/parts.h"
#include "base/text.h"
#include "jobs/rerun_builder.h"
#include "jobs/siblings.h"
#include "jobs/stuck.h"

#include <string.h>

struct job_set rerun_tasks(struct job_set jobs, struct arena *arena)
{
	struct job_set left = {0};

	for (size_t i = 0; i < jobs.count; i++) {
		if (jobs.items[i]->state != JOB_COMPLETED) {
			job_set_add(&left, arena, jobs.items[i]);
		}
	}
	return left.count ? left : jobs;
}

const struct job *rerun_lead(struct job_set jobs)
{
	const struct job *lead = jobs.items[0];

	for (size_t i = 1; i < jobs.count; i++) {
		if (jobs.items[i]->start_s > lead->start_s) {
			lead = jobs.items[i];
		}
	}
	return lead;
}

struct rerun rerun_ended(const struct cluster *cluster, struct job_set jobs,
			 const struct script_search *search, const struct rerun_order *order,
			 struct arena *arena)
{
	struct job_set again = rerun_tasks(jobs, arena);
	struct rerun_builder builder = {.cluster = cluster,
					.search = search,
					.job = rerun_lead(again),
					.tasks = again,
					.arena = arena};
	struct rerun *rerun = &builder.rerun;

	if (!builder_restore(&builder, order)) {
		return *rerun;
	}
	if (job_is_only_kept(builder.job) && search->kept) {
		builder_note_only_kept(&builder, order->id);
	}
	builder_choose_tasks(&builder, jobs, order->id);
	if (!builder_rewrite(&builder)) {
		return *rerun;
	}
	struct check_result before = rerun->review.result;

	rerun->cost_before = before.cost;
	if (order->resize && !job_is_only_kept(builder.job)) {
		rerun_right_size(rerun, &builder.checker, &builder.request, again);
	}
	if (rerun->changes.count && builder_rewrite(&builder)) {
		rerun->saving_msu = rerun_saving_msu(&before, &rerun->review.result, again);
	}
	return builder_finish(&builder);
}

/* A variable that holds the job's old queue, account or QOS would undo a change of it. */
static struct words without_old_places(struct words variables, const struct job *job,
				       const struct request *change, struct arena *arena)
{
	struct words kept = {0};

	for (size_t i = 0; i < variables.count; i++) {
		const char *value = strchr(variables.items[i], '=') + 1;

		if (!(change->queue && text_equal(value, job->queue)) &&
		    !(change->account && text_equal_nocase(value, job->account)) &&
		    !(change->qos && text_equal_nocase(value, job->qos))) {
			words_add(&kept, arena, variables.items[i]);
		}
	}
	return kept;
}

static bool would_be_stuck(const struct check_result *result)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		if (stuck_by(&result->findings[i])) {
			return true;
		}
	}
	return false;
}

/* The fix of SCRIPT that is summed up as WANTED, or else its best. The script is NULL if none. */
static struct fix find_fix(const struct checker *checker, const char *script, const char *wanted)
{
	struct fix_list fixes = advice_fixes(checker, script, strlen(script));

	for (size_t i = 0; i < fixes.count; i++) {
		if (text_after(wanted, fixes.items[i].summary)) {
			return fixes.items[i];
		}
	}
	return fixes.count ? fixes.items[0] : (struct fix){0};
}

/* A change only sets members, and a fix may take a line away. The same fault is never printed. */
static void apply_fix(struct rerun_builder *builder, const struct rerun_order *order)
{
	struct rerun *rerun = &builder->rerun;
	struct fix fix =
		find_fix(&builder->checker, rerun->outgoing.job.script, order->fix_summary);

	if (!fix.script || (order->in_parts && !parts_of_script(fix.script))) {
		builder_fail(
			builder,
			"berth cannot make that fix in its script; 'berth check' shows the line.");
		return;
	}
	rerun->outgoing.job.script = fix.script;
	builder->has_new_commands = order->in_parts;
	builder->request = advice_read(&builder->checker, fix.script, strlen(fix.script));
	builder_note(builder, "In the script: %s.", fix.summary);
	builder_rewrite(builder);
}

struct rerun rerun_changed(const struct cluster *cluster, const struct job *job,
			   const struct script_search *search, const struct rerun_order *order,
			   struct arena *arena)
{
	const struct request *change = order->change;
	struct job_set tasks = siblings_alike(cluster, job, text_or(order->named, job->id), arena);
	struct rerun_builder builder = {
		.cluster = cluster, .search = search, .job = job, .tasks = tasks, .arena = arena};
	struct rerun *rerun = &builder.rerun;
	struct sent_job *sent = &rerun->outgoing.job;

	if (!builder_restore(&builder, &(struct rerun_order){.id = job->id})) {
		return *rerun;
	}
	if (rerun->doubt) {
		builder_note(&builder,
			     "It may differ from the job in more than the fix: check it first.");
		builder_note(&builder, "%s", rerun->doubt);
	}
	sent->variables = without_old_places(sent->variables, job, change, arena);
	builder.checker = outgoing_checker(cluster, &rerun->outgoing, arena);
	builder_choose_tasks(&builder, tasks, job->id);
	if (!order->in_parts) {
		request_overlay(&builder.request, change);
	}
	if (builder_rewrite(&builder) &&
	    (order->in_parts || would_be_stuck(&rerun->review.result))) {
		apply_fix(&builder, order);
	}
	return builder_finish(&builder);
}
