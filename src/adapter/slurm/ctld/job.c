#include "adapter/slurm/ctld/job.h"

#include "adapter/slurm/common/values.h"
#include "adapter/slurm/ctld/releases.h"
#include "base/text.h"

#include <inttypes.h>

void slurm_conflict(struct sbatch_job *job, const struct directive *directive, const char *format,
		    ...)
{
	va_list args;

	va_start(args, format);
	struct finding *finding = script_report(job->script, RULE_CONFLICT, directive, "%s",
						arena_vprintf(job->arena, format, args));
	va_end(args);
	script_propose(job->script, finding, directive, NULL);
	finding->part = job->part->index;
	finding->edits_lose = false;
}

static void check_memory_options(struct sbatch_job *job)
{
	const struct directive *held = job->part->holds[FIELD_MEMORY];

	for (enum option_id id = OPT_MEM; id <= OPT_MEM_PER_GPU; id++) {
		const struct directive *other = job->part->given[id];

		if (other && other != held &&
		    (other->origin == FROM_VARIABLE) == (held->origin == FROM_VARIABLE)) {
			slurm_conflict(job, other, "--%s and --%s cannot be used together.",
				       other->option->name, held->option->name);
		}
	}
}

/* -B is "sockets:cores:threads", with * for any. */
static void read_shape(struct sbatch_job *job)
{
	const struct part *part = job->part;
	struct job_resources *resources = &job->resources;
	struct words shape = words_split(job->arena, part_text(part, OPT_EXTRA_NODE_INFO), ":");
	int64_t *counts[] = {&resources->sockets, &resources->cores_per_socket,
			     &resources->threads_per_core};
	static const enum option_id ids[] = {OPT_SOCKETS_PER_NODE, OPT_CORES_PER_SOCKET,
					     OPT_THREADS_PER_CORE};
	const char *hint = part_text(part, OPT_HINT);

	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		const char *given = i < shape.count ? shape.items[i] : "";

		*counts[i] = part->given[ids[i]] ? part_count(part, ids[i])
						 : min64(max64(amount_scan(&given), 0), SBATCH_MAX);
	}
	resources->tasks_per_core = part_count(part, OPT_NTASKS_PER_CORE);
	resources->tasks_per_socket = part_count(part, OPT_NTASKS_PER_SOCKET);
	if (shape.count || resources->tasks_per_core || resources->threads_per_core) {
		hint = NULL; /* any of those overrides it */
	}
	if (hint && !slurm_list_has(hint, "multithread")) {
		resources->threads_per_core = 1;
		if (slurm_list_has(hint, "memory_bound")) {
			resources->cores_per_socket = 1;
		}
	}
	if (!resources->tasks_per_core && !slurm_list_has(hint, "multithread") &&
	    slurm_setting_has(job->facts, "SelectTypeParameters", "CR_ONE_TASK_PER_CORE")) {
		resources->tasks_per_core = 1;
	}
}

static const char *first_named_nodes(const struct sbatch_job *job, int64_t count)
{
	const struct inventory *inventory = job->facts->inventory;
	struct words names = {0};

	for (size_t i = 0; i < inventory->node_count && (int64_t)names.count < count; i++) {
		if (node_is_among(job->req_nodes, inventory->nodes[i])) {
			words_add(&names, job->arena, inventory->nodes[i]->name);
		}
	}
	return words_join(job->arena, names, ",");
}

static void lower_nodes_to_tasks(struct sbatch_job *job)
{
	struct job_resources *resources = &job->resources;
	const struct directive *nodes = job->part->given[OPT_NODES];

	resources->max_nodes = min64(resources->max_nodes, resources->tasks);
	if (resources->tasks >= resources->min_nodes) {
		return;
	}
	struct finding *finding = script_report(
		job->script, RULE_FEWER_NODES, nodes ? nodes : job->part->given[OPT_NODELIST],
		"%s cannot fill %s, so the job gets only %" PRId64 ".",
		format_counted(resources->tasks, "task").text,
		format_counted(resources->min_nodes, "node").text, resources->tasks);

	finding->fix = "Ask for at least as many tasks as nodes.";
	if (nodes && !job->req_nodes) {
		script_propose(job->script, finding, nodes,
			       arena_printf(job->arena, "%" PRId64, resources->tasks));
	}
	resources->min_nodes = resources->max_nodes = resources->tasks;
	job->req_nodes = job->req_nodes ? first_named_nodes(job, resources->tasks) : NULL;
}

/* Where the script gives no count of tasks, sbatch works one out from what it does give. */
static int64_t implied_tasks(struct sbatch_job *job)
{
	struct job_resources *resources = &job->resources;
	int64_t nodes = max64(resources->min_nodes, 1);
	bool fixed = resources->max_nodes <= resources->min_nodes;
	int64_t each = amount_multiply(max64(resources->sockets, 1),
				       amount_multiply(max64(resources->cores_per_socket, 1),
						       max64(resources->threads_per_core, 1)));

	if (!resources->tasks && resources->tasks_per_node && fixed) {
		resources->tasks = min64(nodes * resources->tasks_per_node, SBATCH_MAX);
	}
	if (resources->tasks) {
		lower_nodes_to_tasks(job);
		return resources->tasks;
	}
	if (!fixed || (!resources->min_nodes && !job->part->given[OPT_NODES] &&
		       !job->part->given[OPT_EXTRA_NODE_INFO])) {
		return 1;
	}
	if (resources->sockets || resources->cores_per_socket || resources->threads_per_core) {
		resources->tasks = min64(amount_multiply(nodes, each), SBATCH_MAX);
	}
	return max64(resources->tasks, nodes);
}

static void settle_counts(struct sbatch_job *job)
{
	struct job_resources *resources = &job->resources;
	int64_t tasks = implied_tasks(job);

	resources->cpus = resources->overcommits ? max64(resources->min_nodes, 1)
						 : tasks * resources->cpus_per_task;
	if (!resources->min_nodes && job->request->tasks && resources->tasks_per_node &&
	    slurm_does(job->facts, NODE_COUNT_IS_ALWAYS_SET)) {
		resources->min_nodes = divide_up(resources->tasks, resources->tasks_per_node);
	}
	slurm_add_gres(job);
	/* The controller goes on where sbatch left off. */
	if (!resources->tasks) {
		resources->tasks =
			min64(resources->min_nodes * resources->tasks_per_node, SBATCH_MAX);
	}
	if (resources->tasks > resources->cpus && !resources->overcommits) {
		resources->cpus = resources->tasks * max64(job->request->cpus_per_task, 1);
	}
	resources->cpus_per_node =
		max64(part_count(job->part, OPT_MINCPUS), resources->cpus_per_task);
	if (resources->tasks > 1 && !resources->overcommits) {
		resources->cpus_per_node =
			max64(resources->cpus_per_node,
			      resources->cpus_per_task * resources->tasks_per_node);
	}
	if (resources->gres_count && slurm_does(job->facts, CPUS_PER_GPU_RAISES_MIN_CPUS)) {
		int64_t of_gpus = resources_gpu_cpus(resources, max64(resources->min_nodes, 1));
		int64_t of_tasks =
			resources->overcommits ? 0 : resources->tasks * resources->cpus_per_task;

		resources->cpus = max64(max64(resources->cpus, of_tasks), of_gpus);
	}
	if (!job->request->tasks && resources->tasks_per_node &&
	    resources->max_nodes > resources->min_nodes &&
	    slurm_does(job->facts, TASKS_PER_NODE_FILL_A_RANGE)) {
		resources->tasks = 0;
	}
	resources->lists_node_counts =
		sbatch_lists_node_counts(text_or(part_text(job->part, OPT_NODES), ""));
	resources->one_node = resources->max_nodes == 1;
	resources->takes_max_nodes = resources->max_nodes && !job->part->given[OPT_USE_MIN_NODES];
}

static void refuse_array(const struct sbatch_job *job, struct overage overage, const char *message,
			 const char *fix)
{
	struct finding *finding = script_report(job->script, RULE_ARRAY_LIMIT,
						job->part->given[OPT_ARRAY], "%s", message);

	finding->fix = fix;
	finding->overage = overage;
}

static void check_array(struct sbatch_job *job)
{
	int64_t size = amount_parse(slurm_setting(job->facts, "MaxArraySize"));
	int64_t max_tasks = slurm_parameter(slurm_setting(job->facts, "SchedulerParameters"),
					    "max_array_tasks=");
	struct sbatch_array array;

	if (!job->request->array || !sbatch_array(job->request->array, &array)) {
		return;
	}
	int64_t highest = max64(array.last_index, array.longest_step);
	struct overage too_high = {RESOURCE_QUEUED, SCOPE_JOB, array.last_index + 1, size,
				   "the cluster's MaxArraySize"};

	job->array_tasks = array.tasks;
	if (job->script->part_count > 1) {
		slurm_conflict(job, job->part->given[OPT_ARRAY],
			       "A heterogeneous job cannot be an array.");
	} else if (size == 0) {
		refuse_array(job, too_high, "This cluster allows no arrays: its MaxArraySize is 0.",
			     "Submit a job for each task.");
	} else if (known(size) && highest >= size) {
		refuse_array(job, too_high,
			     arena_printf(job->arena,
					  "The array goes up to index %s, and this cluster's "
					  "MaxArraySize allows none above %s.",
					  format_count(highest).text, format_count(size - 1).text),
			     "Number the tasks from 0, and add the offset in the script.");
	} else if (known(max_tasks) && array.tasks > max_tasks) {
		refuse_array(job,
			     (struct overage){RESOURCE_QUEUED, SCOPE_GROUP, array.tasks, max_tasks,
					      "the cluster"},
			     arena_printf(job->arena,
					  "The array has %s, and this cluster allows %s.",
					  format_counted(array.tasks, "task").text,
					  format_count(max_tasks).text),
			     "Submit the array in smaller pieces.");
	}
}

static bool refuses_empty(const struct facts *facts, enum option_id id)
{
	if (id == OPT_ACCOUNT) {
		return facts->settings && facts->settings->enforces_accounts;
	}
	if (id == OPT_QOS) {
		return slurm_setting_has(facts, "AccountingStorageEnforce", "qos");
	}
	return slurm_does(facts,
			  id == OPT_GRES ? EMPTY_GRES_IS_REFUSED : EMPTY_PARTITION_IS_REFUSED);
}

/* A template's variable that was never set leaves an empty name, which may not be the default. */
static void check_empty_names(const struct sbatch_job *job)
{
	static const enum option_id ids[] = {OPT_PARTITION, OPT_ACCOUNT, OPT_QOS, OPT_GRES};

	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		const struct directive *given = job->part->given[ids[i]];

		if (!given || part_text(job->part, ids[i]) || given->part != job->part->index) {
			continue;
		}
		struct finding *finding = script_report(
			job->script,
			refuses_empty(job->facts, ids[i]) ? RULE_BAD_VALUE : RULE_MISREAD_DIRECTIVE,
			given, "--%s is given an empty name.", given->option->name);

		script_propose(job->script, finding, given, NULL);
		finding->edits_lose = false;
		job->script->report->result.needs_dry_run = true;
	}
}

static void check_nice(const struct sbatch_job *job)
{
	const struct directive *nice = job->part->given[OPT_NICE];

	if (nice && text_after(text_or(nice->value, ""), "-") && job->facts->user->uid != 0) {
		script_propose(job->script,
			       script_report(job->script, RULE_BAD_VALUE, nice,
					     "Only an administrator may give a negative --nice."),
			       nice, NULL);
	}
}

struct sbatch_job slurm_job_of(const struct script *script, const struct part *part)
{
	const struct request *request = &part->request;
	const char *disk = part_text(part, OPT_TMP), *min = part_text(part, OPT_TIME_MIN);
	struct sbatch_job job = {
		.script = script,
		.facts = script->input->facts,
		.part = part,
		.request = request,
		.arena = script->arena,
		.array_tasks = 1,
		.min_wall_s = min ? sbatch_time_s(min) : 0,
		.resources =
			{
				.min_nodes = request->nodes,
				.max_nodes = max64(request->nodes, request->max_nodes),
				.tasks = request->tasks,
				.tasks_per_node = request->tasks_per_node,
				.cpus_per_task = max64(request->cpus_per_task, 1),
				.cpus_per_gpu = part_count(part, OPT_CPUS_PER_GPU),
				.disk_bytes = disk ? sbatch_bytes(disk) : 0,
				.whole_nodes = request->whole_nodes,
				.overcommits = part->given[OPT_OVERCOMMIT],
			},
	};

	check_memory_options(&job);
	read_shape(&job);
	slurm_check_hosts(&job);
	settle_counts(&job);
	check_array(&job);
	check_empty_names(&job);
	check_nice(&job);
	if (request->wall_s && job.min_wall_s > request->wall_s) {
		slurm_conflict(&job, part->given[OPT_TIME_MIN],
			       "--time-min is longer than --time.");
	}
	return job;
}
