#include "inventory/sites/profile_file.h"

#include "adapter/adapter.h"
#include "base/document.h"
#include "base/file.h"
#include "base/text.h"
#include "run/download.h"
#include "site/catalog.h"

/* What lies under PATH if it is installed; else the built-in profiles and this machine's. */
static struct catalog layers_under(struct arena *arena, const char *path)
{
	struct catalog catalog = catalog_open(arena, false);
	size_t count = 0;

	for (size_t i = 0; i < catalog.count; i++) {
		if (catalog.files[i].layer != LAYER_BUILT_IN &&
		    text_equal(catalog.files[i].path, path)) {
			count = i;
			break;
		}
		count += catalog.files[i].layer <= LAYER_MACHINE;
	}
	catalog.count = count;
	return catalog;
}

bool profile_file_read(struct profile_file *file, const char *user, struct arena *arena,
		       struct error *err)
{
	struct catalog catalog = layers_under(arena, file->path);
	struct site_choice choice = {.user = user};
	struct profile profile;
	struct team_list teams;
	struct document doc;

	if (!(download_is_url(file->path) ? download : file_read)(file->path, DOCUMENT_MAX_BYTES,
								  &file->text, err) ||
	    !document_parse(&doc, arena, file->path, buf_text(&file->text), file->text.length,
			    PROFILE_FORMAT, err)) {
		return false;
	}
	choice.name = file->name = document_text(&doc, doc.root, "name");
	if (!catalog_load(&catalog, choice, &profile, err)) {
		return false;
	}
	struct words before = profile_commands(&profile, arena);

	if (!profile_add_layer(&profile, &doc, choice.user) || !adapter_of_profile(&profile, err)) {
		return false;
	}
	file->commands = words_except(arena, profile_commands(&profile, arena), before);
	if (profile_holds_only_teams(&doc) && profile_read_teams(&teams, &doc) && teams.count) {
		file->team = teams.items[0].name;
	}
	return true;
}

struct words profile_files_installed(const char *site, struct arena *arena)
{
	struct catalog catalog = catalog_open(arena, false);
	struct words paths = {0};

	if (site && !words_contain_nocase(catalog_names(&catalog), site)) {
		words_add(&paths, arena, site);
	}
	for (size_t i = 0; i < catalog.count; i++) {
		const struct catalog_file *file = &catalog.files[i];

		if (file->layer != LAYER_BUILT_IN &&
		    (!site || text_equal_nocase(file->name, site))) {
			words_add(&paths, arena, file->path);
		}
	}
	return paths;
}

const char *profile_file_install_path(const struct profile_file *file, struct arena *arena)
{
	struct catalog catalog = catalog_open(arena, false);

	return file->team ? catalog_team_path(&catalog, file->name, file->team)
			  : catalog_site_path(arena, file->name);
}
