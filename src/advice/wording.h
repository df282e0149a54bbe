/* Verdicts and states in the words that commands and the dashboard both use. */
#ifndef BERTH_ADVICE_WORDING_H
#define BERTH_ADVICE_WORDING_H

#include "base/table.h"
#include "model/verdict.h"

enum tone judgement_tone(const struct judgement *judgement);
/* As "Would never start". */
const char *judgement_headline(const struct judgement *judgement);
/* Sentences on where it would go, and on its cost; empty where there is nothing to say. */
const char *judgement_place(const struct judgement *judgement, struct arena *arena);
const char *judgement_price(const struct judgement *judgement, struct arena *arena);

/* "waiting (PENDING)": the scheduler's word, which may be NULL, follows only where it differs. */
struct label state_words(const char *plain, const char *native);

#endif
