/* Modules, conda, and the files that a script reads in to set up its software. */
#include "base/text.h"
#include "check/body/walk.h"
#include "run/paths.h"

#include <string.h>

enum { MAX_VERSIONS_READ = 8, MAX_VERSIONS_SHOWN = 4 };

#define CONDA_HOOK "eval \"$(conda shell.bash hook)\""

static const char *last_name(const struct walk *walk, const char *path)
{
	const char *trimmed = path_trim(walk->arena, path), *slash = strrchr(trimmed, '/');
	const char *name = slash ? slash + 1 : trimmed;

	return has_suffix(name, ".lua")
		       ? arena_strndup(walk->arena, name, strlen(name) - strlen(".lua"))
		       : name;
}

/* Whether an earlier command or job may have made a module or an environment. */
static bool may_install(const struct walk *walk)
{
	return walk->job->follows_jobs ||
	       (walk->may_have_made_files &&
		(mentions(walk->code, "create install clone build setup .eb tar modulefiles",
			  walk->arena) ||
		 strstr(walk->code, "module use")));
}

/* Adds the installation that has PATH, as ROOT/bin/conda or ROOT/envs/NAME. */
static void add_conda_root(struct walk *walk, const char *path)
{
	static const char *const parts[] = {"/envs/", "/etc/profile.d/", "/condabin", "/bin/"};
	const char *whole = path ? arena_printf(walk->arena, "%s/", path) : "";
	size_t length = strlen(whole);

	for (size_t i = 0; i < COUNT_OF(parts) && length == strlen(whole); i++) {
		const char *part = strstr(whole, parts[i]);

		length = part ? (size_t)(part - whole) : length;
	}
	if (*whole == '/' && length) {
		words_add_unique(&walk->conda_roots, walk->arena,
				 path_trim(walk->arena, arena_strndup(walk->arena, whole, length)));
	}
}

/* A module may open further directories of modules, as a compiler does in a hierarchy. */
static void read_modulefile(struct walk *walk, const char *path)
{
	const char *text = walk_read(walk, path);

	if (!text ||
	    mentions(text, "MODULEPATH load depends source include inherit", walk->arena) ||
	    strstr(text, "module use")) {
		walk->module_path = (struct words){0};
	}
	/* One that only sets variables leaves conda without its shell function. */
	if (!walk->module_path.count ||
	    mentions(text, "execute function alias puts", walk->arena)) {
		walk->may_have_conda = true;
	}
	if (text && mentions(text, "CONDA_ENVS CONDARC", walk->arena)) {
		walk->hides_environments = true;
	}
	struct words parts = words_split(walk->arena, text, " \t\n\"'(),:;{}");

	for (size_t i = 0; i < parts.count; i++) {
		if (mentions(parts.items[i], "conda mamba forge", walk->arena)) {
			add_conda_root(walk, parts.items[i]);
		}
	}
}

/* The paths in every directory of modules that are NAME followed by PATTERN. */
static bool find_modules(struct walk *walk, const char *name, const char *pattern,
			 struct words *all)
{
	bool is_known = true;

	*all = (struct words){0};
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
	struct words files, more;
	bool is_known = find_modules(walk, "", ".modulerc*", &files);

	is_known &= find_modules(walk, family, "/.modulerc*", &more);
	words_add_all(&files, walk->arena, more);
	for (const char *const *variable =
		     (const char *const[]){"MODULERCFILE", "LMOD_MODULERCFILE", "LMOD_MODULERC",
					   NULL};
	     *variable; variable++) {
		words_add_all(&files, walk->arena,
			      words_split(walk->arena, walk_inherited(walk, *variable), ":"));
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
	struct words versions, others;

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
	struct words found, files = {0}, more;

	/* A version may be cut short, as gcc/12 for gcc/12.2.0; a name may not. */
	bool is_known = find_modules(walk, name, "", &found);

	is_known &= find_modules(walk, name, slash ? "[-._+]*" : ".lua", &more);
	words_add_all(&found, walk->arena, more);
	is_known &= find_modules(walk, name, "/*", &more);
	words_add_all(&found, walk->arena, more);
	for (size_t i = 0; i < found.count; i++) {
		bool is_directory = !*basename(found.items[i]);

		if (!is_directory) {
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

	if (listed("list avail av spider show purge unload rm del help whatis --version", action)) {
		return;
	}
	bool is_named = listed("load add use", action);

	walk->path_has_changed = true;
	if (!is_named && (!text_equal(command->name, "ml") || !action ||
			  listed("restore reset swap switch unuse try-load r", action))) {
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
			   strchr("/.", *name) || listed("default latest", last_name(walk, name))) {
			walk->module_path = (struct words){0};
		} else {
			load_module(walk, command, name);
		}
	}
	walk->may_have_conda = walk->may_have_conda || !walk->module_path.count;
}

/* The directories that hold environments. False unless one is known to be of an installation. */
static bool find_environments(struct walk *walk, struct words *names)
{
	static const char *const variables[] = {"CONDA_EXE", "MAMBA_ROOT_PREFIX", "CONDA_PREFIX"};
	struct arena *arena = walk->arena;
	const char *home = text_or(walk_inherited(walk, "HOME"), "");
	struct words used = words_split(
		arena, walk_read(walk, arena_printf(arena, "%s/.conda/environments.txt", home)),
		"\r\n");
	struct words directories = words_split(arena, walk_inherited(walk, "CONDA_ENVS_PATH"), ":");
	bool has_root = false, is_known = true;

	words_add_all(&directories, arena,
		      words_split(arena, walk_inherited(walk, "CONDA_ENVS_DIRS"), ":"));
	words_printf(&directories, arena, "%s/.conda/envs", home);
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		add_conda_root(walk, walk_inherited(walk, variables[i]));
	}
	for (size_t i = 0; i < used.count; i++) {
		words_add_unique(names, arena, last_name(walk, used.items[i]));
		add_conda_root(walk, used.items[i]);
	}
	struct words settings = {0};

	words_printf(&settings, arena, "%s/.condarc", home);
	for (size_t i = 0; i < walk->conda_roots.count; i++) {
		const char *root = walk->conda_roots.items[i];

		has_root |= walk_rights(walk, arena_printf(arena, "%s/conda-meta", root)).kind ==
			    PATH_DIRECTORY;
		words_printf(&directories, arena, "%s/envs", root);
		words_printf(&settings, arena, "%s/.condarc", root);
	}
	/* Every path in a .condarc is taken for one of its envs_dirs. */
	for (size_t i = 0; i < settings.count; i++) {
		struct words parts =
			words_split(arena, walk_read(walk, settings.items[i]), " \t\r\n\"',[]");

		for (size_t k = 0; k < parts.count; k++) {
			if (strchr("/~$", *parts.items[k])) {
				words_add(&directories, arena, walk_expand(walk, parts.items[k]));
			}
		}
	}
	for (size_t i = 0; i < directories.count; i++) {
		struct words paths;

		is_known &= walk_find(walk, directories.items[i], "/*/", &paths);
		for (size_t k = 0; k < paths.count; k++) {
			words_add_unique(names, arena, last_name(walk, paths.items[k]));
		}
	}
	return has_root && is_known;
}

static void check_environment(struct walk *walk, const struct run_command *command,
			      const char *name)
{
	struct words names = {0};

	if (!name || !command->is_checked || may_install(walk) || listed("base root", name)) {
		return;
	}
	if (strchr(name, '/')) {
		struct run_command doubtful = *command;

		doubtful.ends_job = false; /* a module may have made conda anything */
		check_file(walk, &doubtful, name, USE_DIRECTORY);
		return;
	}
	if (walk->hides_environments || !find_environments(walk, &names) ||
	    words_contain(names, name)) {
		return;
	}
	const char *meant = words_nearest(names, name);
	struct finding *finding =
		body_report(walk, RULE_MISSING_ENVIRONMENT, command->written->line, false,
			    "There is no conda environment '%s'.", name);

	finding->field = FIELD_CONDA;
	finding->fix = meant ? arena_printf(walk->arena, "If you meant '%s', write that.", meant)
			     : "'conda env list' shows the ones that you have.";
}

/* "activate" must change the shell, so only conda's shell function can do it. A job has none. */
static void report_no_hook(struct walk *walk, const struct run_command *command)
{
	const char *name = command->name;
	bool is_on_path = !text_equal(walk_find_program(walk, name), "");
	struct finding *finding = body_report(walk, RULE_CONDA_NOT_SET_UP, command->written->line,
					      command->ends_job && walk->input->files_are_sure &&
						      !walk->path_has_changed,
					      "A job does not read ~/.bashrc, so '%s activate' "
					      "fails: no earlier line sets %s up.",
					      name, name);

	finding->field = FIELD_CONDA;
	report_advise(
		walk->report, finding, "%s this line before it: %s",
		is_on_path ? "Put" : "Load the module that has it, and put",
		text_equal(name, "conda")
			? CONDA_HOOK
			: arena_printf(walk->arena, "eval \"$(%s shell hook -s bash)\"", name));
}

void follow_conda(struct walk *walk, const struct run_command *command)
{
	struct words words = command->words;
	const char *action = words.count > 1 ? words.items[1] : "info";

	if (!text_equal(action, "activate")) {
		if (!listed("info list deactivate init --version", action)) {
			follow_program(walk, command);
		}
		return;
	}
	add_conda_root(walk, walk_find_program(walk, command->name));
	if (!walk->may_have_conda && !is_exported_function(walk, command->name) &&
	    command->is_checked) {
		report_no_hook(walk, command);
	}
	check_environment(walk, command, words.count > 2 ? words.items[words.count - 1] : NULL);
	walk->path_has_changed = walk->may_have_conda = true;
}

void follow_source(struct walk *walk, const struct run_command *command)
{
	struct words words = command->words;
	const char *path = words.count > 1 ? words.items[1] : NULL;
	const char *written = written_word(command->written, 1);
	const char *name = last_name(
		walk, words_join(walk->arena, words_split(walk->arena, written, "\"'"), ""));
	bool is_profile = listed(".bashrc .bash_profile .profile bashrc profile", name);

	/* A name with no slash is also looked for on the PATH. */
	if (path && !is_profile &&
	    (strchr(path, '/') || text_equal(walk_find_program(walk, path), "")) &&
	    !text_equal(path, "activate")) {
		check_file(walk, command, path, USE_INPUT);
	} else if (text_equal(path, "activate")) {
		add_conda_root(walk, walk_find_program(walk, path));
	}
	if (listed("activate conda.sh mamba.sh", name)) {
		add_conda_root(walk, walk_path(walk, path));
		check_environment(walk, command, words.count > 2 ? words.items[2] : NULL);
	} else if (is_profile || listed("modules.sh lmod.sh", name)) {
		/* What these set is already in the environment of the submission. */
		walk->is_unsure = walk->is_unsure || is_profile;
	} else {
		walk_forget(walk);
		walk->hides_index = walk->hides_launcher = true;
	}
	walk->path_has_changed = walk->may_have_conda = true;
}

void follow_eval(struct walk *walk, const struct run_command *command)
{
	struct words inner = words_split(
		walk->arena, words_join(walk->arena, command->written->words, " "), " \"'()`");
	const char *program = inner.count > 3 && text_equal(inner.items[1], "$")
				      ? walk_expand(walk, inner.items[2])
				      : NULL;

	if (!program || !listed("conda mamba micromamba", last_name(walk, program)) ||
	    !words_contain(inner, "hook")) {
		walk_forget(walk);
		walk->hides_index = walk->hides_launcher = walk->may_have_exited = true;
		return;
	}
	struct run_command hook = *command;

	hook.ends_job = false; /* eval is then given nothing, and succeeds */
	hook.name = program;
	check_program(walk, &hook, program);
	add_conda_root(walk, strchr(program, '/') ? program : walk_find_program(walk, program));
	walk->path_has_changed = walk->may_have_conda = true;
}
