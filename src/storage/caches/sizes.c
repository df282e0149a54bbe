#include "storage/caches/sizes.h"

#include "base/text.h"
#include "storage/caches/move.h"

#include <unistd.h>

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
		struct scan *scan = rows->scan(path);
		bool whole = scan_is_whole(scan);

		empty = whole && scan->top.files == 1;
		if (!empty) {
			row.bytes = whole ? scan->top.bytes : UNKNOWN;
		}
		row.files = whole ? scan->top.files - 1 : UNKNOWN;
		scan_free(scan);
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

/* What --move would take out of home. */
static void measure_saving(struct cache_rows *rows, const struct survey *survey)
{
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
			rows->freed_bytes += move.files ? move.bytes - move.shared_bytes : 0;
			rows->shared_bytes += move.shared_bytes;
			arena_fini(&arena);
		}
	}
}

struct cache_rows caches_measure(const struct survey *survey, cache_scanner *scan)
{
	struct arena *arena = survey->arena;
	struct cache_rows rows = {.scan = scan};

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
	measure_saving(&rows, survey);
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
		struct label amount =
			column == SIZE ? format_bytes(row->bytes) : format_count(row->files);

		buf_add(&cell->text, row->exists ? amount.text : "-");
	} else if (column == WHERE) {
		buf_printf(&cell->text, "%s%s", row->in_use ? "" : "left ",
			   row->in_home ? "in home" : "outside home");
		if (!row->in_home || row->bytes) {
			cell->tone = row->in_home ? TONE_WARNING : TONE_GOOD;
		}
	} else {
		buf_add(&cell->text, column == TOOL ? row->kind->name : row->shown);
		cell->tone = column == TOOL ? TONE_STRONG : TONE_MUTED;
	}
}

struct table caches_table(const struct cache_rows *rows)
{
	return (struct table){columns, COLUMN_COUNT, rows->count, fill, rows->items};
}
