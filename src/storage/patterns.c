#include "storage/patterns.h"

#include "base/file.h"
#include "base/text.h"
#include "run/paths.h"
#include "session/host.h"
#include "site/places.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

/* A guess must not cost a shared filesystem a lookup for each of its users. */
enum { MAX_GUESSED_NAMES = 200, FEW_NAMES = 8, MAX_GUESSED_PATHS = 1000, MAX_MOUNTS = 64 };

bool is_own_group(gid_t gid)
{
	return gid != 0 && (gid == getegid() || group_member(gid));
}

bool is_group_directory(const struct stat *status)
{
	return status->st_uid != geteuid() && is_own_group(status->st_gid) &&
	       !(status->st_mode & S_IWOTH);
}

static bool may_touch(const struct matcher *matcher, const char *path)
{
	for (size_t i = 0; i < matcher->dead.count; i++) {
		if (path_within(path, matcher->dead.items[i])) {
			return false;
		}
	}
	if (matcher->progress_fd >= 0) {
		file_write_fd(matcher->progress_fd, path, strlen(path) + 1);
	}
	return true;
}

enum match_state matcher_stat(const struct matcher *matcher, const char *path, struct stat *status)
{
	if (!may_touch(matcher, path)) {
		return MATCH_FAILING;
	}
	if (stat(path, status) == 0) {
		return S_ISDIR(status->st_mode) ? MATCH_DIRECTORY : MATCH_NONE;
	}
	return errno == ENOENT || errno == ENOTDIR || errno == EACCES || errno == ELOOP ||
			       errno == ENAMETOOLONG
		       ? MATCH_NONE
		       : MATCH_FAILING;
}

/* The directories and links in PARENT that NAME matches, sorted; none if there are over MAX. */
static struct words list_matches(const struct matcher *matcher, const char *parent,
				 const char *name, size_t max)
{
	const char *path = text_or(parent, "/");
	DIR *directory = may_touch(matcher, path) ? opendir(path) : NULL;
	struct words paths = {0};

	for (const struct dirent *entry;
	     directory && paths.count <= max && (entry = readdir(directory));) {
		if (entry->d_type != DT_REG && !text_equal(entry->d_name, ".") &&
		    !text_equal(entry->d_name, "..") &&
		    fnmatch(name, entry->d_name, FNM_PERIOD) == 0) {
			words_printf(&paths, matcher->arena, "%s/%s", parent, entry->d_name);
		}
	}
	if (directory) {
		closedir(directory);
	}
	words_sort(paths);
	return paths.count <= max ? paths : (struct words){0};
}

/* Group "zt-cs100" has the directory cs100 at Zaratan, and "smith" has SMITH at Princeton. */
static void learn_group_names(struct matcher *matcher)
{
	struct arena *arena = matcher->arena;

	matcher->knows_groups = true;

	struct words groups = words_without(arena, host_groups(arena), host_user(arena).name);

	for (size_t i = 0; i < groups.count; i++) {
		const char *name = groups.items[i], *rest = strpbrk(name, "-_");
		char *upper = arena_strdup(arena, name);

		for (char *letter = upper; *letter; letter++) {
			*letter = (char)toupper((unsigned char)*letter);
		}
		words_add_unique(&matcher->group_names, arena, name);
		words_add_unique(&matcher->group_names, arena, upper);
		if (rest && rest[1]) {
			words_add_unique(&matcher->group_names, arena, rest + 1);
		}
	}
}

/* By name; and where PARENT is small, whatever else the user may write in through a group or an
 * ACL. */
static struct words list_groups(struct matcher *matcher, const char *parent, bool may_list)
{
	struct words paths = {0};
	struct stat status;

	if (matcher_stat(matcher, text_or(parent, "/"), &status) != MATCH_DIRECTORY) {
		return paths;
	}
	if (status.st_uid != 0 && status.st_uid != geteuid() && !is_own_group(status.st_gid) &&
	    !may_list) {
		return paths; /* another user's, that a wildcard matched */
	}
	if (!matcher->knows_groups) {
		learn_group_names(matcher);
	}
	for (size_t i = 0; i < matcher->group_names.count; i++) {
		const char *path = arena_printf(matcher->arena, "%s/%s", parent,
						matcher->group_names.items[i]);

		if (matcher_stat(matcher, path, &status) == MATCH_DIRECTORY) {
			words_add(&paths, matcher->arena, path);
		}
	}

	struct words all = may_list ? list_matches(matcher, parent, "*", MAX_GUESSED_NAMES)
				    : (struct words){0};

	for (size_t i = 0; i < all.count; i++) {
		if (matcher_stat(matcher, all.items[i], &status) != MATCH_DIRECTORY ||
		    status.st_mode & S_IWOTH) {
			continue;
		}
		bool by_group = is_own_group(status.st_gid) && status.st_mode & (S_IWGRP | S_ISGID);
		bool by_acl = status.st_uid != geteuid() && geteuid() != 0 &&
			      access(all.items[i], W_OK) == 0;

		if (by_group || by_acl) {
			words_add_unique(&paths, matcher->arena, all.items[i]);
		}
	}
	return paths;
}

/* An automounter makes a mount for each user who is logged in. */
static bool is_a_home(const struct matcher *matcher, const char *mount)
{
	const char *slash = strrchr(matcher->home, '/');

	return slash && slash != matcher->home &&
	       strncmp(mount, matcher->home, (size_t)(slash - matcher->home) + 1) == 0;
}

static struct words list_mounts(struct matcher *matcher)
{
	struct words paths = {0};

	if (!matcher->mounts.count) {
		matcher->mounts = mounts_read(matcher->arena);
	}
	for (size_t i = 0; i < matcher->mounts.count && paths.count < MAX_MOUNTS; i++) {
		const struct mntent *mount = &matcher->mounts.items[i];

		if (mount_is_shared(mount) && !is_a_home(matcher, mount->mnt_dir) &&
		    !text_equal(mount->mnt_dir, "/")) {
			words_add_unique(&paths, matcher->arena, mount->mnt_dir);
		}
	}
	return paths;
}

struct words matcher_expand(struct matcher *matcher, const char *pattern, bool is_guess,
			    bool has_found)
{
	struct arena *arena = matcher->arena;
	const char *after_mount = is_guess ? text_after(pattern, SEARCH_MOUNT) : NULL;
	struct words names = words_split(arena, after_mount ? after_mount : pattern, "/"),
		     paths = {0};

	if (after_mount) {
		paths = list_mounts(matcher);
	} else if (*pattern == '/') {
		words_add(&paths, arena, "");
	} else if (!is_guess) { /* a variable such as PROJECT may hold any word */
		words_add(&paths, arena, ".");
	}
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		size_t guessed = has_found ? FEW_NAMES : MAX_GUESSED_NAMES;
		struct words next = {0};

		for (size_t j = 0; j < paths.count && (!is_guess || next.count < MAX_GUESSED_PATHS);
		     j++) {
			const char *parent = paths.items[j];
			size_t max = is_guess && !path_within(parent, matcher->home) ? guessed
										     : SIZE_MAX - 1;

			if (is_guess && text_equal(name, SEARCH_GROUP)) {
				words_add_all(&next, arena,
					      list_groups(matcher, parent,
							  !after_mount && paths.count == 1));
			} else if (strpbrk(name, "*?[")) {
				words_add_all(&next, arena,
					      list_matches(matcher, parent, name, max));
			} else {
				words_printf(&next, arena, "%s/%s", parent, name);
			}
		}
		paths = next;
	}
	return names.count || after_mount ? paths : (struct words){0};
}
