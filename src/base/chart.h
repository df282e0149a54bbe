/* Columns made of text, for commands and the dashboard alike. */
#ifndef BERTH_BASE_CHART_H
#define BERTH_BASE_CHART_H

#include <stdint.h>

/* The cell on LINE, from 0 at the foot, of a column HEIGHT lines tall at MOST. Any VALUE shows. */
const char *chart_cell(int64_t value, int64_t most, int line, int height);

#endif
