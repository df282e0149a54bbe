/* What MPI programs, PyTorch and conda need in order to start. */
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

/* Where DRAFT activates an environment and nothing gives it conda: a module that would; or NULL. */
const char *conda_module_to_load(const struct checker *checker, const struct draft *draft);

#endif
