/* berth with HTCondor's real client tools, which answer from files of ads. */
#include "base/text.h"
#include "tests/support/condor.h"

#include <inttypes.h>
#include <pwd.h>
#include <unistd.h>

#define LAB "tests/lab/condor-lab"

static const char *open_lab(void)
{
	const char *lab = text("%s/lab", test_directory());

	if (geteuid() != 0 || !getpwnam("alice") || test_shell(LAB " installed").status != 0) {
		test_skip("root, and the HTCondor that 'make test-deps' gets through micromamba");
	}
	assert_int_equal(test_shell(LAB " up %s && chmod 755 %s/.. && install -d -o alice %s/home",
				    lab, lab, lab)
				 .status,
			 0);
	return lab;
}

static struct ran as_alice(const char *lab, const char *command)
{
	return test_shell("cd %s/home && setpriv --reuid alice --regid \"$(id -g alice)\" "
			  "--clear-groups env -i HOME=$PWD BERTH_CACHE_DIR=$PWD/.cache "
			  "PATH=%s/bin:%s/bin:/usr/bin:/bin LANG=C.UTF-8 BERTH_PATIENCE=20 "
			  "CONDOR_CONFIG=%s/condor_config ASAN_OPTIONS=$ASAN_OPTIONS bash -c %s",
			  lab, lab, test_root(), lab, test_quote(command));
}

static void the_recording_is_what_the_tools_print(void **state)
{
	/* A live job's elapsed time grows with the age of the reading. */
	static const char *const questions[] = {
		"nodes --json | jq -c .nodes",
		"jobs --all --json | jq -c '.jobs | map(del(.elapsed_s))'",
		"jobs --json | jq -c '.jobs | map(del(.elapsed_s))'"};
	const char *lab = open_lab();

	for (size_t i = 0; i < COUNT_OF(questions); i++) {
		const char *live = as_alice(lab, text("berth %s", questions[i])).out;

		assert_contains(live, "a100-01.lab.example");
		assert_string_equal(
			live,
			test_shell("berth --replay " CONDOR_FIXTURES "/pool %s", questions[i]).out);
	}
}

static void an_empty_pool_differs_from_one_that_is_down(void **state)
{
	const char *lab = open_lab();

	test_shell(LAB " mode %s down", lab);
	struct ran down = as_alice(lab, "berth jobs --json");

	assert_int_equal(down.status, 3);
	assert_contains(down.out, "\"jobs\": null");
	assert_contains(down.err, "condor_schedd is not running");
	assert_int_equal(as_alice(lab, "berth new -- true").status, 3);

	test_shell(LAB " mode %s empty", lab);
	assert_string_equal(as_alice(lab, "berth jobs --fresh --json | jq -c .jobs").out, "[]\n");
}

static void a_new_job_is_submitted(void **state)
{
	const char *lab = open_lab();
	struct ran ran = as_alice(lab, "berth new --array 1-3 -o ./-a=b.sub --submit -- 'echo "
				       "{task}' && berth new --submit -- true");

	assert_int_equal(ran.status, 0);
	assert_string_equal(ran.out, "Submitted job 1.\nSubmitted job 1.0.\n");
}

static void an_action_that_finds_no_schedd_is_not_sent(void **state)
{
	struct ran ran = as_alice(open_lab(), "berth release 110.4");

	assert_contains(text("%s%s", ran.out, ran.err),
			"not sent (the access point's condor_schedd");
	assert_int_equal(ran.status, 3);
}

/* HTCondor's own library then matches the job that condor_submit made. */
static void condor_submit_takes_every_file_that_berth_writes(void **state)
{
	const char *lab = open_lab(), *files = "";
	const char *verdicts[40];
	uint64_t seed = 9;

	for (size_t i = 0; i < COUNT_OF(verdicts); i++) {
		struct checker checker = condor_checker(i % 2 ? "23.0.0" : NULL);
		struct request request = condor_random_request(&seed);
		enum field fault;
		struct error err;

		/* A dry run shows no job of those that are made only as they are needed. */
		request.array = text_equal(request.array, "0-99%4") ? "0-2" : request.array;
		const char *file = advice_write(&checker, &request, NULL, &fault, &err);
		const struct match *match = result_of(&checker, file).matches;

		verdicts[i] = text("0 %" PRId64 " %" PRId64 " %" PRId64, match->jobs, match->now,
				   match->if_idle);
		test_write(text("%s/home/%zu.sub", lab, i), file);
		files = text("%s %s/home/%zu.sub", files, lab, i);
	}
	struct words rows = words_split(&test_arena,
					test_shell("%s/python -B " CONDOR_FIXTURES
						   "/oracle.py %s table %s | awk -F'\\t' 'NR > 1 { "
						   "print $2, $3, $8, $9, $11 }'",
						   lab, lab, files)
						.out,
					"\n");

	assert_int_equal(rows.count, COUNT_OF(verdicts));
	for (size_t i = 0; i < rows.count; i++) {
		assert_string_equal(text("%zu: %s", i, rows.items[i]),
				    text("%zu: %s -", i, verdicts[i]));
	}
}

static void condor_submit_takes_every_template_and_fix(void **state)
{
	const char *lab = open_lab();

	test_shell("cp -r " CONDOR_FIXTURES "/submit/. %s/home", lab);
	struct ran ran = as_alice(
		lab, "for kind in serial threads gpu array notebook; do berth new --template $kind "
		     "-o $kind.new 2>/dev/null; done;"
		     "berth new --array 0-99%4 -o few.new -- true 2>/dev/null;"
		     "for file in {04,08,10,11,12,15,17,19,23,28,29,32,34,38,39,40}*.sub; do "
		     "cp $file $file.new; for round in {1..8}; do berth check --write --choose 1 "
		     "$file.new 2>/dev/null || break; done; done;"
		     "for file in *.new; do condor_submit $file >/dev/null && echo; done | wc -l");

	assert_string_equal(ran.err, "");
	assert_string_equal(ran.out, "22\n");
}

/* What condor_submit stores is run here as a machine would run it. */
static void the_commands_survive_the_quoting(void **state)
{
	const char *lab = open_lab();

	test_write(text("%s/home/run.py", lab),
		   "import os, re, sys, classad2\n"
		   "job = next(classad2.parseAds(sys.stdin.read(), classad2.ParserType.Old))\n"
		   "words = re.findall(r\"(?:'(?:[^']|'')*'|[^' ])+\", job['Arguments'])\n"
		   "plain = [re.sub(r\"'((?:[^']|'')*)'\", lambda m: m[1].replace(\"''\", \"'\"), "
		   "w) for w in words]\n"
		   "os.execve(job['Cmd'], [job['Cmd']] + plain, "
		   "dict([job['Environment'].split('=')]))\n");
	assert_string_equal(
		as_alice(lab,
			 "berth new --template threads --array 7 -o a.sub -- 'echo \"it'\\''s\" "
			 "$(echo {task}) $OMP_NUM_THREADS $#' 2>/dev/null &&"
			 "condor_submit -dry-run:full ad a.sub >/dev/null && ../python run.py <ad")
			.out,
		"it's 7 1 0\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_recording_is_what_the_tools_print),
		cmocka_unit_test(an_empty_pool_differs_from_one_that_is_down),
		cmocka_unit_test(a_new_job_is_submitted),
		cmocka_unit_test(an_action_that_finds_no_schedd_is_not_sent),
		cmocka_unit_test(condor_submit_takes_every_file_that_berth_writes),
		cmocka_unit_test(condor_submit_takes_every_template_and_fix),
		cmocka_unit_test(the_commands_survive_the_quoting),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
