/* Which sites could run a request, by what they publish. */
#include "advice/review.h"
#include "inventory/sites/sites.h"

static enum site_fit fit_of(const struct check_result *result)
{
	if (result->verdict > VERDICT_UNKNOWN) {
		return FIT_NO;
	}
	return check_result_find(result, RULE_UNPUBLISHED) ? FIT_MAYBE : FIT_YES;
}

static const char *explain(const struct site_row *row, const struct check_result *result,
			   struct arena *arena)
{
	const struct finding *finding = check_result_find(result, RULE_UNPUBLISHED);
	struct buf out = {0};

	if (row->fit == FIT_NO && result->finding_count &&
	    result->findings->severity == SEVERITY_ERROR) {
		return result->findings->message;
	}
	if (row->fit != FIT_NO && finding) {
		return finding->message;
	}
	if (result->queue) {
		buf_printf(&out, "In %s", result->queue);
	} else {
		buf_add(&out, "Its nodes are large enough");
	}
	if (row->cost.known) {
		buf_printf(&out, ", for %s", cost_format(row->cost).text);
	}
	buf_add(&out, result->preemptible ? ", but may be preempted." : ".");
	return buf_finish(&out, arena);
}

static void ask(struct site_row *row, const struct request *request, struct arena *arena)
{
	const struct published *published = &row->profile.published;
	struct checker checker = {
		.adapter = row->adapter,
		.facts = {.user = &(struct user){.name = "you"},
			  .settings = &published->settings,
			  .inventory = &published->inventory,
			  .queues = &published->queues,
			  .credits = row->profile.credits,
			  .minutes_per_su = row->profile.minutes_per_su},
		.filter = &row->profile.filter,
		.never_waits = true, /* this machine's files say nothing of another site */
		.arena = arena,
	};

	if (!published->inventory.node_count) {
		row->fit = FIT_MAYBE;
		row->why = row->error_text ? "Its profile cannot be read."
					   : "It publishes no list of nodes.";
		return;
	}
	struct run_option_list options = advice_rank(&checker, request, true);
	struct check_result best =
		options.count ? options.items[0].result : review_request(&checker, request, true);

	for (size_t i = 1; i < options.count; i++) {
		if (fit_of(&options.items[i].result) < fit_of(&best)) {
			best = options.items[i].result;
		}
	}
	row->fit = fit_of(&best);
	row->cost = row->fit == FIT_NO ? (struct cost){0} : best.cost;
	row->why = explain(row, &best, arena);
}

void sites_check_request(struct site_rows *rows, const struct request *request, struct arena *arena)
{
	struct request portable = *request;

	/* Names belong to one site, and native options to one scheduler. */
	portable.name = portable.output = portable.queue = portable.account = portable.qos = NULL;
	portable.native = (struct native){0};
	portable.narrowing = (struct words){0};
	for (size_t i = 0; i < rows->count; i++) {
		if (!rows->items[i].transport) {
			ask(&rows->items[i], &portable, arena);
		}
	}
}
