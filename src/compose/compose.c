#include "compose/compose.h"

#include "adapter/sbatch_options.h"
#include "advice/parts.h"
#include "advice/pick.h"
#include "advice/review.h"
#include "base/text.h"
#include "compose/body.h"
#include "compose/placeholders.h"

#include <inttypes.h>
#include <string.h>

void composition_set_fault(struct composition *out, enum field field, const char *why)
{
	out->faults[field] = arena_strdup(out->remarks.arena, why);
	if (field_spec(field) < field_spec(out->first_fault)) {
		out->first_fault = field;
	}
}

/* A script that asks for a total keeps that form. */
static void spread_gpus(const struct checker *checker, const struct request *original,
			struct composition *out)
{
	struct request *asked = &out->asked;
	int64_t count = asked->gpus.count, nodes = request_fixed_nodes(asked);
	struct error err;

	if (original->gpus.per == GPUS_PER_JOB) {
		return;
	}
	if (!gpu_total_spread(checker, asked, &err)) {
		composition_set_fault(out, FIELD_GPUS, err.text);
		asked->gpus = (struct gpu_request){0};
	}
	out->gpu_nodes = asked->gpus.count ? count / asked->gpus.count : 1;
	out->adds_nodes = nodes == 1 && asked->nodes > 1;
}

/* Taken literally, out_{task}.txt would be one log that every task overwrites. */
static void fill_log_name(const struct checker *checker, struct composition *out)
{
	struct request *asked = &out->asked;
	struct placeholder_values values = {
		.task = checker->adapter->task_pattern,
		.cpus = arena_printf(checker->arena, "%" PRId64, max64(asked->cpus_per_task, 1)),
		.index_variable = asked->array ? checker->adapter->task_variable : NULL,
	};

	if (!asked->array && strstr(asked->output, PLACEHOLDER_TASK)) {
		composition_set_fault(out, FIELD_OUTPUT,
				      PLACEHOLDER_TASK " needs an array, such as 1-10");
	}
	asked->output = placeholders_expand_path(asked->output, &values, checker->arena);
}

static void read_fields(const struct checker *checker, const struct draft *draft,
			const struct request *original, struct composition *out)
{
	struct error err;

	out->asked = *original;
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		enum field field = spec->field;
		const char *text = draft_trimmed(draft, field, checker->arena);

		/* What was not touched stays exactly as the script had it. */
		if (draft_shows(draft, field) && draft_is_directive(draft, field) &&
		    !text_equal(text, field_format(field, original, checker->arena)) &&
		    !field_parse(field, text, &out->asked, &err)) {
			composition_set_fault(out, field, err.text);
		}
	}
	if (out->asked.gpus.type && !out->asked.gpus.count) {
		out->asked.gpus.type = NULL;
	}
	recipe_read_csv(checker, draft, out);
	recipe_read_options(checker, draft, out);
	if (out->asked.output && !text_equal(out->asked.output, original->output)) {
		fill_log_name(checker, out);
	}
	spread_gpus(checker, original, out);
}

/* HTCondor's rules write no natives. */
static const char *with_natives(const struct checker *checker, const struct request *request,
				const char *script)
{
	const struct convert_ops *convert_ops = adapter_by_commands(checker->adapter)->convert_ops;
	struct converted_job job = {checker->arena, script, .request = *request};

	return convert_ops->finish && request->native.count ? convert_ops->finish(&job, script)
							    : script;
}

/* Leaves out each field that cannot be written, so that the rest is still shown and checked. */
static const char *write_script(const struct checker *checker, const struct draft *draft,
				struct request *request, struct composition *out)
{
	const char *original = draft->script.length ? draft->script.data : NULL;

	for (int tries = 0; tries < FIELD_COUNT; tries++) {
		enum field field = FIELD_NONE;
		struct error err, ignored;
		const char *script = advice_write(checker, request, original, &field, &err);

		if (script) {
			return original ? script : with_natives(checker, request, script);
		}
		if (field == FIELD_GPUS && request->gpus.type) {
			field = FIELD_GPU_TYPE;
		} else if (!field_spec(field)->key) {
			field = FIELD_COMMAND;
		}
		composition_set_fault(out, field, err.text);
		field_parse(field, "", request, &ignored);
		if (field == FIELD_COMMAND && !original) {
			request->body = "";
		}
	}
	return text_or(original, "");
}

/* HTCondor starts a shell of its own, and takes no commands for it. */
static void write_interactive(const struct checker *checker, const struct draft *draft,
			      struct composition *out)
{
	static const enum field in_body[] = {FIELD_COMMAND, FIELD_MODULES, FIELD_CONDA,
					     FIELD_CACHES};
	struct request bare = out->request;

	bare.body = NULL;
	out->command = advice_interactive(checker, &out->request);
	out->option_prefix = text_or(checker->adapter->rules->interactive_option, "--");
	if (!text_or(out->request.body, NULL) ||
	    advice_interactive(checker, &bare).count != out->command.count) {
		return;
	}
	for (size_t i = 0; i < COUNT_OF(in_body); i++) {
		if (*draft_trimmed(draft, in_body[i], checker->arena)) {
			composition_set_fault(
				out, in_body[i],
				"this scheduler starts only a shell; type this at its prompt");
		}
	}
}

void composition_add_remarks(const struct composition *composition, struct check_result *result)
{
	const struct check_result *remarks = &composition->remarks.result;
	struct report report = report_new(composition->remarks.arena);

	if (!remarks->finding_count) {
		return;
	}
	for (size_t i = 0; i < result->finding_count; i++) {
		/* The form's own remark on the nodes replaces that of the script's check. */
		if (!finding_is(&result->findings[i], RULE_SEVERAL_NODES) ||
		    !result->findings[i].is_of_body ||
		    !check_result_find(remarks, RULE_SEVERAL_NODES)) {
			report_adopt(&report, &result->findings[i]);
		}
	}
	report_adopt_all(&report, remarks);
	report_sort(&report);
	result->findings = report.result.findings;
	result->finding_count = report.result.finding_count;
}

static void take_pick(const struct checker *checker, const struct draft *draft,
		      struct composition *out)
{
	struct arena *arena = checker->arena;
	struct picked_request pick = advice_pick(checker, &out->asked, draft_owns_memory(draft));
	const char *const nouns[] = {checker->adapter->queue_word, "account", "QOS"};
	const char *const asked[] = {out->asked.queue, out->asked.account, out->asked.qos};
	const char *const picked[] = {pick.request.queue, pick.request.account, pick.request.qos};
	struct words names = {0};

	out->request = pick.request;
	for (size_t i = 0; i < COUNT_OF(nouns); i++) {
		if (picked[i] && !asked[i]) {
			words_printf(&names, arena, "%s %s", nouns[i], picked[i]);
		}
	}
	if (pick.why_not_default) {
		report_add(&out->remarks, RULE_PICKED, FIELD_NONE, "berth picked %s, because %s",
			   words_phrase(arena, names, "and"), pick.why_not_default);
	}
	if (pick.why_no_memory) {
		report_add(&out->remarks, RULE_PICKED, FIELD_MEMORY,
			   "berth left out the template's memory, because %s", pick.why_no_memory);
	}
}

/* *ORIGINAL becomes the request of the script that is edited, if there is one. */
static struct composition read_draft(const struct checker *checker, const struct draft *draft,
				     struct request *original)
{
	struct composition out = {.gpu_nodes = 1, .remarks = report_new(checker->arena)};

	if (draft->script.length) {
		*original = advice_read(checker, draft->script.data, draft->script.length);
	}
	read_fields(checker, draft, original, &out);
	out.script = write_script(checker, draft, &out.asked, &out);
	return out;
}

struct request draft_request(const struct checker *checker, const struct draft *draft)
{
	return read_draft(checker, draft, &(struct request){0}).asked;
}

struct composition draft_compose(const struct checker *checker, const struct draft *draft)
{
	struct request original = {0};
	struct composition out = read_draft(checker, draft, &original);

	out.request = out.asked;
	if (draft->script.length) {
		body_check_edited(checker, &original, &out);
		recipe_add_parts(checker, draft, &out);
	} else {
		/* Where there is no queue to pick, a type of GPU would only narrow the job. */
		if (draft_has_field(draft, FIELD_QUEUE) && !draft->leaves_defaults) {
			take_pick(checker, draft, &out);
		}
		out.request.body = body_write(checker, draft, &out);
		out.asked.body = out.request.body;
		recipe_add_parts(checker, draft, &out);
		out.script = write_script(checker, draft, &out.request, &out);
	}
	struct checker as_sent = *checker;

	as_sent.is_interactive = draft->interactive;
	as_sent.directory =
		arena_strdup(checker->arena, text_or(buf_text(&draft->directory), NULL));
	out.review = advice_check(&as_sent, out.script, strlen(out.script));
	composition_add_remarks(&out, &out.review.result);
	if (draft->interactive) {
		write_interactive(checker, draft, &out);
	}
	return out;
}

const char *composition_text(const struct composition *composition, struct arena *arena)
{
	struct buf line = {0};

	if (!composition->command.count) {
		return composition->script;
	}
	for (size_t i = 0; i < composition->command.count; i++) {
		const char *word = composition->command.items[i];

		buf_separate(&line, text_after(word, composition->option_prefix) ? " \\\n  " : " ");
		text_quote_shell(&line, word);
	}
	buf_add_char(&line, '\n');
	return buf_finish(&line, arena);
}

struct fix_list composition_fixes(const struct checker *checker,
				  const struct composition *composition)
{
	const struct check_result *result = &composition->review.result;

	if (composition->first_fault || !result->finding_count ||
	    result->findings[0].severity == SEVERITY_NOTE) {
		return (struct fix_list){0};
	}
	return advice_fixes(checker, composition->script, strlen(composition->script));
}

/* A total stays a total in the form, where REQUEST settles one. */
static const char *gpus_text(const struct draft *draft, const struct request *request,
			     struct arena *arena)
{
	const char *old = draft_get(draft, FIELD_GPUS);
	bool as_total = (*old && !strchr(old, '/')) || !draft_has_field(draft, FIELD_NODES);
	int64_t total = amount_multiply(request->gpus.count, request_fixed_nodes(request));

	return as_total && total > 0 && request->gpus.per == GPUS_PER_NODE
		       ? arena_printf(arena, "%" PRId64, total)
		       : field_format(FIELD_GPUS, request, arena);
}

void draft_apply_request(const struct checker *checker, struct draft *draft,
			 const struct request *request)
{
	const char *array =
		*draft_get(draft, FIELD_CSV) ? draft_request(checker, draft).array : NULL;

	/* The nodes that berth added for the GPUs go into their field, and are still to be used. */
	if (!draft->script.length && !*draft_get(draft, FIELD_NODES) &&
	    !*draft_get(draft, FIELD_TASKS) && request->nodes > 1) {
		draft->parallel = true;
	}
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		enum field field = spec->field;
		const char *text = field == FIELD_GPUS
					   ? gpus_text(draft, request, checker->arena)
					   : field_format(field, request, checker->arena);

		if (field == FIELD_ARRAY && *draft_get(draft, FIELD_CSV) &&
		    text_equal(text, array)) {
			continue; /* it is still to follow the file */
		}
		/* Memory that stays as it was stays berth's guess. */
		if (draft_is_directive(draft, field) &&
		    !text_equal(text, draft_get(draft, field))) {
			draft_set(draft, field, text);
		}
	}
}

bool draft_fit_size(const struct checker *checker, struct draft *draft, enum field size)
{
	bool owns_memory = draft_owns_memory(draft);
	struct composition now = draft_compose(checker, draft);
	struct request *request = &now.request;

	/* The best guess will do, where only a dry run could make it firm. */
	if (review_request(checker, request, true).verdict <= VERDICT_UNKNOWN) {
		return true;
	}
	struct limit max = advice_max(checker, request, size);

	if (limit_exceeded(max, request_amount(request, size)) && max.value > 0) {
		request_set_amount(request, size, max.value, checker->arena);
		draft_set(draft, size, field_format(size, request, checker->arena));
		if (size == FIELD_MEMORY && owns_memory) {
			buf_add(&draft->guessed_memory, draft_get(draft, FIELD_MEMORY));
		}
	}
	return false;
}

void draft_fit(const struct checker *checker, struct draft *draft)
{
	static const enum field sizes[] = {FIELD_TASKS, FIELD_CPUS, FIELD_MEMORY, FIELD_TIME};

	draft->rules = checker->adapter->rules;
	for (size_t i = 0; i < COUNT_OF(sizes) && !draft->script.length; i++) {
		if (draft_fit_size(checker, draft, sizes[i])) {
			return;
		}
	}
}

bool draft_open(const struct checker *checker, struct draft *draft, const char *text, size_t length,
		struct error *err)
{
	if (length == 0 || strlen(text) != length) {
		return error_set(err,
				 length ? "it contains NUL bytes, so it is not a plain-text script"
					: "it is empty");
	}
	struct request request = advice_read(checker, text, length);

	buf_clear(&draft->script);
	buf_append(&draft->script, text, length);
	draft->rules = checker->adapter->rules;
	draft->interactive = false;
	draft_set(draft, FIELD_OPTIONS, "");
	draft_set(draft, FIELD_PARTS, "");
	draft_set(draft, FIELD_CSV, "");
	draft->shown[FIELD_PARTS] = false;
	draft_set(draft, FIELD_GPUS, ""); /* so that it gets the script's own unit */
	draft_apply_request(checker, draft, &request);
	return true;
}

void draft_apply_fix(const struct checker *checker, struct draft *draft, const struct fix *fix)
{
	struct request request = advice_read(checker, fix->script, strlen(fix->script));
	struct error ignored;

	if (draft->script.length) {
		draft_open(checker, draft, fix->script, strlen(fix->script), &ignored);
		return;
	}
	int64_t parts = parts_of_script(fix->script);

	draft_apply_request(checker, draft, &request);
	if (parts) {
		draft_set(draft, FIELD_PARTS, label_printf("%" PRId64, parts).text);
	}
	const char *script = draft_compose(checker, draft).script;
	struct native own = advice_read(checker, script, strlen(script)).native;

	draft_set(draft, FIELD_OPTIONS,
		  sbatch_options_follow(draft_trimmed(draft, FIELD_OPTIONS, checker->arena), own,
					request.native, checker->arena));
}
