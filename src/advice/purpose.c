/* What a queue, QOS or GPU is meant for, where only its name tells. */
#include "advice/review.h"
#include "base/document.h"
#include "base/embedded.h"
#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* data/queue-names.yaml says what ^ and $ in WORD mean. */
static bool has_word(const char *name, const char *word)
{
	bool starts = *word == '^', ends = word[strlen(word) - 1] == '$';
	size_t length = strlen(word) - starts - ends;

	for (const char *at = name; *at; at++) {
		if (tolower((unsigned char)*at) == word[starts] &&
		    strncasecmp(at, word + starts, length) == 0 &&
		    !(starts && at > name && isalpha((unsigned char)at[-1])) &&
		    !(ends && isalpha((unsigned char)at[length]))) {
			return true;
		}
	}
	return false;
}

/* The file is parsed once, since a search asks about every queue on each key. */
static bool name_is(const char *name, const char *purpose)
{
	static struct arena arena;
	static struct document doc;
	static struct error err;

	if (!doc.root) {
		const struct embedded_file *file = embedded_find("data/queue-names.yaml");

		document_parse(&doc, &arena, file->path, file->text, file->length, 1, &err);
	}
	const struct entry *list = document_get(&doc, doc.root, purpose, ENTRY_LIST);

	for (size_t i = 0; name && list && i < list->count; i++) {
		if (has_word(name, list->items[i].text)) {
			return true;
		}
	}
	return false;
}

/* A key may ask about a few QOS ten thousand times. */
bool name_is_special(const char *name)
{
	static struct arena arena;
	static struct map answers;
	static bool values[] = {false, true};
	struct map_entry *entry = map_enter(&answers, &arena, text_or(name, ""));

	if (!entry->value) {
		entry->value = &values[name_is(name, "testing") || name_is(name, "spare-cycles") ||
				       name_is(name, "services")];
	}
	return *(bool *)entry->value;
}

bool name_is_big_memory(const char *name)
{
	return name_is(name, "big-memory");
}

bool queue_is_special(const struct queue *queue)
{
	return !queue->is_default && name_is_special(queue->name);
}
