/* How full one place on disk is. */
#ifndef BERTH_MODEL_QUOTA_H
#define BERTH_MODEL_QUOTA_H

#include "model/limit.h"

/* Bytes, or files. */
struct meter {
	int64_t used;
	struct limit soft, hard; /* of a whole filesystem, HARD is what is used plus what is free */
	int64_t size;	     /* of a whole filesystem, with the part kept for root; or UNKNOWN */
	int64_t grace_end_s; /* when being over the soft limit starts to block writes, or UNKNOWN */
};

enum quota_basis {
	QUOTA_ABSENT,	  /* there is no such directory */
	QUOTA_FILESYSTEM, /* the whole filesystem's figures, shared with everyone on it */
	QUOTA_USER,
};

struct quota {
	enum quota_basis basis;
	const char *path, *mount, *device, *filesystem_type;
	struct meter bytes, files;
};

/* The limit that is met first. */
struct limit meter_limit(const struct meter *meter);
/* Use over that limit; negative where there is none, or either is unknown. */
double meter_fraction(const struct meter *meter);
/* The fuller of the two. */
const struct meter *quota_headline(const struct quota *quota);
bool quota_exceeded(const struct quota *quota);

#endif
