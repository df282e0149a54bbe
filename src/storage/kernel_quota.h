/* The quotas of a local filesystem, from quotactl(2). quota(1) hangs if any NFS mount is dead. */
#ifndef BERTH_STORAGE_KERNEL_QUOTA_H
#define BERTH_STORAGE_KERNEL_QUOTA_H

#include "storage/mounts.h"

#include <stdint.h>
#include <sys/types.h>

/*
 * For a probe: prints "kernel=yes" if the kernel keeps any quotas on MOUNT, or "kernel=no" if it is
 * sure to keep none. Then for each that it shows of the user, CHARGED, their other groups and
 * PROJECT (unless 0): "quota=KIND|OWNER|ENFORCED|BYTES|FILES", the last two as "USED SOFT HARD
 * GRACE_END".
 */
void kernel_quotas_print(const struct mntent *mount, gid_t charged, uint32_t project,
			 struct arena *arena);

/* Its name, or else its number. */
const char *group_name(gid_t gid, struct arena *arena);

#endif
