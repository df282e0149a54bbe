/* The options of a real SPANK plugin: berth's verdict beside what sbatch does. */
#include "base/file.h"
#include "tests/support/lab.h"
#include "tests/support/recorded.h"

static const char *open_lab(void **state)
{
	const char *lab = lab_open("zaratan");

	*state = (void *)lab;
	lab_empty(lab);
	test_write(text("%s/etc/plugin.c", lab), test_read("tests/fixtures/spank_plugin.c"));
	assert_int_equal(
		lab_shell(lab, "root",
			  "IFS=' .' read -r _ major minor _ < <(sbatch --version); cd %s/etc && "
			  "cc -shared -fPIC -DMAJOR=$major -DMINOR=$((10#$minor)) -o site.so "
			  "plugin.c && echo required $PWD/site.so >plugstack.conf",
			  lab)
			.status,
		0);
	return lab;
}

static int tidy(void **state)
{
	const char *lab = *state;

	if (lab) {
		test_shell("tests/lab/ssh-lab down %s/ssh; rm -rf %s/ssh %s/etc/plugstack.conf",
			   lab, lab, lab);
		lab_empty(lab);
	}
	return 0;
}

static void write_script(const char *lab, const char *user, const char *options)
{
	assert_int_equal(lab_shell(lab, user, "rm -f spank.sh*; printf %%s %s >spank.sh",
				   test_quote(script_with(options)))
				 .status,
			 0);
}

static void berth_takes_what_sbatch_takes_and_rewrites_nothing(void **state)
{
	static const char *const cases[] = {
		"--image=docker:ubuntu",
		"--image docker:ubuntu -c 2",
		"--im=x",
		"--gpu_cmode=shared",
		"--no-turbo -c 2",
		"--perf",
		"--perf=2",
		"--dep=anything",
		"--depe=anything",
		"--gpu=fast",
		"--a-name-too-long-for-its-column=1",
		"--bogus",
		"--imagee=x",
		"--no-=1",
	};
	const char *lab = open_lab(state);
	size_t taken = 0;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		write_script(lab, "alice", cases[i]);
		struct ran real = lab_shell(lab, "alice", "sbatch --test-only spank.sh");
		struct ran said = lab_shell(lab, "alice", "berth check --write spank.sh");

		if (said.status != (real.status ? 1 : 0)) {
			test_fail("%s\nsbatch: %s\nberth: %s", cases[i], real.err, said.err);
		}
		if (real.status == 0) {
			assert_contains(said.err, "[not-modelled]");
			taken++;
		}
		assert_string_equal(test_read(text("%s/home/alice/spank.sh", lab)),
				    script_with(cases[i]));
	}
	assert_true(taken >= 10);
}

static void the_job_is_submitted_and_a_recording_keeps_the_options(void **state)
{
	const char *lab = open_lab(state);

	write_script(lab, "alice", "--image=docker:ubuntu -H");
	assert_int_equal(lab_shell(lab, "alice", "berth submit spank.sh").status, 0);
	struct ran ran = lab_shell(lab, "alice",
				   "rm -rf spank.rec; berth record --anonymize spank.rec; "
				   "berth --replay spank.rec check spank.sh");

	/* Only a dry run can confirm a plugin's option, and a recording has none. */
	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "[not-modelled]");
	assert_lacks(ran.out, "[unknown-option]");

	write_script(lab, "alice", "--no-such-option");
	ran = lab_shell(lab, "alice", "berth --replay spank.rec check spank.sh");
	assert_int_equal(ran.status, 1);
	assert_contains(ran.out, "[unknown-option]");
}

static void the_options_are_read_over_ssh(void **state)
{
	const char *lab = open_lab(state);

	if (!file_exists("/usr/sbin/sshd")) {
		test_skip("sshd");
	}
	assert_int_equal(test_shell("tests/lab/ssh-lab up %s/ssh %s", lab, lab).status, 0);
	write_script(lab, "bob", "--image=x\n--bogus");
	struct ran ran = lab_shell(lab, "bob",
				   "unset SLURM_CONF; PATH=%s/ssh/bin:$PATH; berth --ssh lab check "
				   "spank.sh",
				   lab);

	assert_contains(ran.out, "the effect of --image on");
	assert_contains(ran.out, "This sbatch has no option --bogus.");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(berth_takes_what_sbatch_takes_and_rewrites_nothing, tidy),
		cmocka_unit_test_teardown(the_job_is_submitted_and_a_recording_keeps_the_options,
					  tidy),
		cmocka_unit_test_teardown(the_options_are_read_over_ssh, tidy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
