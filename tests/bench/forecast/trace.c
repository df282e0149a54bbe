#include "tests/bench/forecast/trace.h"

#include "base/amount.h"
#include "base/map.h"
#include "base/sort.h"
#include "base/text.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER, SUBMIT, WAIT, RUN, CPUS, ASKED_TIME = 8, USER = 11, FIELD_TOTAL };

/* Some logs count from 0, which berth would take for no time at all. */
#define EPOCH_S (10000 * DAY_S)

static bool read_fields(const char *line, int64_t fields[FIELD_TOTAL])
{
	for (size_t i = 0; i < FIELD_TOTAL; i++) {
		char *end;
		double value = strtod(line, &end);

		if (end == line || !(value > -1e12 && value < 1e12)) {
			return false;
		}
		fields[i] = (int64_t)value;
		line = end;
	}
	return true;
}

static void add_job(struct trace *trace, const int64_t fields[FIELD_TOTAL], struct map *users,
		    struct arena *arena)
{
	int64_t submit_s = EPOCH_S + fields[SUBMIT], start_s = submit_s + fields[WAIT];
	char user[32];

	if (fields[SUBMIT] < 0 || fields[WAIT] < 0 || fields[RUN] < 0 || fields[CPUS] <= 0 ||
	    fields[ASKED_TIME] <= 0) {
		trace->skipped++;
		return;
	}
	snprintf(user, sizeof user, "u%lld", (long long)fields[USER]);

	const char *id = arena_printf(arena, "%zu", trace->count + 1);

	*ARENA_PUSH(arena, trace->jobs, trace->count) =
		(struct logged_job){id,
				    map_enter(users, arena, user)->key,
				    submit_s,
				    start_s,
				    start_s + fields[RUN],
				    fields[CPUS],
				    fields[ASKED_TIME]};
}

static void put_in_order(struct trace *trace, struct arena *arena)
{
	struct keyed *order = arena_alloc(arena, trace->count * sizeof *order);
	struct logged_job *jobs = arena_alloc(arena, trace->count * sizeof *jobs);

	for (size_t i = 0; i < trace->count; i++) {
		order[i] = (struct keyed){trace->jobs[i].submit_s, &trace->jobs[i]};
	}
	sort_by_key(order, trace->count);
	for (size_t i = 0; i < trace->count; i++) {
		jobs[i] = *(const struct logged_job *)order[i].item;
	}
	trace->jobs = jobs;
}

bool trace_read(struct trace *trace, const char *path, struct arena *arena, struct error *err)
{
	FILE *file = fopen(path, "re");
	struct map users = {0};
	char *line = NULL;
	size_t room = 0, number = 0;
	bool ok = true;

	if (!file) {
		return error_set(err, "cannot read %s: %s", path, strerror(errno));
	}
	while (ok && getline(&line, &room, file) > 0) {
		char *text = text_trim(line), *cpus = strstr(text, "MaxProcs:");
		int64_t fields[FIELD_TOTAL];

		number++;
		if (*text == ';' || !*text) {
			trace->cpus = cpus ? strtoll(strchr(cpus, ':') + 1, NULL, 10) : trace->cpus;
		} else if (read_fields(text, fields)) {
			add_job(trace, fields, &users, arena);
		} else {
			ok = error_set(err, "%s:%zu: a job needs %d numbers", path, number,
				       FIELD_TOTAL);
		}
	}
	free(line);
	fclose(file);
	if (ok && (!trace->count || trace->cpus <= 0)) {
		return error_set(err, "%s has no %s", path,
				 trace->count ? "line '; MaxProcs: N'" : "usable job");
	}
	if (ok) {
		put_in_order(trace, arena);
	}
	return ok;
}

struct instant instant_start(const struct trace *trace, struct arena *arena)
{
	return (struct instant){.trace = trace,
				.queued = arena_alloc(arena, trace->count * sizeof(void *))};
}

void instant_advance(struct instant *instant, size_t next)
{
	size_t kept = 0;

	while (instant->next < next) {
		instant->queued[instant->queued_count++] = &instant->trace->jobs[instant->next++];
	}
	instant->now_s = instant->trace->jobs[next].submit_s;
	instant->free_cpus = instant->trace->cpus;
	for (size_t i = 0; i < instant->queued_count; i++) {
		const struct logged_job *job = instant->queued[i];

		if (job->end_s > instant->now_s) {
			instant->queued[kept++] = job;
			instant->free_cpus -= job->start_s <= instant->now_s ? job->cpus : 0;
		}
	}
	instant->queued_count = kept;
}
