/* The other clusters that share this one's accounting database, which --clusters reaches. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <string.h>

struct words slurm_add_cluster_flag(struct words argv, const char *other_cluster,
				    struct arena *arena)
{
	const char *programs =
		"sacct salloc sbatch scancel scontrol sinfo sprio squeue srun sshare";
	const char *option = arena_printf(arena, "--clusters=%s", other_cluster);
	bool has_flag = argv.count > 1 && text_after(argv.items[1], "--clusters=");
	struct words flagged = {0};

	for (size_t i = 0; i < argv.count; i++) {
		words_add(&flagged, arena, argv.items[i]);
		if (i == 0 && text_listed(programs, argv.items[0]) && !has_flag) {
			words_add(&flagged, arena, option);
		}
	}
	return flagged;
}

static bool plan(struct query *query, struct command_spec *command)
{
	return slurm_plan(
		query, command,
		"sacctmgr --noheader --parsable2 show clusters format=Cluster,ControlHost");
}

/* One with no controller is only a name in the database. */
static bool record(struct query *query, char *text)
{
	const char *name = strsep(&text, "|");

	if (text_or(text, NULL)) {
		native_add(&query->snapshot->settings.native, &query->snapshot->arena, name, text);
	}
	return text != NULL;
}

static const struct stage stages[] = {{"clusters", plan, record, slurm_finish}};

const struct reader slurm_other_clusters_reader = {.stages = stages,
						   .stage_count = COUNT_OF(stages)};
