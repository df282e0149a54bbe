/* The full-screen program. */
#ifndef BERTH_UI_DASHBOARD_H
#define BERTH_UI_DASHBOARD_H

#include "dashboard_options.h"

/* Returns the exit code. What is left in ERR is to be printed once the screen is gone. */
int dashboard_run(const struct dashboard_options *options, struct error *err);

#endif
