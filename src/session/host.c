#include "session/host.h"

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

struct user host_viewer(struct arena *arena)
{
	const struct passwd *entry = getpwuid(getuid());
	const char *name = entry ? entry->pw_name : getenv("USER");

	return (struct user){
		.name = name ? arena_strdup(arena, name) : arena_printf(arena, "%u", getuid()),
		.uid = getuid(),
		.home = entry ? arena_strdup(arena, entry->pw_dir) : NULL,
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

/* The file that the scheduler's commands would read, or NULL. It may not be there. */
static const char *configuration_path(const struct adapter *adapter)
{
	const char *path = text_or(getenv(adapter->variables[0]), NULL);

	for (const char *const *usual = adapter->configuration_paths; !path && *usual; usual++) {
		path = file_exists(*usual) ? *usual : NULL;
	}
	return path;
}

static bool is_configured(const struct adapter *adapter)
{
	const char *path = configuration_path(adapter);
	bool configured = path && access(path, R_OK) == 0;

	for (size_t i = 1; adapter->variables[i]; i++) {
		configured = configured || text_or(getenv(adapter->variables[i]), NULL);
	}
	return configured;
}

/* A scheduler whose first program is on the PATH. */
struct candidate {
	const struct adapter *adapter;
	const char *program;
	bool configured;
	size_t path_rank, table_rank;
};

static size_t rank_on_path(struct arena *arena, const char *program, const char *name)
{
	struct words directories = words_split(arena, getenv("PATH"), ":");
	size_t rank = 0;

	while (rank < directories.count &&
	       !text_equal(program, arena_printf(arena, "%s/%s", directories.items[rank], name))) {
		rank++;
	}
	return rank;
}

static int compare_candidates(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	if (a->configured != b->configured) {
		return a->configured ? -1 : 1;
	}
	if (a->path_rank != b->path_rank) {
		return a->path_rank < b->path_rank ? -1 : 1;
	}
	return a->table_rank < b->table_rank ? -1 : 1;
}

/* The likeliest first. SOUGHT gets the programs that are missing. */
static size_t find_candidates(struct arena *arena, struct candidate **found, struct words *sought)
{
	size_t count = 0;

	for (size_t i = 0; adapters[i]; i++) {
		const char *name = adapters[i]->programs[0];
		const char *program = file_find_program(arena, name);

		if (program) {
			*ARENA_PUSH(arena, *found, count) =
				(struct candidate){adapters[i], program, is_configured(adapters[i]),
						   rank_on_path(arena, program, name), i};
		} else {
			words_add_unique(sought, arena, name);
		}
	}
	if (count > 1) {
		qsort(*found, count, sizeof **found, compare_candidates);
	}
	return count;
}

/* All that PROGRAM prints of its version, which needs no server. NULL if it never answers. */
static const char *ask_version(struct arena *arena, const char *program, struct error *err)
{
	struct step step = {.deadline_ms = VERSION_DEADLINE_MS};
	struct buf said = {0};

	words_add(&step.argv, arena, program);
	words_add(&step.argv, arena, "--version");
	signals_catch();

	struct child *child = child_start(&step, NULL, child_collect, &said);
	bool answered = child_await(child) && child->end.how != ENDED_TIMED_OUT;

	if (answered) {
		buf_printf(&said, "\n%s", child->end.error_text);
	} else {
		error_format(err, "'%s --version' gave no answer in %d s", program,
			     VERSION_DEADLINE_MS / 1000);
	}
	child_free(child);
	signals_release();

	const char *text = buf_finish(&said, arena);

	return answered ? text : NULL;
}

/* Slurm's commands would wait a minute for a missing file to appear. */
static const struct adapter *if_usable(const struct adapter *adapter, struct error *err)
{
	const char *named = text_or(getenv(adapter->variables[0]), NULL);

	if (named && !text_equal(named, adapter->no_file_word) && access(named, R_OK) != 0) {
		error_format(err, "%s names %s, which cannot be read: %s", adapter->variables[0],
			     named, strerror(errno));
		return NULL;
	}
	return adapter;
}

static const struct adapter *named_scheduler(struct arena *arena, const char *name,
					     struct error *err)
{
	struct words names = {0};

	if (adapter_find(name)) {
		return if_usable(adapter_find(name), err);
	}
	for (size_t i = 0; adapters[i]; i++) {
		words_add(&names, arena, adapters[i]->name);
	}
	error_format(err, "BERTH_SCHEDULER must be %s, not '%s'", words_phrase(arena, names, "or"),
		     name);
	return NULL;
}

const struct adapter *host_scheduler(struct arena *arena, struct error *err)
{
	const char *named = text_or(getenv("BERTH_SCHEDULER"), NULL), *asked = NULL,
		   *version = NULL;
	struct candidate *candidates = NULL;
	struct words sought = {0};

	if (named) {
		return named_scheduler(arena, named, err);
	}
	size_t count = find_candidates(arena, &candidates, &sought);

	for (size_t i = 0; i < count; i++) {
		const struct adapter *adapter = candidates[i].adapter;

		if (adapter->owns_version && !text_equal(asked, candidates[i].program)) {
			asked = candidates[i].program;
			version = ask_version(arena, asked, err);
		}
		if (adapter->owns_version && !version) {
			return NULL;
		}
		if (!adapter->owns_version || adapter->owns_version(version)) {
			return if_usable(adapter, err);
		}
	}
	error_format(
		err, "there is no scheduler here: the PATH has no %s%s",
		words_phrase(arena, sought, "or"),
		asked ? arena_printf(arena, ", and %s is of a kind that berth does not know", asked)
		      : "");
	return NULL;
}

const char *host_cluster_name(struct arena *arena, const struct adapter *adapter)
{
	const char *path = adapter->configured_name ? configuration_path(adapter) : NULL;
	const char *name = NULL;
	struct buf text = {0};
	struct error ignored;

	if (path && file_read(path, MAX_CONFIGURATION_BYTES, &text, &ignored)) {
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
