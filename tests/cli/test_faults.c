/* Commands that misbehave, and the cache. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"
#include "tests/support/small_disks.h"

#define DOWN \
	"echo 'slurm_load_jobs error: Unable to contact slurm controller (connect failure)' >&2; " \
	"exit 1"

static void assert_unknown(const char *script, const char *said)
{
	const char *fake = fake_new();

	fake_instead(fake, "squeue", script);
	struct ran ran = fake_shell(fake, "berth jobs --json");

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "\"jobs\": null");
	assert_contains(ran.err, said);
	assert_string_equal(fake_shell(fake, "berth jobs").out, "");
}

static void a_failed_query_is_never_an_empty_queue(void **state)
{
	assert_unknown(DOWN, "the Slurm controller cannot be reached");
	assert_unknown("echo 'squeue: error: Invalid job format specification' >&2; exit 1",
		       "Invalid job format");
	assert_unknown("echo garbage", "not in the expected form");
	assert_unknown("exec yes", "printed too much");
	assert_unknown("kill -KILL $$", "killed by signal 9");
	assert_unknown("printf '\\033]0;x\\a' >&2; exit 1", "\\x1b]0;x\\x07");
}

static void no_command_makes_figures_of_a_bad_reply(void **state)
{
	static const char *const programs[] = {"squeue", "scontrol", "sacct", "sacctmgr", "sshare"};
	static const char *const faults[] = {
		"echo garbage", "exit 1", "head -c 999 /dev/zero",
		"printf 'NodeName=cpu01 CPUTot=64 RealMemory=1 State=ID'", NULL /* missing */};

	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		const char *fake = fake_new();

		for (size_t j = 0; j < COUNT_OF(programs); j++) {
			fake_instead(fake, programs[j], faults[i]);
		}
		struct ran ran = fake_shell(
			fake,
			"printf '#!/bin/sh\\ntrue\\n' >a.sh; %s for asked in jobs nodes queues "
			"limits budget history 'why 4' 'check a.sh' status; do $berth $asked "
			"--json >out; echo -n $?; "
			"jq -j '[.jobs, .nodes, .queues, .limits, .accounts, .files[]?.cost_su] | "
			"map(select(. != null and . != [])) | length' out; done",
			faults[i] ? "berth=berth;"
				  : "mkdir bin; ln -s $FAKE/bin/squeue bin; berth=\"env "
				    "PATH=$PWD/bin $(command -v berth)\";");

		assert_string_equal(ran.out, "303030303030303030");
	}
}

static void a_reply_without_end_is_stopped(void **state)
{
	const char *fake = fake_new();

	/* The first is past the limit on bad records, and the second past that on bytes. */
	fake_instead(fake, "scontrol", "exec yes");
	assert_contains(fake_shell(fake, "berth nodes").err, "scontrol printed too much");
	fake_instead(fake, "scontrol", "exec yes \"$(printf %9999s)\"");
	assert_contains(fake_shell(fake, "berth nodes").err, "scontrol printed too much");
}

static void a_full_or_read_only_home_loses_nothing(void **state)
{
	static const char *const faults[] = {"fill ~", "remount ro ~"};
	static const char *const causes[] = {"No space left", "Read-only"};

	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		const char *script =
			text("printf '#!/bin/sh\\n#SBATCH -t 9-0\\ntrue\\n' >a.sh; "
			     "before=$(contents ~); %s; "
			     "berth jobs | grep -q train-unet; "
			     "for asked in 'check --fix --write a.sh' 'new --output b.sh -- true' "
			     "'record made' 'record --anonymize shared'; do berth $asked "
			     ">/dev/null || echo -n $?; done; "
			     "[[ $(contents ~ | grep -v 'filler\\|made/') == \"$before\" ]] && "
			     "echo ' as it was'",
			     faults[i]);
		struct ran ran = fake_shell(fake_new(), "%s", small_disks_command(script));

		assert_string_equal(ran.out, "2222 as it was\n");
		assert_contains(ran.err, causes[i]);
	}
}

static void a_dropped_terminal_leaves_no_orphan(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "squeue", "trap '' HUP TERM; sleep 600 & echo $$ $! >$FAKE/pids; wait");
	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen, "see SU left");
	assert_int_equal(
		fake_shell(fake,
			   "timeout 300 bash -c 'until [[ -s ../pids ]]; do sleep 0.05; done'")
			.status,
		0);
	screen_hang_up(screen);
	assert_int_not_equal(screen_finish(screen), 99);
	test_await_ends(text("%s/pids", fake));
}

static void the_last_good_data_stays_with_its_age(void **state)
{
	const char *fake = fake_new();

	assert_int_equal(fake_shell(fake, "berth jobs").status, 0);
	fake_instead(fake, "squeue", DOWN);
	struct ran ran = fake_shell(fake, "berth jobs --fresh");

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "train-unet");
	assert_contains(ran.err, "stale: showing your jobs from");
}

static void instances_share_one_poll(void **state)
{
	const char *fake = fake_new();

	/* On a slow clock, so that none tires of waiting for the one that asks. */
	assert_string_equal(
		fake_shell(fake, "for i in 1 2 3; do BERTH_TEST_CLOCK=5 berth limits --json | "
				 "jq '.limits | length > 0' & done; wait")
			.out,
		"true\ntrue\ntrue\n");
	int before = fake_calls(fake, "sacctmgr");

	assert_int_equal(before, 3); /* one poll */
	fake_shell(fake, "berth limits");
	assert_int_equal(fake_calls(fake, "sacctmgr"), before);
	fake_shell(fake, "berth limits --fresh");
	assert_int_equal(fake_calls(fake, "sacctmgr"), before + 3);
}

static void the_sites_floor_holds_while_the_controller_fails(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "mkdir -p .config/berth; echo '{format: 1, name: harbor, poll: 1 h}' "
			 ">.config/berth/site.yaml");
	fake_instead(fake, "squeue", "echo $PPID >~/asker; exec sleep 600");
	/* What stays behind to fill the cache would, at its deadline, note a failure of its own. */
	fake_shell(fake, "berth status --brief; berth status --brief; kill $(<asker)");
	test_await_ends(text("%s/home/asker", fake));
	fake_shell(fake, "berth status --brief");
	assert_int_equal(fake_calls(fake, "squeue"), 1);

	fake_instead(fake, "squeue", DOWN);
	assert_lacks(fake_shell(fake, "berth jobs").err, "next query");
	struct ran ran = fake_shell(fake, "berth jobs --fresh");

	assert_int_equal(fake_calls(fake, "squeue"), 2);
	assert_int_equal(ran.status, 3);
	assert_contains(ran.err, "cannot be reached");
	assert_contains(ran.err, "the site allows the next query in");
}

static void a_bad_cache_is_passed_over(void **state)
{
	static const char *const damages[] = {
		"truncate -s 3000 $file",
		": >$file",
		"sed -i /gpu7/d $file",
		"dd if=/dev/zero of=$file bs=3000 seek=2 count=1 conv=notrunc status=none",
		"rm $file; mkfifo $file",
	};
	const char *fake = fake_new();

	const char *whole = fake_shell(fake, "berth nodes").out;

	assert_contains(whole, "gpu7");
	for (size_t i = 0; i < COUNT_OF(damages); i++) {
		struct ran ran =
			fake_shell(fake, "for file in ../cache/*.nodes; do %s; done && berth nodes",
				   damages[i]);

		assert_string_equal(ran.out, whole);
		assert_string_equal(ran.err, "");
		assert_int_equal(fake_calls(fake, "scontrol"), i + 2);
	}
	assert_int_equal(fake_shell(fake, "chmod 777 ../cache && berth nodes && berth doctor | "
					  "grep 'cache.*cannot be used'")
				 .status,
			 0);
	assert_string_equal(fake_shell(fake, "rm -r ../cache; mkdir -m 700 ../bait; ln -s bait "
					     "../cache; berth nodes >/dev/null; ls ../bait")
				    .out,
			    "");
}

static void queries_get_a_clean_environment_and_submissions_the_users(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "squeue", "env >$FAKE/query");
	fake_instead(fake, "sbatch", "env >$FAKE/submission; echo 1");
	fake_shell(fake, "export SQUEUE_USERS=x SLURM_TIME_FORMAT=relative LC_ALL=POSIX; berth "
			 "jobs; berth new --submit -- true");
	assert_lacks(test_read(text("%s/query", fake)), "SQUEUE_USERS");
	assert_contains(test_read(text("%s/query", fake)), "SLURM_TIME_FORMAT=%s");
	assert_contains(test_read(text("%s/submission", fake)), "SLURM_TIME_FORMAT=relative");
	assert_contains(test_read(text("%s/submission", fake)), "LC_ALL=POSIX");
}

static void brief_gives_up_on_a_silent_controller_and_leaves_no_child(void **state)
{
	const char *fake = fake_new();

	fake_instead(fake, "squeue", "echo $$ >$FAKE/pid; exec sleep 600");
	/* What stays behind to fill the cache gives up after 25 s. */
	struct ran ran = fake_shell(fake, "BERTH_TEST_CLOCK=500 berth status --brief");

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "jobs unknown");
	test_await_ends(text("%s/pid", fake));
}

static void with_no_scheduler_the_demo_is_offered(void **state)
{
	struct ran ran = test_shell("BERTH_CACHE_DIR=%s/cache PATH=%s/bin berth jobs",
				    test_directory(), test_root());

	assert_int_equal(ran.status, 3);
	assert_contains(ran.err, "berth --demo");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_failed_query_is_never_an_empty_queue),
		cmocka_unit_test(no_command_makes_figures_of_a_bad_reply),
		cmocka_unit_test(a_reply_without_end_is_stopped),
		cmocka_unit_test(a_full_or_read_only_home_loses_nothing),
		cmocka_unit_test(a_dropped_terminal_leaves_no_orphan),
		cmocka_unit_test(the_last_good_data_stays_with_its_age),
		cmocka_unit_test(instances_share_one_poll),
		cmocka_unit_test(the_sites_floor_holds_while_the_controller_fails),
		cmocka_unit_test(a_bad_cache_is_passed_over),
		cmocka_unit_test(queries_get_a_clean_environment_and_submissions_the_users),
		cmocka_unit_test(brief_gives_up_on_a_silent_controller_and_leaves_no_child),
		cmocka_unit_test(with_no_scheduler_the_demo_is_offered),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
