/* Which jobs an id means, and which ids an action is sent with. The jobs are made up. */
#include "jobs/targets.h"
#include "jobs/why.h"
#include "model/array_indexes.h"
#include "tests/support/test.h"

#include <string.h>

static struct job *add(struct job_list *list, const char *id, const char *group,
		       enum job_state state)
{
	struct job *job = arena_alloc(&test_arena, sizeof *job);
	const char *indexes = lookup_indexes_of_id(id, &test_arena);

	*job = (struct job){.id = id,
			    .group = group,
			    .name = "fit",
			    .state = state,
			    .tasks = indexes ? indexes_count(indexes) : 1,
			    .elapsed_s = 600};
	*ARENA_PUSH(&test_arena, list->items, list->count) = job;
	return job;
}

static struct targets choose(const struct job_list *list, const struct action *action,
			     const char *ids)
{
	return targets_choose(&(struct target_query){.action = action,
						     .ids = words_split(&test_arena, ids, " "),
						     .filter = &(struct filter){0},
						     .list = list},
			      &test_arena);
}

static const char *sent(struct targets targets)
{
	struct words ids = {0};

	for (size_t i = 0; i < targets.count; i++) {
		if (target_is_due(&targets.items[i])) {
			words_add(&ids, &test_arena,
				  text("%s=%d", targets.items[i].id, (int)targets.items[i].tasks));
		}
	}
	return words_join(&test_arena, ids, " ");
}

static void pbs_and_htcondor_keep_their_own_spelling(void **state)
{
	const struct action cancel = {.kind = ACTION_CANCEL}, hold = {.kind = ACTION_HOLD};
	struct job_list list = {0};

	add(&list, "80[1].head", "80[].head", JOB_RUNNING);
	add(&list, "80[2-9].head", "80[].head", JOB_PENDING);
	add(&list, "800.head", NULL, JOB_PENDING);
	add(&list, "101.0", "101", JOB_RUNNING);
	add(&list, "101.1", "101", JOB_PENDING);
	add(&list, "101.10", "101", JOB_PENDING);
	assert_string_equal(sent(choose(&list, &cancel, "80[1-4]")), "80[1].head=1 80[2-4].head=3");
	assert_string_equal(sent(choose(&list, &cancel, "80[5].head")), "80[5].head=1");
	assert_string_equal(sent(choose(&list, &cancel, "80[]")), "80[].head=9");
	assert_string_equal(sent(choose(&list, &cancel, "80 101.1")), "80[].head=9 101.1=1");
	assert_string_equal(sent(choose(&list, &hold, "101")), "101.1=1 101.10=1");
}

static bool asks(struct limit wall_s, enum job_state job_state, struct request change)
{
	const struct action action = {.kind = ACTION_CHANGE, .change = &change};
	struct job_list list = {0};

	add(&list, "7", NULL, job_state)->wall_s = wall_s;
	return target_may_lose_work(choose(&list, &action, "7").items, &action);
}

static void only_a_change_that_can_lose_work_is_asked_about(void **state)
{
	const struct limit hour = {.kind = LIMIT_SET, .value = 3600};

	assert_true(asks(hour, JOB_RUNNING, (struct request){.wall_s = 1800}));
	assert_true(asks(hour, JOB_SUSPENDED, (struct request){.wall_s = 1800}));
	assert_true(asks(NO_LIMIT, JOB_RUNNING, (struct request){.wall_s = 7200}));
	assert_true(asks((struct limit){0}, JOB_RUNNING, (struct request){.wall_s = 7200}));
	assert_true(asks(hour, JOB_RUNNING, (struct request){.queue = "short"}));
	assert_false(asks(hour, JOB_RUNNING, (struct request){.wall_s = 7200}));
	assert_false(asks(hour, JOB_PENDING, (struct request){.wall_s = 60}));
}

enum { INDEXES = 64 };

static const char *random_ranges(uint64_t *seed, uint64_t *bits)
{
	struct buf out = {0};

	for (int64_t first = (int64_t)test_random(seed, 20); first < INDEXES;) {
		struct index_range range = {
			first, min64(first + (int64_t)test_random(seed, 20), INDEXES - 1),
			1 + (int64_t)test_random(seed, 4)};

		indexes_add(&out, range);
		for (int64_t index = range.first; index <= range.last; index += range.step) {
			*bits |= UINT64_C(1) << index;
		}
		first = range.last + 1 + (int64_t)test_random(seed, 30);
	}
	return buf_finish(&out, &test_arena);
}

static void any_ranges_hit_just_the_tasks_that_they_share_with_the_array(void **state)
{
	uint64_t seed = 1;

	for (int round = 0; round < 500; round++) {
		uint64_t queued = 0, named = 0, hit = 0;
		struct job_list list = {0};
		int64_t tasks = 0;

		add(&list, text("5_[%s%%3]", random_ranges(&seed, &queued)), "5", JOB_PENDING);

		const char *first = random_ranges(&seed, &named),
			   *second = random_ranges(&seed, &named);
		struct targets targets = choose(&list, &(struct action){.kind = ACTION_HOLD},
						text("5_[%s] 5_[%s]", first, second));

		for (size_t i = 0; i < targets.count; i++) {
			const struct target *target = &targets.items[i];
			const char *indexes =
				target->about ? lookup_indexes_of_id(target->id, &test_arena) : "";

			for (struct index_range range; indexes_next(&indexes, &range);) {
				for (int64_t index = range.first; index <= range.last;
				     index += range.step) {
					hit |= UINT64_C(1) << index;
				}
			}
			tasks += target->about ? target->tasks : 0;
		}
		assert_int_equal(hit, queued & named);
		assert_int_equal(tasks, __builtin_popcountll(queued & named));
	}
}

static void add_run(struct job_list *list, const char *id, const char *number, int64_t submit_s,
		    enum job_state job_state)
{
	struct job *job = add(list, id, strchr(id, '_') ? "4" : NULL, job_state);
	struct job_detail detail = job_detail_unknown();

	detail.number = number;
	detail.end_s = submit_s + 50;
	job->submit_s = job->start_s = submit_s;
	job->detail = arena_copy(&test_arena, &detail, sizeof detail);
}

static const char *outcomes(const struct job_list *history)
{
	struct job_set jobs = lookup_mine(&(struct facts){.history = history}, "4", &test_arena);
	struct words said = {0};

	for (size_t i = 0; i < jobs.count; i++) {
		words_add(&said, &test_arena,
			  text("%s %s", jobs.items[i]->id, job_state_name(jobs.items[i]->state)));
	}
	return words_join(&test_arena, said, ", ");
}

static struct job_list failed_array(void)
{
	struct job_list history = {0};

	add_run(&history, "4_1", "5", 1000, JOB_FAILED);
	add_run(&history, "4_2", "6", 1000, JOB_FAILED);
	add_run(&history, "4_3", "4", 1000, JOB_FAILED);
	return history;
}

static void a_reused_id_means_its_latest_job(void **state)
{
	struct job_list history = failed_array();

	add_run(&history, "4_1", "5", 1100, JOB_COMPLETED);
	add_run(&history, "4_2", "4", 1100, JOB_COMPLETED);
	assert_string_equal(outcomes(&history), "4_1 completed, 4_2 completed");
	history = failed_array();
	add_run(&history, "4", "4", 1100, JOB_COMPLETED);
	assert_string_equal(outcomes(&history), "4 completed");
	history = failed_array();
	add_run(&history, "4_3", "4", 1000 + 3 * DAY_S, JOB_COMPLETED);
	assert_string_equal(outcomes(&history), "4_3 completed");
}

static void a_requeued_task_stays_with_its_array(void **state)
{
	struct job_list history = failed_array();

	add_run(&history, "4_2", "6", 1100, JOB_COMPLETED);
	assert_string_equal(outcomes(&history), "4_1 failed, 4_2 completed, 4_3 failed");
}

/* The dashboard's list of fixes stays open while the limits are read again. */
static void a_copied_fix_outlasts_its_snapshot(void **state)
{
	SCOPED(arena_fini) struct arena arena = {0};
	char resource[] = RESOURCE_GPU, summary[] = "Ask for less";
	struct price price = {.currency.resource = resource, .min_msu = 2000, .max_msu = 2000};
	struct job_fix fix = {.summary = summary,
			      .in_place = true,
			      .cost = {.known = true, .prices = {{price}, 1}}};
	struct job_fix copy = job_fix_copy(&fix, &arena);

	resource[0] = summary[0] = '?';
	assert_string_equal(job_fix_describe(&copy, &arena), "Ask for less (2 GPU-hours)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(pbs_and_htcondor_keep_their_own_spelling),
		cmocka_unit_test(only_a_change_that_can_lose_work_is_asked_about),
		cmocka_unit_test(any_ranges_hit_just_the_tasks_that_they_share_with_the_array),
		cmocka_unit_test(a_reused_id_means_its_latest_job),
		cmocka_unit_test(a_requeued_task_stays_with_its_array),
		cmocka_unit_test(a_copied_fix_outlasts_its_snapshot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
