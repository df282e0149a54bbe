/* What the views share, and the table that makes something a view. */
#ifndef BERTH_UI_APP_H
#define BERTH_UI_APP_H

#include "session/cluster.h"
#include "ui/draw.h"
#include "ui/input.h"

enum tab {
	TAB_OVERVIEW,
	TAB_JOBS,
	TAB_CLUSTER,
	TAB_COMPOSE,
	TAB_BUDGET,
	TAB_STORAGE,
	TAB_HISTORY,
	TAB_SITES, /* from here on, no digit key selects them */
	TAB_SITE_PAGE,
	TAB_CONNECT,
	TAB_COUNT,
	NUMBERED_TABS = TAB_SITES
};

/* From this width on, a detail pane stands beside its list. */
enum { WIDE_COLUMNS = 130, MAX_HINTS = 12 };

struct hint {
	enum key_action action;
	const char *text; /* NULL for DO_QUIT hides the usual hint */
};

/* For the footer, the most useful first. */
struct hints {
	struct hint items[MAX_HINTS];
	size_t count;
};

struct app {
	struct cluster *cluster;
	struct cluster_options origin;		   /* what berth was started on */
	const struct cluster_options *destination; /* to open after this event, or NULL */
	unsigned slow_sources; /* set by a view's update: sources that it needs only now and then */
	unsigned quiet;	       /* and sources whose failure needs no banner */
	bool has_work;	       /* a view wants its next tick at once, and a frame when it is done */
	struct view_cache *view_caches; /* a list of all that are in use */
	struct arena frame;		/* emptied after each frame */
	enum tab tab;
	void *states[TAB_COUNT];
	int64_t opening_until_ms; /* until when only the first frame's sources are polled */
	int64_t active_until_ms;  /* after which frames come less often */
	struct theme theme;
	bool quit, helping;
	int help_scroll;
	struct buf notice;
	enum tone notice_tone;
	int64_t notice_until_ms;
	struct error exit_message; /* printed once the screen is gone */

	/* Where a click does what, as last drawn. */
	struct rect tab_spots[TAB_COUNT], hint_spots[MAX_HINTS];
	struct hints hints;
};

/* SELF is the view's own state: STATE_SIZE bytes, zeroed at first. DRAW and HANDLE are needed. */
struct view {
	const char *title;
	/*
	 * Lines of "keys\twhat they do", or of plain text. {sort} stands for that action's key, and
	 * {queue} for the scheduler's word.
	 */
	const char *help;
	size_t state_size;
	/* Brings SELF up to date with the cluster, and returns the sources to poll. */
	unsigned (*update)(struct app *app, void *self);
	void (*draw)(struct app *app, void *self, struct rect rect, struct hints *hints);
	/* False leaves the event to the keys that work everywhere. No draw need have come first. */
	bool (*handle)(struct app *app, void *self, const struct event *event);
	/* Whether letters are text just now. */
	bool (*typing)(const void *self);
	/* Called on every turn of the loop, whichever view is shown. */
	void (*tick)(struct app *app, void *self);
	void (*fini)(struct app *app, void *self);
	/* A paragraph of help that depends on the cluster, or NULL. */
	const char *(*local_help)(struct app *app, void *self);
};

extern const struct view overview_view, jobs_view, cluster_view, compose_view, budget_view,
	storage_view, history_view, sites_view, site_page_view, connect_view;
extern const struct view *const views[TAB_COUNT];

/* The view on screen, which offline is not always that of the tab. */
enum tab app_shown(const struct app *app);
void hints_add(struct hints *hints, enum key_action action, const char *text);
void hints_add_if(struct hints *hints, bool applies, enum key_action action, const char *text);
/* A line above the footer, for some seconds. */
void app_notify(struct app *app, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
/* Keeps a frame coming each second for a while: for a user at work, or a log that is followed. */
void app_keep_active(struct app *app);
/* Says why a panel that needs SOURCE is empty: it is being read, or could not be. */
void app_draw_missing(struct app *app, struct rect rect, enum source source);

/*
 * The only place where a view may keep a pointer into a snapshot. In the view's state, it comes
 * before the members that are computed in its arena. They are zeroed whenever the arena is emptied,
 * and that happens as soon as a snapshot changes, so none of them can dangle. After update they are
 * valid for one draw or handle; a tick must not count on them.
 */
struct view_cache {
	struct arena arena;
	uint64_t generation;
	bool valid; /* clear it to have the work done again */
	void *end;  /* of its members */
	struct view_cache *next;
};

/* True if the members must be computed again; those between CACHE and END are then zeroed. */
bool view_cache_renew(struct app *app, struct view_cache *cache, void *end);
/* Empties the caches of every view that were made from older snapshots. */
void view_caches_drop_stale(struct app *app);
/* Empties them all. They are filled again as they are needed. */
void view_caches_drop_all(struct app *app);

/* How one view opens another. */
void jobs_show(struct app *app, const char *key, bool details);
/* EXPECTS_SERVER is for a notebook that has just been submitted. */
void connect_show(struct app *app, const char *id, bool expects_server);
void sites_show(struct app *app);
void compose_begin(struct app *app);
/* What the draft asks for, until the next event; NULL if there is none. */
const struct request *compose_request(struct app *app);
struct draft;
/* An unsaved draft in the form stays among the kept ones. False if the composer is busy. */
bool compose_open_draft(struct app *app, const struct draft *draft);
/* The same, once DRAFT's sizes are lowered to what the cluster allows. */
bool compose_propose_draft(struct app *app, struct draft *draft);
bool compose_open_script(struct app *app, const char *path, struct error *err);

#endif
