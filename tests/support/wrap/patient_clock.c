/*
 * Linked into the berth that the tests run, and into the tests, with ld's --wrap.
 *
 * With BERTH_TEST_CLOCK=PERCENT, the steady clock runs at that speed, and only while the process
 * sleeps and all below it sleep too. So a command that hangs times out, and one that a busy
 * machine holds up does not. The wall clock is the real one.
 */
#include "base/amount.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The children are looked at after each slice, unless it is too short to be worth that. */
enum { SLICE_MS = 100, SHORT_SLICE_MS = 5 };
/* children_wait watches the input and the signals, and then its children. */
enum { OWN_FDS = 2 };
/* A child that spins must time out in the end. */
enum { BUSY_SLOWDOWN = 50 };

int64_t __real_clock_steady_ms(void);
int __real_poll(struct pollfd *fds, nfds_t count, int timeout_ms);
int __real_usleep(useconds_t duration_us);

static int64_t percent, now_us;

__attribute__((constructor)) static void start_clock(void)
{
	percent = max64(amount_parse(getenv("BERTH_TEST_CLOCK")), 0);
	now_us = percent ? __real_clock_steady_ms() * 1000 : 0;
}

int64_t __wrap_clock_steady_ms(void)
{
	return percent ? now_us / 1000 : __real_clock_steady_ms();
}

int __wrap_usleep(useconds_t duration_us)
{
	now_us += duration_us;
	return __real_usleep(duration_us);
}

static bool is_child(pid_t pid)
{
	siginfo_t ignored;

	return pid > 0 && waitid(P_PID, (id_t)pid, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Whether it runs, waits for a CPU or a disk, or is stopped. */
static bool is_busy(pid_t pid)
{
	char text[128];

	snprintf(text, sizeof text, "/proc/%d/stat", pid);
	int fd = open(text, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		return false;
	}
	ssize_t length = read(fd, text, sizeof text - 1);

	close(fd);
	text[length > 0 ? length : 0] = '\0';
	return strstr(text, ") R ") || strstr(text, ") D ") || strstr(text, ") T ");
}

/* Each child leads a session, which holds what it starts. */
static bool has_busy_descendant(void)
{
	DIR *all = opendir("/proc");
	bool found = false;

	if (!all) {
		return false;
	}
	for (const struct dirent *entry; !found && (entry = readdir(all));) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		found = pid && (is_child(pid) || is_child(getsid(pid))) && is_busy(pid);
	}
	closedir(all);
	return found;
}

static int poll_slice(struct pollfd *fds, nfds_t count, int64_t slice_ms)
{
	int64_t since_ms = __real_clock_steady_ms();
	int ready = __real_poll(fds, count, (int)min64(slice_ms * 100 / percent, INT32_MAX));
	int64_t slept_ms = (__real_clock_steady_ms() - since_ms) * percent / 100;
	bool is_held_up = count > OWN_FDS && slice_ms > SHORT_SLICE_MS &&
			  (ready != 0 || has_busy_descendant());

	now_us += (ready ? min64(slept_ms, slice_ms) : slice_ms) * 1000 /
		  (is_held_up ? BUSY_SLOWDOWN : 1);
	return ready;
}

int __wrap_poll(struct pollfd *fds, nfds_t count, int timeout_ms)
{
	int ready = 0;

	if (!percent || timeout_ms <= 0) {
		now_us += 10; /* or a loop that looks without waiting would never end */
		return __real_poll(fds, count, timeout_ms);
	}
	if (count <= OWN_FDS) {
		return poll_slice(fds, count, timeout_ms);
	}
	for (int left_ms = timeout_ms; !ready && left_ms > 0; left_ms -= SLICE_MS) {
		ready = poll_slice(fds, count, min64(left_ms, SLICE_MS));
	}
	return ready;
}
