#include "tests/bench/teams.h"

#include "tests/bench/meter.h"

#include <unistd.h>

enum { RUNS = 5 };

static void print_rows(const char *what, double *wall_s, double *cpu_s, double peak_mb,
		       const char *beside)
{
	double wall = median(wall_s, RUNS), cpu = median(cpu_s, RUNS);

	meter_row(what, text("%s (CPU %s)", meter_time(wall), meter_time(cpu)), beside, wall * 1000,
		  1000, " ms");
	meter_row("the same, peak memory", text("%.0f MB", peak_mb), "", peak_mb, 64, " MB");
}

static void time_command(const char *what, const char *before_each, const char *beside)
{
	double wall_s[RUNS], cpu_s[RUNS], peak_mb = 0;

	for (size_t run = 0; run < RUNS; run++) {
		meter_shell(before_each);
		struct spent spent = meter_run("berth team --all");

		wall_s[run] = spent.wall_s;
		cpu_s[run] = spent.cpu_s;
		peak_mb = spent.peak_mb > peak_mb ? spent.peak_mb : peak_mb;
	}
	print_rows(what, wall_s, cpu_s, peak_mb, beside);
}

static void time_dashboard(void)
{
	double wall_s[RUNS], cpu_s[RUNS], peak_mb = 0;

	for (size_t run = 0; run < RUNS; run++) {
		double start_s = now_s();
		struct session session = session_start("berth");

		session_await(session, "Budget");
		if (write(session.fd, "5", 1) != 1) {
			bench_fail("the dashboard takes no key");
		}
		session_await(session, "teams spent");
		wall_s[run] = now_s() - start_s;
		cpu_s[run] = session_cpu_s(session);
		session_idle(session, 2);
		peak_mb = session_peak_mb(session) > peak_mb ? session_peak_mb(session) : peak_mb;
		session_end(session);
	}
	print_rows("the dashboard, from its start to that table", wall_s, cpu_s, peak_mb, "");
}

void bench_teams(void)
{
	struct spent first = meter_run("berth team --all");

	time_command(
		"`team --all`, 40 teams and 100,000 jobs, from the kept data",
		"berth team --all >/dev/null",
		text("the first time, %s and %.0f MB", meter_time(first.wall_s), first.peak_mb));
	time_command("the same, when the last two days are due", "rm $BERTH_CACHE_DIR/slice-*-0-*",
		     "");
	time_dashboard();
}
