#include "ui/view/gauges.h"

#include "cluster/budgets.h"

static void put_legend(struct pen *pen, enum tone tone, const char *mark, const char *name,
		       int64_t msu)
{
	if (mark) {
		pen_printf(pen, tone, "%s ", mark);
	}
	pen_printf(pen, TONE_MUTED, "%s ", name);
	pen_put(pen, TONE_PLAIN, format_su(msu).text);
	pen->x += 2;
}

void draw_budget_gauge(struct rect *rect, const struct budget *budget)
{
	int64_t limit_msu = budget->limit_msu.kind == LIMIT_SET ? budget->limit_msu.value : UNKNOWN;
	double spent = amount_fraction(budget->spent_msu, limit_msu),
	       reserved = amount_fraction(budget->reserved_msu, limit_msu);
	enum tone tone = budget_tone(budget) == TONE_GOOD ? TONE_ACCENT : budget_tone(budget);
	bool has_bar = spent >= 0 && reserved >= 0;
	struct pen pen = pen_at(take_top(rect, 1), 0);

	pen_put(&pen, tone == TONE_ACCENT || tone == TONE_PLAIN ? TONE_STRONG : tone,
		budget_headline(budget).text);
	if (has_bar) {
		pen_put_right(
			&pen, TONE_MUTED,
			label_printf(" %s taken", format_percent(spent + reserved).text).text);
		pen = pen_at(take_top(rect, 1), 0);
		pen_bar(&pen, tone, spent, reserved, rect->w);
	}
	pen = pen_at(take_top(rect, 1), 0);
	put_legend(&pen, tone, has_bar ? glyph(GLYPH_SOLID) : NULL, "spent", budget->spent_msu);
	put_legend(&pen, tone, has_bar ? glyph(GLYPH_HALF) : NULL, "reserved",
		   budget->reserved_msu);
}
