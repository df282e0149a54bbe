#include "jobs/rerun.h"

#include "base/text.h"
#include "compose/draft_yaml.h"
#include "jobs/stuck.h"
#include "model/array_indexes.h"
#include "session/job_ops.h"
#include "session/multi_cluster.h"

#include <inttypes.h>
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

/* A rerun in the making. */
struct making {
	struct rerun rerun;
	const struct cluster *cluster;
	const struct script_search *search;
	const struct job *job; /* the lead */
	struct checker checker;
	struct request request;
	struct arena *arena;
};

static void note(struct making *making, const char *sentence)
{
	words_add(&making->rerun.notes, making->arena, sentence);
}

/* Keeps the first doubt. REMEDY is for a job that has ended, which resubmit takes. */
static void doubt(struct making *making, const char *why, const char *remedy)
{
	if (why && !making->rerun.doubt) {
		making->rerun.doubt = job_is_waiting(making->job)
					      ? why
					      : arena_printf(making->arena, "%s %s", why, remedy);
	}
}

static const char *by_hand(const struct making *making, const char *id)
{
	struct arena *arena = making->arena;

	return arena_printf(
		arena,
		"To go on, write its script with 'berth resubmit %s --print >again.sh', "
		"check that, and submit it.",
		job_id_to_type(making->cluster, id, arena));
}

static const char *unless_chosen(const char *had, const char *judged, const char *asked)
{
	return text_equal_nocase(judged, had) || (asked && strchr(asked, ',')) ? NULL : had;
}

/* A variable or a later change may have given the job what its script did not. */
static void take_actual(struct making *making, const struct check_result *judged)
{
	struct request *request = &making->request;
	const struct job *job = making->job;
	bool has_own_time = job->wall_s.kind == LIMIT_SET &&
			    job->wall_s.value != judged->wall_s.value &&
			    !native_get(request->native, "--time-min");
	struct request actual = {
		.queue = unless_chosen(job->queue, judged->queue, request->queue),
		.account = unless_chosen(job->account, judged->account, NULL),
		.qos = unless_chosen(job->qos, judged->qos, request->qos),
		.wall_s = has_own_time ? job->wall_s.value : 0,
	};

	if (!request->next) { /* else the job is only one of the parts */
		overlay(request, &actual);
	}
	if (!request->name && job->name && !strpbrk(job->name, "\r\n\033") &&
	    !cluster_job_ops(making->cluster)->names_jobs_by_program) {
		request->name = job->name;
	}
}

/* Where the adapter cannot read a submit line, the job's size shows what that changed. */
static const char *size_doubt(const struct making *making)
{
	const struct request *asked = &making->request;
	const struct job *job = making->job;

	if (making->search->origin.sent || cluster_job_ops(making->cluster)->restate) {
		return NULL;
	}
	if ((job->cpus > 0 && job->cpus != max64(asked->cpus_per_task, 1)) ||
	    (job->gpus >= 0 && job->gpus != asked->gpus.count) ||
	    (job->mem_bytes > 0 && asked->memory.bytes &&
	     imaxabs(job->mem_bytes - asked->memory.bytes) >= MIB)) {
		return "The job had other CPUs, GPUs or memory than its file asks for.";
	}
	return NULL;
}

/* False, with a note, if the request cannot be written into the script. */
static bool rewrite(struct making *making)
{
	struct rerun *rerun = &making->rerun;
	struct sent_job *job = &rerun->outgoing.job;
	const struct job_ops *ops = cluster_job_ops(making->cluster);
	enum field fault;
	struct error err;

	job->script = advice_write(&making->checker, &making->request, job->script, &fault, &err);
	rerun->script = job->script;
	if (!job->script) {
		rerun->notes = (struct words){0};
		note(making, arena_strdup(making->arena, err.text));
		return false;
	}
	const char *whole =
		ops->embed ? ops->embed(job->script, job->arguments, job->directory, making->arena)
			   : NULL;

	rerun->stands_alone = whole || !job->arguments.count;
	rerun->script = text_or(whole, job->script);
	rerun->review = outgoing_review(making->cluster, &rerun->outgoing, NULL, making->arena);
	return true;
}

static const char *quote_words(struct words words, struct arena *arena)
{
	struct buf out = {0};

	for (size_t i = 0; i < words.count; i++) {
		buf_separate(&out, " ");
		text_quote_shell(&out, words.items[i]);
	}
	return buf_finish(&out, arena);
}

/* The user may say how the arguments were quoted, but not change them. */
static void settle_arguments(struct making *making, const struct restated *restated,
			     const struct rerun_order *order)
{
	struct arena *arena = making->arena;
	struct sent_job *job = &making->rerun.outgoing.job;
	const char *words = words_join(arena, job->arguments, " ");
	const char *quoted = quote_words(job->arguments, arena);
	bool settles = restated->arguments_in_doubt
			       ? text_equal(words_join(arena, order->arguments, " "), words)
			       : text_equal(quote_words(order->arguments, arena), quoted);

	if (order->arguments.count && settles) {
		job->arguments = order->arguments;
	} else if (order->arguments.count) {
		making->rerun.doubt = arena_printf(
			arena, "Those were not its arguments: it had %s.", text_or(quoted, "none"));
	} else if (restated->arguments_in_doubt) {
		doubt(making,
		      arena_printf(
			      arena,
			      "Slurm records no quotes, so '%s' may have been %zu arguments, or "
			      "fewer with blanks in them.",
			      words, job->arguments.count),
		      arena_printf(arena,
				   "Give them as you did then, as in: berth resubmit %s -- %s",
				   job_id_to_type(making->cluster, order->id, arena), quoted));
	}
}

static bool restore(struct making *making, const struct rerun_order *order)
{
	struct restated restated =
		script_restate(making->search, making->cluster, making->job, making->arena);
	struct rerun *rerun = &making->rerun;

	*rerun = (struct rerun){
		.outgoing = {.job = {.script = restated.script,
				     .directory = restated.directory,
				     .arguments = restated.arguments,
				     .variables = restated.variables},
			     .is_rerun = true,
			     .gate.forced = order->force},
		.notes = restated.notes,
		.saving_msu = UNKNOWN,
	};
	if (!restated.script) {
		note(making, restated.doubt);
		return false;
	}
	size_t length = strlen(restated.script);

	making->checker = outgoing_checker(making->cluster, &rerun->outgoing, making->arena);
	making->request = advice_read(&making->checker, restated.script, length);

	struct review review = advice_check(&making->checker, restated.script, length);

	take_actual(making, &review.result);
	doubt(making, text_or(restated.doubt, size_doubt(making)), by_hand(making, order->id));
	settle_arguments(making, &restated, order);
	return true;
}

static void choose_tasks(struct making *making, struct job_set all, const char *id)
{
	struct request *request = &making->request;
	const char *task = lookup_indexes_of_id(id, making->arena);
	int64_t asked = indexes_count(request->array), found = 0;

	for (size_t i = 0; i < all.count; i++) {
		found = amount_add(found, all.items[i]->tasks);
	}
	if (!making->job->group) {
		if (request->array && job_is_only_kept(making->job)) {
			note(making,
			     "There is no record of how its tasks ended, so it runs them all.");
		}
		return;
	}
	if (task && found > indexes_count(task)) { /* they lie in a record of more */
		request->array = task;
	} else {
		request->array = text_or(
			list_tasks(rerun_tasks(all, making->arena), request->array, making->arena),
			request->array);
	}
	if (!task && !job_is_waiting(making->job) && text_after(making->job->group, id) &&
	    known(found) && found < asked) {
		doubt(making,
		      arena_printf(
			      making->arena,
			      "Only %s of its %s tasks are on record, so it is not known which "
			      "of the others completed.",
			      format_count(found).text, format_count(asked).text),
		      by_hand(making, id));
	}
	note(making, arena_printf(making->arena, "Of the array, it runs tasks %s.",
				  text_or(request->array, "as before")));
}

/* The composer's form as it was, with only the boxes changed that the rerun changes. */
static void carry_form(struct making *making)
{
	const struct kept_job *kept = making->search->kept;
	struct arena *arena = making->arena;
	struct draft draft = {0};
	struct error err;

	if (!kept || !kept->form ||
	    !draft_from_yaml(&draft, "the kept form", kept->form, strlen(kept->form), &err)) {
		return;
	}
	struct request was =
		advice_read(&making->checker, kept->sent.script, strlen(kept->sent.script));

	draft.rules = making->checker.adapter->rules;
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		const char *text = field_format(field, &making->request, arena);

		if (field != FIELD_NAME && draft_is_directive(&draft, field) &&
		    !text_equal(text, field_format(field, &was, arena))) {
			draft_set(&draft, field, text);
		}
	}
	making->rerun.outgoing.form = draft_to_yaml(&draft, arena);
	draft_fini(&draft);
}

static struct rerun finish(struct making *making)
{
	struct rerun *rerun = &making->rerun;
	struct words arguments = rerun->outgoing.job.arguments;

	if (rerun->script && arguments.count) {
		note(making, arena_printf(making->arena, "Its script is given %s: %s",
					  format_counted((int64_t)arguments.count, "argument").text,
					  quote_words(arguments, making->arena)));
	}
	if (rerun->script) {
		carry_form(making);
	}
	return *rerun;
}

/* The charge is for the time that a job runs, at a rate that its size sets. */
static int64_t find_saving(const struct check_result *before, const struct check_result *after,
			   struct job_set jobs)
{
	double elapsed_s = 0;

	for (size_t i = 0; i < jobs.count; i++) {
		if (jobs.items[i]->state != JOB_COMPLETED) {
			return UNKNOWN;
		}
		elapsed_s += (double)max64(jobs.items[i]->elapsed_s, 0) / (double)jobs.count;
	}
	struct price price = cost_price(&after->cost);
	int64_t old_msu = cost_most_msu(&before->cost, price.currency);
	double old_rate = amount_fraction(old_msu, before->wall_s.value);
	double new_rate = amount_fraction(price.max_msu, after->wall_s.value);

	return known(old_msu) && after->cost.known && old_rate >= 0 && new_rate >= 0
		       ? amount_from_real((old_rate - new_rate) * elapsed_s)
		       : UNKNOWN;
}

/* Nothing confirms the copy of a job that the scheduler does not list. */
static void vouch_for_copy(struct making *making, const char *id)
{
	struct arena *arena = making->arena;
	const struct kept_job *kept = making->search->kept;

	note(making,
	     arena_printf(arena,
			  "The scheduler does not list this job. This is berth's copy of the "
			  "one that it submitted with that id at %s.",
			  format_time(kept->sent_s, 0).text));
	if (!text_equal(kept->way, kept_start(making->cluster, id, arena).way)) {
		doubt(making,
		      arena_printf(
			      arena,
			      "It was sent by way of %s, perhaps to another cluster of this name.",
			      text_or(kept->way, "this machine's own commands")),
		      by_hand(making, id));
	}
}

struct rerun rerun_ended(const struct cluster *cluster, struct job_set jobs,
			 const struct script_search *search, const struct rerun_order *order,
			 struct arena *arena)
{
	struct job_set again = rerun_tasks(jobs, arena);
	struct making making = {
		.cluster = cluster, .search = search, .job = rerun_lead(again), .arena = arena};
	struct rerun *rerun = &making.rerun;

	if (!restore(&making, order)) {
		return *rerun;
	}
	if (job_is_only_kept(making.job) && search->kept) {
		vouch_for_copy(&making, order->id);
	}
	choose_tasks(&making, jobs, order->id);
	if (!rewrite(&making)) {
		return *rerun;
	}
	struct check_result before = rerun->review.result;

	rerun->cost_before = before.cost;
	if (order->resize && !job_is_only_kept(making.job)) {
		rerun_right_size(rerun, &making.checker, &making.request, again);
	}
	if (rerun->changes.count && rewrite(&making)) {
		rerun->saving_msu = find_saving(&before, &rerun->review.result, again);
	}
	return finish(&making);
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

struct rerun rerun_changed(const struct cluster *cluster, const struct job *job,
			   const struct script_search *search, const struct request *change,
			   struct arena *arena)
{
	struct making making = {.cluster = cluster, .search = search, .job = job, .arena = arena};
	struct rerun *rerun = &making.rerun;
	struct sent_job *sent = &rerun->outgoing.job;

	if (!restore(&making, &(struct rerun_order){.id = job->id})) {
		return *rerun;
	}
	if (rerun->doubt) {
		note(&making, "It may differ from the job in more than the fix: check it first.");
		note(&making, rerun->doubt);
	}
	sent->variables = without_old_places(sent->variables, job, change, arena);
	making.checker = outgoing_checker(cluster, &rerun->outgoing, arena);
	choose_tasks(&making, (struct job_set){&job, 1}, job->id);
	overlay(&making.request, change);
	rewrite(&making);
	return finish(&making);
}

const char *rerun_price(const struct rerun *rerun, struct arena *arena)
{
	struct cost cost = rerun->review.result.cost, before = rerun->cost_before;
	struct price price = cost_price(&cost);
	int64_t old_msu = cost_most_msu(&before, price.currency);
	struct buf out = {0};

	if (!cost.known) {
		return "Its cost is unknown.";
	}
	buf_printf(&out, "With all of its time it costs %s", cost_format(cost).text);
	if (known(old_msu) && old_msu != price.max_msu) {
		buf_printf(&out, " instead of %s, %s %s", cost_format(before).text,
			   currency_format(price.currency, imaxabs(price.max_msu - old_msu)).text,
			   price.max_msu < old_msu ? "less" : "more");
	}
	buf_add(&out, ".");
	if (rerun->saving_msu > 0) {
		buf_printf(&out, " A run as long as the last saves %s.",
			   currency_format(price.currency, rerun->saving_msu).text);
	}
	return buf_finish(&out, arena);
}
