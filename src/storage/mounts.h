/* The kernel's table of mounts. Reading it touches no filesystem, so it cannot hang. */
#ifndef BERTH_STORAGE_MOUNTS_H
#define BERTH_STORAGE_MOUNTS_H

#include "base/words.h"

#include <mntent.h>

struct mount_list {
	struct mntent *items;
	size_t count;
};

struct mount_list mounts_read(struct arena *arena);
/* The one that holds REAL_PATH, or NULL. */
const struct mntent *mounts_find(struct mount_list mounts, const char *real_path);
/* Whether it is a network filesystem that can be written, as the disks of a cluster are. */
bool mount_is_shared(const struct mntent *mount);
/*
 * "HOST:PORT" of the management service of a BeeGFS 8 MOUNT, by CLIENTS, which is /proc/fs/beegfs.
 * NULL where there is only one client, since the beegfs command then finds it by itself.
 */
const char *mount_beegfs_address(const struct mntent *mount, const char *clients,
				 struct arena *arena);

#endif
