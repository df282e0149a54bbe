/* Requirements that HTCondor takes, but that choose other machines than they seem to. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

struct requirement_check {
	struct submit *submit;
	const struct statement *at;
	const struct expr *whole;
	bool asks_gpus;
};

static const char *const signs[] = {[EXPR_EQUAL] = "==", "!=", "<", "<=", ">", ">="};
static const enum expr_kind mirrored[] = {
	[EXPR_EQUAL] = EXPR_EQUAL, EXPR_UNEQUAL, EXPR_MORE, EXPR_AT_LEAST, EXPR_LESS, EXPR_AT_MOST};

static bool is_like(const char *name, const char *pattern)
{
	return name && fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static bool is_numeric_attribute(const struct expr *expr)
{
	const char *name = expr_attribute(expr);

	return is_like(name, "*Capability") || is_like(name, "*DriverVersion") ||
	       is_like(name, "*GlobalMemoryMb") || is_like(name, "*MaxSupportedVersion");
}

/* The call of a version function in TEST, and the comparison that it stands for; or NULL. */
static const struct expr *version_test(const struct expr *test, enum expr_kind *kind)
{
	static const char *const names[] = {[EXPR_EQUAL] = "versionEQ",
					    NULL,
					    "versionLT",
					    "versionLE",
					    "versionGT",
					    "versionGE"};
	bool compares = test->kind >= EXPR_EQUAL && test->kind <= EXPR_AT_LEAST;
	const struct expr *call = compares ? test->operands[0] : test;

	if (call->kind != EXPR_CALL || call->count != 2) {
		return NULL;
	}
	for (*kind = EXPR_EQUAL; *kind <= EXPR_AT_LEAST; ++*kind) {
		if (compares ? *kind == test->kind && text_equal_nocase(call->name, "versioncmp")
			     : text_equal_nocase(call->name, names[*kind])) {
			return call;
		}
	}
	return NULL;
}

/* The line that asks each GPU for ATTRIBUTE >= MINIMUM in this pool's release; or NULL. */
static const char *gpu_line(const struct requirement_check *check, const char *attribute,
			    const char *minimum)
{
	struct submit *submit = check->submit;
	bool is_capability = is_like(attribute, "*Capability");
	const char *command = is_capability ? "gpus_minimum_capability" : "gpus_minimum_memory";

	if (!check->asks_gpus || (!is_capability && !is_like(attribute, "*GlobalMemoryMb")) ||
	    submit_value(submit, "require_gpus") || submit_value(submit, command) ||
	    condor_compare_version(submit->input->facts, "9.8") < 0) {
		return NULL;
	}
	if (condor_compare_version(submit->input->facts, "23.5") >= 0) {
		return arena_printf(submit->arena, "%s = %s", command, minimum);
	}
	return arena_printf(submit->arena, "require_gpus = %s >= %s",
			    is_capability ? "Capability" : "GlobalMemoryMb", minimum);
}

static void check_versions(const struct requirement_check *check, const struct expr *test)
{
	struct submit *submit = check->submit;
	struct arena *arena = submit->arena;
	enum expr_kind kind = EXPR_EQUAL;
	const struct expr *call = version_test(test, &kind);
	bool is_second = call && is_numeric_attribute(call->operands[1]);

	if (!call || !is_numeric_attribute(call->operands[is_second])) {
		return;
	}
	const struct expr *other = call->operands[!is_second];
	const char *attribute = expr_text(call->operands[is_second], arena);
	const char *version = other->kind == EXPR_LITERAL && other->value.type == VALUE_STRING
				      ? other->value.text
				      : expr_text(other, arena);
	/* Guides have offered this very form as "that version or higher". */
	bool is_backwards = is_second && kind == EXPR_AT_LEAST;
	struct finding *finding = submit_report(
		submit, RULE_REQUIREMENT, check->at,
		is_backwards ? "%s() has its arguments in the wrong order here: it selects GPUs up "
			       "to %s, not that version or higher. Swapping them does not help, "
			       "since %s is a number, which it reads as text."
			     : "%s() compares %s with the text of a number, such as "
			       "8.000000000000000E+00, so it gives wrong results for %s.",
		call->name, version, attribute);

	if (is_second && !is_backwards) {
		kind = mirrored[kind];
	}
	const char *line = test == check->whole && kind == EXPR_AT_LEAST
				   ? gpu_line(check, attribute, version)
				   : NULL;

	if (line) {
		submit_fix(submit, finding, check->at, line);
	} else {
		submit_fix_part(submit, finding, check->at, expr_text(test, arena),
				arena_printf(arena, "%s %s %s", attribute, signs[kind], version));
	}
}

/* GPUs_X and the older CUDAX describe a whole machine. */
static void check_gpu_attribute(const struct requirement_check *check, const struct expr *test)
{
	struct submit *submit = check->submit;
	const char *name = test->kind >= EXPR_IS && test->kind <= EXPR_AT_LEAST
				   ? expr_attribute(test->operands[0])
				   : NULL;
	bool is_old = is_like(name, "CUDA*");

	if (!is_old && !is_like(name, "GPUs_*")) {
		return;
	}
	const char *own = name + (is_old ? strlen("CUDA") : strlen("GPUs_"));
	const char *line =
		test == check->whole && test->kind == EXPR_AT_LEAST
			? gpu_line(check, name, expr_text(test->operands[1], submit->arena))
			: NULL;
	const char *message =
		arena_printf(submit->arena,
			     is_old ? "%s is an old name, which machines since HTCondor 9.8 do not "
				      "have unless their site keeps it."
				    : "A machine has %s only if all of its GPUs agree, so this "
				      "leaves out those with mixed GPUs.",
			     name);

	if (!check->asks_gpus) {
		message = arena_printf(submit->arena,
				       "The job tests %s, but without request_gpus it gets no GPU.",
				       name);
	}
	struct finding *finding = submit_report(
		submit, is_old || !check->asks_gpus ? RULE_REQUIREMENT : RULE_ASK_LESS, check->at,
		"%s", message);

	if (line) {
		submit_fix(submit, finding, check->at, line);
	} else if (check->asks_gpus) {
		report_advise(submit->report, finding, "Test each GPU: use %s in require_gpus.",
			      own);
	}
}

static void check_size(const struct requirement_check *check, const struct expr *test)
{
	struct submit *submit = check->submit;
	const char *name = test->kind == EXPR_MORE || test->kind == EXPR_AT_LEAST
				   ? expr_attribute(test->operands[0])
				   : NULL;

	if (!words_contain_nocase(WORDS("Memory", "Disk", "Cpus"), name) ||
	    test->operands[1]->kind != EXPR_LITERAL) {
		return;
	}
	const char *command =
		arena_printf(submit->arena, "request_%s", arena_lower(submit->arena, name));
	struct finding *finding = submit_report(submit, RULE_REQUIREMENT, check->at,
						"Testing %s chooses a machine that has that much, "
						"but the job is given only its %s.",
						name, command);

	report_advise(submit->report, finding, "Ask for it with %s.", command);
	if (test == check->whole && !submit_value(submit, command)) {
		submit_fix(submit, finding, check->at,
			   arena_printf(submit->arena, "%s = %s", command,
					expr_text(test->operands[1], submit->arena)));
	}
}

static void check_within(const struct requirement_check *check, const struct expr *expr)
{
	check_versions(check, expr);
	check_gpu_attribute(check, expr);
	check_size(check, expr);
	for (size_t i = 0; i < expr->count; i++) {
		check_within(check, expr->operands[i]);
	}
}

void submit_check_requirements(struct submit *submit, const struct job_class *job_class)
{
	static const char *const keys[] = {"requirements", "require_gpus"};
	static const char *const attributes[] = {"Requirements", "RequireGPUs"};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		struct requirement_check check = {submit, submit_setting(submit, keys[i]),
						  ad_find(&job_class->ad, attributes[i]),
						  condor_gpus(&job_class->ad, submit->arena) != 0};

		if (check.at && check.whole) {
			check_within(&check, check.whole);
		}
	}
}
