/* A QOS with Flags=Relative (23.11), whose TRES limits are percentages that print as counts. */
#ifndef BERTH_ADAPTER_SLURM_CTLD_RELATIVE_QOS_H
#define BERTH_ADAPTER_SLURM_CTLD_RELATIVE_QOS_H

#include "model/snapshot.h"

/* TRES, which QOS sets, as a count; its value is UNKNOWN if the total is. */
struct tres_limit slurm_absolute_limit(const struct facts *facts, const struct qos *qos,
				       struct tres_limit tres, struct arena *arena);
/* Whether QOS, which may be NULL, is relative to a partition, so that no job may have it. */
bool slurm_qos_is_for_partition(const struct facts *facts, const struct qos *qos);

#endif
