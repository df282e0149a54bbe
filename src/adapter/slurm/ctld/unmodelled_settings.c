#include "adapter/slurm/ctld/unmodelled_settings.h"

#include "adapter/slurm/common/values.h"
#include "base/text.h"

static bool mentions(const struct facts *facts, const char *key, const char *word)
{
	return text_contains_nocase(slurm_setting(facts, key), word);
}

/* The job needs a label or a key that its owner may lack. */
static bool needs_credentials(const struct facts *facts)
{
	return (mentions(facts, "MCSParameters", "enforced") &&
		mentions(facts, "MCSPlugin", "group")) ||
	       slurm_setting_has(facts, "AccountingStorageEnforce", "wckeys");
}

static bool is_listed(const struct sbatch_job *job, const struct queue *queue)
{
	return job->request->queue ? slurm_list_has(job->request->queue, queue->name)
				   : queue->is_default;
}

static bool has_topology(const struct facts *facts, const struct queue *queue)
{
	return (slurm_setting(facts, "TopologyPlugin") &&
		!mentions(facts, "TopologyPlugin", "none") &&
		!mentions(facts, "TopologyPlugin", "default") &&
		!mentions(facts, "TopologyPlugin", "flat")) ||
	       slurm_text(native_get(queue->native, "Topology"));
}

/* Nodes of two blocks, or of switches that are not joined, cannot serve one job. */
static bool may_span_topology(const struct sbatch_job *job, const struct queue *queue,
			      int64_t max_cpus)
{
	const struct job_resources *resources = &job->resources;
	bool outgrows_a_node =
		resources->cpus > max_cpus ||
		(resources->tasks_per_node && resources->tasks > resources->tasks_per_node);

	return has_topology(job->facts, queue) && (resources->min_nodes > 1 || outgrows_a_node);
}

static bool partition_may_differ(const struct sbatch_job *job, const struct queue *queue)
{
	const struct inventory *inventory = job->facts->inventory;
	int64_t max_cpus = 0;

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		if (words_contain(kind->queues, queue->name)) {
			if (native_get(kind->native, "RestrictedCoresPerGPU")) {
				return true;
			}
			max_cpus = max64(max_cpus, kind->cpus);
		}
	}
	return may_span_topology(job, queue, max_cpus);
}

void slurm_check_unmodelled_settings(const struct sbatch_job *job)
{
	const struct facts *facts = job->facts;
	struct report *report = job->script->report;
	bool *needs_dry_run = &report->result.needs_dry_run;

	if (facts_published(facts)) {
		return;
	}
	*needs_dry_run |= needs_credentials(facts) ||
			  (job->constraint.count && slurm_setting(facts, "NodeFeaturesPlugins"));
	for (size_t i = 0; facts->queues && i < facts->queues->count && !*needs_dry_run; i++) {
		const struct queue *queue = &facts->queues->items[i];

		*needs_dry_run = is_listed(job, queue) && partition_may_differ(job, queue);
	}
	/* This is --gres-flags=enforce-binding for every job. */
	if (job->resources.gres_count &&
	    slurm_setting_has(facts, "SelectTypeParameters", "ENFORCE_BINDING_GRES")) {
		*needs_dry_run = true;
		report->price_unknown |= !job->script->input->imposed.accepted;
	}
}
