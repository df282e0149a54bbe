/* HTCondor's readers and actions. The pool's recording is captured; replies here are made up. */
#include "adapter/condor/condor.h"
#include "base/text.h"
#include "tests/support/condor.h"
#include "tests/support/reply.h"

#include <string.h>

static const char *replayed(const char *command, const char *filter)
{
	return text_trim(test_shell("berth --replay " CONDOR_FIXTURES "/pool --json %s | jq -c %s",
				    command, test_quote(filter))
				 .out);
}

static struct fetch_result queue_of(const char *output, int status, const char *error_text)
{
	return reply_read(&condor_all_jobs_reader, NULL,
			  text("%s%s", reply_step("queue", output, status, error_text),
			       reply_step("waiting", "", 0, "")));
}

static void machines_are_counted_once(void **state)
{
	assert_string_equal(
		replayed("nodes",
			 "[.nodes | length, (map(.cpus) | add), (map(.gpus[].total) | add)]"),
		"[19,1050,34]");
	assert_string_equal(replayed("nodes",
				     ".nodes[] | select(.name | test(\"mixed\")) | [.cpus_free, "
				     "(.gpus[] | [.type, .free, .capability, .driver])]"),
			    "[24,[\"a100\",0,\"8.0\",\"12.8\"],[\"t4\",1,\"7.5\",\"12.4\"]]");
	assert_string_equal(
		replayed("nodes", "[.nodes[] | select(.name | test(\"drain|static|legacy\")) | "
				  "[.state, .cpus, .cpus_free, .gpus[0].capability]]"),
		"[[\"draining\",64,0,null],[\"idle\",2,2,null],[\"idle\",24,24,\"7.0\"]]");
}

static const char *static_slot(const char *name, const char *state, const char *more)
{
	return text("\n{\n  \"Name\": \"%s\", \"Machine\": \"m\", \"Cpus\": 4, \"Memory\": 8, "
		    "\"State\": \"%s\"%s\n}",
		    name, state, more);
}

static void claimed_static_slots_are_in_use(void **state)
{
	const char *output = text("[%s\n,%s\n,%s\n,%s\n]\n", static_slot("1", "Claimed", ""),
				  static_slot("2", "Unclaimed", ""),
				  static_slot("3", "Claimed", ", \"DynamicSlot\": true"),
				  static_slot("4", "Unclaimed", ", \"BackfillSlot\": true"));
	const struct inventory *pool =
		&reply_read(&condor_slots_reader, NULL, reply_step("slots", output, 0, ""))
			 .snapshot->inventory;

	assert_int_equal(pool->node_count, 1);
	assert_int_equal(pool->nodes[0]->kind->cpus, 8);
	assert_int_equal(node_free_cpus(pool->nodes[0]), 4);
}

/* What the command of the step NAME printed, in the recording FILE. */
static const char *recorded_output(const char *file, const char *name)
{
	const char *bytes = test_read(text(CONDOR_FIXTURES "/pool/%s.txt", file));
	struct transcript transcript;
	struct error err;

	assert_true(transcript_open(&transcript, bytes, strlen(bytes), &err));
	struct transcript_stage recorded = transcript_find(&transcript, name, &test_arena);

	return arena_strndup(&test_arena, recorded.output, recorded.output_length);
}

static const struct job *recorded_job(const struct reader *reader, const char *file, const char *id)
{
	const char *name = reader == &condor_history_reader ? "history" : "queue";
	const struct job_list *jobs =
		&reply_read(reader, NULL, reply_step(name, recorded_output(file, name), 0, ""))
			 .snapshot->jobs;

	for (size_t i = 0; i < jobs->count; i++) {
		if (text_equal(jobs->items[i]->id, id)) {
			return jobs->items[i];
		}
	}
	test_fail("no job %s", id);
}

#define QUEUED(id) recorded_job(&condor_all_jobs_reader, "all-jobs", id)

static void jobs_come_by_batch_and_dag(void **state)
{
	assert_string_equal(QUEUED("101.8")->group, "101");
	assert_null(QUEUED("103.0")->group);
	assert_string_equal(QUEUED("107.0")->group, "104");
	assert_string_equal(QUEUED("104.0")->reason_words, "DAG: 1 of 6 done");
	assert_int_equal(QUEUED("101.0")->elapsed_s, 20000);
	assert_int_equal(QUEUED("113.0")->mem_bytes, 2 * GIB);
	assert_string_equal(QUEUED("113.0")->name, "données, \"v2\"\tC:\\tmp 気候");
	assert_string_equal(QUEUED("108.0")->reason_words, "over its memory");
	assert_contains(QUEUED("108.0")->reason, "cgroup memory limit");
}

static void a_job_held_for_memory_is_told_how_much_it_needs(void **state)
{
	assert_contains(replayed("why 108.0", ".jobs[0].findings[].message"),
			"It asks for 2G of memory, and needs at least the ");
}

static void ones_own_waiting_job_is_judged_as_it_was_submitted(void **state)
{
	struct checker checker = condor_checker(NULL);
	const char *queue = replace_each(recorded_output("all-jobs", "queue"),
					 &(const char *const[]){"dara", "alice"}, 1, &test_arena);
	const char *steps =
		text("%s%s", reply_step("queue", queue, 0, ""),
		     reply_step("waiting", recorded_output("all-jobs", "waiting"), 0, ""));
	const struct job_list *jobs =
		&reply_read(&condor_all_jobs_reader, NULL, steps).snapshot->jobs;
	struct words doomed = {0};

	for (size_t i = 0; i < jobs->count; i++) {
		struct request request = job_request(jobs->items[i]);
		bool is_read =
			job_is_waiting(jobs->items[i]) && text_equal(jobs->items[i]->user, "alice");

		assert_int_equal(jobs->items[i]->detail->request != NULL, is_read);
		if (is_read && review_request(&checker, &request, false).verdict != VERDICT_RUNS) {
			words_add(&doomed, &test_arena, jobs->items[i]->id);
		}
		if (jobs->items[i]->state == JOB_HELD) {
			assert_non_null(condor_explain(jobs->items[i]).fix_text);
		}
	}
	assert_string_equal(words_join(&test_arena, doomed, " "), "111.0 112.0");
}

static void history_tells_how_each_job_ended(void **state)
{
	const struct job *good = recorded_job(&condor_history_reader, "history", "91.0");
	const struct job_list *bad =
		&queue_of("[\n{\n\"ClusterId\": 1, \"ProcId\": 0, \"JobStatus\": 4, \"ExitCode\": "
			  "127, \"Out\": \"o\"\n}\n,\n"
			  "{\n\"ClusterId\": 1, \"ProcId\": 1, \"JobStatus\": 4, \"ExitBySignal\": "
			  "true, \"ExitSignal\": 11\n}\n]\n",
			  0, "")
			 .snapshot->jobs;

	assert_int_equal(good->detail->end, END_COMPLETED);
	assert_int_equal(good->detail->peak_mem_bytes, 61000 * MIB);
	assert_int_equal(good->detail->cpu_ms, 92160000);
	assert_int_equal(bad->items[0]->state, JOB_FAILED);
	assert_int_equal(bad->items[0]->detail->exit_code, 127);
	assert_string_equal(bad->items[0]->detail->output, "o");
	assert_false(known(bad->items[0]->detail->peak_mem_bytes));
	assert_int_equal(bad->items[1]->detail->signal, 11);
}

static void a_removed_job_ended_as_its_hold_says(void **state)
{
	static const struct {
		int code, subcode;
		enum job_end end;
	} holds[] = {{34, 0, END_OUT_OF_MEMORY},
		     {21, 102, END_OUT_OF_MEMORY},
		     {34, 104, END_CANCELLED},
		     {47, 0, END_OUT_OF_TIME}};

	for (size_t i = 0; i < COUNT_OF(holds); i++) {
		const char *ad =
			text("[\n{\n\"ClusterId\": 1, \"ProcId\": 0, \"JobStatus\": 3, "
			     "\"LastHoldReasonCode\": %d, \"LastHoldReasonSubCode\": %d\n}\n]\n",
			     holds[i].code, holds[i].subcode);

		assert_int_equal(queue_of(ad, 0, "").snapshot->jobs.items[0]->detail->end,
				 holds[i].end);
	}
}

#define ONE_JOB \
	"[\n{\n  \"ClusterId\": 1,\n  \"ProcId\": 0,\n  \"JobBatchName\": \"a\xff\\n}\"\n}\n"

static void no_failure_passes_for_an_empty_queue(void **state)
{
	assert_int_equal(queue_of("", 0, "").outcome, OUTCOME_COMPLETE);
	assert_int_equal(queue_of("[\n]\n", 0, "").outcome, OUTCOME_COMPLETE);
	assert_int_equal(queue_of("Welcome!\n" ONE_JOB "]\n", 0, "").snapshot->jobs.count, 1);
	assert_int_equal(queue_of(ONE_JOB ",\n{\n  nonsense\n}\n]\n", 0, "").snapshot->bad_records,
			 1);
	assert_int_equal(queue_of(ONE_JOB, 0, "").outcome, OUTCOME_FAILED);
	assert_int_equal(queue_of("[\n{\n  \"ClusterId\": 1", 0, "").outcome, OUTCOME_FAILED);
	assert_int_equal(queue_of("[\n{\n  nonsense\n}\n]\n", 0, "").outcome, OUTCOME_FAILED);
	assert_int_equal(queue_of("Usage: condor_q", 0, "").outcome, OUTCOME_FAILED);
	assert_int_equal(queue_of("", 0, "Error: bad constraint\n").outcome, OUTCOME_FAILED);
	assert_int_equal(queue_of("", 1, "-- Failed to fetch ads from: <x>\n").outcome,
			 OUTCOME_UNREACHABLE);
}

static void no_balance_is_invented(void **state)
{
	assert_string_equal(
		replayed("budget", "[.accounts[] | [.name, .limit_su, .spent_su, .left_su]]"),
		"[[\"LAB_Vision\",null,null,null]]");
	assert_contains(test_shell("berth --replay " CONDOR_FIXTURES "/pool budget").out,
			"25,600 weighted");
}

static const char *planned(enum action_kind kind, const char *jobs, const struct request *change)
{
	struct command_spec command = {0};

	condor_plan_action(&(struct action){.kind = kind,
					    .jobs = words_split(&test_arena, jobs, " "),
					    .change = change},
			   &test_arena, &command);
	return words_join(&test_arena, command.argv, " ");
}

static struct action_result finished(enum action_kind kind, const char *output, int status,
				     const char *error_text)
{
	return condor_finish_action(&(struct action){.kind = kind}, output,
				    &(struct command_end){.program = "condor",
							  .status = status,
							  .error_text = error_text},
				    &test_arena);
}

static void actions_name_only_jobs(void **state)
{
	assert_string_equal(planned(ACTION_CANCEL, "7 8.1", NULL), "condor_rm 7 8.1");
	assert_string_equal(planned(ACTION_CANCEL, "7 alice", NULL), "");
	assert_string_equal(planned(ACTION_HOLD, "-all", NULL), "");
	assert_string_equal(planned(ACTION_REQUEUE, "7", NULL), "condor_vacate_job 7");
	assert_string_equal(
		planned(ACTION_CHANGE, "7.0",
			&(struct request){.memory = {MEMORY_PER_NODE, 4 * GIB}, .wall_s = 60}),
		"condor_qedit 7.0 RequestMemory 4096 AllowedExecuteDuration 60 "
		"AllowedJobDuration undefined");
}

static void each_refusal_has_its_job(void **state)
{
	struct action_result some =
		finished(ACTION_RELEASE, "Job 7.0 released\n", 1,
			 "\nJob 7.1 not held to be released\n\nPermission denied to release job "
			 "8.0\nCouldn't find/release all jobs in cluster 9\n");

	assert_int_equal(some.outcome, ACTION_DONE);
	assert_int_equal(some.refusal_count, 3);
	assert_int_equal(finished(ACTION_CANCEL, "", 1,
				  "Couldn't find/remove all jobs matching constraint (ClusterId == "
				  "7 || ClusterId == 8)\n")
				 .refusal_count,
			 2);
	assert_string_equal(
		text("%s %s %s", some.refusals[0].job, some.refusals[1].job, some.refusals[2].job),
		"7.1 8.0 9");
	assert_int_equal(
		finished(ACTION_CHANGE, "", 1, "Failed to set attribute \"A\" for job 7.0.\n")
			.outcome,
		ACTION_REFUSED);
	assert_string_equal(finished(ACTION_SUBMIT, "12.0 - 12.8\n", 0, "").job_id, "12");
	assert_int_equal(finished(ACTION_SUBMIT, "", 1, "ERROR: Parse error\n").outcome,
			 ACTION_REFUSED);
	assert_int_equal(finished(ACTION_SUBMIT, "", 1,
				  "ERROR: Failed to commit job submission into the queue.\n")
				 .outcome,
			 ACTION_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(machines_are_counted_once),
		cmocka_unit_test(claimed_static_slots_are_in_use),
		cmocka_unit_test(jobs_come_by_batch_and_dag),
		cmocka_unit_test(a_job_held_for_memory_is_told_how_much_it_needs),
		cmocka_unit_test(ones_own_waiting_job_is_judged_as_it_was_submitted),
		cmocka_unit_test(history_tells_how_each_job_ended),
		cmocka_unit_test(a_removed_job_ended_as_its_hold_says),
		cmocka_unit_test(no_failure_passes_for_an_empty_queue),
		cmocka_unit_test(no_balance_is_invented),
		cmocka_unit_test(actions_name_only_jobs),
		cmocka_unit_test(each_refusal_has_its_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
