/*
 * Looks at the disks, and at processes. That can hang on a dead server, so it runs in a child:
 * berth starts itself with PROBE_ARGUMENT, and main hands over to probe_main.
 */
#ifndef BERTH_STORAGE_PROBE_H
#define BERTH_STORAGE_PROBE_H

#include "quota/probe_command.h"
#include "run/paths.h"
#include "storage/mounts.h"

#include <stdint.h>
#include <sys/types.h>

int probe_main(int count, char *const *arguments);

/* For a child: PROBE_FILESYSTEM and PROBE_WRITE. */
int filesystem_main(struct words places, struct arena *arena);
int write_main(const char *directory, struct arena *arena);

/*
 * For a child: prints a line "PID PERCENT BYTES\tNAME\tDIRECTORY\tCOMMAND" for each. PERCENT is
 * of one core. The last two are for a shell, and empty if they hold a control character.
 */
int processes_main(void);

/* kernel_quota.c */

/*
 * For a probe: prints "kernel=yes" if the kernel keeps any quotas on MOUNT, or "kernel=no" if it is
 * sure to keep none. Then for each that it shows of the user, CHARGED, their other groups and
 * PROJECT (unless 0): "quota=KIND|OWNER|ENFORCED|BYTES|FILES", the last two as "USED SOFT HARD
 * GRACE_END".
 */
void kernel_quotas_print(const struct mntent *mount, gid_t charged, uint32_t project,
			 struct arena *arena);

#endif
