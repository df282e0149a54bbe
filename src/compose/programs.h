/* What MPI programs and PyTorch need in order to start on several nodes. */
#ifndef BERTH_COMPOSE_PROGRAMS_H
#define BERTH_COMPOSE_PROGRAMS_H

#include "advice/advice.h"
#include "compose/command_line.h"
#include "compose/draft.h"

/* How the tasks of LINE are started. The scheduler must have a launcher. */
struct launch program_launch(const struct checker *checker, const struct draft *draft,
			     const struct request *request, const struct command_line *line);

bool torchrun_is_named(const struct command_line *line);
/* LINE with torchrun before each Python program, unless it starts its own workers. */
struct command_line torchrun_put_before(const struct command_line *line, struct arena *arena);
/* Lines that tell torchrun of the nodes and GPUs, as far as LINE does not. */
const char *torchrun_setup(const struct checker *checker, const struct request *request,
			   const struct command_line *line, bool has_several_nodes);

#endif
