#include "ui/terminal.h"

#include "base/file.h"
#include "base/text.h"

#include <curses.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"

/* Those that end a program and are not caught for an orderly exit. */
static const int fatal_signals[] = {SIGSEGV, SIGBUS,  SIGABRT, SIGFPE,	SIGILL, SIGUSR1,
				    SIGUSR2, SIGALRM, SIGPIPE, SIGXCPU, SIGXFSZ};
static struct sigaction previous[COUNT_OF(fatal_signals)];

static SCREEN *screen;
static struct termios shell_modes;
static char reset[256];
static size_t reset_length;
static volatile sig_atomic_t taken;

/* endwin is not safe in a handler. */
static void restore_and_die(int number)
{
	if (taken) {
		file_write_fd(STDOUT_FILENO, reset, reset_length);
		tcsetattr(STDIN_FILENO, TCSANOW, &shell_modes);
	}
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
		sigaction(fatal_signals[i], &previous[i], NULL);
	}
	raise(number);
}

static void guard_against_crashes(void)
{
	static const char *const capabilities[] = {"sgr0", "rmkx", "cnorm", "rmcup"};
	struct sigaction action = {.sa_handler = restore_and_die};
	SCOPED(buf_fini) struct buf text = {0};

	buf_add(&text, PASTE_OFF "\033[?1000l\033[?1006l");
	for (size_t i = 0; i < COUNT_OF(capabilities); i++) {
		const char *sequence = text_or(tigetstr(capabilities[i]), "");

		buf_append(&text, sequence, strcspn(sequence, "$")); /* less any padding */
	}
	reset_length = text.length < sizeof reset ? text.length : sizeof reset;
	memcpy(reset, buf_text(&text), reset_length);
	for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
		sigaction(fatal_signals[i], NULL, &previous[i]);
		if (previous[i].sa_handler != SIG_IGN) {
			sigaction(fatal_signals[i], &action, NULL);
		}
	}
	atexit(terminal_release);
}

bool terminal_open(struct error *err)
{
	/* A laptop's terminal is often newer than the cluster's list of them. */
	const char *const types[] = {text_or(getenv("TERM"), "xterm"), "xterm-256color", "xterm",
				     "vt100"};

	tcgetattr(STDIN_FILENO, &shell_modes);
	for (size_t i = 0; i < COUNT_OF(types) && !screen; i++) {
		screen = newterm(types[i], stdout, stdin);
	}
	if (!screen) {
		return error_set(err,
				 "this machine has no description of the terminal '%s'; the "
				 "commands in 'berth --help' work without one",
				 types[0]);
	}
	guard_against_crashes();
	raw();
	noecho();
	nonl();
	keypad(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	typeahead(-1);
	set_escdelay(25);
	mousemask(BUTTON1_PRESSED | BUTTON1_RELEASED | BUTTON4_PRESSED | BUTTON5_PRESSED, NULL);
	mouseinterval(0);
	endwin(); /* until the first, ncurses 6 writes at each move of the cursor (_nc_mvcur) */
	terminal_reclaim();
	return true;
}

void terminal_release(void)
{
	if (taken) {
		endwin();
		file_write_fd(STDOUT_FILENO, PASTE_OFF, strlen(PASTE_OFF));
		taken = 0;
	}
}

void terminal_reclaim(void)
{
	taken = 1;
	refresh();
	file_write_fd(STDOUT_FILENO, PASTE_ON, strlen(PASTE_ON));
	terminal_resize();
}

void terminal_suspend(void)
{
	struct sigaction usual = {.sa_handler = SIG_DFL}, ours;

	terminal_release();
	sigaction(SIGTSTP, &usual, &ours);
	kill(0, SIGTSTP); /* the whole job, as the terminal would: make may be our parent */
	sigaction(SIGTSTP, &ours, NULL);
	terminal_reclaim();
}

void terminal_resize(void)
{
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col) {
		resize_term(size.ws_row, size.ws_col);
	}
	clearok(curscr, TRUE);
}
