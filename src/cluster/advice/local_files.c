#include "cluster/advice/local_files.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <sys/stat.h>

enum { MOST_NAMES = 500000 };

static enum path_kind kind_of(const char *path)
{
	struct stat status;

	if (stat(path, &status) != 0) { /* one that cannot be looked at may well be there */
		return errno == ENOENT || errno == ENOTDIR ? PATH_MISSING : PATH_UNKNOWN;
	}
	return S_ISDIR(status.st_mode)	 ? PATH_DIRECTORY
	       : S_ISREG(status.st_mode) ? PATH_FILE
					 : PATH_UNKNOWN;
}

static const char *read_text(const char *path, size_t most_bytes, struct arena *arena)
{
	struct buf text = {0};
	struct error ignored;

	/* To file_read, "-" is standard input. */
	path = *path == '-' ? arena_printf(arena, "./%s", path) : path;
	if (kind_of(path) == PATH_FILE && file_read(path, most_bytes, &text, &ignored)) {
		return buf_finish(&text, arena);
	}
	buf_fini(&text);
	return NULL;
}

/* glob gives its functions no context. */
static size_t names_seen;

static void *open_directory(const char *path)
{
	return names_seen > MOST_NAMES ? NULL : opendir(path);
}

static struct dirent *next_name(void *directory)
{
	return ++names_seen > MOST_NAMES ? NULL : readdir(directory);
}

static void close_directory(void *directory)
{
	closedir(directory);
}

static bool find_paths(const char *pattern, size_t *seen, struct words *paths, struct arena *arena)
{
	glob_t found = {.gl_opendir = open_directory,
			.gl_readdir = next_name,
			.gl_closedir = close_directory,
			.gl_stat = stat,
			.gl_lstat = lstat};

	names_seen = *seen;
	*paths = (struct words){0};
	if (glob(pattern, GLOB_MARK | GLOB_ALTDIRFUNC, NULL, &found) == 0) {
		for (size_t i = 0; i < found.gl_pathc && names_seen <= MOST_NAMES; i++) {
			words_add(paths, arena, arena_strdup(arena, found.gl_pathv[i]));
		}
		globfree(&found);
	}
	*seen = names_seen;
	return names_seen <= MOST_NAMES;
}

const struct files local_files = {kind_of, read_text, find_paths};
