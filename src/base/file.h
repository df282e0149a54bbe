/* Whole files, read within a size limit and written so that a failure loses nothing. */
#ifndef BERTH_BASE_FILE_H
#define BERTH_BASE_FILE_H

#include "base/buf.h"
#include "base/error.h"
#include "base/words.h"

#include <stdbool.h>

/* Appends the file at PATH, or standard input if PATH is "-", to OUT. */
bool file_read(const char *path, size_t max_bytes, struct buf *out, struct error *err);

/* The text of the file at PATH; NULL if it cannot be read. */
char *file_text(struct arena *arena, const char *path, size_t max_bytes);

enum file_mode {
	FILE_CREATE,  /* fail if PATH exists */
	FILE_REPLACE, /* keep the old group, mode and ACL, and write through a symlink */
};

/* Afterwards PATH holds all of BYTES, or is as it was. */
bool file_write(const char *path, const char *bytes, size_t length, enum file_mode mode,
		struct error *err);
/*
 * Puts NEW in place of OLD, which the file at PATH must still hold. It stays the same file, so its
 * owner, group, mode, ACL and links are kept. Returns the name of the backup: PATH.bak, PATH.bak2
 * and so on, whichever is free. On failure it is NULL, and ERR says where OLD is.
 */
const char *file_rewrite(const char *path, const char *old, size_t old_length, const char *new,
			 struct arena *arena, struct error *err);
/* Writes all of BYTES, or fails with errno set. */
bool file_write_fd(int fd, const char *bytes, size_t length);
/* Whether the file at PATH can be read, and is exactly BYTES. */
bool file_holds(const char *path, const char *bytes, size_t length);
/* For SCOPED: closes *FD, unless it is negative. */
void file_close(const int *fd);
/* True also for a dangling symlink. */
bool file_exists(const char *path);
/* Makes PATH and its missing parents. */
bool file_make_directory(const char *path, struct error *err);

/* Makes the directory that PATH is to be in. */
bool file_make_parent(const char *path, struct error *err);

/* The names in DIRECTORY that fit PATTERN, which may use ksh's @(a|b) and the like; sorted. */
struct words path_list(struct arena *arena, const char *directory, const char *pattern);
/* The paths of the YAML files in DIRECTORY, sorted. */
struct words file_list_yaml(struct arena *arena, const char *directory);
/* The name at the end of PATH, less its extension. */
const char *file_stem(struct arena *arena, const char *path);

enum user_directory { USER_CONFIG, USER_STATE };

/* NAME in berth's part of one of the user's XDG directories. */
const char *file_user_path(struct arena *arena, enum user_directory which, const char *name);
/* Where PATH finds the program NAME, or NULL. */
const char *file_find_program(struct arena *arena, const char *name);

#endif
