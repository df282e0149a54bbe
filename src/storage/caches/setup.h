/* Where each tool keeps its cache now, by the environment and the user's start-up files. */
#ifndef BERTH_STORAGE_CACHES_SETUP_H
#define BERTH_STORAGE_CACHES_SETUP_H

#include "run/paths.h"
#include "site/places.h"
#include "storage/caches/dotfile.h"
#include "storage/caches/kinds.h"

enum dotfile_id {
	DOT_CONDARC,
	DOT_BASHRC,
	DOT_BASH_PROFILE, /* bash reads the first of these three that exists */
	DOT_BASH_LOGIN,
	DOT_PROFILE,
	DOT_ZSHENV,
	DOT_ZSHRC,
	DOT_TCSHRC, /* and tcsh the first of these two */
	DOT_CSHRC,
	DOT_FISH,
	DOT_COUNT
};

struct cache_setup {
	struct arena *arena;
	const char *home; /* its real path */
	struct dotfile dotfiles[DOT_COUNT];
	const char *root; /* where berth has sent the caches, or NULL */
};

bool setup_read(struct cache_setup *setup, struct arena *arena, struct error *err);

/* Whether what is written at PATH fills home: another filesystem mounted there does not. */
bool setup_in_home(const struct cache_setup *setup, const char *path);

/* The place that berth's lines give VARIABLE, or NULL. */
const char *setup_berth_variable(const struct cache_setup *setup, const char *variable);
/* The place that the user, or their site, has given VARIABLE; or NULL. */
const char *setup_user_variable(const struct cache_setup *setup, const char *variable);
/* The same for KIND, by its variable or by .condarc. */
const char *setup_user_choice(const struct cache_setup *setup, const struct cache_kind *kind);
/* Where KIND goes in a new shell, whether or not that exists. */
const char *setup_current(const struct cache_setup *setup, const struct cache_kind *kind);
/* Those of KIND's usual places that exist. */
struct words setup_found(const struct cache_setup *setup, const struct cache_kind *kind);

/* The directories that hold nothing but KIND's cache by default, whether or not they exist. */
struct cache_places {
	struct cache_place {
		const char *path;
		const char *part; /* of KIND's directory on scratch that it goes to: "" or "/hub" */
	} * items;
	size_t count;
};

struct cache_places setup_places(const struct cache_setup *setup, const struct cache_kind *kind);
/* Whether PATH, which is one of those, is a directory that fills home. */
bool setup_can_move(const struct cache_setup *setup, const char *path);

/* Where USER's caches go in a scratch at PATH that a whole group shares. */
const char *cache_root_in_shared(struct arena *arena, const char *path, const char *real_path,
				 const char *user);
/*
 * Where the caches go: ASKED, which may be NULL; else the one in use, the site's, or scratch. It is
 * absolute, with no last slash; or NULL. OTHERS, if not NULL, gets the other scratch directories.
 */
const char *cache_root_choose(const struct cache_setup *setup, const struct site_storage *storage,
			      const char *asked, struct words *others);
/* Whether ROOT is outside home, and exists or could be made. */
bool cache_root_check(const struct cache_setup *setup, const char *root, struct error *err);

/* shell_files.c: which of the shells' start-up files must set a variable, and where in each. */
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
