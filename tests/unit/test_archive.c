/* Spans of accounting in kept slices. The database is made up, and answers as slurmdbd does. */
#include "base/clock.h"
#include "model/job_packing.h"
#include "run/archive.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <unistd.h>

enum { TERM_DAYS = 100, TERM_JOBS = 600, MAX_RECORDS = 700 };

static struct {
	int64_t start_s, end_s; /* the second is UNKNOWN while it runs */
} records[MAX_RECORDS];
static size_t record_count;
static bool hides_others;
static int64_t now_s, queries, days_asked;
static const char *directory;
static struct cache cache = {.directory_fd = -1};

static size_t add_record(int64_t start_s, int64_t end_s)
{
	records[record_count].start_s = start_s;
	records[record_count].end_s = end_s;
	return record_count++;
}

static int64_t days_ago(int64_t days)
{
	return (now_s / DAY_S - days) * DAY_S;
}

/* Some jobs last for weeks, and some end on the very edge of a slice. */
static int set_up(void **state)
{
	uint64_t seed = 1;

	now_s = clock_wall_ms() / 1000;
	record_count = 0;
	hides_others = false;
	for (size_t i = 0; i < TERM_JOBS; i++) {
		int64_t end_s = days_ago(1 + (int64_t)i % (TERM_DAYS - 1)) +
				(i < TERM_DAYS ? 0 : (int64_t)test_random(&seed, DAY_S));

		add_record(end_s - 1 - (int64_t)test_random(&seed, i % 9 ? HOUR_S : 20 * DAY_S),
			   end_s);
	}
	directory = text("%s/cache", test_directory());
	setenv("BERTH_CACHE_DIR", directory, 1);
	cache_close(&cache);
	cache_open(&cache, &test_arena, "cluster");
	return 0;
}

static struct fetch_result ask_database(const struct span *span)
{
	struct snapshot *snapshot = snapshot_new();
	struct job_list *jobs = &snapshot->jobs;

	queries++;
	days_asked += (min64(span->until_s, days_ago(-1)) - span->since_s) / DAY_S;
	snapshot->taken_ms = clock_wall_ms();
	jobs->hides_others = hides_others;
	for (size_t i = 0; i < record_count; i++) {
		struct job job = job_unknown();
		struct job_detail detail = job_detail_unknown();

		job.id = text("%zu", i);
		job.start_s = records[i].start_s;
		detail.end_s = records[i].end_s;
		job.state = known(detail.end_s) ? JOB_COMPLETED : JOB_RUNNING;
		job.detail = &detail;
		if (job.start_s < span->until_s && !(hides_others && i % 2) &&
		    (!known(detail.end_s) || detail.end_s >= span->since_s)) {
			job = job_copy(&job, &snapshot->arena);
			*ARENA_PUSH(&snapshot->arena, jobs->items, jobs->count) =
				arena_copy(&snapshot->arena, &job, sizeof job);
		}
	}
	return (struct fetch_result){.snapshot = snapshot};
}

/* Each record that overlaps the span must be there once, as the database now has it. */
static void assert_whole(const struct job_list *jobs, struct span span)
{
	int seen[MAX_RECORDS] = {0};

	for (size_t i = 0; i < jobs->count; i++) {
		int64_t id = amount_parse(jobs->items[i]->id);

		seen[id]++;
		assert_int_equal(jobs->items[i]->detail->end_s, records[id].end_s);
	}
	for (size_t i = 0; i < record_count; i++) {
		assert_int_equal(seen[i], records[i].start_s < span.until_s &&
						  !(hides_others && i % 2) &&
						  (!known(records[i].end_s) ||
						   records[i].end_s >= span.since_s));
	}
}

/* As a new process would. Returns how many days it asked for. */
static int64_t read_span(struct span span, bool is_fresh)
{
	usleep(2000); /* two readings never begin in one millisecond */
	struct archive *archive = archive_new(&cache, span, is_fresh ? clock_wall_ms() : 0);
	struct fetch_result result = {0};

	queries = days_asked = 0;
	for (const struct span *next = archive_begin(archive); next;) {
		result = ask_database(next);
		next = archive_continue(archive, &result);
	}
	if (!result.snapshot) {
		test_fail("the span was not read");
	}
	assert_whole(&result.snapshot->jobs, span);
	assert_int_equal(result.snapshot->jobs.hides_others, hides_others);
	snapshot_free(result.snapshot);
	archive_free(archive);
	return days_asked;
}

static struct span term(void)
{
	return (struct span){.since_s = days_ago(TERM_DAYS), .until_s = NO_END};
}

/* Midnight may pass during a test, which adds a day to be read. */
static void assert_cheap(int64_t days)
{
	assert_in_range(days, 1, 3);
}

static void each_job_counts_once_and_asking_again_is_cheap(void **state)
{
	add_record(days_ago(50), UNKNOWN);
	assert_true(read_span(term(), false) > TERM_DAYS);
	assert_in_range(queries, 3, 8);
	assert_cheap(read_span(term(), false));
	assert_true(read_span(term(), true) > TERM_DAYS);

	/* A part of it needs no query, and a longer span only its new days. */
	struct span part = {.since_s = days_ago(40) + 77, .until_s = days_ago(9) + 5000};
	struct span longer = {.since_s = days_ago(TERM_DAYS + 10), .until_s = NO_END};

	records[record_count - 1].end_s = now_s;
	read_span(term(), true);
	struct archive *archive = archive_new(&cache, part, 0);
	struct snapshot *kept = archive_load(archive, clock_wall_ms() - 60000);

	assert_non_null(kept);
	assert_whole(&kept->jobs, part);
	snapshot_free(kept);
	archive_free(archive);
	assert_in_range(read_span(longer, false), 11, 13);
}

static void other_peoples_slices_are_not_used(void **state)
{
	struct span bobs = term();

	read_span(term(), false);
	words_add(&bobs.users, &test_arena, "bob");
	assert_true(read_span(bobs, false) > TERM_DAYS);
}

static void an_end_that_is_recorded_late_is_found_at_once(void **state)
{
	size_t job = add_record(days_ago(60), UNKNOWN);

	read_span(term(), false);
	records[job].end_s = days_ago(59);
	read_span(term(), false);
	assert_cheap(read_span(term(), false));
}

/* The names hold when each slice was taken, and of which days. */
static void let_days_pass(int days)
{
	assert_int_equal(test_shell("cd %s && for file in slice-*; do "
				    "mv $file ${file%%-*}-$((${file##*-} - %d * 86400000)); done",
				    directory, days)
				 .status,
			 0);
}

static void a_job_that_is_recorded_late_is_found_when_its_slice_expires(void **state)
{
	read_span(term(), false);
	add_record(days_ago(1), days_ago(1) + 5);
	assert_cheap(read_span(term(), false));
	add_record(days_ago(5), days_ago(5) + 5);
	let_days_pass(1);
	assert_in_range(read_span(term(), false), 6, TERM_DAYS / 2);
	add_record(days_ago(95), days_ago(95) + 5);
	let_days_pass(14);
	read_span(term(), false);
}

static void a_new_coordinator_sees_the_whole_term(void **state)
{
	hides_others = true;
	read_span(term(), false);
	assert_cheap(read_span(term(), false));
	hides_others = false;
	read_span(term(), false);
}

static void a_damaged_slice_is_read_again(void **state)
{
	static const char *const harms[] = {"truncate -s -9", "truncate -s 0", "rm",
					    "LC_ALL=C sed -i s/1/2/"};

	read_span(term(), false);
	for (size_t i = 0; i < COUNT_OF(harms); i++) {
		assert_int_equal(
			test_shell("%s $(ls -S %s/slice-* | head -1)", harms[i], directory).status,
			0);
		assert_in_range(read_span(term(), false), 4, TERM_DAYS / 2);
	}
}

static void a_failure_keeps_what_was_read_and_gives_no_total(void **state)
{
	struct archive *archive = archive_new(&cache, term(), 0);
	struct fetch_result result = ask_database(archive_begin(archive));

	result = ask_database(archive_continue(archive, &result));
	assert_non_null(archive_continue(archive, &result));
	result = (struct fetch_result){.outcome = OUTCOME_UNREACHABLE};
	assert_null(archive_continue(archive, &result));
	assert_null(result.snapshot);
	assert_null(archive_load(archive, 0));
	archive_free(archive);
	assert_in_range(read_span(term(), false), 50, TERM_DAYS - 5);
}

static void the_files_are_private_and_old_ones_go(void **state)
{
	test_shell("cd %s; touch -d '31 days ago' slice-old other; touch slice-new", directory);
	read_span(term(), false);
	const char *files = test_shell("ls %s", directory).out;

	read_span(term(), true);
	assert_string_equal(test_shell("stat -c %%a %s/slice-*-*-* | uniq", directory).out,
			    "600\n");
	assert_lacks(files, "slice-old");
	assert_contains(files, "slice-new");
	assert_contains(files, "other");
	assert_int_equal(strtol(test_shell("ls %s | wc -l", directory).out, NULL, 10), queries + 2);
}

static void a_job_is_unpacked_as_it_was(void **state)
{
	struct job_detail detail = job_detail_unknown();
	struct job job = job_unknown(), *both[] = {&job, &job};
	struct job_list jobs = {.items = both, .count = 2}, read;
	struct buf bytes = {0};

	job.name = job.user = "a\nb";
	job.account = "";
	job.state = JOB_FAILED;
	job.priority = -3;
	job.mem_bytes = INT64_MAX;
	job.wall_s = limit_of(60, NULL);
	detail.peak_is_estimate = true;
	job.detail = &detail;
	job_packing_write(&jobs, &bytes);
	assert_true(job_packing_read(bytes.data, bytes.length, &read, &test_arena));
	const struct job *last = read.items[1];

	assert_string_equal(last->user, "a\nb");
	assert_string_equal(last->account, "");
	assert_null(last->qos);
	assert_int_equal(last->state, JOB_FAILED);
	assert_int_equal(last->priority, -3);
	assert_int_equal(last->mem_bytes, INT64_MAX);
	assert_int_equal(last->cpus, UNKNOWN);
	assert_true(last->wall_s.kind == LIMIT_SET && last->wall_s.value == 60);
	assert_true(last->detail->peak_is_estimate);
	for (size_t length = 0; length < bytes.length; length++) {
		assert_false(job_packing_read(bytes.data, length, &read, &test_arena));
	}
	buf_fini(&bytes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(each_job_counts_once_and_asking_again_is_cheap, set_up),
		cmocka_unit_test_setup(other_peoples_slices_are_not_used, set_up),
		cmocka_unit_test_setup(an_end_that_is_recorded_late_is_found_at_once, set_up),
		cmocka_unit_test_setup(a_job_that_is_recorded_late_is_found_when_its_slice_expires,
				       set_up),
		cmocka_unit_test_setup(a_new_coordinator_sees_the_whole_term, set_up),
		cmocka_unit_test_setup(a_damaged_slice_is_read_again, set_up),
		cmocka_unit_test_setup(a_failure_keeps_what_was_read_and_gives_no_total, set_up),
		cmocka_unit_test_setup(the_files_are_private_and_old_ones_go, set_up),
		cmocka_unit_test(a_job_is_unpacked_as_it_was),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
