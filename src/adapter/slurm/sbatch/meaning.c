/* Directives that sbatch takes, but not as their author meant. */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/sbatch/script.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

static bool same_value(const struct directive *a, const struct directive *b)
{
	static int64_t (*const readers[VALUE_TYPE_COUNT])(const char *) = {
		[VALUE_TIME] = sbatch_time_s,
		[VALUE_MEMORY] = sbatch_bytes,
		[VALUE_COUNT] = sbatch_count};
	int64_t (*read)(const char *) = readers[a->option->type];

	return read && a->value && b->value ? read(a->value) == read(b->value)
					    : text_equal(a->value, b->value);
}

static void report_repeat(const struct script *script, const struct directive *earlier,
			  const struct directive *later)
{
	struct arena *arena = script->arena;
	const struct sbatch_option *option = later->option;
	const char *old = sbatch_spell(option, earlier->value, arena);
	struct finding *finding;

	if (later->origin == FROM_VARIABLE) {
		finding = script_report(script, RULE_OVERRIDDEN, earlier,
					"%s=%s in your environment overrides %s.", later->variable,
					text_or(later->value, ""), old);
		report_advise(script->report, finding, "Unset %s.", later->variable);
	} else if (option->type == VALUE_MAIL && !later->refused) {
		finding = script_report(
			script, RULE_REPEATED_OPTION, later,
			"From Slurm 25.05 only the last --%s counts, so %s on line %zu is lost.",
			option->name, old, earlier->line.number);
		/* The job is the same, and many guides write it so. */
		finding->severity = SEVERITY_NOTE;
		script_propose(script, finding, later,
			       arena_printf(arena, "%s,%s", earlier->value, later->value));
		edits_merge(&finding->edits, arena, script_change(script, earlier, NULL, NULL));
	} else {
		finding = script_report(
			script, RULE_REPEATED_OPTION, later, "%s overrides %s on line %zu.",
			sbatch_spell(option, later->value, arena), old, earlier->line.number);
		script_propose(script, finding, earlier, NULL);
		finding->edits_lose = false;
	}
}

/* Before 25.05 the kinds of mail add up (arg_set_mail_type). */
static bool adds_up(const struct script *script, const struct directive *later)
{
	const struct facts *facts = script->input->facts;

	return later->option->type == VALUE_MAIL &&
	       !(facts->settings && facts->settings->version && slurm_since(facts, 2505));
}

static void check_memory(const struct script *script, const struct directive *directive)
{
	int64_t number = amount_parse(directive->value);

	/* Larger bare numbers, such as 100 and 500, are what tutorials write for megabytes. */
	if (number > 0 &&
	    (number < 100 || (number == 128 && directive->option == OPTION(OPT_MEM)))) {
		struct finding *finding = script_report(
			script, RULE_MEMORY_UNIT, directive,
			"A number with no unit is megabytes, so --%s=%s asks for only %s MB.",
			directive->option->name, directive->value, directive->value);

		script_propose(script, finding, directive,
			       arena_printf(script->arena, "%sG", directive->value));
	}
}

static void check_time(const struct script *script, const struct directive *directive)
{
	const char *value = directive->value, *colon = strchr(value, ':'), *at = value;
	int64_t minutes = amount_scan(&at);

	if (at != colon || strchr(colon + 1, ':') || sbatch_time_s(value) == INT64_MAX) {
		return;
	}
	struct finding *finding = script_report(
		script, RULE_TIME_UNIT, directive,
		"With one colon a time is minutes and seconds, so %s is %s, not hours.", value,
		format_long_duration(sbatch_time_s(value)).text);

	/* 10:00, 30:00 and their like are as often meant for minutes. */
	if (minutes % 5 == 0 && minutes > 0 && minutes <= 90 && amount_parse(colon + 1) == 0) {
		finding->severity = SEVERITY_NOTE;
		report_advise(script->report, finding, "For hours, write %s:00.", value);
	} else {
		script_propose(script, finding, directive,
			       arena_printf(script->arena, "%s:00", value));
	}
}

/* What a shell would make of the variable NAME, or what stands for it in a log's name. */
static const char *expansion(const struct script *script, const struct directive *directive,
			     const char *name)
{
	static const char *const patterns[][2] = {
		{"SLURM_JOB_ID", "%j"},	       {"SLURM_JOBID", "%j"},
		{"SLURM_JOB_NAME", "%x"},      {"SLURM_ARRAY_JOB_ID", "%A"},
		{"SLURM_ARRAY_TASK_ID", "%a"}, {"USER", "%u"},
	};
	bool names_log =
		directive->option->type == VALUE_PATH && directive->option != OPTION(OPT_CHDIR);

	for (size_t i = 0; names_log && i < COUNT_OF(patterns); i++) {
		if (text_equal(name, patterns[i][0])) {
			return patterns[i][1];
		}
	}
	const char *value = text_variable(script->input->environment, name);

	return value && !strpbrk(value, "\n\r$") ? value : NULL;
}

/* The value as a shell would have it, or NULL if that is unknown. */
static const char *expand(const struct script *script, const struct directive *directive,
			  bool from_home)
{
	const char *at = directive->value, *piece = "";
	struct buf out = {0};

	if (from_home) {
		piece = at[1] == '/' || !at[1] ? expansion(script, directive, "HOME") : NULL;
		buf_add(&out, text_or(piece, ""));
		at++;
	}
	while (*at && piece) {
		if (*at != '$') {
			buf_add_char(&out, *at++);
			continue;
		}
		bool braced = *++at == '{';

		at += braced;

		size_t length = strspn(at, ASCII_ALNUM "_");

		piece = braced && at[length] != '}'
				? NULL
				: expansion(script, directive,
					    arena_strndup(script->arena, at, length));
		buf_add(&out, text_or(piece, ""));
		at += length + (piece && braced);
	}
	const char *expanded = buf_finish(&out, script->arena);

	return piece ? expanded : NULL;
}

static bool check_expansion(const struct script *script, const struct directive *directive)
{
	const char *value = directive->value, *dollar = strchr(value, '$');
	bool from_home = directive->option->type == VALUE_PATH && value[0] == '~';

	if (!from_home && !(dollar && (isalnum((unsigned char)dollar[1]) ||
				       (dollar[1] && strchr("_{(", dollar[1]))))) {
		return false;
	}
	struct finding *finding = script_report(
		script, RULE_UNEXPANDED, directive,
		from_home ? "No shell reads a directive, so the ~ in '%s' is a directory named ~, "
			    "not your home."
			  : "No shell reads a directive, so '%s' is used as written, including the "
			    "$.",
		value);
	const char *expanded = expand(script, directive, from_home);

	if (expanded && *expanded) {
		script_propose(script, finding, directive, expanded);
	} else if (text_after(value, "~/") && value[2] && !dollar) {
		script_propose(script, finding, directive, value + 2);
	} else {
		finding->fix =
			"Write the value itself, or give the option on sbatch's command line.";
	}
	return true;
}

static const char *with_names(const struct script *script, const char *path)
{
	const struct directive *job_name = script_find(script, 0, OPTION(OPT_JOB_NAME));
	const struct user *user = script->input->facts->user;
	const char *const names[][2] = {
		{"%u", user && user->name ? user->name : "%u"},
		{"%x", job_name && job_name->value ? job_name->value : "%x"}};

	return replace_each(path, names, COUNT_OF(names), script->arena);
}

static void check_directory(const struct script *script, const struct directive *directive)
{
	const struct directive *chdir = script_find(script, directive->part, OPTION(OPT_CHDIR));
	const char *value = directive->value, *slash = strrchr(value, '/');
	struct finding *finding;

	if (directive == chdir) {
		finding =
			script_report(script, RULE_MISSING_DIRECTORY, directive,
				      "There is no directory '%s' for the job to start in.", value);
		script_propose(script, finding, directive, NULL);
		report_unless_directory(script->report, value);
		script->report->start_directory = value;
		return;
	}
	/* From 23.02, Slurm makes the directories of a log. */
	if (!slash || slash == value || slurm_since(script->input->facts, 2302)) {
		return;
	}
	const char *path =
		with_names(script, arena_strndup(script->arena, value, (size_t)(slash - value)));

	if (chdir && path[0] != '/') {
		path = arena_printf(script->arena, "%s/%s", chdir->value, path);
	}
	finding = script_report(
		script, RULE_MISSING_DIRECTORY, directive,
		"There is no directory '%s' for the log. Slurm opens the log before the script "
		"runs, so the job would fail immediately and leave no output.",
		path);
	script_propose(script, finding, directive, slash[1] ? slash + 1 : NULL);
	finding->change = finding->fix;
	report_advise(script->report, finding, "Make the directory before you submit, or %s '%s'.",
		      slash[1] ? "write the log to" : "name a file in",
		      slash[1] ? slash + 1 : path);
	report_unless_directory(script->report, path);
}

static void check_value(const struct script *script, const struct directive *directive)
{
	const struct sbatch_option *option = directive->option;

	if (!directive->value || directive->origin == FROM_VARIABLE ||
	    check_expansion(script, directive)) {
		return;
	}
	if (option->field == FIELD_MEMORY) {
		check_memory(script, directive);
	} else if (option == OPTION(OPT_TIME)) {
		check_time(script, directive);
	} else if (directive->value[0] == '=' && directive->value[1]) {
		script_propose(
			script,
			script_report(script, RULE_MISREAD_DIRECTIVE, directive,
				      "A one-letter option takes no =, so the value is '%s'.",
				      directive->value),
			directive, directive->value + 1);
	} else if (option == OPTION(OPT_OUTPUT) || option == OPTION(OPT_ERROR) ||
		   option == OPTION(OPT_CHDIR)) {
		check_directory(script, directive);
	}
}

static bool overrides_script(const struct script *script, const struct directive *variable)
{
	for (const struct directive *other = script->directives; other < variable; other++) {
		if (other->option == variable->option && other->line.number && !other->refused &&
		    !same_value(other, variable)) {
			return true;
		}
	}
	return false;
}

static bool names_this_cluster(const struct script *script, const struct directive *directive)
{
	const struct settings *settings = script->input->facts->settings;

	return directive->option == OPTION(OPT_CLUSTERS) && settings &&
	       text_equal(directive->value, settings->cluster);
}

static void check_effect(const struct script *script, const struct directive *directive)
{
	const struct sbatch_option *option = directive->option;
	const struct user *user = script->input->facts->user;
	struct finding *finding;

	if (option->flags & OPTION_FOR_ADMINS && user && user->uid != 0) {
		script_propose(script,
			       script_report(script, RULE_BAD_VALUE, directive,
					     "Only an administrator may give --%s.", option->name),
			       directive, NULL);
		return;
	}
	script_check_unmodelled(script, directive);
	if (option == OPTION(OPT_TEST_ONLY)) {
		finding = script_report(script, RULE_NO_JOB, directive,
					"With --test-only, sbatch submits nothing.");
		script_propose(script, finding, directive, NULL);
		finding->edits_lose = false;
	} else if (directive->origin == FROM_VARIABLE && !overrides_script(script, directive) &&
		   !names_this_cluster(script, directive)) {
		script_report(script, RULE_OVERRIDDEN, directive, "%s in your environment sets %s.",
			      directive->variable,
			      sbatch_spell(option, directive->value, script->arena))
			->severity = SEVERITY_NOTE;
	} else if (directive->origin == FROM_DEFAULTS_FILE) {
		script_report(script, RULE_OVERRIDDEN, directive, DEFAULTS_FILE " sets %s.",
			      sbatch_spell(option, directive->value, script->arena))
			->severity = SEVERITY_NOTE;
	}
}

void script_check_meaning(const struct script *script)
{
	for (size_t i = 0; i < script->count; i++) {
		const struct directive *directive = &script->directives[i];
		const struct directive *last =
			script_find(script, directive->part, directive->option);

		if (directive->refused) {
			continue;
		}
		if (directive == last) {
			check_effect(script, directive);
			check_value(script, directive);
		} else if (directive->line.number && !same_value(directive, last) &&
			   !adds_up(script, last)) {
			report_repeat(script, directive, last);
		}
	}
	script_check_conflicts(script);
}
