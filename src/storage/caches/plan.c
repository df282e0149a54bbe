#include "storage/caches/plan.h"

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

void plan_add_note(struct cache_plan *plan, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	words_add(&plan->notes, plan->setup->arena,
		  arena_vprintf(plan->setup->arena, format, args));
	va_end(args);
}

void plan_add_link(struct cache_plan *plan, const char *path, const char *target)
{
	if (!file_exists(path)) {
		*ARENA_PUSH(plan->setup->arena, plan->links, plan->link_count) =
			(struct link){path, target};
	}
}

bool plan_changes(const struct dotfile *file)
{
	return !text_equal(file->text, file->wanted);
}

bool plan_is_empty(const struct cache_plan *plan)
{
	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		if (plan_changes(&plan->setup->dotfiles[id])) {
			return false;
		}
	}
	return !plan->directories.count && !plan->move_count && !plan->merge_count &&
	       !plan->link_count;
}

/* berth's lines in TEXT that OTHER lacks, without their marks and but for its comments. */
static struct words lines_only_in(struct arena *arena, const char *text, const char *other)
{
	struct words lines = words_split(arena, text, "\r\n"), only = {0};
	struct words others = words_split(arena, other, "\r\n");

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i], *mark = strstr(line, DOTFILE_MARK);
		bool is_comment = *text_or(text_after(line, BYTE_ORDER_MARK), line) == '#';

		if (mark && !is_comment && !words_contain(others, line)) {
			words_add_unique(&only, arena,
					 arena_strndup(arena, line, (size_t)(mark - line)));
		}
	}
	return only;
}

static void describe_dotfile(struct words *steps, struct arena *arena, const struct dotfile *file,
			     struct words *last_added)
{
	const char *path = cache_path_shown(arena, file->path);
	struct words added = lines_only_in(arena, file->wanted, file->text);
	struct words removed = lines_only_in(arena, file->text, file->wanted);

	if (!added.count) {
		words_printf(steps, arena,
			     file->wanted ? "Remove %s that berth added to %s."
					  : "Remove %s that berth added, and the file %s.",
			     format_counted((int64_t)removed.count, "line").text, path);
	} else if (text_equal(words_join(arena, added, "\n"),
			      words_join(arena, *last_added, "\n"))) {
		words_printf(steps, arena, "Add the same to %s.", path);
	} else {
		words_printf(steps, arena, "Add to %s%s:\n    %s", path,
			     file->own.count ? ", after a backup" : "",
			     words_join(arena, added, "\n    "));
	}
	*last_added = added;
}

static const char *describe_move(const struct move *move, bool undoing, struct arena *arena)
{
	const char *from = cache_path_shown(arena, move->from),
		   *to = cache_path_shown(arena, move->to);
	struct buf text = {0};

	if (!move->files) {
		return undoing ? NULL : arena_printf(arena, "Make %s a link to %s.", from, to);
	}
	buf_printf(&text, "Move %s in %s from %s to %s%s.", format_bytes(move->bytes).text,
		   format_counted(move->files, "file").text, from, to,
		   undoing ? "" : ", and leave a link");
	if (move->shared_bytes) {
		buf_printf(&text,
			   undoing ? " That takes %s: the rest is in home already."
				   : " That frees %s: the rest has hard links elsewhere, as in "
				     "environments.",
			   format_bytes(move->bytes - move->shared_bytes).text);
	}
	return buf_finish(&text, arena);
}

static void describe_moves(struct words *steps, const struct cache_plan *plan)
{
	struct arena *arena = plan->setup->arena;

	for (size_t i = 0; i < plan->merge_count; i++) {
		words_add(steps, arena, describe_move(&plan->merges[i], false, arena));
	}
	for (size_t i = 0; i < plan->move_count; i++) {
		words_add_if_set(steps, arena,
				 describe_move(&plan->moves[i], plan->undoing, arena));
	}
	for (size_t i = 0; i < plan->link_count; i++) {
		words_printf(steps, arena, "Leave %s where it is, with a link to it at %s.",
			     cache_path_shown(arena, plan->links[i].target),
			     cache_path_shown(arena, plan->links[i].path));
	}
}

struct words plan_describe(const struct cache_plan *plan)
{
	struct arena *arena = plan->setup->arena;
	struct words steps = {0}, names = {0}, last_added = {0};

	for (size_t i = 0; i < plan->directories.count; i++) {
		words_add(&names, arena, strrchr(plan->directories.items[i], '/') + 1);
	}
	if (names.count) {
		words_add(&steps, arena,
			  plan->undoing
				  ? "Remove the directories that berth made, if they are empty."
				  : arena_printf(arena, "In %s, make %s.",
						 cache_path_shown(arena, plan->root),
						 words_phrase(arena, names, "and")));
	}
	describe_moves(&steps, plan);
	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		if (plan_changes(&plan->setup->dotfiles[id])) {
			describe_dotfile(&steps, arena, &plan->setup->dotfiles[id], &last_added);
		}
	}
	return steps;
}

void plan_leave_contents(struct cache_plan *plan)
{
	int64_t bytes = 0;

	for (size_t i = 0; i < plan->move_count; i++) {
		bytes += plan->moves[i].files ? plan->moves[i].bytes : 0;
	}
	if (bytes) {
		plan_add_note(plan, "The %s in the caches now stays in home; --move moves it too.",
			      format_bytes(bytes).text);
	}
	plan->move_count = 0;
}

void plan_note_consequences(struct cache_plan *plan)
{
	if (plan_is_empty(plan) || !plan->root) {
		return;
	}
	const char *root = cache_path_shown(plan->setup->arena, plan->root);

	if (plan->undoing) {
		plan_add_note(plan,
			      "Jobs that you have submitted since --apply, and shells that are "
			      "open, still "
			      "look in %s: let those jobs end first. What has been put there since "
			      "--apply stays there.",
			      root);
	} else {
		if (plan->move_count) {
			plan_add_note(plan,
				      "Queued and running jobs find the caches through the links. "
				      "On NFS, a running job can lose a file that it has open.");
		}
		plan_add_note(
			plan,
			"Files in %s may be purged: most sites remove old files from scratch, "
			"and keep no backups. A cache is then downloaded again, but a conda "
			"environment made there must be made again.",
			root);
	}
}
