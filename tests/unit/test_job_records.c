/* Slurm's words about one job, and a log's bytes. The records are made up, in the real format. */
#include "adapter/slurm/common/reasons.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"
#include "jobs/history.h"
#include "jobs/log_text.h"
#include "tests/support/reply.h"

#include <string.h>

#define MARK "\x1e" REPLY_TOKEN

/* LINE, with sacct's mark for each "^". */
static const char *marked(const char *line)
{
	struct buf out = {0};

	for (const char *at = line; *at; at++) {
		buf_add(&out, *at == '^' ? MARK : (char[]){*at, 0});
	}
	return buf_finish(&out, &test_arena);
}

static const char *job_line(const char *name, const char *state, const char *tres, const char *cpu,
			    const char *line)
{
	return marked(text(
		"%s^7^7^alice^team1^standard^normal^%s^10^100^1100^1000^60^%s^%s^^^^cn1^/w^%s^\n",
		name, state, tres, cpu, line));
}

static const char *step_line(const char *step, const char *state, const char *peak, int tasks)
{
	return marked(
		text("x^7.%s^7.%s^^team1^^^%s^0:0^100^100^1100^1000^^^00:00:00^%s^%d^^cn1^^^\n",
		     step, step, state, peak, tasks));
}

static const char *timed_step(const char *step, int start_s, int end_s, const char *usage,
			      const char *nodes)
{
	return marked(
		text("x^7.%s^7.%s^^team1^^^COMPLETED^0:0^%d^%d^%d^%d^^^00:10:00^^1^%s^%s^^^\n",
		     step, step, start_s, start_s, end_s, end_s - start_s, usage, nodes));
}

static struct fetch_result read_history(const char *output)
{
	static struct snapshot settings = {
		.holders = 1, .settings = {.keeps_accounts = true, .version = "22.05.8"}};

	return reply_read(&slurm_history_reader, &settings, reply_step("sacct", output, 0, ""));
}

static const struct job *ended(const char *state, const char *tres, const char *steps)
{
	struct fetch_result result =
		read_history(text("%s%s", job_line("a", state, tres, "16:40.000", ""), steps));

	assert_int_equal(result.outcome, OUTCOME_COMPLETE);
	assert_int_equal(result.snapshot->jobs.count, 1);
	return result.snapshot->jobs.items[0];
}

static struct job_use use_of(const struct job *job)
{
	return job_use_of(NULL, (struct job_set){&job, 1});
}

static void memory_is_that_of_all_tasks_of_the_largest_step(void **state)
{
	struct job_use use = use_of(ended("COMPLETED^0:0", "cpu=4,mem=4000M,node=1",
					  step_line("0", "COMPLETED", "900M", 4)));

	assert_string_equal(format_percent(use.memory).text, "90%");
	assert_true(use.memory_is_estimate);
	assert_string_equal(format_percent(use.cpu).text, "25%");

	use = use_of(ended("COMPLETED^0:0", "cpu=1,mem=60G,node=1",
			   text("%s%s%s", step_line("batch", "COMPLETED", "5M", 1),
				timed_step("0", 100, 600, "mem=30G", "cn1"),
				timed_step("1", 600, 900, "mem=1G", "cn1"))));
	assert_int_equal(use.peak_mem_bytes, 30 * GIB);
	assert_false(use.memory_is_estimate);

	use = use_of(ended("COMPLETED^0:0", "cpu=10,mem=10G,node=1",
			   step_line("batch", "COMPLETED", "5368709120", 1)));
	assert_string_equal(format_percent(use.memory).text, "50%");
}

static void steps_that_ran_together_add_up_their_memory(void **state)
{
	struct job_use use = use_of(ended("COMPLETED^0:0", "cpu=4,mem=10G,node=1",
					  text("%s%s%s", timed_step("0", 100, 600, "mem=2G", "cn1"),
					       timed_step("1", 100, 600, "mem=3G", "cn1"),
					       timed_step("2", 600, 900, "mem=4G", "cn1"))));

	assert_int_equal(use.peak_mem_bytes, 5 * GIB);
}

static void two_steps_on_one_node_do_not_measure_the_other(void **state)
{
	const char *batch = timed_step("batch", 100, 1100, "mem=1G", "cn1");

	assert_true(use_of(ended("COMPLETED^0:0", "cpu=4,mem=10G,node=2",
				 text("%s%s", batch, timed_step("0", 100, 600, "mem=2G", "cn1"))))
			    .cpu < 0);
	assert_true(use_of(ended("COMPLETED^0:0", "cpu=4,mem=10G,node=2",
				 text("%s%s", batch, timed_step("0", 100, 600, "mem=2G", "cn2"))))
			    .cpu > 0);
}

static void idle_gpu_time_is_counted_where_it_was_measured(void **state)
{
	const char *tres = "cpu=4,mem=10G,node=1,gres/gpu=2";
	const char *steps = text("%s%s", timed_step("batch", 100, 1100, "gres/gpuutil=0", "cn1"),
				 timed_step("0", 100, 600, "gres/gpuutil=100", "cn1"));
	struct job_use use = use_of(ended("COMPLETED^0:0", tres, steps));

	assert_int_equal(use.idle_gpu_s, 1500); /* one GPU worked for 500 of 1,000 s */
	assert_contains(job_use_summary(&use, &test_arena), "idle for at least 0.42 GPU-hours");

	use = use_of(ended("COMPLETED^0:0", tres, timed_step("batch", 100, 1100, "mem=1G", "cn1")));
	assert_false(known(use.idle_gpu_s));
	use = use_of(ended("COMPLETED^0:0", text("%s,gres/gpu:a100_1g.5gb=2", tres), steps));
	assert_false(known(use.idle_gpu_s));
}

static void what_was_not_measured_is_unknown(void **state)
{
	struct fetch_result result = read_history(
		text("%s%s", job_line("a", "COMPLETED^0:0", "cpu=1,mem=1G,node=1", "00:00:00", ""),
		     step_line("batch", "COMPLETED", "0", 1)));
	struct job_use use = use_of(result.snapshot->jobs.items[0]);

	assert_true(use.cpu < 0 && use.memory < 0);
	assert_false(known(use.peak_mem_bytes));
}

static void outcomes_are_in_plain_words(void **state)
{
	static const char *const cases[][3] = {
		{"FAILED^3:0", "", "exit code 3"},
		{"FAILED^0:11", "", "killed by signal 11"},
		{"FAILED^0:53", "", "failed to launch"},
		{"TIMEOUT^0:0", "", "out of time"},
		{"OUT_OF_MEMORY^0:125", "", "out of memory"},
		{"FAILED^0:9", "2G", "out of memory"},
		{"PREEMPTED^0:0", "", "preempted"},
		{"NODE_FAIL^0:0", "", "node failure"},
		{"CANCELLED by 1001^0:0", "", "cancelled"},
		{"REQUEUED^0:0", "", "requeued"},
		{"DEADLINE^0:0", "", "missed its deadline"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct job *job = ended(cases[i][0], "cpu=1,mem=1G,node=1",
					      step_line("batch", "FAILED", cases[i][1], 1));

		assert_string_equal(job_outcome(job).text, cases[i][2]);
	}
	assert_string_equal(job_outcome(ended("FAILED^1:0", "cpu=1,mem=1G,node=1",
					      step_line("0", "OUT_OF_MEMORY", "", 1)))
				    .text,
			    "out of memory");
}

static void bars_and_line_ends_split_no_record(void **state)
{
	const char *line = job_line("a|b", "COMPLETED^0:0", "cpu=1", "00:01.000",
				    "sbatch --wrap echo a\necho b");
	struct fetch_result result = read_history(line);

	assert_int_equal(result.snapshot->jobs.count, 1);
	assert_string_equal(result.snapshot->jobs.items[0]->name, "a|b");
	assert_string_equal(result.snapshot->jobs.items[0]->detail->command,
			    "sbatch --wrap echo a\necho b");
	assert_int_equal(read_history("").snapshot->jobs.count, 0);
	assert_int_equal(read_history(text("%.40s", line)).outcome, OUTCOME_FAILED);
}

static const char *log_of(const char *command, const char *script, const char *task, bool errors)
{
	struct job_detail detail = {.number = "15", .indexes = task, .command = command};
	struct job job = {.id = task ? "6_2" : "15",
			  .group = task ? "6" : NULL,
			  .name = "fit",
			  .user = "alice",
			  .nodes = "cn[03-04]",
			  .detail = &detail};
	struct job_origin origin = {.script = script, .command = command};

	return slurm_job_ops.log_name(&(struct facts){0}, &job, &origin, errors, &test_arena).path;
}

static void a_logs_path_is_worked_out_for_each_task(void **state)
{
	const char *script =
		"#!/bin/sh\n#SBATCH -o %x-%A_%3a.log\n#SBATCH --error=/e/%u.%N\ntrue\n";

	assert_string_equal(log_of(NULL, NULL, "2", false), "slurm-6_2.out");
	assert_string_equal(log_of(NULL, NULL, NULL, true), "slurm-15.out");
	assert_string_equal(log_of("sbatch -o o-%j.out --wrap true", NULL, "2", true), "o-15.out");
	assert_string_equal(log_of("sbatch f.sh", script, "2", false), "fit-6_002.log");
	assert_string_equal(log_of("sbatch f.sh", script, "2", true), "/e/alice.cn03");
	assert_string_equal(log_of("sbatch --output=100%%-%q% f.sh -o x", script, NULL, false),
			    "100%-%q%");
	assert_string_equal(log_of("sbatch -ob\\%j", NULL, NULL, false), "b%j");
}

static void reasons_tell_whether_waiting_helps(void **state)
{
	struct words stuck =
		words_split(&test_arena,
			    "PartitionTimeLimit QOSMaxWallDurationPerJobLimit BadConstraints "
			    "DependencyNeverSatisfied DeadLine",
			    " ");
	struct words waiting = words_split(
		&test_arena,
		"Priority QOSMaxGRESPerUser AssocGrpBillingMinutes MaxJobsPerAccount "
		"AssocMaxJobsLimit BurstBufferStageIn PowerReserved FedJobLock "
		"QOSGrpWallLimit AssociationTimeLimit InvalidAccount QOSMaxCpuPerJobLimit "
		"AssocMaxMemPerNode QOSMinGRES QOSMaxGRESMinutesPerJob",
		" ");

	for (size_t i = 0; i < stuck.count + waiting.count; i++) {
		struct job job = {.state = JOB_PENDING,
				  .reason = i < stuck.count ? stuck.items[i]
							    : waiting.items[i - stuck.count]};

		slurm_read_reason(&job, &(struct map){0}, &test_arena);
		assert_int_equal(job.stuck, i < stuck.count);
		assert_non_null(slurm_explain(&job).meaning);
	}
}

static void a_failed_dependency_does_not_hide_a_hold(void **state)
{
	static const char *const reasons[] = {"Dependency", "JobHeldUser", "JobHeldAdmin"};

	for (size_t i = 0; i < COUNT_OF(reasons); i++) {
		struct job job = {.state = JOB_PENDING,
				  .reason = reasons[i],
				  .dependency = "afterok:1(failed)"};

		slurm_read_reason(&job, &(struct map){0}, &test_arena);
		assert_int_equal(job.stuck, i == 0);
		assert_int_equal(job_awaits_release(&job), i > 0);
		assert_int_equal(slurm_hold_cause(&job).needs_staff, i == 2);
	}
}

static struct action_result finished(int status, const char *error_text)
{
	struct command_end end = {
		.program = "scontrol", .status = status, .error_text = error_text};

	return slurm_finish_action(&(struct action){.kind = ACTION_REQUEUE}, "", &end, &test_arena);
}

static void a_complaint_about_one_job_leaves_the_others_done(void **state)
{
	struct action_result result =
		finished(1, "6_1-2: No error\n6_3-6: Job is pending execution\nJob has already "
			    "finished for job 1\nslurm_suspend error: No error\n");

	assert_int_equal(result.outcome, ACTION_DONE);
	assert_int_equal(result.refusal_count, 2);
	assert_int_equal(result.refusals[0].tasks, 4);
	assert_true(result.refusals[1].had_ended);
	assert_int_equal(
		finished(1, "Unable to contact slurm controller (connect failure) for job 5\n")
			.outcome,
		ACTION_NOT_SENT);
	assert_int_equal(finished(1, "Socket timed out on send/recv operation for job 5\n").outcome,
			 ACTION_UNKNOWN);
}

static const char *shown(const char *bytes, size_t length, int64_t offset)
{
	struct log_lines lines = log_split(bytes, length, offset, &test_arena);
	struct buf out = {0};

	for (size_t i = 0; i < lines.count; i++) {
		buf_printf(&out, "%s|", lines.items[i].text);
	}
	return buf_finish(&out, &test_arena);
}

#define SHOWN(bytes, offset) shown(bytes, sizeof(bytes) - 1, offset)

static void a_log_reads_as_a_terminal_would_leave_it(void **state)
{
	assert_string_equal(SHOWN("10%\r50%\r90%", 0), "90%|");
	assert_string_equal(SHOWN("a\r\n\r\n5%\r\033[K", 0), "a||5%|");
	assert_string_equal(
		SHOWN("\033[1;31mred\033(B\033[m \033]0;title\aok\033]8;;x\033\\.\n", 0),
		"red ok.|");
	assert_string_equal(SHOWN("\033]never ended\nnext", 0), "|next|");
	assert_string_equal(SHOWN("\0\0é\bx\ty\n", 0), "x       y|");
	assert_string_equal(SHOWN("cut\nwhole\n", 9), "whole|");
	assert_string_equal(SHOWN("", 9), "");
}

static void no_bytes_leave_an_escape_in_a_line(void **state)
{
	static const char alphabet[] = "\033\033[]\\;1mG\a\b\r\n\t\0a\xc3\xa9";
	uint64_t seed = 6;

	for (int round = 0; round < 2000; round++) {
		char bytes[40];

		for (size_t i = 0; i < sizeof bytes; i++) {
			bytes[i] = alphabet[test_random(&seed, sizeof alphabet - 1)];
		}
		assert_null(strpbrk(shown(bytes, sizeof bytes, round % 2), "\033\a\b\r\n\t"));
	}
}

/* A member that is left out of the table would be scrambled by the anonymizer. */
static void the_table_of_members_leaves_only_padding(void **state)
{
	static const size_t sizes[] = {[MEMBER_TEXT] = sizeof(char *),
				       [MEMBER_AMOUNT] = sizeof(int64_t),
				       [MEMBER_FLAG] = sizeof(bool),
				       [MEMBER_ENUM] = sizeof(unsigned),
				       [MEMBER_LIMIT] = sizeof(struct limit)};
	struct {
		struct job job;
		struct job_detail detail;
	} both = {.job.detail = &both.detail,
		  .detail = {.request = &(struct request){0}, .record = &(struct native){0}}};

	for (size_t i = 0; i < job_member_count; i++) {
		memset((void *)job_member_of(&both.job, &job_members[i]), 1,
		       sizes[job_members[i].type]);
	}
	for (size_t at = 0; at < sizeof both; at += sizeof(int64_t)) {
		assert_memory_not_equal((const char *)&both + at, &(int64_t){0}, sizeof(int64_t));
	}
}

static void a_copy_of_a_job_shares_no_text_and_keeps_what_is_unknown(void **state)
{
	char text[] = "train";
	struct job job = job_unknown();

	job.name = text;
	job.detail = &(struct job_detail){.command = text};

	struct job copy = job_copy(&job, &test_arena);

	text[0] = '\0';
	assert_string_equal(copy.name, "train");
	assert_string_equal(copy.detail->command, "train");
	assert_null(copy.user);
	assert_false(known(copy.submit_s));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_table_of_members_leaves_only_padding),
		cmocka_unit_test(a_copy_of_a_job_shares_no_text_and_keeps_what_is_unknown),
		cmocka_unit_test(memory_is_that_of_all_tasks_of_the_largest_step),
		cmocka_unit_test(steps_that_ran_together_add_up_their_memory),
		cmocka_unit_test(two_steps_on_one_node_do_not_measure_the_other),
		cmocka_unit_test(idle_gpu_time_is_counted_where_it_was_measured),
		cmocka_unit_test(what_was_not_measured_is_unknown),
		cmocka_unit_test(outcomes_are_in_plain_words),
		cmocka_unit_test(bars_and_line_ends_split_no_record),
		cmocka_unit_test(a_logs_path_is_worked_out_for_each_task),
		cmocka_unit_test(reasons_tell_whether_waiting_helps),
		cmocka_unit_test(a_failed_dependency_does_not_hide_a_hold),
		cmocka_unit_test(a_complaint_about_one_job_leaves_the_others_done),
		cmocka_unit_test(a_log_reads_as_a_terminal_would_leave_it),
		cmocka_unit_test(no_bytes_leave_an_escape_in_a_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
