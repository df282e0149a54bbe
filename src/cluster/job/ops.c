#include "cluster/job/ops.h"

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
	return !change->queue && !change->account && !change->qos && !change->features &&
	       !change->nodes && !change->tasks && !change->tasks_per_node &&
	       !change->cpus_per_task && !change->memory.per && !change->gpus.count;
}
