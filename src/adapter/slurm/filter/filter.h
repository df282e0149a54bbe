/*
 * What stands between sbatch and slurmctld's own tests: job_submit and cli_filter plugins. Slurm's
 * own are modelled; of a site's, berth knows what its profile states and what a dry run shows.
 */
#ifndef BERTH_ADAPTER_SLURM_FILTER_FILTER_H
#define BERTH_ADAPTER_SLURM_FILTER_FILTER_H

#include "adapter/rules.h"

/* The member of the table of rules: slurm_check on the job as the plugins leave it. */
struct request slurm_check_filtered(const struct check_input *input, struct report *report);
/* The names of the plugins in SETTINGS that berth cannot see into, or NULL if there are none. */
const char *slurm_opaque_plugins(const struct settings *settings, struct arena *arena);

#endif
