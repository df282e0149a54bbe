#include "storage/caches/links.h"

#include "base/file.h"
#include "base/text.h"
#include "run/paths.h"
#include "storage/caches/kinds.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char *link_read(struct arena *arena, const char *path)
{
	char target[PATH_MAX];
	ssize_t length = readlink(path, target, sizeof target);

	return length < 0 ? NULL : arena_strndup(arena, target, (size_t)length);
}

bool link_leads_to(const char *path, const char *place)
{
	SCOPED(arena_fini) struct arena arena = {0};
	const char *target = link_read(&arena, path);

	if (target && *target != '/') {
		target = arena_printf(&arena, "%.*s/%s", (int)(strrchr(path, '/') - path), path,
				      target);
	}
	return target && (text_equal(path_resolve_parent(&arena, target),
				     path_resolve_parent(&arena, place)) ||
			  text_equal(target, path_resolve(&arena, place)));
}

/* As "../../scratch/pip_cache"; NULL unless both start in home. */
static const char *through_home(struct arena *arena, const char *path, const char *target)
{
	const char *home = cache_home(arena);
	const char *down = path_within(path_resolve_parent(arena, path), path_resolve(arena, home));
	const char *rest = path_within(target, home);
	struct buf relative = {0};

	if (!down || !*down || !rest || !*rest) {
		return NULL;
	}
	while ((down = strchr(down + 1, '/'))) {
		buf_add(&relative, "../");
	}
	buf_add(&relative, rest + 1);
	return buf_finish(&relative, arena);
}

/* ext4 keeps a target of under 60 bytes in the inode, where no quota on space can refuse it. */
int link_make(const char *path, const char *target)
{
	int cause = symlink(target, path) == 0 ? 0 : errno;

	if (cause == EDQUOT || cause == ENOSPC) {
		SCOPED(arena_fini) struct arena arena = {0};
		const char *relative = through_home(&arena, path, target);

		if ((relative && symlink(relative, path) == 0) ||
		    symlink(path_resolve(&arena, target), path) == 0) {
			cause = 0;
		}
	}
	return cause;
}

static const char *transit_path(struct arena *arena, const char *other)
{
	return arena_printf(arena, "%s-next", other);
}

int link_exchange(const char *path, const char *other)
{
	if (renameat2(AT_FDCWD, other, AT_FDCWD, path, RENAME_EXCHANGE) == 0) {
		return 0;
	}
	/* NFS and Lustre cannot, so there PATH is missing between two calls. */
	SCOPED(arena_fini) struct arena arena = {0};
	const char *next = transit_path(&arena, other);
	int cause = rename(other, next) == 0 && rename(path, other) == 0 ? 0 : errno;

	if (!cause && rename(next, path) != 0) {
		cause = errno;
		rename(other, path);
	}
	if (cause) {
		rename(next, other);
	}
	return cause;
}

void link_finish_exchange(const char *path, const char *other)
{
	SCOPED(arena_fini) struct arena arena = {0};

	rename(transit_path(&arena, other), file_exists(path) ? other : path);
}
