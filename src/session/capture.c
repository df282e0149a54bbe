#include "session/capture.h"

#include "run/signals.h"
#include "session/transport.h"

enum { SHELL_DEADLINE_MS = 25000 };

void errand_start(struct errand *errand, struct cluster *cluster, const struct step *step,
		  const char *input)
{
	errand_fini(errand);
	errand->child = cluster_start(cluster, step, input, child_collect, &errand->output);
}

bool errand_has_ended(const struct errand *errand)
{
	return errand->child && errand->child->ended;
}

bool errand_succeeded(const struct errand *errand, struct error *err)
{
	struct arena scratch = {0};
	bool ok = step_outcome(&scratch, &errand->child->end, err) == OUTCOME_COMPLETE;

	arena_fini(&scratch);
	return ok;
}

void errand_fini(struct errand *errand)
{
	child_free(errand->child);
	buf_fini(&errand->output);
	*errand = (struct errand){0};
}

bool errands_wait(void)
{
	if (!signals_quit()) {
		children_wait(-1, INT32_MAX);
	}
	return !signals_quit();
}

void errand_plan_shell(struct step *step, struct arena *arena, const char *script)
{
	step_add_words(step, arena, "sh -c");
	words_add(&step->argv, arena, script);
	words_add(&step->argv, arena, "sh");
	step->deadline_ms = step->deadline_ms ? step->deadline_ms : SHELL_DEADLINE_MS;
}
