/* --tres-per-task, as the older options that it stands for. */
#ifndef BERTH_ADAPTER_SLURM_SBATCH_TRES_PER_TASK_H
#define BERTH_ADAPTER_SLURM_SBATCH_TRES_PER_TASK_H

#include "adapter/slurm/sbatch/options.h"

/* Values for -c, --gpus-per-task, --gres and --licenses. Each is NULL if there is none. */
struct tres_per_task {
	const char *cpus, *gpus, *other_gres, *licenses;
};

/* LIST is valid, or NULL. */
struct tres_per_task tres_per_task_read(const char *list, struct arena *arena);
/*
 * LIST, with VALUE for the items that stand for OPTION, which is --cpus-per-task or
 * --gpus-per-task. A NULL VALUE takes them out. NULL if no item is left.
 */
const char *tres_per_task_with(const char *list, const struct sbatch_option *option,
			       const char *value, struct arena *arena);

#endif
