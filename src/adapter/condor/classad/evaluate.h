/* What the evaluator and its functions share. */
#ifndef BERTH_ADAPTER_CONDOR_CLASSAD_EVALUATE_H
#define BERTH_ADAPTER_CONDOR_CLASSAD_EVALUATE_H

#include "adapter/condor/classad/classad.h"

#define UNDEFINED_VALUE ((struct value){.type = VALUE_UNDEFINED})
#define ERROR_VALUE ((struct value){.type = VALUE_ERROR})

struct evaluation {
	struct arena *arena;
	size_t steps;
	int depth;
};

struct value evaluate_in(struct evaluation *run, const struct expr *expr,
			 const struct context *scope);
/* The expression that EXPR names, if it is an attribute; else EXPR. */
const struct expr *evaluate_reference(const struct expr *expr, const struct context *scope);
/* The second or third of CHOICE's operands, by the first. */
struct value evaluate_choice(struct evaluation *run, const struct expr *choice,
			     const struct context *scope);
struct value evaluate_call(struct evaluation *run, const struct expr *expr,
			   const struct context *scope);
/* The result of an operation on a VALUE of the wrong type: undefined and unknown pass through. */
struct value value_mismatch(struct value value);
/* KIND is a comparison or arithmetic. */
struct value value_operate(enum expr_kind kind, struct value a, struct value b);
/* Whether PATTERN, in the part of PCRE that POSIX can stand in for, finds anything in TEXT. */
struct value classad_regexp(const char *pattern, const char *text, const char *options);

#endif
