/* Adds up a directory tree, in a child. What it prints can be shown before it has ended. */
#ifndef BERTH_STORAGE_WALK_H
#define BERTH_STORAGE_WALK_H

/* A record is one of these letters, "BYTES FILES TEXT", and a NUL. */
enum walk_record {
	WALK_ENTER = 'D', /* a directory; the first is the top */
	WALK_LEAVE = 'U',
	WALK_FILE = 'F',
	WALK_OTHERS = 'S', /* files that are not listed one by one */
	WALK_UNREADABLE = 'E',
	WALK_CACHE = 'C', /* the directory just entered is a cache that berth can move */
	WALK_LABEL = 'L', /* or is something else worth naming */
};

/* Stays on PATH's filesystem, follows no link below it, and counts a hard link once. */
int walk_main(const char *path);

#endif
