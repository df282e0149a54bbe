/* Several teams, and team files as people hand them on. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"

#define TEAMS ".config/berth/teams"

/* As a member would who was sent its file; the users need not exist on this machine. */
static void add_team(const char *fake, const char *fields)
{
	assert_int_equal(
		fake_shell(fake,
			   "echo \"{format: 1, name: harbor, team: {%s}}\" | berth site add -",
			   fields)
			.status,
		0);
}

static const char *ask(const char *fake, const char *command, const char *filter)
{
	return fake_shell(fake, "berth %s --json | jq -cj %s", command, test_quote(filter)).out;
}

static void a_second_team_is_added_and_inherits_nothing(void **state)
{
	const char *fake = fake_new();
	const char *all = "[.teams[] | [.name, .account, .members, .since, .budget_su]]";

	fake_shell(fake, "export TZ=UTC; berth team red -m root -A climate --since 2026-09-01 "
			 "--budget 10; berth team class -A course; berth team -A climate");
	assert_string_equal(ask(fake, "team --all", all),
			    "[[\"red\",\"climate\",[\"root\"],1788220800,10],"
			    "[\"class\",\"course\",[],null,null],"
			    "[\"climate\",\"climate\",[],null,null]]");
	assert_int_equal(fake_shell(fake, "berth team blue --budget 5").status, 2);
	assert_contains(fake_shell(fake, "berth team --budget 5").err, "say which team");
	assert_contains(fake_shell(fake, "berth team --remove").err, "say which team");
	fake_shell(fake, "berth team RED --budget 20; berth team climate --remove");
	assert_string_equal(ask(fake, "team", all),
			    "[[\"red\",\"climate\",[\"root\"],1788220800,20],"
			    "[\"class\",\"course\",[],null,null]]");
	assert_string_equal(ask(fake, "team class", ".team.account"), "course");
	assert_string_equal(ask(fake, "team --all --remove", "[.team, .teams]"), "[null,[]]");
	assert_string_equal(fake_shell(fake, "ls " TEAMS).out, "");
}

static void names_that_differ_only_in_signs_keep_their_own_files(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "for name in a/b 'a b' a.b ../a; do berth team \"$name\" -A course; done");
	assert_string_equal(ask(fake, "team", "[.teams[].name] | sort"),
			    "[\"../a\",\"a b\",\"a.b\",\"a/b\"]");
	assert_string_equal(fake_shell(fake, "ls " TEAMS " | wc -l").out, "4\n");
}

static void each_team_has_its_own_sum(void **state)
{
	static const char *const teams[] = {
		"name: early, members: [bob], since: 2026-01-01, budget: 5000",
		"name: late, members: [bob], since: 2026-12-20, budget: 400",
		"name: mine, members: [$(id -un)], account: course, since: 2026-01-01, budget: 100",
		"name: whole, account: climate, since: 2026-01-01",
	};
	const char *together = fake_new(), *sums[COUNT_OF(teams)];

	for (size_t i = 0; i < COUNT_OF(teams); i++) {
		const char *alone = fake_new();

		add_team(alone, teams[i]);
		add_team(together, teams[i]);
		sums[i] = ask(alone, "budget", ".teams[0] | [.name, .spent_su, .left_su]");
	}
	/* The second call, by account, gives the jobs that the first, by user, has given. */
	for (size_t i = 0; i < COUNT_OF(teams); i++) {
		assert_contains(ask(together, "budget", ".teams[] | [.name, .spent_su, .left_su]"),
				sums[i]);
	}
	assert_string_equal(ask(together, "status", "[.accounts[].name]"),
			    "[\"mine\",\"whole\",\"climate\",\"course\",\"early\",\"late\"]");
	assert_string_equal(ask(together, "budget -A late", ".teams[0].spent_su | round"), "336");

	struct ran ran = fake_shell(together, "berth budget --warn 80");

	assert_int_equal(ran.status, 1);
	assert_contains(ran.err, "early: ");
	assert_contains(ran.err, "late: ");
	assert_lacks(ran.err, "mine: ");

	struct screen *screen = screen_start(160, 50, fake_command(together, "exec berth"));

	screen_play(screen, "see Budget: mine\nkeys 5\nsee early (team)\nsee late (team)");
	screen_quit(screen);

	const char *before = ask(together, "budget", "[.teams[].spent_su]");

	assert_string_equal(
		fake_shell(together, "berth record plain; berth record --anonymize anonymous").err,
		"");
	assert_string_equal(ask(together, "--replay plain budget", "[.teams[].spent_su]"), before);
	assert_string_equal(ask(together, "--replay anonymous budget", "[.teams[].spent_su]"),
			    before);
}

static void another_teams_budget_does_not_warn_of_my_job(void **state)
{
	const char *fake = fake_new(), *job = "berth new -c 20 -t 1h -- true";

	add_team(fake, "name: theirs, members: [bob], since: 2026-01-01, budget: 1");
	assert_lacks(fake_shell(fake, "%s", job).err, "team-budget");
	add_team(fake, "name: ours, members: [bob, $(id -un)], since: 2026-01-01, budget: 1");
	assert_contains(fake_shell(fake, "%s", job).err, "ours has 0 SU left");
}

static void the_history_holds_only_the_teams_jobs(void **state)
{
	const char *fake = fake_new(), *whose = "[.jobs[] | [.user == \"bob\", .account]] | unique";

	add_team(fake, "name: bobs, members: [bob], account: climate, since: 2026-12-20");
	assert_string_equal(ask(fake, "history --team", whose), "[[true,\"climate\"]]");
	assert_string_equal(ask(fake, "history --team", ".cost_su | round"), "336");
	add_team(fake, "name: class, account: course");
	assert_string_equal(ask(fake, "history --team", whose), "[[false,\"course\"]]");
	assert_string_equal(ask(fake, "history --team-name bobs", whose), "[[true,\"climate\"]]");
	assert_contains(fake_shell(fake, "berth history --team-name bbos").err, "no team 'bbos'");
}

static void a_file_of_the_first_release_opens_whole(void **state)
{
	const char *fake = fake_new();
	const char *whole = "{\"name\":\"red one\",\"account\":\"climate\",\"members\":[\"bob\","
			    "\"root\"],\"since\":1788220800,\"budget_su\":9000,\"storage_bytes\":"
			    "429496729600}";

	test_shell("install -D tests/fixtures/stored-1/team.yaml %s/home/" TEAMS "/harbor.yaml",
		   fake);
	assert_string_equal(ask(fake, "team", ".team | del(.file)"), whole);
	fake_shell(fake, "berth team blue -A course");
	assert_string_equal(ask(fake, "team 'red one'", ".team | del(.file)"), whole);
}

static void a_start_is_one_instant_in_every_zone(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "TZ=EST5 berth team typed -A course --since 2026-09-01");
	add_team(fake, "name: written, account: course, since: 2026-09-01");
	add_team(fake, "name: zoned, account: course, since: 2026-09-01T09:00+09:00");
	assert_string_equal(fake_shell(fake,
				       "for zone in JST-9 PST8; do TZ=$zone berth team --json "
				       "| jq -cj '[.teams[].since]'; done")
				    .out,
			    "[1788238800,1788220800,1788220800][1788238800,1788220800,1788220800]");
}

static void a_broken_file_is_an_error_with_its_line(void **state)
{
	static const char *const faults[][2] = {
		{"s/^  name/\\tname/", ":4: not valid YAML: it has a tab"},
		{"s/account: /account:\\xc2\\xa0/", ":5: not valid YAML: it has a no-break space"},
		{"1i ```yaml", ":1: not valid YAML"},
		{"s/2026-09-01/1.9.26/", ":7: since"},
	};
	static const char *const commands[] = {"budget --warn 80",  "team",   "team blue -A course",
					       "team --remove",	    "status", "doctor",
					       "--site harbor team"};

	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		const char *fake = fake_new(), *name = i % 2 ? "harbor.yaml" : "red.yaml";
		const char *path = text("%s/home/" TEAMS "/%s", fake, name);

		test_shell("sed '%s' tests/fixtures/stored-1/team.yaml | install -D /dev/stdin %s",
			   faults[i][0], path);

		const char *before = test_read(path);

		for (size_t j = 0; j < COUNT_OF(commands); j++) {
			struct ran ran = fake_shell(fake, "rm -rf ../cache; berth %s", commands[j]);

			assert_int_equal(ran.status, 2);
			assert_contains(ran.err, text("%s%s", name, faults[i][1]));
		}
		struct screen *screen = screen_start(200, 24, fake_command(fake, "exec berth"));

		screen_play(screen, text("see %s%s", name, faults[i][1]));
		assert_int_equal(screen_finish(screen), 2);
		assert_string_equal(test_read(path), before);
	}
}

static void a_profile_that_holds_more_than_teams_is_not_rewritten(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "mkdir -p " TEAMS "; echo '{format: 1, name: harbor, advice: [a], team: "
			 "{account: course}}' >" TEAMS "/harbor.yaml");
	assert_contains(fake_shell(fake, "berth team --budget 5").err, "does not rewrite");
	assert_contains(fake_shell(fake, "berth team --remove").err, "does not rewrite");
	assert_contains(fake_shell(fake, "cat " TEAMS "/harbor.yaml").out, "advice");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_second_team_is_added_and_inherits_nothing),
		cmocka_unit_test(names_that_differ_only_in_signs_keep_their_own_files),
		cmocka_unit_test(each_team_has_its_own_sum),
		cmocka_unit_test(another_teams_budget_does_not_warn_of_my_job),
		cmocka_unit_test(the_history_holds_only_the_teams_jobs),
		cmocka_unit_test(a_file_of_the_first_release_opens_whole),
		cmocka_unit_test(a_start_is_one_instant_in_every_zone),
		cmocka_unit_test(a_broken_file_is_an_error_with_its_line),
		cmocka_unit_test(a_profile_that_holds_more_than_teams_is_not_rewritten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
