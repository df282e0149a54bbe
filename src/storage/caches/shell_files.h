/* Which of the shells' start-up files must set a variable, and where in each. */
#ifndef BERTH_STORAGE_CACHES_SHELL_FILES_H
#define BERTH_STORAGE_CACHES_SHELL_FILES_H

#include "storage/caches/setup.h"

struct shell_setting {
	const char *variable, *path;
};

struct shell_settings {
	struct shell_setting *items;
	size_t count;
};

const char *shell_export_line(struct arena *arena, struct shell_setting setting, bool csh);
/* Sets what is wanted of SETUP's files, under a heading that names ROOT. */
void shell_files_want(struct cache_setup *setup, const char *root,
		      const struct shell_settings *wanted);

#endif
