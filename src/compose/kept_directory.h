/* What the task of the kept drafts does on disk. */
#ifndef BERTH_COMPOSE_KEPT_DIRECTORY_H
#define BERTH_COMPOSE_KEPT_DIRECTORY_H

#include "compose/kept_drafts.h"

/* A name that no file has had. With IN_FORM, it says which process holds the draft. */
char *kept_name_new(bool in_form);
/* The host in NAME, unless that is this one and the process has ended; else NULL. */
const char *kept_name_open_on(const char *name, struct arena *arena);

/* The task_work for a struct kept_drafts. A list that was asked for is packed into OUTPUT. */
bool kept_directory_sync(const void *context, struct buf *output, struct error *err);

#endif
