/*
 * Lines of berth's own in a user's start-up files. Each ends in DOTFILE_MARK, so that it can be
 * taken out again whatever has been changed around it.
 */
#ifndef BERTH_STORAGE_CACHES_DOTFILE_H
#define BERTH_STORAGE_CACHES_DOTFILE_H

#include "base/error.h"
#include "base/words.h"

#define DOTFILE_MARK " # berth caches"

struct dotfile {
	const char *path;
	const char *text; /* as it was read; NULL if there is no such file */
	struct words own; /* the user's lines, as they were before berth came */
	struct words ours;
	bool made_by_berth, has_byte_order_mark, lacks_last_newline;
	const char *root;   /* where berth's lines send the caches, or NULL */
	const char *wanted; /* what it is to hold; NULL for no file */
};

/* A file that is not there is no failure. WANTED is set to the file without berth's lines. */
bool dotfile_read(struct dotfile *file, struct arena *arena, const char *path, struct error *err);

/* LINE as one of berth's; and one that stands in for the user's LINE until it is taken out. */
const char *dotfile_mark(struct arena *arena, const char *line);
const char *dotfile_set_aside(struct arena *arena, const char *line);
/* Has FILE hold LINES, under a heading that names ROOT. */
void dotfile_want(struct dotfile *file, struct arena *arena, const char *root, struct words lines);

/* What the shell LINES last give VARIABLE, without quotes; or NULL. */
const char *dotfile_assignment(struct arena *arena, struct words lines, const char *variable);

/* Whether dotfile_write could be expected to work. */
bool dotfile_is_writable(const struct dotfile *file, struct error *err);
/* Keeps the user's own text beside the file or, if home is full, in SPARE_DIRECTORY. */
bool dotfile_back_up(const struct dotfile *file, struct arena *arena, const char *spare_directory,
		     struct error *err);
/* Afterwards it holds WANTED, or is as it was. Making it shorter needs no free space. */
bool dotfile_write(const struct dotfile *file, struct arena *arena, struct error *err);
/* Removes the backups that say no more than WANTED does. */
void dotfile_drop_backups(const struct dotfile *file, struct arena *arena,
			  const char *spare_directory);

/* condarc.c */

/* The first directory under KEY, or NULL, into *FIRST. False if TEXT is not YAML. */
bool condarc_first(struct arena *arena, const char *text, const char *key, const char **first,
		   struct error *err);
/* Adds marked lines to LINES, which put DIRECTORY first under KEY. */
bool condarc_put_first(struct arena *arena, struct words *lines, const char *key,
		       const char *directory, struct error *err);

#endif
