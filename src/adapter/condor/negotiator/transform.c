/*
 * The language of job transforms (xform_utils.cpp). Where berth cannot tell whether a statement
 * applies, or what it sets, the attribute becomes unknown, which matters only if it is tested.
 */
#include "adapter/condor/negotiator/matching.h"
#include "base/text.h"

#include <string.h>

enum { MAX_NESTING = 16, MAX_EXPANSIONS = 2000 };

#define NAME_CHARS ASCII_ALNUM "_"

/* Ordered, so that "and" is the lesser of two. */
enum truth { NO, MAYBE, YES };

struct transform_branch {
	enum truth applies, none_before;
};

struct transform_run {
	struct ad *job;
	struct arena *arena;
	struct native macros; /* the last of a name holds; a NULL value is unknown */
	struct transform_branch open[MAX_NESTING];
	size_t depth, expansions;
};

/* Stands in the place of an attribute that was taken out. */
static const struct expr deleted = {.source = ""};

static enum truth lesser(enum truth a, enum truth b)
{
	return a < b ? a : b;
}

static enum truth truth_of(struct value value)
{
	if (value.type == VALUE_UNKNOWN) {
		return MAYBE;
	}
	return value_is_true(value) ? YES : NO;
}

static const char *expand(struct transform_run *run, const char *text);

static const char *attribute_as_macro(struct transform_run *run, const char *name,
				      const char *fallback)
{
	const struct expr *expr = ad_find(run->job, name);

	if (!expr || expr == &deleted) {
		return !expr && run->job->is_partial ? NULL : fallback;
	}
	if (expr->kind == EXPR_LITERAL && expr->value.type == VALUE_STRING) {
		return expr->value.text;
	}
	return expr->length ? expr_text(expr, run->arena) : value_text(expr->value, run->arena);
}

/* One that the transform does not set may be among the schedd's settings. */
static const char *macro(struct transform_run *run, char *inside)
{
	const char *name = strsep(&inside, ":"), *attribute = text_after_nocase(name, "MY.");

	if (attribute) {
		return attribute_as_macro(run, attribute, text_or(inside, ""));
	}
	for (size_t i = run->macros.count; i-- > 0;) {
		if (text_equal_nocase(run->macros.items[i].key, name)) {
			return expand(run, run->macros.items[i].value);
		}
	}
	return NULL;
}

/* NULL if berth cannot tell, as for any function such as $INT(). */
static const char *expand(struct transform_run *run, const char *text)
{
	struct buf out = {0};

	while (text && *text) {
		const char *open = text + 1 + strspn(text + 1, NAME_CHARS);

		if (*text != '$' || *open != '(') {
			buf_add_char(&out, *text++);
			continue;
		}
		size_t length = strcspn(open + 1, "()");
		bool is_plain = open == text + 1 && open[1 + length] == ')' &&
				++run->expansions < MAX_EXPANSIONS &&
				out.length < CLASSAD_MAX_BYTES;
		const char *value =
			is_plain ? macro(run, arena_strndup(run->arena, open + 1, length)) : NULL;

		buf_add(&out, text_or(value, ""));
		text = value ? open + length + 2 : NULL;
	}
	const char *expanded = buf_finish(&out, run->arena);

	return text ? expanded : NULL;
}

static const struct expr *expression(struct transform_run *run, const char *text)
{
	const char *expanded = expand(run, text);

	return expanded ? expr_read(expanded, SYNTAX_SUBMIT, run->arena)
			: expr_literal(value_unknown("a macro of a job transform"), run->arena);
}

static struct value evaluate(struct transform_run *run, const char *text)
{
	return expr_evaluate(expression(run, text), run->job, NULL, run->arena);
}

static enum truth is_defined(const struct transform_run *run, const char *attribute)
{
	const struct expr *expr = ad_find(run->job, attribute);

	if (!expr) {
		return run->job->is_partial ? MAYBE : NO;
	}
	if (expr == &deleted) {
		return NO;
	}
	/* The manual has DEFAULT replace a plain "undefined", and 23.9.6 leaves it. */
	return expr->kind == EXPR_LITERAL && expr->value.type <= VALUE_UNKNOWN ? MAYBE : YES;
}

static enum truth condition(struct transform_run *run, const char *test)
{
	if (*test == '!') {
		return YES - condition(run, test + strspn(test, "! \t"));
	}
	const char *attribute = text_after_nocase(test, "defined MY.");

	if (attribute) {
		return is_defined(run, attribute);
	}
	const struct expr *expr = expression(run, test);

	return expr->kind == EXPR_LITERAL && value_is_number(expr->value) ? truth_of(expr->value)
									  : MAYBE;
}

/* False if the ifs do not pair up. */
static bool branch(struct transform_run *run, const char *keyword, const char *test)
{
	if (text_equal_nocase(keyword, "if") && run->depth + 1 < MAX_NESTING) {
		run->open[++run->depth].none_before = YES;
	} else if (text_equal_nocase(keyword, "if") || !run->depth) {
		return false;
	} else if (text_equal_nocase(keyword, "endif")) {
		run->depth--;
		return true;
	}
	struct transform_branch *own = &run->open[run->depth];
	enum truth holds = text_equal_nocase(keyword, "else") ? YES : condition(run, test);

	own->applies = lesser(own[-1].applies, lesser(own->none_before, holds));
	own->none_before = lesser(own->none_before, YES - holds);
	return true;
}

static void assign(struct transform_run *run, const char *name, const struct expr *expr,
		   enum truth applies)
{
	applies = lesser(applies, run->open[run->depth].applies);
	if (applies == YES) {
		ad_set(run->job, name, expr, run->arena);
	} else if (applies == MAYBE) {
		ad_set_value(run->job, name,
			     value_unknown(arena_printf(run->arena,
							"what a job transform makes of %s", name)),
			     run->arena);
	}
}

static void define(struct transform_run *run, const char *name, const char *value)
{
	*ARENA_PUSH(run->arena, run->macros.items, run->macros.count) =
		(struct native_pair){name, run->open[run->depth].applies == YES ? value : NULL};
}

static bool is_name(const char *text)
{
	return *text && !text[strspn(text, NAME_CHARS)];
}

/* False if it is none that berth knows, such as those with a pattern for a name. */
static bool take_command(struct transform_run *run, const char *keyword, char *rest)
{
	const char *name = strsep(&rest, " \t"), *operand = rest ? text_trim(rest) : "";
	const struct expr *old = ad_find(run->job, name);
	bool renames = text_equal_nocase(keyword, "RENAME");

	if (!is_name(name) || *operand == '=') {
		return false;
	}
	if (text_equal_nocase(keyword, "SET")) {
		assign(run, name, expression(run, operand), YES);
	} else if (text_equal_nocase(keyword, "DEFAULT")) {
		assign(run, name, expression(run, operand),
		       old ? YES - is_defined(run, name) : YES);
	} else if (text_equal_nocase(keyword, "EVALSET")) {
		assign(run, name, expr_literal(evaluate(run, operand), run->arena), YES);
	} else if (text_equal_nocase(keyword, "EVALMACRO")) {
		struct value value = evaluate(run, operand);

		define(run, name,
		       value.type == VALUE_STRING ? value.text : value_text(value, run->arena));
		return value.type > VALUE_ERROR; /* an if that tests it would fail the submission */
	} else if (text_equal_nocase(keyword, "DELETE")) {
		assign(run, name, &deleted, YES);
	} else if ((renames || text_equal_nocase(keyword, "COPY")) && is_name(operand)) {
		assign(run, operand, old, old ? YES : is_defined(run, name));
		assign(run, name, &deleted, renames && old ? YES : NO);
	} else {
		return false;
	}
	return true;
}

struct transform_line {
	const char *text, *keyword;
	char *rest;
};

static struct transform_line split_line(const char *text, struct arena *arena)
{
	size_t length = strspn(text, NAME_CHARS ".");

	return (struct transform_line){text, arena_strndup(arena, text, length),
				       text_trim(arena_strdup(arena, text + length))};
}

static bool is_one_of(const struct transform_line *line, struct words keywords)
{
	return *line->rest != '=' && words_contain_nocase(keywords, line->keyword);
}

static bool take_line(struct transform_run *run, struct transform_line line)
{
	if (is_one_of(&line, WORDS("if", "elif", "else", "endif"))) {
		return branch(run, line.keyword, line.rest);
	}
	if (run->open[run->depth].applies == NO ||
	    is_one_of(&line, WORDS("NAME", "REQUIREMENTS")) ||
	    text_equal_nocase(line.text, "TRANSFORM")) {
		return true;
	}
	if (*line.keyword && *line.rest == '=') {
		define(run, line.keyword, text_trim(line.rest + 1));
		return true;
	}
	return take_command(run, line.keyword, line.rest);
}

const char *condor_transform(const char *text, struct ad *job, struct arena *arena)
{
	struct transform_run run = {.job = job, .arena = arena, .open = {{YES, YES}}};
	struct line_reader reader = {.text = text, .at = text};
	struct transform_line *lines = NULL;
	size_t count = 0;

	for (struct statement at = {0}; submit_next_line(&reader, &at, arena);) {
		struct transform_line line = split_line(at.value, arena);

		if (is_one_of(&line, WORDS("REQUIREMENTS"))) { /* wherever it stands */
			run.open->applies = truth_of(evaluate(&run, line.rest));
		}
		*ARENA_PUSH(arena, lines, count) = line;
	}
	for (size_t i = 0; i < count; i++) {
		if (!take_line(&run, lines[i])) {
			return lines[i].text;
		}
	}
	return NULL;
}
