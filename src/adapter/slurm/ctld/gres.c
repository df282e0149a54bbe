/* Every way to ask for GPUs and other generic resources, and how they must agree. */
#include "adapter/slurm/ctld/job.h"
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/launch.h"
#include "base/text.h"

#include <inttypes.h>

static struct gres_request *enter_device(struct sbatch_job *job, const struct sbatch_gres *gres)
{
	struct demand *demand = &job->demand;

	for (size_t i = 0; i < demand->gres_count; i++) {
		struct gres_request *device = &demand->devices[i];

		if (text_equal(device->name, gres->name) &&
		    (!device->type || !gres->type || text_equal(device->type, gres->type))) {
			device->type = text_or(device->type, gres->type);
			return device;
		}
	}
	if (demand->gres_count == MAX_DEVICES) {
		report_unreadable(job->script->report, "so many kinds of generic resource");
		return NULL;
	}
	demand->devices[demand->gres_count] =
		(struct gres_request){.name = gres->name, .type = gres->type};
	return &demand->devices[demand->gres_count++];
}

static void check_mixed_types(struct sbatch_job *job, enum option_id id, struct words items)
{
	bool typed = false, untyped = false;

	for (size_t i = 0; i < items.count; i++) {
		struct sbatch_gres gres;

		sbatch_gres(items.items[i], id == OPT_GRES ? NULL : RESOURCE_GPU, &gres,
			    job->arena);
		typed = typed || (text_equal(gres.name, RESOURCE_GPU) && gres.type);
		untyped = untyped || (text_equal(gres.name, RESOURCE_GPU) && !gres.type);
	}
	if (typed && untyped) {
		script_report(job->script, RULE_CONFLICT, job->part->given[id],
			      "GPUs cannot be asked for both with a type and without one.")
			->fix = "Keep one of the two.";
	}
}

static void add_option(struct sbatch_job *job, enum option_id id)
{
	struct words items = words_split(job->arena, part_text(job->part, id), ",");

	check_mixed_types(job, id, items);
	for (size_t i = 0; i < items.count; i++) {
		struct sbatch_gres gres;

		sbatch_gres(items.items[i], id == OPT_GRES ? NULL : RESOURCE_GPU, &gres,
			    job->arena);
		if (!gres.count || text_equal_nocase(gres.name, "none")) {
			continue;
		}
		struct gres_request *device = enter_device(job, &gres);
		int64_t count = min64(gres.count, INT64_C(1) << 50);

		if (!device) {
			continue;
		}
		if (id == OPT_GPUS || id == OPT_GPUS_PER_TASK) {
			*(id == OPT_GPUS ? &device->per_job : &device->per_task) =
				min64(count, SBATCH_MAX);
		} else {
			device->per_node =
				id == OPT_GPUS_PER_SOCKET
					? amount_multiply(count, max64(job->demand.sockets, 1))
					: count;
			device->from_one_gpu =
				device_shares_gpus(device->name) &&
				!slurm_setting_has(job->facts, "SelectTypeParameters",
						   "MULTIPLE_SHARING_GRES_PJ");
		}
	}
}

/* The directive for GPUs to blame and leave out: the first of IDS that is there. */
static void disagree(struct sbatch_job *job, enum option_id first, enum option_id second,
		     const char *message)
{
	const struct directive *const *given = job->part->given;
	const struct directive *blamed = given[first] ? given[first] : given[second];

	blamed = blamed ? blamed : job->part->holds[FIELD_GPUS];
	slurm_conflict(job, blamed ? blamed : given[OPT_TRES_PER_TASK], message);
	job->malformed = true;
}

static void settle_nodes(struct sbatch_job *job, const struct gres_request *device)
{
	struct demand *demand = &job->demand;
	int64_t nodes = device->per_node ? device->per_job / device->per_node : 0;

	if (device->per_node && (device->per_job % device->per_node || nodes < demand->min_nodes ||
				 (demand->max_nodes && nodes > demand->max_nodes))) {
		disagree(job, OPT_GPUS, OPT_GPUS_PER_TASK,
			 arena_printf(job->arena,
				      "%" PRId64 " GPUs in all cannot be %" PRId64
				      " on each of the job's nodes.",
				      device->per_job, device->per_node));
	} else if (device->per_node) {
		demand->min_nodes = demand->max_nodes = nodes;
	}
}

static void settle_tasks(struct sbatch_job *job, struct gres_request *device)
{
	struct demand *demand = &job->demand;
	int64_t tasks = device->per_job / device->per_task,
		each = device->per_node / device->per_task;

	if (!demand->tasks && demand->min_nodes && demand->min_nodes == demand->max_nodes &&
	    !job->request->cpus_per_task) {
		demand->tasks = demand->min_nodes;
	}
	if (device->per_job % device->per_task ||
	    (tasks && demand->tasks && tasks != demand->tasks) ||
	    device->per_node % device->per_task ||
	    (each && demand->tasks_per_node && each != demand->tasks_per_node)) {
		disagree(job, OPT_GPUS_PER_TASK, OPT_GPUS,
			 "--gpus-per-task does not agree with the other counts of GPUs and tasks.");
	} else if (!tasks && !demand->tasks) {
		const struct directive *given = job->part->given[OPT_GPUS_PER_TASK]
							? job->part->given[OPT_GPUS_PER_TASK]
							: job->part->given[OPT_TRES_PER_TASK];
		struct finding *finding =
			script_report(job->script, RULE_CONFLICT, given,
				      "--%s needs --ntasks, to say how many tasks there are.",
				      given->option->name);
		const char *count = arena_printf(job->arena, "%" PRId64,
						 max64(demand->min_nodes, 1) *
							 max64(demand->tasks_per_node, 1));

		finding->edits =
			script_set(job->script, job->part->index, NULL, OPTION(OPT_NTASKS), count);
		report_advise(job->script->report, finding, "Add --ntasks=%s.", count);
		job->malformed = true;
	} else {
		demand->tasks = max64(demand->tasks, tasks);
		demand->tasks_per_node = max64(demand->tasks_per_node, each);
		device->per_job = demand->tasks * device->per_task;
		if (demand->cpus_per_gpu && text_equal(device->name, RESOURCE_GPU) &&
		    !(device->type && slurm_does(job->facts, TYPED_GPUS_FOLLOW_CPUS))) {
			demand->cpus_per_task =
				min64(demand->cpus_per_gpu * device->per_task, SBATCH_MAX);
		}
	}
}

static void settle_device(struct sbatch_job *job, struct gres_request *device)
{
	struct demand *demand = &job->demand;

	if (device->per_job) {
		settle_nodes(job, device);
	}
	if (device->per_task && !job->malformed) {
		settle_tasks(job, device);
	}
	if (!device->per_job || job->malformed) {
		return;
	}
	demand->max_nodes = min64(demand->max_nodes, device->per_job);
	if (device->per_job < demand->min_nodes) {
		disagree(job, OPT_NODES, OPT_NODELIST,
			 arena_printf(job->arena,
				      "Each node needs a GPU, and the job asks for %s on %s.",
				      format_counted(device->per_job, "GPU").text,
				      format_counted(demand->min_nodes, "node").text));
	}
}

static void settle_tasks_per_gpu(struct sbatch_job *job)
{
	const struct part *part = job->part;
	struct demand *demand = &job->demand;
	int64_t each = part_count(part, OPT_NTASKS_PER_GPU);
	int64_t gpus = demand_gpus(demand, max64(demand->min_nodes, 1));

	if (part->given[OPT_GPUS_PER_TASK] || part->given[OPT_GPUS_PER_SOCKET] ||
	    part->given[OPT_NTASKS_PER_NODE]) {
		disagree(job, OPT_NTASKS_PER_GPU, OPT_NTASKS_PER_GPU,
			 "--ntasks-per-gpu cannot be used with --gpus-per-task, --gpus-per-socket "
			 "or --ntasks-per-node.");
		return;
	}
	if (!demand->tasks && demand->min_nodes == demand->max_nodes) {
		demand->tasks = min64(demand->min_nodes * each, SBATCH_MAX);
	}
	if (gpus) {
		demand->tasks = min64(amount_multiply(gpus, each), SBATCH_MAX);
	} else if (!demand->tasks || demand->tasks % each) {
		disagree(job, OPT_NTASKS_PER_GPU, OPT_NTASKS_PER_GPU,
			 "--ntasks-per-gpu needs a count of GPUs, or of tasks that it divides.");
	} else if (demand->gres_count < MAX_DEVICES) {
		demand->devices[demand->gres_count++] =
			(struct gres_request){RESOURCE_GPU, .per_job = demand->tasks / each};
	}
}

static void report_idle_cpus_per_gpu(struct sbatch_job *job)
{
	job->demand.cpus_per_gpu = 0;
	if (slurm_does(job->facts, CPUS_PER_GPU_NEEDS_GPUS)) {
		disagree(job, OPT_CPUS_PER_GPU, OPT_CPUS_PER_GPU,
			 "--cpus-per-gpu is given, but the job asks for no GPU.");
		return;
	}
	script_report(job->script, RULE_NO_GPU, job->part->given[OPT_CPUS_PER_GPU],
		      "--cpus-per-gpu confines the job to GPU nodes, but it asks for no GPU and "
		      "would get none.")
		->fix = "Add --gres=gpu:1, or use --cpus-per-task.";
}

static void check_companions(struct sbatch_job *job)
{
	const struct part *part = job->part;
	static const enum option_id by_gpu[] = {OPT_GPUS, OPT_GPUS_PER_TASK, OPT_GPUS_PER_SOCKET,
						OPT_CPUS_PER_GPU, OPT_MEM_PER_GPU};
	bool has_gpus = false;

	for (size_t i = 0; i < job->demand.gres_count; i++) {
		has_gpus = has_gpus || text_equal(job->demand.devices[i].name, RESOURCE_GPU);
	}

	for (size_t i = 0; i < COUNT_OF(by_gpu); i++) {
		if (part->given[by_gpu[i]] && !slurm_takes_gpu_total(job->facts)) {
			slurm_conflict(
				job, part->given[by_gpu[i]],
				arena_printf(
					job->arena,
					"This cluster takes GPUs only as --gres, and refuses --%s.",
					OPTION(by_gpu[i])->name));
		}
	}
	if (part->given[OPT_GPUS_PER_SOCKET] && !job->demand.sockets) {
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
	for (size_t i = 0; has_gpus && i < job->demand.gres_count; i++) {
		if (device_shares_gpus(job->demand.devices[i].name)) {
			script_report(job->script, RULE_CONFLICT,
				      part->given[OPT_GRES] ? part->given[OPT_GRES]
							    : part->holds[FIELD_GPUS],
				      "A job cannot have both whole GPUs and a %s of one.",
				      job->demand.devices[i].name)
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
		struct sbatch_gres gres;

		sbatch_gres(items.items[i], NULL, &gres, job->arena);
		struct gres_request *device = gres.count ? enter_device(job, &gres) : NULL;

		if (device) {
			device->per_task = min64(gres.count, SBATCH_MAX);
		}
	}
}

void slurm_add_gres(struct sbatch_job *job)
{
	static const enum option_id ways[] = {OPT_GPUS, OPT_GPUS_PER_SOCKET, OPT_GPUS_PER_NODE,
					      OPT_GRES, OPT_GPUS_PER_TASK};

	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		add_option(job, ways[i]);
	}
	add_gres_per_task(job);
	if (job->part->given[OPT_NTASKS_PER_GPU]) {
		settle_tasks_per_gpu(job);
	}
	check_companions(job);
	for (size_t i = 0; i < job->demand.gres_count && !job->malformed; i++) {
		settle_device(job, &job->demand.devices[i]);
	}
}
