#include "session/capture.h"

#include "run/signals.h"
#include "session/state.h"

enum { SHELL_DEADLINE_MS = 25000 };

void capture_start(struct task *capture, struct cluster *cluster,
		   const struct command_spec *command, const char *input)
{
	task_fini(capture);
	capture->child =
		remote_start(&cluster->remote, command, input, child_collect, &capture->output);
}

bool capture_succeeded(const struct task *capture, struct error *err)
{
	SCOPED(arena_fini) struct arena scratch = {0};

	return command_outcome(&scratch, &capture->child->end, err) == OUTCOME_COMPLETE;
}

bool capture_wait_any(void)
{
	if (!signals_quit()) {
		children_wait(-1, INT32_MAX);
	}
	return !signals_quit();
}

void capture_plan_shell(struct command_spec *command, struct arena *arena, const char *script)
{
	words_add_all(&command->argv, arena, WORDS("sh", "-c", script, "sh"));
	if (!command->deadline_ms) {
		command->deadline_ms = SHELL_DEADLINE_MS;
	}
}
