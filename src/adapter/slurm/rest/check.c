/*
 * slurmrestd leaves out settings on which verdicts and prices turn: all of slurm.conf before
 * v0.0.45, and a few defaults since. So a script is checked as at the most lenient site and at the
 * strictest, and what they disagree on is unknown.
 */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/filter/filter.h"
#include "adapter/slurm/rest/reply.h"
#include "adapter/slurm/rest/rest.h"
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"
#include "check/assume.h"

#include <inttypes.h>

/* DefCpuPerGPU can stop a job by being too high or too low, so it has two worst cases. */
enum { ASSUME_FEW_CPUS = ASSUME_WORST + 1, MAX_CASES };

/* A NULL leaves the setting out. */
static const struct {
	const char *key, *values[ASSUME_WORST + 1];
} assumed_values[] = {
	{"AccountingStorageEnforce",
	 {NULL, "associations,limits,qos,safe", "associations,limits,qos,safe"}},
	{"EnforcePartLimits", {"NO", "NO", "ALL"}},
	{"SelectType", {"select/cons_tres", "select/cons_tres", "select/cons_tres"}},
	{"SelectTypeParameters", {"CR_CPU", "CR_CORE_MEMORY", "CR_CORE_MEMORY"}},
	{"PriorityFlags", {"MAX_TRES", "MAX_TRES", NULL}},
	{"MaxArraySize", {NULL, NULL, "1001"}},
};

#define NO_CONF "the cluster's settings"

static bool has_conf(const struct facts *facts)
{
	return slurm_setting(facts, "ClusterName") != NULL;
}

static bool lacks(const struct facts *facts, const char *key)
{
	return text_equal(slurm_setting(facts, key), NOT_SENT);
}

static const char *gres_names(const struct inventory *inventory, struct arena *arena)
{
	struct words names = {0};

	words_add(&names, arena, RESOURCE_GPU);
	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		for (size_t k = 0; k < inventory->kinds[i]->gres_count; k++) {
			words_add_unique(&names, arena, inventory->kinds[i]->gres[k].name);
		}
	}
	return words_join(arena, names, ",");
}

/* A site that caps the memory for each CPU does so at about its nodes' own ratio. */
static struct memory min_memory_per_cpu(const struct inventory *inventory)
{
	struct memory minimum = {0};

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		int64_t bytes = kind->mem_bytes / max64(kind->cpus, 1) / MIB * MIB;

		if (bytes > 0 && (!minimum.per || bytes < minimum.bytes)) {
			minimum = (struct memory){MEMORY_PER_CPU, bytes};
		}
	}
	return minimum;
}

static void assume_conf(struct settings *settings, const struct facts *facts,
			enum assumption assumption, const struct request *asked,
			struct arena *arena)
{
	settings->native = (struct native){0};
	for (size_t i = 0; i < COUNT_OF(assumed_values); i++) {
		native_add(&settings->native, arena, assumed_values[i].key,
			   assumed_values[i].values[assumption]);
	}
	native_add(&settings->native, arena, "GresTypes", gres_names(facts->inventory, arena));
	native_add(&settings->native, arena, "Licenses",
		   assumption == ASSUME_WORST ? NULL : native_get(asked->native, "--licenses"));
	settings->enforces_accounts = settings->keeps_accounts && assumption != ASSUME_BEST;
	settings->enforces_limits = settings->enforces_accounts;
	settings->charges_largest = assumption != ASSUME_WORST;
	if (assumption == ASSUME_WORST) {
		settings->default_memory = settings->max_memory =
			min_memory_per_cpu(facts->inventory);
	} else {
		settings->default_memory = (struct memory){MEMORY_PER_CPU, MIB};
	}
}

/* With no default, a job takes all of a node's memory. A maximum is no lower than the default. */
static void assume_memory(struct settings *settings, const struct facts *facts,
			  enum assumption assumption)
{
	if (lacks(facts, "DefMemPerNode") && assumption != ASSUME_WORST) {
		settings->default_memory = (struct memory){MEMORY_PER_NODE, MIB};
	}
	if (lacks(facts, "MaxMemPerCPU") && assumption == ASSUME_WORST) {
		settings->max_memory = settings->default_memory.per == MEMORY_PER_CPU
					       ? settings->default_memory
					       : min_memory_per_cpu(facts->inventory);
	}
}

/* At most, a GPU comes with its share of the node. */
static const char *gpu_defaults(const struct inventory *inventory, const struct queue *queue,
				struct arena *arena)
{
	int64_t cpus = INT64_MAX, bytes = INT64_MAX;

	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		int64_t gpus = kind_gpus(kind, NULL);

		if (gpus > 0 && words_contain(kind->queues, queue->name)) {
			cpus = min64(cpus, max64(kind->cpus / gpus, 1));
			bytes = min64(bytes, (kind->mem_bytes - kind->reserved_mem_bytes) / gpus);
		}
	}
	return cpus == INT64_MAX
		       ? NULL
		       : arena_printf(arena, "DefCpuPerGPU=%" PRId64 ",DefMemPerGPU=%" PRId64, cpus,
				      bytes / MIB);
}

static bool may_use_gpus_of(const struct request *asked, const struct queue *queue)
{
	for (const struct request *part = asked; part; part = part->next) {
		if (part->gpus.count &&
		    (part->queue ? slurm_list_has(part->queue, queue->name) : queue->is_default)) {
			return text_equal(native_get(queue->native, "JobDefaults"), NOT_SENT);
		}
	}
	return false;
}

/* The partitions in the worst case of that INDEX; NULL if their JobDefaults cannot matter. */
static struct queue_list *assume_gpu_defaults(const struct facts *facts, size_t index,
					      const struct request *asked, struct arena *arena)
{
	struct queue_list *queues = NULL;

	for (size_t i = 0; facts->queues && facts->inventory && i < facts->queues->count; i++) {
		const struct queue *real = &facts->queues->items[i];
		struct native native = {0};

		if (!may_use_gpus_of(asked, real)) {
			continue;
		}
		if (!queues) {
			queues = arena_copy(arena, facts->queues, sizeof *queues);
			queues->items =
				arena_copy(arena, queues->items, queues->count * sizeof *real);
		}
		native_add(&native, arena, "JobDefaults",
			   index == ASSUME_FEW_CPUS ? "DefCpuPerGPU=1"
						    : gpu_defaults(facts->inventory, real, arena));
		native_add_all(&native, arena, real->native);
		queues->items[i].native = native;
	}
	return queues;
}

/* From v0.0.39 to v0.0.44, nothing marks the default partition. */
static bool lacks_default_queue(const struct facts *facts, const struct request *asked)
{
	for (const struct request *part = asked; part && facts->queues; part = part->next) {
		if (!part->queue && !queue_find(facts->queues, NULL) && !has_conf(facts)) {
			return true;
		}
	}
	return false;
}

static struct report check_case(const struct check_input *input, size_t index,
				const struct request *asked, struct arena *arena)
{
	enum assumption assumption = index < ASSUME_WORST ? (enum assumption)index : ASSUME_WORST;
	const struct facts *real = input->facts;
	struct facts *facts = arena_copy(arena, real, sizeof *facts);
	struct settings *settings = arena_copy(arena, real->settings, sizeof *settings);
	const struct queue_list *queues =
		assumption == ASSUME_WORST ? assume_gpu_defaults(real, index, asked, arena) : NULL;
	struct check_input there = *input;
	struct report report = report_new(arena);

	if (has_conf(real)) {
		assume_memory(settings, real, assumption);
	} else {
		assume_conf(settings, real, assumption, asked, arena);
	}
	facts->settings = settings;
	if (lacks_default_queue(real, asked)) {
		facts->queues = NULL;
	} else if (queues) {
		facts->queues = queues;
	}
	there.facts = facts;
	slurm_check_filtered(&there, &report);
	return report;
}

/* What the server left out that bears on the job; NULL if nothing. */
static const char *unseen_settings(const struct facts *facts, bool lacks_gpu_defaults,
				   struct arena *arena)
{
	struct words names = {0};

	if (!has_conf(facts)) {
		return NO_CONF;
	}
	if (lacks_gpu_defaults) {
		words_add(&names, arena, "the partition's DefCpuPerGPU and DefMemPerGPU");
	}
	if (lacks(facts, "DefMemPerNode")) {
		words_add(&names, arena, "the cluster's DefMemPerNode");
	}
	if (lacks(facts, "MaxMemPerCPU")) {
		words_add(&names, arena, "the cluster's MaxMemPerCPU");
	}
	return names.count ? words_phrase(arena, names, "or") : NULL;
}

static void explain_verdict(struct report *report, const struct report *cases, bool agreed,
			    const char *unseen)
{
	if (!agreed && cases[ASSUME_BEST].result.verdict > VERDICT_UNKNOWN) {
		report_add(report, RULE_UNREADABLE, FIELD_NONE,
			   "It cannot run as it is. Whether Slurm refuses it or leaves it pending "
			   "depends on %s, which REST does not report.",
			   unseen);
	} else if (!agreed) {
		report_unreadable(report, arena_printf(report->arena,
						       "%s, which REST does not report", unseen));
	}
}

static void explain_price(struct report *report, const struct report *cases, bool has_settings,
			  const char *unseen)
{
	const struct cost *likely = &cases[ASSUME_LIKELY].result.cost;
	struct cost *cost = &report->result.cost;

	/* Without slurm.conf, even the way of counting is unknown, unless there is no charge. */
	if (!has_settings && (!cost->known || cost->max_msu > 0)) {
		*cost = (struct cost){0};
		report_add(report, RULE_NOT_MODELLED, FIELD_NONE,
			   "The price depends on " NO_CONF
			   ", which REST does not report: PriorityFlags, SelectTypeParameters and "
			   "the memory defaults. REST also does not show a submit filter.");
	} else if (likely->known && (!cost->known || cost->min_msu != likely->min_msu ||
				     cost->max_msu != likely->max_msu)) {
		report_add(report, RULE_NOT_MODELLED, FIELD_NONE,
			   "The price depends on %s, which REST does not report.", unseen)
			->fix = "Give the job's CPUs and memory in full, or use --ssh.";
	}
}

static void check_cases(const struct check_input *input, const struct request *asked, size_t count,
			const char *unseen, struct report *report)
{
	struct report cases[MAX_CASES];

	for (size_t i = 0; i < count; i++) {
		cases[i] = check_case(input, i, asked, report->arena);
	}
	bool agreed = assume_merge(report, cases, count,
				   "REST does not report whether the site enforces this.");

	if (lacks_default_queue(input->facts, asked)) {
		report_withdraw(report, RULE_UNREADABLE, FIELD_NONE, 0);
		report_add(report, RULE_UNREADABLE, FIELD_QUEUE,
			   "The job names no partition, and REST does not report which is the "
			   "default.")
			->fix = "Name one with --partition.";
	}
	explain_verdict(report, cases, agreed, unseen);
	if (cases[ASSUME_BEST].result.verdict <= VERDICT_UNKNOWN) {
		explain_price(report, cases, has_conf(input->facts), unseen);
	} else if (!has_conf(input->facts)) {
		report->result.cost = (struct cost){0};
	}
}

/* From 25.11 a reservation may be for a QOS or for partitions, and neither list is sent. */
static bool hides_reservation_access(const struct facts *facts, const char *name)
{
	for (size_t i = 0; facts->queues && i < facts->queues->reservation_count; i++) {
		const struct reservation *reservation = &facts->queues->reservations[i];

		if (slurm_list_has(name, reservation->name) &&
		    !native_get(reservation->native, "Users") && !reservation->has_groups &&
		    !native_get(reservation->native, "Accounts")) {
			return true;
		}
	}
	return false;
}

static void report_unsent_limits(struct report *report, const struct facts *facts)
{
	if (report->result.verdict != VERDICT_RUNS || !facts->settings->enforces_limits) {
		return;
	}
	if (!facts->usage) {
		report_unreadable(report, "what has been spent of any budget");
	} else if (rest_api(facts->settings) < QOS_BUDGET_API) {
		report_unreadable(report, "the QOS's GrpTRESMins and GrpSubmit, which REST reports "
					  "from Slurm 24.11 on");
	}
}

struct request rest_check(const struct check_input *input, struct report *report)
{
	const struct facts *facts = input->facts;
	struct check_result *result = &report->result;

	if (!facts->settings) {
		return slurm_check_filtered(input, report);
	}
	struct request asked = slurm_read(input, report->arena);
	bool lacks_gpu_defaults =
		assume_gpu_defaults(facts, ASSUME_FEW_CPUS, &asked, report->arena);
	const char *unseen = unseen_settings(facts, lacks_gpu_defaults, report->arena);

	if (unseen) {
		check_cases(input, &asked, lacks_gpu_defaults ? MAX_CASES : ASSUME_WORST + 1,
			    unseen, report);
	} else {
		asked = slurm_check_filtered(input, report);
	}
	report_unsent_limits(report, facts);
	if (hides_reservation_access(facts, native_get(asked.native, "--reservation"))) {
		report_unreadable(report, "who may use the reservation");
	}
	if (result->verdict != VERDICT_RUNS || result->start == START_FITS_NOW) {
		result->start = START_UNKNOWN; /* REST does not report the use of each limit */
	}
	return asked;
}
