/* Values, ads, and what can be seen in an expression without evaluating it. */
#include "adapter/condor/classad/classad.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

struct value value_boolean(bool truth)
{
	return (struct value){.type = VALUE_BOOLEAN, .integer = truth};
}

struct value value_integer(int64_t integer)
{
	return (struct value){.type = VALUE_INTEGER, .integer = integer};
}

struct value value_real(double real)
{
	return (struct value){.type = VALUE_REAL, .real = real};
}

struct value value_string(const char *text)
{
	return (struct value){.type = VALUE_STRING, .text = text};
}

struct value value_unknown(const char *why)
{
	return (struct value){.type = VALUE_UNKNOWN, .text = why};
}

bool value_is_number(struct value value)
{
	return value.type >= VALUE_BOOLEAN && value.type <= VALUE_REAL;
}

bool value_is_true(struct value value)
{
	return value_is_number(value) && value_number(value) != 0;
}

double value_number(struct value value)
{
	return value.type == VALUE_REAL ? value.real : (double)value.integer;
}

int64_t value_amount(struct value value)
{
	if (value.type != VALUE_REAL) {
		return value_is_number(value) ? value.integer : UNKNOWN;
	}
	if (!(value.real > -9e18 && value.real < 9e18)) {
		return UNKNOWN;
	}
	return (int64_t)value.real + (value.real > (double)(int64_t)value.real);
}

const char *value_text(struct value value, struct arena *arena)
{
	switch (value.type) {
	case VALUE_BOOLEAN:
		return value.integer ? "true" : "false";
	case VALUE_INTEGER:
		return arena_printf(arena, "%" PRId64, value.integer);
	case VALUE_REAL:
		return arena_printf(arena, "%f", value.real);
	case VALUE_STRING:
		for (const char *at = value.text; *at; at++) {
			if ((unsigned char)*at < ' ' || strchr("\"\\$\x7f", *at)) {
				return NULL;
			}
		}
		return arena_printf(arena, "\"%s\"", value.text);
	default:
		return NULL;
	}
}

const struct expr *expr_literal(struct value value, struct arena *arena)
{
	return arena_copy(arena, &(struct expr){.value = value, .source = ""}, sizeof(struct expr));
}

const char *expr_text(const struct expr *expr, struct arena *arena)
{
	return arena_strndup(arena, expr->source, expr->length);
}

static void add_clauses(struct exprs *clauses, const struct expr *expr, struct arena *arena)
{
	if (expr->kind == EXPR_AND) {
		add_clauses(clauses, expr->operands[0], arena);
		add_clauses(clauses, expr->operands[1], arena);
	} else {
		*ARENA_PUSH(arena, clauses->items, clauses->count) = expr;
	}
}

struct exprs expr_clauses(const struct expr *expr, struct arena *arena)
{
	struct exprs clauses = {0};

	if (expr) {
		add_clauses(&clauses, expr, arena);
	}
	return clauses;
}

const char *expr_attribute(const struct expr *expr)
{
	const struct expr *side = expr->kind == EXPR_SELECT ? expr->operands[0] : NULL;
	bool is_sided =
		side && side->kind == EXPR_NAME &&
		(text_equal_nocase(side->name, "MY") || text_equal_nocase(side->name, "TARGET"));

	return is_sided || expr->kind == EXPR_NAME ? expr->name : NULL;
}

const struct expr *expr_mention(const struct expr *expr, const char *name)
{
	const struct expr *found = NULL;

	if (!expr || text_equal_nocase(expr_attribute(expr), name)) {
		return expr;
	}
	for (size_t i = 0; i < expr->count && !found; i++) {
		found = expr_mention(expr->operands[i], name);
	}
	return found;
}

/* Where NAME is, or else where it belongs. */
static size_t position(const struct ad *ad, const char *name, bool *found)
{
	size_t low = 0, high = ad->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		int order = strcasecmp(name, ad->items[middle].name);

		if (order == 0) {
			*found = true;
			return middle;
		}
		if (order < 0) {
			high = middle;
		} else {
			low = middle + 1;
		}
	}
	return low;
}

void ad_set(struct ad *ad, const char *name, const struct expr *expr, struct arena *arena)
{
	bool found = false;
	size_t at = position(ad, name, &found);

	if (!found) {
		ARENA_PUSH(arena, ad->items, ad->count);
		memmove(&ad->items[at + 1], &ad->items[at],
			(ad->count - 1 - at) * sizeof *ad->items);
	}
	ad->items[at] = (struct attribute){name, expr};
}

void ad_set_value(struct ad *ad, const char *name, struct value value, struct arena *arena)
{
	ad_set(ad, name, expr_literal(value, arena), arena);
}

const struct expr *ad_find(const struct ad *ad, const char *name)
{
	for (bool found = false; ad; ad = ad->base) {
		size_t at = position(ad, name, &found);

		if (found) {
			return ad->items[at].expr;
		}
	}
	return NULL;
}

struct value ad_value(const struct ad *ad, const char *name, struct arena *arena)
{
	const struct expr *expr = ad_find(ad, name);

	if (expr && expr->kind == EXPR_LITERAL) {
		return expr->value;
	}
	return expr ? expr_evaluate(expr, ad, NULL, arena) : (struct value){0};
}

int64_t ad_amount(const struct ad *ad, const char *name, struct arena *arena)
{
	return value_amount(ad_value(ad, name, arena));
}

const char *ad_text(const struct ad *ad, const char *name, struct arena *arena)
{
	struct value value = ad_value(ad, name, arena);

	return value.type == VALUE_STRING ? value.text : NULL;
}

bool ad_is_true(const struct ad *ad, const char *name, struct arena *arena)
{
	return value_is_true(ad_value(ad, name, arena));
}
