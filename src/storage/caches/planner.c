#include "storage/caches/planner.h"

#include "base/file.h"
#include "base/text.h"
#include "session/host.h"
#include "storage/caches/dotfile.h"
#include "storage/caches/setup.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the start-up files are to say. */
struct dotfile_settings {
	struct shell_settings shell;
	struct words condarc; /* its lines */
};

static const char *target_of(struct arena *arena, const char *root, const struct cache_kind *kind)
{
	return arena_printf(arena, "%s/%s", root, kind->directory);
}

static struct shell_setting token_setting(struct arena *arena, const char *directory)
{
	directory = text_or(directory,
			    cache_usual_paths(&cache_kinds[CACHE_HUGGING_FACE], arena).items[0]);
	return (struct shell_setting){TOKEN_VARIABLE, arena_printf(arena, "%s/token", directory)};
}

const char *caches_exports(struct arena *arena, const char *root)
{
	struct buf text = {0};

	for (const struct cache_kind *kind = cache_kinds; kind->name; kind++) {
		struct words variables = words_split(arena, kind->variables, " ");

		for (size_t i = 0; i < variables.count; i++) {
			struct shell_setting setting = {variables.items[i],
							target_of(arena, root, kind)};

			buf_printf(&text, "%s\n", shell_export_line(arena, setting, false));
		}
	}
	buf_printf(&text, "%s\n", shell_export_line(arena, token_setting(arena, NULL), false));
	return buf_finish(&text, arena);
}

static bool check_root(struct cache_plan *plan, struct error *err)
{
	const struct cache_setup *setup = plan->setup;
	const char *shown = cache_path_shown(setup->arena, plan->root);
	const char *name = strrchr(plan->root, '/');
	struct stat root, home;

	for (const char *at = plan->root; *at; at++) {
		if (iscntrl((unsigned char)*at) || strchr("$!`\\", *at)) {
			return error_set(err,
					 "%s has a character that shells or conda would misread",
					 shown);
		}
	}
	/* In a scratch that a group shares, the user may have no directory yet. */
	plan->makes_root = name && text_equal(name + 1, host_user(setup->arena).name) &&
			   !file_exists(plan->root);

	const char *existing = plan->makes_root ? arena_strndup(setup->arena, plan->root,
								(size_t)(name + 1 - plan->root))
						: plan->root;

	if (stat(existing, &root) != 0 || !S_ISDIR(root.st_mode)) {
		return error_set(err, "%s is not a directory; name your scratch with --to", shown);
	}
	if (setup_in_home(setup, plan->root)) {
		return error_set(err,
				 "%s is really inside your home directory, so it fills the same "
				 "quota; make it a link to your scratch, or name that with --to",
				 shown);
	}
	if (stat(setup->home, &home) == 0 && home.st_dev == root.st_dev) {
		plan_add_note(plan,
			      "%s is on the same filesystem as home, and may share its "
			      "quota.",
			      shown);
	}
	return access(existing, W_OK | X_OK) == 0 ||
	       error_set(err, "cannot write in %s: %s", shown, strerror(errno));
}

/* Whether the user has PLACE, which may be NULL, out of home already and not in TARGET. */
static bool is_settled(const struct cache_setup *setup, const char *place, const char *target)
{
	return place && !setup_in_home(setup, place) &&
	       !path_within(path_resolve(setup->arena, place), path_resolve(setup->arena, target));
}

static void plan_variables(const struct cache_setup *setup, const struct cache_kind *kind,
			   const char *target, struct dotfile_settings *wanted)
{
	struct arena *arena = setup->arena;
	struct words variables = words_split(arena, kind->variables, " ");

	for (size_t i = 0; i < variables.count; i++) {
		const char *own = setup_user_variable(setup, variables.items[i]);

		/* conda's variable is only needed to outweigh the user's. */
		if (!is_settled(setup, own, target) &&
		    (own || !kind->conda_key || setup_berth_variable(setup, variables.items[i]))) {
			*ARENA_PUSH(arena, wanted->shell.items, wanted->shell.count) =
				(struct shell_setting){variables.items[i], target};
		}
	}
}

/* The login stays where it is found now; OWN_HOME is the user's HF_HOME, or NULL. */
static void plan_token(struct cache_plan *plan, const char *own_home,
		       struct dotfile_settings *wanted)
{
	const struct cache_setup *setup = plan->setup;
	struct shell_setting token = token_setting(setup->arena, own_home);
	const char *named = text_or(setup_user_variable(setup, TOKEN_VARIABLE),
				    setup_berth_variable(setup, TOKEN_VARIABLE));

	token.path = text_or(named, token.path);
	if (!setup_in_home(setup, token.path)) {
		if (named || file_exists(token.path)) {
			plan_add_note(plan, "Your Hugging Face token is outside home, at %s.",
				      cache_path_shown(setup->arena, token.path));
			return;
		}
		token.path = arena_printf(setup->arena, "%s/.cache/huggingface/token",
					  cache_home(setup->arena));
	}
	*ARENA_PUSH(setup->arena, wanted->shell.items, wanted->shell.count) = token;
}

/* What the user has at PLACE, which is not a usual one, may be anything. */
static void note_unmoved(struct cache_plan *plan, const struct cache_kind *kind, const char *place)
{
	const struct cache_setup *setup = plan->setup;
	const char *usual = cache_usual_paths(kind, setup->arena).items[0];

	if (place && setup_in_home(setup, place) && file_exists(place) &&
	    !path_within(place, usual) && !words_contain(setup_found(setup, kind), place)) {
		plan_add_note(plan,
			      "What is in %s is not moved, since it may hold more than %s's cache.",
			      cache_path_shown(setup->arena, place), kind->name);
	}
}

/* Each must follow if it names home, or the top of TARGET, where it would split the cache. */
static void plan_overrides(struct cache_plan *plan, const struct cache_kind *kind,
			   const char *target, struct dotfile_settings *wanted)
{
	const struct cache_setup *setup = plan->setup;
	struct arena *arena = setup->arena;
	struct cache_override override;

	for (size_t i = 0; cache_override(kind, i, arena, &override); i++) {
		const char *own = setup_user_variable(setup, override.variable);
		const char *path = arena_printf(arena, "%s%s", target, override.part);

		if (!*override.part) {
			continue;
		}
		if (own && !setup_in_home(setup, own) && !cache_path_is_same(arena, own, target) &&
		    !cache_path_is_same(arena, own, path)) {
			plan_add_note(plan, "%s stays as you have it, at %s.", override.variable,
				      cache_path_shown(arena, own));
		} else if (own || setup_berth_variable(setup, override.variable)) {
			note_unmoved(plan, kind, own);
			*ARENA_PUSH(arena, wanted->shell.items, wanted->shell.count) =
				(struct shell_setting){override.variable, path};
		}
	}
}

/* Whether MOVE has files to take, a link to leave, or the rest of a killed run to clear away. */
static bool has_work(const struct cache_setup *setup, const struct cache_kind *kind,
		     const struct move *move)
{
	struct arena *arena = setup->arena;

	if (file_exists(arena_printf(arena, "%s" MOVE_SET_ASIDE, move->from))) {
		return true;
	}
	if (file_exists(move->from)) {
		return setup_can_move(setup, move->from);
	}
	/* A part that is gone may have been moved with no link left. */
	return kind->parts && path_is_directory(move->to) &&
	       setup_can_move(setup, cache_usual_paths(kind, arena).items[0]);
}

static void plan_moves(struct cache_plan *plan, const struct cache_kind *kind, const char *target)
{
	struct arena *arena = plan->setup->arena;
	struct cache_places places = setup_places(plan->setup, kind);
	struct words seen = {0};

	for (size_t i = 0; i < places.count; i++) {
		struct move move = {
			.to = arena_printf(arena, "%s%s", target, places.items[i].part)};
		const char *path = places.items[i].path;

		move.from = link_leads_to(path, move.to) ? path_resolve_parent(arena, path)
							 : path_resolve(arena, path);
		if (words_contain(seen, move.from) || !has_work(plan->setup, kind, &move)) {
			continue;
		}
		words_add(&seen, arena, move.from);
		move_list(&move, arena);
		*ARENA_PUSH(arena, plan->moves, plan->move_count) = move;
	}
}

static bool plan_condarc(const struct cache_setup *setup, const struct cache_kind *kind,
			 const char *target, struct dotfile_settings *wanted, struct error *err)
{
	struct arena *arena = setup->arena;
	const char *first, *written = cache_path_shown(arena, target);

	if (!kind->conda_key) {
		return true;
	}
	return condarc_first(arena, words_join(arena, wanted->condarc, "\n"), kind->conda_key,
			     &first, err) &&
	       (text_equal(first, written) || text_equal(first, target) ||
		condarc_put_first(arena, &wanted->condarc, kind->conda_key, written, err));
}

static bool plan_kind(struct cache_plan *plan, const struct cache_kind *kind,
		      struct dotfile_settings *wanted, struct error *err)
{
	const struct cache_setup *setup = plan->setup;
	struct arena *arena = setup->arena;
	const char *target = target_of(arena, plan->root, kind);
	const char *own = setup_user_choice(setup, kind);
	struct words found = setup_found(setup, kind);
	const char *place = text_or(own, found.count ? found.items[0] : NULL);

	if (is_settled(setup, place, target) ||
	    (own && kind->stays && !cache_path_is_same(arena, own, target))) {
		plan_add_note(plan, "%s stays where you have it, at %s.", kind->name,
			      cache_path_shown(arena, place));
		return true;
	}
	if (setup_in_home(setup, target)) {
		return error_set(err, "%s leads back into your home directory", target);
	}
	note_unmoved(plan, kind, own);
	if (!file_exists(target)) {
		words_add(&plan->directories, arena, target);
	}
	plan_variables(setup, kind, target, wanted);
	if (kind == &cache_kinds[CACHE_HUGGING_FACE]) {
		plan_token(plan, own, wanted);
		hugging_face_plan(plan, own, target);
	}
	plan_overrides(plan, kind, target, wanted);
	plan_moves(plan, kind, target);
	return plan_condarc(setup, kind, target, wanted, err);
}

/* Two of them may be links to one file, which is then written once. */
static bool check_dotfiles(struct cache_setup *setup, struct error *err)
{
	struct words seen = {0};

	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		struct dotfile *file = &setup->dotfiles[id];
		const char *real = path_resolve(setup->arena, file->path);

		if (words_contain(seen, real)) {
			file->wanted = file->text;
		} else if (plan_changes(file) || file->ours.count) {
			words_add(&seen, setup->arena, real);
		}
		if (plan_changes(file) && !dotfile_is_writable(file, err)) {
			return false;
		}
	}
	return true;
}

bool plan_apply(struct cache_plan *plan, struct cache_setup *setup, const char *root,
		struct error *err)
{
	struct dotfile *condarc = &setup->dotfiles[DOT_CONDARC];
	struct dotfile_settings wanted = {.condarc = condarc->own};

	*plan = (struct cache_plan){.setup = setup, .root = root};
	if (setup->root && !cache_path_is_same(setup->arena, setup->root, root)) {
		return error_set(err, "the caches go to %s now; run 'berth caches --undo' first",
				 setup->root);
	}
	if (!check_root(plan, err)) {
		return false;
	}
	for (enum cache_id id = 0; id < CACHE_COUNT; id++) {
		if (!plan_kind(plan, &cache_kinds[id], &wanted, err)) {
			return false;
		}
	}
	if (wanted.condarc.count != condarc->own.count) {
		dotfile_want(condarc, setup->arena, root, wanted.condarc);
	}
	shell_files_want(setup, root, &wanted.shell);
	return check_dotfiles(setup, err);
}

/* Without berth's lines in .condarc, conda looks only in its default directories. */
static void plan_environments(struct cache_plan *plan)
{
	struct arena *arena = plan->setup->arena;
	const struct cache_kind *kind = &cache_kinds[CACHE_CONDA_ENVS];
	const char *directory = target_of(arena, plan->root, kind);
	struct words names = path_list(arena, directory, "*"),
		     places = setup_found(plan->setup, kind);

	if (!places.count) {
		words_add(&places, arena, cache_usual_paths(kind, arena).items[0]);
	}
	for (size_t i = 0; i < names.count; i++) {
		const char *environment = arena_printf(arena, "%s/%s", directory, names.items[i]);
		bool is_environment =
			file_exists(arena_printf(arena, "%s/conda-meta", environment));

		for (size_t j = 0; is_environment && j < places.count; j++) {
			plan_add_link(plan,
				      arena_printf(arena, "%s/%s", places.items[j], names.items[i]),
				      environment);
		}
	}
}

bool plan_undo(struct cache_plan *plan, struct cache_setup *setup, const char *root,
	       struct error *err)
{
	struct journal *journal = arena_alloc(setup->arena, sizeof *journal);

	*plan = (struct cache_plan){.setup = setup, .root = root, .undoing = true};
	if (root && !journal_read(journal, setup->arena, root, err)) {
		return false;
	}
	plan->directories = journal->directories;
	plan->restore = restore_plan(journal, setup->home, setup->arena);
	plan->moves = plan->restore.moves;
	plan->move_count = plan->restore.count;
	if (root && file_exists(journal_path(setup->arena, root))) {
		plan_environments(plan);
	}
	return check_dotfiles(setup, err);
}
