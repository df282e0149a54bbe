/* Keeps the user's teams, each in a file that can be handed to its members. */
#ifndef BERTH_SITE_TEAM_FILE_H
#define BERTH_SITE_TEAM_FILE_H

#include "site/team.h"

/* Each changes TEAMS, which are all those of the site, and the files that it concerns. */

/* Adds each of CHANGED, or replaces the one of its name. */
bool team_file_save(struct team_list *teams, const struct team_list *changed, const char *site,
		    struct arena *arena, struct error *err);
/* NAME must be among TEAMS. */
bool team_file_remove(struct team_list *teams, const char *name, struct arena *arena,
		      struct error *err);

#endif
