/* What the quota tools print, a line at a time. */
#ifndef BERTH_QUOTA_FORMATS_FORMATS_H
#define BERTH_QUOTA_FORMATS_FORMATS_H

#include "base/error.h"
#include "base/words.h"
#include "model/quota.h"

/* One tool's output being read. The first four members are the caller's to set. */
struct quota_reading {
	struct arena *arena;
	const char *user_name;
	int64_t now_s;
	enum quota_basis basis; /* of the rows to come; QUOTA_ABSENT if nothing has said */
	struct quota *quotas;
	size_t count;

	/* What earlier lines have said of those to come. */
	const char *owner, *volume;
	struct words titles;
};

/* Each takes a line with no blanks at its ends, and is false if it is none of that tool's. */
typedef bool quota_format(struct quota_reading *reading, const char *line);

/* Lustre's lfs prints nearly what quota(1) does, and shares its reader. */
quota_format format_linux, format_gpfs, format_beegfs, format_afs, format_ceph, format_zfs,
	format_moosefs, format_scratch_quota, format_df;

/* Open OnDemand's JSON, whole: the user's part of it. */
bool format_ondemand(struct quota_reading *reading, const char *text, struct error *err);

/* The rest is for the formats themselves. */

/* What a bare number counts, and the step from one of the suffixes K, M, G... to the next. */
struct scale {
	int64_t unit, step;
};

#define IN_KIB ((struct scale){KIB, 1024})
#define BINARY ((struct scale){1, 1024})
#define DECIMAL ((struct scale){1, 1000})

/* Reads "12", "7.25G" or "312.50 GiB" and the blanks after it. UNKNOWN if there is no number. */
int64_t quota_scan_amount(const char **cursor, struct scale scale);
/* All of TEXT as that, bar the marks that tools put around a figure. */
int64_t quota_parse_amount(const char *text, struct scale scale);
/* Zero, "none" and the like are no limit. */
struct limit quota_parse_limit(const char *text, struct scale scale);
/* SOFT may be NULL. */
struct quota_usage quota_parse_usage(const char *used, const char *soft, const char *hard,
				     struct scale scale);
/* When a period of grace ends, from "6 days", "05:30", "6d23h" or "expired"; or UNKNOWN. */
int64_t quota_parse_grace_end(const char *text, int64_t now_s);

/* Takes in "Disk quotas for group NAME (gid 1):". */
bool quota_reading_take_heading(struct quota_reading *reading, const char *line);
/* A quota with no figures yet, valid until the next. */
struct quota *quota_reading_add(struct quota_reading *reading, enum quota_basis basis,
				const char *owner, const char *volume);
/* The same, unless that one is there already. */
struct quota *quota_reading_enter(struct quota_reading *reading, enum quota_basis basis,
				  const char *owner, const char *volume);
/* What a tool's word for a kind of quota means, or QUOTA_ABSENT. */
enum quota_basis quota_basis_named(const char *word);
/* Splits LINE at SEPARATOR and trims the pieces, keeping the empty ones. */
struct words quota_split_cells(struct arena *arena, const char *line, const char *separator);

#endif
