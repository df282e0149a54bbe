#include "compose/software.h"

#include "base/text.h"
#include "run/path_probe.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LIST_BYTES = 1 << 20 };

static void add_modules(struct words *modules, const char *directory, const char *pattern,
			struct arena *arena)
{
	struct words paths;
	size_t seen = 0;

	path_probe_glob(arena_printf(arena, "%s/%s", directory, pattern), &seen, &paths, arena);
	for (size_t i = 0; i < paths.count; i++) {
		const char *name = text_or(text_after(paths.items[i], directory), "");

		name += strspn(name, "/");
		size_t length = strlen(name);

		if (length > strlen(".lua") && text_equal(name + length - strlen(".lua"), ".lua")) {
			length -= strlen(".lua");
		} else if (length && name[length - 1] == '/') {
			length--;
		}
		if (length) {
			words_add(modules, arena, arena_strndup(arena, name, length));
		}
	}
}

struct words software_modules(struct arena *arena)
{
	struct words directories = words_split(arena, getenv("MODULEPATH"), ":"), modules = {0};

	for (size_t i = 0; i < directories.count; i++) {
		add_modules(&modules, directories.items[i], "*", arena);
		add_modules(&modules, directories.items[i], "*/*", arena);
	}
	words_sort(modules);
	return modules;
}

struct words software_conda_names(const char *list, struct arena *arena)
{
	struct words names = words_split(arena, list, "\r\n");

	for (size_t i = 0; i < names.count; i++) {
		const char *named = strstr(names.items[i], "/envs/");

		if (named) {
			names.items[i] = named + strlen("/envs/");
		}
	}
	return names;
}

struct words software_conda_environments(struct arena *arena)
{
	const char *path =
		arena_printf(arena, "%s/.conda/environments.txt", text_or(getenv("HOME"), ""));

	return software_conda_names(path_probe_read(path, MAX_LIST_BYTES, arena), arena);
}
