/* The part of HTCondor's ClassAd language that berth speaks: expressions, ads and their values. */
#ifndef BERTH_ADAPTER_CONDOR_CLASSAD_CLASSAD_H
#define BERTH_ADAPTER_CONDOR_CLASSAD_CLASSAD_H

#include "base/amount.h"
#include "base/error.h"
#include "base/words.h"

enum {
	CLASSAD_MAX_BYTES = 65536, /* of an expression, or of a string that one makes */
	CLASSAD_MAX_NESTING = 100, /* of brackets and the like */
	CLASSAD_MAX_DEPTH = 1500,  /* of operators in a row, and of names that stand for others */
	CLASSAD_MAX_STEPS = 50000, /* of one evaluation */
};

enum classad_type {
	VALUE_UNDEFINED,
	VALUE_ERROR,
	VALUE_UNKNOWN, /* berth cannot tell; HTCondor would give one of the others */
	VALUE_BOOLEAN,
	VALUE_INTEGER,
	VALUE_REAL,
	VALUE_STRING,
	VALUE_LIST,
	VALUE_AD,
};

struct value {
	enum classad_type type;
	union {
		int64_t integer; /* or a boolean */
		double real;
		const char *text; /* of VALUE_UNKNOWN, what berth lacks */
		const struct context *scope;
		const struct value *items;
	};
	size_t count; /* of a list */
};

enum expr_kind {
	EXPR_LITERAL,
	EXPR_NAME,
	EXPR_SELECT, /* NAME within its operand */
	EXPR_INDEX,
	EXPR_CALL,
	EXPR_LIST,
	EXPR_AD,
	EXPR_CHOICE, /* a ? b : c */
	EXPR_ELSE,   /* a ?: b */
	EXPR_OR,
	EXPR_AND,
	EXPR_NOT,
	EXPR_NEGATE,
	EXPR_BITS, /* any operator on bits, which berth reads but does not work out */
	EXPR_IS,
	EXPR_ISNT,
	EXPR_EQUAL,
	EXPR_UNEQUAL,
	EXPR_LESS,
	EXPR_AT_MOST,
	EXPR_MORE,
	EXPR_AT_LEAST,
	EXPR_ADD,
	EXPR_SUBTRACT,
	EXPR_MULTIPLY,
	EXPR_DIVIDE,
	EXPR_REMAINDER,
};

struct expr {
	enum expr_kind kind;
	int depth;
	union {
		struct value value;
		const char *name;
		const struct ad *ad;
	};
	const struct expr **operands;
	size_t count;
	const char *source; /* its part of the parsed text, without the brackets around it */
	size_t length;
};

struct exprs {
	const struct expr **items;
	size_t count;
};

struct attribute {
	const char *name;
	const struct expr *expr;
};

/* A zeroed ad is empty. Names ignore case. */
struct ad {
	struct attribute *items; /* sorted */
	size_t count;
	const struct ad *base; /* has what this one lacks; or NULL */
	bool is_partial;       /* what it lacks may exist anyway */
};

/* Where names are sought: in AD, in the ads around it, and then in the other side of a match. */
struct context {
	const struct ad *ad;
	const struct context *outer, *target;
};

/* In submit files a backslash escapes only a quote; in JSON it escapes as in C. */
enum syntax { SYNTAX_SUBMIT, SYNTAX_JSON };

/*
 * NULL if TEXT is no expression. One past berth's limits gives VALUE_UNKNOWN. The result points
 * into TEXT.
 */
const struct expr *expr_parse(const char *text, enum syntax syntax, struct arena *arena,
			      struct error *err);
/* The same, but what is no expression gives VALUE_UNKNOWN too. */
const struct expr *expr_read(const char *text, enum syntax syntax, struct arena *arena);
const struct expr *expr_literal(struct value value, struct arena *arena);
const char *expr_text(const struct expr *expr, struct arena *arena);
/* The operands of EXPR's outermost &&s, or else EXPR itself; none if it is NULL. */
struct exprs expr_clauses(const struct expr *expr, struct arena *arena);
/* The attribute that EXPR is, as "a", "MY.a" or "TARGET.a"; else NULL. */
const char *expr_attribute(const struct expr *expr);
/* The first place in EXPR, which may be NULL, that names the attribute NAME; or NULL. */
const struct expr *expr_mention(const struct expr *expr, const char *name);

/* NAME is borrowed. */
void ad_set(struct ad *ad, const char *name, const struct expr *expr, struct arena *arena);
void ad_set_value(struct ad *ad, const char *name, struct value value, struct arena *arena);
const struct expr *ad_find(const struct ad *ad, const char *name);

/* The value lives in ARENA, or in the ads. TARGET may be NULL. */
struct value expr_evaluate(const struct expr *expr, const struct ad *my, const struct ad *target,
			   struct arena *arena);
struct value ad_value(const struct ad *ad, const char *name, struct arena *arena);
/* UNKNOWN or NULL unless the attribute has a value of that kind. Reals are rounded up. */
int64_t ad_amount(const struct ad *ad, const char *name, struct arena *arena);
const char *ad_text(const struct ad *ad, const char *name, struct arena *arena);
bool ad_is_true(const struct ad *ad, const char *name, struct arena *arena);

struct value value_boolean(bool truth);
struct value value_integer(int64_t integer);
struct value value_real(double real);
struct value value_string(const char *text);
struct value value_unknown(const char *why);
/* Booleans count as numbers, and numbers as booleans. */
bool value_is_number(struct value value);
bool value_is_true(struct value value);
double value_number(struct value value);
/* UNKNOWN unless it is a number. */
int64_t value_amount(struct value value);
/* As a submit file would give it; NULL if it is no number or string, or would need escaping. */
const char *value_text(struct value value, struct arena *arena);

#endif
