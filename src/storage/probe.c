#include "storage/probe.h"

#include "base/text.h"

#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

static bool is_under(const char *path, const char *mount)
{
	const char *rest = text_after(path, mount);

	return rest && (*rest == '\0' || *rest == '/' || strcmp(mount, "/") == 0);
}

/* The deepest mount above PATH; of two at one place, the later hides the earlier. */
static void print_mount(const char *path)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	struct buf lines = {0};
	size_t deepest = 0;

	for (const struct mntent *entry; table && (entry = getmntent(table));) {
		if (is_under(path, entry->mnt_dir) && strlen(entry->mnt_dir) >= deepest) {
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

static void print_meter(const char *name, uint64_t size, uint64_t unused, uint64_t available,
			uint64_t unit)
{
	if (size && unused <= size) { /* some filesystems keep no count, and say 0 */
		printf("%s=%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", name, size * unit,
		       (size - unused) * unit, available * unit);
	}
}

static int describe(const char *path)
{
	char resolved[PATH_MAX];
	struct statvfs figures;

	if (!realpath(path, resolved) || statvfs(resolved, &figures) != 0) {
		fprintf(stderr, "%s: %s\n", path, strerror(errno));
		return 1;
	}
	printf("path=%s\n", path);
	print_mount(resolved);
	print_meter("bytes", figures.f_blocks, figures.f_bfree, figures.f_bavail, figures.f_frsize);
	print_meter("files", figures.f_files, figures.f_ffree, figures.f_favail, 1);
	return 0;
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

int probe_main(int count, char *const *paths)
{
	for (int i = 0; i < count; i++) {
		glob_t found;
		int status = -1;

		if (is_candidate(paths[i])) {
			return describe(paths[i]);
		}
		if (glob(paths[i], 0, NULL, &found) != 0) {
			continue;
		}
		for (size_t j = 0; j < found.gl_pathc && status < 0; j++) {
			status = is_candidate(found.gl_pathv[j]) ? describe(found.gl_pathv[j]) : -1;
		}
		globfree(&found);
		if (status >= 0) {
			return status;
		}
	}
	puts("absent=yes");
	return 0;
}
