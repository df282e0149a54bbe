/* The 'credits' of a profile. */
#ifndef BERTH_SITE_CREDITS_H
#define BERTH_SITE_CREDITS_H

#include "model/credits.h"

struct document;

/* DOC's rates; EARLIER, which may be NULL, if it gives none. */
const struct credit_rates *credits_read(struct document *doc, const struct credit_rates *earlier);

#endif
