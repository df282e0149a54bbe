/* Columns made of text, for commands and the dashboard alike. */
#ifndef BERTH_BASE_CHART_H
#define BERTH_BASE_CHART_H

#include <stdint.h>

/* The cell on LINE (0 is the bottom) of a bar that is HEIGHT lines tall when VALUE is MAX. */
const char *chart_cell(int64_t value, int64_t max, int line, int height);

#endif
