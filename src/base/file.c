#include "base/file.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <signal.h>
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
	SCOPED(file_close) int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		return error_set(err, "cannot read %s: %s", path, strerror(errno));
	}
	return read_fd(fd, path, max_bytes, out, err);
}

char *file_text(struct arena *arena, const char *path, size_t max_bytes)
{
	SCOPED(buf_fini) struct buf text = {0};
	struct error ignored;

	return file_read(path, max_bytes, &text, &ignored) ? buf_finish(&text, arena) : NULL;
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
	SCOPED(buf_fini) struct buf temporary = {0};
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

bool file_holds(const char *path, const char *bytes, size_t length)
{
	SCOPED(buf_fini) struct buf now = {0};
	struct error ignored;

	return file_read(path, length, &now, &ignored) && now.length == length &&
	       memcmp(buf_text(&now), bytes, length) == 0;
}

static const char *free_backup_name(const char *path, struct arena *arena)
{
	const char *name = arena_printf(arena, "%s.bak", path);

	for (size_t i = 2; file_exists(name); i++) {
		name = arena_printf(arena, "%s.bak%zu", path, i);
	}
	return name;
}

static bool write_at(int fd, size_t offset, const char *bytes, size_t length)
{
	return lseek(fd, (off_t)offset, SEEK_SET) >= 0 && file_write_fd(fd, bytes, length);
}

/* The file grows first, so that a full disk shows before any old byte is written over. */
static bool overwrite(int fd, size_t old_length, const char *bytes, size_t length)
{
	if (length > old_length &&
	    (!write_at(fd, old_length, bytes + old_length, length - old_length) ||
	     fsync(fd) != 0)) {
		return false;
	}
	return write_at(fd, 0, bytes, length) && ftruncate(fd, (off_t)length) == 0 &&
	       fsync(fd) == 0;
}

/* Returns 0 or an errno. No signal leaves the file half written. */
static int replace_contents(int fd, const char *old, size_t old_length, const char *new,
			    mode_t mode)
{
	sigset_t all, before;
	int cause = 0;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	if (!overwrite(fd, old_length, new, strlen(new))) {
		cause = errno;
		if (ftruncate(fd, (off_t)old_length) == 0) {
			overwrite(fd, old_length, old, old_length);
		}
	}
	if (mode & (S_ISUID | S_ISGID)) { /* writing clears them */
		fchmod(fd, mode & 07777);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return cause;
}

const char *file_rewrite(const char *path, const char *old, size_t old_length, const char *new,
			 struct arena *arena, struct error *err)
{
	const char *backup = free_backup_name(path, arena), *refusal = NULL;
	SCOPED(file_close) int fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	int cause;

	if (fd < 0 || fstat(fd, &status) != 0) {
		refusal = strerror(errno);
	} else if (!S_ISREG(status.st_mode)) {
		refusal = "it is not a regular file";
	} else if (!file_holds(path, old, old_length)) {
		refusal = "it has changed since it was read";
	} else if ((cause = create(backup, old, old_length, path)) != 0) {
		refusal = arena_printf(arena, "cannot write %s: %s", backup, strerror(cause));
	} else {
		cause = replace_contents(fd, old, old_length, new, status.st_mode);
		if (cause && !file_holds(path, old, old_length)) {
			error_format(err, "cannot write %s: %s; the old one is %s", path,
				     strerror(cause), backup);
			return NULL;
		}
		if (cause) {
			unlink(backup);
			refusal = strerror(cause);
		}
	}
	if (refusal) {
		error_format(err, "%s is unchanged: %s", path, refusal);
	}
	return refusal ? NULL : backup;
}

void file_close(const int *fd)
{
	if (*fd >= 0) {
		close(*fd);
	}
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
	SCOPED(arena_fini) struct arena arena = {0};
	const char *slash = strrchr(path, '/');

	return !slash || slash == path ||
	       file_make_directory(arena_strndup(&arena, path, (size_t)(slash - path)), err);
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

struct words path_list(struct arena *arena, const char *directory, const char *pattern)
{
	DIR *listing = opendir(directory);
	struct words names = {0};

	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH | FNM_PERIOD) == 0) {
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
	struct words paths = path_list(arena, directory, "*.@(yaml|yml)");

	for (size_t i = 0; i < paths.count; i++) {
		paths.items[i] = arena_printf(arena, "%s/%s", directory, paths.items[i]);
	}
	return paths;
}

const char *file_stem(struct arena *arena, const char *path)
{
	const char *name = basename(path), *dot = strrchr(name, '.');

	return arena_strndup(arena, name, dot ? (size_t)(dot - name) : strlen(name));
}
