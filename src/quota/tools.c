#include "quota/tools.h"

#include "base/text.h"
#include "quota/probe_command.h"

#include <string.h>

const struct quota_tool quota_tools[FROM_COUNT] = {
	/* To anyone but root, "quota -P" prints zeros. */
	[FROM_LINUX] = {.format = format_linux,
			.own = "quota -v -w -p --show-mntpoint --hide-device -u -g -f {mount}"},
	[FROM_LUSTRE] = {"lustre", format_linux, "lfs quota -u {user} {path}",
			 .group = "lfs quota -g {group} {path}",
			 .project = "lfs quota -p {project} {path}"},
	[FROM_GPFS] = {"gpfs", format_gpfs, "{gpfs}mmlsquota -Y -v -u {user} {device}",
		       .group = "{gpfs}mmlsquota -Y -g {group} {device}",
		       .project = "{gpfs}mmlsquota -Y -j {project} {device}"},
	[FROM_BEEGFS] =
		{"beegfs", format_beegfs,
		 "beegfs-ctl --getquota --csv --mount={mount} --uid {user}",
		 .renamed = "beegfs quota list-usage --raw --uids current --gids current {mgmtd}",
		 .group = "beegfs-ctl --getquota --csv --mount={mount} --gid {group}"},
	[FROM_AFS] = {"afs auristorfs yfs", format_afs, .own = "fs listquota {path}"},
	[FROM_CEPH] = {"ceph fuse.ceph fuse.ceph-fuse", format_ceph,
		       .own = PROBE_COMMAND " " PROBE_CEPH " {path}"},
	[FROM_ZFS] = {"zfs", format_zfs,
		      "zfs get -Hp used,quota,referenced,refquota,userused@{user},userquota@{user},"
		      "userobjused@{user},userobjquota@{user} {device}",
		      .group = "zfs get -Hp groupused@{group},groupquota@{group},"
			       "groupobjused@{group},groupobjquota@{group} {device}",
		      .project = "zfs get -Hp projectused@{project},projectquota@{project},"
				 "projectobjused@{project},projectobjquota@{project} {device}"},
	[FROM_MOOSEFS] = {"fuse.mfs fuse.moosefs", format_moosefs,
			  .own = "mfsgetquota -n {real} {parents}"},
	[FROM_SCRATCH_QUOTA] = {.format = format_scratch_quota},
	[FROM_STATVFS] = {.format = format_df},
};

enum quota_source quota_source_for(const char *type, const char *device)
{
	for (enum quota_source source = 0; source < FROM_COUNT; source++) {
		if (text_listed(text_or(quota_tools[source].filesystem_types, ""), type)) {
			return source;
		}
	}
	/* Most MooseFS clients show only as "fuse". Linux 6.1 escapes the "#", and glibc leaves
	 * that. */
	return text_after(device, "mfs#") || text_after(device, "mfs\\043") ? FROM_MOOSEFS
									    : FROM_LINUX;
}

/* A greeting may have a number in it; a row has more, and has them as words. */
static bool holds_amounts(struct arena *arena, const char *line)
{
	struct words words = words_split(arena, line, " \t|:,");
	size_t figures = 0;

	for (size_t i = 0; i < words.count; i++) {
		figures += known(quota_parse_amount(words.items[i], BINARY));
	}
	return figures >= 2 && figures * 3 >= words.count;
}

/* Leaves READING alone unless FORMAT finds a quota. */
static void read_as(struct quota_reading *reading, quota_format *format, struct words lines,
		    const char **unread)
{
	struct quota_reading attempt = *reading;

	*unread = NULL;
	for (size_t i = 0; format && i < lines.count; i++) {
		const char *line = text_trim(arena_strdup(reading->arena, lines.items[i]));

		if (*line && !format(&attempt, line) && holds_amounts(reading->arena, line)) {
			*unread = line;
		}
	}
	if (attempt.count) {
		*reading = attempt;
	}
}

bool quotas_read(struct quota_reading *reading, enum quota_source source, struct words lines,
		 const char **unread, struct error *err)
{
	*unread = NULL;
	if (source == FROM_ONDEMAND ||
	    (lines.count && lines.items[0][strspn(lines.items[0], " \t")] == '{')) {
		return format_ondemand(reading, words_join(reading->arena, lines, "\n"), err);
	}
	read_as(reading, quota_tools[source].format, lines, unread);
	for (enum quota_source other = 0; source == FROM_ANY && other < FROM_COUNT; other++) {
		/* df's figures are a quota only where the profile says so. */
		if (!reading->count && other != FROM_STATVFS) {
			read_as(reading, quota_tools[other].format, lines, unread);
		}
	}
	return true;
}
