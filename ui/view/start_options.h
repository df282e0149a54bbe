/* When the job in the form would start, and the table of where it would start sooner. */
#ifndef BERTH_UI_VIEW_START_OPTIONS_H
#define BERTH_UI_VIEW_START_OPTIONS_H

#include "forecast/sooner.h"
#include "ui/widget/list.h"
#include "ui/widget/sheet.h"

struct place_rows {
	struct start_options options;
	size_t count; /* those that could never run are folded away, unless none could */
	const struct column *columns;
};

struct place_rows place_rows_make(struct start_options options, bool unfolded,
				  const struct checker *checker);
/* What names each row when the ranking changes. */
struct words place_rows_keys(const struct place_rows *rows, struct arena *arena);
/* Only to be looked at. */
void place_rows_draw(const struct place_rows *rows, struct rect panel, struct arena *arena);
void place_rows_draw_dialog(const struct place_rows *rows, struct list *list, struct rect screen,
			    struct arena *arena);

/* The forecast, and the best of what would start sooner. */
void starts_describe(const struct start_options *options, const struct checker *checker,
		     struct sheet *sheet);
/* As "fits now" or "no: over budget". */
void verdict_fill_cell(const struct check_result *result, struct cell *cell);

#endif
