/* What sbatch refuses of options that are each valid (validate_options_salloc_sbatch_srun). */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/sbatch/request.h"
#include "adapter/slurm/sbatch/script.h"
#include "base/text.h"

/* One part of a script. */
struct component {
	const struct script *script;
	size_t part;
};

static const struct directive *find(struct component in, enum option_id id)
{
	const struct directive *directive = script_find(in.script, in.part, OPTION(id));

	return directive && !directive->refused ? directive : NULL;
}

/* An environment variable is ignored if it conflicts with an option. */
static const struct directive *find_own(struct component in, enum option_id id)
{
	const struct directive *directive = find(in, id);

	return directive && directive->origin != FROM_VARIABLE ? directive : NULL;
}

/* An older release takes what a newer one refuses, so the release has to be known. */
static bool is_since(struct component in, int release)
{
	const struct facts *facts = in.script->input->facts;

	return facts->settings && facts->settings->version && slurm_since(facts, release);
}

/* The fix is to leave DIRECTIVE out. */
static void refuse(struct component in, const struct directive *directive, const char *message)
{
	if (directive->part == in.part) {
		script_propose(in.script,
			       script_report(in.script, RULE_CONFLICT, directive, "%s", message),
			       directive, NULL);
	}
}

static void refuse_pair(struct component in, const struct directive *dropped, const char *kept)
{
	refuse(in, dropped,
	       arena_printf(in.script->arena, "--%s and --%s cannot be used together.",
			    dropped->option->name, kept));
}

static bool lists_gpus(const struct directive *gres, struct arena *arena)
{
	struct words items = words_split(arena, gres ? gres->value : NULL, ",");
	struct sbatch_gres item;

	for (size_t i = 0; i < items.count; i++) {
		if (sbatch_gres(items.items[i], NULL, &item, arena) &&
		    text_equal(item.name, RESOURCE_GPU)) {
			return true;
		}
	}
	return false;
}

static void check_pairs(struct component in)
{
	static const struct {
		enum option_id dropped, kept;
		int since;
	} pairs[] = {
		{OPT_OVERSUBSCRIBE, OPT_EXCLUSIVE, 2302},
		{OPT_NTASKS_PER_GPU, OPT_TRES_PER_TASK, 2302},
		{OPT_THREAD_SPEC, OPT_CORE_SPEC, 0},
	};
	const struct directive *gpus = find(in, OPT_GPUS_PER_NODE);
	const struct directive *tasks = find(in, OPT_NTASKS_PER_CORE);
	const struct directive *threads = find(in, OPT_THREADS_PER_CORE);

	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		const struct directive *dropped = find_own(in, pairs[i].dropped);

		if (dropped && find_own(in, pairs[i].kept) && is_since(in, pairs[i].since)) {
			refuse_pair(in, dropped, OPTION(pairs[i].kept)->name);
		}
	}
	if (gpus && lists_gpus(find(in, OPT_GRES), in.script->arena) && is_since(in, 2605)) {
		refuse_pair(in, gpus, "gres=gpu");
	}
	if (tasks && threads && sbatch_count(tasks->value) > sbatch_count(threads->value) &&
	    is_since(in, 2302)) {
		refuse(in, tasks, "--ntasks-per-core cannot be more than --threads-per-core.");
	}
}

static void check_tres_per_task(struct component in)
{
	const struct directive *list = find_own(in, OPT_TRES_PER_TASK);
	const struct directive *cpus = find_own(in, OPT_CPUS_PER_TASK);
	const struct directive *gpus = find_own(in, OPT_GPUS_PER_TASK);
	struct tres_per_task tres = tres_per_task_read(list ? list->value : NULL, in.script->arena);

	if (tres.cpus && cpus) {
		refuse_pair(in, cpus, "tres-per-task=cpu");
	}
	if (tres.gpus && gpus) {
		refuse_pair(in, gpus, "tres-per-task=gres/gpu");
		/* 26.05 takes both if they are of two types. */
		in.script->report->result.needs_dry_run = true;
		in.script->report->price_unknown = true;
	}
}

/* Before 26.05 it is the controller that refuses this, and only with blocks. */
static void check_segment(struct component in)
{
	const struct directive *segment = find(in, OPT_SEGMENT), *nodes = find(in, OPT_NODES);
	int64_t size = segment ? sbatch_count(segment->value) : 0, minimum, maximum;

	if (size && nodes && sbatch_nodes(nodes->value, &minimum, &maximum) && is_since(in, 2605)) {
		int64_t count = sbatch_lists_node_counts(nodes->value) ? maximum : minimum;

		if (count > size && count % size) {
			refuse(in, segment,
			       arena_printf(in.script->arena,
					    "%s cannot be divided into segments of %s.",
					    format_counted(count, "node").text, segment->value));
		}
	}
}

static bool controller_lacks(struct component in, const char *parameter)
{
	const struct facts *facts = in.script->input->facts;

	return is_since(in, 0) && !slurm_setting_has(facts, "SlurmctldParameters", parameter);
}

static void check_controller(struct component in)
{
	const struct script *script = in.script;
	const struct directive *ports = find(in, OPT_RESV_PORTS), *requeue = find(in, OPT_REQUEUE);

	if (ports && !find(in, OPT_STEPMGR) && controller_lacks(in, "enable_stepmgr")) {
		refuse(in, ports, "On this cluster --resv-ports needs --stepmgr.");
	}
	if (requeue && requeue->value && requeue->part == in.part &&
	    controller_lacks(in, "enable_expedited_requeue")) {
		struct finding *finding =
			script_report(script, RULE_BAD_VALUE, requeue,
				      "This cluster does not allow --requeue=expedite.");

		finding->edits = script_change(script, requeue, requeue->option, NULL);
		finding->fix = "Write --requeue alone.";
	}
}

void script_check_conflicts(const struct script *script)
{
	for (struct component in = {script, 0}; in.part < script->part_count; in.part++) {
		check_pairs(in);
		check_tres_per_task(in);
		check_segment(in);
		check_controller(in);
	}
}
