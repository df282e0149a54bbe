/* What differs from job to job of a submit file, carried into the one script of an array. */
#include "adapter/condor/convert/task_values.h"

#include "base/text.h"

#include <string.h>

struct task_import {
	struct converted_job *converted;
	struct submit *submit;
	struct array_tasks tasks;
	struct words lines; /* of the script, before the command */
};

static struct words read_one(struct submit *submit, const char *keys)
{
	struct words words = {0};

	words_add(&words, submit->arena, text_or(submit_value(submit, keys), ""));
	return words;
}

static struct words read_environment(struct submit *submit, const char *keys)
{
	const char *value = text_or(submit_value(submit, keys), "");
	struct words pairs = words_split(submit->arena, value, ";");
	struct error ignored;

	if (*value == '"') {
		submit_split_arguments(value, &pairs, submit->arena, &ignored);
	}
	for (size_t i = 0; i < pairs.count; i++) {
		pairs.items[i] += strspn(pairs.items[i], " ");
	}
	return pairs;
}

/* KEYS are the arguments'. */
static struct words read_command(struct submit *submit, const char *keys)
{
	const char *shell = submit_value(submit, "shell");
	struct words words = words_split(submit->arena, shell ? "/bin/sh -c" : "", " "), arguments;
	struct error ignored;

	words_add(&words, submit->arena,
		  text_or(shell, text_or(submit_value(submit, "executable"), "")));
	submit_split_arguments(shell ? "" : text_or(submit_value(submit, keys), ""), &arguments,
			       submit->arena, &ignored);
	words_add_all(&words, submit->arena, arguments);
	return words;
}

static const char *as_written(const struct statement *setting, struct arena *arena)
{
	return arena_printf(arena, "%s = %s", submit_key_name(setting, arena), setting->value);
}

static bool names_cluster(const struct task_values *values)
{
	for (size_t i = 0; i < values->marked.count; i++) {
		if (strstr(values->marked.items[i], CLUSTER_MARK)) {
			return true;
		}
	}
	return false;
}

/* VALUES are those of the setting under KEYS. If they cannot be written, the job stops there. */
static const char *command_for(struct task_import *importer, const char *keys,
			       const struct task_values *values, const char *before,
			       const char *after)
{
	struct converted_job *converted = importer->converted;
	const char *name = arena_strcut(converted->arena, keys, " ");
	const char *command = task_values_command(&importer->tasks, values, before, after);

	if (names_cluster(values)) {
		converted_omit(converted,
			       arena_printf(converted->arena, "$(Cluster) in the %s", name),
			       "it is replaced by a fixed number");
	}
	if (command) {
		return command;
	}
	converted_change(converted, arena_printf(converted->arena, "the %s of each job", name),
			 "there are too many to list, so the script stops where they are needed");
	return arena_printf(converted->arena, "echo 'Set the %s of each task here.' >&2; exit 1",
			    name);
}

static void add_line(struct task_import *importer, const char *keys, task_reader read,
		     const char *before, const char *after)
{
	struct task_values values = task_values_read(&importer->tasks, read, keys);

	if (values.of_task->count && *values.of_task->items[0]) {
		words_add(&importer->lines, importer->converted->arena,
			  command_for(importer, keys, &values, before, after));
	}
}

/* The path under KEYS with %a and %A for a job's numbers; NULL if those cannot give it. */
static const char *directive_path(struct task_import *importer, const char *keys)
{
	static const char *const patterns[][2] = {
		{"%", "%%"}, {INDEX_MARK, "%a"}, {CLUSTER_MARK, "%A"}};
	struct task_values values = task_values_read(&importer->tasks, read_one, keys);

	return replace_each(task_values_pattern(&importer->tasks, &values, 0), patterns,
			    COUNT_OF(patterns), importer->converted->arena);
}

/* Whether the patterns that the request's reader found give each job's path under KEYS. */
static bool patterns_hold(struct task_import *importer, const char *keys)
{
	struct submit *submit = importer->submit;
	const struct statement *setting = submit_setting(submit, keys);
	const struct array_task *last = &importer->tasks.items[importer->tasks.count - 1];
	bool by_process = text_contains_nocase(setting->value, "$(Proc");

	submit->varies = false;
	submit_expand(submit, setting, submit_path_to_patterns(setting->value, submit->arena));
	return !submit->varies &&
	       (!by_process || (!importer->tasks.items->index && last->index == last->process));
}

/*
 * *PATH has the patterns of a directive. It is relative to the job's directory, and where no
 * pattern can say it, the script redirects the stream itself.
 */
static void import_stream(struct task_import *importer, const char *keys, const char **path,
			  const char *redirection)
{
	struct submit *submit = importer->submit;

	if (!*path || !submit_setting(submit, keys)) {
		return;
	}
	const char *directory = directive_path(importer, DIRECTORY_KEYS);
	const char *own = patterns_hold(importer, keys) ? *path : directive_path(importer, keys);

	if (own && (*own == '/' || (directory && !*directory))) {
		*path = own;
	} else if (own && directory) {
		*path = arena_printf(submit->arena, "%s/%s", directory, own);
	} else {
		const struct statement *error = submit_setting(submit, ERROR_KEYS);
		bool joins = error && text_equal(error->value, "$(output)");

		add_line(importer, keys, read_one, redirection, joins ? " 2>&1" : "");
		*path = NULL;
	}
}

/* A relative executable is found from where the file is submitted, whatever initialdir is. */
static void import_command(struct task_import *importer, bool moves)
{
	struct converted_job *converted = importer->converted;
	const char *keys = submit_keys(FIELD_BODY);
	struct task_values values = task_values_read(&importer->tasks, read_command, keys);
	const char *program = values.of_task->items[0], *before = "";
	bool is_relative = *program && *program != '/';

	if (is_relative && moves) {
		before = "\"$submit_directory\"/";
	} else if (is_relative && !strchr(program, '/')) {
		before = "./";
	}
	if (*program &&
	    (names_cluster(&values) || task_values_vary(&importer->tasks, &values) ||
	     (is_relative && moves) || strstr(text_or(converted->request.body, ""), INDEX_MARK))) {
		converted->request.body = command_for(importer, keys, &values, before, "");
	}
	if (importer->lines.count) {
		converted_prepend(converted, words_join(converted->arena, importer->lines, "\n"));
	}
	if (is_relative && moves) {
		converted_prepend(converted, "submit_directory=$PWD");
	}
}

static int64_t largest_of(const struct submit *submit, const char *attribute)
{
	int64_t maximum = 0;

	for (size_t i = 0; i < submit->class_count; i++) {
		maximum = max64(maximum,
				ad_amount(&submit->classes[i]->ad, attribute, submit->arena));
	}
	return maximum;
}

/* All the tasks of an array ask for the same. */
static void import_request(struct task_import *importer)
{
	static const enum field fields[] = {FIELD_CPUS,	 FIELD_MEMORY,	FIELD_GPUS,	FIELD_TIME,
					    FIELD_NODES, FIELD_ACCOUNT, FIELD_CONTAINER};
	struct submit *submit = importer->submit;
	struct request *request = &importer->converted->request;

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		const char *keys = submit_keys(fields[i]),
			   *why = "every task gets the largest value";
		const struct statement *setting = submit_setting(submit, keys);
		struct task_values values = task_values_read(&importer->tasks, read_one, keys);

		if (!setting || !(task_values_vary(&importer->tasks, &values) ||
				  text_contains_nocase(values.of_task->items[0], "ProcId"))) {
			continue;
		}
		if (!task_values_vary(&importer->tasks, &values)) {
			why = "only HTCondor can evaluate it for each job";
		} else if (fields[i] == FIELD_CPUS) {
			request->cpus_per_task = largest_of(submit, "RequestCpus");
		} else if (fields[i] == FIELD_GPUS) {
			request->gpus.count = largest_of(submit, "RequestGPUs");
		} else if (fields[i] == FIELD_MEMORY && largest_of(submit, "RequestMemory")) {
			request->memory = (struct memory){
				MEMORY_PER_NODE,
				amount_multiply(largest_of(submit, "RequestMemory"), MIB)};
		} else {
			why = "every task gets the value of the first job";
		}
		converted_change(importer->converted, as_written(setting, submit->arena), why);
	}
}

/* The parser gives these a placeholder value, which must not reach the converted job. */
static void list_unknown_values(struct task_import *importer)
{
	static const char *const functions[] = {"$RANDOM_", "$ENV(", "$$("};
	struct submit *submit = importer->submit;

	for (size_t i = 0; i < submit->setting_count; i++) {
		const struct statement *setting = submit->settings[i];
		bool is_file = words_contain_nocase(WORDS("output", "error", "log"), setting->key);
		const char *value = is_file ? submit_path_to_patterns(setting->value, submit->arena)
					    : setting->value;

		for (size_t k = 0; k < COUNT_OF(functions); k++) {
			if (strstr(value, functions[k]) &&
			    !text_equal_nocase(setting->key, "log") &&
			    submit_field(setting->key) != FIELD_FEATURES) {
				converted_change(
					importer->converted, as_written(setting, submit->arena),
					"HTCondor fills it in as the job is sent or matched, "
					"so set it by hand");
			}
		}
	}
}

void condor_import_tasks(struct converted_job *converted, struct submit *submit)
{
	struct task_import importer = {
		converted, submit, array_tasks_of(submit, converted->request.array), {0}};
	const struct statement *environment = submit_setting(submit, "environment");
	bool moves = submit_value(submit, DIRECTORY_KEYS);

	add_line(&importer, DIRECTORY_KEYS, read_one, "cd -- ", " || exit");
	converted->extras[EXTRA_DIRECTORY] = NULL;
	converted_remove_native(converted, "initial_dir");
	converted_remove_native(converted, "iwd");
	import_stream(&importer, submit_keys(FIELD_OUTPUT), &converted->request.output, "exec >");
	import_stream(&importer, ERROR_KEYS, &converted->extras[EXTRA_ERRORS], "exec 2>");
	if (environment && !text_equal(environment->value, TASK_ENVIRONMENT)) {
		add_line(&importer, "environment", read_environment, "export ", "");
		converted_remove_native(converted, "environment");
	}
	import_command(&importer, moves);
	import_request(&importer);
	list_unknown_values(&importer);
	if (submit->work > MAX_WORK) {
		converted_change(converted, "the values of each job",
				 "the file is too large to convert in full");
	}
}
