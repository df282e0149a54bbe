/* Values that sbatch refuses, or reads only a part of. */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/sbatch/script.h"

#include <string.h>

/* One fault on a line causes others, so only the first is reported. */
bool script_line_is_reported(struct script *script, struct script_line line)
{
	bool explained = line.number && (script->faulty_line == line.number ||
					 script_report_look_alike(script, line));

	script->faulty_line = line.number;
	return explained;
}

/* The login node's sbatch may be older than the controller, so a dry run decides. */
static void check_release(struct script *script, struct directive *directive)
{
	const struct facts *facts = script->input->facts;
	struct release_span span = sbatch_releases_taking(directive->option, directive->value);
	bool too_old = !slurm_since(facts, span.since);
	bool too_new = span.until && slurm_since(facts, span.until);
	int release = too_old ? span.since : span.until;

	if (!too_old && !too_new) {
		return;
	}
	script->report->result.needs_dry_run = true;
	if (!facts->settings || !facts->settings->version) {
		return;
	}
	directive->refused = true;
	script_propose(
		script,
		script_report(script, RULE_BAD_VALUE, directive,
			      "Slurm accepts %s only %s %d.%02d, and this cluster has %s.",
			      sbatch_spell(directive->option, directive->value, script->arena),
			      too_old ? "from" : "before", release / 100, release % 100,
			      facts->settings->version),
		directive, NULL);
}

void script_check_value(struct script *script, struct directive *directive)
{
	const struct sbatch_option *option = directive->option;
	const char *value = directive->value;
	const char *expected = value ? sbatch_expects(option, value, script->arena) : NULL;
	bool names = option->type == VALUE_NAME || option->type == VALUE_GRES ||
		     option->type == VALUE_GPUS || option->type == VALUE_HOSTS;

	if (value && names && directive->line.number && strpbrk(value, "\xc2\xe2") &&
	    script_report_look_alike(script, directive->line)) {
		directive->refused = true;
		return;
	}
	if (!expected) {
		check_release(script, directive);
		return;
	}
	directive->refused = true;
	/* sbatch passes over some items that it does not know, such as CPU=2. */
	if (option->type == VALUE_TRES) {
		script->report->result.needs_dry_run = true;
	}
	if (script_line_is_reported(script, directive->line)) {
		return;
	}
	struct finding *finding = script_report(
		script, RULE_BAD_VALUE, directive, "--%s takes %s, not '%s'.%s", option->name,
		expected, value,
		strchr(value, '$') ? " Variables are not expanded in a directive." : "");
	const char *meant = sbatch_respell(option, value, script->arena);

	script_propose(script, finding, directive, meant);
	finding->edits_are_exact = meant && !option->choices;
}

bool sbatch_takes_any_text(const struct sbatch_option *option)
{
	return option->type == VALUE_TEXT || option->type == VALUE_PATH;
}

/* "--time = 5", "--mem=2 G" or "--job-name=second pass". */
void script_report_split_value(struct script *script, struct directive *directive,
			       const char *whole, size_t end)
{
	const struct sbatch_option *option = directive->option;
	struct directive spread = *directive;
	const char *meant = whole + strspn(whole, "= ");
	bool equals = meant != whole;

	directive->refused = true;
	if (script_line_is_reported(script, directive->line)) {
		return;
	}
	struct finding *finding =
		script_report(script, RULE_DIRECTIVE_SYNTAX, directive,
			      equals ? "There must be no space before or after the = of --%s."
				     : "A space ends the value of --%s, and sbatch refuses the "
				       "word that follows.",
			      option->name);

	if (!sbatch_takes_any_text(option)) {
		const char *closed =
			words_join(script->arena, words_split(script->arena, meant, " "), "");
		bool joins = !strchr(meant, ' ') || strstr(meant, ", ") || strstr(meant, ": ");

		meant = joins && !sbatch_expects(option, closed, script->arena)
				? closed
				: sbatch_respell(option, meant, script->arena);
	}
	if (!meant || (!sbatch_takes_any_text(option) && strchr(meant, ' '))) {
		report_propose(script->report, finding, (struct edit){directive->end, 0, " #"},
			       "Make the rest of the line a comment.");
		return;
	}
	spread.end = end;
	if (equals) {
		spread.value_start = 0;
	}
	script_propose(script, finding, &spread, meant);
	/* The words after a path may as well be a comment that lacks its #. */
	finding->edits_are_exact =
		!option->choices && (!strchr(meant, ' ') || option == OPTION(OPT_JOB_NAME));
}

void script_report_cut_value(const struct script *script, const struct directive *directive)
{
	size_t end = directive->end + strcspn(script->text + directive->end, " \t\r\n");
	struct directive whole = *directive;

	if (!sbatch_takes_any_text(directive->option) || end == directive->end + 1) {
		return; /* only a comment with no blank before it */
	}
	struct finding *finding = script_report(
		script, RULE_MISREAD_DIRECTIVE, directive,
		"A # starts a comment even inside a word, so --%s is only '%s', and the "
		"rest of the line is ignored.",
		directive->option->name, directive->value);

	whole.end = end;
	script_propose(script, finding, &whole,
		       arena_printf(script->arena, "%s%.*s", directive->value,
				    (int)(end - directive->end), script->text + directive->end));
}
