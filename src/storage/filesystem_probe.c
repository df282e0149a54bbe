/* What a probe finds of a directory: its mount, its figures, and who a new file is charged to. */
#include "base/file.h"
#include "base/text.h"
#include "session/host.h"
#include "storage/patterns.h"
#include "storage/probe.h"
#include "storage/search.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Sites seldom put it on the PATH. */
#define GPFS_PROGRAMS "/usr/lpp/mmfs/bin/"

static void print_usage(const char *prefix, const char *name, uint64_t size, uint64_t unused,
			uint64_t available, uint64_t unit)
{
	if (size && unused <= size) { /* some filesystems keep no count, and say 0 */
		printf("%s%s=%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", prefix, name, size * unit,
		       (size - unused) * unit, available * unit);
	}
}

static void print_figures(const char *prefix, const struct statvfs *figures)
{
	print_usage(prefix, "bytes", figures->f_blocks, figures->f_bfree, figures->f_bavail,
		    figures->f_frsize);
	print_usage(prefix, "files", figures->f_files, figures->f_ffree, figures->f_favail, 1);
}

/* 0 if it has none. */
static uint32_t project_of(const char *directory)
{
	SCOPED(file_close) int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct fsxattr attributes = {0};

	if (fd >= 0) {
		ioctl(fd, FS_IOC_FSGETXATTR, &attributes);
	}
	return attributes.fsx_projid;
}

/* Whether it is one user's or project's directory, rather than the top of a filesystem. */
static bool is_private(const struct mntent *mount)
{
	struct stat status;

	return project_of(mount->mnt_dir) ||
	       (text_after(mount->mnt_type, "nfs") && stat(mount->mnt_dir, &status) == 0 &&
		((status.st_uid && status.st_uid == geteuid()) || is_own_group(status.st_gid)));
}

static void print_mount(const struct mntent *mount, struct arena *arena)
{
	const char *beegfs = text_equal(mount->mnt_type, "beegfs")
				     ? mount_beegfs_address(mount, "/proc/fs/beegfs", arena)
				     : NULL;
	struct statvfs figures;

	printf("mount=%s\ndevice=%s\ntype=%s\n", mount->mnt_dir, mount->mnt_fsname,
	       mount->mnt_type);
	if (statvfs(mount->mnt_dir, &figures) == 0) {
		print_figures("whole_", &figures);
	}
	if (is_private(mount)) {
		puts("private_mount=yes");
	}
	if (beegfs) {
		printf("mgmtd=--mgmtd-addr=%s\n", beegfs);
	}
	if (file_exists(GPFS_PROGRAMS "mmlsquota")) {
		puts("gpfs=" GPFS_PROGRAMS);
	}
}

static void print_owners(const char *directory, const struct stat *status,
			 const struct mntent *mount, struct arena *arena)
{
	bool inherits = status->st_mode & S_ISGID || (mount && hasmntopt(mount, "grpid"));
	gid_t charged = inherits ? status->st_gid : getegid();
	uint32_t project = project_of(directory);

	printf("group=%s\n", group_name(charged, arena));
	if (project) {
		printf("project=%" PRIu32 "\n", project);
	}
	if (is_group_directory(status)) {
		puts("shared=yes");
	}
	if (access(directory, W_OK) != 0) {
		puts("read_only=yes");
	}
	if (mount) {
		kernel_quotas_print(mount, charged, project, arena);
	}
}

int filesystem_main(struct words places, struct arena *arena)
{
	struct search_result found = places.count > 1 ? search_places_warily(places, arena)
						      : search_places(places, arena);
	const char *path = found.paths.count ? found.paths.items[0] : NULL;
	char real[PATH_MAX];
	struct statvfs figures;
	struct stat status;

	if (!path) {
		puts("absent=yes");
		return 0;
	}
	printf("trying=%s\n", path); /* for the error, if it hangs */
	fflush(stdout);

	bool exists = realpath(path, real) && stat(real, &status) == 0;

	if (!exists && (errno == ENOENT || errno == ENOTDIR || errno == EACCES || errno == ELOOP)) {
		printf("absent=%s\n", strerror(errno));
		return 0;
	}
	/* A file is answered for by its directory, the only kind for which df shows a project. */
	const char *directory = exists && !S_ISDIR(status.st_mode) ? dirname(real) : real;

	if (!exists || stat(directory, &status) != 0 || statvfs(directory, &figures) != 0) {
		fprintf(stderr, "%s: %s\n", path, strerror(errno));
		return 1;
	}
	const struct mntent *mount = mounts_find(mounts_read(arena), directory);

	printf("path=%s\nreal=%s\n", path, directory);
	for (size_t i = 1; i < found.paths.count && !known(found.within); i++) {
		printf("also=%s\n", found.paths.items[i]);
	}
	if (known(found.within)) {
		printf("within=%" PRId64 "\nwithin_path=%s\n", found.within, found.paths.items[1]);
	}
	print_figures("", &figures);
	print_owners(directory, &status, mount, arena);
	if (mount) {
		print_mount(mount, arena);
	}
	return 0;
}

/* A file with no name where there can be one. NFS has none, so its file is removed at once. */
static int open_trial(const char *directory, const char **name, struct arena *arena)
{
	int fd = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);

	if (fd < 0 && (errno == EOPNOTSUPP || errno == EISDIR)) {
		char *template = arena_printf(arena, "%s/.berth-trial-XXXXXX", directory);

		fd = mkostemp(template, O_CLOEXEC);
		*name = fd >= 0 ? template : NULL;
	}
	return fd;
}

int write_main(const char *directory, struct arena *arena)
{
	char block[4096];
	const char *name = NULL;
	SCOPED(file_close) int fd = open_trial(directory, &name, arena);

	memset(block, 'x', sizeof block); /* some filesystems store no zeros */

	/* A server tells of its quota only when it is sent the data. */
	bool written = fd >= 0 && (!name || unlink(name) == 0) &&
		       file_write_fd(fd, block, sizeof block) && (!name || fsync(fd) == 0);
	int cause = errno;

	if (written) {
		puts("write=written");
	} else if (cause == EDQUOT || cause == ENOSPC) {
		puts("write=refused");
	} else if (cause == EACCES || cause == EPERM || cause == EROFS) {
		puts("write=forbidden");
	}
	return 0;
}
