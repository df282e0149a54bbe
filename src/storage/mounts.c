#include "storage/mounts.h"

#include "base/file.h"
#include "base/text.h"
#include "run/paths.h"

#include <string.h>

enum { MAX_CONFIG_BYTES = 1 << 20 };

struct mount_list mounts_read(struct arena *arena)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	struct mount_list mounts = {0};

	for (const struct mntent *entry; table && (entry = getmntent(table));) {
		*ARENA_PUSH(arena, mounts.items, mounts.count) = (struct mntent){
			.mnt_fsname = arena_strdup(arena, entry->mnt_fsname),
			.mnt_dir = arena_strdup(arena, entry->mnt_dir),
			.mnt_type = arena_strdup(arena, entry->mnt_type),
			.mnt_opts = arena_strdup(arena, entry->mnt_opts),
		};
	}
	if (table) {
		endmntent(table);
	}
	return mounts;
}

/* The deepest; of two at one place, the later hides the earlier. */
const struct mntent *mounts_find(struct mount_list mounts, const char *real_path)
{
	const struct mntent *found = NULL;

	for (size_t i = 0; i < mounts.count; i++) {
		const struct mntent *mount = &mounts.items[i];

		if (path_within(real_path, mount->mnt_dir) &&
		    (!found || strlen(mount->mnt_dir) >= strlen(found->mnt_dir))) {
			found = mount;
		}
	}
	return found;
}

bool mount_is_shared(const struct mntent *mount)
{
	return text_listed("lustre gpfs beegfs ceph wekafs panfs nfs nfs4", mount->mnt_type) &&
	       !hasmntopt(mount, "ro");
}

/* The last "KEY = VALUE" of the file at PATH, or NULL. */
static const char *setting(const char *path, const char *key, struct arena *arena)
{
	struct words lines = words_split(arena, file_text(arena, path, MAX_CONFIG_BYTES), "\n");
	const char *value = NULL;

	for (size_t i = 0; i < lines.count; i++) {
		struct words words = words_split(arena, lines.items[i], " \t\r=");

		if (words.count >= 2 && text_equal(words.items[0], key)) {
			value = words.items[1];
		}
	}
	return value;
}

/* As ManagementClient in beegfs-go: the file has the host's name, which TLS may need. */
const char *mount_beegfs_address(const struct mntent *mount, const char *clients,
				 struct arena *arena)
{
	struct words names = path_list(arena, clients, "*");
	struct words options = words_split(arena, mount->mnt_opts, ",");

	for (size_t i = 0; names.count > 1 && i < names.count; i++) {
		const char *config = arena_printf(arena, "%s/%s/config", clients, names.items[i]);
		const char *file = setting(config, "cfgFile", arena);
		const char *port = setting(config, "connMgmtdGrpcPort", arena);

		if (file && port &&
		    words_contain(options, arena_printf(arena, "cfgFile=%s", file))) {
			const char *host = text_or(setting(file, "sysMgmtdHost", arena),
						   setting(config, "sysMgmtdHost", arena));

			return host ? arena_printf(arena, strchr(host, ':') ? "[%s]:%s" : "%s:%s",
						   host, port)
				    : NULL;
		}
	}
	return NULL;
}
