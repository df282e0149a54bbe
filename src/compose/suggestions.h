/*
 * What a form shows beside the verdict: its fixes, each field's hint, and where else the job could
 * run. Each takes many checks, so they are kept for as long as the job asks for the same, and
 * can be worked out one at a time.
 */
#ifndef BERTH_COMPOSE_SUGGESTIONS_H
#define BERTH_COMPOSE_SUGGESTIONS_H

#include "compose/compose.h"
#include "forecast/sooner.h"

enum {
	SUGGEST_FIXES,
	SUGGEST_OPTIONS,
	SUGGEST_HINTS,
	SUGGESTION_COUNT = SUGGEST_HINTS + FIELD_COUNT
};

enum options_wanted { NO_OPTIONS, SOME_OPTIONS, ALL_OPTIONS };

/* Zeroed, it has none. Hints and options stay as they were until they are worked out again. */
struct suggestions {
	struct fix_list fixes;
	struct start_options options;	/* with NO_OPTIONS, only if the job would wait */
	const char *hints[FIELD_COUNT]; /* NULL for none */

	const struct cluster *cluster; /* whose forecaster is kept between keys; or NULL */
	enum options_wanted options_wanted;
	uint64_t generation;
	struct buf request;
	int64_t last_max[FIELD_COUNT];
	bool is_due[SUGGESTION_COUNT];
	struct arena arenas[SUGGESTION_COUNT];
};

/*
 * Notes which are out of date, now that DRAFT composes to MADE by the facts of GENERATION. What
 * older facts gave is dropped. With EXACT_FIXES, their scripts must have DRAFT's commands too.
 */
void suggestions_follow(struct suggestions *suggestions, const struct draft *draft,
			const struct composition *made, uint64_t generation,
			enum options_wanted options_wanted, bool exact_fixes);
/* Works out one that is out of date. False if there was none. */
bool suggestions_advance(struct suggestions *suggestions, const struct checker *checker,
			 const struct draft *draft, const struct composition *made);
/* Whether, by these facts, all of them together take too long to do between a key and its frame. */
bool suggestions_are_slow(const struct checker *checker);
void suggestions_fini(struct suggestions *suggestions);

#endif
