#include "submit/dry_runs.h"

#include "base/text.h"
#include "session/capture.h"
#include "session/multi_cluster.h"
#include "session/state.h"
#include "session/transport.h"

#include <stdlib.h>

enum { MAX_KEPT = 32 };

struct question {
	struct outgoing job;
	struct dry_run answer;
};

struct dry_runs {
	struct arena arena;
	struct question asked[MAX_KEPT];
	size_t answered; /* the next is that of CAPTURE */
	struct capture capture;
	const char *outage; /* why the last went unanswered, or NULL */
};

const char *dry_runs_obstacle(const struct cluster *cluster)
{
	if (cluster->mode != CLUSTER_LIVE) {
		return cluster_is_recorded(cluster) ? "this is a recording" : "berth is offline";
	}
	if (!cluster->adapter || !cluster->adapter->plan_dry_run) {
		return cluster->remote.rest ? "there is none over REST" : "there is none here";
	}
	return cluster->profile.forbids_dry_runs ? "the site's profile forbids it" : NULL;
}

bool dry_runs_poll(struct cluster *cluster)
{
	struct dry_runs *all = cluster->dry_runs;

	if (all && capture_has_ended(&all->capture)) {
		struct dry_run answer = cluster->adapter->finish_dry_run(
			buf_text(&all->capture.output), &all->capture.child->end, &all->arena);

		all->outage = answer.outcome == DRY_RUN_UNANSWERED ? answer.message : NULL;
		all->asked[all->answered++].answer = answer;
		capture_fini(&all->capture);
		cluster->generation++;
	}
	return all && all->capture.child;
}

static bool are_same_words(struct words a, struct words b)
{
	for (size_t i = 0; i < a.count && a.count == b.count; i++) {
		if (!text_equal(a.items[i], b.items[i])) {
			return false;
		}
	}
	return a.count == b.count;
}

static bool is_same_job(const struct outgoing *a, const struct outgoing *b)
{
	return text_equal(a->job.script, b->job.script) &&
	       text_equal(a->job.directory, b->job.directory) && a->is_rerun == b->is_rerun &&
	       a->within_s == b->within_s && are_same_words(a->job.variables, b->job.variables) &&
	       are_same_words(a->command, b->command);
}

static const struct dry_run *copy_answer(struct dry_run answer, struct arena *arena)
{
	answer.message = arena_strdup(arena, answer.message);
	answer.queue = arena_strdup(arena, answer.queue);
	answer.nodes = arena_strdup(arena, answer.nodes);
	return arena_copy(arena, &answer, sizeof answer);
}

const struct dry_run *dry_runs_find(struct cluster *cluster, const struct outgoing *job,
				    struct arena *arena)
{
	const struct dry_runs *all = cluster->dry_runs;

	dry_runs_poll(cluster);
	for (size_t i = 0; all && i < all->answered; i++) {
		if (is_same_job(&all->asked[i].job, job)) {
			return copy_answer(all->asked[i].answer, arena);
		}
	}
	return all && all->outage ? copy_answer((struct dry_run){.message = all->outage}, arena)
				  : NULL;
}

void dry_runs_start(struct cluster *cluster, const struct outgoing *job, const char *name)
{
	if (dry_runs_poll(cluster)) {
		return;
	}
	if (!cluster->dry_runs || cluster->dry_runs->answered == MAX_KEPT) {
		dry_runs_forget(cluster);
		cluster->dry_runs = xcalloc(1, sizeof *cluster->dry_runs);
	}
	struct dry_runs *all = cluster->dry_runs;
	struct outgoing *copy = &all->asked[all->answered].job;
	struct step step = {.as_login = true};

	*copy = outgoing_copy(job, &all->arena);
	cluster->adapter->plan_dry_run(&(struct action){.name = name,
							.command = copy->command,
							.within_s = copy->within_s},
				       &all->arena, &step);
	step.argv = cluster_add_cluster_flag(cluster, step.argv, &all->arena);
	outgoing_prepare_step(cluster, copy, &step, &all->arena);
	capture_start(&all->capture, cluster, &step, copy->command.count ? NULL : copy->job.script);
}

void dry_runs_forget(struct cluster *cluster)
{
	if (cluster->dry_runs) {
		capture_fini(&cluster->dry_runs->capture);
		arena_fini(&cluster->dry_runs->arena);
		free(cluster->dry_runs);
		cluster->dry_runs = NULL;
	}
}
