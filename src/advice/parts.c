#include "advice/parts.h"

#include "adapter/sbatch_options.h"
#include "base/embedded.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

#define PARTS_SETTING "\n  max_parts="

enum { MAX_WARNING_S = 5 * MINUTE_S, MIN_PART_S = 2 * MINUTE_S };

/* The one that has the scheduler's own directives. */
static const char *recipe_for(const struct adapter *adapter)
{
	const char *mark = adapter_by_commands(adapter)->convert_ops->mark;

	for (const struct embedded_file *file = embedded_files; mark && file->path; file++) {
		if (text_after(file->path, "data/parts/") && count_marked_lines(file->text, mark)) {
			return file->text;
		}
	}
	return NULL;
}

bool parts_are_possible(const struct adapter *adapter)
{
	return recipe_for(adapter) != NULL;
}

/* The last fifth of the warning is for queueing the next part. */
static const char *fill_recipe(const char *recipe, int64_t parts, int64_t wall_s,
			       struct arena *arena)
{
	int64_t warning_s = min64(MAX_WARNING_S, wall_s / 4);
	const char *const values[][2] = {
		{"'{parts}'", arena_printf(arena, "%" PRId64, parts)},
		{"{warning_s}", arena_printf(arena, "%" PRId64, warning_s)},
		{"'{working_s}'", arena_printf(arena, "%" PRId64, wall_s - warning_s)},
		{"'{saving_s}'", arena_printf(arena, "%" PRId64, warning_s * 4 / 5)},
	};

	return replace_each(recipe, values, COUNT_OF(values), arena);
}

static bool can_add(const struct checker *checker, const char *recipe, int64_t parts,
		    const struct request *request, struct error *err)
{
	const struct adapter *adapter = checker->adapter;

	if (!recipe) {
		return error_set(err, "berth cannot run a job in parts on %s", adapter->title);
	}
	if (parts < 2 || parts > MAX_PARTS) {
		return error_set(err, "give a number from 2 to %d", MAX_PARTS);
	}
	if (request->wall_s < MIN_PART_S || request->wall_s == INT64_MAX) {
		return error_set(err, "each part needs a time limit, of at least 2 minutes");
	}
	if (request->next || (request->array && !strstr(recipe, adapter->task_variable))) {
		return error_set(err, "on %s, %s cannot run in parts", adapter->title,
				 request->next ? "a job of several components" : "an array");
	}
	if (parts_of_script(text_or(request->body, ""))) {
		return error_set(err, "it runs in parts already; change max_parts in its text");
	}
	for (size_t i = 0; i < request->native.count; i++) {
		const char *key = request->native.items[i].key;

		if (text_equal(key, "--signal") || text_equal(key, "--no-requeue")) {
			return error_set(err, "a job that runs in parts cannot have %s", key);
		}
	}
	return true;
}

bool parts_add(const struct checker *checker, int64_t parts, struct request *request,
	       struct error *err)
{
	struct arena *arena = checker->arena;
	const char *recipe = recipe_for(checker->adapter), *body = text_or(request->body, "");

	if (!can_add(checker, recipe, parts, request, err)) {
		return false;
	}
	recipe = fill_recipe(recipe, parts, request->wall_s, arena);

	struct request needs = advice_read(checker, recipe, strlen(recipe));

	request->requeue = needs.requeue;
	for (size_t i = 0; i < needs.native.count; i++) {
		request_add_option(request, needs.native.items[i], arena);
	}
	/* A tee that the signal ended would break the pipe of a program that is still saving. */
	request->body = arena_printf(
		arena, "%s\n%s\n%s", commands_trimmed(needs.body, arena),
		strstr(body, "| tee") ? "tee() (trap '' USR1 && command tee \"$@\")\n" : "",
		text_or(commands_trimmed(body, arena), ""));
	return true;
}

const char *parts_add_to_script(const struct checker *checker, int64_t parts, const char *script,
				struct error *err)
{
	struct request request = advice_read(checker, script, strlen(script));
	const char *first_line = arena_strcut(checker->arena, script, "\n");
	const char *body = text_or(request.body, "");
	enum field fault;

	if (!text_after(first_line, "#!") || !strstr(first_line, "bash")) {
		error_format(err, "only a script for bash can run in parts");
		return NULL;
	}
	if (!parts_of_script(body) && (strstr(body, "USR1") || strstr(body, "scontrol requeue"))) {
		error_format(err, "the script sees to signals or requeueing itself");
		return NULL;
	}
	return parts_add(checker, parts, &request, err)
		       ? advice_write(checker, &request, script, &fault, err)
		       : NULL;
}

int64_t parts_of_script(const char *script)
{
	const char *setting = strstr(script, PARTS_SETTING);

	if (!setting || !strstr(script, "PART_OF_JOB")) {
		return 0;
	}
	setting += strlen(PARTS_SETTING);
	return max64(amount_scan(&setting), 0);
}

const char *parts_commands_alone(const char *script, struct arena *arena)
{
	const char *start = strstr(script, "\nif [[ ${PART_OF_JOB-} != ");
	const char *end = start ? strstr(start, "\nfi\n") : NULL;

	if (!end) {
		return script;
	}
	char *text = arena_strdup(arena, script);

	for (const char *at = start; at <= end; at = strchr(at + 1, '\n')) {
		if (at[1] != '\n') {
			text[at + 1 - script] = '#';
		}
	}
	return text;
}
