/* The keyboard, the mouse and pasted text, as events. */
#ifndef BERTH_UI_INPUT_H
#define BERTH_UI_INPUT_H

#include "base/buf.h"
#include "ui/keymap.h"

enum event_kind { EVENT_KEY, EVENT_CLICK, EVENT_PASTE };

struct event {
	enum event_kind kind;
	enum key_action action; /* a paste never has one */
	const char *text;	/* the character typed, or all that was pasted; else empty */
	int x, y;
};

struct input {
	struct buf text;
	bool pasting;
	struct event mouse[8]; /* yet to be handed out, the latest first */
	size_t mouse_count;
};

void input_init(struct input *input);
void input_fini(struct input *input);
/* False when nothing is waiting. EVENT's text lasts until the next call. */
bool input_next(struct input *input, bool typing, struct event *event);
/* How far down EVENT moves, where a page is PAGE lines; 0 if it is no such key. */
int event_lines(const struct event *event, int page);

#endif
