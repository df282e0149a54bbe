/* What squeue's record says of a job's GPUs, logs and ids. The values were seen on 26.05. */
#include "adapter/slurm/slurm.h"
#include "base/text.h"
#include "model/job_lookup.h"
#include "tests/support/reply.h"

#define SLUID "s6HHMB632DEK00"

/* A row for the command that READER plans, from the "Field=value" words of VALUES. */
static const char *row_for(const struct reader *reader, const char *values)
{
	struct query query = {.snapshot = arena_alloc(&test_arena, sizeof(struct snapshot)),
			      .token = REPLY_TOKEN,
			      .state = arena_alloc(&test_arena, reader->state_size)};
	struct words given = words_split(
		&test_arena,
		text("%s JobArrayID=7 JobID=7 State=RUNNING NumNodes=2 NodeList=g[1-2] BatchFlag=1 "
		     "WorkDir=/w StartTime=100 tres-alloc=cpu=4",
		     values),
		" ");
	struct command_spec command = {0};
	struct buf row = {0};
	size_t at = 0;

	reader->stages[0].plan(&query, &command);
	while (!text_equal(command.argv.items[at++], "-O")) {
	}
	struct words fields = words_split(&test_arena, command.argv.items[at], ",");

	for (size_t i = 0; i < fields.count; i++) {
		struct words parts = words_split(&test_arena, fields.items[i], ":");
		const char *value = NULL;

		for (size_t k = 0; !value && k < given.count; k++) {
			value = text_after(given.items[k], text("%s=", parts.items[0]));
		}
		buf_printf(&row, "%s%s", text_or(value, "N/A"), parts.items[1]);
	}
	buf_add(&row, "\n");
	arena_fini(&query.scratch);
	return buf_finish(&row, &test_arena);
}

static struct job_list *read_jobs(const struct reader *reader, const char *values,
				  const char *error_text)
{
	struct fetch_result result = reply_read(
		reader, NULL, reply_step("squeue", row_for(reader, values), 0, error_text));

	assert_int_equal(result.outcome, OUTCOME_COMPLETE);
	return &result.snapshot->jobs;
}

static const struct job *my_job(const char *values)
{
	return read_jobs(&slurm_my_jobs_reader, values, "")->items[0];
}

static void gpus_are_counted_where_the_site_does_not_account_for_them(void **state)
{
	static const struct {
		const char *values;
		int64_t gpus, shards;
	} cases[] = {
		{"NumTasks=3 tres-per-task=cpu=2,gres/gpu=2", 6, 0},
		{"NumTasks=3 tres-per-task=gres:gpu:a100:2", 6, 0},
		{"NumTasks=3 tres-per-task=gres/gpu:a100=1", 3, 0},
		{"Sockets=2 tres-per-socket=gres/gpu:1", 4, 0},
		{"Sockets=* tres-per-socket=gres/gpu:1", UNKNOWN, 0},
		{"NumTasks=3 tres-per-task=gres/gpu=2 tres-per-job=gres/gpu:6", 6, 0},
		{"NumTasks=3 tres-per-task=gres/gpu=2 tres-alloc=gres/gpu=8", 8, 0},
		{"tres-alloc=gres/gpu:a100=3", 3, 0},
		{"tres-per-node=gres/shard:3", 0, 6},
		{"tres-per-node=gres/shard:3 tres-alloc=gres/shard=6", 0, 6},
	};

	for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
		const struct job *job =
			read_jobs(i % 2 ? &slurm_all_jobs_reader : &slurm_my_jobs_reader,
				  cases[i / 2].values, "")
				->items[0];

		assert_int_equal(job->gpus, cases[i / 2].gpus);
		assert_int_equal(job->gpu_shards, cases[i / 2].shards);
	}
}

static void an_error_about_the_configuration_leaves_the_list_whole(void **state)
{
	static const char noise[] =
		"squeue: error: NodeNames=c1 CPUs=7 match no Sockets, Sockets*CoresPerSocket or "
		"Sockets*CoresPerSocket*ThreadsPerCore. Resetting CPUs.\n"
		"squeue: error: Invalid job format specification: SLUID\n";

	assert_int_equal(read_jobs(&slurm_my_jobs_reader, "", noise)->count, 1);
	assert_int_equal(
		reply_read(&slurm_my_jobs_reader, NULL, reply_step("squeue", "", 0, noise)).outcome,
		OUTCOME_COMPLETE);
	assert_null(reply_read(&slurm_my_jobs_reader, NULL,
			       reply_step("squeue", "", 0, "squeue: error: Socket timed out"))
			    .snapshot);
}

static void newer_states_and_reasons_have_words(void **state)
{
	static const char *const reasons[] = {"ReservationInvalid", "MaxPoweredUpNodes",
					      "MpiPortsBusy", "NvidiaImexChannels"};

	assert_int_equal(my_job("State=EXPEDITING")->state, JOB_PENDING);
	for (size_t i = 0; i < COUNT_OF(reasons); i++) {
		assert_non_null(
			slurm_explain(my_job(text("State=PENDING Reason=%s", reasons[i]))).meaning);
	}
}

static struct log_name log_of(const char *version, const char *values)
{
	return slurm_job_ops.log_name(
		&(struct facts){.settings = &(struct settings){.version = version}}, my_job(values),
		&(struct job_origin){0}, false, &test_arena);
}

static void a_log_is_named_as_its_release_does(void **state)
{
	const char *values = "StdOut=%S-%r-%3r-%b-%5b SLUID=" SLUID " RestartCnt=2";

	assert_string_equal(log_of("26.05.5", values).path, SLUID "-2-002-4-00004");
	assert_string_equal(log_of("24.11.5", values).path, "%S-%r-%3r-4-00004");
	assert_string_equal(log_of("22.05.8", values).path, "%S-%r-%3r-%b-%5b");
	assert_string_equal(log_of("26.05.5", "StdOut=%b ArrayTaskID=23 ArrayJobID=4").path, "3");
}

static void any_host_will_do_only_in_a_name_that_is_the_jobs_own(void **state)
{
	struct log_name name = log_of("22.05.8", "StdOut=%x-%N-%j.out Name=a[*]");

	assert_string_equal(name.path, "a[*]-g1-7.out");
	assert_string_equal(name.glob, "a[[][*]]-*-7.out");
	assert_null(log_of("22.05.8", "StdOut=%N.out").glob);
	assert_null(log_of("22.05.8", "StdOut=%A-%N.out ArrayTaskID=1 ArrayJobID=4").glob);
}

static void a_sluid_never_stands_for_a_later_job_of_its_number(void **state)
{
	struct job_list *queue =
		read_jobs(&slurm_my_jobs_reader, "SLUID=" SLUID " SubmitTime=90", "");
	struct job *old = &(struct job){
		.id = "7",
		.state = JOB_COMPLETED,
		.submit_s = 10,
		.detail = &(struct job_detail){.unique_id = "s6HHMB632DAA00", .end_s = 20}};
	struct facts facts = {.my_jobs = queue, .history = &(struct job_list){&old, 1}};

	assert_true(lookup_is_unique_id(SLUID));
	assert_false(lookup_is_unique_id("simulation1234"));
	assert_string_equal(lookup_plain_id(&facts, SLUID, &test_arena), "7");
	assert_null(lookup_plain_id(&facts, old->detail->unique_id, &test_arena));
	facts.my_jobs = NULL;
	assert_string_equal(lookup_plain_id(&facts, old->detail->unique_id, &test_arena), "7");
}

static size_t rows_beside_the_queue(int64_t submit_s, int64_t start_s)
{
	struct job *past = &(struct job){
		.id = "7", .state = JOB_COMPLETED, .submit_s = submit_s, .start_s = start_s};
	struct facts facts = {
		.my_jobs = read_jobs(&slurm_my_jobs_reader, "State=COMPLETED SubmitTime=90", ""),
		.history = &(struct job_list){&past, 1}};

	return lookup_history(&facts, &test_arena)->count;
}

static void a_run_is_one_row_though_its_starts_differ(void **state)
{
	assert_int_equal(rows_beside_the_queue(90, 99), 1);
	assert_int_equal(rows_beside_the_queue(90, UNKNOWN), 1);
	assert_int_equal(rows_beside_the_queue(89, 100), 1);
	assert_int_equal(rows_beside_the_queue(50, 60), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gpus_are_counted_where_the_site_does_not_account_for_them),
		cmocka_unit_test(an_error_about_the_configuration_leaves_the_list_whole),
		cmocka_unit_test(newer_states_and_reasons_have_words),
		cmocka_unit_test(a_log_is_named_as_its_release_does),
		cmocka_unit_test(any_host_will_do_only_in_a_name_that_is_the_jobs_own),
		cmocka_unit_test(a_sluid_never_stands_for_a_later_job_of_its_number),
		cmocka_unit_test(a_run_is_one_row_though_its_starts_differ),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
