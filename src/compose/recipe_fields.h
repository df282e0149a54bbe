/* The fields that add to both the request and the commands. A fault goes into the composition. */
#ifndef BERTH_COMPOSE_RECIPE_FIELDS_H
#define BERTH_COMPOSE_RECIPE_FIELDS_H

#include "compose/compose.h"

/* These two change OUT's asked request. */
void recipe_read_csv(const struct checker *checker, const struct draft *draft,
		     struct composition *out);
void recipe_read_options(const struct checker *checker, const struct draft *draft,
			 struct composition *out);
/* Changes its final request, which must have its commands; or its script, if that is edited. */
void recipe_add_parts(const struct checker *checker, const struct draft *draft,
		      struct composition *out);

#endif
