/* A real slurmrestd and a real sshd, beside what berth says on the cluster itself. */
#include "base/file.h"
#include "tests/support/lab.h"
#include "tests/support/screen.h"

#include <stdlib.h>

/* What does not change from one second to the next. */
#define WITHOUT_DEFAULT " --json | jq '.queues | map(del(.default)) | sort_by(.name)'"
#define STEADY \
	" --fresh --json | jq -S 'del(.sources, .jobs[]?.elapsed_s, .jobs[]?.start_time, " \
	".jobs[]?.reason_text)'"
#define SCRIPTS \
	"i=0; for options in '-t 10' '-p debug -t 60' '-t 5-0' '-p gpu --gres=gpu:h100:9' " \
	"'-p gpu --gres=gpu:h100:4 -c4 --mem=8G -t 2-0' '-A team2' '-q high -t 2-0'; do " \
	"printf '#!/bin/bash\\n#SBATCH %s\\ntrue\\n' \"$options\" >case$((++i)).sh; done; "
#define VERDICTS " check case?.sh --json | jq -c '.files[] | [.verdict, .cost_su]'"

/* Its jobs stay as they are: one runs, and the rest are held. */
static const char *open_lab(void **state)
{
	const char *lab = lab_open("zaratan");

	*state = (void *)lab;
	lab_empty(lab);
	assert_int_equal(
		lab_shell(lab, "alice",
			  "s() { sbatch -o /dev/null --wrap 'sleep 3600' \"$@\"; }; "
			  "s -J steady -p gpu --gres=gpu:a100:1 -t 60 && s -H -a 1-9%%2 && "
			  "s -H -J $'it\\'s \"a\"\\n|name'")
			.status,
		0);
	lab_await(lab, "squeue -h -t running -o %%i | grep -q .");
	return lab;
}

static const char *open_ssh(void **state)
{
	const char *lab = open_lab(state);

	if (!file_exists("/usr/sbin/sshd")) {
		test_skip("sshd");
	}
	assert_int_equal(test_shell("tests/lab/ssh-lab up %s/ssh %s", lab, lab).status, 0);
	return lab;
}

static int tidy(void **state)
{
	const char *lab = *state;

	if (lab) {
		test_shell("tests/lab/ssh-lab down %s/ssh; rm -rf %s/ssh %s/home/*/.config", lab,
			   lab, lab);
		lab_empty(lab);
	}
	return 0;
}

/* Bob's machine has no scheduler that works, and only the lab's ssh configuration. */
static const char *from_laptop(const char *lab, const char *command)
{
	return lab_command(lab, "bob",
			   text("unset SLURM_CONF; PATH=%s/ssh/bin:$PATH; %s", lab, command));
}

static struct ran by_rest(const char *lab, const char *command)
{
	const char *url =
		test_shell("eval \"$(tests/lab/slurm-lab env %s)\"; printf %%s $SLURMRESTD_URL",
			   lab)
			.out;

	return lab_shell(lab, "alice", "export $(scontrol token) URL=%s; %s", url, command);
}

static const char *here(const char *lab, const char *command)
{
	return lab_shell(lab, "alice", "%s", command).out;
}

static void rest_shows_what_the_commands_do(void **state)
{
	static const char *const questions[] = {"jobs", "jobs --all", "nodes"};
	const char *lab = open_lab(state);

	assert_contains(here(lab, "berth jobs" STEADY), "_[1-9%2]");
	for (size_t i = 0; i < COUNT_OF(questions); i++) {
		assert_string_equal(
			by_rest(lab, text("berth --rest $URL %s" STEADY, questions[i])).out,
			here(lab, text("berth %s" STEADY, questions[i])));
	}
	/* After v0.0.38, and before v0.0.45, the server does not report which is the default. */
	assert_string_equal(by_rest(lab, "berth --rest $URL queues" WITHOUT_DEFAULT).out,
			    here(lab, "berth queues" WITHOUT_DEFAULT));
	assert_string_not_equal(by_rest(lab, "berth --rest $URL queues --json | jq '.queues[] | "
					     "select(.name == \"standard\") | .default'")
					.out,
				"false\n");
	assert_string_equal(
		by_rest(lab, "berth --rest $URL limits --json | jq -c '[.limits[] | del(.in_use)] "
			     "| sort'")
			.out,
		here(lab, "berth limits --json | jq -c '[.limits[] | del(.in_use)] | sort'"));
	if (by_rest(lab, "sinfo -V | awk '{ exit $2 + 0 < 26.05 }'").status == 0) {
		assert_string_equal(by_rest(lab, SCRIPTS "berth --rest $URL" VERDICTS).out,
				    here(lab, SCRIPTS "berth" VERDICTS));
		assert_string_equal(by_rest(lab, "berth --rest $URL queues").out,
				    here(lab, "berth queues"));
	} else {
		assert_string_equal(
			by_rest(lab, SCRIPTS "berth --rest $URL" VERDICTS " | uniq -c | xargs").out,
			"3 [unknown,null] 1 [refused,null] 3 [unknown,null]\n");
	}
	assert_contains(by_rest(lab, "export $(scontrol token lifespan=1); "
				     "while berth --rest $URL jobs --fresh; do sleep 0.2; done; "
				     "berth --rest $URL jobs --fresh")
				.err,
			"the token in SLURM_JWT expired");
}

static void rest_submits_and_cancels(void **state)
{
	const char *lab = open_lab(state);
	struct ran ran = by_rest(
		lab, "printf '%s\\n' '#!/bin/bash' '#SBATCH -p gpu --gres=gpu:a100:2 -c3 "
		     "--mem=5G -t 1:30:00' "
		     "'#SBATCH -o rest.out' 'echo \"$USER\"; env; echo end; sleep 600' >rest.sh; "
		     "berth --rest $URL submit rest.sh --json | jq -r .job_id");
	int job = atoi(ran.out);

	lab_await(lab, "grep -qx end %s/home/alice/rest.out", lab);
	assert_string_equal(
		lab_shell(lab, "root",
			  "squeue -h -j %d -o '%%j %%u %%P %%C %%m %%l %%b' | tr / :", job)
			.out,
		"rest.sh alice gpu 3 5G 1:30:00 gres:gpu:a100:2\n");
	assert_contains(here(lab, "cat rest.out"), "alice\n");
	assert_lacks(here(lab, "cat rest.out"), "SLURM_JWT");
	ran = by_rest(lab,
		      text("berth --rest $URL cancel --yes %d $(squeue -h -o %%i | grep _)", job));
	assert_int_equal(ran.status, 0);
	lab_await(lab, "[[ $(squeue -h -o %%i | wc -l) == 2 ]]");
}

static void ssh_shows_and_checks_as_the_login_node_does(void **state)
{
	static const char *const questions[] = {
		"jobs --all" STEADY, "nodes" STEADY, VERDICTS,
		"quota --json | jq '.filesystems[] | .path, .hard_bytes'"};
	const char *lab = open_ssh(state);

	assert_contains(here(lab, SCRIPTS "berth" VERDICTS), "never-starts");
	for (size_t i = 0; i < COUNT_OF(questions); i++) {
		const char *expected = here(lab, text("berth %s", questions[i]));
		struct ran ran = test_shell(
			"%s",
			from_laptop(lab,
				    text("%s berth --ssh lab %s; berth --ssh csh -M zaratan %s",
					 SCRIPTS, questions[i], questions[i])));

		assert_string_equal(ran.out, text("%s%s", expected, expected));
	}
	struct ran ran = test_shell("%s", from_laptop(lab, "berth --ssh lab -M zaratan doctor"));

	assert_int_equal(ran.status, 0);
	assert_lacks(ran.out, "could not be read");
	assert_string_equal(test_shell("grep -c Accepted %s/ssh/log", lab).out, "2\n");
}

static void ssh_submits_a_local_script(void **state)
{
	const char *lab = open_ssh(state);
	struct ran ran = test_shell(
		"%s",
		from_laptop(
			lab,
			"printf '#!/bin/bash\\n#SBATCH -o ssh.out\\necho \"$SLURM_JOB_NAME $1.\"' "
			">far.sh; berth --ssh csh submit far.sh -- $'it\\'s\\n$HOME !\\\\'"));

	assert_contains(ran.out, "Submitted job");
	lab_await(lab, "grep -q 'HOME.*[.]' %s/home/alice/ssh.out", lab);
	assert_string_equal(here(lab, "cat ssh.out"), "far.sh it's\n$HOME !\\.\n");

	struct screen *screen = screen_start(
		80, 24,
		from_laptop(lab, "exec berth --ssh lab new --template shell --time 5m --submit"));

	screen_play(screen, "see alice@\ntype echo job-$((6 * 7)) $USER $SLURM_JOB_PARTITION; "
			    "exit\nkeys Enter\n"
			    "see job-42 alice standard");
	assert_int_equal(screen_finish(screen), 0);
}

static void the_dashboard_asks_once_and_switches(void **state)
{
	const char *lab = open_ssh(state);
	struct ran ran = test_shell("%s", from_laptop(lab, "berth --ssh locked jobs"));

	assert_int_equal(ran.status, 3);
	assert_contains(ran.err, "cannot log in to locked");

	struct screen *screen = screen_start(
		100, 30,
		from_laptop(
			lab,
			"mkdir -p .config/berth; echo '{format: 1, clusters: [{name: guarded, ssh: "
			"locked}, {name: open, ssh: csh}]}' >.config/berth/config.yaml; "
			"exec berth -M guarded"));

	screen_play(screen, "see Enter passphrase\ntype second factor\nkeys Enter\nsee steady\n"
			    "see alice  via ssh locked\nkeys 3\nsee bigmem\nkeys c\nsee guarded\n"
			    "keys Down Enter\nsee via ssh csh\nsee steady\nkeys c\nsee guarded\n"
			    "keys Up Enter\nsee via ssh locked\nsee steady");
	screen_quit(screen);
	assert_string_equal(test_shell("grep -c Accepted %s/ssh/log", lab).out, "2\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(rest_shows_what_the_commands_do, tidy),
		cmocka_unit_test_teardown(rest_submits_and_cancels, tidy),
		cmocka_unit_test_teardown(ssh_shows_and_checks_as_the_login_node_does, tidy),
		cmocka_unit_test_teardown(ssh_submits_a_local_script, tidy),
		cmocka_unit_test_teardown(the_dashboard_asks_once_and_switches, tidy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
