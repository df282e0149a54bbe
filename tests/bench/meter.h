/* Timing programs, on a terminal or off it. A failure ends the benchmark. */
#ifndef BERTH_TESTS_BENCH_METER_H
#define BERTH_TESTS_BENCH_METER_H

#include "base/arena.h"

#include <stdbool.h>
#include <sys/types.h>

extern struct arena bench_arena;

#define text(...) arena_printf(&bench_arena, __VA_ARGS__)

_Noreturn void bench_fail(const char *why);
double now_s(void);
/* Sorts VALUES. */
double median(double *values, size_t count);

/* Prints a row of the table of results. */
void meter_row(const char *what, const char *ours, const char *beside, double figure, double goal,
	       const char *unit);
/* As "13 ms". */
const char *meter_time(double seconds);

struct spent {
	double wall_s, cpu_s; /* with its children */
	double peak_mb;
};

/* Runs the blank-separated words of COMMAND, with no shell and its output thrown away. */
struct spent meter_run(const char *command);
/* The first line that a command of the shell prints. */
const char *meter_shell(const char *command);

/* A program on a terminal of 160x45. */
struct session {
	pid_t pid;
	int fd;
};

struct session session_start(const char *command);
/* Reads until what it prints matches the extended regular expression PATTERN. */
void session_await(struct session session, const char *pattern);
/* Reads for so long. */
void session_idle(struct session session, double seconds);
/* Types KEY; the seconds until the last of what is drawn for it. */
double session_press(struct session session, const char *key);

/* In CPU time, which a busy machine changes little. */
struct key_cost {
	double to_frame_s; /* until the first of what is drawn for it has been read */
	double in_all_s;   /* until the program rests */
};

struct key_cost session_cost_of(struct session session, const char *key);
/* So far, with its children that have ended. */
double session_cpu_s(struct session session);
double session_peak_mb(struct session session);
void session_end(struct session session);

#endif
