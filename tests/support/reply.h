/* Feeds a reader the output of its commands, with no process run. */
#ifndef BERTH_TESTS_SUPPORT_REPLY_H
#define BERTH_TESTS_SUPPORT_REPLY_H

#include "run/fetch.h"
#include "tests/support/test.h"

#define REPLY_TOKEN "testtoken0"

/* One step of a transcript. */
const char *reply_step(const char *name, const char *output, int status, const char *error_text);
/* As alice, uid 1001. SETTINGS may be NULL. The snapshot lasts as long as the program. */
struct fetch_result reply_read(const struct reader *reader, struct snapshot *settings,
			       const char *steps);

#endif
