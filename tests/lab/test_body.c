/* Scripts that start and then die, beside what becomes of them on Slurm; and "berth sbatch". */
#include "base/text.h"
#include "tests/support/body_cases.h"
#include "tests/support/lab.h"

#include <string.h>

#define MODULES_INIT "/usr/share/modules/init/bash"

/* Every script is submitted, whatever berth said, and its state is the oracle. */
static void what_fails_is_caught_and_what_is_stopped_fails(void **state)
{
	test_require("modulecmd");

	const char *lab = lab_open("zaratan"), *written = test_directory();
	struct body_cases cases = body_cases_write(written);
	const char *enter = ". " MODULES_INIT " && " BODY_CASES_ENTER;

	lab_empty(lab);
	test_shell("chmod -R a+rX %s", written);
	assert_int_equal(
		lab_shell(lab, "alice", "cp -r %s cases && cd cases && ./setup", written).status,
		0);

	const char *wrong = body_cases_compare(
		cases, lab_shell(lab, "alice", "%s && %s", enter, body_cases_command()).out);
	const char *ids = lab_shell(lab, "alice",
				    "%s && for job in *.job; do echo ${job%%.job} $(sbatch "
				    "--parsable $job); done",
				    enter)
				  .out;

	/* The controller has forgotten none of them yet, and needs no wait for accounting. */
	lab_await_no_jobs(lab, "");

	const char *states = lab_shell(lab, "alice", "squeue -h --me -t all -o '%%F %%T'").out;

	lab_shell(lab, "alice", "rm -r cases");
	for (struct body_case *one = cases.items; one < cases.items + cases.count; one++) {
		const char *end = body_cases_line(states, body_cases_line(ids, one->name));
		bool has_failed = !text_equal(end, "COMPLETED");

		if ((one->fails_at_once && !has_failed) || (has_failed && !*one->found) ||
		    (!one->expected && !has_failed && *one->found)) {
			wrong = text("%s%s: %s, but berth found '%s'\n", wrong, one->name, end,
				     one->found);
		}
	}
	assert_string_equal(wrong, "");
}

static void berth_sbatch_submits_as_sbatch_does(void **state)
{
	const char *lab = lab_open("zaratan");

	lab_empty(lab);

	struct ran ran = lab_shell(
		lab, "alice",
		"set -e; mkdir -p drop-in/bin; cd drop-in; ln -s $(command -v berth) bin/sbatch\n"
		"PATH=$PWD/bin:$PATH\n"
		"printf '#!/bin/sh\\n#SBATCH -p nosuch\\n./made \"$@\"\\n' >second.sh\n"
		"first=$(sbatch --parsable -H --wrap 'cp /bin/echo made')\n"
		"second=$(sbatch --parsable -p debug -o out --dependency=afterok:$first second.sh "
		"'a  b' -c)\n"
		"scontrol release $first\n"
		"printf '#!/bin/sh\\ncat out >seen; exit 7\\n' | sbatch -Q -W -d afterany:$second "
		"|| echo $?\n"
		"cat seen\n"
		"sbatch -J too-long -p debug -t 2:00:00 --wrap true || echo held $?\n"
		"sbatch -J dies --wrap ./nosuch || echo held $?\n"
		"squeue -h -t all -n too-long,dies; cd ..; rm -r drop-in");

	assert_string_equal(ran.out, "7\na  b -c\nheld 1\nheld 1\n");
	assert_contains(ran.err, "[time-limit]");
	assert_contains(ran.err, "sbatch:1: error: There is no program './nosuch'");
}

static void a_snakemake_workflow_finishes_through_berth_sbatch(void **state)
{
	test_require("snakemake");

	const char *lab = lab_open("zaratan");
	const char *snakefile = "rule total:\n"
				"    input: 'a.txt', 'b.txt'\n"
				"    output: 'total'\n"
				"    shell: 'cat {input} >{output}'\n"
				"rule part:\n"
				"    output: '{name}.txt'\n"
				"    shell: 'echo {wildcards.name} in $SLURM_JOB_NAME >{output}'\n";

	lab_empty(lab);

	struct ran ran = lab_shell(
		lab, "alice",
		"mkdir flow && cd flow && printf %%s %s >Snakefile && snakemake --jobs 2 --cluster "
		"'berth sbatch --parsable -p debug -J {rule} -c {threads} -t 5' >&2 && cat total",
		test_quote(snakefile));

	lab_shell(lab, "alice", "rm -r flow");
	lab_empty(lab);
	assert_contains(ran.err, "3 of 3 steps (100%) done");
	assert_lacks(ran.err, "warning:");
	assert_string_equal(ran.out, "a in part\nb in part\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_fails_is_caught_and_what_is_stopped_fails),
		cmocka_unit_test(berth_sbatch_submits_as_sbatch_does),
		cmocka_unit_test(a_snakemake_workflow_finishes_through_berth_sbatch),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
