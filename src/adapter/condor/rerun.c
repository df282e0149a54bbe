/* From a job back to its submit file, and from that to a file for only some of its jobs. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/dag.h"
#include "base/text.h"
#include "model/job_lookup.h"

#include <string.h>

/* How far below the directory of a submission an initialdir is looked for. */
enum { MAX_LEVELS = 3 };

/* The first, if JOB stands for several. */
static int64_t process_of(const struct job *job)
{
	const char *number = text_or(text_after(strchr(job->id, '.'), "."), "0");

	return amount_scan(&number);
}

/* NULL unless JOB is of a DAG whose file is known. */
static const char *dag_file_of(const struct job *job, struct arena *arena)
{
	return job_path(job, text_after(job_detail_of(job)->command, DAG_COMMAND " "), arena);
}

static const char *dag_advice(const struct job *job, struct arena *arena)
{
	return arena_printf(arena,
			    "Job %s is a DAG. After a failure, 'berth submit %s' runs the nodes "
			    "that did not succeed.",
			    job->group, text_or(dag_file_of(job, arena), "FILE"));
}

/* HTCondor records where a job starts, and its file's name from where that was submitted. */
struct words condor_script_paths(const struct job *job, const struct job_origin *origin,
				 struct arena *arena)
{
	const char *name = job_detail_of(job)->script;
	struct words paths = {0};
	char *directory = arena_strdup(arena, job->directory);

	(void)origin;
	for (int level = 0; name && level <= MAX_LEVELS; level++) {
		words_add_unique(&paths, arena,
				 job_path(&(struct job){.directory = directory}, name, arena));
		if (!directory || !strrchr(directory, '/')) {
			break;
		}
		*strrchr(directory, '/') = '\0';
	}
	if (dag_file_of(job, arena)) {
		words_add_unique(&paths, arena, dag_file_of(job, arena));
	}
	return paths;
}

static bool select_process(struct submit *submit, const struct queue_statement *queuing,
			   const struct job *job, int64_t process)
{
	int64_t own = amount_subtract(process, queuing->first_process);

	if (own < 0 || own >= queuing->count * (int64_t)queuing->items.count) {
		return false;
	}
	submit_set_job_macros(queuing, own);
	native_add(&submit->job_macros, submit->arena, "Cluster",
		   job_id_number(job->id, submit->arena));
	native_add(&submit->job_macros, submit->arena, "ClusterId",
		   job_id_number(job->id, submit->arena));
	return true;
}

static bool has_same_arguments(struct submit *submit, const struct job *job)
{
	struct arena *arena = submit->arena;
	const struct native *record = job_detail_of(job)->record;
	const char *text = submit->input->text,
		   *quoted = record ? native_get(*record, "Arguments") : NULL;
	struct words had, has;
	struct error ignored;

	if (!record || !record->count || strstr(text, "$RANDOM") || strstr(text, "$ENV(") ||
	    strstr(text, "$$(") || submit_setting(submit, "shell")) {
		return true;
	}
	had = words_split(arena, native_get(*record, "Args"), " \t");
	if (text_or(quoted, NULL)) {
		submit_split_arguments(
			arena_printf(arena, "\"%s\"", replace_one(quoted, "\"", "\"\"", arena)),
			&had, arena, &ignored);
	}
	submit_split_arguments(text_or(submit_value(submit, submit_keys(FIELD_BODY)), ""), &has,
			       arena, &ignored);
	return text_equal(words_quote_shell(arena, had), words_quote_shell(arena, has));
}

/* Why the selected job of the file may not be JOB, as when macros were given on a command line. */
static const char *difference(struct submit *submit, const struct job *job)
{
	struct arena *arena = submit->arena;
	const struct ad *asked = &submit_job_class(submit)->ad;
	int64_t cpus = ad_amount(asked, "RequestCpus", arena), nodes = max64(job->node_count, 1);
	int64_t mem_bytes = submit_value(submit, submit_keys(FIELD_MEMORY))
				    ? amount_multiply(ad_amount(asked, "RequestMemory", arena), MIB)
				    : UNKNOWN;

	if (!has_same_arguments(submit, job)) {
		return arena_printf(arena, "Job %s had other arguments than its file now gives it.",
				    job->id);
	}
	if ((job->cpus > 0 && cpus > 0 && job->cpus / nodes != cpus) ||
	    (job->gpus >= 0 && job->gpus / nodes != condor_gpus(asked, arena)) ||
	    (job->mem_bytes > 0 && mem_bytes > 0 && job->mem_bytes / nodes != mem_bytes)) {
		return "The job's CPUs, GPUs or memory differ from what its file asks for.";
	}
	return NULL;
}

struct job_match {
	const struct job *job;
	bool found;
	const char *start, *doubt; /* its initialdir, and how it differs */
};

static void match_job(struct submit *submit, const struct queue_statement *queuing, void *context)
{
	struct job_match *match = context;

	if (select_process(submit, queuing, match->job, process_of(match->job))) {
		match->found = true;
		match->start = submit_value(submit, DIRECTORY_KEYS);
		match->doubt = submit->is_incomplete ? NULL : difference(submit, match->job);
	}
}

static const char *lines_of(struct native macros, const char *script, struct arena *arena)
{
	struct buf out = {0};

	for (size_t i = 0; i < macros.count; i++) {
		const struct native_pair *macro = &macros.items[i];
		bool is_used = submit_is_command(macro->key) ||
			       text_contains_nocase(script, arena_printf(arena, "(%s", macro->key));

		for (size_t k = 0; k < macros.count && !is_used; k++) {
			is_used = text_contains_nocase(macros.items[k].value,
						       arena_printf(arena, "(%s", macro->key));
		}
		if (is_used) {
			buf_printf(&out, "%s = %s\n", macro->key, macro->value);
		}
	}
	return buf_finish(&out, arena);
}

/* Writes into RESTATED's script what the DAG gave its node. */
static void restate_node(struct restated *restated, const struct job *job,
			 const struct script_file *file, struct arena *arena)
{
	struct submit reader = {.input = input_of_text(NULL, file ? file->text : "", arena),
				.setup = &(struct submit_setup){0},
				.report = report_scratch(arena),
				.arena = arena};
	struct dag dag = dag_read(&reader);
	const struct dag_node *node =
		map_find(&dag.nodes_by_name,
			 text_or(text_after(strrchr(text_or(job->name, ""), '/'), "/"), ""));

	if (!file || !node || reader.is_incomplete || file->changed) {
		restated->doubt = "It is a node of a DAG, and berth cannot tell which VARS it had.";
	}
	if (node && map_find(&dag.descriptions, node->file)) {
		restated->script = map_find(&dag.descriptions, node->file);
		restated->file = file;
	}
	if (!node || !restated->script) {
		return;
	}
	struct submit_setup setup = dag_setup(&dag, node, arena);
	const char *script = restated->script;
	size_t queue = submit_read(input_of_text(NULL, script, arena), report_scratch(arena))
			       .first_queue.start;

	restated->script =
		arena_printf(arena, "%s%.*s%s%s", lines_of(setup.macros, script, arena), (int)queue,
			     script, lines_of(setup.late_macros, script, arena), script + queue);
	words_printf(&restated->notes, arena,
		     "This runs node %s alone, with its VARS, outside its DAG.", node->name);
}

/* The directory from which a job that has the initialdir START starts in IWD; or NULL. */
static const char *submit_directory(const char *iwd, const char *start, struct arena *arena)
{
	struct words own = words_without(arena, words_split(arena, iwd, "/"), "."),
		     tail = words_without(arena, words_split(arena, start, "/"), ".");

	if (text_after(start, "/") || tail.count > own.count) {
		return NULL;
	}
	for (; tail.count; tail.count--, own.count--) {
		if (!text_equal(tail.items[tail.count - 1], own.items[own.count - 1])) {
			return NULL;
		}
	}
	return arena_printf(arena, "/%s", words_join(arena, own, "/"));
}

static struct restated restate_file(const struct facts *facts, const struct job *job,
				    const struct script_file *file, const struct script_file *dag,
				    struct arena *arena)
{
	struct restated restated = {
		.script = file ? file->text : NULL, .directory = job->directory, .file = file};
	struct job_match match = {.job = job};

	if (job_detail_of(job)->command) {
		restate_node(&restated, job, dag, arena);
	}
	if (!restated.script) {
		return restated;
	}
	struct submit submit =
		submit_read_with(input_of_text(facts, restated.script, arena),
				 &(struct submit_setup){.at_queue = match_job, .context = &match},
				 report_scratch(arena));
	const char *name = job_detail_of(job)->script;

	if (job->directory && submit_setting(&submit, DIRECTORY_KEYS)) {
		restated.directory =
			match.found ? submit_directory(job->directory, match.start, arena) : NULL;
	}
	if (!restated.directory && file && name && *name != '/') { /* where the file was found */
		restated.directory =
			arena_strndup(arena, file->path, strlen(file->path) - strlen(name) - 1);
	} else if (!restated.directory) {
		match.doubt = "It has an initialdir, so where it was submitted from is not known.";
	}
	if (!match.found && !submit.is_incomplete) {
		match.doubt = arena_printf(arena, "Its file does not make a job %s.", job->id);
	}
	restated.doubt = text_or(restated.doubt, match.doubt);
	return restated;
}

struct restated condor_restate(const struct facts *facts, const struct job *job,
			       const struct job_origin *origin, char *const *environment,
			       struct arena *arena)
{
	const struct script_file *dag = NULL, *own = NULL;

	(void)environment;
	for (size_t i = origin->file_count; i-- > 0;) {
		if (text_equal(origin->files[i].path, dag_file_of(job, arena))) {
			dag = &origin->files[i];
		} else {
			own = &origin->files[i];
		}
	}
	if (condor_runs_dag(job)) {
		struct restated restated = restated_plainly(job, origin);

		restated.doubt = dag_advice(job, arena);
		return restated;
	}
	return origin->sent ? restated_plainly(job, origin)
			    : restate_file(facts, job, own, dag, arena);
}

struct subset_writer {
	const struct job_set *jobs;
	struct edits edits;
	int64_t kept;
	const char *doubt, *trouble;
};

/* The queue statement's own variables override those that condor_submit counts up. */
static struct words counters_in_use(const struct submit *submit, struct words variables)
{
	static const char *const counters[] = {"Process", "ProcId", "Step", "Row", "ItemIndex"};
	const char *text = submit->input->text;
	struct words used = {0};

	for (size_t i = 0; i < COUNT_OF(counters); i++) {
		if (!words_contain_nocase(variables, counters[i]) &&
		    (i == 0 || text_contains_nocase(text, "include") ||
		     text_contains_nocase(text, arena_printf(submit->arena, "(%s", counters[i])))) {
			words_add(&used, submit->arena, counters[i]);
		}
	}
	return used;
}

/* Of the job that is selected, which is the statement's OWN. */
static const char *row_of(const struct queue_statement *queuing, struct words counters, int64_t own)
{
	struct submit *submit = queuing->submit;
	struct words row = {0};

	for (size_t i = 0; i < counters.count; i++) {
		words_add(&row, submit->arena, native_get(submit->job_macros, counters.items[i]));
	}
	if (queuing->form != FORM_COUNT) {
		words_add(&row, submit->arena, queuing->items.items[own / queuing->count]);
	}
	return words_join(submit->arena, row, " ");
}

static void narrow_queue(struct submit *submit, const struct queue_statement *queuing,
			 void *context)
{
	struct subset_writer *writer = context;
	struct arena *arena = submit->arena;
	struct words variables =
		queuing->form != FORM_COUNT ? queuing->variables : (struct words){0};
	struct words counters = counters_in_use(submit, variables), rows = {0};

	for (size_t i = 0; i < writer->jobs->count; i++) {
		const struct job *job = writer->jobs->items[i];
		int64_t process = process_of(job), end = amount_add(process, job->tasks);

		for (; process < end && !submit_over_work_limit(submit) &&
		       select_process(submit, queuing, job, process);
		     process++) {
			submit->work += JOB_WORK;
			words_add(&rows, arena,
				  row_of(queuing, counters, process - queuing->first_process));
			if (queuing->reads_disk && !has_same_arguments(submit, job)) {
				writer->doubt = "The list or the files that its jobs come from "
						"have changed.";
			}
		}
	}
	if (queuing->items_unknown || queuing->at.end == queuing->at.start) {
		writer->trouble = "berth cannot read which jobs its queue statement makes";
	}
	words_add_all(&counters, arena, variables);
	writer->kept += (int64_t)rows.count;
	edits_add(&writer->edits, arena,
		  (struct edit){queuing->at.start, queuing->at.end - queuing->at.start,
				rows.count ? arena_printf(arena, "queue %s from (\n  %s\n)\n",
							  words_join(arena, counters, ", "),
							  words_join(arena, rows, "\n  "))
					   : NULL});
}

/* As an attribute, ProcId is the new job's own number, whatever the macro says. */
static bool tests_own_number(const char *text)
{
	for (const char *at = text; (at = strcasestr(at, "ProcId")); at++) {
		bool is_macro =
			at - text > 2 && at[-1] == '(' && at[-3] != '$' && strchr("$T", at[-2]);

		if (!is_macro && !text_after(at, "ProcId,") && !text_after(at, "ProcId from")) {
			return true;
		}
	}
	return false;
}

struct task_subset condor_keep_tasks(const struct check_input *input, const char *directory,
				     const struct job_set *jobs, struct arena *arena)
{
	struct subset_writer writer = {.jobs = jobs};
	const char *cluster = job_id_number(jobs->items[0]->id, arena);
	size_t length = input->length;
	int64_t wanted = 0;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = jobs->items[i];

		if (condor_runs_dag(job) || !text_equal(job_id_number(job->id, arena), cluster)) {
			return (struct task_subset){.doubt = dag_advice(job, arena)};
		}
		wanted = amount_add(wanted, job->tasks);
	}
	struct submit submit = submit_read_with(input,
						&(struct submit_setup){.directory = directory,
								       .at_queue = narrow_queue,
								       .context = &writer},
						report_scratch(arena));

	if (wanted == submit.job_count && !submit.is_incomplete) {
		return (struct task_subset){input->text, writer.doubt, submit.job_count};
	}
	if (writer.trouble || writer.kept != wanted) {
		return (struct task_subset){
			.doubt = arena_printf(
				arena, "No file can be made for only these jobs: %s.",
				text_or(writer.trouble, "their file no longer makes them"))};
	}
	if (tests_own_number(input->text)) {
		writer.doubt = "Its file uses the attribute ProcId, which starts from 0 again.";
	}
	return (struct task_subset){edits_apply(writer.edits, input->text, &length, arena),
				    writer.doubt, submit.job_count};
}
