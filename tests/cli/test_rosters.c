/* Rosters as people export them. Their users are root, bin and daemon, which every Linux has. */
#include "tests/support/fake.h"

#define TEAMS ".config/berth/teams"
#define IMPORT "berth team --import roster.csv --since 2026-09-01"
#define WHO " --json | jq -cj '[.teams[] | [.name] + .members]'"

static const char *fake;

static int set_up(void **state)
{
	fake = fake_new();
	return 0;
}

static struct ran run_on(const char *roster, const char *command)
{
	test_write(text("%s/home/roster.csv", fake), roster);
	return fake_shell(fake, "%s", command);
}

static void each_export_gives_the_same_teams(void **state)
{
	static const char *const rosters[] = {
		"team,user\nRed 1,root\nRed 1,bin\nblue,daemon\n",
		/* Excel, with a title, a note in a cell, and rows that were once filled */
		"\xef\xbb\xbf"
		"CS 848 teams;;\r\n;;\r\nE-mail;Name;Group\r\nRoot@x.edu;\"Lee; "
		"\"\"Al\"\"\nA.\";Red 1\r\n"
		" bin@x.edu\xc2\xa0;M\xfcller;red 1\r\n;;\r\ndaemon@y.edu;;blue\r\n;;\r\n",
		/* Canvas */
		"name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_"
		"id\n"
		"Points Possible,,,,,,,\n\"Lee, A\",7,1107,root,0101,Red 1,3,\n"
		"\"Li, B\",8,1108,bin,0101,Red 1,3,\n\"Mon, D\",9,1109,daemon,0102,blue,4,",
		/* Moodle, as TSV with a Mac's line ends */
		"First name\tSurname\tID number\tEmail address\tGroups\rA\tLee\t1\troot@x.edu\tRed "
		"1\r"
		"B\tLi, Jr.\t2\tbin@x.edu\tRed 1\rD\tMon\t3\tdaemon@x.edu\tblue\r",
		/* A form's answers, a row for each team */
		"Timestamp,Team name,Member 1 e-mail,Member 2 e-mail\n9/1,Red "
		"1,root@x.edu,bin@x.edu\n"
		"9/2,blue,D Mon <daemon@x.edu>,\n",
		"# autumn\nteam, members\nRed 1, \"root, BIN root\"\n# late\nteam, "
		"members\nblue,=\"daemon\"",
	};

	for (size_t i = 0; i < COUNT_OF(rosters); i++) {
		struct ran ran = run_on(rosters[i], "set -o pipefail; " IMPORT " --dry-run" WHO);

		assert_string_equal(ran.out,
				    "[[\"Red 1\",\"root\",\"bin\"],[\"blue\",\"daemon\"]]");
		assert_int_equal(ran.status, 0);
	}
	assert_string_equal(fake_shell(fake, "ls " TEAMS).out, "");
}

static void a_spreadsheets_dates_are_the_same_day(void **state)
{
	struct ran ran =
		run_on("team;user;start\na;root;2026-09-02\nb;root;2026/9/2\nc;root;02.09.2026\n"
		       "d;root;2 September 2026\ne;root;2-Sep-2026\nf;root;Sep 2, 2026\n",
		       "TZ=UTC berth team --import roster.csv --dry-run --json | "
		       "jq -cj '[.teams[].since] | [length] + unique'");

	assert_string_equal(ran.out, "[6,1788307200]");
}

static void a_fault_has_its_row_and_cause_and_nothing_is_saved(void **state)
{
	static const char *const cases[][2] = {
		{"Title\n\nteam,email\nred,root@x.edu\n\nred,no-such-one@x.edu\n",
		 "row 6: there is no user 'no-such-one' here, for no-such-one@x.edu"},
		{"team,user\nred,root\n,bin\n", "row 3: 'bin' has no team"},
		{"name,user,team\nAl,root,red\nLi, B,bin,red\n",
		 "row 3: it has more cells than the header"},
		{"team,user\nred,root\n\"red,bin\nblue,daemon\n", "row 3: a quote is opened"},
		{"team,email\nred,bin@x.edu\nblue,bin@y.edu\n",
		 "row 3: bin@y.edu and bin@x.edu, in row 2"},
		{"team,user,budget\nred,root,10\nred,bin,20\n",
		 "row 3: budget: '20' differs from 10 SU"},
		{"team;user;budget\nred;root;9.000\n", "row 2: budget: the point in '9.000'"},
		{"team,user,end\nred,root,1/2/2027\n", "row 2: until: '1/2/2027' is not a date"},
		{"team,user,end\nred,root,1/2/27\n", "row 2: until: '1/2/27' is not a date"},
		{"team,user,end\nred,root,30.2.2027\n", "row 2: until: '2027-02-30' is not a date"},
		{"team,user\n\xc9quipe,root\n", "row 2: the name '\\xc9quipe' is not in UTF-8"},
		{"team,login,username\nred,root,bin\n",
		 "row 1: 'login' and 'username' could each be"},
		{"x\nname,team\nAl,red\n", "row 2: the header has no column of user names"},
		{"red,root\nred,bin\n", "no header row was found"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct ran ran = run_on(cases[i][0], IMPORT);

		assert_contains(ran.err, cases[i][1]);
		assert_int_equal(ran.status, 2);
	}
	assert_contains(fake_shell(fake, "printf 't\\0e\\0' | berth team --import -").err,
			"CSV UTF-8");
	assert_contains(run_on("team,user\nred,root\n", "berth team --import roster.csv").err,
			"red: add --since");
	assert_string_equal(fake_shell(fake, "ls " TEAMS).out, "");
}

static void a_second_import_changes_only_what_it_says(void **state)
{
	const char *changed = "Who,Squad\nroot,red\ndaemon,red\nno-such-one,green\n";
	const char *options = IMPORT " --user-column who --team-column squad --skip-invalid";

	assert_int_equal(run_on("team,user,budget\nred,root,10\nred,bin,\nblue,daemon,2k\n",
				IMPORT " -A climate --until 2026-12-19")
				 .status,
			 0);
	struct ran ran = run_on(changed, options);

	assert_contains(ran.out, "+daemon, -bin");
	assert_contains(ran.err, "add --yes");
	assert_string_equal(fake_shell(fake, "berth team" WHO).out,
			    "[[\"red\",\"root\",\"bin\"],[\"blue\",\"daemon\"]]");
	assert_int_equal(run_on(changed, text("%s --yes", options)).status, 0);
	assert_string_equal(fake_shell(fake, "berth team --json | jq -cj '[.teams[] | [.name, "
					     ".members, .account, .budget_su, .until > .since]]'")
				    .out,
			    "[[\"red\",[\"root\",\"daemon\"],\"climate\",10,true],"
			    "[\"blue\",[\"daemon\"],\"climate\",2000,true]]");

	assert_contains(fake_shell(fake, "berth team blue -A climat").err,
			"did you mean 'climate'");
	assert_int_equal(fake_shell(fake, "berth team blue -A climat --yes").status, 0);

	/* One file carries one team to its members. */
	assert_string_equal(fake_shell(fake_new(),
				       "berth site add %s/home/" TEAMS
				       "/harbor_blue.yaml >/dev/null; "
				       "berth team" WHO,
				       fake)
				    .out,
			    "[[\"blue\",\"daemon\"]]");
}

static void teams_that_share_a_file_all_stay_in_it(void **state)
{
	fake_shell(fake, "mkdir -p " TEAMS "; echo '{format: 1, name: harbor, teams: [{name: a, "
			 "account: x}, {name: b, account: y}, {name: c, account: z}]}' >" TEAMS
			 "/all.yaml");
	assert_int_equal(run_on("team,user\na,root\nc,bin\n", IMPORT " --yes").status, 0);
	assert_string_equal(fake_shell(fake, "berth team" WHO).out,
			    "[[\"a\",\"root\"],[\"b\"],[\"c\",\"bin\"]]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(each_export_gives_the_same_teams, set_up),
		cmocka_unit_test_setup(a_spreadsheets_dates_are_the_same_day, set_up),
		cmocka_unit_test_setup(a_fault_has_its_row_and_cause_and_nothing_is_saved, set_up),
		cmocka_unit_test_setup(a_second_import_changes_only_what_it_says, set_up),
		cmocka_unit_test_setup(teams_that_share_a_file_all_stay_in_it, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
