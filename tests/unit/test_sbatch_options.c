/* sbatch's options by release, and those that are not modelled. Each outcome was seen in a lab. */
#include "base/text.h"
#include "check/lint.h"
#include "jobs/stuck.h"
#include "tests/support/model_run.h"

#include <string.h>

#define SETTING(key, value) "sed -i 's|^" key " .*|" key " = " value "|' settings.txt"
#define WITH_LICENCES \
	SETTING("Licenses", "sim:4,cad:2") " && sed -i 's|Mem=0.25G$|&,License/sim=5|' queues.txt"

static void each_release_takes_its_own_spellings(void **state)
{
	static const struct {
		const char *options, *on_2205, *on_2411, *on_2605;
	} cases[] = {
		{"-N 2,4", "refused bad-value", "runs", "runs"},
		{"-N 1-4:2", "refused bad-value", "runs", "runs"},
		{"-N 2-4:2 -n300", "refused bad-value", "refused no-node-fits",
		 "refused no-node-fits"},
		{"-N 2-5:2 -n300", "refused bad-value", "runs", "runs"},
		{"-N 4-1:2", "refused bad-value", "refused bad-value", "refused bad-value"},
		{"--get-user-env=10L", "runs", "runs", "refused bad-value"},
		{"--get-user-env", "runs", "runs", "runs"},
		{"--mem-bind=sort", "runs", "runs", "refused bad-value"},
		{"--power=level", "runs not-modelled", "refused bad-value", "refused bad-value"},
		{"--oom-kill-step=yes", "refused unknown-option", "refused bad-value",
		 "refused bad-value"},
		{"--container-type=x", "refused unknown-option", "refused unknown-option", "runs"},
		{"--exclusive -s -c128", "runs", "refused conflicting-options",
		 "refused conflicting-options"},
		{"-p gpu --gres=gpu:1 --gpus-per-node=1", "runs", "runs",
		 "refused conflicting-options"},
		{"--mail-type=begin\n--mail-type=end", "runs", "runs", "runs repeated-option"},
		{"--requeue=expedite", "refused bad-value", "refused bad-value",
		 "refused bad-value"},
		{"--resv-ports", "refused unknown-option",
		 "refused conflicting-options not-modelled",
		 "refused conflicting-options not-modelled"},
		{"-N6 --segment=4", "refused unknown-option", "runs not-modelled",
		 "refused conflicting-options not-modelled"},
		{"-N2 --segment=4", "refused unknown-option", "runs not-modelled",
		 "runs not-modelled"},
		{"-N1 -w compute[01-03]", "refused bad-node-list", "runs", "runs"},
		{"--prefer=intel", "refused no-node-fits", "refused no-node-fits",
		 "refused no-node-fits"},
		{"-N1-3 -n300 -w compute[01-02]", "runs", "refused no-node-fits",
		 "refused no-node-fits"},
		{"-N1 -w compute[01-02] -x compute01", "refused bad-node-list bad-node-list",
		 "runs", "runs"},
		{"--prefer=amd -C intel", "runs", "runs", "runs"},
	};
	struct checker old = zaratan_as("22.05.8", "true"), middle = zaratan_as("24.11.5", "true");
	struct checker newest = zaratan_as("26.05.5", "true");

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		model_expect(&old, cases[i].options, cases[i].on_2205, "");
		model_expect(&middle, cases[i].options, cases[i].on_2411, "");
		model_expect(&newest, cases[i].options, cases[i].on_2605, "");
	}
	model_expect(&newest, "-p gpu -N1 -w gpu[6-7] --gres=gpu:a100:1", "refused no-node-fits",
		     "");
}

static void tres_per_task_counts_as_the_older_options(void **state)
{
	static const char *const alike[][2] = {
		{"-n2 --tres-per-task=cpu=8", "-n2 -c8"},
		{"-n2 --tres-per-task=cpu:300", "-n2 -c300"},
		{"-p gpu -n2 --tres-per-task=cpu=8,gres/gpu:a100=2",
		 "-p gpu -n2 -c8 --gpus-per-task=a100:2"},
		{"-p gpu -n3 --tres-per-task=gres:gpu:2", "-p gpu -n3 --gpus-per-task=2"},
		{"-p gpu -n1 --tres-per-task=gres/gpu --mem-per-gpu=8G",
		 "-p gpu -n1 --gpus-per-task=1 --mem-per-gpu=8G"},
		{"-n2 --tres-per-task=license/sim=1 -L sim", "-n2 -L sim:3"},
		{"-n3 --tres-per-task=license/sim=2", "-n3 -L sim:6"},
	};
	struct checker checker = zaratan_as("26.05.5", WITH_LICENCES);

	(void)state;
	for (size_t i = 0; i < COUNT_OF(alike); i++) {
		struct check_input older = input_with(&checker, alike[i][1]);
		struct check_result wanted = model_check(&checker, &older);
		struct check_result got =
			model_expect(&checker, alike[i][0], check_result_outline(&wanted), "");

		assert_string_equal(cost_format(got.cost).text, cost_format(wanted.cost).text);
		assert_int_equal(got.needs_dry_run, wanted.needs_dry_run);
	}
	assert_int_equal(model_expect(&checker, "-p gpu -n2 -t 60 --tres-per-task=gres/gpu:a100=2",
				      "runs", "")
				 .cost.max_msu,
			 4 * 48 * 1000);
	model_expect(&checker, "-c2 --tres-per-task=cpu=4", "refused conflicting-options", "cpu");
	model_expect(&checker, "--tres-per-task=mem=4", "refused bad-value", "cpu=4");
	model_expect(&checker, "--tres-per-task=cpu=0", "refused bad-value", "cpu=4");
}

static const char *rewritten(const struct checker *checker, const char *options,
			     int64_t cpus_per_task, struct gpu_request gpus)
{
	struct check_input input = input_with(checker, options);
	struct request request = checker->adapter->rules->read(&input, &test_arena);
	enum field fault;
	struct error err;

	request.cpus_per_task = cpus_per_task;
	request.gpus = gpus;
	return checker->adapter->rules->write(&input, &request, &test_arena, &fault, &err);
}

static void edits_keep_tres_per_task(void **state)
{
	static const char all[] = "--tres-per-task=cpu=8,gres/gpu:a100=2,license/sim=1";
	struct checker checker = zaratan_as("26.05.5", WITH_LICENCES);
	struct gpu_request same = {2, "a100", GPUS_PER_TASK}, fewer = {1, NULL, GPUS_PER_TASK};
	struct gpu_request by_node = {2, NULL, GPUS_PER_NODE};

	(void)state;
	assert_string_equal(rewritten(&checker, all, 8, same), script_with(all));
	assert_string_equal(rewritten(&checker, all, 4, fewer),
			    script_with("--tres-per-task=cpu=4,gres/gpu=1,license/sim=1"));
	assert_string_equal(rewritten(&checker, all, 0, by_node),
			    script_with("--tres-per-task=license/sim=1\n--gres=gpu:2"));
	assert_string_equal(rewritten(&checker, "--tres-per-task=gres:gpu:2", 0, fewer),
			    script_with("--tres-per-task=gres:gpu:1"));
	assert_string_equal(rewritten(&checker, "--tres-per-task=gres/gpu=2", 0, by_node),
			    script_with("--gres=gpu:2"));
	assert_string_equal(
		best_fix(&checker, script_with("-p gpu -n1 --tres-per-task=cpu=2,gres/gpu:A100=1"))
			.script,
		script_with("-p gpu -n1 --tres-per-task=cpu=2,gres/gpu:a100=1"));
}

static void what_is_not_modelled_is_not_firm(void **state)
{
	struct checker checker = zaratan_as("26.05.5", WITH_LICENCES
					    " && " SETTING("AllowSpecResourcesUsage", "Yes"));
	static const struct {
		const char *options, *outline;
		bool needs_dry_run, has_price;
	} cases[] = {
		{"-c2 --comment=x --mail-type=END --open-mode=append", "runs", false, true},
		{"-N2 --contiguous", "runs not-modelled", true, true},
		{"--wckey=x", "runs not-modelled", true, true},
		{"-N 2,4", "runs", true, true},
		{"-d afterok:99999", "runs waits", true, true},
		{"-L nastran@db", "runs not-modelled", true, true},
		{"-N2 -n4 --spread-job", "runs not-modelled", true, true},
		{"-n4 --spread-job", "runs not-modelled", true, false},
		{"-p gpu -G1 --gres-flags=enforce-binding", "runs not-modelled", true, false},
		{"--core-spec=2", "unknown not-modelled", true, false},
		{"-L 'cad|sim'", "runs", false, true},
		{"-L cad=2", "runs", false, true},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct check_result got =
			model_expect(&checker, cases[i].options, cases[i].outline, "");

		if (got.needs_dry_run != cases[i].needs_dry_run ||
		    got.cost.known != cases[i].has_price) {
			test_fail("%s: dry run %d, price %d", cases[i].options, got.needs_dry_run,
				  got.cost.known);
		}
	}

	struct cost either =
		model_expect(&checker, "-t 60 --mem=1G -L 'cad|sim:2'", "runs", "").cost;

	assert_int_equal(either.min_msu, 1000);
	assert_int_equal(either.max_msu, 2 * 5 * 1000 + 1000);
	model_expect(&checker, "-L 'cad:3|sim'", "refused unknown-resource", "has 2");
	model_expect(&checker, "-L 'cad|sim,cad'", "refused bad-value", "not by both");
}

static void settings_that_are_not_modelled_ask_for_a_dry_run(void **state)
{
	struct checker blocks = zaratan_as("26.05.5", SETTING("TopologyPlugin", "topology/block"));
	struct checker far = zaratan_as(
		"26.05.5", "sed -i '/=debug/s/AllocNodes=ALL/AllocNodes=login9/' queues.txt");

	(void)state;
	assert_false(model_expect(&blocks, "-n8", "runs", "").needs_dry_run);
	assert_true(model_expect(&blocks, "-N2", "runs", "").needs_dry_run);
	assert_true(model_expect(&blocks, "-n200", "runs", "").needs_dry_run);
	assert_false(model_expect(&far, "-N2", "runs", "").needs_dry_run);
	assert_true(model_expect(&far, "-p debug", "runs", "").needs_dry_run);
}

static const char *defaults_text;

static enum path_kind kind_of(const char *path)
{
	return defaults_text && text_equal(path, "/u/alice/.slurm/defaults") ? PATH_FILE
									     : PATH_MISSING;
}

static const char *read_defaults(const char *path, size_t most_bytes, struct arena *arena)
{
	return kind_of(path) == PATH_FILE && strlen(defaults_text) <= most_bytes
		       ? arena_strdup(arena, defaults_text)
		       : NULL;
}

static struct check_result with_defaults(const struct checker *checker, const char *defaults,
					 const char *options, bool is_here)
{
	static const struct files files = {.kind = kind_of, .read = read_defaults};
	static char home[] = "HOME=/u/alice", *environment[] = {home, NULL};
	struct check_input input = input_with(checker, options);

	defaults_text = defaults;
	input.environment = environment;
	input.files = &files;
	input.files_are_sure = is_here;
	return model_check(checker, &input);
}

static void user_defaults_lie_under_the_script(void **state)
{
	static const char lines[] = "# mine\n partition = bigmem\ntime=600\nsrun:*:qos=high\n"
				    "elsewhere:account=course\nsbatch:zaratan:mem=1G\nnosuch=1\n";
	struct checker checker =
		zaratan_as("26.05.5", SETTING("CliFilterPlugins", "user_defaults"));
	struct checker plain = zaratan_as("26.05.5", "true");
	struct check_result got = with_defaults(&checker, lines, "-c2", true);

	(void)state;
	assert_string_equal(text("%s %s %s", got.queue, got.account, got.qos),
			    "bigmem team1 normal");
	assert_int_equal(got.cost.max_msu, 2 * 10 * 1000);
	assert_non_null(
		strstr(check_result_words(&got), "~/.slurm/defaults sets --partition=bigmem"));

	got = with_defaults(&checker, lines, "-p debug -t 5 --mem=2G", true);
	assert_string_equal(got.queue, "debug");
	assert_null(strstr(check_result_words(&got), "~/.slurm/defaults"));

	got = with_defaults(&checker, "time=120", "-t 60\nhetjob\n-c 2", true);
	assert_int_equal(got.cost.max_msu, (1 + 2 * 2) * 1000);

	got = with_defaults(&checker, lines, "--mem-per-cpu=1G", true);
	assert_int_equal(got.verdict, VERDICT_REFUSED);
	assert_non_null(strstr(check_result_words(&got), "Remove mem from ~/.slurm/defaults"));

	assert_true(with_defaults(&checker, "cpus-per-task=x", "-n1", true).needs_dry_run);
	assert_string_equal(with_defaults(&checker, NULL, "-c2", true).queue, "standard");
	assert_string_equal(with_defaults(&plain, lines, "-c2", true).queue, "standard");

	got = with_defaults(&checker, lines, "-c2", false);
	assert_int_equal(got.verdict, VERDICT_UNKNOWN);
	assert_false(got.cost.known);
}

static void a_relative_qos_counts_in_percentages(void **state)
{
	/* QOS normal allows a quarter of the cluster's CPUs, and part_gpu a quarter of 7 nodes. */
	struct checker checker = zaratan_as(
		"26.05.5", "sed -i -e '/^normal|/{s/|0||/|0|Relative|/;s/cpu=512/cpu=25/}' "
			   "-e '/^part_gpu|/{s/|0||/|0|Relative|/;s|gres/gpu=4|node=30|}' "
			   "-e 's/|high,normal,/|high,normal,part_gpu,/' limits.txt");
	const struct inventory *inventory = checker.facts.inventory;
	int64_t cpus = 0;

	(void)state;
	for (size_t i = 0; i < inventory->node_count; i++) {
		cpus += inventory->nodes[i]->kind->cpus;
	}
	model_expect(&checker, text("-t 1 -n %d", (int)cpus / 4), "runs", "");
	model_expect(&checker, text("-t 1 -n %d", (int)cpus / 4 + 1), "never-starts size-limit",
		     "25% of the cluster");
	model_expect(&checker, "-p gpu -N2 --gres=gpu:1", "runs", "");
	model_expect(&checker, "-p gpu -N3 --gres=gpu:1", "never-starts size-limit",
		     "30% of the partition");
	model_expect(&checker, "--qos=part_gpu", "refused bad-qos", "relative to a partition");

	const char *over =
		text("tres-alloc=cpu=%d,node=1 NumTasks=%d", (int)cpus / 4 + 1, (int)cpus / 4 + 1);

	assert_int_equal(
		model_check_queued(&checker, "standard", "QOSMaxCpuPerUserLimit", 60, over),
		VERDICT_NEVER_STARTS);
	assert_int_equal(model_check_queued(&checker, "standard", "Priority", 60, over),
			 VERDICT_UNKNOWN);
	assert_int_equal(model_check_queued(&checker, "standard", "QOSMaxCpuPerUserLimit", 60,
					    "tres-alloc=cpu=26,node=1 NumTasks=26"),
			 VERDICT_RUNS);

	checker.facts.inventory = NULL;
	model_expect(&checker, "-n 26", "unknown unreadable unreadable", "percentage");
}

static void a_queued_job_is_stuck_only_on_proof(void **state)
{
	struct checker checker = zaratan_as(
		"26.05.5", "sed -i '/=gpu6 /s/Gres=[^ ]* GresUsed=[^ ]*/Gres=gpu:h100:4,shard:20 "
			   "GresUsed=gpu:h100:0,shard:0(0\\/8,0\\/4,0\\/4,0\\/4)/' nodes.txt");
	static const struct {
		const char *partition, *record;
		enum verdict verdict;
	} cases[] = {
		{"standard", "Feature=intel", VERDICT_NEVER_STARTS},
		{"standard", "Feature=intel Prefer=amd", VERDICT_RUNS},
		{"gpu", "tres-per-node=gres/shard:8", VERDICT_RUNS},
		{"gpu", "tres-per-node=gres/shard:9", VERDICT_NEVER_STARTS},
		{"gpu", "tres-per-node=gres/shard:1 NumCPUs=2 Exclusive=NODE",
		 VERDICT_NEVER_STARTS},
		{"gpu", "NumTasks=2 tres-per-task=cpu=1,gres/gpu:a100=2", VERDICT_RUNS},
		{"gpu", "NumTasks=2 tres-per-task=cpu=1,gres/gpu:a100=3", VERDICT_NEVER_STARTS},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		if (model_check_queued(&checker, cases[i].partition, "Priority", 60,
				       text("tres-alloc=cpu=2,node=1 %s", cases[i].record)) !=
		    cases[i].verdict) {
			test_fail("%s is not %s", cases[i].record, verdict_name(cases[i].verdict));
		}
	}
}

/* The partition bigmem has two nodes. */
static void the_components_of_a_queued_job_share_no_node(void **state)
{
	static const struct {
		const char *id, *partition; /* of the job after 7+0, which takes one of those */
		int nodes;
		const char *words;
	} cases[] = {
		{"7+1", "bigmem", 1, NULL},
		{"7+1", "bigmem", 2, "They need 3 nodes in total, and only 2 can hold them."},
		{"7+1", "standard", 2, NULL},
		{"77+1", "bigmem", 2, NULL},
	};
	struct checker checker = zaratan_as("26.05.5", "true");

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		int nodes = cases[i].nodes;
		struct job *jobs[] = {
			model_queued_job("bigmem", "Priority", 60, "tres-alloc=cpu=1,node=1"),
			model_queued_job(cases[i].partition, "Priority", 60,
					 text("tres-alloc=cpu=%d,node=%d NumNodes=%d NumTasks=%d",
					      nodes, nodes, nodes, nodes))};

		jobs[0]->id = "7+0";
		jobs[1]->id = cases[i].id;
		checker.facts.my_jobs = &(struct job_list){.items = jobs, .count = COUNT_OF(jobs)};

		struct check_result result = stuck_check(&checker, jobs[0]);

		assert_int_equal(result.verdict,
				 cases[i].words ? VERDICT_NEVER_STARTS : VERDICT_RUNS);
		assert_contains(check_result_words(&result), text_or(cases[i].words, ""));
	}
}

static void a_queued_job_on_whole_nodes_has_memory_for_every_cpu(void **state)
{
	static const char one_cpu[] =
		"tres-alloc=cpu=1,mem=2000M,node=1 MinMemory=2000M OverSubscribe=NO";
	struct checker plain = zaratan_as("22.05.8", "true");
	struct checker capped = zaratan_as(
		"22.05.8", "sed -i -E '/^normal[|]/s/^(([^|]*[|]){14})/\\1mem=16G/' limits.txt");

	(void)state;
	assert_int_equal(
		model_check_queued(&capped, "standard", "QOSMaxMemoryPerNode", 60, one_cpu),
		VERDICT_NEVER_STARTS);
	/* Until Slurm says so, this may as well be --mem=2000. */
	assert_int_equal(model_check_queued(&capped, "standard", "Priority", 60, one_cpu),
			 VERDICT_RUNS);
	assert_int_equal(
		model_check_queued(&plain, "standard", "Priority", 60,
				   "tres-alloc=cpu=2,mem=10G,node=1 MinMemory=5G OverSubscribe=NO"),
		VERDICT_NEVER_STARTS);
	assert_int_equal(
		model_check_queued(&plain, "standard", "Priority", 60,
				   "tres-alloc=cpu=2,mem=6G,node=1 MinMemory=3G OverSubscribe=NO"),
		VERDICT_RUNS);
}

static void near_misses_of_a_directive_are_told_from_comments(void **state)
{
	static const struct {
		const char *keyword, *lines;
		size_t ignored;
	} cases[] = {
		{"SBATCH", "# SBATCH -t 5\n#sbatch -t 5\n#SBTACH -t 5\nSBATCH -t 5\n", 4},
		{"SBATCH", "##SBATCH -t 5\n# sbatch -p gpu job.sh\n# SBATCH ------\n", 0},
		{"PBS", "# PBS -N a\n#pbs -N a\n# pbs -N a\n", 3},
		{"PBS", "##PBS -N a\n#ps -ef\n# PBS - settings\n", 0},
		{"PBS", "cat <<EOF\n# PBS -N a\nEOF\n# PBS -N b\n", 1},
		{"PBS", "echo '<<EOF' $((1 << n))\n# PBS -N a\n", 1},
	};
	struct arena arena = {0};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *keyword = cases[i].keyword, *script = cases[i].lines;
		struct lint_dialect dialect = {text_equal(keyword, "PBS") ? "qsub" : "sbatch",
					       keyword};
		struct report report = report_new(&arena);

		assert_true(lint_script(&(struct lint){&dialect, &report, .text = script,
						       .length = strlen(script),
						       .mark = text("#%s", keyword)}));
		assert_int_equal(report.result.finding_count, cases[i].ignored);
		assert_int_equal(report.result.verdict, VERDICT_RUNS);
	}
	arena_fini(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_release_takes_its_own_spellings),
		cmocka_unit_test(tres_per_task_counts_as_the_older_options),
		cmocka_unit_test(edits_keep_tres_per_task),
		cmocka_unit_test(what_is_not_modelled_is_not_firm),
		cmocka_unit_test(settings_that_are_not_modelled_ask_for_a_dry_run),
		cmocka_unit_test(user_defaults_lie_under_the_script),
		cmocka_unit_test(a_relative_qos_counts_in_percentages),
		cmocka_unit_test(a_queued_job_is_stuck_only_on_proof),
		cmocka_unit_test(the_components_of_a_queued_job_share_no_node),
		cmocka_unit_test(a_queued_job_on_whole_nodes_has_memory_for_every_cpu),
		cmocka_unit_test(near_misses_of_a_directive_are_told_from_comments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
