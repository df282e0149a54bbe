#include "cli/team.h"

#include "base/text.h"
#include "budget/budgets.h"
#include "cli/json.h"
#include "cli/output.h"
#include "site/team.h"

#include <string.h>

static const struct option_spec options[] = {
	{"members", 'm', "USERS", "who is in it, with commas; by default, everyone in the account"},
	{"account", 'A', "ACCOUNT", "whose jobs count; by default, those of any account"},
	{"since", 0, "DATE", "from when their jobs count, as 2026-09-01"},
	{"until", 0, "DATE", "the first day after their term; '' for none"},
	{"budget", 0, "SU", "what they should stay under; by default, the site's limit"},
	{"storage", 0, "SIZE", "the limit for their files, such as 400G"},
	{"remove", 0, NULL, "remove the team"},
	{"all", 'a', NULL, "the table of every team, not only those that you are in"},
	{"sort", 0, "KEY", "name, spent, reserved, left, used, run-out, storage or waste"},
	{"reverse", 0, NULL, "reverse that order"},
	{"warn", 0, "PERCENT", "name each team at this much of a limit, and exit 1"},
	{"scan", 0, NULL, "first measure the members' scratch, where no tool reports it"},
	{"csv", 0, NULL, "print CSV, a row for each team"},
	{"by-member", 0, NULL, "with --csv, a row for each member"},
	{"import", 0, "FILE", "make the teams of a roster in CSV or TSV"},
	{"user-column", 0, "TITLE", "import: the column of users, if berth does not find it"},
	{"team-column", 0, "TITLE", "import: the column of teams"},
	{"skip-invalid", 0, NULL, "import: leave out the rows that cannot be used"},
	{"dry-run", 'n', NULL, "import: only show the preview"},
	{"yes", 'y', NULL, "do not ask, and take the account as it is spelt"},
	{0},
};

/* The first of NAMES, which have blanks between them, that was given; or NULL. */
static const char *any_option(struct invocation *call, const char *names)
{
	struct words list = words_split(&call->arena, names, " ");

	for (size_t i = 0; i < list.count; i++) {
		if (option_value(call, list.items[i])) {
			return list.items[i];
		}
	}
	return NULL;
}

bool team_check_account(struct invocation *call, const char *account)
{
	struct error err;

	fetch_sources(call, WANT(SOURCE_LIMITS));
	enum account_check check =
		team_edit_check_account(call->cluster, account, &call->arena, &err);

	bool is_refused = check == ACCOUNT_MISSPELT && !option_value(call, "yes");

	if (check == ACCOUNT_UNCHECKED || is_refused) {
		output_error("%s%s", err.text, is_refused ? " If not, add --yes." : "");
	}
	return !is_refused;
}

static const char *members_given(struct invocation *call)
{
	return words_join(&call->arena, option_values(call, "members"), ",");
}

bool team_read_options(struct invocation *call, struct team *team)
{
	struct error err;

	for (enum team_field field = TEAM_MEMBERS; field < TEAM_FIELD_COUNT; field++) {
		const char *name = team_field_names[field], *text = option_value(call, name);

		if (!text) {
			continue;
		}
		if (field == TEAM_MEMBERS) {
			text = members_given(call);
		}
		/* An unset variable in a script must not turn a team into its whole account. */
		if (!text[strspn(text, ", ")] && field != TEAM_UNTIL) {
			return usage_failure(call, "--%s cannot be empty", name);
		}
		if (!team_edit_set(team, field, text, &call->arena, &err) ||
		    (field == TEAM_MEMBERS &&
		     !team_edit_check_members(call->cluster, team->members, &err))) {
			return usage_failure(call, "--%s: %s", name, err.text);
		}
	}
	return !option_value(call, "account") || team_check_account(call, team->account);
}

bool team_require_whole(struct invocation *call, const struct team *team, const char *label)
{
	enum team_field fault;
	struct error err;

	if (team_edit_is_whole(team, &fault, &err)) {
		return true;
	}
	if (!team_is_set(team)) {
		error_format(&err, "say who is in it, with --members or --account");
	} else if (fault == TEAM_SINCE) {
		error_format(&err, "add --since DATE: the day from which the members' jobs count");
	}
	return usage_failure(call, "%s%s%s", text_or(label, ""), label ? ": " : "", err.text);
}

static void print_json(struct invocation *call, const struct team_list *all,
		       const struct team *first)
{
	json_out_begin(call);
	team_print_json(all, first);
	json_out_end();
}

/* The team that is named, or else the only one. Complains if it is NULL. */
static struct team *choose(struct invocation *call, const struct team_list *teams)
{
	const char *name = call->operands.count ? call->operands.items[0] : NULL;
	struct team *team = teams_choose(teams, name);
	struct words names = teams_names(teams, &call->arena);

	if (!teams->count) {
		usage_error(call, "there is no team yet; say who is in it, with --members or "
				  "--account");
	} else if (!team && name) {
		name_exists(call, "team", name, names);
	} else if (!team) {
		usage_error(call, "say which team: %s", words_phrase(&call->arena, names, "or"));
	}
	return team;
}

static enum exit_code change(struct invocation *call, struct team_list *teams)
{
	struct team given = {.account = option_value(call, "account"),
			     .members = words_split(&call->arena, members_given(call), ", ")};
	const char *name = call->operands.count
				   ? call->operands.items[0]
				   : teams_name_for(teams, &given, option_value(call, "since"));
	const struct team *only = name ? NULL : choose(call, teams);
	struct error err;

	if (name && !*name) {
		return usage_error(call, "a team's name or account cannot be empty");
	}
	if (!name && !only) {
		return EXIT_USAGE;
	}
	struct team team = team_edit_start(teams, only ? only->name : name);

	if (!team_read_options(call, &team) || !team_require_whole(call, &team, NULL)) {
		return EXIT_USAGE;
	}
	if (!team_edit_save(call->cluster, teams, &(struct team_list){.items = &team, .count = 1},
			    &call->arena, &err)) {
		return output_failure(EXIT_USAGE, "%s", err.text);
	}
	if (call->json) {
		print_json(call, teams, teams_find(teams, team.name));
	} else {
		team_print_setup(call, teams_find(teams, team.name));
	}
	return EXIT_OK;
}

static enum exit_code forget(struct invocation *call, struct team_list *teams)
{
	struct error err;

	do {
		const struct team *team = option_value(call, "all") && teams->count
						  ? teams->items
						  : choose(call, teams);

		if (!team) {
			return EXIT_USAGE;
		}
		const char *name = team->name;

		if (!team_file_remove(teams, name, &call->arena, &err)) {
			return output_failure(EXIT_USAGE, "%s", err.text);
		}
		output_line(call->json ? stderr : stdout, TONE_PLAIN, "Removed the team %s.", name);
	} while (option_value(call, "all") && teams->count);
	if (call->json) {
		print_json(call, teams, NULL);
	}
	return EXIT_OK;
}

static enum exit_code show(struct invocation *call, const struct team_list *teams)
{
	const char *user_name = cluster_facts(call->cluster).user->name;
	/* A teacher who is also in a team must still be warned of the others. */
	struct team_list shown = any_option(call, "all warn csv sort scan")
					 ? *teams
					 : teams_of(teams, user_name, &call->arena);

	if (call->operands.count) {
		shown = (struct team_list){.items = choose(call, teams), .count = 1};
		if (!shown.items) {
			return EXIT_USAGE;
		}
	}
	return team_report(call, teams, &shown);
}

static bool options_agree(struct invocation *call, const char *change)
{
	const char *action = text_or(any_option(call, "import remove"), change);
	const char *of_report = any_option(call, "sort reverse warn csv by-member scan");
	const char *of_import = any_option(call, "user-column team-column skip-invalid dry-run");

	if (action && of_report) {
		usage_error(call, "--%s changes teams, and cannot go with --%s", action, of_report);
	} else if (of_import && !option_value(call, "import")) {
		usage_error(call, "--%s needs --import", of_import);
	} else if (option_value(call, "import") && any_option(call, "members all remove")) {
		usage_error(call, "--import cannot go with --%s",
			    any_option(call, "members all remove"));
	} else if (change && option_value(call, "remove")) {
		usage_error(call, "--remove takes only the team's name");
	} else if (option_value(call, "all") && (change || call->operands.count)) {
		usage_error(call, "--all shows or removes every team, and takes no name or change");
	} else if (action && cluster_is_recorded(call->cluster) && !option_value(call, "dry-run")) {
		usage_error(call, "a recording's team cannot be changed");
	} else {
		return true;
	}
	return false;
}

static enum exit_code run(struct invocation *call)
{
	const char *changed = any_option(call, "members account since until budget storage");

	if (!cluster_profile(call->cluster)->name) {
		fetch_sources(call, WANT(SOURCE_SETTINGS));
	}
	if (!team_edit_site(call->cluster)) {
		return output_failure(print_source_errors(call, EXIT_UNKNOWN),
				      "the cluster's name is unknown; give it with --site");
	}
	if (!options_agree(call, changed)) {
		return EXIT_USAGE;
	}
	struct team_list teams = team_edit_list(call->cluster, &call->arena);

	if (option_value(call, "import")) {
		return team_import(call, &teams);
	}
	if (option_value(call, "remove")) {
		return forget(call, &teams);
	}
	return changed ? change(call, &teams) : show(call, &teams);
}

const struct command team_command = {
	.name = "team",
	.operands = "[NAME]",
	.summary = "set up teams, and see how each one stands",
	.about = "Adds a team, changes or shows the one of that name, or shows a table of teams. A "
		 "team is an account, or some users inside a shared one, with a limit that the "
		 "scheduler does not know. berth adds up their jobs, and warns before a job would "
		 "exceed the limit.",
	.examples = "berth team red -m alice,bob -A class --since 2026-09-01 --budget 9000\tinside "
		    "a class\n"
		    "berth team -A physics\ta whole account\n"
		    "berth team red --budget 12000\tchange one\n"
		    "berth team --import roster.csv -A class --since 2026-09-01\ta whole class\n"
		    "berth team --all --sort left\tevery team, the least left first\n"
		    "berth team --warn 80 >/dev/null\tfor cron: names those at 80% or more",
	.max_operands = 1,
	.options = options,
	.run = run,
};
