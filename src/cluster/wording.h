/* A verdict in the words that commands and the composer both use. */
#ifndef BERTH_CLUSTER_WORDING_H
#define BERTH_CLUSTER_WORDING_H

#include "base/table.h"
#include "model/verdict.h"

enum tone judgement_tone(const struct judgement *judgement);
/* As "Would never start". */
const char *judgement_headline(const struct judgement *judgement);
/* Sentences on where it would go, and on what it would cost; empty where there is nothing to say.
 */
const char *judgement_place(const struct judgement *judgement, struct arena *arena);
const char *judgement_price(const struct judgement *judgement, struct arena *arena);

#endif
