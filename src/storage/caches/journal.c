/* Records that end in NUL, since a name may hold anything else: a letter, then a path. */
#include "storage/caches/move.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADING "berth caches journal 2"
/* It has no records of modes or of hard links. */
#define HEADING_1 "berth caches journal 1"

enum {
	MADE = 'D',
	FROM = 'F',
	TO = 'T',
	NAME = 'N',
	MODE = 'M',
	SHARED = 'S',
	SHARED_UNKNOWN = 'U'
};
enum { MAX_BYTES = 1 << 30 };

const char *journal_path(struct arena *arena, const char *root)
{
	return arena_printf(arena, "%s/.berth-caches", root);
}

static bool take_record(struct journal *journal, struct arena *arena, const char *record)
{
	struct move *last = journal->move_count ? &journal->moves[journal->move_count - 1] : NULL;
	const char *path = *record ? arena_strdup(arena, record + 1) : NULL;

	if (*record == MADE) {
		words_add(&journal->directories, arena, path);
	} else if (*record == FROM && (!last || last->to)) {
		ARENA_PUSH(arena, journal->moves, journal->move_count)->from = path;
	} else if (*record == TO && last) {
		last->to = path;
	} else if (*record == NAME && last && last->to) {
		words_add(&last->names, arena, path);
	} else if (*record == SHARED && last) {
		words_add(&last->shared, arena, path);
	} else if (*record == SHARED_UNKNOWN && last) {
		last->shared_unknown = true;
	} else if (*record == MODE && last) {
		last->mode = (mode_t)strtoul(path, NULL, 8) & 0777;
	} else {
		return false;
	}
	return true;
}

bool journal_read(struct journal *journal, struct arena *arena, const char *root, struct error *err)
{
	const char *path = journal_path(arena, root);
	SCOPED(buf_fini) struct buf content = {0};
	struct stat status;

	*journal = (struct journal){0};
	if (lstat(path, &status) != 0) {
		return true;
	}
	if (status.st_uid != geteuid()) {
		return error_set(err, "%s holds another user's caches; name your own with --to",
				 root);
	}
	if (!file_read(path, MAX_BYTES, &content, err)) {
		return false;
	}
	bool is_format_1 = text_equal(buf_text(&content), HEADING_1);
	bool ok = (is_format_1 || text_equal(buf_text(&content), HEADING)) &&
		  !content.data[content.length - 1];

	for (size_t at = sizeof HEADING; ok && at < content.length;
	     at += strlen(content.data + at) + 1) {
		ok = take_record(journal, arena, content.data + at);
	}
	for (size_t i = 0; is_format_1 && i < journal->move_count; i++) {
		journal->moves[i].shared_unknown = true;
	}
	return (ok && (!journal->move_count || journal->moves[journal->move_count - 1].to)) ||
	       error_set(err,
			 "%s is damaged, or from a newer berth; remove it to continue without it",
			 path);
}

void records_add(struct buf *out, char letter, struct words texts)
{
	for (size_t i = 0; i < texts.count; i++) {
		buf_add_char(out, letter);
		buf_append(out, texts.items[i], strlen(texts.items[i]) + 1);
	}
}

bool journal_write(const struct journal *journal, struct arena *arena, const char *root,
		   struct error *err)
{
	SCOPED(buf_fini) struct buf out = {0};

	buf_append(&out, HEADING, sizeof HEADING);
	records_add(&out, MADE, journal->directories);
	for (size_t i = 0; i < journal->move_count; i++) {
		const struct move *move = &journal->moves[i];

		records_add(&out, FROM, WORDS(move->from));
		records_add(&out, TO, WORDS(move->to));
		records_add(&out, MODE, WORDS(arena_printf(arena, "%o", move->mode)));
		if (move->shared_unknown) {
			records_add(&out, SHARED_UNKNOWN, WORDS(""));
		}
		records_add(&out, NAME, move->names);
		records_add(&out, SHARED, move->shared);
	}
	mode_t mask = umask(077);
	bool ok = file_write(journal_path(arena, root), out.data, out.length, FILE_REPLACE, err);

	umask(mask);
	return ok;
}

void journal_add(struct journal *journal, struct arena *arena, const struct move *move)
{
	for (size_t i = 0; i < journal->move_count; i++) {
		struct move *old = &journal->moves[i];

		if (text_equal(old->from, move->from) && text_equal(old->to, move->to)) {
			words_add_all(&old->names, arena, move->names);
			words_add_all(&old->shared, arena, move->shared);
			old->names = words_unique(arena, old->names);
			old->shared = words_unique(arena, old->shared);
			if (!old->mode) {
				old->mode = move->mode;
			}
			return;
		}
	}
	*ARENA_PUSH(arena, journal->moves, journal->move_count) = *move;
}
