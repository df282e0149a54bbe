/* The forecaster on small made-up queues, and the readers of what it draws on. */
#include "adapter/slurm/slurm.h"
#include "base/text.h"
#include "forecast/fair_share.h"
#include "forecast/start_words.h"
#include "model/waits.h"
#include "session/memo.h"
#include "tests/support/reply.h"

#include <inttypes.h>

#define NOW_S INT64_C(1800000000)

/* One node of 8 CPUs. */
struct scene {
	struct facts facts;
	struct settings settings;
	struct job_list queue, waits;
	struct queue_list queues;
	struct node *node;
};

static struct scene *scene_new(void)
{
	static const struct user alice = {.name = "alice"};
	struct scene *scene = arena_alloc(&test_arena, sizeof *scene);
	struct inventory *inventory = arena_alloc(&test_arena, sizeof *inventory);
	struct node_kind *kind = arena_alloc(&test_arena, sizeof *kind);

	*kind = (struct node_kind){.cpus = 8, .mem_bytes = 8 * GIB, .node_count = 1};
	scene->node = arena_alloc(&test_arena, sizeof *scene->node);
	*scene->node = (struct node){.name = "n1", .kind = kind, .state = NODE_MIXED};
	*ARENA_PUSH(&test_arena, inventory->nodes, inventory->node_count) = scene->node;
	*ARENA_PUSH(&test_arena, inventory->kinds, inventory->kind_count) = kind;
	scene->facts = (struct facts){.user = &alice,
				      .now_s = NOW_S,
				      .settings = &scene->settings,
				      .all_jobs = &scene->queue,
				      .waits = &scene->waits,
				      .queues = &scene->queues,
				      .inventory = inventory};
	return scene;
}

static struct job *add_job(struct job_list *list, const char *user, int64_t cpus, int64_t wall_s)
{
	static int last_id;
	struct job *job = arena_alloc(&test_arena, sizeof *job);

	*job = job_unknown();
	job->id = text("%d", ++last_id);
	job->user = user;
	job->state = JOB_PENDING;
	job->tasks = 1;
	job->cpus = cpus;
	job->gpus = 0;
	job->wall_s = wall_s ? limit_of(wall_s, NULL) : NO_LIMIT;
	job->submit_s = NOW_S;
	*ARENA_PUSH(&test_arena, list->items, list->count) = job;
	return job;
}

static struct job *add_running(struct scene *scene, const char *user, int64_t cpus, int64_t wall_s)
{
	struct job *job = add_job(&scene->queue, user, cpus, wall_s);

	job->state = JOB_RUNNING;
	job->start_s = NOW_S;
	scene->node->cpus_used += cpus;
	return job;
}

/* It waited WAIT_S, started AGO_S ago, and used all of its time. */
static void add_ended(struct scene *scene, const char *user, int64_t cpus, int64_t wall_s,
		      int64_t wait_s, int64_t ago_s)
{
	struct job *job = add_job(&scene->waits, user, cpus, wall_s);

	job->state = JOB_COMPLETED;
	job->start_s = NOW_S - ago_s;
	job->submit_s = job->start_s - wait_s;
	job->elapsed_s = wall_s;
}

/* So that every schedule has USER's jobs use all of their time; too unlike any job to count. */
static void make_punctual(struct scene *scene, const char *user)
{
	add_ended(scene, user, 1 << 20, 1, 0, 5 * DAY_S);
}

static struct forecaster *forecaster_of(const struct scene *scene)
{
	return forecaster_new(&scene->facts, &slurm_job_ops, &test_arena);
}

static struct start_forecast of_job(const struct scene *scene, const struct job *job)
{
	return start_of_job(forecaster_of(scene), job);
}

static struct start_forecast of_request(const struct scene *scene, int64_t cpus, int64_t wall_s)
{
	struct check_result result = {.start = cpus <= 8 - scene->node->cpus_used ? START_FITS_NOW
										  : START_WAITS,
				      .wall_s = limit_of(wall_s, NULL)};

	return start_of_request(forecaster_of(scene), &(struct request){.tasks = cpus}, &result,
				&test_arena);
}

/* Within the tenth that the forecaster's bins are wide. */
#define assert_about(start, expected_s) \
	assert_in_range((start).likely_s, (expected_s)*9 / 10, (expected_s)*11 / 10)

static void a_job_that_fits_with_none_ahead_starts_now(void **state)
{
	struct scene *scene = scene_new();

	add_running(scene, "bob", 4, HOUR_S);
	assert_string_equal(
		start_sentence(of_request(scene, 4, DAY_S), &test_arena),
		"Forecast: it starts now, as it fits what is free and no job waits ahead.");
}

static void the_line_goes_by_priority_and_backfills(void **state)
{
	struct scene *scene = scene_new();

	make_punctual(scene, "bob");
	add_running(scene, "bob", 6, 4 * HOUR_S);

	struct job *second = add_job(&scene->queue, "bob", 8, HOUR_S),
		   *first = add_job(&scene->queue, "bob", 8, 2 * HOUR_S);

	second->priority = 1;
	first->priority = 2;
	assert_about(of_job(scene, first), 4 * HOUR_S);
	assert_about(of_job(scene, second), 6 * HOUR_S);
	assert_string_equal(of_job(scene, second).basis, "from 1 running job and 1 ahead");
	assert_int_equal(of_request(scene, 2, 3 * HOUR_S).likely_s, 0);
	assert_about(of_request(scene, 2, 5 * HOUR_S), 7 * HOUR_S);
}

static void a_line_too_long_to_play_is_counted_as_work(void **state)
{
	struct scene *scene = scene_new();

	make_punctual(scene, "bob");
	add_running(scene, "bob", 8, HOUR_S);
	add_job(&scene->queue, "bob", 1, HOUR_S)->tasks = 8000;

	struct job *last = add_job(&scene->queue, "carol", 8, HOUR_S);

	assert_about(of_job(scene, last), 1001 * HOUR_S);
}

static void similar_jobs_outweigh_time_limits(void **state)
{
	struct scene *scene = scene_new();

	add_running(scene, "bob", 8, 2 * DAY_S)->start_s = NOW_S - 10 * HOUR_S;
	scene->queue.items[0]->submit_s = NOW_S - 10 * HOUR_S;
	for (int64_t i = 1; i <= 5; i++) {
		add_ended(scene, "alice", 2, 10 * MINUTE_S, 40 * MINUTE_S, i * 45 * MINUTE_S);
	}
	struct start_forecast start = of_request(scene, 2, 10 * MINUTE_S);

	assert_about(start, 40 * MINUTE_S);
	assert_string_equal(start.basis, "from 5 jobs of yours like it today");
}

static void with_too_little_to_go_on_it_says_so(void **state)
{
	struct scene *scene = scene_new();

	add_running(scene, "bob", 8, 0);
	assert_false(of_request(scene, 1, HOUR_S).known);
	assert_contains(of_request(scene, 1, HOUR_S).basis, "too few jobs like it");
	assert_string_equal(start_brief(of_request(scene, 1, HOUR_S)).text, "?");
	scene->facts.all_jobs = NULL;
	assert_contains(of_request(scene, 1, HOUR_S).basis, "have not been read");
}

static void where_jobs_are_hidden_only_the_schedulers_estimate_is_left(void **state)
{
	struct scene *scene = scene_new();
	struct job *job = add_job(&scene->queue, "alice", 1, HOUR_S);

	scene->settings.hides_jobs = true;
	assert_string_equal(start_sentence(of_request(scene, 1, HOUR_S), &test_arena),
			    "No forecast of its start: the site hides other users' jobs.");
	assert_false(of_job(scene, job).known);
	job->start_s = NOW_S + 10 * HOUR_S;
	assert_in_range(of_job(scene, job).likely_s, 4 * HOUR_S, 10 * HOUR_S);
	assert_string_equal(
		of_job(scene, job).basis,
		"from the scheduler's estimate alone; the site hides other users' jobs");
}

static struct job *add_dependent(struct scene *scene, const char *dependency)
{
	struct job *job = add_job(&scene->queue, "alice", 1, HOUR_S);

	job->wait = WAIT_OTHERWISE;
	job->dependency = dependency;
	return job;
}

static void a_chain_of_dependencies_adds_up(void **state)
{
	struct scene *scene = scene_new();

	make_punctual(scene, "alice");

	struct job *first = add_running(scene, "alice", 1, 2 * HOUR_S),
		   *second = add_dependent(scene, text("afterok:%s(unfulfilled)", first->id)),
		   *third = add_dependent(scene, text("afterany:%s(unfulfilled)", second->id)),
		   *either =
			   add_dependent(scene, text("afterok:%s?after:%s", third->id, second->id)),
		   *looped = add_dependent(scene, NULL);

	assert_about(of_job(scene, third), 3 * HOUR_S);
	assert_string_equal(of_job(scene, third).basis, text("after job %s ends", second->id));
	assert_about(of_job(scene, either), 2 * HOUR_S);
	looped->dependency = text("afterok:%s", looped->id);
	assert_false(of_job(scene, looped).known);
	second->state = JOB_HELD;
	assert_null(of_job(scene, second).basis);
	assert_false(of_job(scene, third).known);
}

static void jobs_at_a_limit_take_turns(void **state)
{
	struct scene *scene = scene_new();

	make_punctual(scene, "alice");

	struct job *next = add_job(&scene->queue, "alice", 1, HOUR_S),
		   *last = add_job(&scene->queue, "alice", 1, HOUR_S);

	next->wait = last->wait = WAIT_AT_LIMIT;
	assert_contains(of_job(scene, next).basis, "no job whose end would make room");
	add_running(scene, "alice", 1, 3 * HOUR_S);
	assert_about(of_job(scene, next), 3 * HOUR_S);
	assert_about(of_job(scene, last), 4 * HOUR_S);
}

static void a_job_that_would_run_into_a_maintenance_waits_for_its_end(void **state)
{
	struct scene *scene = scene_new();

	make_punctual(scene, "bob");
	add_running(scene, "bob", 8, HOUR_S);
	scene->queues.reservations = &(struct reservation){.name = "power",
							   .nodes = "n[1-4]",
							   .start_s = NOW_S + 4 * HOUR_S,
							   .end_s = NOW_S + DAY_S,
							   .maintenance = true};
	scene->queues.reservation_count = 1;
	assert_about(of_request(scene, 1, 2 * HOUR_S), HOUR_S);
	assert_int_equal(of_request(scene, 1, 4 * HOUR_S).low_s, DAY_S);
	assert_string_equal(of_request(scene, 1, 4 * HOUR_S).basis, "after the maintenance power");
}

static void absurd_figures_give_an_ordered_range_or_none(void **state)
{
	static const int64_t figures[] = {UNKNOWN, -1, 0, 1, 7, NOW_S - 50, NOW_S + 9, INT64_MAX};
	uint64_t seed = 1;

	for (int round = 0; round < 300; round++) {
		struct scene *scene = scene_new();

		for (int i = 0; i < 12; i++) {
			struct job *job =
				add_job(i % 3 ? &scene->queue : &scene->waits, "bob", 1, 1);
			int64_t *members[] = {&job->cpus,     &job->mem_bytes,	  &job->tasks,
					      &job->submit_s, &job->start_s,	  &job->elapsed_s,
					      &job->priority, &job->wall_s.value, &job->gpus};

			job->state = (enum job_state)test_random(&seed, JOB_STATE_COUNT);
			job->wait = (enum job_wait)test_random(&seed, WAIT_IN_DOUBT);
			for (size_t k = 0; k < COUNT_OF(members); k++) {
				*members[k] = figures[test_random(&seed, COUNT_OF(figures))];
			}
		}
		struct forecaster *forecaster = forecaster_of(scene);

		for (size_t i = 0; i < scene->queue.count; i++) {
			struct start_forecast start =
				start_of_job(forecaster, scene->queue.items[i]);

			assert_true(!start.known ||
				    (0 <= start.low_s && start.low_s <= start.likely_s &&
				     start.likely_s <= start.high_s && start.basis));
		}
	}
}

static struct snapshot *slurm_settings(void)
{
	static struct snapshot *snapshot;

	if (!snapshot) {
		snapshot = snapshot_new();
		snapshot->settings.keeps_accounts = true;
		snapshot->settings.usage_half_life_s = limit_of(7 * DAY_S, NULL);
		native_add(&snapshot->settings.native, &test_arena, "PriorityType",
			   "priority/multifactor");
		native_add(&snapshot->settings.native, &test_arena, "PriorityWeightFairShare",
			   "1000");
	}
	return snapshot;
}

/* ROW has "|" after each field. */
static void add_record(struct buf *out, const char *row)
{
	for (; *row; row++) {
		if (*row == '|') {
			buf_add(out, "\x1e" REPLY_TOKEN);
		} else {
			buf_add_char(out, *row);
		}
	}
	buf_add_char(out, '\n');
}

static void only_jobs_that_started_are_read_as_waits(void **state)
{
	struct buf out = {0};

	add_record(&out, "7|bob|gpu|COMPLETED|1000|1600|50|60|cpu=4,gres/gpu:a100=1,gres/gpu=1|");
	add_record(&out, "8|bob|gpu|CANCELLED by 5|1000|1700|0|60||");
	add_record(&out, "9_[1-5]|bob|gpu|PENDING|Unknown|Unknown|0|60||");
	add_record(&out, "10|carol|cpu|RUNNING|1000|1000|50|UNLIMITED|cpu=1|");
	add_record(&out, "11|too few|");

	const char *steps =
		text("%s%s", reply_step("sacct", "", 1, "Too wide of a date range in query"),
		     reply_step("sacct-2", buf_finish(&out, &test_arena), 0, ""));
	struct snapshot *read = reply_read(&slurm_waits_reader, slurm_settings(), steps).snapshot;

	assert_int_equal(read->jobs.count, 2);
	assert_int_equal(read->bad_records, 1);
	assert_int_equal(read->jobs.items[0]->start_s - read->jobs.items[0]->submit_s, 600);
	assert_string_equal(read->jobs.items[0]->gpu_type, "a100");
	assert_string_equal(read->jobs.items[1]->id, "10");
}

static void a_busy_day_keeps_the_jobs_that_ended_last(void **state)
{
	const int64_t count = MAX_RECENT_WAITS * 2 + 500;
	struct buf out = {0};
	int64_t earliest_s = INT64_MAX;

	add_record(&out, "1|bob|cpu|RUNNING|5|5|50|60|cpu=1|");
	for (int64_t i = 1; i <= count; i++) {
		add_record(&out,
			   label_printf("2|bob|cpu|COMPLETED|1|%" PRId64 "|1|60|cpu=1|", i).text);
	}
	struct job_list jobs = reply_read(&slurm_waits_reader, slurm_settings(),
					  reply_step("sacct", buf_finish(&out, &test_arena), 0, ""))
				       .snapshot->jobs;

	assert_in_range(jobs.count, MAX_RECENT_WAITS / 2, MAX_RECENT_WAITS);
	for (size_t i = 0; i < jobs.count; i++) {
		if (jobs.items[i]->state != JOB_RUNNING) {
			earliest_s = min64(earliest_s, jobs.items[i]->start_s);
		}
	}
	/* None is missing from then on, and the one that still runs is kept. */
	assert_int_equal(jobs.count, count - earliest_s + 2);
}

static void fair_share_says_how_it_recovers(void **state)
{
	const char *reply = reply_step("sshare",
				       "Account|User|Partition|NormShares|EffectvUsage|FairShare\n"
				       "physics|alice||0.500000|0.800000|0.250000\n"
				       "new|alice||0.500000|0.000000|0.000000\n",
				       0, "");
	struct facts facts = {.settings = &slurm_settings()->settings,
			      .fair_shares =
				      &reply_read(&slurm_fair_share_reader, slurm_settings(), reply)
					       .snapshot->usage};
	const struct assoc_usage *own = fair_share_find(&facts, "physics", "gpu");

	assert_string_equal(fair_share_standing(own, &test_arena),
			    "0.25 of 1 in account physics: you have had 80% of the use, and your "
			    "share is 50%.");
	/* From 4 to 1 down to 1 to 1 is two half-lives. */
	assert_string_equal(fair_share_recovery(&facts, own, &test_arena),
			    "It recovers as past use fades, by half in 7 days. If you run nothing, "
			    "you are back at your share in about 14 days.");
	assert_null(fair_share_find(&facts, "new", NULL));
}

static void the_forecaster_is_kept_until_a_snapshot_changes(void **state)
{
	struct error err;
	struct cluster *cluster = cluster_open(&(struct cluster_options){.demo = true}, &err);

	assert_non_null(cluster);
	cluster_fetch(cluster, WANT(SOURCE_NODES), INT32_MAX);

	const struct forecaster *made = cluster_forecaster(cluster);

	assert_ptr_equal(cluster_memo(cluster)->value, made);
	cluster_fetch(cluster, WANT(SOURCE_ALL_JOBS), INT32_MAX);
	assert_null(cluster_memo(cluster)->value);
	cluster_close(cluster);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_job_that_fits_with_none_ahead_starts_now),
		cmocka_unit_test(the_line_goes_by_priority_and_backfills),
		cmocka_unit_test(a_line_too_long_to_play_is_counted_as_work),
		cmocka_unit_test(similar_jobs_outweigh_time_limits),
		cmocka_unit_test(with_too_little_to_go_on_it_says_so),
		cmocka_unit_test(where_jobs_are_hidden_only_the_schedulers_estimate_is_left),
		cmocka_unit_test(a_chain_of_dependencies_adds_up),
		cmocka_unit_test(jobs_at_a_limit_take_turns),
		cmocka_unit_test(a_job_that_would_run_into_a_maintenance_waits_for_its_end),
		cmocka_unit_test(absurd_figures_give_an_ordered_range_or_none),
		cmocka_unit_test(only_jobs_that_started_are_read_as_waits),
		cmocka_unit_test(a_busy_day_keeps_the_jobs_that_ended_last),
		cmocka_unit_test(fair_share_says_how_it_recovers),
		cmocka_unit_test(the_forecaster_is_kept_until_a_snapshot_changes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
