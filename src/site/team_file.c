#include "site/team.h"

#include "base/document.h"
#include "base/file.h"
#include "base/text.h"
#include "site/catalog.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* NULL for one that was named with --site. */
static const struct catalog_file *find_file(const struct catalog *catalog, const struct team *team)
{
	return FIND_BY(catalog->files, catalog->count, path, team->file);
}

/* The teams that TEAM's file holds, if berth can rewrite it without losing anything. */
static bool read_own_file(const struct catalog *catalog, const struct team *team,
			  struct team_list *held, struct error *err)
{
	const struct catalog_file *file = find_file(catalog, team);

	if (!file || file->error_text || file->layer != LAYER_TEAM ||
	    !profile_holds_only_teams(file->doc)) {
		return error_set(
			err,
			"the team %s is set in %s, which berth does not rewrite; edit that "
			"file",
			team->name, team->file);
	}
	struct document doc = *file->doc;

	doc.err = err;
	return profile_read_teams(held, &doc);
}

static void drop_team(struct team_list *teams, const char *name)
{
	size_t kept = 0;

	for (size_t i = 0; i < teams->count; i++) {
		if (!text_equal_nocase(teams->items[i].name, name)) {
			teams->items[kept++] = teams->items[i];
		}
	}
	teams->count = kept;
}

static bool write_file(const char *path, const char *text, enum file_mode mode, struct error *err)
{
	return file_make_parent(path, err) && file_write(path, text, strlen(text), mode, err);
}

/* The user's file is laid over the machine's. */
static bool needs_new_file(const struct catalog *catalog, const struct team *team)
{
	const struct catalog_file *file = find_file(catalog, team);

	return !team->file || (file && file->layer < LAYER_TEAM);
}

/* TEAM's file also gets the others of CHANGED that it holds. */
static bool rewrite_file(const struct catalog *catalog, const struct team *team,
			 const struct team_list *changed, const char *site, struct error *err)
{
	struct team_list held;

	if (!read_own_file(catalog, team, &held, err)) {
		return false;
	}
	for (size_t i = 0; i < changed->count; i++) {
		if (text_equal(changed->items[i].file, team->file)) {
			teams_put(&held, changed->items[i], catalog->arena);
		}
	}
	return write_file(team->file, teams_write(&held, site, catalog->arena), FILE_REPLACE, err);
}

bool team_file_save(struct team_list *teams, const struct team_list *changed, const char *site,
		    struct arena *arena, struct error *err)
{
	struct catalog catalog = catalog_open(arena, false);
	struct words rewritten = {0};

	/* A roster is not begun if one of its teams cannot be changed. */
	for (size_t i = 0; i < changed->count; i++) {
		const struct team *team = &changed->items[i];
		struct team_list held;

		if (!needs_new_file(&catalog, team) && !words_contain(rewritten, team->file)) {
			words_add(&rewritten, arena, team->file);
			if (!read_own_file(&catalog, team, &held, err)) {
				return false;
			}
		}
	}
	rewritten = (struct words){0};
	for (size_t i = 0; i < changed->count; i++) {
		struct team team = changed->items[i];
		bool is_saved = true;

		if (needs_new_file(&catalog, &team)) {
			struct team_list alone = {.items = &team, .count = 1};

			team.file = catalog_team_path(&catalog, site, team.name);
			is_saved = write_file(team.file, teams_write(&alone, site, arena),
					      FILE_CREATE, err);
		} else if (!words_contain(rewritten, team.file)) {
			words_add(&rewritten, arena, team.file);
			is_saved = rewrite_file(&catalog, &team, changed, site, err);
		}
		if (!is_saved) {
			return false;
		}
		teams_put(teams, team, arena);
	}
	return true;
}

bool team_file_remove(struct team_list *teams, const char *name, struct arena *arena,
		      struct error *err)
{
	struct catalog catalog = catalog_open(arena, false);
	const struct team *team = teams_find(teams, name);
	const struct catalog_file *file = find_file(&catalog, team);
	struct team_list held;

	if (!read_own_file(&catalog, team, &held, err)) {
		return false;
	}
	drop_team(&held, name);
	drop_team(teams, name);
	if (held.count) {
		return write_file(file->path, teams_write(&held, file->name, arena), FILE_REPLACE,
				  err);
	}
	return unlink(file->path) == 0 ||
	       error_set(err, "cannot remove %s: %s", file->path, strerror(errno));
}
