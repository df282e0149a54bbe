/* Actions, logs and reruns on stand-ins that replay a real OpenPBS server with arrays and vnodes.
 */
#include "tests/support/fake.h"

#define KEPT "keep-qstat"
#define HELD_ARRAY "qhold-begun-array-qstat"
/* The same array before its qhold. */
#define UNHOLD \
	"s/Hold_Types = u/Hold_Types = n/; s/job_state = H/job_state = B/; /comment = Job held/d"

/* QUEUED and ENDED name the recordings of the jobs. They become the tester's, and EDIT is sed's. */
static const char *site_new(const char *queued, const char *ended, const char *edit)
{
	const char *fake = test_directory();
	struct ran made = test_shell(
		"mkdir %s/{bin,home} && cp -r tests/fixtures/pbs/openpbs-actions %s/replies && "
		"cp tests/fixtures/pbs/openpbs/version.txt tests/support/fake-pbs %s/replies && cd "
		"%s && "
		"for name in qstat qselect pbsnodes qmgr qsub qdel qhold qrls qrerun qalter; do "
		"ln -s ../replies/fake-pbs bin/$name; done && cd replies && "
		"mv vnode-offline-pbsnodes-av.txt pbsnodes-a.txt && "
		"jobs() { for name; do sed -e \"s/alice@/$(id -un)@/; s,/home/alice,%s/home,g\" -e "
		"%s $name.txt; done; } && "
		"arrays() { awk 'BEGIN { RS = \"\"; ORS = \"\\n\\n\" } $3 !~ /\\[[0-9]/'; } && "
		"jobs %s | arrays >qstat-fw.txt && jobs %s | arrays >finished-qstat-xfw.txt && "
		"jobs %s %s >array-qstat-ftw.txt",
		fake, fake, fake, fake, fake, test_quote(edit), queued, ended, queued, ended);

	assert_int_equal(made.status, 0);
	return fake;
}

static const char *said(const char *fake, const char *command)
{
	return fake_shell(fake, "%s 2>&1; echo \"exit $?\"", command).out;
}

static void an_array_that_has_begun_is_held_and_changed_as_a_whole(void **state)
{
	const char *fake = site_new(HELD_ARRAY, "", UNHOLD);

	assert_contains(said(fake, "berth hold 2136"), "3 held, 1 had already started.\nexit 0");
	assert_contains(said(fake, "berth change -t 20m 2136"), "3 changed");
	assert_contains(said(fake, "berth hold '2136[3]'"), "only to all of 2136[].head");
	assert_string_equal(fake_shell(fake, "grep -E '^q(hold|alter)' ../calls").out,
			    "qhold 2136[].head\nqalter -l walltime=00:20:00 2136[].head\n");
}

static void a_held_array_keeps_its_running_task(void **state)
{
	const char *fake = site_new(HELD_ARRAY, "", "");

	assert_string_equal(
		fake_shell(fake, "berth jobs --json | jq -r '.jobs[] | .id + \" \" + .state'").out,
		"2136[1].head running\n2136[2-4].head held\n");
	assert_contains(said(fake, "berth release '2136[]'"), "qrls '2136[].head'");
}

static void only_ids_that_are_in_the_queue_are_sent(void **state)
{
	const char *fake = site_new("never-qstat", "lost-output-qstat", "");

	assert_contains(said(fake, "berth cancel -y 2145 9999"),
			"1 cancelled, 1 not in the queue.\nexit 1");
	assert_contains(said(fake, "berth hold 2146 2127"), "1 held, 1 had already ended.\nexit 0");
	assert_contains(said(fake, "berth cancel -y 2127"), "1 had already ended.\nexit 0");
	assert_string_equal(fake_shell(fake, "grep -E '^q(del|hold)' ../calls").out,
			    "qdel 2145.head\nqhold 2146.head\n");
}

static void a_complaint_is_put_down_to_its_cause(void **state)
{
	const char *fake = site_new("never-qstat " KEPT, "", "");

	fake_instead(fake, "qhold", "cat $FAKE/replies/qhold-with-finished.txt.err >&2; exit 35");
	assert_contains(said(fake, "berth hold 2145"), "1 had already ended");
	assert_contains(said(fake, "berth hold 2145 2146"), "2 with an unknown outcome");
	fake_instead(fake, "qdel", "cat $FAKE/replies/down-qdel.txt.err >&2; exit 162");
	assert_contains(said(fake, "berth cancel -y 2145"), "1 not sent");
	fake_instead(fake, "qrerun",
		     "sed s/2132/2138/ $FAKE/replies/qrerun-own.txt.err >&2; exit 159");
	assert_contains(said(fake, "berth requeue -y 2138"), "only the site's operators");
}

static void a_release_that_would_do_nothing_is_not_reported_as_done(void **state)
{
	const char *fake = site_new("never-qstat", "",
				    "s/job_state = Q/job_state = H/; s/Hold_Types = n/Hold_Types = "
				    "s\\n    depend = afterok:7.head/");

	assert_contains(said(fake, "berth release 2145"), "1 refused (it waits for another job");
	assert_int_equal(fake_calls(fake, "qrls"), 0);
}

static void tasks_that_never_started_were_cancelled(void **state)
{
	const char *outcomes = "berth history --json | jq -r '.jobs | sort_by(.id)[] | .id + \" \" "
			       "+ .state + \" \" + (.start_time != null | tostring)'";
	const char *now = "s/Thu Dec 31 08:01:[0-9]* 2026/Thu Dec 31 08:01:00 2099/";

	assert_string_equal(
		fake_shell(site_new("", "deleted-array-qstat", now), "%s", outcomes).out,
		"2160[1].head cancelled true\n2160[2].head cancelled false\n2160[3].head cancelled "
		"false\n");
	/* qdel drops the record of a task that had completed, so the one before a record is
	 * unknown. */
	assert_string_equal(fake_shell(site_new("", "deleted-array-qstat",
						text("%s; s/2160\\[2]/2160[0]/", now)),
				       "%s", outcomes)
				    .out,
			    "2160[1].head cancelled true\n2160[3].head cancelled false\n");
}

static void logs_are_found_where_pbs_left_them(void **state)
{
	const char *fake = site_new(KEPT, "lost-output-qstat", "");

	assert_string_equal(fake_shell(fake, "echo kept >sleep.pbs.o2138; berth logs 2138").out,
			    "kept\n");
	assert_contains(said(fake, "berth logs 2127"), "could not be delivered");
	assert_contains(said(fake, "berth wait 2127"), "completed, output lost");
}

/* Runs what was submitted as PBS would, a task at a time. */
static const char *tasks_run_again(const char *edit)
{
	const char *fake = site_new("", "failed-task-qstat", text("s/ 2026$/ 2099/; %s", edit));
	struct ran ran = fake_shell(
		fake, "printf '#!/bin/bash\\necho task $PBS_ARRAY_INDEX $LR\\n' >tasks.pbs; touch "
		      "-d 2020-01-01 tasks.pbs; "
		      "berth resubmit -y 2126 >&2 && "
		      "export $(sed -n 's/^#PBS -v //p' ../submitted | tr , ' ') X=1 && "
		      "range=$(sed -n 's/^#PBS -J //p' ../submitted) && "
		      "echo \"[$range]\" && if [ -z \"$range\" ]; then bash ../submitted; else "
		      "for index in $(seq ${range/-/ }); do PBS_ARRAY_INDEX=$index bash "
		      "../submitted; done; fi");

	return ran.status ? ran.err : ran.out;
}

static void any_set_of_failed_tasks_runs_again(void **state)
{
	assert_string_equal(tasks_run_again("s/= -J 1-3/= -v LR=0.1 -J 1-3/"), "[]\ntask 2 0.1\n");
	assert_string_equal(tasks_run_again("s/Exit_status = 0/Exit_status = 1/"),
			    "[1-3]\ntask 1\ntask 2\ntask 3\n");
	/* Task 3 becomes task 4, and a copy of the last entry, which completed, takes its place. */
	assert_string_equal(
		tasks_run_again("/^Job Id: 2126.3/,$H; s/Exit_status = 0/Exit_status = 1/; "
				"s/2126\\[3]/2126[4]/; s/-J 1-3/-J 1-4/; $G"),
		"[5-7]\ntask 1\ntask 2\ntask 4\n");
}

static void a_rerun_keeps_the_options_of_the_submit_line(void **state)
{
	const char *fake = site_new("", "lost-output-qstat",
				    "s/= -o nodir.x/= -P small -l matlab=2,matlab=1 -h/");
	const char *script = fake_shell(fake, "printf '#!/bin/sh\\n#PBS -P old\\ntrue\\n' "
					      ">quick.pbs;  berth resubmit --print 2127")
				     .out;

	assert_contains(script, "#PBS -P small\n");
	assert_contains(script, "#PBS -l matlab=1\n");
	assert_lacks(script, "matlab=2");
	assert_lacks(script, "#PBS -h");
}

static void limits_behind_a_routing_queue_are_listed(void **state)
{
	const char *fake = site_new("", "", "");
	const char *sources = "berth limits %s --json | jq -c '[.limits[].source] | unique'";

	assert_string_equal(fake_shell(fake, sources, "-p batch").out,
			    "[\"queue long\",\"queue short\"]\n");
	assert_string_equal(fake_shell(fake, sources, "-p long").out, "[\"queue long\"]\n");
}

static void berths_own_memory_fits_the_chosen_queue(void **state)
{
	const char *fake = site_new("", "", "");

	assert_int_equal(fake_shell(fake, "berth new --template shell -G 1 -p cuda").status, 0);
	assert_int_equal(
		fake_shell(fake, "berth new --template shell -G 1 -p cuda --memory 8G").status, 1);
}

static void an_anonymous_recording_keeps_vnodes_and_no_names(void **state)
{
	const char *fake = site_new("", "", "");
	const char *check =
		"berth %s check --json n.pbs | jq -c '.files[] | [.verdict, .findings[].rule]'";

	assert_int_equal(
		fake_shell(fake, "sed -i 's/state = offline/&\\n     comment = ask for Zebedee/' "
				 "../replies/pbsnodes-a.txt; "
				 "printf '#!/bin/sh\\n#PBS -l select=1:vnode=numa01[1]\\ntrue\\n' "
				 ">n.pbs; berth record --anonymize taken")
			.status,
		0);
	assert_string_equal(fake_shell(fake, "grep -rl Zebedee taken").out, "");
	assert_string_equal(fake_shell(fake, check, "--replay taken").out,
			    "[\"runs\",\"waits\"]\n");
}

/* Like the real one, this qstat prints a time in the zone that it runs in. */
static void times_do_not_depend_on_a_zone(void **state)
{
	const char *fake = site_new(KEPT, "", "");

	fake_instead(fake, "qstat",
		     "[ $1 = -Bf ] && exec cat $FAKE/replies/qstat-Bf.txt; export TZ=${TZ:-EST5}; "
		     "sed \"s/stime = .*/stime = $(date -d @1798703687 '+%a %b %e %T %Y')/\" "
		     "$FAKE/replies/qstat-fw.txt");
	assert_string_equal(
		fake_shell(fake, "unset TZ; berth jobs --json | jq .jobs[].start_time").out,
		"1798703687\n");
	assert_string_equal(
		fake_shell(fake, "TZ=JST-9 berth jobs --json | jq .jobs[].start_time").out,
		"1798703687\n");

	const char *replay = "TZ=JST-9 berth --replay r jobs --json | jq .jobs[].start_time";

	assert_string_equal(fake_shell(fake, "berth record r >&2; %s", replay).out, "1798703687\n");
	/* Format 1 has the times of the zone that it was made in. */
	assert_string_equal(
		fake_shell(fake, "sed -i '1s/transcript 2/transcript 1/' r/*.txt; %s", replay).out,
		"1798671287\n");
}

static void a_listing_that_stops_at_the_end_of_a_line_is_cut_short(void **state)
{
	static const struct {
		const char *cut, *command;
	} cuts[] = {
		{"sed -i '20,$d' qstat-fw.txt", "jobs"},
		{"sed -i '20,$d' qstat-fw.txt", "jobs --all"},
		{"sed -i '/^Job Id: 2136.3/,$d' array-qstat-ftw.txt", "jobs"},
		{"sed -i '40,$d' pbsnodes-a.txt", "nodes"},
		{"sed -i '/^Queue: batch/,$d' qstat-Qfw.txt", "queues"},
	};

	for (size_t i = 0; i < COUNT_OF(cuts); i++) {
		const char *fake = site_new(HELD_ARRAY, "", "");

		if (i < 2) {
			fake_instead(fake, "qstat",
				     "[ $1 = -Bf ] && exec cat $FAKE/replies/qstat-Bf.txt; cat "
				     "$FAKE/replies/qstat-fw.txt");
		}
		assert_contains(said(fake, text("(cd ../replies; %s); berth %s", cuts[i].cut,
						cuts[i].command)),
				"cut short");
	}
	const char *fake = site_new("never-qstat", "", "");

	fake_instead(fake, "qselect", "echo 2145.head; echo 2146.head; echo 2147.head");
	assert_contains(said(fake, "berth jobs"), "it has 2 of 3 jobs");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_array_that_has_begun_is_held_and_changed_as_a_whole),
		cmocka_unit_test(a_held_array_keeps_its_running_task),
		cmocka_unit_test(only_ids_that_are_in_the_queue_are_sent),
		cmocka_unit_test(a_complaint_is_put_down_to_its_cause),
		cmocka_unit_test(a_release_that_would_do_nothing_is_not_reported_as_done),
		cmocka_unit_test(tasks_that_never_started_were_cancelled),
		cmocka_unit_test(logs_are_found_where_pbs_left_them),
		cmocka_unit_test(any_set_of_failed_tasks_runs_again),
		cmocka_unit_test(a_rerun_keeps_the_options_of_the_submit_line),
		cmocka_unit_test(limits_behind_a_routing_queue_are_listed),
		cmocka_unit_test(berths_own_memory_fits_the_chosen_queue),
		cmocka_unit_test(an_anonymous_recording_keeps_vnodes_and_no_names),
		cmocka_unit_test(times_do_not_depend_on_a_zone),
		cmocka_unit_test(a_listing_that_stops_at_the_end_of_a_line_is_cut_short),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
