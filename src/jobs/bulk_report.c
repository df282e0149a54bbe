/* The text of a bulk action: the preview and the question before it, and the summary after. */
#include "base/text.h"
#include "jobs/bulk_action.h"

static const struct {
	const char *verb, *done, *unsuited;
} words[] = {
	[ACTION_CANCEL] = {"Cancel", "cancelled", "skipped"},
	[ACTION_HOLD] = {"Hold", "held", "had already started"},
	[ACTION_RELEASE] = {"Release", "released", "not held"},
	[ACTION_REQUEUE] = {"Requeue", "requeued", "not started yet"},
	[ACTION_CHANGE] = {"Change", "changed", "skipped"},
};

static bool would_time_out(const struct bulk_action *bulk, const struct target *target)
{
	int64_t wall_s = bulk->action.change->wall_s;

	return wall_s > 0 && target->about && !target->was_waiting && target->elapsed_s >= wall_s;
}

static const char *preview_line(const struct bulk_action *bulk, const struct target *target,
				struct arena *arena)
{
	bool is_range = target->tasks > 1 && lookup_indexes_of_id(target->id, arena);

	return arena_printf(arena, "%s  %s%s%s%s", target->id,
			    text_or(target->about, "not among your queued jobs"),
			    is_range ? ", " : "",
			    is_range ? format_counted(target->tasks, "task").text : "",
			    would_time_out(bulk, target) ? ": this stops it now" : "");
}

/* Lower comes first, so that a shortened list still shows the jobs that would lose work. */
static int urgency(const struct bulk_action *bulk, const struct target *target)
{
	if (target->started_unseen || would_time_out(bulk, target)) {
		return 0;
	}
	return target->was_waiting ? 2 : 1;
}

struct words bulk_preview(const struct bulk_action *bulk, size_t max, struct arena *arena)
{
	struct words lines = {0};
	int64_t unlisted = 0;

	for (int level = 0; level <= 2; level++) {
		for (size_t i = 0; i < bulk->targets.count; i++) {
			const struct target *target = &bulk->targets.items[i];

			if (!target_is_due(target) || urgency(bulk, target) != level) {
				continue;
			}
			if (lines.count < max) {
				words_add(&lines, arena, preview_line(bulk, target, arena));
			} else {
				unlisted = amount_add(unlisted, target->tasks);
			}
		}
	}
	if (unlisted) {
		words_printf(&lines, arena, "and %s more", format_count(unlisted).text);
	}
	return lines;
}

const char *bulk_question(const struct bulk_action *bulk, struct arena *arena)
{
	enum action_kind kind = bulk->action.kind;
	int64_t tasks = 0, at_risk = 0, started = 0;
	struct buf out = {0};

	for (size_t i = 0; i < bulk->targets.count; i++) {
		const struct target *target = &bulk->targets.items[i];
		int64_t due = target_is_due(target) ? target->tasks : 0;

		tasks = amount_add(tasks, due);
		at_risk =
			amount_add(at_risk, target_may_lose_work(target, &bulk->action) ? due : 0);
		started = amount_add(started, target->started_unseen ? due : 0);
	}
	if (started) {
		buf_printf(&out, "%s started in the meantime. ",
			   format_counted(started, "job").text);
	}
	buf_printf(&out, "%s %s", words[kind].verb, format_counted(tasks, "job").text);
	if (bulk->cluster) {
		buf_printf(&out, " on %s", bulk->cluster);
	}
	if (kind == ACTION_REQUEUE) {
		buf_add(&out, ", to run again from the start");
	} else if (kind == ACTION_CHANGE || kind == ACTION_HOLD) {
		buf_printf(&out, ", though %s may lose work",
			   tasks == 1 ? "it" : format_count(at_risk).text);
	}
	buf_add(&out, "?");
	return buf_finish(&out, arena);
}

static const char *first_why(const struct bulk_action *bulk, enum action_status status)
{
	for (size_t i = 0; i < bulk->targets.count; i++) {
		if (bulk->targets.items[i].status == status && bulk->targets.items[i].why) {
			return bulk->targets.items[i].why;
		}
	}
	return "no reason was given";
}

/* A job that the action suited when it was shown, and that has changed since. */
static bool is_left_alone(const struct bulk_action *bulk, enum action_status status)
{
	return status == STATUS_UNSUITED &&
	       (bulk->action.kind == ACTION_CANCEL || bulk->action.kind == ACTION_CHANGE);
}

const char *bulk_summary(const struct bulk_action *bulk, struct arena *arena)
{
	const char *const phrases[STATUS_COUNT] = {
		[STATUS_DONE] = bulk->changes_first ? "changed and released"
						    : words[bulk->action.kind].done,
		[STATUS_HAD_ENDED] = "had already ended",
		[STATUS_NOT_FOUND] = "not in the queue",
		[STATUS_UNSUITED] = words[bulk->action.kind].unsuited,
		[STATUS_REFUSED] = "refused",
		[STATUS_NOT_SENT] = "not sent",
		[STATUS_UNKNOWN] = "with an unknown outcome",
	};
	struct buf out = {0};

	if (bulk->error_text) {
		return arena_printf(arena, "Nothing was done: %s", bulk->error_text);
	}
	for (enum action_status status = 0; status < STATUS_COUNT; status++) {
		if (bulk->status_counts[status]) {
			buf_separate(&out, ", ");
			buf_printf(&out, "%s %s", format_count(bulk->status_counts[status]).text,
				   phrases[status]);
		}
		if (bulk->status_counts[status] &&
		    (status >= STATUS_REFUSED || is_left_alone(bulk, status))) {
			buf_printf(&out, " (%s)", first_why(bulk, status));
		}
	}
	buf_add(&out, out.length ? "" : "No job matches");
	return buf_finish(&out, arena);
}

enum action_status bulk_status(const struct bulk_action *bulk)
{
	for (enum action_status status = STATUS_COUNT - 1; status > STATUS_DONE; status--) {
		bool harmless =
			(status == STATUS_HAD_ENDED && bulk->action.kind == ACTION_CANCEL) ||
			((status == STATUS_HAD_ENDED || status == STATUS_UNSUITED) &&
			 bulk->status_counts[STATUS_DONE]);

		if (bulk->status_counts[status] && (!harmless || is_left_alone(bulk, status))) {
			return status;
		}
	}
	return bulk->error_text ? STATUS_NOT_SENT : STATUS_DONE;
}

const char *action_status_name(enum action_status status)
{
	static const char *const names[STATUS_COUNT] = {
		"done", "had-ended", "not-found", "unsuited", "refused", "not-sent", "unknown"};

	return names[status];
}
