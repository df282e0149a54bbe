/* Jobs that berth new writes, on real Slurm. */
#include "tests/support/lab.h"

static void tasks_get_their_index_cpus_and_directory(void **state)
{
	const char *lab = lab_open("zaratan");

	lab_empty(lab);
	struct ran ran = lab_shell(
		lab, "alice",
		"rm -rf written && mkdir -p written/run1 && cd written && cat >run1/solver <<'END' "
		"&&\n"
		"#!/bin/sh\necho $SLURM_PROCID $V $OMP_NUM_THREADS "
		"$(scontrol -o show step $SLURM_JOB_ID.$SLURM_STEP_ID | grep -o ' CPUs=[0-9]*')\n"
		"END\n"
		"chmod +x run1/solver && "
		"berth new -o array.sh -a 1-3 -c 2 -- touch s_{task}_R{cpus} && "
		"berth new -o mpi.sh -n 2 -c 3 -- 'cd run1 && V=x ./solver | sort >seen' && "
		"sbatch -Q array.sh && sbatch -Q mpi.sh");

	assert_int_equal(ran.status, 0);
	lab_await_no_jobs(lab, "");
	assert_string_equal(lab_shell(lab, "alice", "cd written; echo s_*; cat run1/seen").out,
			    "s_1_R2 s_2_R2 s_3_R2\n0 x 3 CPUs=6\n1 x 3 CPUs=6\n");
}

static void a_total_of_gpus_is_allocated_and_priced(void **state)
{
	static const struct {
		const char *options;
		int gpus;
	} cases[] = {{"-N 2 -G 2", 2},
		     {"-N 2 -G 3", 3},
		     {"-n 4 -G 2", 2},
		     {"-G 3", 3},
		     {"-N 2 --gpus-per-node 2", 4}};
	const char *lab = lab_open("zaratan");

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		lab_empty(lab);

		struct ran ran = lab_shell(
			lab, "alice", "berth new --submit -t 1h --gpu-type a100 %s -- sleep 600",
			cases[i].options);

		assert_contains(ran.err, text("Costs %d SU", 48 * cases[i].gpus));
		lab_await(lab, "[[ -n $(squeue -h -t R) ]]");

		const char *given = lab_shell(lab, "alice", "squeue -h -O tres-alloc:200").out;

		assert_contains(given, text("gres/gpu=%d,", cases[i].gpus));
		assert_contains(given, text("billing=%d,", 48 * cases[i].gpus));
	}
	lab_empty(lab);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tasks_get_their_index_cpus_and_directory),
		cmocka_unit_test(a_total_of_gpus_is_allocated_and_priced),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
