#include "base/date.h"
#include "base/file.h"
#include "base/text.h"
#include "budget/team_budget.h"
#include "cli/json.h"
#include "cli/output.h"
#include "site/team_file.h"

#include <pwd.h>

static const struct option_spec options[] = {
	{"members", 'm', "USERS", "who is in it, with commas; by default, everyone in the account"},
	{"account", 'A', "ACCOUNT", "whose jobs count; by default, those of any account"},
	{"since", 0, "DATE", "from when their jobs count, as 2026-09-01"},
	{"budget", 0, "SU", "what they should stay under; by default, the site's limit"},
	{"storage", 0, "SIZE", "the limit for their files, such as 400G"},
	{"all", 'a', NULL, "every team, not only those that you are in"},
	{"remove", 0, NULL, "remove the team"},
	{0},
};

static bool read_amount(struct invocation *call, const char *name,
			bool (*parse)(const char *, int64_t *, struct error *), int64_t *value)
{
	struct error err;

	if (option_value(call, name) && !parse(option_value(call, name), value, &err)) {
		usage_error(call, "--%s: %s", name, err.text);
		return false;
	}
	return true;
}

/* A misspelt member would count as one who has spent nothing. */
static bool check_members(struct invocation *call, struct words members)
{
	for (size_t i = 0; i < members.count; i++) {
		if (!team_name_is_plain(members.items[i]) ||
		    (cluster_is_here(call->cluster) && !getpwnam(members.items[i]))) {
			usage_error(call, "--members: there is no user '%s' here",
				    members.items[i]);
			return false;
		}
	}
	return true;
}

static bool check_account(struct invocation *call, const char *account)
{
	if (!team_name_is_plain(account)) {
		usage_error(call, "--account: '%s' cannot be a name", account);
		return false;
	}
	fetch_sources(call, WANT(SOURCE_LIMITS));
	const struct policy *policy = cluster_facts(call->cluster).policy;

	if (!policy || policy_account(policy, account)) {
		return true;
	}
	struct words mine = policy_my_accounts(policy, &call->arena);

	/* Only the user's own accounts are read, and a teacher may watch another. */
	if (words_nearest(mine, account)) {
		return name_exists(call, "account of yours", account, mine);
	}
	output_error("'%s' is not an account of yours, so berth has not checked that it exists",
		     account);
	return true;
}

static struct words members_given(struct invocation *call)
{
	return words_split(&call->arena,
			   words_join(&call->arena, option_values(call, "members"), ","), ", ");
}

/* What is not given stays as it was. */
static bool read_options(struct invocation *call, struct team *team)
{
	struct words members = members_given(call);

	team->account = text_or(option_value(call, "account"), team->account);
	if (members.count) {
		team->members = (struct words){0};
	}
	for (size_t i = 0; i < members.count; i++) {
		words_add_unique(&team->members, &call->arena, members.items[i]);
	}
	if (!read_amount(call, "since", date_parse, &team->since_s) ||
	    !read_amount(call, "budget", team_parse_budget, &team->budget_msu) ||
	    !read_amount(call, "storage", parse_bytes, &team->storage_bytes) ||
	    !check_members(call, members) ||
	    (option_value(call, "account") &&
	     !check_account(call, option_value(call, "account")))) {
		return false;
	}
	if (!team_is_set(team)) {
		usage_error(call, "say who is in it, with --members or --account");
	} else if (team->members.count && !known(team->since_s)) {
		usage_error(call, "add --since DATE: the day from which the members' jobs count");
	} else {
		return true;
	}
	return false;
}

static const char *site_name(struct invocation *call)
{
	if (!cluster_profile(call->cluster)->name) {
		fetch_sources(call, WANT(SOURCE_SETTINGS));
	}
	const struct settings *settings = cluster_facts(call->cluster).settings;
	const char *name =
		text_or(cluster_profile(call->cluster)->name, settings ? settings->cluster : NULL);

	return name && text_is_safe_name(name) ? name : NULL;
}

static json_t *team_json(const void *teams, size_t index)
{
	const struct team *team = (const struct team *)teams + index;

	return object_of("name", text_json(team->name), "account", text_json(team->account),
			 "members", words_json(team->members), "since", amount_json(team->since_s),
			 "budget_su", su_json(team->budget_msu), "storage_bytes",
			 amount_json(team->storage_bytes), "file",
			 text_json(file_exists(team->file) ? team->file : NULL));
}

static void print_team(struct invocation *call, const struct team *team)
{
	output_line(stdout, TONE_STRONG, "%s", team->name);
	output_beside(
		"members", 12,
		text_or(words_join(&call->arena, team->members, ", "), "everyone in the account"));
	output_beside("account", 12, text_or(team->account, "any"));
	if (known(team->since_s)) {
		output_beside("since", 12, date_write(team->since_s).text);
	}
	if (known(team->budget_msu)) {
		output_beside("budget", 12,
			      label_printf("%s SU", format_su(team->budget_msu).text).text);
	}
	if (known(team->storage_bytes)) {
		output_beside("storage", 12, format_bytes(team->storage_bytes).text);
	}
	if (file_exists(team->file)) {
		output_line(stdout, TONE_MUTED, "Saved in %s", team->file);
	}
}

static void print_json(struct invocation *call, struct team_list all, struct team_list shown)
{
	json_out_begin(call);
	json_out_member("team", shown.count ? team_json(shown.items, 0) : json_null());
	json_out_list("teams", true, all.count, team_json, all.items);
	json_out_end();
}

static void print_teams(struct invocation *call, struct team_list all, struct team_list shown)
{
	if (call->json) {
		print_json(call, all, shown);
		return;
	}
	for (size_t i = 0; i < shown.count; i++) {
		fputs(i ? "\n" : "", stdout);
		print_team(call, &shown.items[i]);
	}
	if (!all.count) {
		output_line(stdout, TONE_PLAIN,
			    "No team is set up here; 'berth team --help' shows how.");
	} else if (shown.count == 1 && file_exists(shown.items[0].file)) {
		output_line(stdout, TONE_MUTED,
			    "The others can import it with 'berth site add FILE'.");
	}
	if (all.count > shown.count) {
		output_line(stdout, TONE_MUTED, "%s here; 'berth team --all' shows each.",
			    format_counted((int64_t)(all.count - shown.count), "other team").text);
	}
}

static struct team_list only(struct team *team)
{
	return (struct team_list){.items = team, .count = 1};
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

static enum exit_code change(struct invocation *call, struct team_list *teams, const char *site)
{
	struct team given = {.account = option_value(call, "account"),
			     .members = members_given(call)};
	const char *name = call->operands.count
				   ? call->operands.items[0]
				   : teams_name_for(teams, &given, option_value(call, "since"));
	struct team *old = name ? teams_find(teams, name) : choose(call, teams);
	struct team team = old ? *old : teams->usual;
	struct error err;

	if (name && !*name) {
		return usage_error(call, "a team's name or account cannot be empty");
	}
	team.name = old ? old->name : name;
	if (!team.name || !read_options(call, &team)) {
		return EXIT_USAGE;
	}
	if (!team_file_save(teams, team, site, &call->arena, &err)) {
		output_error("%s", err.text);
		return EXIT_USAGE;
	}
	print_teams(call, *teams, only(teams_find(teams, team.name)));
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
			output_error("%s", err.text);
			return EXIT_USAGE;
		}
		output_line(call->json ? stderr : stdout, TONE_PLAIN, "Removed the team %s.", name);
	} while (option_value(call, "all") && teams->count);
	if (call->json) {
		print_json(call, *teams, (struct team_list){0});
	}
	return EXIT_OK;
}

static enum exit_code show(struct invocation *call, const struct team_list *teams)
{
	const char *user_name = cluster_facts(call->cluster).user->name;
	struct team_list shown =
		option_value(call, "all") ? *teams : teams_of(teams, user_name, &call->arena);

	if (call->operands.count) {
		shown = only(choose(call, teams));
		if (!shown.items) {
			return EXIT_USAGE;
		}
	}
	print_teams(call, *teams, shown);
	return EXIT_OK;
}

static enum exit_code run(struct invocation *call)
{
	const char *site = site_name(call);
	const struct team_list *known_teams = &cluster_profile(call->cluster)->teams;
	struct team_list teams = {.usual = known_teams->usual};
	bool changes = false, removes = option_value(call, "remove") != NULL;

	for (const struct option_spec *spec = options; spec->name; spec++) {
		changes = changes || (spec->value && option_value(call, spec->name));
	}
	if (!site) {
		output_error("the cluster's name is unknown; give it with --site");
		return print_source_errors(call, EXIT_UNKNOWN);
	}
	if ((changes || removes) && cluster_is_recorded(call->cluster)) {
		return usage_error(call, "a recording's team cannot be changed");
	}
	if (changes && removes) {
		return usage_error(call, "--remove takes only the team's name");
	}
	if (option_value(call, "all") && (changes || call->operands.count)) {
		return usage_error(call, "--all shows or removes every team, and takes no name");
	}
	for (size_t i = 0; i < known_teams->count; i++) {
		*ARENA_PUSH(&call->arena, teams.items, teams.count) = known_teams->items[i];
	}
	if (removes) {
		return forget(call, &teams);
	}
	return changes ? change(call, &teams, site) : show(call, &teams);
}

const struct command team_command = {
	.name = "team",
	.operands = "[NAME]",
	.summary = "tell berth who shares your budget",
	.about =
		"Adds a team, changes the one of that name, or shows yours. A team is an account, "
		"or some users inside a shared one, with a limit that the scheduler does not know. "
		"berth then adds up their jobs, and warns before a job would exceed the limit.",
	.examples = "berth team red -m alice,bob -A class --since 2026-09-01 --budget 9000\tinside "
		    "a class\n"
		    "berth team -A physics\ta whole account\n"
		    "berth team red --budget 12000\tchange one\n"
		    "berth team --all\tshow every team",
	.max_operands = 1,
	.options = options,
	.run = run,
};
