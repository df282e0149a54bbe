#include "storage/auto_scan.h"

#include "base/clock.h"
#include "storage/disks.h"
#include "storage/kept_scans.h"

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
