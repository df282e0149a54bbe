/* berth beside Slurm's own commands. tests/README.md has the method. */
#include "base/text.h"
#include "compose/compose.h"
#include "run/signals.h"
#include "submit/submission.h"
#include "tests/bench/meter.h"
#include "tests/bench/teams.h"
#include "tests/bench/varied.h"

#include <stdio.h>
#include <stdlib.h>

/* The names that the lab gives its jobs. */
#define A_JOB "(train|relax|md_run|blast|assemble|sweep|postproc|cfd)-[0-9]"
#define RPCS_OF_MINE "sdiag | awk -v u=\"$USER\" '$1 == u { sub(/.*count:/, \"\"); print $1 }'"

enum { RUNS = 21, QUICK_RUNS = 301, INSTANCES = 10, SCREENS = 7, IDLE_S = 60 };

static void forget(void)
{
	meter_shell("rm -rf \"$BERTH_CACHE_DIR\"");
}

static double first_frame_s(void)
{
	double start_s = now_s();
	struct session session = session_start("berth");

	session_await(session, A_JOB);
	double took_s = now_s() - start_s;

	session_idle(session, 2); /* its other queries end, and fill the cache */
	session_end(session);
	return took_s;
}

static bool discard(void *context, const char *bytes, size_t length)
{
	(void)context;
	(void)bytes;
	(void)length;
	return true;
}

/* The very command that berth runs for the user's jobs, into a pipe, with nothing parsed. */
static double own_query_s(void)
{
	const struct reader *reader = adapters[0]->readers[SOURCE_MY_JOBS];
	struct query query = {.token = "benchtoken",
			      .state = arena_alloc(&bench_arena, reader->state_size)};
	struct command_spec command = {0};

	reader->stages[0].plan(&query, &command);
	words_add(&command.set_variables, &query.scratch, "LC_ALL=C");
	signals_catch();
	double start_s = now_s();
	struct child *child = child_start(&command, NULL, discard, NULL);

	if (!child_await(child) || child->end.status != 0) {
		bench_fail("berth's own query failed");
	}
	double took_s = now_s() - start_s;

	child_free(child);
	signals_release();
	arena_fini(&query.scratch);
	return took_s;
}

static void bench_start(void)
{
	double cold[RUNS], warm[RUNS], theirs[RUNS], query[RUNS];

	for (size_t i = 0; i < RUNS; i++) {
		forget();
		theirs[i] = meter_run("squeue --me").wall_s;
		query[i] = own_query_s();
		cold[i] = first_frame_s();
		warm[i] = first_frame_s();
	}
	double cold_s = median(cold, RUNS), warm_s = median(warm, RUNS),
	       theirs_s = median(theirs, RUNS);
	const char *beside = text("`squeue --me` %s", meter_time(theirs_s));

	meter_row("first frame with my jobs, cold", meter_time(cold_s), beside, cold_s / theirs_s,
		  1.3, " x");
	printf("| of which the `squeue` that berth runs | %s | %s | %.3g x | |\n",
	       meter_time(median(query, RUNS)), beside, median(query, RUNS) / theirs_s);
	meter_row("first frame, from the cache", meter_time(warm_s), beside, warm_s / theirs_s, 0.2,
		  " x");
}

static void compare_cpu(const char *what, const char *ours, const char *theirs, size_t runs,
			double goal)
{
	double our_s[QUICK_RUNS], their_s[QUICK_RUNS];

	for (size_t i = 0; i < runs; i++) {
		our_s[i] = meter_run(ours).cpu_s;
		their_s[i] = meter_run(theirs).cpu_s;
	}
	double a = median(our_s, runs), b = median(their_s, runs);

	meter_row(what, meter_time(a), text("`%s` %s", theirs, meter_time(b)), a / b, goal, " x");
}

static void bench_list(void)
{
	compare_cpu("`jobs --all --fresh`, CPU with children", "berth jobs --all --fresh", "squeue",
		    RUNS, 1.4);
}

static void bench_brief(void)
{
	meter_run("berth status --fresh");
	compare_cpu("`status --brief` from a fresh cache, CPU", "berth status --brief", "/bin/true",
		    QUICK_RUNS, 3);
}

static double press_each(struct session session, const char *keys)
{
	struct words each = words_split(&bench_arena, keys, " ");
	double *took_s = arena_alloc(&bench_arena, each.count * sizeof *took_s);

	for (size_t i = 0; i < each.count; i++) {
		took_s[i] = session_press(session, each.items[i]);
	}
	return median(took_s, each.count);
}

static void bench_keys(void)
{
	static const char *const kinds[][2] = {
		{"scrolling", "j j j j j \033[6~ \033[6~ \033[6~ \033[6~ G g"},
		{"sorting", "s s s s s s s S S s"},
		{"sorting by name", "s S S S S S S"},
		{"filtering in that order", "/ a \x7f t r a i n \x7f \x7f \x7f \x7f \x7f"},
	};
	struct session session = session_start("berth");

	session_await(session, A_JOB);
	press_each(session, "3 2 a a");
	session_idle(session, 5);
	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		double took_s = press_each(session, kinds[i][1]);

		meter_row(text("key to screen on all jobs, %s", kinds[i][0]), meter_time(took_s),
			  "", took_s * 1000, 5, " ms");
	}
	press_each(session, "\r r"); /* while they are read again, there are two of each */
	session_idle(session, 5);
	double peak_mb = session_peak_mb(session);

	meter_row("peak memory, all jobs and nodes loaded", text("%.3g MB", peak_mb), "", peak_mb,
		  16, " MB");
	session_end(session);
}

static void bench_check(void)
{
	struct error err;
	struct cluster *cluster = cluster_open(&(struct cluster_options){0}, &err);
	struct draft draft = {0};
	double ours[QUICK_RUNS], theirs[RUNS];

	if (!cluster) {
		bench_fail(err.text);
	}
	cluster_fetch(cluster, WANT_RULES, INT32_MAX);
	draft_set(&draft, FIELD_COMMAND, "true");
	draft_set(&draft, FIELD_QUEUE, "gpu");
	draft_set(&draft, FIELD_GPUS, "2");
	draft_set(&draft, FIELD_GPU_TYPE, "a100");
	draft_set(&draft, FIELD_CPUS, "16");
	for (size_t i = 0; i < QUICK_RUNS; i++) {
		struct arena arena = {0};
		struct checker checker = cluster_checker(cluster, &arena);

		draft_set(&draft, FIELD_TIME, text("%zum", i + 1));
		double start_s = now_s();

		if (!draft_compose(&checker, &draft).review.result.cost.known) {
			bench_fail("the request was not priced");
		}
		ours[i] = now_s() - start_s;
		arena_fini(&arena);
	}
	for (size_t i = 0; i < RUNS; i++) {
		theirs[i] =
			meter_run(
				"sbatch --test-only -p gpu --gres=gpu:a100:2 -c16 -t60 --wrap=true")
				.wall_s;
	}
	double a = median(ours, QUICK_RUNS), b = median(theirs, RUNS);

	meter_row("write, check and price a request", meter_time(a),
		  text("`sbatch --test-only` %s", meter_time(b)), a / b, 1.0 / 30, " x");
	draft_fini(&draft);
	cluster_close(cluster);
}

static double rpcs(void)
{
	return strtod(meter_shell(RPCS_OF_MINE), NULL);
}

/* Opens a dashboard on each of SCREENS, and gives the worst of some idle minutes. */
static void idle(const char *const *screens, size_t count, int minutes, double *most_rpcs,
		 double *most_cpu_s)
{
	struct session sessions[INSTANCES];
	double first = rpcs(), own = rpcs() - first; /* what sdiag itself adds */

	forget();
	for (size_t i = 0; i < count; i++) {
		sessions[i] = session_start("berth");
		session_await(sessions[i], A_JOB);
		press_each(sessions[i], screens[i]);
	}
	session_idle(sessions[0], 5);
	while (minutes--) {
		double before = rpcs(), cpu_s = session_cpu_s(sessions[0]);

		for (double until_s = now_s() + IDLE_S; now_s() < until_s;) {
			for (size_t i = 0; i < count; i++) {
				session_idle(sessions[i], 0.05);
			}
		}
		double made = rpcs() - before - own;

		cpu_s = session_cpu_s(sessions[0]) - cpu_s;
		*most_rpcs = made > *most_rpcs ? made : *most_rpcs;
		*most_cpu_s = cpu_s > *most_cpu_s ? cpu_s : *most_cpu_s;
	}
	for (size_t i = 0; i < count; i++) {
		session_end(sessions[i]);
	}
}

static const char *const screens[INSTANCES] = {"1", "2", "3",	  "4",	 "5",
					       "6", "7", "2 a a", "3 m", "1"};

static void bench_idle(void)
{
	double most_rpcs = 0, cpu_s[2] = {0};

	for (size_t i = 0; i < COUNT_OF(cpu_s); i++) {
		idle(&screens[i], 1, 2, &most_rpcs, &cpu_s[i]);
	}
	meter_row("CPU in an idle minute with children, my jobs", meter_time(cpu_s[1]),
		  text("Overview %s", meter_time(cpu_s[0])), cpu_s[1], 0.25, " s");
	meter_row("RPCs in an idle minute, Overview or Jobs", text("%.0f", most_rpcs), "",
		  most_rpcs, 8, "");
}

static void bench_screens(void)
{
	double most_rpcs = 0, cpu_s = 0;

	for (size_t i = 2; i < SCREENS; i++) {
		idle(&screens[i], 1, 1, &most_rpcs, &cpu_s);
	}
	meter_row("RPCs in an idle minute, the worst other screen", text("%.0f", most_rpcs), "",
		  most_rpcs, 8, "");
}

static void bench_many(void)
{
	double most_rpcs = 0, cpu_s = 0;

	idle(screens, INSTANCES, 3, &most_rpcs, &cpu_s);
	meter_row("RPCs in an idle minute, ten instances on all screens", text("%.0f", most_rpcs),
		  "", most_rpcs, 8, "");
}

/* Each record is kept under ten names, or one; so the two recordings differ in size alone. */
static const char *multiplied(const char *recording, int copies)
{
	const char *copy = text("%s-%d", recording, copies);

	meter_shell(
		text("cp -r %s %s && cd %s && awk -v n=%d '/^NodeName=/ { for (i = 1; i < n; "
		     "i++) print \"NodeName=x\" i substr($0, 10) } 1' "
		     "../recording/nodes.txt >nodes.txt && awk -v n=%d '/^[0-9]/ { for (i = 1; i "
		     "< n; i++) print i \"00\" $0 } 1' ../recording/all-jobs.txt >all-jobs.txt",
		     recording, copy, copy, copies, copies));
	return copy;
}

static struct spent replay(const char *recording)
{
	struct spent jobs = meter_run(text("berth --replay %s jobs --all", recording));
	struct spent nodes = meter_run(text("berth --replay %s nodes", recording));

	return (struct spent){.cpu_s = jobs.cpu_s + nodes.cpu_s,
			      .peak_mb = jobs.peak_mb + nodes.peak_mb};
}

static void bench_scale(void)
{
	const char *recording = text("%s/recording", getenv("BERTH_CACHE_DIR"));

	forget();
	meter_run(text("berth record %s", recording));
	const char *small = multiplied(recording, 1), *large = multiplied(recording, 10);
	double one_s[RUNS], ten_s[RUNS];
	struct spent one, ten;

	for (size_t i = 0; i < RUNS; i++) {
		one = replay(small);
		ten = replay(large);
		one_s[i] = one.cpu_s;
		ten_s[i] = ten.cpu_s;
	}
	one.cpu_s = median(one_s, RUNS);
	ten.cpu_s = median(ten_s, RUNS);
	meter_row("ten times the jobs and nodes, CPU", meter_time(ten.cpu_s),
		  text("once %s", meter_time(one.cpu_s)), ten.cpu_s / one.cpu_s, 12, " x");
	meter_row("ten times the jobs and nodes, memory", text("%.0f MB", ten.peak_mb),
		  text("once %.0f MB", one.peak_mb), ten.peak_mb / one.peak_mb, 12, " x");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {{"start", bench_start},  {"list", bench_list},	  {"keys", bench_keys},
		     {"check", bench_check},  {"brief", bench_brief},	  {"scale", bench_scale},
		     {"idle", bench_idle},    {"screens", bench_screens}, {"many", bench_many},
		     {"varied", bench_varied}};
	struct words asked = {(const char **)argv + 1, (size_t)argc - 1};

	setenv("BERTH_CACHE_DIR", meter_shell("mktemp -d"), 1);
	setenv("TERM", "xterm-256color", 1);
	setenv("LANG", "C.UTF-8", 1);
	puts("| | berth | beside | result | goal |\n|---|---|---|---|---|");
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		if (!asked.count || words_contain(asked, parts[i].name)) {
			parts[i].run();
		}
	}
	if (words_contain(asked, "teams")) { /* it needs a lab of its own */
		bench_teams();
	}
	forget();
	return 0;
}
