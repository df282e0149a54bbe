/* What a partition makes of a job: its defaults, and its own limits. */
#include "adapter/slurm/ctld/trial.h"
#include "adapter/slurm/values.h"
#include "base/text.h"

/* Slurm caps a job at this many nodes where nothing else does. */
enum { MOST_NODES = 500000 };

static int64_t limit_or(struct limit limit, int64_t otherwise)
{
	return limit.kind == LIMIT_SET ? limit.value : otherwise;
}

static int64_t job_default(const struct trial *trial, const char *key)
{
	return min64(slurm_job_default(trial->job->facts, trial->terms.queue, key), SBATCH_MOST);
}

static void apply_selection(struct trial *trial)
{
	const struct facts *facts = trial->job->facts;
	const char *shared = slurm_setting(facts, "SelectTypeParameters");
	const char *parameters = slurm_select_parameters(facts, trial->terms.queue);
	struct demand *demand = &trial->demand;
	bool by_core = slurm_list_has(parameters, "CR_CORE") ||
		       slurm_list_has(parameters, "CR_CORE_MEMORY");

	demand->grain = text_contains_nocase(parameters, "CR_SOCKET") ? GRAIN_SOCKET
			: by_core				      ? GRAIN_CORE
								      : GRAIN_THREAD;
	demand->counts_memory = text_contains_nocase(parameters, "MEMORY");
	demand->spreads_sockets = !text_contains_nocase(shared, "DIST_BLOCK");
	demand->whole_nodes = demand->whole_nodes || trial->terms.queue->whole_nodes ||
			      trial->whole_by ||
			      text_contains_nocase(slurm_setting(facts, "SelectType"), "linear");
	demand->max_cpus_per_node = limit_or(trial->terms.queue->max_cpus_per_node, 0);
	/* A task of two CPUs that needs the memory of three gets two on 22.05, three on 25.11. */
	demand->whole_tasks = !slurm_since(facts, 2302);
	demand->miscounts_threads = !slurm_since(facts, 2302) && !facts_published(facts);
}

static void apply_memory_defaults(struct trial *trial)
{
	struct memory asked = trial->job->request->memory;
	struct demand *demand = &trial->demand;
	bool given = asked.per == MEMORY_PER_NODE || asked.per == MEMORY_PER_CPU;

	demand->memory =
		given ? asked : slurm_default_memory(trial->job->facts, trial->terms.queue);
	if (!demand->memory.bytes) {
		demand->memory.per = MEMORY_PER_NODE;
	}
	if (!demand_gpus(demand, 1)) {
		return;
	}
	demand->mem_per_gpu_bytes = asked.per == MEMORY_PER_GPU
					    ? asked.bytes
					    : job_default(trial, "DefMemPerGPU=") * MIB;
	demand->memory_follows_gpus = !given && demand->mem_per_gpu_bytes;
}

static void apply_gpu_cpus(struct trial *trial)
{
	struct demand *demand = &trial->demand;

	if (!demand_gpus(demand, 1) || trial->job->request->cpus_per_task) {
		return;
	}
	int64_t usual = job_default(trial, "DefCpuPerGPU=");

	demand->gpu_cpus_by_default = !demand->cpus_per_gpu;
	demand->cpus_per_gpu = demand->gpu_cpus_by_default ? usual : demand->cpus_per_gpu;
	for (size_t i = 0; i < demand->device_count; i++) {
		const struct device_demand *device = &demand->devices[i];

		if (demand->gpu_cpus_by_default ||
		    (device->type && !slurm_since(trial->job->facts, 2302))) {
			demand->cpus_per_task = max64(demand->cpus_per_task,
						      min64(usual * device->per_task, SBATCH_MOST));
		}
	}
}

/* On one node, 24.11 and 26.05 give the tasks their CPUs whatever --cpus-per-gpu says. */
static void lift_gpu_cpu_cap(struct trial *trial)
{
	if (trial->demand.one_node && slurm_since(trial->job->facts, 2411)) {
		trial->demand.gpu_cpus_by_default = true;
	}
}

/* With --ntasks-per-gpu, 22.05 shares the tasks among the fewest nodes that the job may have. */
static void apply_tasks_per_gpu(struct trial *trial)
{
	struct demand *demand = &trial->demand;

	if (trial->job->part->given[OPT_NTASKS_PER_GPU] && demand->miscounts_threads &&
	    !demand->tasks_per_core && !demand->tasks_per_socket && !demand->overcommits) {
		demand->room_for_tasks = demand->tasks / demand->min_nodes;
	}
}

static const struct node_kind *first_kind(const struct trial *trial)
{
	const struct inventory *inventory = trial->job->facts->inventory;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		if (words_contain(inventory->kinds[i]->queues, trial->terms.queue->name)) {
			return inventory->kinds[i];
		}
	}
	return NULL;
}

/* Until nodes are chosen, all of a node's memory is that of the partition's first. */
static int64_t asked_bytes(const struct trial *trial, const struct demand *demand)
{
	const struct node_kind *kind = demand->memory.bytes ? NULL : first_kind(trial);

	return kind ? kind_usable_bytes(kind) : demand->memory.bytes;
}

struct allocation slurm_requested(const struct trial *trial, const struct demand *demand)
{
	struct allocation asked = {.nodes = demand->min_nodes, .cpus = demand->cpus};
	int64_t bytes = asked_bytes(trial, demand);

	for (size_t i = 0; i < demand->device_count; i++) {
		const struct device_demand *device = &demand->devices[i];

		allocation_hold(
			&asked, device->name, device->type,
			max64(device->per_job, amount_multiply(device->per_node, asked.nodes)));
	}
	for (size_t i = 0; i < demand->license_count; i++) {
		allocation_hold(&asked, demand->licenses[i].name, NULL, demand->licenses[i].count);
	}
	asked.mem_bytes = trial->job->request->memory.per == MEMORY_PER_GPU
				  ? amount_multiply(demand->mem_per_gpu_bytes,
						    demand_gpus(demand, asked.nodes))
				  : amount_multiply(bytes, demand->memory.per == MEMORY_PER_CPU
								   ? asked.cpus
								   : asked.nodes);
	asked.billing = tariff_rate(&trial->tariff, &asked);
	return asked;
}

/* Reports a limit of the partition, if ASKED breaks it. */
static void test_limit(struct trial *trial, struct bound bound, int64_t asked)
{
	bool least = bound.scope == SCOPE_JOB_LEAST;

	if (least ? asked < bound.value : asked > bound.value) {
		binding_report(&trial->report, &(struct binding){.bound = bound},
			       (struct breach){BREACHED, asked, bound.value});
		trial->over_queue = true;
	}
}

/* Slurm meets a cap on memory for each CPU by adding CPUs. */
static void add_cpus_for_memory(struct trial *trial, int64_t bytes, int64_t cap_bytes)
{
	struct demand *demand = &trial->demand;
	int64_t needed = min64(divide_up(bytes, cap_bytes), SBATCH_MOST);

	if (demand->memory.per == MEMORY_PER_CPU && needed > 1) {
		trial->adds_cpus = true;
		demand->cpus_per_task = min64(demand->cpus_per_task * needed, SBATCH_MOST);
		demand->memory.bytes = divide_up(bytes / MIB, needed) * MIB;
		if (demand->tasks || demand->tasks_per_node) {
			demand->cpus = amount_multiply(
				demand->tasks ? demand->tasks
					      : demand->min_nodes * demand->tasks_per_node,
				demand->cpus_per_task);
		} else {
			demand->cpus_per_node = demand->cpus_per_task;
		}
	} else if (demand->memory.per == MEMORY_PER_NODE && needed > demand->cpus_per_node) {
		trial->adds_cpus = true;
		demand->cpus_per_node = needed;
		if (demand->tasks_per_node) {
			demand->cpus_per_task = divide_up(needed, demand->tasks_per_node);
		}
	}
}

static void apply_memory_cap(struct trial *trial)
{
	const struct node_kind *kind = first_kind(trial);
	const struct demand *demand = &trial->demand;
	struct memory cap = slurm_max_memory(trial->job->facts, trial->terms.queue);
	int64_t bytes = asked_bytes(trial, demand);

	if (cap.per == MEMORY_PER_CPU) {
		add_cpus_for_memory(trial, bytes, cap.bytes);
	}
	/* Slurm takes a whole node to have the CPUs of the partition's first. */
	if (cap.per == MEMORY_PER_CPU && demand->memory.per == MEMORY_PER_NODE &&
	    demand->whole_nodes && !trial->adds_cpus && kind) {
		cap = (struct memory){MEMORY_PER_NODE, amount_multiply(cap.bytes, kind->cpus)};
	}
	if (cap.per != MEMORY_PER_NODE) {
		return;
	}
	if (demand->memory.per == MEMORY_PER_CPU) {
		int64_t tasks =
			max64(demand->tasks_per_node,
			      demand->max_nodes ? divide_up(demand->tasks, demand->max_nodes) : 1);
		int64_t cpus =
			max64(max64(tasks, 1) * demand->cpus_per_task, demand->cpus_per_node);

		bytes = amount_multiply(bytes, demand->whole_nodes && kind ? kind->cpus : cpus);
	}
	test_limit(
		trial,
		(struct bound){SCOPE_NODE, RESOURCE_MEMORY, cap.bytes, slurm_queue_phrase(trial)},
		bytes);
}

static void test_gpus_cover_nodes(struct trial *trial)
{
	const struct demand *demand = &trial->demand;

	for (size_t i = 0;
	     demand->min_nodes > trial->job->demand.min_nodes && i < demand->device_count; i++) {
		int64_t count = demand->devices[i].per_job;

		if (count && count < demand->min_nodes) {
			struct finding *finding =
				report_add(&trial->report, RULE_BELOW_MINIMUM, FIELD_GPUS,
					   "Partition %s gives a job at least %s, each of which "
					   "needs a GPU, and the job asks for %s.",
					   trial->terms.queue->name,
					   format_counted(demand->min_nodes, "node").text,
					   format_counted(count, "GPU").text);

			finding->fix = "Ask for a GPU for each node, or run it elsewhere.";
			finding->excess =
				(struct excess){RESOURCE_GPU, SCOPE_JOB_LEAST, count,
						demand->min_nodes, slurm_queue_phrase(trial)};
			trial->over_policy = true;
		}
	}
}

/* Only a partition's MinNodes makes something of --nodes=0. */
static void test_some_nodes(struct trial *trial, bool raised)
{
	const struct directive *given = trial->job->part->given[OPT_NODES];

	if (!given || trial->job->request->nodes || raised) {
		return;
	}
	struct finding *finding = report_add(&trial->report, RULE_BAD_VALUE, FIELD_NODES,
					     "A job needs at least one node.");

	finding->line = given->line.number;
	script_propose(trial->job->script, finding, given, NULL);
	finding->edits_lose = false;
	trial->misfit = true;
}

static void apply_node_limits(struct trial *trial)
{
	const struct queue *queue = trial->terms.queue;
	const struct qos *qos = trial->terms.qos;
	struct demand *demand = &trial->demand;
	int64_t least = limit_or(queue->min_nodes, 0),
		most = limit_or(queue->max_nodes, MOST_NODES);
	bool enforced = slurm_enforces_queue_limits(trial->job->facts);
	int64_t usual =
		trial->job->least_queue_nodes ? trial->job->least_queue_nodes : max64(least, 1);

	test_some_nodes(trial, least > 0 && !enforced);
	/* 24.11 and 26.05 hold a job without --nodes to MinNodes too (_qos_part_check). */
	if (!demand->min_nodes && enforced && slurm_since(trial->job->facts, 2411)) {
		demand->min_nodes =
			demand->tasks_per_node
				? max64(divide_up(demand->tasks, demand->tasks_per_node), 1)
				: 1;
	}
	if (!demand->min_nodes ||
	    (!enforced && (!demand->max_nodes || demand->max_nodes >= usual))) {
		demand->min_nodes = max64(demand->min_nodes, usual);
		test_gpus_cover_nodes(trial);
	}
	if (!slurm_qos_has(qos, "PartitionMinNodes")) {
		test_limit(trial,
			   (struct bound){SCOPE_JOB_LEAST, RESOURCE_NODE, least,
					  queue->min_nodes.source},
			   demand->min_nodes);
	}
	if (!slurm_qos_has(qos, "PartitionMaxNodes") || !demand->max_nodes) {
		test_limit(trial,
			   (struct bound){SCOPE_JOB, RESOURCE_NODE, most, queue->max_nodes.source},
			   max64(demand->min_nodes, demand->max_nodes));
		trial->bars_nodes = trial->bars_nodes || demand->min_nodes > most;
	}
}

static struct finding *deny(struct trial *trial, enum field field, const char *message)
{
	struct finding *finding = report_add(&trial->report, RULE_QUEUE_ACCESS, field,
					     "Partition %s %s.", trial->terms.queue->name, message);

	finding->fix = field == FIELD_QOS ? "Use a QOS that it admits, or another partition."
		       : field == FIELD_ACCOUNT
			       ? "Use an account that it admits, or another partition."
			       : "Use another partition.";
	return finding;
}

static void deny_name(struct trial *trial, enum field field, const struct access_list *list,
		      const char *name)
{
	struct arena *arena = trial->report.arena;
	const char *noun = field == FIELD_QOS ? "QOS" : "account";
	struct finding *finding = deny(
		trial, field,
		list->allow.count ? arena_printf(arena, "admits only %s %s, and the job's is %s",
						 noun, words_phrase(arena, list->allow, "or"),
						 text_or(name, "none"))
				  : arena_printf(arena, "does not admit %s %s", noun, name));

	finding->line = finding->line ? finding->line : trial->job->request->lines[FIELD_QUEUE];
	trial->over_queue = trial->bars_nodes = true;
}

static void check_access(struct trial *trial)
{
	const struct terms *terms = &trial->terms;
	const struct queue *queue = terms->queue;
	enum access access = facts_published(terms->facts)
				     ? ACCESS_OPEN
				     : slurm_admits_viewer(terms->facts, queue);

	if (access == ACCESS_UNKNOWN) {
		report_unreadable(&trial->report, "your groups");
	} else if (access == ACCESS_CLOSED) {
		deny(trial, FIELD_QUEUE,
		     queue->users.allow.count
			     ? "is only for administrators"
			     : arena_printf(trial->report.arena, "is only for group %s",
					    words_phrase(trial->report.arena, queue->groups.allow,
							 "or")));
		/* From 23.02 only EnforcePartLimits refuses on groups (_part_access_check). */
		if (queue->users.allow.count || !slurm_since(terms->facts, 2302)) {
			trial->denied = true;
		} else {
			trial->over_queue = trial->bars_nodes = true;
		}
	}
	if (text_equal(native_get(queue->native, "ReqResv"), "YES") &&
	    !part_text(trial->job->part, OPT_RESERVATION)) {
		deny(trial, FIELD_QUEUE, "can be used only within a reservation");
		trial->denied = true;
	}
	if (!trial->identified || !terms->facts->policy || !terms->member) {
		return;
	}
	if (!slurm_admits_account(terms)) {
		deny_name(trial, FIELD_ACCOUNT, &queue->accounts, terms->account);
	}
	if (!slurm_admits_qos(terms)) {
		deny_name(trial, FIELD_QOS, &queue->qos_names,
			  terms->qos ? terms->qos->name : NULL);
	}
}

/* With no time given or by default, a job takes the longest that the limits allow. */
static int64_t derived_wall_s(const struct trial *trial, const struct allocation *asked)
{
	bool strict = slurm_denies_on_limit(&trial->terms);
	int64_t wall_s = INT64_MAX;
	const char *setter = NULL; /* the association whose limit was taken */

	for (size_t i = 0; i < trial->bindings.count; i++) {
		const struct binding *binding = &trial->bindings.items[i];
		const struct bound *bound = &binding->bound;
		int64_t amount = allocation_amount(asked, bound->resource);

		if (text_equal(bound->resource, RESOURCE_WALL)) {
			if (strict || binding->qos || wall_s == INT64_MAX) {
				wall_s = min64(wall_s, bound->value);
				setter = strict || binding->qos ? NULL : bound->source;
			} else if (setter && text_equal(setter, bound->source)) {
				wall_s = bound->value; /* its GrpWall is read before its MaxWall */
			}
		} else if (strict && binding->at_submission && bound->scope >= SCOPE_JOB_MINUTES &&
			   amount > 0) {
			wall_s = min64(wall_s,
				       amount_multiply(max64(bound->value / amount, 1), MINUTE_S));
		}
	}
	return wall_s;
}

static void apply_time(struct trial *trial, const struct allocation *asked)
{
	const struct queue *queue = trial->terms.queue;
	int64_t least_s = trial->job->least_wall_s;

	trial->wall_s = trial->job->request->wall_s;
	if (!trial->wall_s) {
		trial->wall_s = limit_or(trial->first_queue->default_wall_s, 0);
	}
	if (!trial->wall_s) {
		trial->wall_s = derived_wall_s(trial, asked);
		trial->wall_is_derived = true;
		trial->wall_is_open = trial->wall_s == INT64_MAX;
	}
	if (trial->wall_is_open) {
		trial->wall_s = limit_or(queue->max_wall_s, INT64_MAX);
	}
	if (slurm_qos_has(trial->terms.qos, "PartitionTimeLimit") ||
	    queue->max_wall_s.kind != LIMIT_SET) {
		return;
	}
	if (least_s && least_s <= queue->max_wall_s.value &&
	    trial->wall_s > queue->max_wall_s.value &&
	    !slurm_enforces_queue_limits(trial->job->facts)) {
		trial->parked = true; /* until the backfill scheduler shortens it */
		return;
	}
	test_limit(trial,
		   (struct bound){SCOPE_JOB, RESOURCE_WALL, queue->max_wall_s.value,
				  queue->max_wall_s.source},
		   trial->wall_s);
	trial->over_policy = trial->over_policy || least_s > queue->max_wall_s.value;
}

/* In 24.11 and 26.05 a node offers only the CPUs of its --ntasks-per-node (_allocate_sc). */
static void test_mincpus(struct trial *trial)
{
	const struct demand *demand = &trial->demand;
	const struct node_kind *kind = first_kind(trial);
	int64_t wanted = part_count(trial->job->part, OPT_MINCPUS);
	int64_t cpus = amount_multiply(demand->tasks_per_node, demand->cpus_per_task);

	if (!cpus || !kind || demand->whole_nodes || !slurm_since(trial->job->facts, 2411) ||
	    wanted <= amount_multiply(cpus, kind_threads(kind))) {
		return;
	}
	struct finding *finding = report_add(
		&trial->report, RULE_NO_SUCH_NODE, FIELD_CPUS,
		"--mincpus asks for %s on each node, and this Slurm offers only the %s that the "
		"node's tasks use.",
		format_counted(wanted, "CPU").text, format_count(cpus).text);

	finding->line = trial->job->part->given[OPT_MINCPUS]->line.number;
	finding->fix = "Ask for the CPUs with --cpus-per-task.";
	trial->misfit = true;
}

/* The job cannot be placed either, and it is that finding which says why. */
static void test_totals(struct trial *trial)
{
	const struct queue *queue = trial->terms.queue;
	int64_t nodes = amount_parse(native_get(queue->native, "TotalNodes"));
	int64_t cpus = amount_parse(native_get(queue->native, "TotalCPUs"));

	if (known(nodes) && known(cpus) && queue->starts_jobs) {
		cpus = min64(cpus,
			     amount_multiply(nodes, limit_or(queue->max_cpus_per_node, cpus)));
		trial->over_totals = trial->demand.min_nodes > nodes || trial->demand.cpus > cpus;
	}
}

void slurm_enter_queue(struct trial *trial)
{
	const struct facts *facts = trial->job->facts;
	const struct queue *queue = trial->terms.queue;
	bool gpus_on_top = slurm_setting_has(facts, "PriorityFlags", "MAX_TRES_GRES");

	trial->tariff = (struct tariff){
		queue->weights, queue->weight_count,
		gpus_on_top || slurm_setting_has(facts, "PriorityFlags", "MAX_TRES"), gpus_on_top};
	trial->demand = trial->job->demand;
	check_access(trial);
	apply_selection(trial);
	apply_node_limits(trial);
	apply_memory_defaults(trial);
	test_totals(trial);
	trial->asked = slurm_requested(trial, &trial->demand);
	apply_time(trial, &trial->asked);
	apply_memory_cap(trial);
	apply_gpu_cpus(trial);
	lift_gpu_cpu_cap(trial);
	test_mincpus(trial);
	apply_tasks_per_gpu(trial);
	if (!trial->demand.max_nodes || !slurm_qos_has(trial->terms.qos, "PartitionMaxNodes")) {
		int64_t most = trial->demand.max_nodes ? trial->demand.max_nodes : MOST_NODES;

		trial->demand.max_nodes = max64(min64(most, limit_or(queue->max_nodes, most)),
						trial->demand.min_nodes);
	}
}
