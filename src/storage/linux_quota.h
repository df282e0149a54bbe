/* The output of quota(1), in its plain, wrapped, rounded (-s) and raw-grace (-p) forms. */
#ifndef BERTH_STORAGE_LINUX_QUOTA_H
#define BERTH_STORAGE_LINUX_QUOTA_H

#include "base/arena.h"
#include "model/quota.h"

struct quota_row {
	const char *filesystem; /* a device or a mount point */
	struct meter bytes, files;
};

/* A zeroed one is ready, once NOW_S is set. */
struct linux_quota {
	int64_t now_s;
	const char *wrapped_name; /* a long name stands on a line of its own */
	struct quota_row *rows;
	size_t count;
};

/* False if LINE is none of quota's. */
bool linux_quota_read_line(struct linux_quota *quota, struct arena *arena, const char *line);

#endif
