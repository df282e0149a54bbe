#include "storage/caches/sizes.h"

#include "base/text.h"
#include "storage/caches/move.h"

#include <unistd.h>

static void add_row(struct cache_rows *rows, const struct cache_setup *setup,
		    const struct cache_kind *kind, const char *path, bool in_use)
{
	struct cache_row row = {.kind = kind,
				.path = path,
				.shown = cache_path_shown(setup->arena, path),
				.in_home = setup_in_home(setup, path),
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
		*ARENA_PUSH(setup->arena, rows->items, rows->count) = row;
	}
}

/* A part that a variable or a link sends to another place than CURRENT. */
static void add_parts(struct cache_rows *rows, const struct cache_setup *setup,
		      const struct cache_kind *kind, const char *current)
{
	struct arena *arena = setup->arena;
	struct words parts = words_split(arena, kind->parts, " "), paths = {0}, seen = {0};
	struct cache_override override;

	for (size_t i = 0; cache_override(kind, i, arena, &override); i++) {
		const char *path = text_or(setup_berth_variable(setup, override.variable),
					   setup_user_variable(setup, override.variable));

		if (path && *override.part) {
			words_add(&paths, arena, path);
		}
	}
	for (size_t i = 0; i < parts.count; i++) {
		words_printf(&paths, arena, "%s/%s", current, parts.items[i]);
	}
	for (size_t i = 0; i < paths.count; i++) {
		const char *real = path_resolve(arena, paths.items[i]);

		if (!path_within(real, path_resolve(arena, current)) &&
		    !words_contain(seen, real)) {
			words_add(&seen, arena, real);
			add_row(rows, setup, kind, paths.items[i], true);
		}
	}
}

/* What --move would take out of home. */
static void measure_saving(struct cache_rows *rows, const struct cache_setup *setup)
{
	for (const struct cache_kind *kind = cache_kinds; kind->name; kind++) {
		struct cache_places places = setup_places(setup, kind);
		const char *own = setup_user_choice(setup, kind);
		bool is_left_alone = own && !setup_in_home(setup, own);

		for (size_t i = 0; i < places.count && !is_left_alone; i++) {
			SCOPED(arena_fini) struct arena arena = {0};
			struct move move = {.from = path_resolve(&arena, places.items[i].path),
					    .to = setup_current(setup, kind)};

			if (setup_can_move(setup, move.from)) {
				move_list(&move, &arena);
			}
			rows->freed_bytes += move.files ? move.bytes - move.shared_bytes : 0;
			rows->shared_bytes += move.shared_bytes;
		}
	}
}

struct cache_rows caches_measure(const struct cache_setup *setup, cache_scanner *scan)
{
	struct arena *arena = setup->arena;
	struct cache_rows rows = {.scan = scan};

	for (const struct cache_kind *kind = cache_kinds; kind->name; kind++) {
		const char *current = setup_current(setup, kind);
		struct words found = setup_found(setup, kind);

		add_row(&rows, setup, kind, current, true);
		add_parts(&rows, setup, kind, current);
		for (size_t i = 0; i < found.count; i++) {
			if (!path_within(path_resolve(arena, found.items[i]),
					 path_resolve(arena, current))) {
				add_row(&rows, setup, kind, found.items[i], false);
			}
		}
	}
	measure_saving(&rows, setup);
	return rows;
}

enum { TOOL, SIZE, FILES, WHERE, PATH, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	{.title = "CACHE"}, {"SIZE", .right = true},   {"FILES", .right = true},
	{.title = "WHERE"}, {"PATH", .min_width = 16},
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
