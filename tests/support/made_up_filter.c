#include "base/buf.h"
#include "tests/support/made_up.h"

/* A rule of job_submit.lua; $ stands for one of its choices. */
struct rule {
	int percent;
	const char *choices, *code;
};

static const struct rule rules[] = {
	/* Required and forbidden options. */
	{12, "-", "if job.time_limit == slurm.NO_VAL then return refuse('Give --time.') end"},
	{8, "-", "if not job.partition then return refuse('Name a partition.') end"},
	{8, "-", "if not memory then return refuse('Say how much memory the job needs.') end"},
	{15, "-", "if job.req_nodes or job.exc_nodes then return refuse('Do not name nodes.') end"},
	{12, "p0 p1",
	 "if job.partition == '$' and job.shared == 0 then return refuse('No --exclusive here.') "
	 "end"},
	{10, "p1 p3",
	 "if job.partition == '$' and memory then return refuse('No memory option here.') end"},
	{15, "p2", "if job.partition == '$' and not gpus then return refuse('Ask for a GPU.') end"},
	/* Routing. */
	{30, "p2 p2,p3",
	 "if gpus and (job.partition or 'p0') == 'p0' then job.partition = '$' end"},
	{25, "30 120", "if not job.partition and minutes > $ then job.partition = 'p1' end"},
	{10, "20 60", "if not gpus then job.partition = minutes <= $ and 'p0' or 'p1' end"},
	/* QOS swaps. */
	{20, "60 240",
	 "if team and (job.qos or 'normal') == 'normal' and minutes > $ then job.qos = 'long' end"},
	{10, "high", "if team and gpus and not job.qos then job.qos = '$' end"},
	/* Time caps. */
	{12, "480 1440", "if minutes > $ then return refuse('No job may run so long.') end"},
	{12, "240 1440",
	 "if minutes > $ then job.time_limit = $ slurm.log_user('Time cut to $.') end"},
	{10, "10 120", "if job.time_limit == slurm.NO_VAL then job.time_limit = $ end"},
	/* Sharing. */
	{20, "p1 p3", "if job.partition == '$' then job.shared = 0 end"},
	{15, "-", "slurm.log_user('Scratch is purged on Friday.')"},
};

static const char lua_start[] =
	"local function refuse(why) slurm.log_user('%s', why) return slurm.ERROR end\n"
	"function slurm_job_modify() return slurm.SUCCESS end\n"
	"function slurm_job_submit(job, partitions, uid)\n"
	"if uid == 0 then return slurm.SUCCESS end\n"
	"local minutes = job.time_limit == slurm.NO_VAL and 0 or job.time_limit\n"
	"local memory = job.min_mem_per_node or job.min_mem_per_cpu or job.mem_per_tres\n"
	"local team = (job.account or 'team') == 'team'\n"
	"local gpus = ((job.tres_per_node or '') .. (job.tres_per_job or '') .. "
	"(job.tres_per_task or '')):find('gres')\n";

static void add_rule(struct buf *out, const struct rule *rule, uint64_t *seed)
{
	const char *choice = made_up_pick(seed, rule->choices);

	for (const char *c = rule->code; *c; c++) {
		if (*c == '$') {
			buf_add(out, choice);
		} else {
			buf_add_char(out, *c);
		}
	}
	buf_add(out, "\n");
}

static void add_lua(struct made_up_site *site, uint64_t *seed)
{
	struct buf out = {0};

	buf_add(&out, lua_start);
	site->needs_account = made_up_chance(seed, 12);
	if (site->needs_account) {
		buf_add(&out, "if not job.account then return refuse('Name an account.') end\n");
	}
	for (size_t i = 0; i < COUNT_OF(rules); i++) {
		if (made_up_chance(seed, rules[i].percent)) {
			add_rule(&out, &rules[i], seed);
		}
	}
	buf_add(&out, "return slurm.SUCCESS\nend\n");
	site->job_submit_lua = buf_finish(&out, &test_arena);
}

static void add_user_defaults(struct made_up_site *site, uint64_t *seed)
{
	const char *first = made_up_pick(seed, "time=45 partition=p1 qos=high account=side "
					       "*:time=20 sbatch:*:qos=long");
	const char *second =
		made_up_pick(seed, "mem=3G cpus-per-task=2 *:*:mem-per-cpu=1500M "
				   "srun:*:partition=p3 sbatch:elsewhere:partition=p2");

	site->slurm_conf = text("%sCliFilterPlugins=user_defaults\n", site->slurm_conf);
	site->setup = text("%smkdir home/alice/.slurm\n"
			   "printf '%s\\n%s\\n' >home/alice/.slurm/defaults\n",
			   site->setup, first, second);
}

void made_up_filters(struct made_up_site *site, uint64_t *seed)
{
	int roll = made_up_below(seed, 100);
	const char *plugins = roll < 22	  ? "lua"
			      : roll < 25 ? "require_timelimit,lua"
			      : roll < 31 ? "require_timelimit"
			      : roll < 38 ? "all_partitions"
					  : NULL;

	if (plugins) {
		site->slurm_conf = text("%sJobSubmitPlugins=%s\n", site->slurm_conf, plugins);
		site->rewrites_jobs = true;
	}
	if (roll < 25) {
		add_lua(site, seed);
	}
	if (made_up_chance(seed, 12)) {
		add_user_defaults(site, seed);
		site->rewrites_jobs = true;
	}
}
