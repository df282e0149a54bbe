#include "cluster/host.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

struct viewer host_viewer(struct arena *arena)
{
	const struct passwd *entry = getpwuid(getuid());
	const char *name = entry ? entry->pw_name : getenv("USER");

	return (struct viewer){
		.name = name ? arena_strdup(arena, name) : arena_printf(arena, "%u", getuid()),
		.uid = getuid(),
	};
}

struct words host_groups(struct arena *arena)
{
	int room = getgroups(0, NULL);
	gid_t *ids = arena_alloc(arena, ((size_t)(room > 0 ? room : 0) + 1) * sizeof *ids);
	int count = room > 0 ? getgroups(room, ids + 1) : 0;
	struct words names = {0};

	ids[0] = getgid();
	for (int i = 0; i <= count; i++) {
		const struct group *entry = getgrgid(ids[i]);

		words_add_unique(&names, arena,
				 entry ? arena_strdup(arena, entry->gr_name)
				       : arena_printf(arena, "%u", ids[i]));
	}
	return names;
}

const struct adapter *host_scheduler(struct arena *arena, struct error *err)
{
	struct words sought = {0};

	for (size_t i = 0; adapters[i]; i++) {
		const struct adapter *adapter = adapters[i];
		const char *configuration = getenv(adapter->variables[0]);

		if (!file_find_program(arena, adapter->programs[0])) {
			words_add(&sought, arena,
				  arena_printf(arena, "%s's %s", adapter->title,
					       adapter->programs[0]));
			continue;
		}
		/* Slurm's commands would wait a minute for the file to appear. */
		if (configuration && *configuration && access(configuration, R_OK) != 0) {
			error_format(err, "%s names %s, which cannot be read: %s",
				     adapter->variables[0], configuration, strerror(errno));
			return NULL;
		}
		return adapter;
	}
	error_format(err, "there is no scheduler here: %s is not on the PATH",
		     words_phrase(arena, sought, "or"));
	return NULL;
}

const char *host_cluster_name(struct arena *arena, const struct adapter *adapter)
{
	enum { MOST_BYTES = 16 << 20 };
	const char *path = text_or(getenv(adapter->variables[0]), NULL), *name = NULL;
	struct buf text = {0};
	struct error ignored;

	for (size_t i = 0; !path && adapter->configuration_paths[i]; i++) {
		path = file_exists(adapter->configuration_paths[i])
			       ? adapter->configuration_paths[i]
			       : NULL;
	}
	if (path && file_read(path, MOST_BYTES, &text, &ignored)) {
		name = arena_strdup(arena, adapter->configured_name(text.data));
	}
	buf_fini(&text);
	return text_or(name, NULL);
}

const char *host_name(struct arena *arena)
{
	struct utsname machine = {0};

	uname(&machine);
	return arena_strdup(arena, machine.nodename);
}

static void add_file(struct buf *identity, const char *path)
{
	struct stat status = {0};

	if (path && stat(path, &status) != 0) {
		status = (struct stat){0};
	}
	buf_printf(identity, "%s %" PRId64 ".%ld\n", text_or(path, ""),
		   (int64_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

const char *host_identity(struct arena *arena, const struct adapter *adapter)
{
	struct buf identity = {0};

	buf_printf(&identity, "%s\n%s\n", host_name(arena), text_or(getenv("PATH"), ""));
	for (size_t i = 0; adapter && adapter->variables[i]; i++) {
		add_file(&identity, getenv(adapter->variables[i]));
	}
	add_file(&identity, adapter ? file_find_program(arena, adapter->programs[0]) : NULL);
	return buf_finish(&identity, arena);
}
