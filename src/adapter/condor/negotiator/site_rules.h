/* What the schedd does to a job as it is submitted: job transforms, then submit requirements. */
#ifndef BERTH_ADAPTER_CONDOR_NEGOTIATOR_SITE_RULES_H
#define BERTH_ADAPTER_CONDOR_NEGOTIATOR_SITE_RULES_H

#include "adapter/condor/submit/submit.h"

/* Applies the transform TEXT to JOB. Gives the line that berth cannot follow, or NULL. */
const char *condor_transform(const char *text, struct ad *job, struct arena *arena);
/* Changes JOB_CLASS as the schedd would. False, with a finding, if it is refused or unknown. */
bool condor_apply_site_rules(struct submit *submit, struct job_class *job_class);

#endif
