#include "adapter/slurm/body.h"

#include "adapter/slurm/command_line.h"
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"
#include "check/body/body.h"
#include "check/published.h"

#include <inttypes.h>
#include <string.h>

/* What a job's steps have to fit in. A count is 0 where it is unknown. */
struct step_room {
	const struct facts *facts;
	int64_t tasks, cpus_per_task, nodes;
	int64_t threads_per_core;
	bool names_tasks;    /* so its author did not count on whole nodes */
	bool may_have_more;  /* CPUs or GPUs than it asks for, as with whole nodes */
	bool is_exact;	     /* nothing that berth cannot see changes its size */
	bool hides_programs; /* a variable has srun look for them somewhere else */
};

/* Whether PART has an option that changes its CPUs in a way that the request does not show. */
static bool is_reshaped(const struct part *part)
{
	static const enum option_id ids[] = {
		OPT_CPUS_PER_GPU, OPT_NTASKS_PER_GPU,	OPT_NTASKS_PER_SOCKET, OPT_NTASKS_PER_CORE,
		OPT_MINCPUS,	  OPT_CORES_PER_SOCKET, OPT_SOCKETS_PER_NODE,  OPT_EXTRA_NODE_INFO,
		OPT_OVERCOMMIT,	  OPT_CORE_SPEC,	OPT_THREAD_SPEC,       OPT_NODELIST,
		OPT_NODEFILE,	  OPT_EXCLUSIVE};

	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		if (part->given[ids[i]]) {
			return true;
		}
	}
	return false;
}

static struct step_room room_of(const struct check_input *input, const struct part *part,
				const struct queue *partition)
{
	const struct facts *facts = input->facts;
	const struct request *request = &part->request;
	const char *select = partition ? slurm_select_parameters(facts, partition) : NULL;
	struct step_room room = {facts, .cpus_per_task = max64(request->cpus_per_task, 1),
				 .nodes = max64(request->nodes, request->max_nodes),
				 .threads_per_core = 1,
				 .names_tasks = request->tasks || request->tasks_per_node};

	room.tasks = request->tasks;
	if (!room.tasks && !is_reshaped(part) &&
	    (room.nodes || !request->gpus.count || request->gpus.per == GPUS_PER_NODE)) {
		room.tasks =
			amount_multiply(max64(room.nodes, 1), max64(request->tasks_per_node, 1));
	}
	room.may_have_more =
		!partition || facts_published(facts) || partition->whole_nodes ||
		strchr(text_or(request->queue, ""), ',') || is_reshaped(part) ||
		!text_contains_nocase(slurm_setting(facts, "SelectType"), "cons_") ||
		!(text_contains_nocase(select, "CR_CORE") ||
		  text_contains_nocase(select, "CR_CPU")) ||
		(request->gpus.count && slurm_job_default(facts, partition, "DefCpuPerGPU"));
	room.is_exact = !room.may_have_more && facts->inventory && facts->settings &&
			!facts->settings->submit_filter &&
			slurm_max_memory(facts, partition).per != MEMORY_PER_CPU &&
			!(partition->min_nodes.kind == LIMIT_SET && partition->min_nodes.value > 1);
	for (size_t i = 0; facts->inventory && i < facts->inventory->kind_count; i++) {
		const struct node_kind *kind = facts->inventory->kinds[i];

		if (partition && words_contain(kind->queues, partition->name)) {
			room.threads_per_core =
				max64(room.threads_per_core, kind->threads_per_core);
		}
	}
	return room;
}

static int64_t step_count(const struct slurm_arguments *step, const char *name)
{
	const char *value = submit_line_value(&step->line, name);

	return value ? max64(amount_scan(&value), 0) : 0;
}

static void find_excess_cpus(const struct step_room *room, const struct slurm_arguments *arguments,
			     struct job_step *step, struct arena *arena)
{
	int64_t tasks = step_count(arguments, "ntasks"),
		cpus = step_count(arguments, "cpus-per-task");
	int64_t has = amount_multiply(room->tasks, room->cpus_per_task);
	/* From 22.05 to 23.02, srun does not inherit the job's --cpus-per-task. */
	bool inherits = slurm_since(room->facts, 2311);
	int64_t least = amount_multiply(max64(tasks, 1), max64(cpus, 1));
	int64_t needs = amount_multiply(max64(tasks ? tasks : room->tasks, 1),
					cpus || !inherits ? max64(cpus, 1) : room->cpus_per_task);

	if (!has || room->may_have_more || needs <= has || (!tasks && least <= has) ||
	    slurm_arguments_have(arguments, "overcommit")) {
		return;
	}
	step->is_certain = room->is_exact && room->names_tasks && tasks > room->tasks &&
			   least > amount_multiply(has, room->threads_per_core);
	step->excess = arena_printf(
		arena, "srun asks for %s, and the job has %s: %s with %s each.",
		format_counted(tasks ? needs : least, "CPU").text, format_count(has).text,
		format_counted(room->tasks, "task").text, format_count(room->cpus_per_task).text);
	step->fix = "Ask for them in the #SBATCH lines, and leave the counts out of srun.";
}

static void find_other_excess(const struct body_job *job, const struct slurm_arguments *arguments,
			      struct job_step *step, struct arena *arena)
{
	const struct step_room *room = job->own;
	const struct request *request = job->request;
	const char *gres = submit_line_value(&arguments->line, "gres");
	const char *memory = submit_line_value(&arguments->line, "mem");
	struct sbatch_gres item = {0};
	int64_t nodes = step_count(arguments, "nodes"),
		gpus = step_count(arguments, "gpus-per-node");
	int64_t has_gpus = job->gpus_per_node, has_nodes = max64(room->nodes, room->tasks == 1);

	if (gres && sbatch_gres(gres, NULL, &item, arena) && text_equal(item.name, RESOURCE_GPU)) {
		gpus = item.count;
	} else if (step_count(arguments, "gpus")) {
		gpus = step_count(arguments, "gpus");
		has_gpus = amount_multiply(has_gpus, job->nodes);
	}
	step->fix = "Ask for it in the #SBATCH lines; srun can use only what the job has.";
	if (has_nodes && nodes > has_nodes) {
		step->is_certain = room->is_exact && room->nodes;
		step->excess = arena_printf(arena, "srun asks for %s, and the job has %s.",
					    format_counted(nodes, "node").text,
					    format_count(has_nodes).text);
	} else if (gpus > has_gpus && (has_gpus || !request->gpus.count) && !room->may_have_more) {
		step->is_certain = room->is_exact && has_gpus &&
				   (request->gpus.per == GPUS_PER_NODE || job->nodes == 1);
		step->excess = arena_printf(arena, "srun asks for %s, and the job has %s.",
					    format_counted(gpus, "GPU").text,
					    has_gpus ? format_count(has_gpus).text : "none");
	} else if (memory && request->memory.per == MEMORY_PER_NODE && request->memory.bytes &&
		   sbatch_bytes(memory) > request->memory.bytes) {
		step->excess =
			arena_printf(arena, "srun asks for %s of memory, and the job has %s.",
				     format_bytes(sbatch_bytes(memory)).text,
				     format_bytes(request->memory.bytes).text);
	}
}

static struct job_step read_step(const struct body_job *job, struct words words,
				 struct arena *arena)
{
	const struct step_room *room = job->own;
	struct slurm_arguments arguments = slurm_read_arguments(room->facts, words, arena);
	const char *cpus = submit_line_value(&arguments.line, "cpus-per-task");
	const char *tasks = submit_line_value(&arguments.line, "ntasks");
	struct job_step step = {.is_malformed = (cpus && !known(sbatch_count(cpus))) ||
						(tasks && !known(sbatch_count(tasks)))};

	/* With these, the program is looked for somewhere else. */
	if (!arguments.doubt && !arguments.has_unknown_option && !room->hides_programs &&
	    !slurm_arguments_have(&arguments,
				  "chdir,container,export,multi-prog,prolog,task-prolog")) {
		step.program = arguments.first_operand;
	}
	if (job->request->next || step.is_malformed ||
	    slurm_arguments_have(&arguments, "jobid,test-only,no-allocate")) {
		return step;
	}
	find_other_excess(job, &arguments, &step, arena);
	if (!step.excess) {
		find_excess_cpus(room, &arguments, &step, arena);
	}
	step.is_certain = step.is_certain && !arguments.doubt;
	return step;
}

static void add_variable(struct body_job *job, const char *name, int64_t count, struct arena *arena)
{
	if (count) {
		native_add(&job->variables, arena, name, label_printf("%" PRId64, count).text);
	}
}

static void describe_variables(const struct check_input *input, const struct part *part,
			       struct body_job *job, struct arena *arena)
{
	const struct request *request = &part->request;
	const struct settings *settings = input->facts->settings;

	if (job->submit_directory) {
		native_add(&job->variables, arena, "SLURM_SUBMIT_DIR", job->submit_directory);
	}
	if (request->next) {
		return;
	}
	add_variable(job, "SLURM_CPUS_PER_TASK", request->cpus_per_task, arena);
	add_variable(job, "SLURM_NTASKS", request->tasks, arena);
	/* sbatch sets it only for --cpus-per-task (set_envs), or what it makes that of. */
	if (!request->cpus_per_task && !part->given[OPT_CPUS_PER_GPU] &&
	    !text_variable(input->environment, "SLURM_CPUS_PER_TASK")) {
		*ARENA_PUSH(arena, job->unset, job->unset_count) = (struct unset_variable){
			"SLURM_CPUS_PER_TASK", "the job has no --cpus-per-task",
			"Add #SBATCH --cpus-per-task=N, or write ${SLURM_CPUS_PER_TASK:-1}.",
			.is_certain = settings && !settings->published && !settings->submit_filter};
	}
	if (!request->array && !text_variable(input->environment, "SLURM_ARRAY_TASK_ID")) {
		*ARENA_PUSH(arena, job->unset, job->unset_count) = (struct unset_variable){
			"SLURM_ARRAY_TASK_ID", "the job is not an array",
			"Give --array, in the script or on sbatch's command line.",
			.may_come_later = true};
	}
}

static void add_log(const struct check_input *input, const struct part *part,
		    const struct directive *directive, struct body_job *job, struct arena *arena)
{
	const struct user *user = input->facts->user;
	const char *name = part->request.name,
		   *path = directive ? directive->value : "slurm-%j.out";
	const char *const names[][2] = {
		{"%u", user && user->name ? user->name : "%u"},
		{"%x", text_or(name, "%x")},
	};

	/* What is made depends on the release. A backslash switches the patterns off. */
	if (input->facts->settings && text_or(path, NULL) && !strchr(path, '\\') &&
	    !text_equal_nocase(path, "none")) {
		*ARENA_PUSH(arena, job->logs, job->log_count) =
			(struct job_log){replace_each(path, names, COUNT_OF(names), arena),
					 directive ? directive->line.number : 0, FIELD_OUTPUT};
	}
}

static const char *start_directory(const struct check_input *input, const char *chdir,
				   const struct body_job *job, struct arena *arena)
{
	if (!chdir || !input->files_are_sure || !job->submit_directory) {
		return job->submit_directory;
	}
	const char *path =
		*chdir == '/' ? chdir : arena_printf(arena, "%s/%s", job->submit_directory, chdir);

	/* A job that cannot enter it starts in /tmp. */
	return input->files->kind(path) == PATH_DIRECTORY ? path : NULL;
}

/* As gpu:a100:1,gpu:h100:1, of which a request holds only one. */
static bool lists_several_gpus(const struct part *part)
{
	const char *first = strstr(text_or(part_text(part, OPT_GRES), ""), RESOURCE_GPU);

	return (first && strstr(first, "," RESOURCE_GPU)) ||
	       strchr(text_or(part_text(part, OPT_GPUS), ""), ',') ||
	       strchr(text_or(part_text(part, OPT_GPUS_PER_NODE), ""), ',');
}

/* With an unknown count of NODES, the most that one can have. */
static int64_t gpus_on_each_node(const struct request *request, int64_t nodes)
{
	struct gpu_request gpus = request->gpus;

	if (gpus.per == GPUS_PER_NODE || (gpus.per == GPUS_PER_JOB && !nodes)) {
		return gpus.count;
	}
	if (gpus.per == GPUS_PER_JOB) {
		return gpus.count % nodes ? 0 : gpus.count / nodes;
	}
	if (gpus.per == GPUS_PER_TASK && (request->tasks_per_node || nodes == 1)) {
		return amount_multiply(gpus.count, request->tasks_per_node
							   ? request->tasks_per_node
							   : max64(request->tasks, 1));
	}
	return 0;
}

/* Whether TEXT has ASSIGNMENT, other than to print the variable after its name. */
static bool assigns(const char *text, const char *assignment)
{
	while ((text = strstr(text, assignment))) {
		text += strlen(assignment);
		if (!text_after(text + strspn(text, "\"${"), "SLURM_JOB")) {
			return true;
		}
	}
	return false;
}

/* A script can change what srun inherits, or have it use another job, or make one of its own. */
static bool may_free_steps(const char *text)
{
	return strstr(text, "OVERCOMMIT") || strstr(text, "unset SLURM") ||
	       strstr(text, "unset -v SLURM") || strstr(text, "export -n SLURM") ||
	       assigns(text, "SLURM_JOB_ID=") || assigns(text, "SLURM_JOBID=") ||
	       (strstr(text, "unset") && (strstr(text, "!SLURM") || strstr(text, "^SLURM")));
}

/* These stand for the options of srun, and of Pyxis, that read_step() cannot see past. */
static bool may_hide_programs(const struct check_input *input)
{
	static const char *const names[] = {"SLURM_CONTAINER",	     "SRUN_CONTAINER",
					    "PYXIS_CONTAINER_IMAGE", "SLURM_WORKING_DIR",
					    "SLURM_REMOTE_CWD",	     "SLURM_TASK_PROLOG",
					    "SLURM_PROLOG"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (strstr(input->text, names[i]) || text_variable(input->environment, names[i])) {
			return true;
		}
	}
	return false;
}

void slurm_describe_job(const struct check_input *input, struct report *report,
			struct body_job *job)
{
	struct arena *arena = report->arena;
	const struct request *request = job->request;
	struct script script = script_read(input, report_scratch(arena));
	const struct part *part = script_parts(&script);
	const char *queue = report->result.queue;
	const struct queue *partition =
		input->facts->queues && queue ? queue_find(input->facts->queues, queue) : NULL;
	struct step_room room = room_of(input, part, partition);
	const char *export = text_or(text_variable(input->environment, "SBATCH_EXPORT"),
				     part_text(part, OPT_EXPORT));

	/* The files and programs are those of another cluster, home or container. */
	if (part->given[OPT_CLUSTERS] &&
	    (!input->facts->settings ||
	     !text_equal(part_text(part, OPT_CLUSTERS), input->facts->settings->cluster))) {
		job->has_other_files = true;
	}
	job->has_other_files |= export && strstr(export, "HOME=");
	job->inherits_environment = !export || text_equal_nocase(export, "ALL") ||
				    (text_after_nocase(export, "ALL,") && !strstr(export, "PATH="));
	for (size_t i = 0; i < script.count; i++) {
		const char *name = script.directives[i].option->name;

		job->has_other_files |= strstr(name, "container") || strstr(name, "image") ||
					slurm_list_has("uenv,environment,bb,bbf", name);
		job->inherits_environment &= !slurm_list_has("get-user-env,export-file", name);
	}
	job->directory = start_directory(input, part_text(part, OPT_CHDIR), job, arena);
	job->executes_script = true;
	job->is_delayed = part->given[OPT_HOLD] || part->given[OPT_BEGIN];
	job->follows_jobs = part->given[OPT_DEPENDENCY];
	job->makes_log_directories = slurm_since(input->facts, 2302);
	add_log(input, part, part->given[OPT_OUTPUT], job, arena);
	if (part->given[OPT_ERROR]) {
		add_log(input, part, part->given[OPT_ERROR], job, arena);
	}
	describe_variables(input, part, job, arena);
	if (export && strstr(export, "SLURM_")) {
		job->unset_count = 0;
	}
	if (!request->max_nodes && !request->next) {
		job->nodes = max64(request->nodes, room.tasks == 1);
		if (request->tasks) { /* with fewer tasks than nodes, Slurm gives fewer nodes */
			job->nodes = min64(job->nodes, request->tasks);
		}
		job->gpus_per_node =
			lists_several_gpus(part) ? 0 : gpus_on_each_node(request, job->nodes);
	}
	job->may_have_more_gpus = request->whole_nodes || (partition && partition->whole_nodes);
	job->launcher = "srun";
	job->index_variable =
		request->array && !script_find(&script, 0, sbatch_option_exactly("input"))
			? "SLURM_ARRAY_TASK_ID"
			: NULL;
	if (may_free_steps(input->text)) {
		room = (struct step_room){input->facts, .may_have_more = true};
	}
	room.hides_programs = may_hide_programs(input);
	job->read_step = read_step;
	job->own = arena_copy(arena, &room, sizeof room);
}
