#include "budget/burn_down.h"

#include "base/chart.h"
#include "base/date.h"
#include "base/text.h"

#include <string.h>

/* Without a term, the future takes no more of the chart than the past, or than this. */
enum { MIN_AHEAD_DAYS = 30 };

static int64_t find_end_s(const struct forecast *forecast)
{
	const struct ledger *ledger = &forecast->ledger;
	int64_t ahead_s = max64(ledger->now_s - ledger->since_s, MIN_AHEAD_DAYS * DAY_S);

	if (ledger->until_s != NO_END) {
		return ledger->until_s;
	}
	return max64(min64(forecast->runs_out_s, ledger->now_s + ahead_s), ledger->now_s);
}

struct burn_down burn_down_make(const struct budget *budget, const struct forecast *forecast,
				int width, struct arena *arena)
{
	const struct ledger *ledger = &forecast->ledger;
	int64_t now_s = ledger->now_s, end_s = find_end_s(forecast);

	if (budget->kind != BUDGET_TEAM || budget->limit_msu.kind != LIMIT_SET ||
	    !known(budget->spent_msu) || width < 1 || end_s <= ledger->since_s) {
		return (struct burn_down){0};
	}
	/* The year of a term that is under way goes without saying. */
	bool is_short = max64(end_s, now_s) - ledger->since_s < 365 * DAY_S;
	struct burn_down chart = {
		.width = width,
		.limit_msu = budget->limit_msu.value,
		.left_msu = arena_alloc(arena, (size_t)width * sizeof(int64_t)),
		.has_term = ledger->until_s != NO_END,
		.start = date_format(ledger->since_s, is_short ? ledger->since_s : now_s),
		.end = date_format(end_s - 1, is_short ? end_s - 1 : now_s),
	};
	int64_t *bounds_s = arena_alloc(arena, (size_t)(width + 1) * sizeof *bounds_s);
	int64_t left_msu = chart.limit_msu;

	for (int i = 0; i <= width; i++) {
		bounds_s[i] = ledger->since_s + (end_s - ledger->since_s) * i / width;
	}
	ledger_divide(ledger, bounds_s, (size_t)width, chart.left_msu);
	for (int i = 0; i < width; i++) {
		left_msu = amount_subtract(left_msu, chart.left_msu[i]);
		chart.left_msu[i] = left_msu;
		if (bounds_s[i] <= now_s) {
			chart.past_width++;
			continue;
		}
		/* As the day of running out is found. */
		int64_t coming_msu = amount_from_real((double)max64(forecast->rate_msu, 0) *
						      (double)(bounds_s[i + 1] - now_s) / DAY_S);

		chart.left_msu[i] = amount_subtract(
			left_msu, amount_add(coming_msu, max64(budget->reserved_msu, 0)));
	}
	return chart;
}

static const char *estimate_mark(void)
{
	return text_is_unicode() ? "░" : "~";
}

static const char *pace_mark(void)
{
	return text_is_unicode() ? "•" : "*";
}

const char *burn_down_cell(const struct burn_down *chart, int column, int line, int height,
			   enum tone *tone)
{
	const char *cell =
		chart_cell(max64(chart->left_msu[column], 0), chart->limit_msu, line, height);
	/* The line of even spending has a dot where it crosses the middle of each row. */
	int pace_column = (2 * (height - 1 - line) + 1) * chart->width / (2 * height);

	*tone = TONE_ACCENT;
	if (chart->has_term && column == pace_column) {
		*tone = TONE_STRONG;
		return pace_mark();
	}
	bool is_estimate = column >= chart->past_width;
	/* The estimate's mark fills a whole cell, so it is rounded. */
	double lines = amount_fraction(chart->left_msu[column], chart->limit_msu) * height;

	if (*cell == ' ' || (is_estimate && line && lines < line + 0.5)) {
		*tone = TONE_BORDER;
		return line ? " " : "_";
	}
	if (is_estimate) {
		*tone = TONE_MUTED;
		return estimate_mark();
	}
	return cell;
}

const char *burn_down_axis(const struct burn_down *chart, struct arena *arena)
{
	static const char today[] = "^today";
	char *axis = arena_printf(arena, "%-*s", chart->width, chart->start.text);
	int start_width = text_width(chart->start.text);
	int end_at = chart->width - text_width(chart->end.text), today_at = chart->past_width - 1;

	if (end_at > start_width) {
		memcpy(axis + end_at, chart->end.text, strlen(chart->end.text) + 1);
	}
	if (today_at > start_width && today_at < end_at - 1) {
		memcpy(axis + today_at, today,
		       today_at + (int)sizeof today <= end_at ? sizeof today - 1 : 1);
	}
	return axis;
}

struct label burn_down_legend(const struct burn_down *chart)
{
	bool has_future = chart->past_width < chart->width;

	return label_printf(
		"%s%s%s%s%s", has_future ? estimate_mark() : "", has_future ? " estimate" : "",
		has_future && chart->has_term ? "  " : "", chart->has_term ? pace_mark() : "",
		chart->has_term ? " even pace" : "");
}
