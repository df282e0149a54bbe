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

static bool is_at_risk(const struct batch *batch, const struct target *target)
{
	return target_may_lose_work(target, &batch->action);
}

static bool would_time_out(const struct batch *batch, const struct target *target)
{
	int64_t wall_s = batch->action.change->wall_s;

	return wall_s > 0 && target->about && !target->was_waiting && target->elapsed_s >= wall_s;
}

static const char *preview_line(const struct batch *batch, const struct target *target,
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
static int urgency(const struct batch *batch, const struct target *target)
{
	if (target->started_unseen || would_time_out(batch, target)) {
		return 0;
	}
	return target->was_waiting ? 2 : 1;
}

struct words batch_preview(const struct batch *batch, size_t most, struct arena *arena)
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

const char *batch_question(const struct batch *batch, struct arena *arena)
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

static const char *first_why(const struct batch *batch, enum fate fate)
{
	for (size_t i = 0; i < batch->targets.count; i++) {
		if (batch->targets.items[i].fate == fate && batch->targets.items[i].why) {
			return batch->targets.items[i].why;
		}
	}
	return "no reason was given";
}

/* A job that the action suited when it was shown, and that has changed since. */
static bool is_left_alone(const struct batch *batch, enum fate fate)
{
	return fate == FATE_UNSUITED &&
	       (batch->action.kind == ACTION_CANCEL || batch->action.kind == ACTION_CHANGE);
}

const char *batch_summary(const struct batch *batch, struct arena *arena)
{
	const char *const phrases[FATE_COUNT] = {
		[FATE_DONE] = words[batch->action.kind].done,
		[FATE_HAD_ENDED] = "had already ended",
		[FATE_NOT_FOUND] = "not in the queue",
		[FATE_UNSUITED] = words[batch->action.kind].unsuited,
		[FATE_REFUSED] = "refused",
		[FATE_NOT_SENT] = "not sent",
		[FATE_UNKNOWN] = "of unknown outcome",
	};
	struct buf out = {0};

	if (batch->complaint) {
		return arena_printf(arena, "Nothing was done: %s", batch->complaint);
	}
	for (enum fate fate = 0; fate < FATE_COUNT; fate++) {
		if (batch->fates[fate]) {
			buf_separate(&out, ", ");
			buf_printf(&out, "%s %s", format_count(batch->fates[fate]).text,
				   phrases[fate]);
		}
		if (batch->fates[fate] && (fate >= FATE_REFUSED || is_left_alone(batch, fate))) {
			buf_printf(&out, " (%s)", first_why(batch, fate));
		}
	}
	buf_add(&out, out.length ? "" : "No job matches");
	return buf_finish(&out, arena);
}

enum fate batch_fate(const struct batch *batch)
{
	for (enum fate fate = FATE_COUNT - 1; fate > FATE_DONE; fate--) {
		bool harmless = (fate == FATE_HAD_ENDED && batch->action.kind == ACTION_CANCEL) ||
				((fate == FATE_HAD_ENDED || fate == FATE_UNSUITED) &&
				 batch->fates[FATE_DONE]);

		if (batch->fates[fate] && (!harmless || is_left_alone(batch, fate))) {
			return fate;
		}
	}
	return batch->complaint ? FATE_NOT_SENT : FATE_DONE;
}

const char *fate_name(enum fate fate)
{
	static const char *const names[FATE_COUNT] = {
		"done", "had-ended", "not-found", "unsuited", "refused", "not-sent", "unknown"};

	return names[fate];
}
