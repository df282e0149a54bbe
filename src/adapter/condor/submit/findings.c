/* Findings on a submit file's lines, and the edits that fix them. */
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <string.h>

enum { MAX_SETTINGS = 20000 };

struct finding *submit_report(struct submit *submit, enum rule rule, const struct statement *at,
			      const char *format, ...)
{
	struct check_result *result = &submit->report->result;
	size_t line = at ? at->line : 0;
	bool dropped = result->finding_count >= MAX_FINDINGS && at;
	va_list args;

	va_start(args, format);
	const char *message = arena_vprintf(submit->arena, format, args);
	va_end(args);
	for (size_t i = 0; i < result->finding_count && !dropped; i++) {
		const struct finding *old = &result->findings[i];

		dropped = finding_is(old, rule) && old->line == line &&
			  (line || text_equal(old->message, message));
	}
	if (dropped) {
		submit->work += result->finding_count;
		return arena_alloc(submit->arena, sizeof(struct finding));
	}
	struct finding *finding =
		report_add(submit->report, rule, at && at->key ? submit_field(at->key) : FIELD_NONE,
			   "%s", message);

	finding->line = line;
	return finding;
}

void submit_report_unknown(struct submit *submit, const struct statement *at, const char *format,
			   ...)
{
	va_list args;

	va_start(args, format);
	submit_report(submit, RULE_UNREADABLE, at, "berth cannot tell %s.",
		      arena_vprintf(submit->arena, format, args));
	va_end(args);
	report_raise(submit->report, VERDICT_UNKNOWN);
}

bool submit_over_work_limit(struct submit *submit)
{
	if (submit->work <= MAX_WORK && submit->setting_count < MAX_SETTINGS) {
		return false;
	}
	submit->is_incomplete = true;
	if (submit->report->result.verdict < VERDICT_REFUSED) {
		submit_report_unknown(submit, NULL,
				      "what the rest of the file asks: it has too many lines, "
				      "macros or different jobs");
	}
	return true;
}

const char *submit_key_name(const struct statement *setting, struct arena *arena)
{
	const char *attribute = text_after(setting->key, "MY.");

	return attribute ? arena_printf(arena, "+%s", attribute) : setting->key;
}

const char *submit_line_end(const struct check_input *input)
{
	return strstr(input->text, "\r\n") ? "\r\n" : "\n";
}

void submit_fix(struct submit *submit, struct finding *finding, const struct statement *at,
		const char *text)
{
	const char *line = NULL;

	if (text) {
		line = arena_printf(submit->arena, "%s%s", text, submit_line_end(submit->input));
		report_advise(submit->report, finding, "Write %s.", text);
	} else {
		report_advise(submit->report, finding, "Remove %s.",
			      submit_key_name(at, submit->arena));
	}
	if (at->end > at->start) {
		edits_add(&finding->edits, submit->arena,
			  (struct edit){at->start, at->end - at->start, line});
	}
}

void submit_fix_before(struct submit *submit, struct finding *finding, const struct statement *at,
		       const char *text)
{
	if (at->end > at->start) {
		edits_add(&finding->edits, submit->arena,
			  (struct edit){at->start, 0,
					arena_printf(submit->arena, "%s%s", text,
						     submit_line_end(submit->input))});
	}
}

void submit_fix_value(struct submit *submit, struct finding *finding, const struct statement *at,
		      const char *value)
{
	submit_fix(
		submit, finding, at,
		arena_printf(submit->arena, "%s = %s", submit_key_name(at, submit->arena), value));
	if (strstr(at->value, "$(")) { /* the fault may be in a macro, and differ from job to job */
		finding->edits = (struct edits){0};
	}
}

void submit_fix_part(struct submit *submit, struct finding *finding, const struct statement *at,
		     const char *old, const char *new)
{
	const char *text = submit->input->text;
	const char *found = memmem(text + at->start, at->end - at->start, old, strlen(old));

	report_advise(submit->report, finding, "Write %s instead of %s.", new, old);
	if (found) {
		edits_add(&finding->edits, submit->arena,
			  (struct edit){(size_t)(found - text), strlen(old), new});
	}
}

void submit_fix_comment(struct submit *submit, struct finding *finding, const struct statement *at)
{
	int length = (int)strcspn(at->value, "#");

	submit_fix(submit, finding, at,
		   text_trim(arena_printf(submit->arena, "%s%s%s = %.*s", at->value + length,
					  submit_line_end(submit->input),
					  submit_key_name(at, submit->arena), length, at->value)));
	finding->fix = "Put the comment on a line of its own.";
	finding->edits_are_exact = true;
}
