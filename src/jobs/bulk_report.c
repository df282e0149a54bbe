/* What a batch says: the list and the question before it, and the summary after. */
#include "base/text.h"
#include "jobs/bulk_action.h"

static const struct {
	const char *verb, *done, *unsuited;
} words[] = {
	[ACTION_CANCEL] = {"Cancel", "cancelled", "left alone"},
	[ACTION_HOLD] = {"Hold", "held", "had already started"},
	[ACTION_RELEASE] = {"Release", "released", "not held"},
	[ACTION_REQUEUE] = {"Requeue", "requeued", "not started yet"},
	[ACTION_CHANGE] = {"Change", "changed", "left alone"},
};

static bool is_at_risk(const struct bulk_action *batch, const struct target *target)
{
	return target_may_lose_work(target, &batch->action);
}

static bool would_time_out(const struct bulk_action *batch, const struct target *target)
{
	int64_t wall_s = batch->action.change->wall_s;

	return wall_s > 0 && target->about && !target->was_waiting && target->elapsed_s >= wall_s;
}

static const char *preview_line(const struct bulk_action *batch, const struct target *target,
				struct arena *arena)
{
	bool is_range = target->tasks > 1 && lookup_indexes_of_id(target->id, arena);

	return arena_printf(arena, "%s  %s%s%s%s", target->id,
			    text_or(target->about, "not among your queued jobs"),
			    is_range ? ", " : "",
			    is_range ? format_counted(target->tasks, "task").text : "",
			    would_time_out(batch, target) ? ": this stops it now" : "");
}

/* Lower comes first, so that a list that is cut still shows the work that is at stake. */
static int urgency(const struct bulk_action *batch, const struct target *target)
{
	if (target->started_unseen || would_time_out(batch, target)) {
		return 0;
	}
	return target->was_waiting ? 2 : 1;
}

struct words bulk_preview(const struct bulk_action *batch, size_t most, struct arena *arena)
{
	struct words lines = {0};
	int64_t unlisted = 0;

	for (int level = 0; level <= 2; level++) {
		for (size_t i = 0; i < batch->targets.count; i++) {
			const struct target *target = &batch->targets.items[i];

			if (!target_is_due(target) || urgency(batch, target) != level) {
				continue;
			}
			if (lines.count < most) {
				words_add(&lines, arena, preview_line(batch, target, arena));
			} else {
				unlisted = amount_add(unlisted, target->tasks);
			}
		}
	}
	if (unlisted) {
		words_add(&lines, arena,
			  arena_printf(arena, "and %s more", format_count(unlisted).text));
	}
	return lines;
}

const char *bulk_question(const struct bulk_action *batch, struct arena *arena)
{
	enum action_kind kind = batch->action.kind;
	int64_t tasks = 0, at_risk = 0, started = 0;
	struct buf out = {0};

	for (size_t i = 0; i < batch->targets.count; i++) {
		const struct target *target = &batch->targets.items[i];
		int64_t due = target_is_due(target) ? target->tasks : 0;

		tasks = amount_add(tasks, due);
		at_risk = amount_add(at_risk, is_at_risk(batch, target) ? due : 0);
		started = amount_add(started, target->started_unseen ? due : 0);
	}
	if (started) {
		buf_printf(&out, "%s started meanwhile. ", format_counted(started, "job").text);
	}
	buf_printf(&out, "%s %s", words[kind].verb, format_counted(tasks, "job").text);
	if (batch->cluster) {
		buf_printf(&out, " on %s", batch->cluster);
	}
	if (kind == ACTION_REQUEUE) {
		buf_add(&out, ", to run again from the start");
	} else if (kind == ACTION_CHANGE) {
		buf_printf(&out, ", though %s may lose work",
			   tasks == 1 ? "it" : format_count(at_risk).text);
	}
	buf_add(&out, "?");
	return buf_finish(&out, arena);
}

static const char *first_why(const struct bulk_action *batch, enum action_status fate)
{
	for (size_t i = 0; i < batch->targets.count; i++) {
		if (batch->targets.items[i].fate == fate && batch->targets.items[i].why) {
			return batch->targets.items[i].why;
		}
	}
	return "no reason was given";
}

/* A job that the action suited when it was shown, and that has changed since. */
static bool is_left_alone(const struct bulk_action *batch, enum action_status fate)
{
	return fate == STATUS_UNSUITED &&
	       (batch->action.kind == ACTION_CANCEL || batch->action.kind == ACTION_CHANGE);
}

const char *bulk_summary(const struct bulk_action *batch, struct arena *arena)
{
	const char *const phrases[STATUS_COUNT] = {
		[STATUS_DONE] = words[batch->action.kind].done,
		[STATUS_HAD_ENDED] = "had already ended",
		[STATUS_NOT_FOUND] = "not in the queue",
		[STATUS_UNSUITED] = words[batch->action.kind].unsuited,
		[STATUS_REFUSED] = "refused",
		[STATUS_NOT_SENT] = "not sent",
		[STATUS_UNKNOWN] = "of unknown outcome",
	};
	struct buf out = {0};

	if (batch->error_text) {
		return arena_printf(arena, "Nothing was done: %s", batch->error_text);
	}
	for (enum action_status fate = 0; fate < STATUS_COUNT; fate++) {
		if (batch->fates[fate]) {
			buf_separate(&out, ", ");
			buf_printf(&out, "%s %s", format_count(batch->fates[fate]).text,
				   phrases[fate]);
		}
		if (batch->fates[fate] && (fate >= STATUS_REFUSED || is_left_alone(batch, fate))) {
			buf_printf(&out, " (%s)", first_why(batch, fate));
		}
	}
	buf_add(&out, out.length ? "" : "No job matches");
	return buf_finish(&out, arena);
}

enum action_status bulk_status(const struct bulk_action *batch)
{
	for (enum action_status fate = STATUS_COUNT - 1; fate > STATUS_DONE; fate--) {
		bool harmless = (fate == STATUS_HAD_ENDED && batch->action.kind == ACTION_CANCEL) ||
				((fate == STATUS_HAD_ENDED || fate == STATUS_UNSUITED) &&
				 batch->fates[STATUS_DONE]);

		if (batch->fates[fate] && (!harmless || is_left_alone(batch, fate))) {
			return fate;
		}
	}
	return batch->error_text ? STATUS_NOT_SENT : STATUS_DONE;
}

const char *action_status_name(enum action_status fate)
{
	static const char *const names[STATUS_COUNT] = {
		"done", "had-ended", "not-found", "unsuited", "refused", "not-sent", "unknown"};

	return names[fate];
}
