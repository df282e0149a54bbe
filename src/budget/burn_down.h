/* A chart of what is left of a team's budget, from its start to the end of its term. */
#ifndef BERTH_BUDGET_BURN_DOWN_H
#define BERTH_BUDGET_BURN_DOWN_H

#include "budget/forecast.h"

struct burn_down {
	int width;	/* 0 if there is nothing to chart */
	int past_width; /* the columns that follow are an estimate */
	int64_t limit_msu;
	int64_t *left_msu; /* at the end of each column, or now */
	bool has_term;	   /* else it goes on to the day of running out */
	struct label start, end;
};

struct burn_down burn_down_make(const struct budget *budget, const struct forecast *forecast,
				int width, struct arena *arena);
/* The cell of COLUMN on LINE (0 is the bottom) of a chart that is HEIGHT lines tall. */
const char *burn_down_cell(const struct burn_down *chart, int column, int line, int height,
			   enum tone *tone);
/* What goes below it: its first day, today and its last. */
const char *burn_down_axis(const struct burn_down *chart, struct arena *arena);
/* What its marks mean. */
struct label burn_down_legend(const struct burn_down *chart);

#endif
