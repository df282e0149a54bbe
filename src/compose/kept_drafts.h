/*
 * The drafts that are neither saved nor submitted, each in a file of its own.
 *
 * Dashboards on several login nodes share these with no lock. Only the one that named a file ever
 * writes it: draft-ID@HOST@PID.yaml while the draft is in its form, and draft-ID.yaml once it is
 * set aside. To go on with a draft is to write a new file and then remove the old, unless the old
 * one's dashboard may still be running.
 *
 * Each change is made in memory at once, and on disk by a task.
 */
#ifndef BERTH_COMPOSE_KEPT_DRAFTS_H
#define BERTH_COMPOSE_KEPT_DRAFTS_H

#include "compose/draft.h"
#include "run/task.h"
#include "session/cluster.h"

/* berth(1) states it. Beyond it, the oldest go. */
enum { MAX_KEPT_DRAFTS = 20 };

enum kept_state { KEPT_STORED, KEPT_TO_WRITE, KEPT_TO_REMOVE };

struct kept_draft {
	char *name; /* of its file */
	struct draft draft;
	int64_t modified_s;
	enum kept_state state;
	bool is_with_task; /* the running task has its latest change */
	struct kept_draft *next;
};

/* Zeroed, it keeps drafts in memory only. It must not move. */
struct kept_drafts {
	char *home, *spare;	  /* directories; the second is for when the first fails, or NULL */
	struct kept_draft *first; /* the newest */
	struct kept_draft *in_form;
	bool wrote_in_form; /* or else it was found, and has not been changed */

	struct task task;
	bool has_changes, wants_list, is_listing;
	bool is_failing, told_of_unread;
};

/* Play in a demo or a replay is not stored. */
void kept_drafts_init(struct kept_drafts *kept, const struct cluster *cluster);
/* Sets the form's draft aside, and waits a little for the disk. False if home lacks a change. */
bool kept_drafts_fini(struct kept_drafts *kept, struct error *err);

/* Has the directories read again. */
void kept_drafts_refresh(struct kept_drafts *kept);
/* Starts what is due and takes in what has come; true if the list was read. ERR may have news. */
bool kept_drafts_advance(struct kept_drafts *kept, struct error *err);

/* The one after AFTER, or the newest for NULL. The form's is left out. */
const struct kept_draft *kept_drafts_next(const struct kept_drafts *kept,
					  const struct kept_draft *after);

/* Stores DRAFT as the latest state of the form's. */
void kept_drafts_update(struct kept_drafts *kept, const struct draft *draft);
/* Keeps the form's draft, and continues with the draft NAME, or with a new one for NULL. */
void kept_drafts_switch(struct kept_drafts *kept, const char *name);
/* Removes that of NAME, or the form's for NULL. */
void kept_drafts_remove(struct kept_drafts *kept, const char *name);

/* A name that no file has had. With IN_FORM, it says which process holds the draft. */
char *kept_name_new(bool in_form);
/* The host on which another dashboard has, or may have, the draft NAME in its form; else NULL. */
const char *kept_name_open_on(const char *name, struct arena *arena);
/* The task_work for a struct kept_drafts. A list that was asked for is packed into OUTPUT. */
bool kept_directory_sync(const void *context, struct buf *output, struct error *err);

#endif
