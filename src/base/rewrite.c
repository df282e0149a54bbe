#include "base/rewrite.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool holds(const char *path, const char *bytes, size_t length)
{
	struct buf now = {0};
	struct error ignored;
	bool same = file_read(path, length, &now, &ignored) && now.length == length &&
		    memcmp(buf_text(&now), bytes, length) == 0;

	buf_fini(&now);
	return same;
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

const char *rewrite_file(const char *path, const char *old, size_t old_length, const char *new,
			 struct arena *arena, struct error *err)
{
	const char *backup = free_backup_name(path, arena), *refusal = NULL;
	int fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	struct error why;

	if (fd < 0 || fstat(fd, &status) != 0) {
		refusal = strerror(errno);
	} else if (!S_ISREG(status.st_mode)) {
		refusal = "it is not a regular file";
	} else if (!holds(path, old, old_length)) {
		refusal = "it has changed since it was read";
	} else if (!file_write_like(backup, old, old_length, path, &why)) {
		refusal = why.text;
	} else {
		int cause = replace_contents(fd, old, old_length, new, status.st_mode);

		if (cause && !holds(path, old, old_length)) {
			close(fd);
			error_format(err, "cannot write %s: %s; the old one is %s", path,
				     strerror(cause), backup);
			return NULL;
		}
		if (cause) {
			unlink(backup);
			refusal = strerror(cause);
		}
	}
	if (fd >= 0) {
		close(fd);
	}
	if (refusal) {
		error_format(err, "%s is unchanged: %s", path, refusal);
	}
	return refusal ? NULL : backup;
}
