#include "session/host.h"

#include "adapter/detect.h"
#include "base/file.h"
#include "base/text.h"
#include "run/child.h"
#include "run/signals.h"

#include <errno.h>
#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { MAX_CONFIGURATION_BYTES = 16 << 20, VERSION_DEADLINE_MS = 10000 };

struct user host_user(struct arena *arena)
{
	const struct passwd *entry = getpwuid(getuid());
	const char *name = entry ? entry->pw_name : getenv("USER");

	return (struct user){
		.name = name ? arena_strdup(arena, name) : arena_printf(arena, "%u", getuid()),
		.uid = getuid(),
		.home = entry ? arena_strdup(arena, entry->pw_dir) : NULL,
	};
}

const char *group_name(gid_t gid, struct arena *arena)
{
	const struct group *group = getgrgid(gid);

	return group ? arena_strdup(arena, group->gr_name) : arena_printf(arena, "%u", gid);
}

gid_t *host_group_ids(gid_t first, size_t *count, struct arena *arena)
{
	int room = (int)max64(getgroups(0, NULL), 0);
	gid_t *ids = arena_alloc(arena, ((size_t)room + 1) * sizeof *ids);

	ids[0] = first;
	*count = 1 + (size_t)max64(room ? getgroups(room, ids + 1) : 0, 0);
	return ids;
}

struct words host_groups(struct arena *arena)
{
	size_t count;
	const gid_t *ids = host_group_ids(getgid(), &count, arena);
	struct words names = {0};

	for (size_t i = 0; i < count; i++) {
		words_add_unique(&names, arena, group_name(ids[i], arena));
	}
	return names;
}

/* The file that the scheduler's commands would read, or NULL. It may not be there. */
static const char *configuration_path(const struct adapter *adapter)
{
	const char *path = text_or(getenv(adapter->variables[0]), NULL);

	for (const char *const *usual = adapter->configuration_paths; !path && *usual; usual++) {
		path = file_exists(*usual) ? *usual : NULL;
	}
	return path;
}

/* All that PROGRAM prints of its version, which needs no server. NULL if it never answers. */
static const char *ask_version(struct arena *arena, const char *program, struct error *err)
{
	struct command_spec command = {.argv = WORDS(program, "--version"),
				       .deadline_ms = VERSION_DEADLINE_MS};
	SCOPED(buf_fini) struct buf said = {0};

	signals_catch();

	struct child *child = child_start(&command, NULL, child_collect, &said);
	bool answered = child_await(child) && child->end.how != ENDED_TIMED_OUT;

	if (answered) {
		buf_printf(&said, "\n%s", child->end.error_text);
	} else {
		error_format(err, "'%s --version' gave no answer in %d s", program,
			     VERSION_DEADLINE_MS / 1000);
	}
	child_free(child);
	signals_release();

	return answered ? buf_finish(&said, arena) : NULL;
}

static const struct adapter *detect_here(bool may_run, struct arena *arena, struct error *err)
{
	struct installation *installed = NULL;
	size_t count = 0;

	while (adapters[count]) {
		const char *program = file_find_program(arena, adapters[count]->programs[0]);
		const char *path = program ? configuration_path(adapters[count]) : NULL;

		*ARENA_PUSH(arena, installed, count) = (struct installation){
			.program = program, .has_configuration = path && access(path, R_OK) == 0};
	}
	return detect_scheduler(&(struct detect_input){NULL, getenv("PATH"), environ, installed,
						       may_run ? ask_version : NULL},
				arena, err);
}

const struct adapter *host_scheduler(bool may_run, struct arena *arena, struct error *err)
{
	const char *name = text_or(getenv(SCHEDULER_VARIABLE), NULL);
	const struct adapter *adapter =
		name ? detect_named(name, arena, err) : detect_here(may_run, arena, err);
	const char *file = adapter && adapter->variables[0]
				   ? text_or(getenv(adapter->variables[0]), NULL)
				   : NULL;

	/* The scheduler's commands may wait a minute for a missing file to appear. */
	if (file && !text_equal(file, adapter->no_file_word) && access(file, R_OK) != 0) {
		error_format(err, "%s names %s, which cannot be read: %s", adapter->variables[0],
			     file, strerror(errno));
		return NULL;
	}
	return adapter;
}

const char *host_cluster_name(struct arena *arena, const struct adapter *adapter)
{
	const char *path = adapter->configured_name ? configuration_path(adapter) : NULL;
	SCOPED(arena_fini) struct arena scratch = {0};
	char *text = path ? file_text(&scratch, path, MAX_CONFIGURATION_BYTES) : NULL;

	return text ? text_or(arena_strdup(arena, adapter->configured_name(text)), NULL) : NULL;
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

	buf_printf(&identity, "%s\n", host_name(arena));
	for (size_t i = 0; adapter && adapter->variables[i]; i++) {
		add_file(&identity, getenv(adapter->variables[i]));
	}
	buf_printf(&identity, "%s\n", adapter ? adapter->name : "");
	/* Not the PATH itself, which each module that is loaded changes. */
	for (size_t i = 0; adapter && adapter->programs[i]; i++) {
		add_file(&identity, file_find_program(arena, adapter->programs[i]));
	}
	return buf_finish(&identity, arena);
}
