#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"

#include <string.h>

enum { LEFT_WIDTH = 24, EXAMPLE_WIDTH = 40 };

static const char general_examples[] = "berth\topen the dashboard\n"
				       "berth --demo\ttry it with no cluster\n"
				       "berth nodes --gpu a100 --free\twhere is an A100 free now?\n"
				       "berth check train.sh\twill it run, and at what cost?\n"
				       "berth status --brief\tone line for a prompt or banner";

static void print_options(const char *heading, const struct option_spec *options)
{
	putchar('\n');
	output_line(stdout, TONE_STRONG, "%s", heading);
	for (const struct option_spec *spec = options; spec->name; spec++) {
		struct label letter =
			spec->letter ? label_printf("-%c, ", spec->letter) : label_printf("    ");

		if (spec->help) {
			output_beside(label_printf("%s--%.*s %s", letter.text,
						   (int)strcspn(spec->name, "|"), spec->name,
						   text_or(spec->value, ""))
					      .text,
				      LEFT_WIDTH, spec->help);
		}
	}
}

static void print_examples(const char *examples, struct arena *arena)
{
	struct words lines = words_split(arena, examples, "\n");

	putchar('\n');
	output_line(stdout, TONE_STRONG, "Examples:");
	for (size_t i = 0; i < lines.count; i++) {
		struct words parts = words_split(arena, lines.items[i], "\t");

		output_beside(parts.items[0], EXAMPLE_WIDTH, parts.items[1]);
	}
}

/* NULL where only a connection or a file could tell. */
static const struct adapter *guess_adapter(const struct invocation *call)
{
	return cluster_guess_adapter(&(struct cluster_options){
		.address = {.ssh = option_value(call, "ssh"),
			    .rest = option_value(call, "rest"),
			    .other_cluster = option_value(call, "cluster")},
		.offline = option_value(call, "offline") != NULL,
		.demo = option_value(call, "demo") != NULL,
		.replay = option_value(call, "replay"),
	});
}

static void fit_option(struct option_spec *spec, const struct adapter *adapter, struct arena *arena)
{
	const char *queue = spec->help ? strstr(spec->help, "queue") : NULL;
	bool is_queue = text_after(spec->name, "queue|");

	if ((is_queue && !rules_have_field(adapter->rules, FIELD_QUEUE)) ||
	    (text_equal(spec->name, "qos") && !rules_have_field(adapter->rules, FIELD_QOS))) {
		spec->help = NULL;
	} else if (is_queue) {
		spec->name = adapter->queue_word;
		spec->value = "NAME";
		if (queue) {
			spec->help = arena_printf(arena, "%.*s%s%s", (int)(queue - spec->help),
						  spec->help, adapter->queue_word,
						  queue + strlen("queue"));
		}
	}
}

const struct option_spec *help_options(struct invocation *call)
{
	const struct adapter *adapter = call->command ? guess_adapter(call) : NULL;
	const struct option_spec *all =
		command_options(call->command, adapter ? adapter->rules : NULL, &call->arena);
	struct option_spec *shown = NULL;
	size_t count = 0;

	if (!adapter || !all) {
		return all;
	}
	for (; all->name; all++) {
		*ARENA_PUSH(&call->arena, shown, count) = *all;
		fit_option(&shown[count - 1], adapter, &call->arena);
	}
	*ARENA_PUSH(&call->arena, shown, count) = (struct option_spec){0};
	return shown;
}

void help_print(struct invocation *call)
{
	const struct command *command = call->command;
	const struct option_spec *options = help_options(call);

	if (command) {
		output_line(stdout, TONE_STRONG, "Usage: berth %s [OPTION]...%s%s", command->name,
			    command->operands ? " " : "", text_or(command->operands, ""));
		output_wrapped(stdout, TONE_PLAIN, 0, command->about);
		if (options) {
			print_options("Options:", options);
		}
	} else {
		output_line(stdout, TONE_STRONG, "Usage: berth [COMMAND] [OPTION]...");
		output_wrapped(
			stdout, TONE_PLAIN, 0,
			"A dashboard for your cluster: jobs, nodes, budget and disks, and help "
			"with writing a job. With no command, it opens the dashboard.");
		putchar('\n');
		output_line(stdout, TONE_STRONG, "Commands:");
		for (size_t i = 0; commands[i]; i++) {
			output_beside(commands[i]->name, 12, commands[i]->summary);
		}
	}
	print_options("Options of every command:", common_options);
	print_examples(command ? command->examples : general_examples, &call->arena);
	putchar('\n');
	output_line(stdout, TONE_MUTED,
		    "Exit codes: 0 success, 1 a problem was found, 2 wrong usage, 3 unknown.");
}
