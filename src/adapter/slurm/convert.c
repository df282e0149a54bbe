/* Slurm's part in converting a job. */
#include "adapter/convert_ops.h"

#include "adapter/slurm/sbatch/script.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <string.h>

static size_t signs(const char *text)
{
	return 2 * count_marked_lines(text, SBATCH_MARK);
}

static void import_job(struct converted_job *converted)
{
	static const char *const events[][2] = {
		{"BEGIN", "b"}, {"END", "e"}, {"FAIL", "a"}, {"ALL", "abe"}};
	struct words types = words_split(converted->arena, converted->extras[EXTRA_MAIL_WHEN], ",");
	const char *features = converted->request.features;
	struct buf letters = {0};

	for (size_t i = 0; i < types.count; i++) {
		size_t before = letters.length;

		for (size_t k = 0; k < COUNT_OF(events); k++) {
			buf_add(&letters, text_equal_nocase(types.items[i], events[k][0])
						  ? events[k][1]
						  : "");
		}
		if (letters.length == before && !text_equal_nocase(types.items[i], "NONE")) {
			converted_omit(
				converted,
				arena_printf(converted->arena, "--mail-type=%s", types.items[i]),
				"only Slurm sends mail for that event");
		}
	}
	converted->extras[EXTRA_MAIL_WHEN] = text_or(buf_finish(&letters, converted->arena), NULL);
	if (text_equal_nocase(text_or(native_get(converted->request.native, "--export"), "ALL"),
			      "ALL")) {
		converted_remove_native(converted, "--export");
		converted->extras[EXTRA_ENVIRONMENT] = "";
	}
	if (features && strpbrk(features, "|[]()*")) {
		converted_omit(converted,
			       arena_printf(converted->arena, "--constraint=%s", features),
			       "only a list of required features can be converted");
		converted->request.features = NULL;
	}
}

static void export_job(struct converted_job *converted)
{
	static const char *const events[][2] = {{"b", "BEGIN"}, {"e", "END"}, {"a", "FAIL"}};
	struct buf types = {0};

	for (size_t i = 0; i < COUNT_OF(events); i++) {
		if (strstr(text_or(converted->extras[EXTRA_MAIL_WHEN], ""), events[i][0])) {
			buf_add_item(&types, ",", events[i][1]);
		}
	}
	converted->extras[EXTRA_MAIL_WHEN] = text_or(buf_finish(&types, converted->arena), NULL);
	converted->extras[EXTRA_ENVIRONMENT] = NULL; /* sbatch exports it by default */
}

const struct convert_ops slurm_convert_ops = {
	.signs = signs,
	.mark = SBATCH_MARK,
	.variables =
		{
			[VARIABLE_JOB_ID] = {"SLURM_JOB_ID SLURM_JOBID"},
			[VARIABLE_ARRAY_ID] = {"SLURM_ARRAY_JOB_ID"},
			[VARIABLE_TASK] = {"SLURM_ARRAY_TASK_ID"},
			[VARIABLE_NAME] = {"SLURM_JOB_NAME"},
			[VARIABLE_QUEUE] = {"SLURM_JOB_PARTITION"},
			[VARIABLE_SUBMIT_DIRECTORY] = {"SLURM_SUBMIT_DIR"},
			[VARIABLE_SUBMIT_HOST] = {"SLURM_SUBMIT_HOST"},
			[VARIABLE_NODE_COUNT] = {"SLURM_JOB_NUM_NODES SLURM_NNODES"},
			[VARIABLE_NODE_LIST] = {"SLURM_JOB_NODELIST SLURM_NODELIST"},
			[VARIABLE_NODE_FILE] = {NULL, "$(f=$(mktemp); srun hostname </dev/null | "
						      "sort >\"$f\"; echo \"$f\")"},
			[VARIABLE_PROCESSES] = {"SLURM_NTASKS SLURM_NPROCS"},
			[VARIABLE_PROCESSES_ON_NODE] = {"SLURM_NTASKS_PER_NODE"},
			[VARIABLE_CPUS_ON_NODE] = {"SLURM_CPUS_ON_NODE"},
			[VARIABLE_CPUS_PER_PROCESS] = {"SLURM_CPUS_PER_TASK"},
		},
	.variable_prefix = "SLURM_",
	.launcher = "srun",
	.commands = "srun sbatch salloc scontrol squeue scancel sacct sstat sbcast",
	.extra_keys =
		{
			[EXTRA_ERRORS] = "--error",
			[EXTRA_MAIL_TO] = "--mail-user",
			[EXTRA_MAIL_WHEN] = "--mail-type",
			[EXTRA_DIRECTORY] = "--chdir",
			[EXTRA_HOLD] = "--hold",
		},
	.import_job = import_job,
	.export_job = export_job,
};
