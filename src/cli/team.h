/* The parts of 'berth team'. */
#ifndef BERTH_CLI_TEAM_H
#define BERTH_CLI_TEAM_H

#include "budget/team_edit.h"
#include "cli/command.h"

/* Sets the fields of TEAM that options give, and checks its members and account. Complains. */
bool team_read_options(struct invocation *call, struct team *team);
/* Complains unless TEAM, which is called LABEL if that is not NULL, has all that it needs. */
bool team_require_whole(struct invocation *call, const struct team *team, const char *label);
/* Complains if it fails. */
bool team_check_account(struct invocation *call, const char *account);
enum exit_code team_import(struct invocation *call, struct team_list *teams);

/* Who is in TEAM, and what it has been given. */
void team_print_setup(struct invocation *call, const struct team *team);
/* The members "team", which is FIRST or null, and "teams" of an open object. */
void team_print_json(const struct team_list *all, const struct team *first);
/* The table of SHOWN or, for one team, all about it. */
enum exit_code team_report(struct invocation *call, const struct team_list *all,
			   const struct team_list *shown);

#endif
