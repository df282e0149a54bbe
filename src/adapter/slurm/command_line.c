#include "adapter/slurm/command_line.h"

#include "adapter/slurm/common/values.h"
#include "adapter/slurm/resubmit/restate.h"
#include "adapter/slurm/resubmit/variables.h"
#include "adapter/slurm/sbatch/site_options.h"
#include "base/text.h"

#include <string.h>

enum { MAX_OPTIONS = 200 };

/* They change what the command prints or waits for, and nothing about the job. */
#define OF_THE_CLIENT "parsable,quiet,verbose,wait,wrap"

/* What srun and salloc have beyond sbatch, or read otherwise (slurm_opt.c, 26.05). */
static const struct other_option {
	const char *name;
	char letter;
	enum shown_value value;
} other_options[] = {
	{"accel-bind", 0, SHOWS_VALUE},
	{"async", 0, SHOWS_NO_VALUE},
	{"bcast", 0, SHOWS_OPTIONAL_VALUE},
	{"bcast-exclude", 0, SHOWS_VALUE},
	{"bell", 0, SHOWS_NO_VALUE},
	{"compress", 0, SHOWS_OPTIONAL_VALUE},
	{"cpu-bind", 0, SHOWS_VALUE},
	{"cpu_bind", 0, SHOWS_VALUE},
	{"disable-status", 'X', SHOWS_NO_VALUE},
	{"epilog", 0, SHOWS_VALUE},
	{"exact", 0, SHOWS_NO_VALUE},
	{"het-group", 0, SHOWS_VALUE},
	{"ignore-signals", 0, SHOWS_VALUE},
	{"immediate", 'I', SHOWS_OPTIONAL_VALUE},
	{"interactive", 0, SHOWS_NO_VALUE},
	{"jobid", 0, SHOWS_VALUE},
	{"kill-command", 0, SHOWS_OPTIONAL_VALUE},
	{"kill-on-bad-exit", 'K', SHOWS_OPTIONAL_VALUE},
	{"label", 'l', SHOWS_NO_VALUE},
	{"mpi", 0, SHOWS_VALUE},
	{"msg-timeout", 0, SHOWS_VALUE},
	{"multi-prog", 0, SHOWS_NO_VALUE},
	{"no-allocate", 'Z', SHOWS_NO_VALUE},
	{"no-bell", 0, SHOWS_NO_VALUE},
	{"no-shell", 0, SHOWS_NO_VALUE},
	{"overlap", 0, SHOWS_OPTIONAL_VALUE},
	{"pack-group", 0, SHOWS_VALUE},
	{"preserve-env", 'E', SHOWS_NO_VALUE},
	{"prolog", 0, SHOWS_VALUE},
	{"pty", 0, SHOWS_OPTIONAL_VALUE},
	{"quit-on-interrupt", 0, SHOWS_NO_VALUE},
	{"relative", 'r', SHOWS_VALUE},
	{"send-libs", 0, SHOWS_OPTIONAL_VALUE},
	{"slurmd-debug", 0, SHOWS_VALUE},
	{"task-epilog", 0, SHOWS_VALUE},
	{"task-prolog", 0, SHOWS_VALUE},
	{"threads", 'T', SHOWS_VALUE},
	{"unbuffered", 'u', SHOWS_NO_VALUE},
	{"wait", 'W', SHOWS_VALUE},
	{"wait-for-children", 0, SHOWS_NO_VALUE},
	{"whole", 0, SHOWS_NO_VALUE},
	{"x11", 0, SHOWS_OPTIONAL_VALUE},
};

struct argv_reader {
	const struct facts *facts;
	struct words argv;
	struct arena *arena;
	struct slurm_arguments out;
	size_t at;
};

/* One of OWN and OTHER is set, or neither for an option that berth does not know. */
struct found_option {
	const struct sbatch_option *own;
	const struct other_option *other;
	enum shown_value value;
};

/* By NAME, or else by LETTER. */
static struct found_option find_option(const struct argv_reader *reader, const char *name,
				       char letter)
{
	for (size_t i = 0;
	     !text_equal(reader->out.program, "sbatch") && i < COUNT_OF(other_options); i++) {
		const struct other_option *other = &other_options[i];

		if (name ? text_equal(name, other->name) : letter == other->letter) {
			return (struct found_option){NULL, other, other->value};
		}
	}
	const struct sbatch_option *own =
		name ? sbatch_option_by_name(name) : sbatch_option_by_letter(letter);

	if (!own || own->type == VALUE_NONE) {
		return (struct found_option){own, NULL, SHOWS_NO_VALUE};
	}
	return (struct found_option){
		own, NULL, own->flags & OPTION_MAY_BE_BARE ? SHOWS_OPTIONAL_VALUE : SHOWS_VALUE};
}

/* VALUE is the part of the present word that follows the option, or NULL. */
static void take(struct argv_reader *reader, struct found_option found, const char *value)
{
	struct submit_line *line = &reader->out.line;

	if (!value && found.value == SHOWS_VALUE && reader->at + 1 == reader->argv.count) {
		reader->out.doubt = arena_printf(reader->arena, "%s has no value",
						 reader->argv.items[reader->at]);
		return;
	}
	if (!value && found.value == SHOWS_VALUE) {
		value = reader->argv.items[++reader->at];
	}
	if (found.other) {
		words_add(&reader->out.others, reader->arena, found.other->name);
	} else {
		*ARENA_PUSH(reader->arena, line->options, line->option_count) =
			(struct given_option){found.own, value};
	}
}

static void take_long(struct argv_reader *reader, const char *word)
{
	const char *name = arena_strcut(reader->arena, word + 2, "=");
	const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
	struct site_option listed =
		reader->facts ? site_option_by_name(reader->facts, name) : (struct site_option){0};
	struct found_option found = find_option(reader, name, 0);
	const char *next =
		reader->at + 1 < reader->argv.count ? reader->argv.items[reader->at + 1] : "-";

	/* A plugin's whole name beats an abbreviation. */
	if (!found.other && (!found.own || (listed.name && !sbatch_option_exactly(name)))) {
		struct sbatch_option option = {.name = name,
					       .type = VALUE_TEXT,
					       .flags = OPTION_OF_SITE | OPTION_MAY_BE_BARE};

		found = (struct found_option){arena_copy(reader->arena, &option, sizeof option),
					      NULL, listed.value};
		reader->out.has_unknown_option = true;
		if (!value && !listed.name && !text_after(text_or(next, ""), "-") &&
		    !(reader->facts && text_equal(reader->out.program, "sbatch") &&
		      site_options_are_known(reader->facts))) {
			reader->out.doubt = arena_printf(
				reader->arena, "it does not know whether --%s takes a value", name);
			return;
		}
	}
	take(reader, found, value);
}

static void take_letters(struct argv_reader *reader, const char *word)
{
	for (const char *letter = word + 1; *letter; letter++) {
		struct found_option found = find_option(reader, NULL, *letter);

		if (!found.own && !found.other) {
			reader->out.doubt = arena_printf(
				reader->arena, "it does not know the option -%c", *letter);
			return;
		}
		take(reader, found,
		     found.value == SHOWS_NO_VALUE ? NULL : text_or(letter + 1, NULL));
		if (found.value != SHOWS_NO_VALUE) {
			return;
		}
	}
}

struct slurm_arguments slurm_read_arguments(const struct facts *facts, struct words argv,
					    struct arena *arena)
{
	struct argv_reader reader = {facts, argv, arena, {.program = basename(argv.items[0])}, 1};

	for (; reader.at < argv.count && !reader.out.doubt; reader.at++) {
		const char *word = argv.items[reader.at];

		if (!word || reader.out.line.option_count == MAX_OPTIONS) {
			reader.out.doubt = "it cannot read all of the options";
		} else if (*word != '-' || !word[1] || text_equal(word, "--")) {
			reader.at += text_equal(word, "--");
			break;
		} else if (word[1] == '-') {
			take_long(&reader, word);
		} else {
			take_letters(&reader, word);
		}
	}
	reader.out.first_operand = reader.at;
	if (!reader.out.doubt && words_contain(argv, ":")) {
		reader.out.doubt =
			"the components of a heterogeneous job are read only from a script";
	}
	return reader.out;
}

bool slurm_arguments_have(const struct slurm_arguments *arguments, const char *names)
{
	for (size_t i = 0; i < arguments->line.option_count; i++) {
		if (slurm_list_has(names, arguments->line.options[i].option->name)) {
			return true;
		}
	}
	for (size_t i = 0; i < arguments->others.count; i++) {
		if (slurm_list_has(names, arguments->others.items[i])) {
			return true;
		}
	}
	return false;
}

/* srun and salloc read the same variables as sbatch, under prefixes of their own. */
static void take_variable(const struct slurm_arguments *arguments, const char *entry,
			  struct restated *restated, struct arena *arena)
{
	bool is_batch = text_equal(arguments->program, "sbatch");
	const char *rest =
		text_after(entry, text_equal(arguments->program, "srun") ? "SLURM_" : "SALLOC_");

	if (is_batch ? !sbatch_variable_is_option(entry) : !rest) {
		return;
	}
	struct given_option given = sbatch_variable_option(
		is_batch ? entry : arena_printf(arena, "SBATCH_%s", rest), arena);

	if (is_batch && !(given.option && slurm_arguments_have(arguments, given.option->name))) {
		words_add(&restated->variables, arena, entry);
	} else if (!is_batch && given.option &&
		   slurm_list_has("partition,account,qos,time,reservation,constraint",
				  given.option->name)) {
		restated_set(restated, given, arena);
	}
}

static struct restated restate(const struct typed_command *command, const char *script,
			       char *const *environment, struct arena *arena)
{
	const struct slurm_arguments *arguments = command->options;
	struct restated restated = {.script = script};

	for (char *const *entry = environment; entry && *entry; entry++) {
		take_variable(arguments, *entry, &restated, arena);
	}
	for (size_t i = 0; i < arguments->line.option_count; i++) {
		struct given_option given = arguments->line.options[i];

		if (!slurm_list_has(OF_THE_CLIENT ",comment", given.option->name) ||
		    (text_equal(given.option->name, "comment") &&
		     !text_has_control(given.value, ""))) {
			restated_set(&restated, given, arena);
		}
	}
	return restated;
}

static void read_interactive(const struct slurm_arguments *arguments, struct words operands,
			     struct arena *arena, struct typed_command *command)
{
	bool is_step = text_equal(arguments->program, "srun");
	bool is_plain = operands.count && !arguments->has_unknown_option &&
			!slurm_arguments_have(arguments, "multi-prog,container,task-prolog");

	command->script =
		arena_printf(arena, "#!/bin/bash\n%s%s\n", is_plain && is_step ? "srun " : "",
			     is_plain ? words_quote_shell(arena, operands) : "true");
	command->commands = "";
	words_add(&command->interactive, arena, arguments->program);
	for (size_t i = 0; i < arguments->line.option_count; i++) {
		struct given_option given = arguments->line.options[i];

		words_printf(&command->interactive, arena, "--%s%s%s", given.option->name,
			     given.value ? "=" : "", text_or(given.value, ""));
	}
	if (slurm_arguments_have(arguments, "jobid")) {
		command->doubt = "it is a step of a job that already exists";
	}
}

bool slurm_read_command(const struct facts *facts, struct words argv, struct arena *arena,
			struct typed_command *command)
{
	if (!slurm_list_has("sbatch,srun,salloc", basename(argv.items[0]))) {
		return false;
	}
	struct slurm_arguments arguments = slurm_read_arguments(facts, argv, arena);
	struct words operands = words_from(argv, arguments.first_operand);
	const char *wrapped = submit_line_value(&arguments.line, "wrap");

	*command = (struct typed_command){
		.submits_nothing = slurm_arguments_have(&arguments, "help,usage,version,test-only"),
		.is_quiet = slurm_arguments_have(&arguments, "quiet"),
		.is_parsable = slurm_arguments_have(&arguments, "parsable"),
		.doubt = arguments.doubt,
		.restate = restate,
		.options = arena_copy(arena, &arguments, sizeof arguments),
	};
	if (!text_equal(arguments.program, "sbatch")) {
		read_interactive(&arguments, operands, arena, command);
	} else if (wrapped) {
		command->script = arena_printf(arena, SBATCH_WRAP_HEAD "%s\n", wrapped);
		command->commands = wrapped;
		if (operands.count) {
			command->doubt = "sbatch takes either --wrap or a script";
		}
	} else if (operands.count && !text_equal(operands.items[0], "/dev/stdin")) {
		command->path = operands.items[0];
	}
	return true;
}
