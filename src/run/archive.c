#include "run/archive.h"

#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "run/slice_files.h"

#include <stdlib.h>

enum {
	OPEN_DAYS = 2, /* today and yesterday are one slice, with no end */
	FIRST_WIDTH_DAYS = 8,
	USUAL_MAX_WIDTH_DAYS = 32,
	JOBS_IN_SLICE = 10000, /* which sacct gives in a few seconds */
	MAX_JOBS = 1000000,
	SLOW_FAILURE_MS = 60000,
	AGE_TO_LIFE = 8,
	MAX_LIFE_DAYS = 14,
};

struct slice {
	struct slice_name name;
	struct snapshot *snapshot; /* NULL until it is needed */
	bool is_used;		   /* it is the newest for a day of the span */
	bool is_settled;	   /* it need not be read again yet */
	struct slice *next;
};

struct archive {
	struct arena arena;
	struct cache cache;
	struct span span, asked;
	uint64_t scope;
	int64_t fresh_ms, begun_ms, asked_ms;
	int64_t max_width_days; /* lowered when a slice is too much for one query */
	struct slice *slices;
	int64_t first_day, last_day;
	struct slice **by_day;	/* the newest for each day from the first, or NULL */
	struct snapshot **lent; /* what the last whole snapshot points into; ended by NULL */
	archive_listener *listener;
	struct archive_progress progress;
};

/* The same for the same names, in any order. */
static uint64_t hash_names(struct words names)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < names.count; i++) {
		hash += map_hash(names.items[i]);
	}
	return hash;
}

struct archive *archive_new(const struct cache *cache, struct span span, int64_t fresh_ms)
{
	struct archive *archive = xcalloc(1, sizeof *archive);

	archive->cache = (struct cache){.directory_fd = -1};
	if (cache->directory_fd >= 0) { /* the runtime directory goes at each logout */
		cache_share_across_logins(&archive->cache, &archive->arena);
	}
	archive->span = span;
	archive->scope = cache->identity + hash_names(span.users) * 3 +
			 hash_names(span.accounts) * 5 + (span.either ? 1 : 0) +
			 (span.only_ended ? 2 : 0);
	archive->fresh_ms = fresh_ms;
	archive->max_width_days = INT32_MAX;
	return archive;
}

static void release(struct snapshot **lent)
{
	for (size_t i = 0; lent && lent[i]; i++) {
		snapshot_free(lent[i]);
	}
	free((void *)lent);
}

static void drop_slice(struct slice **link)
{
	struct slice *slice = *link;

	*link = slice->next;
	snapshot_free(slice->snapshot);
	free(slice);
}

void archive_free(struct archive *archive)
{
	if (!archive) {
		return;
	}
	while (archive->slices) {
		drop_slice(&archive->slices);
	}
	release(archive->lent);
	free((void *)archive->by_day);
	cache_close(&archive->cache);
	arena_fini(&archive->arena);
	free(archive);
}

void archive_listen(struct archive *archive, archive_listener *listener)
{
	archive->listener = listener;
}

struct archive_progress archive_progress(const struct archive *archive)
{
	return archive->progress;
}

struct label archive_describe(struct archive_progress progress)
{
	return label_printf("Reading the accounting: %s of the days, %s",
			    format_percent(progress.fraction).text,
			    format_counted(progress.jobs, "job").text);
}

static int64_t today(void)
{
	return clock_wall_ms() / 1000 / DAY_S;
}

/* The list is kept with the newest first. */
static struct slice *enter_slice(struct archive *archive, struct slice_name name)
{
	struct slice **link = &archive->slices;

	for (; *link && (*link)->name.taken_ms >= name.taken_ms; link = &(*link)->next) {
		const struct slice_name *old = &(*link)->name;

		if (old->taken_ms == name.taken_ms && old->first_day == name.first_day &&
		    old->end_day == name.end_day) {
			return *link;
		}
	}
	struct slice *slice = xcalloc(1, sizeof *slice);

	*slice = (struct slice){.name = name, .next = *link};
	*link = slice;
	return slice;
}

/* Gives each day its newest slice, and removes the slices that newer ones have replaced. */
static void assign_days(struct archive *archive)
{
	int64_t now_day = today(), earliest_day = now_day;

	archive->last_day = min64((archive->span.until_s - 1) / DAY_S, now_day);
	archive->first_day = min64(max64(archive->span.since_s, 0) / DAY_S, archive->last_day);
	for (const struct slice *slice = archive->slices; slice; slice = slice->next) {
		earliest_day = min64(earliest_day, slice->name.first_day);
	}
	bool *is_covered = xcalloc((size_t)(now_day - earliest_day + 1), sizeof *is_covered);

	free((void *)archive->by_day);
	archive->by_day = xcalloc((size_t)(archive->last_day - archive->first_day + 1),
				  sizeof(struct slice *));
	for (struct slice **link = &archive->slices; *link;) {
		struct slice *slice = *link;
		bool is_newest = false;

		slice->is_used = false;
		for (int64_t day = slice->name.first_day;
		     day < slice->name.end_day && day <= now_day; day++) {
			if (is_covered[day - earliest_day]) {
				continue;
			}
			is_newest = is_covered[day - earliest_day] = true;
			if (day >= archive->first_day && day <= archive->last_day) {
				archive->by_day[day - archive->first_day] = slice;
				slice->is_used = true;
			}
		}
		if (is_newest) {
			link = &slice->next;
		} else {
			slice_files_remove(&archive->cache, slice->name);
			drop_slice(link);
		}
	}
	free(is_covered);
}

/* False if a file was damaged or gone, which leaves its days to another slice. */
static bool load_used(struct archive *archive)
{
	for (struct slice **link = &archive->slices; *link; link = &(*link)->next) {
		struct slice *slice = *link;

		if (slice->is_used && !slice->snapshot) {
			slice->snapshot = slice_files_load(&archive->cache, slice->name);
		}
		if (slice->is_used && !slice->snapshot) {
			slice_files_remove(&archive->cache, slice->name);
			drop_slice(link);
			return false;
		}
	}
	return true;
}

/* A day after the span is taken as its last. */
static struct slice *slice_of_day(const struct archive *archive, int64_t day)
{
	return day < archive->first_day
		       ? NULL
		       : archive->by_day[min64(day, archive->last_day) - archive->first_day];
}

static bool has_run(const struct job_list *jobs, const struct job *run)
{
	for (size_t i = 0; i < jobs->count; i++) {
		if (jobs->items[i]->start_s == run->start_s &&
		    text_equal(jobs->items[i]->id, run->id)) {
			return true;
		}
	}
	return false;
}

/* Whether each job that SLICE shows as running is accounted for by the slice that follows. */
static bool hands_on_running_jobs(const struct archive *archive, const struct slice *slice)
{
	const struct slice *next = slice_of_day(archive, slice->name.end_day);
	const struct job_list *jobs = &slice->snapshot->jobs;

	for (size_t i = 0; i < jobs->count; i++) {
		if (job_is_active(jobs->items[i]) &&
		    (next == slice || (next && !has_run(&next->snapshot->jobs, jobs->items[i])))) {
			return false;
		}
	}
	return true;
}

static void find_settled(struct archive *archive)
{
	int64_t now_ms = clock_wall_ms(), sees_others_ms = 0;

	/* What was read before the user was allowed to see the others' jobs lacks them. */
	for (const struct slice *slice = archive->slices; slice; slice = slice->next) {
		if (slice->is_used && !slice->snapshot->jobs.hides_others) {
			sees_others_ms = slice->name.taken_ms;
		}
	}
	for (struct slice *slice = archive->slices; slice; slice = slice->next) {
		struct slice_name name = slice->name;
		int64_t age_ms = name.taken_ms - amount_multiply(name.end_day, DAY_S * 1000);

		slice->is_settled = slice->is_used && !slice->snapshot->caveat &&
				    name.taken_ms >= max64(archive->fresh_ms, sees_others_ms) &&
				    now_ms - name.taken_ms < min64(age_ms / AGE_TO_LIFE,
								   MAX_LIFE_DAYS * DAY_S * 1000) &&
				    hands_on_running_jobs(archive, slice);
	}
}

/* Takes in what the user's other instances have read, too. */
static void survey(struct archive *archive)
{
	SCOPED(arena_fini) struct arena arena = {0};
	size_t count;
	const struct slice_name *names =
		slice_files_list(&archive->cache, archive->scope, &count, &arena);

	for (size_t i = 0; i < count; i++) {
		enter_slice(archive, names[i]);
	}
	do {
		assign_days(archive);
	} while (!load_used(archive));
	find_settled(archive);
}

static bool belongs_to(const struct archive *archive, const struct slice *slice,
		       const struct job *job)
{
	int64_t end_s = job_detail_of(job)->end_s;

	if (!known(end_s) || job_is_active(job)) {
		end_s = NO_END;
	}
	return end_s >= archive->span.since_s && slice_of_day(archive, end_s / DAY_S) == slice &&
	       (known(job->start_s) ? job->start_s : end_s) < archive->span.until_s;
}

/* Every day must have a slice. */
static struct snapshot *join(struct archive *archive, int64_t taken_ms)
{
	struct snapshot *whole = snapshot_new(), **old = archive->lent;
	struct job_list *jobs = &whole->jobs;
	size_t slice_count = 0, job_count = 0;

	for (const struct slice *slice = archive->slices; slice; slice = slice->next) {
		slice_count += slice->is_used;
		job_count += slice->is_used ? slice->snapshot->jobs.count : 0;
	}
	archive->lent = xcalloc(slice_count + 1, sizeof(struct snapshot *));
	whole->taken_ms = taken_ms;
	*jobs = (struct job_list){
		.items = arena_alloc(&whole->arena, job_count * sizeof(struct job *)),
		.since_s = archive->span.since_s,
		.hides_others = true};
	for (const struct slice *slice = archive->slices; slice; slice = slice->next) {
		if (!slice->is_used) {
			continue;
		}
		const struct job_list *part = &slice->snapshot->jobs;

		archive->lent[--slice_count] = snapshot_hold(slice->snapshot);
		jobs->hides_others = jobs->hides_others && part->hides_others;
		whole->caveat = text_or(whole->caveat, slice->snapshot->caveat);
		whole->bad_records += slice->snapshot->bad_records;
		for (size_t i = 0; i < part->count; i++) {
			if (belongs_to(archive, slice, part->items[i])) {
				jobs->items[jobs->count++] = part->items[i];
			}
		}
	}
	release(old);
	return whole;
}

/* 0 if a day has no slice. */
static int64_t whole_taken_ms(const struct archive *archive)
{
	int64_t taken_ms = clock_wall_ms();

	for (int64_t day = archive->first_day; day <= archive->last_day; day++) {
		const struct slice *slice = slice_of_day(archive, day);

		if (!slice || !slice->is_settled) {
			taken_ms = min64(taken_ms, slice ? slice->name.taken_ms : 0);
		}
	}
	return taken_ms;
}

struct snapshot *archive_load(struct archive *archive, int64_t since_ms)
{
	survey(archive);
	int64_t taken_ms = whole_taken_ms(archive);

	return taken_ms > max64(since_ms, 0) ? join(archive, taken_ms) : NULL;
}

static bool is_done(const struct archive *archive, int64_t day)
{
	const struct slice *slice = slice_of_day(archive, day);

	return slice && (slice->is_settled || slice->name.taken_ms >= archive->begun_ms);
}

/* Going back from DAY, by how busy the days after it were. Distant days are mostly empty. */
static int64_t width_days(const struct archive *archive, int64_t day)
{
	if (day == archive->last_day) {
		return FIRST_WIDTH_DAYS;
	}
	const struct slice *later = slice_of_day(archive, day + 1);
	int64_t days = min64(later->name.end_day, today() + 1) - later->name.first_day;
	int64_t by_jobs = days * JOBS_IN_SLICE / max64((int64_t)later->snapshot->jobs.count, 1);

	return min64(min64(max64(by_jobs, 1), days * FIRST_WIDTH_DAYS),
		     max64(USUAL_MAX_WIDTH_DAYS, (today() - day) / 3));
}

static const struct span *ask_back_from(struct archive *archive, int64_t day)
{
	int64_t open_day = today() + 1 - OPEN_DAYS, first_day = day;
	int64_t width = min64(width_days(archive, day), archive->max_width_days);
	int64_t limit_day = max64(day + 1 - width, archive->first_day);

	while (first_day > limit_day && !is_done(archive, first_day - 1)) {
		first_day--;
	}
	archive->asked_ms = clock_steady_ms();
	archive->asked = archive->span;
	archive->asked.since_s = (day >= open_day ? open_day : first_day) * DAY_S;
	archive->asked.until_s = day >= open_day ? NO_END : (day + 1) * DAY_S;
	return &archive->asked;
}

/* The latest day that is still to be read, or UNKNOWN. */
static int64_t take_stock(struct archive *archive)
{
	int64_t wanted_day = UNKNOWN, done_days = 0;

	survey(archive);
	for (int64_t day = archive->first_day; day <= archive->last_day; day++) {
		if (is_done(archive, day)) {
			done_days++;
		} else {
			wanted_day = day;
		}
	}
	archive->progress = (struct archive_progress){
		amount_fraction(done_days, archive->last_day - archive->first_day + 1), 0};
	for (const struct slice *slice = archive->slices; slice; slice = slice->next) {
		archive->progress.jobs += slice->is_used ? (int64_t)slice->snapshot->jobs.count : 0;
	}
	return wanted_day;
}

const struct span *archive_begin(struct archive *archive)
{
	archive->begun_ms = clock_wall_ms();
	int64_t day = take_stock(archive);

	return ask_back_from(archive, known(day) ? day : archive->last_day);
}

/* Quiet days can hide a busy term behind them. A query that is refused fails soon. */
static const struct span *try_narrower(struct archive *archive)
{
	const struct span *asked = &archive->asked;

	if (asked->until_s == NO_END ||
	    asked->until_s - asked->since_s < FIRST_WIDTH_DAYS * DAY_S ||
	    clock_steady_ms() - archive->asked_ms < SLOW_FAILURE_MS) {
		return NULL;
	}
	archive->max_width_days = (asked->until_s - asked->since_s) / DAY_S / FIRST_WIDTH_DAYS;
	return ask_back_from(archive, asked->until_s / DAY_S - 1);
}

const struct span *archive_continue(struct archive *archive, struct fetch_result *result)
{
	struct snapshot *part = result->snapshot;
	int64_t until_s = archive->asked.until_s;

	if (!part) {
		return try_narrower(archive);
	}
	/* If the clock was set back meanwhile, the slice must still count as done. */
	struct slice_name name = {archive->scope, archive->asked.since_s / DAY_S,
				  until_s == NO_END ? NO_END : until_s / DAY_S,
				  max64(part->taken_ms, archive->begun_ms)};
	struct slice *slice = enter_slice(archive, name);

	snapshot_free(slice->snapshot);
	slice->snapshot = part;
	if (!part->caveat) {
		slice_files_save(&archive->cache, name, &part->jobs);
	}
	int64_t day = take_stock(archive);

	if (archive->progress.jobs > MAX_JOBS) {
		*result = (struct fetch_result){.outcome = OUTCOME_FAILED};
		error_format(&result->error,
			     "that period has more than %s jobs; choose a shorter one",
			     format_count(MAX_JOBS).text);
		return NULL;
	}
	if (!known(day)) {
		result->snapshot = join(archive, whole_taken_ms(archive));
		return NULL;
	}
	if (archive->listener) {
		archive->listener(archive->progress);
	}
	return ask_back_from(archive, day);
}
