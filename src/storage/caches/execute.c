/* Does what a plan says, in an order that loses nothing wherever it stops. */
#include "base/file.h"
#include "storage/caches/planner.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool run_moves(const struct move *moves, size_t count, struct move_totals *totals,
		      struct error *err)
{
	for (size_t i = 0; i < count; i++) {
		if (!move_out(&moves[i], totals, err)) {
			return false;
		}
	}
	return true;
}

static bool make_links(const struct cache_plan *plan, struct error *err)
{
	for (size_t i = 0; i < plan->link_count; i++) {
		const struct link *link = &plan->links[i];

		if (!file_make_parent(link->path, err)) {
			return false;
		}
		int cause = link_make(link->path, link->target);

		if (cause && cause != EEXIST) {
			return error_set(err, "cannot make the link %s: %s", link->path,
					 strerror(cause));
		}
	}
	return true;
}

static bool write_dotfiles(const struct cache_plan *plan, struct error *err)
{
	struct arena *arena = plan->setup->arena;

	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		const struct dotfile *file = &plan->setup->dotfiles[id];

		if (!plan_changes(file)) {
			continue;
		}
		if ((!plan->undoing && !dotfile_back_up(file, arena, plan->root, err)) ||
		    !dotfile_write(file, arena, err)) {
			return false;
		}
		if (plan->undoing) {
			dotfile_drop_backups(file, arena, plan->root);
		}
	}
	return true;
}

static bool record_plan(struct cache_plan *plan, struct error *err)
{
	struct arena *arena = plan->setup->arena;
	struct journal journal;

	if (!journal_read(&journal, arena, plan->root, err)) {
		return false;
	}
	words_merge(&journal.directories, arena, plan->directories);
	for (size_t i = 0; i < plan->move_count; i++) {
		move_list(&plan->moves[i], arena); /* the question may have waited for long */
		journal_add(&journal, arena, &plan->moves[i]);
		if (!file_exists(plan->moves[i].to)) {
			words_add_unique(&journal.directories, arena, plan->moves[i].to);
		}
	}
	return journal_write(&journal, arena, plan->root, err);
}

/* The moves come before the start-up files, since they make the room for those. */
static bool apply(struct cache_plan *plan, struct move_totals *totals, struct error *err)
{
	if (!record_plan(plan, err)) {
		return false;
	}
	for (size_t i = 0; i < plan->directories.count; i++) {
		/* As private as the home that they come from. */
		if (mkdir(plan->directories.items[i], 0700) != 0 && errno != EEXIST) {
			return error_set(err, "cannot make the directory %s: %s",
					 plan->directories.items[i], strerror(errno));
		}
	}
	return run_moves(plan->merges, plan->merge_count, totals, err) &&
	       run_moves(plan->moves, plan->move_count, totals, err) && make_links(plan, err) &&
	       write_dotfiles(plan, err);
}

/*
 * The start-up files come last, so that the tools find their caches all the while. Where links see
 * to that, berth's lines may go first, to make room.
 */
static bool undo(const struct cache_plan *plan, struct move_totals *totals, struct error *err)
{
	const struct restore *restore = &plan->restore;
	const char *home = plan->setup->home;
	bool lines_first = restore_is_linked(restore) && !restore_check_room(restore, home, err);

	if ((lines_first && !write_dotfiles(plan, err)) ||
	    !restore_check_room(restore, home, err) || !restore_run(restore, totals, err) ||
	    (!lines_first && !write_dotfiles(plan, err)) || !make_links(plan, err)) {
		return false;
	}
	if (!plan->root) {
		return true;
	}
	hugging_face_unlink(plan->setup, plan->root);
	for (size_t i = plan->directories.count; i-- > 0;) {
		rmdir(plan->directories.items[i]);
	}
	unlink(journal_path(plan->setup->arena, plan->root));
	return true;
}

bool plan_execute(struct cache_plan *plan, struct move_totals *totals, struct error *err)
{
	if (plan->makes_root && !file_make_directory(plan->root, err)) {
		return false;
	}
	/* Where the filesystem has no locks, it goes ahead without. */
	SCOPED(file_close)
	int lock = plan->root ? open(plan->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	bool ok = lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
		  error_set(err, "another 'berth caches' is running in %s", plan->root);

	return ok && (plan->undoing ? undo(plan, totals, err) : apply(plan, totals, err));
}
