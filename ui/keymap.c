#include "ui/keymap.h"

#include "base/amount.h"
#include "base/document.h"
#include "base/text.h"

#include <ctype.h>
#include <curses.h>
#include <string.h>

#define CONTROL(letter) ((letter)&0x1f)

/* The names are stable: users' configurations hold them. The first key that applies is shown. */
static const struct {
	const char *name, *keys;
} actions[DO_COUNT] = {
	[DO_UP] = {"up", "Up k"},
	[DO_DOWN] = {"down", "Down j"},
	[DO_LEFT] = {"left", "Left h"},
	[DO_RIGHT] = {"right", "Right l"},
	[DO_PAGE_UP] = {"page-up", "PgUp"},
	[DO_PAGE_DOWN] = {"page-down", "PgDn"},
	[DO_FIRST] = {"first", "g Home Ctrl-A"},
	[DO_LAST] = {"last", "G End Ctrl-E"},
	[DO_OPEN] = {"open", "Enter"},
	[DO_BACK] = {"back", "Esc"},
	[DO_NEXT] = {"next", "Tab"},
	[DO_PREVIOUS] = {"previous", "Shift-Tab"},
	[DO_ERASE] = {"erase", "Backspace"},
	[DO_DELETE] = {"delete", "Del"},
	[DO_ERASE_WORD] = {"erase-word", "Ctrl-W"},
	[DO_ERASE_ALL] = {"erase-all", "Ctrl-U"},
	[DO_QUIT] = {"quit", "q"},
	[DO_SUSPEND] = {"suspend", "Ctrl-Z"},
	[DO_REDRAW] = {"redraw", "Ctrl-L"},
	[DO_HELP] = {"help", "? F1"},
	[DO_REFRESH] = {"refresh", "r F5"},
	[DO_NEW] = {"new", "n"},
	[DO_FILTER] = {"filter", "/"},
	[DO_WHOSE] = {"whose", "a"},
	[DO_SORT] = {"sort", "s"},
	[DO_REVERSE] = {"reverse", "S"},
	[DO_FOLD] = {"fold", "Space"},
	[DO_MARK] = {"map", "m"},
	[DO_SITES] = {"sites", "c"},
	[DO_THEME] = {"theme", "t"},
	[DO_CANCEL] = {"cancel", "x"},
	[DO_HOLD] = {"hold", "H"},
	[DO_RELEASE] = {"release", "U"},
	[DO_REQUEUE] = {"requeue", "Q"},
	[DO_RERUN] = {"rerun", "R"},
	[DO_TIME] = {"time", "T"},
	[DO_FIX] = {"mend", "f"},
	[DO_LOG] = {"log", "o"},
	[DO_OTHER_LOG] = {"other-log", "O"},
	[DO_SCRIPT] = {"script", "v"},
	[DO_SHELL] = {"shell", "i"},
	[DO_CONNECT] = {"connect", "b"},
	[DO_GPUS] = {"gpus", "u"},
	[DO_MARK_ALL] = {"mark-all", "*"},
	[DO_COMMANDS] = {"commands", "C"},
	[DO_EARLIER_MATCH] = {"earlier-match", "<"},
	[DO_LATER_MATCH] = {"later-match", "> N"},
	[DO_FIXES] = {"fixes", "Ctrl-F"},
	[DO_WHERE] = {"where", "Ctrl-R"},
	[DO_SAVE] = {"save", "Ctrl-S"},
	[DO_OPEN_FILE] = {"open-file", "Ctrl-O"},
	[DO_EDITOR] = {"editor", "Ctrl-X"},
	[DO_TEMPLATE] = {"template", "Ctrl-T"},
	[DO_ADD_TEAM] = {"add-team", "+"},
	[DO_EDIT_TEAM] = {"edit-team", "E"},
	[DO_AS_JOB] = {"as-job", "p"},
	[DO_MOVE_CACHES] = {"move-caches", "M"},
	[DO_YES] = {"yes", "y"},
	[DO_FORCE] = {"force", "!"},
};

static const struct {
	const char *name;
	int key;
} named_keys[] = {
	{"Up", KEY_UP},
	{"Down", KEY_DOWN},
	{"Left", KEY_LEFT},
	{"Right", KEY_RIGHT},
	{"PgUp", KEY_PPAGE},
	{"PgDn", KEY_NPAGE},
	{"Home", KEY_HOME},
	{"End", KEY_END},
	{"Enter", '\r'},
	{"Esc", '\033'},
	{"Tab", '\t'},
	{"Shift-Tab", KEY_BTAB},
	{"Backspace", KEY_BACKSPACE},
	{"Del", KEY_DC},
	{"Space", ' '},
};

enum { MAX_KEYS = 6, FUNCTION_KEYS = 12 };

struct keys {
	int items[MAX_KEYS];
	size_t count;
};

static struct keys bindings[DO_COUNT];

/* Terminals send some keys in more than one way. */
static int canonical(int key)
{
	if (key == '\n' || key == KEY_ENTER) {
		return '\r';
	}
	return key == 0x7f || key == '\b' ? KEY_BACKSPACE : key;
}

/* 0 if NAME is no key. */
static int parse_key(const char *name)
{
	const char *letter =
		strncasecmp(name, "Ctrl-", 5) == 0 ? name + 5 : text_or(text_after(name, "^"), "");
	int64_t function = toupper((unsigned char)name[0]) == 'F' ? amount_parse(name + 1) : 0;

	for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
		if (text_equal_nocase(name, named_keys[i].name)) {
			return named_keys[i].key;
		}
	}
	if (isalpha((unsigned char)letter[0]) && !letter[1]) {
		return canonical(CONTROL(letter[0]));
	}
	if (function >= 1 && function <= FUNCTION_KEYS) {
		return KEY_F((int)function);
	}
	return name[0] > ' ' && name[0] <= '~' && !name[1] ? name[0] : 0;
}

static struct label spell_key(int key, bool brief)
{
	for (size_t i = 0; i < COUNT_OF(named_keys); i++) {
		if (key == named_keys[i].key) {
			return label_printf("%s", named_keys[i].name);
		}
	}
	if (key > KEY_F0) {
		return label_printf("F%d", key - KEY_F0);
	}
	return key < ' ' ? label_printf("%s%c", brief ? "^" : "Ctrl-", key + '@')
			 : label_printf("%c", key);
}

static enum key_action owner(int key)
{
	for (enum key_action action = 0; action < DO_COUNT; action++) {
		for (size_t i = 0; i < bindings[action].count; i++) {
			if (bindings[action].items[i] == key) {
				return action;
			}
		}
	}
	return DO_NOTHING;
}

static void read_binding(struct document *doc, const struct entry *map, enum key_action action)
{
	const struct entry *entry = document_find(map, actions[action].name);
	struct words names = entry && entry->kind == ENTRY_TEXT
				     ? words_split(doc->arena, entry->text, " ")
				     : document_words(doc, map, actions[action].name);

	for (size_t i = 0; i < names.count && !doc->failed; i++) {
		int key = parse_key(names.items[i]);

		if (!key) {
			document_fail(
				doc, entry,
				"'%s' is not a key; write one like x, Ctrl-X, F2, Space or PgDn",
				names.items[i]);
		} else if (key == CONTROL('c') || (key >= '1' && key <= '9')) {
			document_fail(
				doc, entry,
				"%s cannot be bound: digits choose a screen, and Ctrl-C quits",
				names.items[i]);
		} else if (owner(key)) {
			document_fail(doc, entry, "%s is also bound to '%s'", names.items[i],
				      actions[owner(key)].name);
		} else if (i == MAX_KEYS) {
			document_fail(doc, entry, "give at most %d keys", MAX_KEYS);
		} else {
			bindings[action].items[bindings[action].count++] = key;
		}
	}
}

bool keymap_load(struct document *doc)
{
	const struct entry *map =
		doc->root ? document_get(doc, doc->root, "keys", ENTRY_MAP) : NULL;
	struct words names = {0};

	memset(bindings, 0, sizeof bindings);
	for (enum key_action action = DO_NOTHING + 1; action < DO_COUNT; action++) {
		words_add(&names, doc->arena, actions[action].name);
		read_binding(doc, map, action);
	}
	document_allow(doc, map, words_join(doc->arena, names, " "));
	/* The other actions keep those of their keys that the user has not taken. */
	for (enum key_action action = DO_NOTHING + 1; action < DO_COUNT; action++) {
		struct words keys = words_split(doc->arena, actions[action].keys, " ");

		for (size_t i = 0; i < keys.count; i++) {
			int key = parse_key(keys.items[i]);

			if (!document_find(map, actions[action].name) && !owner(key)) {
				bindings[action].items[bindings[action].count++] = key;
			}
		}
	}
	return !doc->failed;
}

const char *keymap_name(enum key_action action)
{
	return actions[action].name;
}

static bool applies(int key, bool typing)
{
	return !typing || key < ' ' || key > '~';
}

enum key_action keymap_find(int key, bool typing)
{
	if (key == CONTROL('c')) {
		return DO_QUIT;
	}
	return applies(key, typing) ? owner(canonical(key)) : DO_NOTHING;
}

struct label keymap_label(enum key_action action, bool typing)
{
	for (size_t i = 0; i < bindings[action].count; i++) {
		if (applies(bindings[action].items[i], typing)) {
			return spell_key(bindings[action].items[i], true);
		}
	}
	return (struct label){""};
}

static void add_keys(struct buf *out, const char *name, bool all)
{
	const struct keys *keys = &bindings[DO_NOTHING];

	for (enum key_action action = DO_NOTHING + 1; action < DO_COUNT; action++) {
		if (text_equal(actions[action].name, name)) {
			keys = &bindings[action];
		}
	}
	for (size_t i = 0; i < keys->count && (all || i == 0); i++) {
		buf_printf(out, "%s%s", i ? ", " : "", spell_key(keys->items[i], false).text);
	}
	buf_add(out, keys->count ? "" : "(no key)");
}

const char *keymap_fill(struct arena *arena, const char *text)
{
	struct buf out = {0};

	for (const char *open, *close; (open = strchr(text, '{')) && (close = strchr(open, '}'));
	     text = close + 1) {
		buf_append(&out, text, (size_t)(open - text));
		add_keys(&out, arena_strcut(arena, open + 1, "+}"), close[-1] == '+');
	}
	buf_add(&out, text);
	return buf_finish(&out, arena);
}
