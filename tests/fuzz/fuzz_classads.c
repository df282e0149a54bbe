/* HTCondor's expressions: each line is an attribute of one ad, named A, B, C and so on. */
#include "adapter/condor/classad/classad.h"
#include "tests/fuzz/fuzz.h"

enum { MAX_ATTRIBUTES = 8 };

static void evaluate(const struct input *input)
{
	struct words lines = words_split(input->arena, input->text, "\n");
	enum syntax syntax = *(const enum syntax *)input->subject;
	struct ad ad = {0};

	for (size_t i = 0; i < lines.count && i < MAX_ATTRIBUTES; i++) {
		struct error err = {""};
		const struct expr *expr = expr_parse(lines.items[i], syntax, input->arena, &err);

		require(expr || err.text[0]);
		if (expr) {
			ad_set(&ad, arena_printf(input->arena, "%c", (char)('A' + i)), expr,
			       input->arena);
		}
	}
	for (size_t i = 0; i < ad.count; i++) {
		const struct expr *expr = ad.items[i].expr;

		expr_clauses(expr, input->arena);
		expr_mention(expr, "A");
		expr_text(expr, input->arena);
		value_amount(expr_evaluate(expr, &ad, &ad, input->arena));
	}
}

void fuzz_set_up(void)
{
	static const enum syntax submit = SYNTAX_SUBMIT, json = SYNTAX_JSON;

	fuzz_add("submit", evaluate, &submit);
	fuzz_add("json", evaluate, &json);
}
