#include "session/dry_runs.h"

#include "base/text.h"
#include "session/capture.h"
#include "session/state.h"

#include <stdlib.h>

enum { MAX_KEPT = 32 };

struct dry_runs {
	struct arena arena;
	const char *keys[MAX_KEPT];
	struct dry_run answers[MAX_KEPT];
	size_t answered; /* the next key is that of CAPTURE */
	struct task capture;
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

	if (all && task_has_ended(&all->capture)) {
		struct dry_run answer = cluster->adapter->finish_dry_run(
			buf_text(&all->capture.output), &all->capture.child->end, &all->arena);

		all->outage = answer.outcome == DRY_RUN_UNANSWERED ? answer.message : NULL;
		all->answers[all->answered++] = answer;
		task_fini(&all->capture);
		cluster->generation++;
	}
	return all && all->capture.child;
}

static const struct dry_run *copy_answer(struct dry_run answer, struct arena *arena)
{
	answer.message = arena_strdup(arena, answer.message);
	answer.queue = arena_strdup(arena, answer.queue);
	answer.nodes = arena_strdup(arena, answer.nodes);
	return arena_copy(arena, &answer, sizeof answer);
}

const struct dry_run *dry_runs_answer(struct cluster *cluster, const char *key, struct arena *arena)
{
	const struct dry_runs *all = cluster->dry_runs;

	dry_runs_poll(cluster);
	for (size_t i = 0; all && i < all->answered; i++) {
		if (text_equal(all->keys[i], key)) {
			return copy_answer(all->answers[i], arena);
		}
	}
	return all && all->outage ? copy_answer((struct dry_run){.message = all->outage}, arena)
				  : NULL;
}

struct arena *dry_runs_prepare(struct cluster *cluster)
{
	if (dry_runs_poll(cluster)) {
		return NULL;
	}
	if (!cluster->dry_runs || cluster->dry_runs->answered == MAX_KEPT) {
		dry_runs_forget(cluster);
		cluster->dry_runs = xcalloc(1, sizeof *cluster->dry_runs);
	}
	return &cluster->dry_runs->arena;
}

void dry_runs_ask(struct cluster *cluster, const char *key, const struct command_spec *command,
		  const char *input)
{
	struct dry_runs *all = cluster->dry_runs;

	all->keys[all->answered] = key;
	capture_start(&all->capture, cluster, command, input);
}

void dry_runs_forget(struct cluster *cluster)
{
	if (cluster->dry_runs) {
		task_fini(&cluster->dry_runs->capture);
		arena_fini(&cluster->dry_runs->arena);
		free(cluster->dry_runs);
		cluster->dry_runs = NULL;
	}
}
