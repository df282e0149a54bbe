/* From a draft to a script and its verdict, with no call to the scheduler. */
#ifndef BERTH_COMPOSE_COMPOSE_H
#define BERTH_COMPOSE_COMPOSE_H

#include "advice/advice.h"
#include "compose/draft.h"

/* It lives in the advisor's arena. */
struct composition {
	struct request asked;	/* what the boxes say */
	struct request request; /* that, with berth's picks for the boxes left empty */
	const char *script;	/* never NULL; without whatever a faulty box holds */
	struct review review;
	const char *faults[BOX_COUNT]; /* why a box's text cannot be used */
	enum form_field first_fault;   /* BOX_COUNT if there is none */
	struct words command;	       /* of an interactive draft */
	struct report
		remarks;   /* on the commands, which the checker does not read; REVIEW has them */
	int64_t gpu_nodes; /* over which the total in the GPUs box was divided; else 1 */
	bool adds_nodes;   /* that total needs more than one node, and none were asked for */
	bool lacks_array;  /* the commands use {task}, and the job is no array */
};

struct composition compose(const struct checker *checker, const struct draft *draft);
/* What the boxes say, as composition.asked but with no new commands. */
struct request draft_request(const struct checker *checker, const struct draft *draft);
/* Adds its remarks to another RESULT on its script. */
void composition_add_remarks(const struct composition *composition, struct check_result *result);
/* What is saved or shown: the script, or an interactive draft's command line. */
const char *composition_text(const struct composition *composition, struct arena *arena);

struct fix_list composition_fixes(const struct checker *checker,
				  const struct composition *composition);

/* Makes DRAFT one for this cluster's scheduler, and lowers a template's sizes to what it allows. */
void draft_fit(const struct checker *checker, struct draft *draft);
/* Makes DRAFT an edit of the script TEXT. */
bool draft_open(const struct checker *checker, struct draft *draft, const char *text, size_t length,
		struct error *err);
void draft_apply_fix(const struct checker *checker, struct draft *draft, const struct fix *fix);
void draft_apply_option(const struct checker *checker, struct draft *draft,
			const struct option *option);

/* A few words on what BOX can be here, as "up to 96" or "3 free now"; may be empty. */
const char *box_hint(const struct checker *checker, const struct composition *composition,
		     enum form_field box);
/* The same, sooner: *LAST_MOST is the most that BOX could be when last asked, or 0. */
const char *box_hint_again(const struct checker *checker, const struct composition *composition,
			   enum form_field box, int64_t *last_most);
/* The values that exist here for BOX, software aside; empty where any text will do. */
struct words box_choices(const struct checker *checker, const struct composition *composition,
			 enum form_field box);
/* Whether this cluster can run DRAFT's kind of work at all. */
bool draft_is_possible(const struct checker *checker, const struct draft *draft);

#endif
