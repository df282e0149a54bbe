/* berth's ClassAd subset, against the values that HTCondor gives. */
#include "adapter/condor/classad/classad.h"
#include "base/text.h"
#include "tests/support/condor.h"

#include <inttypes.h>
#include <string.h>

/* As HTCondor prints it. */
static const char *shown(struct value value)
{
	static const char *const names[] = {"undefined", "error", "cannot tell"};
	struct words items = {0};

	switch (value.type) {
	case VALUE_BOOLEAN:
		return value.integer ? "true" : "false";
	case VALUE_INTEGER:
		return text("%" PRId64, value.integer);
	case VALUE_REAL:
		return text("%.1f", value.real);
	case VALUE_STRING:
		return text("\"%s\"", value.text);
	case VALUE_LIST:
		for (size_t i = 0; i < value.count; i++) {
			words_add(&items, &test_arena, shown(value.items[i]));
		}
		return text("{ %s }", words_join(&test_arena, items, ","));
	case VALUE_AD:
		return "an ad";
	default:
		return names[value.type];
	}
}

static const char *evaluated(const char *source)
{
	struct error err;
	const struct expr *expr = expr_parse(source, SYNTAX_SUBMIT, &test_arena, &err);

	return expr ? shown(expr_evaluate(expr, &(struct ad){0}, NULL, &test_arena))
		    : "(does not parse)";
}

static const char *repeated(const char *part, int times)
{
	struct buf all = {0};

	while (times--) {
		buf_add(&all, part);
	}
	return buf_finish(&all, &test_arena);
}

static void every_captured_case_agrees(void **state)
{
	struct words rows =
		words_split(&test_arena, test_read(CONDOR_FIXTURES "/classad-cases.tsv"), "\n");

	assert_int_equal(rows.count, 88);
	for (size_t i = 1; i < rows.count; i++) {
		struct words cells = words_split(&test_arena, rows.items[i], "\t");
		const char *wanted = text_after(cells.items[0], "nosuchfunction") ? "cannot tell"
										  : cells.items[1];

		assert_string_equal(text("%s: %s", cells.items[0], evaluated(cells.items[0])),
				    text("%s: %s", cells.items[0], wanted));
	}
}

static void what_berth_lacks_is_never_a_mismatch(void **state)
{
	assert_string_equal(evaluated("userHome(\"a\") =?= undefined"), "cannot tell");
	assert_string_equal(evaluated("!isError(time()) && true"), "cannot tell");
	assert_string_equal(evaluated("(1 & 3) == 1"), "cannot tell");
	assert_string_equal(evaluated("regexp(\"a(?!b)\", \"ac\")"), "cannot tell");
	assert_string_equal(evaluated("countMatches(f(c), {[c = 1]})"), "cannot tell");
	assert_string_equal(evaluated("time() > 0 || true"), "true");
	assert_string_equal(evaluated("false && time() > 0"), "false");
}

static void patterns_are_read_as_pcre(void **state)
{
	assert_string_equal(evaluated("regexp(\"^(?:gpu|cpu)[\\d.]+?-\\w{2}$\", \"gpu1.2-ab\")"),
			    "true");
	assert_string_equal(evaluated("regexp(\"(?i)\\ba10\\b\", \"NVIDIA A100\")"), "false");
	assert_string_equal(evaluated("regexp(\"a\\-b\\.c\", \"a-b.c\")"), "true");
}

static void limits_give_cannot_tell(void **state)
{
	assert_string_equal(evaluated(text("%s1%s", repeated("(", 90), repeated(")", 90))), "1");
	assert_string_equal(evaluated(text("1%s", repeated(" + 1", 1000))), "1001");
	assert_string_equal(evaluated(text("%s1%s", repeated("(", 9000), repeated(")", 9000))),
			    "cannot tell");
	assert_string_equal(evaluated(text("%strue", repeated("!", 9000))), "cannot tell");
	assert_string_equal(evaluated(text("1%s", repeated("+1", 9000))), "cannot tell");
	assert_string_equal(evaluated(text("\"%s\"", repeated("a", 70000))), "cannot tell");
	assert_string_equal(evaluated("[a = b + b; b = a + a].a"), "cannot tell");
	assert_string_equal(evaluated("regexp(\"((a{99}){99}){99}\", \"a\")"), "cannot tell");
	assert_string_equal(evaluated(text("regexp(\"a.{400}c\", \"%s\")", repeated("a", 9000))),
			    "cannot tell");
}

static void any_text_is_survived(void **state)
{
	struct words tokens =
		words_split(&test_arena,
			    "( ) { } [ ] , ; . ? : ?: = == =?= ! - * / % && || < a MY TARGET 0 1 "
			    "2.5 1e999 9223372036854775807 \"x\" \"\\ ' undefined "
			    "substr( pow( quantize( round( min( regexp( split( member( "
			    "countMatches( strcat( size(",
			    " ");
	uint64_t seed = 7;
	int parsed = 0;

	for (int i = 0; i < 20000; i++) {
		const char *source = "";

		for (uint64_t n = test_random(&seed, 7) + 1; n > 0; n--) {
			source = text("%s %s", source,
				      tokens.items[test_random(&seed, tokens.count)]);
		}
		parsed += !text_equal(evaluated(source), "(does not parse)");
	}
	assert_in_range(parsed, 300, 5000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_captured_case_agrees),
		cmocka_unit_test(what_berth_lacks_is_never_a_mismatch),
		cmocka_unit_test(patterns_are_read_as_pcre),
		cmocka_unit_test(limits_give_cannot_tell),
		cmocka_unit_test(any_text_is_survived),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
