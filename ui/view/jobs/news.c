#include "ui/view/jobs/news.h"

#include "base/clock.h"
#include "base/text.h"

#include <curses.h>
#include <stdio.h>
#include <stdlib.h>

/* On a screen that does not list the jobs, they are asked for no more often than this. */
enum { QUEUE_AGE_S = 60, HISTORY_AGE_S = 60 };

static void ring(const char *news)
{
	const char *how = text_or(getenv("BERTH_NOTIFY"), "bell");
	SCOPED(buf_fini) struct buf clean = {0};

	if (text_equal(how, "desktop")) {
		text_clean(&clean, news);
		printf("\033]9;berth: %s\a", buf_text(&clean));
		fflush(stdout);
	}
	if (!text_equal(how, "off")) {
		beep();
	}
}

void news_tell(struct app *app, struct watch *watch)
{
	struct cluster *cluster = app->cluster;
	const struct job_list *mine = cluster_facts(cluster).my_jobs;

	if (cluster_mode(cluster) != CLUSTER_LIVE) {
		return;
	}
	if (mine && mine->count) {
		cluster_poll(cluster,
			     cluster_older_than(cluster, WANT(SOURCE_MY_JOBS), QUEUE_AGE_S));
	}
	watch_update(watch, cluster);
	if (watch->awaits_history) {
		struct source_status history = cluster_source_status(cluster, SOURCE_HISTORY);

		if (!history.loading && !history.error && history.age_s >= HISTORY_AGE_S) {
			cluster_expire(cluster, WANT(SOURCE_HISTORY));
		}
		cluster_poll(cluster, WANT(SOURCE_HISTORY));
	}
	if (clock_steady_ms() < app->notice_until_ms) { /* what is there is left to be read */
		return;
	}
	enum tone tone = watch->failed ? TONE_BAD : TONE_GOOD;
	const char *news = watch_take(watch, &app->frame);

	if (news) {
		app_notify(app, tone, "%s%s", news,
			   tone == TONE_BAD
				   ? keymap_fill(&app->frame, " {open} on it in 2 Jobs shows why.")
				   : "");
		ring(news);
	}
}
