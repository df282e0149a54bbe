/* The verdict on a whole script, and with it the members of the table of rules that it builds on.
 */
#ifndef BERTH_ADAPTER_SLURM_CTLD_CHECK_H
#define BERTH_ADAPTER_SLURM_CTLD_CHECK_H

#include "adapter/slurm/ctld/job_assoc.h"
#include "adapter/slurm/sbatch/request.h"

/* The member of the table of rules. The request is the script's own, whatever is imposed. */
struct request slurm_check(const struct check_input *input, struct report *report);
/* Whether PART must not reach the controller, not even in a dry run. */
bool slurm_would_crash(const struct facts *facts, const struct part *part);

#endif
