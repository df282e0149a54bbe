#include "storage/kept_scans.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "run/cache.h"
#include "run/paths.h"
#include "storage/caches/kinds.h"
#include "storage/disks.h"

#include <inttypes.h>
#include <stdlib.h>

#define HEADING "berth tally 2"
#define DUE_S (6 * HOUR_S)
#define KEPT_S (30 * DAY_S)

enum { MAX_BYTES = 256 };
/* The numbers after the heading. */
enum { TRIED, TAKEN, BYTES, FILES, PARTIAL, NUMBER_COUNT };

struct tally {
	int64_t numbers[NUMBER_COUNT];
};

/* NULL where there is nowhere to keep it. The runtime directory would not outlive the login. */
static const char *tally_path(const struct cluster *cluster, const char *path, const char *kind,
			      struct arena *arena)
{
	const char *directory = text_or(getenv("BERTH_CACHE_DIR"), cache_fallback_path(arena));

	if (!path || !disks_are_here(cluster) || !cache_is_private(directory)) {
		return NULL;
	}
	return arena_printf(arena, "%s/%016" PRIx64 ".tally-%s", directory,
			    map_hash(path_trim(arena, path)), kind);
}

/* Its counts are UNKNOWN unless they are younger than MAX_AGE_S. */
static struct tally load(const struct cluster *cluster, const char *path, const char *kind,
			 int64_t max_age_s)
{
	struct tally tally = {{UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, 0}};
	SCOPED(arena_fini) struct arena arena = {0};
	const char *file = tally_path(cluster, path, kind, &arena);
	const char *text = file ? file_text(&arena, file, MAX_BYTES) : NULL;
	struct words words = words_split(&arena, text_after(text, HEADING), " \n");

	if (words.count != NUMBER_COUNT) {
		return tally;
	}
	int64_t age_s =
		amount_subtract(cluster_facts(cluster).now_s, amount_parse(words.items[TAKEN]));

	for (size_t i = 0; i < NUMBER_COUNT; i++) {
		if (i == TRIED || (age_s >= 0 && age_s < max_age_s)) {
			tally.numbers[i] = amount_parse(words.items[i]);
		}
	}
	return tally;
}

static void save(const struct cluster *cluster, const char *path, const char *kind,
		 struct tally tally)
{
	SCOPED(arena_fini) struct arena arena = {0};
	SCOPED(buf_fini) struct buf text = {0};
	struct error ignored; /* it is only a cache */
	const char *file = tally_path(cluster, path, kind, &arena);

	buf_add(&text, HEADING "\n");
	for (size_t i = 0; i < NUMBER_COUNT; i++) {
		buf_printf(&text, "%" PRId64 "\n", tally.numbers[i]);
	}
	if (file) {
		file_write(file, text.data, text.length, FILE_REPLACE, &ignored);
	}
}

struct kept_scan kept_scan_load(const struct cluster *cluster, const char *path)
{
	struct tally tally = load(cluster, path, "scan", KEPT_S);
	SCOPED(arena_fini) struct arena arena = {0};
	bool can_keep = tally_path(cluster, path, "scan", &arena) != NULL;
	int64_t rest_s = amount_subtract(cluster_facts(cluster).now_s, tally.numbers[TRIED]);

	return (struct kept_scan){.bytes = tally.numbers[BYTES],
				  .files = tally.numbers[FILES],
				  .taken_s = tally.numbers[TAKEN],
				  .is_partial = tally.numbers[PARTIAL] == 1,
				  .is_due = can_keep && (rest_s < 0 || rest_s >= DUE_S)};
}

void kept_scan_save(const struct cluster *cluster, const struct scan *scan, const char *path)
{
	SCOPED(arena_fini) struct arena arena = {0};
	struct tally tally = load(cluster, path, "scan", KEPT_S);
	int64_t now_s = cluster_facts(cluster).now_s;
	bool has_ended = scan->state == SCAN_DONE;

	if (scan->top.files && (has_ended || scan->top.bytes > tally.numbers[BYTES])) {
		tally = (struct tally){
			{now_s, now_s, scan->top.bytes, scan->top.files, !scan_is_whole(scan)}};
	}
	tally.numbers[TRIED] = now_s;
	save(cluster, path, "scan", tally);
	if (has_ended && text_equal(path_trim(&arena, scan->path), cache_home(&arena))) {
		kept_caches_save(cluster, scan->top.cache_bytes);
	}
}

void kept_scan_forget(const struct cluster *cluster, const char *path)
{
	save(cluster, path, "scan", (struct tally){{UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, 0}});
}

int64_t kept_caches_load(const struct cluster *cluster)
{
	SCOPED(arena_fini) struct arena arena = {0};

	return load(cluster, cache_home(&arena), "caches", DAY_S).numbers[BYTES];
}

void kept_caches_save(const struct cluster *cluster, int64_t bytes)
{
	SCOPED(arena_fini) struct arena arena = {0};
	int64_t now_s = cluster_facts(cluster).now_s;

	save(cluster, cache_home(&arena), "caches",
	     (struct tally){{now_s, now_s, bytes, UNKNOWN, 0}});
}

/* Nobody asked for it, so it must not walk a shared filesystem for long. */
enum { LONGEST_SCAN_MS = 120000 };

bool auto_scan_advance(struct auto_scan *self, const struct cluster *cluster)
{
	if (self->scan && (scan_advance(self->scan) || clock_steady_ms() >= self->until_ms)) {
		scan_stop(self->scan);
		kept_scan_save(cluster, self->scan, self->scan->path);
		if (kept_scan_load(cluster, self->scan->path).is_due) {
			words_printf(&self->unkept, &self->arena, "%s", self->scan->path);
		}
		scan_free(self->scan);
		self->scan = NULL;
		return true;
	}
	if (!self->scan && self->generation != cluster_generation(cluster) &&
	    cluster_is_here(cluster)) {
		SCOPED(arena_fini) struct arena arena = {0};
		struct words due = places_due_scans(places_read(cluster, &arena), &arena);

		self->generation = cluster_generation(cluster);
		for (size_t i = 0; i < due.count && !self->scan; i++) {
			if (!words_contain(self->unkept, due.items[i])) {
				self->scan = scan_start(due.items[i]);
			}
		}
		self->until_ms = clock_steady_ms() + LONGEST_SCAN_MS;
	}
	return false;
}

void auto_scan_fini(struct auto_scan *self)
{
	scan_free(self->scan);
	arena_fini(&self->arena);
}
