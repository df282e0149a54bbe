/* A job as a form holds it: the text of each field, as typed. Templates are drafts too. */
#ifndef BERTH_COMPOSE_DRAFT_H
#define BERTH_COMPOSE_DRAFT_H

#include "adapter/rules.h"
#include "base/buf.h"
#include "base/error.h"
#include "model/request.h"

/* field_text.c: the value of a field as a person types it. */

/* Empty if REQUEST does not set FIELD. */
const char *field_format(enum field field, const struct request *request, struct arena *arena);
/* Sets FIELD in REQUEST from TEXT, which it borrows. Empty text clears it. */
bool field_parse(enum field field, const char *text, struct request *request, struct error *err)
	__attribute__((nonnull));
/* Takes any start of yes or no, and a template's true or false. Empty text is no. */
bool field_parse_flag(const char *text, bool *yes, struct error *err);
/* What follows a count of GPUs: nothing for a total, or "/node" and the like. */
extern const char *const gpus_units[GPUS_PER_SOCKET + 1];

/* What a parallel command is, as far as that decides how it is started. */
enum program_kind { PROGRAM_ANY, PROGRAM_MPI, PROGRAM_PYTORCH, PROGRAM_KIND_COUNT };

/* A zeroed draft is empty. */
struct draft {
	const struct rules *rules; /* of the scheduler that it is for; NULL for the usual fields */
	struct buf title, about;
	int64_t order;	  /* among the templates */
	bool interactive; /* it is run at once, on the terminal, rather than queued as a script */
	bool parallel;	  /* the command is started once for each task */
	enum program_kind program;
	struct buf setup;	 /* shell lines before the command */
	bool shown[FIELD_COUNT]; /* the fields that this kind of work needs */
	struct buf values[FIELD_COUNT];
	struct buf guessed_memory; /* what a built-in template put in that field */
	bool leaves_defaults; /* berth picks no queue, account or QOS, as a submit filter will */
	struct buf script;    /* the script that is being edited; empty for a new one */
	struct buf path;      /* where that came from, or was saved */
	struct buf directory; /* that it is sent from, if it is an earlier job's; else empty */
	struct buf reruns; /* the id of that job, if what depends on it is to wait for this one */
};

void draft_fini(struct draft *draft);
void draft_copy(struct draft *to, const struct draft *from);
void draft_set(struct draft *draft, enum field field, const char *text);
const char *draft_get(const struct draft *draft, enum field field);
const char *draft_trimmed(const struct draft *draft, enum field field, struct arena *arena);
/* Whether the memory is still berth's guess, and not the user's choice. */
bool draft_owns_memory(const struct draft *draft);
/* FIELD in the words of the draft's scheduler. */
struct field_spec draft_spec(const struct draft *draft, enum field field);
/* Whether FIELD can be used with that scheduler. */
bool draft_has_field(const struct draft *draft, enum field field);
/* Whether FIELD goes into the request, rather than into the commands. */
bool draft_is_directive(const struct draft *draft, enum field field);
bool draft_shows(const struct draft *draft, enum field field);
/* Puts the fields that it shows into FIELDS, in the form's order, and gives their number. */
size_t draft_form_fields(const struct draft *draft, enum field fields[FIELD_COUNT]);
/* Where it came from or was saved; else a harmless file name made from the job's. */
const char *draft_file_name(const struct draft *draft, struct arena *arena);
/* Whether it would queue a job that does nothing. */
bool draft_lacks_command(const struct draft *draft);

#endif
