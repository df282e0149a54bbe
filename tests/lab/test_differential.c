/*
 * berth check against a real Slurm, on made-up sites and jobs. BERTH_DIFFERENTIAL=SITES,JOBS,SEED
 * sets how many sites, how many jobs on each, and the first site's seed; a fourth number skips
 * that many jobs. BERTH_LABS is how many sites run at once.
 */
#include "base/amount.h"
#include "base/file.h"
#include "base/text.h"
#include "tests/support/lab.h"
#include "tests/support/oracle.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_PLAN "4,12,1"
#define DEFAULT_LABS "10"

enum count {
	JOBS,
	RAN,
	REFUSED,
	NEVER_STARTED,
	UNKNOWN_VERDICTS,
	WRONG_ON_RUNNING,
	WRONG_ON_REFUSAL,
	BLOCKED,
	UNKNOWN_PRICES,
	WRONG_CHARGES,
	RANGES,
	NEEDLESS_RANGES,
	WITH_FIX,
	WITHOUT_FIX,
	FIXES,
	FAILED_FIXES,
	TEST_ONLY_RIGHT,
	TEST_ONLY_PASSED_DOOMED,
	TEST_ONLY_ALONE_RIGHT,
	COUNT_COUNT
};

static struct plan {
	int64_t sites, jobs, seed, skipped_jobs;
	int release;
} plan;

/* One job on its way through a lab. */
struct attempt {
	const char *lab;
	int64_t site_seed, number;
	struct made_up_job job;
	int64_t *counts;
};

/* The options of SCRIPT, on one line. */
static const char *options_of(const char *script)
{
	struct words lines = words_split(&test_arena, script, "\n"), options = {0};

	for (size_t i = 0; i < lines.count; i++) {
		const char *option = text_after(lines.items[i], "#SBATCH ");

		if (option && !text_equal(option, "--output=/dev/null")) {
			words_add(&options, &test_arena, option);
		}
	}
	return words_join(&test_arena, options, " ");
}

static void report(const struct attempt *attempt, enum count count, const char *what,
		   const char *berth, struct job_outcome outcome)
{
	const char *slurm =
		words_join(&test_arena, words_split(&test_arena, outcome.detail, "\n"), " / ");
	const char *out =
		text("---- %s: BERTH_DIFFERENTIAL=1,1,%" PRId64 ",%" PRId64
		     "\n  job: %s\n%s  Slurm: %s; %s\n",
		     what, attempt->site_seed, attempt->number, options_of(attempt->job.script),
		     berth, verdict_name(outcome.verdict), slurm);

	attempt->counts[count]++;
	/* In one piece, since other labs print too. */
	file_write_fd(STDOUT_FILENO, out, strlen(out));
}

/* berth rounds to a thousandth, for each part of the job. */
static bool is_quoted(const char *lab, struct job_outcome outcome, struct quoted_price price)
{
	double charge = oracle_charge(lab, outcome, price.tres);

	return charge >= price.min - 0.002 && charge <= price.max + 0.002;
}

/* Where budgets in different units pay for a job's two parts, each price is of one part. */
static bool a_part_is_quoted(const char *lab, struct job_outcome outcome, struct quoted_price price)
{
	for (size_t i = 0; i < outcome.started.count; i++) {
		struct job_outcome part = {.started = {&outcome.started.items[i], 1},
					   .job_count = 1};

		if (is_quoted(lab, part, price)) {
			return true;
		}
	}
	return false;
}

/* Whether the quote for a job that ran is firm and right. */
static bool check_charge(const struct attempt *attempt, struct quote quote, const char *berth,
			 struct job_outcome outcome)
{
	const char *lab = attempt->lab;
	size_t unpaid = 0;

	for (size_t i = 0; i < quote.count; i++) {
		struct quoted_price price = quote.prices[i];

		if (is_quoted(lab, outcome, price) || (outcome.in_parts && quote.count > 1 &&
						       a_part_is_quoted(lab, outcome, price))) {
			continue;
		}
		/* It may be of a budget that would have paid under another QOS or partition. */
		if (price.min == 0 && !oracle_has_budget(lab, outcome, price.tres) &&
		    ++unpaid < quote.count) {
			continue;
		}
		report(attempt, WRONG_CHARGES, "wrong charge",
		       text("%s  charged: %g %s-hours\n", berth,
			    oracle_charge(lab, outcome, price.tres), price.tres),
		       outcome);
		return false;
	}
	return quote.count > 0;
}

static struct check_reply ask_berth(const struct attempt *attempt)
{
	test_write(text("%s/home/alice/request.sh", attempt->lab), attempt->job.script);
	return check_reply_read(
		lab_run(attempt->lab, "alice", "berth check --fresh --json request.sh"));
}

static void try_fix(const struct attempt *attempt, struct offered_fix fix, size_t index)
{
	struct job_outcome outcome = oracle_submit(attempt->lab, fix.script);

	/* The fixes before it have run since, and may have spent the last minutes of a budget. */
	if (outcome.verdict != VERDICT_RUNS && index > 0 && strstr(outcome.detail, "Minutes")) {
		struct check_reply now = ask_berth(attempt);

		if (index < now.fix_count && !text_equal(now.fixes[index].script, fix.script)) {
			fix = now.fixes[index];
			outcome = oracle_submit(attempt->lab, fix.script);
		}
	}
	const char *berth =
		text("  fix: %s\n  berth: %s\n", options_of(fix.script), quote_describe(fix.quote));

	attempt->counts[FIXES]++;
	if (outcome.verdict == VERDICT_RUNS) {
		check_charge(attempt, fix.quote, berth, outcome);
	} else {
		report(attempt, FAILED_FIXES, "failed fix", berth, outcome);
	}
}

static void check_price(const struct attempt *attempt, struct quote quote, const char *berth,
			struct job_outcome outcome)
{
	bool range = quote.count && quote.prices[0].min != quote.prices[0].max;

	attempt->counts[RANGES] += range;
	if (!quote.count && isfinite(oracle_charge(attempt->lab, outcome, "cpu")) &&
	    !strstr(outcome.detail, "|UNLIMITED|")) {
		report(attempt, UNKNOWN_PRICES, "unknown price", berth, outcome);
	} else if (check_charge(attempt, quote, berth, outcome) && range &&
		   attempt->job.bills_alike) {
		report(attempt, NEEDLESS_RANGES, "needless range", berth, outcome);
	}
}

static void try_job(const struct attempt *attempt)
{
	struct check_reply said = ask_berth(attempt);
	bool passed = oracle_test_only(attempt->lab, attempt->job.script);
	struct job_outcome outcome = oracle_submit(attempt->lab, attempt->job.script);
	bool ran = outcome.verdict == VERDICT_RUNS;
	bool right = said.verdict != VERDICT_UNKNOWN && ran == (said.verdict == VERDICT_RUNS);
	const char *berth =
		text("  berth: %s, %s\n%s  --test-only: %s\n", verdict_name(said.verdict),
		     quote_describe(said.quote), said.findings, passed ? "ok" : "error");
	int64_t *counts = attempt->counts;

	counts[JOBS]++;
	counts[RAN] += ran;
	counts[REFUSED] += outcome.verdict == VERDICT_REFUSED;
	counts[NEVER_STARTED] += outcome.verdict == VERDICT_NEVER_STARTS;
	counts[TEST_ONLY_RIGHT] += passed == ran;
	counts[TEST_ONLY_PASSED_DOOMED] += passed && !ran;
	counts[TEST_ONLY_ALONE_RIGHT] += passed == ran && !right;
	counts[BLOCKED] += ran && said.blocks;
	if (said.verdict == VERDICT_UNKNOWN) {
		report(attempt, UNKNOWN_VERDICTS,
		       ran && said.blocks ? "blocked" : "unknown verdict", berth, outcome);
	} else if (!right) {
		report(attempt, WRONG_ON_RUNNING, "wrong verdict", berth, outcome);
	} else if (said.verdict != outcome.verdict) {
		report(attempt, WRONG_ON_REFUSAL, "refused or never starts", berth, outcome);
	}
	if (ran && said.verdict == VERDICT_RUNS) {
		check_price(attempt, said.quote, berth, outcome);
	} else if (ran) {
		check_charge(attempt, said.quote, berth, outcome);
	} else if (said.fix_count) {
		counts[WITH_FIX]++;
	} else if (said.blocks) {
		report(attempt, WITHOUT_FIX, "no fix", berth, outcome);
	}
	for (size_t i = 0; !ran && i < said.fix_count; i++) {
		try_fix(attempt, said.fixes[i], i);
	}
}

static void try_site(size_t index, void *counts)
{
	struct attempt attempt = {.site_seed = plan.seed + (int64_t)index, .counts = counts};
	uint64_t seed = (uint64_t)attempt.site_seed;
	struct made_up_site site = made_up_site(&seed, plan.release);

	attempt.lab = oracle_open(site, text("site%" PRId64, attempt.site_seed));
	for (; attempt.number < plan.skipped_jobs + plan.jobs; attempt.number++) {
		attempt.job = made_up_job(&site, &seed);
		if (attempt.number >= plan.skipped_jobs) {
			try_job(&attempt);
		}
	}
	lab_close(attempt.lab);
}

static void print_counts(const int64_t *counts)
{
	static const char *const titles[COUNT_COUNT] = {
		[JOBS] = "jobs submitted",
		[RAN] = "  ran",
		[REFUSED] = "  were refused",
		[NEVER_STARTED] = "  never started",
		[UNKNOWN_VERDICTS] = "verdicts unknown",
		[WRONG_ON_RUNNING] = "firm, and wrong on whether it runs",
		[WRONG_ON_REFUSAL] = "firm, and wrong between refused and never starts",
		[BLOCKED] = "jobs that ran, and that berth would have blocked",
		[UNKNOWN_PRICES] = "said to run, and did, with the price unknown",
		[WRONG_CHARGES] = "charges outside the quote, fixes included",
		[RANGES] = "jobs that ran and were quoted a range",
		[NEEDLESS_RANGES] = "  though every placement bills alike",
		[WITH_FIX] = "doomed jobs that got a fix",
		[WITHOUT_FIX] = "  and that were blocked and got none",
		[FIXES] = "fixes submitted",
		[FAILED_FIXES] = "  that did not start",
		[TEST_ONLY_RIGHT] = "sbatch --test-only right on whether it runs",
		[TEST_ONLY_ALONE_RIGHT] = "  where berth was wrong or did not know",
		[TEST_ONLY_PASSED_DOOMED] = "doomed jobs that it passed",
	};

	printf("%6" PRId64 " sites on Slurm %d.%02d\n", plan.sites, plan.release / 100,
	       plan.release % 100);
	for (size_t i = 0; i < COUNT_COUNT; i++) {
		printf("%6" PRId64 " %s\n", counts[i], titles[i]);
	}
	fflush(stdout);
}

static void read_plan(void)
{
	struct words numbers =
		words_split(&test_arena, text_or(getenv("BERTH_DIFFERENTIAL"), DEFAULT_PLAN), ",");

	assert_in_range(numbers.count, 3, 4);
	plan = (struct plan){amount_parse(numbers.items[0]), amount_parse(numbers.items[1]),
			     amount_parse(numbers.items[2]),
			     numbers.count > 3 ? amount_parse(numbers.items[3]) : 0, lab_release()};
	assert_true(plan.sites > 0 && plan.jobs > 0 && plan.seed >= 0 && plan.skipped_jobs >= 0);
}

static void agrees_with_slurm(void **state)
{
	int64_t labs = amount_parse(text_or(getenv("BERTH_LABS"), DEFAULT_LABS));
	int64_t counts[COUNT_COUNT] = {0};

	(void)state;
	lab_require();
	read_plan();
	assert_true(labs > 0);

	size_t failed;
	const int64_t *by_site = lab_side_by_side((size_t)plan.sites, (size_t)labs, sizeof counts,
						  try_site, &failed);

	for (int64_t i = 0; i < plan.sites * COUNT_COUNT; i++) {
		counts[i % COUNT_COUNT] += by_site[i];
	}
	print_counts(counts);

	int64_t doomed = counts[REFUSED] + counts[NEVER_STARTED];
	/* In a slice, each job is some percent. */
	int64_t max_unknown_percent = counts[JOBS] >= 1000 ? 3 : 10;

	assert_int_equal(failed, 0);
	assert_int_equal(counts[JOBS], plan.sites * plan.jobs);
	assert_true(counts[JOBS] < 40 || (counts[RAN] && counts[REFUSED] && counts[NEVER_STARTED]));
	assert_int_equal(counts[WRONG_ON_RUNNING], 0);
	assert_int_equal(counts[BLOCKED], 0);
	assert_int_equal(counts[WRONG_CHARGES], 0);
	assert_true(counts[UNKNOWN_VERDICTS] * 100 <= counts[JOBS] * max_unknown_percent);
	assert_true(counts[FAILED_FIXES] * 200 <= counts[FIXES]);
	assert_true(counts[WRONG_ON_REFUSAL] * 20 <= doomed);
	assert_true(counts[NEEDLESS_RANGES] * 100 <= counts[RAN]);
	assert_true(counts[WITH_FIX] * 10 >= doomed * 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_slurm)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
