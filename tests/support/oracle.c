#include "tests/support/oracle.h"

#include "base/clock.h"
#include "base/text.h"

#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	POLL_US = 20000,
	/* A heterogeneous job is planned in one pass of backfill, and started in the next. */
	PASSES = 2,
	PATIENCE_MS = 60000,
};

static void become(const char *lab, const char *user)
{
	const struct passwd *entry = getpwnam(user);
	const char *home = text("%s/home/%s", lab, user);

	if (!entry || initgroups(user, entry->pw_gid) != 0 || setgid(entry->pw_gid) != 0 ||
	    setuid(entry->pw_uid) != 0 || chdir(home) != 0 || clearenv() != 0) {
		_exit(EXIT_FAILURE);
	}
	setenv("PATH", "/usr/local/bin:/usr/bin:/bin", 1);
	setenv("HOME", home, 1);
	setenv("SLURM_CONF", text("%s/etc/slurm.conf", lab), 1);
	setenv("BERTH_CACHE_DIR", text("%s/.cache", home), 1);
}

bool oracle_run(const char *lab, const char *user, void (*work)(struct oracle *, void *),
		void *context)
{
	const char *nudge = text("SLURM_CONF=%s/etc/slurm.conf salloc -Q -I -w nudge1 -p nudge -q "
				 "nudge -t 1 true 2>/dev/null",
				 lab);
	int ends[2], status = EXIT_FAILURE;

	test_shell("SLURM_CONF=%s/etc/slurm.conf sbatch -a 1-2 -p nudge -q nudge -w nudge2 --nice "
		   "-t 600 "
		   "-o /dev/null --wrap 'exec sleep 36000'",
		   lab);

	pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;

	if (child < 0) {
		return false;
	}
	close(ends[child == 0]);
	if (child == 0) {
		struct oracle oracle = {.nudge_fd = ends[0]};

		become(lab, user);
		work(&oracle, context);
		_exit(EXIT_SUCCESS);
	}
	/* A nudge that fails costs only time. */
	for (char byte; read(ends[1], &byte, 1) == 1 && system(nudge) != -1 &&
			write(ends[1], &byte, 1) == 1;) {
	}
	close(ends[1]);
	return waitpid(child, &status, 0) == child && status == 0;
}

static void nudge(const struct oracle *oracle)
{
	char byte = 0;

	if (write(oracle->nudge_fd, &byte, 1) != 1 || read(oracle->nudge_fd, &byte, 1) != 1) {
		_exit(EXIT_FAILURE);
	}
}

static struct cluster *read_afresh(unsigned sources)
{
	struct error err;
	struct cluster *cluster = cluster_open(&(struct cluster_options){.fresh = true}, &err);

	if (!cluster) {
		_exit(EXIT_FAILURE);
	}
	cluster_fetch(cluster, sources, PATIENCE_MS);
	return cluster;
}

/* An open cluster would wait some seconds before it asked for the usage again. */
const struct advisor *oracle_advisor(struct oracle *oracle)
{
	if (!oracle->cluster) {
		oracle->cluster = read_afresh(WANT_RULES);
		oracle->advisor = (struct advisor){.adapter = cluster_adapter(oracle->cluster),
						   .facts = cluster_facts(oracle->cluster),
						   .local_files = true,
						   .arena = &test_arena};
	}
	if (oracle->stale) {
		cluster_close(oracle->latest);
		oracle->latest = read_afresh(WANT(SOURCE_USAGE));
		oracle->advisor.facts.usage = cluster_facts(oracle->latest).usage;
		oracle->stale = false;
	}
	return &oracle->advisor;
}

/* All that COMMAND prints; *SUCCEEDED may be NULL. */
static char *run(const char *command, bool *succeeded)
{
	FILE *pipe = popen(text("exec %s 2>&1", command), "re");
	struct buf out = {0};
	char chunk[4096];

	for (size_t got; pipe && (got = fread(chunk, 1, sizeof chunk, pipe));) {
		buf_append(&out, chunk, got);
	}
	bool zero = pipe && pclose(pipe) == 0;

	if (succeeded) {
		*succeeded = zero;
	}
	return text_trim(buf_finish(&out, &test_arena));
}

static char *sbatch(const char *option, const char *script, bool *succeeded)
{
	test_write("job.sh", script);
	return run(text("sbatch %s job.sh", option), succeeded);
}

bool oracle_test_only(const char *script)
{
	bool passed;

	sbatch("--test-only", script, &passed);
	return passed;
}

enum column { STATE, REASON, TRES, TIME_LIMIT, QOS, PART, NODES, COLUMN_COUNT };

/*
 * Asked of sacctmgr here, so that a fault in berth's own reading cannot hide. QOS ends in a mark,
 * since it may be empty.
 */
static double usage_factor(const char *qos)
{
	static const char *table;

	if (!table) {
		table = text("\n%s", run("sacctmgr -nP show qos format=Name,UsageFactor", NULL));
	}
	const char *row = strstr(table, text("\n%.*s|", (int)strlen(qos) - 1, qos));

	return row ? strtod(strchr(row, '|') + 1, NULL) : 1;
}

static double charge_msu(struct words row)
{
	const char *billing = strstr(row.items[TRES], "billing=");
	struct words clock = words_split(&test_arena, row.items[TIME_LIMIT], "-:");
	static const double minutes_in[] = {1.0 / 60, 1, 60, 24 * 60};
	/* The backfill scheduler gives a year to a job that has no limit. */
	double minutes =
		clock.count < 2 || text_equal(row.items[TIME_LIMIT], "365-00:00:00") ? 1e30 : 0;

	for (size_t i = 0; i < clock.count; i++) {
		minutes += strtod(clock.items[clock.count - 1 - i], NULL) * minutes_in[i];
	}
	return (billing ? strtod(billing + strlen("billing="), NULL) : 0) * minutes *
	       usage_factor(row.items[QOS]) * 1000 / 60;
}

/* The fate that the job has if nothing changes. */
static struct fate look(const char *id)
{
	struct fate fate = {VERDICT_NEVER_STARTS, UNKNOWN,
			    run(text("squeue -h -r -t all -j %s -O 'State:|,Reason:|,tres-alloc:|,"
				     "TimeLimit:|,QOS:_|,HetJobOffset:|,NodeList:.'",
				     id),
				NULL)};
	struct words lines = words_split(&test_arena, fate.detail, "\n");
	double total = 0, started = 0;
	bool in_parts = false;

	for (size_t i = 0; i < lines.count; i++) {
		struct words row = words_split(&test_arena, lines.items[i], "|");

		if (row.count < NODES) {
			return (struct fate){VERDICT_UNKNOWN, UNKNOWN, fate.detail};
		}
		in_parts = !text_equal(row.items[PART], "N/A");
		if (!text_equal(row.items[STATE], "PENDING") && row.count > NODES &&
		    strlen(row.items[NODES]) > 1) {
			total += charge_msu(row);
			started++;
		}
	}
	if (started > 0 && (!in_parts || started == (double)lines.count)) {
		/* The tasks of an array that have not started are taken to cost the same. */
		total *= (double)lines.count / started;
		fate.verdict = VERDICT_RUNS;
		fate.charge_msu = total < 1e18 ? amount_from_real(total) : UNKNOWN;
	}
	return fate;
}

static void empty_queue(void)
{
	int64_t until_ms = clock_steady_ms() + PATIENCE_MS;

	while (*run("squeue -h --me -o %i", NULL) && clock_steady_ms() < until_ms) {
		run("scancel --quiet --me --state=PENDING", NULL);
		usleep(POLL_US);
	}
}

/* How many passes backfill has made. The main scheduler makes more. */
static int64_t backfill_passes(void)
{
	const char *cycles = strstr(text_or(strstr(run("sdiag", NULL), "Backfilling stats"), ""),
				    "Total cycles: ");

	cycles = text_or(text_after(text_or(cycles, ""), "Total cycles: "), "");
	return amount_scan(&cycles);
}

struct fate oracle_submit(struct oracle *oracle, const char *script)
{
	bool accepted;
	const char *said = sbatch("--parsable", script, &accepted),
		   *last_line = strrchr(said, '\n');
	int64_t since_ms = clock_steady_ms();
	struct fate fate = {VERDICT_REFUSED, UNKNOWN, said};

	if (!accepted) {
		bool outage = strstr(said, "Unable to contact") || strstr(said, "timed out");

		fate.verdict = outage ? VERDICT_UNKNOWN : VERDICT_REFUSED;
		return fate;
	}
	int64_t last_pass = amount_add(backfill_passes(), PASSES);

	for (bool settled = false; fate.verdict != VERDICT_RUNS && !settled;) {
		int64_t waited_ms = clock_steady_ms() - since_ms;

		nudge(oracle);
		usleep(waited_ms < 200 ? POLL_US : 15 * POLL_US);
		settled = known(last_pass) && backfill_passes() >= last_pass;
		fate = look(last_line ? last_line + 1 : said);
		if (fate.verdict != VERDICT_RUNS && waited_ms > PATIENCE_MS) {
			fate.verdict = VERDICT_UNKNOWN;
			break;
		}
	}
	empty_queue();
	oracle->stale = oracle->stale || fate.verdict == VERDICT_RUNS;
	return fate;
}

bool oracle_cost_holds(struct cost cost, struct fate fate)
{
	/* Each side rounds to a thousandth, for each part of the job. */
	return known(fate.charge_msu) ? cost.known && fate.charge_msu >= cost.min_msu - 1 &&
						fate.charge_msu <= cost.max_msu + 1
				      : !cost.known;
}
