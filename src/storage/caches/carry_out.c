/* Does what a plan says, in an order that loses nothing wherever it stops. */
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "storage/caches/journal.h"
#include "storage/caches/plan.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Makes or removes the link in DIRECTORY to PATH, if that is a model or a data set. */
static void set_link(int directory, const char *path, bool wanted)
{
	const char *name = text_or(text_after(path, "hub/"), text_after(path, "datasets/"));
	char target[PATH_MAX] = "";

	if (!name || strchr(name, '/') || *name == '.') {
		return;
	}
	if (wanted && symlinkat(path, directory, name) != 0) {
		return; /* the name is taken */
	}
	if (!wanted && readlinkat(directory, name, target, sizeof target - 1) > 0 &&
	    text_equal(target, path)) {
		unlinkat(directory, name, 0);
	}
}

/*
 * With TRANSFORMERS_CACHE and HF_DATASETS_CACHE at the top of the cache, those libraries look
 * there for what came from hub/ and datasets/. Links save them from fetching it all again.
 */
static void link_hugging_face(const struct cache_plan *plan, bool wanted)
{
	const char *top = arena_printf(plan->survey->arena, "%s/%s", plan->root,
				       cache_kinds[CACHE_HUGGING_FACE].directory);
	int directory = open(top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (size_t i = 0; directory >= 0 && i < plan->move_count; i++) {
		const struct move *move = &plan->moves[i];
		bool is_hugging_face = text_equal(wanted ? move->to : move->from, top);

		for (size_t j = 0; is_hugging_face && j < move->names.count; j++) {
			set_link(directory, move->names.items[j], wanted);
		}
	}
	if (directory >= 0) {
		close(directory);
	}
}

static bool run_moves(const struct cache_plan *plan, struct move_tally *tally, struct error *err)
{
	for (size_t i = 0; i < plan->move_count; i++) {
		const struct move *move = &plan->moves[i];

		if ((move->names.count && !file_make_directory(move->to, err)) ||
		    !move_run(move, tally, err)) {
			return false;
		}
	}
	return true;
}

static bool write_dotfiles(const struct cache_plan *plan, struct error *err)
{
	struct arena *arena = plan->survey->arena;

	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		const struct dotfile *file = &plan->survey->dotfiles[id];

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

/* A run that was cut short has listed much of it already. */
static void record_move(struct journal *journal, struct arena *arena, const struct move *move)
{
	for (struct move *old = journal->moves; old && old < journal->moves + journal->move_count;
	     old++) {
		struct map listed = {0};

		if (!text_equal(old->from, move->from) || !text_equal(old->to, move->to)) {
			continue;
		}
		for (size_t i = 0; i < old->names.count; i++) {
			map_enter(&listed, arena, old->names.items[i])->value = old;
		}
		for (size_t i = 0; i < move->names.count; i++) {
			if (!map_find(&listed, move->names.items[i])) {
				words_add(&old->names, arena, move->names.items[i]);
			}
		}
		return;
	}
	*ARENA_PUSH(arena, journal->moves, journal->move_count) = *move;
}

static bool record_plan(const struct cache_plan *plan, struct error *err)
{
	struct arena *arena = plan->survey->arena;
	struct journal journal;

	if (!journal_read(&journal, arena, plan->root, err)) {
		return false;
	}
	for (size_t i = 0; i < plan->directories.count; i++) {
		words_add_unique(&journal.directories, arena, plan->directories.items[i]);
	}
	for (size_t i = 0; i < plan->move_count; i++) {
		record_move(&journal, arena, &plan->moves[i]);
		if (!file_exists(plan->moves[i].to)) {
			words_add_unique(&journal.directories, arena, plan->moves[i].to);
		}
	}
	return journal_write(&journal, arena, plan->root, err);
}

/* The moves come before the start-up files, since they make the room for those. */
static bool apply(const struct cache_plan *plan, struct move_tally *tally, struct error *err)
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
	bool moved = run_moves(plan, tally, err);

	link_hugging_face(plan, true);
	return moved && write_dotfiles(plan, err);
}

static bool undo(const struct cache_plan *plan, struct move_tally *tally, struct error *err)
{
	if (!write_dotfiles(plan, err)) {
		return false;
	}
	if (!plan->root) {
		return true;
	}
	link_hugging_face(plan, false);
	if (!run_moves(plan, tally, err)) {
		return false;
	}
	for (size_t i = plan->directories.count; i-- > 0;) {
		rmdir(plan->directories.items[i]);
	}
	journal_remove(plan->survey->arena, plan->root);
	return true;
}

bool plan_carry_out(const struct cache_plan *plan, struct move_tally *tally, struct error *err)
{
	/* Where the filesystem has no locks, it goes ahead without. */
	int lock = plan->root ? open(plan->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
	bool ok = lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
		  error_set(err, "another 'berth caches' is at work in %s", plan->root);

	ok = ok && (plan->undoing ? undo : apply)(plan, tally, err);
	if (lock >= 0) {
		close(lock);
	}
	return ok;
}
