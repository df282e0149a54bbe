#include "budget/team_edit.h"

#include "base/date.h"
#include "base/text.h"
#include "site/team.h"

#include <pwd.h>
#include <string.h>

enum { MAX_NAME_BYTES = 200 };

const char *const team_field_names[TEAM_FIELD_COUNT] = {"name",	 "members", "account", "since",
							"until", "budget",  "storage"};

struct team team_edit_start(const struct team_list *teams, const char *name)
{
	const struct team *old = teams_find(teams, name);
	struct team team = old ? *old : teams->usual;

	team.name = old ? old->name : name;
	return team;
}

static bool set_name(struct team *team, const char *text, struct error *err)
{
	for (const char *at = text; *at;) {
		if (text_decode(&at) < 0) {
			return error_set(err,
					 "the name '%s' is not in UTF-8; a spreadsheet calls that "
					 "\"CSV UTF-8\"",
					 text);
		}
	}
	if (text_has_control(text, "") || strlen(text) > MAX_NAME_BYTES) {
		return error_set(err, "a team's name is one line of at most %d bytes",
				 MAX_NAME_BYTES);
	}
	team->name = text;
	return true;
}

bool team_edit_set(struct team *team, enum team_field field, const char *text, struct arena *arena,
		   struct error *err)
{
	switch (field) {
	case TEAM_NAME:
		return set_name(team, text, err);
	case TEAM_MEMBERS:
		team->members = words_unique(arena, words_split(arena, text, ", "));
		return true;
	case TEAM_ACCOUNT:
		team->account = text_or(text, NULL);
		return !*text || team_name_is_plain(text) ||
		       error_set(err, "'%s' cannot be a name", text);
	case TEAM_SINCE:
		team->since_s = UNKNOWN;
		return !*text || date_parse(text, &team->since_s, err);
	case TEAM_UNTIL:
		team->until_s = 0;
		return !*text || date_parse(text, &team->until_s, err);
	case TEAM_BUDGET:
		team->budget_msu = UNKNOWN;
		return !*text || team_parse_budget(text, &team->budget_msu, err);
	default:
		team->storage_bytes = UNKNOWN;
		return !*text || parse_bytes(text, &team->storage_bytes, err);
	}
}

const char *team_edit_text(const struct team *team, enum team_field field, struct arena *arena)
{
	struct label text = {""};

	if (field == TEAM_NAME || field == TEAM_ACCOUNT) {
		return text_or(field == TEAM_NAME ? team->name : team->account, "");
	}
	if (field == TEAM_MEMBERS) {
		return words_join(arena, team->members, ", ");
	}
	if (field == TEAM_SINCE && known(team->since_s)) {
		text = date_write(team->since_s);
	} else if (field == TEAM_UNTIL && team->until_s) {
		text = date_write(team->until_s);
	} else if (field == TEAM_BUDGET && known(team->budget_msu)) {
		text = label_printf("%.15g SU", (double)team->budget_msu / 1000);
	} else if (field == TEAM_STORAGE && known(team->storage_bytes)) {
		text = format_exact_bytes(team->storage_bytes);
	}
	return arena_strdup(arena, text.text);
}

bool team_edit_is_whole(const struct team *team, enum team_field *fault, struct error *err)
{
	*fault = TEAM_NAME;
	if (!text_or(team->name, NULL)) {
		return error_set(err, "a team needs a name");
	}
	*fault = TEAM_MEMBERS;
	if (!team_is_set(team)) {
		return error_set(err, "say who is in it: its members, or an account");
	}
	if (team->members.count > TEAM_MAX_MEMBERS) {
		return error_set(err, "a team may have at most %d members", TEAM_MAX_MEMBERS);
	}
	*fault = TEAM_SINCE;
	if ((team->members.count || team->until_s) && !known(team->since_s)) {
		return error_set(err, "give the day from which the members' jobs count");
	}
	*fault = TEAM_UNTIL;
	return !team->until_s || team->until_s > team->since_s ||
	       error_set(err, "the term must end after it starts");
}

bool team_edit_user_exists(const struct cluster *cluster, const char *name)
{
	return team_name_is_plain(name) && (!cluster_is_here(cluster) || getpwnam(name));
}

/* A misspelt member would count as one who has spent nothing. */
bool team_edit_check_members(const struct cluster *cluster, struct words members, struct error *err)
{
	for (size_t i = 0; i < members.count; i++) {
		if (!team_edit_user_exists(cluster, members.items[i])) {
			return error_set(err, "there is no user '%s' here", members.items[i]);
		}
	}
	return true;
}

enum account_check team_edit_check_account(const struct cluster *cluster, const char *account,
					   struct arena *arena, struct error *err)
{
	const struct policy *policy = cluster_facts(cluster).policy;

	if (!policy || policy_account(policy, account)) {
		return ACCOUNT_FINE;
	}
	const char *meant = words_nearest(policy_my_accounts(policy, arena), account);

	if (text_equal_nocase(meant, account)) {
		return ACCOUNT_FINE;
	}
	if (meant) {
		error_format(err, "there is no account of yours '%s'; did you mean '%s'?", account,
			     meant);
		return ACCOUNT_MISSPELT;
	}
	error_format(err,
		     "'%s' is not an account of yours, so berth has not checked that it exists",
		     account);
	return ACCOUNT_UNCHECKED;
}

const char *team_edit_site(const struct cluster *cluster)
{
	const struct settings *settings = cluster_facts(cluster).settings;
	const char *name =
		text_or(cluster_profile(cluster)->name, settings ? settings->cluster : NULL);

	return name && text_is_safe_name(name) ? name : NULL;
}

bool team_edit_save(const struct cluster *cluster, struct team_list *teams,
		    const struct team_list *changed, struct arena *arena, struct error *err)
{
	if (cluster_is_recorded(cluster)) {
		return error_set(err, "a recording's team cannot be changed");
	}
	if (!team_edit_site(cluster)) {
		return error_set(err, "the cluster's name is unknown; give it with --site");
	}
	return team_file_save(teams, changed, team_edit_site(cluster), arena, err);
}

struct team_list team_edit_list(const struct cluster *cluster, struct arena *arena)
{
	const struct team_list *known_teams = &cluster_profile(cluster)->teams;
	struct team_list teams = {.usual = known_teams->usual};

	ARENA_APPEND(arena, teams.items, teams.count, known_teams->items, known_teams->count);
	return teams;
}
