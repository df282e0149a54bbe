/* Other forms of a new job, for a site whose submit filter refuses the one that berth wrote. */
#ifndef BERTH_COMPOSE_ALTERNATIVES_H
#define BERTH_COMPOSE_ALTERNATIVES_H

#include "compose/compose.h"

/* It differs only in what berth chose, never in what the user did. */
struct alternative {
	const char *summary; /* a sentence, as "It names partition standard and QOS normal." */
	struct composition composition;

	const char *queue, *account, *qos; /* that it names; or NULL */
	bool drops_memory, leaves_defaults;
};

struct alternative_list {
	struct alternative *items;
	size_t count;
};

enum { MAX_ALTERNATIVES = 6 };

/* The likeliest to be taken first. MADE is DRAFT composed; an edited script has no other form. */
struct alternative_list composition_alternatives(const struct checker *checker,
						 const struct draft *draft,
						 const struct composition *made);
/* DRAFT then composes to the script of ALTERNATIVE. */
void draft_apply_alternative(struct draft *draft, const struct alternative *alternative);

#endif
