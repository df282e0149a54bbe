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

#endif
