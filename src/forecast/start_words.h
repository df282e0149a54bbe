/* Forecasts in words. The figures are rounded, as they are no more exact than that. */
#ifndef BERTH_FORECAST_START_WORDS_H
#define BERTH_FORECAST_START_WORDS_H

#include "forecast/start.h"

/* "40 min", "3 h" or "2 days". */
struct label format_wait(int64_t wait_s);
/* The same, or "none" for less than a minute. */
struct label format_usual_wait(int64_t wait_s);
/* For a column: "now", "~40 min", "?", or nothing for a job that will not start. */
struct label start_brief(struct start_forecast start);
/* "Forecast: it starts ..., from 23 jobs like it today.", or why there is none; or NULL. */
const char *start_sentence(struct start_forecast start, struct arena *arena);

#endif
