/* Forecasts of a start, as the commands fetch and print them. */
#ifndef BERTH_CLI_STARTS_H
#define BERTH_CLI_STARTS_H

#include "cli/json.h"
#include "forecast/start.h"

/*
 * Waits a short while for what forecasts need, and reports no failure: a forecast says what it
 * lacks. What has been fetched already stays as it is.
 */
void fetch_for_starts(struct invocation *call);
/* Null unless it is known. */
json_t *start_json(struct start_forecast start);

#endif
