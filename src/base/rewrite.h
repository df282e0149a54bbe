/* Changing a file of the user's in place, with a backup. */
#ifndef BERTH_BASE_REWRITE_H
#define BERTH_BASE_REWRITE_H

#include "base/arena.h"
#include "base/error.h"

/*
 * Puts NEW in place of OLD, which the file at PATH must still hold. It stays the same file, so its
 * owner, group, mode, ACL and links are kept. Returns the name of the backup: PATH.bak, PATH.bak2
 * and so on, whichever is free. On failure it is NULL, and ERR says where OLD is.
 */
const char *rewrite_file(const char *path, const char *old, size_t old_length, const char *new,
			 struct arena *arena, struct error *err);

#endif
