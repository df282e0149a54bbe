/* What the command line asks of the dashboard. It stands here, since neither may see the other. */
#ifndef BERTH_DASHBOARD_OPTIONS_H
#define BERTH_DASHBOARD_OPTIONS_H

#include "compose/draft.h"
#include "session/cluster.h"

struct dashboard_options {
	struct cluster_options cluster;
	const char *theme;	   /* a name or a path; NULL for the configured one */
	struct document *config;   /* the user's, for its theme and keys; no root without a file */
	bool or_demo;		   /* open the demo at once where there is no scheduler */
	bool compose;		   /* start in the composer */
	const char *script;	   /* a file to open there, or NULL */
	const struct draft *draft; /* or a form to open there, or NULL */
};

#endif
