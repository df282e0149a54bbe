/* The user's own settings, from config.yaml. */
#ifndef BERTH_SITE_CONFIG_H
#define BERTH_SITE_CONFIG_H

#include "base/document.h"

/* How to get to a cluster. With no member set, it is the one that this machine belongs to. */
struct address {
	const char *ssh;	   /* a host, as ssh takes it */
	const char *rest;	   /* the URL of a REST server */
	const char *token_file;	   /* for that server; NULL for the usual */
	const char *other_cluster; /* the scheduler's name for another of its clusters */
};

struct named_cluster {
	const char *name;
	struct address address;
	const char *site; /* its profile; NULL to detect it */
};

struct config {
	const char *path;
	struct named_cluster *clusters;
	size_t cluster_count;

	/* For the dashboard to read its theme and keys from; it has no root without a file. */
	struct document doc;
};

/* With no file, the settings are empty. */
bool config_load(struct config *config, struct arena *arena, struct error *err);
/* NULL if there is none. */
const struct named_cluster *config_cluster(const struct config *config, const char *name);

#endif
