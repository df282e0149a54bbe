/* The parts of a profile that are about budgets. */
#ifndef BERTH_SITE_TEAM_H
#define BERTH_SITE_TEAM_H

#include "base/error.h"
#include "model/span.h"

#include <stdint.h>

struct document;

enum { TEAM_MAX_MEMBERS = 5000 };

/* People who share a budget that the scheduler may know nothing of. */
struct team {
	const char *name;
	const char *account;  /* NULL for whichever they use */
	struct words members; /* empty for everyone in the account */
	int64_t since_s;      /* from when their jobs count, or UNKNOWN */
	int64_t until_s;      /* the end of their term; 0 if it has none */
	/* What they are asked to stay under together, or UNKNOWN. */
	int64_t budget_msu, storage_bytes;
	const char *file; /* that says who is in it */
};

struct team_list {
	struct team *items; /* no two of one name */
	size_t count;
	struct team usual; /* only the figures, which a new team starts with */
};

/* Where a site reports what is left: at most one of these is set. */
struct balance_source {
	struct words command;
	const char *file, *url;
};

struct team team_none(void);
/* False if it has only default figures, and no members or account. */
bool team_is_set(const struct team *team);
/* What a team that was given no name is called. */
const char *team_usual_name(const struct team *team);
/* True of everyone, if it is a whole account. */
bool team_includes(const struct team *team, const char *user);
/* Whether its spending is added up from its jobs, rather than being its account's. */
bool team_counts_jobs(const struct team *team);
/* Whether NAME could be that of a user or an account. */
bool team_name_is_plain(const char *name);
/* Takes "9000", "9,000 SU" and "9 kSU". */
bool team_parse_budget(const char *text, int64_t *msu, struct error *err);

/* In any case; NULL if there is none. */
struct team *teams_find(const struct team_list *teams, const char *name);
/* Adds TEAM, or replaces the one of its name. */
void teams_put(struct team_list *teams, struct team team, struct arena *arena);
struct words teams_names(const struct team_list *teams, struct arena *arena);
/* Those that include USER or, for someone who is in none, all of them. */
struct team_list teams_of(const struct team_list *teams, const char *user, struct arena *arena);
/* Whether any of them is added up from its jobs. */
bool teams_count_jobs(const struct team_list *teams);

/* What to ask the accounting for, so as to get every job of some teams. */
struct team_scope {
	struct words users, accounts; /* of all the teams that name any */
	bool any_user, any_account;   /* one of the teams names none */
	int64_t since_s;	      /* the earliest, or UNKNOWN */
};

/* With ONLY_COUNTED, of the teams that are added up from their jobs. */
struct team_scope teams_scope(const struct team_list *teams, bool only_counted,
			      struct arena *arena);

/* What holds every job that counts for any of them. */
struct span teams_span(const struct team_list *teams, struct arena *arena);

/* Each lays what DOC says over what is there. */
void teams_read(struct team_list *teams, struct document *doc);
void balance_source_read(struct balance_source *source, struct document *doc);
/* A profile for the site SITE that holds TEAMS alone. */
const char *teams_write(const struct team_list *teams, const char *site, struct arena *arena);

/* team_file.c: keeps the user's teams, each in a file that can be handed to its members. */

/* Each changes TEAMS, which are all those of the site, and the files that it concerns. */

/* Adds each of CHANGED, or replaces the one of its name. */
bool team_file_save(struct team_list *teams, const struct team_list *changed, const char *site,
		    struct arena *arena, struct error *err);
/* NAME must be among TEAMS. */
bool team_file_remove(struct team_list *teams, const char *name, struct arena *arena,
		      struct error *err);

#endif
