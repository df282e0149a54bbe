/* The viewer's storage, in a table and in words. */
#ifndef BERTH_CLUSTER_DISKS_H
#define BERTH_CLUSTER_DISKS_H

#include "base/table.h"
#include "cluster/cluster.h"

struct place_list {
	struct place *items;
	size_t count;
};

/* Leaves out the places that turned out not to exist. */
struct place_list places_read(const struct cluster *cluster, struct arena *arena);

enum tone meter_tone(const struct meter *meter);
/* "9.1G of 10G", or "9.1G, no limit"; a count of files if METER is QUOTA's of them. */
struct label meter_describe(const struct quota *quota, const struct meter *meter);
/* Whose figures they are: "your quota" or "whole filesystem". */
const char *quota_basis_words(const struct quota *quota);
/* A sentence on being over a limit, or NULL. */
const char *quota_alarm(const struct quota *quota, int64_t now_s, struct arena *arena);

struct table places_table(const struct place_list *places);

#endif
