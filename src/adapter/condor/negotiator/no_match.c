/* Why no machine matches a job, and the least that would change that. */
#include "adapter/condor/condor.h"
#include "adapter/condor/negotiator/matching.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

const char *condor_class_name(const struct submit *submit, const struct job_class *job_class)
{
	if (submit->class_count == 1) {
		return submit->job_count > 1 ? "the jobs" : "the job";
	}
	return job_class->jobs == 1
		       ? arena_printf(submit->arena, "process %" PRId64, job_class->first_job)
		       : arena_printf(submit->arena, "process %" PRId64 " and %s like it",
				      job_class->first_job, format_count(job_class->jobs - 1).text);
}

static void advise_on_size(struct submit *submit, const struct job_class *job_class,
			   const struct condition_detail *detail, struct finding *finding)
{
	const struct clause *clause = detail->clause;
	enum field field = clause->field;
	static const int64_t units[FIELD_COUNT] = {
		[FIELD_DISK] = KIB, [FIELD_MEMORY] = MIB, [FIELD_GPU_MEMORY] = MIB};
	static const char *const resources[FIELD_COUNT] = {
		[FIELD_CPUS] = RESOURCE_CPU, [FIELD_GPUS] = RESOURCE_GPU};
	int64_t unit = max64(units[field], 1);
	int64_t maximum = amount_multiply(detail->maximum, unit);
	int64_t asked =
		clause->amount ? ad_amount(&job_class->ad,
					   arena_printf(submit->arena, "Request%s", clause->amount),
					   submit->arena)
			       : UNKNOWN;
	struct label phrase = field == FIELD_GPU_MEMORY
				      ? condor_size(maximum)
				      : condor_amount_phrase(field, detail->maximum);

	finding->message = arena_printf(
		submit->arena, "%s The most available is %s%s.", finding->message, phrase.text,
		field == FIELD_GPU_MEMORY ? "; a card reports less than its nominal size" : "");
	if (field != FIELD_DISK && known(asked)) {
		finding->overage = (struct overage){text_or(resources[field], RESOURCE_MEMORY),
						    SCOPE_NODE, amount_multiply(asked, unit),
						    maximum, "the largest machine"};
	}
	if (clause->setting && maximum > 0) {
		submit_fix_value(submit, finding, clause->setting,
				 unit > 1 ? condor_size(maximum).text
					  : label_printf("%" PRId64, maximum).text);
		finding->edits_lose = true;
		finding->change = arena_printf(submit->arena, "Ask for %s%s", phrase.text,
					       field == FIELD_GPU_MEMORY ? " of GPU memory" : "");
	}
}

/* A queued job has condor_submit's clauses among its own. To drop one would not be a fix. */
static bool is_for_its_runtime(const struct expr *clause)
{
	static const char *const names[] = {"HasContainer",
					    "HasDocker",
					    "HasDockerURL",
					    "HasSIF",
					    "HasSandboxImage",
					    "HasJava",
					    "HasFileTransferPluginMethods"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (expr_mention(clause, names[i])) {
			return true;
		}
	}
	return false;
}

static void advise(struct submit *submit, const struct job_class *job_class,
		   const struct condition_detail *detail, struct finding *finding)
{
	const struct clause *clause = detail->clause;
	const struct statement *at = clause->setting;

	if (known(detail->maximum) && (detail->is_defined || !clause->amount)) {
		advise_on_size(submit, job_class, detail, finding);
	} else if (!at || clause->amount ||
		   (condor_is_queued(submit) && is_for_its_runtime(clause->expr))) {
		return;
	} else if (!detail->is_defined && clause->expr->kind == EXPR_UNEQUAL) {
		const char *sign = strstr(clause->text, "!=");

		submit_fix_part(submit, finding, at, clause->text,
				arena_printf(submit->arena, "%.*s=%s", (int)(sign - clause->text),
					     clause->text, sign));
	} else if (text_equal_nocase(at->key, "should_transfer_files")) {
		submit_fix_value(submit, finding, at, "YES");
	} else if (clause->field != FIELD_CONTAINER && clause->field != FIELD_INPUTS) {
		if (strstr(at->value, "&&")) {
			submit_fix_part(submit, finding, at, clause->text, "true");
			report_advise(submit->report, finding, "Remove %s.", clause->text);
			if (condor_is_queued(submit) &&
			    expr_mention(clause->expr, "FileSystemDomain")) {
				finding->fix = "Write should_transfer_files = YES.";
			}
		} else {
			submit_fix(submit, finding, at, NULL);
		}
		finding->edits_lose = true;
	}
}

static bool is_fixed_already(const struct submit *submit, size_t line)
{
	const struct check_result *result = &submit->report->result;

	for (size_t i = 0; line && i < result->finding_count; i++) {
		if (result->findings[i].line == line && result->findings[i].edits.count &&
		    result->findings[i].severity > SEVERITY_NOTE) {
			return true;
		}
	}
	return false;
}

static void report_condition(struct submit *submit, const struct job_class *job_class,
			     const struct matching *matching, size_t index)
{
	const struct condition *condition = &matching->match.conditions[index];
	const struct condition_detail *detail = &matching->details[index];
	const struct statement *at = detail->clause ? detail->clause->setting : NULL;
	const char *name = condor_class_name(submit, job_class);
	bool is_fixed = is_fixed_already(submit, at ? at->line : 0);
	struct finding *finding;

	if (!detail->clause) {
		finding = submit_report(
			submit, RULE_NO_SUCH_NODE, NULL,
			"No machine accepts %s. Those that match refuse it by their START policy; "
			"they may be reserved for GPU jobs or for a project.",
			name);
	} else if (condition->met_by) {
		finding = submit_report(submit, RULE_NO_SUCH_NODE, at,
					"Of the machines that otherwise match %s, none meets this: "
					"%.300s. Without it, %s would match.",
					name, condition->text, format_count(condition->costs).text);
	} else {
		finding = submit_report(
			submit, RULE_NO_SUCH_NODE, at,
			"No machine in the pool meets this requirement of %s: %.300s.%s", name,
			condition->text,
			detail->is_defined
				? ""
				: " It is undefined or an error on all of them, perhaps because a "
				  "name is misspelled, or a number is in quotes.");
	}
	finding->brief = "no machine matches";
	finding->field = condition->field;
	if (detail->clause) {
		advise(submit, job_class, detail, finding);
	}
	if (is_fixed) { /* another finding corrects the line, which beats asking for less */
		finding->edits = (struct edits){0};
		finding->fix = NULL;
	}
}

/* The likely cause is first the file's own clause, then condor_submit's, then the START policy. */
static int64_t blame(const struct matching *matching, size_t index)
{
	const struct clause *clause = matching->details[index].clause;
	int64_t costs = matching->match.conditions[index].costs;

	return costs ? costs + matching->match.pool * (clause ? 1 + (clause->setting != NULL) : 0)
		     : 0;
}

void condor_report_no_match(struct submit *submit, const struct job_class *job_class,
			    const struct matching *matching)
{
	const struct match *match = &matching->match;
	size_t worst = 0, unmet = 0;
	struct words narrowing = {0};

	report_raise(submit->report, VERDICT_NEVER_STARTS);
	for (size_t i = 0; i < match->condition_count; i++) {
		const struct condition *condition = &match->conditions[i];
		bool follows = unmet && condition->field >= FIELD_GPU_CAPABILITY &&
			       condition->field <= FIELD_GPU_CUDA;

		if (!condition->met_by && !follows && (matching->details[i].clause || !unmet)) {
			report_condition(submit, job_class, matching, i);
			unmet++;
		}
		if (condition->met_by < match->pool) {
			words_add(&narrowing, submit->arena, condition->text);
		}
		if (blame(matching, i) > blame(matching, worst)) {
			worst = i;
		}
	}
	if (!unmet && match->conditions[worst].costs) {
		report_condition(submit, job_class, matching, worst);
	} else if (!unmet) {
		submit_report(submit, RULE_NO_SUCH_NODE, NULL,
			      "No single machine meets all of these requirements of %s: %s.",
			      condor_class_name(submit, job_class),
			      words_phrase(submit->arena, narrowing, "and"));
	}
}
