/* The limits that the manual states: large real input passes, and more is refused by name. */
#include "tests/support/test.h"

#include <string.h>

#define SLURM "--demo check input"
#define PBS "--site pbs.yaml --offline check input"
#define CONDOR "--replay $TOP/tests/fixtures/condor/pool check input"
#define PROFILE "--site ./input --offline queues"

/* MAKE is a command of bash that prints the input. "repeat N TEXT" has no line ends. */
static void assert_says(const char *make, const char *arguments, const char *said)
{
	struct ran ran = test_shell("TOP=$PWD; cd %s; export HOME=$PWD BERTH_CACHE_DIR=$PWD/cache; "
				    "repeat() { yes -- \"$2\" | head -n $1 | tr -d '\\n'; }; "
				    "printf 'format: 1\\nname: p\\nscheduler: pbs\\n' >pbs.yaml; "
				    "{ %s; } >input; berth %s 2>&1",
				    test_directory(), make, arguments);

	assert_in_range(ran.status, 0, 3);
	if (!strstr(ran.out, said)) {
		test_fail("%s\nled to: %.600s", make, ran.out);
	}
}

static const char *script(const char *directives)
{
	return text("echo '#!/bin/sh'; %s; echo; echo true", directives);
}

static void scripts_have_a_size_and_so_many_directives(void **state)
{
	assert_says(script("repeat 15000 \"# $(repeat 1000 x)\""), SLURM, "Would run");
	assert_says("head -c 17M /dev/zero", SLURM, "larger than 16M");
	assert_says(":", "--demo check /dev/zero", "larger than 16M");
	assert_says(script("yes '#SBATCH -t 5' | head -n 2000"), SLURM, "Would run");
	assert_says(script("yes '#SBATCH --wrong' | head -n 20000"), SLURM, "at most 2000 lines");
	assert_says(script("repeat 1 '#SBATCH'; repeat 100000 ' --wrong'"), SLURM, "or 256K");
	assert_says(script("yes '#PBS -N a' | head -n 20000"), PBS, "at most 2000 options");
}

static void ranges_are_counted_and_never_listed(void **state)
{
	assert_says(script("echo '#SBATCH -a 0-99999999999'"), SLURM, "MaxArraySize");
	assert_says(script("repeat 1 '#SBATCH -a 1'; repeat 30000 ,0-65000"), SLURM,
		    "MaxArraySize");
	assert_says(script("echo '#SBATCH -w n[1-999999999][1-999999999]'"), SLURM,
		    "a node that this cluster does not have");
	assert_says(script("repeat 1 '#PBS -l select=1'; repeat 5000 +1"), PBS, "qsub refuses");
	assert_says("printf 'format: 1\\nname: a\\nnodes: [{names: \"n[1-20000]\", cores: 8}]'",
		    "--site ./input --offline nodes", "n20000");
	assert_says("printf 'format: 1\\nname: a\\nnodes: [{names: \"n[1-9999][1-9999]\"}]'",
		    PROFILE, "at most 200,000 nodes");
}

static void yaml_has_a_size_a_depth_and_an_expansion(void **state)
{
	assert_says("repeat 110000 '# 34567890'", PROFILE, "larger than 1M");
	assert_says("repeat 1 'name: '; repeat 500000 [", PROFILE,
		    "input:1: nested more than 32 deep");
	assert_says("echo 'a0: &a0 x'; for i in {1..12}; do "
		    "echo \"a$i: &a$i [$(repeat 10 \"*a$((i - 1)),\")]\"; done",
		    PROFILE, "with its aliases written out, it is larger than 4M");
}

static void submit_files_and_their_expressions_are_bounded(void **state)
{
	static const char head[] = "printf 'executable = /bin/sh\\n'";

	assert_says(
		text("%s; repeat 1 requirements=; repeat 20000 '('; printf '1\\nqueue\\n'", head),
		CONDOR, "nested too deeply");
	assert_says(text("%s; echo a0=xx; for i in {1..60}; do echo \"a$i=\\$(a$((i - "
			 "1)))\\$(a$((i - 1)))\"; "
			 "done; printf 'arguments=$(a60)\\nqueue\\n'",
			 head),
		    CONDOR, "more than 1 MiB");
	assert_says(text("%s; echo queue 2000000000", head), CONDOR, "MAX_JOBS_PER_SUBMISSION");
}

static void a_record_has_a_size(void **state)
{
	assert_says("cp -r $TOP/data/demo copy; { sed 6q $TOP/data/demo/nodes.txt; repeat 17000 "
		    "$(repeat 1000 x); tail -n 4 $TOP/data/demo/nodes.txt; } >copy/nodes.txt",
		    "--replay copy nodes", "printed too much");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scripts_have_a_size_and_so_many_directives),
		cmocka_unit_test(ranges_are_counted_and_never_listed),
		cmocka_unit_test(yaml_has_a_size_a_depth_and_an_expansion),
		cmocka_unit_test(submit_files_and_their_expressions_are_bounded),
		cmocka_unit_test(a_record_has_a_size),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
