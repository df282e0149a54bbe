#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/storage.h"
#include "run/signals.h"
#include "storage/home_usage.h"
#include "storage/probe.h"

#include <errno.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

static const struct option_spec options[] = {
	{"apply", 0, NULL, "send the caches to scratch, after showing what that takes"},
	{"move", 0, NULL, "with --apply: also move what is in them now"},
	{"undo", 0, NULL, "put everything back"},
	{"to", 0, "DIRECTORY", "where they are to go, if not to scratch"},
	{"yes", 'y', NULL, "do not ask"},
	{"exports", 0, NULL, "print the settings as lines for a job script"},
	{0},
};

struct cache_row {
	const struct cache_kind *kind;
	const char *path, *shown;
	bool in_home, in_use, exists;
	int64_t bytes, files; /* UNKNOWN unless all of it was counted */
};

struct cache_rows {
	struct cache_row *items;
	size_t count;
};

static void add_row(struct cache_rows *rows, const struct survey *survey,
		    const struct cache_kind *kind, const char *path, bool in_use)
{
	struct cache_row row = {.kind = kind,
				.path = path,
				.shown = cache_path_shown(survey->arena, path),
				.in_home = survey_in_home(survey, path),
				.in_use = in_use,
				.exists = access(path, F_OK) == 0};
	bool empty = true;

	if (row.exists) {
		struct scan *scan = scan_aloud(path);
		bool whole = scan_is_whole(scan);

		empty = whole && scan->top.files == 1;
		row.bytes = !whole ? UNKNOWN : empty ? 0 : scan->top.bytes;
		row.files = whole ? scan->top.files - 1 : UNKNOWN;
		scan_free(scan);
		signals_die_if_asked();
	}
	if (in_use || !empty) {
		*ARENA_PUSH(survey->arena, rows->items, rows->count) = row;
	}
}

/* A part that a variable or a link sends to another place than CURRENT. */
static void add_parts(struct cache_rows *rows, const struct survey *survey,
		      const struct cache_kind *kind, const char *current)
{
	struct arena *arena = survey->arena;
	struct words parts = words_split(arena, kind->parts, " "), paths = {0}, seen = {0};
	struct cache_override override;

	for (size_t i = 0; cache_override(kind, i, arena, &override); i++) {
		const char *path = text_or(survey_berths_variable(survey, override.variable),
					   survey_own_variable(survey, override.variable));

		if (path && *override.part) {
			words_add(&paths, arena, path);
		}
	}
	for (size_t i = 0; i < parts.count; i++) {
		words_add(&paths, arena, arena_printf(arena, "%s/%s", current, parts.items[i]));
	}
	for (size_t i = 0; i < paths.count; i++) {
		const char *real = path_resolve(arena, paths.items[i]);

		if (!path_within(real, path_resolve(arena, current)) &&
		    !words_contain(seen, real)) {
			words_add(&seen, arena, real);
			add_row(rows, survey, kind, paths.items[i], true);
		}
	}
}

/* Where each tool writes now, and what it has left in its usual places. */
static struct cache_rows measure(const struct survey *survey)
{
	struct arena *arena = survey->arena;
	struct cache_rows rows = {0};

	for (const struct cache_kind *kind = cache_kinds; kind < cache_kinds + CACHE_COUNT;
	     kind++) {
		const char *current = survey_current(survey, kind);
		struct words found = survey_found(survey, kind);

		add_row(&rows, survey, kind, current, true);
		add_parts(&rows, survey, kind, current);
		for (size_t i = 0; i < found.count; i++) {
			if (!path_within(path_resolve(arena, found.items[i]),
					 path_resolve(arena, current))) {
				add_row(&rows, survey, kind, found.items[i], false);
			}
		}
	}
	return rows;
}

enum { TOOL, SIZE, FILES, WHERE, PATH, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	{.title = "CACHE"}, {"SIZE", .right = true},   {"FILES", .right = true},
	{.title = "WHERE"}, {"PATH", .narrowest = 16},
};

static void fill(const void *rows, size_t index, size_t column, struct cell *cell)
{
	const struct cache_row *row = (const struct cache_row *)rows + index;

	if (column == SIZE || column == FILES) {
		buf_add(&cell->text, !row->exists     ? "-"
				     : column == SIZE ? format_bytes(row->bytes).text
						      : format_count(row->files).text);
	} else if (column == WHERE) {
		buf_printf(&cell->text, "%s%s", row->in_use ? "" : "left ",
			   row->in_home ? "in home" : "outside home");
		cell->tone = !row->in_home ? TONE_GOOD : row->bytes ? TONE_WARNING : TONE_PLAIN;
	} else {
		buf_add(&cell->text, column == TOOL ? row->kind->name : row->shown);
		cell->tone = column == TOOL ? TONE_STRONG : TONE_MUTED;
	}
}

static json_t *row_json(const void *rows, size_t index)
{
	const struct cache_row *row = (const struct cache_row *)rows + index;

	return object_of("name", text_json(row->kind->name), "path", text_json(row->path), "exists",
			 json_boolean(row->exists), "in_use", json_boolean(row->in_use), "in_home",
			 json_boolean(row->in_home), "bytes", amount_json(row->bytes), "files",
			 amount_json(row->files));
}

struct saving {
	int64_t freed_bytes, shared_bytes;
};

/* What --move would take out of home. */
static struct saving measure_saving(const struct survey *survey)
{
	struct saving saving = {0};

	for (const struct cache_kind *kind = cache_kinds; kind < cache_kinds + CACHE_COUNT;
	     kind++) {
		struct cache_places places = survey_places(survey, kind);
		const char *own = survey_own_choice(survey, kind);
		bool is_left_alone = own && !survey_in_home(survey, own);

		for (size_t i = 0; i < places.count && !is_left_alone; i++) {
			struct arena arena = {0};
			struct move move = {.from = path_resolve(&arena, places.items[i].path),
					    .to = survey_current(survey, kind)};

			if (survey_can_move(survey, move.from)) {
				move_list(&move, &arena);
			}
			saving.freed_bytes += move.files ? move.bytes - move.shared_bytes : 0;
			saving.shared_bytes += move.shared_bytes;
			arena_fini(&arena);
		}
	}
	return saving;
}

static void print_advice(struct saving saving, bool goes_home, struct arena *arena)
{
	if (saving.freed_bytes) {
		say_wrapped(stdout, TONE_PLAIN, 0,
			    arena_printf(
				    arena,
				    "Caches take %s of home%s. 'berth caches --apply --move' sends "
				    "them to scratch.",
				    format_bytes(saving.freed_bytes).text,
				    saving.shared_bytes
					    ? ", beside what they share with environments"
					    : ""));
	} else if (goes_home) {
		say_wrapped(
			stdout, TONE_PLAIN, 0,
			"Moving the caches would free nothing. 'berth caches --apply' keeps new "
			"downloads out of home.");
	}
}

static enum exit_code show(struct invocation *call, const struct survey *survey)
{
	struct cache_rows rows = measure(survey);
	struct saving saving = measure_saving(survey);
	bool all_known = true, goes_home = false;

	for (const struct cache_row *row = rows.items; row < rows.items + rows.count; row++) {
		goes_home = goes_home || (row->in_home && row->in_use && !row->kind->stays);
		all_known = all_known && known(row->bytes);
	}
	tally_keep(call->cluster, TALLY_CACHES, saving.freed_bytes, UNKNOWN);
	if (call->json) {
		report_begin(call);
		report_list("caches", true, rows.count, row_json, rows.items);
		report_member("movable_bytes",
			      amount_json(all_known ? saving.freed_bytes : UNKNOWN));
		report_end();
	} else {
		print_table(&(struct table){columns, COLUMN_COUNT, rows.count, fill, rows.items});
		print_advice(saving, goes_home, &call->arena);
	}
	if (!all_known) {
		complain("some of the caches could not be read");
	}
	return all_known ? EXIT_WELL : EXIT_UNKNOWN;
}

/* A user with several projects may have a scratch for each, as ~/scratch.NAME. */
static void mention_others(struct words patterns, const char *chosen, struct arena *arena)
{
	struct words others = {0};

	for (size_t i = 0; i < patterns.count; i++) {
		glob_t found;

		if (glob(patterns.items[i], GLOB_ONLYDIR, NULL, &found) != 0) {
			continue;
		}
		for (size_t j = 0; j < found.gl_pathc; j++) {
			const char *path = arena_strdup(arena, found.gl_pathv[j]);

			if (!text_equal(path_resolve(arena, path), path_resolve(arena, chosen))) {
				words_add_unique(&others, arena, cache_path_shown(arena, path));
			}
		}
		globfree(&found);
	}
	if (others.count) {
		complain("going by %s; --to chooses another scratch, such as %s",
			 cache_path_shown(arena, chosen), words_phrase(arena, others, "or"));
	}
}

/* In full, and without a last slash. NULL if there is no scratch. */
static const char *choose_root(struct invocation *call, const struct survey *survey)
{
	const struct site_storage *storage = &cluster_profile(call->cluster)->storage;
	const struct site_place *scratch = site_storage_find(storage, PLACE_SCRATCH);
	const char *root = text_or(option(call, "to"), survey->root);

	root = text_or(root, text_or(survey_linked_root(survey), storage->caches));
	if (!root && scratch) {
		root = probe_find(&call->arena, scratch->paths);
		if (root && option(call, "apply")) {
			mention_others(scratch->paths, root, &call->arena);
		}
	}
	if (!root) {
		return NULL;
	}
	root = cache_path_expand(&call->arena, root); /* a shell leaves --to=~/x alone */
	if (*root != '/' || strstr(root, "/..")) {
		root = path_resolve(&call->arena,
				    *root == '/' ? root : arena_printf(&call->arena, "./%s", root));
	}
	return path_trim(&call->arena, root);
}

static enum exit_code print_exports(struct invocation *call, const struct survey *survey,
				    const char *root)
{
	if (survey_in_home(survey, root)) {
		complain("%s is really inside your home directory; name your scratch with --to",
			 root);
		return EXIT_USAGE;
	}
	const char *rest, *nearest = path_resolve_start(&call->arena, root, &rest);

	if (access(text_or(nearest, "/"), W_OK | X_OK) != 0) {
		complain("cannot write in %s: %s; name your scratch with --to",
			 text_or(nearest, "/"), strerror(errno));
		return EXIT_USAGE;
	}
	const char *exports = caches_exports(&call->arena, root);

	if (call->json) {
		report_begin(call);
		report_member("exports", words_json(words_split(&call->arena, exports, "\n")));
		report_end();
	} else {
		print_script(exports, strlen(exports));
	}
	return EXIT_WELL;
}

static enum exit_code run(struct invocation *call)
{
	bool applying = option(call, "apply"), undoing = option(call, "undo"),
	     exporting = option(call, "exports");
	struct survey survey;
	struct error err;

	if (applying + undoing + exporting > 1) {
		return usage_error(call, "give only one of --apply, --undo and --exports");
	}
	if (option(call, "move") && !applying) {
		return usage_error(call, "--move goes with --apply");
	}
	if (!need_own_disks(call)) {
		return EXIT_USAGE;
	}
	if (!survey_take(&survey, &call->arena, &err)) {
		complain("%s", err.text);
		return EXIT_USAGE;
	}
	if (!applying && !undoing && !exporting) {
		return show(call, &survey);
	}
	const char *root = choose_root(call, &survey);

	if (!root && !undoing) {
		complain("no scratch directory was found; name yours with --to");
		return EXIT_USAGE;
	}
	return exporting ? print_exports(call, &survey, root)
			 : run_cache_change(call, &survey, root);
}

const struct command caches_command = {
	.name = "caches",
	.summary = "keep conda, Hugging Face and other caches out of home",
	.about = "Shows where the caches of conda, Hugging Face, DeepSpeed, torch, Triton, pip, uv "
		 "and Apptainer are, and how large. --apply sends them to scratch, by ~/.condarc "
		 "and your shell's start-up files, which it backs up.",
	.examples = "berth caches\twhere are they, and how large?\n"
		    "berth caches --apply --move\tsend them to scratch, with what they hold\n"
		    "berth caches --apply --to /work/me --yes\tto there, with no question\n"
		    "berth caches --undo\tput everything back",
	.options = options,
	.run = run,
};
