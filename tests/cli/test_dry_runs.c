/* When check, new and submit ask sbatch --test-only, and what they make of its answer. */
#include "submit/confirm.h"
#include "tests/support/fake_filter.h"
#include "tests/support/fake_queue.h"

#define ROUTES_GPUS "[[ $job != *gpu:a100* ]] || take gpu gpu1 1"
#define WANTS_QOS "[[ $job == *--qos* ]] || refuse 'Name a QOS.'"

static void write_profile(const char *fake, const char *keys)
{
	fake_shell(fake, "mkdir -p .config/berth");
	test_write(text("%s/home/.config/berth/site.yaml", fake),
		   text("format: 1\nname: here\n%s\n", keys));
}

static void a_plain_job_on_a_plain_site_asks_nothing(void **state)
{
	const char *fake = fake_new();

	fake_write_job(fake, "-c 2 -t 60");
	assert_contains(fake_shell(fake, "berth check --json job.sh").out, "\"confirmed\": false");
	assert_int_equal(fake_shell(fake, "berth submit job.sh").status, 0);
	assert_int_equal(fake_calls(fake, "dry-run"), 0);
}

static void a_refusal_stands_in_the_sites_words(void **state)
{
	const char *fake = fake_filter_new("refuse $'Work in \\e[31mscratch'");

	fake_write_job(fake, "-t 60");

	struct ran ran = fake_shell(fake, "berth submit job.sh");

	assert_int_equal(ran.status, 1);
	assert_contains(ran.err,
			"error: Slurm refused it in a dry run: Work in \\x1b[31mscratch. [");
	assert_contains(ran.err, "Would be refused (confirmed by a dry run)");
	assert_int_equal(fake_calls(fake, "dry-run"), 1);
	assert_int_equal(fake_calls(fake, "sbatch"), 0);
	assert_int_equal(fake_shell(fake, "berth submit --force job.sh").status, 0);
}

static void an_acceptance_overrules_berth_and_sets_the_price(void **state)
{
	const char *fake = fake_filter_new(ROUTES_GPUS);

	fake_write_job(fake, "--gres=gpu:a100:1 --mem=1G -t 60 -q normal");

	struct ran ran = fake_shell(fake, "berth submit job.sh");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.err, "Partition gpu");
	assert_contains(ran.err, "Costs 48 SU");
	assert_lacks(ran.err, "error:");
	assert_int_equal(fake_calls(fake, "dry-run"), 1);
	assert_contains(fake_shell(fake, "grep ^dry-run ../calls").out, "--job-name=job.sh");
}

static void a_script_that_runs_is_not_rewritten_for_what_the_filter_removes(void **state)
{
	const char *fake = fake_filter_new(ROUTES_GPUS);

	fake_write_job(fake, "--gres=gpu:a100:1 -t 60");
	assert_int_equal(fake_shell(fake, "berth check --write job.sh").status, 0);
	assert_string_equal(fake_shell(fake, "ls").out, "job.sh\n");
}

static void what_a_dry_run_misses_is_still_caught(void **state)
{
	const char *fake = fake_filter_new("");

	fake_write_job(fake, "-A course -c 1 -t 4-0");
	assert_contains(fake_shell(fake, "berth check --json job.sh").out,
			"\"verdict\": \"never-starts\", \"confirmed\": true");
}

static void a_time_that_the_filter_cuts_holds_nothing_back(void **state)
{
	const char *fake = fake_filter_new("take standard cpu01 1");

	fake_write_job(fake, "-A course -c 1 -t 4-0");

	struct ran ran = fake_shell(fake, "berth check job.sh");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.out, "to 72 SU");
	assert_contains(fake_shell(fake, "grep ^dry-run ../calls").out, "--deadline=now+259259");
}

static void an_objection_that_another_qos_would_remove_holds_nothing_back(void **state)
{
	const char *fake = fake_filter_new("");

	fake_write_job(fake, "-A climate -c 1 -t 4-0");

	struct ran ran = fake_shell(fake, "berth submit job.sh");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.err, "not start under normal, but would run under scavenger");
}

static void the_sites_words_lead_to_a_fix_that_is_confirmed(void **state)
{
	const char *fake =
		fake_filter_new(WANTS_QOS "; [[ $job != *--mem* ]] || refuse 'No memory'");

	fake_write_job(fake, "-t 60 --mem=1G");

	struct ran ran = fake_shell(fake, "berth check --fix job.sh");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.err, "Name QOS normal and use the site's default memory");
	assert_contains(ran.out, "--qos=normal");
	assert_lacks(ran.out, "--mem");
}

static void a_fix_that_the_site_refuses_is_not_offered(void **state)
{
	const char *fake = fake_filter_new("refuse 'Closed today'");

	fake_write_job(fake, "-A climate -t 10-0");
	assert_contains(fake_shell(fake, "berth check --json job.sh").out, "\"fixes\": []");
	assert_in_range(fake_calls(fake, "dry-run"), 2, MAX_DRY_RUNS);
}

static void new_finds_the_form_that_the_site_takes(void **state)
{
	const char *fake = fake_filter_new(WANTS_QOS);
	struct ran ran = fake_shell(fake, "berth new --submit -t 1h -- true");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.err, "would not accept the job as berth first wrote it");
	assert_contains(test_read(text("%s/submitted", fake)), "--qos=normal");
	assert_int_equal(fake_calls(fake, "dry-run"), 2);
}

static void an_interactive_job_is_tried_as_one(void **state)
{
	const char *fake = fake_filter_new("[[ $job == *'#SBATCH'* ]] || refuse 'Batch jobs only'");
	struct ran ran = fake_shell(fake, "berth new --template shell --submit");

	assert_int_equal(ran.status, 1);
	assert_contains(ran.err, "Batch jobs only");
	assert_lacks(fake_shell(fake, "grep ^dry-run ../calls").out, "--pty");
	assert_int_equal(fake_calls(fake, "srun"), 0);
}

static void without_an_answer_it_is_unknown_and_nothing_is_held_back(void **state)
{
	const char *fake = fake_filter_new(
		"echo 'allocation failure: Socket timed out on send/recv operation' >&2; exit 1");

	fake_write_job(fake, "--gres=gpu:a100:1 -t 60");

	struct ran ran = fake_shell(fake, "cp job.sh b.sh; echo >>b.sh; berth check job.sh b.sh");

	assert_int_equal(ran.status, 3);
	assert_contains(ran.out, "berth expects it not to run, but only a dry run can tell");
	assert_contains(ran.out, "Socket timed out");
	assert_int_equal(fake_calls(fake, "dry-run"), 1);
	assert_int_equal(fake_shell(fake, "berth submit job.sh").status, 0);
}

static void a_file_that_is_no_script_needs_no_dry_run(void **state)
{
	const char *fake = fake_filter_new("");

	assert_int_equal(
		fake_shell(fake, "printf '#!/bin/sh\\r\\ntrue\\r\\n' | berth check -").status, 1);
	assert_int_equal(fake_calls(fake, "dry-run"), 1); /* that of the fix */
}

static void a_profile_can_forbid_dry_runs_and_state_the_rules(void **state)
{
	const char *fake = fake_filter_new("");
	const char *rules = "rules: [{forbid: --exclusive, says: Nodes are shared.}, "
			    "{when: {gpus: yes}, set: {partition: gpu, qos: high}}]";

	write_profile(fake, text("dry_runs: no\nfilter: {%s}", rules));
	fake_write_job(fake, "-A climate --gres=gpu:a100:1 -t 60");
	assert_contains(fake_shell(fake, "berth check --json job.sh").out,
			"\"verdict\": \"unknown\", \"confirmed\": false");

	write_profile(fake, text("dry_runs: no\nfilter: {complete: yes, %s}", rules));

	struct ran ran = fake_shell(fake, "berth check job.sh");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.out, "Costs 96 SU");

	fake_write_job(fake, "--exclusive -t 60");
	ran = fake_shell(fake, "berth check job.sh");
	assert_int_equal(ran.status, 1);
	assert_contains(ran.out,
			"not allow --exclusive for such a job. Nodes are shared. [site-rule]");
	assert_int_equal(fake_calls(fake, "dry-run"), 0);
}

static void a_dry_run_overrules_a_rule_that_is_out_of_date(void **state)
{
	const char *fake = fake_filter_new("");

	write_profile(fake, "filter: {complete: yes, rules: [{max_time: 30 min}]}");
	fake_write_job(fake, "-t 20");
	assert_int_equal(fake_shell(fake, "berth check job.sh").status, 0);
	assert_int_equal(fake_calls(fake, "dry-run"), 0);
	fake_write_job(fake, "-t 60");
	assert_int_equal(fake_shell(fake, "berth check job.sh").status, 0);
	assert_int_equal(fake_calls(fake, "dry-run"), 1);
}

static void rules_for_a_misspelt_partition_are_not_trusted(void **state)
{
	const char *fake = fake_filter_new("");

	write_profile(fake,
		      "filter: {complete: yes, rules: [{when: {partition: GPU}, refuse: yes}]}");
	fake_write_job(fake, "-t 20");
	assert_int_equal(fake_shell(fake, "berth check job.sh").status, 0);
	assert_int_equal(fake_calls(fake, "dry-run"), 1);
	assert_contains(fake_shell(fake, "berth doctor").out,
			"partition 'GPU', which does not exist");
}

static void a_wrong_rule_is_named_with_its_line(void **state)
{
	static const char *const cases[][2] = {
		{"- forbid: mem", "5: 'forbid' takes options by their long names"},
		{"- when: {qos: a}", "5: a rule needs refuse"},
		{"- {set: {queue: a}}", "queue"},
		{"- --mem", "5: a rule is a map"},
	};
	const char *fake = fake_new();

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		write_profile(fake, text("filter:\n  rules:\n    %s", cases[i][0]));

		struct ran ran = fake_shell(fake, "berth queues");

		assert_int_equal(ran.status, 2);
		assert_contains(ran.err, cases[i][1]);
	}
}

static void zaratans_rules_hold_offline(void **state)
{
	const char *fake = fake_new();

	fake_write_job(fake, "-p gpu --gres=gpu:a100:1 -q scavenger -t 60");

	struct ran ran = fake_shell(fake, "berth --offline --site zaratan check job.sh");

	assert_int_equal(ran.status, 1);
	assert_contains(ran.out, "only for jobs that use no GPU");
}

static void the_fix_of_a_queued_job_is_confirmed(void **state)
{
	const char *fake = fake_queue_new("7 PENDING long QOSMaxWallDurationPerJobLimit\n");
	const char *refuse = "{ echo 'sbatch: error: Not so.' >&2; exit 1; }";

	fake_shell(fake, "sed -i 's/=30:00 /=5-00:00:00 /' ../squeue.instead; "
			 "sed -i '/^JobSubmitPlugins/s/(null)/lua/' ../demo/settings.txt");
	fake_instead(fake, "dry-run", text("grep -q time=5- || %s", refuse));
	fake_shell(fake, "berth why 7");
	assert_int_equal(fake_calls(fake, "dry-run"), 0);

	struct ran ran = fake_shell(fake, "berth why 7 --choose 1");

	assert_int_equal(ran.status, 1);
	assert_contains(ran.err, "nothing was changed: Not so.");
	assert_string_equal(fake_queue_actions(fake), "");
	/* A site that refuses the job as it is, too, says nothing of the fix. */
	fake_instead(fake, "dry-run", refuse);
	fake_shell(fake, "berth why 7 --choose 1");
	assert_contains(fake_queue_actions(fake), "update");
	fake_instead(fake, "dry-run", NULL);
	fake_shell(fake, "berth why 7 --choose 1");
	assert_contains(fake_queue_actions(fake), "update");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_plain_job_on_a_plain_site_asks_nothing),
		cmocka_unit_test(a_refusal_stands_in_the_sites_words),
		cmocka_unit_test(an_acceptance_overrules_berth_and_sets_the_price),
		cmocka_unit_test(a_script_that_runs_is_not_rewritten_for_what_the_filter_removes),
		cmocka_unit_test(what_a_dry_run_misses_is_still_caught),
		cmocka_unit_test(a_time_that_the_filter_cuts_holds_nothing_back),
		cmocka_unit_test(an_objection_that_another_qos_would_remove_holds_nothing_back),
		cmocka_unit_test(the_sites_words_lead_to_a_fix_that_is_confirmed),
		cmocka_unit_test(a_fix_that_the_site_refuses_is_not_offered),
		cmocka_unit_test(new_finds_the_form_that_the_site_takes),
		cmocka_unit_test(an_interactive_job_is_tried_as_one),
		cmocka_unit_test(without_an_answer_it_is_unknown_and_nothing_is_held_back),
		cmocka_unit_test(a_file_that_is_no_script_needs_no_dry_run),
		cmocka_unit_test(a_profile_can_forbid_dry_runs_and_state_the_rules),
		cmocka_unit_test(a_dry_run_overrules_a_rule_that_is_out_of_date),
		cmocka_unit_test(rules_for_a_misspelt_partition_are_not_trusted),
		cmocka_unit_test(a_wrong_rule_is_named_with_its_line),
		cmocka_unit_test(zaratans_rules_hold_offline),
		cmocka_unit_test(the_fix_of_a_queued_job_is_confirmed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
