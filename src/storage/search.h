/* Finds the directories of a place, among the lists that quota/probe_command.h describes. */
#ifndef BERTH_STORAGE_SEARCH_H
#define BERTH_STORAGE_SEARCH_H

#include "base/words.h"

#include <stdint.h>

struct search_result {
	struct words paths; /* of the last list, the best first; only one unless it has a search */
	int64_t within; /* the index of the list that holds an asked path, or UNKNOWN. The second of
			   PATHS is then the directory of that list. */
};

/* It may hang on a dead mount. */
struct search_result search_places(struct words places, struct arena *arena);
/* The same in children of this process, which must be a probe. It leaves out what hangs. */
struct search_result search_places_warily(struct words places, struct arena *arena);

#endif
