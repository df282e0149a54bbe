/* Real jobs while they run and after they fail: their use, the cause, the rerun and its dependants.
 */
#include "base/clock.h"
#include "tests/support/lab.h"
#include "tests/support/screen.h"

#include <stdlib.h>

/* Six busy loops and 200 MiB. */
static const char load[] =
	"#!/bin/bash\n"
	"for i in {1..6}; do while :; do :; done & echo /proc/$!/stat >>loops; done\n"
	"python3 -c 'import time; held = b\"x\" * (200 << 20); open(\"full\", \"w\"); "
	"time.sleep(3600)'\n";

/* Notes the seconds of CPU time that the loops have had, before and after sstat looks. */
static const char sstat_spy[] =
	"#!/bin/bash\n"
	"note() { awk -v hz=$(getconf CLK_TCK) '{ n += $14 + $15 } END { print n / hz }' "
	"$(<loops) >>seen; }\n"
	"note; PATH=${PATH#*:} sstat \"$@\"; note\n";

static const char *submit(const char *lab, const char *arguments)
{
	struct ran ran =
		lab_shell(lab, "alice", "sbatch --parsable -t 10 %s | tr -d '\\n'", arguments);

	assert_true(atoi(ran.out) > 0);
	return ran.out;
}

/* Accounting can have its end while the queue still shows it as completing. */
static void await_end(const char *lab, const char *id, const char *states)
{
	lab_await_no_jobs(lab, text("-j %s", id));
	lab_await_record(lab, id);
	lab_await(lab, "[[ $(sacct -nPX -j %s -o State | sort | xargs) == '%s' ]]", id, states);
}

static void await_stuck(const char *lab, const char *id)
{
	lab_await(lab, "squeue -h -j %s -o %%r | grep -q DependencyNever", id);
}

/*
 * The cores are shared, so the loops get what they get. sstat's figure is cut to whole seconds, so
 * the interval grows until they had ten of them. Any process may stall around a measurement, so the
 * CPU time and the interval are each known only between two bounds.
 */
static void top_is_within_a_fifth_of_a_known_load(void **state)
{
	const char *lab = lab_open("zaratan"), *home = text("%s/home/alice", lab);
	double measured_s = 0, least_s = 0, most_s = 0;

	test_require("python3");
	lab_empty(lab);
	lab_shell(lab, "alice", "mkdir spy");
	test_write(text("%s/load.sh", home), load);
	test_write(text("%s/spy/sstat", home), sstat_spy);
	const char *id = submit(lab, "-t 60 -c 6 --mem 1G load.sh");

	lab_await(lab, "test -e %s/full", home);
	for (int interval_s = 8; least_s < 10;
	     interval_s = (int)(interval_s * 14 / (least_s > 1 ? least_s : 1))) {
		int64_t since_ms = clock_steady_ms();
		struct ran ran = lab_shell(lab, "alice",
					   "rm -f seen; PATH=$PWD/spy:$PATH berth top %s "
					   "--interval %d --json >top.json && "
					   "jq '.jobs[0] | .interval_s, .cpus_busy' top.json && "
					   "xargs <seen | awk '{ print $3 - $2, $4 - $1 }'",
					   id, interval_s);
		long span_s = strtol(ran.out, &ran.out, 10);

		assert_int_equal(ran.status, 0);
		assert_in_range(span_s, interval_s, (clock_steady_ms() - since_ms) / 1000 + 1);
		measured_s = strtod(ran.out, &ran.out) * (double)span_s;
		least_s = strtod(ran.out, &ran.out);
		most_s = strtod(ran.out, NULL);
		assert_true(most_s > 0);
	}
	print_message("top: %.1f s of CPU time; the job: %.1f to %.1f s\n", measured_s, least_s,
		      most_s);

	struct ran ran =
		lab_shell(lab, "alice",
			  "jq -c '.jobs[0] | [.cpus, .gpu_use, (.mem_bytes, .mem_peak_bytes "
			  "| . / 1048576 | . > 200 and . < 240)]' top.json");
	const char *heavy = lab_shell(lab, "alice", "berth --probe processes").out;

	lab_empty(lab);
	lab_shell(lab, "alice", "rm -r load.sh loops full seen spy top.json");
	assert_true(measured_s > least_s * 0.8 && measured_s < most_s * 1.2);
	assert_string_equal(ran.out, "[6,[],true,true]\n");
	/* The node is this host, but a job is no load on the login node. */
	assert_lacks(heavy, text("%s/spool", lab));
}

static void a_failed_job_is_explained_fixed_and_rerun_in_few_keys(void **state)
{
	const char *lab = lab_open("zaratan");

	lab_empty(lab);
	/* So that it ends in a later second than any other job, and is listed first. */
	lab_await(lab, "(($(date +%%s) > %s))", test_shell("date +%%s | tr -d '\\n'").out);
	const char *id =
		lab_shell(lab, "alice",
			  "rm -rf .local; berth new -J typo --submit --force --json -- tuoch "
			  "fixed | jq -j '.. | .job_id? // empty'")
			.out;

	await_end(lab, id, "FAILED");
	/* Not held: once a minute, purge_old_job makes such a hold an administrator's (26.05). */
	const char *next = submit(lab, text("-d afterok:%s --wrap 'cp fixed after'", id));

	await_stuck(lab, next);

	struct screen *screen = screen_start(80, 24, lab_command(lab, "alice", "exec berth"));

	/* Six keys, and the command's text. */
	screen_play(screen, "see 1 stuck\nsee exit code 127 at\nkeys Down Enter\n"
			    "see A command was not found: tuoch.\nsee tuoch: command not found\n"
			    "keys f\nsee tuoch fixed\n"
			    "keys ^U\ntype touch fixed\nsee Would run\n"
			    "keys Enter\nsee Review\nkeys Enter");
	await_end(lab, next, "COMPLETED");
	screen_quit(screen);
	assert_int_equal(lab_shell(lab, "alice", "rm fixed after").status, 0);
	lab_empty(lab);
}

static void real_failures_are_explained_on_the_command_line(void **state)
{
	static const char *const cases[][3] = {
		{"python3 -c 'int(\"x\")'", "python-exception", "ValueError: invalid literal"},
		{"python3 -c 'import no_such'", "missing-python-module", "'no_such'"},
		{"head -c 1 /dev/zero >/dev/full", "disk-full", "No space left on device"},
		{"/etc/passwd", "cannot-execute", "Permission denied"},
	};
	const char *lab = lab_open("zaratan"), *ids[COUNT_OF(cases)];

	test_require("python3");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		ids[i] = submit(lab, text("-e %%j.err --wrap %s", test_quote(cases[i][0])));
	}
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		await_end(lab, ids[i], "FAILED");
		assert_string_equal(lab_shell(lab, "alice",
					      "berth why %s --json | jq -j .jobs[0].failure.cause",
					      ids[i])
					    .out,
				    cases[i][1]);
		assert_contains(lab_shell(lab, "alice", "berth history %s --fresh; rm %s.err",
					  ids[i], ids[i])
					.out,
				cases[i][2]);
	}
}

static void a_rerun_takes_over_what_depended_on_the_failed_tasks(void **state)
{
	const char *lab = lab_open("zaratan");

	lab_empty(lab);
	test_write(text("%s/home/alice/step.sh", lab),
		   "#!/bin/sh\ntest $SLURM_ARRAY_TASK_ID = 1 -o -e go\n");
	const char *gate = submit(lab, "--hold --wrap true"),
		   *array = submit(lab, "--hold -a 1-3 step.sh");
	const char *all = submit(lab, text("-d afterok:%s,afterany:%s --wrap true", array, gate));
	const char *one = submit(lab, text("-d afterok:%s_2 --wrap true", array));
	const char *each = submit(lab, text("-a 1-3 -d aftercorr:%s --wrap true", array));

	lab_shell(lab, "alice", "scontrol release %s", array);
	await_end(lab, array, "COMPLETED FAILED FAILED");
	await_stuck(lab, one);
	lab_await(lab, "[[ $(squeue -hr -j %s -o %%K | sort | xargs) == '2 3' ]]", each);

	/* Task 3 is not run again, so only what needs task 2 alone is changed. */
	struct ran ran = lab_shell(lab, "alice", "touch go; berth resubmit %s_2", array);

	assert_contains(ran.err, text("Job %s now waits for job", one));
	await_end(lab, one, "COMPLETED");

	assert_int_equal(lab_shell(lab, "alice", "berth resubmit %s", array).status, 0);
	await_end(lab, each, "COMPLETED COMPLETED COMPLETED");
	assert_contains(lab_shell(lab, "alice", "squeue -h -j %s -o %%E", all).out,
			text("afterany:%s", gate));
	lab_shell(lab, "alice", "scontrol release %s", gate);
	await_end(lab, all, "COMPLETED");
	lab_shell(lab, "alice", "rm go step.sh");
}

static void a_step_that_sbatch_ran_again_is_offered_as_a_fix(void **state)
{
	const char *lab = lab_open("zaratan");
	const char *old = submit(lab, "--hold -J align --wrap false");
	const char *next = submit(lab, text("-d afterok:%s --wrap true", old));

	lab_shell(lab, "alice", "scontrol release %s", old);
	await_stuck(lab, next);

	const char *new = submit(lab, "--hold -J align --wrap true");

	assert_contains(lab_shell(lab, "alice", "berth why %s", next).out,
			text("fix 1: Let it wait for job %s instead", new));
	assert_int_equal(lab_shell(lab, "alice", "berth why %s --choose 1", next).status, 0);
	assert_string_equal(lab_shell(lab, "alice", "squeue -h -j %s -o %%E", next).out,
			    text("afterok:%s(unfulfilled)\n", new));
	lab_empty(lab);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(top_is_within_a_fifth_of_a_known_load),
		cmocka_unit_test(a_failed_job_is_explained_fixed_and_rerun_in_few_keys),
		cmocka_unit_test(real_failures_are_explained_on_the_command_line),
		cmocka_unit_test(a_rerun_takes_over_what_depended_on_the_failed_tasks),
		cmocka_unit_test(a_step_that_sbatch_ran_again_is_offered_as_a_fix),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
