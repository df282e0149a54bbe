/* Forecasts, and what would start sooner, on a cluster whose A100s are all taken. */
#include "tests/support/lab.h"
#include "tests/support/screen.h"

#include <stdlib.h>

#define SLURM_CONF \
	"SelectType=select/cons_tres\n" \
	"SelectTypeParameters=CR_Core_Memory\n" \
	"DefMemPerCPU=4000\n" \
	"GresTypes=gpu\n" \
	"AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:h100\n" \
	"AccountingStorageEnforce=associations,limits\n" \
	"PriorityFlags=MAX_TRES\n" \
	"SchedulerParameters=bf_interval=1,bf_max_time=300,sched_interval=1\n" \
	"NodeName=cpu1 Sockets=1 CoresPerSocket=8 RealMemory=64000\n" \
	"NodeName=gpu1 Sockets=1 CoresPerSocket=32 RealMemory=256000 Gres=gpu:a100:2\n" \
	"NodeName=gpu2 Sockets=1 CoresPerSocket=32 RealMemory=256000 Gres=gpu:h100:2\n" \
	"PartitionName=cpu Nodes=cpu1 MaxTime=1-0 Default=YES TRESBillingWeights=CPU=1\n" \
	"PartitionName=gpu Nodes=gpu[1-2] MaxTime=1-0 " \
	"TRESBillingWeights=CPU=1,GRES/gpu:a100=48,GRES/gpu:h100=144\n"

#define ALICES_H100 \
	"squeue -h -u alice -t running -O tres-alloc:200 | grep billing=144 | grep -q gpu:h100=1"

static const char *lab;

/* bob has both A100s for three hours, and alice has no job. */
static void make_busy(void)
{
	if (!lab) {
		const char *site = text("%s/sooner", test_directory());

		lab_require();
		test_shell("mkdir %s && : >%s/jobs", site, site);
		test_write(text("%s/slurm.conf", site), SLURM_CONF);
		test_write(text("%s/accounting", site),
			   "add account physics\nadd user alice,bob Account=physics\n");
		lab = lab_open(site);
		lab_shell(lab, "bob",
			  "sbatch -p gpu --gres=gpu:a100:2 -t 180 --wrap 'sleep 10000'");
	}
	lab_await(lab, "scancel -u alice");
	lab_await_no_jobs(lab, "-u alice");
	test_shell("rm -rf %s/home/alice/.cache", lab);
	lab_await(lab, "squeue -h -u bob -t running | grep -q gpu1");
}

static long number_from(const char *command)
{
	struct ran ran = lab_shell(lab, "alice", "%s", command);
	char *end;
	long number = strtol(ran.out, &end, 10);

	if (end == ran.out) {
		test_fail("%s printed no number: %s%s", command, ran.out, ran.err);
	}
	return number;
}

static long submit_waiting(const char *options)
{
	long id = number_from(text("sbatch --parsable %s --wrap 'sleep 600'", options));

	lab_await(lab, "squeue -h -j %ld -t pending -o %%r | grep -qv None", id);
	return id;
}

static void a_waiting_a100_job_is_offered_the_idle_h100_and_starts(void **state)
{
	make_busy();

	long id = submit_waiting("-p gpu --gres=gpu:a100:1 -t 60");
	const char *told = lab_shell(lab, "alice", "berth why --fresh %ld", id).out;

	assert_contains(told, "Forecast: it starts in about");
	assert_contains(told, "Use h100 GPUs: free now (144 SU instead of 48 SU)");
	/* bob's job ends by its limit, and may end sooner. */
	assert_string_equal(
		lab_shell(lab, "alice",
			  "berth jobs --json | jq '.jobs[0].start | 0 < .low_s and .low_s < "
			  ".likely_s "
			  "and .likely_s < .high_s and .likely_s < 10800 and .high_s > 7200'")
			.out,
		"true\n");

	/* A higher price is never taken unasked. */
	assert_contains(lab_shell(lab, "alice", "berth why %ld --fix", id).err,
			"nothing was changed");
	assert_contains(lab_shell(lab, "alice", "squeue -h -j %ld -O tres-alloc:200", id).out,
			"billing=48,");

	struct ran ran = lab_shell(lab, "alice", "berth why %ld --choose 1", id);

	if (ran.status) {
		test_fail("it exited %d: %s%s", ran.status, ran.out, ran.err);
	}
	lab_await(lab, ALICES_H100);
	/* It runs once: as itself where Slurm can change its GPU, or else in its place. */
	assert_int_equal(number_from("squeue -h --me | wc -l"), 1);
	assert_int_equal(number_from("squeue -h --me -o %i") == id, lab_release() >= 2311);
}

static void the_composer_offers_it_too_and_one_key_applies_it(void **state)
{
	make_busy();

	struct screen *screen =
		screen_start(80, 24, lab_command(lab, "alice", "exec berth --fresh"));

	screen_play(screen, "see You have no jobs\n"
			    "see a100\n"
			    "keys n Down Down Down Enter\n"
			    "type sleep 600\n"
			    "keys Tab Tab\n"
			    "type a100\n"
			    "see Would run, after a wait\n"
			    "see Forecast: it starts in about\n"
			    "see Use h100 GPUs: free now (144 SU instead of 48 SU)\n"
			    "keys ^R\n"
			    "see 1 more could never run it\n"
			    "keys Enter\n"
			    "see --gres=gpu:h100:1\n"
			    "see Forecast: it starts now\n"
			    "keys Enter\n"
			    "see Review\n"
			    "keys Enter\n"
			    "see Submitted job");
	screen_quit(screen);
	lab_await(lab, ALICES_H100);
}

static void a_shorter_time_fits_before_a_reservation(void **state)
{
	make_busy();
	lab_await(lab, "scontrol create reservation ReservationName=course users=bob nodes=cpu1 "
		       "starttime=now+150minutes duration=600");

	long id = submit_waiting("-t 6:00:00");

	/* The reservation ends in twelve and a half hours, and backfill plans by the minute. */
	assert_in_range(
		number_from(text("berth why --fresh --json %ld | jq .jobs[0].start.likely_s", id)),
		12 * 3600, 12 * 3600 + 1800 + 60);
	assert_contains(lab_shell(lab, "alice", "berth why %ld | tr -s ' \\n' ' '", id).out,
			"it fits before reservation course");
	lab_shell(lab, "alice", "berth why %ld --choose 1", id);
	lab_await(lab, "squeue -h -j %ld -t running | grep -q cpu1", id);
}

static void the_recent_waits_are_those_of_accounting(void **state)
{
	make_busy();
	for (int i = 0; i < 3; i++) {
		lab_shell(lab, "bob", "sbatch -p gpu --gres=gpu:h100:1 -t 5 -J done --wrap true");
	}
	lab_await(lab, "[ $(sacct -anX -S now-1day -E now --name=done -s CD | wc -l) = 3 ]");
	/* Every job that has started is there, by the controller's count. */
	long started = number_from("squeue -h -t all -p gpu -o %N | grep -c gpu");

	lab_await(lab, "[ $(sacct -anX -S now-1day -r gpu -o NodeList | grep -c gpu) -ge %ld ]",
		  started);
	started = number_from("sacct -anX -S now-1day -r gpu -o NodeList | grep -c gpu");

	struct screen *screen = screen_start(160, 50, lab_command(lab, "alice", "exec berth"));

	screen_play(screen, text("see You have no jobs\n"
				 "keys 3\n"
				 "see 48-144 SU/GPU\n"
				 "keys Down\n"
				 "see today, of %ld jobs\n"
				 "see The last 24 hours: GPUs used by the jobs of gpu",
				 started));
	screen_quit(screen);
}

static int close_lab(void **state)
{
	if (lab) {
		lab_close(lab);
	}
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_waiting_a100_job_is_offered_the_idle_h100_and_starts),
		cmocka_unit_test(the_composer_offers_it_too_and_one_key_applies_it),
		cmocka_unit_test(a_shorter_time_fits_before_a_reservation),
		cmocka_unit_test(the_recent_waits_are_those_of_accounting),
	};

	return cmocka_run_group_tests(tests, NULL, close_lab);
}
