#ifndef BERTH_ADAPTER_SLURM_CTLD_QUEUED_H
#define BERTH_ADAPTER_SLURM_CTLD_QUEUED_H

#include "adapter/rules.h"

/* The member of the table of rules. */
void slurm_check_queued(const struct facts *facts, const struct job *job, struct report *report);

#endif
