/* What cancel, hold, release, requeue and change hit, ask and report, with a stand-in for Slurm. */
#include "tests/support/fake_queue.h"
#include "tests/support/screen.h"

#include <string.h>

static const char three[] = "1 RUNNING exp1\n10 PENDING exp10\n11 PENDING thesis JobHeldUser\n";

/* berth with ARGUMENTS must run just the commands in SENT. */
static struct ran assert_sends(const char *fake, const char *arguments, const char *sent)
{
	struct ran ran = fake_shell(fake, "berth %s", arguments);
	const char *actions = fake_queue_actions(fake);

	if (strcmp(actions, sent) != 0) {
		test_fail("berth %s sent:\n%snot:\n%s%s", arguments, actions, sent, ran.err);
	}
	return ran;
}

static struct screen *start(const char *fake, const char *arguments)
{
	return screen_start(80, 24, fake_command(fake, text("exec berth %s", arguments)));
}

static void a_faulty_filter_chooses_nothing(void **state)
{
	static const char *const filters[] = {
		"name:",	 "state:",	    "!",	   ",",		"!name:",  "name:,",
		"!state:runing", "state:runing",    "!stat3:held", "nmae:exp1", "!!exp1",  ":exp1",
		"!name:exp1,",	 "state:pending !", "!thesys",	   "!state:c",	"!id:one", " "};
	const char *fake = fake_queue_new(three);

	for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
		const char *arguments = text("cancel --yes --filter %s", test_quote(filters[i]));

		assert_int_equal(assert_sends(fake, arguments, "").status, 2);
	}
	assert_contains(assert_sends(fake, "hold --filter '!state:runing'", "").err,
			"did you mean 'running'?");
	assert_int_equal(assert_sends(fake, "cancel -y --filter '' --filter exp1", "").status, 2);
}

static void a_negated_name_must_be_one_that_the_site_has(void **state)
{
	static const char *const typos[] = {"!queue:gup",  "!account:climat3", "!qos:nromal",
					    "!node:cpu9z", "!gpu:a1000",       "!queue:gpu,gup"};
	const char *fake = fake_queue_new(three);

	for (size_t i = 0; i < sizeof typos / sizeof *typos; i++) {
		struct ran ran = assert_sends(fake, text("cancel -y --filter '%s'", typos[i]), "");

		assert_int_equal(ran.status, 2);
		assert_contains(ran.err, "would exclude no job");
	}
	assert_sends(fake, "cancel -y --filter '!queue:gpu !qos:high !gpu:a100 !gpu:any'",
		     "scancel 1 10 11\n");
}

static void held_tasks_are_released_even_from_a_joined_record(void **state)
{
	const char *fake = fake_queue_new("8_[1-50000] PENDING vast None,JobHeldUser\n");

	assert_sends(fake, "release 8_5", "scontrol release 8_5\n");
}

static void for_an_action_a_value_matches_whole(void **state)
{
	static const char *const cases[][2] = {{"id:1", "1"},
					       {"name:exp1", "1"},
					       {"exp1", "1"},
					       {"1", "1"},
					       {"name:exp1*", "1 10"},
					       {"name:exp1?", "10"},
					       {"!id:1", "10 11"},
					       {"!state:PD", "1"},
					       {"state:PD", "10 11"},
					       {"state:pending", "10"},
					       {"state:R,held", "1 11"},
					       {"!name:exp1", "11"},
					       {"state:run", "1"},
					       {"queue:standard !thesis", "1 10"},
					       {"node:cpu01", "1"},
					       {"node:cpu[01-02,07]", "1"},
					       {"node:cpu?1", "1"},
					       {"!node:cpu[01,05]", "10 11"}};
	const char *fake = fake_queue_new(three);

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		assert_sends(fake, text("cancel --yes --filter %s", test_quote(cases[i][0])),
			     text("scancel %s\n", cases[i][1]));
	}
	assert_contains(assert_sends(fake, "cancel -y --filter name:exp", "").err,
			"leaving out 2 jobs that the filter matches only in part");
	assert_sends(fake, "cancel -y --filter queue:stand", "");
	assert_sends(fake, "cancel -y --filter 'node:cpu0[10-12]'", "");
	assert_sends(fake, "cancel -y --filter 'name:exp*' --filter state:PD", "scancel 10\n");
}

static void an_action_reads_the_queue_past_the_floor(void **state)
{
	const char *fake = fake_queue_new("5 RUNNING old\n7 PENDING soon\n");

	fake_queue_set_floor(fake);
	fake_shell(fake, "berth jobs");
	fake_queue_set(fake, "7 RUNNING soon\n8 RUNNING later\n");
	assert_sends(fake, "cancel --filter state:pending --yes", "");
	assert_string_equal(assert_sends(fake, "cancel --all --yes", "scancel 7 8\n").out,
			    "2 cancelled.\n");
}

static void without_the_queue_only_named_jobs_are_hit(void **state)
{
	const char *fake = fake_queue_new(three);

	fake_shell(fake, "berth jobs; rm queue");
	assert_int_equal(assert_sends(fake, "cancel --all --yes", "").status, 3);
	assert_int_equal(assert_sends(fake, "cancel --filter exp1 --yes", "").status, 3);
	assert_int_equal(assert_sends(fake, "cancel 10", "scancel 10\n").status, 0);
}

static void a_change_that_can_lose_work_asks_first(void **state)
{
	const char *fake = fake_queue_new(three);
	struct screen *screen = start(fake, "change --all --time 1m");

	screen_play(screen, "see 1  exp1, running for 5m: this stops it now\n"
			    "see Change 3 jobs, though 1 may lose work?\nkeys Enter");
	assert_int_equal(screen_finish(screen), 1);
	assert_int_equal(assert_sends(fake, "change --all --time 20m", "").status, 2);
	assert_int_equal(assert_sends(fake, "change --all --qos scavenger", "").status, 2);
	assert_int_equal(assert_sends(fake, "change 10 -t 1h --queue ''", "").status, 2);
	assert_int_equal(assert_sends(fake, "requeue --all", "").status, 2);
	assert_sends(fake, "change --all --time 1h",
		     "scontrol update JobId=1,10,11 TimeLimit=01:00:00\n");
	assert_sends(fake, "change --filter state:PD --time 1m",
		     "scontrol update JobId=10,11 TimeLimit=00:01:00\n");
}

static void ranges_and_steps_are_counted_and_spelt_out(void **state)
{
	const char *fake = fake_queue_new(
		"83_0 RUNNING step\n83_[10-40:10%1] PENDING step\n84_[1-1000] PENDING sweep\n");
	struct screen *screen = start(fake, "cancel '84_[2-900]'");

	screen_play(screen, "see Cancel 899 jobs?\nkeys y Enter\nsee 899 cancelled.");
	assert_int_equal(screen_finish(screen), 0);
	assert_string_equal(fake_queue_actions(fake), "scancel 84_[2-900]\n");
	assert_string_equal(assert_sends(fake, "hold 83", "scontrol uhold 83_[10,20,30,40]\n").out,
			    "4 held, 1 had already started.\n");
	assert_string_equal(
		assert_sends(fake, "cancel '83_[0-25]'", "scancel 83_0 83_[10,20]\n").out,
		"3 cancelled.\n");
	assert_string_equal(assert_sends(fake,
					 "cancel '84_[1-5]' '84_[4-9]' 84_9 '84_[999-99999999999]'",
					 "scancel 84_[1-9,999-1000]\n")
				    .out,
			    "11 cancelled.\n");
	assert_string_equal(assert_sends(fake, "cancel 83 83_10", "scancel 83\n").out,
			    "5 cancelled.\n");
	assert_int_equal(assert_sends(fake, "cancel '83_[11-19]'", "").status, 1);
	assert_int_equal(assert_sends(fake, "cancel 84_", "").status, 2);
	assert_int_equal(assert_sends(fake, "cancel '84_[]'", "").status, 2);
}

static void a_filter_takes_just_the_tasks_that_it_names(void **state)
{
	static const char *const cases[][2] = {{"id:84_3", "scancel 84_3\n"},
					       {"id:84_3,84_7,84_30", "scancel 84_[3,7,30]\n"},
					       {"id:84_[1-4]", "scancel 84_1 84_[2-4]\n"},
					       {"id:84_[1-4] state:PD", "scancel 84_[2-4]\n"},
					       {"id:84_3 id:84_4", ""},
					       {"id:84_3 !id:84_3", ""},
					       {"id:84_[2,3,4]", "scancel 84_[2-4]\n"},
					       {"id:84_[2,3", ""},
					       {"id:84_500", ""}};
	const char *fake = fake_queue_new("3 RUNNING other\n84_1 RUNNING a\n84_[2-99] PENDING a\n");

	for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
		assert_sends(fake, text("cancel -y --filter '%s'", cases[i][0]), cases[i][1]);
	}
	assert_sends(fake, "cancel '84_[2,3,4]'", "scancel 84_[2-4]\n");
	assert_sends(fake, "cancel '84_[2,3'", "");
	assert_sends(fake, "cancel 84_[2, 3, 4]", "");

	struct screen *screen = start(fake, "cancel --filter 'id:84_[5-7]'");

	screen_play(screen, "see Cancel 3 jobs?\nkeys y Enter\nsee 3 cancelled.");
	assert_int_equal(screen_finish(screen), 0);
	assert_string_equal(fake_queue_actions(fake), "scancel 84_[5-7]\n");
}

static void a_vast_stepped_array_goes_in_pieces(void **state)
{
	const char *fake = fake_queue_new("9_[0-199998:2] PENDING vast\n");

	assert_string_equal(fake_shell(fake, "berth hold 9").out, "100,000 held.\n");
	assert_int_equal(
		fake_shell(fake,
			   "sed 's/.*\\[//; s/]//' actions | tr , '\\n' | cmp - <(seq 0 2 199998)")
			.status,
		0);
}

static void an_error_counts_against_its_own_tasks(void **state)
{
	const char *fake = fake_queue_new("83_0 RUNNING step\n83_[10-40:10] PENDING step\n");

	fake_instead(fake, "scontrol", "echo '83_20,30: Access/permission denied'; exit 1");

	struct ran ran = fake_shell(fake, "berth change 83 --time 1h");

	assert_string_equal(ran.out, "3 changed, 2 refused (Access/permission denied).\n");
	assert_contains(ran.err, "job 83_[10-40:10]: Access");
}

static void a_heterogeneous_job_goes_as_one(void **state)
{
	const char *fake = fake_queue_new("9+0 RUNNING ocean\n9+1 RUNNING ice\n");

	assert_string_equal(assert_sends(fake, "cancel 9", "scancel 9\n").out, "2 cancelled.\n");
	assert_string_equal(assert_sends(fake, "cancel 9+0", "scancel 9\n").out, "2 cancelled.\n");
	assert_sends(fake, "cancel 9+1", "scancel 9+1\n");
	assert_sends(fake, "requeue --all --yes", "scontrol requeue 9\n");
	assert_int_equal(assert_sends(fake, "cancel -y --filter name:ocean", "").status, 1);
}

static void nothing_is_hit_that_was_not_confirmed(void **state)
{
	const char *fake = fake_queue_new("7 PENDING a\n8_[1-4] PENDING b\n");
	struct screen *screen = start(fake, "cancel --filter state:pending");

	screen_play(screen, "see Cancel 5 jobs?");
	fake_queue_set(fake, "7 RUNNING a\n8_2 RUNNING b\n8_[3-4] PENDING b\n9 PENDING new\n");
	screen_play(screen, "keys y Enter\nsee 2 cancelled, 1 had already ended, 2 skipped");
	assert_int_equal(screen_finish(screen), 1);
	assert_string_equal(fake_queue_actions(fake), "scancel 8_[3-4]\n");

	screen = start(fake, "cancel 9");
	screen_play(screen, "see Cancel 1 job?");
	fake_queue_set(fake, "9 RUNNING new\n");
	screen_play(screen,
		    "keys y Enter\nsee 1 job started in the meantime. Cancel 1 job?\nkeys Enter");
	assert_int_equal(screen_finish(screen), 1);
	assert_string_equal(fake_queue_actions(fake), "");
}

static void the_dashboard_reads_afresh_before_and_after_it_asks(void **state)
{
	const char *fake = fake_queue_new("5 PENDING first\n6 PENDING second\n7 PENDING third\n");

	fake_queue_set_floor(fake);

	struct screen *screen = start(fake, "");

	screen_play(screen,
		    "keys 2\nsee third\nkeys /\ntype state:pending\nkeys Enter *\nsee 3 marked");
	fake_queue_set(fake, "5 RUNNING first\n6 PENDING second\n7 PENDING third\n8 PENDING new\n");
	screen_play(screen, "keys x\nsee Cancel 2 jobs?");
	fake_queue_set(fake, "5 RUNNING first\n6 RUNNING second\n7 PENDING third\n8 PENDING new\n");
	screen_play(screen, "keys y\nsee 1 cancelled, 1 skipped");
	screen_quit(screen);
	assert_string_equal(fake_queue_actions(fake), "scancel 7\n");
}

static void the_dashboard_marks_whole_matches_and_asks_before_a_cut(void **state)
{
	const char *fake = fake_queue_new(three);
	struct screen *screen = start(fake, "");

	screen_play(screen,
		    "keys 2\nsee thesis\nkeys /\ntype name:exp1\nkeys Enter *\nsee 1 marked\n"
		    "see Not marked: 1 row\nkeys T\ntype 1m\nsee New time limit for 1 job\n"
		    "keys Enter\nsee this stops it now");
	assert_string_equal(fake_queue_actions(fake), "");
	screen_play(screen, "keys y\nsee 1 changed");
	screen_quit(screen);
	assert_string_equal(fake_queue_actions(fake),
			    "scontrol update JobId=1 TimeLimit=00:01:00\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_faulty_filter_chooses_nothing),
		cmocka_unit_test(a_negated_name_must_be_one_that_the_site_has),
		cmocka_unit_test(held_tasks_are_released_even_from_a_joined_record),
		cmocka_unit_test(for_an_action_a_value_matches_whole),
		cmocka_unit_test(an_action_reads_the_queue_past_the_floor),
		cmocka_unit_test(without_the_queue_only_named_jobs_are_hit),
		cmocka_unit_test(a_change_that_can_lose_work_asks_first),
		cmocka_unit_test(ranges_and_steps_are_counted_and_spelt_out),
		cmocka_unit_test(a_filter_takes_just_the_tasks_that_it_names),
		cmocka_unit_test(a_vast_stepped_array_goes_in_pieces),
		cmocka_unit_test(an_error_counts_against_its_own_tasks),
		cmocka_unit_test(a_heterogeneous_job_goes_as_one),
		cmocka_unit_test(nothing_is_hit_that_was_not_confirmed),
		cmocka_unit_test(the_dashboard_reads_afresh_before_and_after_it_asks),
		cmocka_unit_test(the_dashboard_marks_whole_matches_and_asks_before_a_cut),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
