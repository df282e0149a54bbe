/* The plugins that come with Slurm. */
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/filter/filter.h"
#include "adapter/slurm/filter/filtering.h"
#include "base/text.h"

#include <string.h>

/*
 * Modelled, or of no effect on a job. A dry run would count against job_submit/throttle's
 * allowance of submissions, so that one gives no cause for asking.
 */
static const char *const known_plugins =
	"none,all_partitions,require_timelimit,logging,pbs,throttle,syslog,user_defaults";

static const char *bare_name(const char *plugin)
{
	const char *slash = strchr(plugin, '/');

	return slash ? slash + 1 : plugin;
}

const char *slurm_opaque_plugins(const struct settings *settings, struct arena *arena)
{
	static const char *const keys[] = {"JobSubmitPlugins", "CliFilterPlugins"};
	struct words opaque = {0};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		struct words names =
			words_split(arena, slurm_text(native_get(settings->native, keys[i])), ", ");

		for (size_t k = 0; k < names.count; k++) {
			if (!slurm_list_has(known_plugins, bare_name(names.items[k]))) {
				words_add_unique(&opaque, arena, names.items[k]);
			}
		}
	}
	return opaque.count ? words_join(arena, opaque, ", ") : NULL;
}

static bool is_on(const struct facts *facts, const char *plugin)
{
	return text_contains_nocase(slurm_setting(facts, "JobSubmitPlugins"), plugin);
}

bool filter_has_stock_plugins(const struct facts *facts)
{
	return is_on(facts, "all_partitions") || is_on(facts, "require_timelimit");
}

/* From 22.05 to 26.05 it leaves out those that are closed to the user (_user_access). */
static void apply_all_partitions(struct filtering *job)
{
	const struct queue_list *queues = job->facts->queues;
	struct words names = {0};
	size_t named = 0;

	if (!queues || job->imposed.queue) {
		return;
	}
	for (size_t i = 0; i < job->script.part_count; i++) {
		named += job->parts[i].request.queue != NULL;
	}
	if (named) {
		job->lists_for_some_parts = named < job->script.part_count;
		return;
	}
	for (size_t i = 0; i < queues->count; i++) {
		const struct queue *queue = &queues->items[i];

		if (queue->accepts_jobs && slurm_admits_user(job->facts, queue) != ACCESS_CLOSED) {
			words_add(&names, job->arena, queue->name);
		}
	}
	job->lists_all_partitions = true;
	job->imposed.queue = text_or(words_join(job->arena, names, ","), NULL);
}

static void apply_require_timelimit(struct filtering *job, const struct part *part)
{
	int64_t wall_s = filtered_request(job, part).wall_s;

	if (!wall_s && !part->given[OPT_TIME]) {
		filter_require(job, part, OPTION(OPT_TIME), NULL);
	} else if (part->given[OPT_TIME] && (!wall_s || wall_s == INT64_MAX)) {
		script_report(&job->script, RULE_SITE_RULE, part->given[OPT_TIME],
			      "This site requires a time limit.")
			->fix = "Add --time.";
	}
}

void filter_apply_stock_plugins(struct filtering *job)
{
	if (is_on(job->facts, "all_partitions")) {
		apply_all_partitions(job);
	}
	for (size_t i = 0; is_on(job->facts, "require_timelimit") && i < job->script.part_count;
	     i++) {
		apply_require_timelimit(job, &job->parts[i]);
	}
}
