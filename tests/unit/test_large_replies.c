/* A dashboard reads a large source again without holding it twice, and loses nothing by that. */
#include "run/child.h"
#include "run/signals.h"
#include "session/poller.h"
#include "tests/support/test.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

static struct poller poller;
static struct origin origin;
static const char *scripts[2];
static bool held_both, lacked_any;

static bool plan(struct query *query, struct command_spec *command, const char *script)
{
	command_add_words(command, &query->scratch, "sh -c");
	/* A file's time may lag the clock by a tick, and must be later than the query's. */
	words_printf(&command->argv, &query->scratch, "sleep 0.05; %s", script ? script : "");
	command->deadline_ms = INT32_MAX;
	return script != NULL;
}

static bool plan_first(struct query *query, struct command_spec *command)
{
	return plan(query, command, scripts[0]);
}

static bool plan_second(struct query *query, struct command_spec *command)
{
	return plan(query, command, scripts[1]);
}

/* Each line is its own number, so that a lost or repeated piece shows. */
static bool record(struct query *query, char *line)
{
	struct job_list *jobs = &query->snapshot->jobs;

	held_both = held_both || poller.snapshot;
	if (amount_parse(line) != (int64_t)jobs->count + 1) {
		return false;
	}
	*ARENA_PUSH(&query->snapshot->arena, jobs->items, jobs->count) = NULL;
	return true;
}

static enum outcome finish(struct query *query, const struct command_end *end, struct error *err)
{
	return command_outcome(&query->scratch, end, err);
}

/* How many records the poller has once FIRST, and then SECOND unless it is NULL, have run. */
static size_t read_with(const char *first, const char *second)
{
	int64_t wait_ms = 0;

	scripts[0] = first;
	scripts[1] = second;
	held_both = lacked_any = false;
	poller_read_fresh(&poller, &origin);
	poller_update(&poller, &origin, 0, &wait_ms);
	while (poller.fetch) {
		children_wait(-1, INT32_MAX);
		poller_collect(&poller, &origin);
		lacked_any = lacked_any || !poller.snapshot;
	}
	return poller.snapshot && !poller.snapshot->bad_records ? poller.snapshot->jobs.count : 0;
}

static int set_up(void **state)
{
	static const struct stage stages[] = {{"first", plan_first, record, finish},
					      {"second", plan_second, record, finish}};
	static const struct reader reader = {stages, COUNT_OF(stages), 0, false};

	setenv("BERTH_CACHE_DIR", text("%s/cache", test_directory()), 1);
	origin = (struct origin){.show_old = true};
	cache_open(&origin.cache, &test_arena, "test");
	poller_init(&poller, "numbers", SOURCE_ALL_JOBS, (struct fetch_params){.reader = &reader});
	signals_catch();
	assert_int_equal(read_with("seq 200000", NULL), 200000);
	return 0;
}

static int tear_down(void **state)
{
	signals_release();
	poller_fini(&poller, &origin);
	cache_close(&origin.cache);
	return 0;
}

static void the_old_snapshot_goes_before_the_new_is_made(void **state)
{
	assert_int_equal(read_with("seq 200001", NULL), 200001);
	assert_false(held_both || lacked_any || poller.failed);
}

static void a_failed_read_leaves_the_last_good_one(void **state)
{
	assert_int_equal(read_with("seq 100; exit 1", NULL), 200000);
	assert_true(poller.failed && !lacked_any);
	assert_int_equal(read_with("echo nonsense", NULL), 200000);
	assert_true(poller.failed && !lacked_any);
}

static void there_is_a_snapshot_between_two_commands(void **state)
{
	assert_int_equal(read_with("seq 200000", "true"), 200000); /* the cached one has both */
	assert_int_equal(read_with("seq 200001", "echo 200002"), 200002);
	assert_false(lacked_any || poller.failed);
}

static void without_its_copy_in_the_cache_the_old_one_is_kept(void **state)
{
	assert_int_equal(test_shell("rm %s/*.numbers", origin.cache.path).status, 0);
	assert_int_equal(read_with("echo nonsense", NULL), 200000);
	assert_true(poller.failed);
}

static void a_cache_that_fills_up_loses_no_record(void **state)
{
	struct rlimit usual;

	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &usual);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){700000, usual.rlim_max});
	size_t count = read_with("seq 200001", NULL);

	setrlimit(RLIMIT_FSIZE, &usual);
	assert_int_equal(count, 200001);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(the_old_snapshot_goes_before_the_new_is_made),
		TEST(a_failed_read_leaves_the_last_good_one),
		TEST(there_is_a_snapshot_between_two_commands),
		TEST(without_its_copy_in_the_cache_the_old_one_is_kept),
		TEST(a_cache_that_fills_up_loses_no_record),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
