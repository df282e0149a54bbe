/* Taking back a verdict that rests on something unseen. */
#ifndef BERTH_CHECK_DOUBT_H
#define BERTH_CHECK_DOUBT_H

#include "check/report.h"

/*
 * Makes the verdict unknown, with WHY as a warning under RULE; its errors become warnings. A job
 * that is surely refused, for its text or by a rule that the site states, is left so.
 */
void report_doubt(struct report *report, enum rule rule, const char *why);

#endif
