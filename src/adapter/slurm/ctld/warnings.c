/* What the author of a job that runs should know of what it is given. */
#include "adapter/slurm/ctld/job_test.h"
#include "base/text.h"
#include "check/preemption.h"

static void warn_of_no_gpu(struct job_test *test)
{
	const struct request *request = test->in.job->request;
	const struct inventory *inventory = test->in.job->facts->inventory;
	bool has_plain_nodes = false, queue_has_plain_nodes = false;

	if (allocation_amount(&test->given, RESOURCE_GPU) || test->resources.gres_count) {
		return;
	}
	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (!kind->gpu_count && test->candidates.set_of_kind[i]) {
			return;
		}
		has_plain_nodes = has_plain_nodes || !kind->gpu_count;
		queue_has_plain_nodes = queue_has_plain_nodes ||
					(!kind->gpu_count &&
					 words_contain(kind->queues, test->in.assoc.queue->name));
	}
	if (!has_plain_nodes || (queue_has_plain_nodes && !request->features)) {
		return;
	}
	struct finding *finding =
		report_add(&test->report, RULE_NO_GPU, FIELD_GPUS,
			   "%s %s %s GPU nodes, but the job asks for no GPU and would get none.",
			   queue_has_plain_nodes ? "The constraint" : "Partition",
			   queue_has_plain_nodes ? request->features : test->in.assoc.queue->name,
			   queue_has_plain_nodes ? "chooses" : "is made of");

	finding->line = request->lines[queue_has_plain_nodes ? FIELD_FEATURES : FIELD_QUEUE];
	finding->fix = "Add --gres=gpu:1, or run it on nodes without GPUs.";
}

static void warn_of_added_cpus(struct job_test *test)
{
	const struct allocation *given = &test->given;
	const struct job_resources *own = &test->in.job->resources;
	const struct queue *queue = test->in.assoc.queue;
	int64_t asked = max64(own->cpus, amount_multiply(given->nodes, own->cpus_per_node));
	int64_t raised = max64(test->resources.cpus,
			       amount_multiply(given->nodes, test->resources.cpus_per_node));

	if (!test->adds_cpus || test->resources.whole_nodes ||
	    min64(given->cpus, raised) <= asked) {
		return;
	}
	struct finding *finding = report_add(
		&test->report, RULE_CPUS_FOR_MEMORY, FIELD_MEMORY,
		"Partition %s allows %s for each CPU, so Slurm gives the job %s instead of %s, and "
		"charges for them.",
		queue->name,
		resource_phrase(RESOURCE_MEMORY,
				slurm_max_memory(test->in.job->facts, test->in.assoc.queue).bytes)
			.text,
		format_counted(given->cpus, "CPU").text, format_count(asked).text);

	finding->fix = "Ask for less memory, or ask for those CPUs and use them.";
	finding->brief = arena_printf(test->in.job->arena, "takes %s",
				      format_counted(given->cpus, "CPU").text);
}

/*
 * Whether --signal reaches a job that is preempted; true where that is not known. It takes a grace
 * time or send_user_signal (slurm_job_preempt, 22.05 to 26.05). SIGTERM comes in any case.
 */
static bool signal_is_sent(const struct job_test *test, const char *option)
{
	const struct facts *facts = test->in.job->facts;
	struct words parts = words_split(test->in.job->arena, option, ":@");

	return words_contain_nocase(parts, "TERM") || words_contain_nocase(parts, "SIGTERM") ||
	       text_after(option, "15@") || text_contains_nocase(option, ":15@") ||
	       slurm_setting_has(facts, "PreemptParameters", "send_user_signal") ||
	       slurm_setting_has(facts, "SlurmctldParameters", "preempt_send_user_signal") ||
	       !text_contains_nocase(slurm_setting(facts, "PreemptType"), "partition_prio") ||
	       amount_parse(native_get(test->in.assoc.queue->native, "GraceTime")) != 0;
}

static void warn_of_preemption(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	const char *signal = part_text(job->part, OPT_SIGNAL);
	bool declines_requeue = job->part->given[OPT_NO_REQUEUE];
	/* That works even where preemption cancels, while the job is completing. */
	bool requeues_itself = signal && signal_is_sent(test, signal) &&
			       text_contains_nocase(job->request->body, "scontrol requeue");
	const struct preemption_risk risk = {
		.place = arena_printf(job->arena, "partition %s%s%s", test->in.assoc.queue->name,
				      test->in.assoc.qos ? " under QOS " : "",
				      test->in.assoc.qos ? test->in.assoc.qos->name : ""),
		.mode = slurm_preemption(&test->in.assoc),
		.requeue_option = "--requeue",
		.asks_requeue = job->request->requeue && !requeues_itself,
		.is_requeued = !declines_requeue &&
			       !text_equal(slurm_setting(job->facts, "JobRequeue"), "0"),
		.gets_signal = signal && signal_is_sent(test, signal),
	};
	struct finding *finding = preemption_warn(&test->report, &risk);

	test->report.result.preemptible = risk.mode != PREEMPT_NEVER;
	if (!finding) {
		return;
	}
	finding->line = job->request->lines[job->request->qos ? FIELD_QOS : FIELD_QUEUE];
	if (signal && !risk.gets_signal) {
		finding->message = arena_printf(
			job->arena, "%s This cluster does not send --signal before a preemption.",
			finding->message);
	}
	if (risk.mode == PREEMPT_REQUEUE && !declines_requeue) {
		finding->edits =
			script_set(job->script, job->part->index, NULL, OPTION(OPT_REQUEUE), NULL);
		finding->fix = risk.is_requeued ? "Add --requeue if it is safe to run again."
						: "Add --requeue, so that it is run again.";
	}
}

/* Not where the job asks for whole nodes, gives only a count of nodes, or needs their memory. */
static void note_waste(struct job_test *test)
{
	const struct allocation *given = &test->given;
	const struct request *request = test->in.job->request;
	int64_t cpus = max64(test->resources.cpus,
			     amount_multiply(given->nodes, test->resources.cpus_per_node));
	int64_t bytes = request->memory.per == MEMORY_PER_CPU
				? amount_multiply(request->memory.bytes, cpus / given->nodes)
				: request->memory.bytes;
	bool counts_nodes = request->nodes && !request->tasks && !request->tasks_per_node &&
			    !request->cpus_per_task;
	bool needs_memory = request->memory.per && !bytes;

	for (size_t i = 0; i < test->candidates.sets.count; i++) {
		const struct node_avail *avail = &test->candidates.sets.items[i].avail;

		needs_memory = needs_memory || (avail->cpus && bytes > avail->kind->mem_bytes / 2);
	}
	if (!test->resources.whole_nodes || test->in.whole_by || request->whole_nodes ||
	    counts_nodes || needs_memory || test->resources.gres_count || cpus * 2 > given->cpus) {
		return;
	}
	struct finding *finding = report_add(
		&test->report, RULE_WHOLE_NODES, field_for_resource(&test->report, RESOURCE_CPU),
		"Partition %s gives each job whole nodes. This one asks for %s and takes %s, so %s "
		"would be idle%s.",
		test->in.assoc.queue->name, format_counted(cpus, "CPU").text,
		format_count(given->cpus).text, format_count(given->cpus - cpus).text,
		facts_published(test->in.job->facts) && !test->billing_weights.weight_count
			? ""
			: ", but still charged");

	finding->fix = "Run several such tasks side by side in one job, or use a partition that "
		       "shares nodes.";
}

void slurm_warn(struct job_test *test)
{
	warn_of_no_gpu(test);
	warn_of_added_cpus(test);
	warn_of_preemption(test);
	note_waste(test);
}
