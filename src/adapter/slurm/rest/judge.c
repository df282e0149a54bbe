/*
 * slurmrestd does not give slurm.conf, on which verdicts and prices turn. So a script is judged
 * as at the most lenient site and at the strictest, and what they disagree on is unknown.
 */
#include "adapter/slurm/ctld/trial.h"
#include "adapter/slurm/rest/rest.h"
#include "base/text.h"

enum temper { LENIENT, USUAL, STRICT, TEMPER_COUNT };

/* A NULL leaves the setting out. */
static const struct {
	const char *key, *values[TEMPER_COUNT];
} suppositions[] = {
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

static struct settings suppose(const struct facts *facts, enum temper temper,
			       const struct request *asked, struct arena *arena)
{
	struct settings settings = *facts->settings;

	settings.native = (struct native){0};
	for (size_t i = 0; i < COUNT_OF(suppositions); i++) {
		native_add(&settings.native, arena, suppositions[i].key,
			   suppositions[i].values[temper]);
	}
	native_add(&settings.native, arena, "GresTypes", device_names(facts->inventory, arena));
	native_add(&settings.native, arena, "Licenses",
		   temper == STRICT ? NULL : native_get(asked->native, "--licenses"));
	settings.enforces_accounts = settings.keeps_accounts && temper != LENIENT;
	settings.enforces_limits = settings.enforces_accounts;
	settings.charges_largest = temper != STRICT;
	if (temper == STRICT) {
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

static bool has_error(const struct judgement *judgement, const char *rule)
{
	for (size_t i = 0; i < judgement->finding_count; i++) {
		if (judgement->findings[i].severity == SEVERITY_ERROR &&
		    text_equal(judgement->findings[i].rule, rule)) {
			return true;
		}
	}
	return false;
}

/* A fault that the lenient site passes is only a warning. */
static void adopt_findings(struct report *report, const struct report *reports, bool queueless)
{
	const struct judgement *usual = &reports[USUAL].judgement;

	for (size_t i = 0; i < usual->finding_count; i++) {
		struct finding finding = usual->findings[i];

		if (finding.severity == SEVERITY_ERROR &&
		    !has_error(&reports[LENIENT].judgement, finding.rule)) {
			finding.severity = SEVERITY_WARNING;
			finding.message =
				arena_printf(report->arena,
					     "%s REST does not say whether the site enforces this.",
					     finding.message);
		}
		if (!queueless || !finding_is(&finding, RULE_UNREADABLE)) {
			report_adopt(report, &finding);
		}
	}
	report->directories = reports[USUAL].directories;
	report->directory_count = reports[USUAL].directory_count;
	report->start_directory = reports[USUAL].start_directory;
}

static void settle(struct report *report, const struct facts *facts, const struct report *reports)
{
	struct judgement *judgement = &report->judgement;
	enum verdict best = reports[LENIENT].judgement.verdict;
	bool agreed = best == reports[USUAL].judgement.verdict &&
		      best == reports[STRICT].judgement.verdict;

	judgement->verdict = agreed ? best : VERDICT_UNKNOWN;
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
	judgement->cost.known = judgement->cost.known && reports[STRICT].judgement.cost.known &&
				reports[STRICT].judgement.cost.max_msu == 0;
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
	struct report reports[TEMPER_COUNT];

	if (!facts->settings) {
		return slurm_judge(proposal, report);
	}
	struct request asked = slurm_read(proposal, arena);
	bool queueless = lacks_default_queue(facts, &asked);

	for (enum temper temper = 0; temper < TEMPER_COUNT; temper++) {
		struct settings settings = suppose(facts, temper, &asked, arena);
		struct facts supposed = *facts;
		struct proposal there = *proposal;

		supposed.settings = &settings;
		supposed.queues = queueless ? NULL : facts->queues;
		there.facts = &supposed;
		reports[temper] = report_new(arena);
		slurm_judge(&there, &reports[temper]);
	}
	report->judgement = reports[USUAL].judgement;
	report->judgement.findings = NULL;
	report->judgement.finding_count = 0;
	adopt_findings(report, reports, queueless);
	if (queueless) {
		report_add(
			report, RULE_UNREADABLE, FIELD_QUEUE,
			"The job names no partition, and REST does not say which is the default.")
			->fix = "Name one with --partition.";
	}
	settle(report, facts, reports);
	return asked;
}
