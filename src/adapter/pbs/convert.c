/* PBS's and Torque's part in converting a job. */
#include "adapter/convert_ops.h"

#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_MAPPED_TASKS = 5000 };

static size_t signs_of(enum dialect dialect, const char *text)
{
	struct arena arena = {0};
	struct script script = qsub_skim(DIALECT_TORQUE, NULL, text, &arena);
	bool torque = !qsub_find(&script, 'l', "select") && !qsub_find(&script, 'J', NULL) &&
		      (qsub_find(&script, 'l', "nodes") || qsub_find(&script, 'l', "procs") ||
		       qsub_find(&script, 't', NULL));
	size_t lines = count_marked_lines(text, PBS_MARK);

	arena_fini(&arena);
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

static const char *take_path(const char *path, char stream, struct arena *arena)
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

static void take_features(struct cargo *cargo, struct request *part)
{
	struct words all = words_split(cargo->arena, part->features, ":"), plain = {0};

	for (size_t i = 0; i < all.count; i++) {
		if (feature_value(all.items[i])) {
			cargo_lose(cargo, all.items[i], "it is a resource of the old cluster");
		} else {
			words_add(&plain, cargo->arena, all.items[i]);
		}
	}
	part->features = text_or(words_join(cargo->arena, plain, "&"), NULL);
}

static void take(struct cargo *cargo)
{
	struct request *request = &cargo->request;
	const char *joined = cargo_take_native(cargo, "-j"),
		   *shell = cargo_take_native(cargo, "-S");
	const char **errors = &cargo->extras[EXTRA_ERRORS];

	request->output =
		take_path(text_equal(joined, "eo") ? *errors : request->output, 'o', cargo->arena);
	*errors = joined && !text_equal(joined, "n") ? NULL : take_path(*errors, 'e', cargo->arena);
	if (!strpbrk(text_or(cargo->extras[EXTRA_MAIL_WHEN], ""), "abe")) {
		cargo->extras[EXTRA_MAIL_WHEN] = NULL;
	}
	if (text_or(shell, NULL) && !cargo->interpreter && !text_equal(shell, "/bin/bash")) {
		cargo->interpreter = shell;
	}
	if (request->tasks) { /* which may lie anywhere on any scheduler */
		cargo_take_native(cargo, FREE_PLACING);
	}
	for (struct request *part = request; part; part = (struct request *)part->next) {
		take_features(cargo, part);
	}
	if (qsub_skim(DIALECT_TORQUE, NULL, cargo->text, cargo->arena).goes_to_work) {
		cargo_prepend(cargo, PBS_GO_TO_WORK);
	} else if (!cargo->extras[EXTRA_DIRECTORY] &&
		   !strstr(text_or(request->body, ""), "PBS_O_WORKDIR")) {
		cargo_note(cargo, "The job started in your home directory, and now does not.");
	}
}

/* OpenPBS fills in only an array's index, but gives each job its own file in a directory. */
static const char *give_path(struct cargo *cargo, enum dialect dialect, const char *path)
{
	bool pro = dialect == DIALECT_PRO;
	const char *const patterns[][2] = {
		{"%%", "\n"}, /* kept apart from the patterns that are left */
		{"%x", text_or(cargo->request.name, "job")},
		{"%a", pro ? "^array_index^" : "${PBS_ARRAYID}"},
		{"%j", pro ? "%j" : "${PBS_JOBID}"},
		{"%A", pro ? "%A" : "${PBS_JOBID}"},
	};
	const char *spelt = replace_each(path, patterns, COUNT_OF(patterns), cargo->arena);
	const char *pattern = spelt ? strchr(spelt, '%') : NULL;

	if (pattern) {
		const char *slash = memrchr(spelt, '/', (size_t)(pattern - spelt));

		cargo_lose(cargo, arena_printf(cargo->arena, "the name %s", path),
			   "qsub cannot fill it in, so each job's file gets the usual name");
		spelt = slash ? arena_strndup(cargo->arena, spelt, (size_t)(slash - spelt) + 1)
			      : NULL;
	}
	return replace_each(spelt, &(const char *const[2]){"\n", "%"}, 1, cargo->arena);
}

/* What the dialect cannot write becomes a plain range, whose index the job looks up. */
static void give_array(struct cargo *cargo, enum dialect dialect)
{
	struct arena *arena = cargo->arena;
	const char *array = cargo->request.array, *variable = dialect_index_variable(dialect);
	int64_t tasks = indexes_count(array);

	if (tasks < 1 || tasks > MOST_MAPPED_TASKS || array_spell(array, dialect, arena)) {
		return;
	}
	const char *indexes = words_join(arena, indexes_expand(array, arena), " ");

	cargo_note(cargo, "qsub does not take the array %s, so the script sets %s itself.", array,
		   variable);
	if (tasks == 1) {
		cargo_prepend(cargo, arena_printf(arena, "export %s=%s", variable, indexes));
		cargo->request.array = NULL;
	} else {
		cargo_prepend(cargo, arena_printf(arena, "%s=$(echo %s | cut -d' ' -f\"$%s\")",
						  variable, indexes, variable));
		cargo->request.array =
			arena_printf(arena, "1-%" PRId64 "%s", tasks, indexes_cap(array));
	}
}

static void give_directory(struct cargo *cargo)
{
	const char *directory = cargo->extras[EXTRA_DIRECTORY];
	const char *body = text_or(cargo->request.body, "");
	struct buf line = {0};

	if (directory) {
		buf_add(&line, "cd -- ");
		text_quote_shell(&line, directory);
		buf_add(&line, " || exit");
		cargo_prepend(cargo, buf_finish(&line, cargo->arena));
	}
	if (directory ||
	    (!text_after(body, PBS_GO_TO_WORK) && !text_after(body, "cd $PBS_O_WORKDIR"))) {
		cargo_prepend(cargo, PBS_GO_TO_WORK);
	}
	cargo->extras[EXTRA_DIRECTORY] = NULL;
}

static void give(struct cargo *cargo, enum dialect dialect)
{
	struct request *request = &cargo->request;
	const char *name =
		request->name ? qsub_plain_name(request->name, dialect, cargo->arena) : NULL;

	if (!text_equal(name, request->name)) {
		cargo_note(cargo, "qsub refuses the name '%s', so it is now '%s'.", request->name,
			   name);
		request->name = name;
	}
	if (!cargo->extras[EXTRA_ERRORS]) {
		native_add(&request->native, cargo->arena, "-j", "oe");
	}
	if (request->gpus.type || request->features) {
		cargo_note(cargo,
			   "Each PBS site has its own way to ask for a model of GPU or a feature.");
	}
	if (request->gpus.per == GPUS_PER_JOB && request->nodes &&
	    request->gpus.count % request->nodes) {
		cargo_change(cargo, "the total of GPUs",
			     "each node gets the same number, so the job asks for more");
	}
	request->output = give_path(cargo, dialect, request->output);
	cargo->extras[EXTRA_ERRORS] = give_path(cargo, dialect, cargo->extras[EXTRA_ERRORS]);
	give_array(cargo, dialect);
	give_directory(cargo);
}

static void pro_give(struct cargo *cargo)
{
	give(cargo, DIALECT_PRO);
}

static void torque_give(struct cargo *cargo)
{
	give(cargo, DIALECT_TORQUE);
}

/* clang-format off */
#define COMMON_MEMBERS \
	.mark = PBS_MARK, \
	.variables[VARIABLE_JOB_ID] = {"PBS_JOBID"}, \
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
	.take = take
/* clang-format on */

const struct porting pbs_porting[DIALECT_COUNT] = {
	[DIALECT_PRO] = {COMMON_MEMBERS, .signs = pro_signs, .give = pro_give,
			 .variables[VARIABLE_ARRAY_ID] = {NULL, "${PBS_JOBID%%[[.]*}"},
			 .variables[VARIABLE_TASK] = {"PBS_ARRAY_INDEX PBS_ARRAYID"},
			 .variables[VARIABLE_CPUS_ON_NODE] = {"NCPUS"}},
	[DIALECT_TORQUE] = {COMMON_MEMBERS, .signs = torque_signs, .give = torque_give,
			    .variables[VARIABLE_ARRAY_ID] = {NULL, "${PBS_JOBID%%[[.]*}"},
			    .variables[VARIABLE_TASK] = {"PBS_ARRAYID PBS_ARRAY_INDEX"},
			    .variables[VARIABLE_NODE_COUNT] = {"PBS_NUM_NODES"},
			    .variables[VARIABLE_CPUS] = {"PBS_NP"},
			    .variables[VARIABLE_CPUS_ON_NODE] = {"PBS_NUM_PPN"}},
};
