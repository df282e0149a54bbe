#include "tests/bench/varied.h"

#include "base/text.h"
#include "base/words.h"
#include "tests/bench/meter.h"

#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 5, MAX_KEYS = 100 };

#define DOWN "\033[B"

/* Each starts in the list of templates. Blanks part the keys. */
static const char *const typings[] = {
	/* MPI: a command, 2,000 tasks, a day too long for the default QOS, and too long for any */
	DOWN " " DOWN " \r . / x \t \t 2 0 0 0 \t 2 \t \t 4 d \t \t \t \033[Z \033[Z \033[Z 3 0 d",
	/* GPU: as many as a node has, then more, then for too long */
	DOWN " " DOWN " " DOWN " \r . / x \t 4 \177 1 6 \t \t 8 \t \t 6 d",
	/* One core: more cores and more memory than any node has */
	"\r . / x \t 6 4 0 \177 \t 5 T",
};

static const char *const scripts[] = {
	"-c 4 -t 60",	       "-c 4 -t 4-0",	     "-c 4 -t 30-0",
	"-n 2000 -t 4-0",      "-n 20000 -t 1-0",    "--mem=5T -t 60",
	"--gres=gpu:8 -t 6-0", "-G 64 -n 64 -t 6-0", "-N 50 --exclusive -t 8-0",
};

static double larger(double a, double b)
{
	return a > b ? a : b;
}

static const char *recording(int tenths)
{
	return text("%s/%d", text_or(getenv("BENCH_VARIED"), "."), tenths);
}

/* Each figure is the median of some runs, for the case in which it is worst. */
struct worst {
	double cpu_s, later_cpu_s, peak_mb;
};

static void type_keys(int tenths, const char *typing, struct worst *worst)
{
	struct words keys = words_split(&bench_arena, typing, " ");
	double to_frame_s[MAX_KEYS][RUNS], in_all_s[MAX_KEYS][RUNS];

	for (size_t run = 0; run < RUNS; run++) {
		meter_shell("rm -rf \"$BERTH_CACHE_DIR/state\"");

		struct session session =
			session_start(text("berth --replay %s new", recording(tenths)));

		session_await(session, "One core");
		session_idle(session, 2);
		for (size_t i = 0; i < keys.count; i++) {
			struct key_cost cost = session_cost_of(session, keys.items[i]);

			to_frame_s[i][run] = cost.to_frame_s;
			in_all_s[i][run] = cost.in_all_s;
		}
		worst->peak_mb = larger(worst->peak_mb, session_peak_mb(session));
		session_end(session);
	}
	for (size_t i = 0; i < keys.count; i++) {
		worst->cpu_s = larger(worst->cpu_s, median(to_frame_s[i], RUNS));
		worst->later_cpu_s = larger(worst->later_cpu_s, median(in_all_s[i], RUNS));
	}
}

static void check_script(int tenths, const char *options, struct worst *worst)
{
	const char *path = text("%s/job.sh", getenv("BERTH_CACHE_DIR"));
	double cpu_s[RUNS];

	meter_shell(text("printf '#!/bin/bash\\n#SBATCH %s\\nsrun ./work\\n' >%s", options, path));
	for (size_t run = 0; run < RUNS; run++) {
		struct spent spent =
			meter_run(text("berth --replay %s check %s", recording(tenths), path));

		cpu_s[run] = spent.cpu_s;
		worst->peak_mb = larger(worst->peak_mb, spent.peak_mb);
	}
	worst->cpu_s = larger(worst->cpu_s, median(cpu_s, RUNS));
}

static void compare_sizes(const char *what, void (*measure)(int, const char *, struct worst *),
			  const char *const *cases, size_t count, double goal_ms)
{
	struct worst tenth = {0}, whole = {0};

	for (size_t i = 0; i < count; i++) {
		measure(1, cases[i], &tenth);
		measure(10, cases[i], &whole);
	}
	meter_row(text("varied site, %s, CPU", what), meter_time(whole.cpu_s), "",
		  whole.cpu_s * 1000, goal_ms, " ms");
	meter_row("the same, against a tenth of the site", meter_time(whole.cpu_s),
		  meter_time(tenth.cpu_s), whole.cpu_s / tenth.cpu_s, 12, " x");
	if (whole.later_cpu_s > 0) {
		meter_row("the same, with the fixes, hints and ranking that follow",
			  meter_time(whole.later_cpu_s),
			  text("a tenth, %s", meter_time(tenth.later_cpu_s)),
			  whole.later_cpu_s / tenth.later_cpu_s, 12, " x");
	}
	meter_row("the same, peak memory", text("%.3g MB", whole.peak_mb),
		  text("a tenth, %.3g MB", tenth.peak_mb), whole.peak_mb, 64, " MB");
}

void bench_varied(void)
{
	meter_shell("mkdir -p \"$BERTH_CACHE_DIR\"");
	setenv("XDG_STATE_HOME", text("%s/state", getenv("BERTH_CACHE_DIR")), 1);
	setenv("XDG_CONFIG_HOME", text("%s/config", getenv("BERTH_CACHE_DIR")), 1);
	compare_sizes("the slowest key in the composer to its frame", type_keys, typings,
		      COUNT_OF(typings), 16);
	compare_sizes("the slowest `check` with its fixes", check_script, scripts,
		      COUNT_OF(scripts), 500);
}
