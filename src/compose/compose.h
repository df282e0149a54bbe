/* From a draft to a script and its verdict, with no call to the scheduler. */
#ifndef BERTH_COMPOSE_COMPOSE_H
#define BERTH_COMPOSE_COMPOSE_H

#include "advice/advice.h"
#include "compose/draft.h"
#include "compose/sweep.h"

/* It lives in the checker's arena. */
struct composition {
	struct request asked;	/* what the fields say */
	struct request request; /* that, with berth's picks for the fields left empty */
	const char *script;	/* never NULL; without whatever a faulty field holds */
	struct review review;
	const char *faults[FIELD_COUNT]; /* why a field's text cannot be used */
	enum field first_fault;		 /* in the form's order; FIELD_NONE if there is none */
	struct words command;		 /* of an interactive draft */
	const char *option_prefix;	 /* of the words in it that start a new line */
	struct report remarks;		 /* on the commands; REVIEW has them too */
	struct sweep sweep;		 /* with no rows, unless a CSV file was read */
	const char *option_commands;	 /* in place of options that the scheduler lacks, or NULL */
	int64_t gpu_nodes; /* over which the total in the GPUs field was divided; else 1 */
	bool adds_nodes;   /* that total needs more than one node, and none were asked for */
	bool lacks_array;  /* the commands use {task}, and the job is no array */
};

struct composition draft_compose(const struct checker *checker, const struct draft *draft);
/* What the fields say, as composition.asked but with no new commands. */
struct request draft_request(const struct checker *checker, const struct draft *draft);
/* Adds its remarks to another RESULT on its script. */
void composition_add_remarks(const struct composition *composition, struct check_result *result);
/* What is saved or shown: the script, or an interactive draft's command line. */
const char *composition_text(const struct composition *composition, struct arena *arena);

struct fix_list composition_fixes(const struct checker *checker,
				  const struct composition *composition);

/* Makes DRAFT one for this cluster's scheduler, and lowers a template's sizes to what it allows. */
void draft_fit(const struct checker *checker, struct draft *draft);
/* The same for one SIZE. True if the job could run as it was. */
bool draft_fit_size(const struct checker *checker, struct draft *draft, enum field size);
/* Makes DRAFT an edit of the script TEXT. */
bool draft_open(const struct checker *checker, struct draft *draft, const char *text, size_t length,
		struct error *err);
void draft_apply_fix(const struct checker *checker, struct draft *draft, const struct fix *fix);
/* Gives DRAFT's fields the values of REQUEST, and leaves its commands alone. */
void draft_apply_request(const struct checker *checker, struct draft *draft,
			 const struct request *request);

/*
 * A few words on what FIELD can be here, as "up to 96" or "3 free now"; may be empty.
 * *LAST_MAX, the maximum from the last call or 0, speeds up the search.
 */
const char *field_hint(const struct checker *checker, const struct composition *composition,
		       enum field field, int64_t *last_max);
/* The values that exist here for FIELD, except software; empty where any text will do. */
struct words field_choices(const struct checker *checker, const struct composition *composition,
			   enum field field);
/* Whether this cluster can run DRAFT's kind of work at all. */
bool draft_is_possible(const struct checker *checker, const struct draft *draft);

#endif
