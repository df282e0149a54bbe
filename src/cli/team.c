#include "base/date.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cluster/reach.h"
#include "site/catalog.h"

#include <errno.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

static const struct option_spec options[] = {
	{"members", 'm', "USERS", "who is in it, with commas; by default, all of the account"},
	{"account", 'A', "ACCOUNT", "whose jobs count; by default, those of any account"},
	{"since", 0, "DATE", "from when their jobs count, as 2026-09-01"},
	{"budget", 0, "SU", "what they should stay under; by default, the site's figure"},
	{"storage", 0, "SIZE", "likewise for their files, as 400G"},
	{"remove", 0, NULL, "forget the team"},
	{0},
};

static bool read_figure(struct invocation *call, const char *name,
			bool (*parse)(const char *, int64_t *, struct error *), int64_t *value)
{
	struct error err;

	if (option(call, name) && !parse(option(call, name), value, &err)) {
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
	fetch(call, WANT(SOURCE_LIMITS));
	const struct policy *policy = cluster_facts(call->cluster).policy;

	return !policy || policy_account(policy, account) ||
	       name_exists(call, "account of yours", account,
			   policy_my_accounts(policy, &call->arena));
}

/* What is not given stays as it was. */
static bool read_options(struct invocation *call, struct team *team)
{
	struct words members = words_split(
		&call->arena, words_join(&call->arena, option_values(call, "members"), ","), ", ");

	team->name = call->operands.count ? call->operands.items[0] : team->name;
	team->account = text_or(option(call, "account"), team->account);
	team->members = members.count ? (struct words){0} : team->members;
	for (size_t i = 0; i < members.count; i++) {
		words_add_unique(&team->members, &call->arena, members.items[i]);
	}
	if (!read_figure(call, "since", date_parse, &team->since_s) ||
	    !read_figure(call, "budget", team_parse_budget, &team->budget_msu) ||
	    !read_figure(call, "storage", parse_bytes, &team->storage_bytes) ||
	    !check_members(call, members) ||
	    (option(call, "account") && !check_account(call, option(call, "account")))) {
		return false;
	}
	if (!team_is_set(team)) {
		usage_error(call, "say who is in it, with --members or --account");
	} else if (team->members.count && !known(team->since_s)) {
		usage_error(call, "add --since DATE: the day from which the members' jobs count");
	} else {
		team->name = text_or(team->name, team->members.count ? "team" : team->account);
		return true;
	}
	return false;
}

static const char *site_name(struct invocation *call)
{
	if (!cluster_profile(call->cluster)->name) {
		fetch(call, WANT(SOURCE_SETTINGS));
	}
	const struct settings *settings = cluster_facts(call->cluster).settings;
	const char *name =
		text_or(cluster_profile(call->cluster)->name, settings ? settings->cluster : NULL);

	return name && profile_name_is_plain(name) ? name : NULL;
}

static void print_team(struct invocation *call, const struct team *team, const char *path)
{
	if (call->json) {
		report_begin(call);
		report_member("team",
			      !team_is_set(team)
				      ? json_null()
				      : object_of("name", text_json(team->name), "account",
						  text_json(team->account), "members",
						  words_json(team->members), "since",
						  amount_json(team->since_s), "budget_su",
						  su_json(team->budget_msu), "storage_bytes",
						  amount_json(team->storage_bytes), "file",
						  text_json(file_exists(path) ? path : NULL)));
		report_end();
		return;
	}
	if (!team_is_set(team)) {
		say(stdout, TONE_PLAIN, "No team is set up here; 'berth team --help' shows how.");
		return;
	}
	say(stdout, TONE_STRONG, "%s", text_or(team->name, "team"));
	say_beside("members", 12,
		   text_or(words_join(&call->arena, team->members, ", "), "all of the account"));
	say_beside("account", 12, text_or(team->account, "any"));
	if (known(team->since_s)) {
		say_beside("since", 12, date_write(team->since_s).text);
	}
	if (known(team->budget_msu)) {
		say_beside("budget", 12,
			   label_printf("%s SU", format_su(team->budget_msu).text).text);
	}
	if (known(team->storage_bytes)) {
		say_beside("storage", 12, format_bytes(team->storage_bytes).text);
	}
	if (file_exists(path)) {
		say(stdout, TONE_MUTED, "Kept in %s", path);
		say(stdout, TONE_MUTED, "The others can take it up with 'berth site add FILE'.");
	}
}

static bool save(struct invocation *call, const struct team *team, const char *site,
		 const char *path)
{
	const char *text = team_write(team, site, &call->arena);
	struct error err;

	if (!file_make_parent(path, &err) ||
	    !file_write(path, text, strlen(text), FILE_REPLACE, &err)) {
		complain("%s", err.text);
		return false;
	}
	return true;
}

static enum exit_code run(struct invocation *call)
{
	const char *site = site_name(call);
	struct team team = cluster_profile(call->cluster)->team;
	bool changes = call->operands.count > 0;

	for (const struct option_spec *spec = options; spec->name; spec++) {
		changes = changes || (spec->value && option(call, spec->name));
	}
	if (!site) {
		complain("the cluster's name could not be found out; give it with --site");
		return report_sources(call, EXIT_UNKNOWN);
	}
	const char *path = catalog_path(&call->arena, SHELF_TEAM, site);

	if ((changes || option(call, "remove")) && cluster_is_recorded(call->cluster)) {
		return usage_error(call, "a recording's team cannot be changed");
	}
	if (option(call, "remove")) {
		if (changes) {
			return usage_error(call, "--remove takes nothing else");
		}
		if (unlink(path) != 0) {
			complain("cannot remove %s: %s", path, strerror(errno));
			return EXIT_USAGE;
		}
		team = team_none();
	} else if (changes && (!read_options(call, &team) || !save(call, &team, site, path))) {
		return EXIT_USAGE;
	}
	print_team(call, &team, path);
	return EXIT_WELL;
}

const struct command team_command = {
	.name = "team",
	.operands = "[NAME]",
	.summary = "tell berth who shares your budget",
	.about = "Sets up a team, changes it, or shows it. A team is an account, or some users "
		 "inside a shared one, with a figure that the scheduler knows nothing of. berth "
		 "then adds up their jobs, and warns before a job would pass the figure.",
	.examples = "berth team red -m alice,bob -A class --since 2026-09-01 --budget 9000\tinside "
		    "a class\n"
		    "berth team -A physics\ta whole account",
	.most_operands = 1,
	.options = options,
	.run = run,
};
