/* The programs, files and directories that the commands and the log need. */
#include "base/text.h"
#include "check/body/walk.h"
#include "run/paths.h"

#include <string.h>

enum { MAX_LOOKUPS = 1000 };

/* Each node has its own, or only compute nodes have them. */
#define NODE_LOCAL \
	"/tmp /var/tmp /dev /proc /sys /run /local /localscratch /lscratch /scratch/local " \
	"/scratch_local /scratch-local /mnt/local /raid /nvme"
#define TEXT_FILES ".log .out .err .txt"
#define NODE_PROGRAMS \
	"aprun ibrun jsrun nvcc nvidia-cuda-mps-control dcgmi rocminfo amd-smi " \
	"ibstat ibv_devinfo numactl sbcast"

const char *walk_path(const struct walk *walk, const char *path)
{
	if (!path || !*path || (*path != '/' && !walk->directory)) {
		return NULL;
	}
	while (text_after(path, "./")) {
		path += strlen("./");
	}
	return *path == '/' ? path : arena_printf(walk->arena, "%s/%s", walk->directory, path);
}

static bool may_look(struct walk *walk, const char *path)
{
	return path && walk->input->files_are_sure && !walk->job->has_other_files &&
	       ++walk->lookups <= MAX_LOOKUPS;
}

struct path_rights walk_rights(struct walk *walk, const char *path)
{
	return may_look(walk, path) ? walk->input->files->rights(path)
				    : (struct path_rights){PATH_UNKNOWN};
}

const char *walk_read(struct walk *walk, const char *path)
{
	return may_look(walk, path) ? walk->input->files->read(path, MAX_READ_BYTES, walk->arena)
				    : NULL;
}

bool walk_find(struct walk *walk, const char *start, const char *pattern, struct words *paths)
{
	size_t seen = 0;

	*paths = (struct words){0};
	return may_look(walk, start) && !strpbrk(start, "*?[\\") &&
	       walk->input->files->find(arena_printf(walk->arena, "%s%s", start, pattern), &seen,
					paths, walk->arena);
}

const char *walk_find_program(struct walk *walk, const char *name)
{
	const char *search = walk_inherited(walk, "PATH"), *found = "";
	struct words directories = words_split(walk->arena, search, ":");

	if (!search || walk->path_has_changed) {
		return NULL;
	}
	/* An empty entry is the present directory. */
	if (strstr(arena_printf(walk->arena, ":%s:", search), "::")) {
		words_add(&directories, walk->arena, ".");
	}
	for (size_t i = directories.count; i-- > 0;) {
		const char *path = walk_path(
			walk, arena_printf(walk->arena, "%s/%s", directories.items[i], name));
		struct path_rights rights = walk_rights(walk, path);

		if (rights.kind == PATH_FILE) {
			found = path;
		} else if (rights.kind == PATH_UNKNOWN && !rights.denies_writing &&
			   !text_or(found, NULL)) {
			found = NULL;
		}
	}
	return found;
}

/* Whether the compute nodes must see the same there as this one does. */
static bool is_shared(const struct walk *walk, const char *path)
{
	const char *const places[] = {walk_inherited(walk, "HOME"), walk->job->submit_directory};

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		if (places[i] && strlen(places[i]) > 1 && path_within(path, places[i])) {
			return true;
		}
	}
	return false;
}

static bool is_node_local(const struct walk *walk, const char *path)
{
	struct words places = words_split(walk->arena, NODE_LOCAL, " ");

	for (size_t i = 0; i < places.count; i++) {
		if (path_within(path, places.items[i])) {
			return !is_shared(walk, path);
		}
	}
	return false;
}

static bool may_be_made(const struct walk *walk, const char *path, enum file_use use)
{
	return walk->may_have_made_files || walk->job->follows_jobs ||
	       (use == USE_DIRECTORY && walk->may_have_made_directories) ||
	       (walk->may_have_made_text && has_suffix(path, TEXT_FILES)) ||
	       words_contain(walk->made, basename(path));
}

/* The name in PATH's directory that was most likely meant, or NULL. */
static const char *nearest_name(struct walk *walk, const char *path)
{
	const char *name = basename(path);
	struct words found;

	walk_find(walk, arena_strndup(walk->arena, path, (size_t)(name - path)), "*", &found);
	for (size_t i = 0; i < found.count; i++) {
		found.items[i] = basename(path_trim(walk->arena, found.items[i]));
	}
	return words_nearest(found, name);
}

static void report_missing(struct walk *walk, const struct run_command *command, const char *typed,
			   enum file_use use, bool is_certain)
{
	static const char *const nouns[] = {[USE_PROGRAM] = "program",
					    [USE_SCRIPT] = "script",
					    [USE_IMAGE] = "image",
					    [USE_INPUT] = "file",
					    [USE_DIRECTORY] = "directory"};
	const char *path = path_trim(walk->arena, walk_path(walk, typed));
	const char *meant = nearest_name(walk, path), *where = "";

	if (*typed != '/') {
		where = text_equal(walk->directory, walk->job->submit_directory)
				? " in the directory that you submit from"
				: arena_printf(walk->arena, " in %s", walk->directory);
	} else if (!is_shared(walk, path)) {
		where = " on the login node";
	}
	struct finding *finding =
		body_report(walk, use == USE_PROGRAM ? RULE_MISSING_PROGRAM : RULE_MISSING_PATH,
			    command->written->line, is_certain, "There is no %s '%s'%s.",
			    nouns[use], typed, where);

	finding->field = use == USE_IMAGE ? FIELD_CONTAINER : FIELD_COMMAND;
	if (*typed != '/' && walk->job->submit_directory &&
	    walk_rights(walk,
			arena_printf(walk->arena, "%s/%s", walk->job->submit_directory, typed))
			    .kind >= PATH_FILE) {
		finding->fix = "It is in the directory that you submit from: cd there first, or "
			       "give the whole path.";
	} else if (meant && !text_equal(meant, strrchr(path, '/') + 1)) {
		report_advise(walk->report, finding, "If you meant '%s', write that.", meant);
	} else if (*typed != '/') {
		finding->fix = "Correct the name, or give the whole path.";
	}
}

bool check_file(struct walk *walk, const struct run_command *command, const char *typed,
		enum file_use use)
{
	const char *path = walk_path(walk, typed);

	if (!command->is_checked || !typed || !path || may_be_made(walk, path, use) ||
	    is_node_local(walk, path)) {
		return true;
	}
	struct path_rights rights = walk_rights(walk, path);
	bool is_certain = command->ends_job && is_shared(walk, path) && !walk->is_unsure &&
			  !walk->job->is_delayed && !rights.is_behind_link;

	if (rights.kind == PATH_MISSING) {
		report_missing(walk, command, typed, use, is_certain);
		return false;
	}
	if (use == USE_PROGRAM && rights.kind == PATH_FILE && !rights.is_executable) {
		struct finding *finding =
			body_report(walk, RULE_MISSING_PROGRAM, command->written->line, is_certain,
				    "'%s' is not executable.", typed);

		finding->field = FIELD_COMMAND;
		finding->brief = "not executable";
		report_advise(walk->report, finding, "Run: chmod +x %s",
			      words_quote_shell(walk->arena, WORDS(typed)));
		return false;
	}
	return true;
}

bool is_exported_function(const struct walk *walk, const char *name)
{
	return walk_inherited(walk, arena_printf(walk->arena, "BASH_FUNC_%s%%%%", name)) ||
	       walk_inherited(walk, arena_printf(walk->arena, "BASH_FUNC_%s()", name));
}

bool check_program(struct walk *walk, const struct run_command *command, const char *program)
{
	if (program && strchr(program, '/')) {
		return check_file(walk, command, program, USE_PROGRAM);
	}
	if (!program || !*program || !command->is_checked || walk->may_have_made_files ||
	    walk->job->follows_jobs || text_listed(NODE_PROGRAMS, program) ||
	    text_equal(program, "command") || text_equal(program, walk->job->launcher) ||
	    is_exported_function(walk, program) ||
	    !text_equal(walk_find_program(walk, program), "")) {
		return true;
	}
	const char *with_3 = arena_printf(walk->arena, "%s3", program);
	bool is_here = walk_rights(walk, walk_path(walk, program)).kind == PATH_FILE;
	bool has_3 =
		text_equal(program, "python") && text_or(walk_find_program(walk, with_3), NULL);

	/* srun and mpirun also look in the present directory. */
	if (is_here && !text_equal(program, command->name)) {
		return true;
	}
	struct finding *finding =
		body_report(walk, RULE_MISSING_PROGRAM, command->written->line, false,
			    "'%s' is not on your PATH, and no earlier line loads it.", program);

	finding->field =
		text_listed("conda mamba micromamba", program) ? FIELD_CONDA : FIELD_COMMAND;
	finding->brief = "not on your PATH";
	if (is_here || has_3) {
		report_advise(walk->report, finding, "Write %s%s.", is_here ? "./" : "",
			      is_here ? program : with_3);
	} else {
		finding->fix = "Load the module that has it first, or give its whole path.";
	}
	return false;
}

void check_redirections(struct walk *walk, const struct run_command *command)
{
	for (size_t i = 0; i < command->written->redirection_count; i++) {
		const struct shell_redirection *redirection = &command->written->redirections[i];
		const char *symbol =
			redirection->symbol + strspn(redirection->symbol, "0123456789");
		const char *target = walk_expand(walk, redirection->target);
		const char *slash = target ? strrchr(target, '/') : NULL;

		if (text_equal(symbol, "<")) {
			check_file(walk, command, target, USE_INPUT);
		}
		if (!strchr(symbol, '>')) {
			continue;
		}
		if (slash && slash > target) {
			check_file(walk, command,
				   arena_strndup(walk->arena, target, (size_t)(slash - target)),
				   USE_DIRECTORY);
		}
		if (target) {
			words_add(&walk->made, walk->arena, basename(target));
		} else if (has_suffix(redirection->target,
				      TEXT_FILES " .log\" .out\" .err\" .txt\"")) {
			walk->may_have_made_text = true;
		} else {
			walk->may_have_made_files = true;
		}
	}
}

void follow_test(struct walk *walk, const struct shell_command *command)
{
	struct words words = words_split(walk->arena, written_text(walk, command), " \t\n");

	for (size_t i = 1; i < words.count; i++) {
		const char *path = text_listed("-d -e -f -r -s -x", words.items[i - 1])
					   ? walk_expand(walk, words.items[i])
					   : NULL;

		if (path) {
			words_add(&walk->made, walk->arena, last_name(walk, path));
		}
	}
}

/* The scheduler's own rules may have warned of it already, and know how to fix it. */
static struct finding *report_missing_log_directory(struct walk *walk, const struct job_log *log)
{
	struct check_result *result = &walk->report->result;

	for (size_t i = 0; i < result->finding_count; i++) {
		struct finding *earlier = &result->findings[i];

		if ((finding_is(earlier, RULE_MISSING_DIRECTORY) ||
		     finding_is(earlier, RULE_UNEXPANDED)) &&
		    earlier->field != FIELD_NAME && earlier->line == log->line) {
			return earlier;
		}
	}
	struct finding *finding = body_report(walk, RULE_MISSING_DIRECTORY, log->line, false,
					      "There is no directory for the log '%s', so the job "
					      "would fail immediately and leave "
					      "no output.",
					      log->path);

	finding->fix = "Make the directory before you submit. A / in the job's name counts as one.";
	return finding;
}

static void check_log(struct walk *walk, const struct job_log *log)
{
	const char *path = walk_path(walk, log->path);

	if (!path || is_node_local(walk, path)) {
		return;
	}
	struct path_rights rights = walk_rights(walk, path);
	const char *pattern = strchr(path, '%');
	/* A directory for each job or node may be there under its real name. */
	bool is_vague = pattern && strchr(pattern, '/');
	bool is_certain = !is_vague && !rights.is_behind_link && !walk->job->is_delayed &&
			  !walk->job->follows_jobs;
	struct finding *finding;

	walk->may_have_made_directories |= rights.lacks_parent && walk->job->makes_log_directories;
	words_add(&walk->made, walk->arena, basename(path));
	if (rights.lacks_parent && !walk->job->makes_log_directories && !is_vague) {
		finding = report_missing_log_directory(walk, log);
		is_certain = is_certain && is_shared(walk, path);
	} else if (!is_vague && (rights.kind == PATH_DIRECTORY || rights.denies_writing ||
				 rights.is_mounted_read_only)) {
		/* A directory that is not here at all may be mounted on the compute nodes. */
		is_certain = is_certain && !rights.is_mounted_read_only &&
			     (!rights.lacks_parent || is_shared(walk, path));
		finding = body_report(walk, RULE_UNWRITABLE_LOG, log->line, false,
				      "The log '%s' cannot be written%s: %s. The job would fail "
				      "immediately and leave no output.",
				      path, is_certain ? "" : " from the login node",
				      rights.kind == PATH_DIRECTORY ? "it is a directory"
								    : "you may not write there");
		finding->fix = "Name a file in a directory of your own for the log.";
	} else {
		return;
	}
	finding->field = log->field;
	finding->is_of_body = true;
	if (is_certain) {
		finding->severity = SEVERITY_ERROR;
		walk->report->result.fails_at_once = true;
	}
}

void check_logs(struct walk *walk)
{
	for (size_t i = 0; i < walk->job->log_count; i++) {
		check_log(walk, &walk->job->logs[i]);
	}
}
