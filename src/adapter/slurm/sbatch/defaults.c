/* ~/.slurm/defaults, as cli_filter/user_defaults reads it: "[command:][cluster:]option = value". */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/sbatch/script.h"
#include "base/text.h"

#include <string.h>

enum { MAX_BYTES = 16 << 10 };

static bool is_enabled(const struct facts *facts)
{
	return slurm_setting_has(facts, "CliFilterPlugins", "user_defaults") ||
	       slurm_setting_has(facts, "CliFilterPlugins", "cli_filter/user_defaults");
}

/* The option that KEY names for sbatch on this cluster, or NULL. It may not be abbreviated. */
static const struct sbatch_option *option_for(const struct script *script, const char *key)
{
	const struct facts *facts = script->input->facts;
	struct words tokens = words_split(script->arena, key, ":");
	const char *command = "*", *cluster = "*", *name = "";
	const char **slots[] = {&name, &cluster, &command};
	size_t count = tokens.count < COUNT_OF(slots) ? tokens.count : COUNT_OF(slots);

	for (size_t i = 0; i < count; i++) {
		*slots[count - 1 - i] = text_trim(arena_strdup(script->arena, tokens.items[i]));
	}
	const struct sbatch_option *option = sbatch_option_exactly(name);

	return option && slurm_since(facts, option->since) &&
			       (text_equal(command, "*") || text_equal_nocase(command, "sbatch")) &&
			       (cluster[0] == '*' || text_equal(cluster, facts->settings->cluster))
		       ? option
		       : NULL;
}

static void read_line(struct script *script, char *line)
{
	char *key = text_trim(strsep(&line, "="));
	const struct sbatch_option *option = line && *key != '#' ? option_for(script, key) : NULL;

	if (!option) {
		return;
	}
	const char *value = option->type == VALUE_NONE ? NULL : text_trim(line);

	/* For some options sbatch complains of a wrong value and goes on; for others it stops. */
	if (value && sbatch_expects(option, value, script->arena)) {
		script->report->result.needs_dry_run = true;
		report_add(script->report, RULE_IGNORED_DIRECTIVE, option->field,
			   DEFAULTS_FILE " gives %s the value '%s', which sbatch does not accept.",
			   option->name, value)
			->fix = "Correct that line.";
		return;
	}
	script_add(script, (struct directive){option, value, .origin = FROM_DEFAULTS_FILE});
}

void script_read_defaults(struct script *script)
{
	const struct check_input *input = script->input;

	/* With no environment, the text alone is asked about. */
	if (!input->environment || !is_enabled(input->facts)) {
		return;
	}
	/* The plugin goes by the password database. */
	const char *home =
		text_or(input->facts->user->home, text_variable(input->environment, "HOME"));
	const struct files *files = home && input->files_are_sure ? input->files : NULL;
	const char *path =
		arena_printf(script->arena, "%s%s", text_or(home, ""), &DEFAULTS_FILE[1]);
	enum path_kind kind = files ? files->kind(path) : PATH_UNKNOWN;
	const char *text = kind == PATH_FILE ? files->read(path, MAX_BYTES, script->arena) : NULL;

	/* A dry run shows neither the time, the account nor the QOS that the file may give. */
	if (kind == PATH_UNKNOWN || (kind == PATH_FILE && !text)) {
		report_unreadable(script->report, DEFAULTS_FILE);
		script->report->result.needs_dry_run = true;
		script->report->price_unknown = true;
	}
	for (char *rest = arena_strdup(script->arena, text); rest;) {
		read_line(script, strsep(&rest, "\n"));
	}
}
