#include "adapter/slurm/script/submit_line.h"

#include "adapter/slurm/script/request.h"
#include "adapter/slurm/values.h"
#include "base/text.h"

#include <string.h>

/* These were about that one submission, not about the work. */
#define PASSING_OPTIONS "hold,dependency,begin,deadline,parsable,wait,quiet,verbose,wrap"

static const char *next_word(const char **cursor, struct arena *arena)
{
	const char *start = *cursor + strspn(*cursor, " ");

	*cursor = start + strcspn(start, " ");
	return *start ? arena_strndup(arena, start, (size_t)(*cursor - start)) : NULL;
}

static struct given_option read_option(const char *word, const char **cursor, struct arena *arena)
{
	bool is_long = word[1] == '-';
	size_t length = is_long ? strcspn(word, "=") : strnlen(word, 2);
	struct given_option given = {
		is_long ? sbatch_option_by_name(arena_strndup(arena, word + 2, length - 2))
			: sbatch_option_by_letter(word[1]),
		word[length] ? word + length + is_long : NULL,
	};

	if (given.option && given.option->type == VALUE_NONE) {
		given.value = NULL;
	} else if (given.option && !given.value && !(given.option->flags & OPTION_MAY_BE_BARE)) {
		given.value = next_word(cursor, arena);
	}
	return given;
}

static void read_options(struct submit_line *line, const char *cursor, struct arena *arena)
{
	for (const char *word; !line->wrapped && (word = next_word(&cursor, arena));) {
		const char *wrap = text_after(word, "--wrap");

		if (line->path) {
			words_add(&line->arguments, arena, word);
		} else if (wrap && (!*wrap || *wrap == '=')) {
			line->wrapped = cursor - strlen(wrap);
			line->wrapped += *line->wrapped != '\0';
		} else if (word[0] != '-') {
			line->path = word;
		} else {
			struct given_option given = read_option(word, &cursor, arena);

			if (given.option) {
				*ARENA_PUSH(arena, line->options, line->option_count) = given;
			}
		}
	}
}

struct submit_line submit_line_read(const char *line, struct arena *arena)
{
	const char *cursor = text_or(line, ""), *program = next_word(&cursor, arena);
	struct submit_line read = {.interactive = text_contains_nocase(program, "srun") ||
						  text_contains_nocase(program, "salloc")};

	if (!read.interactive) {
		read_options(&read, cursor, arena);
	}
	return read;
}

/* Only SCRIPT can tell where a wrapped command ends and more options begin. */
static struct submit_line line_of(const struct job *job, const char *script, struct arena *arena)
{
	struct submit_line line =
		submit_line_read(job->detail ? job->detail->command : NULL, arena);
	const char *body = script ? strstr(script, "\n\n") : NULL;
	const char *rest =
		body && line.wrapped
			? text_after(line.wrapped, text_or(commands_trimmed(body, arena), ""))
			: NULL;

	if (rest) {
		line.wrapped = NULL;
		read_options(&line, rest, arena);
	}
	return line;
}

const char *slurm_log_pattern(const struct job *job, const char *script, enum option_id id,
			      struct arena *arena)
{
	struct submit_line line = line_of(job, script, arena);
	struct script read = script_of_text(text_or(script, ""), arena);
	const char *pattern = part_text(script_parts(&read), id);

	for (size_t i = 0; i < line.option_count; i++) {
		pattern = line.options[i].option == OPTION(id) ? line.options[i].value : pattern;
	}
	return pattern;
}

/* TEXT with GIVEN in place of what it says on that matter. */
static const char *with_option(const char *text, struct given_option given, struct arena *arena)
{
	struct script script = script_of_text(text, arena);
	const struct directive *old = given.option->field == FIELD_MEMORY
					      ? script_parts(&script)->holds[FIELD_MEMORY]
					      : script_find(&script, 0, given.option);
	size_t length = strlen(text);

	if (given.value && strpbrk(given.value, "\r\n")) {
		return text;
	}
	return edits_apply(script_set(&script, 0, old, given.option, given.value), text, &length,
			   arena);
}

static void add_arguments(struct restated *restated, struct words arguments, struct arena *arena)
{
	const char *text = restated->script;
	struct words interpreter =
		words_split(arena, arena_strndup(arena, text, strcspn(text, "\n")), "/ ");
	struct script script = script_of_text(text, arena);
	struct buf out = {0};
	bool is_shell = false;

	for (size_t i = 0; i < interpreter.count; i++) {
		is_shell = is_shell || slurm_list_has("sh,bash,dash,ksh,zsh", interpreter.items[i]);
	}
	if (!is_shell || !script.command.number) {
		restated->doubt =
			arena_printf(arena, "Its arguments (%s) cannot be written into the script.",
				     words_join(arena, arguments, " "));
		return;
	}
	buf_append(&out, text, script.command.start);
	buf_add(&out, "set --");
	for (size_t i = 0; i < arguments.count; i++) {
		buf_add_char(&out, ' ');
		text_quote_shell(&out, arguments.items[i]);
	}
	buf_printf(&out, "\n%s", text + script.command.start);
	restated->script = buf_finish(&out, arena);
	restated->doubt =
		arguments.count > 1
			? "Slurm does not record quotes: check the arguments after 'set --'."
			: NULL;
}

struct restated slurm_restate(const struct job *job, const char *script, struct arena *arena)
{
	struct submit_line line = line_of(job, script, arena);
	struct restated restated = {script, NULL};

	if (!script && line.wrapped) {
		restated.script = arena_printf(arena, "#!/bin/sh\n\n%s\n", line.wrapped);
		restated.doubt = arena_printf(
			arena, "Slurm kept only the submit line, so the command is taken to be: %s",
			line.wrapped);
	}
	if (!restated.script) {
		return restated;
	}
	if (job->directory) {
		*ARENA_PUSH(arena, line.options, line.option_count) =
			(struct given_option){OPTION(OPT_CHDIR), job->directory};
	}
	for (size_t i = 0; i < line.option_count; i++) {
		if (!slurm_list_has(PASSING_OPTIONS, line.options[i].option->name)) {
			restated.script = with_option(restated.script, line.options[i], arena);
		}
	}
	if (line.arguments.count) {
		add_arguments(&restated, line.arguments, arena);
	}
	return restated;
}
