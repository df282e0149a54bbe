/* The functions that berth has. Any other gives "cannot tell", since HTCondor may have it. */
#include "adapter/condor/classad/evaluate.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

struct function_call {
	struct evaluation *run;
	const struct expr *expr;
	const struct context *scope;
	int variant;
	const struct value *args; /* unless the function is lazy */
	size_t count;
};

static struct value made_string(const struct function_call *call, const char *text)
{
	call->run->steps += strlen(text) / 16;
	return strlen(text) > CLASSAD_MAX_BYTES ? value_unknown("a string of more than 64 KiB")
						: value_string(text);
}

/* A real becomes 8.000000000000000E+00, which is why version functions misjudge numbers. */
static const char *as_text(const struct function_call *call, struct value value)
{
	if (value.type == VALUE_REAL) {
		return value.real == 0 ? "0.0"
				       : arena_printf(call->run->arena, "%.15E", value.real);
	}
	return value.type == VALUE_STRING ? value.text : value_text(value, call->run->arena);
}

static struct value as_number(struct value value)
{
	char *end = NULL;
	double real = value.type == VALUE_STRING ? strtod(value.text, &end) : 0;

	if (value_is_number(value)) {
		return value;
	}
	return end && end != value.text ? value_real(real) : ERROR_VALUE;
}

static struct value if_then_else(const struct function_call *call)
{
	return evaluate_choice(call->run, call->expr, call->scope);
}

/* The first argument, evaluated in each ad of the second: the list, or with VARIANT a count. */
static struct value in_each_ad(const struct function_call *call)
{
	const struct expr *test = evaluate_reference(call->expr->operands[0], call->scope);
	struct value ads = evaluate_in(call->run, call->expr->operands[1], call->scope);
	int64_t matches = 0;

	if (ads.type != VALUE_LIST) {
		return ads.type == VALUE_UNDEFINED && call->variant ? value_integer(0)
								    : value_mismatch(ads);
	}
	struct value *results = arena_alloc(call->run->arena, ads.count * sizeof *results);

	for (size_t i = 0; i < ads.count; i++) {
		results[i] = ads.items[i].type == VALUE_AD
				     ? evaluate_in(call->run, test, ads.items[i].scope)
				     : value_mismatch(ads.items[i]);
		if (results[i].type == VALUE_UNKNOWN) {
			return results[i];
		}
		matches += value_is_true(results[i]);
	}
	ads.items = results;
	return call->variant ? value_integer(matches) : ads;
}

static struct value has_type(const struct function_call *call)
{
	return value_boolean((int)call->args[0].type == call->variant);
}

enum rounding { TOWARD_ZERO, DOWN, UP, TO_EVEN };

static struct value rounded(struct value number, enum rounding rounding)
{
	int64_t up = value_amount(number);

	if (number.type != VALUE_REAL || !known(up)) {
		return known(up) ? value_integer(up) : ERROR_VALUE;
	}
	double gap = (double)up - number.real;
	bool goes_down = rounding == TO_EVEN
				 ? gap > 0.5 || (gap == 0.5 && up % 2)
				 : rounding == DOWN || (rounding == TOWARD_ZERO && up > 0);

	return value_integer(up - (gap > 0 && goes_down));
}

static struct value to_integer(const struct function_call *call)
{
	return rounded(as_number(call->args[0]), (enum rounding)call->variant);
}

static struct value to_real(const struct function_call *call)
{
	struct value number = as_number(call->args[0]);

	return value_is_number(number) ? value_real(value_number(number)) : number;
}

/* VARIANT is 'a' for lower case, 'A' for upper, or 0. */
static struct value concatenate(const struct function_call *call)
{
	SCOPED(buf_fini) struct buf text = {0};

	for (size_t i = 0; i < call->count && text.length <= CLASSAD_MAX_BYTES; i++) {
		const char *part = as_text(call, call->args[i]);

		if (!part) {
			return value_unknown("a list or an ad as text");
		}
		buf_add(&text, part);
	}
	for (size_t i = 0; call->variant && i < text.length; i++) {
		text.data[i] = (char)(call->variant == 'a' ? tolower
							   : toupper)((unsigned char)text.data[i]);
	}
	return made_string(call, buf_finish(&text, call->run->arena));
}

static struct value substring(const struct function_call *call)
{
	const struct value *args = call->args;

	if (args[0].type != VALUE_STRING || args[1].type != VALUE_INTEGER ||
	    args[call->count - 1].type != VALUE_INTEGER) {
		return ERROR_VALUE;
	}
	int64_t size = (int64_t)strlen(args[0].text);
	int64_t from = args[1].integer < 0 ? max64(size + args[1].integer, 0)
					   : min64(args[1].integer, size);
	int64_t length = call->count > 2 ? args[2].integer : size;

	length = length < 0 ? max64(size - from + length, 0) : min64(length, size - from);
	return made_string(call,
			   arena_strndup(call->run->arena, args[0].text + from, (size_t)length));
}

static struct value size_of(const struct function_call *call)
{
	struct value whole = call->args[0];

	if (whole.type == VALUE_STRING) {
		return value_integer((int64_t)strlen(whole.text));
	}
	if (whole.type == VALUE_LIST) {
		return value_integer((int64_t)whole.count);
	}
	return whole.type == VALUE_AD ? value_integer((int64_t)whole.scope->ad->count)
				      : ERROR_VALUE;
}

static bool takes_strings(const struct function_call *call)
{
	for (size_t i = 0; i < call->count; i++) {
		if (call->args[i].type != VALUE_STRING && call->args[i].type != VALUE_UNDEFINED) {
			return false;
		}
	}
	return true;
}

/* The argument at INDEX, cut at the separators that the next one gives. */
static struct words pieces(const struct function_call *call, size_t index)
{
	const struct value *args = call->args + index;
	bool has_separators = index + 1 < call->count && args[1].type == VALUE_STRING;
	const char *text = args[0].type == VALUE_STRING ? args[0].text : "";

	call->run->steps += strlen(text) / 4;
	return words_split(call->run->arena, text, has_separators ? args[1].text : ", \t");
}

static struct value split(const struct function_call *call)
{
	struct words words = pieces(call, 0);
	struct value *items = arena_alloc(call->run->arena, words.count * sizeof *items);

	for (size_t i = 0; i < words.count; i++) {
		items[i] = value_string(words.items[i]);
	}
	return takes_strings(call)
		       ? (struct value){.type = VALUE_LIST, .items = items, .count = words.count}
		       : ERROR_VALUE;
}

static struct value string_list_member(const struct function_call *call)
{
	const struct value *args = call->args;

	if (!takes_strings(call)) {
		return ERROR_VALUE;
	}
	if (args[0].type == VALUE_UNDEFINED) {
		return args[1].type == VALUE_UNDEFINED ? UNDEFINED_VALUE : value_boolean(false);
	}
	return value_boolean((call->variant ? words_contain_nocase : words_contain)(pieces(call, 1),
										    args[0].text));
}

static struct value member(const struct function_call *call)
{
	struct value list = call->args[1];

	if (list.type != VALUE_LIST || call->args[0].type >= VALUE_LIST) {
		return ERROR_VALUE;
	}
	for (size_t i = 0; i < list.count; i++) {
		struct value same = value_operate(EXPR_EQUAL, call->args[0], list.items[i]);

		if (same.type == VALUE_UNKNOWN || value_is_true(same)) {
			return same;
		}
	}
	return value_boolean(false);
}

static struct value search(const struct function_call *call)
{
	call->run->steps += 100;
	return takes_strings(call) ? classad_regexp(call->args[0].text, call->args[1].text,
						    call->count > 2 ? call->args[2].text : "")
				   : ERROR_VALUE;
}

/* VARIANT is EXPR_LESS for the least, EXPR_MORE for the most, or EXPR_ADD for the sum. */
static struct value fold(const struct function_call *call)
{
	struct value list = call->args[0];
	struct value result = call->variant == EXPR_ADD ? value_integer(0) : UNDEFINED_VALUE;
	bool has_real = false;

	if (list.type != VALUE_LIST) {
		return ERROR_VALUE;
	}
	for (size_t i = 0; i < list.count; i++) {
		struct value item = list.items[i];
		struct value step = value_operate((enum expr_kind)call->variant, item, result);

		if (item.type == VALUE_UNDEFINED) {
			continue;
		}
		if (!value_is_number(item)) {
			return item.type == VALUE_UNKNOWN ? item : ERROR_VALUE;
		}
		has_real = has_real || item.type == VALUE_REAL;
		if (call->variant == EXPR_ADD) {
			result = step;
		} else if (result.type == VALUE_UNDEFINED || value_is_true(step)) {
			result = item;
		}
	}
	return has_real ? value_real(value_number(result)) : result;
}

static struct value power(const struct function_call *call)
{
	struct value result = value_integer(1), exponent = call->args[1];

	if (exponent.type != VALUE_INTEGER || exponent.integer < 0 || exponent.integer > 64) {
		return value_unknown("pow() with this exponent");
	}
	for (int64_t i = 0; i < exponent.integer; i++) {
		result = value_operate(EXPR_MULTIPLY, result, call->args[0]);
	}
	return result;
}

/* The first of the steps that is enough; past them all, a multiple of the last. */
static struct value quantize(const struct function_call *call)
{
	struct value wanted = call->args[0], steps = call->args[1], step = steps;

	for (size_t i = 0; steps.type == VALUE_LIST && i < steps.count; i++) {
		step = steps.items[i];
		if (value_is_true(value_operate(EXPR_AT_LEAST, step, wanted))) {
			return step;
		}
	}
	struct value times = value_operate(
		EXPR_DIVIDE, value_operate(EXPR_MULTIPLY, wanted, value_real(1)), step);

	return value_is_number(times) ? value_operate(EXPR_MULTIPLY, rounded(times, UP), step)
				      : times;
}

/* VARIANT is the comparison to make, or 0 for the order itself. */
static struct value compare_versions(const struct function_call *call)
{
	const char *a = as_text(call, call->args[0]), *b = as_text(call, call->args[1]);

	if (!a || !b) {
		return ERROR_VALUE;
	}
	struct value order = value_integer(strverscmp(a, b));

	return call->variant ? value_operate((enum expr_kind)call->variant, order, value_integer(0))
			     : order;
}

enum strictness {
	STRICT,	 /* an argument that is undefined or an error is the result */
	LENIENT, /* it sees those itself */
	LAZY,	 /* it evaluates its own arguments */
};

static const struct function {
	const char *name;
	size_t minimum, maximum;
	struct value (*apply)(const struct function_call *call);
	int variant;
	enum strictness strictness;
} functions[] = {
	{"countMatches", 2, 2, in_each_ad, true, LAZY},
	{"evalInEachContext", 2, 2, in_each_ad, false, LAZY},
	{"ifThenElse", 3, 3, if_then_else, 0, LAZY},
	{"isUndefined", 1, 1, has_type, VALUE_UNDEFINED, LENIENT},
	{"isError", 1, 1, has_type, VALUE_ERROR, LENIENT},
	{"isBoolean", 1, 1, has_type, VALUE_BOOLEAN, LENIENT},
	{"isInteger", 1, 1, has_type, VALUE_INTEGER, LENIENT},
	{"isReal", 1, 1, has_type, VALUE_REAL, LENIENT},
	{"isString", 1, 1, has_type, VALUE_STRING, LENIENT},
	{"isList", 1, 1, has_type, VALUE_LIST, LENIENT},
	{"stringListMember", 2, 3, string_list_member, false, LENIENT},
	{"stringListIMember", 2, 3, string_list_member, true, LENIENT},
	{"int", 1, 1, to_integer, TOWARD_ZERO, STRICT},
	{"floor", 1, 1, to_integer, DOWN, STRICT},
	{"ceiling", 1, 1, to_integer, UP, STRICT},
	{"round", 1, 1, to_integer, TO_EVEN, STRICT},
	{"real", 1, 1, to_real, 0, STRICT},
	{"string", 1, 1, concatenate, 0, STRICT},
	{"strcat", 0, SIZE_MAX, concatenate, 0, STRICT},
	{"toLower", 1, 1, concatenate, 'a', STRICT},
	{"toUpper", 1, 1, concatenate, 'A', STRICT},
	{"substr", 2, 3, substring, 0, STRICT},
	{"size", 1, 1, size_of, 0, STRICT},
	{"split", 1, 2, split, 0, STRICT},
	{"member", 2, 2, member, 0, STRICT},
	{"regexp", 2, 3, search, 0, STRICT},
	{"min", 1, 1, fold, EXPR_LESS, STRICT},
	{"max", 1, 1, fold, EXPR_MORE, STRICT},
	{"sum", 1, 1, fold, EXPR_ADD, STRICT},
	{"pow", 2, 2, power, 0, STRICT},
	{"quantize", 2, 2, quantize, 0, STRICT},
	{"versioncmp", 2, 2, compare_versions, 0, STRICT},
	{"versionEQ", 2, 2, compare_versions, EXPR_EQUAL, STRICT},
	{"versionGE", 2, 2, compare_versions, EXPR_AT_LEAST, STRICT},
	{"versionGT", 2, 2, compare_versions, EXPR_MORE, STRICT},
	{"versionLE", 2, 2, compare_versions, EXPR_AT_MOST, STRICT},
	{"versionLT", 2, 2, compare_versions, EXPR_LESS, STRICT},
};

struct value evaluate_call(struct evaluation *run, const struct expr *expr,
			   const struct context *scope)
{
	const struct function *function =
		FIND_WITH(text_equal_nocase, functions, COUNT_OF(functions), name, expr->name);

	if (!function) {
		return value_unknown(arena_printf(run->arena, "the function %s()", expr->name));
	}
	if (expr->count < function->minimum || expr->count > function->maximum) {
		return ERROR_VALUE;
	}
	struct value *args = arena_alloc(run->arena, expr->count * sizeof *args);
	const struct value *absent = NULL;

	for (size_t i = 0; function->strictness != LAZY && i < expr->count; i++) {
		args[i] = evaluate_in(run, expr->operands[i], scope);
		if (args[i].type == VALUE_UNKNOWN) {
			return args[i];
		}
		if (function->strictness == STRICT && args[i].type <= VALUE_ERROR &&
		    (!absent || args[i].type == VALUE_ERROR)) {
			absent = &args[i];
		}
	}
	return absent ? *absent
		      : function->apply(&(struct function_call){run, expr, scope, function->variant,
								args, expr->count});
}
