#include "ui/widget/pager.h"

#include "base/clock.h"
#include "base/text.h"

#include <string.h>

enum {
	WINDOW_BYTES = 256 << 10,
	MIN_REST_MS = 500,
	LONGEST_REST_MS = 4000,
	AT_REST_MS = 30000,
	MIN_WIDTH = 8,
	FRAME_LINES = 5
};

void pager_close(struct pager *pager)
{
	log_close(&pager->log);
	buf_fini(&pager->text);
	buf_fini(&pager->search.text);
	arena_fini(&pager->arena);
	arena_fini(&pager->row_arena);
	*pager = (struct pager){.top = LOG_END};
}

void pager_open_log(struct pager *pager, struct cluster *cluster, const struct job *job,
		    bool errors)
{
	pager_close(pager);
	log_open(&pager->log, cluster, job, errors);
}

void pager_open_text(struct pager *pager, const char *text, bool at_end)
{
	pager_close(pager);
	buf_add(&pager->text, text);
	log_open_text(&pager->log, buf_text(&pager->text));
	pager->top = at_end ? LOG_END : 0;
}

static int64_t piece_end(const struct pager *pager)
{
	return pager->log.from + (int64_t)pager->log.piece.length;
}

/* Before the first draw, the window's width is the best guess. */
static void wrap_lines(struct pager *pager)
{
	int width = max_int(pager->width ? pager->width : draw_screen().w - 4, MIN_WIDTH);
	struct arena *arena = &pager->row_arena;
	struct log_lines *rows = &pager->rows;
	SCOPED(buf_fini) struct buf clean = {0}, part = {0};

	arena_fini(arena);
	*rows = (struct log_lines){0};
	for (size_t i = 0; i < pager->lines.count; i++) {
		int64_t offset = pager->lines.items[i].offset;

		buf_clear(&clean);
		text_clean(&clean, text_or(pager->lines.items[i].text, " "));
		for (const char *at = buf_text(&clean); text_wrap(&at, width, &part); offset++) {
			*ARENA_PUSH(arena, rows->items, rows->count) =
				(struct log_line){offset, arena_strdup(arena, buf_text(&part))};
		}
	}
}

static void take_piece(struct pager *pager, int64_t size_before)
{
	const struct log *log = &pager->log;

	arena_fini(&pager->arena);
	pager->lines = log->absent ? (struct log_lines){0}
				   : log_split(buf_text(&log->piece), log->piece.length, log->from,
					       &pager->arena);
	wrap_lines(pager);
	pager->has_read = true;
	if (pager->top > log->size) { /* it was truncated */
		pager->top = LOG_END;
	}
	pager->rest_ms = log->size != size_before
				 ? MIN_REST_MS
				 : min64(max64(pager->rest_ms * 2, MIN_REST_MS), LONGEST_REST_MS);
	pager->due_ms = clock_steady_ms() +
			(pager->is_at_rest && !log->absent ? AT_REST_MS : pager->rest_ms);
}

static void take_match(struct pager *pager, int64_t offset)
{
	if (known(offset)) {
		pager->top = pager->match = offset;
		pager->remark.text[0] = '\0';
	} else {
		error_format(&pager->remark, "%s",
			     text_or(pager->log.trouble.text, "no more matches"));
	}
}

static int64_t wanted_from(const struct pager *pager)
{
	return pager->top == LOG_END ? LOG_END : max64(pager->top - WINDOW_BYTES / 2, 0);
}

static bool has_moved(const struct pager *pager)
{
	int64_t from = wanted_from(pager);

	return (from == LOG_END) != (pager->asked_from == LOG_END) ||
	       max64(from - pager->asked_from, pager->asked_from - from) > WINDOW_BYTES / 4;
}

void pager_update(struct pager *pager, const struct job *job)
{
	struct log *log = &pager->log;
	int64_t size_before = log->size;

	if (!log->path.length && !log->fixed &&
	    (!job || !log_locate(log, job) || !log->path.length)) {
		return;
	}
	if (pager->asking && log->searching && log_collect(log)) {
		pager->asking = false;
		take_match(pager, log->match);
	}
	if (!pager->asking && (clock_steady_ms() >= pager->due_ms || has_moved(pager))) {
		pager->asked_from = wanted_from(pager);
		pager->asking = true;
		log_ask(log, pager->asked_from, WINDOW_BYTES);
	}
	if (pager->asking && !log->searching && log_collect(log)) {
		pager->asking = false;
		take_piece(pager, size_before);
	}
}

static size_t index_at(struct log_lines lines, int64_t offset)
{
	size_t index = 0;

	while (index + 1 < lines.count && lines.items[index + 1].offset <= offset) {
		index++;
	}
	return index;
}

/* Before the first draw, the window's height is the best guess. */
static int page_lines(const struct pager *pager)
{
	return max_int(pager->height ? pager->height : draw_screen().h - FRAME_LINES, 1);
}

/* The index of a row, if there is any. */
static size_t last_top(const struct pager *pager)
{
	return (size_t)max64((int64_t)pager->rows.count - page_lines(pager), 0);
}

static size_t top_line(const struct pager *pager)
{
	size_t index = pager->top == LOG_END ? SIZE_MAX : index_at(pager->rows, pager->top);

	return min_size(index, last_top(pager));
}

static void draw_row(const struct pager *pager, struct pen pen, const char *rest, bool is_match)
{
	const char *wanted = buf_text(&pager->search.text);

	if (is_match) {
		pen_choose(&pen, true);
	}
	for (const char *at; *wanted && (at = strcasestr(rest, wanted));
	     rest = at + strlen(wanted)) {
		pen_printf(&pen, TONE_PLAIN, "%.*s", (int)(at - rest), rest);
		pen_printf(&pen, TONE_BADGE, "%.*s", (int)strlen(wanted), at);
	}
	pen_put(&pen, TONE_PLAIN, rest);
}

static void draw_nothing(const struct pager *pager, struct rect rect)
{
	const struct log *log = &pager->log;

	if (log->trouble.text[0]) {
		draw_empty(rect, log->absent ? TONE_MUTED : TONE_WARNING,
			   log->absent ? "No log yet" : "No log", log->trouble.text);
	} else {
		draw_empty(rect, TONE_MUTED,
			   pager->has_read ? "Nothing has been written." : "Reading the log.",
			   NULL);
	}
}

void pager_draw(struct pager *pager, struct rect panel, const char *title)
{
	const struct log *log = &pager->log;
	struct rect rect = draw_panel(panel, TONE_STRONG, title);
	bool searching = pager->asking && log->searching;

	filter_box_draw(&pager->search, &rect, "text to find",
			searching ? "searching" : text_or(pager->remark.text, NULL));
	if (pager->lines.count && log->trouble.text[0]) {
		struct pen pen = pen_at(take_bottom(&rect, 1), 0);

		pen_printf(&pen, TONE_BAD, "stale: %s", log->trouble.text);
	}
	pager->height = max_int(rect.h, 1);
	if (pager->width != rect.w) {
		pager->width = rect.w;
		wrap_lines(pager);
	}
	for (size_t i = top_line(pager), y = 0; i < pager->rows.count && (int)y < rect.h;
	     i++, y++) {
		bool is_match = pager->search.text.length && pager->top == pager->match &&
				i == index_at(pager->rows, pager->match);

		draw_row(pager, pen_at(rect, (int)y), pager->rows.items[i].text, is_match);
	}
	if (!pager->lines.count) {
		draw_nothing(pager, rect);
	} else if (pager->top != LOG_END && last_top(pager) > 0) {
		draw_bottom_note(panel, "%s of %s",
				 format_percent(amount_fraction(pager->top, log->size)).text,
				 format_bytes(log->size).text);
	} else if (pager->top == LOG_END && log->path.length) {
		draw_bottom_note(panel, "%s%s", pager->is_at_rest ? "" : "following; ",
				 format_bytes(log->size).text);
	}
}

void pager_hints(const struct pager *pager, struct hints *hints)
{
	if (pager->search.typing) {
		hints_add(hints, DO_OPEN, "find");
		hints_add(hints, DO_BACK, "clear");
		return;
	}
	hints_add(hints, DO_BACK, pager->search.text.length ? "clear" : "back");
	hints_add(hints, DO_FILTER, "search");
	if (pager->search.text.length) {
		hints_add(hints, DO_EARLIER_MATCH, "earlier match");
		hints_add(hints, DO_LATER_MATCH, "later match");
	}
	hints_add(hints, DO_FIRST, "start");
	hints_add(hints, DO_LAST, pager->log.path.length ? "follow" : "end");
}

static void scroll_by(struct pager *pager, int lines)
{
	int64_t index = (int64_t)top_line(pager) + lines;

	if (!pager->lines.count) {
		return;
	}
	if (index < 0) { /* before the window, which then moves */
		pager->top = max64(pager->log.from - 1, 0);
	} else if (lines > 0 && (size_t)index >= last_top(pager)) {
		pager->top = piece_end(pager) >= pager->log.size ? LOG_END : piece_end(pager);
	} else {
		pager->top = pager->rows.items[index].offset;
	}
}

/* The offset of the row of LINE that has the wanted text, or else of its first. */
static int64_t matching_row(const struct pager *pager, size_t line)
{
	const struct log_line *lines = pager->lines.items, *rows = pager->rows.items;
	int64_t end = line + 1 < pager->lines.count ? lines[line + 1].offset : INT64_MAX;

	for (size_t i = index_at(pager->rows, lines[line].offset);
	     i < pager->rows.count && rows[i].offset < end; i++) {
		if (text_contains_nocase(rows[i].text, buf_text(&pager->search.text))) {
			return rows[i].offset;
		}
	}
	return lines[line].offset;
}

/* In the window first, and then by a child in the rest of the file. */
static void find(struct pager *pager, bool later, bool from_end)
{
	const char *wanted = buf_text(&pager->search.text);
	const struct log_lines *lines = &pager->lines;
	bool at_end = piece_end(pager) >= pager->log.size;
	int64_t at = from_end || pager->top == LOG_END ? (int64_t)lines->count
						       : (int64_t)index_at(*lines, pager->top);

	if (!*wanted || !lines->count) {
		return;
	}
	for (int64_t i = at + (later ? 1 : -1);
	     (at_end || !from_end) && i >= 0 && i < (int64_t)lines->count; i += later ? 1 : -1) {
		if (text_contains_nocase(lines->items[i].text, wanted)) {
			take_match(pager, matching_row(pager, (size_t)i));
			return;
		}
	}
	int64_t edge = lines->items[0].offset;

	if (later) {
		edge = piece_end(pager);
	} else if (from_end && !at_end) {
		edge = pager->log.size;
	}
	if (later ? at_end : edge == 0) {
		take_match(pager, UNKNOWN);
	} else {
		log_ask_match(&pager->log, wanted, edge, later);
		pager->asking = true;
	}
}

static bool handle_search(struct pager *pager, const struct event *event)
{
	bool finds = pager->search.typing && event->action == DO_OPEN;

	if (event->action == DO_FILTER) {
		buf_clear(&pager->search.text);
	}
	if (!filter_box_handle(&pager->search, event)) {
		return false;
	}
	pager->remark.text[0] = '\0';
	if (pager->asking && pager->log.searching) { /* the next reading stops it */
		pager->asking = false;
		pager->due_ms = 0;
	}
	if (finds) {
		find(pager, false, true);
	}
	return true;
}

bool pager_handle(struct pager *pager, const struct event *event)
{
	enum key_action action = event->action;
	int lines = event_lines(event, page_lines(pager));

	if (handle_search(pager, event)) {
		return true;
	}
	if (lines) {
		scroll_by(pager, lines);
	} else if (action == DO_FIRST || action == DO_LAST) {
		pager->top = action == DO_FIRST ? 0 : LOG_END;
	} else if (action == DO_EARLIER_MATCH || action == DO_LATER_MATCH) {
		find(pager, action == DO_LATER_MATCH, false);
	} else {
		return false;
	}
	return true;
}
