#include "jobs/rerun.h"

#include "advice/parts.h"
#include "base/text.h"
#include "compose/draft_yaml.h"
#include "jobs/rerun_script.h"
#include "jobs/siblings.h"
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
		if (jobs.items[i]->start_s > lead->start_s) {
			lead = jobs.items[i];
		}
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
			words_add(&pieces, arena, arena_strcut(arena, indexes, "%"));
			first = index;
			array = text_or(array, strchr(indexes, '%'));
		}
		last = index;
	}
	return arena_printf(arena, "%s%s", words_join(arena, pieces, ","),
			    indexes_cap(text_or(array, "")));
}

static void overlay(struct request *request, const struct request *change)
{
	request->queue = text_or(change->queue, request->queue);
	request->account = text_or(change->account, request->account);
	request->qos = text_or(change->qos, request->qos);
	request->features = text_or(change->features, request->features);
	if (change->nodes && change->nodes != request->nodes) {
		request->nodes = change->nodes;
		request->max_nodes = 0;
	}
	if (change->tasks) {
		request->tasks = change->tasks;
	}
	if (change->tasks_per_node) {
		request->tasks_per_node = change->tasks_per_node;
	}
	if (change->cpus_per_task) {
		request->cpus_per_task = change->cpus_per_task;
	}
	if (change->memory.per) {
		request->memory = change->memory;
	}
	if (change->gpus.count) {
		request->gpus = change->gpus;
	}
	if (change->wall_s) {
		request->wall_s = change->wall_s;
	}
}

struct rerun_builder {
	struct rerun rerun;
	const struct cluster *cluster;
	const struct script_search *search;
	const struct job *job; /* the lead */
	struct job_set tasks;  /* to run again */
	int64_t total;	       /* of the first script's tasks, where keep_tasks has chosen; or 0 */
	bool has_new_commands; /* which the job's old form lacks */
	struct checker checker;
	struct request request;
	struct arena *arena;
};

static void note(struct rerun_builder *builder, const char *sentence)
{
	words_add(&builder->rerun.notes, builder->arena, sentence);
}

/*
 * Keeps the first doubt. ADVICE is added only for an ended job, which 'berth resubmit'
 * takes.
 */
static void doubt(struct rerun_builder *builder, const char *why, const char *advice)
{
	if (why && !builder->rerun.doubt) {
		builder->rerun.doubt = job_is_waiting(builder->job)
					       ? why
					       : arena_printf(builder->arena, "%s %s", why, advice);
	}
}

static const char *by_hand(const struct rerun_builder *builder, const char *id)
{
	struct arena *arena = builder->arena;

	return arena_printf(arena,
			    "To continue, write its script with 'berth resubmit %s --print "
			    ">again.sh', check that, and submit it.",
			    job_id_to_type(builder->cluster, id, arena));
}

static const char *unless_chosen(const char *had, const char *result, const char *asked)
{
	return text_equal_nocase(result, had) || (asked && strchr(asked, ',')) ? NULL : had;
}

/* A variable or a later change may have given the job what its script did not. */
static void take_actual(struct rerun_builder *builder, const struct check_result *result)
{
	struct request *request = &builder->request;
	const struct job *job = builder->job;
	bool has_own_time = job->wall_s.kind == LIMIT_SET &&
			    job->wall_s.value != result->wall_s.value &&
			    !native_get(request->native, "--time-min");
	struct request actual = {
		.queue = unless_chosen(job->queue, result->queue, request->queue),
		.account = unless_chosen(job->account, result->account, NULL),
		.qos = unless_chosen(job->qos, result->qos, request->qos),
		.wall_s = has_own_time ? job->wall_s.value : 0,
	};

	if (!request->next) { /* a heterogeneous job's record is of one component */
		overlay(request, &actual);
	}
	if (!request->name && job->name && !strpbrk(job->name, "\r\n\033") &&
	    !cluster_job_ops(builder->cluster)->names_jobs_by_program) {
		request->name = job->name;
	}
}

/* Where the adapter cannot read a submit line, the job's size shows what that changed. */
static const char *size_doubt(const struct rerun_builder *builder)
{
	const struct request *asked = &builder->request;
	const struct job *job = builder->job;

	if (builder->search->origin.sent || cluster_job_ops(builder->cluster)->restate) {
		return NULL;
	}
	if ((job->cpus > 0 && job->cpus != max64(asked->cpus_per_task, 1)) ||
	    (job->gpus >= 0 && job->gpus != asked->gpus.count) ||
	    (job->mem_bytes > 0 && asked->memory.bytes &&
	     imaxabs(job->mem_bytes - asked->memory.bytes) >= MIB)) {
		return "The job's CPUs, GPUs or memory differ from what its file asks for.";
	}
	return NULL;
}

/* False, with a note, if the request cannot be written into the script. */
static bool rewrite(struct rerun_builder *builder)
{
	struct rerun *rerun = &builder->rerun;
	struct sent_job *job = &rerun->outgoing.job;
	const struct job_ops *ops = cluster_job_ops(builder->cluster);
	enum field fault;
	struct error err;

	job->script = advice_write(&builder->checker, &builder->request, job->script, &fault, &err);
	rerun->script = job->script;
	if (!job->script) {
		rerun->notes = (struct words){0};
		note(builder, arena_strdup(builder->arena, err.text));
		return false;
	}
	const char *whole =
		ops->embed ? ops->embed(job->script, job->arguments, job->directory, builder->arena)
			   : NULL;

	rerun->stands_alone = whole || !job->arguments.count;
	rerun->script = text_or(whole, job->script);
	rerun->review = outgoing_review(builder->cluster, &rerun->outgoing, NULL, builder->arena);
	return true;
}

/* The user may say how the arguments were quoted, but not change them. */
static void settle_arguments(struct rerun_builder *builder, const struct restated *restated,
			     const struct rerun_order *order)
{
	struct arena *arena = builder->arena;
	struct sent_job *job = &builder->rerun.outgoing.job;
	const char *words = words_join(arena, job->arguments, " ");
	const char *quoted = words_quote_shell(arena, job->arguments);
	bool settles = restated->arguments_in_doubt
			       ? text_equal(words_join(arena, order->arguments, " "), words)
			       : text_equal(words_quote_shell(arena, order->arguments), quoted);

	if (order->arguments.count && settles) {
		job->arguments = order->arguments;
	} else if (order->arguments.count) {
		builder->rerun.doubt = arena_printf(
			arena, "Those were not its arguments: it had %s.", text_or(quoted, "none"));
	} else if (restated->arguments_in_doubt) {
		doubt(builder,
		      arena_printf(arena,
				   "Slurm does not record quotes, so '%s' may have been %zu "
				   "arguments, or fewer that contain spaces.",
				   words, job->arguments.count),
		      arena_printf(arena,
				   "Give them again with the same quotes, for example: berth "
				   "resubmit %s -- %s",
				   job_id_to_type(builder->cluster, order->id, arena), quoted));
	}
}

/* False, with a note, if the scheduler needs a script of their own for the tasks, and has none. */
static bool keep_tasks(struct rerun_builder *builder, struct restated *restated)
{
	struct sent_job *job = &builder->rerun.outgoing.job;

	if (!builder->job->group || !cluster_job_ops(builder->cluster)->keep_tasks) {
		return true;
	}
	struct task_subset subset = rerun_keep_tasks(&builder->checker, job, builder->tasks);

	if (!subset.script) {
		builder->rerun.notes = (struct words){0};
		note(builder, subset.doubt);
		return false;
	}
	restated->script = job->script = subset.script;
	restated->doubt = text_or(restated->doubt, subset.doubt);
	builder->total = subset.total;
	return true;
}

static bool restore(struct rerun_builder *builder, const struct rerun_order *order)
{
	struct restated restated =
		script_restate(builder->search, builder->cluster, builder->job, builder->arena);
	struct rerun *rerun = &builder->rerun;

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
		note(builder, restated.doubt);
		return false;
	}
	builder->checker = outgoing_checker(builder->cluster, &rerun->outgoing, builder->arena);
	if (!keep_tasks(builder, &restated)) {
		return false;
	}
	size_t length = strlen(restated.script);

	builder->request = advice_read(&builder->checker, restated.script, length);

	struct review review = advice_check(&builder->checker, restated.script, length);

	take_actual(builder, &review.result);
	doubt(builder, text_or(restated.doubt, size_doubt(builder)), by_hand(builder, order->id));
	settle_arguments(builder, &restated, order);
	return true;
}

static void choose_tasks(struct rerun_builder *builder, struct job_set all, const char *id)
{
	struct request *request = &builder->request;
	const char *task = lookup_indexes_of_id(id, builder->arena);
	int64_t asked = builder->total ? builder->total : indexes_count(request->array), found = 0;
	const char *chosen = task;

	for (size_t i = 0; i < all.count; i++) {
		found = amount_add(found, all.items[i]->tasks);
	}
	if (!builder->job->group) {
		if (request->array && job_is_only_kept(builder->job)) {
			note(builder,
			     "There is no record of how its tasks ended, so it runs them all.");
		}
		return;
	}
	if (!task ||
	    found <= indexes_count(task)) { /* or the record has more than were asked for */
		chosen = list_tasks(rerun_tasks(all, builder->arena), request->array,
				    builder->arena);
	}
	if (!builder->total) {
		request->array = chosen = text_or(chosen, request->array);
	} else if (!chosen) { /* a node of a DAG */
		return;
	}
	if (!task && !job_is_waiting(builder->job) && text_after(builder->job->group, id) &&
	    known(found) && found < asked) {
		doubt(builder,
		      arena_printf(
			      builder->arena,
			      "Only %s of its %s tasks are on record, so it is not known which "
			      "of the others completed.",
			      format_count(found).text, format_count(asked).text),
		      by_hand(builder, id));
	}
	note(builder, arena_printf(builder->arena, "It runs these array tasks: %s.",
				   text_or(chosen, "as before")));
}

/* The job's old form, with only the fields changed that the rerun changes. */
static void carry_form(struct rerun_builder *builder)
{
	const struct kept_job *kept = builder->search->kept;
	struct arena *arena = builder->arena;
	SCOPED(draft_fini) struct draft draft = {0};
	struct error err;

	if (!kept || !kept->form ||
	    !draft_from_yaml(&draft, "the kept form", kept->form, strlen(kept->form), &err)) {
		return;
	}
	struct request was =
		advice_read(&builder->checker, kept->sent.script, strlen(kept->sent.script));

	draft.rules = builder->checker.adapter->rules;
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		const char *text = field_format(field, &builder->request, arena);

		if (field != FIELD_NAME && draft_is_directive(&draft, field) &&
		    !text_equal(text, field_format(field, &was, arena))) {
			draft_set(&draft, field, text);
		}
	}
	builder->rerun.outgoing.form = draft_to_yaml(&draft, arena);
}

static struct rerun finish(struct rerun_builder *builder)
{
	struct rerun *rerun = &builder->rerun;
	struct words arguments = rerun->outgoing.job.arguments;

	if (rerun->script && arguments.count) {
		note(builder,
		     arena_printf(builder->arena, "Its script is given %s: %s",
				  format_counted((int64_t)arguments.count, "argument").text,
				  words_quote_shell(builder->arena, arguments)));
	}
	if (rerun->script && !builder->has_new_commands) {
		carry_form(builder);
	}
	return *rerun;
}

/* The scheduler does not list the job, so berth's copy cannot be compared with it. */
static void note_only_kept(struct rerun_builder *builder, const char *id)
{
	struct arena *arena = builder->arena;
	const struct kept_job *kept = builder->search->kept;

	note(builder,
	     arena_printf(arena,
			  "The scheduler does not list this job. This is berth's copy of the "
			  "one that it submitted with that id at %s.",
			  format_time(kept->sent_s, 0).text));
	if (!text_equal(kept->transport, kept_start(builder->cluster, id, arena).transport)) {
		doubt(builder,
		      arena_printf(arena,
				   "It was submitted through %s, perhaps to another cluster with "
				   "the same name.",
				   text_or(kept->transport, "this machine's own commands")),
		      by_hand(builder, id));
	}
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

	if (!restore(&builder, order)) {
		return *rerun;
	}
	if (job_is_only_kept(builder.job) && search->kept) {
		note_only_kept(&builder, order->id);
	}
	choose_tasks(&builder, jobs, order->id);
	if (!rewrite(&builder)) {
		return *rerun;
	}
	struct check_result before = rerun->review.result;

	rerun->cost_before = before.cost;
	if (order->resize && !job_is_only_kept(builder.job)) {
		rerun_right_size(rerun, &builder.checker, &builder.request, again);
	}
	if (rerun->changes.count && rewrite(&builder)) {
		rerun->saving_msu = rerun_saving_msu(&before, &rerun->review.result, again);
	}
	return finish(&builder);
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

/* A change only sets members, and a fix may take a line away. The same fault is never printed. */
static void mend(struct rerun_builder *builder, const struct rerun_order *order)
{
	struct rerun *rerun = &builder->rerun;
	struct fix fix =
		rerun_mend(&builder->checker, rerun->outgoing.job.script, order->fix_summary);

	if (!fix.script || (order->in_parts && !parts_of_script(fix.script))) {
		rerun->script = NULL;
		rerun->notes = (struct words){0};
		note(builder,
		     "berth cannot make that fix in its script; 'berth check' shows the line.");
		return;
	}
	rerun->outgoing.job.script = fix.script;
	builder->has_new_commands = order->in_parts;
	builder->request = advice_read(&builder->checker, fix.script, strlen(fix.script));
	note(builder, arena_printf(builder->arena, "In the script: %s.", fix.summary));
	rewrite(builder);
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

	if (!restore(&builder, &(struct rerun_order){.id = job->id})) {
		return *rerun;
	}
	if (rerun->doubt) {
		note(&builder, "It may differ from the job in more than the fix: check it first.");
		note(&builder, rerun->doubt);
	}
	sent->variables = without_old_places(sent->variables, job, change, arena);
	builder.checker = outgoing_checker(cluster, &rerun->outgoing, arena);
	choose_tasks(&builder, tasks, job->id);
	if (!order->in_parts) {
		overlay(&builder.request, change);
	}
	if (rewrite(&builder) && (order->in_parts || would_be_stuck(&rerun->review.result))) {
		mend(&builder, order);
	}
	return finish(&builder);
}
