/* Reservations, and what is free now. Each outcome was seen in a lab of 26.05. */
#include "jobs/stuck.h"
#include "tests/support/model_run.h"

#include <inttypes.h>

#define RECORDED_S INT64_C(1798202070)
#define ON_BOTH "Nodes=bigmem[1-2] "

/* The partition bigmem has two nodes, which SED may change. */
static struct checker reserving(int64_t from_s, int64_t length_s, const char *terms,
				const char *sed)
{
	struct checker checker = zaratan_as(
		"26.05.5",
		text("sed -i 's/^No reservations.*/ReservationName=class StartTime=%" PRId64
		     " EndTime=%" PRId64 " %s/' queues.txt && sed -i '/=bigmem/{%s}' nodes.txt && "
		     "sed -i 's/^groups:.*/groups: [staff]/' recording.yaml",
		     RECORDED_S + from_s, RECORDED_S + from_s + length_s, terms, sed));

	assert_int_equal(checker.facts.now_s, RECORDED_S);
	return checker;
}

static struct checker reserved_now(int64_t length_s, const char *terms)
{
	return reserving(0, length_s, terms, "s/State=IDLE/&+RESERVED/");
}

static void a_reservation_admits_by_each_of_its_lists(void **state)
{
	static const struct {
		const char *terms, *admitted, *refused, *words;
	} cases[] = {
		{"Users=bob,alice", "", NULL, ""},
		{"Users=-alice", NULL, "", "Users=-alice"},
		{"Groups=staff", "", NULL, ""},
		{"Groups=students", NULL, "", "Groups=students"},
		{"Accounts=course", "-A course", "", "Accounts=course"},
		{"Accounts=-course", "", "-A course", "Accounts=-course"},
		{"QOS=high", "-q high", "", "QOS=high"},
		{"AllowedPartitions=debug", NULL, "", "AllowedPartitions=debug"},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct checker checker = reserved_now(DAY_S, text(ON_BOTH "%s", cases[i].terms));

		if (cases[i].admitted) {
			model_expect(&checker,
				     text("--reservation=class -p bigmem %s", cases[i].admitted),
				     "runs", "");
		}
		if (cases[i].refused) {
			model_expect(&checker,
				     text("--reservation=class -p bigmem %s", cases[i].refused),
				     "refused bad-reservation", cases[i].words);
		}
	}
}

static void a_job_ends_with_its_reservation_unless_that_is_flexible(void **state)
{
	struct checker fixed = reserved_now(HOUR_S, "Nodes=compute01 Users=alice");
	struct checker flex = reserved_now(HOUR_S, "Nodes=compute01 Users=alice Flags=FLEX");

	(void)state;
	model_expect(&fixed, "--reservation=class -t 60", "runs", "");
	model_expect(&fixed, "--reservation=class -t 120", "runs reservation-ends", "1 hour");
	model_expect(&fixed, "--reservation=class -b now+2hours", "never-starts bad-reservation",
		     "before the job");
	model_expect(&fixed, "--reservation=class -N2", "refused no-node-fits", "");
	model_expect(&flex, "--reservation=class -N2 -t 120", "runs", "");
}

static void a_reservation_of_cores_holds_only_those(void **state)
{
	const char *many = "";

	(void)state;
	for (int i = 0; i < 70; i++) { /* more pairs than any other record has */
		many = text("%s   NodeName=far%d CoreIDs=0", many, i);
	}
	struct checker checker = reserved_now(
		DAY_S,
		text(ON_BOTH "%s   NodeName=bigmem1 CoreIDs=0-1,8-9   NodeName=bigmem2 CoreIDs=0-3 "
			     "Accounts=team1",
		     many));

	model_expect(&checker, "-p bigmem --reservation=class -c4", "runs", "");
	model_expect(&checker, "-p bigmem --reservation=class -n8", "runs", "");
	model_expect(&checker, "-p bigmem --reservation=class -c5", "never-starts size-limit",
		     "on one node");
	model_expect(&checker, "-p bigmem --reservation=class -n9", "never-starts size-limit",
		     "holds 8");
	model_expect(&checker, "-p bigmem --reservation=class --exclusive",
		     "never-starts bad-reservation", "whole nodes");
	model_expect(&checker, "-p bigmem --reservation=class -A course", "refused bad-reservation",
		     "");
	assert_int_equal(model_expect(&checker, "-p bigmem -c124", "runs", "").start,
			 START_FITS_NOW);
	assert_int_equal(model_expect(&checker, "-p bigmem -c125", "runs", "").start, START_WAITS);
}

static void some_reservations_never_leave_time_enough(void **state)
{
	static const char record[] = "tres-alloc=cpu=1,node=1";
	struct checker floating =
		reserving(2 * HOUR_S, DAY_S, ON_BOTH "Users=alice Flags=TIME_FLOAT",
			  "s/State=IDLE/&+RESERVED/");
	struct checker daily = reserving(HOUR_S, 4 * HOUR_S, ON_BOTH "Users=root Flags=DAILY", "");
	struct checker endless = reserved_now(365 * DAY_S, "Nodes=bigmem1 Users=root");

	(void)state;
	assert_int_equal(model_expect(&floating, "-p bigmem -t 60", "runs", "").start,
			 START_FITS_NOW);
	assert_int_equal(model_expect(&floating, "-p bigmem -t 120", "runs", "").start,
			 START_FITS_NOW);
	model_expect(&floating, "-p bigmem -t 121", "never-starts time-limit", "2 hours");
	model_expect(&floating, "-p bigmem -t 180 --time-min=30", "runs", "");
	model_expect(&floating, "-p bigmem --reservation=class", "refused bad-reservation",
		     "no reservation");
	model_expect(&daily, "-p bigmem -t 20:00:00", "runs waits", "class");
	model_expect(&daily, "-p bigmem -t 21:00:00", "never-starts time-limit", "20 hours");
	model_expect(&endless, "-p bigmem -N2", "never-starts no-node-fits", "class");
	model_expect(&endless, "-p bigmem -w bigmem1", "never-starts no-node-fits", "class");
	assert_int_equal(
		model_check_queued(&floating, "bigmem", "ReqNodeNotAvail", 3 * HOUR_S, record),
		VERDICT_NEVER_STARTS);
	assert_int_equal(model_check_queued(&floating, "bigmem", "ReqNodeNotAvail", HOUR_S, record),
			 VERDICT_RUNS);
	assert_int_equal(model_check_queued(&floating, "bigmem", "Priority", 3 * HOUR_S, record),
			 VERDICT_NEVER_STARTS);
}

/* The checker of requests does not know that the job names a node, so it finds no fault. */
static void only_a_job_that_is_too_long_is_stuck_without_a_second_proof(void **state)
{
	static const char record[] = "tres-alloc=cpu=1,node=1 ReqNodes=bigmem1";
	struct checker floating =
		reserving(2 * HOUR_S, DAY_S, "Nodes=bigmem1 Users=bob Flags=TIME_FLOAT", "");
	struct checker endless = reserved_now(365 * DAY_S, "Nodes=bigmem1 Users=bob");
	struct job *job = model_queued_job("bigmem", "Priority", 3 * HOUR_S, record);
	struct check_result result = stuck_check(&floating, job);

	assert_string_equal(check_result_outline(&result), "never-starts time-limit");
	assert_int_equal(model_check_queued(&endless, "bigmem", "Priority", 3 * HOUR_S, record),
			 VERDICT_NEVER_STARTS);
	assert_int_equal(stuck_check(&endless, job).verdict, VERDICT_UNKNOWN);
	job->wait = WAIT_IN_DOUBT;
	assert_int_equal(stuck_check(&endless, job).verdict, VERDICT_NEVER_STARTS);
}

static void a_queued_job_cannot_mix_a_magnetic_reservation_with_other_nodes(void **state)
{
	static const char two[] = "tres-alloc=cpu=2,node=2 NumNodes=2 NumTasks=2";
	struct checker one = reserved_now(365 * DAY_S, "Nodes=bigmem1 Users=alice Flags=MAGNETIC");
	struct checker flex =
		reserved_now(365 * DAY_S, "Nodes=bigmem1 Users=alice Flags=MAGNETIC,FLEX");
	struct checker both = reserved_now(365 * DAY_S, ON_BOTH "Users=alice Flags=MAGNETIC");

	(void)state;
	assert_int_equal(model_check_queued(&one, "bigmem", "Priority", 60, two),
			 VERDICT_NEVER_STARTS);
	assert_int_equal(model_check_queued(&flex, "bigmem", "Priority", 60, two), VERDICT_RUNS);
	assert_int_equal(model_check_queued(&both, "bigmem", "Priority", 60, two), VERDICT_RUNS);
}

static void a_magnetic_reservation_takes_in_its_owners_jobs(void **state)
{
	struct checker mine = reserved_now(2 * HOUR_S, ON_BOTH "Users=alice Flags=MAGNETIC");
	struct checker other = reserved_now(2 * HOUR_S, ON_BOTH "Users=bob Flags=MAGNETIC");
	struct checker endless = reserved_now(365 * DAY_S, ON_BOTH "Users=alice Flags=MAGNETIC");

	(void)state;
	assert_int_equal(model_expect(&mine, "-p bigmem -t 60", "runs", "").start, START_FITS_NOW);
	model_expect(&mine, "-p bigmem -t 180", "runs waits", "reservation class");
	model_expect(&other, "-p bigmem -t 60", "runs waits", "reservation class");
	assert_int_equal(model_expect(&endless, "-p bigmem -N2", "runs", "").start, START_FITS_NOW);
}

static void only_what_is_surely_free_fits_now(void **state)
{
	static const struct {
		const char *nodes, *partition, *options;
		enum start start;
	} cases[] = {
		{"s/State=IDLE/&+PLANNED/", "", "-c1", START_UNKNOWN},
		{"s/CPUAlloc=0/CPUAlloc=128/", "", "-c1", START_WAITS},
		{"s/CPUAlloc=0/CPUAlloc=128/", "s/OverSubscribe=NO/OverSubscribe=FORCE:4/", "-c1",
		 START_UNKNOWN},
		{"s/CPUAlloc=0/CPUAlloc=128/;s/AllocMem=0/AllocMem=2048000/",
		 "s/OverSubscribe=NO/OverSubscribe=FORCE:4/", "-c1", START_WAITS},
		{"s/CPUAlloc=0/CPUAlloc=1/", "", "-c1", START_FITS_NOW},
		{"s/CPUAlloc=0/CPUAlloc=1/", "s/ExclusiveUser=NO/Exclusive=USER/", "-c1",
		 START_UNKNOWN},
		{"s/Gres=(null) GresUsed=gpu:0/Gres=gpu:l4:2,shard:16 "
		 "GresUsed=gpu:l4:0,shard:l4:1(IDX:0)/",
		 "", "--gres=gpu:1", START_FITS_NOW},
		{"s/Gres=(null) GresUsed=gpu:0/Gres=gpu:l4:2,shard:16 "
		 "GresUsed=gpu:l4:0,shard:l4:1(IDX:0)/",
		 "", "--gres=gpu:2", START_WAITS},
		{"s/Gres=(null) GresUsed=gpu:0/Gres=fpga:2 GresUsed=gpu:0,fpga:1/", "",
		 "--gres=fpga:1", START_FITS_NOW},
		{"s/Gres=(null) GresUsed=gpu:0/Gres=fpga:2 GresUsed=gpu:0,fpga:1/", "",
		 "--gres=fpga:2", START_WAITS},
	};

	(void)state;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct checker checker = zaratan_as(
			"26.05.5", text("sed -i '/=bigmem/{%s}' nodes.txt && sed -i "
					"'/=bigmem/{%s}' queues.txt && "
					"sed -i 's/^GresTypes .*/&,shard,fpga/' settings.txt",
					cases[i].nodes, cases[i].partition));

		if (model_expect(&checker, text("-p bigmem %s", cases[i].options), "runs", "")
			    .start != cases[i].start) {
			test_fail("%s, after %s %s", cases[i].options, cases[i].nodes,
				  cases[i].partition);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_reservation_admits_by_each_of_its_lists),
		cmocka_unit_test(a_job_ends_with_its_reservation_unless_that_is_flexible),
		cmocka_unit_test(a_reservation_of_cores_holds_only_those),
		cmocka_unit_test(some_reservations_never_leave_time_enough),
		cmocka_unit_test(only_a_job_that_is_too_long_is_stuck_without_a_second_proof),
		cmocka_unit_test(a_queued_job_cannot_mix_a_magnetic_reservation_with_other_nodes),
		cmocka_unit_test(a_magnetic_reservation_takes_in_its_owners_jobs),
		cmocka_unit_test(only_what_is_surely_free_fits_now),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
