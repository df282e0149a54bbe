/* The value of a field as a person types it. */
#ifndef BERTH_COMPOSE_FIELD_TEXT_H
#define BERTH_COMPOSE_FIELD_TEXT_H

#include "base/error.h"
#include "model/request.h"

/* Empty if REQUEST does not set FIELD. */
const char *field_format(enum field field, const struct request *request, struct arena *arena);
/* Sets FIELD in REQUEST from TEXT, which it borrows. Empty text clears it. */
bool field_parse(enum field field, const char *text, struct request *request, struct error *err)
	__attribute__((nonnull));
/* Takes any start of yes or no, and a template's true or false. Empty text is no. */
bool field_parse_flag(const char *text, bool *yes, struct error *err);
/* What follows a count of GPUs: nothing for a total, or "/node" and the like. */
extern const char *const gpus_units[GPUS_PER_SOCKET + 1];

#endif
