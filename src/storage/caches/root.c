#include "storage/caches/root.h"

#include "base/text.h"
#include "storage/probe.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

/* A user with several projects may have a scratch for each, as ~/scratch.NAME. */
static void find_others(struct words patterns, const char *chosen, struct words *others,
			struct arena *arena)
{
	for (size_t i = 0; i < patterns.count; i++) {
		glob_t found;

		if (glob(patterns.items[i], GLOB_ONLYDIR, NULL, &found) != 0) {
			continue;
		}
		for (size_t j = 0; j < found.gl_pathc; j++) {
			const char *path = arena_strdup(arena, found.gl_pathv[j]);

			if (!cache_path_is_same(arena, path, chosen)) {
				words_add_unique(others, arena, cache_path_shown(arena, path));
			}
		}
		globfree(&found);
	}
}

const char *cache_root_choose(const struct cache_setup *setup, const struct site_storage *storage,
			      const char *asked, struct words *others)
{
	struct arena *arena = setup->arena;
	const struct site_place *scratch = site_storage_find(storage, PLACE_SCRATCH);
	const char *root = text_or(asked, setup->root);

	root = text_or(root, text_or(setup_linked_root(setup), storage->caches));
	if (!root && scratch) {
		root = probe_find(arena, scratch->paths);
		if (root && others) {
			find_others(scratch->paths, root, others, arena);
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
