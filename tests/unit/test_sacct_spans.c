/* sacct over long spans and at large sizes. The rows are made up; the refusal was captured. */
#include "adapter/slurm/read/job_fields.h"
#include "adapter/slurm/read/recent_jobs.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"
#include "tests/support/reply.h"

#include <stdio.h>

#define TOO_WIDE "sacct: error: slurmdbd: Too wide of a date range in query"

static struct snapshot *settings(void)
{
	struct snapshot *snapshot = arena_alloc(&test_arena, sizeof *snapshot);

	snapshot->holders = 1;
	snapshot->settings = (struct settings){.version = "20.11.9", .keeps_accounts = true};
	return snapshot;
}

/* FIELDS are separated by "|". */
static const char *row(const char *fields)
{
	struct buf out = {0};

	for (const char *c = text("%s|", fields); *c; c++) {
		buf_add(&out, *c == '|' ? "\x1e" REPLY_TOKEN : text("%c", *c));
	}
	buf_add(&out, "\n");
	return buf_finish(&out, &test_arena);
}

static const char *job_row(int id, const char *state, int nodes)
{
	return row(text("mpi|%d|%d|alice|team1|cpu|short|%s|0:0|100|200|3800|3600|120|"
			"cpu=%d,mem=8G,node=%d|01:00:00||||c[1-%d]|/home/alice",
			id, id, state, nodes * 4, nodes, nodes));
}

static const char *step_row(const char *step, const char *cpu, const char *nodes)
{
	return row(text("%s|1.%s|1.%s|||||COMPLETED|0:0|200|200|3800|3600||cpu=4|%s|1000000|1||%s|",
			step, step, step, cpu, nodes));
}

static struct fetch_result read_history(const char *steps)
{
	return reply_read(&slurm_history_reader, settings(), steps);
}

static void a_refused_span_is_read_in_slices(void **state)
{
	const char *one = job_row(1, "COMPLETED", 1), *two = job_row(2, "FAILED", 1);
	const char *steps =
		text("%s%s%s%s", reply_step("sacct", "", 1, TOO_WIDE),
		     reply_step("sacct-2", "", 1, TOO_WIDE), reply_step("sacct-3", one, 0, ""),
		     reply_step("sacct-4", text("%s%s", one, two), 0, ""));

	/* Fourteen days and an hour are three slices of a week. */
	assert_null(read_history(steps).snapshot);

	struct fetch_result result = read_history(
		text("%s%s", steps, reply_step("sacct-5", job_row(3, "TIMEOUT", 1), 0, "")));

	assert_int_equal(result.outcome, OUTCOME_COMPLETE);
	assert_int_equal(result.snapshot->jobs.count, 3);
}

static void a_range_of_under_a_day_is_named(void **state)
{
	const char *steps = reply_step("sacct", "", 1, TOO_WIDE);

	for (int i = 2; i <= 5; i++) {
		steps = text("%s%s", steps, reply_step(text("sacct-%d", i), "", 1, TOO_WIDE));
	}
	struct fetch_result result = read_history(steps);

	assert_null(result.snapshot);
	assert_contains(result.error.text, "MaxQueryTimeRange");
}

static const struct job_detail *use_of(int nodes, const char *step, const char *cpu,
				       const char *step_nodes)
{
	const char *rows =
		text("%s%s%s", job_row(1, "COMPLETED", nodes), step_row("batch", "01:00:00", "c1"),
		     step_row(step, cpu, step_nodes));

	return read_history(reply_step("sacct", rows, 0, "")).snapshot->jobs.items[0]->detail;
}

static void use_is_unknown_where_a_node_ran_no_step(void **state)
{
	const struct job_detail *unseen = use_of(4, "extern", "00:00.003", "c[1-4]");

	assert_false(known(unseen->cpu_ms));
	assert_false(known(unseen->peak_mem_bytes));
	assert_false(known(use_of(4, "0", "00:10", "c2")->cpu_ms));
	assert_int_equal(use_of(1, "extern", "00:00.003", "c1")->cpu_ms, 3600000);
	/* As mpirun starts its daemons, and as pam_slurm_adopt takes in ssh. */
	assert_int_equal(use_of(4, "0", "00:10", "c[2-4]")->peak_mem_bytes, 1000000);
	assert_true(known(use_of(4, "extern", "03:00:00", "c[1-4]")->cpu_ms));
}

static void list_job(struct query *query, const char *name, int id)
{
	char line[128];

	snprintf(line, sizeof line, "%s|cpu|normal|team1|60|%d|%d|%d", name, id, id, id);
	assert_true(recent_jobs_record(query, line));
}

static void the_sample_is_bounded_and_keeps_each_kind(void **state)
{
	struct job_reading reading = {.separator = "|"};
	struct query query = {.state = &reading};

	list_job(&query, "rare", 5);
	for (int id = 10; id < 20000; id++) {
		list_job(&query, "sweep", id);
	}
	list_job(&query, "sweep", 7); /* from an older window */

	const char *ids = recent_jobs_ids(&reading.recent, &test_arena);

	assert_int_equal(reading.recent.count, 11);
	assert_non_null(text_after(ids, "5,"));
	assert_contains(ids, "19990");
	assert_contains(ids, "19999");
	for (int id = 20000; id < 21000; id++) {
		list_job(&query, text("run%d", id), id);
	}
	ids = recent_jobs_ids(&reading.recent, &test_arena);
	assert_int_equal(reading.recent.count, MAX_RECENT_JOBS);
	assert_contains(ids, "20800");
	assert_lacks(ids, "20799");
	arena_fini(&query.scratch);
}

static struct fetch_result read_recent(int listed, const char *later_windows)
{
	struct buf rows = {0};

	for (int id = 1; id <= listed; id++) {
		buf_add(&rows, row(text("mpi|cpu|short|team1|120|100|%d|%d", id, id)));
	}
	return reply_read(
		&slurm_recent_jobs_reader, settings(),
		text("%s%s%s", reply_step("window", buf_finish(&rows, &test_arena), 0, ""),
		     later_windows, reply_step("sacct", job_row(1, "PENDING", 1), 0, "")));
}

static void older_windows_are_read_only_while_few_jobs_are_listed(void **state)
{
	const struct job *job = read_recent(400, "").snapshot->jobs.items[0];

	assert_int_equal(job->state, JOB_PENDING);
	assert_string_equal(job->qos, "short");
	assert_null(read_recent(399, "").snapshot);
	assert_non_null(read_recent(1, text("%s%s%s", reply_step("window-2", "", 0, ""),
					    reply_step("window-3", "", 1, TOO_WIDE),
					    reply_step("window-4", "", 0, "")))
				.snapshot);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_refused_span_is_read_in_slices),
		cmocka_unit_test(a_range_of_under_a_day_is_named),
		cmocka_unit_test(use_is_unknown_where_a_node_ran_no_step),
		cmocka_unit_test(the_sample_is_bounded_and_keeps_each_kind),
		cmocka_unit_test(older_windows_are_read_only_while_few_jobs_are_listed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
