#include "tests/support/screen.h"

#include "base/amount.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/words.h"
#include "tests/support/wrap/frame_marks.h"

#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utmp.h>
#include <vterm.h>

/* The longest wait is for the dashboard's next poll, on a busy machine. */
enum { TIMEOUT_MS = 300000, QUIET_MS = 700 };
/* screen/test_long_stay does all its work while its end is waited for. */
enum { END_TIMEOUT_MS = 900000 };

struct screen {
	VTerm *terminal;
	VTermScreen *cells;
	int fd;
	pid_t pid;
	struct buf output;
	size_t shown; /* how much of the output the terminal has been given */
	struct termios modes;
};

struct screen *screen_start(int columns, int lines, const char *command)
{
	struct screen *screen = arena_alloc(&test_arena, sizeof *screen);
	struct winsize size = {.ws_row = (unsigned short)lines, .ws_col = (unsigned short)columns};
	const char *path = text("%s/bin:%s", test_root(), getenv("PATH"));
	int follower;

	setlocale(LC_CTYPE, "C.UTF-8");
	assert_int_equal(openpty(&screen->fd, &follower, NULL, NULL, &size), 0);
	/* A later program that kept it open would prevent a hang-up. */
	fcntl(screen->fd, F_SETFD, FD_CLOEXEC);
	tcgetattr(follower, &screen->modes);
	screen->pid = fork();
	if (screen->pid == 0) {
		static const char *const unset[] = {"NO_COLOR", "COLORFGBG", "BERTH_THEME",
						    "COLUMNS",	"LINES",     "LC_ALL",
						    "LC_CTYPE", "VISUAL"};

		for (size_t i = 0; i < COUNT_OF(unset); i++) {
			unsetenv(unset[i]);
		}
		setenv("PATH", path, 1);
		setenv("TERM", "xterm-256color", 1);
		setenv("LANG", "C.UTF-8", 1);
		setenv("TZ", "UTC", 1);
		for (int number = 1; number < NSIG; number++) {
			signal(number, SIG_DFL);
		}
		close(screen->fd);
		login_tty(follower);
		execlp("bash", "bash", "-c", command, (char *)NULL);
		_exit(127);
	}
	close(follower);
	screen->terminal = vterm_new(lines, columns);
	vterm_set_utf8(screen->terminal, 1);
	screen->cells = vterm_obtain_screen(screen->terminal);
	vterm_screen_enable_altscreen(screen->cells, 1);
	vterm_screen_reset(screen->cells, 1);
	return screen;
}

/* False if nothing came in time, or the program has gone. */
static bool receive(struct screen *screen, int64_t timeout_ms)
{
	struct pollfd readable = {.fd = screen->fd, .events = POLLIN};
	char bytes[65536];
	ssize_t got = poll(&readable, 1, (int)max64(timeout_ms, 0)) > 0
			      ? read(screen->fd, bytes, sizeof bytes)
			      : 0;

	if (got > 0) {
		buf_append(&screen->output, bytes, (size_t)got);
	}
	return got > 0;
}

/* The length of the next frame, or of the text before it; 0 while a frame is incomplete. */
static size_t next_piece(const struct screen *screen)
{
	const char *rest = buf_text(&screen->output) + screen->shown;
	size_t length = screen->output.length - screen->shown;
	const char *start = memmem(rest, length, FRAME_START, strlen(FRAME_START));

	if (start != rest) {
		return start ? (size_t)(start - rest) : length;
	}
	const char *end = memmem(rest, length, FRAME_END, strlen(FRAME_END));

	return end ? (size_t)(end - rest) + strlen(FRAME_END) : 0;
}

/*
 * Shows one more piece, however late the test is: so a wait misses no frame, and none is seen half
 * drawn. False if none came in time.
 */
static bool pump(struct screen *screen, int64_t timeout_ms)
{
	int64_t until_ms = clock_steady_ms() + timeout_ms;

	for (;;) {
		const char *piece = buf_text(&screen->output) + screen->shown;
		size_t length = next_piece(screen);

		screen->shown += length;
		if (length && !text_after(piece, FRAME_START FRAME_END)) {
			vterm_input_write(screen->terminal, piece, length);
			return true;
		}
		if (!length && !receive(screen, until_ms - clock_steady_ms())) {
			return false;
		}
	}
}

void screen_settle(struct screen *screen)
{
	for (int wait_ms = QUIET_MS; pump(screen, wait_ms);) {
		wait_ms = 10;
	}
}

const char *screen_text(struct screen *screen)
{
	struct buf picture = {0};
	int lines, columns;

	vterm_get_size(screen->terminal, &lines, &columns);
	for (int y = 0; y < lines; y++) {
		char line[4096];
		size_t length = vterm_screen_get_text(screen->cells, line, sizeof line,
						      (VTermRect){y, y + 1, 0, columns});

		while (length && line[length - 1] == ' ') {
			length--;
		}
		buf_printf(&picture, "|%.*s\n", (int)length, line);
	}
	return buf_finish(&picture, &test_arena);
}

const char *screen_output(const struct screen *screen)
{
	return buf_text(&screen->output);
}

bool screen_has_colour(const struct screen *screen)
{
	int lines, columns;

	vterm_get_size(screen->terminal, &lines, &columns);
	for (int at = 0; at < lines * columns; at++) {
		VTermScreenCell cell;

		vterm_screen_get_cell(screen->cells, (VTermPos){at / columns, at % columns}, &cell);
		if (!VTERM_COLOR_IS_DEFAULT_FG(&cell.fg) || !VTERM_COLOR_IS_DEFAULT_BG(&cell.bg)) {
			return true;
		}
	}
	return false;
}

pid_t screen_pid(const struct screen *screen)
{
	return screen->pid;
}

static void send_bytes(struct screen *screen, const char *bytes)
{
	assert_true(file_write_fd(screen->fd, bytes, strlen(bytes)));
}

const char *screen_key(const char *key)
{
	static const char *const names[][2] = {
		{"Enter", "\r"},	 {"Tab", "\t"},
		{"Esc", "\033"},	 {"Space", " "},
		{"Backspace", "\177"},	 {"Up", "\033OA"},
		{"Down", "\033OB"},	 {"Right", "\033OC"},
		{"Left", "\033OD"},	 {"Home", "\033OH"},
		{"End", "\033OF"},	 {"PgDn", "\033[6~"},
		{"PgUp", "\033[5~"},	 {"Del", "\033[3~"},
		{"Shift-Tab", "\033[Z"}, {"WheelDown", "\033[<65;5;8M"},
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (text_equal(key, names[i][0])) {
			return names[i][1];
		}
	}
	return key[0] == '^' && key[1] ? text("%c", key[1] & 0x1f) : key;
}

enum condition { SHOWN, GONE, EXACT };

static void await(struct screen *screen, enum condition condition, const char *wanted)
{
	int64_t until_ms = clock_steady_ms() + TIMEOUT_MS;

	for (;;) {
		const char *picture = screen_text(screen);

		if (condition == EXACT
			    ? text_equal(picture, wanted)
			    : (strstr(picture, wanted) != NULL) == (condition == SHOWN)) {
			return;
		}
		if (clock_steady_ms() > until_ms || !pump(screen, until_ms - clock_steady_ms())) {
			kill(screen->pid, SIGKILL);
			test_fail("waited %s:\n%s\nbut the screen is:\n%s",
				  condition == GONE ? "to lose" : "for", wanted, picture);
		}
	}
}

static void resize(struct screen *screen, const char *size)
{
	char *rest;
	struct winsize window = {.ws_col = (unsigned short)strtol(size, &rest, 10)};

	window.ws_row = (unsigned short)strtol(rest + 1, NULL, 10);
	while (pump(screen, 0)) {
	}
	vterm_set_size(screen->terminal, window.ws_row, window.ws_col);
	ioctl(screen->fd, TIOCSWINSZ, &window);
}

static void click(struct screen *screen, const char *place)
{
	char *rest;
	long x = strtol(place, &rest, 10) + 1, y = strtol(rest, NULL, 10) + 1;

	send_bytes(screen, text("\033[<0;%ld;%ldM\033[<0;%ld;%ldm", x, y, x, y));
}

static void paste(struct screen *screen, const char *escaped)
{
	send_bytes(screen, "\033[200~");
	for (; *escaped; escaped++) {
		bool line_end = text_after(escaped, "\\n") != NULL;

		send_bytes(screen, line_end ? "\r" : text("%c", *escaped));
		escaped += line_end;
	}
	send_bytes(screen, "\033[201~");
}

static void play_line(struct screen *screen, const char *verb, const char *rest)
{
	if (text_equal(verb, "keys")) {
		struct words keys = words_split(&test_arena, rest, " ");

		for (size_t i = 0; i < keys.count; i++) {
			keys.items[i] = screen_key(keys.items[i]);
		}
		send_bytes(screen, words_join(&test_arena, keys, ""));
	} else if (text_equal(verb, "type")) {
		send_bytes(screen, rest);
	} else if (text_equal(verb, "paste")) {
		paste(screen, rest);
	} else if (text_equal(verb, "click")) {
		click(screen, rest);
	} else if (text_equal(verb, "size")) {
		resize(screen, rest);
	} else if (text_equal(verb, "see") || text_equal(verb, "gone")) {
		await(screen, verb[0] == 's' ? SHOWN : GONE, rest);
	} else if (*verb && *verb != '#') {
		test_fail("a screen script cannot '%s'", verb);
	}
}

static const char *expect(struct screen *screen, char **script)
{
	struct buf picture = {0};

	while (*script && **script == '|') {
		buf_printf(&picture, "%s\n", strsep(script, "\n"));
	}
	const char *wanted = buf_finish(&picture, &test_arena);

	if (getenv("BERTH_UPDATE_PICTURES")) {
		while (pump(screen, QUIET_MS)) {
		}
		return screen_text(screen);
	}
	await(screen, EXACT, wanted);
	return wanted;
}

const char *screen_play(struct screen *screen, const char *script)
{
	const char *played = "";

	for (char *rest = text("%s", script); rest && *rest;) {
		char *line = strsep(&rest, "\n");

		played = text("%s%s\n", played, line);
		const char *verb = strsep(&line, " ");

		if (text_equal(verb, "expect")) {
			played = text("%s%s", played, expect(screen, &rest));
		} else {
			play_line(screen, verb, text_or(line, ""));
		}
	}
	return played;
}

void screen_hang_up(struct screen *screen)
{
	close(screen->fd);
	screen->fd = -1;
}

/* Whether the last of the two to be written, if either was, is OFF. */
static bool is_off(const char *output, const char *on, const char *off)
{
	for (const char *at; (at = strstr(output, on));) {
		output = strstr(at, off);
		if (!output) {
			return false;
		}
	}
	return true;
}

static void assert_restored(const struct screen *screen)
{
	struct termios now;

	assert_int_equal(tcgetattr(screen->fd, &now), 0);
	assert_int_equal(now.c_lflag, screen->modes.c_lflag);
	assert_int_equal(now.c_iflag, screen->modes.c_iflag);
	assert_int_equal(now.c_oflag, screen->modes.c_oflag);
	assert_true(is_off(screen_output(screen), "?1049h", "?1049l")); /* the other screen */
	assert_true(is_off(screen_output(screen), "?2004h", "?2004l")); /* marked pastes */
	assert_true(is_off(screen_output(screen), "1000h", "1000l"));	/* the mouse */
	assert_true(is_off(screen_output(screen), "?25l", "?25h"));	/* the hidden cursor */
}

int screen_finish(struct screen *screen)
{
	int64_t until_ms = clock_steady_ms() + END_TIMEOUT_MS;
	int status;

	while (waitpid(screen->pid, &status, WNOHANG) == 0) {
		if (clock_steady_ms() > until_ms) {
			kill(screen->pid, SIGKILL);
			test_fail("it did not end; the screen is:\n%s", screen_text(screen));
		}
		if (!pump(screen, 20)) {
			usleep(2000);
		}
	}
	if (screen->fd >= 0) {
		while (pump(screen, 0)) {
		}
		if (WIFEXITED(status) && WEXITSTATUS(status) == 99) {
			test_fail("a sanitizer complained:\n%s", screen_output(screen));
		}
		assert_restored(screen);
		close(screen->fd);
	}
	vterm_free(screen->terminal);
	buf_fini(&screen->output);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void screen_quit(struct screen *screen)
{
	send_bytes(screen, screen_key("^C"));
	assert_int_equal(screen_finish(screen), 0);
}
