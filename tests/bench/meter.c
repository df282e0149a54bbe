#include "tests/bench/meter.h"

#include "base/buf.h"
#include "base/text.h"
#include "base/words.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <regex.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_S = 60, QUIET_MS = 30 };

struct arena bench_arena;

void bench_fail(const char *why)
{
	fprintf(stderr, "bench: %s\n", why);
	exit(1);
}

double now_s(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int compare(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	return (a > b) - (a < b);
}

double median(double *values, size_t count)
{
	qsort(values, count, sizeof *values, compare);
	return values[count / 2];
}

void meter_row(const char *what, const char *ours, const char *beside, double figure, double goal,
	       const char *unit)
{
	printf("| %s | %s | %s | %.3g%s | %.3g%s%s |\n", what, ours, beside, figure, unit, goal,
	       unit, figure <= goal ? "" : ", **missed**");
	fflush(stdout);
}

const char *meter_time(double seconds)
{
	return seconds < 1 ? text("%.3g ms", seconds * 1000) : text("%.3g s", seconds);
}

static char *const *split(const char *command)
{
	struct words words = words_split(&bench_arena, command, " ");

	words_add(&words, &bench_arena, NULL);
	return (char *const *)words.items;
}

struct spent meter_run(const char *command)
{
	char *const *argv = split(command);
	posix_spawn_file_actions_t actions;
	struct rusage usage;
	int status;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	double start_s = now_s();

	/* 1 is bad news, which is an answer too. */
	if (posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ) != 0 ||
	    wait4(pid, &status, 0, &usage) != pid || !WIFEXITED(status) ||
	    WEXITSTATUS(status) > 1) {
		bench_fail(text("'%s' failed", command));
	}
	posix_spawn_file_actions_destroy(&actions);
	return (struct spent){now_s() - start_s,
			      (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
				      (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) /
					      1e6,
			      (double)usage.ru_maxrss / 1024};
}

const char *meter_shell(const char *command)
{
	char line[256] = "";
	FILE *output = popen(command, "r");

	if (!output || (!fgets(line, sizeof line, output) && ferror(output)) ||
	    pclose(output) != 0) {
		bench_fail(text("'%s' failed", command));
	}
	return text("%s", text_trim(line));
}

struct session session_start(const char *command)
{
	char *const *argv = split(command);
	struct session session;

	session.pid =
		forkpty(&session.fd, NULL, NULL, &(struct winsize){.ws_row = 45, .ws_col = 160});
	if (session.pid == 0) {
		execvp(argv[0], argv);
		_exit(127);
	}
	fcntl(session.fd, F_SETFD, FD_CLOEXEC);
	return session;
}

static bool take(struct session session, int timeout_ms, struct buf *seen)
{
	char bytes[65536];

	if (poll(&(struct pollfd){.fd = session.fd, .events = POLLIN}, 1, timeout_ms) <= 0) {
		return false;
	}
	ssize_t got = read(session.fd, bytes, sizeof bytes);

	if (got <= 0) {
		bench_fail("the dashboard ended");
	}
	if (seen) {
		buf_append(seen, bytes, (size_t)got);
	}
	return true;
}

void session_await(struct session session, const char *pattern)
{
	double until_s = now_s() + PATIENCE_S;
	struct buf seen = {0};
	regex_t wanted;

	regcomp(&wanted, pattern, REG_EXTENDED | REG_NOSUB);
	while (regexec(&wanted, buf_text(&seen), 0, NULL, 0) != 0) {
		if (now_s() > until_s) {
			bench_fail(text("the dashboard never showed '%s'", pattern));
		}
		take(session, 1000, &seen);
	}
	regfree(&wanted);
	buf_fini(&seen);
}

void session_idle(struct session session, double seconds)
{
	for (double until_s = now_s() + seconds; now_s() < until_s;) {
		take(session, 50, NULL);
	}
}

double session_press(struct session session, const char *key)
{
	while (take(session, 0, NULL)) {
	}
	double start_s = now_s(), end_s = 0;

	if (write(session.fd, key, strlen(key)) < 0) {
		bench_fail("cannot type");
	}
	for (int wait_ms = 1000 * PATIENCE_S; take(session, wait_ms, NULL); wait_ms = QUIET_MS) {
		end_s = now_s();
	}
	return end_s - start_s;
}

double session_cpu_s(struct session session)
{
	const char *ticks = meter_shell(
		text("awk '{ print $14 + $15 + $16 + $17 }' /proc/%d/stat", session.pid));

	return strtod(ticks, NULL) / (double)sysconf(_SC_CLK_TCK);
}

static double own_cpu_s(struct session session)
{
	clockid_t clock;
	struct timespec used;

	if (clock_getcpuclockid(session.pid, &clock) != 0 || clock_gettime(clock, &used) != 0) {
		bench_fail("cannot read the dashboard's CPU time");
	}
	return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

struct key_cost session_cost_of(struct session session, const char *key)
{
	while (take(session, 0, NULL)) {
	}
	double start_s = own_cpu_s(session);
	struct key_cost cost = {0};

	if (write(session.fd, key, strlen(key)) < 0 || !take(session, 1000 * PATIENCE_S, NULL)) {
		bench_fail("a key drew nothing");
	}
	cost.to_frame_s = own_cpu_s(session) - start_s;
	for (double before_s = -1; cost.in_all_s != before_s;) {
		before_s = cost.in_all_s;
		session_idle(session, QUIET_MS / 1000.0);
		cost.in_all_s = own_cpu_s(session) - start_s;
	}
	return cost;
}

double session_peak_mb(struct session session)
{
	return strtod(meter_shell(text("awk '/VmHWM/ { print $2 }' /proc/%d/status", session.pid)),
		      NULL) /
	       1024;
}

void session_end(struct session session)
{
	kill(session.pid, SIGTERM);
	close(session.fd);
	waitpid(session.pid, NULL, 0);
}
