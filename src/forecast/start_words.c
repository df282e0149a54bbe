#include "forecast/start_words.h"

#include "base/text.h"

#include <inttypes.h>

static int64_t nearest(int64_t seconds, int64_t step_s)
{
	return max64((seconds + step_s / 2) / step_s, 1);
}

struct label format_wait(int64_t wait_s)
{
	if (wait_s < 95 * MINUTE_S) {
		int64_t step = wait_s < 10 * MINUTE_S ? 1 : 5;

		return label_printf("%" PRId64 " min", nearest(wait_s, step * MINUTE_S) * step);
	}
	return wait_s < 2 * DAY_S ? label_printf("%" PRId64 " h", nearest(wait_s, HOUR_S))
				  : format_counted(nearest(wait_s, DAY_S), "day");
}

struct label format_usual_wait(int64_t wait_s)
{
	return wait_s < MINUTE_S ? label_printf("none") : format_wait(wait_s);
}

struct label start_brief(struct start_forecast start)
{
	if (!start.known) {
		return label_printf("%s", start.basis ? "?" : "");
	}
	return start.likely_s ? label_printf("~%s", format_wait(start.likely_s).text)
			      : label_printf("now");
}

/* "in about 40 min (10 min to 3 h)", or "now". */
static struct label start_range(struct start_forecast start)
{
	struct label high = format_wait(start.high_s);

	if (!start.likely_s) {
		return start.high_s <= 2 * MINUTE_S ? label_printf("now")
						    : label_printf("now (or within %s)", high.text);
	}
	if (start.low_s && text_equal(format_wait(start.low_s).text, high.text)) {
		return label_printf("in about %s", high.text);
	}
	return label_printf("in about %s (%s to %s)", format_wait(start.likely_s).text,
			    start.low_s ? format_wait(start.low_s).text : "now", high.text);
}

const char *start_sentence(struct start_forecast start, struct arena *arena)
{
	if (!start.known) {
		return start.basis
			       ? arena_printf(arena, "No forecast of its start: %s.", start.basis)
			       : NULL;
	}
	return arena_printf(arena, "Forecast: it starts %s, %s.", start_range(start).text,
			    start.basis);
}
