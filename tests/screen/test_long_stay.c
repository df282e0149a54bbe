/*
 * A dashboard that is left open rests, and does not grow. This program starts itself as that
 * dashboard, with a clock and a poll() of its own, so that time passes whenever nothing is under
 * way.
 */
#include "base/clock.h"
#include "base/text.h"
#include "cli/cli.h"
#include "storage/probe.h"
#include "tests/support/fake.h"
#include "tests/support/screen.h"
#include "tests/support/steady_probe.h"
#include "ui/dashboard.h"

#include <curses.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LAPS = 12, WARM_LAPS = 4, SKIP_MS = 2 * 3600 * 1000, IDLE_MS = 100, SLEEPS = 30 };

/* One lap: every screen, and everyone's jobs. */
static const char keys[] = "12aaa34567";

static int64_t skipped_ms, paused_ms;

/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer's */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

int64_t clock_wall_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000 + skipped_ms;
}

/* No real time counts, so a stall neither ends a child nor sends the dashboard to rest. */
int64_t clock_steady_ms(void)
{
	return 1000000 + skipped_ms + paused_ms;
}

uint64_t clock_random(void)
{
	static uint64_t seed = 1;

	return test_random(&seed, UINT64_MAX);
}

static void note(const char *path, size_t figure)
{
	FILE *file = fopen(path, "ae");

	if (!file || fprintf(file, "%zu\n", figure) < 0 || fclose(file) != 0) {
		abort();
	}
}

static void skip_hours_and_press(void)
{
	static size_t pressed;

	if (pressed % strlen(keys) == 0) {
		note("heap", __sanitizer_get_current_allocated_bytes());
	}
	ungetch(pressed < LAPS * strlen(keys) ? keys[pressed % strlen(keys)] : '\003');
	pressed++;
	skipped_ms += SKIP_MS;
}

/* PRESSES come first, in place of sleeps. */
static void skip_sleep(const char *presses, int sleep_ms)
{
	static size_t turn;

	if (turn < strlen(presses)) {
		ungetch(presses[turn]);
	} else if (turn < strlen(presses) + SLEEPS) {
		note("sleeps", (size_t)sleep_ms);
		skipped_ms += sleep_ms;
	} else {
		ungetch('\003');
	}
	turn++;
}

/* With only the terminal and the signals to watch, no child is running. */
int poll(struct pollfd *fds, nfds_t nfds, int timeout)
{
	const char *presses = getenv("PRESSES");

	if (getenv("FAKE") && nfds == 2 && timeout > IDLE_MS) {
		if (presses) {
			skip_sleep(presses, timeout);
		} else {
			skip_hours_and_press();
		}
		timeout = 0;
	}
	struct timespec wait = {timeout / 1000, timeout % 1000 * 1000000L};
	int ready = ppoll(fds, nfds, timeout < 0 ? NULL : &wait, NULL);

	if (ready == 0) {
		paused_ms += nfds > 2 ? 1 : timeout;
	}
	return ready;
}

static const char *self;

static void ten_days_of_ever_new_jobs_leave_the_heap_as_it_was(void **state)
{
	if (!__sanitizer_get_current_allocated_bytes) {
		test_skip("a build with AddressSanitizer");
	}
	const char *fake = fake_new();

	fake_shell(fake, "mkdir ../steady; ln -s ../demo ../steady");
	fake_instead(fake, "squeue",
		     "poll=$((10000 + $(grep -c ^squeue $FAKE/calls))); "
		     "FAKE=$FAKE/steady $FAKE/bin/squeue \"$@\" | sed \"s/^[0-9]/$poll&/\"");
	struct screen *screen = screen_start(
		160, 50, fake_command(fake, text("BERTH_TEST_CLOCK= exec %s --theme dark", self)));

	assert_int_equal(screen_finish(screen), 0);
	struct words heap = words_split(&test_arena, test_read(text("%s/home/heap", fake)), "\n");

	assert_true(fake_calls(fake, "squeue") > 5 * LAPS);
	/* A leak shows in every later lap; a notice or a late reply, only in one. */
	int64_t min_bytes = INT64_MAX;

	for (size_t lap = LAPS - 2; lap <= LAPS; lap++) {
		min_bytes = min64(min_bytes, amount_parse(heap.items[lap]));
	}
	assert_in_range(min_bytes, 1, amount_parse(heap.items[WARM_LAPS]) + 256);
}

/* The longest that the dashboard asks to sleep, among COUNT sleeps from the first after PRESSES. */
static int64_t longest_sleep_ms(const char *presses, size_t count)
{
	const char *fake = fake_new();
	const char *command =
		text("BERTH_TEST_CLOCK= PRESSES=%s exec %s --theme dark", presses, self);

	assert_int_equal(screen_finish(screen_start(80, 24, fake_command(fake, command))), 0);
	struct words sleeps =
		words_split(&test_arena, test_read(text("%s/home/sleeps", fake)), "\n");
	int64_t longest_ms = 0;

	assert_int_equal(sleeps.count, SLEEPS);
	for (size_t i = 0; i < count; i++) {
		longest_ms = max64(longest_ms, amount_parse(sleeps.items[i]));
	}
	return longest_ms;
}

static void it_wakes_less_when_left_alone_unless_it_follows_a_log(void **state)
{
	assert_int_equal(longest_sleep_ms("2", 5), 1000);
	assert_int_equal(longest_sleep_ms("2", SLEEPS), 5000);
	assert_int_equal(longest_sleep_ms("2o", SLEEPS), 1000);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ten_days_of_ever_new_jobs_leave_the_heap_as_it_was),
		cmocka_unit_test(it_wakes_less_when_left_alone_unless_it_follows_a_log),
	};

	self = argv[0];
	if (argc > 1 && text_equal(argv[1], PROBE_ARGUMENT)) {
		return steady_probe_main(argc - 2, argv + 2);
	}
	return argc > 1 ? cli_main(argc, argv, dashboard_run)
			: cmocka_run_group_tests(tests, NULL, NULL);
}
