/* The machine that berth runs on: who is asking, and which scheduler is installed. */
#ifndef BERTH_SESSION_HOST_H
#define BERTH_SESSION_HOST_H

#include "adapter/adapter.h"

#include <sys/types.h>

struct user host_user(struct arena *arena);
/* Its name, or else its number. */
const char *group_name(gid_t gid, struct arena *arena);
/* FIRST, and then the process's supplementary groups, among which it may be again. */
gid_t *host_group_ids(gid_t first, size_t *count, struct arena *arena);
/* Asks the name service, which can be slow: call it only where groups matter. */
struct words host_groups(struct arena *arena);
/* NULL, with the reason in ERR, if none here could work. Unless MAY_RUN, it is a guess. */
const struct adapter *host_scheduler(bool may_run, struct arena *arena, struct error *err);
/* The cluster's name as the scheduler's own file gives it, which needs no controller; or NULL. */
const char *host_cluster_name(struct arena *arena, const struct adapter *adapter);
const char *host_name(struct arena *arena);
/* A text that differs whenever the commands could answer for another cluster or another home. */
const char *host_identity(struct arena *arena, const struct adapter *adapter);

#endif
