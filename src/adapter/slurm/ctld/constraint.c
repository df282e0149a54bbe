#include "adapter/slurm/ctld/constraint.h"

#include <string.h>

struct nesting {
	bool in_parentheses, in_brackets, had_brackets;
};

static bool scan_term(const char **cursor, struct nesting *nesting, struct feature_term *term,
		      struct arena *arena)
{
	const char *at = *cursor;

	if (*at == '[' && !nesting->had_brackets && !nesting->in_parentheses) {
		nesting->in_brackets = nesting->had_brackets = true;
		at++;
	}
	term->opens = *at == '(' && !nesting->in_parentheses;
	nesting->in_parentheses = nesting->in_parentheses || term->opens;
	at += term->opens;
	term->offset += (size_t)(at - *cursor);
	term->name = arena_strndup(arena, at, strcspn(at, "&,|*[]()"));
	term->bracketed = nesting->in_brackets;
	at += strlen(term->name);
	term->closes = *at == ')' && nesting->in_parentheses;
	nesting->in_parentheses = nesting->in_parentheses && !term->closes;
	at += term->closes;
	if (*at == '*') {
		at++;
		term->count = amount_scan(&at);
		if (term->count < 1 || nesting->in_parentheses) {
			return false;
		}
	}
	if (*at == ']' && nesting->in_brackets) {
		nesting->in_brackets = false;
		at++;
	}
	*cursor = at;
	return *term->name;
}

/* Within brackets, "&" needs counts on both sides and "|" allows none. */
static bool count_alternatives(struct constraint *constraint)
{
	const struct feature_term *before = NULL;
	bool either = false, inside = false;

	for (size_t i = 0; i < constraint->count; i++) {
		const struct feature_term *term = &constraint->terms[i];

		if (!inside) {
			either = term->either;
		}
		inside = (inside || term->opens) && !term->closes;
		if (inside || !term->bracketed) {
			continue;
		}
		if (before &&
		    (either ? before->count || term->count : !before->count || !term->count)) {
			return false;
		}
		constraint->alternatives += before && either;
		before = term;
	}
	return true;
}

bool constraint_parse(const char *text, struct constraint *constraint, struct arena *arena)
{
	struct nesting nesting = {0};
	bool either = false;

	*constraint = (struct constraint){.alternatives = 1};
	for (const char *at = text; at && *at;) {
		struct feature_term *term = ARENA_PUSH(arena, constraint->terms, constraint->count);

		*term = (struct feature_term){.offset = (size_t)(at - text), .either = either};
		if (!scan_term(&at, &nesting, term, arena) || (*at && !strchr("&,|", *at))) {
			return false;
		}
		either = *at == '|';
		at += *at != '\0';
	}
	return !nesting.in_brackets && !nesting.in_parentheses && count_alternatives(constraint);
}

static size_t group_start(const struct constraint *constraint, size_t last)
{
	size_t first = last;

	while (constraint->terms[last].closes && !constraint->terms[first].opens) {
		first--;
	}
	return first;
}

bool constraint_group_admits(const struct constraint *constraint, size_t last,
			     const struct node_kind *kind)
{
	size_t first = group_start(constraint, last);
	bool met = true;

	for (size_t i = first; i <= last; i++) {
		bool has = words_contain(kind->features, constraint->terms[i].name);

		met = i > first && constraint->terms[i].either ? met || has : met && has;
	}
	return met;
}

bool constraint_admits(const struct constraint *constraint, size_t alternative,
		       const struct node_kind *kind)
{
	bool met = true, inside = false, counted = false, brackets_met = false;
	size_t seen = 0;

	for (size_t i = 0; i < constraint->count; i++) {
		const struct feature_term *term = &constraint->terms[i];

		inside = (inside || term->opens) && !term->closes;
		if (inside) {
			continue;
		}
		bool has = constraint_group_admits(constraint, i, kind);

		counted = counted || term->count;
		if (term->bracketed) {
			brackets_met =
				brackets_met || (has && (term->count || seen == alternative));
			seen++;
		} else {
			met = constraint->terms[group_start(constraint, i)].either ? met || has
										   : met && has;
		}
	}
	/* With a count, the job's other nodes may be of any kind. */
	return (met || counted) && (brackets_met || seen == 0 || (counted && seen == 1));
}

bool constraint_may_admit(const struct constraint *constraint, const struct node_kind *kind)
{
	for (size_t i = 0; i < constraint->alternatives; i++) {
		if (constraint_admits(constraint, i, kind)) {
			return true;
		}
	}
	return false;
}
