#include "ui/view/gauges.h"

#include "base/text.h"
#include "budget/budgets.h"
#include "storage/disks.h"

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

static bool has_bar(const struct budget *budget)
{
	return budget_used_fraction(budget) >= 0;
}

int budget_gauge_lines(const struct budget *budget)
{
	return has_bar(budget) ? 3 : 2;
}

struct pen draw_budget_gauge(struct rect *rect, const struct budget *budget)
{
	double taken = budget_used_fraction(budget);
	double reserved = known(budget->reserved_msu)
				  ? amount_fraction(budget->reserved_msu, budget->limit_msu.value)
				  : 0;
	enum tone tone = budget_tone(budget) == TONE_GOOD ? TONE_ACCENT : budget_tone(budget);
	struct pen pen = pen_at(take_top(rect, has_bar(budget)), 0);

	pen_bar(&pen, tone, taken - reserved, reserved, rect->w);
	pen = pen_at(take_top(rect, 1), 0);
	pen_put(&pen, tone == TONE_ACCENT || tone == TONE_PLAIN ? TONE_STRONG : tone,
		budget_headline(budget).text);
	if (has_bar(budget)) {
		pen_put_right(&pen, TONE_MUTED, " %s used", format_percent(taken).text);
	}
	pen = pen_at(take_top(rect, 1), 0);
	put_legend(&pen, tone, has_bar(budget) ? glyph(GLYPH_SOLID) : NULL, "spent",
		   budget->spent_msu);
	put_legend(&pen, tone, has_bar(budget) ? glyph(GLYPH_HALF) : NULL, "reserved",
		   budget->reserved_msu);
	return pen;
}

static void put_place_basis(struct pen *pen, const struct cluster *cluster,
			    const struct place *place)
{
	const struct quota *quota = place->quota;
	struct facts facts = cluster_facts(cluster);
	bool is_mine = quota->basis == QUOTA_USER && text_equal(quota->owner, facts.user->name);

	if (place->status.error) {
		pen_printf(pen, TONE_BAD, "stale: %s old", format_age(place->status.age_s).text);
	} else if (quota->scanned_s) {
		pen_printf(pen, TONE_MUTED, "scanned %s ago",
			   format_age(facts.now_s - quota->scanned_s).text);
	} else {
		pen_printf(pen, TONE_MUTED, "%s%s%s",
			   quota_headline(quota) == &quota->files ? "files, " : "",
			   is_mine ? "your quota" : quota_basis_words(quota).text,
			   place->status.caveat || !known(quota->bytes.used) ? "; press 6" : "");
	}
}

void draw_place_gauge(struct rect *rect, const struct cluster *cluster, const struct place *place,
		      int name_width, bool detailed)
{
	struct pen pen = pen_at(take_top(rect, 1), 0), under = pen_at(take_top(rect, detailed), 0);
	const struct quota *quota = place->quota;

	pen_field(&pen, TONE_PLAIN, place->name, name_width, false);
	under.x = ++pen.x;
	if (!quota) {
		pen_put(&pen, place->status.error ? TONE_WARNING : TONE_MUTED,
			place->status.error ? "unknown" : glyph(GLYPH_ELLIPSIS));
		pen_put(&under, TONE_MUTED, text_or(place->status.error, ""));
		return;
	}
	const struct quota_usage *usage = quota_headline(quota);
	bool alarming = quota_usage_tone(usage) != TONE_ACCENT;

	if (!detailed && (place->status.error || quota->basis == QUOTA_FILESYSTEM)) {
		pen_put(&pen, TONE_MUTED, place->status.error ? "stale " : "disk ");
	}
	pen_put_right(&pen, alarming ? quota_usage_tone(usage) : TONE_PLAIN, " %14s %s",
		      quota_usage_describe(quota, usage).text, alarming ? "!" : " ");
	if (quota_usage_fraction(usage) >= 0) {
		pen_gauge(&pen, quota_usage_tone(usage), quota_usage_fraction(usage),
			  pen.right - pen.x);
	}
	put_place_basis(&under, cluster, place);
}

void draw_no_budget(const struct cluster *cluster, struct rect rect, const char *advice)
{
	const struct settings *settings = cluster_facts(cluster).settings;

	draw_empty(rect, TONE_PLAIN,
		   settings && !settings->keeps_accounts ? "The scheduler keeps no budgets."
							 : "You have no account in the scheduler.",
		   advice);
}

void draw_no_places(const struct cluster *cluster, struct rect rect)
{
	if (cluster_place_count(cluster)) {
		draw_empty(rect, TONE_PLAIN, "No home or scratch was found.",
			   "If you have a scratch directory, set SCRATCH to its path.");
	} else {
		draw_empty(rect, TONE_MUTED, "The disks cannot be seen from here.", NULL);
	}
}
