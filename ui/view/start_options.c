#include "ui/view/start_options.h"

#include "advice/wording.h"
#include "base/text.h"
#include "forecast/start_words.h"
#include "inventory/capacity.h"
#include "ui/keymap.h"

enum { DIALOG_COLUMNS = 120 };

void verdict_fill_cell(const struct check_result *result, struct cell *cell)
{
	const struct finding *chief = result->finding_count ? &result->findings[0] : NULL;
	bool flawed = chief && chief->severity > SEVERITY_NOTE;

	cell->tone = result->verdict == VERDICT_RUNS && result->start != START_FITS_NOW
			     ? TONE_WARNING
			     : check_result_tone(result);
	if (result->verdict == VERDICT_RUNS && result->start == START_FITS_NOW) {
		buf_add(&cell->text, "fits now");
	} else if (result->verdict == VERDICT_RUNS) {
		buf_add(&cell->text, result->start == START_WAITS ? "would wait" : "runs");
	} else {
		buf_add(&cell->text, result->verdict == VERDICT_UNKNOWN ? "unknown" : "no");
	}
	if (flawed && chief->brief) {
		buf_printf(&cell->text, "%s %s", result->verdict == VERDICT_RUNS ? ";" : ":",
			   chief->brief);
	}
}

enum {
	PLACE_QUEUE,
	PLACE_GPU,
	PLACE_ACCOUNT,
	PLACE_QOS,
	PLACE_TIME,
	PLACE_START,
	PLACE_END,
	PLACE_COST,
	PLACE_VERDICT
};

static const struct column place_columns[] = {
	{"QUEUE", .optional = true, .min_width = 12},
	{"GPU", .min_width = 12, .optional = true},
	{"ACCOUNT", .min_width = 8, .spare = 3, .optional = true},
	{"QOS", .min_width = 9, .spare = 2, .optional = true},
	{"CUT TO", .right = true, .optional = true},
	{"START", .right = true, .optional = true},
	{"END", .right = true, .spare = 1, .optional = true},
	{"COST", .right = true},
	{"WOULD IT RUN?", .min_width = 14, .wraps = true},
};

static struct label time_text(const struct start_option *option, size_t column)
{
	if (column == PLACE_START) {
		return start_brief(option->start);
	}
	if (column == PLACE_END && known(option->end_s)) {
		return label_printf("~%s", format_wait(option->end_s).text);
	}
	return column == PLACE_TIME && option->is_shorter
		       ? format_duration(option->run.request.wall_s)
		       : (struct label){""};
}

static void fill_place(const void *context, size_t row, size_t column, struct cell *cell)
{
	const struct start_option *option =
		&((const struct place_rows *)context)->options.items[row];
	const struct request *request = &option->run.request;
	const struct check_result *result = &option->run.result;
	const char *const names[] = {text_or(request->queue, result->queue), request->gpus.type,
				     result->account, result->qos};

	if (column == PLACE_VERDICT && option->before) {
		buf_printf(&cell->text, "fits %s", option->before);
		cell->tone = TONE_GOOD;
	} else if (column == PLACE_VERDICT) {
		verdict_fill_cell(result, cell);
		buf_add(&cell->text, result->preemptible && option->standing != STANDING_CANNOT_RUN
					     ? "; preemptible"
					     : "");
	} else if (column == PLACE_COST) {
		buf_add(&cell->text, result->cost.known ? cost_format(result->cost).text : "?");
	} else if (column >= PLACE_TIME) {
		buf_add(&cell->text, time_text(option, column).text);
		cell->tone = column == PLACE_TIME ? TONE_WARNING : TONE_PLAIN;
	} else {
		buf_add(&cell->text, text_or(names[column], ""));
	}
}

struct place_rows place_rows_make(struct start_options options, bool unfolded,
				  const struct checker *checker)
{
	struct table table = {.columns = place_columns, .column_count = COUNT_OF(place_columns)};

	table = table_with_queue_word(table, checker->adapter->queue_word,
				      arena_alloc(checker->arena, sizeof(struct table_titles)));
	return (struct place_rows){options,
				   unfolded || !options.runnable ? options.count : options.runnable,
				   table.columns};
}

struct words place_rows_keys(const struct place_rows *rows, struct arena *arena)
{
	struct words keys = {0};

	for (size_t i = 0; i < rows->count; i++) {
		const struct start_option *option = &rows->options.items[i];

		words_printf(&keys, arena, "%s/%s/%d", text_or(option->run.request.queue, ""),
			     text_or(option->run.request.gpus.type, ""), option->is_shorter);
	}
	return keys;
}

static struct table places_table(const struct place_rows *rows)
{
	return (struct table){rows->columns, COUNT_OF(place_columns), rows->count, fill_place,
			      rows};
}

/* On the last line of *RECT. */
static void draw_notes(const struct place_rows *rows, struct rect *rect, const char *folded_words)
{
	size_t folded = rows->options.count - rows->count;
	struct pen pen = pen_at(take_bottom(rect, 1), 0);

	if (folded) {
		pen_printf(&pen, TONE_MUTED, "%zu more could never run it%s. ", folded,
			   folded_words);
	}
	if (rows->count && rows->options.items->start.known) {
		pen_put(&pen, TONE_MUTED, "START and END are forecasts.");
	}
}

void place_rows_draw(const struct place_rows *rows, struct rect panel, struct arena *arena)
{
	struct table table = places_table(rows);
	struct rect rect = draw_panel(panel, TONE_STRONG, "Where it could run");

	draw_top_note(panel, "Where it could run", "%s", keymap_fill(arena, "{where} chooses"));
	draw_notes(rows, &rect, "");
	list_draw(&(struct list){.unfocused = true}, &table, rect, panel);
}

void place_rows_draw_dialog(const struct place_rows *rows, struct list *list, struct rect screen,
			    struct arena *arena)
{
	struct table table = places_table(rows);
	int width = min_int(DIALOG_COLUMNS, screen.w);
	struct rect panel =
		dialog_space(screen, width, list_height(&table, width - 4, screen.h - 3) + 3);
	struct rect rect = draw_panel(panel, TONE_ACCENT, "Where should I run this?");

	if (!rows->count) {
		draw_empty(rect, TONE_MUTED, "There is nothing to choose from.", NULL);
		return;
	}
	draw_notes(rows, &rect, keymap_fill(arena, " ({fold} shows them)"));
	list_draw(list, &table, rect, panel);
}

void starts_describe(const struct start_options *options, const struct checker *checker,
		     struct sheet *sheet)
{
	const char *forecast = start_sentence(options->own.start, sheet->arena);
	struct checker wording = *checker;

	wording.arena = sheet->arena;
	sheet_add_text(sheet, options->own.start.known ? TONE_PLAIN : TONE_MUTED, forecast);
	for (size_t i = 0; i < options->count; i++) {
		const struct start_option *option = &options->items[i];

		if (start_option_is_sooner(options, option)) {
			sheet_add(sheet, NULL, TONE_GOOD, "%s %s (%s). %s", glyph(GLYPH_CRUMB),
				  start_option_summary(options, option, &wording),
				  start_option_price(options, option, sheet->arena),
				  keymap_fill(sheet->arena, "{where} chooses."));
			return;
		}
	}
}
