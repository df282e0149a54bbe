#include "compose/kept_drafts.h"

#include "base/clock.h"
#include "base/text.h"
#include "compose/draft_yaml.h"

#include <stdlib.h>
#include <string.h>

enum { DEADLINE_MS = 10000, LAST_WAIT_MS = 2000 };

void kept_drafts_init(struct kept_drafts *kept, const struct cluster *cluster)
{
	SCOPED(arena_fini) struct arena arena = {0};
	const char *problem, *cache = cluster_cache_path(cluster, &problem);

	*kept = (struct kept_drafts){0};
	if (!cluster_is_recorded(cluster)) {
		kept->home = xstrdup(file_user_path(&arena, USER_STATE, ""));
		kept->home[strlen(kept->home) - 1] = '\0'; /* its last slash */
		kept->spare = cache && !problem ? xstrdup(cache) : NULL;
	}
}

static struct kept_draft *find(const struct kept_drafts *kept, const char *name)
{
	struct kept_draft *entry = kept->first;

	while (entry && !text_equal(entry->name, name)) {
		entry = entry->next;
	}
	return entry;
}

/* It goes in at LINK, and takes over NAME. */
static struct kept_draft *add(struct kept_draft **link, char *name, const struct draft *draft)
{
	struct kept_draft *entry = xcalloc(1, sizeof *entry);

	entry->name = name;
	draft_copy(&entry->draft, draft);
	entry->next = *link;
	*link = entry;
	return entry;
}

static void forget(struct kept_drafts *kept, struct kept_draft *entry)
{
	struct kept_draft **link = &kept->first;

	while (*link != entry) {
		link = &(*link)->next;
	}
	*link = entry->next;
	free(entry->name);
	draft_fini(&entry->draft);
	free(entry);
}

static void mark(struct kept_drafts *kept, struct kept_draft *entry, enum kept_state state)
{
	entry->state = state;
	entry->is_with_task = false;
	kept->has_changes = true;
	if (state == KEPT_TO_REMOVE && !kept->home) {
		forget(kept, entry);
	}
}

/* The limit holds for those that are only in memory too. */
static void limit_unwritten(struct kept_drafts *kept)
{
	size_t count = 0;

	for (struct kept_draft *entry = kept->first, *next; entry; entry = next) {
		next = entry->next;
		if (entry->state == KEPT_TO_WRITE && ++count > MAX_KEPT_DRAFTS &&
		    entry != kept->in_form) {
			mark(kept, entry, KEPT_TO_REMOVE);
		}
	}
}

/* Puts DRAFT under a new name, in place of the form's old file. */
static struct kept_draft *write_new(struct kept_drafts *kept, const struct draft *draft,
				    bool in_form)
{
	struct kept_draft *entry = add(&kept->first, kept_name_new(in_form), draft);

	entry->modified_s = clock_wall_ms() / 1000;
	mark(kept, entry, KEPT_TO_WRITE);
	kept_drafts_remove(kept, NULL);
	return entry;
}

void kept_drafts_update(struct kept_drafts *kept, const struct draft *draft)
{
	if (kept->wrote_in_form) {
		draft_copy(&kept->in_form->draft, draft);
		mark(kept, kept->in_form, KEPT_TO_WRITE);
	} else {
		kept->in_form = write_new(kept, draft, true);
		kept->wrote_in_form = true;
		limit_unwritten(kept);
	}
}

void kept_drafts_switch(struct kept_drafts *kept, const char *name)
{
	SCOPED(arena_fini) struct arena arena = {0};

	if (kept->wrote_in_form) {
		write_new(kept, &kept->in_form->draft, false);
	}
	/* Another dashboard's stays its own, and the form has a copy. */
	struct kept_draft *next =
		name && !kept_name_open_on(name, &arena) ? find(kept, name) : NULL;

	kept->in_form = next && next->state != KEPT_TO_REMOVE ? next : NULL;
}

void kept_drafts_remove(struct kept_drafts *kept, const char *name)
{
	struct kept_draft *entry = name ? find(kept, name) : kept->in_form;

	if (entry == kept->in_form) {
		kept->in_form = NULL;
		kept->wrote_in_form = false;
	}
	if (entry) {
		mark(kept, entry, KEPT_TO_REMOVE);
	}
}

const struct kept_draft *kept_drafts_next(const struct kept_drafts *kept,
					  const struct kept_draft *after)
{
	const struct kept_draft *entry = after ? after->next : kept->first;

	while (entry && (entry->state == KEPT_TO_REMOVE || entry == kept->in_form)) {
		entry = entry->next;
	}
	return entry;
}

void kept_drafts_refresh(struct kept_drafts *kept)
{
	kept->wants_list = !kept->is_listing;
}

/* Each task gets every change not yet stored, so a failed write is retried by the next task. */
static void start_task(struct kept_drafts *kept)
{
	for (struct kept_draft *entry = kept->first; entry; entry = entry->next) {
		entry->is_with_task = entry->state != KEPT_STORED;
	}
	kept->is_listing = kept->wants_list;
	kept->has_changes = kept->wants_list = false;
	task_start(&kept->task, kept_directory_sync, kept, DEADLINE_MS);
}

static void note_stored(struct kept_drafts *kept)
{
	for (struct kept_draft *entry = kept->first, *next; entry; entry = next) {
		next = entry->next;
		if (entry->is_with_task && entry->state == KEPT_TO_REMOVE) {
			forget(kept, entry);
		} else if (entry->is_with_task) {
			entry->state = KEPT_STORED;
		}
	}
}

static void add_found(struct kept_drafts *kept, const char *name, const struct draft_file *file)
{
	struct kept_draft **link = &kept->first;

	while (*link && (*link)->modified_s >= file->modified_s) {
		link = &(*link)->next;
	}
	add(link, xstrdup(name), &file->draft)->modified_s = file->modified_s;
}

/* Of two files with one name, the spare comes first and is the newer. */
static void take_list(struct kept_drafts *kept, struct error *err)
{
	struct draft_file file;

	for (struct kept_draft *entry = kept->first, *next; entry; entry = next) {
		next = entry->next;
		if (entry->state == KEPT_STORED && entry != kept->in_form) {
			forget(kept, entry);
		}
	}
	for (size_t offset = 0; draft_file_unpack(&kept->task.output, &offset, &file);) {
		const char *name = strrchr(file.path, '/') + 1;

		if (file.err.text[0] && !kept->told_of_unread) {
			error_format(err, "A draft could not be read: %s", file.err.text);
			kept->told_of_unread = true;
		} else if (!file.err.text[0] && !find(kept, name)) {
			add_found(kept, name, &file);
		}
		draft_fini(&file.draft);
	}
}

static bool task_stored_all(const struct kept_drafts *kept, struct error *err)
{
	bool ok = task_succeeded(&kept->task, kept->home, err);
	const struct child *child = kept->task.child;

	if (!ok && kept->spare && (!child->ended || child->end.how == ENDED_TIMED_OUT)) {
		error_format(err, "%s; drafts are kept in %s for now", err->text, kept->spare);
	}
	return ok;
}

/* A failure is told once, not at each key. */
static bool collect(struct kept_drafts *kept, struct error *err)
{
	struct error failure;
	bool failed = !task_stored_all(kept, &failure);
	bool listed = kept->is_listing && kept->task.child->end.how == ENDED_EXITED;

	if (!failed) {
		note_stored(kept);
	}
	if (listed) {
		take_list(kept, err);
	}
	if (failed && !kept->is_failing) {
		*err = failure;
	}
	kept->is_failing = failed;
	kept->is_listing = false;
	task_fini(&kept->task);
	return listed;
}

bool kept_drafts_advance(struct kept_drafts *kept, struct error *err)
{
	err->text[0] = '\0';
	bool listed = task_has_ended(&kept->task) && collect(kept, err);

	if (kept->home && !kept->task.child && (kept->has_changes || kept->wants_list)) {
		start_task(kept);
	}
	return listed;
}

static bool has_unstored(const struct kept_drafts *kept)
{
	const struct kept_draft *entry = kept->first;

	while (entry && entry->state == KEPT_STORED) {
		entry = entry->next;
	}
	return entry != NULL;
}

bool kept_drafts_fini(struct kept_drafts *kept, struct error *err)
{
	bool ok = true;

	kept_drafts_switch(kept, NULL);
	if (kept->home && has_unstored(kept)) {
		/* Killed, it would leave a partial file. */
		task_wait(&kept->task, TASK_PATIENCE_MS / 2);
		kept->wants_list = false;
		start_task(kept);
		task_wait(&kept->task, LAST_WAIT_MS);
		ok = task_stored_all(kept, err);
	}
	task_fini(&kept->task);
	while (kept->first) {
		forget(kept, kept->first);
	}
	free(kept->home);
	free(kept->spare);
	*kept = (struct kept_drafts){0};
	return ok;
}
