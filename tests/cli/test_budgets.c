/* Budgets from a site's own tool, their outlook, and their export. */
#include "base/amount.h"
#include "budget/forecast.h"
#include "tests/support/fake.h"
#include "tests/support/web.h"

/* The site's budgets, with SOURCE under "balance" in the profile. */
static struct ran read_balances(const char *fake, const char *source)
{
	test_write(text("%s/home/site.yaml", fake),
		   text("format: 1\nname: harbor\nbalance: {%s}\n", source));
	return fake_shell(
		fake, "set -o pipefail; berth --site site.yaml budget --json | jq -cj '.accounts[] "
		      "| select(.kind == \"site\") | "
		      "[.name, .limit_su, .spent_su, .left_su, (.members[] | .user, .spent_su)]'");
}

static void each_tool_gives_its_figures(void **state)
{
	static const char *const samples[][2] = {
		{"sbalance-umd.txt", "[\"team1-prj-aac\",550000,12340,537660,"},
		{"sbalance-umd.txt", "\"alice\",3085][\"cs100-class\",50000,0,50000]"},
		{"sbalance-umd-allusers.txt", "[\"cs100-class\",100000,9500,90500,\"alice\",4120.4,"
					      "\"bob\",3900,\"carol\",1479.6]"},
		{"sbalance-thaisc.txt", "[\"team1\",9000,2250,6750]"},
		{"sbalance-slurm-bank.txt",
		 "[\"TEAM1\",9000,2250,6750,\"alice\",1500,\"bob\",750]"},
		{"gold.txt", "[\"biology\",null,null,25600.5]"},
		{"mam.txt", "[\"chemistry\",9000,null,6750]"},
		{"ondemand.json", "[\"p100\",null,null,12.5]"},
	};
	const char *fake = fake_new();

	for (size_t i = 0; i < 2 * COUNT_OF(samples); i++) {
		const char *path = text("%s/%zu", fake, i);

		test_shell("sed -e \"s/USER/$(id -un)/\" -e '%s' tests/fixtures/balances/%s >%s",
			   i % 2 ? "s/$/\\r/; 1s/^/\\xef\\xbb\\xbf/" : "", samples[i / 2][0], path);
		struct ran ran =
			read_balances(fake, text(i % 2 ? "file: %s" : "command: [cat, %s]", path));

		assert_contains(ran.out, samples[i / 2][1]);
		assert_int_equal(ran.status, 0);
	}
	assert_string_equal(read_balances(fake, text("url: '%s/14'", web_serve(fake))).out,
			    samples[7][1]);
}

static void a_tool_that_fails_gives_no_figure(void **state)
{
	static const char *const sources[] = {
		"command: [true]", "command: [false]", "command: [echo, 'try later']",
		"command: [echo, '{\"version\": 1, \"bal']", "file: /nonexistent"};
	const char *fake = fake_new();

	for (size_t i = 0; i < COUNT_OF(sources); i++) {
		struct ran ran = read_balances(fake, sources[i]);

		assert_string_equal(ran.out, "");
		assert_int_equal(ran.status, 3);
	}
}

static void colours_and_odd_spaces_lose_no_member(void **state)
{
	static const char *const changes[] = {
		"s/User bob/User\\xc2\\xa0bob/",
		"s/ /\\xc2\\xa0/g",
		"s/bob used/bob\\tused/",
		"s/\\tUser bob.*/\\x1b[1;31m&\\x1b(B\\x1b[m\\x0f/",
		"s/[0-9.]* kSU/\\x1b[32m&\\x1b[0m/",
	};
	const char *fake = fake_new();

	for (size_t i = 0; i < COUNT_OF(changes); i++) {
		test_shell("sed '%s' tests/fixtures/balances/sbalance-umd-allusers.txt >%s/%zu",
			   changes[i], fake, i);
		assert_string_equal(read_balances(fake, text("file: %s/%zu", fake, i)).out,
				    "[\"cs100-class\",100000,9500,90500,\"alice\",4120.4,\"bob\","
				    "3900,\"carol\",1479.6]");
	}
	test_shell("sed 's/3.9000 kSU/3 900 SU/' tests/fixtures/balances/sbalance-umd-allusers.txt "
		   ">%s/odd",
		   fake);
	assert_contains(read_balances(fake, text("file: %s/odd", fake)).out, "\"bob\",null");
}

static void a_bad_file_is_named_with_the_cause(void **state)
{
	static const char *const faults[][2] = {
		{"true", "0: No such file or directory"},
		{"mkdir 1", "1: Is a directory"},
		{"touch 2", "2: it is empty"},
		{"echo Account: a | iconv -t UTF-16 >3", "3: it is not plain text"},
		{"echo hello >4", "4 holds no balance"},
		{"echo '{' >5", "5: line 1 of the balances is not valid JSON"},
	};
	const char *fake = fake_new();

	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		fake_shell(fake, "%s", faults[i][0]);

		struct ran ran = read_balances(fake, text("file: %s/home/%zu", fake, i));

		assert_contains(ran.err, text("%s/home/%s", fake, faults[i][1]));
		assert_int_equal(ran.status, 3);
	}
}

static void warn_sets_the_exit_code(void **state)
{
	assert_int_equal(test_shell("berth --demo budget --warn 59").status, 0);
	assert_int_equal(test_shell("berth --demo budget --warn 58%%").status, 1);
	assert_int_equal(test_shell("berth --demo budget --warn 58 -A course").status, 0);
	assert_int_equal(test_shell("berth --demo budget --warn most").status, 2);
}

static void csv_is_text_in_a_spreadsheet(void **state)
{
	const char *fake = fake_new();

	fake_shell(fake, "sed -i 's/^homework-3/=cmd|\"x\",y/' ../demo/past-jobs.txt");
	assert_contains(fake_shell(fake, "berth --replay ../demo budget --jobs --csv").out,
			",\"'=cmd|\"\"x\"\",y\",alice,");
	assert_contains(test_shell("berth --demo budget --csv").out,
			"\r\ncourse,account,,8,0,0,500,492,billing-hour,\r\n");
}

static void a_queue_that_outweighs_the_rest_gets_no_date(void **state)
{
	const char *fake = fake_new();

	assert_contains(fake_shell(fake, "berth --replay ../demo budget -A climate").out,
			"it runs out about");
	fake_shell(fake, "sed -i 's/5-50%%4/5-9000%%4/g' ../demo/all-jobs.txt");
	struct ran ran = fake_shell(fake, "berth --replay ../demo budget -A climate");

	assert_contains(ran.out, "The waiting jobs alone could use up the rest.");
	assert_lacks(ran.out, "it runs out about");
}

static void the_rest_is_priced_and_dated(void **state)
{
	struct limit week = limit_of(7 * DAY_S, NULL);

	/* 8,380 SU at 144 an hour. */
	assert_string_equal(test_shell("berth --demo budget --json | jq -j '.accounts[0].buys[] | "
				       "select(.what == \"h100\").hours'")
				    .out,
			    "58");
	assert_int_equal(forecast_run_out_s(0, 2400, 240, 5000, NO_LIMIT), 10 * DAY_S);
	/* With a week's half-life, 240 a day settles at about 2,424. */
	assert_int_equal(forecast_run_out_s(0, 2500, 240, 0, week), INT64_MAX);
	assert_in_range(forecast_run_out_s(0, 1212, 240, 0, week), 7 * DAY_S - 2 * HOUR_S,
			7 * DAY_S + 2 * HOUR_S);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_tool_gives_its_figures),
		cmocka_unit_test(a_tool_that_fails_gives_no_figure),
		cmocka_unit_test(colours_and_odd_spaces_lose_no_member),
		cmocka_unit_test(a_bad_file_is_named_with_the_cause),
		cmocka_unit_test(warn_sets_the_exit_code),
		cmocka_unit_test(csv_is_text_in_a_spreadsheet),
		cmocka_unit_test(the_rest_is_priced_and_dated),
		cmocka_unit_test(a_queue_that_outweighs_the_rest_gets_no_date),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
