/* For each kind of filesystem: what to run to learn a quota, and how to read the answer. */
#ifndef BERTH_QUOTA_TOOLS_H
#define BERTH_QUOTA_TOOLS_H

#include "quota/formats/formats.h"
#include "site/places.h"

/* In the commands, each {word} stands for what the probe found under that key, and {parents} for
 * the directories above the place. */
struct quota_tool {
	const char *filesystem_types;
	quota_format *format;
	const char *own;     /* the user's quota, and any other that one call can tell */
	const char *renamed; /* the same in a later release, tried if OWN is not installed */
	const char *group, *project;
};

extern const struct quota_tool quota_tools[FROM_COUNT];

/* The source that suits a filesystem, as the table of mounts describes it. */
enum quota_source quota_source_for(const char *type, const char *device);

/*
 * Reads LINES in SOURCE's format; for FROM_ANY, in the first that finds a quota. A line that holds
 * figures but could not be read is left in *UNREAD. False only for JSON that will not do.
 */
bool quotas_read(struct quota_reading *reading, enum quota_source source, struct words lines,
		 const char **unread, struct error *err);

#endif
