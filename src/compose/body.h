/* The commands of a new script: what sets the job up, and then what the user typed. */
#ifndef BERTH_COMPOSE_BODY_H
#define BERTH_COMPOSE_BODY_H

#include "compose/compose.h"

/* For OUT's request. Sets OUT's faults, and adds to its remarks. */
const char *body_write(const struct checker *checker, const struct draft *draft,
		       struct composition *out);
/* Warns if OUT's request gives several nodes to a script that had one, and can use no more. */
void body_check_edited(const struct checker *checker, const struct request *original,
		       struct composition *out);

/* WHY is copied. */
void composition_set_fault(struct composition *out, enum field field, const char *why);

#endif
