/* How a new PBS or Torque job starts its tasks. */
#include "adapter/pbs/qsub/script.h"

#include <inttypes.h>

struct launch pbs_launch(enum pbs_dialect dialect, const struct facts *facts,
			 const struct request *request, struct arena *arena)
{
	struct qsub_script script = qsub_parse(dialect, facts, "", arena);
	struct chunk chunk = qsub_chunk_for(&script, request);
	int64_t slots = amount_multiply(chunk.count, max64(chunk.ranks, 1));
	int64_t tasks = request->tasks > 1 ? request->tasks : slots;
	int64_t cpus = max64(request->cpus_per_task, 1);
	struct launch launch = {.prefix = "mpiexec"};

	/* NCPUS and PBS_NUM_PPN count the CPUs of all the tasks on a node. */
	if (chunk.ranks > 1) {
		launch.cpus = arena_printf(arena, "%" PRId64, cpus);
	}
	if (dialect == DIALECT_TORQUE && cpus > 1) {
		/* Torque's node file has a line for each CPU, and mpiexec starts a task a line. */
		launch.prefix_setup = arena_printf(arena,
						   "task_hosts=$(mktemp); awk 'NR %% %" PRId64
						   " == 0' \"$PBS_NODEFILE\" >\"$task_hosts\"",
						   cpus);
		launch.prefix = arena_printf(
			arena, "mpiexec -n %" PRId64 " -machinefile \"$task_hosts\"", tasks);
	} else if (tasks != slots) {
		launch.prefix = arena_printf(arena, "mpiexec -n %" PRId64, tasks);
	}
	return launch;
}
