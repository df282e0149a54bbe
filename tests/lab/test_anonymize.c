/* An anonymous recording of a real Slurm whose names collide with its own words. */
#include "tests/support/lab.h"

#define SECRETS \
	"bob|carol|okafor|hunter2|48211975|zoë|zoe|mallory|thesis|_0042|berth-test|127\\.0\\."

static const char *busy_lab(void)
{
	const char *lab = lab_open("awkward");

	lab_empty(lab);
	assert_int_equal(
		lab_shell(lab, "alice",
			  "mkdir -p thesis_0042 && cd thesis_0042 && go() { sbatch \"$@\" "
			  "--wrap 'sleep 600'; } && "
			  "go -J RUNNING -p alice && go -J $'a|b\\nkey=hunter2 48211975' -G 1 && "
			  "go -J gpu -A running -H --comment hunter2 && go -J zoë -A okafor2 -c 12")
			.status,
		0);
	assert_int_equal(
		lab_shell(lab, "bob", "sbatch -o /dev/null -J alice -A gpu --wrap 'sleep 600'")
			.status,
		0);
	lab_shell(lab, "root",
		  "scontrol update node=n1 comment='ask mallory' && scontrol create reservation "
		  "ReservationName=demo start=now+2days duration=60 nodes=n1 users=carol");
	lab_await(lab, "[[ $(sacct -anX -s running -o JobID | wc -l) == 3 ]]");
	return lab;
}

/* A transcript's token is random letters, which may spell a short name. */
static const char *secrets_in(const char *home, const char *recordings)
{
	return test_shell("for f in %s/%s/*; do token=$(sed -n '2s/^token //p' $f); "
			  "sed \"s/${token:-^}/ /g\" $f | "
			  "grep -aoiEH --label=$f \"" SECRETS "|\\b$(hostname -s)\\b\"; done",
			  home, recordings)
		.out;
}

static void colliding_names_are_told_apart(void **state)
{
	const char *lab = busy_lab(), *home = text("%s/home/alice", lab);

	assert_int_equal(
		lab_shell(lab, "alice",
			  "rm -rf raw copy live; berth record raw && berth record --anonymize live "
			  "&& berth --replay raw record --anonymize copy && i=0 && "
			  "for asked in -palice -pclosed -G3 -c12 --reservation=demo -t600; do "
			  "printf '#!/bin/sh\\n#SBATCH %%s\\ntrue\\n' $asked >$((++i)).job; done")
			.status,
		0);
	const char *before =
		lab_shell(lab, "root", "tests/support/figures %s/raw %s/*.job", home, home).out;

	assert_contains(before, "files.verdict runs");
	assert_contains(before, "files.verdict refused");
	assert_string_equal(
		lab_shell(lab, "root", "tests/support/figures %s/copy %s/*.job", home, home).out,
		before);
	assert_contains(secrets_in(home, "raw"), "hunter2");
	assert_string_equal(secrets_in(home, "{copy,live}"), "");
	assert_string_equal(
		lab_shell(
			lab, "alice",
			"berth --replay live jobs --all --json | jq -r '.jobs[] | .user, .account, "
			".name' | grep -oE '[[:alnum:]]{2,}' | grep -vE "
			"'^(user|account|name|70+)[0-9]+$'; "
			"berth --replay live jobs --json | jq -r '.jobs[].queue' | sort -u")
			.out,
		"alice\ngpu\n");
	/* A queue has her name too, but that is no ground for it to stay in a path. */
	assert_string_equal(test_shell("grep -rl /alice %s/{copy,live}", home).out, "");
	lab_shell(lab, "root", "scontrol delete ReservationName=demo");
	lab_empty(lab);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(colliding_names_are_told_apart)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
