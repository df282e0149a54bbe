#include "storage/caches/planner.h"

#include "base/file.h"
#include "base/text.h"
#include "storage/caches/condarc.h"
#include "storage/caches/hugging_face.h"
#include "storage/caches/shell_files.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the start-up files are to say. */
struct wanted {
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

	for (const struct cache_kind *kind = cache_kinds; kind < cache_kinds + CACHE_COUNT;
	     kind++) {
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
	const struct survey *survey = plan->survey;
	const char *shown = cache_path_shown(survey->arena, plan->root);
	struct stat root, home;

	for (const char *at = plan->root; *at; at++) {
		if (iscntrl((unsigned char)*at) || strchr("$!`\\", *at)) {
			return error_set(err,
					 "%s has a character that shells or conda would misread",
					 shown);
		}
	}
	if (stat(plan->root, &root) != 0 || !S_ISDIR(root.st_mode)) {
		return error_set(err, "%s is not a directory; name your scratch with --to", shown);
	}
	if (survey_in_home(survey, plan->root)) {
		return error_set(err,
				 "%s is really inside your home directory, so it fills the same "
				 "quota; make it a link to your scratch, or name that with --to",
				 shown);
	}
	if (stat(survey->home, &home) == 0 && home.st_dev == root.st_dev) {
		plan_add_note(plan,
			      "%s is on the same filesystem as home, and may share its "
			      "quota.",
			      shown);
	}
	return access(plan->root, W_OK | X_OK) == 0 ||
	       error_set(err, "cannot write in %s: %s", shown, strerror(errno));
}

static bool is_same_place(struct arena *arena, const char *a, const char *b)
{
	return text_equal(path_resolve(arena, a), path_resolve(arena, b));
}

/* Whether the user has PLACE, which may be NULL, out of home already and not in TARGET. */
static bool is_settled(const struct survey *survey, const char *place, const char *target)
{
	return place && !survey_in_home(survey, place) &&
	       !path_within(path_resolve(survey->arena, place),
			    path_resolve(survey->arena, target));
}

static void plan_variables(const struct survey *survey, const struct cache_kind *kind,
			   const char *target, struct wanted *wanted)
{
	struct arena *arena = survey->arena;
	struct words variables = words_split(arena, kind->variables, " ");

	for (size_t i = 0; i < variables.count; i++) {
		const char *own = survey_own_variable(survey, variables.items[i]);

		/* conda's variable is only needed to outweigh the user's. */
		if (!is_settled(survey, own, target) &&
		    (own || !kind->conda_key ||
		     survey_berths_variable(survey, variables.items[i]))) {
			*ARENA_PUSH(arena, wanted->shell.items, wanted->shell.count) =
				(struct shell_setting){variables.items[i], target};
		}
	}
}

/* The login stays where it is found now; OWN_HOME is the user's HF_HOME, or NULL. */
static void plan_token(struct cache_plan *plan, const char *own_home, struct wanted *wanted)
{
	const struct survey *survey = plan->survey;
	struct shell_setting token = token_setting(survey->arena, own_home);
	const char *named = text_or(survey_own_variable(survey, TOKEN_VARIABLE),
				    survey_berths_variable(survey, TOKEN_VARIABLE));

	token.path = text_or(named, token.path);
	if (!survey_in_home(survey, token.path)) {
		if (named || file_exists(token.path)) {
			plan_add_note(plan, "Your Hugging Face token is outside home, at %s.",
				      cache_path_shown(survey->arena, token.path));
			return;
		}
		token.path = arena_printf(survey->arena, "%s/.cache/huggingface/token",
					  cache_home(survey->arena));
	}
	*ARENA_PUSH(survey->arena, wanted->shell.items, wanted->shell.count) = token;
}

/* What the user has at PLACE, which is not a usual one, may be anything. */
static void note_unmoved(struct cache_plan *plan, const struct cache_kind *kind, const char *place)
{
	const struct survey *survey = plan->survey;
	const char *usual = cache_usual_paths(kind, survey->arena).items[0];

	if (place && survey_in_home(survey, place) && file_exists(place) &&
	    !path_within(place, usual) && !words_contain(survey_found(survey, kind), place)) {
		plan_add_note(plan,
			      "What is in %s is not moved, since it may hold more than %s's cache.",
			      cache_path_shown(survey->arena, place), kind->name);
	}
}

/* Each must follow if it names home, or the top of TARGET, where it would split the cache. */
static void plan_overrides(struct cache_plan *plan, const struct cache_kind *kind,
			   const char *target, struct wanted *wanted)
{
	const struct survey *survey = plan->survey;
	struct arena *arena = survey->arena;
	struct cache_override override;

	for (size_t i = 0; cache_override(kind, i, arena, &override); i++) {
		const char *own = survey_own_variable(survey, override.variable);
		const char *path = arena_printf(arena, "%s%s", target, override.part);

		if (!*override.part) {
			continue;
		}
		if (own && !survey_in_home(survey, own) && !is_same_place(arena, own, target) &&
		    !is_same_place(arena, own, path)) {
			plan_add_note(plan, "%s stays as you have it, at %s.", override.variable,
				      cache_path_shown(arena, own));
		} else if (own || survey_berths_variable(survey, override.variable)) {
			note_unmoved(plan, kind, own);
			*ARENA_PUSH(arena, wanted->shell.items, wanted->shell.count) =
				(struct shell_setting){override.variable, path};
		}
	}
}

/* Whether MOVE has files to take, a link to leave, or the rest of a killed run to clear away. */
static bool has_work(const struct survey *survey, const struct cache_kind *kind,
		     const struct move *move)
{
	struct arena *arena = survey->arena;

	if (file_exists(arena_printf(arena, "%s" MOVE_SET_ASIDE, move->from))) {
		return true;
	}
	if (file_exists(move->from)) {
		return survey_can_move(survey, move->from);
	}
	/* A part that is gone may have been moved with no link left. */
	return kind->parts && path_is_directory(move->to) &&
	       survey_can_move(survey, cache_usual_paths(kind, arena).items[0]);
}

static void plan_moves(struct cache_plan *plan, const struct cache_kind *kind, const char *target)
{
	struct arena *arena = plan->survey->arena;
	struct cache_places places = survey_places(plan->survey, kind);
	struct words seen = {0};

	for (size_t i = 0; i < places.count; i++) {
		struct move move = {
			.to = arena_printf(arena, "%s%s", target, places.items[i].part)};
		const char *path = places.items[i].path;

		move.from = link_leads_to(path, move.to) ? path_resolve_parent(arena, path)
							 : path_resolve(arena, path);
		if (words_contain(seen, move.from) || !has_work(plan->survey, kind, &move)) {
			continue;
		}
		words_add(&seen, arena, move.from);
		move_list(&move, arena);
		*ARENA_PUSH(arena, plan->moves, plan->move_count) = move;
	}
}

static bool plan_condarc(const struct survey *survey, const struct cache_kind *kind,
			 const char *target, struct wanted *wanted, struct error *err)
{
	struct arena *arena = survey->arena;
	const char *first, *written = cache_path_shown(arena, target);

	if (!kind->conda_key) {
		return true;
	}
	return condarc_first(arena, words_join(arena, wanted->condarc, "\n"), kind->conda_key,
			     &first, err) &&
	       (text_equal(first, written) || text_equal(first, target) ||
		condarc_put_first(arena, &wanted->condarc, kind->conda_key, written, err));
}

static bool plan_kind(struct cache_plan *plan, const struct cache_kind *kind, struct wanted *wanted,
		      struct error *err)
{
	const struct survey *survey = plan->survey;
	struct arena *arena = survey->arena;
	const char *target = target_of(arena, plan->root, kind);
	const char *own = survey_own_choice(survey, kind);
	struct words found = survey_found(survey, kind);
	const char *place = text_or(own, found.count ? found.items[0] : NULL);

	if (is_settled(survey, place, target) ||
	    (own && kind->stays && !is_same_place(arena, own, target))) {
		plan_add_note(plan, "%s stays where you have it, at %s.", kind->name,
			      cache_path_shown(arena, place));
		return true;
	}
	if (survey_in_home(survey, target)) {
		return error_set(err, "%s leads back into your home directory", target);
	}
	note_unmoved(plan, kind, own);
	if (!file_exists(target)) {
		words_add(&plan->directories, arena, target);
	}
	plan_variables(survey, kind, target, wanted);
	if (kind == &cache_kinds[CACHE_HUGGING_FACE]) {
		plan_token(plan, own, wanted);
		hugging_face_plan(plan, own, target);
	}
	plan_overrides(plan, kind, target, wanted);
	plan_moves(plan, kind, target);
	return plan_condarc(survey, kind, target, wanted, err);
}

/* Two of them may be links to one file, which is then written once. */
static bool check_dotfiles(struct survey *survey, struct error *err)
{
	struct words seen = {0};

	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		struct dotfile *file = &survey->dotfiles[id];
		const char *real = path_resolve(survey->arena, file->path);

		if (words_contain(seen, real)) {
			file->wanted = file->text;
		} else if (plan_changes(file) || file->ours.count) {
			words_add(&seen, survey->arena, real);
		}
		if (plan_changes(file) && !dotfile_is_writable(file, err)) {
			return false;
		}
	}
	return true;
}

bool plan_apply(struct cache_plan *plan, struct survey *survey, const char *root, struct error *err)
{
	struct dotfile *condarc = &survey->dotfiles[DOT_CONDARC];
	struct wanted wanted = {.condarc = condarc->own};

	*plan = (struct cache_plan){.survey = survey, .root = root};
	if (survey->root && !is_same_place(survey->arena, survey->root, root)) {
		return error_set(err, "the caches go to %s now; 'berth caches --undo' comes first",
				 survey->root);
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
		dotfile_want(condarc, survey->arena, root, wanted.condarc);
	}
	shell_files_want(survey, root, &wanted.shell);
	return check_dotfiles(survey, err);
}

/* Without berth's lines in .condarc, conda finds an environment by name only in its usual places.
 */
static void plan_environments(struct cache_plan *plan)
{
	struct arena *arena = plan->survey->arena;
	const struct cache_kind *kind = &cache_kinds[CACHE_CONDA_ENVS];
	const char *directory = target_of(arena, plan->root, kind);
	struct words names = path_list(arena, directory), places = survey_found(plan->survey, kind);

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

bool plan_undo(struct cache_plan *plan, struct survey *survey, const char *root, struct error *err)
{
	struct journal *journal = arena_alloc(survey->arena, sizeof *journal);

	*plan = (struct cache_plan){.survey = survey, .root = root, .undoing = true};
	if (root && !journal_read(journal, survey->arena, root, err)) {
		return false;
	}
	plan->directories = journal->directories;
	plan->restore = restore_plan(journal, survey->home, survey->arena);
	plan->moves = plan->restore.moves;
	plan->move_count = plan->restore.count;
	if (root && journal_exists(survey->arena, root)) {
		plan_environments(plan);
	}
	return check_dotfiles(survey, err);
}
