/* What a job's checker and composer need to know of the user's disks. */
#ifndef BERTH_STORAGE_JOB_DISKS_H
#define BERTH_STORAGE_JOB_DISKS_H

#include "model/quota.h"
#include "model/request.h"

struct cluster;
struct report;

/* A NULL member is not known, or does not apply. */
struct job_disks {
	const struct quota *full_home; /* if it is on this machine, and nearly full */
	const char *cache_root;	       /* where caches belong, outside home */
};

/* For a command: asks the disks, but gives up quickly and quietly. */
void job_disks_fetch(struct cluster *cluster);
struct job_disks job_disks_read(const struct cluster *cluster, struct arena *arena);

/* Warns if REQUEST would write into a nearly full home. ENVIRONMENT is the job's, or NULL. */
void job_disks_check(const struct job_disks *disks, const struct request *request,
		     char *const *environment, struct report *report);
/* Lines of a script that keep caches out of home; NULL if there is nowhere to put them. */
const char *job_disks_exports(const struct job_disks *disks, struct arena *arena);

#endif
