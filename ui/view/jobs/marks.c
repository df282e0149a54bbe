#include "ui/view/jobs/marks.h"

#include "jobs/filter.h"

static bool is_marked(const struct marks *marks, const struct job *job)
{
	return map_find(&marks->keys, job->id) ||
	       (job->group && map_find(&marks->keys, job->group));
}

struct job_set marks_listed(const struct marks *marks, const struct job_rows *rows,
			    struct arena *arena)
{
	struct job_set listed = rows->jobs, marked = {0};

	for (size_t i = 0; marks->keys.count && i < listed.count; i++) {
		if (is_marked(marks, listed.items[i])) {
			job_set_add(&marked, arena, listed.items[i]);
		}
	}
	return marked;
}

void marks_clear(struct marks *marks)
{
	arena_fini(&marks->arena);
	marks->keys = (struct map){0};
}

static void set_mark(struct marks *marks, const char *key, bool marked)
{
	map_enter(&marks->keys, &marks->arena, key)->value = marked ? marks : NULL;
}

/* The list for name:exp1 has exp10 too, but an action on all of it should not. */
static void mark_all(struct app *app, struct marks *marks, const struct browser *browser)
{
	const struct job_rows *rows = &browser->rows;
	struct filter filter =
		job_filter_parse(&app->frame, buf_text(&browser->filter.text), FILTER_TO_MARK);
	int64_t in_doubt = 0;

	for (size_t i = 0; i < rows->count; i++) {
		struct job_set jobs = rows->items[i].jobs;
		size_t sure = 0;

		if (job_has_ended(rows->items[i].job)) {
			continue;
		}
		for (size_t k = 0; k < jobs.count; k++) {
			sure += job_filter_fit(&filter, jobs.items[k], FILTER_TO_MARK) == FIT_SURE;
		}
		if (sure == jobs.count) {
			set_mark(marks, job_row_key(&rows->items[i]), true);
			continue;
		}
		in_doubt++;
		for (size_t k = 0; sure && k < jobs.count; k++) {
			set_mark(marks, jobs.items[k]->id,
				 job_filter_fit(&filter, jobs.items[k], FILTER_TO_MARK) ==
					 FIT_SURE);
		}
	}
	if (in_doubt) {
		app_notify(app, TONE_WARNING,
			   "Not marked: %s that the filter matches only in part. Try a * in it.",
			   format_counted(in_doubt, "row").text);
	}
}

bool marks_handle(struct app *app, struct marks *marks, struct browser *browser,
		  enum key_action action)
{
	const struct job_row *row = browser_row(browser);
	bool any = marks_listed(marks, &browser->rows, &app->frame).count > 0;

	if (any && (action == DO_MARK_ALL || action == DO_BACK)) {
		marks_clear(marks);
	} else if (action == DO_MARK_ALL) {
		mark_all(app, marks, browser);
	} else if (row && action == DO_MARK) {
		set_mark(marks, job_row_key(row),
			 !job_has_ended(row->job) && !map_find(&marks->keys, job_row_key(row)));
		job_list_handle(&browser->list, &browser->rows,
				&(struct event){.action = DO_DOWN, .text = ""});
	} else {
		return false;
	}
	return true;
}
