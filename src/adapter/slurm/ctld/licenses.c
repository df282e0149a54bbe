#include "adapter/slurm/ctld/licenses.h"

#include "adapter/slurm/common/values.h"
#include "adapter/slurm/ctld/releases.h"
#include "base/text.h"

#include <string.h>

int64_t slurm_license_total(const struct facts *facts, const char *name)
{
	const char *cursor = slurm_setting(facts, "Licenses");
	int64_t total = 0;

	for (struct slurm_gres license; slurm_next_gres(&cursor, &license);) {
		total = amount_add(total, text_equal(license.name, name) ? license.count : 0);
	}
	return total;
}

static void refuse(const struct sbatch_job *job, enum rule rule, const struct directive *given,
		   const char *message)
{
	struct finding *finding = script_report(job->script, rule, given, "%s", message);

	finding->part = job->part->index;
	if (given->option == OPTION(OPT_LICENSES)) {
		script_propose(job->script, finding, given, NULL);
	} else {
		finding->fix = "Ask for fewer tasks, or change the licences of --tres-per-task.";
	}
}

static struct gres *license_named(struct sbatch_job *job, const char *name)
{
	struct job_resources *resources = &job->resources;
	struct gres *license = FIND_BY(resources->licenses, resources->license_count, name, name);

	if (!license) {
		license = ARENA_PUSH(job->arena, resources->licenses, resources->license_count);
		license->name = name;
	}
	return license;
}

/* ITEM of GIVEN, TIMES over. */
static void add_license(struct sbatch_job *job, const struct directive *given, const char *item,
			int64_t times)
{
	struct report *report = job->script->report;
	struct sbatch_gres license;
	bool valid = sbatch_gres(words_join(job->arena, words_split(job->arena, item, "="), ":"),
				 NULL, &license, job->arena) &&
		     !license.type;
	int64_t total = slurm_license_total(job->facts, license.name);

	/* Those of a licence server are in the accounting database, not in slurm.conf. */
	if (strchr(item, '@')) {
		script_report(job->script, RULE_NOT_MODELLED, given,
			      "berth does not check the licence '%s'.", item);
		report->result.needs_dry_run = true;
		total = INT64_MAX;
	}
	struct gres *resources = valid && total ? license_named(job, license.name) : NULL;
	int64_t count =
		amount_add(amount_multiply(license.count, times), resources ? resources->count : 0);

	if (!valid || count > total) {
		refuse(job, RULE_UNKNOWN_RESOURCE, given,
		       arena_printf(job->arena,
				    "The job asks for the licence %s%s, and this cluster has %s of "
				    "that name.",
				    item, times > 1 ? " for each task" : "",
				    total && total < INT64_MAX ? format_count(total).text
							       : "none"));
	} else if (resources) {
		resources->count = count;
	}
}

void slurm_check_licenses(struct sbatch_job *job)
{
	const struct part *part = job->part;
	const char *list = part_text(part, OPT_LICENSES);
	struct words asked = words_split(job->arena, list, ",;|");
	struct words per_task = words_split(job->arena, part->licenses_per_task, ",");
	bool either = list && strchr(list, '|');
	int64_t tasks = max64(max64(job->resources.tasks, job->resources.min_nodes), 1);

	if (!job->facts->settings || (!asked.count && !per_task.count)) {
		return;
	}
	if (facts_published(job->facts)) {
		report_unpublished(job->script->report, FIELD_NONE, "its licences");
		return;
	}
	if (either && (strpbrk(list, ",;") || per_task.count)) {
		refuse(job, RULE_BAD_VALUE, part->given[OPT_LICENSES],
		       "A job's licences are joined either by commas or by |, not by both.");
		return;
	}
	/* Limits count every alternative of "a|b" until the job starts. */
	for (size_t i = 0; i < asked.count; i++) {
		add_license(job, part->given[OPT_LICENSES], asked.items[i], 1);
	}
	for (size_t i = 0; i < per_task.count; i++) {
		add_license(job, part->given[OPT_TRES_PER_TASK], per_task.items[i], tasks);
	}
}

void slurm_check_component_licenses(const struct sbatch_job *job)
{
	const struct directive *given = job->part->given[OPT_LICENSES];

	if (given && job->part->index && slurm_does(job->facts, ONLY_LEADER_TAKES_LICENSES)) {
		refuse(job, RULE_CONFLICT, given,
		       "Only the first component of a heterogeneous job may ask for licences.");
	}
}

struct placements slurm_with_one_license(const struct sbatch_job *job, struct placements placements,
					 const struct billing_weights *billing_weights)
{
	const struct job_resources *resources = &job->resources;
	struct placements each = {0};

	if (!resources->license_count ||
	    !strchr(text_or(part_text(job->part, OPT_LICENSES), ""), '|')) {
		return placements;
	}
	for (size_t i = 0; i < placements.count * resources->license_count; i++) {
		const char *kept = resources->licenses[i % resources->license_count].name;
		struct allocation *given = ARENA_PUSH(job->arena, each.items, each.count);

		*given = placements.items[i / resources->license_count];
		for (size_t h = 0; h < given->tres_count; h++) {
			struct gres *held = &given->tres[h];

			if (FIND_BY(resources->licenses, resources->license_count, name,
				    held->name) &&
			    !text_equal(held->name, kept)) {
				held->count = 0;
			}
		}
		given->billing = tres_billing(billing_weights, given);
	}
	return each;
}
