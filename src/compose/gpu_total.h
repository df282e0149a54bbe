/* A total of GPUs, as sbatch's -G means it, turned into what this cluster takes. */
#ifndef BERTH_COMPOSE_GPU_TOTAL_H
#define BERTH_COMPOSE_GPU_TOTAL_H

#include "advice/advice.h"

/* How many nodes REQUEST gets; 0 where that is left to the scheduler. */
int64_t request_fixed_nodes(const struct request *request);

/*
 * Makes REQUEST's total a count for each node where it divides evenly, since every scheduler takes
 * that. Sets the nodes if it must. False if the cluster cannot be asked for exactly that total.
 */
bool gpu_total_spread(const struct checker *checker, struct request *request, struct error *err);

#endif
