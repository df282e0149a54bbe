/* How rules, which do no I/O themselves, learn of the files that a script names. */
#ifndef BERTH_MODEL_FILE_ACCESS_H
#define BERTH_MODEL_FILE_ACCESS_H

#include "base/words.h"

enum path_kind { PATH_UNKNOWN, PATH_MISSING, PATH_FILE, PATH_DIRECTORY };

enum { FILES_MAX_NAMES = 500000 };

/* What this user can do with a path. */
struct path_rights {
	enum path_kind kind;
	bool is_executable; /* by its mode, for someone: a login node may mount it with noexec */
	/* Of the path; or if it is missing, of the nearest directory above it that is there. */
	bool denies_writing, is_mounted_read_only;
	bool lacks_parent;
	bool is_behind_link; /* it is missing because a symbolic link leads nowhere */
};

/* The shells whose syntax can be checked. */
enum shell_dialect { SHELL_BASH, SHELL_BASH_EXTGLOB, SHELL_SH, SHELL_ZSH };

/* Each answers at once. What the filesystem has not answered yet is unknown, NULL or a failure. */
struct files {
	enum path_kind (*kind)(const char *path);
	/* The text of a regular file; NULL if there is none, or it is longer than MAX_BYTES. */
	const char *(*read)(const char *path, size_t max_bytes, struct arena *arena);
	/*
	 * The PATHS that a shell's PATTERN finds, sorted. Those of directories end in '/'. It adds
	 * the names that it looks at to *SEEN, and fails once they pass FILES_MAX_NAMES.
	 */
	bool (*find)(const char *pattern, size_t *seen, struct words *paths, struct arena *arena);
	struct path_rights (*rights)(const char *path);
	/* What that shell's -n option says of SCRIPT: empty if nothing, NULL if it is unknown. */
	const char *(*syntax)(enum shell_dialect dialect, const char *script, struct arena *arena);
};

#endif
