#include "ui/keymap.h"

#include <curses.h>

#define CONTROL(letter) ((letter)&0x1f)

/* An action is shown by the first of its keys that applies. */
static const struct binding {
	int key;
	enum command_key action;
	const char *label; /* NULL for a letter or a control letter */
} bindings[] = {
	{KEY_UP, DO_UP, "Up"},
	{'k', DO_UP, NULL},
	{KEY_DOWN, DO_DOWN, "Down"},
	{'j', DO_DOWN, NULL},
	{KEY_LEFT, DO_LEFT, "Left"},
	{'h', DO_LEFT, NULL},
	{KEY_RIGHT, DO_RIGHT, "Right"},
	{'l', DO_RIGHT, NULL},
	{KEY_PPAGE, DO_PAGE_UP, "PgUp"},
	{KEY_NPAGE, DO_PAGE_DOWN, "PgDn"},
	{'g', DO_FIRST, NULL},
	{KEY_HOME, DO_FIRST, "Home"},
	{CONTROL('a'), DO_FIRST, NULL},
	{'G', DO_LAST, NULL},
	{KEY_END, DO_LAST, "End"},
	{CONTROL('e'), DO_LAST, NULL},
	{'\r', DO_OPEN, "Enter"},
	{'\n', DO_OPEN, "Enter"},
	{KEY_ENTER, DO_OPEN, "Enter"},
	{'\033', DO_BACK, "Esc"},
	{'\t', DO_NEXT, "Tab"},
	{KEY_BTAB, DO_PREVIOUS, "Shift-Tab"},
	{KEY_BACKSPACE, DO_ERASE, "Backspace"},
	{0x7f, DO_ERASE, "Backspace"},
	{'\b', DO_ERASE, "Backspace"},
	{KEY_DC, DO_DELETE, "Del"},
	{CONTROL('w'), DO_ERASE_WORD, NULL},
	{CONTROL('u'), DO_ERASE_ALL, NULL},
	{'q', DO_QUIT, NULL},
	{CONTROL('c'), DO_QUIT, NULL},
	{CONTROL('z'), DO_SUSPEND, NULL},
	{CONTROL('l'), DO_REDRAW, NULL},
	{'?', DO_HELP, NULL},
	{KEY_F(1), DO_HELP, "F1"},
	{'r', DO_REFRESH, NULL},
	{KEY_F(5), DO_REFRESH, "F5"},
	{'n', DO_NEW, NULL},
	{'/', DO_FILTER, NULL},
	{'a', DO_WHOSE, NULL},
	{'s', DO_SORT, NULL},
	{'S', DO_REVERSE, NULL},
	{' ', DO_FOLD, "Space"},
	{'m', DO_MAP, NULL},
	{'d', DO_DEMO, NULL},
	{'c', DO_SITES, NULL},
	{'x', DO_CANCEL, NULL},
	{'H', DO_HOLD, NULL},
	{'U', DO_RELEASE, NULL},
	{'R', DO_RERUN, NULL},
	{'T', DO_TIME, NULL},
	{'f', DO_MEND, NULL},
	{'o', DO_LOG, NULL},
	{'O', DO_OTHER_LOG, NULL},
	{'v', DO_SCRIPT, NULL},
	{'i', DO_SHELL, NULL},
	{'*', DO_MARK_ALL, NULL},
	{'C', DO_COMMANDS, NULL},
	{'N', DO_LATER_MATCH, NULL},
	{CONTROL('f'), DO_FIXES, NULL},
	{CONTROL('r'), DO_WHERE, NULL},
	{CONTROL('s'), DO_SAVE, NULL},
	{CONTROL('o'), DO_OPEN_FILE, NULL},
	{CONTROL('x'), DO_EDITOR, NULL},
	{CONTROL('t'), DO_TEMPLATE, NULL},
	{'y', DO_YES, NULL},
	{'!', DO_FORCE, NULL},
};

static bool applies(const struct binding *binding, bool typing)
{
	return !typing || binding->key < ' ' || binding->key > '~';
}

enum command_key keymap_find(int key, bool typing)
{
	for (size_t i = 0; i < COUNT_OF(bindings); i++) {
		if (bindings[i].key == key && applies(&bindings[i], typing)) {
			return bindings[i].action;
		}
	}
	return DO_NOTHING;
}

struct label keymap_label(enum command_key action, bool typing)
{
	for (size_t i = 0; i < COUNT_OF(bindings); i++) {
		const struct binding *binding = &bindings[i];

		if (binding->action != action || !applies(binding, typing)) {
			continue;
		}
		if (binding->label) {
			return label_printf("%s", binding->label);
		}
		return binding->key < ' ' ? label_printf("^%c", binding->key + '@')
					  : label_printf("%c", binding->key);
	}
	return (struct label){""};
}
