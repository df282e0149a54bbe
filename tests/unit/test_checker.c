/* What the checker says of a script, and how it fixes one, on the recorded labs. */
#include "base/text.h"
#include "tests/support/recorded.h"

#include <stdlib.h>
#include <string.h>

/* Ends the test unless SCRIPT gets OUTLINE, and its findings say WORDS. */
static struct check_result expect(const struct checker *checker, const char *script,
				  const char *outline, const char *words)
{
	struct check_result result = result_of(checker, script);

	if (!text_equal(check_result_outline(&result), outline) ||
	    !strstr(check_result_words(&result), words)) {
		test_fail("%s\nis not '%s' with '%s', but '%s':\n%s", script, outline, words,
			  check_result_outline(&result), check_result_words(&result));
	}
	return result;
}

static void each_fault_is_named_and_fixed(void **state)
{
	static const struct {
		const char *site, *options, *outline, *words, *fixed;
	} cases[] = {
		{"zaratan", "--mem=4", "runs memory-unit", "4 MB", "--mem=4G"},
		{"zaratan", "--time=48:00", "runs time-unit", "48 minutes", "--time=48:00:00"},
		{"zaratan", "-t 5\n-t 10", "runs repeated-option", "line 2", "-t 10"},
		{"zaratan", "-o $SLURM_JOB_ID.log", "runs unexpanded", "$", "-o %j.log"},
		{"zaratan", "-o ~/a.log", "runs unexpanded", "not your home", "-o a.log"},
		{"zaratan", "-o no/such/a.log", "runs missing-directory", "no/such", "-o a.log"},
		{"zaratan", "-p gpu -C intel", "runs no-gpu", "no GPU",
		 "-p gpu -C intel\n--gres=gpu:1"},
		{"zaratan", "-N 4 -n 2", "runs fewer-nodes", "2 tasks", "-N 2 -n 2"},
		{"zaratan", "\u2013\u2013mem=1G", "refused look-alike", "en dash", "--mem=1G"},
		{"zaratan", "-t\u00a05", "refused look-alike", "no-break space", "-t 5"},
		{"zaratan", "--mem=1.5G", "refused bad-value", "whole number", "--mem=1536M"},
		{"zaratan", "--time=2h", "refused bad-value", "2h", "--time=02:00:00"},
		{"zaratan", "--tiem=5", "refused unknown-option", "--tiem", "--time=5"},
		{"zaratan", "-c 2\n--nodes=0", "refused bad-value", "one node", "-c 2"},
		{"zaratan", "-c 2\n--cpu-freq=fast", "refused bad-value", "kilohertz", "-c 2"},
		{"zaratan", "-c 2\n--account=", "refused bad-value", "empty", "-c 2"},
		{"zaratan", "-c 2\n--reboot", "refused bad-value", "administrator", "-c 2"},
		{"zaratan", "-p stnadard", "refused unknown-queue", "stnadard", "-p standard"},
		{"zaratan", "-A taem1", "refused bad-account", "taem1", "-A team1"},
		{"zaratan", "-q hihg", "refused bad-qos", "hihg", "-q high"},
		{"zaratan", "-p gpu -G A100:1", "refused unknown-resource", "A100",
		 "-p gpu -G a100:1"},
		{"zaratan", "-p scavenger", "never-starts queue-access", "QOS scavenger",
		 "-p scavenger\n--qos=scavenger"},
		{"zaratan", "-p debug -t 60", "never-starts time-limit", "debug allows 15 minutes",
		 "-p standard -t 60"},
		{"zaratan", "--mem=900G", "refused no-node-fits", "500G",
		 "--mem=900G\n--partition=bigmem"},
		{"monsoon", "--gres=il:a100", "refused unknown-resource", "Standard Slurm",
		 "--gres=gpu:1\n--constraint=il&a100"},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct checker checker = recorded_checker(cases[i].site);
		const char *script = script_with(cases[i].options);

		expect(&checker, script, cases[i].outline, cases[i].words);
		assert_string_equal(best_fix(&checker, script).script, script_with(cases[i].fixed));
	}
}

static void what_has_no_cure_is_still_told(void **state)
{
	struct checker juno = recorded_checker("juno"), shared = recorded_checker("ganymede2");
	struct checker whole = recorded_checker("ganymede");

	(void)state;
	expect(&juno, script_with("-c 1 --mem=60G"), "runs cpus-for-memory",
	       "11 CPUs instead of 1");
	expect(&juno, script_with("--contiguous"), "runs not-modelled", "--contiguous");
	expect(&shared, script_with("-p cpu-preempt"), "runs preemptible", "--requeue");
	expect(&shared, script_with("-p cpu-preempt --signal=B:TERM@60"), "runs", "");
	expect(&whole, script_with("-n 1"), "runs whole-nodes", "15 would be idle");
}

static void ignored_directives_are_put_to_work(void **state)
{
	static const char *const scripts[] = {
		"#!/bin/bash\n  #SBATCH -t 90\nwork\n",
		"#!/bin/bash\n# SBATCH -t 90\nwork\n",
		"#!/bin/bash\nwork\n#SBATCH -t 90\n",
	};
	struct checker checker = recorded_checker("zaratan");

	(void)state;
	for (size_t i = 0; i < COUNT_OF(scripts); i++) {
		assert_int_equal(
			expect(&checker, scripts[i], "runs ignored-directive", "").wall_s.value,
			15 * MINUTE_S);
		assert_string_equal(best_fix(&checker, scripts[i]).script,
				    "#!/bin/bash\n#SBATCH -t 90\nwork\n");
	}
	expect(&checker, "#!/bin/bash\ncat >next.sh <<EOF\n#SBATCH -t 90\nEOF\n", "runs", "");
	expect(&checker, "#!/bin/bash\nsize=$((1<<bits))\n#SBATCH -t 90\n",
	       "runs ignored-directive", "");
}

static void lines_that_end_in_cr_alone_are_an_error_with_an_exact_fix(void **state)
{
	static const char script[] = "#!/bin/bash\r#SBATCH -t 90\rwork\r";
	struct checker checker = recorded_checker("zaratan");
	struct fix fix = best_fix(&checker, script);

	(void)state;
	expect(&checker, script, "never-starts crlf", "one long #! line");
	assert_string_equal(fix.script, "#!/bin/bash\n#SBATCH -t 90\nwork\n");
	assert_true(fix.is_automatic);
}

static void one_fix_covers_every_error_and_nothing_else(void **state)
{
	struct checker checker = recorded_checker("zaratan");
	struct fix fix =
		best_fix(&checker, "\xef\xbb\xbf#!/bin/bash\r\n# notes\r\n"
				   "#SBATCH   -J  'a b'   # its name\r\n"
				   "#SBATCH --partition=debgu\r\n#SBATCH --mem=4 # enough\r\n"
				   "#SBATCH --time=2h\r\n\r\n\techo  --fast\r\n");

	(void)state;
	assert_string_equal(fix.script, "#!/bin/bash\n# notes\n#SBATCH   -J  'a b'   # its name\n"
					"#SBATCH --partition=standard\n#SBATCH --mem=4 # enough\n"
					"#SBATCH --time=02:00:00\n\n\techo  --fast\n");
	assert_true(fix.keeps_purpose);
	assert_string_equal(check_result_outline(&fix.review.result), "runs memory-unit");
}

static void too_many_gpus_become_fewer_where_there_are_some(void **state)
{
	struct checker checker = recorded_checker("zaratan");
	struct request request = {.gpus = {5, "h100"}, .wall_s = HOUR_S};
	struct fix fix = best_fix(&checker, script_with("-p standard --gres=gpu:99 -t 30-0"));

	(void)state;
	assert_string_equal(advice_rank(&checker, &request, true).items->request.queue, "gpu");
	assert_string_equal(fix.review.result.queue, "gpu");
	assert_true(fix.review.request.gpus.count > 0);
}

static void variables_beat_the_script(void **state)
{
	struct checker checker = recorded_checker("zaratan");

	(void)state;
	checker.environment = (char *[]){"SBATCH_PARTITION=debug", NULL};
	expect(&checker, script_with("-p standard -t 60"), "never-starts time-limit overridden",
	       "SBATCH_PARTITION=debug");
	checker.environment = (char *[]){"SBATCH_EXCLUSIVE=", NULL};
	assert_int_equal(result_of(&checker, script_with("-t 60")).cost.max_msu, 128000);
}

static void pbs_lines_are_obeyed(void **state)
{
	struct checker checker = recorded_checker("zaratan");
	const char *script = "#!/bin/bash\n#PBS -q debug\n#PBS -l walltime=2:00:00\nwork\n";

	(void)state;
	assert_int_equal(expect(&checker, script, "never-starts time-limit", "").findings->line, 3);
	assert_int_equal(best_fix(&checker, script).review.result.wall_s.value, 2 * HOUR_S);
	expect(&checker, "#!/bin/bash\n#SBATCH --ignore-pbs\n#PBS -q nowhere\nwork\n", "runs", "");
}

static void every_part_and_task_is_priced(void **state)
{
	struct checker checker = recorded_checker("zaratan");
	struct cost parts =
		expect(&checker, script_with("-t 60 -c 2\nhetjob\n-p gpu -G a100:1"), "runs", "")
			.cost;
	struct cost array = result_of(&checker, script_with("-t 60 -c 2 -q high -a 1-4")).cost;
	struct cost untyped = result_of(&checker, script_with("-t 60 -p gpu -G 1")).cost;

	(void)state;
	assert_int_equal(parts.max_msu, (2 + 48) * 1000);
	assert_int_equal(array.max_msu, 2 * 2 * 4 * 1000);
	assert_int_equal(untyped.min_msu, 7000);
	assert_int_equal(untyped.max_msu, 144000);
	assert_contains(untyped.basis, "h100");
	expect(&checker, script_with("-c 2\nhetjob\n-c 200 --mem=1G"), "refused no-node-fits",
	       "200 CPUs");
}

static void an_su_may_be_other_than_an_hour(void **state)
{
	struct checker checker = recorded_checker("zaratan");

	(void)state;
	checker.facts.minutes_per_su = 1;
	struct check_result result = result_of(&checker, script_with("-t 60 -c 2"));

	assert_int_equal(result.cost.max_msu, 120000);
	assert_int_equal(result.cost.prices.items[0].left_msu, 540000000);
	assert_contains(result.cost.basis, "120 SU per hour");
	expect(&checker, script_with("-A course -t 60 -c 11"), "never-starts over-budget",
	       "needs 660 SU to start, and the whole budget of account course is 600 SU");
}

static void a_teams_figure_warns_and_never_blocks(void **state)
{
	struct checker checker = recorded_checker("zaratan");
	struct budget team = {.name = "owls",
			      .account = "team1",
			      .limit_msu = {LIMIT_SET, .value = 500000, .advice = true},
			      .left_msu = {LIMIT_SET, .value = 100000, .advice = true}};

	(void)state;
	checker.budgets = (struct budget_list){&team, 1};
	assert_int_equal(expect(&checker, script_with("-t 60 -c 100"), "runs", "")
				 .cost.prices.items[0]
				 .left_msu,
			 100000);
	expect(&checker, script_with("-t 60 -c 101"), "runs team-budget", "owls has 100 SU left");
	assert_int_equal(expect(&checker, script_with("-A course"), "runs", "")
				 .cost.prices.items[0]
				 .left_msu,
			 10000);
	team.left_msu = (struct limit){0};
	expect(&checker, script_with("-t 60 -c 101"), "runs", "");
	expect(&checker, script_with("-t 5:00:00 -c 101"), "runs team-budget", "500 SU in total");
}

static void a_site_may_allow_no_arrays(void **state)
{
	struct checker checker = recorded_checker(recorded_copy(
		"zaratan", "sed -i 's/^\\(MaxArraySize *= \\)1001/\\10   /' settings.txt"));
	const char *script = script_with("-c 2\n-a 1-4");

	(void)state;
	expect(&checker, script, "refused array-limit", "allows no arrays");
	assert_string_equal(best_fix(&checker, script).summary, "Run it once, not as an array");
	assert_string_equal(best_fix(&checker, script).script, script_with("-c 2"));
}

static void one_preemptible_part_makes_the_job_so(void **state)
{
	struct checker checker = recorded_checker("ganymede2");

	(void)state;
	assert_false(result_of(&checker, script_with("-p dev")).preemptible);
	assert_true(result_of(&checker, script_with("-p dev\nhetjob\n-p cpu-preempt")).preemptible);
}

static void a_log_is_placed_by_where_the_job_starts(void **state)
{
	struct checker checker = recorded_checker("zaratan");
	const char *home = test_directory(), *elsewhere = test_directory();
	struct quota full = {
		.basis = QUOTA_USER, .bytes = QUOTA_USAGE_UNKNOWN, .files = QUOTA_USAGE_UNKNOWN};

	(void)state;
	setenv("HOME", home, 1);
	full.bytes.used = 10 * GIB;
	full.bytes.hard = limit_of(10 * GIB, "the quota");
	checker.disks.full_home = &full;
	expect(&checker, script_with(text("-e %s/errors\n-D %s", elsewhere, home)),
	       "runs home-full", "log goes into your home");
	expect(&checker, script_with(text("-D %s", elsewhere)), "runs", "");
}

static void maintenance_and_drained_nodes_are_only_a_wait(void **state)
{
	struct checker checker = recorded_checker("zaratan");
	struct checker drained = recorded_checker(recorded_copy(
		"zaratan", "sed -i '/^NodeName=bigmem/s/State=IDLE/State=DOWN/' nodes.txt"));
	struct queue_list queues = *checker.facts.queues;
	struct reservation maintenance = {.name = "winter",
					  .nodes = "compute[01-24]",
					  .maintenance = true,
					  .start_s = checker.facts.now_s + 2 * HOUR_S,
					  .end_s = checker.facts.now_s + DAY_S};

	(void)state;
	queues.reservations = &maintenance;
	queues.reservation_count = 1;
	checker.facts.queues = &queues;
	assert_int_equal(expect(&checker, script_with("-t 60"), "runs", "").start, START_FITS_NOW);
	assert_int_equal(
		expect(&checker, script_with("-t 180"), "runs waits", "maintenance winter").start,
		START_WAITS);
	expect(&drained, script_with("-p bigmem"), "runs waits", "down, drained or reserved");
}

static void what_cannot_be_read_is_unknown(void **state)
{
	struct checker checker = recorded_checker("zaratan");

	(void)state;
	checker.facts.usage = NULL;
	expect(&checker, script_with("-c 2"), "unknown unreadable", "has spent");
	checker.facts.policy = NULL;
	assert_false(
		expect(&checker, script_with("-c 2"), "unknown unreadable", "accounts").cost.known);
	expect(&checker, script_with("-c 200 --mem=1G"), "refused no-node-fits unreadable",
	       "200 CPUs");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_fault_is_named_and_fixed),
		cmocka_unit_test(what_has_no_cure_is_still_told),
		cmocka_unit_test(ignored_directives_are_put_to_work),
		cmocka_unit_test(lines_that_end_in_cr_alone_are_an_error_with_an_exact_fix),
		cmocka_unit_test(one_fix_covers_every_error_and_nothing_else),
		cmocka_unit_test(too_many_gpus_become_fewer_where_there_are_some),
		cmocka_unit_test(variables_beat_the_script),
		cmocka_unit_test(pbs_lines_are_obeyed),
		cmocka_unit_test(every_part_and_task_is_priced),
		cmocka_unit_test(an_su_may_be_other_than_an_hour),
		cmocka_unit_test(a_teams_figure_warns_and_never_blocks),
		cmocka_unit_test(a_site_may_allow_no_arrays),
		cmocka_unit_test(one_preemptible_part_makes_the_job_so),
		cmocka_unit_test(a_log_is_placed_by_where_the_job_starts),
		cmocka_unit_test(maintenance_and_drained_nodes_are_only_a_wait),
		cmocka_unit_test(what_cannot_be_read_is_unknown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
