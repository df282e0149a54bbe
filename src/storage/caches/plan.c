#include "storage/caches/plan.h"

#include "base/file.h"
#include "base/text.h"
#include "storage/caches/condarc.h"
#include "storage/caches/journal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct setting {
	const char *variable, *path;
};

/* What the start-up files are to say. */
struct wanted {
	struct setting *items;
	size_t count;
	struct words condarc; /* its lines */
};

static const char *target_of(struct arena *arena, const char *root, const struct cache_kind *kind)
{
	return arena_printf(arena, "%s/%s", root, kind->directory);
}

static const char *export_line(struct arena *arena, struct setting setting, bool csh)
{
	return arena_printf(arena, csh ? "setenv %s %s" : "export %s=%s", setting.variable,
			    cache_path_word(arena, setting.path));
}

static struct setting token_setting(struct arena *arena, const char *directory)
{
	directory = text_or(directory,
			    cache_usual_paths(&cache_kinds[CACHE_HUGGING_FACE], arena).items[0]);
	return (struct setting){TOKEN_VARIABLE, arena_printf(arena, "%s/token", directory)};
}

const char *caches_exports(struct arena *arena, const char *root)
{
	struct buf text = {0};

	for (const struct cache_kind *kind = cache_kinds; kind < cache_kinds + CACHE_COUNT;
	     kind++) {
		struct words variables = words_split(arena, kind->variables, " ");

		for (size_t i = 0; i < variables.count; i++) {
			struct setting setting = {variables.items[i], target_of(arena, root, kind)};

			buf_printf(&text, "%s\n", export_line(arena, setting, false));
		}
	}
	buf_printf(&text, "%s\n", export_line(arena, token_setting(arena, NULL), false));
	return buf_finish(&text, arena);
}

static void add_note(struct cache_plan *plan, const char *note)
{
	words_add(&plan->notes, plan->survey->arena, note);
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
		add_note(plan,
			 arena_printf(survey->arena,
				      "%s is on the same filesystem as home, and may share its "
				      "quota.",
				      shown));
	}
	return access(plan->root, W_OK | X_OK) == 0 ||
	       error_set(err, "cannot write in %s: %s", shown, strerror(errno));
}

static bool is_same_place(struct arena *arena, const char *a, const char *b)
{
	return text_equal(path_resolve(arena, a), path_resolve(arena, b));
}

/* Whether the user has PLACE, which may be NULL, out of home already and not at TARGET. */
static bool is_settled(const struct survey *survey, const char *place, const char *target)
{
	return place && !survey_in_home(survey, place) &&
	       !is_same_place(survey->arena, place, target);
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
			*ARENA_PUSH(arena, wanted->items, wanted->count) =
				(struct setting){variables.items[i], target};
		}
	}
}

/* The login stays where it is found now; OWN_HOME is the user's HF_HOME, or NULL. */
static void plan_token(struct cache_plan *plan, const char *own_home, struct wanted *wanted)
{
	const struct survey *survey = plan->survey;
	struct setting token = token_setting(survey->arena, own_home);
	const char *named = text_or(survey_own_variable(survey, TOKEN_VARIABLE),
				    survey_berths_variable(survey, TOKEN_VARIABLE));

	token.path = text_or(named, token.path);
	if (!survey_in_home(survey, token.path)) {
		if (named || file_exists(token.path)) {
			add_note(plan,
				 arena_printf(survey->arena,
					      "Your Hugging Face token is outside home, at %s.",
					      cache_path_shown(survey->arena, token.path)));
			return;
		}
		token.path = arena_printf(survey->arena, "%s/.cache/huggingface/token",
					  cache_home(survey->arena));
	}
	*ARENA_PUSH(survey->arena, wanted->items, wanted->count) = token;
}

/* This one outweighs HF_HOME, so it has to follow if the user has it in home. */
static void plan_hub(const struct survey *survey, const char *target, struct wanted *wanted)
{
	static const char variable[] = "HF_HUB_CACHE";
	const char *own = survey_own_variable(survey, variable);

	if (own ? survey_in_home(survey, own) : survey_berths_variable(survey, variable) != NULL) {
		*ARENA_PUSH(survey->arena, wanted->items, wanted->count) =
			(struct setting){variable, arena_printf(survey->arena, "%s/hub", target)};
	}
}

static void plan_moves(struct cache_plan *plan, const struct cache_kind *kind, const char *target)
{
	struct arena *arena = plan->survey->arena;
	struct words found = survey_found(plan->survey, kind);
	bool has_token = kind == &cache_kinds[CACHE_HUGGING_FACE];

	for (size_t i = 0; i < found.count && !kind->stays; i++) {
		struct move move = {
			.from = path_resolve(arena, found.items[i]),
			.to = arena_printf(arena, "%s%s", target, text_or(kind->inner, "")),
		};

		if (survey_in_home(plan->survey, move.from) &&
		    !text_equal(move.from, plan->survey->home)) {
			move_list(&move, arena,
				  words_split(arena, has_token ? TOKEN_FILES : NULL, " "));
		}
		if (move.files) {
			*ARENA_PUSH(arena, plan->moves, plan->move_count) = move;
		}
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
		add_note(plan, arena_printf(arena, "%s stays where you have it, at %s.", kind->name,
					    cache_path_shown(arena, place)));
		return true;
	}
	if (survey_in_home(survey, target)) {
		return error_set(err, "%s leads back into your home directory", target);
	}
	if (own && survey_in_home(survey, own) && file_exists(own) && !words_contain(found, own)) {
		add_note(plan, arena_printf(arena,
					    "What is in %s is not moved, since it may hold more "
					    "than %s's cache.",
					    cache_path_shown(arena, own), kind->name));
	}
	if (!file_exists(target)) {
		words_add(&plan->directories, arena, target);
	}
	plan_variables(survey, kind, target, wanted);
	if (kind == &cache_kinds[CACHE_HUGGING_FACE]) {
		plan_token(plan, own, wanted);
		plan_hub(survey, target, wanted);
	}
	plan_moves(plan, kind, target);
	return plan_condarc(survey, kind, target, wanted, err);
}

static void add_lines(struct words *lines, struct arena *arena, struct words more)
{
	for (size_t i = 0; i < more.count; i++) {
		words_add(lines, arena, more.items[i]);
	}
}

/* At the top, since many files stop early in a job; and below any line that would undo them. */
static void plan_shell_file(const struct cache_plan *plan, struct dotfile *file,
			    const struct wanted *wanted, bool csh)
{
	struct arena *arena = plan->survey->arena;
	struct words lines = {0}, again = {0};

	for (size_t i = 0; i < wanted->count; i++) {
		const char *line = dotfile_mark(arena, export_line(arena, wanted->items[i], csh));

		words_add(&lines, arena, line);
		if (dotfile_assignment(arena, file->own, wanted->items[i].variable)) {
			words_add(&again, arena, line);
		}
	}
	add_lines(&lines, arena, file->own);
	add_lines(&lines, arena, again);
	if (wanted->count) {
		dotfile_want(file, arena, plan->root, lines);
	}
}

static bool reads_bashrc(const struct dotfile *file)
{
	for (size_t i = 0; i < file->own.count; i++) {
		const char *name = strstr(file->own.items[i], "/.bashrc");
		const char *comment = strchr(file->own.items[i], '#');

		if (name && (!comment || name < comment)) {
			return true;
		}
	}
	return false;
}

/* The first of FIRST to LAST that exists, or else LAST. */
static enum dotfile_id first_present(const struct survey *survey, enum dotfile_id first,
				     enum dotfile_id last)
{
	while (first < last && !survey->dotfiles[first].text) {
		first++;
	}
	return first;
}

static bool needs_settings(const struct survey *survey, enum dotfile_id id,
			   const struct wanted *wanted)
{
	const struct dotfile *file = &survey->dotfiles[id];
	const char *shell = text_or(getenv("SHELL"), "");
	bool overrides = false;

	for (size_t i = 0; i < wanted->count; i++) {
		overrides = overrides ||
			    dotfile_assignment(survey->arena, file->own, wanted->items[i].variable);
	}
	return id == DOT_BASHRC || file->ours.count || overrides ||
	       (id == first_present(survey, DOT_BASH_PROFILE, DOT_PROFILE) &&
		!reads_bashrc(file)) ||
	       (id == DOT_ZSHENV && strstr(shell, "zsh")) ||
	       (id == first_present(survey, DOT_TCSHRC, DOT_CSHRC) && strstr(shell, "csh")) ||
	       (id == DOT_FISH && strstr(shell, "fish"));
}

bool plan_changes(const struct dotfile *file)
{
	return !text_equal(file->text, file->wanted);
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
	for (enum dotfile_id id = DOT_BASHRC; id < DOT_COUNT; id++) {
		if (needs_settings(survey, id, &wanted)) {
			plan_shell_file(plan, &survey->dotfiles[id], &wanted,
					id == DOT_TCSHRC || id == DOT_CSHRC);
		}
	}
	return check_dotfiles(survey, err);
}

bool plan_undo(struct cache_plan *plan, struct survey *survey, const char *root, struct error *err)
{
	struct journal journal = {0};

	*plan = (struct cache_plan){.survey = survey, .root = root, .undoing = true};
	if (root && !journal_read(&journal, survey->arena, root, err)) {
		return false;
	}
	plan->directories = journal.directories;
	for (size_t i = journal.move_count; i-- > 0;) {
		const struct move *done = &journal.moves[i];
		struct move back = {.from = done->to, .to = done->from, .names = done->names};

		move_measure(&back, survey->arena);
		*ARENA_PUSH(survey->arena, plan->moves, plan->move_count) = back;
	}
	return check_dotfiles(survey, err);
}

bool plan_is_empty(const struct cache_plan *plan)
{
	for (enum dotfile_id id = 0; id < DOT_COUNT; id++) {
		if (plan_changes(&plan->survey->dotfiles[id])) {
			return false;
		}
	}
	return !plan->directories.count && !plan->move_count;
}
