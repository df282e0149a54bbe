#include "storage/caches/survey.h"

#include "base/text.h"
#include "storage/caches/condarc.h"
#include "storage/caches/journal.h"
#include "storage/caches/links.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
		if (journal_exists(arena, root)) {
			return root;
		}
	}
	return NULL;
}

const char *survey_linked_root(const struct survey *survey)
{
	const char *root = NULL;

	for (const struct cache_kind *kind = cache_kinds; kind < cache_kinds + CACHE_COUNT;
	     kind++) {
		struct cache_places places = survey_places(survey, kind);

		for (size_t i = 0; i < places.count && !root; i++) {
			root = root_behind(survey->arena, places.items[i].path);
		}
	}
	return root;
}

bool survey_take(struct survey *survey, struct arena *arena, struct error *err)
{
	const char *home = cache_home(arena);

	*survey = (struct survey){.arena = arena, .home = path_resolve(arena, home)};
	if (*home != '/' || !path_is_directory(home)) {
		return error_set(err, "HOME must name your home directory, in full");
	}
	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		struct dotfile *file = &survey->dotfiles[id];

		if (!dotfile_read(file, arena,
				  arena_printf(arena, "%s/%s", home, dotfile_names[id]), err)) {
			return false;
		}
		survey->root = text_or(file->root, survey->root);
	}
	return true;
}

bool survey_in_home(const struct survey *survey, const char *path)
{
	const char *rest, *start = path_resolve_start(survey->arena, path, &rest);
	struct stat home, there;

	return path_within(start, survey->home) && stat(survey->home, &home) == 0 &&
	       stat(start, &there) == 0 && home.st_dev == there.st_dev;
}

static const char *assigned(const struct survey *survey, const char *variable, bool by_berth)
{
	for (enum dotfile_id id = DOT_BASHRC; variable && id < DOT_COUNT; id++) {
		const struct dotfile *file = &survey->dotfiles[id];
		const char *value = dotfile_assignment(survey->arena,
						       by_berth ? file->ours : file->own, variable);

		if (value) {
			return cache_path_expand(survey->arena, value);
		}
	}
	return NULL;
}

const char *survey_berths_variable(const struct survey *survey, const char *variable)
{
	return assigned(survey, variable, true);
}

const char *survey_own_variable(const struct survey *survey, const char *variable)
{
	const char *written = assigned(survey, variable, false);
	const char *inherited = variable ? text_or(getenv(variable), NULL) : NULL;

	/* Once berth has set it, this shell's value is berth's, or from before. */
	if (assigned(survey, variable, true)) {
		return written;
	}
	return written && !strchr(written, '$')
		       ? written
		       : text_or(cache_path_expand(survey->arena, inherited), written);
}

static const char *in_condarc(const struct survey *survey, const char *text, const char *key)
{
	const char *first = NULL;
	struct error ignored; /* it shows when the file is to be changed */

	if (key && text) {
		condarc_first(survey->arena, text, key, &first, &ignored);
	}
	return cache_path_expand(survey->arena, first);
}

/* What one of the variables that outweigh KIND's setting says of all of it, or NULL. */
static const char *own_override(const struct survey *survey, const struct cache_kind *kind)
{
	struct cache_override override;

	for (size_t i = 0; cache_override(kind, i, survey->arena, &override); i++) {
		const char *own =
			*override.part ? NULL : survey_own_variable(survey, override.variable);
		struct words list = words_split(survey->arena, own, ":,");

		if (list.count) {
			return list.items[0];
		}
	}
	return NULL;
}

const char *survey_own_choice(const struct survey *survey, const struct cache_kind *kind)
{
	const char *own = words_join(survey->arena, survey->dotfiles[DOT_CONDARC].own, "\n");
	const char *variable = survey_own_variable(survey, cache_variable(kind, survey->arena));

	return text_or(text_or(own_override(survey, kind), variable),
		       in_condarc(survey, own, kind->conda_key));
}

struct words survey_found(const struct survey *survey, const struct cache_kind *kind)
{
	struct words usual = cache_usual_paths(kind, survey->arena), found = {0};

	for (size_t i = 0; i < usual.count; i++) {
		if (path_is_directory(usual.items[i])) {
			words_add(&found, survey->arena, usual.items[i]);
		}
	}
	return found;
}

const char *survey_current(const struct survey *survey, const struct cache_kind *kind)
{
	const char *variable = cache_variable(kind, survey->arena);
	const char *set =
		text_or(assigned(survey, variable, true), survey_own_variable(survey, variable));
	struct words found = survey_found(survey, kind);

	set = text_or(own_override(survey, kind), set);
	set = text_or(set, in_condarc(survey, survey->dotfiles[DOT_CONDARC].text, kind->conda_key));
	return text_or(set,
		       (found.count ? found : cache_usual_paths(kind, survey->arena)).items[0]);
}

struct cache_places survey_places(const struct survey *survey, const struct cache_kind *kind)
{
	struct arena *arena = survey->arena;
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

bool survey_can_move(const struct survey *survey, const char *path)
{
	return path_is_directory(path) && survey_in_home(survey, path) &&
	       !text_equal(path_resolve(survey->arena, path), survey->home);
}
