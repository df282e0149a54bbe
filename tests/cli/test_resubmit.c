/* berth's copies of what it submits, on a stand-in that never lists those jobs. */
#include "submit/kept.h"
#include "tests/support/fake_queue.h"
#include "tests/support/mock_rest.h"

#define STORE ".local/state/berth/submitted"

static const char sbatch[] =
	"{ pwd; printf '[%s]' \"${@:3}\"; echo; env | grep -E '^(SBATCH_|LR=)' | "
	"sort; cat \"${2:--}\"; } >~/sent; cat ~/next_id\n";

static const char *new_site(void)
{
	const char *fake = fake_queue_new("");

	fake_instead(fake, "sbatch", sbatch);
	fake_shell(fake, "echo 4107 >next_id; mkdir work; printf '%%s\\n' '#!/bin/bash' "
			 "'#SBATCH -t 5' $'train $LR \"$@\" # \\xe9' >work/job.sh");
	return fake;
}

static const char *sent(const char *fake)
{
	return test_read(text("%s/home/sent", fake));
}

static void a_job_runs_again_from_the_copy_alone(void **state)
{
	const char *fake = new_site();

	assert_int_equal(fake_shell(fake,
				    "cd work; LR=0.1 SBATCH_TIMELIMIT=20 SBATCH_EXPORT=ALL berth "
				    "submit job.sh -- 'a b' '' c && mv job.sh ../was.sh")
				 .status,
			 0);
	assert_int_equal(fake_shell(fake, "berth script 4107 | cmp - was.sh").status, 0);

	struct ran ran = fake_shell(fake, "LR=9 SBATCH_PARTITION=gpu berth resubmit 4107");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.err, "berth's copy");
	assert_contains(sent(fake),
			"/home/work\n[a b][][c]\nLR=0.1\nSBATCH_EXPORT=ALL\n#!/bin/bash\n");
	assert_contains(sent(fake), "#SBATCH -t 20\n");
	assert_contains(sent(fake), "#SBATCH --job-name=job.sh\n");
	assert_contains(sent(fake), "\ntrain $LR \"$@\" # \xe9\n");
	assert_contains(fake_shell(fake, "berth resubmit --print 4107").out, "set -- 'a b' '' c\n");
	assert_int_equal(fake_shell(fake, "berth resubmit 4107 -- a b c").status, 3);
}

static void a_change_to_the_file_is_mentioned_and_not_sent(void **state)
{
	const char *fake = new_site();

	assert_contains(fake_shell(fake, "berth submit work/job.sh; echo new >>work/job.sh; berth "
					 "resubmit 4107")
				.err,
			"job.sh has changed since");
	assert_lacks(sent(fake), "new\n");
}

static void the_copies_are_private_and_hold_no_credential(void **state)
{
	const char *fake = new_site();

	assert_string_equal(fake_shell(fake, "umask 0; HF_TOKEN=hush berth new --submit -- 'get "
					     "$HF_TOKEN' >/dev/null; stat -c %%a " STORE " " STORE
					     "/*; grep -c hush " STORE "/*")
				    .out,
			    "700\n600\n0\n");
}

static void the_oldest_copies_go_at_either_limit(void **state)
{
	const char *fake = new_site();

	fake_shell(fake, "mkdir -p " STORE "; cd " STORE "; seq -f %%g.1.a.job %d | xargs touch",
		   KEPT_MAX_JOBS);
	assert_string_equal(fake_shell(fake,
				       "touch -d 2001-01-01 " STORE "/7.1.a.job; berth submit "
				       "work/job.sh >&2; ls " STORE " | grep -c .; ls " STORE
				       " | grep -c '^7\\.'")
				    .out,
			    text("%d\n0\n", KEPT_MAX_JOBS));
	assert_string_equal(fake_shell(fake,
				       "rm " STORE "/*; truncate -s %d " STORE "/1.1.a.job; berth "
				       "submit work/job.sh >&2; ls " STORE " | cut -d. -f1",
				       KEPT_MAX_BYTES)
				    .out,
			    "4107\n");
}

static void a_home_that_takes_nothing_is_no_failure(void **state)
{
	const char *fake = new_site();
	struct ran ran = fake_shell(fake, "touch .local; berth submit work/job.sh");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.out, "Submitted job 4107. berth could not keep a copy");
	assert_int_equal(fake_shell(fake, "berth resubmit 4107").status, 2);
}

static void a_cut_copy_or_another_clusters_is_not_used(void **state)
{
	const char *fake = new_site();

	fake_shell(fake, "berth submit work/job.sh; truncate -s -3 " STORE "/*");
	assert_int_equal(fake_shell(fake, "berth script 4107").status, 2);
	fake_shell(fake, "echo '4107;second' >next_id; berth submit work/job.sh");
	assert_int_equal(fake_shell(fake, "berth script 4107").status, 2);
}

/* The stand-in's history has a job 100023 from long before now. */
static void a_copy_is_not_taken_for_another_job_of_its_id(void **state)
{
	const char *fake = new_site();

	fake_shell(fake, "echo 100023 >next_id; berth submit work/job.sh");
	assert_contains(fake_shell(fake, "ls " STORE).out, "100023.");

	struct ran ran = fake_shell(fake, "berth script 100023; berth resubmit --print 100023");

	assert_int_equal(ran.status, 3);
	assert_string_equal(ran.out, "");
}

static void a_job_that_may_be_queued_is_not_sent_twice(void **state)
{
	const char *fake = new_site();

	fake_shell(fake, "berth submit work/job.sh; rm sent");
	fake_queue_set(fake, "4107 RUNNING job.sh\n");
	assert_int_equal(fake_shell(fake, "berth resubmit 4107").status, 1);
	assert_contains(fake_shell(fake, "rm queue; berth resubmit 4107").err,
			"may still be in the");
	assert_int_equal(fake_shell(fake, "test -e sent").status, 1);
}

static void a_job_sent_over_rest_is_kept(void **state)
{
	struct mock mock = mock_start(44);

	mock_answer(mock, "job/submit", 200, "{\"job_id\":7777,\"errors\":[],\"warnings\":[]}");

	struct ran ran = mock_shell(
		mock, "printf '#!/bin/sh\\n#SBATCH -p standard\\ntrue\\n' >a.sh; berth --rest $URL "
		      "submit a.sh -- 'x y' && rm a.sh && cd / && berth --rest $URL resubmit 7777");

	assert_int_equal(ran.status, 0);
	assert_string_equal(
		mock_shell(mock,
			   "grep -ao '{\"script.*}' ../requests | jq -c '.job | [.argv, .name, "
			   "(.current_working_directory == env.HOME)]'")
			.out,
		"[[\"a.sh\",\"x y\"],\"a.sh\",true]\n[[\"a.sh\",\"x y\"],\"a.sh\",true]\n");
}

static void a_long_run_that_used_little_is_made_smaller(void **state)
{
	assert_contains(test_shell("for id in $(berth --demo history --json | jq -r '.jobs[] | "
				   "select(.outcome == \"completed\") | .id' | head -8); do "
				   "berth --demo resubmit --print $id; done")
				.err,
			"since it took");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_job_runs_again_from_the_copy_alone),
		cmocka_unit_test(a_change_to_the_file_is_mentioned_and_not_sent),
		cmocka_unit_test(the_copies_are_private_and_hold_no_credential),
		cmocka_unit_test(the_oldest_copies_go_at_either_limit),
		cmocka_unit_test(a_home_that_takes_nothing_is_no_failure),
		cmocka_unit_test(a_cut_copy_or_another_clusters_is_not_used),
		cmocka_unit_test(a_copy_is_not_taken_for_another_job_of_its_id),
		cmocka_unit_test(a_job_that_may_be_queued_is_not_sent_twice),
		cmocka_unit_test(a_job_sent_over_rest_is_kept),
		cmocka_unit_test(a_long_run_that_used_little_is_made_smaller),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
