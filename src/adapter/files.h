/* How rules, which do no I/O themselves, learn of the files that a script names. */
#ifndef BERTH_ADAPTER_FILES_H
#define BERTH_ADAPTER_FILES_H

#include "base/words.h"

enum path_kind { PATH_UNKNOWN, PATH_MISSING, PATH_FILE, PATH_DIRECTORY };

struct files {
	enum path_kind (*kind)(const char *path);
	/* The text of a regular file; NULL if there is none, or it is longer than MOST_BYTES. */
	const char *(*read)(const char *path, size_t most_bytes, struct arena *arena);
	/* The paths that a shell's PATTERN finds, sorted. Those of directories end in '/'. */
	struct words (*find)(const char *pattern, struct arena *arena);
};

#endif
