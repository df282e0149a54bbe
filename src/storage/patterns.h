/* The directories that a pattern of a profile matches. It may hang on a dead mount. */
#ifndef BERTH_STORAGE_PATTERNS_H
#define BERTH_STORAGE_PATTERNS_H

#include "storage/mounts.h"

#include <sys/stat.h>

/* The first four members are the caller's to set. */
struct matcher {
	struct arena *arena;
	const char *home;
	int progress_fd;   /* gets each path before it is touched, ended by a NUL; or -1 */
	struct words dead; /* paths that are not to be touched, nor anything in them */

	struct words group_names; /* as a directory could spell them */
	bool knows_groups;
	struct mount_list mounts;
};

enum match_state {
	MATCH_NONE,
	MATCH_DIRECTORY,
	MATCH_FAILING /* it is there, but hangs or fails */
};

enum match_state matcher_stat(const struct matcher *matcher, const char *path, struct stat *status);
/*
 * Paths that may match PATTERN, in order. With IS_GUESS it fills in SEARCH_GROUP and SEARCH_MOUNT,
 * and outside home passes over a wildcard that stands for many names; for fewer, once it HAS_FOUND
 * a directory that will do.
 */
struct words matcher_expand(struct matcher *matcher, const char *pattern, bool is_guess,
			    bool has_found);

/* Whether GID is one of the user's groups, other than root's. */
bool is_own_group(gid_t gid);
/* Whether a directory is for all of such a group, rather than for the user or for everyone. */
bool is_group_directory(const struct stat *status);

#endif
