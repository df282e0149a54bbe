#include "ui/app.h"

#include "base/clock.h"

#include <string.h>

enum { NOTICE_MS = 6000, BAD_NOTICE_MS = 15000, ACTIVE_MS = 10000 };

const struct view *const views[TAB_COUNT] = {
	&overview_view, &jobs_view,    &cluster_view, &compose_view,   &budget_view,
	&storage_view,	&history_view, &sites_view,   &site_page_view, &connect_view,
};

enum tab app_shown(const struct app *app)
{
	bool offline = cluster_mode(app->cluster) == CLUSTER_OFFLINE;

	return offline && app->tab == TAB_OVERVIEW ? TAB_SITE_PAGE : app->tab;
}

void hints_add_if(struct hints *hints, bool applies, enum key_action action, const char *text)
{
	if (applies && hints->count < MAX_HINTS) {
		hints->items[hints->count++] = (struct hint){action, text};
	}
}

void hints_add(struct hints *hints, enum key_action action, const char *text)
{
	hints_add_if(hints, true, action, text);
}

void app_notify(struct app *app, enum tone tone, const char *format, ...)
{
	va_list args;

	buf_clear(&app->notice);
	va_start(args, format);
	buf_vprintf(&app->notice, format, args);
	va_end(args);
	app->notice_tone = tone;
	app->notice_until_ms = clock_steady_ms() + (tone == TONE_BAD ? BAD_NOTICE_MS : NOTICE_MS);
}

void app_keep_active(struct app *app)
{
	app->active_until_ms = clock_steady_ms() + ACTIVE_MS;
}

void app_draw_missing(struct app *app, struct rect rect, enum source source)
{
	struct source_status status = cluster_source_status(app->cluster, source);

	if (cluster_mode(app->cluster) == CLUSTER_OFFLINE) {
		draw_empty(rect, TONE_MUTED, "Unknown",
			   "Offline, berth does not ask the scheduler.");
	} else if (status.unused) {
		draw_empty(rect, TONE_MUTED, "Unknown", "This scheduler does not report it.");
	} else if (status.error) {
		draw_empty(
			rect, TONE_WARNING, "Unknown",
			keymap_fill(&app->frame, "It could not be read; {refresh} tries again."));
	} else {
		draw_empty(rect, TONE_MUTED,
			   label_printf("Asking the scheduler%s", glyph(GLYPH_ELLIPSIS)).text,
			   NULL);
	}
}

static void empty_cache(struct view_cache *cache)
{
	arena_fini(&cache->arena);
	memset(cache + 1, 0, (size_t)((char *)cache->end - (char *)(cache + 1)));
	cache->valid = false;
}

bool view_cache_renew(struct app *app, struct view_cache *cache, void *end)
{
	if (cache->valid && cache->generation == cluster_generation(app->cluster)) {
		return false;
	}
	if (!cache->end) {
		cache->end = end;
		cache->next = app->view_caches;
		app->view_caches = cache;
	}
	empty_cache(cache);
	cache->generation = cluster_generation(app->cluster);
	cache->valid = true;
	return true;
}

void view_caches_drop_stale(struct app *app)
{
	for (struct view_cache *cache = app->view_caches; cache; cache = cache->next) {
		if (cache->generation != cluster_generation(app->cluster)) {
			empty_cache(cache);
		}
	}
}

void view_caches_drop_all(struct app *app)
{
	for (; app->view_caches; app->view_caches = app->view_caches->next) {
		empty_cache(app->view_caches);
		app->view_caches->end = NULL;
	}
}
