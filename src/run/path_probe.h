/*
 * stat, read, glob and realpath on paths that may lie on a dead filesystem, and the shell's check
 * of a script's syntax. Each function answers at once from what is known, and otherwise gives
 * "unknown" and notes the query for a child.
 *
 * A command asks, calls path_probe_wait, and asks again for as long as that returns true. In the
 * dashboard, cluster_wait runs the children and changes the generation when an answer comes.
 */
#ifndef BERTH_RUN_PATH_PROBE_H
#define BERTH_RUN_PATH_PROBE_H

#include "model/file_access.h"

#include <stdint.h>

/* As the members of struct files. Results are copied into ARENA. */
enum path_kind path_probe_kind(const char *path);
const char *path_probe_read(const char *path, size_t max_bytes, struct arena *arena);
bool path_probe_glob(const char *pattern, size_t *seen, struct words *paths, struct arena *arena);
/* As path_probe_read, for a file that may hold NUL bytes. */
const char *path_probe_read_bytes(const char *path, size_t max_bytes, size_t *length,
				  struct arena *arena);
/* Whether PATH, which need not exist, is known to lead into DIRECTORY, on its filesystem. */
bool path_probe_is_within(const char *path, const char *directory);

/* For the rules. */
extern const struct files path_probe_files;

/* A count that grows with each question whose answer has not come, and is still worth a wait. */
size_t path_probe_pending_asks(void);

/* The first path asked about since the last call whose answer is overdue; or NULL. */
const char *path_probe_take_overdue(struct arena *arena);

/*
 * Waits for the queries that are new, and is false if there were none. It waits 3 s for a path
 * that hangs, 5 s for all such paths together, and 20 s for a glob that keeps finding names. A
 * signal that ends berth ends it here.
 */
bool path_probe_wait(void);
/*
 * Starts a child if one is due, takes in what has come, and lowers *WAIT_MS to when there will
 * next be something to do. True if an answer changed. Signals must be being caught.
 */
bool path_probe_poll(int64_t *wait_ms);
/* Drops every answer and ends every child: for when the files are known to have changed. */
void path_probe_forget(void);

#endif
