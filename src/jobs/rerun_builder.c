#include "jobs/rerun_builder.h"

#include "base/text.h"
#include "compose/draft_yaml.h"
#include "model/array_indexes.h"
#include "run/path_probe.h"
#include "session/job_ops.h"
#include "session/multi_cluster.h"

#include <inttypes.h>
#include <string.h>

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

void request_overlay(struct request *request, const struct request *change)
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

void builder_note(struct rerun_builder *builder, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	words_add(&builder->rerun.notes, builder->arena,
		  arena_vprintf(builder->arena, format, args));
	va_end(args);
}

bool builder_fail(struct rerun_builder *builder, const char *why)
{
	builder->rerun.script = NULL;
	builder->rerun.notes = (struct words){0};
	builder_note(builder, "%s", why);
	return false;
}

/* Keeps the first doubt. ADVICE is only for an ended job, which 'berth resubmit' takes. */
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
		request_overlay(request, &actual);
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

bool builder_rewrite(struct rerun_builder *builder)
{
	struct rerun *rerun = &builder->rerun;
	struct sent_job *job = &rerun->outgoing.job;
	const struct job_ops *ops = cluster_job_ops(builder->cluster);
	enum field fault;
	struct error err;

	job->script = advice_write(&builder->checker, &builder->request, job->script, &fault, &err);
	if (!job->script) {
		return builder_fail(builder, err.text);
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

static struct task_subset script_for_tasks(const struct checker *checker,
					   const struct sent_job *sent, struct job_set jobs)
{
	struct check_input input = {.facts = &checker->facts,
				    .text = sent->script,
				    .length = strlen(sent->script),
				    .environment = checker->environment,
				    .files = checker->local_files ? &path_probe_files : NULL,
				    .files_are_sure = checker->local_files};
	struct task_subset subset;

	do {
		subset = checker->adapter->job_ops->keep_tasks(&input, sent->directory, &jobs,
							       checker->arena);
	} while (!checker->never_waits && path_probe_wait());
	return subset;
}

/* False, with a note, if the scheduler needs a script of their own for the tasks, and has none. */
static bool keep_tasks(struct rerun_builder *builder, struct restated *restated)
{
	struct sent_job *job = &builder->rerun.outgoing.job;

	if (!builder->job->group || !cluster_job_ops(builder->cluster)->keep_tasks) {
		return true;
	}
	struct task_subset subset = script_for_tasks(&builder->checker, job, builder->tasks);

	if (!subset.script) {
		return builder_fail(builder, subset.doubt);
	}
	restated->script = job->script = subset.script;
	restated->doubt = text_or(restated->doubt, subset.doubt);
	builder->total = subset.total;
	return true;
}

bool builder_restore(struct rerun_builder *builder, const struct rerun_order *order)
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
		builder_note(builder, "%s", restated.doubt);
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

void builder_choose_tasks(struct rerun_builder *builder, struct job_set all, const char *id)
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
			builder_note(
				builder,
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
	builder_note(builder, "It runs these array tasks: %s.", text_or(chosen, "as before"));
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

struct rerun builder_finish(struct rerun_builder *builder)
{
	struct rerun *rerun = &builder->rerun;
	struct words arguments = rerun->outgoing.job.arguments;

	if (rerun->script && arguments.count) {
		builder_note(builder, "Its script is given %s: %s",
			     format_counted((int64_t)arguments.count, "argument").text,
			     words_quote_shell(builder->arena, arguments));
	}
	if (rerun->script && !builder->has_new_commands) {
		carry_form(builder);
	}
	return *rerun;
}

void builder_note_only_kept(struct rerun_builder *builder, const char *id)
{
	struct arena *arena = builder->arena;
	const struct kept_job *kept = builder->search->kept;

	builder_note(builder,
		     "The scheduler does not list this job. This is berth's copy of the one that "
		     "it submitted with that id at %s.",
		     format_time(kept->sent_s, 0).text);
	if (!text_equal(kept->transport, kept_start(builder->cluster, id, arena).transport)) {
		doubt(builder,
		      arena_printf(arena,
				   "It was submitted through %s, perhaps to another cluster with "
				   "the same name.",
				   text_or(kept->transport, "this machine's own commands")),
		      by_hand(builder, id));
	}
}
