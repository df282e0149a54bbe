/* The Cluster screen's view of what is ahead: waits, prices, fair share, and the day's load. */
#include "ui/view/node_details.h"

#include "base/chart.h"
#include "base/text.h"
#include "forecast/fair_share.h"
#include "forecast/queue_outlook.h"
#include "forecast/start_words.h"

enum { AXIS_WIDTH = 5, CHART_STEPS = 1000, TIME_MARKS = 4, MAX_OTHER_ACCOUNTS = 4 };

static const char *name_of(const struct queue_row *row)
{
	return row->queue ? row->queue->name : NULL;
}

static void add_waiting(struct sheet *sheet, struct queue_waits waits, const struct facts *facts)
{
	if (facts->settings && facts->settings->hides_jobs) {
		sheet_add(sheet, "Waiting", TONE_MUTED,
			  "unknown: the site hides other users' jobs");
	} else if (waits.waiting > waits.in_line) {
		sheet_add(sheet, "Waiting", TONE_PLAIN, "%s; %s in line for nodes",
			  format_counted(waits.waiting, "job").text,
			  format_count(waits.in_line).text);
	} else if (known(waits.waiting)) {
		sheet_add_field(sheet, "Waiting",
				waits.waiting ? format_counted(waits.waiting, "job").text
					      : "no job");
	}
}

static void add_usual_wait(struct sheet *sheet, struct queue_waits waits)
{
	const char *whose = waits.are_own ? " of yours" : "";

	if (known(waits.usual_s)) {
		sheet_add(sheet, "Wait", TONE_PLAIN, "usually %s today, of %s%s; 9 in 10 within %s",
			  format_usual_wait(waits.usual_s).text,
			  format_counted(waits.started, "job").text, whose,
			  format_wait(waits.long_s).text);
	} else if (known(waits.started)) {
		sheet_add(sheet, "Wait", TONE_MUTED, "too few jobs%s started today to tell", whose);
	}
}

void details_add_outlook(struct sheet *sheet, const struct queue_row *row,
			 const struct cluster *cluster)
{
	struct facts facts = cluster_facts(cluster);
	struct queue_waits waits = queue_waits(cluster, name_of(row));

	add_waiting(sheet, waits, &facts);
	add_usual_wait(sheet, waits);
	if (row->queue && *queue_price(cluster, row->queue, &row->effective).whole) {
		sheet_add_field(sheet, "Price",
				queue_price(cluster, row->queue, &row->effective).whole);
	}
}

static void add_other_accounts(struct sheet *sheet, const struct facts *facts,
			       const struct assoc_usage *own)
{
	struct words accounts = {0}, others = {0};

	words_add(&accounts, sheet->arena, own->account);
	for (size_t i = 0; i < facts->fair_shares->count && others.count < MAX_OTHER_ACCOUNTS;
	     i++) {
		const struct assoc_usage *other = &facts->fair_shares->items[i];

		if (other->fair_share->factor >= 0 && !words_contain(accounts, other->account)) {
			words_add(&accounts, sheet->arena, other->account);
			words_printf(&others, sheet->arena, "%.2f in %s", other->fair_share->factor,
				     other->account);
		}
	}
	if (others.count) {
		sheet_add(sheet, NULL, TONE_PLAIN, "You also have %s.",
			  words_phrase(sheet->arena, others, "and"));
	}
}

void details_add_fair_share(struct sheet *sheet, const struct queue_row *row,
			    const struct cluster *cluster, bool labelled)
{
	struct facts facts = cluster_facts(cluster);
	const struct queue_access *access = &row->effective;
	const struct assoc_usage *own = fair_share_find(
		&facts, access->account_qos_count ? access->account_qos->account : NULL,
		name_of(row));

	if (!own) {
		return;
	}
	const char *standing = fair_share_standing(own, sheet->arena);
	const char *recovery = fair_share_recovery(&facts, own, sheet->arena);

	if (labelled) {
		sheet_add(sheet, "Share", TONE_PLAIN,
			  "Your fair share is %s " FAIR_SHARE_MEANING " %s", standing, recovery);
		return;
	}
	sheet_add_text(sheet, TONE_STRONG, standing);
	add_other_accounts(sheet, &facts, own);
	sheet_add(sheet, NULL, TONE_PLAIN, FAIR_SHARE_MEANING " %s", recovery);
}

bool load_chart_is_possible(const struct cluster *cluster)
{
	const struct settings *settings = cluster_facts(cluster).settings;

	return !cluster_source_status(cluster, SOURCE_WAITS).unused && settings &&
	       settings->keeps_accounts;
}

static void draw_no_chart(const struct cluster *cluster, struct rect rect)
{
	struct source_status status = cluster_source_status(cluster, SOURCE_WAITS);
	struct facts facts = cluster_facts(cluster);

	if (facts.settings->hides_jobs || queue_waits(cluster, NULL).are_own) {
		draw_empty(rect, TONE_MUTED, "The site hides other users' jobs.", NULL);
	} else {
		draw_empty(rect, TONE_MUTED, "The day's jobs have not been read.", status.error);
	}
}

static void draw_times(struct pen pen, int width, int64_t since_s)
{
	pen.x += AXIS_WIDTH;
	pen_put_right(&pen, TONE_MUTED, " now");
	for (int i = 0; i < TIME_MARKS; i++) {
		int64_t time_s = since_s + i * DAY_S / TIME_MARKS;

		pen_field(&pen, TONE_MUTED, format_time(time_s, time_s).text,
			  min_int(width * (i + 1) / TIME_MARKS - width * i / TIME_MARKS,
				  pen.right - pen.x),
			  false);
	}
}

void load_chart_draw(const struct queue_row *row, const struct cluster *cluster, struct rect panel,
		     struct arena *arena)
{
	int width = max_int(panel.w - 4 - AXIS_WIDTH, 1);
	struct load_chart chart = queue_load_chart(cluster, name_of(row), (size_t)width, arena);
	const char *title = arena_printf(
		arena, "The last 24 hours: %s used by %s%s", chart.of_gpus ? "GPUs" : "CPUs",
		row->queue ? "the jobs of " : "all jobs", text_or(name_of(row), ""));
	struct rect rect = draw_panel(panel, TONE_STRONG, title);

	if (!chart.count) {
		draw_no_chart(cluster, rect);
		return;
	}
	draw_times(pen_at(take_bottom(&rect, 1), 0), width, chart.since_s);
	for (int line = 0; line < rect.h; line++) {
		struct pen pen = pen_at(rect, rect.h - 1 - line);
		const char *lowest = line ? "" : "0";

		pen_field(&pen, TONE_MUTED, line == rect.h - 1 ? "100%" : lowest, AXIS_WIDTH - 1,
			  true);
		pen.x++;
		for (size_t i = 0; i < chart.count; i++) {
			int64_t used =
				min64(amount_from_real(chart.used[i] * CHART_STEPS), CHART_STEPS);

			if (used > 0) {
				pen_put(&pen, TONE_ACCENT,
					chart_cell(used, CHART_STEPS, line, rect.h));
			} else {
				const char *floor = used ? "?" : "_";

				pen_put(&pen, TONE_BORDER, line ? " " : floor);
			}
		}
	}
}
