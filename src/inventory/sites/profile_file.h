/* A profile that is to be checked or installed. */
#ifndef BERTH_INVENTORY_SITES_PROFILE_FILE_H
#define BERTH_INVENTORY_SITES_PROFILE_FILE_H

#include "base/buf.h"
#include "base/error.h"
#include "base/words.h"

/* One file, as it would be used: laid over the earlier profiles of its site. */
struct profile_file {
	const char *path, *name;
	const char *error_text; /* or NULL */
	struct buf text;
	struct words commands;
	const char *team; /* the first, if it holds nothing but teams; else NULL */
};

/* Reads FILE->path, a file or a URL. The caller frees its text, even after a failure. */
bool profile_file_read(struct profile_file *file, const char *user, struct arena *arena,
		       struct error *err);
const char *profile_file_install_path(const struct profile_file *file, struct arena *arena);
/* The installed profiles of SITE, or of all sites if it is NULL; SITE itself if it is a path. */
struct words profile_files_installed(const char *site, struct arena *arena);

#endif
