/* With no profile, berth finds the disks of sites whose layouts are made after their documents. */
#include "quota/probe_command.h"
#include "tests/support/test.h"

#include <unistd.h>

#define PLACES \
	"berth quota --json | jq -j '.filesystems | map(.name + \"=\" + .path) | join(\" \")'"

struct layout {
	const char *site, *groups, *made_by;
	const char *places; /* after home */
};

static const struct layout layouts[] = {
	{"NERSC", "m1234 desi",
	 "export SCRATCH=/pscratch/sd/a/ann CFS=/global/cfs/cdirs; own $SCRATCH;"
	 "shared m1234 $CFS/m1234; shared desi $CFS/desi; shared others $CFS/m9999 2775;"
	 "mkdir $CFS/m{1..300}",
	 "scratch=/pscratch/sd/a/ann project=/global/cfs/cdirs/m1234 "
	 "project-2=/global/cfs/cdirs/desi"},
	{"TACC", "G-8001",
	 "export SCRATCH=/scratch/01234/ann STOCKYARD=/work2/01234/ann;"
	 "export WORK=$STOCKYARD/frontera; own $SCRATCH $STOCKYARD $WORK",
	 "scratch=/scratch/01234/ann project=/work2/01234/ann/frontera"},
	{"Alliance", "def-smith rrg-smith",
	 "own /scratch/ann; link scratch /scratch/ann;"
	 "shared def-smith /project/6001; shared rrg-smith /project/6002; shared others "
	 "/project/6003;"
	 "ln -s 6001 /project/def-smith; link projects/def-smith /project/6001;"
	 "link projects/rrg-smith /project/6002",
	 "scratch=/home/ann/scratch project=/home/ann/projects/def-smith "
	 "project-2=/home/ann/projects/rrg-smith"},
	{"Yale", "smith pi_js1",
	 "own /vast/palmer/scratch/smith/ann /gpfs/gibbs/project/smith/ann;"
	 "shared pi_js1 /nfs/roberts/scratch/pi_js1; shared pi_js1 /nfs/roberts/project/pi_js1;"
	 "link palmer_scratch /vast/palmer/scratch/smith/ann;"
	 "link project /gpfs/gibbs/project/smith/ann; link scratch_pi_js1 "
	 "/nfs/roberts/scratch/pi_js1;"
	 "link project_pi_js1 /nfs/roberts/project/pi_js1",
	 "scratch=/home/ann/palmer_scratch scratch-2=/home/ann/scratch_pi_js1 "
	 "project=/home/ann/project project-2=/home/ann/project_pi_js1"},
	{"Princeton", "smith",
	 "mkdir -p {/scratch/gpfs,/projects}/G{1..300}; shared smith /scratch/gpfs/SMITH 2750;"
	 "own /scratch/gpfs/SMITH/ann; shared smith /projects/SMITH",
	 "scratch=/scratch/gpfs/SMITH/ann project=/projects/SMITH"},
	{"Harvard", "smith_lab",
	 "export SCRATCH=/n/netscratch; shared smith_lab $SCRATCH/smith_lab;"
	 "shared others $SCRATCH/jones_lab; shared smith_lab /n/holylabs/smith_lab",
	 "scratch=/n/netscratch/smith_lab project=/n/holylabs/smith_lab"},
	{"Zaratan", "zt-cs100 zt-lab",
	 "for p in cs100 lab; do own {/scratch/zt1,/afs/shell.umd.edu}/project/$p/user/ann;"
	 "link scratch.$p /scratch/zt1/project/$p/user/ann;"
	 "link SHELL.$p /afs/shell.umd.edu/project/$p/user/ann; done",
	 "scratch=/home/ann/scratch.cs100 scratch-2=/home/ann/scratch.lab "
	 "project=/home/ann/SHELL.cs100 project-2=/home/ann/SHELL.lab"},
};

enum { PRINCETON = 4, HARVARD, ZARATAN };

static const char *at_site(const struct layout *layout, const char *more, const char *command)
{
	test_require("jq");
	if (geteuid() != 0 || test_shell("unshare --mount true").status != 0) {
		test_skip("root, and a mount namespace");
	}
	struct ran ran = test_shell(
		"tests/support/site-layout %s '%s' %s %s", test_directory(), layout->groups,
		test_quote(text("%s\n%s", layout->made_by, more)), test_quote(command));

	if (ran.status != 0) {
		test_fail("%s: status %d: %s%s", layout->site, ran.status, ran.out, ran.err);
	}
	return ran.out;
}

static void scratch_and_project_space_are_found_at_seven_sites(void **state)
{
	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		assert_string_equal(at_site(&layouts[i], "", PLACES),
				    text("home=/home/ann %s", layouts[i].places));
	}
}

/* Over ssh a script does the search, and knows a group's directory only by the group's own name. */
static void the_script_for_ssh_finds_the_same(void **state)
{
	const char *find =
		text("set -f; echo $(sh -c %s --probe filesystem $HOME --next "
		     "'/home/ann/scratch.*' --search '/n/netscratch/$GROUP' "
		     "--next --search '/n/holylabs/$GROUP' '/home/ann/*' | grep '^path=\\|^also=')",
		     test_quote(probe_shell_script));

	assert_string_equal(at_site(&layouts[HARVARD], "", find), "path=/n/holylabs/smith_lab\n");
	assert_string_equal(at_site(&layouts[ZARATAN], "own ~/code", find),
			    "path=/home/ann/SHELL.cs100 also=/home/ann/SHELL.lab\n");
}

static void what_is_not_the_users_is_left_out(void **state)
{
	static const struct layout bare = {"a bare site", "lab",
					   "export PROJECT=thesis WORK=$HOME/work", NULL};
	const char *others =
		"own ~/{work,thesis,projects/code,my-scratchpad}; link tmp /tmp; link software "
		"/usr/bin;"
		"link gone /nowhere; link loop /home/ann/loop; install -d -m 1777 /scratch;"
		"install -d -m 777 -o bob /scratch/bob/ann; shared others /projects/theirs 2775";

	assert_string_equal(at_site(&bare, others, PLACES), "home=/home/ann");
	assert_contains(at_site(&bare, "", "berth quota"), "No scratch directory was found.");
	assert_string_equal(
		at_site(&bare, "shared lab /data/genomes; own '/big/a [1]'; link big '/big/a [1]'",
			PLACES),
		"home=/home/ann project=/data/genomes project-2=/home/ann/big");
}

static void a_real_scratch_comes_before_a_directory_of_that_name_in_home(void **state)
{
	assert_contains(at_site(&layouts[PRINCETON], "own ~/scratch", PLACES),
			" scratch=/scratch/gpfs/SMITH/ann scratch-2=/home/ann/scratch ");
}

static void a_labs_directory_comes_before_the_root_even_if_it_is_closed(void **state)
{
	assert_contains(at_site(&layouts[HARVARD], "chmod 2750 $SCRATCH/smith_lab", PLACES),
			" scratch=/n/netscratch/smith_lab ");
}

static void caches_get_a_directory_of_the_users_in_a_groups_scratch(void **state)
{
	const char *said =
		at_site(&layouts[HARVARD],
			"chmod 2750 $SCRATCH/smith_lab; shared smith_lab $SCRATCH/smith_lab/Lab",
			"mkdir -p .cache/pip && echo x >.cache/pip/wheel && berth caches --apply "
			"--move --yes >/dev/null &&"
			"readlink -f .cache/pip/wheel && " PLACES);

	assert_contains(said, "/n/netscratch/smith_lab/Lab/ann/pip_cache/wheel\n");
	assert_contains(said, " scratch=/n/netscratch/smith_lab/Lab/ann ");
}

static void at_zaratan_each_scratch_has_its_own_groups_quota(void **state)
{
	const char *tool =
		"printf '%s\\n' '#!/bin/sh' 'echo \"# Group quotas\"' 'echo zt-cs100 1 TB 4 TB "
		"25%' "
		"'echo zt-lab 2 TB 2 TB 100%' >/tools/scratch_quota; chmod +x /tools/scratch_quota";

	assert_string_equal(at_site(&layouts[ZARATAN], tool,
				    "for p in cs100 lab; do berth --site zaratan quota --json "
				    "scratch.$p | jq -r '.filesystems[].owner'; echo $?; done"),
			    "zt-cs100\n0\nzt-lab\n1\n");
}

static void at_zaratan_home_and_the_team_are_measured_where_no_tool_tells(void **state)
{
	const char *files = "top=/scratch/zt1/project/cs100/user; install -d -o bob $top/bob;"
			    "head -c 3M /dev/zero | tee $top/ann/a $top/bob/b >~/c;"
			    "printf 'format: 1\\nname: zaratan\\nteam: {name: t, members: [ann, "
			    "bob, eve]}\\n' >/tmp/zaratan.yaml;"
			    "install -D /tmp/zaratan.yaml /etc/berth/sites/zaratan.yaml";
	const char *said =
		at_site(&layouts[ZARATAN], files,
			"berth --site zaratan quota; berth --site zaratan quota --json | jq "
			"'.filesystems[0].scanned > 0'");

	assert_contains(said, "~3M of 10G");
	assert_contains(said, "6M+ of 400G");
	assert_contains(said, "No tool reports the usage of eve.");
	assert_contains(said, "true\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(scratch_and_project_space_are_found_at_seven_sites),
		cmocka_unit_test(the_script_for_ssh_finds_the_same),
		cmocka_unit_test(what_is_not_the_users_is_left_out),
		cmocka_unit_test(a_real_scratch_comes_before_a_directory_of_that_name_in_home),
		cmocka_unit_test(a_labs_directory_comes_before_the_root_even_if_it_is_closed),
		cmocka_unit_test(caches_get_a_directory_of_the_users_in_a_groups_scratch),
		cmocka_unit_test(at_zaratan_each_scratch_has_its_own_groups_quota),
		cmocka_unit_test(at_zaratan_home_and_the_team_are_measured_where_no_tool_tells),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
