/* The full-screen program. */
#ifndef BERTH_UI_DASHBOARD_H
#define BERTH_UI_DASHBOARD_H

#include "cluster/cluster.h"

struct dashboard_options {
	struct cluster_options cluster;
	const char *theme;
	struct document *config; /* the user's, for its theme and keys */ /* a name or a path; NULL
									     for the default */
	bool or_demo;
	bool compose;
	const char *script;
};

/* Returns the exit code. What is left in ERR is to be printed once the screen is gone. */
int dashboard_run(const struct dashboard_options *options, struct error *err);

#endif
