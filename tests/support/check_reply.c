#include "tests/support/check_reply.h"

#include "base/text.h"
#include "base/words.h"
#include "cli/command.h"

#include <jansson.h>

static const char *member(const json_t *object, const char *key)
{
	const char *value = json_string_value(json_object_get(object, key));

	return value ? arena_strdup(&test_arena, value) : NULL;
}

static struct quoted_price read_price(const json_t *cost)
{
	const char *resource = text_or(member(cost, "resource"), "billing");

	return (struct quoted_price){text_after(resource, "gpu") ? text("gres/%s", resource)
								 : resource,
				     json_number_value(json_object_get(cost, "min")),
				     json_number_value(json_object_get(cost, "max"))};
}

static struct quote read_quote(const json_t *priced)
{
	const json_t *costs = json_object_get(priced, "costs");
	const json_t *su = json_object_get(priced, "cost_su");
	struct quote quote = {.count = costs ? json_array_size(costs) : json_is_object(su)};

	quote.prices = arena_alloc(&test_arena, quote.count * sizeof *quote.prices);
	for (size_t i = 0; i < quote.count; i++) {
		quote.prices[i] = read_price(costs ? json_array_get(costs, i) : su);
	}
	return quote;
}

static enum verdict read_verdict(const json_t *file, struct ran ran)
{
	for (enum verdict verdict = VERDICT_RUNS; verdict <= VERDICT_REFUSED; verdict++) {
		if (text_equal(member(file, "verdict"), verdict_name(verdict)) &&
		    ran.status <= EXIT_UNKNOWN) {
			return verdict;
		}
	}
	test_fail("berth check ended with %d:\n%s%s", ran.status, ran.out, ran.err);
}

struct check_reply check_reply_read(struct ran ran)
{
	json_t *report = json_loads(ran.out, 0, NULL);
	const json_t *file = json_array_get(json_object_get(report, "files"), 0);
	const json_t *findings = json_object_get(file, "findings");
	const json_t *fixes = json_object_get(file, "fixes");
	struct check_reply reply = {.verdict = read_verdict(file, ran),
				    .blocks = ran.status == EXIT_PROBLEM,
				    .quote = read_quote(file),
				    .findings = "",
				    .fix_count = json_array_size(fixes)};

	for (size_t i = 0; i < json_array_size(findings); i++) {
		const json_t *finding = json_array_get(findings, i);

		reply.findings = text("%s    %s [%s]\n", reply.findings, member(finding, "message"),
				      member(finding, "rule"));
	}
	reply.fixes = arena_alloc(&test_arena, reply.fix_count * sizeof *reply.fixes);
	for (size_t i = 0; i < reply.fix_count; i++) {
		const json_t *fix = json_array_get(fixes, i);

		reply.fixes[i] = (struct offered_fix){member(fix, "script"), read_quote(fix)};
	}
	json_decref(report);
	return reply;
}

const char *quote_describe(struct quote quote)
{
	struct words prices = {0};

	for (size_t i = 0; i < quote.count; i++) {
		struct quoted_price price = quote.prices[i];

		words_add(&prices, &test_arena,
			  text("%g%s %s-hours", price.min,
			       price.max == price.min ? "" : text(" to %g", price.max),
			       price.tres));
	}
	return quote.count ? words_join(&test_arena, prices, " and ") : "no price";
}
