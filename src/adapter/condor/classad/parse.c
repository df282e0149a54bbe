/* From text to an expression, by precedence climbing. */
#include "adapter/condor/classad/classad.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct parser {
	const char *at;
	const char *end; /* of the last token */
	enum syntax syntax;
	struct arena *arena;
	int nesting;
	bool too_deep;
};

/* One that starts as another does comes before it. A higher rank binds tighter. */
static const struct infix {
	const char *sign;
	enum expr_kind kind;
	int rank;
} infixes[] = {
	{"||", EXPR_OR, 1},	  {"&&", EXPR_AND, 2},	     {"|", EXPR_BITS, 3},
	{"^", EXPR_BITS, 4},	  {"&", EXPR_BITS, 5},	     {"=?=", EXPR_IS, 6},
	{"=!=", EXPR_ISNT, 6},	  {"isnt", EXPR_ISNT, 6},    {"is", EXPR_IS, 6},
	{"==", EXPR_EQUAL, 6},	  {"!=", EXPR_UNEQUAL, 6},   {">>>", EXPR_BITS, 8},
	{">>", EXPR_BITS, 8},	  {"<<", EXPR_BITS, 8},	     {"<=", EXPR_AT_MOST, 7},
	{">=", EXPR_AT_LEAST, 7}, {"<", EXPR_LESS, 7},	     {">", EXPR_MORE, 7},
	{"+", EXPR_ADD, 9},	  {"-", EXPR_SUBTRACT, 9},   {"*", EXPR_MULTIPLY, 10},
	{"/", EXPR_DIVIDE, 10},	  {"%", EXPR_REMAINDER, 10},
};

static struct expr *parse_whole(struct parser *parser);
static struct expr *parse_unary(struct parser *parser);

static bool is_name_char(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

/* Ends a token at END, and passes the blanks and comments after it. */
static void pass_to(struct parser *parser, const char *end)
{
	parser->end = end;
	for (const char *close;; end = close) {
		end += strspn(end, " \t\r\n");
		close = text_after(end, "/*") ? strstr(end + 2, "*/") : NULL;
		if (close) {
			close += 2;
		} else if (text_after(end, "//")) {
			close = end + strcspn(end, "\n");
		} else {
			break;
		}
	}
	parser->at = end;
}

static bool sees(const struct parser *parser, const char *sign)
{
	size_t length = strlen(sign);

	return strncasecmp(parser->at, sign, length) == 0 &&
	       !(is_name_char(*sign) && is_name_char(parser->at[length]));
}

static bool take(struct parser *parser, const char *sign)
{
	bool seen = sees(parser, sign);

	if (seen) {
		pass_to(parser, parser->at + strlen(sign));
	}
	return seen;
}

static struct expr *start(struct parser *parser, enum expr_kind kind, const char *source)
{
	return arena_copy(parser->arena, &(struct expr){.kind = kind, .source = source},
			  sizeof(struct expr));
}

/* Each of these two passes NULL on. */
static struct expr *add(struct parser *parser, struct expr *expr, const struct expr *operand)
{
	if (!expr || !operand) {
		return NULL;
	}
	*ARENA_PUSH(parser->arena, expr->operands, expr->count) = operand;
	expr->depth = (int)max64(expr->depth, operand->depth + 1);
	parser->too_deep = parser->too_deep || expr->depth > CLASSAD_MAX_DEPTH;
	return parser->too_deep ? NULL : expr;
}

static struct expr *finish(const struct parser *parser, struct expr *expr)
{
	if (expr) {
		expr->length = (size_t)(parser->end - expr->source);
	}
	return expr;
}

static const char *read_escape(const struct parser *parser, const char *at, struct buf *text)
{
	static const char letters[] = "ntrbf", meanings[] = "\n\t\r\b\f";
	const char *letter = strchr(letters, at[1]);

	if (parser->syntax == SYNTAX_SUBMIT) { /* a string that ends the text may end in one */
		bool escapes = at[1] == '"' && at[2];

		buf_add_char(text, at[escapes]);
		return at + 1 + escapes;
	}
	buf_add_char(text, *(letter ? &meanings[letter - letters] : &at[1]));
	return at + 2;
}

static const char *read_quoted(struct parser *parser)
{
	const char *at = parser->at + 1;
	struct buf text = {0};

	while (*at && *at != *parser->at) {
		if (*at == '\\' && at[1]) {
			at = read_escape(parser, at, &text);
		} else {
			buf_add_char(&text, *at++);
		}
	}
	const char *read = buf_finish(&text, parser->arena);

	if (*at) {
		pass_to(parser, at + 1);
	}
	return *at ? read : NULL;
}

static const char *read_name(struct parser *parser)
{
	const char *name = parser->at, *end = name;

	if (*name == '\'') {
		return read_quoted(parser);
	}
	while (is_name_char(*end) && !isdigit((unsigned char)*name)) {
		end++;
	}
	if (end == name) {
		return NULL;
	}
	pass_to(parser, end);
	return arena_strndup(parser->arena, name, (size_t)(end - name));
}

static bool read_number(struct parser *parser, struct value *value)
{
	char *end;
	const char *after = parser->at + strspn(parser->at, "0123456789");

	*value = *after && strchr(".eE", *after) ? value_real(strtod(parser->at, &end))
						 : value_integer(strtoll(parser->at, &end, 10));
	if (is_name_char(*end)) {
		return false;
	}
	pass_to(parser, end);
	return true;
}

static struct expr *parse_items(struct parser *parser, struct expr *expr, const char *close)
{
	while (expr && !take(parser, close)) {
		expr = !expr->count || take(parser, ",") ? add(parser, expr, parse_whole(parser))
							 : NULL;
	}
	return expr;
}

static struct expr *parse_ad(struct parser *parser, struct expr *expr)
{
	struct ad *ad = arena_alloc(parser->arena, sizeof *ad);

	while (!take(parser, "]")) {
		const char *name = read_name(parser);
		const struct expr *value = name && take(parser, "=") ? parse_whole(parser) : NULL;

		if (!value || !(take(parser, ";") || sees(parser, "]"))) {
			return NULL;
		}
		ad_set(ad, name, value, parser->arena);
	}
	expr->kind = EXPR_AD;
	expr->ad = ad;
	return expr;
}

static struct expr *parse_word(struct parser *parser, struct expr *expr)
{
	static const struct {
		const char *word;
		struct value value;
	} constants[] = {
		{"true", {.type = VALUE_BOOLEAN, .integer = 1}},
		{"false", {.type = VALUE_BOOLEAN}},
		{"undefined", {.type = VALUE_UNDEFINED}},
		{"error", {.type = VALUE_ERROR}},
	};

	for (size_t i = 0; i < COUNT_OF(constants); i++) {
		if (take(parser, constants[i].word)) {
			expr->value = constants[i].value;
			return expr;
		}
	}
	expr->name = read_name(parser);
	if (!expr->name) {
		return NULL;
	}
	expr->kind = take(parser, "(") ? EXPR_CALL : EXPR_NAME;
	return expr->kind == EXPR_CALL ? parse_items(parser, expr, ")") : expr;
}

static struct expr *parse_primary(struct parser *parser)
{
	const char *at = parser->at;

	if (take(parser, "(")) {
		struct expr *inner = parse_whole(parser);

		return inner && take(parser, ")") ? inner : NULL;
	}
	struct expr *expr = start(parser, EXPR_LITERAL, at);

	if (take(parser, "{")) {
		expr->kind = EXPR_LIST;
		expr = parse_items(parser, expr, "}");
	} else if (take(parser, "[")) {
		expr = parse_ad(parser, expr);
	} else if (*at == '"') {
		expr->value = value_string(read_quoted(parser));
		return expr->value.text ? finish(parser, expr) : NULL;
	} else if (isdigit((unsigned char)at[*at == '.'])) {
		return read_number(parser, &expr->value) ? finish(parser, expr) : NULL;
	} else {
		expr = parse_word(parser, expr);
	}
	return finish(parser, expr);
}

static struct expr *parse_postfix(struct parser *parser)
{
	const char *source = parser->at;
	struct expr *expr = parse_primary(parser);

	while (expr) {
		if (take(parser, ".")) {
			struct expr *select = start(parser, EXPR_SELECT, source);

			select->name = read_name(parser);
			expr = select->name ? finish(parser, add(parser, select, expr)) : NULL;
		} else if (take(parser, "[")) {
			expr = add(parser, start(parser, EXPR_INDEX, source), expr);
			expr = add(parser, expr, parse_whole(parser));
			expr = expr && take(parser, "]") ? finish(parser, expr) : NULL;
		} else {
			break;
		}
	}
	return expr;
}

static struct expr *nested(struct parser *parser, struct expr *(*parse)(struct parser *))
{
	parser->too_deep = parser->too_deep || parser->nesting >= CLASSAD_MAX_NESTING;
	parser->nesting++;
	struct expr *expr = parser->too_deep ? NULL : parse(parser);

	parser->nesting--;
	return expr;
}

static struct expr *parse_unary(struct parser *parser)
{
	const char *source = parser->at;

	if (take(parser, "+")) {
		return nested(parser, parse_unary);
	}
	if (!take(parser, "!") && !take(parser, "-") && !take(parser, "~")) {
		return parse_postfix(parser);
	}
	static const enum expr_kind kinds[] = {EXPR_NOT, EXPR_NEGATE, EXPR_BITS};
	enum expr_kind kind = kinds[strcspn("!-~", (char[]){*source, '\0'})];

	return finish(parser,
		      add(parser, start(parser, kind, source), nested(parser, parse_unary)));
}

static struct expr *parse_infix(struct parser *parser, int min_rank)
{
	const char *source = parser->at;
	struct expr *left = parse_unary(parser);

	while (left) {
		const struct infix *infix = infixes, *end = infixes + COUNT_OF(infixes);

		while (infix < end && !sees(parser, infix->sign)) {
			infix++;
		}
		if (infix == end || infix->rank < min_rank) {
			break;
		}
		take(parser, infix->sign);
		left = add(parser, start(parser, infix->kind, source), left);
		left = finish(parser, add(parser, left, parse_infix(parser, infix->rank + 1)));
	}
	return left;
}

static struct expr *parse_choice(struct parser *parser)
{
	const char *source = parser->at;
	struct expr *expr = parse_infix(parser, 1);

	if (!expr || !take(parser, "?")) {
		return expr;
	}
	bool is_else = take(parser, ":");

	expr = add(parser, start(parser, is_else ? EXPR_ELSE : EXPR_CHOICE, source), expr);
	expr = add(parser, expr, parse_whole(parser));
	if (expr && !is_else) {
		expr = take(parser, ":") ? add(parser, expr, parse_whole(parser)) : NULL;
	}
	return finish(parser, expr);
}

static struct expr *parse_whole(struct parser *parser)
{
	return nested(parser, parse_choice);
}

const struct expr *expr_parse(const char *text, enum syntax syntax, struct arena *arena,
			      struct error *err)
{
	struct parser parser = {.syntax = syntax, .arena = arena};
	bool too_long = strlen(text) > CLASSAD_MAX_BYTES;

	pass_to(&parser, text);
	struct expr *expr = too_long ? NULL : parse_whole(&parser);

	if (too_long || parser.too_deep) {
		expr = start(&parser, EXPR_LITERAL, text);
		expr->length = strlen(text);
		expr->value = value_unknown(too_long ? "an expression of more than 64 KiB"
						     : "an expression that is nested too deeply");
		return expr;
	}
	if (*parser.at) {
		error_format(err, "there is an error at '%.30s'", parser.at);
	} else if (!expr) {
		error_format(err, "it is incomplete");
	}
	return *parser.at ? NULL : expr;
}

const struct expr *expr_read(const char *text, enum syntax syntax, struct arena *arena)
{
	struct error ignored;
	const struct expr *expr = expr_parse(text, syntax, arena, &ignored);

	return expr ? expr
		    : expr_literal(value_unknown("an expression that it cannot read"), arena);
}
