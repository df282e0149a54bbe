/* Which of OpenPBS's queues are reservations, and which nodes they have. */
#ifndef BERTH_ADAPTER_PBS_COMMON_RESERVATIONS_H
#define BERTH_ADAPTER_PBS_COMMON_RESERVATIONS_H

#include "model/native.h"

#include <stdbool.h>

/* The native key of a kind of node that lists the queues of its reservations. */
#define RESERVED_FOR "reservation"

/* Whether the queue NAME, with those ATTRIBUTES, is the one that pbs_rsub made for a reservation.
 */
bool pbs_is_reservation(const char *name, struct native attributes);

#endif
