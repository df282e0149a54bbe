#include "check/report.h"

#include "base/sort.h"
#include "base/text.h"

enum { MAX_FINDINGS = 100 };

/* The names are a contract: scripts match them, and the manual lists them. */
static const struct {
	const char *name;
	enum severity severity;
	const char *brief;
} rules[RULE_COUNT] = {
	[RULE_NO_INTERPRETER] = {"no-interpreter", SEVERITY_ERROR, "no #! line"},
	[RULE_BYTE_ORDER_MARK] = {"byte-order-mark", SEVERITY_ERROR, "byte order mark"},
	[RULE_CRLF] = {"crlf", SEVERITY_ERROR, "Windows line ends"},
	[RULE_NUL_BYTE] = {"nul-byte", SEVERITY_ERROR, "not plain text"},
	[RULE_LOOK_ALIKE] = {"look-alike", SEVERITY_ERROR, "look-alike character"},
	[RULE_DIRECTIVE_SYNTAX] = {"directive-syntax", SEVERITY_ERROR, "cannot be read"},
	[RULE_UNKNOWN_OPTION] = {"unknown-option", SEVERITY_ERROR, "no such option"},
	[RULE_BAD_VALUE] = {"bad-value", SEVERITY_ERROR, "not valid"},
	[RULE_CONFLICT] = {"conflicting-options", SEVERITY_ERROR, "conflicts"},
	[RULE_MISSING_FILE] = {"missing-file", SEVERITY_ERROR, "no such file"},
	[RULE_UNKNOWN_QUEUE] = {"unknown-queue", SEVERITY_ERROR, "does not exist"},
	[RULE_BAD_ACCOUNT] = {"bad-account", SEVERITY_ERROR, "not your account"},
	[RULE_BAD_QOS] = {"bad-qos", SEVERITY_ERROR, "not open to you"},
	[RULE_UNKNOWN_FEATURE] = {"unknown-feature", SEVERITY_ERROR, "no such feature"},
	[RULE_UNKNOWN_RESOURCE] = {"unknown-resource", SEVERITY_ERROR, "not on this cluster"},
	[RULE_BAD_NODE_LIST] = {"bad-node-list", SEVERITY_ERROR, "no such node"},
	[RULE_BAD_RESERVATION] = {"bad-reservation", SEVERITY_ERROR, "not your reservation"},
	[RULE_QUEUE_ACCESS] = {"queue-access", SEVERITY_ERROR, "not allowed here"},
	[RULE_NO_SUCH_NODE] = {"no-node-fits", SEVERITY_ERROR, "no node fits"},
	[RULE_TIME_LIMIT] = {"time-limit", SEVERITY_ERROR, "too long"},
	[RULE_SIZE_LIMIT] = {"size-limit", SEVERITY_ERROR, "over a limit"},
	[RULE_BELOW_MINIMUM] = {"below-minimum", SEVERITY_ERROR, "too small"},
	[RULE_JOB_COUNT_LIMIT] = {"job-count-limit", SEVERITY_ERROR, "too many jobs"},
	[RULE_ARRAY_LIMIT] = {"array-limit", SEVERITY_ERROR, "array too large"},
	[RULE_OVER_BUDGET] = {"over-budget", SEVERITY_ERROR, "over budget"},
	[RULE_DEADLINE] = {"deadline", SEVERITY_ERROR, "past its deadline"},
	[RULE_SITE_RULE] = {"site-rule", SEVERITY_ERROR, "against a site rule"},
	[RULE_DRY_RUN] = {"dry-run", SEVERITY_ERROR, "refused in a dry run"},
	[RULE_IGNORED_DIRECTIVE] = {"ignored-directive", SEVERITY_WARNING, "ignored"},
	[RULE_MISREAD_DIRECTIVE] = {"misread-directive", SEVERITY_WARNING, "misread"},
	[RULE_REPEATED_OPTION] = {"repeated-option", SEVERITY_WARNING, "given twice"},
	[RULE_OVERRIDDEN] = {"overridden", SEVERITY_WARNING, "overridden"},
	[RULE_MEMORY_UNIT] = {"memory-unit", SEVERITY_WARNING, "megabytes"},
	[RULE_TIME_UNIT] = {"time-unit", SEVERITY_WARNING, "minutes, not hours"},
	[RULE_UNEXPANDED] = {"unexpanded", SEVERITY_WARNING, "taken literally"},
	[RULE_MISSING_DIRECTORY] = {"missing-directory", SEVERITY_WARNING, "no such directory"},
	[RULE_NO_GPU] = {"no-gpu", SEVERITY_WARNING, "gets no GPU"},
	[RULE_CPUS_FOR_MEMORY] = {"cpus-for-memory", SEVERITY_WARNING, "adds CPUs"},
	[RULE_FEWER_NODES] = {"fewer-nodes", SEVERITY_WARNING, "more nodes than tasks"},
	[RULE_SEVERAL_NODES] = {"several-nodes", SEVERITY_WARNING, "may leave nodes idle"},
	[RULE_PREEMPTIBLE] = {"preemptible", SEVERITY_WARNING, "may be preempted"},
	[RULE_RESERVATION_ENDS] = {"reservation-ends", SEVERITY_WARNING, "past its reservation"},
	[RULE_BUDGET_RUNS_OUT] = {"budget-runs-out", SEVERITY_WARNING, "budget runs out"},
	[RULE_BUDGET_RESERVED] = {"budget-reserved", SEVERITY_WARNING, "over what is left"},
	[RULE_TEAM_BUDGET] = {"team-budget", SEVERITY_WARNING, "over the team's budget"},
	[RULE_HOME_FULL] = {"home-full", SEVERITY_WARNING, "home is nearly full"},
	[RULE_NO_JOB] = {"no-job", SEVERITY_WARNING, "submits nothing"},
	[RULE_REQUIREMENT] = {"doubtful-requirement", SEVERITY_WARNING, "may match wrongly"},
	[RULE_NOT_SENT] = {"not-sent", SEVERITY_WARNING, "a file is not sent"},
	[RULE_UNREADABLE] = {"unreadable", SEVERITY_WARNING, "unknown"},
	[RULE_BAD_INTERPRETER] = {"bad-interpreter", SEVERITY_WARNING, "bad #! line"},
	[RULE_SHELL_SYNTAX] = {"shell-syntax", SEVERITY_WARNING, "syntax error"},
	[RULE_BROKEN_LINE] = {"broken-line", SEVERITY_WARNING, "broken line"},
	[RULE_MISSING_PROGRAM] = {"missing-program", SEVERITY_WARNING, "no such program"},
	[RULE_MISSING_PATH] = {"missing-path", SEVERITY_WARNING, "no such file"},
	[RULE_MISSING_MODULE] = {"missing-module", SEVERITY_WARNING, "no such module"},
	[RULE_MISSING_ENVIRONMENT] = {"missing-environment", SEVERITY_WARNING, "does not exist"},
	[RULE_CONDA_NOT_SET_UP] = {"conda-not-set-up", SEVERITY_WARNING, "conda is not set up"},
	[RULE_UNWRITABLE_LOG] = {"unwritable-log", SEVERITY_WARNING, "cannot be written"},
	[RULE_STEP_TOO_LARGE] = {"step-too-large", SEVERITY_WARNING, "more than the job has"},
	[RULE_UNSET_VARIABLE] = {"unset-variable", SEVERITY_WARNING, "variable is not set"},
	[RULE_GPU_WORKERS] = {"gpu-workers", SEVERITY_WARNING, "workers and GPUs differ"},
	[RULE_UNUSED_INDEX] = {"unused-index", SEVERITY_WARNING, "index is not used"},
	[RULE_WAITS] = {"waits", SEVERITY_NOTE, "waits"},
	[RULE_UNUSABLE_QUEUE] = {"unusable-queue", SEVERITY_NOTE, NULL},
	[RULE_NOT_MODELLED] = {"not-modelled", SEVERITY_NOTE, NULL},
	[RULE_SUBMIT_FILTER] = {"submit-filter", SEVERITY_NOTE, NULL},
	[RULE_WHOLE_NODES] = {"whole-nodes", SEVERITY_NOTE, NULL},
	[RULE_ASK_LESS] = {"ask-less", SEVERITY_NOTE, NULL},
	[RULE_PICKED] = {"picked", SEVERITY_NOTE, NULL},
	[RULE_WORKING_DIRECTORY] = {"working-directory", SEVERITY_NOTE, NULL},
	[RULE_OFFLINE] = {"offline", SEVERITY_NOTE, NULL},
	[RULE_UNPUBLISHED] = {"unpublished", SEVERITY_NOTE, NULL},
};

const char *rule_name(enum rule rule)
{
	return rules[rule].name;
}

bool finding_is(const struct finding *finding, enum rule rule)
{
	return finding->rule == rules[rule].name;
}

const struct finding *check_result_find(const struct check_result *result, enum rule rule)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		if (finding_is(&result->findings[i], rule)) {
			return &result->findings[i];
		}
	}
	return NULL;
}

const struct finding *check_result_find_error(const struct check_result *result, enum rule rule)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->severity == SEVERITY_ERROR && finding_is(finding, rule)) {
			return finding;
		}
	}
	return NULL;
}

struct report report_new(struct arena *arena)
{
	return (struct report){.arena = arena};
}

struct report *report_scratch(struct arena *arena)
{
	return arena_copy(arena, &(struct report){.arena = arena}, sizeof(struct report));
}

static struct finding finding_of(const struct report *report, enum rule rule, enum field field,
				 const char *message)
{
	return (struct finding){
		.severity = rules[rule].severity,
		.rule = rules[rule].name,
		.brief = rules[rule].brief,
		.field = field,
		.line = report->request ? report->request->lines[field] : 0,
		.part = report->part,
		.message = message,
	};
}

static struct finding *add(struct report *report, struct finding finding)
{
	struct check_result *result = &report->result;
	struct finding *added = ARENA_PUSH(report->arena, result->findings, result->finding_count);

	*added = finding;
	return added;
}

struct finding *report_add(struct report *report, enum rule rule, enum field field,
			   const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *message = arena_vprintf(report->arena, format, args);
	va_end(args);
	return add(report, finding_of(report, rule, field, message));
}

struct finding *report_line(struct report *report, enum rule rule, size_t line, const char *format,
			    ...)
{
	va_list args;

	va_start(args, format);
	struct finding finding =
		finding_of(report, rule, FIELD_NONE, arena_vprintf(report->arena, format, args));
	va_end(args);
	finding.line = line;
	if (finding.severity == SEVERITY_ERROR) {
		report_raise(report, VERDICT_REFUSED);
	}
	return add(report, finding);
}

bool report_is_full(const struct report *report)
{
	return report->result.finding_count >= MAX_FINDINGS;
}

void report_adopt(struct report *report, const struct finding *finding)
{
	struct check_result *result = &report->result;

	for (size_t i = 0; i < result->finding_count; i++) {
		if (result->findings[i].line == finding->line &&
		    text_equal(result->findings[i].message, finding->message)) {
			return;
		}
	}
	add(report, *finding);
}

void report_adopt_all(struct report *report, const struct check_result *other)
{
	for (size_t i = 0; i < other->finding_count; i++) {
		report_adopt(report, &other->findings[i]);
	}
}

void report_unless_directory(struct report *report, const char *path)
{
	struct check_result *result = &report->result;

	*ARENA_PUSH(report->arena, report->directories, report->directory_count) =
		(struct needed_directory){path, result->findings[--result->finding_count]};
}

void report_advise(struct report *report, struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	finding->fix = arena_vprintf(report->arena, format, args);
	va_end(args);
}

void report_propose(struct report *report, struct finding *finding, struct edit edit,
		    const char *sentence)
{
	edits_add(&finding->edits, report->arena, edit);
	finding->fix = sentence;
}

void report_raise(struct report *report, enum verdict verdict)
{
	if (verdict > report->result.verdict) {
		report->result.verdict = verdict;
	}
}

static void report_unchecked(struct report *report, enum rule rule, enum field field,
			     const char *cause, const char *what)
{
	struct finding finding = finding_of(
		report, rule, field,
		arena_printf(report->arena, "%s %s, so the job was not checked against that.",
			     cause, what));

	report_adopt(report, &finding);
}

void report_unreadable(struct report *report, const char *what)
{
	report_unchecked(report, RULE_UNREADABLE, FIELD_NONE, "berth could not read", what);
	report_raise(report, VERDICT_UNKNOWN);
}

void report_unpublished(struct report *report, enum field field, const char *what)
{
	report_unchecked(report, RULE_UNPUBLISHED, field, "The site does not publish", what);
}

void report_withdraw(struct report *report, enum rule rule, enum field field, size_t line)
{
	struct check_result *result = &report->result;
	size_t kept = 0;

	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (!finding_is(finding, rule) || finding->field != field ||
		    finding->line != line) {
			result->findings[kept++] = *finding;
		}
	}
	result->finding_count = kept;
}

struct finding *report_wait(struct report *report, enum field field, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *message = arena_vprintf(report->arena, format, args);
	va_end(args);
	report->result.start = START_WAITS;
	return add(report, finding_of(report, RULE_WAITS, field, message));
}

void report_sort(struct report *report)
{
	struct check_result *result = &report->result;
	size_t count = result->finding_count;

	if (count < 2) {
		return;
	}
	const struct finding *old =
		arena_copy(report->arena, result->findings, count * sizeof *old);
	struct keyed *order = arena_alloc(report->arena, count * sizeof *order);

	for (size_t i = 0; i < count; i++) {
		int64_t mildness = SEVERITY_ERROR - old[i].severity;

		order[i] = (struct keyed){(mildness << 32) + (int64_t)old[i].line, &old[i]};
	}
	sort_by_key(order, count);
	for (size_t i = 0; i < count; i++) {
		result->findings[i] = *(const struct finding *)order[i].item;
	}
}
