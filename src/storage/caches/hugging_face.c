/* HF_HOME holds caches, but also a login, accelerate's settings and data that LeRobot recorded. */
#include "base/file.h"
#include "base/text.h"
#include "storage/caches/plan.h"

#include <string.h>
#include <unistd.h>

static const struct cache_kind *const kind = &cache_kinds[CACHE_HUGGING_FACE];

static void link_what_stays(struct cache_plan *plan, const char *old_home, const char *target)
{
	struct arena *arena = plan->setup->arena;
	struct words names = path_list(arena, old_home, "*");

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		const char *path = arena_printf(arena, "%s/%s", old_home, name);
		const char *link = arena_printf(arena, "%s/%s", target, name);
		/* The user may have sent a part elsewhere with a link of their own. */
		bool stays = !text_listed(kind->parts, name) ||
			     (path_is_directory(path) && !setup_in_home(plan->setup, path));

		if (stays && !text_listed(TOKEN_FILES, name) && !strstr(name, MOVE_SET_ASIDE)) {
			plan_add_link(plan, link, path);
		}
	}
}

/* Whether VARIABLE has been sending a library to the top of TARGET, and not to its part. */
static bool names_top(const struct cache_setup *setup, const char *variable, const char *target)
{
	const char *value = text_or(setup_berth_variable(setup, variable),
				    setup_user_variable(setup, variable));

	return value && cache_path_is_same(setup->arena, value, target);
}

static void plan_merge(struct cache_plan *plan, const char *target, const char *name)
{
	struct arena *arena = plan->setup->arena;
	struct move merge = {.from = arena_printf(arena, "%s/%s", target, name),
			     .to = arena_printf(arena, "%s/hub/%s", target, name)};

	move_list(&merge, arena);
	*ARENA_PUSH(arena, plan->merges, plan->merge_count) = merge;
}

/* What was fetched into the top must be found in hub/ and datasets/ from now on. */
static void join_split_cache(struct cache_plan *plan, const char *target)
{
	struct arena *arena = plan->setup->arena;
	struct words names = path_list(arena, target, "*");
	bool has_data_sets = names_top(plan->setup, "HF_DATASETS_CACHE", target);

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		const char *path = arena_printf(arena, "%s/%s", target, name);

		if (link_read(arena, path) || !path_is_directory(path) ||
		    text_listed(kind->parts, name) || strstr(name, MOVE_SET_ASIDE)) {
			continue;
		}
		if (text_after(name, "models--") || text_after(name, "datasets--") ||
		    text_after(name, "spaces--")) {
			plan_merge(plan, target, name);
		} else if (text_listed("accelerate lerobot", name)) {
			plan_add_note(
				plan,
				"%s is not a cache, and cannot be downloaded again: keep a copy.",
				cache_path_shown(arena, path));
		} else if (has_data_sets) { /* a data set may have any name */
			plan_add_link(plan, arena_printf(arena, "%s/datasets/%s", target, name),
				      path);
		}
	}
}

void hugging_face_plan(struct cache_plan *plan, const char *own_home, const char *target)
{
	const char *old_home =
		text_or(own_home, cache_usual_paths(kind, plan->setup->arena).items[0]);

	if (setup_in_home(plan->setup, old_home)) {
		link_what_stays(plan, old_home, target);
	}
	join_split_cache(plan, target);
}

void hugging_face_unlink(const struct cache_setup *setup, const char *root)
{
	struct arena *arena = setup->arena;
	const char *top = arena_printf(arena, "%s/%s", root, kind->directory);
	struct words names = path_list(arena, top, "*");

	for (size_t i = 0; i < names.count; i++) {
		const char *path = arena_printf(arena, "%s/%s", top, names.items[i]);
		const char *target = link_read(arena, path);

		if (target && (access(path, F_OK) != 0 ||
			       (*target == '/' &&
				path_within(path_resolve_parent(arena, target), setup->home)))) {
			unlink(path);
		}
	}
}
