/* People inside a larger account, whom Slurm does not know as teams. */
#include "tests/support/lab.h"

#include <stdlib.h>

/* In thousandths of an SU. QOS high charges double. */
static long sacct_msu(const char *lab, const char *users, const char *since)
{
	return strtol(lab_shell(lab, "alice",
				"sacct -nXP -u %s -A class -S %s -o ElapsedRaw,QOS,AllocTRES | awk "
				"-F'|' '{ sub(/.*billing=/, \"\", $3); "
				"s += $1 * $3 * ($2 == \"high\" ? 2 : 1) } END { printf \"%%.0f\", "
				"s / 3.6 }'",
				users, since)
			      .out,
		      NULL, 10);
}

static long berth_msu(const char *lab, const char *user, const char *path)
{
	return strtol(lab_shell(lab, user,
				"berth budget --fresh --json | jq '.accounts[] | select(.kind == "
				"\"team\") | %s * 1000 | round'",
				path)
			      .out,
		      NULL, 10);
}

/* Each user and account that has a job in alice's history. */
static const char *history_of(const char *lab, const char *options)
{
	return lab_shell(lab, "alice",
			 "berth history %s --json | jq -j '[.jobs[] | .user + \" \" + .account] | "
			 "unique | join(\",\")'",
			 options)
		.out;
}

static void a_team_totals_what_sacct_gives(void **state)
{
	const char *lab = lab_open("zaratan");
	const char *job = "sbatch -o /dev/null -t 5 --wrap 'sleep 2'", *since = "2020-01-01";

	*state = (void *)lab;
	lab_empty(lab);
	assert_int_equal(
		lab_shell(lab, "root",
			  "sacctmgr -i add account class QOS=normal,high DefaultQOS=normal && "
			  "sacctmgr -i add user alice,bob,carol Account=class")
			.status,
		0);
	lab_await(lab, "scontrol show assoc_mgr users=carol flags=assoc | grep -q Account=class");
	lab_shell(lab, "alice",
		  "%s -A class -c 90; %s -A class -p gpu --gres gpu:h100:1; %s -A team1 -c 70", job,
		  job, job);
	lab_shell(lab, "bob", "%s -A class -c 30 -q high", job);
	lab_shell(lab, "carol", "%s -A class -c 120", job);
	lab_await(lab, "test $(sacct -nXa -A class -S %s -E now -s CD --name=wrap | wc -l) = 4",
		  since);
	lab_await_no_jobs(lab, "");

	assert_int_equal(
		lab_shell(lab, "alice", "berth team red -m alice,bob -A class --since %s", since)
			.status,
		0);
	long total = sacct_msu(lab, "alice,bob", since), bobs = sacct_msu(lab, "bob", since);

	assert_true(bobs > 0 && total > bobs && sacct_msu(lab, "carol", since) > 0);
	assert_in_range(berth_msu(lab, "alice", ".spent_su"), total - 2, total + 2);
	assert_in_range(berth_msu(lab, "alice", "(.members[] | select(.user == \"bob\").spent_su)"),
			bobs - 1, bobs + 1);
	assert_int_equal(berth_msu(lab, "alice", ".limit_su"), 9000000); /* Zaratan's figure */

	/* One file shares it. Its figure is advice: it warns, and holds nothing back. */
	lab_shell(lab, "alice", "berth team --budget 10");
	lab_shell(lab, "root",
		  "install -o bob %s/home/alice/.config/berth/teams/zaratan.yaml "
		  "%s/home/bob/red.yaml",
		  lab, lab);
	assert_int_equal(lab_shell(lab, "bob", "berth site add red.yaml").status, 0);
	assert_in_range(berth_msu(lab, "bob", ".left_su"), 10000 - total - 2, 10000 - total + 2);
	struct ran ran = lab_shell(lab, "bob", "berth new -A class -c 20 -t 1h -- true");

	assert_int_equal(ran.status, 0);
	assert_contains(ran.err, "warning");
	assert_contains(ran.err, "red");

	/* Beside red: a team of users in any account, and one of a whole account. */
	lab_shell(lab, "alice",
		  "berth team blue -m carol --since %s; berth team all -A class --since %s", since,
		  since);
	assert_in_range(berth_msu(lab, "alice", "select(.name == \"red\").spent_su"), total - 2,
			total + 2);
	total = sacct_msu(lab, "alice,bob,carol", since);
	assert_in_range(berth_msu(lab, "alice", "select(.name == \"all\").spent_su"), total - 3,
			total + 3);
	assert_string_equal(history_of(lab, "--team-name red"), "alice class,bob class");
	assert_string_equal(history_of(lab, "--team"), "alice class,bob class,carol class");
	lab_shell(lab, "alice", "berth team red --remove; berth team all --remove");
	assert_contains(history_of(lab, "--team"), "carol class");
	assert_lacks(history_of(lab, "--team"), "alice");
}

static int forget_the_team(void **state)
{
	const char *lab = *state;

	if (lab) {
		lab_shell(lab, "root",
			  "rm -rf %s/home/*/.config/berth/teams; sacctmgr -i delete account class",
			  lab);
		lab_empty(lab);
	}
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_team_totals_what_sacct_gives, forget_the_team),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
