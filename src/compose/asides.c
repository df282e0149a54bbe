#include "compose/asides.h"

#include "advice/pick.h"
#include "base/text.h"

enum { MANY_KINDS = 40, MANY_QUEUES = 40 };

bool asides_are_slow(const struct checker *checker)
{
	const struct facts *facts = &checker->facts;

	return (facts->inventory && facts->inventory->kind_count > MANY_KINDS) ||
	       (facts->queues && facts->queues->count > MANY_QUEUES);
}

/* All that they depend on, but the facts. The findings stand for what the commands bring. */
static void describe(struct buf *out, const struct draft *draft, const struct composition *made)
{
	const struct check_result *result = &made->review.result;

	buf_printf(out, "%d %d %d\n%s\n", draft->leaves_defaults, draft_owns_memory(draft),
		   made->first_fault, buf_text(&draft->script));
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		if (draft_is_directive(draft, field)) {
			buf_printf(out, "%d %s\n", draft->shown[field], draft_get(draft, field));
		}
	}
	for (size_t i = 0; i < result->finding_count; i++) {
		buf_printf(out, "%s\n", result->findings[i].rule);
	}
}

void asides_follow(struct asides *asides, const struct draft *draft, const struct composition *made,
		   uint64_t generation, enum options_wanted options_wanted, bool exact_fixes)
{
	struct buf request = {0};

	describe(&request, draft, made);

	bool differs = asides->generation != generation ||
		       !text_equal(buf_text(&request), buf_text(&asides->request));

	for (size_t i = 0; i < ASIDE_COUNT; i++) {
		asides->is_due[i] = asides->is_due[i] || differs;
	}
	asides->is_due[ASIDE_FIXES] |= exact_fixes;
	asides->is_due[ASIDE_OPTIONS] |= asides->options_wanted != options_wanted;
	if (asides->is_due[ASIDE_FIXES]) {
		asides->fixes = (struct fix_list){0};
	}
	if (asides->generation != generation) { /* they point into the facts, as no hint does */
		asides->options = (struct option_list){0};
	}
	asides->generation = generation;
	asides->options_wanted = options_wanted;
	buf_fini(&asides->request);
	asides->request = request;
}

/* The request of each option borrows its text from the one that was ranked. */
static struct option_list rank_options(const struct asides *asides, const struct checker *checker,
				       const struct draft *draft)
{
	if (asides->options_wanted == NO_OPTIONS) {
		return (struct option_list){0};
	}
	struct request asked = draft_request(checker, draft);

	return (asides->options_wanted == ALL_OPTIONS ? advice_rank : advice_rank_briefly)(
		checker, &asked, false);
}

bool asides_advance(struct asides *asides, const struct checker *checker, const struct draft *draft,
		    const struct composition *made)
{
	struct checker keeper = *checker;
	size_t aside = 0;

	while (aside < ASIDE_COUNT && !asides->is_due[aside]) {
		aside++;
	}
	if (aside == ASIDE_COUNT) {
		return false;
	}
	asides->is_due[aside] = false;
	keeper.arena = &asides->arenas[aside];
	arena_fini(keeper.arena);
	if (aside == ASIDE_FIXES) {
		asides->fixes = composition_fixes(&keeper, made);
	} else if (aside == ASIDE_OPTIONS) {
		asides->options = rank_options(asides, &keeper, draft);
	} else {
		enum field field = (enum field)(aside - ASIDE_HINTS);

		/* Limits can leave gaps, in which a search that starts from the last answer may
		 * stay. */
		asides->last_max[field] = asides_are_slow(checker) ? asides->last_max[field] : 0;
		asides->hints[field] =
			draft_shows(draft, field)
				? field_hint(&keeper, made, field, &asides->last_max[field])
				: NULL;
	}
	return true;
}

void asides_fini(struct asides *asides)
{
	for (size_t i = 0; i < ASIDE_COUNT; i++) {
		arena_fini(&asides->arenas[i]);
	}
	buf_fini(&asides->request);
	*asides = (struct asides){0};
}
