/* Between a script's directives and the request that they stand for. */
#ifndef BERTH_ADAPTER_SLURM_SBATCH_REQUEST_H
#define BERTH_ADAPTER_SLURM_SBATCH_REQUEST_H

#include "adapter/slurm/sbatch/options.h"
#include "adapter/slurm/sbatch/script.h"

/* The directives in force for one part of a job. */
struct part {
	size_t index;
	const struct directive *given[OPT_NAMED_COUNT]; /* NULL if absent or not valid */
	const struct directive *holds[FIELD_COUNT];	/* what each member of REQUEST came from */
	/* What else --tres-per-task lists, written as for --gres and --licenses; or NULL. */
	const char *gres_per_task, *licenses_per_task;
	struct request request;
};

/* One for each of the script's parts, with their requests linked. */
struct part *script_parts(const struct script *script);
/* The value of the option ID, or NULL. */
const char *part_text(const struct part *part, enum option_id id);
/* The same as a number; 0 if it is absent. */
int64_t part_count(const struct part *part, enum option_id id);

/* Members of the table of rules. */
bool slurm_has_field(enum field field);
struct request slurm_read(const struct check_input *input, struct arena *arena);
const char *slurm_write(const struct check_input *original, const struct request *request,
			struct arena *arena, enum field *fault, struct error *err);
struct words slurm_interactive(const struct request *request, const char *shell,
			       struct arena *arena);

/* tres_per_task.c: --tres-per-task, as the older options that it stands for. */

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
