/* Slurm records a submit line without quotes. This finds which parse of it is the job's. */
#include "adapter/slurm/resubmit/restate.h"
#include "adapter/slurm/sbatch/request.h"
#include "base/text.h"

#include <string.h>

struct evidence {
	const struct job *job;
	const struct job_origin *origin;
	struct arena *arena;
};

typedef bool reading_test(const struct evidence *evidence, const struct submit_line *line);

/* The database stores a " in a name as ` (_replace_double_quotes, through 26.05). */
struct job slurm_with_true_name(const struct job *job, const struct job_origin *origin,
				struct arena *arena)
{
	const char *sources[] = {origin->command, origin->script,
				 origin->file_count ? origin->files[0].text : NULL};
	struct job named = *job;

	for (size_t i = 0; job->name && strchr(job->name, '`') && i < COUNT_OF(sources); i++) {
		char *blurred = arena_strdup(arena, text_or(sources[i], ""));

		for (char *quote = blurred; (quote = strchr(quote, '"'));) {
			*quote = '`';
		}
		const char *found = strstr(blurred, job->name);

		if (found) {
			named.name = arena_strndup(arena, sources[i] + (found - blurred),
						   strlen(job->name));
			break;
		}
	}
	return named;
}

/* Keeps the readings that pass, unless none does. */
static struct submit_lines narrow(const struct evidence *evidence, struct submit_lines all,
				  reading_test *passes)
{
	struct submit_lines kept = {.incomplete = all.incomplete};

	for (size_t i = 0; i < all.count; i++) {
		if (passes(evidence, &all.items[i])) {
			*ARENA_PUSH(evidence->arena, kept.items, kept.count) = all.items[i];
		}
	}
	return kept.count ? kept : all;
}

/* The controller's Command is the script's path; in 22.05, with the arguments after it. */
static bool fits_command(const struct evidence *evidence, const struct submit_line *line)
{
	const char *command = native_get(evidence->origin->record, "Command");

	if (!command || !line->path) {
		return !command || !*command;
	}
	SCOPED(arena_fini) struct arena scratch = {0};
	return submit_line_same_path(command, line->path) ||
	       submit_line_same_path(command,
				     arena_printf(&scratch, "%s %s", line->path,
						  words_join(&scratch, line->arguments, " ")));
}

static bool fits_wrap(const struct evidence *evidence, const struct submit_line *line)
{
	const char *script = evidence->origin->script;

	return !script || line->path ||
	       text_equal(submit_line_value(line, "wrap"),
			  submit_line_wrapped(script, evidence->arena));
}

static const char *default_name(const struct submit_line *line)
{
	if (line->path) {
		return basename(line->path);
	}
	return submit_line_value(line, "wrap") ? "wrap" : "sbatch";
}

static bool fits_name(const struct evidence *evidence, const struct submit_line *line)
{
	return text_equal(evidence->job->name,
			  text_or(submit_line_value(line, "job-name"), default_name(line)));
}

static bool is_uncontradicted(const struct evidence *evidence, const struct submit_line *line)
{
	(void)evidence;
	return !line->contradicted;
}

/* Slurm records where the job ran. A relative CHDIR is appended there as it was given. */
static const char *submit_directory(const struct evidence *evidence, const char *chdir)
{
	const char *directory = evidence->job->directory;

	if (!chdir || !directory) {
		return directory;
	}
	return *directory == '/' && *chdir != '/' && submit_line_same_path(directory, chdir)
		       ? arena_strndup(evidence->arena, directory,
				       strlen(directory) - strlen(chdir) - 1)
		       : NULL;
}

/* sbatch looks in the directory of --chdir first, and then in its own (search_path). */
static struct words paths_of(const struct evidence *evidence, const struct submit_line *line)
{
	const char *places[] = {evidence->job->directory,
				submit_directory(evidence, submit_line_value(line, "chdir"))};
	struct words paths = {0};

	for (size_t i = 0; line->path && i < COUNT_OF(places); i++) {
		if (*line->path == '/' || places[i]) {
			words_add_unique(&paths, evidence->arena,
					 *line->path == '/' ? line->path
							    : arena_printf(evidence->arena, "%s/%s",
									   places[i], line->path));
		}
	}
	return paths;
}

static const struct script_file *file_of(const struct evidence *evidence,
					 const struct submit_line *line)
{
	struct words paths = paths_of(evidence, line);

	for (size_t i = 0; i < evidence->origin->file_count; i++) {
		if (words_contain(paths, evidence->origin->files[i].path)) {
			return &evidence->origin->files[i];
		}
	}
	return NULL;
}

static bool has_script(const struct evidence *evidence, const struct submit_line *line)
{
	return file_of(evidence, line) || submit_line_value(line, "wrap");
}

/* Without a submit line, the controller still tells the script and perhaps its arguments. */
static struct submit_lines open_readings(const struct evidence *evidence)
{
	const char *line = evidence->origin->command;

	if (!line) {
		line = text_or(native_get(evidence->origin->record, "Command"), NULL);
		line = line ? arena_printf(evidence->arena, "sbatch -- %s", line) : "sbatch";
	}
	struct submit_lines all =
		submit_line_readings(line, evidence->job, evidence->origin, evidence->arena);

	return narrow(evidence, narrow(evidence, all, fits_command), fits_wrap);
}

struct words slurm_script_paths(const struct job *job, const struct job_origin *origin,
				struct arena *arena)
{
	struct job named = slurm_with_true_name(job, origin, arena);
	struct evidence evidence = {&named, origin, arena};
	struct submit_lines readings = open_readings(&evidence);
	struct words all = {0};

	for (size_t i = 0; i < readings.count; i++) {
		words_merge(&all, arena, paths_of(&evidence, &readings.items[i]));
	}
	return all;
}

static const char *directive_of(const char *script, enum option_id id, struct arena *arena)
{
	struct script read = script_of_text(text_or(script, ""), arena);

	return part_text(script_parts(&read), id);
}

/* Prefer a parse whose script exists and gives the job's name; then one that fits the name. */
static struct submit_lines settle(const struct evidence *evidence, struct submit_lines open)
{
	struct submit_lines existing = narrow(evidence, open, has_script);
	const struct script_file *file = file_of(evidence, existing.items);
	const char *script = text_or(evidence->origin->script, file ? file->text : NULL);
	const char *own_name = directive_of(script, OPT_JOB_NAME, evidence->arena);

	if (own_name && text_equal(own_name, evidence->job->name)) {
		return existing;
	}
	return narrow(evidence, narrow(evidence, open, fits_name), has_script);
}

static bool name_one_script(struct submit_lines readings)
{
	for (size_t i = 1; i < readings.count; i++) {
		if (!text_equal(readings.items[i].path, readings.items[0].path)) {
			return false;
		}
	}
	return !readings.incomplete;
}

/* What can be wrong with taking the script from a file, beyond a change to it. */
static const char *doubt_of_file(const struct evidence *evidence,
				 const struct settled_line *settled)
{
	struct arena *arena = evidence->arena;
	const char *own_name = directive_of(settled->script, OPT_JOB_NAME, arena);
	const char *name = text_or(submit_line_value(&settled->line, "job-name"),
				   text_or(own_name, default_name(&settled->line)));

	if (!text_equal(name, evidence->job->name)) {
		return arena_printf(
			arena, "%s may not be its script: that makes a job named '%s', not '%s'.",
			settled->file->path, name, evidence->job->name);
	}
	if (!text_after(text_or(settled->line.path, "/"), "/") &&
	    !submit_line_value(&settled->line, "chdir") &&
	    directive_of(settled->script, OPT_CHDIR, arena)) {
		return arena_printf(arena,
				    "%s may not be its script: with --chdir, Slurm does not record "
				    "where it was submitted from.",
				    settled->file->path);
	}
	return NULL;
}

struct settled_line slurm_settle_line(const struct job *job, const struct job_origin *origin,
				      struct arena *arena)
{
	struct evidence evidence = {job, origin, arena};
	struct submit_lines readings = open_readings(&evidence);
	struct settled_line settled = {.script = origin->script};

	if (readings.count) {
		readings = settle(&evidence, readings);
		settled.line = narrow(&evidence, readings, is_uncontradicted).items[0];
	}
	const char *wrapped = submit_line_value(&settled.line, "wrap");
	bool is_sure = name_one_script(readings);

	settled.file = is_sure ? file_of(&evidence, &settled.line) : NULL;
	if (!settled.script && wrapped && is_sure) {
		settled.script = arena_printf(arena, SBATCH_WRAP_HEAD "%s\n", wrapped);
	} else if (!settled.script && settled.file) {
		settled.script = settled.file->text;
		settled.doubt = doubt_of_file(&evidence, &settled);
	}
	if (!origin->command) {
		settled.doubt = "Slurm has no submit line for it, so options such as --export are "
				"unknown.";
	} else if (readings.count != 1 || readings.incomplete) {
		settled.doubt = arena_printf(
			arena,
			"Slurm does not record quotes, and '%s' can be read in more than one way.",
			origin->command);
	} else if (strstr(origin->command, " : ") && !wrapped) {
		settled.doubt = "The components of a heterogeneous job cannot be read from its "
				"submit line.";
	}
	settled.submit_directory = submit_directory(
		&evidence, text_or(submit_line_value(&settled.line, "chdir"),
				   directive_of(settled.script, OPT_CHDIR, arena)));
	return settled;
}
