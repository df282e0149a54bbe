#include "storage/home_usage.h"

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "storage/caches/kinds.h"

#include <inttypes.h>
#include <string.h>

/* Then the time, the bytes and the files. */
#define HEADING "berth tally 1"

enum { MAX_BYTES = 256 };

/* NULL where there is no cache to keep it in. */
static const char *usage_path(const struct cluster *cluster, enum home_usage_kind what,
			      struct arena *arena)
{
	const char *trouble, *directory = cluster_cache_path(cluster, &trouble);

	if (!directory || trouble || !disks_are_here(cluster)) {
		return NULL;
	}
	return arena_printf(arena, "%s/%016" PRIx64 ".tally-%s", directory,
			    map_hash(cache_home(arena)),
			    what == HOME_USAGE_ALL ? "home" : "caches");
}

struct home_usage home_usage_load(const struct cluster *cluster, enum home_usage_kind what)
{
	struct home_usage usage = {UNKNOWN, UNKNOWN, UNKNOWN};
	struct arena arena = {0};
	struct buf text = {0};
	struct error ignored;
	const char *path = usage_path(cluster, what, &arena);

	if (path && file_read(path, MAX_BYTES, &text, &ignored)) {
		struct words words =
			words_split(&arena, text_after(buf_text(&text), HEADING), " \n");
		int64_t age_s = words.count == 3 ? amount_subtract(cluster_facts(cluster).now_s,
								   amount_parse(words.items[0]))
						 : UNKNOWN;

		if (age_s >= 0 && age_s < DAY_S) {
			usage = (struct home_usage){amount_parse(words.items[1]),
						    amount_parse(words.items[2]), age_s};
		}
	}
	buf_fini(&text);
	arena_fini(&arena);
	return usage;
}

void home_usage_save(const struct cluster *cluster, enum home_usage_kind what, int64_t bytes,
		     int64_t files)
{
	struct arena arena = {0};
	struct error ignored; /* it is only a cache */
	const char *path = usage_path(cluster, what, &arena);
	const char *text = arena_printf(&arena, HEADING "\n%" PRId64 " %" PRId64 " %" PRId64 "\n",
					cluster_facts(cluster).now_s, bytes, files);

	if (path) {
		file_write(path, text, strlen(text), FILE_REPLACE, &ignored);
	}
	arena_fini(&arena);
}

void home_usage_save_scan(const struct cluster *cluster, const struct scan *scan)
{
	struct arena arena = {0};
	const char *rest = text_after(scan->path, cache_home(&arena));

	if (scan->state == SCAN_DONE && rest && !rest[strspn(rest, "/")]) {
		home_usage_save(cluster, HOME_USAGE_ALL, scan->top.bytes, scan->top.files);
		home_usage_save(cluster, HOME_USAGE_CACHES, scan->top.cache_bytes, UNKNOWN);
	}
	arena_fini(&arena);
}
