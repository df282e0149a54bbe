#include "base/text.h"
#include "tests/support/lab.h"
#include "tests/support/made_up.h"

#include <stdlib.h>

/* By default, backfill ends a pass when the second changes, and counts it (bf_max_time). */
static const char slurm_conf[] =
	"SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,"
	"default_queue_depth=5000,bf_interval=1,bf_resolution=600,bf_max_job_test=5000,"
	"bf_max_time=30,bf_yield_interval=10000000,bf_continue,max_sched_time=15\n"
	"NodeName=nudge CPUs=1 RealMemory=9000\n"
	"PartitionName=nudge Nodes=nudge Hidden=YES RootOnly=YES\n";

static void write_file(const char *profile, const char *name, const char *content, const char *end)
{
	if (content && *content) {
		test_write(text("%s/%s", profile, name), text("%s%s", content, end));
	}
}

const char *made_up_lab(const struct made_up_site *site, const char *name)
{
	const char *profile = text("%s/%s", text_or(getenv("BERTH_KEEP_SITES"), test_root()), name);

	test_shell("rm -rf %s && mkdir -p %s", test_quote(profile), test_quote(profile));
	write_file(profile, "slurm.conf", site->slurm_conf,
		   /* 24.11 will not start with a block that is short of nodes. */
		   text("%s%s", slurm_conf, site->has_blocks ? "NodeName=spare CPUs=1\n" : ""));
	write_file(profile, "accounting", site->accounting,
		   "add qos nudge\nmodify user root set QOS+=nudge\n");
	write_file(profile, "gres.conf", site->gres_conf, "");
	write_file(profile, "topology.conf", site->topology_conf,
		   "BlockName=nudge Nodes=nudge,spare\n");
	write_file(profile, "job_submit.lua", site->job_submit_lua, "");
	write_file(profile, "setup", site->setup, "");
	return lab_open(profile);
}
