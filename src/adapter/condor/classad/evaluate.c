/* Names and operators. */
#include "adapter/condor/classad/evaluate.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

/* The side of the match that EXPR names, if it is MY or TARGET. */
static bool names_side(const struct expr *expr, const struct context **scope)
{
	bool is_target = expr->kind == EXPR_NAME && text_equal_nocase(expr->name, "TARGET");

	if (!is_target && !(expr->kind == EXPR_NAME && text_equal_nocase(expr->name, "MY"))) {
		return false;
	}
	while ((*scope)->outer) {
		*scope = (*scope)->outer;
	}
	if (is_target) {
		*scope = (*scope)->target;
	}
	return true;
}

/* Leaves *SCOPE where NAME was found, or at a partial ad that may have it, or else NULL. */
static const struct expr *look_up(const char *name, const struct context **scope,
				  bool searches_outward)
{
	const struct context *target = NULL;

	while (*scope) {
		const struct context *here = *scope;
		const struct expr *found = ad_find(here->ad, name);

		if (found || here->ad->is_partial) {
			return found;
		}
		if (searches_outward && here->outer) {
			*scope = here->outer;
		} else {
			*scope = target = searches_outward && !target ? here->target : NULL;
		}
	}
	return NULL;
}

static struct value evaluate_name(struct evaluation *run, const char *name,
				  const struct context *scope, bool searches_outward)
{
	const struct expr *found = look_up(name, &scope, searches_outward);

	if (found) {
		return evaluate_in(run, found, scope);
	}
	if (text_equal_nocase(name, "CurrentTime")) {
		return value_unknown("the time");
	}
	return scope ? value_unknown(name) : UNDEFINED_VALUE;
}

const struct expr *evaluate_reference(const struct expr *expr, const struct context *scope)
{
	const char *name = expr_attribute(expr);
	bool is_sided = expr->kind == EXPR_SELECT && names_side(expr->operands[0], &scope);
	const struct expr *found = name ? look_up(name, &scope, !is_sided) : NULL;

	return found ? found : expr;
}

struct value value_mismatch(struct value value)
{
	return value.type <= VALUE_UNKNOWN ? value : ERROR_VALUE;
}

static struct value select_from(struct evaluation *run, struct value whole, struct value key)
{
	if (whole.type == VALUE_AD && key.type == VALUE_STRING) {
		return evaluate_name(run, key.text, whole.scope, false);
	}
	if (whole.type == VALUE_LIST && key.type == VALUE_INTEGER) {
		return (uint64_t)key.integer < whole.count ? whole.items[key.integer] : ERROR_VALUE;
	}
	if (whole.type == VALUE_LIST && key.type == VALUE_STRING) {
		return value_unknown("an attribute of a list");
	}
	return whole.type <= VALUE_UNKNOWN ? whole : value_mismatch(key);
}

static struct value evaluate_list(struct evaluation *run, const struct expr *list,
				  const struct context *scope)
{
	struct value *items = arena_alloc(run->arena, list->count * sizeof *items);

	for (size_t i = 0; i < list->count; i++) {
		items[i] = evaluate_in(run, list->operands[i], scope);
	}
	return (struct value){.type = VALUE_LIST, .items = items, .count = list->count};
}

static struct value as_truth(struct value value)
{
	return value_is_number(value) ? value_boolean(value_is_true(value)) : value_mismatch(value);
}

/* DECISIVE is what settles it: true for ||, false for &&. */
static struct value evaluate_logic(struct evaluation *run, const struct expr *expr,
				   const struct context *scope, bool decisive)
{
	struct value a = as_truth(evaluate_in(run, expr->operands[0], scope));

	if (a.type == VALUE_ERROR || (a.type == VALUE_BOOLEAN && a.integer == decisive)) {
		return a;
	}
	struct value b = as_truth(evaluate_in(run, expr->operands[1], scope));

	if (a.type == VALUE_BOOLEAN || (b.type == VALUE_BOOLEAN && b.integer == decisive)) {
		return b;
	}
	return a.type == VALUE_UNKNOWN || b.type == VALUE_BOOLEAN ? a : b;
}

struct value evaluate_choice(struct evaluation *run, const struct expr *choice,
			     const struct context *scope)
{
	struct value test = as_truth(evaluate_in(run, choice->operands[0], scope));

	return test.type == VALUE_BOOLEAN
		       ? evaluate_in(run, choice->operands[test.integer ? 1 : 2], scope)
		       : test;
}

static struct value compare(enum expr_kind kind, int order)
{
	if (order == 0) {
		return value_boolean(kind == EXPR_EQUAL || kind == EXPR_AT_MOST ||
				     kind == EXPR_AT_LEAST);
	}
	return value_boolean(kind == EXPR_UNEQUAL || kind == (order < 0 ? EXPR_LESS : EXPR_MORE) ||
			     kind == (order < 0 ? EXPR_AT_MOST : EXPR_AT_LEAST));
}

/* Sums and products wrap, as HTCondor's do. */
static struct value operate_on_integers(enum expr_kind kind, int64_t a, int64_t b)
{
	switch (kind) {
	case EXPR_ADD:
		return value_integer((int64_t)((uint64_t)a + (uint64_t)b));
	case EXPR_SUBTRACT:
		return value_integer((int64_t)((uint64_t)a - (uint64_t)b));
	case EXPR_MULTIPLY:
		return value_integer((int64_t)((uint64_t)a * (uint64_t)b));
	case EXPR_DIVIDE:
	case EXPR_REMAINDER:
		return b == 0 || (a == INT64_MIN && b == -1)
			       ? ERROR_VALUE
			       : value_integer(kind == EXPR_DIVIDE ? a / b : a % b);
	default:
		return compare(kind, compare64(a, b));
	}
}

static struct value operate_on_reals(enum expr_kind kind, double a, double b)
{
	switch (kind) {
	case EXPR_ADD:
		return value_real(a + b);
	case EXPR_SUBTRACT:
		return value_real(a - b);
	case EXPR_MULTIPLY:
		return value_real(a * b);
	case EXPR_DIVIDE:
		return b == 0 ? ERROR_VALUE : value_real(a / b);
	case EXPR_REMAINDER:
		return ERROR_VALUE;
	default:
		return compare(kind, (a > b) - (a < b));
	}
}

static bool is_identical(struct value a, struct value b)
{
	if (a.type != b.type || a.type <= VALUE_ERROR) {
		return a.type == b.type;
	}
	if (a.type == VALUE_STRING) {
		return strcmp(a.text, b.text) == 0;
	}
	return a.type == VALUE_REAL ? a.real == b.real : a.integer == b.integer;
}

struct value value_operate(enum expr_kind kind, struct value a, struct value b)
{
	if (a.type == VALUE_UNKNOWN || b.type == VALUE_UNKNOWN) {
		return a.type == VALUE_UNKNOWN ? a : b;
	}
	if (kind == EXPR_IS || kind == EXPR_ISNT) {
		return a.type == b.type && a.type >= VALUE_LIST
			       ? value_unknown("a comparison of lists or ads")
			       : value_boolean(is_identical(a, b) == (kind == EXPR_IS));
	}
	if (a.type <= VALUE_ERROR || b.type <= VALUE_ERROR) {
		return a.type == VALUE_ERROR || b.type == VALUE_ERROR ? ERROR_VALUE
								      : UNDEFINED_VALUE;
	}
	if (a.type == VALUE_STRING && b.type == VALUE_STRING && kind < EXPR_ADD) {
		return compare(kind, strcasecmp(a.text, b.text));
	}
	if (!value_is_number(a) || !value_is_number(b)) {
		return ERROR_VALUE;
	}
	return a.type == VALUE_REAL || b.type == VALUE_REAL
		       ? operate_on_reals(kind, value_number(a), value_number(b))
		       : operate_on_integers(kind, a.integer, b.integer);
}

/* Those that start by evaluating their first operand. */
static struct value evaluate_operator(struct evaluation *run, const struct expr *expr,
				      const struct context *scope)
{
	struct value a = evaluate_in(run, expr->operands[0], scope);

	switch (expr->kind) {
	case EXPR_SELECT:
		return select_from(run, a, value_string(expr->name));
	case EXPR_INDEX:
		return select_from(run, a, evaluate_in(run, expr->operands[1], scope));
	case EXPR_ELSE:
		return a.type == VALUE_UNDEFINED ? evaluate_in(run, expr->operands[1], scope) : a;
	case EXPR_NOT:
		return value_is_number(a) ? value_boolean(!value_is_true(a)) : as_truth(a);
	case EXPR_NEGATE:
		return value_operate(EXPR_SUBTRACT, value_integer(0), a);
	default:
		return value_operate(expr->kind, a, evaluate_in(run, expr->operands[1], scope));
	}
}

static struct value evaluate_kind(struct evaluation *run, const struct expr *expr,
				  const struct context *scope)
{
	switch (expr->kind) {
	case EXPR_LITERAL:
		return expr->value;
	case EXPR_NAME:
		return evaluate_name(run, expr->name, scope, true);
	case EXPR_SELECT:
		return names_side(expr->operands[0], &scope)
			       ? evaluate_name(run, expr->name, scope, false)
			       : evaluate_operator(run, expr, scope);
	case EXPR_CALL:
		return evaluate_call(run, expr, scope);
	case EXPR_LIST:
		return evaluate_list(run, expr, scope);
	case EXPR_AD:
		scope = arena_copy(run->arena, &(struct context){expr->ad, scope, NULL},
				   sizeof *scope);
		return (struct value){.type = VALUE_AD, .scope = scope};
	case EXPR_CHOICE:
		return evaluate_choice(run, expr, scope);
	case EXPR_OR:
	case EXPR_AND:
		return evaluate_logic(run, expr, scope, expr->kind == EXPR_OR);
	case EXPR_BITS:
		return value_unknown("an operator on bits");
	default:
		return evaluate_operator(run, expr, scope);
	}
}

struct value evaluate_in(struct evaluation *run, const struct expr *expr,
			 const struct context *scope)
{
	if (++run->steps > CLASSAD_MAX_STEPS || run->depth > CLASSAD_MAX_DEPTH) {
		run->steps = CLASSAD_MAX_STEPS;
		return value_unknown(
			"an expression that refers to itself, or takes too many steps");
	}
	run->depth++;
	struct value value = evaluate_kind(run, expr, scope);

	run->depth--;
	return value;
}

struct value expr_evaluate(const struct expr *expr, const struct ad *my, const struct ad *target,
			   struct arena *arena)
{
	/* An ad that is the result keeps pointing at these. */
	struct context *sides = arena_alloc(arena, 2 * sizeof *sides);

	sides[0] = (struct context){my, NULL, target ? &sides[1] : NULL};
	sides[1] = (struct context){target, NULL, &sides[0]};
	return evaluate_in(&(struct evaluation){.arena = arena}, expr, sides);
}
