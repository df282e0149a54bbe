/* The parts of reaching a cluster that need no server. fixtures/slurm-25.11 was captured. */
#include "adapter/detect.h"
#include "adapter/slurm/rest/rest.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"
#include "run/json_stream.h"
#include "run/remote.h"
#include "tests/support/reply.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* rest_init sends nothing, whatever it is given. */
static void plain_http_is_for_loopback_alone(void **state)
{
	static const struct {
		const char *url, *error_text;
	} cases[] = {
		{"http://127.0.0.1:6820/", NULL},
		{"http://LOCALHOST", NULL},
		{"http://[::1]:6820/api", NULL},
		{"https://cluster.example", NULL},
		{"http://cluster.example", "not sent over plain HTTP"},
		{"HTTP://192.0.2.1:6820", "not sent over plain HTTP"},
		{"http://127.0.0.1.cluster.example", "not sent over plain HTTP"},
		{"http://localhost.example", "not sent over plain HTTP"},
		{"http://127.0.0.1@cluster.example", "has the form"},
		{"http://localhost:1@cluster.example", "has the form"},
		{"https://cluster.example/?a", "has the form"},
		{"cluster.example:6820", "has the form"},
		{"", "has the form"},
	};
	struct rest rest;

	setenv("SLURM_JWT", "made-up", 1);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct error err = {""};

		assert_int_equal(rest_init(&rest, &slurm_rest_auth, &test_arena, cases[i].url, NULL,
					   "alice", &err),
				 !cases[i].error_text);
		assert_contains(err.text, text_or(cases[i].error_text, ""));
	}
}

static const char *detected(const char *path, char *variable, bool slurm_is_configured)
{
	char *const environment[] = {variable, NULL};
	const struct installation installed[] = {
		{"/slurm/squeue", slurm_is_configured, ""},
		{"/pbs/qstat", false, "Version: 6.1.3"},
		{"/pbs/qstat", false, "Version: 6.1.3"},
		{0},
	};
	struct error err;

	return detect_scheduler(&(struct detect_input){"far", path, environment, installed, NULL},
				&test_arena, &err)
		->name;
}

static void a_far_scheduler_is_chosen_by_configuration_and_then_by_path(void **state)
{
	assert_string_equal(detected("/slurm:/pbs", NULL, false), "slurm");
	assert_string_equal(detected("/pbs:/slurm", NULL, false), "torque");
	assert_string_equal(detected("/pbs:/slurm", NULL, true), "slurm");
	assert_string_equal(detected("/slurm:/pbs", "PBS_SERVER=head", false), "torque");
}

static void without_a_version_qstat_is_guessed_only_if_alone(void **state)
{
	struct installation installed[] = {
		{0}, {.program = "/pbs/qstat"}, {.program = "/pbs/qstat"}, {0}};
	struct detect_input input = {.path = "/pbs:/slurm", .installed = installed};
	struct error err;

	assert_string_equal(detect_scheduler(&input, &test_arena, &err)->name, "pbs");
	installed[0].program = "/slurm/squeue";
	assert_null(detect_scheduler(&input, &test_arena, &err));
}

static void a_host_cannot_be_an_option(void **state)
{
	struct ssh ssh;
	struct error err;

	assert_true(ssh_init(&ssh, &test_arena, "me@login-1.example", &err));
	assert_false(ssh_init(&ssh, &test_arena, "-v", &err));
	assert_false(ssh_init(&ssh, &test_arena, "a b", &err));
	assert_false(ssh_init(&ssh, &test_arena, "", &err));
}

static void any_shell_passes_any_word_on(void **state)
{
	static const char *const shells[] = {"bash", "dash", "tcsh"};
	uint64_t seed = 5;
	char word[2048] = "";

	test_require("dash");
	test_require("tcsh");
	for (size_t i = 0; i + 1 < sizeof word; i++) {
		word[i] = (char)(1 + test_random(&seed, i % 2 ? 64 : 255));
	}
	const char *line = ssh_line(&test_arena, text("printf %%s %s", test_quote(word)));

	for (size_t i = 0; i < COUNT_OF(shells); i++) {
		assert_string_equal(test_shell("%s -c %s", shells[i], test_quote(line)).out, word);
	}
}

static void json_is_cut_alike_wherever_it_breaks(void **state)
{
	static const char json[] =
		"{\"a\": \"\\\"jobs\\\":[\", \"x\": {\"JOBS\" : [\n{\"n\": \"}, \\\\\", "
		"\"jobs\": [1, {}]} , 7,[]]}, \"errors\": [{}]}";
	const char *end = json + strlen(json);

	for (const char *split = json; split <= end; split++) {
		struct json_stream stream = {.list = "jobs"};
		struct buf elements = {0};
		const char *cursor = json;

		for (const char *until = split; cursor < end; until = end) {
			while (json_stream_next(&stream, &cursor, until, &elements)) {
				buf_add_char(&elements, '|');
			}
		}
		assert_string_equal(buf_finish(&elements, &test_arena),
				    "{\"n\":\"}, \\\\\",\"jobs\":[1,{}]}|7|[]|");
		assert_string_equal(
			stream.envelope.data,
			"{\"a\":\"\\\"jobs\\\":[\",\"x\":{\"JOBS\":[]},\"errors\":[{}]}");
		assert_int_equal(stream.depth, 0);
		json_stream_fini(&stream);
	}
}

static const char *captured(const char *step, const char *file)
{
	return reply_step(step, test_read(text("tests/fixtures/slurm-25.11/%s", file)), 0, "");
}

static struct snapshot *over_rest(const struct reader *reader, int api, const char *steps)
{
	const char *pings = captured(text("ping-%d", api), text("rest-%d-ping.json", api));

	for (int newer = api + 1; newer <= 44; newer++) {
		pings = text("%s%s", reply_step(text("ping-%d", newer), "", 404, ""), pings);
	}
	struct snapshot *settings = reply_read(&rest_settings_reader, NULL, pings).snapshot;

	assert_string_equal(settings->settings.cluster, "zaratan");
	return reply_read(reader, settings, steps).snapshot;
}

static const char *describe_node(const struct node *node)
{
	const struct node_kind *kind = node->kind;

	return text("%s %s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %s %s",
		    node->name, node->native_state, kind->cores, node_free_cpus(node),
		    node_free_mem_bytes(node), kind_gpus(kind, NULL),
		    kind->gpu_count ? node_free_gpus(node, 0) : 0,
		    words_join(&test_arena, kind->features, ","),
		    words_join(&test_arena, kind->queues, ","));
}

static const char *describe_queue(const struct queue *queue)
{
	return text("%s %s %s %s %s %zu %g %s", queue->name, queue->native_state,
		    limit_format(queue->max_wall_s, format_duration).text,
		    limit_format(queue->max_nodes, format_count).text, text_or(queue->qos, ""),
		    queue->weight_count, queue->weights[1].per_unit,
		    words_join(&test_arena, queue->qos_names.allow, ","));
}

static void nodes_and_partitions_are_those_of_scontrol(void **state)
{
	struct inventory nodes =
		reply_read(&slurm_nodes_reader, NULL, captured("nodes", "nodes.txt"))
			.snapshot->inventory;
	struct queue_list queues =
		reply_read(&slurm_queues_reader, NULL, captured("partitions", "partitions.txt"))
			.snapshot->queues;

	for (int api = 41; api <= 44; api += 3) {
		struct inventory its_nodes =
			over_rest(&rest_nodes_reader, api,
				  captured("nodes", text("rest-%d-nodes.json", api)))
				->inventory;
		struct queue_list its_queues =
			over_rest(&rest_queues_reader, api,
				  captured("partitions", text("rest-%d-partitions.json", api)))
				->queues;

		assert_int_equal(its_nodes.node_count, 33);
		assert_int_equal(its_queues.count, 5);
		for (size_t i = 0; i < nodes.node_count; i++) {
			assert_string_equal(describe_node(its_nodes.nodes[i]),
					    describe_node(nodes.nodes[i]));
		}
		for (size_t i = 0; i < queues.count; i++) {
			assert_string_equal(describe_queue(&its_queues.items[i]),
					    describe_queue(&queues.items[i]));
		}
	}
}

static void limits_are_those_of_sacctmgr(void **state)
{
	for (int api = 41; api <= 44; api += 3) {
		const struct policy *policy =
			&over_rest(&rest_limits_reader, api,
				   text("%s%s", captured("qos", text("rest-%d-qos.json", api)),
					captured("associations",
						 text("rest-%d-associations.json", api))))
				 ->policy;
		const struct qos *high = policy_qos(policy, "high");

		assert_true(words_contain(high->flags, "DenyOnLimit") && high->usage_factor == 2);
		assert_int_equal(high->limits.count, 4);
		assert_int_equal(tres_limits_get(high->limits, SCOPE_JOB, RESOURCE_WALL).value,
				 DAY_S);
		assert_int_equal(tres_limits_get(high->limits, SCOPE_USER, RESOURCE_GPU).value, 2);
		assert_int_equal(tres_limits_get(high->limits, SCOPE_USER, RESOURCE_QUEUED).value,
				 5);
		assert_string_equal(
			words_join(&test_arena, policy_my_accounts(policy, &test_arena), " "),
			"team1 course");
		assert_int_equal(tres_limits_get(policy_account(policy, "team1")->limits,
						 SCOPE_GROUP_MINUTES, RESOURCE_BILLING)
					 .value,
				 540000);
	}
}

/* The capture has fewer fields than berth asks for, and ends each in "|". */
static void squeue_of_25_11_is_read(void **state)
{
	const char *rows =
		test_shell("awk -F'|' -v OFS='\x1f" REPLY_TOKEN "' -v ORS='\x1e" REPLY_TOKEN "\\n' "
			   "'{print "
			   "$1,$2,$3,$4,$5,$6,$7,$8,$9,\"0:00\",$10,$11,$12,$13,$14,\"\",$15,1,"
			   "\"\",$16,\"/\",$17}' tests/fixtures/slurm-25.11/squeue.txt")
			.out;
	const struct snapshot *read =
		reply_read(&slurm_all_jobs_reader, NULL, reply_step("squeue", rows, 0, ""))
			.snapshot;
	const struct job *job = read->jobs.items[2];

	assert_int_equal(read->jobs.count, 19);
	assert_string_equal(job->gpu_type, "h100");
	assert_int_equal(job->gpus, 2);
	assert_int_equal(job->wall_s.value, 2 * DAY_S);
}

static void a_bad_job_loses_only_itself(void **state)
{
	const struct snapshot *read = over_rest(
		&rest_all_jobs_reader, 44,
		reply_step("jobs",
			   "{\"jobs\":[{\"job_id\":1,\"job_state\":\"PENDING\",\"name\":\"\xff\","
			   "\"x\":18446744073709551614},{\"job_id\":oops},{},null,"
			   "{\"job_id\":2,\"job_state\":[\"CANCELLED\",\"COMPLETING\"]}]}",
			   0, ""));

	assert_int_equal(read->bad_records, 3);
	assert_int_equal(read->jobs.count, 2);
	assert_int_equal(read->jobs.items[1]->state, JOB_ENDING);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_http_is_for_loopback_alone),
		cmocka_unit_test(a_far_scheduler_is_chosen_by_configuration_and_then_by_path),
		cmocka_unit_test(without_a_version_qstat_is_guessed_only_if_alone),
		cmocka_unit_test(a_host_cannot_be_an_option),
		cmocka_unit_test(any_shell_passes_any_word_on),
		cmocka_unit_test(json_is_cut_alike_wherever_it_breaks),
		cmocka_unit_test(nodes_and_partitions_are_those_of_scontrol),
		cmocka_unit_test(limits_are_those_of_sacctmgr),
		cmocka_unit_test(squeue_of_25_11_is_read),
		cmocka_unit_test(a_bad_job_loses_only_itself),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
