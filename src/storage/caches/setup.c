#include "storage/caches/setup.h"

#include "base/file.h"
#include "base/text.h"
#include "quota/probe_command.h"
#include "session/host.h"
#include "storage/caches/links.h"
#include "storage/caches/move.h"
#include "storage/patterns.h"
#include "storage/search.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const dotfile_names[DOT_COUNT] = {
	[DOT_CONDARC] = ".condarc",
	[DOT_BASHRC] = ".bashrc",
	[DOT_BASH_PROFILE] = ".bash_profile",
	[DOT_BASH_LOGIN] = ".bash_login",
	[DOT_PROFILE] = ".profile",
	[DOT_ZSHENV] = ".zshenv",
	[DOT_ZSHRC] = ".zshrc",
	[DOT_TCSHRC] = ".tcshrc",
	[DOT_CSHRC] = ".cshrc",
	[DOT_FISH] = ".config/fish/config.fish",
};

/* The root that the link at PATH leads into, by its journal; or NULL. */
static const char *root_behind(struct arena *arena, const char *path)
{
	const char *target = link_read(arena, path);
	char *root =
		arena_strdup(arena, target && *target != '/' ? path_resolve(arena, path) : target);

	for (char *slash; root && (slash = strrchr(root, '/')) && slash != root;) {
		*slash = '\0';
		if (file_exists(journal_path(arena, root))) {
			return root;
		}
	}
	return NULL;
}

/* Where the links at the usual places lead, for when no start-up file says; or NULL. */
static const char *linked_root(const struct cache_setup *setup)
{
	const char *root = NULL;

	for (const struct cache_kind *kind = cache_kinds; kind->name; kind++) {
		struct cache_places places = setup_places(setup, kind);

		for (size_t i = 0; i < places.count && !root; i++) {
			root = root_behind(setup->arena, places.items[i].path);
		}
	}
	return root;
}

bool setup_read(struct cache_setup *setup, struct arena *arena, struct error *err)
{
	const char *home = cache_home(arena);

	*setup = (struct cache_setup){.arena = arena, .home = path_resolve(arena, home)};
	if (*home != '/' || !path_is_directory(home)) {
		return error_set(err, "HOME must be the full path of your home directory");
	}
	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		struct dotfile *file = &setup->dotfiles[id];

		if (!dotfile_read(file, arena,
				  arena_printf(arena, "%s/%s", home, dotfile_names[id]), err)) {
			return false;
		}
		setup->root = text_or(file->root, setup->root);
	}
	return true;
}

bool setup_in_home(const struct cache_setup *setup, const char *path)
{
	const char *rest, *start = path_resolve_start(setup->arena, path, &rest);
	struct stat home, there;

	return path_within(start, setup->home) && stat(setup->home, &home) == 0 &&
	       stat(start, &there) == 0 && home.st_dev == there.st_dev;
}

static const char *assigned(const struct cache_setup *setup, const char *variable, bool by_berth)
{
	for (enum dotfile_id id = DOT_BASHRC; variable && id < DOT_COUNT; id++) {
		const struct dotfile *file = &setup->dotfiles[id];
		const char *value = dotfile_assignment(setup->arena,
						       by_berth ? file->ours : file->own, variable);

		if (value) {
			return cache_path_expand(setup->arena, value);
		}
	}
	return NULL;
}

const char *setup_berth_variable(const struct cache_setup *setup, const char *variable)
{
	return assigned(setup, variable, true);
}

const char *setup_user_variable(const struct cache_setup *setup, const char *variable)
{
	const char *written = assigned(setup, variable, false);
	const char *inherited = variable ? text_or(getenv(variable), NULL) : NULL;

	/* Once berth has set it, this shell's value is berth's, or from before. */
	if (assigned(setup, variable, true)) {
		return written;
	}
	return written && !strchr(written, '$')
		       ? written
		       : text_or(cache_path_expand(setup->arena, inherited), written);
}

static const char *in_condarc(const struct cache_setup *setup, const char *text, const char *key)
{
	const char *first = NULL;
	struct error ignored; /* it shows when the file is to be changed */

	if (key && text) {
		condarc_first(setup->arena, text, key, &first, &ignored);
	}
	return cache_path_expand(setup->arena, first);
}

/* What one of the variables that outweigh KIND's setting says of all of it, or NULL. */
static const char *own_override(const struct cache_setup *setup, const struct cache_kind *kind)
{
	struct cache_override override;

	for (size_t i = 0; cache_override(kind, i, setup->arena, &override); i++) {
		const char *own =
			*override.part ? NULL : setup_user_variable(setup, override.variable);
		struct words list = words_split(setup->arena, own, ":,");

		if (list.count) {
			return list.items[0];
		}
	}
	return NULL;
}

const char *setup_user_choice(const struct cache_setup *setup, const struct cache_kind *kind)
{
	const char *own = words_join(setup->arena, setup->dotfiles[DOT_CONDARC].own, "\n");
	const char *variable = setup_user_variable(setup, cache_variable(kind, setup->arena));

	return text_or(text_or(own_override(setup, kind), variable),
		       in_condarc(setup, own, kind->conda_key));
}

struct words setup_found(const struct cache_setup *setup, const struct cache_kind *kind)
{
	struct words usual = cache_usual_paths(kind, setup->arena), found = {0};

	for (size_t i = 0; i < usual.count; i++) {
		if (path_is_directory(usual.items[i])) {
			words_add(&found, setup->arena, usual.items[i]);
		}
	}
	return found;
}

const char *setup_current(const struct cache_setup *setup, const struct cache_kind *kind)
{
	const char *variable = cache_variable(kind, setup->arena);
	const char *set =
		text_or(assigned(setup, variable, true), setup_user_variable(setup, variable));
	struct words found = setup_found(setup, kind);

	set = text_or(own_override(setup, kind), set);
	set = text_or(set, in_condarc(setup, setup->dotfiles[DOT_CONDARC].text, kind->conda_key));
	return text_or(set, (found.count ? found : cache_usual_paths(kind, setup->arena)).items[0]);
}

struct cache_places setup_places(const struct cache_setup *setup, const struct cache_kind *kind)
{
	struct arena *arena = setup->arena;
	struct words usual = cache_usual_paths(kind, arena);
	struct words parts = words_split(arena, kind->parts, " ");
	struct cache_places places = {0};

	for (size_t i = 0; i < usual.count && !kind->stays; i++) {
		if (!parts.count) {
			*ARENA_PUSH(arena, places.items, places.count) =
				(struct cache_place){usual.items[i], text_or(kind->inner, "")};
		}
		for (size_t j = 0; j < parts.count; j++) {
			const char *part = arena_printf(arena, "/%s", parts.items[j]);

			*ARENA_PUSH(arena, places.items, places.count) = (struct cache_place){
				arena_printf(arena, "%s%s", usual.items[i], part), part};
		}
	}
	return places;
}

bool setup_can_move(const struct cache_setup *setup, const char *path)
{
	return path_is_directory(path) && setup_in_home(setup, path) &&
	       !text_equal(path_resolve(setup->arena, path), setup->home);
}

const char *cache_root_in_shared(struct arena *arena, const char *path, const char *real_path,
				 const char *user)
{
	const char *name = strrchr(text_or(real_path, ""), '/');

	return name && text_equal(name + 1, user) ? path : arena_printf(arena, "%s/%s", path, user);
}

const char *cache_root_choose(const struct cache_setup *setup, const struct site_storage *storage,
			      const char *asked, struct words *others)
{
	struct arena *arena = setup->arena;
	const struct site_place *scratch = site_storage_find(storage, PLACE_SCRATCH);
	const char *root = text_or(asked, setup->root);

	root = text_or(root, text_or(linked_root(setup), storage->caches));
	if (!root && scratch) {
		struct words found =
			search_places(probe_places(storage, scratch, arena), arena).paths;
		struct stat status;

		root = found.count ? found.items[0] : NULL;
		if (root && stat(root, &status) == 0 && is_group_directory(&status)) {
			root = cache_root_in_shared(arena, root, path_resolve(arena, root),
						    host_user(arena).name);
		}
		for (size_t i = 1; others && i < found.count; i++) {
			words_add(others, arena, cache_path_shown(arena, found.items[i]));
		}
	}
	if (!root) {
		return NULL;
	}
	root = cache_path_expand(arena, root); /* a shell leaves --to=~/x alone */
	if (*root != '/' || strstr(root, "/..")) {
		root = path_resolve(arena, *root == '/' ? root : arena_printf(arena, "./%s", root));
	}
	return path_trim(arena, root);
}

bool cache_root_check(const struct cache_setup *setup, const char *root, struct error *err)
{
	const char *rest, *nearest = text_or(path_resolve_start(setup->arena, root, &rest), "/");

	if (setup_in_home(setup, root)) {
		return error_set(err, "%s is really inside your home directory", root);
	}
	return access(nearest, W_OK | X_OK) == 0 ||
	       error_set(err, "cannot write in %s: %s", nearest, strerror(errno));
}
