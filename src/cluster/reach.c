#include "cluster/reach.h"

struct child *cluster_start(struct cluster *cluster, const struct step *step, const char *input,
			    child_sink *sink, void *context)
{
	(void)cluster;
	return child_start(step, input, sink, context);
}

bool cluster_run_in_front(struct cluster *cluster, struct words argv, struct error *err)
{
	(void)cluster;
	return child_run_in_front(argv, err);
}
