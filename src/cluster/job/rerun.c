#include "cluster/job/rerun.h"

#include "base/text.h"
#include "cluster/job/stuck.h"

#include <inttypes.h>
#include <string.h>

static struct job_set unfinished(struct job_set jobs, struct arena *arena)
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
		lead = jobs.items[i]->start_s > lead->start_s ? jobs.items[i] : lead;
	}
	return lead;
}

/* As "1-3,7", with the "%4" of the array as it was. NULL if they are not known. */
static const char *list_tasks(struct job_set jobs, const char *array, struct arena *arena)
{
	struct words pieces = {0};
	int64_t first = UNKNOWN, last = UNKNOWN;

	for (size_t i = 0; i < jobs.count; i++) {
		const char *indexes = job_detail_of(jobs.items[i])->indexes;
		int64_t index = amount_parse(indexes);

		if (!indexes) {
			return NULL;
		}
		if (pieces.count && known(index) && index == amount_add(last, 1)) {
			pieces.items[pieces.count - 1] =
				arena_printf(arena, "%" PRId64 "-%" PRId64, first, index);
		} else {
			words_add(&pieces, arena,
				  arena_strndup(arena, indexes, strcspn(indexes, "%")));
			first = index;
			array = array ? array : strchr(indexes, '%');
		}
		last = index;
	}
	return arena_printf(arena, "%s%s", words_join(arena, pieces, ","),
			    text_or(array ? strchr(array, '%') : NULL, ""));
}

static void overlay(struct request *request, const struct request *change)
{
	request->queue = text_or(change->queue, request->queue);
	request->account = text_or(change->account, request->account);
	request->qos = text_or(change->qos, request->qos);
	request->features = text_or(change->features, request->features);
	request->max_nodes =
		change->nodes && change->nodes != request->nodes ? 0 : request->max_nodes;
	request->nodes = change->nodes ? change->nodes : request->nodes;
	request->tasks = change->tasks ? change->tasks : request->tasks;
	request->tasks_per_node =
		change->tasks_per_node ? change->tasks_per_node : request->tasks_per_node;
	request->cpus_per_task =
		change->cpus_per_task ? change->cpus_per_task : request->cpus_per_task;
	request->memory = change->memory.per ? change->memory : request->memory;
	request->gpus = change->gpus.count ? change->gpus : request->gpus;
	request->wall_s = change->wall_s ? change->wall_s : request->wall_s;
}

/* A variable or a later change may have given the job what its script did not. */
static void take_actual(struct request *request, const struct judgement *judged,
			const struct job *job)
{
	struct request actual = {
		.queue = text_equal(judged->queue, job->queue) ||
					 (request->queue && strchr(request->queue, ','))
				 ? NULL
				 : job->queue,
		.account = text_equal(judged->account, job->account) ? NULL : job->account,
		.qos = text_equal(judged->qos, job->qos) ? NULL : job->qos,
		.wall_s = job->wall_s.kind == LIMIT_SET && job->wall_s.value != judged->wall_s.value
				  ? job->wall_s.value
				  : 0,
	};

	overlay(request, &actual);
	request->name = text_or(request->name,
				job->name && !strpbrk(job->name, "\r\n\033") ? job->name : NULL);
}

/* False, with a note, if REQUEST cannot be written into the script. */
static bool rewrite(struct rerun *rerun, const struct advisor *advisor,
		    const struct request *request)
{
	enum field fault;
	struct error err;

	rerun->script = advice_write(advisor, request, rerun->script, &fault, &err);
	if (!rerun->script) {
		rerun->notes = (struct words){0};
		words_add(&rerun->notes, advisor->arena, arena_strdup(advisor->arena, err.text));
		return false;
	}
	rerun->review = advice_check(advisor, rerun->script, strlen(rerun->script));
	return true;
}

static bool restore(struct rerun *rerun, const struct cluster *cluster,
		    const struct advisor *advisor, struct job_set jobs,
		    const struct script_search *search, struct request *request)
{
	struct arena *arena = advisor->arena;
	const struct job *job = rerun_lead(jobs);
	struct restated restated = script_restate(search, cluster, job, arena);

	*rerun = (struct rerun){
		.script = restated.script, .directory = job->directory, .saving_msu = UNKNOWN};
	if (restated.doubt) {
		words_add(&rerun->notes, arena, restated.doubt);
	}
	if (!rerun->script) {
		return false;
	}
	struct review review = advice_check(advisor, rerun->script, strlen(rerun->script));

	*request = advice_read(advisor, rerun->script, strlen(rerun->script));
	rerun->is_guess = !search->text && text_contains_nocase(request->body, " -");
	take_actual(request, &review.judgement, job);
	if (job->group) {
		request->array = text_or(list_tasks(jobs, request->array, arena), request->array);
		words_add(&rerun->notes, arena,
			  arena_printf(arena, "Of the array, it runs tasks %s.",
				       text_or(request->array, "as before")));
	}
	return true;
}

/* The charge is for the time that a job runs, at a rate that its size sets. */
static int64_t find_saving(const struct judgement *before, const struct judgement *after,
			   struct job_set jobs)
{
	double elapsed_s = 0;

	for (size_t i = 0; i < jobs.count; i++) {
		if (jobs.items[i]->state != JOB_COMPLETED) {
			return UNKNOWN;
		}
		elapsed_s += (double)max64(jobs.items[i]->elapsed_s, 0) / (double)jobs.count;
	}
	double old_rate = amount_fraction(before->cost.max_msu, before->wall_s.value);
	double new_rate = amount_fraction(after->cost.max_msu, after->wall_s.value);

	return before->cost.known && after->cost.known && old_rate >= 0 && new_rate >= 0
		       ? amount_from_real((old_rate - new_rate) * elapsed_s)
		       : UNKNOWN;
}

struct rerun rerun_ended(const struct cluster *cluster, struct job_set jobs,
			 const struct script_search *search, bool resize, struct arena *arena)
{
	struct advisor advisor = queue_advisor(cluster, arena);
	struct request request;
	struct rerun rerun;

	jobs = unfinished(jobs, arena);
	if (!restore(&rerun, cluster, &advisor, jobs, search, &request) ||
	    !rewrite(&rerun, &advisor, &request)) {
		return rerun;
	}
	struct judgement before = rerun.review.judgement;

	rerun.cost_before = before.cost;
	if (resize) {
		rerun_right_size(&rerun, &advisor, &request, jobs);
	}
	if (rerun.changes.count && rewrite(&rerun, &advisor, &request)) {
		rerun.saving_msu = find_saving(&before, &rerun.review.judgement, jobs);
	}
	return rerun;
}

struct rerun rerun_changed(const struct cluster *cluster, const struct job *job,
			   const struct script_search *search, const struct request *change,
			   struct arena *arena)
{
	struct advisor advisor = queue_advisor(cluster, arena);
	struct request request, queued = job_request(job);
	const char *output = job_detail_of(job)->output;
	struct rerun rerun;

	if (restore(&rerun, cluster, &advisor, (struct job_set){&job, 1}, search, &request)) {
		queued.queue = queued.account = queued.qos = NULL;
		request.output = text_or(request.output, output && *output == '/' ? output : NULL);
		overlay(&request, &queued);
		overlay(&request, change);
		rewrite(&rerun, &advisor, &request);
	}
	return rerun;
}

const char *rerun_price(const struct rerun *rerun, struct arena *arena)
{
	struct cost cost = rerun->review.judgement.cost, before = rerun->cost_before;
	struct buf out = {0};

	if (!cost.known) {
		return "Its cost is unknown.";
	}
	buf_printf(&out, "With all of its time it costs %s", cost_format(cost).text);
	if (before.known && before.max_msu != cost.max_msu) {
		buf_printf(&out, " instead of %s, %s SU %s", cost_format(before).text,
			   format_su(imaxabs(cost.max_msu - before.max_msu)).text,
			   cost.max_msu < before.max_msu ? "less" : "more");
	}
	buf_add(&out, ".");
	if (rerun->saving_msu > 0) {
		buf_printf(&out, " A run as long as the last saves %s SU.",
			   format_su(rerun->saving_msu).text);
	}
	return buf_finish(&out, arena);
}
