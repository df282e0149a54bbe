#include "session/job_ops.h"

#include "session/state.h"

const struct job_ops *cluster_job_ops(const struct cluster *cluster)
{
	static const struct job_ops none = {0};
	const struct adapter *adapter = cluster_adapter(cluster);

	return adapter && adapter->job_ops ? adapter->job_ops : &none;
}

bool cluster_can_change(const struct cluster *cluster, const struct request *change)
{
	const struct job_ops *ops = cluster_job_ops(cluster);

	if (ops->can_change) {
		return ops->can_change(change);
	}
	/* Without its word, only the time. */
	return !change->queue && !change->account && !change->qos && !change->features &&
	       !change->nodes && !change->tasks && !change->tasks_per_node &&
	       !change->cpus_per_task && !change->memory.per && !change->gpus.count;
}

bool cluster_can_drop_needs(const struct cluster *cluster, const struct job *job)
{
	struct facts facts = cluster_facts(cluster);
	struct action action = {.facts = &facts,
				.kind = ACTION_CHANGE,
				.jobs = WORDS(job->id),
				.change = &(struct request){0},
				.drops_needs = true};
	SCOPED(arena_fini) struct arena scratch = {0};
	struct command_spec command = {0};

	cluster_adapter(cluster)->plan_action(&action, &scratch, &command);
	return command.argv.count > 0;
}

bool cluster_is_reached_by_flag(const struct cluster *cluster)
{
	return cluster->remote.other_cluster != NULL;
}
