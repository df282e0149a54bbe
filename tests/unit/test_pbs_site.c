/* The checker on the recorded OpenPBS site that has vnodes, licences, routes and a reservation. */
#include "base/text.h"
#include "tests/support/pbs_scene.h"

#include <string.h>

#define SITE "openpbs-actions"

/* How a test changes the idle site. The lines are added to what qstat or qmgr printed. */
struct site {
	const char *server, *resources, *queue_cuda;
	bool hides_resources, has_offline_vnode, has_reservation, hides_reservation;
};

static const char *with_lines(const char *listing, const char *after, const char *lines)
{
	const char *at = strstr(listing, after) + strlen(after);

	return text("%.*s%s%s", (int)(at - listing), listing, text_or(lines, ""), at);
}

static struct checker checker_of(struct site site)
{
	const struct adapter *adapter = scene_adapter(SITE);
	struct user alice = {"alice", 1001, words_split(&test_arena, "alice gpuusers", " ")};
	const char *server =
		with_lines(scene_file(SITE, "qstat-Bf.txt"), "Server: head\n", site.server);
	const char *resources =
		with_lines(scene_file(SITE, "qmgr-print-server.txt"), "#\n", site.resources);
	const char *queues = reply_step(
		"queues",
		text("%s%s",
		     with_lines(scene_file(SITE, "qstat-Qfw.txt"), "Queue: cuda\n",
				site.queue_cuda),
		     site.has_reservation ? scene_file(SITE, "reservation-qstat-Qfw.txt") : ""),
		0, "");
	const char *vnodes =
		test_shell("sed '%s' " PBS_FIXTURES "/" SITE "/vnode-offline-pbsnodes-av.txt",
			   site.has_offline_vnode ? "" : "s/= offline/= free/")
			.out;
	const char *nodes = text("%s%s%s", reply_step("nodes", vnodes, 0, ""), queues,
				 site.has_reservation && !site.hides_reservation
					 ? scene_step(SITE, "reservations", "reservation-rstat.txt")
					 : "");
	struct snapshot *settings =
		reply_read(adapter->readers[SOURCE_SETTINGS], NULL,
			   text("%s%s", reply_step("server", server, 0, ""),
				reply_step("resources", site.hides_resources ? "" : resources,
					   site.hides_resources, "")))
			.snapshot;

	return (struct checker){
		.adapter = adapter,
		.facts = {.user = arena_copy(&test_arena, &alice, sizeof alice),
			  .settings = &settings->settings,
			  .queues = &reply_read(adapter->readers[SOURCE_QUEUES], settings, queues)
					     .snapshot->queues,
			  .inventory = &reply_read(adapter->readers[SOURCE_NODES], settings, nodes)
						.snapshot->inventory,
			  .usage = &reply_read(adapter->readers[SOURCE_USAGE], settings,
					       reply_step("select", "", 0, ""))
					    .snapshot->usage},
		.arena = &test_arena,
	};
}

/* OPTIONS has " | " between its lines, or is "-". */
static struct check_result verdict_on(const struct checker *checker, const char *options)
{
	struct words lines = words_split(&test_arena, options, "|");
	const char *script =
		scene_script(text_equal(options, "-") ? "" : words_join(&test_arena, lines, "\n"));

	return result_of(checker, text("%secho $PBS_ARRAY_INDEX\n", script));
}

static void assert_verdict(struct site site, const char *options, const char *outline)
{
	struct checker checker = checker_of(site);
	struct check_result result = verdict_on(&checker, options);

	if (!text_equal(check_result_outline(&result), outline)) {
		test_fail("%s: %s\n%s", options, check_result_outline(&result),
			  check_result_words(&result));
	}
}

static bool agrees(const struct check_result *result, const char *fate, const char *said)
{
	if (text_equal(fate, "ran")) {
		return result->verdict == VERDICT_RUNS && text_equal(result->queue, said);
	}
	if (strstr(said, "Queue not started")) { /* it runs once the site starts the queue */
		return result->verdict == VERDICT_RUNS && result->start == START_WAITS &&
		       strstr(check_result_words(result), "is stopped");
	}
	return result->verdict ==
	       (text_equal(fate, "refused") ? VERDICT_REFUSED : VERDICT_NEVER_STARTS);
}

static void every_recorded_verdict_is_right_or_unknown(void **state)
{
	struct checker checker = checker_of((struct site){0});
	struct words lines = words_split(&test_arena, scene_file(SITE, "verdicts.tsv"), "\n");
	size_t rows = 0, unknown = 0, wrong = 0;

	for (size_t i = 0; i < lines.count; i++) {
		if (lines.items[i][0] == '#') {
			continue;
		}
		struct words row = words_split(&test_arena, lines.items[i], "\t");
		struct check_result result = verdict_on(&checker, row.items[0]);

		rows++;
		if (result.verdict == VERDICT_UNKNOWN) {
			unknown++;
		} else if (!agrees(&result, row.items[1], row.items[2])) {
			print_error("%s\n%s\n%s", lines.items[i], check_result_outline(&result),
				    check_result_words(&result));
			wrong++;
		}
	}
	assert_true(rows > 200);
	assert_int_equal(wrong, 0);
	assert_in_range(unknown, 0, 15);
}

static const struct node *node_named(const struct checker *checker, const char *name)
{
	for (size_t i = 0; i < checker->facts.inventory->node_count; i++) {
		if (text_equal(checker->facts.inventory->nodes[i]->name, name)) {
			return checker->facts.inventory->nodes[i];
		}
	}
	test_fail("there is no node %s", name);
}

static void an_offline_vnode_is_not_free(void **state)
{
	const char *wide = "-l select=1:ncpus=20:host=numa01 | -l walltime=3:00:00";
	struct checker idle = checker_of((struct site){0});
	struct checker checker = checker_of((struct site){.has_offline_vnode = true});
	const struct node *host = node_named(&checker, "numa01");

	assert_int_equal(checker.facts.inventory->node_count, 7);
	assert_int_equal(host->kind->cpus, 32);
	assert_int_equal(node_free_cpus(host), 16);
	assert_int_equal(node_free_mem_bytes(host), 64 * GIB);
	assert_string_equal(host->reason, "numa01[1] is offline");
	assert_int_equal(verdict_on(&idle, wide).start, START_FITS_NOW);
	assert_int_equal(verdict_on(&checker, wide).start, START_WAITS);
	assert_int_equal(verdict_on(&checker, "-l select=1:vnode=numa01[0]").start, START_FITS_NOW);
	assert_int_equal(verdict_on(&checker, "-l select=1:vnode=numa01[1]").start, START_WAITS);
}

static void a_reservation_has_only_its_own_nodes(void **state)
{
	struct site site = {.has_reservation = true};
	struct checker checker = checker_of(site);

	assert_true(words_contain(node_named(&checker, "gpu02")->kind->queues, "R2147"));
	assert_false(words_contain(node_named(&checker, "gpu01")->kind->queues, "R2147"));
	assert_verdict(site, "-q R2147 | -l select=1:ncpus=12:ngpus=2", "runs waits");
	assert_verdict(site, "-q R2147 | -l select=1:ncpus=2:ngpus=1:gpu_model=c1060",
		       "never-starts no-node-fits waits");
	assert_verdict(site, "-q R2147 | -l select=2 | -l place=scatter",
		       "never-starts no-node-fits waits");
	site.hides_reservation = true;
	assert_int_equal(verdict_on((struct checker[]){checker_of(site)}, "-q R2147").verdict,
			 VERDICT_UNKNOWN);
}

static void the_servers_default_arguments_fill_what_the_script_leaves_open(void **state)
{
	struct site site = {
		.server = "    default_qsub_arguments = -q cuda -l walltime=30:00:00 -r n\n"};
	struct checker checker = checker_of(site);

	assert_string_equal(queue_find(checker.facts.queues, NULL)->name, "cuda");
	assert_verdict(site, "-", "refused time-limit");
	assert_string_equal(verdict_on(&checker, "-l walltime=1:00:00").queue, "cuda");
	assert_int_equal(verdict_on(&checker, "-q gpu").wall_s.value, 30 * HOUR_S);
	assert_verdict(site, "-q gpu | -J 1-3", "refused conflicting-options");
	assert_verdict(site, "-q gpu | -J 1-3 | -r y", "runs");
	site.server = "    default_qsub_arguments = -l mem=1gb\n";
	assert_verdict(site, "-l select=1", "refused bad-value");
	site.server = "    default_qsub_arguments = -l select=1:ncpus=2\n";
	assert_verdict(site, "-l place=excl", "runs");
}

static void a_queues_default_select_replaces_the_totals_of_a_job(void **state)
{
	struct site site = {.queue_cuda = "    resources_default.select = 2:ncpus=13\n"};

	assert_verdict(site, "-q cuda | -l ncpus=1", "never-starts no-node-fits ignored-directive");
	assert_verdict(site, "-q cuda | -l select=1:ngpus=1", "runs");
}

static void what_a_hook_could_decide_is_unknown(void **state)
{
	struct site hooked = {
		.resources =
			"set resource wd type = boolean\nset resource storage type = string\n"};

	assert_verdict((struct site){0}, "-q cuda | -l wd,ngpus=1", "unknown not-modelled");
	assert_verdict(hooked, "-l wd", "unknown not-modelled");
	assert_verdict(hooked, "-l storage=gdata/ab12", "unknown not-modelled");
	assert_verdict(hooked, "-l ncpus=36,walltime=3:00:00", "unknown not-modelled no-node-fits");
	assert_verdict(hooked, "-l select=1:ncpus=36,walltime=3:00:00",
		       "never-starts no-node-fits");
	assert_verdict(hooked, "-l wd | -p 2000", "refused bad-value");
	assert_verdict((struct site){.hides_resources = true}, "-l jobfs=10gb",
		       "unknown not-modelled");
	assert_verdict((struct site){.hides_resources = true}, "-q gpu | -l walltme=1:00:00",
		       "refused unknown-resource");
}

static void a_bare_resource_survives_an_edit_of_its_line(void **state)
{
	struct checker checker = checker_of((struct site){0});
	const char *script = scene_script("-l wd,walltime=01:00:00");
	struct request request = advice_read(&checker, script, strlen(script));
	enum field fault;
	struct error err;

	request.wall_s = 2 * HOUR_S;
	assert_string_equal(advice_write(&checker, &request, script, &fault, &err),
			    scene_script("-l wd,walltime=02:00:00"));
}

static void limits_on_what_is_queued_refuse_a_job(void **state)
{
	struct site site = {.queue_cuda = "    max_queued_res.ncpus = [u:PBS_GENERIC=6]\n"
					  "    max_run_res.matlab = [u:PBS_GENERIC=2]\n"};

	assert_verdict(site, "-q cuda | -l select=1:ncpus=2:ngpus=1 | -J 1-3", "runs");
	assert_verdict(site, "-q cuda | -l select=1:ncpus=2:ngpus=1 | -J 1-4",
		       "refused size-limit");
	assert_verdict(site, "-q cuda | -l select=1:ngpus=1,matlab=3", "never-starts size-limit");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_recorded_verdict_is_right_or_unknown),
		cmocka_unit_test(an_offline_vnode_is_not_free),
		cmocka_unit_test(a_reservation_has_only_its_own_nodes),
		cmocka_unit_test(the_servers_default_arguments_fill_what_the_script_leaves_open),
		cmocka_unit_test(a_queues_default_select_replaces_the_totals_of_a_job),
		cmocka_unit_test(what_a_hook_could_decide_is_unknown),
		cmocka_unit_test(a_bare_resource_survives_an_edit_of_its_line),
		cmocka_unit_test(limits_on_what_is_queued_refuse_a_job),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
