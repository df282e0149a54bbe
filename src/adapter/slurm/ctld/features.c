/* Some sites' pages give features to --gres, joined by colons: "--gres=il:a100". */
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/ctld/job.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* What such a value means. */
struct gres_features {
	struct words features;
	struct words gres; /* the items of --gres that stay, and a GPU that a feature stands for */
	bool misplaced;
};

/* False if a word of ITEM is no feature, type of GPU or count. */
static bool read_item(const struct sbatch_job *job, const char *item, struct gres_features *found)
{
	struct words words = words_split(job->arena, item, ":");
	struct words types = slurm_node_names(job, true), features = slurm_node_names(job, false);
	const char *type = NULL;
	int64_t count = UNKNOWN;
	bool wants_gpu = !job->request->gpus.count, gpu = false;

	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i];
		bool is_type = wants_gpu && words_contain(types, word);

		/* Where a feature is a model of GPU, the GPUs themselves may have no type. */
		if (words_contain(features, word)) {
			words_add_unique(&found->features, job->arena, word);
			gpu = gpu || is_type;
		} else if (is_type && !type) {
			type = word;
		} else if (wants_gpu && text_equal(word, RESOURCE_GPU)) {
			gpu = true;
		} else if (i == 0 || i + 1 < words.count || (count = amount_parse(word)) < 1) {
			return false;
		}
	}
	if (type || gpu) {
		words_printf(&found->gres, job->arena, RESOURCE_GPU ":%s%s%" PRId64,
			     text_or(type, ""), type ? ":" : "", max64(count, 1));
	}
	found->misplaced = true;
	return words.count > 0;
}

static bool read_gres(const struct sbatch_job *job, const char *value, struct gres_features *found)
{
	struct words items = words_split(job->arena, value, ",");
	struct words names = slurm_list(job->arena, slurm_setting(job->facts, "GresTypes"));
	struct sbatch_gres gres;

	words_add(&names, job->arena, RESOURCE_GPU);
	for (size_t i = 0; i < items.count; i++) {
		if (sbatch_gres(items.items[i], NULL, &gres, job->arena) &&
		    words_contain(names, gres.name)) {
			words_add(&found->gres, job->arena, items.items[i]);
		} else if (!read_item(job, items.items[i], found)) {
			return false;
		}
	}
	return found->misplaced;
}

/* Gives the option ID that VALUE, or with NULL leaves it out. Adds how it is spelt to SPELT. */
static void set_option(const struct sbatch_job *job, struct finding *finding, enum option_id id,
		       const char *value, struct words *spelt)
{
	const struct script *script = job->script;
	const struct directive *old = script_find(script, job->part->index, OPTION(id));

	if (value) {
		words_add(spelt, job->arena, sbatch_spell(OPTION(id), value, job->arena));
	}
	edits_merge(&finding->edits, job->arena,
		    script_set(script, job->part->index, old, value ? OPTION(id) : NULL, value));
}

/* OLD, and then WORDS. Slurm reads a constraint from left to right, so "a|b&c" needs c. */
static const char *joined(const struct sbatch_job *job, const char *old, struct words words,
			  const char *separator)
{
	struct words all = {0};

	words_add_if_set(&all, job->arena, old);
	words_merge(&all, job->arena, words);
	return text_or(words_join(job->arena, all, separator), NULL);
}

bool slurm_report_misplaced_features(struct sbatch_job *job, enum option_id id)
{
	const struct directive *given = script_find(job->script, job->part->index, OPTION(id));
	const char *value = given ? text_or(given->value, "") : "";
	bool in_gres = id == OPT_GRES;
	struct gres_features found = {0};
	struct words spelt = {0};

	if (!given) {
		return false;
	}
	if (in_gres ? !read_gres(job, value, &found)
		    : !strchr(value, ':') || words_contain(slurm_node_names(job, false), value) ||
			      !read_item(job, value, &found)) {
		return false;
	}
	report_withdraw(job->script->report, RULE_BAD_VALUE, OPTION(id)->field, given->line.number);

	struct finding *finding = script_report(
		job->script, in_gres ? RULE_UNKNOWN_RESOURCE : RULE_UNKNOWN_FEATURE, given,
		in_gres ? "Standard Slurm refuses --gres=%s: features of nodes go in --constraint, "
			  "joined by &, and a GPU is asked for as gpu:TYPE:COUNT."
			: "Standard Slurm refuses --constraint=%s: features are joined by &, and a "
			  "feature alone gives no GPU.",
		value);

	if (found.features.count || !in_gres) {
		set_option(
			job, finding, OPT_CONSTRAINT,
			joined(job, in_gres ? job->request->features : NULL, found.features, "&"),
			&spelt);
	}
	if (found.gres.count || in_gres) {
		set_option(job, finding, OPT_GRES,
			   joined(job, in_gres ? NULL : part_text(job->part, OPT_GRES), found.gres,
				  ","),
			   &spelt);
	}
	report_advise(job->script->report, finding, "Write %s.",
		      words_phrase(job->arena, spelt, "and"));
	finding->brief = in_gres ? "features go in the constraint" : "join features by &";
	finding->part = job->part->index;
	if (given->origin == FROM_VARIABLE) {
		finding->edits = (struct edits){0};
	}
	job->malformed = true;
	return true;
}
