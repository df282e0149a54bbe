/* The quotas of a local filesystem, from quotactl(2). quota(1) hangs if any NFS mount is dead. */
#include "storage/probe.h"

#include "session/host.h"

#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <linux/dqblk_xfs.h>
#include <stdio.h>
#include <sys/quota.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1024 };

static const struct {
	const char *name;
	unsigned counted, enforced;
} kinds[] = {
	[USRQUOTA] = {"user", FS_QUOTA_UDQ_ACCT, FS_QUOTA_UDQ_ENFD},
	[GRPQUOTA] = {"group", FS_QUOTA_GDQ_ACCT, FS_QUOTA_GDQ_ENFD},
	[PRJQUOTA] = {"project", FS_QUOTA_PDQ_ACCT, FS_QUOTA_PDQ_ENFD},
};

/* Only root may see a project's. False if it is hidden, or the id has no record. */
static bool read_quota(const char *device, unsigned kind, uint32_t id, struct dqblk *quota)
{
	return quotactl((int)QCMD((unsigned)Q_GETQUOTA, kind), device, (int)id, (char *)quota) == 0;
}

static void print_quota(unsigned kind, const char *owner, unsigned flags, const struct dqblk *quota)
{
	printf("quota=%s|%s|%s|%ju %ju %ju %ju|%ju %ju %ju %ju\n", kinds[kind].name, owner,
	       flags & kinds[kind].enforced ? "yes" : "no", (uintmax_t)quota->dqb_curspace,
	       (uintmax_t)quota->dqb_bsoftlimit * BLOCK_BYTES,
	       (uintmax_t)quota->dqb_bhardlimit * BLOCK_BYTES, (uintmax_t)quota->dqb_btime,
	       (uintmax_t)quota->dqb_curinodes, (uintmax_t)quota->dqb_isoftlimit,
	       (uintmax_t)quota->dqb_ihardlimit, (uintmax_t)quota->dqb_itime);
}

static void print_groups(const char *device, gid_t charged, unsigned flags, struct arena *arena)
{
	size_t count;
	const gid_t *ids = host_group_ids(charged, &count, arena);
	struct dqblk quota;

	for (size_t i = 0; i < count; i++) {
		if ((i == 0 || ids[i] != charged) && read_quota(device, GRPQUOTA, ids[i], &quota)) {
			print_quota(GRPQUOTA, group_name(ids[i], arena), flags, &quota);
		} else if (i == 0 && errno == EPERM) {
			puts("hidden_group=yes");
		}
	}
}

void kernel_quotas_print(const struct mntent *mount, gid_t charged, uint32_t project,
			 struct arena *arena)
{
	const char *device = mount->mnt_fsname;
	struct fs_quota_stat state = {0};
	struct dqblk quota = {0};
	struct stat status;
	unsigned flags = 0;

	if (*device != '/' || stat(device, &status) != 0 || !S_ISBLK(status.st_mode)) {
		return;
	}
	/* Since Linux 4.1 every filesystem answers this, with ENOSYS where it counts nothing. */
	for (unsigned kind = 0; kind < COUNT_OF(kinds); kind++) {
		if (quotactl((int)QCMD((unsigned)Q_XGETQSTAT, kind), device, 0, (char *)&state) ==
		    0) {
			flags |= state.qs_flags;
		}
	}
	printf("kernel=%s\n", flags ? "yes" : "no");
	/* XFS has no record of a user who owns nothing. */
	if (flags & kinds[USRQUOTA].counted &&
	    (read_quota(device, USRQUOTA, geteuid(), &quota) || errno == ENOENT)) {
		print_quota(USRQUOTA, host_user(arena).name, flags, &quota);
	}
	if (flags & kinds[GRPQUOTA].counted) {
		print_groups(device, charged, flags, arena);
	}
	if (project && read_quota(device, PRJQUOTA, project, &quota)) {
		print_quota(PRJQUOTA, arena_printf(arena, "%" PRIu32, project), flags, &quota);
	}
}
