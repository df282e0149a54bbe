/* The part of a profile that is about disks. */
#ifndef BERTH_SITE_PLACES_H
#define BERTH_SITE_PLACES_H

#include "base/words.h"

#include <stdint.h>

struct document;

/* The keys at the top of a profile that site_storage_read takes. */
#define SITE_STORAGE_KEYS "storage caches"

/* The two places that berth treats specially. */
#define PLACE_HOME "home"
#define PLACE_SCRATCH "scratch"

/* In a pattern of a search: a directory of one of the user's groups, and each shared mount. */
#define SEARCH_GROUP "$GROUP"
#define SEARCH_MOUNT "$MOUNT"

/* The tool that reports a quota. */
enum quota_source {
	FROM_ANY, /* whatever suits the filesystem, or the command's output */
	FROM_LINUX,
	FROM_LUSTRE,
	FROM_GPFS,
	FROM_BEEGFS,
	FROM_AFS,
	FROM_CEPH,
	FROM_ZFS,
	FROM_MOOSEFS,
	FROM_SCRATCH_QUOTA,
	FROM_ONDEMAND,
	FROM_STATVFS,
	FROM_COUNT
};

/* Limits that a site publishes, or UNKNOWN. */
struct site_limits {
	int64_t soft, hard;
};

struct site_place {
	const char *name;
	bool described;	     /* by a profile; of a recorded place, only the name is known */
	struct words paths;  /* to try in order, with ~ and variables filled in */
	struct words search; /* patterns that may match more directories of this kind */
	bool is_asked;	     /* its one path is what the user named, and may be a file */
	enum quota_source source;
	bool optional; /* the source's tool need not be installed */
	/* At most one of these is set, and replaces the tool. */
	struct words command;
	const char *file, *url;
	struct site_limits bytes, files;
};

struct site_storage {
	struct site_place *places;
	size_t place_count;
	const char *caches;	  /* where they belong; NULL for scratch */
	char *const *environment; /* that paths are filled in from; NULL for this process's */
};

/* Lays one more profile over STORAGE: a place replaces an earlier one of its name. */
void site_storage_read(struct site_storage *storage, struct document *doc, const char *user);
/* NULL if there is none. */
const struct site_place *site_storage_find(const struct site_storage *storage, const char *name);
/* The same, but for "scratch-2" it gives "scratch", whose search found that. */
const struct site_place *site_storage_origin(const struct site_storage *storage, const char *name);
/* Whether a command, file or URL of the site's replaces the filesystem's tool. */
bool site_place_has_report(const struct site_place *place);
/* A text that differs whenever reading PLACE could give another answer. */
const char *site_place_identity(const struct site_place *place, struct arena *arena);

#endif
