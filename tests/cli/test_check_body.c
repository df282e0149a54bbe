/* What the commands of a script would do, and command lines as they are typed, on a stand-in. */
#include "tests/support/body_cases.h"
#include "tests/support/fake.h"

#include <string.h>
#include <unistd.h>

#define FINDINGS \
	" | jq -r '.files[0] | .findings[] | select(.severity != \"note\") | " \
	"\"\\(.rule):\\(.line)\"'"

static const char *fake_with(const char *script)
{
	const char *fake = fake_new();

	test_write(text("%s/home/job.sh", fake), script);
	return fake;
}

static void each_case_gets_its_findings(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "mkdir cases");

	struct body_cases cases = body_cases_write(text("%s/home/cases", fake));

	/* Root may write anywhere. */
	for (size_t i = 0; i < cases.count; i++) {
		if (strcmp(cases.items[i].name, "readonly-log") == 0 && geteuid() == 0) {
			cases.items[i].expected = "";
		}
	}
	assert_string_equal(
		body_cases_compare(cases, fake_shell(fake, BODY_CASES_ENTER " && ./setup && %s",
						     body_cases_command())
						  .out),
		"");
}

static void a_job_that_would_fail_is_sent_only_by_force(void **state)
{
	const char *fake = fake_with("#!/bin/bash\npython3 trian.py\n");
	struct ran ran = fake_shell(fake, "touch train.py; berth submit job.sh");

	assert_int_equal(ran.status, 1);
	assert_contains(ran.err, "job.sh:2: error: There is no script 'trian.py'");
	assert_contains(ran.err, "If you meant 'train.py'");
	assert_contains(ran.err, "Would start, then fail");
	assert_int_equal(fake_shell(fake, "berth new --submit -- python3 trian.py").status, 1);
	assert_int_equal(fake_calls(fake, "sbatch"), 0);
	assert_string_equal(fake_shell(fake, "berth submit --force --parsable job.sh").out,
			    "4107\n");
}

static void what_another_job_or_node_may_have_stops_nothing(void **state)
{
	const char *fake = fake_with("#!/bin/bash\n./solver\n");
	struct ran ran = fake_shell(
		fake,
		"check() { berth check --json \"$@\" | jq -j '.files[0] | .fails_at_once, \" \", "
		"([.findings[] | select(.rule == \"missing-program\")] | length), \"\\n\"'; }\n"
		"check job.sh\n"
		"check -- sbatch --hold job.sh\n"
		"check -- sbatch --wrap /opt/only-on-nodes/solver\n"
		"ln -s /no-such-local-disk local; check -- sbatch --wrap local/solver\n"
		"check -- sbatch -d singleton job.sh\n"
		"check -- sbatch --wrap /dev/shm/solver\n"
		"check --demo job.sh");

	assert_string_equal(ran.out,
			    "true 1\nfalse 1\nfalse 1\nfalse 1\nfalse 0\nfalse 0\nfalse 0\n");
}

static void unusual_scripts_that_work_are_not_stopped(void **state)
{
	static const char *const scripts[] = {
		"[ -f next.sh ] || exit 0\nbash next.sh",
		"[[ -s extra ]] && { cat; } <extra",
		"grep -q more /dev/null || exit 0\nnotes (old)",
		"until ls late.sh; do sleep 60; done\nbash late.sh",
		"for i in 1 2; do echo $i >in$i.txt; done\ncat <in1.txt",
		"n=$(ls | tee files | wc -l)\ncat <files",
		"n=$(ls >files)\ncat <files",
		"set -e\nlog() { echo \"$@\"; } >>logs/all\nmkdir logs\nlog started",
		"cd link\ncd ..\nbash step1.sh",
		"name=\n: \"${name:=step1}\"\nbash $name.sh",
		"#SBATCH --export=ALL,HOME=/elsewhere\nbash $HOME/there.sh",
		"i=0\necho $((i += 1))\nbash step$i.sh",
		"declare -i i\ni=0+1\nbash step$i.sh",
		"apptainer run --nv \"$image\" new.img",
		"#SBATCH -n 1\nunset ${!SLURM_@}\nsrun -n 8 true",
		"#SBATCH -n 1\nSLURM_JOB_ID=$(cat other) srun -n 8 true",
		"export SRUN_CONTAINER=/images/bundle\nsrun ./inside",
		"#SBATCH -p gpu --gres=gpu:a100:1,gpu:h100:1\nsrun --gres=gpu:2 true",
		"\"exec\" true \"$0\"\ndef main():",
		"''''exec true \"$0\" #'''\nprint(1)",
	};
	const char *fake = fake_new();

	for (size_t i = 0; i < COUNT_OF(scripts); i++) {
		test_write(text("%s/home/%zu.job", fake, i), text("#!/bin/bash\n%s\n", scripts[i]));
	}
	assert_string_equal(fake_shell(fake,
				       "touch step1.sh; mkdir -p far/away; ln -s far/away link\n"
				       "berth check --json *.job | jq -c '[.files[] | "
				       "select(.fails_at_once != false) | .path]'")
				    .out,
			    "[]\n");
}

static void the_directory_that_slurm_makes_for_the_log_can_be_used(void **state)
{
	const char *fake = fake_with("#!/bin/bash\n#SBATCH -o logs/%j.out\ndate >logs/started\n");
	struct ran ran =
		fake_shell(fake, "sed -i '/^SLURM_VERSION/s/=.*/= 24.05.4/' ../demo/settings.txt\n"
				 "berth check --json job.sh | jq '.files[0].fails_at_once'");

	assert_string_equal(ran.out, "false\n");
}

static void nothing_of_a_script_is_run(void **state)
{
	const char *fake = fake_with("#!./bash\ntouch ran; x=$(touch ran) `touch ran`\nif\n");
	struct ran ran = fake_shell(fake, "printf '#!/bin/sh\\ntouch ran\\n' >bash; chmod +x bash\n"
					  "berth check --json job.sh >out\n"
					  "[ ! -e ran ] && cat out" FINDINGS);

	assert_string_equal(ran.out, "shell-syntax:3\n");
}

static void a_warning_exits_1_only_when_strict(void **state)
{
	const char *fake = fake_with("#!/bin/bash\n#SBATCH --mem=16\ntrue\n");

	assert_int_equal(fake_shell(fake, "berth check job.sh").status, 0);
	assert_int_equal(fake_shell(fake, "berth check --strict job.sh").status, 1);
	assert_int_equal(fake_shell(fake, "berth check --strict -- sbatch --mem 16G job.sh").status,
			 0);
}

static void the_blank_after_a_backslash_can_be_fixed(void **state)
{
	const char *fake = fake_with("#!/bin/bash\necho a \\  \n  --flag b\n");

	assert_int_equal(fake_shell(fake, "berth check --write --choose 1 job.sh").status, 0);
	assert_string_equal(fake_shell(fake, "bash job.sh").out, "a --flag b\n");
}

static void a_command_line_overrides_the_script_and_the_environment(void **state)
{
	const char *fake =
		fake_with("#!/bin/bash\n#SBATCH -p debug\n#SBATCH --mem-per-cpu=1G\n./nosuch\n");
	struct ran ran = fake_shell(
		fake, "SBATCH_TIMELIMIT=5 SBATCH_ACCOUNT=nosuch berth check --json -- "
		      "sbatch -Hp standard --mem 2G -t90 --accou course job.sh -p gpu "
		      "| jq -c '.files[0] | [.queue, .account, .time_limit_s, "
		      "(.findings[] | select(.rule | test(\"missing|over|rep|conf\")) | .line)]'");

	assert_contains(ran.out, "[\"standard\",\"course\",5400,");
	assert_contains(ran.out, ",4");
	assert_string_equal(
		fake_shell(fake, "berth check --json -- sbatch -t 2:00:00 -H job.sh" FINDINGS).out,
		"time-limit:null\nmissing-program:4\n");
}

static void interactive_commands_are_checked_as_typed(void **state)
{
	const char *fake = fake_new();
	struct ran ran = fake_shell(
		fake, "berth check -- srun -lp gpu -G h100:1 --mpi pmix -t 60 --pty bash -i");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.out, "Partition gpu");
	assert_contains(ran.out, "144 SU");
	assert_int_equal(fake_shell(fake, "berth check -- salloc --no-shell -p debug -N 2").status,
			 1);
	assert_contains(fake_shell(fake, "SALLOC_PARTITION=debug berth check -- salloc").out,
			"Partition debug");
	assert_contains(fake_shell(fake, "berth check -- srun ./nosuch").out,
			"Would start, then fail");
	assert_int_equal(fake_shell(fake, "berth check -- srun -n 1 a : -n 2 b").status, 3);
	assert_contains(fake_shell(fake, "berth check -- qsub job.pbs").err,
			"not a command of Slurm");
	assert_int_equal(fake_calls(fake, "srun") + fake_calls(fake, "salloc"), 0);
}

static const char *fake_with_plain_sbatch(void)
{
	const char *fake = fake_with("#!/bin/bash\n#SBATCH --mem=16\ntrue\n");

	fake_instead(fake, "sbatch", "printf '[%s]' \"$@\"; cat; echo said >&2; exit 9");
	return fake;
}

static void berth_sbatch_passes_everything_through(void **state)
{
	const char *fake = fake_with_plain_sbatch();
	struct ran ran =
		fake_shell(fake, "berth sbatch -J 'a b' --parsable job.sh --json '' </dev/null");

	assert_int_equal(ran.status, 9);
	assert_string_equal(ran.out, "[-J][a b][--parsable][job.sh][--json][]");
	assert_contains(ran.err, "job.sh:2: warning:");
	assert_string_equal(
		fake_shell(fake, "berth sbatch --parsable job.sh </dev/null 2>&1 | cat").out,
		"[--parsable][job.sh]said\n");
	ran = fake_shell(fake, "printf '#!/bin/sh\\necho hi' | berth sbatch -t 5");
	assert_string_equal(ran.out, "[-t][5]#!/bin/sh\necho hi");
	assert_string_equal(ran.err, "said\n");
	assert_string_equal(fake_shell(fake, "echo data | berth sbatch --wrap=true").out,
			    "[--wrap=true]data\n");
	fake_instead(fake, "sbatch", "cat \"$1\"");
	assert_string_equal(fake_shell(fake, "berth sbatch <(echo piped)").out, "piped\n");
	assert_int_equal(fake_calls(fake, "dry-run"), 0);
}

static void berth_sbatch_holds_back_only_what_is_certain(void **state)
{
	const char *fake = fake_with_plain_sbatch();
	struct ran ran = fake_shell(fake, "berth sbatch -p debug -t 1:00:00 job.sh </dev/null");

	assert_int_equal(ran.status, 1);
	assert_string_equal(ran.out, "");
	assert_contains(ran.err, "BERTH_FORCE=1");
	assert_int_equal(fake_shell(fake, "printf '#!/bin/bash\\nfi\\n' | berth sbatch").status, 1);
	assert_int_equal(fake_calls(fake, "sbatch"), 0);
	assert_string_equal(
		fake_shell(
			fake,
			"exec </dev/null; send() { berth sbatch \"$@\" >/dev/null; echo $?; }\n"
			"BERTH_FORCE=1 send -p debug -t 1:00:00 job.sh\n"
			"send -n 1 : -p nosuch job.sh\n"
			"send nosuch.sh\n"
			"send -M elsewhere -p theirs --wrap ./theirs\n"
			"mkdir -p .config/berth; echo '{' >.config/berth/config.yaml; send job.sh")
			.out,
		"9\n9\n9\n9\n9\n");
	fake_instead(fake, "scontrol", "echo 'Unable to contact slurm controller' >&2; exit 1");
	assert_int_equal(fake_shell(fake, "rm -r .config ../cache; berth sbatch -p debug -t "
					  "1:00:00 job.sh </dev/null")
				 .status,
			 9);
}

static void a_check_that_dies_spoils_no_job_id(void **state)
{
	const char *fake = fake_with_plain_sbatch();

	fake_instead(fake, "scontrol", "kill -KILL $PPID");
	assert_contains(fake_shell(fake, "berth sbatch job.sh </dev/null").err, "sent unchecked");
	assert_string_equal(
		fake_shell(fake,
			   "rm -rf ../cache; berth sbatch --parsable job.sh </dev/null 2>&1 | cat")
			.out,
		"[--parsable][job.sh]said\n");
}

static void berth_can_be_named_sbatch_in_any_way(void **state)
{
	static const char *const ways[] = {
		"ln -s $(command -v berth) own/sbatch",
		"printf '#!/bin/sh\\nexec berth sbatch \"$@\"\\n' >own/sbatch",
		"printf '#!/bin/sh\\nb=berth; $b sbatch \"$@\"\\n' >own/sbatch",
	};

	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		const char *fake = fake_with("#!/bin/bash\n./nosuch\n");
		struct ran ran =
			fake_shell(fake,
				   "mkdir own; %s; [ -L own/sbatch ] || chmod +x own/sbatch\n"
				   "PATH=$PWD/own:$PWD/own:$PATH\n"
				   "sbatch --parsable job.sh; echo $?\n"
				   "berth submit --force --parsable job.sh\n"
				   "touch nosuch; chmod +x nosuch; sbatch --parsable job.sh",
				   ways[i]);

		assert_string_equal(ran.out, "1\n4107\n4107\n");
		assert_int_equal(fake_calls(fake, "sbatch"), 2);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_case_gets_its_findings),
		cmocka_unit_test(a_job_that_would_fail_is_sent_only_by_force),
		cmocka_unit_test(what_another_job_or_node_may_have_stops_nothing),
		cmocka_unit_test(unusual_scripts_that_work_are_not_stopped),
		cmocka_unit_test(the_directory_that_slurm_makes_for_the_log_can_be_used),
		cmocka_unit_test(nothing_of_a_script_is_run),
		cmocka_unit_test(a_warning_exits_1_only_when_strict),
		cmocka_unit_test(the_blank_after_a_backslash_can_be_fixed),
		cmocka_unit_test(a_command_line_overrides_the_script_and_the_environment),
		cmocka_unit_test(interactive_commands_are_checked_as_typed),
		cmocka_unit_test(berth_sbatch_passes_everything_through),
		cmocka_unit_test(berth_sbatch_holds_back_only_what_is_certain),
		cmocka_unit_test(a_check_that_dies_spoils_no_job_id),
		cmocka_unit_test(berth_can_be_named_sbatch_in_any_way),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
