/*
 * berth against a real Slurm, on made-up sites and jobs. BERTH_DIFFERENTIAL=SITES,JOBS,SEED sets
 * how many sites, how many jobs on each, and the first site's seed.
 */
#include "base/file.h"
#include "base/text.h"
#include "tests/support/lab.h"
#include "tests/support/made_up.h"
#include "tests/support/oracle.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DEFAULT_PLAN "2,25,1"

enum count {
	JOBS,
	RAN,
	REFUSED,
	NEVER_STARTED,
	UNKNOWNS,
	WRONG_ON_RUNNING,
	WRONG_ON_REFUSAL,
	WRONG_CHARGES,
	RANGES,
	NEEDLESS_RANGES,
	MENDED,
	UNMENDED,
	FIXES,
	FAILED_FIXES,
	TEST_ONLY_RIGHT,
	TEST_ONLY_PASSED_DOOMED,
	SHOWN,
	COUNT_COUNT
};

struct worker {
	struct oracle *oracle;
	struct made_up_site site;
	uint64_t seed;
	int64_t jobs;
	const char *name;
	int64_t *counts; /* shared with the parent */
};

static void disagree(struct worker *worker, enum count count, const char *what, const char *script,
		     const struct judgement *said, struct fate fate)
{
	struct buf out = {0};

	worker->counts[count]++;
	worker->counts[SHOWN]++;
	buf_printf(&out, "---- %s on %s\n%sberth: %s, %s\n", what, worker->name, script,
		   verdict_name(said->verdict), cost_format(said->cost).text);
	for (size_t i = 0; i < said->finding_count; i++) {
		buf_printf(&out, "  %s\n", said->findings[i].message);
	}
	buf_printf(&out, "Slurm: %s, %s SU\n  %s\n", verdict_name(fate.verdict),
		   format_su(fate.charge_msu).text, fate.detail);
	file_write_fd(STDOUT_FILENO, out.data, out.length);
	buf_fini(&out);
}

static void try_fixes(struct worker *worker, const char *script, const struct judgement *said,
		      struct fate doom)
{
	struct fix_list fixes =
		advice_fixes(oracle_advisor(worker->oracle), script, strlen(script));

	worker->counts[MENDED] += fixes.count > 0;
	if (!fixes.count) {
		disagree(worker, UNMENDED, "no fix", script, said, doom);
	}
	/* The facts stay as they are meanwhile, since the fixes point into them. */
	for (size_t i = 0; i < fixes.count; i++) {
		const struct judgement *promise = &fixes.items[i].review.judgement;
		struct fate fate = oracle_submit(worker->oracle, fixes.items[i].script);

		worker->counts[FIXES]++;
		if (fate.verdict != VERDICT_RUNS) {
			disagree(worker, FAILED_FIXES, "failed fix", fixes.items[i].script, promise,
				 fate);
		} else if (!oracle_cost_holds(promise->cost, fate)) {
			disagree(worker, WRONG_CHARGES, "charge", fixes.items[i].script, promise,
				 fate);
		}
	}
}

static void try_job(struct worker *worker, struct made_up_job job)
{
	const struct advisor *advisor = oracle_advisor(worker->oracle);
	struct judgement said = advice_check(advisor, job.script, strlen(job.script)).judgement;
	bool passed = oracle_test_only(job.script);
	struct fate fate = oracle_submit(worker->oracle, job.script);
	bool ran = fate.verdict == VERDICT_RUNS, range = said.cost.min_msu != said.cost.max_msu;
	int64_t *counts = worker->counts;

	counts[JOBS]++;
	counts[ran ? RAN : fate.verdict == VERDICT_REFUSED ? REFUSED : NEVER_STARTED]++;
	counts[TEST_ONLY_RIGHT] += passed == ran;
	counts[TEST_ONLY_PASSED_DOOMED] += passed && !ran;
	counts[RANGES] += ran && range;
	if (said.verdict == VERDICT_UNKNOWN || fate.verdict == VERDICT_UNKNOWN) {
		disagree(worker, UNKNOWNS, "unknown", job.script, &said, fate);
	} else if (ran != (said.verdict == VERDICT_RUNS)) {
		disagree(worker, WRONG_ON_RUNNING, "running", job.script, &said, fate);
	} else if (said.verdict != fate.verdict) {
		disagree(worker, WRONG_ON_REFUSAL, "refusal", job.script, &said, fate);
	} else if (ran && !oracle_cost_holds(said.cost, fate)) {
		disagree(worker, WRONG_CHARGES, "charge", job.script, &said, fate);
	} else if (ran && range && job.bills_alike) {
		disagree(worker, NEEDLESS_RANGES, "needless range", job.script, &said, fate);
	}
	if (!ran && said.verdict != VERDICT_RUNS) {
		try_fixes(worker, job.script, &said, fate);
	}
}

static void try_jobs(struct oracle *oracle, void *context)
{
	struct worker *worker = context;

	worker->oracle = oracle;
	for (int64_t i = 0; i < worker->jobs; i++) {
		try_job(worker, made_up_job(&worker->site, &worker->seed));
	}
}

static void try_site(uint64_t seed, int64_t jobs, int64_t *counts)
{
	struct worker worker = {
		.name = text("site%" PRIu64, seed), .seed = seed, .jobs = jobs, .counts = counts};
	const char *profile = text("%s/%s", test_root(), worker.name);
	int64_t shown = counts[SHOWN];

	worker.site = made_up_site(&worker.seed);
	test_shell("mkdir -p %s", profile);
	test_write(text("%s/slurm.conf", profile),
		   text("%s" ORACLE_SLURM_CONF, worker.site.slurm_conf));
	test_write(text("%s/accounting", profile),
		   text("%s" ORACLE_ACCOUNTING, worker.site.accounting));

	const char *lab = lab_open(profile);
	bool finished = oracle_run(lab, "alice", try_jobs, &worker);

	if (!finished || counts[SHOWN] > shown) {
		printf("==== %s\n%s%s====\n", worker.name, worker.site.slurm_conf,
		       worker.site.accounting);
		fflush(stdout);
	}
	test_shell("tests/lab/slurm-lab down %s && rm -rf %s", lab, lab);
	assert_true(finished);
}

static void print_counts(const int64_t *counts, int sites)
{
	static const char *const titles[COUNT_COUNT] = {
		[JOBS] = "jobs submitted",
		[RAN] = "  ran",
		[REFUSED] = "  were refused",
		[NEVER_STARTED] = "  never started",
		[UNKNOWNS] = "verdicts unknown",
		[WRONG_ON_RUNNING] = "wrong on whether it runs",
		[WRONG_ON_REFUSAL] = "wrong on refused or never starts",
		[WRONG_CHARGES] = "charges outside the quote, fixes included",
		[RANGES] = "jobs that ran and were quoted a range",
		[NEEDLESS_RANGES] = "  though every placement bills alike",
		[MENDED] = "doomed jobs that got a fix",
		[UNMENDED] = "  and that got none",
		[FIXES] = "fixes submitted",
		[FAILED_FIXES] = "  that did not start",
		[TEST_ONLY_RIGHT] = "sbatch --test-only right on whether it runs",
		[TEST_ONLY_PASSED_DOOMED] = "doomed jobs that it passed",
	};

	printf("%6d sites\n", sites);
	for (size_t i = 0; i < SHOWN; i++) {
		printf("%6lld %s\n", (long long)counts[i], titles[i]);
	}
	fflush(stdout);
}

static void agrees_with_slurm(void **state)
{
	struct words plan =
		words_split(&test_arena, text_or(getenv("BERTH_DIFFERENTIAL"), DEFAULT_PLAN), ",");

	(void)state;
	lab_require();
	assert_int_equal(plan.count, 3);
	int sites = (int)amount_parse(plan.items[0]);
	int64_t jobs = amount_parse(plan.items[1]), seed = amount_parse(plan.items[2]);
	int64_t *counts = mmap(NULL, COUNT_COUNT * sizeof *counts, PROT_READ | PROT_WRITE,
			       MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	assert_true(counts != MAP_FAILED);
	for (int i = 0; i < sites; i++) {
		fflush(stdout);
		try_site((uint64_t)(seed + i), jobs, counts);
	}
	print_counts(counts, sites);

	int64_t doomed = counts[REFUSED] + counts[NEVER_STARTED];

	assert_int_equal(counts[JOBS], sites * jobs);
	assert_true(counts[RAN] > 0 && counts[REFUSED] > 0 && counts[NEVER_STARTED] > 0);
	assert_int_equal(counts[UNKNOWNS], 0);
	assert_int_equal(counts[WRONG_ON_RUNNING], 0);
	assert_true(counts[WRONG_ON_REFUSAL] * 20 <= doomed);
	assert_int_equal(counts[WRONG_CHARGES], 0);
	assert_int_equal(counts[NEEDLESS_RANGES], 0);
	assert_true(counts[MENDED] * 10 >= doomed * 9);
	assert_int_equal(counts[FAILED_FIXES], 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(agrees_with_slurm)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
