/* The commands of a new script: what sets the job up, and then what the user typed. */
#ifndef BERTH_COMPOSE_BODY_H
#define BERTH_COMPOSE_BODY_H

#include "advice/advice.h"
#include "compose/command_line.h"
#include "compose/compose.h"
#include "compose/draft.h"

/* For OUT's request. Sets OUT's faults, and adds to its remarks. */
const char *body_write(const struct checker *checker, const struct draft *draft,
		       struct composition *out);
/* Warns if OUT's request gives several nodes to a script that had one, and can use no more. */
void body_check_edited(const struct checker *checker, const struct request *original,
		       struct composition *out);

/* WHY is copied. */
void composition_set_fault(struct composition *out, enum field field, const char *why);

/* programs.c: what MPI programs, PyTorch and conda need in order to start. */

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

/* recipe_fields.c */

/* These two change OUT's asked request. */
void recipe_read_csv(const struct checker *checker, const struct draft *draft,
		     struct composition *out);
void recipe_read_options(const struct checker *checker, const struct draft *draft,
			 struct composition *out);
/* Changes its final request, which must have its commands; or its script, if that is edited. */
void recipe_add_parts(const struct checker *checker, const struct draft *draft,
		      struct composition *out);

/* gpu_total.c: a total of GPUs, as sbatch's -G means it, turned into what this cluster takes. */

/* How many nodes REQUEST gets; 0 where that is left to the scheduler. */
int64_t request_fixed_nodes(const struct request *request);

/*
 * Makes REQUEST's total a count for each node where it divides evenly, since every scheduler takes
 * that. Sets the nodes if it must. False if the cluster cannot be asked for exactly that total.
 */
bool gpu_total_spread(const struct checker *checker, struct request *request, struct error *err);

#endif
