#include "run/signals.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static const int caught[] = {SIGCHLD, SIGWINCH, SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static struct sigaction previous[COUNT_OF(caught)];
static int depth, wake[2] = {-1, -1};
static volatile sig_atomic_t resized, quit_signal;

static void note(int number)
{
	int saved = errno;

	if (number == SIGWINCH) {
		resized = 1;
	} else if (number != SIGCHLD) {
		quit_signal = number;
	}
	if (write(wake[1], "", 1) < 0) {
		errno = saved; /* a full pipe will wake the loop anyway */
	}
}

void signals_catch(void)
{
	struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART | SA_NOCLDSTOP};

	if (depth++ || (wake[0] < 0 && pipe2(wake, O_CLOEXEC | O_NONBLOCK) != 0)) {
		return;
	}
	for (size_t i = 0; i < COUNT_OF(caught); i++) {
		sigaction(caught[i], NULL, &previous[i]);
		bool ends_us = caught[i] != SIGCHLD && caught[i] != SIGWINCH;

		if (!ends_us || previous[i].sa_handler != SIG_IGN) { /* respect nohup */
			sigaction(caught[i], &action, NULL);
		}
	}
}

void signals_release(void)
{
	if (--depth == 0) {
		for (size_t i = 0; i < COUNT_OF(caught); i++) {
			sigaction(caught[i], &previous[i], NULL);
		}
	}
}

int signals_fd(void)
{
	return wake[0];
}

void signals_drain(void)
{
	char bytes[64];

	while (read(wake[0], bytes, sizeof bytes) > 0) {
	}
}

bool signals_take_resize(void)
{
	bool was = resized;

	resized = 0;
	return was;
}

int signals_quit(void)
{
	return quit_signal;
}

void signals_forget_interrupt(void)
{
	if (quit_signal == SIGINT || quit_signal == SIGQUIT) {
		quit_signal = 0;
	}
}

void signals_die_if_asked(void)
{
	if (quit_signal) {
		signal(quit_signal, SIG_DFL);
		raise(quit_signal);
	}
}
