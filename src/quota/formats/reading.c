/* The quotas that a format has found so far, and what the formats share of finding them. */
#include "base/text.h"
#include "quota/formats/formats.h"

#include <string.h>

enum quota_basis quota_basis_named(const char *word)
{
	static const struct {
		const char *word;
		enum quota_basis basis;
	} words[] = {
		{"user", QUOTA_USER},	    {"usr", QUOTA_USER},    {"group", QUOTA_GROUP},
		{"grp", QUOTA_GROUP},	    {"prj", QUOTA_PROJECT}, {"project", QUOTA_PROJECT},
		{"fileset", QUOTA_PROJECT},
	};

	for (size_t i = 0; i < COUNT_OF(words); i++) {
		if (text_equal_nocase(word, words[i].word)) {
			return words[i].basis;
		}
	}
	return QUOTA_ABSENT;
}

bool quota_reading_take_heading(struct quota_reading *reading, const char *line)
{
	struct words words = words_split(reading->arena, text_after(line, "Disk quotas for "), " ");

	if (words.count >= 2) {
		reading->basis = quota_basis_named(words.items[0]);
		/* A name may hold blanks, as "domain users" does. */
		const char *name = strstr(
			line + strlen("Disk quotas for ") + strlen(words.items[0]), words.items[1]);
		const char *id = strstr(name, " (");

		reading->owner = id ? arena_strndup(reading->arena, name, (size_t)(id - name))
				    : words.items[1];
	}
	return words.count >= 2;
}

struct quota *quota_reading_add(struct quota_reading *reading, enum quota_basis basis,
				const char *owner, const char *volume)
{
	struct quota *quota = ARENA_PUSH(reading->arena, reading->quotas, reading->count);

	*quota = (struct quota){.basis = basis == QUOTA_ABSENT ? QUOTA_USER : basis,
				.owner = owner,
				.volume = volume,
				.bytes = QUOTA_USAGE_UNKNOWN,
				.files = QUOTA_USAGE_UNKNOWN};
	return quota;
}

struct quota *quota_reading_enter(struct quota_reading *reading, enum quota_basis basis,
				  const char *owner, const char *volume)
{
	for (size_t i = reading->count; i-- > 0;) {
		struct quota *quota = &reading->quotas[i];

		if (quota->basis == basis && text_equal(quota->owner, owner) &&
		    text_equal(quota->volume, volume)) {
			return quota;
		}
	}
	return quota_reading_add(reading, basis, owner, volume);
}

struct words quota_split_cells(struct arena *arena, const char *line, const char *separator)
{
	struct words cells = {0};

	for (char *rest = arena_strdup(arena, line); rest;) {
		words_add(&cells, arena, text_trim(strsep(&rest, separator)));
	}
	return cells;
}
