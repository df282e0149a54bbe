/* Tells the user, on any screen, that a job has started or ended. */
#ifndef BERTH_UI_VIEW_JOBS_NEWS_H
#define BERTH_UI_VIEW_JOBS_NEWS_H

#include "jobs/watch.h"
#include "ui/app.h"

void news_tell(struct app *app, struct watch *watch);

#endif
