#include "compose/editor.h"

#include "base/file.h"
#include "base/text.h"
#include "run/child.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_EDITED_BYTES = 1 << 20 };

bool editor_edit(const char *text, struct buf *edited, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};
	const char *usual = file_find_program(&arena, "nano") ? "nano" : "vi";
	const char *editor = text_or(getenv("VISUAL"), text_or(getenv("EDITOR"), usual));
	char *path =
		arena_printf(&arena, "%s/berth-job-XXXXXX.sh", text_or(getenv("TMPDIR"), "/tmp"));
	/* The variable may hold options, so a shell reads it, as it does for git and crontab. */
	const char *argv[] = {"sh", "-c", arena_printf(&arena, "%s \"$1\"", editor), "sh", path};
	int fd = mkstemps(path, strlen(".sh"));
	bool ok = fd >= 0 && file_write_fd(fd, text, strlen(text));

	if (!ok) {
		error_format(err, "cannot write %s: %s", path, strerror(errno));
	} else if (!child_run_in_front((struct words){argv, COUNT_OF(argv)}, err)) {
		ok = error_set(err, "the editor '%s' failed (%s)", editor, err->text);
	}
	ok = ok && file_read(path, MAX_EDITED_BYTES, edited, err);
	if (fd >= 0) {
		close(fd);
		unlink(path);
	}
	return ok;
}
