/* The files of the kept drafts: their names, and what the task does with them. */
#include "base/clock.h"
#include "base/sort.h"
#include "base/text.h"
#include "compose/draft_yaml.h"
#include "compose/kept_drafts.h"

#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

char *kept_name_new(bool in_form)
{
	struct buf name = {0};
	struct utsname machine;

	buf_printf(&name, "draft-%016" PRIx64, clock_random());
	if (in_form && uname(&machine) == 0) {
		buf_printf(&name, "@%s@%d", machine.nodename, (int)getpid());
	}
	buf_add(&name, ".yaml");
	return name.data;
}

const char *kept_name_open_on(const char *name, struct arena *arena)
{
	struct words parts = words_split(arena, file_stem(arena, name), "@");
	int64_t pid = parts.count == 3 ? amount_parse(parts.items[2]) : UNKNOWN;
	struct utsname machine;

	if (pid <= 0 || pid > INT32_MAX) {
		return NULL;
	}
	bool is_here = uname(&machine) == 0 && text_equal(parts.items[1], machine.nodename);

	return is_here && kill((pid_t)pid, 0) != 0 ? NULL : parts.items[1];
}

enum { SECOND_NS = 1000000000 };

struct draft_listing {
	struct keyed *items; /* paths, by their age in nanoseconds */
	size_t count;
};

static struct draft_listing list_files(const char *directory, const char *pattern,
				       struct arena *arena)
{
	struct words names = path_list(arena, directory, pattern);
	struct draft_listing listing = {0};
	int64_t now_s = clock_wall_ms() / 1000;
	struct stat status;

	for (size_t i = 0; i < names.count; i++) {
		const char *path = arena_printf(arena, "%s/%s", directory, names.items[i]);

		if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
			int64_t age_ns = amount_multiply(now_s - status.st_mtime, SECOND_NS);

			*ARENA_PUSH(arena, listing.items, listing.count) = (struct keyed){
				amount_subtract(age_ns, status.st_mtim.tv_nsec), path};
		}
	}
	sort_by_key(listing.items, listing.count);
	return listing;
}

/* A plain draft.yaml is from a berth that kept only one. */
#define DRAFT_FILES "@(draft|draft-*).yaml"

static void remove_oldest(const char *directory, struct arena *arena)
{
	struct draft_listing drafts = list_files(directory, DRAFT_FILES, arena);
	/* What file_write leaves when it is killed. */
	struct draft_listing leftovers = list_files(directory, "draft-*.yaml.+([0-9a-f])", arena);
	size_t count = drafts.count;

	/* Those that were set aside go before any that may be in a form; the newest never goes. */
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = drafts.count; count > MAX_KEPT_DRAFTS && i-- > 1;) {
			if (pass || !kept_name_open_on(drafts.items[i].item, arena)) {
				count -= unlink(drafts.items[i].item) == 0;
			}
		}
	}
	for (size_t i = 0; i < leftovers.count; i++) {
		if (leftovers.items[i].key / SECOND_NS >= DAY_S) {
			unlink(leftovers.items[i].item);
		}
	}
}

static void remove_each(const struct kept_drafts *kept, enum kept_state state,
			const char *directory, struct arena *arena)
{
	for (const struct kept_draft *entry = kept->first; entry; entry = entry->next) {
		if (entry->state == state) {
			unlink(arena_printf(arena, "%s/%s", directory, entry->name));
		}
	}
}

/* Nothing is removed until all that takes its place has been written. */
static bool apply_changes(const struct kept_drafts *kept, const char *directory,
			  struct arena *arena, struct error *err)
{
	for (const struct kept_draft *entry = kept->first; entry; entry = entry->next) {
		if (entry->state == KEPT_TO_WRITE &&
		    !draft_file_write(&entry->draft,
				      arena_printf(arena, "%s/%s", directory, entry->name),
				      FILE_REPLACE, err)) {
			return false;
		}
	}
	remove_each(kept, KEPT_TO_REMOVE, directory, arena);
	remove_oldest(directory, arena);
	return true;
}

static void pack_drafts(const char *directory, struct buf *output, struct arena *arena)
{
	struct draft_listing drafts = list_files(directory, DRAFT_FILES, arena);

	for (size_t i = 0; i < drafts.count; i++) {
		draft_file_pack(output, drafts.items[i].item);
	}
}

bool kept_directory_sync(const void *context, struct buf *output, struct error *err)
{
	const struct kept_drafts *kept = context;
	SCOPED(arena_fini) struct arena arena = {0};
	struct error ignored;

	umask(077); /* a command may hold a secret */
	/* The spare is written first, since home may hang. */
	bool in_spare = kept->spare && apply_changes(kept, kept->spare, &arena, &ignored);
	bool in_home = apply_changes(kept, kept->home, &arena, err);

	if (in_home && kept->spare) {
		remove_each(kept, KEPT_TO_WRITE, kept->spare, &arena);
		remove_each(kept, KEPT_TO_REMOVE, kept->spare, &arena);
	} else if (in_spare) {
		error_format(err, "%s; the draft is kept in %s for now", err->text, kept->spare);
	}
	if (kept->is_listing && kept->spare) {
		pack_drafts(kept->spare, output, &arena);
	}
	if (kept->is_listing) {
		pack_drafts(kept->home, output, &arena);
	}
	return in_home;
}
