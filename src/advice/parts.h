/* Work that outlasts the time limit or is preempted: it runs in parts, with a script of data/parts.
 */
#ifndef BERTH_ADVICE_PARTS_H
#define BERTH_ADVICE_PARTS_H

#include "advice/advice.h"

enum { MAX_PARTS = 100 };

bool parts_are_possible(const struct adapter *adapter);
/* Makes REQUEST run up to PARTS times, until its commands end by themselves. */
bool parts_add(const struct checker *checker, int64_t parts, struct request *request,
	       struct error *err);
/* The same for a SCRIPT; NULL where it is not for bash, or sees to signals itself. */
const char *parts_add_to_script(const struct checker *checker, int64_t parts, const char *script,
				struct error *err);
/* How many parts SCRIPT may run in; 0 if it was not made so. */
int64_t parts_of_script(const char *script);
/* SCRIPT as each part runs it: the lines that manage the parts become comments, in place. */
const char *parts_commands_alone(const char *script, struct arena *arena);

#endif
