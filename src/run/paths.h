/* Paths of files. Those that are resolved may hang on a dead mount. */
#ifndef BERTH_RUN_PATHS_H
#define BERTH_RUN_PATHS_H

#include "base/words.h"

/* What follows DIRECTORY in PATH, as "" or "/a/b"; NULL if PATH is not in it, or either is NULL. */
const char *path_within(const char *path, const char *directory);
/* PATH without its last slashes. */
const char *path_trim(struct arena *arena, const char *path);
/* The real path of the longest start of PATH that exists; *REST is what follows that. */
const char *path_resolve_start(struct arena *arena, const char *path, const char **rest);
/* PATH with its links followed, as far as it exists. */
const char *path_resolve(struct arena *arena, const char *path);
/* The same for a PATH with a slash in it, but its last name is not followed. */
const char *path_resolve_parent(struct arena *arena, const char *path);
bool path_is_directory(const char *path);

#endif
