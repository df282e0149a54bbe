#include "storage/caches/dotfile.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEADING "# Format 1: 'berth caches --undo' takes out the lines that end like this one."
#define MADE "# There was no such file before."
#define ROOT "# Caches go to "
#define SET_ASIDE "# Set aside: "

enum { MAX_BYTES = 4 << 20, MAX_BACKUPS = 100 };

const char *dotfile_mark(struct arena *arena, const char *line)
{
	return arena_printf(arena, "%s" DOTFILE_MARK, line);
}

static size_t length_without_return(const char *line)
{
	size_t length = strlen(line);

	return length - (length && line[length - 1] == '\r');
}

const char *dotfile_set_aside(struct arena *arena, const char *line)
{
	size_t length = length_without_return(line);

	return arena_printf(arena, SET_ASIDE "%.*s" DOTFILE_MARK "%s", (int)length, line,
			    line + length);
}

/* LINE without its mark, or NULL if it is the user's. */
static const char *unmarked(struct arena *arena, const char *line)
{
	size_t length = length_without_return(line), mark = strlen(DOTFILE_MARK);

	return length >= mark && text_after(line + length - mark, DOTFILE_MARK)
		       ? arena_strndup(arena, line, length - mark)
		       : NULL;
}

static const char *join(const struct dotfile *file, struct arena *arena, struct words lines)
{
	return arena_printf(arena, "%s%s%s", file->has_byte_order_mark ? BYTE_ORDER_MARK : "",
			    words_join(arena, lines, "\n"),
			    lines.count && !file->lacks_last_newline ? "\n" : "");
}

static void sort_lines(struct dotfile *file, struct arena *arena, char *rest)
{
	const char *key = NULL; /* of a YAML list that berth began */

	while (rest && *rest) {
		const char *line = strsep(&rest, "\n"), *ours = unmarked(arena, line);

		file->lacks_last_newline = rest == NULL;
		if (!ours) {
			if (key && text_after(line + strspn(line, " "), "- ")) {
				words_add(&file->own, arena, key); /* the user has added to it */
			}
			words_add(&file->own, arena, line);
			key = NULL;
		} else if (text_after(ours, SET_ASIDE)) {
			words_printf(&file->own, arena, "%s%s", text_after(ours, SET_ASIDE),
				     line + length_without_return(line));
		} else {
			words_add(&file->ours, arena, ours);
			file->made_by_berth = file->made_by_berth || text_equal(ours, MADE);
			file->root = text_or(text_after(ours, ROOT), file->root);
			if (*ours && ours[strlen(ours) - 1] == ':') {
				key = ours;
			}
		}
	}
}

bool dotfile_read(struct dotfile *file, struct arena *arena, const char *path, struct error *err)
{
	struct buf content = {0};
	struct stat status;

	*file = (struct dotfile){.path = path};
	bool found = stat(path, &status) == 0;

	if (!found && (errno == ENOENT || errno == ENOTDIR)) {
		file->made_by_berth = true;
		return true;
	}
	if (found && !S_ISREG(status.st_mode)) {
		return error_set(err, "%s is not a plain file", path);
	}
	bool ok = file_read(path, MAX_BYTES, &content, err) &&
		  (strlen(buf_text(&content)) == content.length ||
		   error_set(err, "%s holds NUL bytes; save it as plain UTF-8", path));

	file->text = buf_finish(&content, arena);

	const char *after_mark = text_after(file->text, BYTE_ORDER_MARK);

	file->has_byte_order_mark = after_mark != NULL;
	sort_lines(file, arena, arena_strdup(arena, after_mark ? after_mark : file->text));
	file->wanted =
		file->made_by_berth && !file->own.count ? NULL : join(file, arena, file->own);
	return ok;
}

void dotfile_want(struct dotfile *file, struct arena *arena, const char *root, struct words lines)
{
	struct words all = {0};

	words_add(&all, arena, HEADING DOTFILE_MARK);
	if (file->made_by_berth) {
		words_add(&all, arena, MADE DOTFILE_MARK);
	}
	words_printf(&all, arena, ROOT "%s" DOTFILE_MARK, root);
	words_add_all(&all, arena, lines);
	file->wanted = join(file, arena, all);
}

/* The word at TEXT, as a shell would take it apart from its expansions. */
static const char *read_word(struct arena *arena, const char *text)
{
	struct buf word = {0};

	for (char quote = '\0'; *text && (quote || !strchr(" \t\r;", *text)); text++) {
		if (*text == quote) {
			quote = '\0';
		} else if (!quote && (*text == '"' || *text == '\'')) {
			quote = *text;
		} else {
			buf_add_char(&word, *text);
		}
	}
	return buf_finish(&word, arena);
}

const char *dotfile_assignment(struct arena *arena, struct words lines, const char *variable)
{
	const char *const forms[] = {arena_printf(arena, " %s=", variable),
				     arena_printf(arena, " setenv %s ", variable)};
	const char *value = NULL;

	for (size_t i = 0; i < lines.count; i++) {
		const char *line =
			arena_printf(arena, " %s", lines.items[i] + strspn(lines.items[i], " \t"));
		const char *comment = strstr(line, " #");

		for (size_t j = 0; j < COUNT_OF(forms); j++) {
			const char *found = strstr(line, forms[j]);

			if (found && (!comment || found < comment)) {
				value = read_word(arena, found + strlen(forms[j]));
			}
		}
	}
	return text_or(value, NULL);
}

bool dotfile_is_writable(const struct dotfile *file, struct error *err)
{
	if (!file->text && file_exists(file->path)) {
		return error_set(err, "%s is a link to a file that does not exist", file->path);
	}
	return !file->text || access(file->path, W_OK) == 0 ||
	       error_set(err, "cannot write %s: %s", file->path, strerror(errno));
}

/* Beside FILE, unless DIRECTORY is given. */
static const char *backup_path(const struct dotfile *file, struct arena *arena,
			       const char *directory, int number)
{
	const char *base =
		directory ? arena_printf(arena, "%s%s", directory, strrchr(file->path, '/'))
			  : file->path;

	return number > 1 ? arena_printf(arena, "%s.berth-backup.%d", base, number)
			  : arena_printf(arena, "%s.berth-backup", base);
}

static bool back_up_in(const struct dotfile *file, struct arena *arena, const char *directory,
		       struct error *err)
{
	const char *own = join(file, arena, file->own), *path = NULL;

	for (int number = 1; number <= MAX_BACKUPS && (!path || file_exists(path)); number++) {
		path = backup_path(file, arena, directory, number);
		if (file_holds(path, own, strlen(own))) {
			return true;
		}
	}
	/* A start-up file may hold secrets, and scratch is less private than home. */
	mode_t mask = umask(077);
	bool ok = file_write(path, own, strlen(own), FILE_CREATE, err);

	umask(mask);
	return ok;
}

bool dotfile_back_up(const struct dotfile *file, struct arena *arena, const char *spare_directory,
		     struct error *err)
{
	return !file->own.count || back_up_in(file, arena, NULL, err) ||
	       back_up_in(file, arena, spare_directory, err);
}

void dotfile_drop_backups(const struct dotfile *file, struct arena *arena,
			  const char *spare_directory)
{
	const char *const directories[] = {NULL, spare_directory};

	for (size_t i = 0; i < COUNT_OF(directories); i++) {
		for (int number = 1; number <= MAX_BACKUPS; number++) {
			const char *path = backup_path(file, arena, directories[i], number);

			if (file->wanted && file_holds(path, file->wanted, strlen(file->wanted))) {
				unlink(path);
			}
		}
	}
}

/* One write, padded with empty lines, so that the file makes sense at every moment. */
static bool shorten_in_place(const struct dotfile *file, struct arena *arena)
{
	size_t length = strlen(file->wanted), old_length = strlen(file->text);
	char *padded = memset(arena_alloc(arena, old_length), '\n', old_length);
	int fd = open(file->path, O_WRONLY | O_CLOEXEC);

	if (fd < 0) {
		return false;
	}
	bool ok = file_write_fd(fd, memcpy(padded, file->wanted, length), old_length) &&
		  ftruncate(fd, (off_t)length) == 0 && fsync(fd) == 0;

	return close(fd) == 0 && ok;
}

bool dotfile_write(const struct dotfile *file, struct arena *arena, struct error *err)
{
	struct dotfile now;
	struct stat status;

	if (!dotfile_read(&now, arena, file->path, err)) {
		return false;
	}
	if (!text_equal(now.text, file->text)) {
		return error_set(err, "%s has been changed in the meantime", file->path);
	}
	if (!file->wanted && lstat(file->path, &status) == 0 && S_ISREG(status.st_mode)) {
		return unlink(file->path) == 0 ||
		       error_set(err, "cannot remove %s: %s", file->path, strerror(errno));
	}
	now.wanted = text_or(file->wanted, "");
	return (file_make_parent(file->path, err) &&
		file_write(file->path, now.wanted, strlen(now.wanted), FILE_REPLACE, err)) ||
	       (now.text && strlen(now.wanted) < strlen(now.text) && shorten_in_place(&now, arena));
}
