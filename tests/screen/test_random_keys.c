/*
 * The dashboard under seeded random keys, pastes, clicks, resizes and polls, for the sanitizers to
 * watch. This program starts itself as that dashboard, with a clock and a poll() of its own: the
 * seed decides what is typed, when time passes and when a child is heard, so a failure repeats.
 *
 * BERTH_RANDOM_KEYS=STEPS,SEED sets the steps for each kind of cluster, and the first seed.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "run/signals.h"
#include "storage/probe.h"
#include "tests/support/screen.h"
#include "tests/support/steady_probe.h"
#include "ui/dashboard.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { USUAL_STEPS = 500, SESSION_STEPS = 250, MAX_BURST = 8, CHILD_PATIENCE_S = 120 };
enum { KINDS = 4 };		   /* of cluster, no two of which get the same keys */
enum { FIRST_DAY_S = 2082758400 }; /* 2036: the same on any day, and after every file's time */

/* A user stays with one task for a while. A comma joins keys that are typed at once. */
static const struct {
	const char *way_in, *keys;
} tasks[] = {
	{"n", "Enter Enter Down Up End Del Esc Esc,n Esc,n n ^O ^O x Tab"},
	{"n,Enter,Esc,n", "^O ^O ^O Esc Esc Esc Down Up Del n"},
	{"4", "Enter Enter Tab Tab Tab Shift-Tab Left Right 0 9 h ^U ^W Backspace Home Del ^F ^R "
	      "^S ^T ^O ^X Down PgDn PgUp Esc n y ! s"},
	{"n,Down,Enter,x", "Tab,9,9,9 Tab Tab Up Right ^F ^R Down Enter Enter Esc ^S ^U y !"},
	{"2", "Down Down Up End Home Enter Space Left Right a s S / m * Esc o O v C N n PgDn PgUp"},
	{"2", "Down Down Enter x H U R T f i y y m * a Esc C PgDn r"},
	{"2,C", "PgDn PgDn PgUp Down Up End Home Right / Enter n N Esc,C Esc,v Esc,o,Enter"},
	{"7", "Down Down End Enter Enter Space a s / R R y o v C PgDn Esc r"},
	{"3", "Down Down Up End Enter Enter Left Right Space m / Backspace PgDn Esc r"},
	{"5", "Down Up End Enter Left Right PgDn Esc r"},
	{"5,+,x,Tab,Tab,y,Enter", "Enter Enter Esc Right Down Down s S E + a Tab ^U r"},
	{"6", "Down Up Enter Enter Left Right s Esc r"},
	{"1", "Down End Enter / p p 1 1 Esc r"},
	{"c", "Down Down Home / Esc PgDn c Enter 3 n"},
	{"?", "1 2 3 4 5 6 7 Tab Shift-Tab ? Esc t ^L WheelDown c n r Enter Enter q"},
};

static const char *const texts[] = {
	"4h",	    "2",	 "999999999999", "0",
	"-1",	    "1.5G",	 "all",		 "1-100%10",
	"gpu",	    "state:",	 "a100",	 "2G/core",
	"a&b|(c",   "\"",	 "%s%n",	 "é患👩‍🔬",
	"\xff\xc3", "job.sh",	 "~/job.sh",	 "2 a100, 16 cores",
	"{task}",   "\033[1;9Z", "./a && b",	 "99999 days",
	"a\nb\tc",
};

static struct {
	bool running;
	uint64_t seed;
	int64_t steps_left, start_ms, elapsed_ms;
	size_t task, task_steps_left;
	bool is_restless; /* the window often flips between two layouts during this task */
	int keyboard_fd;
	FILE *log;
} user;

static size_t pick(size_t count)
{
	return (size_t)test_random(&user.seed, count);
}

int64_t clock_wall_ms(void)
{
	return user.start_ms + user.elapsed_ms;
}

int64_t clock_steady_ms(void)
{
	return 1000000 + user.elapsed_ms;
}

uint64_t clock_random(void)
{
	static uint64_t seed;

	seed = seed ? seed : user.seed + 1;
	return test_random(&seed, UINT64_MAX);
}

/* Whatever is typed as a file's name, nothing is written outside the test's directory. */
int open(const char *file, int oflag, ...)
{
	mode_t mode = 0;

	if (oflag & O_CREAT) {
		va_list args;

		va_start(args, oflag);
		mode = va_arg(args, mode_t);
		va_end(args);
	}
	if (user.running && oflag & O_CREAT &&
	    (strstr(file, "../") || (*file == '/' && !text_after(file, getenv("FAKE"))))) {
		errno = EACCES;
		return -1;
	}
	return openat(AT_FDCWD, file, oflag, mode);
}

/* A child that has closed its output, or was killed, is about to end: that is no race here. */
pid_t waitpid(pid_t pid, int *stat_loc, int options)
{
	return wait4(pid, stat_loc, user.running ? 0 : options, NULL);
}

static void send_bytes(const char *bytes)
{
	if (!file_write_fd(user.keyboard_fd, bytes, strlen(bytes))) {
		abort();
	}
}

static void press(const char *joined, struct arena *arena)
{
	struct words keys = words_split(arena, joined, ",");

	for (size_t i = 0; i < keys.count; i++) {
		fprintf(user.log, "%s ", keys.items[i]);
		send_bytes(screen_key(keys.items[i]));
	}
}

static void press_any(struct arena *arena)
{
	if (!user.task_steps_left) {
		user.task = pick(COUNT_OF(tasks));
		user.task_steps_left = 8 + pick(30);
		user.is_restless = pick(2);
		press("Esc,Esc,Esc", arena);
		press(tasks[user.task].way_in, arena);
	}
	struct words keys = words_split(arena, tasks[user.task].keys, " ");

	user.task_steps_left--;
	press(keys.items[pick(keys.count)], arena);
}

static void type_text(bool pasted, struct arena *arena)
{
	size_t which = pick(COUNT_OF(texts) + 1);
	const char *text =
		which < COUNT_OF(texts) ? texts[which] : arena_printf(arena, "%0*d", 9000, 7);

	pasted = pasted || which == COUNT_OF(texts);
	fprintf(user.log, "%s text %zu", pasted ? "paste" : "type", which);
	send_bytes(pasted ? arena_printf(arena, "\033[200~%s\033[201~", text) : text);
}

static void click(struct arena *arena)
{
	size_t x = pick((size_t)COLS) + 1, y = pick((size_t)LINES) + 1;

	fprintf(user.log, "click %zu %zu", x - 1, y - 1);
	send_bytes(arena_printf(arena, "\033[<0;%zu;%zuM\033[<0;%zu;%zum", x, y, x, y));
}

static void resize(int columns, int lines)
{
	fprintf(user.log, "size %dx%d", columns, lines);
	resize_term(lines, columns);
	raise(SIGWINCH);
}

static void resize_anyhow(void)
{
	static const int sizes[][2] = {{1, 1},	  {2, 60},   {200, 3},	{39, 9},
				       {40, 10},  {41, 70},  {69, 12},	{250, 10},
				       {80, 24},  {80, 24},  {80, 24},	{129, 39},
				       {130, 40}, {160, 50}, {160, 50}, {300, 90}};
	const int *size = sizes[pick(COUNT_OF(sizes))];

	resize(size[0], size[1]);
}

/* Long enough for a poll, which finds the cluster changed. */
static void leave_for_a_while(struct arena *arena)
{
	const char *era = arena_printf(arena, "%zu\n", pick(1000));
	struct error err;

	user.elapsed_ms += (pick(4) ? 100 : 2 * HOUR_S) * INT64_C(1000);
	fprintf(user.log, "poll");
	if (!file_write(arena_printf(arena, "%s/era", getenv("FAKE")), era, strlen(era),
			FILE_REPLACE, &err)) {
		abort();
	}
}

static void take_step(bool children_run)
{
	struct arena arena = {0};
	size_t percent = pick(100);

	user.elapsed_ms += (int64_t)pick(400);
	if (user.steps_left-- <= 0) {
		raise(SIGHUP);
	} else if (percent < 4 && !children_run) {
		leave_for_a_while(&arena);
	} else if (percent < 11) {
		resize_anyhow();
	} else if (percent < 16) {
		click(&arena);
	} else if (percent < 22) {
		type_text(percent % 2, &arena);
	} else if (percent >= 70 && user.is_restless) {
		resize(COLS == 160 ? 80 : 160, COLS == 160 ? 24 : 50);
	} else {
		for (size_t count = percent < 40 ? 2 + pick(MAX_BURST - 1) : 1; count; count--) {
			press_any(&arena);
		}
	}
	fprintf(user.log, "\n");
	fflush(user.log);
	arena_fini(&arena);
}

/* Returns whether there are any. All that they wrote then waits in their pipes. */
static bool let_children_finish(const struct pollfd *pipes, nfds_t count)
{
	for (nfds_t i = 0; i < count; i++) {
		struct pollfd closed = {.fd = pipes[i].fd};

		while (closed.fd >= 0 && !closed.revents) {
			if (ppoll(&closed, 1, &(struct timespec){CHILD_PATIENCE_S, 0}, NULL) == 0) {
				abort();
			}
		}
	}
	return count > 0;
}

/* berth's own call watches the keyboard, the signals and then each child; ncurses calls it too. */
static int poll_by_seed(struct pollfd *fds, nfds_t nfds, int timeout)
{
	struct timespec wait = {timeout / 1000, timeout % 1000 * 1000000L};
	nfds_t heard = nfds;

	if (!user.running) {
		return ppoll(fds, nfds, timeout < 0 ? NULL : &wait, NULL);
	}
	if (nfds >= 2 && fds[1].fd == signals_fd()) {
		bool children_run = let_children_finish(fds + 2, nfds - 2);

		user.elapsed_ms++;
		if (fds[0].fd == STDIN_FILENO && ((!children_run && timeout > 0) || !pick(5))) {
			take_step(children_run);
			heard = pick(2) ? 2 : nfds;
		}
	}
	return ppoll(fds, heard, &(struct timespec){0}, NULL);
}

/* glibc declares that poll only writes to FDS, so gcc would warn of each read under that name. */
int poll(struct pollfd *fds, nfds_t nfds, int timeout) __attribute__((alias("poll_by_seed")));

/* One run of the dashboard, until a key quits it or the steps are used up. */
static int run_session(const char *kind, int64_t steps, uint64_t seed)
{
	struct error err = {""};
	struct document config = {.arena = &test_arena, .err = &err};
	struct dashboard_options order = {
		.cluster.demo = text_equal(kind, "demo"), .theme = "dark", .config = &config};
	int keyboard[2];

	user.seed = seed;
	user.steps_left = steps;
	user.start_ms = (FIRST_DAY_S + (int64_t)(seed % 1000) * 100 * DAY_S) * 1000;
	user.log = fopen("../steps", "we");
	if (!user.log || pipe2(keyboard, O_CLOEXEC) != 0 || dup2(keyboard[0], STDIN_FILENO) < 0) {
		return 1;
	}
	user.keyboard_fd = keyboard[1];
	user.running = true;
	setlocale(LC_CTYPE, pick(4) ? "C.UTF-8" : "C");

	int code = dashboard_run(&order, &err);

	user.running = false;
	fclose(user.log);
	fprintf(stderr, "%s\n", err.text);
	return code;
}

static const char *self;

/* The sessions share a home, so each finds the drafts and files of those before it. */
static void survive(const char *kind, const char *scheduler, const char *known_job, int64_t number)
{
	struct words size = words_split(&test_arena, getenv("BERTH_RANDOM_KEYS"), ",");
	int64_t steps = size.count ? amount_parse(size.items[0]) : USUAL_STEPS;
	int64_t seed = size.count > 1 ? amount_parse(size.items[1]) : 1;
	const char *fake = test_directory();
	const char *in_home =
		text("cd %s/home && env -i ASAN_OPTIONS=$ASAN_OPTIONS "
		     "UBSAN_OPTIONS=$UBSAN_OPTIONS LSAN_OPTIONS=$LSAN_OPTIONS FAKE=%s "
		     "PATH=%s/bin HOME=$PWD TMPDIR=%s BERTH_CACHE_DIR=%s/cache "
		     "MODULEPATH=$PWD VISUAL=editor TERM=xterm-256color TZ=UTC",
		     fake, fake, fake, fake, fake);

	assert_true(steps > 0 && known(seed));
	assert_int_equal(test_shell("tests/support/fake-unsteady %s %s", fake, scheduler).status,
			 0);
	assert_contains(test_shell("%s $(command -v berth) jobs", in_home).out, known_job);
	for (seed = seed * KINDS + number; steps > 0; seed += KINDS) {
		struct ran ran = test_shell("%s %s %s %" PRId64 " %" PRId64 " >/dev/null", in_home,
					    self, kind, min64(steps, SESSION_STEPS), seed);
		int64_t taken = amount_parse(text_trim(test_shell("wc -l <%s/steps", fake).out));

		if (ran.status != 0 || taken < 1) {
			fprintf(stderr, "%s\nThe last steps:\n%s", ran.err,
				test_shell("tail -n 25 %s/steps", fake).out);
			test_fail("session %" PRId64 " ended with status %d after %" PRId64
				  " steps",
				  seed, ran.status, taken);
		}
		steps -= taken;
	}
}

static void nothing_typed_crashes_the_demo(void **state)
{
	survive("demo", "slurm", "train-unet", 0);
}

static void nothing_typed_crashes_it_on_slurm(void **state)
{
	survive("live", "slurm", "train-unet", 1);
}

static void nothing_typed_crashes_it_on_pbs(void **state)
{
	survive("live", "openpbs", "running", 2);
}

static void nothing_typed_crashes_it_on_htcondor(void **state)
{
	survive("live", "condor", "train", 3);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_typed_crashes_the_demo),
		cmocka_unit_test(nothing_typed_crashes_it_on_slurm),
		cmocka_unit_test(nothing_typed_crashes_it_on_pbs),
		cmocka_unit_test(nothing_typed_crashes_it_on_htcondor),
	};

	self = argv[0];
	if (argc > 2 && text_equal(argv[1], PROBE_ARGUMENT)) {
		return steady_probe_main(argc - 2, argv + 2);
	}
	if (argc == 4) {
		return run_session(argv[1], amount_parse(argv[2]), (uint64_t)amount_parse(argv[3]));
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
