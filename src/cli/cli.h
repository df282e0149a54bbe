/* The command line. */
#ifndef BERTH_CLI_CLI_H
#define BERTH_CLI_CLI_H

#include "cluster/cluster.h"

struct dashboard_order {
	struct cluster_options cluster;
	const char *theme;
	struct document *config; /* the user's, for its theme and keys; no root without a file */
	bool or_demo;		 /* open the demo at once where there is no scheduler */
	bool compose;		 /* start in the composer */
	const char *script;	 /* a file to open there, or NULL */
};

/* Runs the dashboard and returns the exit code. It is handed in, as src/ knows no screen. */
typedef int dashboard_main(const struct dashboard_order *order, struct error *last_words);

int cli_main(int argc, char **argv, dashboard_main *dashboard);

#endif
