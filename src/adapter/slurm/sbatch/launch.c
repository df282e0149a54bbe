#include "adapter/slurm/sbatch/launch.h"

#include "adapter/slurm/common/conf.h"
#include "base/text.h"

struct launch slurm_launch(const struct facts *facts, const struct request *request,
			   struct arena *arena)
{
	struct launch launch = {.prefix = "srun"};

	const char *plugin =
		facts->settings ? native_get(facts->settings->native, "MpiDefault") : NULL;

	(void)arena;
	/*
	 * With no plugin, Open MPI aborts under srun, and MPICH runs each rank alone. Every mpirun
	 * knows Slurm, but that of Open MPI (4, then 5) may bind all of a rank's threads to one
	 * core.
	 */
	if (plugin &&
	    text_equal_nocase(text_or(slurm_setting(facts, "MpiDefault"), "none"), "none")) {
		launch.mpi_prefix = "mpirun";
		launch.mpi_setup = request->cpus_per_task > 1
					   ? "export OMPI_MCA_hwloc_base_binding_policy=none "
					     "PRTE_MCA_hwloc_default_binding_policy=none"
					   : NULL;
	}
	/*
	 * In 22.05 and 23.02, srun does not inherit sbatch's --cpus-per-task. The variable does no
	 * harm in other releases, and also reaches an srun that the user wrote.
	 */
	if (request->cpus_per_task > 1) {
		launch.setup = "export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}";
	}
	return launch;
}

bool slurm_takes_gpu_total(const struct facts *facts)
{
	const char *plugin = slurm_setting(facts, "SelectType");

	return !text_contains_nocase(plugin, "linear") && !text_contains_nocase(plugin, "cons_res");
}
