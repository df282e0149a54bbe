/*
 * slurmrestd does not give slurm.conf, on which verdicts and prices turn. So a script is judged
 * as at the most lenient site and at the strictest, and what they disagree on is unknown.
 */
#include "adapter/slurm/ctld/judge.h"
#include "adapter/slurm/rest/rest.h"
#include "base/text.h"
#include "check/assume.h"

/* A NULL leaves the setting out. */
static const struct {
	const char *key, *values[ASSUMPTION_COUNT];
} assumed_values[] = {
	{"AccountingStorageEnforce",
	 {NULL, "associations,limits,qos,safe", "associations,limits,qos,safe"}},
	{"EnforcePartLimits", {"NO", "NO", "ALL"}},
	{"SelectType", {"select/cons_tres", "select/cons_tres", "select/cons_tres"}},
	{"SelectTypeParameters", {"CR_CPU", "CR_CORE_MEMORY", "CR_CORE_MEMORY"}},
	{"PriorityFlags", {"MAX_TRES", "MAX_TRES", NULL}},
	{"MaxArraySize", {NULL, NULL, "1001"}},
	{"PlugStackConfig", {"unknown", "unknown", NULL}},
};

#define UNSEEN "the cluster's settings, which REST does not give"

static const char *device_names(const struct inventory *inventory, struct arena *arena)
{
	struct words names = {0};

	words_add(&names, arena, RESOURCE_GPU);
	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		for (size_t k = 0; k < inventory->kinds[i]->device_count; k++) {
			words_add_unique(&names, arena, inventory->kinds[i]->devices[k].name);
		}
	}
	return words_join(arena, names, ",");
}

/* A site that caps the memory for each CPU does so at about its nodes' own ratio. */
static struct memory least_share(const struct inventory *inventory)
{
	struct memory least = {0};

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];
		int64_t bytes = kind->mem_bytes / max64(kind->cpus, 1) / MIB * MIB;

		if (bytes > 0 && (!least.per || bytes < least.bytes)) {
			least = (struct memory){MEMORY_PER_CPU, bytes};
		}
	}
	return least;
}

static struct settings assumed_settings(const struct facts *facts, enum assumption assumption,
					const struct request *asked, struct arena *arena)
{
	struct settings settings = *facts->settings;

	settings.native = (struct native){0};
	for (size_t i = 0; i < COUNT_OF(assumed_values); i++) {
		native_add(&settings.native, arena, assumed_values[i].key,
			   assumed_values[i].values[assumption]);
	}
	native_add(&settings.native, arena, "GresTypes", device_names(facts->inventory, arena));
	native_add(&settings.native, arena, "Licenses",
		   assumption == ASSUME_WORST ? NULL : native_get(asked->native, "--licenses"));
	settings.enforces_accounts = settings.keeps_accounts && assumption != ASSUME_BEST;
	settings.enforces_limits = settings.enforces_accounts;
	settings.charges_largest = assumption != ASSUME_WORST;
	if (assumption == ASSUME_WORST) {
		settings.default_memory = settings.max_memory = least_share(facts->inventory);
	} else {
		settings.default_memory = (struct memory){MEMORY_PER_CPU, MIB};
	}
	return settings;
}

/* After v0.0.38, nothing marks the default partition. */
static bool lacks_default_queue(const struct facts *facts, const struct request *asked)
{
	for (const struct request *part = asked; part && facts->queues; part = part->next) {
		if (!part->queue && !queue_find(facts->queues, NULL)) {
			return true;
		}
	}
	return false;
}

static void settle(struct report *report, const struct facts *facts, const struct report *reports,
		   bool agreed)
{
	struct judgement *judgement = &report->judgement;
	enum verdict best = reports[ASSUME_BEST].judgement.verdict;

	if (judgement->verdict <= VERDICT_UNKNOWN && best > VERDICT_UNKNOWN) {
		report_add(report, RULE_UNREADABLE, FIELD_NONE,
			   "It cannot run as it is. Whether Slurm refuses it or leaves it waiting "
			   "depends on " UNSEEN ".");
	} else if (judgement->verdict == VERDICT_RUNS && !facts->usage &&
		   facts->settings->keeps_accounts) {
		report_unreadable(report, "what has been spent of any budget");
	} else if (!agreed) {
		report_unreadable(report, UNSEEN);
	}
	/* The price turns on how memory and threads are counted, unless there is none. */
	judgement->cost.known = judgement->cost.known &&
				reports[ASSUME_WORST].judgement.cost.known &&
				reports[ASSUME_WORST].judgement.cost.max_msu == 0;
	if (!judgement->cost.known && best <= VERDICT_UNKNOWN) {
		judgement->cost = (struct cost){0};
		report_add(report, RULE_NOT_MODELLED, FIELD_NONE,
			   "The price depends on " UNSEEN
			   ": PriorityFlags, SelectTypeParameters and "
			   "the memory defaults. Nor does REST show a submit filter.");
	}
	if (judgement->verdict != VERDICT_RUNS || judgement->start == START_FITS_NOW) {
		judgement->start = START_UNKNOWN; /* what counts against each limit is not told */
	}
}

struct request rest_judge(const struct proposal *proposal, struct report *report)
{
	const struct facts *facts = proposal->facts;
	struct arena *arena = report->arena;
	struct report reports[ASSUMPTION_COUNT];

	if (!facts->settings) {
		return slurm_judge(proposal, report);
	}
	struct request asked = slurm_read(proposal, arena);
	bool queueless = lacks_default_queue(facts, &asked);

	for (enum assumption assumption = 0; assumption < ASSUMPTION_COUNT; assumption++) {
		struct settings settings = assumed_settings(facts, assumption, &asked, arena);
		struct facts assumed = *facts;
		struct proposal there = *proposal;

		assumed.settings = &settings;
		assumed.queues = queueless ? NULL : facts->queues;
		there.facts = &assumed;
		reports[assumption] = report_new(arena);
		slurm_judge(&there, &reports[assumption]);
	}
	bool agreed =
		assume_merge(report, reports, "REST does not say whether the site enforces this.");

	if (queueless) {
		report_withdraw(report, RULE_UNREADABLE, FIELD_NONE, 0);
		report_add(
			report, RULE_UNREADABLE, FIELD_QUEUE,
			"The job names no partition, and REST does not say which is the default.")
			->fix = "Name one with --partition.";
	}
	settle(report, facts, reports, agreed);
	return asked;
}
