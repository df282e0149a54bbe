#include "storage/probe.h"

#include "base/text.h"
#include "storage/scan.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>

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
	SCOPED(arena_fini) struct arena arena = {0};
	const char *what = count ? arguments[0] : NULL;
	int status = 2;

	if (text_equal(what, PROBE_FILESYSTEM)) {
		status = filesystem_main(
			(struct words){(const char **)arguments + 1, (size_t)count - 1}, &arena);
	} else if (text_equal(what, PROBE_WRITE) && count == 2) {
		status = write_main(arguments[1], &arena);
	} else if (text_equal(what, PROBE_CEPH) && count == 2) {
		status = describe_ceph(arguments[1]);
	} else if (text_equal(what, PROBE_TREE) && count == 2) {
		status = walk_main(arguments[1]);
	} else if (text_equal(what, PROBE_PROCESSES)) {
		status = processes_main();
	}
	return status;
}
