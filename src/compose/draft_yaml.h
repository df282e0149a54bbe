/* A draft as text. Templates, kept drafts and the forms of submitted jobs are all stored so. */
#ifndef BERTH_COMPOSE_DRAFT_YAML_H
#define BERTH_COMPOSE_DRAFT_YAML_H

#include "compose/draft.h"

/* Bytes that are not UTF-8 come back as U+FFFD. */
const char *draft_to_yaml(const struct draft *draft, struct arena *arena);
/* Fills the empty DRAFT, which stays empty on failure. NAME is for ERR, with the line. */
bool draft_from_yaml(struct draft *draft, const char *name, const char *text, size_t length,
		     struct error *err);

#endif
