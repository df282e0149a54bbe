#include "advice/wording.h"
#include "base/diff.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "budget/members.h"
#include "compose/compose.h"
#include "inventory/capacity.h"
#include "inventory/limits.h"
#include "jobs/history.h"
#include "jobs/list.h"
#include "jobs/why.h"
#include "session/job_ops.h"
#include "session/state.h"
#include "storage/disks.h"
#include "submit/submission.h"
#include "tests/fuzz/fuzz.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_ROWS = 8, COLUMNS = 80 };

static struct cluster *open_recording(const char *directory)
{
	struct error err;
	struct cluster *cluster =
		cluster_open(&(struct cluster_options){.replay = directory}, &err);

	if (!cluster) {
		fuzz_fail(err.text, __FILE__, __LINE__);
	}
	arena_copy(&fuzz_arena, &cluster, sizeof(struct cluster *)); /* reachable, so no leak */
	return cluster;
}

static struct cluster *open_bare(const struct adapter *adapter)
{
	struct cluster *cluster = open_recording("data/demo");

	cluster->adapter = adapter;
	for (enum source source = 0; source < SOURCE_BALANCE; source++) {
		cluster->pollers[source].params.reader = adapter->readers[source];
	}
	return cluster;
}

void scenes_open(void (*add)(const char *name, struct cluster *cluster))
{
	glob_t found;

	require(glob(arena_printf(&fuzz_arena, "%s/*", getenv("BERTH_FUZZ_SCENES")), 0, NULL,
		     &found) == 0);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		struct cluster *cluster = open_recording(found.gl_pathv[i]);

		cluster_fetch(cluster, WANT_EVERYTHING, INT32_MAX);
		add(arena_strdup(&fuzz_arena, strrchr(found.gl_pathv[i], '/') + 1), cluster);
	}
	globfree(&found);
	for (size_t i = 0; adapters[i]; i++) {
		for (const struct adapter *adapter = adapters[i]; adapter;
		     adapter = adapter == adapters[i] ? adapter->over_rest : NULL) {
			add(arena_printf(&fuzz_arena, "bare-%s", adapter->name),
			    open_bare(adapter));
		}
	}
}

void fuzz_show_table(struct table table)
{
	size_t count = table.row_count < SHOWN_ROWS ? table.row_count : SHOWN_ROWS;
	int widths[TABLE_MAX_COLUMNS];
	struct cell cell = {0};

	table_layout(&table, 0, count, COLUMNS, true, widths);
	for (size_t i = 0; i < count * table.column_count; i++) {
		table_cell(&table, i / table.column_count, i % table.column_count, &cell);
		require_clean(buf_text(&cell.text));
	}
	buf_fini(&cell.text);
}

static void show_nodes(const struct cluster *cluster, struct arena *arena)
{
	struct queue_rows queues = queues_choose(cluster, &(struct node_choice){0}, true, arena);
	const struct inventory *inventory = cluster_facts(cluster).inventory;

	fuzz_show_table(queues_table(&queues));
	if (inventory) {
		struct node_group pool =
			node_group_choose(inventory, &(struct node_choice){0}, arena);
		struct node_groups kinds = node_group_kinds(&pool, arena);

		fuzz_show_table(nodes_table(&pool, "queue"));
		fuzz_show_table(kinds_table(&kinds));
	}
}

/* JOB as the commands about one job see it. */
static void show_job(const struct cluster *cluster, const struct job *job, struct arena *arena)
{
	const struct job_ops *ops = cluster_job_ops(cluster);
	struct job_origin origin = {.command = job_detail_of(job)->command};
	struct facts facts = cluster_facts(cluster);

	require(why_explain(cluster, job, arena).headline);
	if (job_has_ended(job)) {
		history_describe(cluster, (struct job_set){&job, 1}, arena);
	}
	if (ops->restate) {
		origin.script = "#!/bin/sh\ntrue\n";
		ops->restate(&facts, job, &origin, NULL, arena);
	}
	if (ops->log_name) {
		ops->log_name(&facts, job, &origin, false, arena);
	}
}

/* The first job in each state. JOBS may be NULL. */
static void show_jobs(const struct cluster *cluster, const struct job_list *jobs,
		      struct arena *arena)
{
	unsigned shown = 0;

	for (size_t i = 0; jobs && i < jobs->count; i++) {
		if (!(shown & 1U << jobs->items[i]->state)) {
			shown |= 1U << jobs->items[i]->state;
			show_job(cluster, jobs->items[i], arena);
		}
	}
}

void scene_show(const struct cluster *cluster, struct arena *arena)
{
	struct limit_rows limits = limits_choose(cluster, NULL, NULL, NULL, arena);
	struct place_list places = places_read(cluster, arena);
	struct checker checker = cluster_checker(cluster, arena);
	struct budget_list budgets;

	for (enum whose whose = 0; whose < WHOSE_COUNT; whose++) {
		struct job_rows rows = jobs_choose(
			cluster, &(struct job_choice){.whose = whose, .fold = true}, arena);

		fuzz_show_table(jobs_table(&rows));
	}
	show_jobs(cluster, checker.facts.all_jobs, arena);
	show_jobs(cluster, checker.facts.history, arena);
	show_nodes(cluster, arena);
	fuzz_show_table(limits_table(&limits));
	fuzz_show_table(places_table(&places));
	budgets_read(cluster, arena, &budgets);
	fuzz_show_table(budgets_table(&budgets));
	for (size_t i = 0; i < budgets.count && i < SHOWN_ROWS; i++) {
		fuzz_show_table(members_table(&budgets.items[i]));
	}
	advice_rank(&checker,
		    &(struct request){.cpus_per_task = 4, .wall_s = HOUR_S, .body = "true"}, false);
}

void scene_check(const struct checker *checker, const char *text, size_t length)
{
	struct review review = advice_check(checker, text, length);
	struct fix_list fixes = advice_fixes(checker, text, length);
	struct draft draft = {0};
	struct error err;

	check_result_price(&review.result, checker->arena);
	for (size_t i = 0; i < review.result.finding_count; i++) {
		const struct finding *finding = &review.result.findings[i];

		require(finding->rule && finding->message && *finding->message);
		for (size_t j = 0; j < finding->edits.count; j++) {
			require(finding->edits.items[j].offset + finding->edits.items[j].removed <=
				length);
		}
	}
	require(review.result.verdict <= VERDICT_UNKNOWN || review.result.finding_count);
	for (size_t i = 0; i < fixes.count; i++) {
		const char *fixed = fixes.items[i].script;

		require(advice_check(checker, fixed, strlen(fixed)).result.verdict <=
			VERDICT_UNKNOWN);
	}
	struct fix automatic = advice_automatic_fix(checker, text, length, fixes);

	if (automatic.script) {
		require(automatic.summary && !automatic.changes_account);
		diff_texts(text, automatic.script, checker->arena);
	}
	if (draft_open(checker, &draft, text, length, &err)) {
		draft_set(&draft, FIELD_TIME, "90 min");
		draft_set(&draft, FIELD_CPUS, "3");
		require(draft_compose(checker, &draft).script);
	}
	draft_fini(&draft);
}
