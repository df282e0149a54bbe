/* Keys become named actions before any view sees them. */
#ifndef BERTH_UI_KEYMAP_H
#define BERTH_UI_KEYMAP_H

#include "base/arena.h"
#include "base/units.h"

enum key_action {
	DO_NOTHING,
	DO_UP,
	DO_DOWN,
	DO_LEFT,
	DO_RIGHT,
	DO_PAGE_UP,
	DO_PAGE_DOWN,
	DO_FIRST,
	DO_LAST,
	DO_OPEN,
	DO_BACK,
	DO_NEXT,
	DO_PREVIOUS,
	DO_ERASE,
	DO_DELETE,
	DO_ERASE_WORD,
	DO_ERASE_ALL,
	DO_QUIT,
	DO_SUSPEND,
	DO_REDRAW,
	DO_HELP,
	DO_REFRESH,
	DO_NEW,
	DO_FILTER,
	DO_WHOSE,
	DO_SORT,
	DO_REVERSE,
	DO_FOLD,
	DO_MARK,
	DO_SITES,
	DO_THEME,
	DO_CANCEL,
	DO_HOLD,
	DO_RELEASE,
	DO_REQUEUE,
	DO_RERUN,
	DO_TIME,
	DO_FIX,
	DO_LOG,
	DO_OTHER_LOG,
	DO_SCRIPT,
	DO_SHELL,
	DO_CONNECT,
	DO_GPUS,
	DO_MARK_ALL,
	DO_COMMANDS,
	DO_EARLIER_MATCH,
	DO_LATER_MATCH,
	DO_FIXES,
	DO_WHERE,
	DO_SAVE,
	DO_OPEN_FILE,
	DO_EDITOR,
	DO_TEMPLATE,
	DO_ADD_TEAM,
	DO_EDIT_TEAM,
	DO_AS_JOB,
	DO_MOVE_CACHES,
	DO_YES,
	DO_FORCE,
	DO_COUNT
};

struct document;

/* Sets up the keys, with those under "keys" in the user's configuration. DOC may have no root. */
bool keymap_load(struct document *doc);
/* As a configuration names it. */
const char *keymap_name(enum key_action action);
/* Puts an action's first key in place of each "{sort}" in TEXT, and all its keys for "{sort+}". */
const char *keymap_fill(struct arena *arena, const char *text);

/* While TYPING, letters are text, and only the other keys act. */
enum key_action keymap_find(int key, bool typing);
/* The key to show for an action, as "Enter" or "^F". */
struct label keymap_label(enum key_action action, bool typing);

#endif
