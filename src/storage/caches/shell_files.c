#include "storage/caches/setup.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

const char *shell_export_line(struct arena *arena, struct shell_setting setting, bool csh)
{
	return arena_printf(arena, csh ? "setenv %s %s" : "export %s=%s", setting.variable,
			    cache_path_word(arena, setting.path));
}

/* At the top, since many files stop early in a job; and below any line that would undo them. */
static void add_settings(struct arena *arena, const char *root, struct dotfile *file,
			 const struct shell_settings *wanted, bool csh)
{
	struct words lines = {0}, again = {0};

	for (size_t i = 0; i < wanted->count; i++) {
		const char *line =
			dotfile_mark(arena, shell_export_line(arena, wanted->items[i], csh));

		words_add(&lines, arena, line);
		if (dotfile_assignment(arena, file->own, wanted->items[i].variable)) {
			words_add(&again, arena, line);
		}
	}
	words_add_all(&lines, arena, file->own);
	words_add_all(&lines, arena, again);
	if (wanted->count) {
		dotfile_want(file, arena, root, lines);
	}
}

static bool reads_bashrc(const struct dotfile *file)
{
	for (size_t i = 0; i < file->own.count; i++) {
		const char *name = strstr(file->own.items[i], "/.bashrc");
		const char *comment = strchr(file->own.items[i], '#');

		if (name && (!comment || name < comment)) {
			return true;
		}
	}
	return false;
}

/* The first of FIRST to LAST that exists, or else LAST. */
static enum dotfile_id first_present(const struct cache_setup *setup, enum dotfile_id first,
				     enum dotfile_id last)
{
	while (first < last && !setup->dotfiles[first].text) {
		first++;
	}
	return first;
}

static bool needs_settings(const struct cache_setup *setup, enum dotfile_id id,
			   const struct shell_settings *wanted)
{
	const struct dotfile *file = &setup->dotfiles[id];
	const char *shell = text_or(getenv("SHELL"), "");
	bool overrides = false;

	for (size_t i = 0; i < wanted->count; i++) {
		overrides = overrides ||
			    dotfile_assignment(setup->arena, file->own, wanted->items[i].variable);
	}
	return id == DOT_BASHRC || file->ours.count || overrides ||
	       (id == first_present(setup, DOT_BASH_PROFILE, DOT_PROFILE) && !reads_bashrc(file)) ||
	       (id == DOT_ZSHENV && strstr(shell, "zsh")) ||
	       (id == first_present(setup, DOT_TCSHRC, DOT_CSHRC) && strstr(shell, "csh")) ||
	       (id == DOT_FISH && strstr(shell, "fish"));
}

void shell_files_want(struct cache_setup *setup, const char *root,
		      const struct shell_settings *wanted)
{
	for (enum dotfile_id id = DOT_BASHRC; id < DOT_COUNT; id++) {
		if (needs_settings(setup, id, wanted)) {
			add_settings(setup->arena, root, &setup->dotfiles[id], wanted,
				     id == DOT_TCSHRC || id == DOT_CSHRC);
		}
	}
}
