/* Conda, and the files that a script reads in to set up its software. */
#include "base/text.h"
#include "check/body/walk.h"
#include "run/paths.h"

#include <string.h>

#define CONDA_HOOK "eval \"$(conda shell.bash hook)\""

const char *last_name(const struct walk *walk, const char *path)
{
	const char *name = basename(path_trim(walk->arena, path));

	return has_suffix(name, ".lua")
		       ? arena_strndup(walk->arena, name, strlen(name) - strlen(".lua"))
		       : name;
}

bool may_install(const struct walk *walk)
{
	return walk->job->follows_jobs ||
	       (walk->may_have_made_files &&
		(mentions(walk->code, "create install clone build setup .eb tar modulefiles") ||
		 strstr(walk->code, "module use")));
}

void add_conda_root(struct walk *walk, const char *path)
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
	struct words searched = words_split(arena, walk_inherited(walk, "PATH"), ":");
	bool has_root = false, is_known = true;

	words_add_all(&directories, arena,
		      words_split(arena, walk_inherited(walk, "CONDA_ENVS_DIRS"), ":"));
	words_printf(&directories, arena, "%s/.conda/envs", home);
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		add_conda_root(walk, walk_inherited(walk, variables[i]));
	}
	for (size_t i = 0; i < searched.count; i++) {
		if (mentions(searched.items[i], CONDA_NAMES)) {
			add_conda_root(walk, searched.items[i]);
		}
	}
	for (size_t i = 0; i < used.count; i++) {
		const char *path = text_trim(arena_strdup(arena, used.items[i]));

		words_add_unique(names, arena, last_name(walk, path));
		add_conda_root(walk, path);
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

	if (!name || !command->is_checked || may_install(walk) || text_listed("base root", name)) {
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

	/* A site's conda may come with environments of its own. */
	if (walk->may_have_other_conda && !meant) {
		return;
	}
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
		if (!text_listed("info list deactivate init --version", action)) {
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
	bool is_profile = text_listed(".bashrc .bash_profile .profile bashrc profile", name);

	/* A name with no slash is also looked for on the PATH. */
	if (path && !is_profile &&
	    (strchr(path, '/') || text_equal(walk_find_program(walk, path), "")) &&
	    !text_equal(path, "activate")) {
		check_file(walk, command, path, USE_INPUT);
	} else if (text_equal(path, "activate")) {
		add_conda_root(walk, walk_find_program(walk, path));
	}
	if (text_listed("activate conda.sh mamba.sh", name)) {
		add_conda_root(walk, walk_path(walk, path));
		check_environment(walk, command, words.count > 2 ? words.items[2] : NULL);
	} else if (is_profile || text_listed("modules.sh lmod.sh", name)) {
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

	if (!program || !text_listed("conda mamba micromamba", last_name(walk, program)) ||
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
