/* Verdicts and states in the words that commands and the dashboard both use. */
#ifndef BERTH_ADVICE_WORDING_H
#define BERTH_ADVICE_WORDING_H

#include "base/table.h"
#include "model/verdict.h"

enum tone check_result_tone(const struct check_result *result);
/* As "Would never start". */
const char *check_result_headline(const struct check_result *result);
/* Sentences on where it would go, and on its cost; empty where there is nothing to say. */
const char *check_result_place(const struct check_result *result, const char *queue_word,
			       struct arena *arena);
const char *check_result_price(const struct check_result *result, struct arena *arena);

/* "waiting (PENDING)": the scheduler's word, which may be NULL, follows only where it differs. */
struct label state_label(const char *plain, const char *native);

/* matches.c: the machines that a script's jobs match, in words. */

/* How many machines each kind of job matches; and where all are alike, what each need costs. */
struct words matches_describe(const struct check_result *result, struct arena *arena);
/* How many more machines the first kind of job would match, for each need under FIELD. */
int64_t matches_cost(const struct check_result *result, enum field field);

#endif
