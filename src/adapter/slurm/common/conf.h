/* Questions about the controller's slurm.conf and its release. */
#ifndef BERTH_ADAPTER_SLURM_COMMON_CONF_H
#define BERTH_ADAPTER_SLURM_COMMON_CONF_H

#include "adapter/slurm/common/tres_billing.h"
#include "model/snapshot.h"

/* A key of slurm.conf; NULL if it is unset or unknown. */
const char *slurm_setting(const struct facts *facts, const char *key);
/* Whether that list holds WORD. */
bool slurm_setting_has(const struct facts *facts, const char *key, const char *word);
/* Whether TopologyPlugin is topology/block. */
bool slurm_has_blocks(const struct facts *facts);
/* Whether the controller's release is at least RELEASE, as 2302 for 23.02. */
bool slurm_since(const struct facts *facts, int release);
/* The number after KEY, which ends in "=", in a LIST of parameters or NULL; else UNKNOWN. */
int64_t slurm_parameter(const char *list, const char *key);

/* Each is PARTITION's setting, or else the cluster's. An unset KEY of JobDefaults gives 0. */
int64_t slurm_job_default(const struct facts *facts, const struct queue *partition,
			  const char *key);
const char *slurm_select_parameters(const struct facts *facts, const struct queue *partition);
/* Whether those allocate whole cores; whether they allocate memory. */
bool slurm_allocates_cores(const struct facts *facts, const struct queue *partition);
bool slurm_allocates_memory(const struct facts *facts, const struct queue *partition);
struct billing_weights slurm_billing_weights(const struct facts *facts,
					     const struct queue *partition);
struct memory slurm_default_memory(const struct facts *facts, const struct queue *partition);
struct memory slurm_max_memory(const struct facts *facts, const struct queue *partition);

#endif
