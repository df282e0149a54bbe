/* The script, and the verdict on it. */
#include "advice/wording.h"
#include "base/text.h"
#include "ui/view/compose/composer.h"

#include <string.h>

enum { MAX_FIXES_SHOWN = 3 };

static enum tone line_tone(const struct check_result *result, size_t number, const char *line)
{
	for (size_t i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->line == number && finding->severity > SEVERITY_NOTE) {
			return finding->severity == SEVERITY_ERROR ? TONE_BAD : TONE_WARNING;
		}
	}
	if (line[0] != '#') {
		return TONE_PLAIN;
	}
	return line[1] >= 'A' && line[1] <= 'Z' ? TONE_ACCENT : TONE_MUTED;
}

/* Draws the parts of LINE that fall in RECT from line Y of it, and returns how many there are. */
static int draw_script_line(struct app *app, const char *line, enum tone tone, struct rect rect,
			    int y)
{
	SCOPED(buf_fini) struct buf clean = {0};
	char *text = arena_strdup(&app->frame, line);

	for (char *tab = text; (tab = strchr(tab, '\t'));) {
		*tab = ' ';
	}
	char *comment = text[0] == '#' ? strstr(text, "  # ") : NULL;
	struct pen pen = pen_at(rect, y);
	int parts = 0;

	if (comment && draw_width(text) <= rect.w) {
		pen_put(&pen, tone, arena_strndup(&app->frame, text, (size_t)(comment - text)));
		pen_put(&pen, TONE_MUTED, comment);
		return 1;
	}
	if (comment) { /* it gives way where room is short */
		*comment = '\0';
		text_trim(text);
	}
	text_clean(&clean, text);
	for (const char *at = buf_text(&clean); *at && rect.w > 1; parts++) {
		size_t length = text_prefix(at, rect.w);

		pen = pen_at(rect, y + parts);
		pen_put(&pen, tone, arena_strndup(&app->frame, at, length));
		at += length;
	}
	return max_int(parts, 1);
}

static int draw_script_text(struct app *app, const struct composition *made, struct rect rect,
			    int first)
{
	char *rest = arena_strdup(&app->frame, composition_text(made, &app->frame));
	const struct check_result *result =
		made->command.count ? &(struct check_result){0} : &made->review.result;
	int y = first;

	for (size_t number = 1; rest && *rest; number++) {
		const char *line = strsep(&rest, "\n");
		enum tone tone = line_tone(result, number, line);
		struct pen margin = pen_at((struct rect){rect.x - 1, rect.y, 1, rect.h}, y);

		pen_put(&margin, tone, tone == TONE_BAD || tone == TONE_WARNING ? "!" : "");
		y += draw_script_line(app, line, tone, rect, y);
	}
	return y - first;
}

void script_draw(struct app *app, struct composer *self, struct rect panel)
{
	const struct draft *draft = composer_is_picking(self) ? &self->preview : &self->draft;
	const char *name = draft->interactive ? "Command" : draft_file_name(draft, &app->frame);
	struct rect rect = draw_panel(
		panel, TONE_STRONG,
		self->phase == PHASE_REVIEW ? arena_printf(&app->frame, "Review: %s", name) : name);

	if (rect.w > 0) {
		scroll_clamp(&self->script_scroll,
			     draw_script_text(app, &self->made, (struct rect){.w = rect.w}, 0),
			     panel);
		draw_script_text(app, &self->made, rect, -self->script_scroll);
	}
}

static bool is_waiting_for_facts(const struct app *app)
{
	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		struct source_status status = cluster_source_status(app->cluster, source);

		if (WANT_RULES & WANT(source) && !status.unused && !status.has_data &&
		    !status.error) {
			return true;
		}
	}
	return false;
}

static void add_findings(struct sheet *sheet, const struct check_result *result,
			 enum severity severity, size_t first, size_t end)
{
	static const enum tone tones[] = {[SEVERITY_NOTE] = TONE_MUTED,
					  [SEVERITY_WARNING] = TONE_WARNING,
					  [SEVERITY_ERROR] = TONE_PLAIN};

	for (size_t i = first; i < end && i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		/* What is wrong with the commands has no fix to choose, so it says what to do. */
		bool in_commands = field_spec(finding->field)->flags & FIELD_IN_COMMANDS;
		const char *advice = in_commands ? text_or(finding->fix, "") : "";

		if (finding->severity == severity) {
			sheet_add(sheet, NULL, tones[severity], "%s%s%s", finding->message,
				  *advice ? " " : "", advice);
		}
	}
}

/* The pane is short, so the main fault and its fixes come first, or else the price. */
static void add_result(struct sheet *sheet, const struct composer *self)
{
	const struct check_result *result = &self->made.review.result;
	const char *price = check_result_price(result, sheet->arena);
	struct words matches = matches_describe(result, sheet->arena);
	bool cannot_run = check_result_cannot_run(result);

	add_findings(sheet, result, SEVERITY_ERROR, 0, 1);
	for (size_t i = 0; cannot_run && i < self->fixes.count && i < MAX_FIXES_SHOWN; i++) {
		const struct fix *fix = &self->fixes.items[i];

		sheet_add(sheet, NULL, TONE_GOOD, "%s %s: %s", glyph(GLYPH_CRUMB), fix->summary,
			  cost_format(fix->review.result.cost).text);
	}
	add_findings(sheet, result, SEVERITY_ERROR, 1, SIZE_MAX);
	sheet_add_each(sheet, TONE_PLAIN, matches);
	if (*price && !matches.count) {
		sheet_add_text(sheet, TONE_PLAIN, price);
	}
	add_findings(sheet, result, SEVERITY_WARNING, 0, SIZE_MAX);
	if (*price && matches.count) {
		sheet_add_text(sheet, TONE_PLAIN, price);
	}
	if (result->verdict == VERDICT_RUNS) {
		starts_describe(&self->places.options, &self->checker, sheet);
	}
	if (!cannot_run && result->queue) {
		sheet_add_text(sheet, TONE_PLAIN,
			       check_result_place(result, self->checker.adapter->queue_word,
						  sheet->arena));
	}
	add_findings(sheet, result, SEVERITY_NOTE, 0, SIZE_MAX);
}

struct sheet verdict_sheet(struct app *app, const struct composer *self, const char **title,
			   enum tone *tone)
{
	const struct check_result *result = &self->made.review.result;
	struct sheet sheet = {.arena = &app->frame};
	enum field fault = self->made.first_fault;

	*title = check_result_headline(result);
	*tone = check_result_tone(result);
	if (composer_is_picking(self)) {
		*title = text_or(buf_text(&self->preview.title), "Your script");
		*tone = TONE_STRONG;
		kinds_describe(self, &sheet);
	} else if (fault) {
		if (self->made.faults[self->focus]) {
			fault = self->focus;
		}
		*title = "Not complete";
		*tone = TONE_WARNING;
		sheet_add(&sheet, NULL, TONE_PLAIN, "%s: %s.",
			  draft_spec(&self->draft, fault).label, self->made.faults[fault]);
	} else if (result->verdict == VERDICT_UNKNOWN && is_waiting_for_facts(app)) {
		*title = "Checking";
		*tone = TONE_MUTED;
		sheet_add(&sheet, NULL, TONE_MUTED, "Reading the cluster's nodes and limits%s",
			  glyph(GLYPH_ELLIPSIS));
	} else {
		add_result(&sheet, self);
	}
	return sheet;
}
