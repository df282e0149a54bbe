/* Records that end in NUL, since a name may hold anything else: a letter, then a path. */
#include "storage/caches/journal.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADING "berth caches journal 1"

enum { MADE = 'D', FROM = 'F', TO = 'T', NAME = 'N', MOST_BYTES = 1 << 30 };

static const char *journal_path(struct arena *arena, const char *root)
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
	} else {
		return false;
	}
	return true;
}

bool journal_read(struct journal *journal, struct arena *arena, const char *root, struct error *err)
{
	const char *path = journal_path(arena, root);
	struct buf content = {0};
	struct stat status;

	*journal = (struct journal){0};
	if (lstat(path, &status) != 0) {
		return true;
	}
	if (status.st_uid != geteuid()) {
		return error_set(err, "%s holds another user's caches; name your own with --to",
				 root);
	}
	if (!file_read(path, MOST_BYTES, &content, err)) {
		buf_fini(&content);
		return false;
	}
	bool ok = text_equal(buf_text(&content), HEADING) && !content.data[content.length - 1];

	for (size_t at = sizeof HEADING; ok && at < content.length;
	     at += strlen(content.data + at) + 1) {
		ok = take_record(journal, arena, content.data + at);
	}
	buf_fini(&content);
	return (ok && (!journal->move_count || journal->moves[journal->move_count - 1].to)) ||
	       error_set(err, "%s is damaged, or from a later berth; remove it to go on without",
			 path);
}

static void add_record(struct buf *out, char letter, const char *path)
{
	buf_add_char(out, letter);
	buf_append(out, path, strlen(path) + 1);
}

bool journal_write(const struct journal *journal, struct arena *arena, const char *root,
		   struct error *err)
{
	struct buf out = {0};

	buf_append(&out, HEADING, sizeof HEADING);
	for (size_t i = 0; i < journal->directories.count; i++) {
		add_record(&out, MADE, journal->directories.items[i]);
	}
	for (size_t i = 0; i < journal->move_count; i++) {
		const struct move *move = &journal->moves[i];

		add_record(&out, FROM, move->from);
		add_record(&out, TO, move->to);
		for (size_t j = 0; j < move->names.count; j++) {
			add_record(&out, NAME, move->names.items[j]);
		}
	}
	mode_t mask = umask(077);
	bool ok = file_write(journal_path(arena, root), out.data, out.length, FILE_REPLACE, err);

	umask(mask);
	buf_fini(&out);
	return ok;
}

void journal_remove(struct arena *arena, const char *root)
{
	unlink(journal_path(arena, root));
}
