/* PBS's and Torque's part in converting a job. */
#include "adapter/convert_ops.h"

#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_MAPPED_TASKS = 5000 };

static size_t signs_of(enum pbs_dialect dialect, const char *text)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct qsub_script script = qsub_parse(DIALECT_TORQUE, NULL, text, &arena);
	bool torque = !qsub_find(&script, 'l', "select") && !qsub_find(&script, 'J', NULL) &&
		      (qsub_find(&script, 'l', "nodes") || qsub_find(&script, 'l', "procs") ||
		       qsub_find(&script, 't', NULL));
	size_t lines = count_marked_lines(text, PBS_MARK);

	return lines ? 2 * lines - (torque != (dialect == DIALECT_TORQUE)) : 0;
}

static size_t pro_signs(const char *text)
{
	return signs_of(DIALECT_PRO, text);
}

static size_t torque_signs(const char *text)
{
	return signs_of(DIALECT_TORQUE, text);
}

static const char *import_path(const char *path, char stream, struct arena *arena)
{
	static const char *const patterns[][2] = {
		{"%", "%%"},
		{"${PBS_JOBID}", "%j"},
		{"$PBS_JOBID", "%j"},
		{"${PBS_JOBNAME}", "%x"},
		{"$PBS_JOBNAME", "%x"},
		{"${PBS_ARRAYID}", "%a"},
		{"$PBS_ARRAYID", "%a"},
		{"^array_index^", "%a"},
		{"$PBS_O_WORKDIR/", ""},
	};

	if (!text_or(path, NULL)) {
		return NULL;
	}
	path = replace_each(pbs_local_path(path), patterns, COUNT_OF(patterns), arena);
	return !*path || path[strlen(path) - 1] == '/'
		       ? arena_printf(arena, "%s%%x.%c%%j", path, stream)
		       : path;
}

static void import_features(struct converted_job *converted, struct request *part)
{
	struct words all = words_split(converted->arena, part->features, ":"), plain = {0};

	for (size_t i = 0; i < all.count; i++) {
		if (feature_value(all.items[i])) {
			converted_omit(converted, all.items[i],
				       "it is a resource of the old cluster");
		} else {
			words_add(&plain, converted->arena, all.items[i]);
		}
	}
	part->features = text_or(words_join(converted->arena, plain, "&"), NULL);
}

static void import_job(struct converted_job *converted)
{
	struct request *request = &converted->request;
	const char *joined = converted_remove_native(converted, "-j"),
		   *shell = converted_remove_native(converted, "-S");
	const char **errors = &converted->extras[EXTRA_ERRORS];

	request->output = import_path(text_equal(joined, "eo") ? *errors : request->output, 'o',
				      converted->arena);
	*errors = joined && !text_equal(joined, "n") ? NULL
						     : import_path(*errors, 'e', converted->arena);
	if (!strpbrk(text_or(converted->extras[EXTRA_MAIL_WHEN], ""), "abe")) {
		converted->extras[EXTRA_MAIL_WHEN] = NULL;
	}
	if (text_or(shell, NULL) && !converted->interpreter && !text_equal(shell, "/bin/bash")) {
		converted->interpreter = shell;
	}
	if (request->tasks) { /* on any scheduler, tasks may go on any node */
		converted_remove_native(converted, FREE_PLACEMENT);
	}
	for (struct request *part = request; part; part = (struct request *)part->next) {
		import_features(converted, part);
	}
	if (qsub_parse(DIALECT_TORQUE, NULL, converted->text, converted->arena).has_cd_workdir) {
		converted_prepend(converted, PBS_CD_WORKDIR);
	} else if (!converted->extras[EXTRA_DIRECTORY] &&
		   !strstr(text_or(request->body, ""), "PBS_O_WORKDIR")) {
		converted_note(
			converted,
			"The job started in your home directory. It now starts somewhere else.");
	}
}

/* OpenPBS fills in only an array's index, but gives each job its own file in a directory. */
static const char *export_path(struct converted_job *converted, enum pbs_dialect dialect,
			       const char *path)
{
	bool pro = dialect == DIALECT_PRO;
	const char *const patterns[][2] = {
		{"%%", "\n"}, /* kept apart from the patterns that are left */
		{"%x", text_or(converted->request.name, "job")},
		{"%a", pro ? "^array_index^" : "${PBS_ARRAYID}"},
		{"%j", pro ? "%j" : "${PBS_JOBID}"},
		{"%A", pro ? "%A" : "${PBS_JOBID}"},
	};
	const char *formatted = replace_each(path, patterns, COUNT_OF(patterns), converted->arena);
	const char *pattern = formatted ? strchr(formatted, '%') : NULL;

	if (pattern) {
		const char *slash = memrchr(formatted, '/', (size_t)(pattern - formatted));

		converted_omit(converted, arena_printf(converted->arena, "the name %s", path),
			       "qsub cannot fill it in, so each job's file gets the usual name");
		formatted = slash ? arena_strndup(converted->arena, formatted,
						  (size_t)(slash - formatted) + 1)
				  : NULL;
	}
	return replace_one(formatted, "\n", "%", converted->arena);
}

/* What the dialect cannot write becomes a plain range, whose index the job looks up. */
static void export_array(struct converted_job *converted, enum pbs_dialect dialect)
{
	struct arena *arena = converted->arena;
	const char *array = converted->request.array, *variable = pbs_index_variable(dialect);
	int64_t tasks = indexes_count(array);

	if (tasks < 1 || tasks > MAX_MAPPED_TASKS || qsub_format_array(array, dialect, arena)) {
		return;
	}
	const char *indexes = words_join(arena, indexes_expand(array, arena), " ");

	converted_note(converted,
		       "qsub does not accept the array %s, so the script sets %s itself.", array,
		       variable);
	if (tasks == 1) {
		converted_prepend(converted,
				  arena_printf(arena, "export %s=%s", variable, indexes));
		converted->request.array = NULL;
	} else {
		converted_prepend(converted,
				  arena_printf(arena, "%s=$(echo %s | cut -d' ' -f\"$%s\")",
					       variable, indexes, variable));
		converted->request.array =
			arena_printf(arena, "1-%" PRId64 "%s", tasks, indexes_cap(array));
	}
}

static void export_directory(struct converted_job *converted)
{
	const char *directory = converted->extras[EXTRA_DIRECTORY];
	const char *body = text_or(converted->request.body, "");

	if (directory) {
		converted_prepend(converted, arena_printf(converted->arena, "cd -- %s || exit",
							  words_quote_shell(converted->arena,
									    WORDS(directory))));
	}
	if (directory ||
	    (!text_after(body, PBS_CD_WORKDIR) && !text_after(body, "cd $PBS_O_WORKDIR"))) {
		converted_prepend(converted, PBS_CD_WORKDIR);
	}
	converted->extras[EXTRA_DIRECTORY] = NULL;
}

static void export_job(struct converted_job *converted, enum pbs_dialect dialect)
{
	struct request *request = &converted->request;
	const char *name =
		request->name ? qsub_plain_name(request->name, dialect, converted->arena) : NULL;

	if (!text_equal(name, request->name)) {
		converted_note(converted, "qsub refuses the name '%s', so it is now '%s'.",
			       request->name, name);
		request->name = name;
	}
	if (!converted->extras[EXTRA_ERRORS]) {
		native_add(&request->native, converted->arena, "-j", "oe");
	}
	if (request->gpus.type || request->features) {
		converted_note(
			converted,
			"Each PBS site has its own way to ask for a GPU model or a feature.");
	}
	if (request->gpus.per == GPUS_PER_JOB && request->nodes &&
	    request->gpus.count % request->nodes) {
		converted_change(converted, "the total number of GPUs",
				 "each node gets the same number, so the job asks for more");
	}
	request->output = export_path(converted, dialect, request->output);
	converted->extras[EXTRA_ERRORS] =
		export_path(converted, dialect, converted->extras[EXTRA_ERRORS]);
	export_array(converted, dialect);
	export_directory(converted);
}

static void pro_export(struct converted_job *converted)
{
	export_job(converted, DIALECT_PRO);
}

static void torque_export(struct converted_job *converted)
{
	export_job(converted, DIALECT_TORQUE);
}

/* clang-format off */
#define COMMON_MEMBERS \
	.mark = PBS_MARK, \
	.variables[VARIABLE_JOB_ID] = {"PBS_JOBID"}, \
	.variables[VARIABLE_ARRAY_ID] = {NULL, "${PBS_JOBID%%[[.]*}"}, \
	.variables[VARIABLE_NAME] = {"PBS_JOBNAME"}, \
	.variables[VARIABLE_QUEUE] = {"PBS_QUEUE PBS_O_QUEUE"}, \
	.variables[VARIABLE_SUBMIT_DIRECTORY] = {"PBS_O_WORKDIR"}, \
	.variables[VARIABLE_SUBMIT_HOST] = {"PBS_O_HOST"}, \
	.variables[VARIABLE_NODE_FILE] = {"PBS_NODEFILE"}, \
	.variables[VARIABLE_NODE_LIST] = {NULL, "$(sort -u \"$PBS_NODEFILE\" | paste -sd,)"}, \
	.variable_prefix = "PBS_", \
	.commands = "qsub qstat qdel qalter pbsdsh pbsnodes", \
	.extra_keys[EXTRA_ERRORS] = "-e", \
	.extra_keys[EXTRA_MAIL_TO] = "-M", \
	.extra_keys[EXTRA_MAIL_WHEN] = "-m", \
	.extra_keys[EXTRA_DIRECTORY] = "-d", \
	.extra_keys[EXTRA_HOLD] = "-h", \
	.extra_keys[EXTRA_ENVIRONMENT] = "-V", \
	.import_job = import_job
/* clang-format on */

const struct convert_ops pbs_convert_ops[DIALECT_COUNT] = {
	[DIALECT_PRO] = {COMMON_MEMBERS, .signs = pro_signs, .export_job = pro_export,
			 .variables[VARIABLE_TASK] = {"PBS_ARRAY_INDEX PBS_ARRAYID"},
			 .variables[VARIABLE_CPUS_ON_NODE] = {"NCPUS"}},
	[DIALECT_TORQUE] = {COMMON_MEMBERS, .signs = torque_signs, .export_job = torque_export,
			    .variables[VARIABLE_TASK] = {"PBS_ARRAYID PBS_ARRAY_INDEX"},
			    .variables[VARIABLE_NODE_COUNT] = {"PBS_NUM_NODES"},
			    .variables[VARIABLE_CPUS] = {"PBS_NP"},
			    .variables[VARIABLE_CPUS_ON_NODE] = {"PBS_NUM_PPN"}},
};
