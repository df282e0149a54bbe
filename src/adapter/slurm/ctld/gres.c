/* Every way to ask for GPUs and other generic resources, and how they must agree. */
#include "adapter/slurm/ctld/job.h"
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/sbatch/launch.h"
#include "base/text.h"

#include <inttypes.h>

static struct gres_request *find_or_add_gres(struct sbatch_job *job,
					     const struct sbatch_gres *parsed)
{
	struct job_resources *resources = &job->resources;

	for (size_t i = 0; i < resources->gres_count; i++) {
		struct gres_request *gres = &resources->gres[i];

		if (text_equal(gres->name, parsed->name) &&
		    (!gres->type || !parsed->type || text_equal(gres->type, parsed->type))) {
			gres->type = text_or(gres->type, parsed->type);
			return gres;
		}
	}
	if (resources->gres_count == MAX_JOB_GRES) {
		report_unreadable(job->script->report, "so many kinds of generic resource");
		return NULL;
	}
	resources->gres[resources->gres_count] =
		(struct gres_request){.name = parsed->name, .type = parsed->type};
	return &resources->gres[resources->gres_count++];
}

static void add_gres(struct sbatch_job *job, enum option_id id, const struct sbatch_gres *parsed)
{
	struct gres_request *gres = find_or_add_gres(job, parsed);
	int64_t count = min64(parsed->count, INT64_C(1) << 50);

	if (!gres) {
		return;
	}
	if (id == OPT_GPUS) {
		gres->per_job = min64(count, SBATCH_MAX);
	} else if (id == OPT_GPUS_PER_TASK || id == OPT_TRES_PER_TASK) {
		gres->per_task = min64(count, SBATCH_MAX);
	} else {
		gres->per_node = amount_multiply(
			count, id == OPT_GPUS_PER_SOCKET ? max64(job->resources.sockets, 1) : 1);
		gres->from_one_gpu = gres_is_shared(gres->name) &&
				     !slurm_setting_has(job->facts, "SelectTypeParameters",
							"MULTIPLE_SHARING_GRES_PJ");
	}
}

static void add_option(struct sbatch_job *job, enum option_id id)
{
	struct words items = words_split(job->arena, part_text(job->part, id), ",");
	struct sbatch_gres *parsed = arena_alloc(job->arena, items.count * sizeof *parsed);
	bool typed = false, untyped = false;

	for (size_t i = 0; i < items.count; i++) {
		sbatch_gres(items.items[i], id == OPT_GRES ? NULL : RESOURCE_GPU, &parsed[i],
			    job->arena);
		typed |= text_equal(parsed[i].name, RESOURCE_GPU) && parsed[i].type;
		untyped |= text_equal(parsed[i].name, RESOURCE_GPU) && !parsed[i].type;
	}
	if (typed && untyped) {
		script_report(job->script, RULE_CONFLICT, job->part->given[id],
			      "GPUs cannot be asked for both with a type and without one.")
			->fix = "Keep one of the two.";
	}
	for (size_t i = 0; i < items.count; i++) {
		if (parsed[i].count && !text_equal_nocase(parsed[i].name, "none")) {
			add_gres(job, id, &parsed[i]);
		}
	}
}

/* Blames FIRST, or else SECOND, or else whichever option asks for GPUs. */
static void disagree(struct sbatch_job *job, enum option_id first, enum option_id second,
		     const char *message)
{
	const struct directive *const *given = job->part->given;
	const struct directive *blamed = given[first] ? given[first] : given[second];

	if (!blamed) {
		blamed = job->part->holds[FIELD_GPUS];
	}
	slurm_conflict(job, blamed ? blamed : given[OPT_TRES_PER_TASK], "%s", message);
	job->malformed = true;
}

static void settle_nodes(struct sbatch_job *job, const struct gres_request *gres)
{
	struct job_resources *resources = &job->resources;
	int64_t nodes = gres->per_job / gres->per_node;

	if (gres->per_job % gres->per_node || nodes < resources->min_nodes ||
	    (resources->max_nodes && nodes > resources->max_nodes)) {
		disagree(job, OPT_GPUS, OPT_GPUS_PER_TASK,
			 arena_printf(job->arena,
				      "%" PRId64 " GPUs in total cannot be %" PRId64
				      " on each of the job's nodes.",
				      gres->per_job, gres->per_node));
	} else {
		resources->min_nodes = resources->max_nodes = nodes;
	}
}

static void settle_tasks(struct sbatch_job *job, struct gres_request *gres)
{
	struct job_resources *resources = &job->resources;
	int64_t tasks = gres->per_job / gres->per_task, each = gres->per_node / gres->per_task;

	if (!resources->tasks && resources->min_nodes &&
	    resources->min_nodes == resources->max_nodes && !job->request->cpus_per_task) {
		resources->tasks = resources->min_nodes;
	}
	if (gres->per_job % gres->per_task ||
	    (tasks && resources->tasks && tasks != resources->tasks) ||
	    gres->per_node % gres->per_task ||
	    (each && resources->tasks_per_node && each != resources->tasks_per_node)) {
		disagree(job, OPT_GPUS_PER_TASK, OPT_GPUS,
			 "--gpus-per-task does not agree with the other counts of GPUs and tasks.");
	} else if (!tasks && !resources->tasks) {
		const struct directive *given = job->part->given[OPT_GPUS_PER_TASK]
							? job->part->given[OPT_GPUS_PER_TASK]
							: job->part->given[OPT_TRES_PER_TASK];
		struct finding *finding =
			script_report(job->script, RULE_CONFLICT, given,
				      "--%s needs --ntasks, to say how many tasks there are.",
				      given->option->name);
		const char *count = arena_printf(job->arena, "%" PRId64,
						 max64(resources->min_nodes, 1) *
							 max64(resources->tasks_per_node, 1));

		finding->edits =
			script_set(job->script, job->part->index, NULL, OPTION(OPT_NTASKS), count);
		report_advise(job->script->report, finding, "Add --ntasks=%s.", count);
		job->malformed = true;
	} else {
		resources->tasks = max64(resources->tasks, tasks);
		resources->tasks_per_node = max64(resources->tasks_per_node, each);
		gres->per_job = resources->tasks * gres->per_task;
		if (resources->cpus_per_gpu && text_equal(gres->name, RESOURCE_GPU) &&
		    !(gres->type && slurm_does(job->facts, TYPED_GPUS_FOLLOW_CPUS))) {
			resources->cpus_per_task =
				min64(resources->cpus_per_gpu * gres->per_task, SBATCH_MAX);
		}
	}
}

static void settle_gres(struct sbatch_job *job, struct gres_request *gres)
{
	struct job_resources *resources = &job->resources;

	if (gres->per_job && gres->per_node) {
		settle_nodes(job, gres);
	}
	if (gres->per_task && !job->malformed) {
		settle_tasks(job, gres);
	}
	if (!gres->per_job || job->malformed) {
		return;
	}
	resources->max_nodes = min64(resources->max_nodes, gres->per_job);
	if (gres->per_job < resources->min_nodes) {
		disagree(job, OPT_NODES, OPT_NODELIST,
			 arena_printf(job->arena,
				      "Each node needs a GPU, and the job asks for %s on %s.",
				      format_counted(gres->per_job, "GPU").text,
				      format_counted(resources->min_nodes, "node").text));
	}
}

static void settle_tasks_per_gpu(struct sbatch_job *job)
{
	const struct part *part = job->part;
	struct job_resources *resources = &job->resources;
	int64_t each = part_count(part, OPT_NTASKS_PER_GPU);
	int64_t gpus = resources_gpus(resources, max64(resources->min_nodes, 1));

	if (part->given[OPT_GPUS_PER_TASK] || part->given[OPT_GPUS_PER_SOCKET] ||
	    part->given[OPT_NTASKS_PER_NODE]) {
		disagree(job, OPT_NTASKS_PER_GPU, OPT_NTASKS_PER_GPU,
			 "--ntasks-per-gpu cannot be used with --gpus-per-task, --gpus-per-socket "
			 "or --ntasks-per-node.");
		return;
	}
	if (!resources->tasks && resources->min_nodes == resources->max_nodes) {
		resources->tasks = min64(resources->min_nodes * each, SBATCH_MAX);
	}
	if (gpus) {
		resources->tasks = min64(amount_multiply(gpus, each), SBATCH_MAX);
	} else if (!resources->tasks || resources->tasks % each) {
		disagree(job, OPT_NTASKS_PER_GPU, OPT_NTASKS_PER_GPU,
			 "--ntasks-per-gpu needs a count of GPUs, or of tasks that it divides.");
	} else if (resources->gres_count < MAX_JOB_GRES) {
		resources->gres[resources->gres_count++] =
			(struct gres_request){RESOURCE_GPU, .per_job = resources->tasks / each};
	}
}

static void report_idle_cpus_per_gpu(struct sbatch_job *job)
{
	job->resources.cpus_per_gpu = 0;
	if (slurm_does(job->facts, CPUS_PER_GPU_NEEDS_GPUS)) {
		disagree(job, OPT_CPUS_PER_GPU, OPT_CPUS_PER_GPU,
			 "--cpus-per-gpu is given, but the job asks for no GPU.");
		return;
	}
	script_report(job->script, RULE_NO_GPU, job->part->given[OPT_CPUS_PER_GPU],
		      "--cpus-per-gpu limits the job to GPU nodes, but it asks for no GPU and "
		      "would get none.")
		->fix = "Add --gres=gpu:1, or use --cpus-per-task.";
}

static void check_companions(struct sbatch_job *job)
{
	const struct part *part = job->part;
	static const enum option_id by_gpu[] = {OPT_GPUS, OPT_GPUS_PER_TASK, OPT_GPUS_PER_SOCKET,
						OPT_CPUS_PER_GPU, OPT_MEM_PER_GPU};
	bool has_gpus = FIND_BY(job->resources.gres, job->resources.gres_count, name, RESOURCE_GPU);

	for (size_t i = 0; i < COUNT_OF(by_gpu); i++) {
		if (part->given[by_gpu[i]] && !slurm_takes_gpu_total(job->facts)) {
			slurm_conflict(job, part->given[by_gpu[i]],
				       "This cluster takes GPUs only as --gres, and refuses --%s.",
				       OPTION(by_gpu[i])->name);
		}
	}
	if (part->given[OPT_GPUS_PER_SOCKET] && !job->resources.sockets) {
		disagree(job, OPT_GPUS_PER_SOCKET, OPT_GPUS_PER_SOCKET,
			 "--gpus-per-socket needs --sockets-per-node.");
	}
	if (part->given[OPT_CPUS_PER_GPU] && part->given[OPT_CPUS_PER_TASK]) {
		disagree(job, OPT_CPUS_PER_GPU, OPT_CPUS_PER_GPU,
			 "--cpus-per-gpu and --cpus-per-task cannot be used together.");
	}
	if (job->request->memory.per == MEMORY_PER_GPU && !has_gpus) {
		disagree(job, OPT_MEM_PER_GPU, OPT_MEM_PER_GPU,
			 "--mem-per-gpu is given, but the job asks for no GPU.");
	}
	if (part->given[OPT_CPUS_PER_GPU] && !has_gpus) {
		report_idle_cpus_per_gpu(job);
	}
	for (size_t i = 0; has_gpus && i < job->resources.gres_count; i++) {
		if (gres_is_shared(job->resources.gres[i].name)) {
			script_report(job->script, RULE_CONFLICT,
				      part->given[OPT_GRES] ? part->given[OPT_GRES]
							    : part->holds[FIELD_GPUS],
				      "A job cannot have both whole GPUs and a %s of one.",
				      job->resources.gres[i].name)
				->fix = "Keep one of the two.";
			job->malformed = true;
		}
	}
}

/* What --tres-per-task lists other than CPUs, GPUs and licences. */
static void add_gres_per_task(struct sbatch_job *job)
{
	struct words items = words_split(job->arena, job->part->gres_per_task, ",");

	for (size_t i = 0; i < items.count; i++) {
		struct sbatch_gres parsed;

		sbatch_gres(items.items[i], NULL, &parsed, job->arena);
		if (parsed.count) {
			add_gres(job, OPT_TRES_PER_TASK, &parsed);
		}
	}
}

void slurm_add_gres(struct sbatch_job *job)
{
	static const enum option_id options[] = {OPT_GPUS, OPT_GPUS_PER_SOCKET, OPT_GPUS_PER_NODE,
						 OPT_GRES, OPT_GPUS_PER_TASK};

	for (size_t i = 0; i < COUNT_OF(options); i++) {
		add_option(job, options[i]);
	}
	add_gres_per_task(job);
	if (job->part->given[OPT_NTASKS_PER_GPU]) {
		settle_tasks_per_gpu(job);
	}
	check_companions(job);
	for (size_t i = 0; i < job->resources.gres_count && !job->malformed; i++) {
		settle_gres(job, &job->resources.gres[i]);
	}
}
