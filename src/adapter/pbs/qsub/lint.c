/* What is wrong with a PBS script apart from the values of its options. */
#include "adapter/pbs/qsub/script.h"

#include <string.h>

/* A look-alike character on a line that has a finding is the cause of that finding. */
static void report_look_alikes(const struct lint *lint, struct script_line line)
{
	const struct check_result *result = &lint->report->result;
	struct finding found = lint_look_alikes(lint, line);

	for (size_t i = 0; found.message && i < result->finding_count; i++) {
		struct finding *finding = &result->findings[i];

		if (finding->line == line.number) {
			finding->rule = rule_name(RULE_LOOK_ALIKE);
			finding->message = arena_printf(lint->report->arena, "%s %s",
							finding->message, found.message);
			finding->fix = found.fix;
			finding->edits = found.edits;
		}
	}
}

/* OpenPBS and Torque each set only their own variable for the array index. */
static void check_index_variable(struct qsub_script *script)
{
	const char *own = pbs_index_variable(script->dialect);
	const char *other =
		pbs_index_variable(script->dialect == DIALECT_PRO ? DIALECT_TORQUE : DIALECT_PRO);
	const char *body = script->text + script->body_start, *first = strstr(body, other);

	if (!first || strstr(body, own)) {
		return;
	}
	struct finding *finding =
		report_line(script->report, RULE_UNEXPANDED,
			    line_number_at(script->text, (size_t)(first - script->text)),
			    "%s does not set %s.", pbs_title(script->dialect), other);

	finding->brief = "never set";
	report_advise(script->report, finding, "Use %s.", own);
	for (const char *at = first; at; at = strstr(at + 1, other)) {
		edits_add(&finding->edits, script->arena,
			  (struct edit){(size_t)(at - script->text), strlen(other), own});
	}
}

void qsub_check_layout(struct qsub_script *script)
{
	const struct check_input *input = script->input;
	const struct lint_dialect dialect = {
		.program = "qsub",
		.keyword = "PBS",
		.allows_indent = true,
		.with_byte_order_mark = VERDICT_UNKNOWN,
		.with_crlf = VERDICT_REFUSED,
		.with_lone_cr = VERDICT_REFUSED,
		.foreign_marks = {"#SBATCH"},
		.foreign_fix =
			arena_printf(script->arena, "Rewrite it with 'berth convert FILE --to %s'.",
				     script->dialect == DIALECT_PRO ? "pbs" : "torque"),
	};
	const struct lint lint = {&dialect,	script->report,	    input->facts,
				  input->path,	script->text,	    input->length,
				  script->mark, script->header_end, script->command_line};

	for (size_t i = 0; i < script->directive_count; i++) {
		report_look_alikes(&lint, script->directives[i].line);
	}
	lint_script(&lint);
	check_index_variable(script);
}
