/* Modules of Lmod and Environment Modules, looked for as files under the MODULEPATH. */
#include "base/text.h"
#include "check/body/walk.h"

#include <string.h>

enum { MAX_VERSIONS_READ = 8, MAX_VERSIONS_SHOWN = 4 };

/* A module may open further directories of modules, as a compiler does in a hierarchy. */
static void read_modulefile(struct walk *walk, const char *path)
{
	const char *text = walk_read(walk, path);

	if (!text || mentions(text, "MODULEPATH load depends source include inherit") ||
	    strstr(text, "module use")) {
		walk->module_path = (struct words){0};
	}
	/* One that only sets variables leaves conda without its shell function. */
	if (!walk->module_path.count || mentions(text, "execute function alias puts")) {
		walk->may_have_conda = true;
	}
	if (text && mentions(text, "CONDA_ENVS CONDARC")) {
		walk->hides_environments = true;
	}
	struct words parts = words_split(walk->arena, text, " \t\n\"'(),:;{}");

	for (size_t i = 0; i < parts.count; i++) {
		if (mentions(parts.items[i], CONDA_NAMES)) {
			add_conda_root(walk, parts.items[i]);
		}
	}
}

/* Adds to ALL the paths in every directory of modules that are NAME followed by PATTERN. */
static bool find_modules(struct walk *walk, const char *name, const char *pattern,
			 struct words *all)
{
	bool is_known = true;

	for (size_t i = 0; i < walk->module_path.count; i++) {
		struct words paths;

		is_known &=
			walk_find(walk,
				  walk_path(walk, arena_printf(walk->arena, "%s/%s",
							       walk->module_path.items[i], name)),
				  pattern, &paths);
		words_add_all(all, walk->arena, paths);
	}
	return is_known;
}

/* An alias or a symbolic version is a line in one of these files, and no file of its own. */
static bool may_be_alias(struct walk *walk, const char *family, const char *name)
{
	static const char *const variables[] = {"MODULERCFILE", "LMOD_MODULERCFILE",
						"LMOD_MODULERC"};
	struct words files = {0};
	bool is_known = find_modules(walk, "", ".modulerc*", &files);

	is_known &= find_modules(walk, family, "/.modulerc*", &files);
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		words_add_all(&files, walk->arena,
			      words_split(walk->arena, walk_inherited(walk, variables[i]), ":"));
	}
	for (size_t i = 0; is_known && i < files.count; i++) {
		const char *text = walk_read(walk, files.items[i]);

		is_known = text && !strstr(text, last_name(walk, name));
	}
	return !is_known;
}

static void report_module(struct walk *walk, const struct run_command *command, const char *name,
			  const char *family)
{
	struct words versions = {0}, others = {0};

	find_modules(walk, family, "/*", &versions);
	find_modules(walk, "", "*", &others);
	for (size_t i = 0; i < versions.count; i++) {
		versions.items[i] = arena_printf(walk->arena, "%s/%s", family,
						 last_name(walk, versions.items[i]));
	}
	for (size_t i = 0; i < others.count; i++) {
		others.items[i] = last_name(walk, others.items[i]);
	}
	const char *meant = words_nearest(others, family);
	struct finding *finding =
		body_report(walk, RULE_MISSING_MODULE, command->written->line, false,
			    "There is no module '%s' on your MODULEPATH.", name);

	finding->field = FIELD_MODULES;
	if (versions.count && versions.count <= MAX_VERSIONS_SHOWN) {
		report_advise(walk->report, finding, "Load %s.",
			      words_phrase(walk->arena, versions, "or"));
	} else if (meant && !versions.count) {
		report_advise(walk->report, finding, "If you meant '%s', write that.", meant);
	} else {
		report_advise(walk->report, finding, "'module avail %s' lists what there is.",
			      family);
	}
}

static void load_module(struct walk *walk, const struct run_command *command, const char *name)
{
	const char *slash = strrchr(name, '/');
	const char *family =
		slash ? arena_strndup(walk->arena, name, (size_t)(slash - name)) : name;
	struct words found = {0}, files = {0};
	/* A version may be cut short, as gcc/12 for gcc/12.2.0; a name may not. */
	bool is_known = find_modules(walk, name, "", &found);

	is_known &= find_modules(walk, name, slash ? "[-._+]*" : ".lua", &found);
	is_known &= find_modules(walk, name, "/*", &found);
	for (size_t i = 0; i < found.count; i++) {
		if (*basename(found.items[i])) { /* a directory's path ends in a slash */
			words_add(&files, walk->arena, found.items[i]);
		}
	}
	if (is_known && !found.count && command->is_checked && !may_be_alias(walk, family, name)) {
		report_module(walk, command, name, family);
	}
	if (!files.count || files.count > MAX_VERSIONS_READ) {
		walk->module_path = (struct words){0};
		return;
	}
	for (size_t i = 0; i < files.count; i++) {
		read_modulefile(walk, files.items[i]);
	}
}

void follow_module(struct walk *walk, const struct run_command *command)
{
	struct words words = command->words;
	size_t at = 1;

	while (at < words.count && words.items[at] && *words.items[at] == '-') {
		at++;
	}
	const char *action = at < words.count ? words.items[at] : "list";

	if (text_listed("list avail av spider show purge unload rm del help whatis --version",
			action)) {
		return;
	}
	bool is_named = text_listed("load add use", action);

	walk->path_has_changed = true;
	if (!is_named && (!text_equal(command->name, "ml") || !action ||
			  text_listed("restore reset swap switch unuse try-load r", action))) {
		walk->module_path = (struct words){0};
	}
	for (at += is_named; at < words.count && walk->module_path.count; at++) {
		const char *name = words.items[at];

		if (name && *name == '-') {
			continue;
		}
		if (name && text_equal(action, "use")) {
			words_add(&walk->module_path, walk->arena, name);
		} else if (!name || may_install(walk) || strpbrk(name, "@=+~:") ||
			   strchr("/.", *name) ||
			   text_listed("default latest", last_name(walk, name))) {
			walk->module_path = (struct words){0};
		} else {
			load_module(walk, command, name);
		}
	}
	if (!walk->module_path.count) {
		const char *text = words_join(walk->arena, command->written->words, " ");

		walk->may_have_conda = true;
		walk->may_have_other_conda |= mentions(text, CONDA_NAMES " Conda Mamba ython $");
	}
}
