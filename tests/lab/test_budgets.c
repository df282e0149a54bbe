/* Prices and budgets, on each kind of holder and in each unit, are what the controller counts. */
#include "tests/support/lab.h"

#include <stdlib.h>

#define JOB "-c 8 --gres=gpu:2 -t 10:00:00"

static const struct usage_owner {
	const char *options;	 /* of a job that draws on it */
	const char *record;	 /* what finds it in scontrol show assoc_mgr */
	const char *tres;	 /* in which it has a budget */
	const char *kind, *name; /* by berth */
	const char *unit;
} holders[] = {
	{"-A lab", "^QOS=grant", "billing", "qos", "grant", "billing-hour"},
	{"-A guests -p paid", "^QOS=paid", "gres/gpu", "qos", "paid", "GPU-hour"},
	{"-A course", "Account=course UserName=alice", "billing", "association", "course",
	 "billing-hour"},
	{"-A gpus", "Account=gpus UserName= ", "gres/gpu", "account", "gpus", "GPU-hour"},
	{"-A both", "Account=both UserName= ", "cpu", "account", "both", "CPU-hour"},
	{"-A both", "Account=both UserName= ", "gres/gpu", "account", "both", "GPU-hour"},
};

static const char *open_site(void)
{
	return lab_open("tests/fixtures/budgets");
}

static double number(struct ran ran)
{
	char *end;
	double value = strtod(ran.out, &end);

	if (end == ran.out) {
		test_fail("no number in '%s': %s", ran.out, ran.err);
	}
	return value;
}

/* In hours: of the counter KEY, the limit (PART 1) or what is used (PART 2). */
static double counted(const char *lab, const struct usage_owner *holder, const char *key, int part)
{
	return number(lab_shell(lab, "alice",
				"grep '%s' counters | grep -o ' %s=[^ ]*' | "
				"sed -E 's|.*[=,]%s=([0-9N]+)\\(([0-9]+)\\).*|\\%d|'",
				holder->record, key, holder->tres, part)) /
	       60;
}

/* The controller moves minutes from reserved to spent as a job runs, and rounds both down. */
static void assert_near(double ours, double theirs, const struct usage_owner *holder)
{
	if (ours > theirs + 0.1 || ours < theirs - 0.1) {
		test_fail("%s in %s: berth has %g, Slurm %g", holder->name, holder->unit, ours,
			  theirs);
	}
}

static void each_holder_is_charged_what_was_quoted(void **state)
{
	const char *lab = open_site();
	double quotes[COUNT_OF(holders)];

	for (size_t i = 0; i < COUNT_OF(holders); i++) {
		quotes[i] = number(lab_shell(
			lab, "alice",
			"printf '#!/bin/sh\\n#SBATCH " JOB
			" %s\\nsleep 600\\n' >%s.sh; berth check --json "
			"%s.sh | jq '.files[0].costs[] | select(.unit == \"%s\").max'",
			holders[i].options, holders[i].name, holders[i].name, holders[i].unit));
	}
	lab_shell(lab, "alice",
		  "for name in grant paid course gpus both; do sbatch $name.sh; done");
	lab_await(lab, "test $(squeue -h -t running | wc -l) = 5");
	lab_shell(lab, "alice", "berth budget --fresh --json >budgets.json");
	/* Once, or minutes could move from one counter to the other between two readings. */
	lab_shell(lab, "root", "scontrol -o show assoc_mgr >%s/home/alice/counters", lab);
	for (size_t i = 0; i < COUNT_OF(holders); i++) {
		const struct usage_owner *holder = &holders[i];
		double taken = counted(lab, holder, "GrpTRESRunMins", 2) +
			       counted(lab, holder, "GrpTRESMins", 2);
		double left = number(lab_shell(lab, "alice",
					       "jq '.accounts[] | select([.kind, .name, .unit] == "
					       "[\"%s\", \"%s\", \"%s\"]).left_su' budgets.json",
					       holder->kind, holder->name, holder->unit));

		assert_near(quotes[i], taken, holder);
		assert_near(left, counted(lab, holder, "GrpTRESMins", 1) - taken, holder);
	}
}

static void each_screen_names_the_unit(void **state)
{
	const char *lab = open_site();
	const char *shown = lab_shell(lab, "alice", "berth status").out;

	assert_contains(shown, "QOS grant");
	assert_contains(shown, "course in partition all");
	assert_lacks(shown, "strangers");
	assert_contains(lab_shell(lab, "alice", "berth new -A both -c 8 -G 2 -t 1h -- true").err,
			"Costs 16 CPU-hours and 4 GPU-hours");
	assert_contains(lab_shell(lab, "alice", "berth status --brief").out, " of 1,000 SU left");
}

static void without_prices_or_budgets_there_are_no_sus(void **state)
{
	const char *lab = open_site();

	lab_shell(lab, "carol", "sbatch -c 4 --wrap true");
	lab_await(lab, "sacct -nXu carol -s completed -S now-1hour -E now | grep -q .");

	struct ran ran = lab_shell(lab, "carol",
				   "exec 2>&1; berth new -c 4 -t 2h -- true; berth status; "
				   "berth budget; berth history");

	assert_contains(ran.out, "Uses 8 CPU-hours");
	assert_contains(ran.out, "CPU-H");
	assert_lacks(ran.out, " SU"); /* the random name of a directory may have the letters */
}

static void only_the_users_own_records_are_asked_for(void **state)
{
	const char *lab = open_site();
	const char *asked =
		lab_shell(lab, "alice",
			  "berth record asked >/dev/null; cat asked/{usage,members}.txt")
			.out;

	assert_contains(asked, "Account=school UserName= ");
	assert_lacks(asked, "unrelated");
	assert_lacks(asked, "strangers");
	asked = lab_shell(lab, "alice", "cat asked/limits.txt").out;
	assert_contains(asked, "\nschool|root|");
	assert_lacks(asked, "unrelated");
	lab_close(lab);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_holder_is_charged_what_was_quoted),
		cmocka_unit_test(each_screen_names_the_unit),
		cmocka_unit_test(without_prices_or_budgets_there_are_no_sus),
		cmocka_unit_test(only_the_users_own_records_are_asked_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
