/* Fixes that a queued job cannot take, so that it needs a new job. */
#include "tests/support/fake_queue.h"

/*
 * Job 4107 waits for four H100s, and four A100s are free. Slurm 22.05 cannot change the type.
 * A job has the dependency in ~/needs.ID.
 */
static const char *new_site(void)
{
	const char *fake = fake_queue_new("");

	test_write(
		text("%s/home/job.sh", fake),
		"#!/bin/bash\n#SBATCH -A climate -p gpu -t 30 --mem=1G --gres=gpu:h100:4\ntrue\n");
	test_write(text("%s/home/fields", fake),
		   "job[Partition]=gpu job[tres-per-node]=gres:gpu:h100:4\n"
		   "job[tres-alloc]=cpu=1,mem=1G,node=1,gres/gpu=4,gres/gpu:h100=4\n"
		   "job[SubmitTime]=$(<~/sent) job[Dependency]=$(cat ~/needs.$id 2>/dev/null)\n");
	fake_shell(fake, "berth submit job.sh; stat -c %%Y ../submitted >sent; : >../calls; "
			 "sed -i '/for field/i source ~/fields' ../squeue.instead");
	fake_queue_set(fake, "4107 PENDING job.sh Resources\n");
	return fake;
}

static void a_sooner_start_replaces_the_job_and_says_with_what(void **state)
{
	const char *fake = new_site();
	struct ran ran = fake_shell(fake, "berth why 4107 --choose 1");

	assert_contains(ran.err, "Use a100 GPUs");
	assert_contains(test_read(text("%s/submitted", fake)), "gpu:a100:4");
	assert_string_equal(fake_queue_actions(fake), "scancel 4107\n");
}

static void a_job_that_starts_meanwhile_is_not_run_twice(void **state)
{
	const char *fake = new_site();

	/* Its script is looked for after the queue has been read. */
	fake_shell(fake, "sed -i '1i [[ $* != *--Format=* ]] || echo 4107 RUNNING job.sh >~/queue' "
			 "../squeue.instead");
	assert_contains(fake_shell(fake, "berth why 4107 --choose 1").err,
			"was not submitted again: it is no longer pending");
	assert_int_equal(fake_calls(fake, "sbatch") + fake_calls(fake, "scancel"), 0);
}

static void a_job_that_another_waits_for_is_kept(void **state)
{
	static const char *const needs[] = {"afterok:4107(unfulfilled)", "singleton(unfulfilled)"};
	const char *fake = new_site();

	fake_queue_set(fake, "4107 PENDING job.sh Resources\n4108 PENDING job.sh Dependency\n");
	for (size_t i = 0; i < COUNT_OF(needs); i++) {
		test_write(text("%s/home/needs.4108", fake), needs[i]);
		assert_contains(fake_shell(fake, "berth why 4107 --choose 1").err,
				"job 4108 depends on it");
	}
	assert_int_equal(fake_calls(fake, "sbatch") + fake_calls(fake, "scancel"), 0);
}

static void a_job_that_is_split_is_not_just_shortened(void **state)
{
	const char *script = test_shell("berth --demo why 50 --choose 2").out;

	assert_contains(script, "--time=3-00:00:00\n");
	assert_contains(script, "max_parts=2 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sooner_start_replaces_the_job_and_says_with_what),
		cmocka_unit_test(a_job_that_starts_meanwhile_is_not_run_twice),
		cmocka_unit_test(a_job_that_another_waits_for_is_kept),
		cmocka_unit_test(a_job_that_is_split_is_not_just_shortened),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
