/* What condor_submit refuses in a job's settings, and what it takes but not as meant. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <string.h>

#define BOOLEAN "true false t f yes no 1 0"

/* Commands that take one of a few words. */
static const struct native_pair choices[] = {
	{"universe", "vanilla container docker local scheduler parallel java grid vm"},
	{"should_transfer_files", "YES NO IF_NEEDED true false"},
	{"when_to_transfer_output", "ON_EXIT ON_EXIT_OR_EVICT ON_SUCCESS NEVER"},
	{"notification", "Never Always Complete Start Error"},
	{"stream_output", BOOLEAN},
	{"stream_error", BOOLEAN},
	{"transfer_executable", BOOLEAN},
	{"hold", BOOLEAN},
};

static void check_choices(struct submit *submit)
{
	struct arena *arena = submit->arena;

	for (size_t i = 0; i < COUNT_OF(choices); i++) {
		const char *value = submit_value(submit, choices[i].key);
		struct words words = words_split(arena, value ? choices[i].value : "", " ");
		const struct statement *at = submit_setting(submit, choices[i].key);

		if (!value || words_contain_nocase(words, value)) {
			continue;
		}
		const char *first = arena_strcut(arena, value, " \t#");
		const char *meant =
			words_contain_nocase(words, first) ? first : words_nearest(words, first);
		struct finding *finding = submit_refuse(
			submit, RULE_BAD_VALUE, at, "%s cannot be '%.60s'; it takes %s.", at->key,
			value,
			text_equal(choices[i].value, BOOLEAN) ? "true or false"
							      : words_phrase(arena, words, "or"));

		if (meant) {
			submit_fix_value(submit, finding, at, meant);
		}
	}
}

static void check_forms(struct submit *submit)
{
	static const char *const whole[] = {"priority", "max_retries", "success_exit_code",
					    "max_idle", "max_materialize"};
	const char *group = submit_value(submit, "accounting_group");

	for (size_t i = 0; i < COUNT_OF(whole); i++) {
		const char *text = submit_value(submit, whole[i]);

		if (text && !value_is_number(submit_evaluate(text, submit->arena))) {
			submit_refuse(submit, RULE_BAD_VALUE, submit_setting(submit, whole[i]),
				      "%s takes a whole number, not '%.60s'.", whole[i], text);
		}
	}
	if (group && strpbrk(group, " \t")) {
		submit_refuse(submit, RULE_BAD_VALUE, submit_setting(submit, "accounting_group"),
			      "The name of an accounting group cannot contain spaces.");
	}
}

static void check_universe(struct submit *submit, const struct job_class *job_class)
{
	static const struct native_pair needs[] = {
		{"container", "container_image docker_image"},
		{"docker", "docker_image container_image"},
		{"parallel", "machine_count node_count"},
		{"grid", "grid_resource"},
		{"java", "arguments args"},
	};

	for (size_t i = 0; i < COUNT_OF(needs); i++) {
		if (text_equal(job_class->universe, needs[i].key) &&
		    !submit_setting(submit, "MY.JobUniverse") &&
		    !submit_value(submit, needs[i].value)) {
			submit_refuse(submit, RULE_CONFLICT, submit_setting(submit, "universe"),
				      "A job of the %s universe needs %.*s.", job_class->universe,
				      (int)strcspn(needs[i].value, " "), needs[i].value);
		}
	}
	if (submit_value(submit, "shell") && !submit_value(submit, "executable") &&
	    !submit_value(submit, submit_keys(FIELD_CONTAINER)) &&
	    condor_compare_version(submit->input->facts, "24.7") < 0) {
		submit_refuse(submit, RULE_DIRECTIVE_SYNTAX, submit_setting(submit, "shell"),
			      "HTCondor %s needs an executable; shell was added in 24.7.",
			      submit->input->facts->settings->version)
			->fix = "Put the command in a script, and name that as the executable.";
	}
	if (!submit_value(submit, "executable") && !submit_value(submit, "shell") &&
	    !submit_value(submit, submit_keys(FIELD_CONTAINER)) && !submit->is_incomplete) {
		submit_refuse(submit, RULE_DIRECTIVE_SYNTAX, NULL,
			      "The submit file has no executable before its queue statement.")
			->fix = strstr(submit->input->text, "#SBATCH") ||
						strstr(submit->input->text, "#PBS")
					? "It is a script for another scheduler: 'berth convert' "
					  "makes a submit file of it."
					: "Add a line such as executable = run.sh.";
	}
}

static void check_transfer(struct submit *submit)
{
	static const char *const needing[] = {"transfer_input_files", "transfer_output_files",
					      "when_to_transfer_output"};
	const struct statement *at = submit_setting(submit, "should_transfer_files");
	const char *mode = submit_value(submit, "should_transfer_files");

	for (size_t i = 0; text_equal_nocase(mode, "no") && i < COUNT_OF(needing); i++) {
		const char *value = submit_value(submit, needing[i]);

		if (value && !text_equal_nocase(value, "never")) {
			submit_fix_value(submit,
					 submit_refuse(submit, RULE_CONFLICT, at,
						       "File transfer is off, but %s needs it.",
						       needing[i]),
					 at, "YES");
		}
	}
	if (text_equal_nocase(mode, "if_needed") &&
	    text_equal_nocase(submit_value(submit, "when_to_transfer_output"),
			      "on_exit_or_evict")) {
		submit_fix_value(submit,
				 submit_refuse(submit, RULE_CONFLICT, at,
					       "ON_EXIT_OR_EVICT cannot be used with IF_NEEDED."),
				 at, "YES");
	}
}

static bool has_paired_quotes(const char *text)
{
	bool is_open = false;

	for (; (text = strchr(text, '"')); text++) {
		is_open = !is_open;
	}
	return !is_open;
}

/* TEXT, split as a shell would, in HTCondor's quoted syntax. */
static const char *requote(const char *text, struct arena *arena)
{
	struct buf word = {0}, all = {0};

	for (char quote = 0; *text || word.data; text += *text != '\0') {
		if (!*text || (!quote && strchr(" \t", *text))) {
			if (word.data) {
				buf_add_item(
					&all, " ",
					submit_quote_argument(buf_finish(&word, arena), arena));
			}
		} else if (quote ? *text == quote : *text == '"' || *text == '\'') {
			quote = (char)(quote ? 0 : *text);
			buf_add(&word, "");
		} else {
			buf_add_char(&word, *text);
		}
	}
	return arena_printf(arena, "\"%s\"", buf_finish(&all, arena));
}

static void check_arguments(struct submit *submit, const char *keys, bool must_be_quoted)
{
	const struct statement *at = submit_setting(submit, keys);
	const char *value = submit_value(submit, keys);
	struct finding *finding = NULL;
	struct words words;
	struct error why;

	if (!value || (must_be_quoted && *value != '"')) {
		return;
	}
	if (!submit_split_arguments(value, &words, submit->arena, &why)) {
		finding = submit_refuse(submit, RULE_BAD_VALUE, at,
					"condor_submit cannot read the %s: %s.", at->key, why.text);
	} else if (*value != '"' && strstr(value, " '") &&
		   strchr(value, '\'') != strrchr(value, '\'')) {
		finding =
			submit_report(submit, RULE_MISREAD_DIRECTIVE, at,
				      "Single quotes group words only inside double quotes, so the "
				      "program gets them as they are.");
	}
	if (finding && (*at->value != '"' || strchr(at->value + 1, '"'))) {
		submit_fix(submit, finding, at,
			   arena_printf(submit->arena, "%s = %s", at->key,
					requote(at->value, submit->arena)));
		/* Quotes that pair up are a shell's. One left open could close anywhere. */
		finding->edits_are_exact =
			!strpbrk(at->value, "'\\") && has_paired_quotes(at->value);
	}
}

/* A bare number is in UNIT_BYTES. Outside MINIMUM to MAXIMUM, another unit was likely meant. */
static void check_unit(struct submit *submit, enum field field, int64_t unit_bytes, int64_t minimum,
		       int64_t maximum)
{
	const struct statement *at = submit_setting(submit, submit_keys(field));
	const char *text = submit_value(submit, submit_keys(field));
	const char *policy = condor_knob(submit->input->facts, "SUBMIT_REQUEST_MISSING_UNITS");
	int64_t number = amount_parse(text);
	bool is_forbidden = text_equal_nocase(policy, "error") && field != FIELD_GPU_MEMORY;

	if (number <= 0 || text_after(at->key, "MY.") ||
	    (number >= minimum && number <= maximum && !is_forbidden)) {
		return;
	}
	int64_t bytes = amount_multiply(number, unit_bytes);
	int64_t meant = number > maximum ? number : bytes;

	if (number < minimum) {
		meant = number * (number < 1000 ? GIB : MIB);
	}
	struct finding *finding = submit_report(
		submit, RULE_MEMORY_UNIT, at, "Without a unit, %s is in %s, so this asks for %s.%s",
		at->key, unit_bytes == MIB ? "MiB" : "KiB", format_bytes(bytes).text,
		is_forbidden ? " This pool refuses a size without a unit." : "");

	finding->brief = "has no unit";
	submit_fix_value(submit, finding, at, condor_size(meant).text);
	if (is_forbidden) {
		finding->severity = SEVERITY_ERROR;
		report_raise(submit->report, VERDICT_REFUSED);
	}
}

static void check_number(struct submit *submit, const struct job_class *job_class, const char *keys,
			 const char *attribute)
{
	const struct statement *at = submit_setting(submit, keys);
	const struct expr *expr = ad_find(&job_class->ad, attribute);

	if (!at || !expr || expr->kind != EXPR_LITERAL || expr->value.type != VALUE_STRING) {
		return;
	}
	struct finding *finding =
		submit_report(submit, RULE_MISREAD_DIRECTIVE, at,
			      "In quotes, %s is text and not a number, so no machine can match it.",
			      submit_key_name(at, submit->arena));

	submit_fix_value(submit, finding, at, expr->value.text);
}

static void check_attribute(struct submit *submit, const struct job_class *job_class,
			    const struct statement *at)
{
	const char *name = text_after(at->key, "MY.");
	const struct expr *expr = name ? ad_find(&job_class->ad, name) : NULL;
	bool is_name = expr && expr->kind == EXPR_NAME && !ad_find(&job_class->ad, expr->name);
	bool is_project =
		text_equal_nocase(name, "ProjectName") && expr && expr->kind == EXPR_SUBTRACT;

	if (is_name || is_project) {
		struct finding *finding =
			submit_report(submit, RULE_MISREAD_DIRECTIVE, at,
				      "Without quotes, %s names an attribute that "
				      "does not exist, so %s is undefined.",
				      expr_text(expr, submit->arena), name);

		submit_fix(submit, finding, at,
			   arena_printf(submit->arena, "+%s = \"%s\"", name, at->value));
	}
}

/* A value that is not an expression takes a comment in silently. */
static void check_comment(struct submit *submit, const struct statement *at)
{
	const char *comment = strstr(at->value, " #");
	const struct check_result *result = &submit->report->result;

	for (size_t i = 0; comment && i < result->finding_count; i++) {
		if (finding_is(&result->findings[i], RULE_BAD_VALUE) &&
		    result->findings[i].line == at->line) {
			return;
		}
	}
	if (comment && !strpbrk(at->value, "\"'") && !text_equal_nocase(at->key, "shell") &&
	    submit_field(at->key) != FIELD_NAME) {
		submit_fix_comment(
			submit,
			submit_report(submit, RULE_MISREAD_DIRECTIVE, at,
				      "A # starts a comment only at the start of a line, "
				      "so this one is part of the value."),
			at);
	}
}

void submit_check_job(struct submit *submit, const struct job_class *job_class)
{
	check_choices(submit);
	check_forms(submit);
	check_universe(submit, job_class);
	check_transfer(submit);
	check_arguments(submit, submit_keys(FIELD_BODY), false);
	check_arguments(submit, "environment", true);
	check_unit(submit, FIELD_MEMORY, MIB, 100, 64 * MIB);
	check_unit(submit, FIELD_DISK, KIB, 10 * KIB + 1, 64 * GIB);
	check_unit(submit, FIELD_GPU_MEMORY, MIB, 500, 64 * MIB);
	check_number(submit, job_class, submit_keys(FIELD_CPUS), "RequestCpus");
	check_number(submit, job_class, submit_keys(FIELD_MEMORY), "RequestMemory");
	check_number(submit, job_class, submit_keys(FIELD_DISK), "RequestDisk");
	check_number(submit, job_class, submit_keys(FIELD_GPUS), "RequestGPUs");
	check_number(submit, job_class, "gpus_minimum_capability", "GPUsMinCapability");
	check_number(submit, job_class, "gpus_maximum_capability", "GPUsMaxCapability");
	check_number(submit, job_class, "gpus_minimum_memory", "GPUsMinMemory");
	check_number(submit, job_class, "gpus_minimum_runtime", "GPUsMinRuntime");
	submit_check_requirements(submit, job_class);
	for (size_t i = 0; i < submit->setting_count; i++) {
		const struct statement *at = submit->settings[i];

		if (submit_is_command(at->key) && submit_setting(submit, at->key) == at) {
			submit_value(submit, at->key); /* for the macros that it uses, or lacks */
			check_attribute(submit, job_class, at);
			check_comment(submit, at);
		}
	}
}

static void check_late(struct submit *submit, const struct statement *at)
{
	const char *text = submit->input->text, *line_end = submit_line_end(submit->input);
	struct finding *finding =
		submit_report(submit, RULE_IGNORED_DIRECTIVE, at,
			      "%s comes after the last queue statement, so it applies to no job.",
			      submit_key_name(at, submit->arena));

	submit_fix(submit, finding, at, NULL);
	finding->fix = "Move it above the queue statement.";
	if (finding->edits.count) {
		edits_add(&finding->edits, submit->arena,
			  (struct edit){submit->last_queue.start, 0,
					arena_printf(submit->arena, "%.*s%s",
						     (int)(at->end - at->start), text + at->start,
						     text[at->end - 1] == '\n' ? "" : line_end)});
	}
}

/* Whether the text has it as a macro, as in a branch that was not taken. */
static bool may_be_named(struct submit *submit, const struct statement *at)
{
	submit->work += submit->input->length / 8;
	return submit->work > MAX_WORK ||
	       text_contains_nocase(submit->input->text,
				    arena_printf(submit->arena, "(%s)", at->key));
}

static void check_unused(struct submit *submit, const struct statement *at)
{
	const char *meant = submit_meant_command(at->key, submit->arena);
	struct finding *finding = submit_report(
		submit, RULE_IGNORED_DIRECTIVE, at,
		"%s is not a submit command, and nothing uses it as a macro, so it does nothing.",
		at->key);

	if (meant && !submit_value(submit, meant)) {
		finding->field = submit_field(meant);
		submit_fix_part(submit, finding, at, at->key, meant);
	}
}

static void check_repeated(struct submit *submit, const struct statement *at)
{
	const struct statement *earlier = at->earlier;

	if (earlier && !earlier->used && earlier->end > earlier->start &&
	    submit_field(at->key) != FIELD_NONE && !text_equal(earlier->value, at->value)) {
		submit_report(submit, RULE_REPEATED_OPTION, earlier,
			      "%s is set again on line %zu, and only that counts.",
			      submit_key_name(at, submit->arena), at->line);
	}
}

static void check_queue(struct submit *submit)
{
	const struct check_input *input = submit->input;
	const char *line_end = submit_line_end(input);

	if (!submit->first_queue.line && !submit->is_incomplete) {
		struct finding *finding =
			submit_report(submit, RULE_NO_JOB, NULL,
				      "The submit file has no queue statement. Releases since 24.0 "
				      "submit one job, and older ones refuse it.");
		bool is_ended = !input->length || input->text[input->length - 1] == '\n';

		finding->fix = "End it with the line queue.";
		edits_add(&finding->edits, submit->arena,
			  (struct edit){input->length, 0,
					arena_printf(submit->arena, "%squeue%s",
						     is_ended ? "" : line_end, line_end)});
		if (condor_compare_version(input->facts, "24.0") < 0) {
			finding->severity = SEVERITY_ERROR;
			report_raise(submit->report, VERDICT_REFUSED);
		}
	} else if (submit->last_queue.line != submit->first_queue.line) {
		submit_report(submit, RULE_REPEATED_OPTION, &submit->last_queue,
			      "Several queue statements in one file are deprecated, and a future "
			      "release will refuse them.")
			->fix =
			"Use one, as in queue mem from (...), with $(mem) where the jobs differ.";
	}
	if (!submit->job_count && !submit->is_incomplete &&
	    submit->report->result.verdict < VERDICT_REFUSED) {
		submit_report(submit, RULE_NO_JOB, &submit->last_queue,
			      "This submits no jobs, although condor_submit would not fail.")
			->severity = SEVERITY_ERROR;
		report_raise(submit->report, VERDICT_NEVER_STARTS);
	}
}

void submit_check_file(struct submit *submit)
{
	for (size_t i = 0;
	     i < submit->setting_count && submit->report->result.finding_count < MAX_FINDINGS;
	     i++) {
		const struct statement *at = submit->settings[i];

		if (submit->last_queue.line && at->line > submit->last_queue.line) {
			check_late(submit, at);
		} else if (!at->used && !submit_is_command(at->key) && submit->job_count &&
			   !submit->is_incomplete && !may_be_named(submit, at)) {
			check_unused(submit, at);
		} else {
			check_repeated(submit, at);
		}
	}

	check_queue(submit);
}
