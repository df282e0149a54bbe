/* The fields that add to both the request and the commands. A fault goes into the composition. */
#include "compose/body.h"

#include "adapter/sbatch_options.h"
#include "advice/parts.h"
#include "base/text.h"

#include <inttypes.h>

static const char *shown_text(const struct draft *draft, enum field field, struct arena *arena)
{
	return draft_shows(draft, field) ? draft_trimmed(draft, field, arena) : "";
}

/* The scheduler names the log, and knows nothing of the columns. */
static void check_log_name(struct composition *out)
{
	struct placeholder_values values = {.columns = out->sweep.columns};
	const char *log = text_or(out->asked.output, "");

	for (size_t at = 0; log[at]; at++) {
		if (placeholder_column(log, at, &values, &(size_t){0}) &&
		    !text_after(log + at, PLACEHOLDER_TASK)) {
			composition_set_fault(out, FIELD_OUTPUT,
					      "it cannot use a column; write " PLACEHOLDER_TASK);
		}
	}
}

void recipe_read_csv(const struct checker *checker, const struct draft *draft,
		     struct composition *out)
{
	const char *path = shown_text(draft, FIELD_CSV, checker->arena);
	struct error err;

	if (!*path) {
		if (draft_shows(draft, FIELD_CSV) && !draft_lacks_command(draft)) {
			composition_set_fault(out, FIELD_CSV, "name the file that has the rows");
		}
		return;
	}
	if (text_has_control(path, "")) {
		composition_set_fault(out, FIELD_CSV, "it cannot contain control characters");
		return;
	}
	if (!sweep_read(checker, path, &out->sweep, &err)) {
		out->sweep = (struct sweep){0};
		composition_set_fault(out, FIELD_CSV, err.text);
		return;
	}
	out->asked.array = sweep_array(&out->sweep, out->asked.array, checker->arena, &err);
	if (!out->asked.array) {
		composition_set_fault(out, FIELD_ARRAY, err.text);
	}
	check_log_name(out);
}

void recipe_read_options(const struct checker *checker, const struct draft *draft,
			 struct composition *out)
{
	enum options_target target = draft->script.length ? FOR_EDITED_SCRIPT : FOR_NEW_SCRIPT;
	const char *text = shown_text(draft, FIELD_OPTIONS, checker->arena);
	struct request request = out->asked;
	struct error err;

	request.body = NULL;
	text = replace_one(text, PLACEHOLDER_TASK, "%a", checker->arena); /* as in --error */
	if (!sbatch_options_apply(checker->adapter, &checker->facts, text,
				  draft->interactive ? FOR_INTERACTIVE_JOB : target, &request,
				  checker->arena, &err)) {
		composition_set_fault(out, FIELD_OPTIONS, err.text);
		return;
	}
	out->option_commands = request.body;
	request.body = out->asked.body;
	out->asked = request;
}

void recipe_add_parts(const struct checker *checker, const struct draft *draft,
		      struct composition *out)
{
	const char *text = shown_text(draft, FIELD_PARTS, checker->arena);
	int64_t parts = amount_parse(text);
	struct error err;
	bool ok;

	if (!*text || parts == 1) {
		return;
	}
	if (draft->script.length) {
		const char *script = parts_add_to_script(checker, parts, out->script, &err);

		ok = script != NULL;
		out->script = text_or(script, out->script);
	} else {
		ok = parts_add(checker, parts, &out->request, &err);
	}
	if (!ok) {
		composition_set_fault(out, FIELD_PARTS, err.text);
		return;
	}
	report_add(&out->remarks, RULE_PICKED, FIELD_PARTS,
		   "It runs up to %" PRId64 " times, and each is charged. The program must save a "
		   "checkpoint, regularly or on SIGUSR1, and resume from it.",
		   parts)
		->brief = "in parts";
}
