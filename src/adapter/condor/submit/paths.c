/* The files that a job names: whether they are there, and whether they go with it. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <string.h>

enum { MAX_PATHS = 200, MAX_FILE_BYTES = 16 << 20 };

static enum path_kind kind_of(const struct submit *submit, const char *path)
{
	const struct files *files = submit->input->files;

	/* A URL is fetched later, and $$() is filled in once there is a machine. */
	return files && !strstr(path, "://") && !strstr(path, "$$(") ? files->kind(path)
								     : PATH_UNKNOWN;
}

static bool lacks(const struct submit *submit, const char *path)
{
	return submit->input->files_are_sure && !submit->setup->follows_work &&
	       kind_of(submit, path) == PATH_MISSING;
}

static bool finds(struct submit *submit, const char *pattern)
{
	const struct files *files = submit->input->files;
	struct words paths;

	if (!strpbrk(pattern, "*?[")) {
		return kind_of(submit, pattern) != PATH_MISSING;
	}
	return !files->find(pattern, &submit->names_seen, &paths, submit->arena) || paths.count;
}

const char *submit_locate(struct submit *submit, const char *path)
{
	const char *file = text_or(submit->input->path, ""), *slash = strrchr(file, '/');

	if (*path != '/' && submit->setup->directory) {
		return arena_printf(submit->arena, "%s/%s", submit->setup->directory, path);
	}
	if (*path == '/' || !slash || !submit->input->files || finds(submit, path)) {
		return path;
	}
	const char *beside =
		arena_printf(submit->arena, "%.*s/%s", (int)(slash - file), file, path);

	if (!finds(submit, beside)) {
		return path;
	}
	submit_report(
		submit, RULE_WORKING_DIRECTORY, NULL,
		"condor_submit looks for files from where it is run, so submit this from %.*s/.",
		(int)(slash - file), file);
	return beside;
}

struct included_file submit_include(struct submit *submit, const char *name, bool runs)
{
	const struct files *files = submit->input->files;

	if (runs || (*name && name[strlen(name) - 1] == '|')) {
		return (struct included_file){.doubt = "it never runs a command that a file names"};
	}
	const char *path = submit_locate(submit, name);
	const char *text = files ? files->read(path, MAX_FILE_BYTES, submit->arena) : NULL;

	if (text) {
		submit->work += strlen(text) / 2 + LINE_WORK * line_number_at(text, strlen(text));
	}
	return (struct included_file){
		text, text || lacks(submit, path)
			      ? NULL
			      : arena_printf(submit->arena, "%s cannot be read from here", name)};
}

/* All but the executable are found from the job's initialdir. */
static const char *locate_for_job(struct submit *submit, const char *path)
{
	const char *start = submit_value(submit, DIRECTORY_KEYS);

	return submit_locate(submit, start && *path != '/'
					     ? arena_printf(submit->arena, "%s/%s", start, path)
					     : path);
}

static bool is_false(const char *value)
{
	return value && strchr("fFnN0", *value);
}

static void check_executable(struct submit *submit)
{
	const char *program = submit_value(submit, "executable");
	const struct statement *at = submit_setting(submit, "executable");

	if (!program || is_false(submit_value(submit, "transfer_executable"))) {
		return;
	}
	const char *path = submit_locate(submit, program);

	if (lacks(submit, path) && !text_equal_nocase(submit_value(submit, "universe"), "vm")) {
		submit_refuse(submit, RULE_MISSING_FILE, at, "The executable %s does not exist.",
			      program)
			->fix = "Correct the path; or, for a program that the machine or container "
				"has, add transfer_executable = false.";
		return;
	}
	const char *text = kind_of(submit, path) == PATH_FILE
				   ? submit->input->files->read(path, 65536, submit->arena)
				   : NULL;

	if (text && text_after(text, "#!") && text[strcspn(text, "\r\n")] == '\r') {
		struct finding *finding =
			submit_refuse(submit, RULE_CRLF, at,
				      "%s has Windows line ends, so its #! line names no program, "
				      "and condor_submit refuses it.",
				      program);

		report_advise(submit->report, finding, "Run dos2unix on %s.", program);
	} else if (text && !text_after(text, "#!") && !text_has_control(text, "\t\n\r\f\033") &&
		   !submit_value(submit, submit_keys(FIELD_CONTAINER)) &&
		   !submit_value(submit, "requirements") &&
		   text_equal_nocase(text_or(submit_value(submit, "universe"), "vanilla"),
				     "vanilla")) {
		submit_report(
			submit, RULE_NO_INTERPRETER, at,
			"%s has no #! line, so no machine can start it, and the job is put on "
			"hold.",
			program)
			->fix = "Make #!/bin/bash its first line.";
		report_raise(submit->report, VERDICT_NEVER_STARTS);
	}
}

static void check_inputs(struct submit *submit, const char *keys)
{
	struct words paths = words_split(submit->arena, submit_value(submit, keys), ",\n");

	for (size_t i = 0; i < paths.count && i < MAX_PATHS; i++) {
		const char *path = text_trim(arena_strdup(submit->arena, paths.items[i]));

		if (*path && !strstr(path, "://") && !text_after(path, "/cvmfs/") &&
		    lacks(submit, locate_for_job(submit, path))) {
			struct finding *finding = submit_report(
				submit, RULE_MISSING_FILE, submit_setting(submit, keys),
				"%s does not exist. If it is still missing when the job starts, "
				"the job is put on hold.",
				path);

			finding->severity = SEVERITY_WARNING;
			finding->fix = strpbrk(path, "*? ") ? "List the files with commas between "
							      "them; patterns are not expanded."
							    : NULL;
		}
	}
}

static void check_directory(struct submit *submit, const char *keys)
{
	const char *path = submit_value(submit, keys), *slash = path ? strrchr(path, '/') : NULL;
	const char *directory =
		slash ? arena_strndup(submit->arena, path, (size_t)(slash - path)) : "";

	if (*directory && !submit_value(submit, "output_destination") &&
	    lacks(submit, locate_for_job(submit, directory))) {
		report_advise(submit->report,
			      submit_report(submit, RULE_MISSING_DIRECTORY,
					    submit_setting(submit, keys),
					    "There is no directory %s, and HTCondor does not make "
					    "one: the job would be put on hold.",
					    directory),
			      "Make the directory %s first.", directory);
	}
}

/* Of the commands; berth's wrapper names no file of the user's. */
static struct words named_words(struct submit *submit)
{
	const char *text = submit_value(submit, submit_keys(FIELD_BODY));
	struct words arguments, lines;
	struct error ignored;

	if (text && submit_split_arguments(text, &arguments, submit->arena, &ignored) &&
	    submit_wrapped_lines(arguments, &lines)) {
		text = words_join(submit->arena, lines, ";");
	}
	return words_split(submit->arena, text, " \t\"';|&");
}

static bool shares_no_filesystem(const struct submit *submit)
{
	const struct inventory *pool = submit->input->facts->inventory;
	const char *own = condor_knob(submit->input->facts, "FILESYSTEM_DOMAIN");

	for (size_t i = 0; pool && i < pool->node_count; i++) {
		const struct machine *machine = pool->nodes[i]->own;

		if (!machine ||
		    text_equal_nocase(
			    own, ad_text(machine->slots->now, "FileSystemDomain", submit->arena))) {
			return false;
		}
	}
	return own && pool && pool->node_count;
}

static void check_home_paths(struct submit *submit, struct words named)
{
	const char *home = text_variable(submit->input->environment, "HOME");

	for (size_t i = 0; home && strlen(home) > 1 && i < named.count && i < MAX_PATHS; i++) {
		const char *path =
			text_or(text_after(strchr(named.items[i], '='), "="), named.items[i]);

		if ((text_after(text_after(path, home), "/") || text_after(path, "~/")) &&
		    shares_no_filesystem(submit)) {
			submit_report(submit, RULE_NOT_SENT,
				      submit_setting(submit, submit_keys(FIELD_BODY)),
				      "The command names %s, but no machine of this pool shares "
				      "your home directory.",
				      path)
				->fix = "Name it from the present directory, and send it in "
					"transfer_input_files.";
			return;
		}
	}
}

/* The file here, of a fixed name, that NAMED's word at INDEX appends to; or NULL. */
static const char *appended_file(struct words named, size_t index)
{
	const char *word = named.items[index], *sign = strstr(word, ">>");
	const char *next = index + 1 < named.count ? named.items[index + 1] : NULL;
	bool is_tee = index && text_equal(named.items[index - 1], "tee") && text_equal(word, "-a");
	const char *file = sign && sign[2] ? sign + 2 : next;

	return (sign || is_tee) && file && !strchr("/~", *file) && !strpbrk(file, "$`") ? file
											: NULL;
}

/* On a shared filesystem the tasks of an array would all add to the one file. */
static void check_shared_appends(struct submit *submit, struct words named)
{
	if (!strstr(submit->input->text, TASK_ENVIRONMENT) ||
	    !text_equal(submit_value(submit, submit_keys(FIELD_OUTPUTS)), GATHERED_OUTPUTS "/")) {
		return;
	}
	for (size_t i = 0; i < named.count; i++) {
		const char *file = appended_file(named, i);

		if (file && shares_no_filesystem(submit)) {
			submit_report(submit, RULE_NOT_SENT,
				      submit_setting(submit, submit_keys(FIELD_BODY)),
				      "Each task appends to its own copy of %s, and %s.", file,
				      strstr(submit->input->text, APPENDS_VARIABLE)
					      ? "each copy comes back with the task's number after "
						"its name"
					      : "only that of the last to end is kept")
				->fix = "Put {task}, or $" TASK_VARIABLE
					", in the file's name, and join the files afterwards.";
			return;
		}
	}
}

/* A job starts in an empty directory, with only the files that were sent. */
static void check_sent(struct submit *submit)
{
	struct arena *arena = submit->arena;
	const struct statement *at = submit_setting(submit, submit_keys(FIELD_BODY));
	const struct statement *list = submit_setting(submit, submit_keys(FIELD_INPUTS));
	const char *inputs = text_or(submit_value(submit, submit_keys(FIELD_INPUTS)), "");
	struct words named = named_words(submit), unsent = {0};

	for (size_t i = 0; i < named.count && i < MAX_PATHS; i++) {
		const char *name = text_or(text_after(named.items[i], "./"), named.items[i]);

		if (!strchr(name, '/') && !strstr(inputs, name) &&
		    !(i && strchr(named.items[i - 1], '>')) &&
		    !text_equal(name, submit_value(submit, "executable")) &&
		    kind_of(submit, submit->setup->directory ? submit_locate(submit, name)
							     : name) == PATH_FILE) {
			words_add_unique(&unsent, arena, name);
		}
	}
	check_shared_appends(submit, named);
	if (!unsent.count) {
		check_home_paths(submit, named);
	}
	if (!unsent.count || is_false(submit_value(submit, "should_transfer_files")) ||
	    submit_value(submit, DIRECTORY_KEYS)) {
		return;
	}
	struct finding *finding = submit_report(
		submit, RULE_NOT_SENT, at,
		"The command names %s, which is not sent with the job. A machine that "
		"shares no file system with this one will not have it.",
		words_phrase(arena, unsent, "and"));
	const char *names = words_join(arena, unsent, ", ");

	finding->field = FIELD_INPUTS;
	if (list && *inputs) {
		submit_fix(submit, finding, list,
			   arena_printf(arena, "%s = %s, %s", list->key, list->value, names));
	} else if (!list) {
		const char *line = arena_printf(arena, "transfer_input_files = %s", names);

		report_advise(submit->report, finding, "Write %s.", line);
		submit_fix_before(submit, finding, at, line);
	}
}

void submit_check_paths(struct submit *submit)
{
	const char *start = submit_value(submit, DIRECTORY_KEYS);

	check_executable(submit);
	if (start && lacks(submit, submit_locate(submit, start))) {
		submit_refuse(submit, RULE_MISSING_FILE, submit_setting(submit, DIRECTORY_KEYS),
			      "There is no directory %s to start in.", start);
		return;
	}
	check_inputs(submit, submit_keys(FIELD_INPUTS));
	check_inputs(submit, "input stdin");
	check_inputs(submit, "container_image");
	check_directory(submit, submit_keys(FIELD_OUTPUT));
	check_directory(submit, ERROR_KEYS);
	check_directory(submit, "log");
	check_sent(submit);
}
