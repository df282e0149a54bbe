/* How full one place on disk is. */
#ifndef BERTH_MODEL_QUOTA_H
#define BERTH_MODEL_QUOTA_H

#include "model/limit.h"

/* From this fraction of a limit on, berth warns. */
#define NEARLY_FULL 0.9
/* No quota is this large, so a df that shows more is showing the whole filesystem. */
#define LARGEST_DF_QUOTA_BYTES (1024 * TIB)

enum accuracy {
	USE_EXACT,
	USE_AT_LEAST,
	USE_DOUBTFUL, /* some of the servers did not answer */
	USE_SCANNED,  /* no tool reports it; berth added up the files, some time ago */
};

/* Bytes, or files. */
struct quota_usage {
	int64_t used;
	enum accuracy accuracy;
	struct limit soft, hard; /* of a whole filesystem, HARD is what is used plus what is free */
	int64_t size;	     /* of a whole filesystem, with the part kept for root; or UNKNOWN */
	int64_t grace_end_s; /* when being over the soft limit starts to block writes, or UNKNOWN */
};

#define QUOTA_USAGE_UNKNOWN \
	((struct quota_usage){.used = UNKNOWN, .size = UNKNOWN, .grace_end_s = UNKNOWN})

enum quota_basis {
	QUOTA_ABSENT,	  /* there is no such directory */
	QUOTA_FILESYSTEM, /* the whole filesystem's figures, shared with everyone on it */
	QUOTA_USER,
	QUOTA_GROUP,
	QUOTA_PROJECT,	 /* a project or fileset */
	QUOTA_DIRECTORY, /* a directory, volume or data set */
	QUOTA_PROFILE,	 /* what the site publishes, where no tool reports it */
	QUOTA_TEAM,
	QUOTA_BASIS_COUNT
};

/* A text that is not known is NULL. */
struct quota {
	enum quota_basis basis;
	const char *owner;  /* the user, group or project */
	const char *volume; /* what the tool calls the filesystem, pool or fileset */
	const char *note;   /* a sentence that a reader of the figures needs */
	struct quota_usage bytes, files;
	const char *path, *real_path, *mount, *filesystem_type;
	const struct quota *next; /* another that holds in the same place */
};

/* The limit that is met first. */
struct limit quota_usage_limit(const struct quota_usage *usage);
/* Use over that limit; negative where there is none, or either is unknown. */
double quota_usage_fraction(const struct quota_usage *usage);
/* The fuller of the two. */
const struct quota_usage *quota_headline(const struct quota *quota);
bool quota_has_limit(const struct quota *quota);
bool quota_exceeded(const struct quota *quota);
/* Of FIRST and those that follow it, the one that would stop a write first. */
const struct quota *quota_tightest(const struct quota *first);

#endif
