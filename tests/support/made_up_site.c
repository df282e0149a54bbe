#include "base/buf.h"
#include "base/words.h"
#include "tests/support/made_up.h"

#include <stdlib.h>
#include <string.h>

int made_up_below(uint64_t *seed, int limit)
{
	return (int)test_random(seed, (uint64_t)limit);
}

bool made_up_chance(uint64_t *seed, int percent)
{
	return made_up_below(seed, 100) < percent;
}

const char *made_up_pick(uint64_t *seed, const char *choices)
{
	struct words words = words_split(&test_arena, choices, " ");

	return words.items[test_random(seed, words.count)];
}

struct maker {
	uint64_t *seed;
	struct buf out;
	struct made_up_site *site;
};

/* PERCENT, if the site's Slurm is RELEASE or later. */
static int since(const struct maker *maker, int release, int percent)
{
	return maker->site->release >= release ? percent : 0;
}

static int number(struct maker *maker, const char *choices)
{
	return (int)strtol(made_up_pick(maker->seed, choices), NULL, 10);
}

/* With a chance of PERCENT, adds PREFIX and one of CHOICES. */
static bool maybe(struct maker *maker, int percent, const char *prefix, const char *choices)
{
	bool chosen = made_up_chance(maker->seed, percent);

	if (chosen) {
		buf_printf(&maker->out, "%s%s", prefix, made_up_pick(maker->seed, choices));
	}
	return chosen;
}

static void add_settings(struct maker *maker)
{
	buf_add(&maker->out,
		"SelectType=select/cons_tres\nGresTypes=gpu,shard\nLicenses=sim:4,cad:2\n"
		"AccountingStorageTRES=gres/gpu,gres/gpu:big,gres/gpu:small,gres/shard,license/"
		"sim\n"
		"PriorityDecayHalfLife=0\nPriorityUsageResetPeriod=NONE");
	maybe(maker, 100, "\nSelectTypeParameters=",
	      "CR_Core_Memory CR_Core_Memory CR_Core_Memory CR_Core_Memory CR_Core_Memory "
	      "CR_CPU_Memory CR_CPU_Memory CR_Core");
	maybe(maker, 100, "\nAccountingStorageEnforce=associations,",
	      "limits,qos,safe limits,qos,safe limits,qos,safe limits,qos limits,qos limits");
	maybe(maker, 50, "\nEnforcePartLimits=", "ALL ANY");
	if (!maybe(maker, 45, "\nPriorityFlags=", "MAX_TRES")) {
		maybe(maker, since(maker, 2505, 25), "\nPriorityFlags=", "MAX_TRES_GRES");
	}
	maker->site->has_blocks =
		maybe(maker, since(maker, 2411, 12), "\nTopologyPlugin=", "topology/block");
	maybe(maker, 80, "\nDefMemPerCPU=", "500 1000 2000");
	maybe(maker, 30, "\nMaxArraySize=", "10 50");
	buf_add(&maker->out, "\n");
}

static void add_kind(struct maker *maker, struct made_up_kind *kind, int index)
{
	kind->nodes = number(maker, maker->site->has_blocks ? "2 2 4" : "1 2 2 3");
	kind->sockets = number(maker, "1 2 2");
	kind->cores = number(maker, "4 6 8 12 16");
	kind->threads = number(maker, "1 1 2");
	kind->mem_mib =
		kind->sockets * kind->cores * kind->threads * number(maker, "2000 3000 4096 8000");
	buf_printf(&maker->out,
		   "NodeName=%c[1-%d] Sockets=%d CoresPerSocket=%d ThreadsPerCore=%d RealMemory=%d "
		   "Features=k%c,%s",
		   'a' + index, kind->nodes, kind->sockets, kind->cores, kind->threads,
		   kind->mem_mib, 'a' + index, index % 2 ? "amd" : "intel");
	if (index >= 2) {
		kind->gpu_type = index == 2 ? "big" : made_up_pick(maker->seed, "small small big");
		kind->gpus = number(maker, "1 2 4");
		buf_printf(&maker->out, " Gres=gpu:%s:%d", kind->gpu_type, kind->gpus);
	}
	if (index == 2 && maybe(maker, 25, ",gpu:small:", "2")) {
		kind->other_gpu_type = "small";
	}
	if (index == 3 && made_up_chance(maker->seed, 30)) {
		kind->shards = number(maker, "2 4 8");
		buf_printf(&maker->out, ",shard:%d", kind->gpus * kind->shards);
		maker->site->gres_conf = text("NodeName=d[1-%d] Name=shard Count=%d\n", kind->nodes,
					      kind->gpus * kind->shards);
	}
	maybe(maker, 40, " Weight=", "5 10 20");
	maybe(maker, 30, " TmpDisk=", "10000 50000");
	buf_add(&maker->out, "\n");
}

static void add_weights(struct maker *maker)
{
	if (maybe(maker, 75, " TRESBillingWeights=CPU=", "1.0 1.0 0.5 2 1.75")) {
		maybe(maker, 70, ",Mem=", "0.25G 0.125G 0.5G 0.3G");
		maybe(maker, 40, ",GRES/gpu=", "4 10.5");
		maybe(maker, 60, ",GRES/gpu:big=", "24 48");
		maybe(maker, 50, ",GRES/gpu:small=", "7 12");
		maybe(maker, maker->site->kinds[3].shards ? 60 : 0, ",GRES/shard=", "1 2.5");
		maybe(maker, 10, ",Node=", "3");
		maybe(maker, 30, ",License/sim=", "5");
	}
}

static void add_queue(struct maker *maker, int index)
{
	struct made_up_site *site = maker->site;
	static const char *const kinds[MADE_UP_QUEUES] = {"1 3 3 15", "2 2 1 3", "4 12 12",
							  "8 15 6 12"};
	const char *separator = "";

	site->queue_kinds[index] = (unsigned)number(maker, kinds[index]);
	buf_printf(&maker->out, "PartitionName=p%d Nodes=", index);
	for (int k = 0; k < MADE_UP_KINDS; k++) {
		if (site->queue_kinds[index] >> k & 1) {
			buf_printf(&maker->out, "%s%c[1-%d]", separator, 'a' + k,
				   site->kinds[k].nodes);
			separator = ",";
		}
	}
	buf_add(&maker->out, index ? "" : " Default=YES");
	maybe(maker, 85, " MaxTime=", "120 480 1440 2880 10080");
	maybe(maker, 60, " DefaultTime=", "15 60");
	maybe(maker, 25, " MaxNodes=", "2 2 3");
	maybe(maker, index == 3 ? 25 : 0, " MinNodes=", "2");
	maybe(maker, 18, " OverSubscribe=", "EXCLUSIVE");
	if (!maybe(maker, 25, " MaxMemPerCPU=", "2000 3000 4096")) {
		maybe(maker, 12, " MaxMemPerNode=", "32000 64000");
	}
	maybe(maker, 15, " ", "DefMemPerCPU=1500 DefMemPerCPU=800 DefMemPerNode=2000");
	maybe(maker, 8, " MaxCPUsPerNode=", "8 12");
	maybe(maker, since(maker, 2302, 8), " MaxCPUsPerSocket=", "4 6");
	maybe(maker, 4, " ExclusiveUser=", "YES");
	maybe(maker, index >= 2 ? 20 : 0, " DefCpuPerGPU=", "2 4");
	maybe(maker, index >= 2 ? 15 : 0, " DefMemPerGPU=", "2000 4096");
	maybe(maker, 35, " QOS=", "part1 part2");
	maybe(maker, index ? 15 : 0, " ",
	      "AllowQos=high,long AllowQos=normal,low DenyQos=low DenyQos=normal");
	maybe(maker, index ? 10 : 0, " ",
	      "AllowAccounts=side AllowAccounts=team,other DenyAccounts=team");
	maybe(maker, index ? 4 : 0, " ",
	      "AllowGroups=bob AllowGroups=alice State=INACTIVE State=DRAIN");
	add_weights(maker);
	buf_add(&maker->out, "\n");
}

static void add_limits(struct maker *maker, int rate)
{
	maybe(maker, 3 * rate, " MaxWall=", "240 720 1440 1440 4320");
	maybe(maker, 2 * rate, " MaxTRESPerJob=",
	      "cpu=8 cpu=24 node=1 node=2 mem=32G gres/gpu=1 gres/gpu:big=1 billing=40 "
	      "cpu=16,gres/gpu=2");
	maybe(maker, rate, " MaxTRESPerNode=", "cpu=6 cpu=12 mem=16G gres/gpu=1");
	maybe(maker, rate / 2, " MaxTRESMinsPerJob=", "cpu=4000 billing=10000 gres/gpu=600");
	maybe(maker, rate, " GrpTRES=", "cpu=20 cpu=48 node=2 mem=64G gres/gpu=2 billing=64");
	maybe(maker, rate / 2, " GrpTRESRunMins=", "cpu=8000 billing=20000");
	maybe(maker, rate / 3, " GrpWall=", "2000 6000");
	maybe(maker, rate / 2, " GrpSubmitJobs=", "3 20");
	maybe(maker, rate / 2, " GrpJobs=", "1 4");
}

/* Its limits are percentages: of the partition for a partition's QOS, or else of the cluster. */
static bool add_relative_limits(struct maker *maker)
{
	if (!maybe(maker, since(maker, 2311, 10), " Flags=", "Relative Relative,DenyOnLimit")) {
		return false;
	}
	maybe(maker, 100, " ", "MaxTRESPerJob= MaxTRESPerUser= GrpTRES=");
	maybe(maker, 100, "", "cpu=10 cpu=25 cpu=50 node=50 mem=25 cpu=50,gres/gpu=50");
	maybe(maker, 30, " MaxWall=", "240 1440");
	buf_add(&maker->out, "\n");
	return true;
}

static int count_of(const char *whole, const char *part)
{
	int count = 0;

	for (; (whole = strstr(whole, part)); whole++) {
		count++;
	}
	return count;
}

/* The lab has already made each QOS that a partition names. */
static void add_qos(struct maker *maker, const char *name, const char *slurm_conf)
{
	bool of_queue = strstr(name, "part");
	bool exists = words_contain(words_split(&test_arena, slurm_conf, "=, \n"), name) ||
		      strcmp(name, "normal") == 0;

	buf_printf(&maker->out, exists ? "modify qos %s set Priority=1" : "add qos %s", name);
	/* slurmctld will not start if two partitions share a relative QOS. */
	if (count_of(slurm_conf, text("QOS=%s", name)) <= 1 && add_relative_limits(maker)) {
		return;
	}
	maybe(maker, 55, " Flags=",
	      of_queue ? "DenyOnLimit NoDecay"
		       : "DenyOnLimit DenyOnLimit DenyOnLimit OverPartQOS DenyOnLimit,OverPartQOS "
			 "PartitionTimeLimit PartitionMaxNodes PartitionMinNodes UsageFactorSafe");
	maybe(maker, 40, " UsageFactor=", "2 0.5 0 1.5");
	maybe(maker, 8, " LimitFactor=", "2 0.5");
	maybe(maker, 30,
	      " MaxTRESPerUser=", "cpu=12 cpu=32 node=2 gres/gpu=2 gres/gpu:big=1 mem=48G");
	maybe(maker, 10, " MaxTRESPerAccount=", "cpu=28 gres/gpu=3");
	maybe(maker, 6, " MinTRESPerJob=", "cpu=4 gres/gpu=1 mem=2G");
	maybe(maker, 15, " MaxSubmitJobsPerUser=", "2 5");
	maybe(maker, 5, " MaxSubmitJobsPerAccount=", "4");
	maybe(maker, 10, " MaxJobsPerUser=", "1 3");
	maybe(maker, 16, " GrpTRESMins=",
	      "billing=30000 billing=90000 cpu=20000 gres/gpu=1500 cpu=40000,gres/gpu=3000");
	maybe(maker, since(maker, 2311, 5), " ",
	      "MaxTRESRunMinsPerUser=cpu=3000 MaxTRESRunMinsPerAccount=cpu=6000");
	add_limits(maker, 9);
	buf_add(&maker->out, "\n");
}

static void add_association(struct maker *maker, const char *command, int budget_percent)
{
	buf_add(&maker->out, command);
	maybe(maker, budget_percent, " GrpTRESMins=",
	      "billing=6000 billing=20000 billing=60000 billing=200000 cpu=30000 gres/gpu=2000 "
	      "gres/gpu=6000 cpu=60000,gres/gpu=1200");
	maybe(maker, 8, " MaxSubmitJobs=", "3 6");
	add_limits(maker, 4);
	buf_add(&maker->out, "\n");
}

static void add_accounting(struct maker *maker, const char *slurm_conf)
{
	static const char *const names[] = {"normal", "high", "long", "low", "part1", "part2"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		add_qos(maker, names[i], slurm_conf);
	}
	add_association(maker, "add account school", 25);
	add_association(
		maker, "add account team Parent=school QOS=normal,high,long DefaultQOS=normal", 50);
	add_association(maker, "add account side QOS=normal,low DefaultQOS=low", 50);
	buf_add(&maker->out, "add account other\nadd user bob Account=other\n");
	add_association(maker, "add user alice Account=team DefaultAccount=team", 10);
	add_association(maker, "add user alice Account=side", 10);
	if (made_up_chance(maker->seed, 15)) {
		add_association(maker, "add user alice Account=team Partition=p1", 30);
	}
}

/* Blocks of two nodes. */
static void add_topology(struct maker *maker)
{
	for (int i = 0; i < MADE_UP_KINDS; i++) {
		for (int node = 1; node < maker->site->kinds[i].nodes; node += 2) {
			buf_printf(&maker->out, "BlockName=block-%c%d Nodes=%c[%d-%d]\n", 'a' + i,
				   node, 'a' + i, node, node + 1);
		}
	}
	buf_add(&maker->out, "BlockSizes=2,4\n");
}

static void add_reservation(struct maker *maker, const char *terms, const char *flags)
{
	buf_printf(&maker->out, "scontrol create start=now %s flags=ignore_jobs", terms);
	maybe(maker, 50, ",", flags);
	maybe(maker, 100, " ",
	      "users=alice groups=alice groups=alice groups=bob accounts=side accounts=school "
	      "users=-bob accounts=-side");
	buf_add(&maker->out, "\n");
}

/* A test cannot wait for a reservation to end, so one that does holds nodes of no other use. */
static void add_reservations(struct maker *maker)
{
	struct made_up_site *site = maker->site;
	int kind = made_up_below(maker->seed, MADE_UP_KINDS);

	if (site->kinds[kind].nodes > 1 && made_up_chance(maker->seed, 30)) {
		site->has_standing = true;
		add_reservation(maker,
				text("reservation=standing duration=infinite nodes=%c%d",
				     'a' + kind, site->kinds[kind].nodes),
				"flex magnetic overlap");
	}
	if (!site->has_blocks && made_up_chance(maker->seed, 25)) {
		site->has_class = true;
		site->slurm_conf =
			text("%sNodeName=r1 Sockets=1 CoresPerSocket=16 RealMemory=64000\n"
			     "PartitionName=class Nodes=r1 ReqResv=YES DefaultTime=30\n",
			     site->slurm_conf);
		add_reservation(maker, "reservation=class duration=200 nodes=r1",
				"flex no_hold_jobs_after");
	}
}

struct made_up_site made_up_site(uint64_t *seed, int release)
{
	struct made_up_site site = {.release = release};
	struct maker maker = {.seed = seed, .site = &site};

	add_settings(&maker);
	for (int i = 0; i < MADE_UP_KINDS; i++) {
		add_kind(&maker, &site.kinds[i], i);
	}
	for (int i = 0; i < MADE_UP_QUEUES; i++) {
		add_queue(&maker, i);
	}
	site.slurm_conf = buf_finish(&maker.out, &test_arena);
	add_accounting(&maker, site.slurm_conf);
	site.accounting = buf_finish(&maker.out, &test_arena);
	if (site.has_blocks) {
		add_topology(&maker);
		site.topology_conf = buf_finish(&maker.out, &test_arena);
	}
	add_reservations(&maker);
	site.setup = buf_finish(&maker.out, &test_arena);
	made_up_filters(&site, seed);
	return site;
}
