#include "storage/caches/change.h"

#include "storage/kept_scans.h"

/* Each record of a task's output starts with one of these, and ends in a NUL. */
enum { RECORD_ROOT = 'r', RECORD_NOTE = 'n', RECORD_STEP = 's' };

struct move_order {
	const struct cluster *cluster;
	const char *root;
	bool really;
};

bool caches_change(const struct cluster *cluster, struct cache_plan *plan,
		   struct move_totals *totals, struct error *err)
{
	bool ok = plan_execute(plan, totals, err);

	if (plan->move_count) {
		kept_scan_forget(cluster, plan->setup->home);
		kept_caches_save(cluster, UNKNOWN);
	}
	return ok;
}

const char *caches_left_behind(const struct move_totals *totals, struct arena *arena)
{
	return totals->left ? arena_printf(arena,
					   "%s stayed: each differs from a file of that name at "
					   "the destination, is "
					   "in use, or cannot be read",
					   format_counted(totals->left, "file").text)
			    : NULL;
}

static bool plan_and_move(const void *context, struct buf *output, struct error *err)
{
	const struct move_order *order = context;
	SCOPED(arena_fini) struct arena arena = {0};
	struct cache_setup setup;
	struct cache_plan plan;
	struct move_totals totals = {0};

	if (!setup_read(&setup, &arena, err)) {
		return false;
	}
	const char *root = cache_root_choose(&setup, &cluster_profile(order->cluster)->storage,
					     order->root, NULL);

	if (!root) {
		return error_set(err, "no scratch directory was found; name yours with --to");
	}
	if (!plan_apply(&plan, &setup, root, err)) {
		return false;
	}
	records_add(output, RECORD_ROOT, WORDS(root));
	if (!order->really) {
		plan_note_consequences(&plan);
		records_add(output, RECORD_NOTE, plan.notes);
		records_add(output, RECORD_STEP, plan_describe(&plan));
		return true;
	}
	if (!caches_change(order->cluster, &plan, &totals, err)) {
		return error_set(err, "%s; nothing is lost, and a second try does the rest",
				 err->text);
	}
	const char *left = caches_left_behind(&totals, &arena);

	records_add(output, RECORD_NOTE, (struct words){&left, left != NULL});
	return true;
}

void caches_move_start(struct caches_move *move, const struct cluster *cluster, const char *root,
		       bool really)
{
	move->is_moving = really;
	task_start(&move->task, plan_and_move, &(struct move_order){cluster, root, really},
		   DAY_S * 1000);
}

bool caches_move_report(const struct caches_move *move, struct caches_report *report,
			struct arena *arena, struct error *err)
{
	struct words records =
		words_split_nul(arena, move->task.output.data, move->task.output.length);

	*report = (struct caches_report){0};
	for (size_t i = 0; i < records.count; i++) {
		char kind = *records.items[i];
		const char *text = records.items[i] + (kind != '\0');

		if (kind == RECORD_ROOT) {
			report->root = text;
		} else {
			words_add(kind == RECORD_NOTE ? &report->notes : &report->steps, arena,
				  text);
		}
	}
	return task_succeeded(&move->task, "home or scratch", err);
}
