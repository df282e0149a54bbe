/* What a job comes to in a partition, once its defaults and the cluster's are applied. */
#include "adapter/slurm/ctld/job_test.h"
#include "adapter/slurm/ctld/releases.h"
#include "base/text.h"

/* Slurm caps a job at this many nodes where nothing else does. */
enum { MAX_NODES = 500000 };

static int64_t job_default(const struct job_test *test, const char *key)
{
	const struct facts *facts = test->in.job->facts;
	const struct queue *other = test->in.gpu_defaults_from;
	int64_t kept = other ? slurm_job_default(facts, other, key) : 0;

	return min64(kept ? kept : slurm_job_default(facts, test->in.assoc.queue, key), SBATCH_MAX);
}

static const struct node_kind *first_kind(const struct job_test *test)
{
	const struct inventory *inventory = test->in.job->facts->inventory;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		if (words_contain(inventory->kinds[i]->queues, test->in.assoc.queue->name)) {
			return inventory->kinds[i];
		}
	}
	return NULL;
}

static void apply_select_plugin(struct job_test *test)
{
	const struct facts *facts = test->in.job->facts;
	const struct queue *queue = test->in.assoc.queue;
	const char *shared = slurm_setting(facts, "SelectTypeParameters");
	const char *parameters = slurm_select_parameters(facts, queue);
	struct job_resources *resources = &test->resources;

	resources->cr_type = slurm_allocates_cores(facts, queue) ? CR_CORE : CR_CPU;
	if (text_contains_nocase(parameters, "CR_SOCKET")) {
		resources->cr_type = CR_SOCKET;
	}
	resources->counts_memory = slurm_allocates_memory(facts, queue);
	resources->spreads_sockets = !text_contains_nocase(shared, "DIST_BLOCK");
	resources->whole_nodes = resources->whole_nodes ||
				 text_contains_nocase(slurm_setting(facts, "SelectType"), "linear");
	resources->max_cpus_per_node = limit_or(queue->max_cpus_per_node, 0);
	resources->max_cpus_per_socket = limit_or(queue->max_cpus_per_socket, 0);
	resources->miscounts_memory = !facts_published(facts);
	resources->only_task_cpus = slurm_does(facts, NODE_GIVES_ONLY_TASK_CPUS);
	resources->takes_first_node = slurm_does(facts, ONE_NODE_IS_THE_FIRST_THAT_FITS);
	resources->gpu_cpus_bound_tasks = slurm_does(facts, GPU_CPUS_BOUND_TASKS);
	if (slurm_does(facts, TASK_COUNT_SETS_CPUS)) {
		resources->task_count = slurm_does(facts, TASKS_PER_NODE_BEAT_TASK_COUNT) ||
							!test->in.job->request->tasks
						? TASKS_BY_NODE
						: TASKS_AS_ASKED;
	}
}

/* MinNodes raises the count of a job that leaves room for that (_valid_job_part). */
static void apply_min_nodes(struct job_test *test)
{
	const struct sbatch_job *job = test->in.job;
	struct job_resources *resources = &test->resources;
	int64_t min = job->partition_min_nodes
			      ? job->partition_min_nodes
			      : max64(limit_or(test->in.assoc.queue->min_nodes, 0), 1);

	if (!resources->min_nodes && slurm_does(job->facts, NODE_COUNT_IS_ALWAYS_SET)) {
		resources->min_nodes = 1;
	}
	if (slurm_qos_has(test->in.assoc.qos, "PartitionMinNodes") &&
	    slurm_does(job->facts, QOS_LIFTS_DEFAULT_MIN_NODES)) {
		min = 1;
	}
	bool refused = resources->min_nodes && slurm_enforces_queue_limits(job->facts) &&
		       !slurm_qos_has(test->in.assoc.qos, "PartitionMinNodes");

	if (!refused && (!resources->max_nodes || resources->max_nodes >= min)) {
		resources->min_nodes = max64(resources->min_nodes, min);
	}
}

/* The partition and the limits on nodes also narrow the choice of them (get_node_cnts). */
static void apply_max_nodes(const struct job_test *test, struct job_resources *resources,
			    int64_t allowed)
{
	int64_t max = resources->max_nodes ? resources->max_nodes : MAX_NODES;

	if (!resources->max_nodes || !slurm_qos_has(test->in.assoc.qos, "PartitionMaxNodes")) {
		max = min64(max, limit_or(test->in.assoc.queue->max_nodes, max));
	}
	resources->max_nodes = max64(min64(max, allowed), resources->min_nodes);
}

static void apply_memory_defaults(struct job_test *test)
{
	struct memory asked = test->in.job->request->memory;
	struct job_resources *resources = &test->resources;
	bool given = asked.per == MEMORY_PER_NODE || asked.per == MEMORY_PER_CPU;

	resources->memory =
		given ? asked : slurm_default_memory(test->in.job->facts, test->in.assoc.queue);
	if (!resources->memory.bytes) {
		resources->memory.per = MEMORY_PER_NODE;
	}
	if (!resources_gpus(resources, 1)) {
		return;
	}
	resources->mem_per_gpu_bytes = asked.per == MEMORY_PER_GPU
					       ? asked.bytes
					       : job_default(test, "DefMemPerGPU=") * MIB;
	resources->memory_follows_gpus = !given && resources->mem_per_gpu_bytes;
}

/* The select plugin applies DefCpuPerGPU last (_set_gpu_defaults). */
static void apply_gpu_cpus(const struct job_test *test, struct job_resources *resources)
{
	if (!resources_gpus(resources, 1) || test->in.job->request->cpus_per_task) {
		return;
	}
	int64_t usual = job_default(test, "DefCpuPerGPU=");

	resources->gpu_cpus_by_default = !resources->cpus_per_gpu;
	if (resources->gpu_cpus_by_default) {
		resources->cpus_per_gpu = usual;
	}
	for (size_t i = 0; i < resources->gres_count; i++) {
		const struct gres_request *gres = &resources->gres[i];

		if (resources->gpu_cpus_by_default ||
		    (gres->type && slurm_does(test->in.job->facts, TYPED_GPUS_FOLLOW_CPUS))) {
			resources->cpus_per_task = max64(resources->cpus_per_task,
							 min64(usual * gres->per_task, SBATCH_MAX));
		}
	}
}

/* Until nodes are chosen, all of a node's memory is that of the partition's first. */
int64_t slurm_requested_bytes(const struct job_test *test, const struct job_resources *resources)
{
	return !resources->memory.bytes && test->first_kind ? kind_usable_bytes(test->first_kind)
							    : resources->memory.bytes;
}

struct allocation slurm_requested(const struct job_test *test,
				  const struct job_resources *resources)
{
	struct allocation asked = {.nodes = resources->min_nodes, .cpus = resources->cpus};
	int64_t bytes = slurm_requested_bytes(test, resources);

	for (size_t i = 0; i < resources->gres_count; i++) {
		const struct gres_request *gres = &resources->gres[i];

		allocation_add_tres(
			&asked, gres->name, gres->type,
			max64(gres->per_job, amount_multiply(gres->per_node, asked.nodes)));
	}
	for (size_t i = 0; i < resources->license_count; i++) {
		allocation_add_tres(&asked, resources->licenses[i].name, NULL,
				    resources->licenses[i].count);
	}
	asked.mem_bytes = test->in.job->request->memory.per == MEMORY_PER_GPU
				  ? amount_multiply(resources->mem_per_gpu_bytes,
						    resources_gpus(resources, asked.nodes))
				  : amount_multiply(bytes, resources->memory.per == MEMORY_PER_CPU
								   ? asked.cpus
								   : asked.nodes);
	asked.billing = tres_billing(&test->billing_weights, &asked);
	return asked;
}

/* With no time given or by default, a job takes the longest that the limits allow. */
static int64_t derived_wall_s(const struct job_test *test)
{
	bool strict = slurm_denies_on_limit(&test->in.assoc);
	int64_t wall_s = INT64_MAX;
	const char *setter = NULL; /* the association whose limit was taken */

	for (size_t i = 0; i < test->limits.count; i++) {
		const struct effective_limit *limit = &test->limits.items[i];
		const struct tres_limit *tres = &limit->limit;
		int64_t amount = allocation_amount(&test->asked, tres->resource);

		if (text_equal(tres->resource, RESOURCE_WALL)) {
			if (strict || limit->qos || wall_s == INT64_MAX) {
				wall_s = min64(wall_s, tres->value);
				setter = strict || limit->qos ? NULL : tres->source;
			} else if (setter && text_equal(setter, tres->source)) {
				wall_s = tres->value; /* its GrpWall is read before its MaxWall */
			}
		} else if (strict && limit->at_submission && tres->scope >= SCOPE_JOB_MINUTES &&
			   amount > 0) {
			wall_s = min64(wall_s,
				       amount_multiply(max64(tres->value / amount, 1), MINUTE_S));
		}
	}
	return wall_s;
}

static void apply_time(struct job_test *test)
{
	test->wall_s = test->in.job->request->wall_s;
	if (!test->wall_s) {
		test->wall_s = limit_or(test->in.first_queue->default_wall_s, 0);
	}
	if (!test->wall_s) {
		test->wall_s = test->in.list_wall_s ? test->in.list_wall_s : derived_wall_s(test);
		test->wall_is_derived = true;
		test->wall_is_open = test->wall_s == INT64_MAX;
	}
	if (test->wall_is_open) {
		test->wall_s = limit_or(test->in.assoc.queue->max_wall_s, INT64_MAX);
	}
}

void slurm_apply_defaults(struct job_test *test)
{
	const struct facts *facts = test->in.job->facts;
	const struct queue *queue = test->in.assoc.queue;

	test->billing_weights = slurm_billing_weights(facts, queue);
	test->first_kind = first_kind(test);
	test->resources = test->in.job->resources;
	apply_select_plugin(test);
	apply_min_nodes(test);
	apply_memory_defaults(test);
	test->asked = slurm_requested(test, &test->resources);
	apply_time(test);

	test->submitted = test->resources;
	test->submitted.mem_per_gpu_bytes = 0;
	test->submitted.memory_follows_gpus = false;
	apply_gpu_cpus(test, &test->submitted);
	apply_max_nodes(test, &test->submitted, MAX_NODES);

	test->resources.whole_nodes |= queue->whole_nodes || test->in.whole_by;
	slurm_add_cpus_for_memory(test);
	apply_gpu_cpus(test, &test->resources);
	apply_max_nodes(test, &test->resources, slurm_policy_max_nodes(test));
}
