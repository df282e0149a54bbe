/* Options are never shortened, so that a script keeps working when one is added. */
#include "base/text.h"
#include "cli/cli.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "cli/submit.h"

#include <string.h>

const struct command *const commands[] = {
	&status_command,     &jobs_command,
	&nodes_command,	     &queues_command,
	&limits_command,     &budget_command,
	&team_command,	     &quota_command,
	&caches_command,     &check_command,
	&new_command,	     &submit_command,
	&sbatch_command,     &why_command,
	&logs_command,	     &top_command,
	&wait_command,	     &cancel_command,
	&hold_command,	     &release_command,
	&requeue_command,    &change_command,
	&script_command,     &shell_command,
	&connect_command,    &history_command,
	&resubmit_command,   &convert_command,
	&sites_command,	     &site_command,
	&record_command,     &doctor_command,
	&completion_command, NULL,
};

const struct option_spec common_options[] = {
	{"json", 0, NULL, "print JSON"},
	{"fresh", 0, NULL, "ask the scheduler, not the cache"},
	{"site", 0, "NAME|FILE", "use this site's profile"},
	{"offline", 0, NULL, "do not ask the scheduler; use only the site profile"},
	{"demo", 0, NULL, "use the built-in recording of a busy cluster"},
	{"replay", 0, "DIR", "use a recording made by 'berth record'"},
	{"ssh", 0, "HOST", "use the cluster whose login node is HOST"},
	{"rest", 0, "URL", "use the cluster of this Slurm REST server"},
	{"cluster", 'M', "NAME", "use a cluster from your config, or another at this site"},
	{"theme", 0, "NAME",
	 "the dashboard's colours: dark, light, high-contrast, colour-blind, mono, or a file"},
	{"or-demo", 0, NULL, "open the demo if there is no scheduler here"},
	{"help", 'h', NULL, "show help"},
	{"version", 'V', NULL, "show the version"},
	{0},
};

/* What people who know a scheduler's own commands are likely to try. */
static const struct synonym {
	const char *typed, *meant;
} synonyms[] = {
	{"queue", "jobs' or 'queues"},
	{"partition", "partitions"},
	{"balance", "budget"},
	{"storage", "quota"},
	{"disk", "quota"},
	{"compose", "new"},
	{"lint", "check"},
	{"kill", "cancel"},
	{"tail", "logs"},
	{"update", "change"},
	{"extend", "change"},
	{"attach", "shell"},
	{"rerun", "resubmit"},
	{"seff", "history"},
	{"run", "submit"},
	{"cluster", "nodes"},
};

/* NULL, with a suggestion in ERR, if there is none of that name. */
static const struct command *command_find(const char *name, struct arena *arena, struct error *err)
{
	struct words names = {0};

	for (size_t i = 0; commands[i]; i++) {
		if (text_equal(commands[i]->name, name) || text_equal(commands[i]->alias, name)) {
			return commands[i];
		}
		words_add(&names, arena, commands[i]->name);
	}
	const struct synonym *synonym = FIND_BY(synonyms, COUNT_OF(synonyms), typed, name);
	const char *meant = synonym ? synonym->meant : words_nearest(names, name);

	error_format(err, "there is no command '%s'%s", name,
		     meant ? arena_printf(arena, "; did you mean '%s'?", meant) : "");
	return NULL;
}

const struct option_spec *command_options(const struct command *command, const struct rules *rules,
					  struct arena *arena)
{
	if (!command) {
		return NULL;
	}
	return command->make_options ? command->make_options(rules, arena) : command->options;
}

/* Finds an option by NAME or LETTER, and adds each name that it passes to NAMES. */
static const struct option_spec *find_option(struct invocation *call, const char *name, char letter,
					     struct words *names)
{
	const struct option_spec *const tables[] = {
		command_options(call->command, NULL, &call->arena), common_options};

	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		for (const struct option_spec *spec = tables[i]; spec && spec->name; spec++) {
			struct words spellings = words_split(&call->arena, spec->name, "|");

			if (letter ? spec->letter == letter : words_contain(spellings, name)) {
				return spec;
			}
			words_add_all(names, &call->arena, spellings);
		}
	}
	return NULL;
}

static bool unknown_option(struct invocation *call, const char *word, struct words names,
			   struct error *err)
{
	const char *typed = arena_strcut(&call->arena, word, "=");
	const char *meant = words_nearest(names, typed + strspn(typed, "-"));

	return error_set(err, "there is no option '%s'%s", typed,
			 meant ? arena_printf(&call->arena, "; did you mean '--%s'?", meant) : "");
}

/* Reads the option at ARGV[*AT], and moves past its value if that is a word of its own. */
static bool read_option(struct invocation *call, int argc, char **argv, int *at, struct error *err)
{
	const char *word = argv[*at];
	bool is_long = word[1] == '-';
	size_t length = is_long ? strcspn(word, "=") : 2;
	const char *value = word[length] ? word + length + is_long : NULL;
	struct words names = {0};
	const struct option_spec *spec =
		find_option(call, arena_strndup(&call->arena, word + 2, length - 2),
			    (char)(is_long ? 0 : word[1]), &names);

	if (spec && value && !spec->value && !is_long) { /* as "-all" */
		spec = find_option(call, "", 0, &names);
	}
	if (!spec) {
		return unknown_option(call, word, names, err);
	}
	if (value && !spec->value) {
		return error_set(err, "%.*s takes no value", (int)length, word);
	}
	if (spec->value && !value && !text_after(spec->value, "[=")) { /* which is optional */
		if (*at + 1 == argc || text_after(argv[*at + 1], "--")) {
			return error_set(err, "%s needs a value: %s %s", word, word, spec->value);
		}
		value = argv[++*at];
	}
	*ARENA_PUSH(&call->arena, call->options, call->option_count) =
		(struct parsed_option){spec, text_or(value, "")};
	return true;
}

bool arguments_parse(struct invocation *call, int argc, char **argv, struct error *err)
{
	static const struct option_spec help = {.name = "help"};
	bool past_options = false;

	for (int at = 1; at < argc; at++) {
		const char *word = argv[at];

		if (past_options) {
			words_add(&call->rest, &call->arena, word);
		} else if (text_equal(word, "--")) {
			past_options = true;
		} else if (word[0] == '-' && word[1]) {
			if (!read_option(call, argc, argv, &at, err)) {
				return false;
			}
		} else if (call->command) {
			words_add(&call->operands, &call->arena, word);
		} else if (text_equal(word, "help")) {
			*ARENA_PUSH(&call->arena, call->options, call->option_count) =
				(struct parsed_option){&help, ""};
		} else {
			call->command = command_find(word, &call->arena, err);
			if (!call->command) {
				return false;
			}
		}
	}
	return true;
}

static bool is_named(const struct parsed_option *given, const char *name)
{
	const char *rest = text_after(given->spec->name, name);

	return rest && (!*rest || *rest == '|');
}

const char *option_value(const struct invocation *call, const char *name)
{
	for (size_t i = call->option_count; i-- > 0;) {
		if (is_named(&call->options[i], name)) {
			return call->options[i].value;
		}
	}
	return NULL;
}

struct words option_values(struct invocation *call, const char *name)
{
	struct words values = {0};

	for (size_t i = 0; i < call->option_count; i++) {
		if (is_named(&call->options[i], name)) {
			words_add(&values, &call->arena, call->options[i].value);
		}
	}
	return values;
}

enum exit_code usage_error(const struct invocation *call, const char *format, ...)
{
	SCOPED(buf_fini) struct buf message = {0};
	va_list args;

	va_start(args, format);
	buf_vprintf(&message, format, args);
	va_end(args);
	output_error("%s", buf_text(&message));
	output_line(stderr, TONE_MUTED, "'berth %s%s--help' shows how to use it.",
		    call->command ? call->command->name : "", call->command ? " " : "");
	return EXIT_USAGE;
}

bool name_exists(struct invocation *call, const char *noun, const char *name, struct words names)
{
	if (!name || words_contain(names, name)) {
		return true;
	}
	const char *meant = words_nearest(names, name);

	if (meant) {
		output_error("there is no %s '%s' here; did you mean '%s'?", noun, name, meant);
	} else {
		output_error("there is no %s '%s' here; there %s %s", noun, name,
			     names.count > 1 ? "are" : "is",
			     names.count ? words_phrase(&call->arena, names, "and")
					 : "none at all");
	}
	return false;
}
