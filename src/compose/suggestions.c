#include "compose/suggestions.h"

#include "base/text.h"

#include <string.h>

enum { MANY_KINDS = 40, MANY_QUEUES = 40 };

bool suggestions_are_slow(const struct checker *checker)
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
		if (draft_is_directive(draft, field) || field == FIELD_CSV ||
		    field == FIELD_PARTS || field == FIELD_OPTIONS) {
			buf_printf(out, "%d %s\n", draft->shown[field], draft_get(draft, field));
		}
	}
	for (size_t i = 0; i < result->finding_count; i++) {
		buf_printf(out, "%s\n", result->findings[i].rule);
	}
}

void suggestions_follow(struct suggestions *suggestions, const struct draft *draft,
			const struct composition *made, uint64_t generation,
			enum options_wanted options_wanted, bool exact_fixes)
{
	struct buf request = {0};

	describe(&request, draft, made);

	bool differs = suggestions->generation != generation ||
		       !text_equal(buf_text(&request), buf_text(&suggestions->request));

	for (size_t i = 0; i < SUGGESTION_COUNT; i++) {
		suggestions->is_due[i] = suggestions->is_due[i] || differs;
	}
	suggestions->is_due[SUGGEST_FIXES] |= exact_fixes;
	suggestions->is_due[SUGGEST_OPTIONS] |= suggestions->options_wanted != options_wanted;
	if (suggestions->is_due[SUGGEST_FIXES]) {
		suggestions->fixes = (struct fix_list){0};
	}
	/* Options point into the facts; hints do not. */
	if (suggestions->generation != generation) {
		suggestions->options = (struct start_options){0};
	}
	suggestions->generation = generation;
	suggestions->options_wanted = options_wanted;
	buf_fini(&suggestions->request);
	suggestions->request = request;
}

/* The request of each option borrows its text from the one that was ranked. */
static struct start_options rank_options(const struct suggestions *suggestions,
					 const struct checker *checker, const struct draft *draft,
					 const struct composition *made)
{
	struct forecaster *forecaster =
		suggestions->cluster ? cluster_forecaster(suggestions->cluster)
				     : forecaster_new(&checker->facts, checker->adapter->job_ops,
						      checker->arena);
	struct start_search search = {.own.request = draft_request(checker, draft),
				      .is_brief = suggestions->options_wanted != ALL_OPTIONS};
	struct request *own = &search.own.request;

	search.request = *own;
	search.request.account = search.request.qos = NULL;
	/* MADE lasts only until the next key, so the job is checked again with berth's picks. */
	own->queue = arena_strdup(checker->arena, made->request.queue);
	own->account = arena_strdup(checker->arena, made->request.account);
	own->qos = arena_strdup(checker->arena, made->request.qos);
	own->gpus.type = arena_strdup(checker->arena, made->request.gpus.type);
	own->memory = made->request.memory;
	search.own.result = advice_check(checker, made->script, strlen(made->script)).result;
	if (suggestions->options_wanted == NO_OPTIONS &&
	    search.own.result.start == START_FITS_NOW) {
		struct start_forecast start =
			start_of_request(forecaster, own, &search.own.result, checker->arena);

		if (!start.likely_s) {
			return (struct start_options){.own.start = start};
		}
	}
	if (suggestions->options_wanted == NO_OPTIONS &&
	    search.own.result.verdict != VERDICT_RUNS) {
		return (struct start_options){0};
	}
	return start_options_rank(forecaster, checker, &search);
}

bool suggestions_advance(struct suggestions *suggestions, const struct checker *checker,
			 const struct draft *draft, const struct composition *made)
{
	struct checker own = *checker;
	size_t index = 0;

	while (index < SUGGESTION_COUNT && !suggestions->is_due[index]) {
		index++;
	}
	if (index == SUGGESTION_COUNT) {
		return false;
	}
	suggestions->is_due[index] = false;
	own.arena = &suggestions->arenas[index];
	arena_fini(own.arena);
	if (index == SUGGEST_FIXES) {
		suggestions->fixes = composition_fixes(&own, made);
	} else if (index == SUGGEST_OPTIONS) {
		suggestions->options = rank_options(suggestions, &own, draft, made);
	} else {
		enum field field = (enum field)(index - SUGGEST_HINTS);

		/* Limits can leave gaps, and a search from the last answer may stay in one. */
		if (!suggestions_are_slow(checker)) {
			suggestions->last_max[field] = 0;
		}
		suggestions->hints[field] =
			draft_shows(draft, field)
				? field_hint(&own, made, field, &suggestions->last_max[field])
				: NULL;
	}
	return true;
}

void suggestions_fini(struct suggestions *suggestions)
{
	for (size_t i = 0; i < SUGGESTION_COUNT; i++) {
		arena_fini(&suggestions->arenas[i]);
	}
	buf_fini(&suggestions->request);
	*suggestions = (struct suggestions){0};
}
