#include "storage/storage.h"

#include "base/text.h"
#include "storage/linux_quota.h"
#include "storage/probe.h"

#include <errno.h>
#include <string.h>

enum { DEADLINE_MS = 8000 };

static bool plan_probe(struct query *query, struct step *step)
{
	struct quota *quota = &query->snapshot->quota;

	quota->bytes = quota->files =
		(struct meter){.used = UNKNOWN, .size = UNKNOWN, .grace_end_s = UNKNOWN};
	step_add_words(step, &query->scratch, PROBE_PROGRAM " " PROBE_ARGUMENT);
	for (size_t i = 0; i < query->place->paths.count; i++) {
		words_add(&step->argv, &query->scratch, query->place->paths.items[i]);
	}
	step->deadline_ms = DEADLINE_MS;
	return true;
}

/* "SIZE USED AVAILABLE". */
static void read_meter(struct meter *meter, const char *text)
{
	meter->size = amount_scan(&text);
	text += *text == ' ';
	meter->used = amount_scan(&text);
	text += *text == ' ';
	meter->hard = limit_of(amount_add(meter->used, amount_scan(&text)), "the filesystem");
}

static bool record_probe(struct query *query, char *text)
{
	struct quota *quota = &query->snapshot->quota;
	const char *key = strsep(&text, "=");
	const char *value = arena_strdup(&query->snapshot->arena, text);

	if (!value) {
		return false;
	}
	if (text_equal(key, "path")) {
		quota->basis = QUOTA_FILESYSTEM;
		quota->path = value;
	} else if (text_equal(key, "mount")) {
		quota->mount = value;
	} else if (text_equal(key, "device")) {
		quota->device = value;
	} else if (text_equal(key, "type")) {
		quota->filesystem_type = value;
	} else if (text_equal(key, "bytes") || text_equal(key, "files")) {
		read_meter(key[0] == 'b' ? &quota->bytes : &quota->files, value);
	}
	return true;
}

static enum outcome finish_probe(struct query *query, const struct step_end *end, struct error *err)
{
	struct step_end named = *end;

	named.program = "the filesystem";
	return step_outcome(&query->scratch, &named, err);
}

static bool plan_quota(struct query *query, struct step *step)
{
	const struct quota *quota = &query->snapshot->quota;
	struct linux_quota *state = query->state;

	state->now_s = query->snapshot->taken_ms / 1000;
	step_add_words(step, &query->scratch, "quota -v -w -p --show-mntpoint --hide-device -f");
	words_add(&step->argv, &query->scratch, quota->mount);
	step->deadline_ms = DEADLINE_MS;
	return quota->mount != NULL;
}

static bool record_quota(struct query *query, char *text)
{
	return linux_quota_read_line(query->state, &query->scratch, text);
}

static bool row_covers(const struct quota_row *row, const struct quota *quota)
{
	const char *rest = text_after(quota->path, row->filesystem);

	return text_equal(row->filesystem, quota->mount) ||
	       text_equal(row->filesystem, quota->device) ||
	       (rest && text_after(row->filesystem, quota->mount) && (!*rest || *rest == '/'));
}

/* quota exits 1 when over a limit, and also where no quota is kept: neither is a failure. */
static bool found_no_quota(const struct step_end *end)
{
	if (end->how == ENDED_UNSTARTED) {
		return end->status == ENOENT;
	}
	return end->how == ENDED_EXITED && end->status <= 1 && !end->bad_records &&
	       !end->cut_short &&
	       (!*end->complaint || strstr(end->complaint, "no quota enabled") ||
		strstr(end->complaint, "Not all specified mountpoints are using quota"));
}

static enum outcome finish_quota(struct query *query, const struct step_end *end, struct error *err)
{
	const struct linux_quota *state = query->state;
	struct quota *quota = &query->snapshot->quota;

	for (size_t i = 0; i < state->count; i++) {
		if (row_covers(&state->rows[i], quota)) {
			quota->basis = QUOTA_USER;
			quota->bytes = state->rows[i].bytes;
			quota->files = state->rows[i].files;
			return OUTCOME_COMPLETE;
		}
	}
	if (found_no_quota(end)) {
		return OUTCOME_COMPLETE;
	}
	if (step_outcome(&query->scratch, end, err) == OUTCOME_COMPLETE) {
		error_format(
			err, "quota: %s",
			text_or(step_complaint(&query->scratch, end), "output not understood"));
	}
	error_format(err, "your quota could not be read (%s)", err->text);
	return OUTCOME_PARTIAL;
}

static const struct stage stages[] = {
	{"filesystem", plan_probe, record_probe, finish_probe},
	{"quota", plan_quota, record_quota, finish_quota},
};

const struct reader storage_reader = {stages, COUNT_OF(stages), sizeof(struct linux_quota), false};
