/* The lines written out here are made up; those in fixtures/slurm-25.11 were captured. */
#include "adapter/slurm/slurm.h"
#include "tests/support/reply.h"

#include <string.h>

#define UNIT "\x1f" REPLY_TOKEN

static const char *job_record(const char *id, const char *tasks, const char *state,
			      const char *tres, const char *per_node, const char *reason,
			      const char *name)
{
	const char *const fields[] = {id,	"7",	tasks,	      "bob",  "team1",	    "gpu",
				      "normal", state,	"1-00:00:00", "2:03", "1790000000", "N/A",
				      "2",	tres,	per_node,     "N/A",  "gpu[1-2]",   "10",
				      "(null)", reason, "/home/bob"};
	const char *record = "";

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		record = text("%s%s" UNIT, record, fields[i]);
	}
	return text("%s%s\x1e" REPLY_TOKEN "\n", record, name);
}

static const char *plain_job(const char *name)
{
	return job_record("7", "N/A", "RUNNING", "cpu=8,mem=237.50G,billing=48", "gres:gpu:a100:2",
			  "None", name);
}

static struct fetch_result read_jobs(const char *output, int status, const char *error_text)
{
	return reply_read(&slurm_all_jobs_reader, NULL,
			  reply_step("squeue", output, status, error_text));
}

static void a_job_name_cannot_forge_or_break_a_row(void **state)
{
	const char *name = "a|b\n999\x1f"
			   "bob\x1e\n\033]0;x\a\xff";
	struct job_list jobs =
		read_jobs(text("%s%s", plain_job(name), plain_job("next")), 0, "").snapshot->jobs;

	assert_int_equal(jobs.count, 2);
	assert_string_equal(jobs.items[0]->name, name);
	assert_int_equal(jobs.items[0]->mem_bytes, 243200 * MIB);
	assert_int_equal(jobs.items[0]->elapsed_s, 123);
	assert_int_equal(jobs.items[0]->gpus, 4);
	assert_string_equal(jobs.items[0]->gpu_type, "a100");
	assert_null(jobs.items[0]->reason);
}

static void pending_jobs_are_told_apart(void **state)
{
	const char *output =
		text("%s%s%s",
		     job_record("7_[1,5-9:2%2]", "1,5-9:2%2", "PENDING", "billing=2", "N/A",
				"QOSMaxWallDurationPerJobLimit", "a"),
		     job_record("8", "N/A", "PENDING", "", "gres/gpu:1", "JobHeldUser", "b"),
		     job_record("9", "N/A", "NEWFANGLED", "", "N/A", "None", "c"));
	struct job **jobs = read_jobs(output, 0, "").snapshot->jobs.items;

	assert_true(jobs[0]->stuck);
	assert_int_equal(jobs[0]->tasks, 4);
	assert_false(known(jobs[0]->billing));
	assert_int_equal(jobs[1]->state, JOB_HELD);
	assert_int_equal(jobs[1]->gpus, 2);
	assert_int_equal(jobs[2]->state, JOB_UNKNOWN);
}

static void only_a_clean_silence_is_an_empty_queue(void **state)
{
	const char *job = plain_job("x");

	assert_int_equal(read_jobs("", 0, "").snapshot->jobs.count, 0);
	assert_null(
		read_jobs("", 0, "squeue: error: Invalid job format specification: x").snapshot);
	assert_null(read_jobs("JOBID PARTITION\n1 gpu\n", 0, "").snapshot);
	assert_null(read_jobs(text("%s%.40s", job, job), 0, "").snapshot);
	assert_int_equal(read_jobs("", 1,
				   "slurm_load_jobs error: Unable to contact slurm controller "
				   "(connect failure)")
				 .outcome,
			 OUTCOME_UNREACHABLE);
	assert_int_equal(
		read_jobs("", 1, "squeue: fatal: Could not establish a configuration source")
			.outcome,
		OUTCOME_UNCONFIGURED);
	assert_int_equal(
		read_jobs(job, 0, "slurm_load_partitions: Access/permission denied").outcome,
		OUTCOME_COMPLETE);
}

static void a_bad_record_loses_only_itself(void **state)
{
	const struct snapshot *snapshot =
		read_jobs(text("%sjunk\x1e" REPLY_TOKEN "\n%s", plain_job("a"), plain_job("b")), 0,
			  "")
			.snapshot;

	assert_int_equal(snapshot->jobs.count, 2);
	assert_int_equal(snapshot->bad_records, 1);
}

static const struct node *read_node(const char *state, const char *more)
{
	const char *line = text("NodeName=n1 CoresPerSocket=4  CPUAlloc=2 CPUTot=16 OS=Linux 5.4 "
				"#1 SMP x=1  RealMemory=1000 "
				"AllocMem=100 Sockets=2 State=%s ThreadsPerCore=2 %s\n",
				state, more);

	return reply_read(&slurm_nodes_reader, NULL, reply_step("nodes", line, 0, ""))
		.snapshot->inventory.nodes[0];
}

static void gpus_are_counted_in_every_spelling(void **state)
{
	const struct node *node =
		read_node("MIXED", "Gres=gpu:8(S:0-1) GresUsed=gpu:(null):3(IDX:0,2-3)");

	assert_null(node->kind->gpus[0].type);
	assert_int_equal(node_free_gpus(node, 0), 5);
	node = read_node("MIXED", "Gres=gpu:h200_2g.35gb:3(S:0),gpu:h200:1(S:1) "
				  "GresUsed=gpu:h200_2g.35gb:1(IDX:0),gpu:h200:0(IDX:N/A)");
	assert_string_equal(node->kind->gpus[0].type, "h200_2g.35gb");
	assert_int_equal(node_free_gpus(node, 0), 2);
	assert_int_equal(node_free_gpus(node, 1), 1);
	assert_int_equal(
		node_free_gpus(
			read_node("MIXED", "Gres=gpu:2,shard:8 GresUsed=gpu:0,shard:1(1/4,0/4)"),
			0),
		1);
	assert_int_equal(
		kind_gpus(read_node("IDLE", "Gres=gpu:2080:2(S:0),gpu:2080:2(S:1)")->kind, "2080"),
		4);
	assert_int_equal(
		node_free_gpus(read_node("MIXED", "Gres=gpu:v100:4 AllocTRES=cpu=2,gres/gpu=3"), 0),
		1);
	assert_false(
		known(node_free_gpus(read_node("MIXED", "Gres=gpu:v100:4 AllocTRES=cpu=2"), 0)));
}

static void nothing_is_free_on_a_node_that_takes_no_jobs(void **state)
{
	const struct node *drained = read_node(
		"MIXED+DRAIN", "Reason=State=IDLE is Wrong=yes [root@1790000000] Comment=x");

	assert_int_equal(drained->state, NODE_DRAINING);
	assert_string_equal(drained->reason, "State=IDLE is Wrong=yes [root@1790000000]");
	assert_int_equal(node_free_cpus(drained), 0);
	assert_int_equal(drained->kind->cores, 8);
	assert_int_equal(node_free_cpus(read_node("MIXED", "")), 14);
	assert_int_equal(read_node("IDLE*", "")->state, NODE_DOWN);
	assert_int_equal(read_node("IDLE+CLOUD+POWERED_DOWN", "")->state, NODE_ASLEEP);
	assert_int_equal(read_node("MIXED+CLOUD+NOT_RESPONDING+POWERING_UP", "")->state,
			 NODE_MIXED);
	assert_false(known(node_free_cpus(read_node("NEWFANGLED", ""))));
}

static void silence_about_nodes_is_a_failure(void **state)
{
	assert_null(reply_read(&slurm_nodes_reader, NULL, reply_step("nodes", "", 0, "")).snapshot);
	assert_null(reply_read(&slurm_nodes_reader, NULL,
			       reply_step("nodes", "NodeName=n1 CPUTo", 0, ""))
			    .snapshot);
	assert_null(reply_read(&slurm_nodes_reader, NULL, "").snapshot);
	assert_int_equal(reply_read(&slurm_nodes_reader, NULL,
				    reply_step("nodes", "", 1,
					       "slurm_load_node error: Access/permission denied"))
				 .outcome,
			 OUTCOME_DENIED);
}

static const char *captured(const char *step, const char *file)
{
	return reply_step(step, test_read(text("tests/fixtures/slurm-25.11/%s.txt", file)), 0, "");
}

static void slurm_25_11_reads_as_22_05_does(void **state)
{
	struct snapshot *settings =
		reply_read(&slurm_settings_reader, NULL, captured("config", "config")).snapshot;
	const struct snapshot *nodes =
		reply_read(&slurm_nodes_reader, settings, captured("nodes", "nodes")).snapshot;
	const struct snapshot *queues =
		reply_read(&slurm_queues_reader, settings, captured("partitions", "partitions"))
			.snapshot;
	const struct snapshot *usage =
		reply_read(&slurm_usage_reader, settings, captured("assoc_mgr", "assoc_mgr"))
			.snapshot;
	const struct snapshot *members =
		reply_read(&slurm_members_reader, settings, captured("sshare", "sshare")).snapshot;
	struct facts facts = {.user = &(struct user){.name = "alice"},
			      .settings = &settings->settings,
			      .usage = &usage->usage};
	const struct assoc_usage *normal = usage_find(
		&usage->usage, (struct assoc_usage){.owner = OWNER_QOS, .qos = "normal"});
	struct budget_list budgets;

	assert_string_equal(settings->settings.version, "25.11.7");
	assert_int_equal(nodes->inventory.node_count, 33);
	assert_int_equal(nodes->bad_records + queues->bad_records + usage->bad_records, 0);
	assert_string_equal(queue_find(&queues->queues, "gpu")->qos, "part_gpu");
	assert_int_equal(queue_find(&queues->queues, "debug")->max_wall_s.value, 900);
	assert_true(assoc_usage_used(normal, SCOPE_USER, RESOURCE_CPU) > 0);
	assert_true(slurm_budgets(&facts, &test_arena, &budgets));
	assert_int_equal(budgets.count, 2);
	assert_string_equal(budgets.items[0].account, "team1");
	assert_int_equal(budgets.items[0].limit_msu.value, 9000000);
	assert_int_equal(members->bad_records, 0);
	assert_non_null(usage_find(&members->usage,
				   (struct assoc_usage){OWNER_USER_ASSOC, "team1", .user = "bob"}));
}

static const char *association(const char *account, const char *user, const char *parent,
			       const char *minutes, const char *reserved)
{
	return text("ClusterName=c Account=%s UserName=%s Partition= ParentAccount=%s "
		    "GrpTRESMins=%s GrpTRESRunMins=%s\n",
		    account, user, parent, minutes, reserved);
}

static struct budget first_budget(const char *associations)
{
	struct snapshot *settings =
		reply_read(&slurm_settings_reader, NULL, captured("config", "config")).snapshot;
	const char *steps = reply_step("assoc_mgr", associations, 0, "");
	struct facts facts = {
		.user = &(struct user){.name = "alice"},
		.usage = &reply_read(&slurm_usage_reader, settings, steps).snapshot->usage};
	struct budget_list budgets;

	assert_true(slurm_budgets(&facts, &test_arena, &budgets));
	return budgets.items[0];
}

static void a_budget_is_the_tightest_on_the_way_up(void **state)
{
	const char *mine = association("lab", "alice(1001)", "", "cpu=N(60)", "cpu=N(0)");
	struct budget budget = first_budget(
		text("%s%s%s", association("dept", "", "", "cpu=6000(4800)", "cpu=N(600)"),
		     association("lab", "", "dept(2)", "cpu=3000(60)", "cpu=N(0)"), mine));

	assert_string_equal(budget_unit(&budget, &test_arena), "CPU-hour");
	assert_int_equal(budget.limit_msu.value, 50000);
	assert_int_equal(budget.left_msu.value, 10000);
	assert_string_equal(budget.capped_by, "account dept");
	budget = first_budget(mine); /* the account's own row is hidden */
	assert_false(known(budget.spent_msu));
	assert_int_equal(budget.left_msu.kind, LIMIT_UNKNOWN);
}

static enum action_outcome outcome_of(const char *output, enum end_reason how, int status,
				      const char *error_text)
{
	struct command_end end = {
		.program = "sbatch", .how = how, .status = status, .error_text = error_text};

	return slurm_finish_action(&(struct action){0}, output, &end, &test_arena).outcome;
}

static void a_lost_reply_to_a_submission_is_unknown(void **state)
{
	assert_int_equal(outcome_of("Welcome\n4107;c\n", ENDED_EXITED, 0, ""), ACTION_DONE);
	assert_int_equal(
		outcome_of("", ENDED_EXITED, 1, "sbatch: error: Invalid qos specification"),
		ACTION_REFUSED);
	assert_int_equal(outcome_of("", ENDED_EXITED, 1,
				    "Unable to contact slurm controller (connect failure)"),
			 ACTION_NOT_SENT);
	assert_int_equal(outcome_of("", ENDED_EXITED, 1, "Socket timed out on send/recv operation"),
			 ACTION_UNKNOWN);
	assert_int_equal(outcome_of("", ENDED_TIMED_OUT, 45, ""), ACTION_UNKNOWN);
	assert_int_equal(outcome_of("", ENDED_EXITED, 0, ""), ACTION_UNKNOWN);
}

/* The sanitizers are what this one leans on most. */
static void damaged_replies_give_a_snapshot_or_an_error(void **state)
{
	static const struct {
		const struct reader *reader;
		const char *step, *file;
	} cases[] = {{&slurm_nodes_reader, "nodes", "nodes"},
		     {&slurm_queues_reader, "partitions", "partitions"},
		     {&slurm_usage_reader, "assoc_mgr", "assoc_mgr"},
		     {&slurm_limits_reader, "qos", "qos"},
		     {&slurm_settings_reader, "config", "config"}};
	static const char noise[] = " =,():{}|\n9-[";
	struct snapshot *settings =
		reply_read(&slurm_settings_reader, NULL, captured("config", "config")).snapshot;
	uint64_t seed = 5;

	for (size_t round = 0; round < 100; round++) {
		size_t which = round % COUNT_OF(cases);
		char *output =
			test_read(text("tests/fixtures/slurm-25.11/%s.txt", cases[which].file));

		for (size_t i = 0, length = strlen(output); i < length / 30; i++) {
			output[test_random(&seed, length)] =
				noise[test_random(&seed, sizeof noise - 1)];
		}
		struct fetch_result result =
			reply_read(cases[which].reader, settings,
				   reply_step(cases[which].step, output, 0, ""));

		assert_true(result.snapshot || result.error.text[0]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_job_name_cannot_forge_or_break_a_row),
		cmocka_unit_test(pending_jobs_are_told_apart),
		cmocka_unit_test(only_a_clean_silence_is_an_empty_queue),
		cmocka_unit_test(a_bad_record_loses_only_itself),
		cmocka_unit_test(gpus_are_counted_in_every_spelling),
		cmocka_unit_test(nothing_is_free_on_a_node_that_takes_no_jobs),
		cmocka_unit_test(silence_about_nodes_is_a_failure),
		cmocka_unit_test(slurm_25_11_reads_as_22_05_does),
		cmocka_unit_test(a_budget_is_the_tightest_on_the_way_up),
		cmocka_unit_test(a_lost_reply_to_a_submission_is_unknown),
		cmocka_unit_test(damaged_replies_give_a_snapshot_or_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
