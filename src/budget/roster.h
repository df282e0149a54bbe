/* Teams from a roster, as a spreadsheet or a course's web site exports it. */
#ifndef BERTH_BUDGET_ROSTER_H
#define BERTH_BUDGET_ROSTER_H

#include "base/table.h"
#include "budget/roster_header.h"

enum { ROSTER_MAX_BYTES = 4 << 20, ROSTER_MAX_ROWS = 20000, ROSTER_MAX_TEAMS = 1000 };

struct roster {
	struct team_list teams;		  /* as they would be saved, in the roster's order */
	const struct team_list *existing; /* as they are now */
	struct words faults;		  /* of what was left out, as "row 7: ..." */
	struct words notes;		  /* sentences on how it was read */
	size_t changed_count;		  /* of the existing teams */
};

/* Fails if the file as a whole cannot be used. It asks the password database, which can hang. */
bool roster_read(const struct cluster *cluster, const struct buf *text,
		 const struct roster_options *options, struct arena *arena, struct roster *roster,
		 struct error *err);
/* The preview. */
struct table roster_table(const struct roster *roster);

#endif
