#include "run/paths.h"

#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const char *path_within(const char *path, const char *directory)
{
	if (!path || !directory) {
		return NULL;
	}
	const char *rest = text_equal(directory, "/") ? path : text_after(path, directory);

	return rest && (*rest == '\0' || *rest == '/') ? rest : NULL;
}

const char *path_trim(struct arena *arena, const char *path)
{
	size_t length = strlen(path);

	while (length > 1 && path[length - 1] == '/') {
		length--;
	}
	return arena_strndup(arena, path, length);
}

const char *path_resolve_start(struct arena *arena, const char *path, const char **rest)
{
	char *start = arena_strdup(arena, path), real[PATH_MAX];

	for (char *slash; !realpath(start, real); *slash = '\0') {
		slash = strrchr(start, '/');
		if (!slash) {
			*rest = path;
			return "";
		}
	}
	*rest = path + strlen(start);
	return arena_strdup(arena, real);
}

const char *path_resolve(struct arena *arena, const char *path)
{
	const char *rest, *start = path_resolve_start(arena, path, &rest);

	return arena_printf(arena, "%s%s", start, rest);
}

const char *path_resolve_parent(struct arena *arena, const char *path)
{
	const char *name = strrchr(path, '/');

	return arena_printf(arena, "%s%s",
			    path_resolve(arena, arena_strndup(arena, path, (size_t)(name - path))),
			    name);
}

bool path_is_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}
