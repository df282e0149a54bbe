/* The arguments of qsub, and what a script's commands start with. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/script.h"
#include "adapter/typed_command.h"
#include "base/text.h"
#include "check/body/body.h"

#include <string.h>

struct qsub_arguments {
	enum pbs_dialect dialect;
	struct words lines; /* each option, as a directive */
};

static struct restated restate(const struct typed_command *command, const char *text,
			       char *const *environment, struct arena *arena)
{
	const struct qsub_arguments *arguments = command->options;

	(void)environment;
	for (size_t i = 0; i < arguments->lines.count; i++) {
		const char *line = arguments->lines.items[i];
		struct qsub_script given = qsub_parse(arguments->dialect, NULL, line, arena);
		struct qsub_script script = qsub_parse(arguments->dialect, NULL, text, arena);
		struct qsub_changes changes = {0};
		struct edits edits = {0};
		size_t length = strlen(text);

		for (size_t k = 0; k < given.setting_count; k++) {
			const struct qsub_setting *setting = &given.settings[k];

			*ARENA_PUSH(arena, changes.items, changes.count) = (struct qsub_change){
				setting->letter, setting->name, .value = setting->value};
		}
		if (changes.count) {
			edits = qsub_edits(&script, changes);
		} else { /* it is faulty, and the check will say how */
			edits_add(&edits, arena,
				  edit_add_lines(text, script.header_end, line, arena));
		}
		text = edits_apply(edits, text, &length, arena);
	}
	return (struct restated){.script = text};
}

/* Reads the options in ARGV[*AT], and moves past a value that is a word of its own. */
static void read_options(struct qsub_arguments *arguments, struct words argv, size_t *at,
			 struct typed_command *command, struct arena *arena)
{
	for (const char *letter = argv.items[*at] + 1; *letter; letter++) {
		const char *value = NULL;

		if (*letter == 'I') {
			command->interactive = argv;
			continue;
		}
		if (qsub_takes_value(arguments->dialect, *letter)) {
			value = letter[1] || *at + 1 == argv.count ? letter + 1 : argv.items[++*at];
		}
		if (text_has_control(value, "\t") || *letter == 'C') {
			command->doubt = arena_printf(arena, "its -%c cannot be read", *letter);
		}
		words_printf(&arguments->lines, arena, PBS_MARK " %s\n",
			     qsub_format_setting(*letter, NULL, value, arena));
		if (value) {
			return;
		}
	}
}

bool pbs_read_command(enum pbs_dialect dialect, struct words argv, struct arena *arena,
		      struct typed_command *command)
{
	struct qsub_arguments *arguments = arena_alloc(arena, sizeof *arguments);

	*command = (struct typed_command){.restate = restate, .options = arguments};
	arguments->dialect = dialect;
	for (size_t at = 1; at < argv.count && !command->script; at++) {
		const char *word = argv.items[at];

		if (text_equal(word, "--")) {
			command->commands = words_quote_shell(arena, words_from(argv, at + 1));
			command->script =
				arena_printf(arena, "#!/bin/bash\n%s\n", command->commands);
		} else if (text_after(word, "--")) {
			command->doubt =
				arena_printf(arena, "it does not know the option %s", word);
		} else if (*word == '-' && word[1]) {
			read_options(arguments, argv, &at, command, arena);
		} else if (command->path) {
			command->doubt = "qsub takes one script";
		} else if (*word != '-') {
			command->path = word;
		}
	}
	if (command->interactive.count && !command->path && !command->script) {
		command->script = "#!/bin/bash\ntrue\n";
		command->commands = "";
	}
	return text_equal(basename(argv.items[0]), "qsub");
}

void pbs_describe_job(enum pbs_dialect dialect, const struct check_input *input,
		      struct report *report, struct body_job *job)
{
	struct arena *arena = report->arena;
	struct qsub_script script = qsub_parse(dialect, input->facts, input->text, arena);
	const struct request *request = job->request;
	const char *chosen =
		text_or(qsub_value(&script, 'd', NULL), qsub_value(&script, 'w', NULL));

	/* A site's own resource, as NCI's "-l wd", may also choose where the job starts. */
	if (job->submit_directory && !chosen && !qsub_find(&script, 'W', "sandbox") &&
	    !qsub_find(&script, 'W', "stagein") && !strstr(input->text, "wd")) {
		job->directory = text_variable(input->environment, "HOME");
	}
	if (job->submit_directory && !chosen) {
		native_add(&job->variables, arena, "PBS_O_WORKDIR", job->submit_directory);
	}
	job->shell =
		text_or(qsub_value(&script, 'S', NULL), text_variable(input->environment, "SHELL"));
	job->reads_profile = true;
	job->is_delayed = qsub_find(&script, 'h', NULL) || qsub_find(&script, 'a', NULL);
	job->follows_jobs = qsub_find(&script, 'W', "depend") || qsub_find(&script, 'W', "stagein");
	/* Chunks that are placed freely may all be on one node. */
	job->nodes = native_get(request->native, FREE_PLACEMENT) ? 0 : max64(request->nodes, 1);
	job->gpus_per_node =
		request->gpus.per == GPUS_PER_NODE && job->nodes ? request->gpus.count : 0;
	job->may_have_more_gpus = request->whole_nodes;
	job->launcher = "mpiexec";
	if (request->array) {
		job->index_variable = pbs_index_variable(dialect);
	}
}
