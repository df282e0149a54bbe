/*
 * In a federation, the cluster that took a job keeps only a REVOKED record of it once a sibling has
 * it (fed_mgr_job_revoke, 22.05 to 26.05). This stage follows the user's squeue, and puts the
 * sibling's record in its place. Where that fails, the job's state stays unknown.
 */
#ifndef BERTH_ADAPTER_SLURM_READ_FEDERATION_H
#define BERTH_ADAPTER_SLURM_READ_FEDERATION_H

#include "run/query.h"

bool slurm_plan_federation(struct query *query, struct command_spec *command);
enum outcome slurm_finish_federation(struct query *query, const struct command_end *end,
				     struct error *err);

#endif
