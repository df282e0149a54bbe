/* The command line. */
#ifndef BERTH_CLI_CLI_H
#define BERTH_CLI_CLI_H

#include "dashboard_options.h"

/* Runs the dashboard and returns the exit code. It is handed in, as src/ knows no screen. */
typedef int dashboard_main(const struct dashboard_options *order, struct error *exit_message);

int cli_main(int argc, char **argv, dashboard_main *dashboard);

#endif
