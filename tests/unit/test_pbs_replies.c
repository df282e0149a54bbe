/* The readers and actions, on what real OpenPBS and Torque servers printed. */
#include "base/text.h"
#include "tests/support/pbs_scene.h"

#include <string.h>

static const struct job_list *jobs_of(const char *server, enum source source, const char *steps)
{
	struct fetch_result result = scene_read(server, source, steps);

	assert_int_equal(result.outcome, OUTCOME_COMPLETE);
	return &result.snapshot->jobs;
}

static const char *outline(const struct job_list *jobs)
{
	struct buf out = {0};

	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = jobs->items[i];

		buf_printf(&out, "%s %s %s cpus=%d gpus=%d x%d %s\n", job->id, job->user,
			   job_state_word(job), (int)job->cpus, (int)job->gpus, (int)job->tasks,
			   text_or(job->reason_words, text_or(job->nodes, "")));
	}
	return buf_finish(&out, &test_arena);
}

static const char *all_of(const char *server, const char *recording)
{
	return outline(jobs_of(server, SOURCE_ALL_JOBS, scene_step(server, "all", recording)));
}

static void openpbs_jobs_and_arrays(void **state)
{
	const struct job_list *jobs =
		jobs_of("openpbs", SOURCE_ALL_JOBS,
			text("%s%s", scene_step("openpbs", "all", "qstat-fw.txt"),
			     scene_step("openpbs", "tasks", "array-qstat-ftw.txt")));

	assert_contains(outline(jobs),
			"78.head alice running cpus=24 gpus=4 x1 gpu[02-03]\n"
			"79.head alexandria.featherstone running cpus=24 gpus=0 x1 big01\n"
			"80[2].head alice running cpus=2 gpus=0 x1 gpu01\n"
			"80[3].head alice running cpus=2 gpus=0 x1 gpu01\n"
			"80[4-5].head alice waiting cpus=2 gpus=0 x2 array's task limit\n");
	assert_contains(outline(jobs),
			"82.head alice waiting cpus=1 gpus=1 x1 per-user GPU limit\n");
	assert_contains(outline(jobs), "89.head alice stuck");
	assert_string_equal(jobs->items[0]->directory, "/home/alice");
	assert_string_equal(jobs->items[0]->detail->errors, "/home/alice/md_two_nodes.e78");
	assert_null(jobs->items[0]->dependency);
}

static void torque_jobs_and_arrays(void **state)
{
	const char *jobs =
		outline(jobs_of("torque", SOURCE_MY_JOBS,
				text("%s%s", scene_step("torque", "own", "qstat-f1.txt"),
				     scene_step("torque", "tasks", "array-qstat-ft1.txt"))));

	assert_string_equal(jobs, "109.head alice running cpus=24 gpus=4 x1 gpu[01-02]\n"
				  "111[2].head alice running cpus=2 gpus=0 x1 gpu03\n"
				  "111[3].head alice running cpus=2 gpus=0 x1 gpu03\n"
				  "111[4-5].head alice held cpus=2 gpus=0 x2 array's task limit\n"
				  "118.head alice held cpus=1 gpus=0 x1 needs another job\n");
	assert_string_equal(all_of("torque", "v25-qstat-f.txt"),
			    "1.head alice running cpus=10 gpus=2 x1 gpu01\n"
			    "2.head alice waiting cpus=12 gpus=0 x1 waits for free nodes\n"
			    "3[].head alice held cpus=1 gpus=0 x3 held by its owner\n");
}

static void folding_and_line_ends_change_nothing(void **state)
{
	const char *crlf = test_shell("sed 's/$/\\r/' " PBS_FIXTURES "/torque/qstat-f.txt").out;

	assert_string_equal(all_of("openpbs", "qstat-f.txt"), all_of("openpbs", "qstat-fw.txt"));
	assert_string_equal(all_of("torque", "qstat-f.txt"), all_of("torque", "qstat-f1.txt"));
	assert_string_equal(
		outline(jobs_of("torque", SOURCE_ALL_JOBS, reply_step("all", crlf, 0, ""))),
		all_of("torque", "qstat-f1.txt"));
}

static void no_variable_forges_a_job(void **state)
{
	const char *const recordings[][3] = {{"openpbs", "awkward-vars-qstat-fw.txt", "107.head"},
					     {"openpbs", "awkward-vars-qstat-f.txt", "107.head"},
					     {"torque", "awkward-qstat-f1.txt", "131.head"},
					     {"torque", "v25-awkward-qstat-f1.txt", "9.head"}};

	for (size_t i = 0; i < COUNT_OF(recordings); i++) {
		const char *jobs = text("\n%s", all_of(recordings[i][0], recordings[i][1]));

		assert_contains(jobs, text("\n%s carol held", recordings[i][2]));
		assert_lacks(jobs, "\n1.head");
	}
}

static void history_tells_how_each_job_ended(void **state)
{
	const char *const recordings[][2] = {{"openpbs", "finished-qstat-xfw.txt"},
					     {"torque", "qstat-f1.txt"}};
	const enum job_end ends[] = {END_COMPLETED, END_EXIT_CODE, END_OUT_OF_TIME, END_CANCELLED,
				     END_CANCELLED};

	for (size_t i = 0; i < COUNT_OF(recordings); i++) {
		const struct job_list *jobs =
			jobs_of(recordings[i][0], SOURCE_HISTORY,
				scene_step(recordings[i][0], "all", recordings[i][1]));

		assert_int_equal(jobs->count, COUNT_OF(ends));
		for (size_t k = 0; k < jobs->count; k++) {
			assert_int_equal(jobs->items[k]->detail->end, ends[k]);
		}
		assert_int_equal(jobs->items[1]->detail->exit_code, 3);
		assert_int_equal(jobs->items[2]->detail->peak_mem_bytes, (i ? 8216 : 7004) * KIB);
		assert_false(known(jobs->items[4]->detail->exit_code));
		assert_false(known(jobs->items[4]->detail->cpu_ms));
	}
}

static enum outcome outcome_of(const char *server, enum source source, const char *output,
			       int status, const char *error_text)
{
	return scene_read(server, source, reply_step("all", output, status, error_text)).outcome;
}

static void a_failure_is_never_an_empty_queue(void **state)
{
	const char *cut = arena_strndup(&test_arena, scene_file("torque", "qstat-f1.txt"), 5000);

	assert_int_equal(outcome_of("openpbs", SOURCE_ALL_JOBS, "", 0, ""), OUTCOME_COMPLETE);
	assert_int_equal(outcome_of("openpbs", SOURCE_ALL_JOBS, "", 255,
				    scene_file("openpbs", "down-qstat-f.txt.err")),
			 OUTCOME_UNREACHABLE);
	assert_int_equal(outcome_of("torque", SOURCE_ALL_JOBS, "", 111,
				    scene_file("torque", "down-qstat-f.txt.err")),
			 OUTCOME_UNREACHABLE);
	assert_int_equal(outcome_of("openpbs", SOURCE_HISTORY, "", 0,
				    scene_file("openpbs", "history-off.txt.err")),
			 OUTCOME_UNSUPPORTED);
	assert_int_equal(
		outcome_of("openpbs", SOURCE_ALL_JOBS, "", 0, "qstat: Supporting protocol failure"),
		OUTCOME_FAILED);
	assert_int_equal(outcome_of("openpbs", SOURCE_ALL_JOBS, "", 1, ""), OUTCOME_FAILED);
	assert_int_equal(
		outcome_of("openpbs", SOURCE_ALL_JOBS, "", 153, "qstat: Unknown Job Id 9.head"),
		OUTCOME_FAILED);
	assert_int_equal(outcome_of("openpbs", SOURCE_ALL_JOBS,
				    scene_file("openpbs", "qstat-f-u.txt"), 0, ""),
			 OUTCOME_FAILED);
	assert_int_equal(outcome_of("torque", SOURCE_ALL_JOBS, cut, 0, ""), OUTCOME_FAILED);
}

static void an_entry_without_end_is_skipped(void **state)
{
	const char *listing = test_shell("echo 'Job Id: 5.head'; yes \"    a = $(seq -s, 3000)\" | "
					 "head -n 700; cat " PBS_FIXTURES "/torque/v25-qstat-f.txt")
				      .out;
	struct fetch_result result =
		scene_read("torque", SOURCE_ALL_JOBS, reply_step("all", listing, 0, ""));

	assert_true(result.snapshot->bad_records > 1);
	assert_string_equal(outline(&result.snapshot->jobs), all_of("torque", "v25-qstat-f.txt"));
}

static void own_jobs_survive_a_failed_narrowing(void **state)
{
	const char *listing = scene_file("openpbs", "qstat-fw.txt");
	const char *raced =
		text("%s%s", reply_step("select", "73.head\n78.head\n", 0, ""),
		     reply_step("own", listing, 35, "qstat: 73.head Job has finished, use -x"));
	const char *broken = text("%s%s", reply_step("select", "", 127, "not found"),
				  reply_step("all", listing, 0, ""));

	assert_int_equal(jobs_of("openpbs", SOURCE_MY_JOBS, raced)->count, 5);
	assert_int_equal(jobs_of("openpbs", SOURCE_MY_JOBS, broken)->count, 5);
}

static void a_job_is_restated_with_what_the_command_line_gave_it(void **state)
{
	const struct job *job =
		jobs_of("torque", SOURCE_MY_JOBS, scene_step("torque", "own", "qstat-f1.txt"))
			->items[0];
	struct job_origin origin = {.script = "#!/bin/sh\n#PBS -l walltime=1:00:00\n./md\n"};
	const struct job_ops *ops = scene_adapter("torque")->job_ops;
	const char *script = ops->restate(NULL, job, &origin, NULL, &test_arena).script;
	struct job_detail detail = *job->detail;
	struct job other = *job;

	other.detail = &detail;
	detail.command = "qsub -q batch -l walltime=12:00:00,mem=80gb run.sh";
	assert_null(ops->restate(NULL, &other, &origin, NULL, &test_arena).doubt);
	detail.command = "qsub -v LR=0.1 run.sh";
	assert_contains(ops->restate(NULL, &other, &origin, NULL, &test_arena).script,
			"#PBS -v LR=0.1\n");
	detail.command = "qsub -v LR run.sh";
	assert_contains(ops->restate(NULL, &other, &origin, NULL, &test_arena).doubt, "'-v LR'");

	assert_string_equal(job->detail->script, "run.sh");
	assert_contains(script, "#PBS -l walltime=12:00:00\n");
	assert_contains(script, "#PBS -l nodes=2:ppn=12:gpus=2\n#PBS -l mem=80gb\n");
	assert_contains(script, "#PBS -o projects/protein-folding/");
}

/* "name state free-CPUs free-GPUs queues" for each. */
static const char *nodes_of(const char *server, const char *nodes, const char *jobs)
{
	bool torque = text_equal(server, "torque");
	const struct inventory *inventory =
		&scene_read(server, SOURCE_NODES,
			    text("%s%s%s", scene_step(server, "nodes", nodes),
				 scene_step(server, "queues",
					    torque ? "qstat-Qf1.txt" : "qstat-Qfw.txt"),
				 jobs ? scene_step(server, "jobs", jobs) : ""))
			 .snapshot->inventory;
	struct buf out = {0};

	for (size_t i = 0; i < inventory->node_count; i++) {
		const struct node *node = inventory->nodes[i];

		buf_printf(&out, "%s %s %s %s %s\n", node->name, node_state_name(node->state),
			   format_count(node_free_cpus(node)).text,
			   node->kind->gpu_count ? format_count(node_free_gpus(node, 0)).text : "-",
			   words_join(&test_arena, node->kind->queues, ","));
	}
	return buf_finish(&out, &test_arena);
}

static void nodes_tell_what_is_free(void **state)
{
	assert_contains(
		nodes_of("openpbs", "pbsnodes-a.txt", NULL),
		"gpu01 mixed 8 2 gpu,batch\ngpu02 full 0 0 gpu,batch\ngpu03 full 0 0 gpu,batch\n"
		"gpu04 draining 0 0 gpu,batch\nbig01 mixed 8 - gpu,batch\nacl-cadi-xeon-10 mixed 3 "
		"1 cuda,batch\n"
		"acl-cadi-opteron-1 down 0 0 cuda,batch\n");
	assert_contains(nodes_of("torque", "pbsnodes-a.txt", "qstat-f1.txt"),
			"gpu02 full 0 0 gpu,batch\ngpu03 mixed 1 1 gpu,batch\n");
	assert_contains(nodes_of("torque", "pbsnodes-a.txt", NULL), "gpu03 mixed 1 ? gpu,batch\n");
	assert_contains(nodes_of("torque", "v25-pbsnodes-a.txt", "v25-qstat-f.txt"),
			"gpu01 mixed 2 0 ");
}

static const char *planned(const char *server, struct action action)
{
	struct command_spec command = {0};

	scene_adapter(server)->plan_action(&action, &test_arena, &command);
	return words_join(&test_arena, command.argv, " ");
}

static void actions_are_spelt_for_each_dialect(void **state)
{
	struct words jobs = words_split(&test_arena, "7.head 8[1-2,5].head", " ");
	struct words arguments = words_split(&test_arena, "a b|c", "|");

	assert_string_equal(planned("torque", (struct action){.kind = ACTION_CANCEL, .jobs = jobs}),
			    "qdel 7.head 8[1].head 8[2].head 8[5].head");
	assert_string_equal(planned("torque", (struct action){.kind = ACTION_SUBMIT,
							      .path = "-x",
							      .arguments = arguments}),
			    "qsub -F 'a b' c ./-x");
	jobs.count = 1;
	assert_string_equal(
		planned("openpbs", (struct action){.kind = ACTION_CHANGE,
						   .jobs = jobs,
						   .change = &(struct request){.wall_s = DAY_S}}),
		"qalter -l walltime=24:00:00 7.head");
	assert_string_equal(
		planned("openpbs", (struct action){.kind = ACTION_CHANGE,
						   .jobs = jobs,
						   .change = &(struct request){.queue = "gpu"}}),
		"qmove gpu 7.head");
}

static struct action_result finished(enum action_kind kind, const char *output, int status,
				     const char *error_text)
{
	struct action action = {.kind = kind,
				.jobs = words_split(&test_arena, "7 73.head 78.head", " ")};
	struct command_end end = {kind == ACTION_SUBMIT ? "qsub" : "qdel", ENDED_EXITED, status,
				  error_text};

	return scene_adapter("openpbs")->finish_action(&action, output, &end, &test_arena);
}

static void an_action_tells_what_became_of_each_job(void **state)
{
	struct action_result result =
		finished(ACTION_CANCEL, "", 153,
			 "qdel: Unknown Job Id 7.head\nqdel: Job has finished 73.head\n");

	assert_int_equal(result.outcome, ACTION_DONE);
	assert_int_equal(result.refusal_count, 2);
	assert_string_equal(result.refusals[0].job, "7");
	assert_true(result.refusals[1].had_ended);
	assert_string_equal(finished(ACTION_SUBMIT, "3 hours left\n80[].head\n", 0, "").job_id,
			    "80[].head");
	assert_int_equal(finished(ACTION_SUBMIT, "", 0, "").outcome, ACTION_UNKNOWN);
	assert_int_equal(
		finished(ACTION_SUBMIT, "", 1, "qsub: End of File\nqsub: cannot connect\n").outcome,
		ACTION_UNKNOWN);
	assert_int_equal(
		finished(ACTION_SUBMIT, "", 1, "qsub: cannot connect: timed out\n").outcome,
		ACTION_NOT_SENT);
	assert_int_equal(
		finished(ACTION_SUBMIT, "", 111, scene_file("torque", "down-qsub.txt.err")).outcome,
		ACTION_NOT_SENT);
	assert_int_equal(
		finished(ACTION_SUBMIT, "", 162, scene_file("openpbs", "down-qsub.txt.err"))
			.outcome,
		ACTION_NOT_SENT);
	assert_int_equal(
		finished(ACTION_SUBMIT, "", 159, scene_file("torque", "qsub-acl-denied.txt.err"))
			.outcome,
		ACTION_REFUSED);
	assert_string_equal(
		finished(ACTION_SUBMIT, "", 159, scene_file("openpbs", "qsub-acl-denied.txt.err"))
			.message,
		"Unauthorized Request");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(openpbs_jobs_and_arrays),
		cmocka_unit_test(torque_jobs_and_arrays),
		cmocka_unit_test(folding_and_line_ends_change_nothing),
		cmocka_unit_test(no_variable_forges_a_job),
		cmocka_unit_test(history_tells_how_each_job_ended),
		cmocka_unit_test(a_failure_is_never_an_empty_queue),
		cmocka_unit_test(an_entry_without_end_is_skipped),
		cmocka_unit_test(own_jobs_survive_a_failed_narrowing),
		cmocka_unit_test(a_job_is_restated_with_what_the_command_line_gave_it),
		cmocka_unit_test(nodes_tell_what_is_free),
		cmocka_unit_test(actions_are_spelt_for_each_dialect),
		cmocka_unit_test(an_action_tells_what_became_of_each_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
