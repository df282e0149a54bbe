/* Forty teams and a term of jobs, beside sacct. BERTH_TERM_JOBS=100000 gives the full size. */
#include "base/text.h"
#include "tests/support/lab.h"

#include <stdlib.h>

/* In thousandths of an SU, by the key that the awk program KEY makes. QOS high charges double. */
#define ADD_UP(key) \
	"-nXPD -o User,QOS,ElapsedRaw,AllocTRES | awk -F'|' '{ key = $1; " key \
	"; sub(/.*billing=/, \"\", $4); if (key) sum[key] += $3 * $4 * ($2 == \"high\" ? 2 : 1) " \
	"} " \
	"END { for (key in sum) if (sum[key]) printf \"%%s %%d\\n\", key, (sum[key] * 10 + 18) / " \
	"36 }' | sort"
#define TEAM_OF_USER \
	"n = $1 == \"alice\" || $1 == \"bob\" ? 1 : $1 ~ /^s[0-9]/ ? substr($1, 2) + 0 : 999; " \
	"key = n <= 160 ? \"t\" int((n + 3) / 4) : \"\""
#define AS_LINES(name) \
	"| select(.spent_su > 0) | \"\\(" name ") \\(.spent_su * 1000 | round)\"' | sort"

static const char *lab;

static const char *day_after(const char *day, int days)
{
	return text_trim(test_shell("date -ud '%s %d days' +%%F", day, days).out);
}

static void assert_teams_match(const char *since)
{
	const char *expected =
		lab_shell(lab, "carol",
			  "TZ=UTC sacct -aT -A term -S %s -E now " ADD_UP(TEAM_OF_USER), since)
			.out;

	assert_contains(expected, "t40 ");
	assert_string_equal(
		lab_shell(lab, "carol",
			  "berth team --all --json | jq -r '.standings[] " AS_LINES(".name"))
			.out,
		expected);
}

static void run_sql(const char *statement)
{
	assert_int_equal(
		test_shell("mariadb --no-defaults -S %s/private/db.sock slurm_acct_db -e %s", lab,
			   test_quote(statement))
			.status,
		0);
}

static void the_totals_are_those_of_sacct(void **state)
{
	lab = lab_open("zaratan");
	lab_empty(lab);
	const char *teams = text("%s/home/carol/.config/berth/teams", lab);

	lab_shell(lab, "carol", "mkdir -p %s", teams);
	struct ran loaded = test_shell("tests/lab/load-term %s %s %s", lab,
				       text_or(getenv("BERTH_TERM_JOBS"), "2000"), teams);

	if (loaded.status != 0) {
		test_fail("%s", loaded.err);
	}
	const char *since =
		text_trim(test_shell("grep -oPm1 'since: \\K[^,]*' %s/zaratan_t1.yaml", teams).out);
	const char *from = day_after(since, 40), *to = day_after(since, 77);

	assert_teams_match(since);

	/* A period, by member, from what is now kept. */
	assert_string_equal(lab_shell(lab, "carol",
				      "TZ=UTC berth budget --since %s --until %s --json | jq -r "
				      "'.teams[].members[] " AS_LINES(".user"),
				      from, to)
				    .out,
			    lab_shell(lab, "carol",
				      "TZ=UTC sacct -aT -A term -S %s -E %s " ADD_UP(
					      TEAM_OF_USER "; if (key) key = $1"),
				      from, to)
				    .out);

	/* Another user's history, in every account. */
	const char *ids =
		lab_shell(lab, "carol",
			  "TZ=UTC sacct -nXPD -u bob -S %s -E %s -s CD,F,RQ -o JobID | sort", since,
			  to)
			.out;

	assert_non_null(text_after(ids, "5"));
	assert_string_equal(
		lab_shell(lab, "carol",
			  "TZ=UTC berth history -u bob --since %s --until %s --csv | tail -n +2 | "
			  "cut -d, -f1 | sort",
			  since, to)
			.out,
		ids);

	/* A job's end reaches the database long after the slices showed it as suspended. */
	run_sql("set @noon = (unix_timestamp() div 86400 - 40) * 86400 + 43200; "
		"update zaratan_job_table set state = 2, time_submit = @noon, time_eligible = "
		"@noon, "
		"time_start = @noon, time_end = 0 where id_job = 5000050");
	assert_int_equal(
		lab_shell(lab, "carol",
			  "berth team t1 --fresh --json | jq -e '.standings[0].reserved_su > 0'")
			.status,
		0);
	run_sql("update zaratan_job_table set state = 3, time_end = time_start + 3600 where id_job "
		"= 5000050");
	lab_shell(lab, "carol", "rm $BERTH_CACHE_DIR/slice-*-0-*"); /* as if a minute had passed */
	assert_teams_match(since);
}

static int remove_the_term(void **state)
{
	if (lab) {
		test_shell(
			"tests/lab/load-term %s remove; rm -rf %s/home/carol/.config/berth/teams",
			lab, lab);
		lab_empty(lab);
	}
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(the_totals_are_those_of_sacct, remove_the_term),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
