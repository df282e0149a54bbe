/* Options that only the site's "sbatch --help" knows of, and what is said where it is not read. */
#include "tests/support/fake.h"
#include "tests/support/recorded.h"

#define HELP \
	"cat <<END\nUsage: sbatch [OPTIONS(0)...]\n" \
	"  -Z, --zone=name             of a newer sbatch\n" \
	"      --tres-per-task=list    a little like --cpus-per-task\n" \
	"      --requeue[=expedite]    a value of a newer sbatch\n\n" \
	"Options provided by plugins:\n" \
	"      --image=name            a container\n" \
	"      --partial               begins like --partition\n" \
	"      --prof=level            begins --profile\n" \
	"                              --wrapped is only a word of the text\nEND\n"

static struct ran check(const char *fake, const char *options, const char *arguments)
{
	test_write(text("%s/home/job.sh", fake), script_with(options));
	return fake_shell(fake, "berth check %s job.sh", arguments);
}

static void a_listed_option_is_valid(void **state)
{
	static const struct {
		const char *options;
		int status;
		const char *words;
	} cases[] = {
		{"--image=a", 0, "the effect of --image on the job. [not-modelled]"},
		{"--image a -c 4 -t 60", 0, "Costs 4 SU"},
		{"--prof=high", 0, "the effect of --prof on"},
		{"--partial -p debug -t 5", 0, "Partition debug"},
		{"-Z west", 0, "the effect of --zone on"},
		{"--part=debug", 1, "it could be --partition or --partial"},
		{"--wrapped", 1, "has no option --wrapped"},
		{"--imgae=a", 1, "Write --image."},
		{"--zome=a", 1, "Write --zone."},
		{"--queue=a", 1, "Write --partition."},
		{"--cpus-per-tasks=2", 1, "Write --cpus-per-task."},
		{"\u2013image=a", 1, "[look-alike]"},
	};
	const char *fake = fake_new();

	fake_instead(fake, "sbatch-help", HELP);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ran ran = check(fake, cases[i].options, "");

		assert_contains(ran.out, cases[i].words);
		assert_int_equal(ran.status, cases[i].status);
	}
	assert_int_equal(fake_calls(fake, "sbatch-help"), 1);
	assert_string_equal(check(fake, "\u2013image=a\n--time=2h", "--fix").out,
			    script_with("--image=a\n--time=02:00:00"));
}

static void a_doubtful_value_is_left_to_a_dry_run(void **state)
{
	static const char *const cases[][2] = {
		{"--requeue=later", "whether the site allows --requeue=later"},
		{"--partial=1", "its help shows it without a value"},
		{"--image", "its help shows it with a value"},
	};
	const char *answering = fake_new(), *silent = fake_new();

	fake_instead(answering, "sbatch-help", HELP);
	fake_instead(silent, "sbatch-help", HELP);
	fake_instead(silent, "dry-run", "exit 1");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ran ran = check(silent, cases[i][0], "");

		assert_contains(ran.out, cases[i][1]);
		assert_int_equal(ran.status, 3);
		ran = check(answering, cases[i][0], "");
		assert_contains(ran.out, "confirmed by a dry run");
		assert_int_equal(ran.status, 0);
	}
}

static void each_pasted_form_of_two_hyphens_becomes_two(void **state)
{
	static const char *const forms[] = {"\u2013", "\u2010\u2010", "\u2013-", "-\u2013"};
	const char *fake = fake_new();

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		assert_int_equal(check(fake, text("%smem=2G", forms[i]), "--write").status, 0);
		assert_string_equal(test_read(text("%s/home/job.sh", fake)),
				    script_with("--mem=2G"));
	}
}

static void assert_left_in_doubt(const char *fake, const char *arguments)
{
	static const char *const cases[] = {"--image=a", "--uenv b", "--prof=high", "--gpu=1"};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ran ran = check(fake, cases[i], text("%s --fix", arguments));

		assert_contains(ran.err, "'sbatch --help' was not read");
		assert_string_equal(ran.out, script_with(cases[i]));
		assert_int_equal(ran.status, 3);
	}
}

static void without_the_list_no_option_is_refused_or_rewritten(void **state)
{
	static const char *const faults[] = {"echo 'Usage: sbatch'; exit 1", "exec sleep 600",
					     "echo 'Ask the help desk'"};

	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		const char *fake = fake_new();

		fake_instead(fake, "sbatch-help", faults[i]);
		fake_instead(fake, "dry-run", "exit 1");
		assert_left_in_doubt(fake, "");
		assert_int_equal(check(fake, "-t 5", "").status, 0);
	}
	assert_left_in_doubt(fake_new(), "--offline --site zaratan");
}

static void a_recording_without_the_list_opens(void **state)
{
	const char *old = recorded_copy("zaratan", "sed -i '/ step sbatch-help$/,$d' settings.txt");
	const char *fake = fake_new(), *replay = text("--replay %s", old);

	assert_left_in_doubt(fake, replay);
	assert_int_equal(check(fake, "-t 5", replay).status, 0);
	assert_contains(check(fake, "--tiem=5", replay).out, "If you meant --time");
	assert_string_equal(check(fake, "--image=a\n--time=2h", text("%s --fix", replay)).out,
			    script_with("--image=a\n--time=02:00:00"));
}

static void convert_lists_such_an_option_as_not_carried(void **state)
{
	const char *fake = fake_new();

	test_write(text("%s/home/job.sh", fake), script_with("--image=docker:ubuntu"));
	struct ran ran = fake_shell(fake, "berth convert --to pbs job.sh");

	assert_contains(ran.err, "--image=docker:ubuntu: ");
	assert_lacks(ran.err, "--usage");
	test_write(text("%s/home/job.sh", fake), script_with("--requeue=no"));
	assert_int_equal(fake_shell(fake, "berth convert --to pbs job.sh").status, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_listed_option_is_valid),
		cmocka_unit_test(a_doubtful_value_is_left_to_a_dry_run),
		cmocka_unit_test(each_pasted_form_of_two_hyphens_becomes_two),
		cmocka_unit_test(without_the_list_no_option_is_refused_or_rewritten),
		cmocka_unit_test(a_recording_without_the_list_opens),
		cmocka_unit_test(convert_lists_such_an_option_as_not_carried),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
