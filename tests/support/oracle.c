#include "tests/support/oracle.h"

#include "base/clock.h"
#include "base/text.h"
#include "tests/support/lab.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	POLL_US = 20000,
	PASS_MS = 1100, /* each scheduler makes a pass a second */
	/* A heterogeneous job is planned in one pass of backfill, and started in the next. */
	PASSES = 2,
	PATIENCE_MS = 180000,
};

enum column { STATE, REASON, TRES, TIME_LIMIT, QOS, PARTITION, ACCOUNT, HET_OFFSET, NODES };

struct passes {
	long main, backfill;
};

static char *ask(const char *lab, const char *command)
{
	struct ran ran = lab_run(lab, "root", command);

	if (ran.status != 0) {
		test_fail("%s: %s", command, ran.err);
	}
	return text_trim(ran.out);
}

const char *oracle_open(struct made_up_site site, const char *name)
{
	site.slurm_conf =
		text("%sJobCompType=jobcomp/filetxt\nJobCompLoc=ended\n", site.slurm_conf);

	const char *lab = made_up_lab(&site, name);

	/* Backfill runs only while some job could start, so root keeps one waiting on another. */
	test_write(text("%s/nudge.sh", lab), "#!/bin/sh\nexec sleep 36000\n");
	ask(lab, "sbatch -a 1-2 -p nudge -q nudge --nice -t 600 -o /dev/null nudge.sh");
	lab_await(lab, "squeue -ah -p nudge -t running | grep -q .");
	return lab;
}

static struct ran sbatch(const char *lab, const char *option, const char *script)
{
	test_write(text("%s/home/alice/job.sh", lab), script);

	struct ran ran = lab_run(lab, "alice", text("sbatch %s job.sh", option));

	if (strstr(ran.err, "Unable to contact") || strstr(ran.err, "timed out")) {
		test_fail("%s: sbatch %s\n%s%s", lab, option, script, ran.err);
	}
	return ran;
}

bool oracle_test_only(const char *lab, const char *script)
{
	return sbatch(lab, "--test-only", script).status == 0;
}

/* The outcome of the job if nothing changes. */
static struct job_outcome look(const char *lab, const char *id)
{
	struct job_outcome outcome = {
		.detail = ask(lab, text("squeue -ahr -t all -j %s -O "
					"State:|,Reason:|,tres-alloc:|,TimeLimit:|,QOS:_|,"
					"Partition:|,Account:|,HetJobOffset:|,NodeList:_",
					id))};
	struct words lines = words_split(&test_arena, outcome.detail, "\n");

	for (size_t i = 0; i < lines.count; i++) {
		struct words row = words_split(&test_arena, lines.items[i], "|");

		if (row.count <= NODES) {
			test_fail("squeue said: %s", outcome.detail);
		}
		outcome.in_parts = !text_equal(row.items[HET_OFFSET], "N/A");
		if (!text_equal(row.items[STATE], "PENDING") && strlen(row.items[NODES]) > 1) {
			words_add(&outcome.started, &test_arena, lines.items[i]);
		}
	}
	outcome.job_count = lines.count;
	outcome.verdict = outcome.started.count >= (outcome.in_parts ? lines.count : 1)
				  ? VERDICT_RUNS
				  : VERDICT_NEVER_STARTS;
	return outcome;
}

static struct passes count_passes(const char *lab)
{
	const char *label = "Total cycles:", *main = strstr(ask(lab, "sdiag"), label);
	const char *backfill = main ? strstr(main + 1, label) : NULL;

	if (!backfill) {
		test_fail("sdiag counts no cycles");
	}
	return (struct passes){strtol(main + strlen(label), NULL, 10),
			       strtol(backfill + strlen(label), NULL, 10)};
}

static off_t size_of_ended(const char *lab)
{
	struct stat status;

	return stat(text("%s/log/ended", lab), &status) == 0 ? status.st_size : 0;
}

/* Waits for a pass, or until a job ends. Watching the log costs far less than asking squeue. */
static void pause_for_news(const char *lab, off_t *seen)
{
	int64_t until_ms = clock_steady_ms() + PASS_MS;

	while (size_of_ended(lab) == *seen && clock_steady_ms() < until_ms) {
		usleep(POLL_US);
	}
	*seen = size_of_ended(lab);
}

static void keep_patience(int64_t since_ms, const char *detail)
{
	if (clock_steady_ms() - since_ms > PATIENCE_MS) {
		test_fail("the lab has stalled: %s", detail);
	}
}

static struct job_outcome await_outcome(const char *lab, const char *id, off_t ended)
{
	int64_t since_ms = clock_steady_ms();
	struct passes first = count_passes(lab);

	for (bool settled = false;;) {
		if (!settled) {
			pause_for_news(lab, &ended);
		}
		struct job_outcome outcome = look(lab, id);

		if (settled || outcome.verdict == VERDICT_RUNS) {
			return outcome;
		}
		keep_patience(since_ms, outcome.detail);
		/* Backfill skips its turn unless something has changed. */
		ask(lab, "scontrol update PartitionName=nudge Hidden=YES");

		struct passes now = count_passes(lab);

		if (now.main < first.main || now.backfill < first.backfill) {
			first = now; /* the counts start again at midnight */
		}
		settled =
			now.main >= first.main + PASSES && now.backfill >= first.backfill + PASSES;
	}
}

static void await_end(const char *lab, const char *id, const char *states)
{
	int64_t since_ms = clock_steady_ms();

	for (useconds_t pause_us = POLL_US; strstr(states, "ING|"); pause_us += POLL_US) {
		keep_patience(since_ms, states);
		if (strstr(states, "PENDING|")) {
			lab_run(lab, "root", "scancel --quiet --user=alice --state=PENDING");
		}
		usleep(pause_us);
		states = look(lab, id).detail;
	}
}

struct job_outcome oracle_submit(const char *lab, const char *script)
{
	off_t ended = size_of_ended(lab);
	struct ran sent = sbatch(lab, "--parsable", script);

	if (sent.status != 0) {
		return (struct job_outcome){.verdict = VERDICT_REFUSED,
					    .detail = text_trim(sent.err)};
	}
	const char *id = text_trim(sent.out);
	struct job_outcome outcome = await_outcome(lab, id, ended);

	if (outcome.verdict != VERDICT_RUNS &&
	    *ask(lab, "sinfo -ah -t down,drain,no_respond -o %N")) {
		test_fail("the lab has lost nodes: %s", ask(lab, "sinfo -aR"));
	}
	await_end(lab, id, outcome.detail);
	return outcome;
}

/* QOS ends in a mark, since it may be empty. A process has one lab. */
static double usage_factor(const char *lab, const char *qos)
{
	static const char *table;

	if (!table) {
		table = text("\n%s", ask(lab, "sacctmgr -nP show qos format=Name,UsageFactor"));
	}
	const char *row = strstr(table, text("\n%.*s|", (int)strlen(qos) - 1, qos));

	return row ? strtod(strchr(row, '|') + 1, NULL) : 1;
}

static double hours_of(const char *limit)
{
	static const double hours_in[] = {1.0 / 3600, 1.0 / 60, 1, 24};
	struct words clock = words_split(&test_arena, limit, "-:");
	double hours = 0;

	/* The backfill scheduler gives a year to a job that has no limit. */
	if (clock.count < 2 || text_equal(limit, "365-00:00:00")) {
		return INFINITY;
	}
	for (size_t i = 0; i < clock.count && i < COUNT_OF(hours_in); i++) {
		hours += strtod(clock.items[clock.count - 1 - i], NULL) * hours_in[i];
	}
	return hours;
}

/* Memory is counted in GiB. */
static double count_of(const char *allocated, const char *tres)
{
	const char *found = strstr(text(",%s", allocated), text(",%s=", tres));
	char *unit = NULL;
	double count = found ? strtod(strchr(found, '=') + 1, &unit) : 0;

	if (found && *unit == 'M') {
		return count / 1024;
	}
	return found && *unit == 'T' ? count * 1024 : count;
}

double oracle_charge(const char *lab, struct job_outcome outcome, const char *tres)
{
	double total = 0;

	for (size_t i = 0; i < outcome.started.count; i++) {
		struct words row = words_split(&test_arena, outcome.started.items[i], "|");
		double rate = count_of(row.items[TRES], tres) * usage_factor(lab, row.items[QOS]);

		total += rate > 0 ? rate * hours_of(row.items[TIME_LIMIT]) : 0;
	}
	/* The tasks of an array that have not started are taken to cost the same. */
	return total * (double)outcome.job_count / (double)outcome.started.count;
}

static const char *budgets_of(const char *lab, struct words row)
{
	const char *partition =
		ask(lab, text("scontrol -o show partition %s", row.items[PARTITION]));
	const char *partition_qos = strstr(partition, " QoS=") + strlen(" QoS=");
	const char *account = row.items[ACCOUNT];
	/* No made-up account has a grandparent but root. */
	const char *parent =
		ask(lab, text("sacctmgr -nP show assoc account=%s format=ParentName", account));

	return text("%s\n%s",
		    ask(lab, text("sacctmgr -nP show assoc account=%s,%s format=GrpTRESMins",
				  account, parent)),
		    ask(lab, text("sacctmgr -nP show qos name=%.*s,%.*s format=GrpTRESMins",
				  (int)strlen(row.items[QOS]) - 1, row.items[QOS],
				  (int)strcspn(partition_qos, " "), partition_qos)));
}

bool oracle_has_budget(const char *lab, struct job_outcome outcome, const char *tres)
{
	for (size_t i = 0; i < outcome.started.count; i++) {
		struct words row = words_split(&test_arena, outcome.started.items[i], "|");

		if (strstr(budgets_of(lab, row), text("%s=", tres))) {
			return true;
		}
	}
	return false;
}
