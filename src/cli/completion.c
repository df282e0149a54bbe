/* All but a few names come from the table of commands, so a new command needs nothing here. */
#include "cli/cli.h"

#include "base/embedded.h"
#include "base/text.h"
#include "cli/json.h"
#include "compose/templates.h"
#include "jobs/list.h"
#include "site/catalog.h"
#include "site/config.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct completer {
	struct invocation call; /* as far as it has been typed */
	const char *paths;	/* "files", "directories" or NULL */
	struct buf lines;
	theme_lister *themes;
};

/* A name from someone's file could hold anything, and bash would insert it unquoted. */
static void offer_word(struct completer *completer, const char *word, const char *description)
{
	for (const char *at = word; *at; at++) {
		if (!isalnum((unsigned char)*at) && !strchr("-_.+", *at)) {
			return;
		}
	}
	buf_printf(&completer->lines, "%s%s%s\n", word, description ? "\t" : "",
		   text_or(description, ""));
}

static void offer_words(struct completer *completer, struct words words)
{
	for (size_t i = 0; i < words.count; i++) {
		offer_word(completer, words.items[i], NULL);
	}
}

static void offer_commands(struct completer *completer)
{
	for (size_t i = 0; commands[i]; i++) {
		offer_word(completer, commands[i]->name, commands[i]->summary);
		if (commands[i]->alias) {
			offer_word(completer, commands[i]->alias, commands[i]->summary);
		}
	}
}

static void offer_options(struct completer *completer, const struct option_spec *options)
{
	for (const struct option_spec *spec = options; spec && spec->name; spec++) {
		if (spec->help) {
			offer_word(completer,
				   label_printf("--%.*s", (int)strcspn(spec->name, "|"), spec->name)
					   .text,
				   spec->help);
		}
	}
}

static void offer_sites(struct completer *completer)
{
	struct catalog catalog = catalog_open(&completer->call.arena, false);

	offer_words(completer, catalog_names(&catalog));
}

static void offer_templates(struct completer *completer)
{
	SCOPED(templates_fini) struct templates templates = {0};

	templates_load(&templates);
	for (size_t i = 0; i < templates.count; i++) {
		offer_word(completer, templates.items[i].name, NULL);
	}
}

static void offer_clusters(struct completer *completer)
{
	struct config config;
	struct error err;

	if (config_load(&config, &completer->call.arena, &err)) {
		for (size_t i = 0; i < config.cluster_count; i++) {
			offer_word(completer, config.clusters[i].name, NULL);
		}
	}
}

/* USAGE is one word of the help, as "FILE...", "[DIR]" or "size|files". */
static void offer_by_usage(struct completer *completer, const char *usage)
{
	struct words choices = words_split(&completer->call.arena, usage, "[]|.");

	for (size_t i = 0; i < choices.count; i++) {
		const char *choice = choices.items[i];

		if (islower((unsigned char)choice[0])) {
			offer_word(completer, choice, NULL);
		} else if (text_equal(choice, "FILE") || text_equal(choice, "IMAGE")) {
			completer->paths = "files";
		} else if (text_after(choice, "DIR")) {
			completer->paths = "directories";
		}
	}
}

static void offer_values(struct completer *completer, const struct option_spec *spec)
{
	const char *name = words_split(&completer->call.arena, spec->name, "|").items[0];

	offer_by_usage(completer, spec->value);
	if (text_equal(name, "site")) {
		offer_sites(completer);
	} else if (text_equal(name, "theme")) {
		offer_words(completer, completer->themes(&completer->call.arena));
		completer->paths = "files";
	} else if (text_equal(name, "template")) {
		offer_templates(completer);
	} else if (text_equal(name, "cluster")) {
		offer_clusters(completer);
	} else if (text_equal(name, "sort") && completer->call.command == &jobs_command) {
		offer_words(completer, (struct words){(const char **)job_order_names, ORDER_COUNT});
	}
}

/* INDEX counts from 0. */
static void offer_operand(struct completer *completer, size_t index)
{
	const struct command *command = completer->call.command;
	struct words usage = words_split(&completer->call.arena, command->operands, " ");
	const char *fitting = NULL;

	if (index >= command->max_operands) {
		return;
	}
	if (command == &sites_command) {
		offer_sites(completer);
	}
	for (size_t i = 0, passed = 0; i < usage.count && passed <= index; i++) {
		if (!strstr(usage.items[i], "--")) {
			fitting = usage.items[i];
			passed++;
		}
	}
	offer_by_usage(completer, fitting);
}

/* The real parser reads the line, with a marker for the last word, to see what that word is. */
static void complete(struct completer *completer, int argc, char **argv)
{
	static char marker[] = "?";
	struct invocation *call = &completer->call;
	const char *typed = argv[argc - 1];
	bool is_joined = text_after(typed, "--") && strchr(typed, '=');
	char **line = arena_copy(&call->arena, argv, (size_t)argc * sizeof *argv);
	struct error err;

	line[argc - 1] = is_joined ? argv[argc - 1] : marker;

	bool parsed = arguments_parse(call, argc, line, &err);
	const struct parsed_option *last =
		call->option_count ? &call->options[call->option_count - 1] : NULL;

	if (call->rest.count) {
		completer->paths = "files";
	} else if (parsed && last && (is_joined || last->value == marker)) {
		offer_values(completer, last->spec);
	} else if (typed[0] == '-') {
		offer_options(completer, help_options(call));
		offer_options(completer, common_options);
	} else if (!call->command) {
		offer_commands(completer);
	} else if (parsed) {
		offer_operand(completer, call->operands.count - 1);
	}
}

int completion_main(int argc, char **argv, theme_lister *themes)
{
	struct completer completer = {.themes = themes};

	if (argc > 1) {
		complete(&completer, argc, argv);
	}
	printf("%s\n%s", text_or(completer.paths, "words"), buf_text(&completer.lines));
	buf_fini(&completer.lines);
	arena_fini(&completer.call.arena);
	return EXIT_OK;
}

static enum exit_code run(struct invocation *call)
{
	const char *shell = call->operands.items[0];
	const struct embedded_file *script =
		embedded_find(arena_printf(&call->arena, "data/install/completion.%s", shell));

	if (!script) {
		return usage_error(call, "there is no completion for '%s'; give bash, zsh or fish",
				   shell);
	}
	if (call->json) {
		json_print(call, "script", text_json(script->text));
	} else {
		fputs(script->text, stdout);
	}
	return EXIT_OK;
}

const struct command completion_command = {
	.name = "completion",
	.operands = "bash|zsh|fish",
	.summary = "set up Tab completion in your shell",
	.about = "Prints a script that lets Tab complete commands, options, files, sites, themes "
		 "and templates. It never asks the scheduler.",
	.examples = "berth completion fish | source\tfor config.fish\n"
		    "eval \"$(berth completion bash)\"\tfor ~/.bashrc\n"
		    "eval \"$(berth completion zsh)\"\tfor ~/.zshrc",
	.min_operands = 1,
	.max_operands = 1,
	.ignores_profile = true,
	.run = run,
};
