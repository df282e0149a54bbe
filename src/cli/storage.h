/* What the commands about disks share. */
#ifndef BERTH_CLI_STORAGE_H
#define BERTH_CLI_STORAGE_H

#include "cli/command.h"
#include "storage/disks.h"
#include "storage/scan.h"

/* EXIT_PROBLEM if a quota is used up; PRINTS also says which. */
enum exit_code check_places(struct invocation *call, struct place_list places, bool prints);

/* berth quota --scan. */
enum exit_code run_scan(struct invocation *call);
/* Scans PATH until it ends, is interrupted or has taken PATIENCE_MS; a terminal shows progress. */
struct scan *scan_with_progress(const char *path, int64_t patience_ms);
/* The same, only to keep the total for later. */
void scan_and_keep(struct invocation *call, const char *path, int64_t patience_ms);
/* Shows TEXT in place of the last such line, if stderr is a terminal. NULL clears the line. */
void show_progress(const char *text);
/* Complains unless the disks are this machine's. */
bool need_own_disks(struct invocation *call);

#endif
