/* Setting up a team from what people type: in options, a roster or the dashboard's form. */
#ifndef BERTH_BUDGET_TEAM_EDIT_H
#define BERTH_BUDGET_TEAM_EDIT_H

#include "session/cluster.h"

enum team_field {
	TEAM_NAME,
	TEAM_MEMBERS,
	TEAM_ACCOUNT,
	TEAM_SINCE,
	TEAM_UNTIL,
	TEAM_BUDGET,
	TEAM_STORAGE,
	TEAM_FIELD_COUNT
};

/* As its key in a file, and its option. */
extern const char *const team_field_names[TEAM_FIELD_COUNT];

/* The team of that NAME to change, or else a new one with the site's usual figures. */
struct team team_edit_start(const struct team_list *teams, const char *name);
/* An empty TEXT unsets the field. TEXT is borrowed. */
bool team_edit_set(struct team *team, enum team_field field, const char *text, struct arena *arena,
		   struct error *err);
/* What team_edit_set reads back. */
const char *team_edit_text(const struct team *team, enum team_field field, struct arena *arena);
/* Whether the fields make a team; if not, *FAULT is the one to change. */
bool team_edit_is_whole(const struct team *team, enum team_field *fault, struct error *err);

/* These ask the password database, which can hang. Elsewhere than here, any plain name passes. */
bool team_edit_user_exists(const struct cluster *cluster, const char *name);
bool team_edit_check_members(const struct cluster *cluster, struct words members,
			     struct error *err);

enum account_check {
	ACCOUNT_FINE,
	ACCOUNT_UNCHECKED, /* only the user's own are read, and a teacher may watch another */
	ACCOUNT_MISSPELT
};

/* From SOURCE_LIMITS. Unless it is fine, ERR says why. */
enum account_check team_edit_check_account(const struct cluster *cluster, const char *account,
					   struct arena *arena, struct error *err);
/* The site whose teams these are; NULL if that is not known yet. */
const char *team_edit_site(const struct cluster *cluster);
/* Puts each of CHANGED in TEAMS and in its file. After a failure, the earlier ones stay saved. */
bool team_edit_save(const struct cluster *cluster, struct team_list *teams,
		    const struct team_list *changed, struct arena *arena, struct error *err);
/* A copy of the profile's list, to change. */
struct team_list team_edit_list(const struct cluster *cluster, struct arena *arena);

#endif
