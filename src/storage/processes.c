/* The user's own processes that weigh on a login node. */
#include "base/amount.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "base/words.h"
#include "storage/caches/links.h"
#include "storage/probe.h"

#include <ctype.h>
#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLE_MS = 1000, HEAVY_PERCENT = 50, MIN_CPU_MS = 10000, MAX_FILE_BYTES = 1 << 16 };
/* Of /proc/PID/stat, counting from the one after the name. */
enum { STAT_USER_TICKS = 11, STAT_SYSTEM_TICKS = 12, STAT_PAGES = 21 };

static const int64_t heavy_bytes = 4 * GIB;
/* Moving data is what a login node is for. */
static const char transfers[] = "rsync scp sftp sftp-server ssh sshd rclone wget curl cp mv berth";

struct sample {
	const char *pid, *name;
	int64_t bytes;
	int64_t wanted_ms; /* on a core or, as on a busy node, waiting for one */
};

/* The strings, each ended by NUL, in the process's file NAME. None if it has ended. */
static struct words read_strings(struct arena *arena, const char *pid, const char *name)
{
	SCOPED(buf_fini) struct buf text = {0};
	struct error ignored;
	bool ok = file_read(label_printf("/proc/%s/%s", pid, name).text, MAX_FILE_BYTES, &text,
			    &ignored);

	return words_split_nul(arena, text.data, ok ? text.length : 0);
}

static const char *read_text(struct arena *arena, const char *pid, const char *name)
{
	return words_join(arena, read_strings(arena, pid, name), "");
}

static bool take_sample(struct arena *arena, const char *pid, struct sample *sample)
{
	const char *line = read_text(arena, pid, "stat");
	const char *open = strchr(line, '('), *close = strrchr(line, ')');
	struct words fields = words_split(arena, open && close ? close + 1 : NULL, " ");

	if (!open || !close || fields.count <= STAT_PAGES) {
		return false;
	}
	int64_t ticks = amount_add(amount_parse(fields.items[STAT_USER_TICKS]),
				   amount_parse(fields.items[STAT_SYSTEM_TICKS]));
	struct words times_ns = words_split(arena, read_text(arena, pid, "schedstat"), " ");

	*sample = (struct sample){
		.pid = arena_strdup(arena, pid),
		.name = arena_strndup(arena, open + 1, (size_t)(close - open - 1)),
		.wanted_ms = max64(ticks, 0) * 1000 / sysconf(_SC_CLK_TCK),
		.bytes = max64(amount_parse(fields.items[STAT_PAGES]), 0) * sysconf(_SC_PAGESIZE),
	};

	if (times_ns.count > 1) {
		sample->wanted_ms += max64(amount_parse(times_ns.items[1]), 0) / 1000000;
	}
	return true;
}

static bool is_suspect(struct arena *arena, const struct sample *sample)
{
	if ((sample->wanted_ms < MIN_CPU_MS && sample->bytes < heavy_bytes) ||
	    text_listed(transfers, sample->name)) {
		return false;
	}
	/* One that runs as part of a job is where it should be. Not every Slurm uses cgroups. */
	const char *group = read_text(arena, sample->pid, "cgroup");
	struct words variables = read_strings(arena, sample->pid, "environ");

	return !text_variable(words_null_ended(arena, variables), "SLURMD_NODENAME") &&
	       !strstr(group, "/job_") && !strstr(group, "pbs_jobs") && !strstr(group, "condor");
}

static const char *if_plain(const char *text)
{
	return text_has_control(text, "") ? "" : text;
}

static void describe(struct arena *arena, const struct sample *sample, int64_t percent)
{
	const char *command = words_quote_shell(arena, read_strings(arena, sample->pid, "cmdline"));
	const char *path = link_read(arena, label_printf("/proc/%s/cwd", sample->pid).text);

	printf("%s %" PRId64 " %" PRId64 "\t%s\t%s\t%s\n", sample->pid, percent, sample->bytes,
	       if_plain(sample->name), path ? if_plain(words_quote_shell(arena, WORDS(path))) : "",
	       if_plain(command));
}

int processes_main(void)
{
	DIR *all = opendir("/proc");
	SCOPED(arena_fini) struct arena arena = {0};
	struct sample *suspects = NULL, now;
	size_t count = 0;
	struct stat status;

	if (!all) {
		return 1;
	}
	for (const struct dirent *entry; (entry = readdir(all));) {
		if (isdigit((unsigned char)entry->d_name[0]) &&
		    fstatat(dirfd(all), entry->d_name, &status, 0) == 0 &&
		    status.st_uid == geteuid() && take_sample(&arena, entry->d_name, &now) &&
		    is_suspect(&arena, &now)) {
			*ARENA_PUSH(&arena, suspects, count) = now;
		}
	}
	closedir(all);

	int64_t started_ms = clock_steady_ms();

	usleep(count ? SAMPLE_MS * 1000 - 1 : 0);

	int64_t span_ms = max64(clock_steady_ms() - started_ms, 1);

	for (size_t i = 0; i < count; i++) {
		if (!take_sample(&arena, suspects[i].pid, &now)) {
			continue;
		}
		int64_t percent = max64(now.wanted_ms - suspects[i].wanted_ms, 0) * 100 / span_ms;

		if (percent >= HEAVY_PERCENT || now.bytes >= heavy_bytes) {
			describe(&arena, &now, percent);
		}
	}
	return 0;
}
