/* Doing things where the cluster is: on this machine, over ssh, or through a REST server. */
#ifndef BERTH_SESSION_TRANSPORT_H
#define BERTH_SESSION_TRANSPORT_H

#include "session/cluster.h"

/* As "ssh login1"; NULL for this machine's own cluster. */
const char *cluster_transport(const struct cluster *cluster);
/* Whether the REST server has turned out not to report usage. */
bool cluster_lacks_usage(const struct cluster *cluster);

/*
 * Plans ACTION into COMMAND, and returns the input for it, or NULL. A script that is not on the
 * cluster's own disks goes as that input. COMMAND has no arguments if there is no such action.
 */
const char *cluster_plan_action(struct cluster *cluster, const struct action *action,
				struct arena *arena, struct command_spec *command);
/* As child_run_in_front: for an interactive job. */
bool cluster_run_in_front(struct cluster *cluster, struct words argv, struct error *err);

/* A cluster to switch to. */
struct transport {
	const char *name;
	const char *how; /* as "ssh login1" */
	struct cluster_options options;
};

struct transports {
	struct transport *items;
	size_t count;
	const char *error_text; /* about the user's config, or NULL */
};

/* Starts asking the scheduler for its other clusters, once. True when their names have come. */
bool cluster_find_other_clusters(struct cluster *cluster);
/* Those in the user's config, then the scheduler's other clusters as far as they are known. */
struct transports cluster_transports(const struct cluster *cluster, struct arena *arena);
/* As "ssh login1"; NULL for an empty address. */
const char *address_describe(const struct address *address, struct arena *arena);
/* Points OPTIONS at the config's cluster NAME; if it has none, at the scheduler's own. */
bool cluster_choose(struct cluster_options *options, const char *name, struct arena *arena,
		    struct error *err);

#endif
