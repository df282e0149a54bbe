#include "storage/search.h"

#include "base/file.h"
#include "base/patience.h"
#include "base/text.h"
#include "quota/probe_command.h"
#include "run/paths.h"
#include "storage/caches/kinds.h"
#include "storage/patterns.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_DIRECTORIES = 32, STALL_MS = 1500, MAX_STALLS = 3 };

struct found {
	const char *path, *real_path; /* the latter is NULL if it hangs or fails */
	dev_t device;
	size_t list;
	bool is_usable;	  /* the user can write there, and it is not a root that all share */
	bool is_last;	  /* it fails, or is only a directory of another place, such as home */
	bool is_replaced; /* by a directory inside it */
};

struct search {
	struct matcher matcher;
	struct found *items;
	size_t count;
	size_t list;	   /* the index of the one that is being read */
	size_t list_count; /* what that has found */
};

static bool holds(const struct found *outer, const struct found *inner)
{
	return !outer->is_replaced && outer->device == inner->device &&
	       path_within(inner->real_path, outer->real_path);
}

/* Whether what is known already makes NEXT needless. If not, it may replace a shared root. */
static bool is_covered(struct search *search, struct found *next, bool is_guess)
{
	for (size_t i = 0; i < search->count; i++) {
		const struct found *old = &search->items[i];

		if (is_guess && text_equal(old->path, next->path)) {
			return true;
		}
		if (old->list != next->list) {
			next->is_last = next->is_last || holds(old, next);
		} else if (text_equal(old->path, next->path) || holds(next, old) ||
			   (holds(old, next) &&
			    (old->is_usable || (!next->is_usable && !is_guess)))) {
			return true;
		}
	}
	if (is_guess && next->real_path && next->is_last) {
		return true;
	}
	for (size_t i = 0; i < search->count; i++) {
		struct found *old = &search->items[i];

		old->is_replaced =
			old->is_replaced || (old->list == next->list && holds(old, next));
	}
	return false;
}

/* Anybody can make a directory with the user's name, and leave it open to them. */
static bool is_users_own(const char *path, const struct stat *status, bool is_link)
{
	bool is_open = status->st_mode & S_IWOTH;

	return status->st_uid == geteuid() ||
	       (is_own_group(status->st_gid) && access(path, X_OK) == 0) ||
	       ((is_link || !is_open || status->st_uid == 0) && access(path, W_OK | X_OK) == 0);
}

static void consider(struct search *search, const char *path, bool is_guess)
{
	struct arena *arena = search->matcher.arena;
	struct stat status;
	enum match_state state = matcher_stat(&search->matcher, path, &status);
	bool is_link = path_within(path, search->matcher.home) != NULL;
	struct found next = {.path = path, .list = search->list, .is_last = state == MATCH_FAILING};

	/* A guess that hangs may not exist at all, but a link in home does. */
	if (state == MATCH_NONE || search->list_count == MAX_DIRECTORIES || strchr(path, '\n') ||
	    (state == MATCH_FAILING && is_guess &&
	     (!is_link || !words_contain(search->matcher.dead, path)))) {
		return;
	}
	if (state == MATCH_DIRECTORY) {
		bool is_for_all =
			status.st_mode & S_ISVTX && status.st_mode & S_IWOTH; /* as /tmp */

		if (is_guess && (!is_users_own(path, &status, is_link) || is_for_all)) {
			return;
		}
		next.real_path = path_resolve(arena, path);
		next.device = status.st_dev;
		next.is_usable = access(path, W_OK | X_OK) == 0 && !is_for_all;
	}
	if (!is_covered(search, &next, is_guess)) {
		*ARENA_PUSH(arena, search->items, search->count) = next;
		search->list_count++;
	}
}

/* Whether this list has a directory that will do, and that holds PATTERN if given. */
static bool has_usable(const struct search *search, const char *pattern)
{
	for (size_t i = 0; i < search->count; i++) {
		const struct found *old = &search->items[i];

		if (old->list == search->list && old->is_usable && !old->is_last &&
		    (!pattern || path_within(pattern, old->path))) {
			return true;
		}
	}
	return false;
}

static void try_pattern(struct search *search, const char *pattern, bool is_guess, bool wants_all)
{
	struct words paths = {0};

	if (!is_guess) { /* as it stands first, since a name may hold a bracket */
		words_add(&paths, search->matcher.arena, pattern);
	}
	if (is_guess ? !has_usable(search, pattern) : strpbrk(pattern, "*?[") != NULL) {
		words_add_all(&paths, search->matcher.arena,
			      matcher_expand(&search->matcher, pattern, is_guess,
					     has_usable(search, NULL)));
	}
	for (size_t i = 0; i < paths.count && (wants_all || !search->list_count); i++) {
		consider(search, paths.items[i], is_guess);
	}
}

static const struct found *holder_of(const struct search *search, const char *path)
{
	struct stat status;
	const struct found *deepest = NULL;

	if (matcher_stat(&search->matcher, path, &status) == MATCH_FAILING ||
	    stat(path, &status) != 0) {
		return NULL;
	}
	struct found asked = {.real_path = path_resolve(search->matcher.arena, path),
			      .device = status.st_dev};

	for (size_t i = 0; i < search->count; i++) {
		if (holds(&search->items[i], &asked) &&
		    (!deepest || holds(deepest, &search->items[i]))) {
			deepest = &search->items[i];
		}
	}
	return deepest;
}

static struct search_result locate(const struct search *search, const char *path)
{
	const struct found *holder = holder_of(search, path);
	struct search_result result = {.within = holder ? (int64_t)holder->list : UNKNOWN};

	words_add(&result.paths, search->matcher.arena, path);
	if (holder) {
		words_add(&result.paths, search->matcher.arena, holder->real_path);
	}
	return result;
}

static bool list_searches(struct words places, size_t start)
{
	while (start < places.count && !text_equal(places.items[start], PROBE_NEXT)) {
		if (text_equal(places.items[start++], PROBE_SEARCH)) {
			return true;
		}
	}
	return false;
}

static struct search_result run_search(struct words places, struct matcher matcher)
{
	struct search search = {.matcher = matcher};
	struct search_result result = {.within = UNKNOWN};
	bool is_guess = false, wants_all = list_searches(places, 0);

	for (size_t i = 0; i < places.count; i++) {
		const char *word = places.items[i];

		if (text_equal(word, PROBE_ASKED) && ++i < places.count) {
			result = locate(&search, places.items[i]);
		} else if (text_equal(word, PROBE_NEXT)) {
			search.list++;
			search.list_count = 0;
			is_guess = false;
			wants_all = list_searches(places, i + 1);
		} else if (text_equal(word, PROBE_SEARCH)) {
			is_guess = true;
		} else {
			try_pattern(&search, word, is_guess, wants_all);
		}
	}
	for (int rank = 0; rank < 3; rank++) {
		for (size_t i = 0; i < search.count; i++) {
			const struct found *found = &search.items[i];

			if (found->list == search.list && !found->is_replaced &&
			    rank == (found->is_last ? 2 : !found->is_usable)) {
				words_add(&result.paths, matcher.arena, found->path);
			}
		}
	}
	return result;
}

struct search_result search_places(struct words places, struct arena *arena)
{
	return run_search(
		places,
		(struct matcher){.arena = arena, .home = cache_home(arena), .progress_fd = -1});
}

/* After the paths that it touched, it writes one more record: lines of WITHIN and what it found. */
static _Noreturn void search_in_child(struct words places, struct matcher matcher)
{
	int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
	struct buf text = {0};

	/* Stuck, it would keep the probe's output open. */
	dup2(nowhere, STDOUT_FILENO);
	dup2(nowhere, STDERR_FILENO);

	struct search_result result = run_search(places, matcher);

	buf_printf(&text, "%" PRId64 "\n%s", result.within,
		   words_join(matcher.arena, result.paths, "\n"));
	file_write_fd(matcher.progress_fd, text.data, text.length + 1);
	_exit(0);
}

/* On a busy machine, silence may only mean that it waits for a CPU. */
static bool is_runnable(pid_t pid)
{
	SCOPED(arena_fini) struct arena arena = {0};
	const char *status = file_text(&arena, label_printf("/proc/%d/stat", pid).text, 4096);

	return status && strstr(status, ") R ");
}

/* False if the child stalls. */
static bool read_to_end(int fd, pid_t pid, struct buf *text)
{
	for (;;) {
		char bytes[4096];

		if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1,
			 (int)patience_scale(STALL_MS)) == 0) {
			if (text->length && !is_runnable(pid)) {
				return false;
			}
			continue;
		}
		ssize_t got = read(fd, bytes, sizeof bytes);

		if (got <= 0) {
			return true;
		}
		buf_append(text, bytes, (size_t)got);
	}
}

/* The last record of the child's; *STALLED if that is a path which hangs. NULL if it failed. */
static const char *ask_child(struct words places, struct matcher matcher, bool *stalled)
{
	SCOPED(buf_fini) struct buf text = {0};
	int ends[2], status = 0;
	pid_t pid = pipe(ends) == 0 ? fork() : -1;

	if (pid < 0) {
		return NULL;
	}
	if (pid == 0) {
		matcher.progress_fd = ends[1];
		search_in_child(places, matcher);
	}
	close(ends[1]);
	*stalled = !read_to_end(ends[0], pid, &text);
	close(ends[0]);
	if (*stalled) {
		kill(pid, SIGKILL);
	} else {
		waitpid(pid, &status, 0);
	}
	const char *end = text.length ? memrchr(text.data, '\0', text.length - 1) : NULL;
	const char *last = arena_strdup(matcher.arena, end ? end + 1 : buf_text(&text));

	return status == 0 && *last ? last : NULL;
}

/* PATH hangs, and so will all else on its filesystem, unless it is a link in home. */
static void add_dead(struct matcher *matcher, const char *path)
{
	struct mount_list mounts = mounts_read(matcher->arena);
	const struct mntent *mount = mounts_find(mounts, path);

	words_add(&matcher->dead, matcher->arena, path);
	if (mount && !path_within(matcher->home, mount->mnt_dir)) {
		words_add(&matcher->dead, matcher->arena, mount->mnt_dir);
	}
}

struct search_result search_places_warily(struct words places, struct arena *arena)
{
	struct matcher matcher = {.arena = arena, .home = cache_home(arena), .progress_fd = -1};
	bool stalled = false;

	for (int stalls = 0; stalls <= MAX_STALLS; stalls++) {
		const char *last = ask_child(places, matcher, &stalled);

		if (!last) {
			break;
		}
		if (!stalled) {
			struct words lines = words_split(arena, last, "\n");

			return (struct search_result){words_from(lines, 1),
						      amount_parse(lines.items[0])};
		}
		add_dead(&matcher, last);
	}
	return run_search(places, matcher);
}
