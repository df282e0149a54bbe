/* Anonymous copies of recordings, of each scheduler. */
#include "tests/support/fake.h"
#include "tests/support/recorded.h"

#include <string.h>

static const char *anonymized(const char *recording)
{
	const char *copy = test_directory();
	struct ran ran = test_shell("berth --replay %s record --anonymize %s", recording, copy);

	if (!strstr(ran.out, "Recorded")) {
		test_fail("%s", ran.err);
	}
	return copy;
}

/* A transcript's token is random letters, which may spell a short name. */
static void assert_nowhere_in(const char *recording, const char *names)
{
	struct ran ran =
		test_shell("for f in %s/*; do token=$(sed -n '2s/^token //p' $f); "
			   "sed \"s/${token:-^}//g\" $f | grep -aoiE -H --label=$f '%s'; done",
			   recording, names);

	assert_string_equal(ran.out, "");
	assert_string_equal(ran.err, "");
}

/* NAMES is a pattern that must be in the recording, and not in its copy. */
static const char *assert_anonymous(const char *recording, const char *scripts, const char *names)
{
	test_require("jq"); /* for support/figures */
	const char *copy = anonymized(recording);
	const char *before = test_shell("tests/support/figures %s %s", recording, scripts).out;

	assert_contains(before, "nodes.cpus_free");
	assert_string_equal(test_shell("tests/support/figures %s %s", copy, scripts).out, before);
	assert_int_equal(test_shell("grep -rqaiE '%s' %s", names, recording).status, 0);
	assert_nowhere_in(copy, names);
	return copy;
}

static const char *demo_with(const char *command)
{
	const char *copy = test_directory();

	assert_int_equal(test_shell("cp data/demo/* %s && cd %s && %s", copy, copy, command).status,
			 0);
	return copy;
}

static void the_demo_keeps_its_figures_and_loses_its_names(void **state)
{
	const char *copy = assert_anonymous(
		"data/demo", "$(grep -LE 'account|-A' " CHECKER_FIXTURES "/scripts/*)",
		"alice|bob|carol|climate|course|unet|pangenome|login1|filer|127\\.0|uid:? "
		"1001|\\(1001");
	struct ran mine = test_shell(
		"berth --replay %s jobs --json | jq -r '.jobs[] | .user + .account' | sort -u",
		copy);

	assert_string_equal(mine.out, "user1account1\n");
	assert_contains(test_shell("berth --replay %s budget", copy).out, "user1");
}

static void other_schedulers_do_too(void **state)
{
	const char *directory = test_directory();

	assert_int_equal(
		test_shell("tests/support/record-fakes $(command -v berth) %s", directory).status,
		0);
	assert_int_equal(test_shell("cd %s/openpbs && sed -i 's/^ *server_state = .*/&\\n    "
				    "default_qsub_arguments = -M desk@faraway.example/' "
				    "settings.txt && grep -q faraway settings.txt",
				    directory)
				 .status,
			 0);
	assert_anonymous(text("%s/openpbs", directory), "tests/fixtures/pbs/scripts/*.pbs",
			 "alice|bob|carol|/bin/bash|faraway");
	assert_anonymous(text("%s/torque", directory), "tests/fixtures/pbs/scripts/*.pbs",
			 "alice|bob|carol|/bin/bash");
	assert_anonymous("tests/fixtures/condor/pool",
			 "$(grep -Li vision tests/fixtures/condor/submit/*.sub)",
			 "alice|bob|carol|vision|ap1");
	assert_anonymous("tests/fixtures/rest-22.05", "", "bob|okafor|hunter2|login1");
}

/* A DAG that DAGMan could not read has no counts of nodes, so only its program marks it. */
static void htcondors_rules_arguments_and_dags_lose_their_names(void **state)
{
	const char *recording = test_directory();

	test_write(
		text("%s/edit", recording),
		"s/^SUBMIT_REQUIREMENT_NAMES = $/&Project\\n"
		"SUBMIT_REQUIREMENT_Project = RequestCpus < 9 \\&\\& Owner != \"mallory\"\\n"
		"FLOCK_TO = faraway.example.org/\n"
		"s|^  \"MyType\": \"Machine\",|&\\n  \"AddressV1\": \"{[ "
		"alias=gateway.example.org; ]}\",|\n"
		"s|^  \"ClusterId\": 91,|  \"ClusterId\": 90, \"ProcId\": 0, \"JobStatus\": 4,\\n"
		"  \"Owner\": \"alice\", \"JobBatchName\": \"thesis.dag+90\",\\n"
		"  \"Cmd\": \"/usr/bin/condor_dagman\", \"Arguments\": \"-key hunter2\"\\n"
		"},\\n{\\n&|\n");
	assert_int_equal(test_shell("cp tests/fixtures/condor/pool/* %s && cd %s && "
				    "sed -i -f edit settings.txt history.txt nodes.txt && rm edit "
				    "&& grep -q gateway nodes.txt && "
				    "grep -q mallory settings.txt && grep -q hunter2 history.txt",
				    recording, recording)
				 .status,
			 0);
	const char *copy =
		assert_anonymous(recording, "", "mallory|faraway|thesis|hunter2|gateway");

	assert_contains(test_read(text("%s/settings.txt", copy)), "RequestCpus < 9 && Owner != \"");
}

static void a_user_may_be_called_like_a_queue_a_resource_or_a_state(void **state)
{
	static const char *const names[] = {"gpu", "normal", "running", "billing", "bo"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *recording = demo_with(text("sed -i s/alice/%s/g *", names[i]));
		const char *copy = assert_anonymous(recording, "", "bob|carol|climate");

		assert_string_equal(
			test_shell("berth --replay %s jobs --json | jq -r '.jobs[].user' | uniq",
				   copy)
				.out,
			"user1\n");
	}
}

static void a_name_that_stays_as_a_queues_is_reported(void **state)
{
	assert_string_equal(
		test_shell("berth --demo record --anonymise %s --json | jq -c .kept_names",
			   test_directory())
			.out,
		"[\"biology\"]\n");
}

static void a_team_is_renamed_with_its_members(void **state)
{
	assert_anonymous(
		demo_with("cp past-jobs.txt team-jobs.txt; printf 'format: 1\\nname: harbor\\n"
			  "team:\\n  name: skunkworks\\n  members: [alice, bob, dmitri]\\n"
			  "  since: 2026-01-01\\n  budget: 9000 SU\\n' >site.yaml"),
		"", "skunkworks|alice|bob|dmitri");
}

static void what_cannot_be_read_is_hidden_and_stays_unreadable(void **state)
{
	const char *copy = assert_anonymous(
		demo_with("sed -i '7i sent by mallory, pin 48211975' nodes.txt; "
			  "printf 'mallory\\0secret' >>usage.txt; echo mallory >notes.txt"),
		"", "mallory|48211975|secret");

	assert_contains(test_shell("berth --replay %s nodes", copy).err, "skipped 1 record");
}

static void a_transcript_that_is_none_is_refused_and_nothing_is_written(void **state)
{
	const char *recording = demo_with("echo alice >usage.txt");
	const char *copy = test_directory();
	struct ran ran = test_shell("berth --replay %s record --anonymize %s", recording, copy);

	assert_int_equal(ran.status, 2);
	assert_contains(ran.err, "cannot anonymize usage");
	assert_string_equal(test_shell("ls -A %s", copy).out, "");
}

static void a_live_cluster_leaves_no_names_behind_and_its_errors_stay_readable(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "sacct",
		     "echo 'sacct: error: failed to open persistent connection to "
		     "host:ledger.example.edu:6819: Connection refused' >&2; exit 1");
	struct ran ran = fake_shell(fake, "mkdir tmp; TMPDIR=tmp berth record --anonymize bug");

	assert_int_equal(ran.status, 3);
	assert_string_equal(fake_shell(fake, "ls -A tmp").out, "");
	assert_nowhere_in(text("%s/home/bug", fake), text("bob|climate|ledger|%s", fake));
	assert_contains(test_read(text("%s/home/bug/past-jobs.txt", fake)), "Connection refused");
	assert_contains(fake_shell(fake, "berth --replay bug doctor").out,
			"accounting database cannot be reached");
	fake_instead(fake, "squeue", "kill -INT $PPID; exec sleep 600");
	assert_int_equal(fake_shell(fake, "TMPDIR=tmp berth record --anonymize cut").status, 130);
	assert_string_equal(fake_shell(fake, "find tmp cut -mindepth 1").out, "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_demo_keeps_its_figures_and_loses_its_names),
		cmocka_unit_test(other_schedulers_do_too),
		cmocka_unit_test(htcondors_rules_arguments_and_dags_lose_their_names),
		cmocka_unit_test(a_user_may_be_called_like_a_queue_a_resource_or_a_state),
		cmocka_unit_test(a_name_that_stays_as_a_queues_is_reported),
		cmocka_unit_test(a_team_is_renamed_with_its_members),
		cmocka_unit_test(what_cannot_be_read_is_hidden_and_stays_unreadable),
		cmocka_unit_test(a_transcript_that_is_none_is_refused_and_nothing_is_written),
		cmocka_unit_test(
			a_live_cluster_leaves_no_names_behind_and_its_errors_stay_readable),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
