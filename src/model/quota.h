/* How full one place on disk is. */
#ifndef BERTH_MODEL_QUOTA_H
#define BERTH_MODEL_QUOTA_H

#include "base/words.h"
#include "model/limit.h"

/* From this fraction of a limit on, berth warns. */
#define NEARLY_FULL 0.9
/* From this fraction on, a whole filesystem may stop a write before any quota does. */
#define FILESYSTEM_FULL 0.98
/* No quota is this large, so a df that shows more is showing the whole filesystem. */
#define LARGEST_DF_QUOTA_BYTES (1024 * TIB)

enum accuracy {
	USE_EXACT,
	USE_AT_LEAST,
	USE_DOUBTFUL, /* some of the servers did not answer */
	USE_SCANNED,  /* no tool reports it; berth added up the files, some time ago */
};

/* What became of a small write, which berth tries where the figures do not tell. */
enum write_trial { TRIAL_NONE, TRIAL_WRITTEN, TRIAL_REFUSED };

/* Bytes, or files. */
struct quota_usage {
	int64_t used;
	enum accuracy accuracy;
	struct limit soft, hard; /* of a whole filesystem, HARD is what is used plus what is free */
	int64_t size;	     /* of a whole filesystem, with the part kept for root; or UNKNOWN */
	int64_t grace_end_s; /* when being over the soft limit starts to block writes, or UNKNOWN */
	int64_t in_doubt;    /* that GPFS has lent to nodes, and counts against HARD; or UNKNOWN */
	enum write_trial trial;
};

#define QUOTA_USAGE_UNKNOWN \
	((struct quota_usage){ \
		.used = UNKNOWN, .size = UNKNOWN, .grace_end_s = UNKNOWN, .in_doubt = UNKNOWN})

enum quota_basis {
	QUOTA_ABSENT,	  /* there is no such directory */
	QUOTA_FILESYSTEM, /* the whole filesystem's figures, shared with everyone on it */
	QUOTA_USER,
	QUOTA_GROUP,
	QUOTA_PROJECT,	 /* a project or fileset */
	QUOTA_DIRECTORY, /* a directory, volume or data set */
	QUOTA_PROFILE,	 /* what the site publishes, where no tool reports it */
	QUOTA_TEAM,
	QUOTA_UNREPORTED, /* no tool tells of a quota, though there may be one */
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
	bool from_df;	/* df shows one limit, the soft one if there is one, and no use beyond it */
	bool is_shared; /* the directory is for all of one of the user's groups */
	int64_t scanned_s; /* when the oldest scan behind the figures ran; 0 if there is none */
	const struct quota *next; /* another that holds in the same place */

	/* Only the first of a place has the rest. */
	const struct quota *others; /* on its filesystem, that cannot stop a write in this place */
	struct words more_paths;    /* the other directories that the search for this place found */
	const char *within, *within_path; /* the profile's place that holds an asked path */
};

/* The limit that is met first. */
struct limit quota_usage_limit(const struct quota_usage *usage);
/* Use over that limit; negative where there is none, or either is unknown. */
double quota_usage_fraction(const struct quota_usage *usage);
/* The fuller of the two. */
const struct quota_usage *quota_headline(const struct quota *quota);
bool quota_has_limit(const struct quota *quota);
/* Whether it is past the soft limit, or at the hard one. */
bool quota_usage_exceeded(const struct quota_usage *usage);
/* What can be added before the first limit; INT64_MAX if that is not known. */
int64_t quota_usage_room(const struct quota_usage *usage);
bool quota_exceeded(const struct quota *quota);
/* Of FIRST and those that follow it, the one that would stop a write first. */
const struct quota *quota_tightest(const struct quota *first);

#endif
