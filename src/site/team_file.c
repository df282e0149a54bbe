#include "site/team_file.h"

#include "base/document.h"
#include "base/file.h"
#include "base/text.h"
#include "site/catalog.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* NULL for one that was named with --site. */
static const struct catalog_file *find_file(const struct catalog *catalog, const char *path)
{
	for (size_t i = 0; i < catalog->count; i++) {
		if (text_equal(catalog->files[i].path, path)) {
			return &catalog->files[i];
		}
	}
	return NULL;
}

/* The teams that TEAM's FILE holds, if berth can rewrite it without losing anything. */
static bool read_own_file(const struct catalog_file *file, const struct team *team,
			  struct team_list *held, struct error *err)
{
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

bool team_file_save(struct team_list *teams, struct team team, const char *site,
		    struct arena *arena, struct error *err)
{
	struct catalog catalog = catalog_open(arena, false);
	const struct catalog_file *file = find_file(&catalog, team.file);
	/* The user's file is laid over the machine's. */
	bool is_new = !team.file || (file && file->layer < LAYER_TEAM);
	struct team_list held = {0};

	if (is_new) {
		team.file = catalog_team_path(&catalog, site, team.name);
	} else if (!read_own_file(file, &team, &held, err)) {
		return false;
	}
	teams_put(&held, team, arena);
	teams_put(teams, team, arena);
	return write_file(team.file, teams_write(&held, site, arena),
			  is_new ? FILE_CREATE : FILE_REPLACE, err);
}

bool team_file_remove(struct team_list *teams, const char *name, struct arena *arena,
		      struct error *err)
{
	struct catalog catalog = catalog_open(arena, false);
	const struct team *team = teams_find(teams, name);
	const struct catalog_file *file = find_file(&catalog, team->file);
	struct team_list held;

	if (!read_own_file(file, team, &held, err)) {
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
