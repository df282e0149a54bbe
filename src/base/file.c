#include "base/file.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool read_fd(int fd, const char *path, size_t max_bytes, struct buf *out, struct error *err)
{
	char chunk[16384];

	for (size_t total = 0; total <= max_bytes;) {
		ssize_t got = read(fd, chunk, sizeof chunk);

		if (got == 0) {
			return true;
		}
		if (got < 0) {
			return error_set(err, "cannot read %s: %s", path, strerror(errno));
		}
		buf_append(out, chunk, (size_t)got);
		total += (size_t)got;
	}
	return error_set(err, "cannot read %s: it is larger than %s", path,
			 format_bytes((int64_t)max_bytes).text);
}

bool file_read(const char *path, size_t max_bytes, struct buf *out, struct error *err)
{
	if (text_equal(path, "-")) {
		return read_fd(STDIN_FILENO, "standard input", max_bytes, out, err);
	}
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		return error_set(err, "cannot read %s: %s", path, strerror(errno));
	}
	bool ok = read_fd(fd, path, max_bytes, out, err);

	close(fd);
	return ok;
}

bool file_write_fd(int fd, const char *bytes, size_t length)
{
	while (length) {
		ssize_t wrote = write(fd, bytes, length);

		if (wrote < 0 && errno != EINTR) {
			return false;
		}
		if (wrote > 0) {
			bytes += wrote;
			length -= (size_t)wrote;
		}
	}
	return true;
}

/* Gives FD the owner, group, mode and ACL of the file at MODEL, or else less access than it has. */
static bool copy_access(int fd, const char *model)
{
	static const char acl_name[] = "system.posix_acl_access";
	static char acl[65536];
	struct stat like;

	if (stat(model, &like) != 0) {
		return false;
	}
	bool has_group = fchown(fd, like.st_uid, like.st_gid) == 0 ||
			 fchown(fd, (uid_t)-1, like.st_gid) == 0;
	ssize_t length = getxattr(model, acl_name, acl, sizeof acl);
	bool has_acl = length <= 0 || fsetxattr(fd, acl_name, acl, (size_t)length, 0) == 0;

	if (length <= 0) {
		fremovexattr(fd, acl_name); /* the directory's default */
	}
	return fchmod(fd, like.st_mode & (has_group && has_acl ? 0777 : 0707)) == 0;
}

/* Returns 0 or an errno. A quota on a network filesystem may only show at fsync or close. */
static int create(const char *path, const char *bytes, size_t length, const char *model)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, model ? 0600 : 0666);

	if (fd < 0) {
		return errno;
	}
	bool ok = (!model || copy_access(fd, model)) && file_write_fd(fd, bytes, length) &&
		  fsync(fd) == 0;
	int cause = ok ? 0 : errno;

	if (close(fd) != 0 && ok) {
		cause = errno;
	}
	if (cause) {
		unlink(path);
	}
	return cause;
}

static int replace(const char *path, const char *bytes, size_t length)
{
	char *resolved = realpath(path, NULL);
	const char *target = resolved ? resolved : path;
	struct buf temporary = {0};
	struct stat old;
	bool exists = stat(target, &old) == 0;
	int cause;

	buf_printf(&temporary, "%s.%08" PRIx32, target, (uint32_t)clock_random());
	if (exists && !S_ISREG(old.st_mode)) {
		cause = S_ISDIR(old.st_mode) ? EISDIR : ENOTSUP;
	} else if (exists && access(target, W_OK) != 0) {
		cause = errno;
	} else {
		cause = create(temporary.data, bytes, length, exists ? target : NULL);
	}
	if (!cause && rename(temporary.data, target) != 0) {
		cause = errno;
		unlink(temporary.data);
	}
	buf_fini(&temporary);
	free(resolved);
	return cause;
}

bool file_write(const char *path, const char *bytes, size_t length, enum file_mode mode,
		struct error *err)
{
	int cause = mode == FILE_CREATE ? create(path, bytes, length, NULL)
					: replace(path, bytes, length);

	return !cause || error_set(err, "cannot write %s: %s", path, strerror(cause));
}

bool file_write_like(const char *path, const char *bytes, size_t length, const char *model,
		     struct error *err)
{
	int cause = create(path, bytes, length, model);

	return !cause || error_set(err, "cannot write %s: %s", path, strerror(cause));
}

bool file_exists(const char *path)
{
	struct stat status;

	return lstat(path, &status) == 0;
}

bool file_make_directory(const char *path, struct error *err)
{
	char *partial = xstrdup(path);
	int parent_cause = 0;

	for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		if (mkdir(partial, 0777) != 0 && errno != EEXIST && errno != ENOENT) {
			parent_cause = errno;
		}
		*slash = '/';
	}
	free(partial);
	if (mkdir(path, 0777) != 0 && errno != EEXIST) {
		return error_set(err, "cannot make the directory %s: %s", path,
				 strerror(errno == ENOENT && parent_cause ? parent_cause : errno));
	}
	return true;
}

bool file_make_parent(const char *path, struct error *err)
{
	char *parent = xstrdup(path), *slash = strrchr(parent, '/');
	bool ok = true;

	if (slash && slash != parent) {
		*slash = '\0';
		ok = file_make_directory(parent, err);
	}
	free(parent);
	return ok;
}

const char *file_find_program(struct arena *arena, const char *name)
{
	struct words directories =
		words_split(arena, text_or(getenv("PATH"), "/usr/bin:/bin"), ":");

	for (size_t i = 0; i < directories.count; i++) {
		const char *path = arena_printf(arena, "%s/%s", directories.items[i], name);
		struct stat status;

		if (stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
		    access(path, X_OK) == 0) {
			return path;
		}
	}
	return NULL;
}

const char *file_user_path(struct arena *arena, enum user_directory which, const char *name)
{
	const char *base = getenv(which == USER_CONFIG ? "XDG_CONFIG_HOME" : "XDG_STATE_HOME");

	if (!base || *base != '/') {
		base = arena_printf(arena, "%s/%s", text_or(getenv("HOME"), "/nonexistent"),
				    which == USER_CONFIG ? ".config" : ".local/state");
	}
	return arena_printf(arena, "%s/berth/%s", base, name);
}

struct words path_list(struct arena *arena, const char *directory)
{
	DIR *listing = opendir(directory);
	struct words names = {0};

	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		if (entry->d_name[0] != '.') {
			words_add(&names, arena, arena_strdup(arena, entry->d_name));
		}
	}
	if (listing) {
		closedir(listing);
	}
	words_sort(names);
	return names;
}

struct words file_list_yaml(struct arena *arena, const char *directory)
{
	struct words names = path_list(arena, directory), paths = {0};

	for (size_t i = 0; i < names.count; i++) {
		const char *extension = strrchr(names.items[i], '.');

		if (text_equal(extension, ".yaml") || text_equal(extension, ".yml")) {
			words_printf(&paths, arena, "%s/%s", directory, names.items[i]);
		}
	}
	return paths;
}

const char *file_stem(struct arena *arena, const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	return arena_strndup(arena, name, dot ? (size_t)(dot - name) : strlen(name));
}
