/* A job as a form holds it: the text of each box, as typed. Templates are drafts too. */
#ifndef BERTH_COMPOSE_DRAFT_H
#define BERTH_COMPOSE_DRAFT_H

#include "adapter/rules.h"
#include "base/buf.h"

/* In the form's order. */
enum form_field {
	BOX_COMMAND,
	BOX_GPUS,
	BOX_GPU_TYPE,
	BOX_GPU_CAPABILITY,
	BOX_GPU_MEMORY,
	BOX_GPU_CUDA,
	BOX_NODES,
	BOX_TASKS,
	BOX_TASKS_PER_NODE,
	BOX_ARRAY,
	BOX_CORES,
	BOX_MEMORY,
	BOX_DISK,
	BOX_TIME,
	BOX_INPUTS,
	BOX_QUEUE,
	BOX_ACCOUNT,
	BOX_QOS,
	BOX_NAME,
	BOX_MODULES,
	BOX_CONDA,
	BOX_CONTAINER,
	BOX_CACHES,
	BOX_FEATURES,
	BOX_WHOLE_NODES,
	BOX_REQUEUE,
	BOX_LOG,
	BOX_COUNT
};

enum form_field_kind { BOX_IS_TEXT, BOX_IS_NAME, BOX_IS_COUNT, BOX_IS_AMOUNT, BOX_IS_YES_NO };

struct form_field_spec {
	const char *key; /* stable: options and files use it */
	const char *label;
	enum form_field_kind kind;
	enum field field; /* FIELD_NONE for a box that goes into the commands */
	const char *help; /* one line */
};

extern const struct form_field_spec box_specs[BOX_COUNT];

/* A zeroed draft is empty. */
struct draft {
	const struct rules *rules; /* of the scheduler that it is for; NULL for the usual boxes */
	struct buf title, about;
	int64_t order;	  /* among the templates */
	bool interactive; /* it is run at once, on the terminal, rather than queued as a script */
	bool parallel;	  /* the command is started once for each task */
	struct buf setup; /* shell lines before the command */
	unsigned shown;	  /* a bit for each box that this kind of work needs */
	struct buf boxes[BOX_COUNT];
	struct buf guessed_memory; /* what a built-in template put in that box */
	bool leaves_defaults; /* berth picks no queue, account or QOS, as a submit filter will */
	struct buf script;    /* the script that is being edited; empty for a new one */
	struct buf path;      /* where that came from, or was saved */
	struct buf directory; /* that it is sent from, if it is an earlier job's; else empty */
};

void draft_fini(struct draft *draft);
void draft_copy(struct draft *to, const struct draft *from);
void draft_set(struct draft *draft, enum form_field box, const char *text);
const char *draft_get(const struct draft *draft, enum form_field box);
const char *draft_trimmed(const struct draft *draft, enum form_field box, struct arena *arena);
/* Whether the memory is still berth's guess, and not the user's choice. */
bool draft_owns_memory(const struct draft *draft);
/* BOX in the words of the draft's scheduler, and whether that has any use for it. */
struct form_field_spec draft_box(const struct draft *draft, enum form_field box);
bool draft_has_box(const struct draft *draft, enum form_field box);
bool draft_shows(const struct draft *draft, enum form_field box);
/* Where it came from or was saved; else a harmless file name made from the job's. */
const char *draft_file_name(const struct draft *draft, struct arena *arena);
/* Whether it would queue a job that does nothing. */
bool draft_lacks_command(const struct draft *draft);

/* What follows the count in the GPUs box: nothing for a total, or "/node" and the like. */
const char *box_gpus_unit(enum gpus_per per);
/* What REQUEST has for BOX, as a person would type it. */
const char *box_from_request(enum form_field box, const struct request *request,
			     struct arena *arena);
/* Takes any start of yes or no, and a template's true or false. Empty text is no. */
bool box_read_yes(const char *text, bool *yes, struct error *err);
/* Sets REQUEST's member for BOX from TEXT, which it borrows. Empty text clears it. */
bool box_to_request(enum form_field box, const char *text, struct request *request,
		    struct error *err) __attribute__((nonnull));

#endif
