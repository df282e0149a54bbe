/*
 * What berth says of queued jobs, beside what Slurm then does with them, on made-up sites.
 * BERTH_QUEUED=SITES,JOBS,SEED sets how many sites, how many requests on each, and the first seed.
 */
#include "base/amount.h"
#include "base/text.h"
#include "base/words.h"
#include "tests/support/lab.h"
#include "tests/support/made_up.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_PLAN "2,120,1"

enum { LABS_AT_ONCE = 4 };

static struct plan {
	int64_t sites, requests, seed;
} plan;

struct counts {
	int64_t requests, queued, left_on_idle, never_started, stuck_and_started,
		stuck_and_never_started;
};

static const char *run_as(const char *lab, const char *user, const char *command)
{
	struct ran ran = lab_shell(lab, user, "%s", command);

	if (ran.status != 0) {
		test_fail("%s: %s", command, ran.err);
	}
	return ran.out;
}

/* Root's blocker takes every node, before any is reserved. */
static const char *open_blocked_site(const char *name, struct made_up_site site)
{
	const char *setup = site.setup;
	struct words ranges = {0};
	int nodes = 0;

	for (int i = 0; i < MADE_UP_KINDS; i++) {
		words_add(&ranges, &test_arena, text("%c[1-%d]", 'a' + i, site.kinds[i].nodes));
		nodes += site.kinds[i].nodes;
	}
	site.slurm_conf =
		text("%sMinJobAge=3600\nPartitionName=blocker Nodes=%s Hidden=YES RootOnly=YES\n",
		     site.slurm_conf, words_join(&test_arena, ranges, ","));
	/* These would let only the first few requests into the queue. */
	site.accounting = test_shell("sed -E 's/(SubmitJobs[A-Za-z]*=[0-9]+)/\\1000/g' <<<%s",
				     test_quote(site.accounting))
				  .out;
	site.setup = NULL;

	const char *lab = made_up_lab(&site, name);

	run_as(lab, "root",
	       text("sbatch -J blocker -p blocker -q nudge -N %d --exclusive --mem=0 -t 600 "
		    "-o /dev/null --wrap 'exec sleep 36000'",
		    nodes));
	lab_await(lab, "squeue -ah -n blocker -t running | grep -q .");
	run_as(lab, "root", text("cd %s; set -e; %s", lab, setup));
	return lab;
}

/* Request number N is the file N.sh, and its job has that name. */
static void submit_requests(const char *lab, const struct made_up_site *site, uint64_t *seed,
			    int64_t count)
{
	for (int64_t i = 0; i < count; i++) {
		test_write(text("%s/home/alice/%" PRId64 ".sh", lab, i),
			   made_up_job(site, seed).script);
	}
	lab_shell(lab, "alice", "for n in {0..%" PRId64 "}; do sbatch $n.sh; done", count - 1);
}

/* Returns once both schedulers have been through the whole queue since it was called. */
static void let_schedulers_look(const char *lab)
{
	const char *cycles = "$(sdiag | awk '/Total cycles/ { printf \"%s \", $3 }')";
	struct words before =
		words_split(&test_arena, run_as(lab, "root", text("echo %s", cycles)), " \n");

	assert_int_equal(before.count, 2);
	/* Backfill skips its turn unless something has changed, or if no job could start. */
	lab_await(lab,
		  "squeue -ah -p nudge -t pending | grep -q . || "
		  "sbatch -Q -a 1-2 -p nudge -q nudge -t 1 -o /dev/null --wrap 'exec sleep 60'; "
		  "scontrol update PartitionName=nudge Hidden=YES; set -- %s; "
		  "(($1 >= %s + 2 && $2 >= %s + 2))",
		  cycles, before.items[0], before.items[1]);
}

/* Returns once none of the jobs runs, and neither scheduler starts another. */
static void let_jobs_run(const char *lab)
{
	const char *list = "squeue -ahr -u alice -o '%i %T' | sort", *before;

	do {
		lab_await(lab, "! squeue -ah -u alice -o %%T | grep -qv PENDING");
		before = run_as(lab, "root", list);
		let_schedulers_look(lab);
	} while (!text_equal(before, run_as(lab, "root", list)));
}

/* The names of the jobs that have got nodes. */
static struct words list_started(const char *lab)
{
	return words_split(
		&test_arena,
		run_as(lab, "root",
		       "squeue -ah -u alice -t all -o '%j %N' | awk 'NF > 1 { print $1 }'"),
		"\n");
}

/* Holds the jobs that are not just waiting for nodes, or else the first in line. False at the last.
 */
static bool hold_next(const char *lab)
{
	return lab_shell(
		       lab, "root",
		       "line='^[0-9]+ [0-9]+ (Priority|Resources|None|Nodes "
		       "required|ReqNodeNotAvail)'; "
		       "jobs=$(squeue -ah -u alice -S -Q,i -o '%%F %%Q %%r' | awk '$2 > 0 && "
		       "!seen[$1]++'); "
		       "(($(wc -l <<<\"$jobs\") > 1)) && grep -qE \"$line\" <<<\"$jobs\" || exit; "
		       "for id in $({ grep -vE \"$line\" <<<\"$jobs\" || head -n 1 <<<\"$jobs\"; } "
		       "| cut -d ' ' -f 1); "
		       "do scontrol hold $id; done; true")
		       .status == 0;
}

static void free_cluster(const char *lab)
{
	run_as(lab, "root", "scancel -n blocker");
	lab_await_no_jobs(lab, "-n blocker");
	/* A job that never starts can keep the nodes from those behind it. */
	do {
		let_jobs_run(lab);
	} while (hold_next(lab));
	lab_shell(lab, "root",
		  "for id in $(squeue -ah -u alice -o '%%F %%r' | awk '/JobHeld/ { print $1 }'); "
		  "do scontrol release $id; done");
}

/* On a busy cluster a job gets whichever nodes come free, and may meet its limits on those. */
static void free_nodes_by_turns(const char *lab, const struct made_up_site *site)
{
	for (int i = 0; i < MADE_UP_KINDS; i++) {
		for (int node = 1; node <= site->kinds[i].nodes; node++) {
			run_as(lab, "root",
			       text("scontrol update NodeName=$(sinfo -h -p blocker -o %%N) "
				    "State=DRAIN "
				    "Reason=busy; scontrol update NodeName=%c[1-%d] State=RESUME",
				    'a' + i, node));
			let_jobs_run(lab);
		}
	}
}

/* With a few CPUs free on each node, a job is spread over more of them. */
static void free_parts_of_nodes(const char *lab, const struct made_up_site *site, int cores)
{
	for (int i = 0; i < MADE_UP_KINDS; i++) {
		const struct made_up_kind *kind = &site->kinds[i];
		int taken = (kind->sockets * kind->cores - cores) * kind->threads;

		for (int node = 1; taken > 0 && node <= kind->nodes; node++) {
			run_as(lab, "root",
			       text("sbatch -J blocker -p blocker -q nudge -w %c%d -c %d --mem=1 "
				    "-t 600 "
				    "-o /dev/null --wrap 'exec sleep 36000'",
				    'a' + i, node, taken));
		}
	}
	lab_shell(lab, "root",
		  "scontrol update NodeName=$(sinfo -h -p blocker -t drain -o %%N) State=RESUME");
	let_jobs_run(lab);
	run_as(lab, "root", "scancel -n blocker");
	lab_await_no_jobs(lab, "-n blocker");
}

static json_t *ask_berth(const char *lab, const char *arguments)
{
	struct ran ran = lab_shell(lab, "alice", "berth %s --json", arguments);
	json_t *reply = json_loads(ran.out, 0, NULL);

	if (!reply || !json_is_array(json_object_get(reply, "jobs"))) {
		test_fail("berth %s: %s", arguments, ran.err);
	}
	return reply;
}

static const char *member(const json_t *job, const char *key)
{
	return arena_strdup(&test_arena, json_string_value(json_object_get(job, key)));
}

/* The KEY of each job in REPLY, or of each that it calls stuck. */
static struct words list_jobs(const json_t *reply, const char *key, bool only_stuck)
{
	const json_t *jobs = json_object_get(reply, "jobs");
	struct words found = {0};

	for (size_t i = 0; i < json_array_size(jobs); i++) {
		const json_t *job = json_array_get(jobs, i);

		if (!only_stuck || json_is_true(json_object_get(job, "stuck")) ||
		    text_equal(member(job, "verdict"), "never-starts")) {
			words_add_unique(&found, &test_arena, member(job, key));
		}
	}
	words_sort(found);
	return found;
}

/* Slurm's reasons come and go, so all are asked about one recording of the queue. */
static void assert_commands_agree(const char *lab, const json_t *jobs)
{
	const char *ids = words_join(&test_arena, list_jobs(jobs, "id", false), "' '");
	const char *stuck = words_join(&test_arena, list_jobs(jobs, "name", true), " ");
	const char *const others[] = {"status", "jobs --all", text("why '%s'", ids)};

	for (size_t i = 0; i < COUNT_OF(others); i++) {
		json_t *reply = ask_berth(lab, text("--replay queue %s", others[i]));

		assert_string_equal(words_join(&test_arena, list_jobs(reply, "name", true), " "),
				    stuck);
		json_decref(reply);
	}
}

static void show(const char *lab, const char *what, const char *name)
{
	printf("---- %s: %s\n%s", what, name, test_read(text("%s/home/alice/%s", lab, name)));
}

static void try_site(size_t index, void *results)
{
	struct counts *counts = results;
	uint64_t seed = (uint64_t)plan.seed + index;
	const char *name = text("queued%" PRIu64, seed);
	struct made_up_site site = made_up_site(&seed, lab_release());
	const char *lab = open_blocked_site(name, site);

	submit_requests(lab, &site, &seed, plan.requests);
	let_schedulers_look(lab);
	run_as(lab, "alice", "berth record queue");

	json_t *jobs = ask_berth(lab, "--replay queue jobs");
	struct words queued = list_jobs(jobs, "name", false), stuck = list_jobs(jobs, "name", true);

	assert_commands_agree(lab, jobs);
	json_decref(jobs);

	free_cluster(lab);

	struct words started = list_started(lab);

	free_nodes_by_turns(lab, &site);
	free_parts_of_nodes(lab, &site, 2);
	free_parts_of_nodes(lab, &site, 5);

	struct words ever_started = list_started(lab);

	printf("==== %s\n", name);
	counts->requests += plan.requests;
	for (size_t i = 0; i < queued.count; i++) {
		bool was_stuck = words_contain(stuck, queued.items[i]);
		bool ran = words_contain(ever_started, queued.items[i]);

		counts->queued++;
		counts->left_on_idle += !words_contain(started, queued.items[i]);
		counts->never_started += !ran;
		counts->stuck_and_started += was_stuck && ran;
		counts->stuck_and_never_started += was_stuck && !ran;
		if (ran == was_stuck) {
			show(lab,
			     ran ? "called stuck, and started"
				 : "called waiting, and never started",
			     queued.items[i]);
		}
	}
	fflush(stdout);
	lab_close(lab);
}

static void print_count(int64_t count, const char *title)
{
	printf("%6" PRId64 " %s\n", count, title);
}

static void no_stuck_job_starts_and_few_are_missed(void **state)
{
	struct words numbers =
		words_split(&test_arena, text_or(getenv("BERTH_QUEUED"), DEFAULT_PLAN), ",");
	struct counts counts = {0};

	(void)state;
	lab_require();
	assert_int_equal(numbers.count, 3);
	plan = (struct plan){amount_parse(numbers.items[0]), amount_parse(numbers.items[1]),
			     amount_parse(numbers.items[2])};
	assert_true(plan.sites > 0);

	size_t failed;
	const struct counts *site =
		lab_side_by_side((size_t)plan.sites, LABS_AT_ONCE, sizeof *site, try_site, &failed);

	for (int64_t i = 0; i < plan.sites; i++, site++) {
		counts.requests += site->requests;
		counts.queued += site->queued;
		counts.left_on_idle += site->left_on_idle;
		counts.never_started += site->never_started;
		counts.stuck_and_started += site->stuck_and_started;
		counts.stuck_and_never_started += site->stuck_and_never_started;
	}
	print_count(counts.requests, "requests");
	print_count(counts.queued, "  were queued");
	print_count(counts.left_on_idle, "    did not start on the freed cluster");
	print_count(counts.never_started, "      nor on some of its nodes, or parts of them");
	print_count(counts.stuck_and_never_started, "        and were called stuck");
	print_count(counts.stuck_and_started, "were called stuck, and started");
	assert_int_equal(failed, 0);
	assert_true(counts.never_started > 0 && counts.never_started < counts.queued);
	assert_int_equal(counts.stuck_and_started, 0);
	/* In a slice, each job is some percent. */
	assert_true(counts.stuck_and_never_started * 100 >=
		    counts.never_started * (counts.queued >= 1000 ? 95 : 85));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_stuck_job_starts_and_few_are_missed)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
