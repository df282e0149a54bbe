/* The table of teams and reports on a period, over a made-up accounting of round figures. */
#include "tests/support/fake.h"
#include "tests/support/screen.h"

/*
 * Each job lasts ten hours from noon, and pays one SU an hour for each CPU. It uses a quarter of
 * them. The last still runs, and has ten hours left.
 */
static const char sacct[] =
	"[[ $* == *--starttime=2* ]] || exit 0\n"
	"mark=$(grep -o $'\\x1e[a-z0-9]*' <<<\"$*\")\n"
	"today=$(<$FAKE/today)\n"
	"row() { printf \"%s$mark\" \"$@\"; echo; }\n"
	"job() { # id name user account days-ago cpus [state]\n"
	"  start=$((today - $5 * 86400 + 43200)) end=$((today - $5 * 86400 + 79200))\n"
	"  [[ -z ${7-} ]] || end=Unknown\n"
	"  row \"$2\" $1 $1 $3 $4 cpu normal ${7-COMPLETED} 0:0 $start $start $end 36000 1200 \\\n"
	"    billing=$6,cpu=$6,mem=8G,node=1 $(($6 * 150)):00 '' '' '' c1 /w\n"
	"  [[ ${7-} ]] || row batch $1.batch $1.batch '' '' '' '' COMPLETED 0:0 $start $start $end "
	"\\\n"
	"    36000 '' cpu=$6 $(($6 * 150)):00 1000 1 '' c1 ''\n"
	"}\n"
	"job 1 early bin climate 70 900\n"
	"job 2 '=cmd|x' bin climate 50 40\n"
	"job 3 elsewhere bin course 40 900\n"
	"job 4 stranger nobody climate 30 900\n"
	"job 5 second daemon climate 20 28\n"
	"job 6 late carl climate 5 56\n"
	"job 7 going daemon climate 3 8 RUNNING\n";

static const char *fake;

static int set_up(void **state)
{
	fake = fake_new();
	fake_instead(fake, "sacct", sacct);
	return fake_shell(fake,
			  "day=$(date -u +%%F); date -ud $day +%%s >../today; mkdir -p "
			  ".config/berth/teams; "
			  "term=\"account: climate, since: $(date -ud \"$day -60 days\" +%%F), "
			  "until: $(date -ud \"$day +30 days\" +%%F)\"; "
			  "echo \"{format: 1, name: harbor, teams: ["
			  "{name: red, members: [bin, daemon], budget: 1000, $term},"
			  "{name: '@blue', members: [carl], budget: 1200, $term},"
			  "{name: idle, members: [dora], budget: 100, $term}]}\" "
			  ">.config/berth/teams/class.yaml")
		.status;
}

static struct ran berth(const char *arguments)
{
	return fake_shell(
		fake,
		"export TZ=UTC; ago() { date -d @$(($(<../today) - $1 * 86400)) +%%F; }; berth %s",
		arguments);
}

static const char *ask(const char *arguments, const char *filter)
{
	return berth(text("%s --json | jq -cj %s", arguments, test_quote(filter))).out;
}

static void each_team_has_its_figures_from_one_query(void **state)
{
	assert_string_equal(ask("team --all",
				"[.standings[] | [.name, .jobs, .spent_su, .reserved_su, .left_su, "
				".wasted_su]]"),
			    "[[\"@blue\",1,560,0,640,420],[\"idle\",0,0,0,100,null],[\"red\",3,760,"
			    "80,160,510]]");
	const char *calls = fake_shell(fake, "grep -a starttime=2 ../calls").out;

	assert_contains(calls, "--user=bin,daemon,carl,dora --accounts=climate");
	assert_string_equal(
		fake_shell(fake, "grep -a starttime=2 ../calls | grep -av bin,daemon,carl,dora")
			.out,
		"");
	assert_string_equal(ask("team --sort left", "[.standings[].name]"),
			    "[\"idle\",\"red\",\"@blue\"]");
	assert_string_equal(ask("team --sort waste --reverse", "[.standings[].name]"),
			    "[\"@blue\",\"red\",\"idle\"]");
	assert_contains(berth("team --all").out,
			"3 teams spent 1,320 SU; 2 likely to run out before the term ends.");
	const char *one = berth("team red").out;

	assert_contains(one, "160 of 1,000 SU left");
	assert_contains(one, "even pace");
	assert_contains(one, "=cmd|x");
}

static void cron_hears_only_of_teams_past_the_mark(void **state)
{
	struct ran ran = berth("team --warn 84");

	assert_string_equal(ran.err, "berth: red: 160 of 1,000 SU left\n");
	assert_int_equal(ran.status, 1);
	ran = berth("team --warn 85");
	assert_string_equal(ran.err, "");
	assert_int_equal(ran.status, 0);

	/* Without the database, nothing is called fine. */
	fake_instead(fake, "sacct", "echo 'sacct: error: persistent connection' >&2; exit 1");
	ran = berth("team --warn 85 --fresh");
	assert_contains(ran.err, "stale");
	assert_int_equal(ran.status, 3);
	fake_shell(fake, "rm ../cache/slice-*");
	assert_string_equal(ask("team --all", "[.standings[].spent_su]"), "[null,null,null]");
}

static void hidden_jobs_are_not_taken_for_none(void **state)
{
	fake_instead(fake, "sacct", "exit 0");
	assert_string_equal(ask("team --all", "[.standings[].spent_su]"), "[0,0,0]");
	fake_shell(fake, "sed -i 's/^PrivateData .*/PrivateData = jobs/' ../demo/past-jobs.txt");
	assert_string_equal(ask("team --all --fresh", "[.standings[].left_su]"),
			    "[null,null,null]");
	assert_int_equal(berth("team --warn 80").status, 3);
}

/* The controller counts use by bob in climate, and lists no account physics. */
static void the_controller_shows_what_a_silent_database_hides(void **state)
{
	fake_instead(fake, "sacct", "exit 0");
	fake_shell(fake, "sed -i '/^SLURM_VERSION/s/22.05/26.05/' ../demo/settings.txt; "
			 "sed -i 's/\\[carl\\]/[bob]/' .config/berth/teams/class.yaml");
	assert_string_equal(ask("team --all", "[.standings[].spent_su]"), "[null,0,0]");
	assert_string_equal(ask("budget -A @blue", "[.teams[].left_su]"), "[null]");
	assert_string_equal(ask("budget --since $(ago 9)", "[.teams[].spent_su]"), "[0,null,0]");
	assert_contains(berth("status | tr -s ' '").out, "@blue (team) 1,200 ? ? ? ?");

	struct ran ran = berth("team --warn 80");

	assert_contains(ran.out, "no job of any other member");
	assert_string_equal(ran.err, "berth: what is left is unknown for @blue\n");
	assert_int_equal(ran.status, 3);
	berth("team idle -A physics --yes");
	assert_string_equal(ask("team --all", "[.standings[].spent_su]"), "[null,null,0]");

	fake_instead(fake, "sacct", sacct);
	assert_string_equal(ask("team --all --fresh", "[.standings[].spent_su]"), "[0,0,760]");
}

static void a_scan_finds_the_storage_that_no_tool_reports(void **state)
{
	const char *used = "[.standings[] | ((.storage_used_bytes // 0) / 1048576 | floor), "
			   ".storage_is_minimum]";

	fake_shell(fake,
		   "mkdir -p ../scratch/{$(id -un),bin,carl}; ln -s ../scratch/$(id -un) scratch; "
		   "head -c 3M /dev/urandom | tee ../scratch/bin/data >../scratch/carl/data; "
		   "berth team red --storage 3M; berth team @blue --storage 1G");
	assert_string_equal(ask("team red", ".standings[0].storage_used_bytes"), "null");
	assert_contains(berth("team --scan --warn 99").err, "red: storage is at 3");
	assert_string_equal(ask("team --all", used), "[3,false,0,true,3,true]");
}

static void names_stay_text_in_a_spreadsheet(void **state)
{
	assert_string_equal(berth("team --csv | cut -d, -f1,2,6-11").out,
			    "team,members,jobs,spent_su,reserved_su,limit_su,left_su,wasted_su\n"
			    "'@blue,carl,1,560,0,1200,640,420\nidle,dora,0,0,0,100,100,\n"
			    "red,\"bin daemon\",3,760,80,1000,160,510\n");
	assert_contains(berth("team --csv --by-member").out, "\r\nred,daemon,2,360,80,210,");
	assert_string_equal(
		berth("history --team-name red --since 100d --csv | cut -d, -f1-3,20").out,
		"job,name,user,cost_su\n5,second,daemon,280\n2,'=cmd|x,bin,400\n");
}

static void a_period_counts_only_what_is_inside(void **state)
{
	const char *spent = ".accounts[0] | [.spent_su, .left_su, [.members[] | .user, .spent_su]]";

	/* Job 2 is cut at 15:00, and job 5 at 13:00. */
	assert_string_equal(
		ask("budget -A red --since $(ago 50)T15:00 --until $(ago 20)T13:00", spent),
		"[308,160,[\"bin\",280,\"daemon\",28]]");
	assert_string_equal(ask("budget -A red --user daemon", spent),
			    "[360,160,[\"daemon\",360]]");
	assert_string_equal(ask("budget -A climate --since $(ago 100) --until $(ago 29)",
				".accounts[0] | [.spent_su, ([.history.days[].spent_su] | add)]"),
			    "[18400,18400]");
	assert_string_equal(ask("history --user bin --since $(ago 80) --until $(ago 40)",
				"[.cost_su, .jobs[].id]"),
			    "[9400,\"2\",\"1\"]");
	assert_int_equal(berth("history --since $(ago 3) --until $(ago 4)").status, 2);
	assert_contains(berth("history --user no-such-one").err, "no user 'no-such-one'");
	assert_contains(berth("--demo history --since 60d").err, "only 14 days");
	assert_int_equal(berth("--demo budget --since 60d").status, 3);

	berth("team red --until $(ago 30)");
	assert_string_equal(ask("team red", ".standings[0] | [.spent_su, .reserved_su]"),
			    "[400,0]");
}

static void the_dashboard_sorts_opens_and_edits(void **state)
{
	struct screen *screen = screen_start(80, 24, fake_command(fake, "exec berth"));

	screen_play(screen,
		    "see Overview\nkeys 5\nsee 3 teams spent 1,320 SU\n"
		    "keys s\nsee by spent\nkeys Enter\nsee red: 160 of 1,000 SU left\n"
		    "see even pace\nsee daemon\nsee =cmd|x\n"
		    "keys Right Down\nsee jobs of daemon\ngone =cmd|x\n"
		    "size 160x50\nsee by spent\nsize 12x7\nsize 80x24\ngone by spent\nsee jobs of "
		    "daemon\n"
		    "keys E\nsee Edit team\ntype , no-such-one\nkeys Enter\n"
		    "see there is no user 'no-such-one'\nkeys ^W\ntype nobody\nkeys Enter\n"
		    "see red: 8,840 SU over budget\n"
		    "keys Esc +\nsee New team\ntype Red\nkeys Enter\nsee of that name already\n"
		    "type 2\nkeys Tab\ntype bin\nkeys Enter\nsee give the day\n"
		    "type 2026-01-01\nkeys Enter\nsee 4 teams spent 28,720 SU\n"
		    "keys a\nsee Budgets");
	screen_quit(screen);
	assert_string_equal(ask("team", "[.teams[] | select(.name | test(\"[Rr]ed\")) | .members]"),
			    "[[\"bin\",\"daemon\",\"nobody\"],[\"bin\"]]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(each_team_has_its_figures_from_one_query, set_up),
		cmocka_unit_test_setup(cron_hears_only_of_teams_past_the_mark, set_up),
		cmocka_unit_test_setup(hidden_jobs_are_not_taken_for_none, set_up),
		cmocka_unit_test_setup(the_controller_shows_what_a_silent_database_hides, set_up),
		cmocka_unit_test_setup(a_scan_finds_the_storage_that_no_tool_reports, set_up),
		cmocka_unit_test_setup(names_stay_text_in_a_spreadsheet, set_up),
		cmocka_unit_test_setup(a_period_counts_only_what_is_inside, set_up),
		cmocka_unit_test_setup(the_dashboard_sorts_opens_and_edits, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
