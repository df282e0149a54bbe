/* The totals of earlier scans, kept for the figures that no tool reports. */
#ifndef BERTH_STORAGE_KEPT_SCANS_H
#define BERTH_STORAGE_KEPT_SCANS_H

#include "storage/scan.h"

struct kept_scan {
	int64_t bytes, files, taken_s; /* UNKNOWN if there is none from the last 30 days */
	bool is_partial;	       /* so they are lower bounds */
	bool is_due;		       /* none has been tried in the last 6 hours */
};

struct kept_scan kept_scan_load(const struct cluster *cluster, const char *path);
/* Keeps what SCAN, which has ended or been stopped, counted; unless more is known already. */
void kept_scan_save(const struct cluster *cluster, const struct scan *scan, const char *path);
void kept_scan_forget(const struct cluster *cluster, const char *path);

/* How much of home is caches, if that was counted in the last day; else UNKNOWN. */
int64_t kept_caches_load(const struct cluster *cluster);
void kept_caches_save(const struct cluster *cluster, int64_t bytes);

/* For a dashboard: scans, one at a time, the directories for which no tool gives a figure. */

/* A zeroed one is idle. */
struct auto_scan {
	struct scan *scan;
	int64_t until_ms;    /* steady time at which the scan is stopped */
	uint64_t generation; /* of the cluster, when it last looked for work */
	struct arena arena;
	struct words unkept; /* paths whose total could not be saved, as when /tmp is full */
};

/* Call after each children_wait. True when a figure has just been kept. */
bool auto_scan_advance(struct auto_scan *self, const struct cluster *cluster);
void auto_scan_fini(struct auto_scan *self);

#endif
