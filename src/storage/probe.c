#include "storage/probe.h"

#include "base/file.h"
#include "base/text.h"
#include "storage/walk.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/fs.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Sites seldom put it on the PATH. */
#define GPFS_PROGRAMS "/usr/lpp/mmfs/bin/"

/* The deepest mount above PATH; of two at one place, the later hides the earlier. */
static void print_mount(const char *path)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	struct buf lines = {0};
	size_t deepest = 0;

	for (const struct mntent *entry; table && (entry = getmntent(table));) {
		if (path_within(path, entry->mnt_dir) && strlen(entry->mnt_dir) >= deepest) {
			deepest = strlen(entry->mnt_dir);
			buf_clear(&lines);
			buf_printf(&lines, "mount=%s\ndevice=%s\ntype=%s\n", entry->mnt_dir,
				   entry->mnt_fsname, entry->mnt_type);
		}
	}
	if (table) {
		endmntent(table);
	}
	fputs(buf_text(&lines), stdout);
	buf_fini(&lines);
}

static void print_usage(const char *name, uint64_t size, uint64_t unused, uint64_t available,
			uint64_t unit)
{
	if (size && unused <= size) { /* some filesystems keep no count, and say 0 */
		printf("%s=%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", name, size * unit,
		       (size - unused) * unit, available * unit);
	}
}

/* The group and the project that a new file in PATH would count against. */
static void print_owners(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct fsxattr attributes = {0};
	struct stat status;
	gid_t gid =
		stat(path, &status) == 0 && status.st_mode & S_ISGID ? status.st_gid : getegid();
	const struct group *group = getgrgid(gid);

	if (group) {
		printf("group=%s\n", group->gr_name);
	} else {
		printf("group=%u\n", gid);
	}
	if (fd >= 0 && ioctl(fd, FS_IOC_FSGETXATTR, &attributes) == 0 && attributes.fsx_projid) {
		printf("project=%u\n", attributes.fsx_projid);
	}
	if (fd >= 0) {
		close(fd);
	}
}

/* True also where the filesystem is there but fails, so that the failure is reported. */
static bool is_candidate(const char *path)
{
	struct stat status;

	if (stat(path, &status) == 0) {
		return S_ISDIR(status.st_mode);
	}
	return errno != ENOENT && errno != ENOTDIR && errno != EACCES;
}

const char *probe_find(struct arena *arena, struct words paths)
{
	const char *path = NULL;

	for (size_t i = 0; i < paths.count && !path; i++) {
		glob_t found;

		if (is_candidate(paths.items[i])) {
			return paths.items[i];
		}
		if (glob(paths.items[i], 0, NULL, &found) != 0) {
			continue;
		}
		for (size_t j = 0; j < found.gl_pathc && !path; j++) {
			if (is_candidate(found.gl_pathv[j])) {
				path = arena_strdup(arena, found.gl_pathv[j]);
			}
		}
		globfree(&found);
	}
	return path;
}

static int describe_filesystem(struct arena *arena, struct words paths)
{
	const char *path = probe_find(arena, paths);
	char real[PATH_MAX];
	struct statvfs figures;

	if (!path) {
		puts("absent=yes");
		return 0;
	}
	if (!realpath(path, real) || statvfs(real, &figures) != 0) {
		fprintf(stderr, "%s: %s\n", path, strerror(errno));
		return 1;
	}
	printf("path=%s\nreal=%s\n", path, real);
	print_mount(real);
	print_owners(real);
	print_usage("bytes", figures.f_blocks, figures.f_bfree, figures.f_bavail, figures.f_frsize);
	print_usage("files", figures.f_files, figures.f_ffree, figures.f_favail, 1);
	if (file_exists(GPFS_PROGRAMS "mmlsquota")) {
		puts("gpfs=" GPFS_PROGRAMS);
	}
	return 0;
}

/* False if PATH is not on CephFS. A quota that is not set has no attribute. */
static bool print_ceph_directory(const char *path)
{
	static const char *const names[] = {"ceph.dir.rbytes", "ceph.dir.rentries",
					    "ceph.quota.max_bytes", "ceph.quota.max_files"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		char value[32] = "";
		bool found = getxattr(path, names[i], value, sizeof value - 1) > 0;

		if (i == 0 && !found) {
			return false;
		}
		if (i == 0) {
			printf("# file: %s\n", path);
		}
		if (found || errno == ENODATA) {
			printf("%s=\"%s\"\n", names[i], found ? value : "0");
		}
	}
	return true;
}

/* The quota of each directory above holds too. */
static int describe_ceph(const char *path)
{
	char real[PATH_MAX];

	if (!realpath(path, real) || !print_ceph_directory(real)) {
		fprintf(stderr, "%s has no attributes of CephFS: %s\n", path, strerror(errno));
		return 1;
	}
	for (char *slash; (slash = strrchr(real, '/')) && slash != real;) {
		*slash = '\0';
		if (!print_ceph_directory(real)) {
			break;
		}
	}
	return 0;
}

int probe_main(int count, char *const *arguments)
{
	struct arena arena = {0};
	struct words operands = {0};
	const char *what = count ? arguments[0] : NULL;
	int status = 2;

	for (int i = 1; i < count; i++) {
		words_add(&operands, &arena, arguments[i]);
	}
	if (text_equal(what, PROBE_FILESYSTEM)) {
		status = describe_filesystem(&arena, operands);
	} else if (text_equal(what, PROBE_CEPH) && count == 2) {
		status = describe_ceph(arguments[1]);
	} else if (text_equal(what, PROBE_TREE) && count == 2) {
		status = walk_main(arguments[1]);
	} else if (text_equal(what, PROBE_PROCESSES)) {
		status = processes_main();
	}
	arena_fini(&arena);
	return status;
}
