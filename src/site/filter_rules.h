/* The "filter" key of a profile. */
#ifndef BERTH_SITE_FILTER_RULES_H
#define BERTH_SITE_FILTER_RULES_H

#include "model/filter_rules.h"

struct document;

/* Replaces RULES, if DOC has that key. */
void filter_rules_read(struct filter_rules *rules, struct document *doc);

#endif
