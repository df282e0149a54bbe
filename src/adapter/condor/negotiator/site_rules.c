/* What the schedd does to a job as it is submitted: job transforms, then submit requirements. */
#include "adapter/condor/negotiator/matching.h"

#include "adapter/condor/condor.h"
#include "base/text.h"

#include <inttypes.h>

/* While transforms run, this stands for the clauses that the job was submitted with. */
#define SUBMITTED "SubmittedRequirements"

enum { MAX_ALIASES = 8 };

static const struct request_size {
	enum field field;
	const char *attribute;
	int64_t unit_bytes;
} sizes[] = {
	{FIELD_CPUS, "RequestCpus", 0},
	{FIELD_MEMORY, "RequestMemory", MIB},
	{FIELD_DISK, "RequestDisk", KIB},
	{FIELD_GPUS, "RequestGPUs", 0},
};

static struct words rule_names(const struct submit *submit, const char *kind)
{
	return words_split(
		submit->arena,
		condor_rule(submit->input->facts, arena_printf(submit->arena, "%s_NAMES", kind)),
		", \t\n");
}

static bool report_unreadable_rule(struct submit *submit, const char *kind, const char *name,
				   const char *why)
{
	submit_report_unknown(submit, NULL, "what the access point's %s %s does with the job: %s",
			      kind, name, why);
	return false;
}

static struct ad copy_of(const struct ad *ad, struct arena *arena)
{
	struct ad copy = {.base = ad->base, .is_partial = ad->is_partial};

	ARENA_APPEND(arena, copy.items, copy.count, ad->items, ad->count);
	return copy;
}

/* Adds the clauses of EXPR to OUT. True if the submitted ones are among them, under any name. */
static bool collect_clauses(const struct expr *expr, const struct ad *job, struct exprs *out,
			    int aliases, struct arena *arena)
{
	struct exprs clauses = expr_clauses(expr, arena);
	bool keeps_submitted = false;

	for (size_t i = 0; i < clauses.count; i++) {
		const struct expr *clause = clauses.items[i];
		const char *name = expr_attribute(clause);

		if (text_equal(name, SUBMITTED)) {
			keeps_submitted = true;
		} else if (name && ad_find(job, name) && aliases < MAX_ALIASES) {
			keeps_submitted |=
				collect_clauses(ad_find(job, name), job, out, aliases + 1, arena);
		} else {
			*ARENA_PUSH(arena, out->items, out->count) = clause;
		}
	}
	return keeps_submitted;
}

static void renew_clauses(struct job_class *job_class, struct arena *arena)
{
	const struct ad *job = &job_class->ad;
	struct exprs added = {0};

	if (!collect_clauses(ad_find(job, "Requirements"), job, &added, 0, arena)) {
		job_class->clause_count = 0;
		job_class->on_gpus = NULL;
	}
	for (size_t i = 0; i < job_class->clause_count; i++) {
		struct clause *clause = &job_class->clauses[i];
		int64_t amount =
			clause->amount
				? ad_amount(job, arena_printf(arena, "Request%s", clause->amount),
					    arena)
				: UNKNOWN;

		if (known(amount)) {
			clause->text = arena_strdup(
				arena, condor_amount_phrase(clause->field, amount).text);
		}
	}
	job_class->is_transformed |= added.count > 0;
	for (size_t i = 0; i < added.count; i++) {
		*ARENA_PUSH(arena, job_class->clauses, job_class->clause_count) = (struct clause){
			.expr = added.items[i],
			.text = arena_printf(arena, "%s (added by the access point)",
					     text_or(expr_text(added.items[i], arena), "a test"))};
	}
}

/* Of what the transforms change, users would look for the requests, the limits and the project. */
static void note_changes(struct submit *submit, const struct ad *before, const struct ad *after)
{
	struct words changes = {0};

	for (size_t i = 0; i < after->count; i++) {
		const char *name = after->items[i].name;

		if (after->items[i].expr == ad_find(before, name) ||
		    (!text_after_nocase(name, "Request") && !text_after_nocase(name, "Allowed") &&
		     !text_equal_nocase(name, "ProjectName"))) {
			continue;
		}
		const char *value = value_text(ad_value(after, name, submit->arena), submit->arena);

		if (!value || !text_equal(value, value_text(ad_value(before, name, submit->arena),
							    submit->arena))) {
			words_printf(&changes, submit->arena, "%s%s%s", name, value ? " to " : "",
				     text_or(value, ""));
		}
	}
	if (changes.count) {
		submit_report(submit, RULE_SUBMIT_FILTER, NULL, "The access point sets %s.",
			      words_phrase(submit->arena, changes, "and"));
	}
}

static bool transform(struct submit *submit, struct job_class *job_class)
{
	const struct facts *facts = submit->input->facts;
	struct arena *arena = submit->arena;
	struct words names = rule_names(submit, "JOB_TRANSFORM");
	struct ad before = copy_of(&job_class->ad, arena), *job = &job_class->ad;

	ad_set(job, "Requirements", expr_read(SUBMITTED, SYNTAX_SUBMIT, arena), arena);
	ad_set_value(job, SUBMITTED, value_unknown("the job's requirements within a transform"),
		     arena);
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		const char *text =
			condor_raw_rule(facts, arena_printf(arena, "JOB_TRANSFORM_%s", name));
		const char *line = text ? condor_transform(text, job, arena) : NULL;

		if (line) {
			return report_unreadable_rule(
				submit, "job transform", name,
				arena_printf(arena, "it cannot follow '%.80s'", line));
		}
		if (!text && !condor_knob(facts, SCHEDD_ANSWERED)) {
			return report_unreadable_rule(submit, "job transform", name,
						      "it cannot be read");
		}
		if (ad_find(job, "RequireGPUs") != ad_find(&before, "RequireGPUs")) {
			return report_unreadable_rule(submit, "job transform", name,
						      "it changes which GPUs will do");
		}
	}
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		job_class->is_transformed |=
			ad_find(job, sizes[i].attribute) != ad_find(&before, sizes[i].attribute);
	}
	renew_clauses(job_class, arena);
	note_changes(submit, &before, job);
	return true;
}

/* In a submit requirement, MY is the schedd's ad, and a bare name is sought there first. */
static bool may_test_schedd(const struct expr *expr)
{
	static const char *const starts[] = {"Total",  "Recent",  "MaxJobs", "NumUsers", "Schedd",
					     "Daemon", "Monitor", "Jobs",    "Detected"};
	const char *name = expr->kind == EXPR_NAME ? expr->name : NULL;
	bool tests = text_equal_nocase(name, "MY") || text_equal_nocase(name, "Name") ||
		     text_equal_nocase(name, "Machine");

	for (size_t i = 0; i < COUNT_OF(starts) && !tests; i++) {
		tests = text_after_nocase(name, starts[i]) && !text_after_nocase(name, "JobS");
	}
	for (size_t i = 0; i < expr->count && !tests; i++) {
		tests = may_test_schedd(expr->operands[i]);
	}
	return tests;
}

static struct value test_job(const struct expr *expr, const struct ad *job, struct arena *arena)
{
	struct ad *schedd = arena_alloc(arena, sizeof *schedd);

	if (may_test_schedd(expr)) {
		return value_unknown("the state of the schedd");
	}
	ad_set(schedd, "JOB",
	       arena_copy(arena, &(struct expr){.kind = EXPR_AD, .ad = job, .source = ""},
			  sizeof(struct expr)),
	       arena);
	return expr_evaluate(expr, schedd, job, arena);
}

static bool passes_with(const struct expr *rule, const struct ad *job, const char *attribute,
			int64_t amount, struct arena *arena)
{
	struct ad trial = {.base = job, .is_partial = job->is_partial};

	ad_set_value(&trial, attribute, value_integer(amount), arena);
	return value_is_true(test_job(rule, &trial, arena));
}

/* Offers the most of SIZE that RULE lets through, if it lets any through. */
static bool advise_less(struct submit *submit, const struct ad *job, const struct expr *rule,
			const struct request_size *size, struct finding *finding)
{
	const struct statement *at = submit_setting(submit, submit_keys(size->field));
	int64_t passes = 1, fails = ad_amount(job, size->attribute, submit->arena);

	if (!at || fails <= 1 || !passes_with(rule, job, size->attribute, 1, submit->arena)) {
		return false;
	}
	while (fails - passes > 1) {
		int64_t middle = passes + (fails - passes) / 2;

		if (passes_with(rule, job, size->attribute, middle, submit->arena)) {
			passes = middle;
		} else {
			fails = middle;
		}
	}
	finding->field = size->field;
	finding->line = at->line;
	submit_fix_value(submit, finding, at,
			 size->unit_bytes ? condor_size(passes * size->unit_bytes).text
					  : label_printf("%" PRId64, passes).text);
	finding->edits_lose = true;
	finding->change = arena_printf(submit->arena, "Ask for %s",
				       condor_amount_phrase(size->field, passes).text);
	return true;
}

static void report_broken(struct submit *submit, const struct job_class *job_class,
			  const char *knob, const struct expr *rule, bool is_warning)
{
	struct arena *arena = submit->arena;
	const char *text =
		condor_rule(submit->input->facts, arena_printf(arena, "%s_REASON", knob));
	struct value reason = test_job(expr_read(text_or(text, "undefined"), SYNTAX_SUBMIT, arena),
				       &job_class->ad, arena);
	/* A factory is tested by its first job. It makes no job that fails, nor any after that. */
	bool stalls = job_class->first_job && submit_materializes_late(submit);
	struct finding *finding = submit_report(
		submit, RULE_SITE_RULE, NULL, "The access point %s %s. %s",
		is_warning ? "warns of" : "refuses", condor_class_name(submit, job_class),
		reason.type == VALUE_STRING
			? reason.text
			: arena_printf(arena, "It requires %.300s.", expr_text(rule, arena)));

	if (is_warning) {
		finding->severity = SEVERITY_WARNING;
		return;
	}
	report_raise(submit->report, stalls ? VERDICT_NEVER_STARTS : VERDICT_REFUSED);
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		if (advise_less(submit, &job_class->ad, rule, &sizes[i], finding)) {
			return;
		}
	}
}

/* As Scheduler::checkSubmitRequirements, to which even a warning must be true or false. */
static bool meets_requirement(struct submit *submit, const struct job_class *job_class,
			      const char *name)
{
	const struct facts *facts = submit->input->facts;
	struct arena *arena = submit->arena;
	const char *knob = arena_printf(arena, "SUBMIT_REQUIREMENT_%s", name);
	const char *text = condor_rule(facts, knob);

	if (!text) {
		return condor_knob(facts, SCHEDD_ANSWERED) ||
		       report_unreadable_rule(submit, "submit requirement", name,
					      "it cannot be read");
	}
	const struct expr *rule = expr_read(text, SYNTAX_SUBMIT, arena);
	struct value value = test_job(rule, &job_class->ad, arena);
	bool only_warns = value_is_true(submit_evaluate(
		text_or(condor_rule(facts, arena_printf(arena, "%s_IS_WARNING", knob)), "false"),
		arena));

	if (value.type == VALUE_UNKNOWN) {
		return only_warns ||
		       report_unreadable_rule(
			       submit, "submit requirement", name,
			       arena_printf(arena, "it cannot evaluate %s", value.text));
	}
	only_warns = only_warns && value_is_number(value);
	if (!value_is_true(value)) {
		report_broken(submit, job_class, knob, rule, only_warns);
	}
	return only_warns || value_is_true(value);
}

bool condor_apply_site_rules(struct submit *submit, struct job_class *job_class)
{
	struct words names = rule_names(submit, "SUBMIT_REQUIREMENT");

	job_class->ad.is_partial = job_class->has_other_attributes;

	bool is_known = transform(submit, job_class), passes = is_known;

	for (size_t i = 0; is_known && i < names.count; i++) {
		passes &= meets_requirement(submit, job_class, names.items[i]);
	}
	job_class->ad.is_partial = false; /* or no bare name would be sought in a machine's ad */
	return passes;
}
