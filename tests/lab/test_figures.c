/* On busy clusters, berth's figures are those of squeue, scontrol and sshare. */
#include "base/clock.h"
#include "base/text.h"
#include "tests/support/lab.h"

#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 300000 };

/* It changes with each pass of a scheduler, and each start or end of a job. */
#define ACTIVITY "sdiag | grep -E 'Total cycles|^Jobs (started|completed|failed)' >&2"

/*
 * The queue moves, so the oracle is asked before and after, until it has held still. Two equal
 * answers do not show that: a short job can come and go between them, and so can a reason.
 */
static void assert_agree(const char *lab, const char *oracle, const char *berth, const char *filter)
{
	for (int64_t until_ms = clock_steady_ms() + PATIENCE_MS; clock_steady_ms() < until_ms;
	     sleep(1)) {
		struct ran before = lab_shell(lab, "alice",
					      "set -o pipefail; " ACTIVITY " && %s | sort", oracle);
		struct ran ours = lab_shell(
			lab, "alice", "set -o pipefail; berth %s --json --fresh | jq -r %s | sort",
			berth, test_quote(filter));
		struct ran after = lab_shell(lab, "alice", "%s | sort; " ACTIVITY, oracle);

		assert_int_equal(before.status, 0);
		assert_true(strlen(before.out) > 0);
		assert_string_equal(ours.err, "");
		assert_int_equal(ours.status, 0);
		if (text_equal(before.out, after.out) && text_equal(before.err, after.err)) {
			assert_string_equal(ours.out, before.out);
			return;
		}
	}
	test_fail("the figures never held still: %s", oracle);
}

static void assert_jobs_agree(const char *lab)
{
	static const char squeue[] =
		"SLURM_BITSTR_LEN=0 squeue -ah -o '%i|%j|%u|%a|%P|%T|%r|%N|%C'";
	static const char filter[] =
		".jobs[] | [.id, .name, .user, .account, .queue, .native_state, .reason // "
		"\"None\", .nodes // \"\", .cpus] | join(\"|\")";

	assert_agree(lab, text("%s --me", squeue), "jobs", filter);
	assert_agree(lab, squeue, "jobs --all", filter);
	assert_agree(lab, text("%s -u bob", squeue), "jobs --user bob", filter);
	assert_agree(lab, text("%s -A $(sshare -nPU -o Account | paste -sd,)", squeue),
		     "jobs --team", filter);
	assert_agree(lab, "squeue -ahr --me | wc -l", "status", "[.job_counts[]] | add");
	assert_agree(lab, "squeue -ahr --me -t running | wc -l", "status", ".job_counts.running");
}

static void assert_nodes_agree(const char *lab)
{
	static const char each_node[] =
		"scontrol -ado show node | awk '{ delete v; for (i = 1; i <= NF; i++) { split($i, "
		"p, \"=\"); v[p[1]] = p[2] }; "
		"print v[\"NodeName\"], v[\"Sockets\"] * v[\"CoresPerSocket\"], v[\"CPUTot\"], "
		"v[\"CPUTot\"] - v[\"CPUAlloc\"], "
		"v[\"RealMemory\"], v[\"RealMemory\"] - v[\"AllocMem\"], v[\"AvailableFeatures\"], "
		"v[\"Partitions\"] }'";
	/* By another route than berth's: what is configured, less what is allocated. */
	static const char each_gpu[] =
		"scontrol -ao show node | awk '{ delete all; delete used; for (i = 1; i <= NF; "
		"i++) if ($i ~ /^(Cfg|Alloc)TRES=/) "
		"for (n = split($i, t, \",\"); n; n--) if (split(t[n], p, /^gres.gpu:|=/) == 3 && "
		"p[1] == \"\") "
		"{ if ($i ~ /^Cfg/) all[p[2]] = p[3]; else used[p[2]] = p[3] }; "
		"for (type in all) print substr($1, 10), type, all[type], all[type] - used[type] "
		"}'";

	assert_agree(lab, each_node, "nodes",
		     ".nodes[] | [.name, .cores, .cpus, .cpus_free, .mem_bytes / 1048576, "
		     ".mem_free_bytes / 1048576, "
		     "(.features | join(\",\")), (.queues | join(\",\"))] | join(\" \")");
	assert_agree(lab, each_gpu, "nodes",
		     ".nodes[] | .name as $n | .gpus[] | [$n, .type, .total, .free] | join(\" \")");
	assert_agree(
		lab,
		"sinfo -ah -o '%R %D %C' | awk '{ split($3, c, \"/\"); print $1, $2, c[2], c[4] }'",
		"queues", ".queues[] | [.name, .node_count, .cpus_free, .cpus] | join(\" \")");
}

static void assert_budgets_agree(const char *lab)
{
	static const char sshare[] =
		"sshare -nPa -A $(sshare -nPU -o Account | paste -sd,) -o "
		"Account,User,GrpTRESMins,GrpTRESRaw,TRESRunMins | "
		"awk -F'|' 'function b(s) { return match(s, /billing=[0-9]+/) ? substr(s, RSTART + "
		"8, RLENGTH - 8) : \"unlimited\" } "
		"{ sub(/^ */, \"\", $1); if ($2) print $1, $2, b($4), b($5); "
		"else print $1, b($3), b($4), b($5), $3 ? b($3) - b($4) - b($5) : \"unlimited\" }'";

	assert_agree(
		lab, sshare, "budget",
		"def minutes: if type == \"number\" then . * 60 | round else . end; .accounts[] | "
		".name as $a | "
		"([$a, (.limit_su, .spent_su, .reserved_su, .left_su | minutes)], "
		"(.members[] | [$a, .user, (.spent_su, .reserved_su | minutes)])) | join(\" \")");
}

static void assert_figures_agree(const char *site)
{
	const char *lab = lab_open(site);

	lab_empty(lab);
	assert_contains(test_shell("tests/lab/slurm-lab load %s 200", lab).err, "200 of 200");
	/* Until something has been spent and a GPU is taken, agreement would show little. */
	lab_await(lab, "sshare -nP -A root -o GrpTRESRaw | grep -q 'billing=[1-9]' && squeue -h -t "
		       "running -O tres-alloc:200 | grep -q gpu");
	assert_jobs_agree(lab);
	assert_nodes_agree(lab);
	assert_budgets_agree(lab);

	/* A recording says what the cluster said. */
	assert_int_equal(lab_shell(lab, "alice", "berth record busy").status, 0);
	assert_string_equal(
		lab_shell(
			lab, "alice",
			"SLURM_CONF=/none berth --replay busy nodes --json | jq '.nodes | length'")
			.out,
		lab_shell(lab, "alice", "scontrol -o show node | wc -l").out);
	assert_int_equal(lab_shell(lab, "alice", "berth doctor").status, 0);
	lab_empty(lab);
}

static void figures_agree_on_zaratan(void **state)
{
	assert_figures_agree("zaratan");
}

static void figures_agree_on_monsoon(void **state)
{
	assert_figures_agree("monsoon");
}

static void a_closed_queue_says_why(void **state)
{
	const char *lab = lab_open("ganymede2");
	const char *ask = "berth queues --json | jq -c '.queues[] | select(.name == \"%s\") | "
			  "[.open, .preemption, .why]'";

	assert_string_equal(lab_shell(lab, "alice", ask, "condo").out,
			    "[false,\"never\",\"only for account biology\"]\n");
	assert_string_equal(lab_shell(lab, "carol", ask, "condo").out, "[true,\"never\",null]\n");
	assert_string_equal(lab_shell(lab, "alice", ask, "gpu-preempt").out,
			    "[true,\"cancel\",null]\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(figures_agree_on_zaratan),
		cmocka_unit_test(figures_agree_on_monsoon),
		cmocka_unit_test(a_closed_queue_says_why),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
