/* The built-in profiles against their pages, and profiles as people write, save and share them. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"
#include "tests/support/web.h"

/* What jq's FILTER makes of the JSON of COMMAND, run where Slurm is the demo's. */
static const char *ask(const char *fake, const char *command, const char *filter)
{
	return fake_shell(fake, "berth %s --json | jq -cj %s", command, test_quote(filter)).out;
}

static void assert_nodes(const char *site, const char *filter, const char *wanted)
{
	static const char *fake;

	fake = fake ? fake : fake_new();
	assert_string_equal(
		ask(fake, text("--site %s --offline nodes", site),
		    text("def sum(f): map(f) | add; def gb: . / 1073741824; "
			 "def having($f): map(select(.features | index($f))); .nodes | %s",
			 filter)),
		wanted);
	assert_int_equal(fake_calls(fake, "scontrol"), 0);
}

static void inventories_add_up_to_the_pages(void **state)
{
	assert_nodes("ganymede", "[length, sum(.cores), (sum(.mem_bytes) | gb)]",
		     "[137,2256,8960]");
	assert_nodes("juno", "[length, sum(.cores), (sum(.mem_bytes) | gb), sum(.gpus[].total)]",
		     "[77,5184,32256,12]");
	assert_nodes("ccr", "[length, sum(.cores), sum(.gpus[].total), (map(.queues) | unique)]",
		     "[33,416,64,[[\"gpu\"]]]");
	assert_nodes("acl", "[length, (map(.cores, .mem_bytes, .gpus[].total) | unique)]",
		     "[3,[null]]");
	assert_nodes("ganymede2", "[length, (map(select(.cores == 64 and .cpus == 128)) | length)]",
		     "[20,6]");
	assert_nodes("monsoon", "map(.name) | sort == ([range(1; 110) | \"cn\\(.)\"] | sort)",
		     "true");
	assert_nodes("monsoon",
		     "[having(\"gpu\", \"himem\", \"avx512\", \"amd\", \"hw\") | length]",
		     "[8,3,43,28,0]");
	assert_nodes("monsoon", "having(\"il\") | having(\"a100\") | map(.name)", "[\"cn3\"]");
	assert_nodes("zaratan", "[length, sum(.gpus[] | select(.type == \"h100\").total)]",
		     "[395,32]");
	assert_nodes("path", ".", "[]");
	assert_string_equal(
		ask(fake_new(), "sites ganymede2", ".sites[0] | [.node_count, .gpus, .cores]"),
		"[112,106,null]");
}

static void offline_nothing_is_said_to_be_free(void **state)
{
	assert_nodes("juno", "map(.cpus_free, .mem_free_bytes, .gpus[].free) | unique", "[null]");
	assert_string_equal(
		ask(fake_new(), "--site zaratan --offline queues",
		    ".queues[] | select(.name == \"debug\") | [.max_time_s, .node_count]"),
		"[900,null]");
	assert_int_equal(test_shell("berth --site juno --offline jobs").status, 3);
	assert_contains(test_shell("berth --site junno --offline nodes").err,
			"did you mean 'juno'?");
}

static void sites_are_compared_for_a_request(void **state)
{
	const char *fake = fake_new(), *fits = "[.sites[] | select(.fits == \"yes\").name]";

	assert_string_equal(ask(fake, "sites --for '4 h100, 1 day'", fits),
			    "[\"juno\",\"zaratan\"]");
	assert_string_equal(ask(fake, "sites --for '4 h100, 3 days'", fits), "[\"zaratan\"]");
	assert_int_equal(fake_shell(fake, "berth sites ganymede --for 300G").status, 1);
	assert_contains(fake_shell(fake, "berth sites --for '3 bananas'").err,
			"'bananas' is not a count");
}

static void each_site_is_checked_by_its_own_scheduler(void **state)
{
	const char *fake = fake_new(), *why = ".sites[0].why";

	assert_contains(ask(fake, "sites ccr --for 300G", why), "of queue gpu");
	assert_contains(ask(fake, "sites ganymede --for 300G", why), "of partition normal");
	assert_string_equal(ask(fake, "sites monsoon --for 300G", why),
			    "Its nodes are large enough.");
	fake_shell(fake, "echo '{format: 1, name: pool, scheduler: condor, nodes: [{count: 4, "
			 "cores: 8}]}' >p.yaml; berth site add p.yaml");
	assert_contains(ask(fake, "sites pool --for '2 nodes'", why), "runs on one machine");
}

static const char profile[] =
	"format: 1\nname: pier\nqueues:\n  - name: short\n    max_time: 2 hours\n"
	"nodes:\n  - names: n[1-2]\n    cores: 8\n    memory: 10G\n    queues: [short]\n";

static void a_profile_loads_however_it_was_saved(void **state)
{
	static const char *const edits[] = {
		"",
		"s/$/\\r/",
		"1s/^/\\xef\\xbb\\xbf/",
		"s/10G/10GB/",
		"s/10G/10 gb/",
		"s/2 hours/2:00:00/",
		"s/$/  /",
		"1s/^/---\\n/",
		"s/\\[short]/short/",
	};
	const char *fake = fake_new();

	test_write(text("%s/home/clean.yaml", fake), profile);
	for (size_t i = 0; i < COUNT_OF(edits); i++) {
		fake_shell(fake, "sed %s clean.yaml >saved.yaml", test_quote(edits[i]));
		assert_string_equal(ask(fake, "--site saved.yaml --offline queues",
					".queues[] | [.max_time_s, .mem_bytes, .cpus]"),
				    "[7200,21474836480,16]");
	}
}

static void a_fault_in_a_profile_has_its_line_and_cause(void **state)
{
	static const char *const faults[][2] = {
		{"s/cores/coers/", "bad.yaml:8: unknown key 'coers'"},
		{"8p", "bad.yaml:9: "},
		{"s/10G/10/", "bad.yaml:9: "},
		{"s/2 hours/48:00/", "could be hours or minutes"},
		{"8s/    /\\t/", "bad.yaml:8: "},
		{"s/\\[short]/[long]/", "bad.yaml:10: 'long' is not listed"},
		{"s/n\\[1-2]/n[1-999999999]/", "at most"},
		{"s/format: 1/format: 2/", "newer"},
		{"$a team: {account: “class”}", "cannot be a name"},
		{"s/name: short/name: ''/", "bad.yaml:4: the queue's 'name' is empty"},
		{"$a storage: [{name: x, path: ~bob/x}]", "bad.yaml:11: a path must start"},
		{"$a credits: {cpu_jobs: {cpu: {rates: {}}}}", "bad.yaml:11: 'rates' is empty"},
	};
	const char *fake = fake_new();

	test_write(text("%s/home/clean.yaml", fake), profile);
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		struct ran ran =
			fake_shell(fake, "sed %s clean.yaml >bad.yaml; berth site check bad.yaml",
				   test_quote(faults[i][0]));

		assert_int_equal(ran.status, 2);
		assert_contains(ran.err, faults[i][1]);
	}
}

static void init_writes_what_the_cluster_has(void **state)
{
	const char *fake = fake_new();
	const char *shape = "[.nodes[] | [.name, .cores, .cpus, .mem_bytes, .features, .queues, "
			    "[.gpus[] | .type, .total]]] | sort";

	assert_int_equal(
		fake_shell(fake, "berth site init -o h.yaml && berth site check h.yaml").status, 0);
	assert_string_equal(ask(fake, "--site h.yaml --offline nodes", shape),
			    ask(fake, "nodes", shape));
	assert_lacks(fake_shell(fake, "berth --site h.yaml doctor").out, "stale");

	/* Live facts win, and doctor tells the difference. */
	fake_shell(fake,
		   "sed -i 's/max_time: 7 days/max_time: 1 hour/; s/cpu\\[01-/cpu[00-/' h.yaml");
	assert_contains(fake_shell(fake, "berth --site h.yaml doctor").out,
			"partition standard: the time limit is 7d, not 1h");
	assert_contains(fake_shell(fake, "berth --site h.yaml doctor").out,
			"nodes that no longer exist: cpu00");
	assert_int_equal(
		fake_shell(fake, "berth --site h.yaml new -p standard -t 2h -- true").status, 0);
}

static void add_shows_commands_and_runs_none(void **state)
{
	const char *fake = fake_new(), *web = web_serve(fake);

	test_write(text("%s/harbor.yaml", fake),
		   "format: 1\nname: harbor\nbalance: {command: [touch, ran it]}\n");
	struct ran ran = fake_shell(fake, "berth site add %s/harbor.yaml", web);

	assert_int_equal(ran.status, 2);
	assert_contains(ran.err, "touch 'ran it'");
	assert_string_equal(
		fake_shell(fake, "cp ../harbor.yaml .; berth budget >/dev/null; ls -A").out,
		"harbor.yaml\n");
	assert_int_equal(
		fake_shell(fake, "berth site add --yes %s/harbor.yaml && test ! -e ran*", web)
			.status,
		0);
	assert_int_equal(fake_shell(fake, "berth budget; test -e 'ran it'").status, 0);
	assert_contains(fake_shell(fake, "berth site add %s/missing.yaml", web).err, "404");
}

static void no_layer_lowers_the_polling_floor(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "mkdir -p .config/berth/teams; echo '{format: 1, name: harbor, poll: 10 "
			 "min}' >.config/berth/teams/harbor.yaml; "
			 "echo '{format: 1, name: harbor, poll: 1 s}' >.config/berth/site.yaml");
	assert_int_equal(
		fake_shell(fake, "berth jobs && berth jobs --fresh && berth jobs --fresh").status,
		0);
	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen, "see train-unet\nkeys r r r r 2 r r\nsee My jobs");
	screen_quit(screen);
	assert_int_equal(fake_calls(fake, "squeue"), 1);
}

static void a_list_far_too_long_is_refused(void **state)
{
	static const char *const lists[] = {"advice: [%s]", "queues: [%s]", "storage: [%s]",
					    "team: {members: [%s]}"};
	const char *fake = fake_new();

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		assert_contains(fake_shell(fake,
					   "printf 'format: 1\\nname: a\\n%s' $(seq -s, 6000) | "
					   "berth site check -",
					   lists[i])
					.err,
				"at most");
	}
}

static void an_installed_profile_is_checked_over_those_under_it(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "mkdir -p .config/berth/{teams,sites}; cd .config/berth; echo '{format: "
			 "1, name: pier, queues: [{name: q}]}' >teams/pier.yaml; echo '{format: 1, "
			 "name: pier, nodes: [{count: 1, queues: q}]}' >sites/pier.yaml");
	assert_string_equal(ask(fake, "site check", "[.profiles[].error]"), "[null,null]");
	assert_string_equal(ask(fake, "--site pier site check", ".profiles | length"), "2");
	assert_string_equal(ask(fake, "--site juno site check", ".profiles"), "[]");
}

static void a_team_that_is_saved_can_be_read_again(void **state)
{
	const char *fake = fake_new(), *team = "berth team -A climate --budget";

	assert_int_equal(fake_shell(fake, "%s '2.5k SU'", team).status, 0);
	assert_int_equal(fake_shell(fake, "%s 9999999999999999", team).status, 2);
	assert_int_equal(fake_shell(fake, "%s 0.0001", team).status, 2);
	assert_string_equal(ask(fake, "team", ".team.budget_su"), "2500");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(inventories_add_up_to_the_pages),
		cmocka_unit_test(offline_nothing_is_said_to_be_free),
		cmocka_unit_test(sites_are_compared_for_a_request),
		cmocka_unit_test(each_site_is_checked_by_its_own_scheduler),
		cmocka_unit_test(a_profile_loads_however_it_was_saved),
		cmocka_unit_test(a_fault_in_a_profile_has_its_line_and_cause),
		cmocka_unit_test(a_list_far_too_long_is_refused),
		cmocka_unit_test(an_installed_profile_is_checked_over_those_under_it),
		cmocka_unit_test(a_team_that_is_saved_can_be_read_again),
		cmocka_unit_test(init_writes_what_the_cluster_has),
		cmocka_unit_test(add_shows_commands_and_runs_none),
		cmocka_unit_test(no_layer_lowers_the_polling_floor),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
