/* berth check and berth submit as commands, and checking by a site's published figures. */
#include "base/text.h"
#include "tests/support/fake.h"
#include "tests/support/recorded.h"

#include <string.h>

static const char *home_with(const char *script)
{
	const char *fake = fake_new();

	test_write(text("%s/home/job.sh", fake), script);
	return fake;
}

static struct ran offline(const char *site, const char *options, const char *arguments)
{
	return fake_shell(home_with(script_with(options)),
			  "berth --site %s --offline check %s job.sh", site, arguments);
}

static void a_finding_reads_like_a_compilers(void **state)
{
	struct ran ran =
		fake_shell(home_with(script_with("-c 2\n--time=2h")), "berth check job.sh");

	(void)state;
	assert_int_equal(ran.status, 1);
	assert_contains(ran.out, "job.sh:3: error: ");
	assert_contains(ran.out, "[bad-value]\n    3 | #SBATCH --time=2h\n");
	assert_contains(ran.out, "fix: Write --time=02:00:00.");
	assert_contains(ran.out, "job.sh: Would be refused");
}

static void fix_prints_the_script_and_tells_what_changed(void **state)
{
	const char *script = script_with("-c 2\n--time=2h"), *fake = home_with(script);
	struct ran ran = fake_shell(fake, "berth check --fix job.sh");

	(void)state;
	assert_int_equal(ran.status, 0);
	assert_string_equal(ran.out, script_with("-c 2\n--time=02:00:00"));
	assert_contains(ran.err, "- #SBATCH --time=2h\n  + #SBATCH --time=02:00:00\n");
	assert_lacks(ran.err, "nearest");
	assert_int_equal(fake_shell(fake, "berth check --fix job.sh | berth check -").status, 0);
	assert_string_equal(test_read(text("%s/home/job.sh", fake)), script);
	assert_contains(
		fake_shell(home_with(script_with("-t 900-0")), "berth check --fix job.sh").err,
		"this is the nearest request that runs");
}

static void write_keeps_every_backup(void **state)
{
	const char *first = script_with("--time=2h"), *second = script_with("--time=3h");
	const char *fake = home_with(first), *path = text("%s/home/job.sh", fake);

	(void)state;
	assert_string_equal(fake_shell(fake, "chmod 700 job.sh && berth check --write job.sh && "
					     "stat -c %%a job.sh job.sh.bak")
				    .out,
			    "700\n700\n");
	test_write(path, second);
	assert_int_equal(fake_shell(fake, "berth check --write job.sh").status, 0);
	assert_string_equal(test_read(path), script_with("--time=03:00:00"));
	assert_string_equal(test_read(text("%s.bak", path)), first);
	assert_string_equal(test_read(text("%s.bak2", path)), second);
	assert_int_equal(
		fake_shell(fake, "berth check --write job.sh && ! test -e job.sh.bak3").status, 0);
}

static void a_note_names_the_variable_that_is_set(void **state)
{
	const char *fake = home_with(script_with("-t 5"));

	assert_contains(fake_shell(fake, "SLURM_HINT=nomultithread berth check job.sh").out,
			"SLURM_HINT in your environment sets --hint");
	assert_lacks(fake_shell(fake, "SLURM_CLUSTERS=harbor berth check job.sh").out,
		     "[overridden]");
}

static void a_job_that_cannot_run_needs_force(void **state)
{
	const char *fake = home_with(script_with("-t 900-0"));
	struct ran held = fake_shell(fake, "berth submit job.sh");

	(void)state;
	assert_int_equal(held.status, 1);
	assert_contains(held.err, "--force");
	assert_int_equal(fake_calls(fake, "sbatch"), 0);

	struct ran forced = fake_shell(fake, "berth submit --force job.sh");

	assert_int_equal(forced.status, 0);
	assert_string_equal(forced.out, "Submitted job 4107.\n");
	assert_int_equal(fake_calls(fake, "sbatch"), 1);
}

static void a_teams_figure_does_not_hold_a_job_back(void **state)
{
	const char *fake = home_with(script_with("-t 60 -c 4"));

	(void)state;
	fake_instead(fake, "sacct", "true");
	fake_instead(fake, "sacctmgr",
		     "[[ $* != *config ]] || exec echo 'PrivateData = none'\n"
		     "FAKE=$FAKE/plain exec sacctmgr \"$@\"");
	assert_int_equal(test_shell("cd %s && mkdir plain && ln -s ../demo plain", fake).status, 0);
	assert_int_equal(
		fake_shell(fake,
			   "berth team owls --members $(id -un) --since 2020-01-01 --budget 10")
			.status,
		0);
	assert_contains(fake_shell(fake, "berth check job.sh").out, "40% of the 10 SU left");
	test_write(text("%s/home/job.sh", fake), script_with("-t 60 -c 11"));

	struct ran ran = fake_shell(fake, "berth submit job.sh");

	assert_contains(ran.err, "[team-budget]");
	assert_int_equal(ran.status, 0);
}

static void offline_verdicts(void **state)
{
	static const struct {
		const char *site, *options;
		int status;
		const char *words;
	} cases[] = {
		{"zaratan", "-c 8 --mem=8G -t 1-0", 3, "Not checked: your accounts"},
		{"zaratan", "-c 8 --mem=64G -t 1-0", 3, "Costs 384 SU (64G of memory"},
		{"zaratan", "-c 8 -t 60", 3, "Costs 8 to 125 SU"},
		{"zaratan", "-p gpu -G h100:2 --mem=64G -t 4:00:00", 3, "Costs 1,152 SU"},
		{"zaratan", "-p gpu -G 1 --mem=4G -t 60", 3, "Costs 7 to 144 SU"},
		{"zaratan", "-p gpu -N 5 --gres=gpu:h100:4", 1, "gpu-h100 allows 16 h100 GPUs"},
		{"zaratan", "-t 8-0", 1, "Would never start"},
		{"monsoon", "--gres=il:a100 -c4 --mem=2G", 1, "Standard Slurm refuses"},
		{"monsoon", "-C il&epyc", 1, "Would never start"},
		{"monsoon", "-C himem --mem=1963G", 3, "[offline]"},
		{"monsoon", "-C himem --mem=1964G", 1, "at most 1963G"},
		{"ganymede", "-p normal -n 1", 3, "15 would be idle. [whole-nodes]"},
		{"ganymede2", "-p cpu-preempt", 3, "[preemptible]"},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ran ran = offline(cases[i].site, cases[i].options, "");

		assert_contains(ran.out, cases[i].words);
		assert_int_equal(ran.status, cases[i].status);
	}
}

static void offline_fixes(void **state)
{
	static const char *const cases[][3] = {
		{"monsoon", "--gres=il:a100\n-c4", "--gres=gpu:1\n-c4\n--constraint=il&a100"},
		{"monsoon", "-C himem --mem=2T", "-C himem --mem=1963G"},
		{"ganymede", "-p debug -t 180", "-p normal -t 180"},
		{"zaratan", "--mem=900G", "--mem=900G\n--partition=bigmem"},
		/* Not a queue of which no node is published. */
		{"zaratan", "-p gpu --gres=gpu:h100:5", "-p gpu --gres=gpu:h100:4"},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_string_equal(offline(cases[i][0], cases[i][1], "--fix").out,
				    script_with(cases[i][2]));
	}
}

static void offline_a_queue_is_picked(void **state)
{
	static const char *const cases[][2] = {
		{"zaratan --memory 900G", "--partition=bigmem "},
		{"zaratan -G 1 --gpu-type h100", "--partition=gpu "},
		{"ganymede --memory 100G", "--partition=128s "},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		assert_contains(fake_shell(fake_new(),
					   "berth --offline new --site %s -t 3h -- true",
					   cases[i][0])
					.out,
				cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_finding_reads_like_a_compilers),
		cmocka_unit_test(fix_prints_the_script_and_tells_what_changed),
		cmocka_unit_test(write_keeps_every_backup),
		cmocka_unit_test(a_note_names_the_variable_that_is_set),
		cmocka_unit_test(a_job_that_cannot_run_needs_force),
		cmocka_unit_test(a_teams_figure_does_not_hold_a_job_back),
		cmocka_unit_test(offline_verdicts),
		cmocka_unit_test(offline_fixes),
		cmocka_unit_test(offline_a_queue_is_picked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
