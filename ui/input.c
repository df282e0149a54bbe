#include "ui/input.h"

#include <curses.h>

enum {
	KEY_PASTE_START = KEY_MAX + 1000,
	KEY_PASTE_END,
	MAX_PASTED_BYTES = 65536,
	REST_OF_KEY_MS = 25
};

void input_init(struct input *input)
{
	/* Both spellings, since a terminal and its description do not always agree. */
	static const struct {
		const char *sequence;
		int key;
	} keys[] = {
		{"\033[200~", KEY_PASTE_START}, {"\033[201~", KEY_PASTE_END}, {"\033[A", KEY_UP},
		{"\033[B", KEY_DOWN},		{"\033[C", KEY_RIGHT},	      {"\033[D", KEY_LEFT},
		{"\033[H", KEY_HOME},		{"\033[F", KEY_END},	      {"\033[1~", KEY_HOME},
		{"\033[4~", KEY_END},		{"\033[Z", KEY_BTAB},
	};

	*input = (struct input){0};
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		define_key(keys[i].sequence, keys[i].key);
	}
}

void input_fini(struct input *input)
{
	buf_fini(&input->text);
}

/* The tail of a sequence that no key is defined for must not be taken as letters. */
static bool skip_unknown_sequence(void)
{
	int next = getch();

	if (next != '[') {
		if (next != ERR) {
			ungetch(next);
		}
		return false;
	}
	do {
		next = getch();
	} while (next >= ' ' && next < '@');
	return true;
}

static void read_character(struct input *input, int first)
{
	buf_add_char(&input->text, (char)first);
	timeout(REST_OF_KEY_MS);
	for (int more = (first >= 0xc0) + (first >= 0xe0) + (first >= 0xf0); more > 0; more--) {
		int next = getch();

		if (next >= 0x80 && next < 0xc0) {
			buf_add_char(&input->text, (char)next);
		}
	}
	timeout(0);
}

/* ncurses gives one KEY_MOUSE for several reports, and returns the latest first. */
static void gather_mouse(struct input *input)
{
	for (MEVENT mouse; input->mouse_count < COUNT_OF(input->mouse) && getmouse(&mouse) == OK;) {
		struct event event = {.text = "", .x = mouse.x, .y = mouse.y};

		if (mouse.bstate & (BUTTON4_PRESSED | BUTTON5_PRESSED)) {
			event.action = mouse.bstate & BUTTON4_PRESSED ? DO_UP : DO_DOWN;
		} else if (mouse.bstate & (BUTTON1_PRESSED | BUTTON1_CLICKED)) {
			event.kind = EVENT_CLICK;
		} else {
			continue;
		}
		input->mouse[input->mouse_count++] = event;
	}
}

/* Ctrl-C also ends a paste, in case its end was lost. */
static bool take_pasted(struct input *input, int key, struct event *event)
{
	if (key == KEY_PASTE_END || key == '\003') {
		input->pasting = false;
		*event = (struct event){.kind = EVENT_PASTE, .text = buf_text(&input->text)};
		return true;
	}
	if (key > 0 && key < 0x100 && input->text.length < MAX_PASTED_BYTES) {
		buf_add_char(&input->text, (char)key);
	}
	return false;
}

static bool take_key(struct input *input, int key, bool typing, struct event *event)
{
	buf_clear(&input->text);
	*event = (struct event){.text = ""};
	if (key == KEY_MOUSE) {
		gather_mouse(input);
		return false;
	}
	input->pasting = key == KEY_PASTE_START;
	if (input->pasting || (key == '\033' && skip_unknown_sequence())) {
		return false;
	}
	if (key >= ' ' && key < 0x100 && key != 0x7f) {
		read_character(input, key);
	}
	event->action = keymap_find(key, typing);
	event->text = buf_text(&input->text);
	return event->action != DO_NOTHING || *event->text;
}

bool input_next(struct input *input, bool typing, struct event *event)
{
	for (int key; !input->mouse_count && (key = getch()) != ERR;) {
		if (input->pasting ? take_pasted(input, key, event)
				   : take_key(input, key, typing, event)) {
			return true;
		}
	}
	if (!input->mouse_count) {
		return false;
	}
	*event = input->mouse[--input->mouse_count];
	return true;
}

int event_lines(const struct event *event, int page)
{
	const int lines[DO_COUNT] = {
		[DO_UP] = -1, [DO_DOWN] = 1, [DO_PAGE_UP] = -page, [DO_PAGE_DOWN] = page};

	return lines[event->action];
}
