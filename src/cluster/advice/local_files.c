#include "cluster/advice/local_files.h"

#include "base/file.h"

#include <errno.h>
#include <glob.h>
#include <sys/stat.h>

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

static struct words find_paths(const char *pattern, struct arena *arena)
{
	struct words paths = {0};
	glob_t found;

	if (glob(pattern, GLOB_MARK, NULL, &found) == 0) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			words_add(&paths, arena, arena_strdup(arena, found.gl_pathv[i]));
		}
		globfree(&found);
	}
	return paths;
}

const struct files local_files = {kind_of, read_text, find_paths};
