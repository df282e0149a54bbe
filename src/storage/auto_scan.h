/* For a dashboard: scans, one at a time, the directories for which no tool gives a figure. */
#ifndef BERTH_STORAGE_AUTO_SCAN_H
#define BERTH_STORAGE_AUTO_SCAN_H

#include "storage/scan.h"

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
