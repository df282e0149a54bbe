/* The YAML files that people write. Nothing is fetched, so what one names is never run. */
#include "base/document.h"
#include "base/text.h"
#include "compose/compose.h"
#include "compose/draft_yaml.h"
#include "compose/software.h"
#include "compose/templates.h"
#include "inventory/sites/sites.h"
#include "storage/caches/dotfile.h"
#include "submit/submission.h"
#include "tests/fuzz/fuzz.h"
#include "ui/keymap.h"
#include "ui/theme.h"

#include <string.h>
#include <unistd.h>

enum { SHOWN_NODES = 2000 };

static struct cluster *demo;

static void load_profile(const struct input *input)
{
	struct cluster_options options = {.site = fuzz_write(input, "site.yaml"), .offline = true};
	struct error err = {""};
	struct cluster *cluster = cluster_open(&options, &err);

	require(cluster || err.text[0]);
	if (cluster && cluster_facts(cluster).inventory->node_count <= SHOWN_NODES) {
		struct site_row row = site_row_of(cluster_profile(cluster), input->arena);

		site_describe(&row, input->arena);
		profile_commands(cluster_profile(cluster), input->arena);
		scene_show(cluster, input->arena);
	}
	cluster_close(cluster);
}

static void load_config(const struct input *input)
{
	const char *path = fuzz_write(input, ".config/berth/config.yaml");
	struct config config;
	struct error err = {""};

	require((config_load(&config, input->arena, &err) && keymap_load(&config.doc)) ||
		strstr(err.text, path));
	unlink(path);
}

static void load_theme(const struct input *input)
{
	const char *path = fuzz_write(input, "theme.yaml");
	struct theme theme;
	struct error err = {""};

	require(theme_load(&theme, path, &err) || strstr(err.text, path));
}

/* A draft that can be restored can be composed, and comes back the same once it is kept. */
static void load_draft(const struct input *input)
{
	struct checker checker = cluster_checker(demo, input->arena);
	struct draft draft = {0}, again = {0};
	struct error err;

	if (draft_from_yaml(&draft, "draft.yaml", input->text, input->length, &err)) {
		struct composition composition = draft_compose(&checker, &draft);

		require(composition_text(&composition, input->arena));
		const char *kept = draft_to_yaml(&draft, input->arena);

		require(draft_from_yaml(&again, "draft.yaml", kept, strlen(kept), &err));
		for (enum field field = 0; field < FIELD_COUNT; field++) {
			require(strcmp(draft_get(&draft, field), draft_get(&again, field)) == 0);
		}
	}
	draft_fini(&draft);
	draft_fini(&again);
}

static void load_template(const struct input *input)
{
	struct templates templates = {0};

	fuzz_write(input, ".config/berth/templates/mine.yaml");
	templates_load(&templates);
	templates_fini(&templates);
}

static void open_recording(const struct input *input)
{
	const char *path = fuzz_write(input, "recording/recording.yaml");
	struct cluster_options options = {
		.replay = arena_strndup(input->arena, path, (size_t)(strrchr(path, '/') - path))};
	struct error err;

	cluster_close(cluster_open(&options, &err));
}

/* A start-up file is the user's again, byte for byte, once berth's lines are taken out. */
static void edit_dotfile(const struct input *input)
{
	struct arena *arena = input->arena;
	const char *path = fuzz_write(input, "dotfile"), *first;
	struct dotfile file, marked;
	struct words lines = {0};
	struct error err;

	if (!dotfile_read(&file, arena, path, &err)) {
		return;
	}
	const char *own = text_or(file.wanted, "");
	struct words edited = file.own;

	dotfile_assignment(arena, file.own, "HF_HOME");
	for (size_t i = 0; i < file.own.count; i++) {
		words_add(&lines, arena, file.own.items[i]);
	}
	words_add(&lines, arena, dotfile_mark(arena, "export HF_HOME=/scratch/hf"));
	dotfile_want(&file, arena, "/scratch", lines);
	fuzz_write(&(struct input){file.wanted, strlen(file.wanted), arena}, "dotfile");
	require(dotfile_read(&marked, arena, path, &err));
	require(strstr(input->text, DOTFILE_MARK) || text_equal(text_or(marked.wanted, ""), own));
	if (condarc_first(arena, own, "pkgs_dirs", &first, &err)) {
		condarc_put_first(arena, &edited, "pkgs_dirs", "/scratch/pkgs", &err);
	}
}

static void list_environments(const struct input *input)
{
	software_conda_names(input->text, input->arena);
}

void fuzz_set_up(void)
{
	struct error err;

	demo = cluster_open(&(struct cluster_options){.demo = true}, &err);
	cluster_fetch(demo, WANT_RULES, INT32_MAX);
	fuzz_add("profile", load_profile, NULL);
	fuzz_add("config", load_config, NULL);
	fuzz_add("theme", load_theme, NULL);
	fuzz_add("draft", load_draft, NULL);
	fuzz_add("template", load_template, NULL);
	fuzz_add("dotfile", edit_dotfile, NULL);
	fuzz_add("environments", list_environments, NULL);
	fuzz_add("recording", open_recording, NULL);
}
