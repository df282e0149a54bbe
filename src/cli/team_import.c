#include "base/file.h"
#include "budget/roster.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "cli/team.h"

static bool read_roster(struct invocation *call, const char *path, struct roster *roster)
{
	struct roster_options options = {.user_column = option_value(call, "user-column"),
					 .team_column = option_value(call, "team-column")};
	SCOPED(buf_fini) struct buf text = {0};
	struct error err;

	options.values[TEAM_NAME] = call->operands.count ? call->operands.items[0] : NULL;
	for (enum team_field field = TEAM_ACCOUNT; field < TEAM_FIELD_COUNT; field++) {
		options.values[field] = option_value(call, team_field_names[field]);
	}
	if (!file_read(path, ROSTER_MAX_BYTES, &text, &err)) {
		return output_failure(false, "%s", err.text);
	}
	return roster_read(call->cluster, &text, &options, &call->arena, roster, &err) ||
	       output_failure(false, "%s: %s", path, err.text);
}

static void preview(struct invocation *call, const char *path, const struct roster *roster)
{
	struct table table = roster_table(roster);

	if (table.row_count && !call->json) {
		print_table(&table);
	}
	output_each(call->json ? stderr : stdout, TONE_MUTED, 0, roster->notes);
	fflush(stdout);
	for (size_t i = 0; i < roster->faults.count; i++) {
		output_error("%s: %s", path, roster->faults.items[i]);
	}
}

/* Complains if not. */
static bool can_be_saved(struct invocation *call, const struct roster *roster)
{
	struct words accounts = {0};

	if (!roster->teams.count) {
		return output_failure(false, "nothing was saved: no row can be used");
	}
	if (roster->faults.count && !option_value(call, "skip-invalid")) {
		return output_failure(false,
				      "nothing was saved; correct the roster, or leave %s out with "
				      "--skip-invalid",
				      roster->faults.count > 1 ? "those" : "that");
	}
	for (size_t i = 0; i < roster->teams.count; i++) {
		const struct team *team = &roster->teams.items[i];

		if (!team_require_whole(call, team, team->name)) {
			return false;
		}
		if (team->account && !option_value(call, "account")) {
			words_add_unique(&accounts, &call->arena, team->account);
		}
	}
	/* Several accounts are not checked for typos: a class's may differ only by a digit. */
	return accounts.count != 1 || team_check_account(call, accounts.items[0]);
}

/* Adding teams loses nothing, so a script need not say yes to that. */
static bool is_agreed(struct invocation *call, const struct roster *roster)
{
	struct label teams = format_counted((int64_t)roster->teams.count, "team");

	if (option_value(call, "yes") || (!can_ask() && !roster->changed_count)) {
		return true;
	}
	if (output_confirm(label_printf("Save %s?", teams.text).text)) {
		return true;
	}
	return output_failure(false, "nothing was saved%s",
			      can_ask() ? "" : "; it would change teams that exist, so add --yes");
}

static void print_json(struct invocation *call, const struct team_list *teams,
		       const struct roster *roster, bool is_saved)
{
	json_out_begin(call);
	team_print_json(teams, NULL);
	json_out_member("saved", json_boolean(is_saved));
	json_out_member("faults", words_json(roster->faults));
	json_out_end();
}

static enum exit_code save(struct invocation *call, struct team_list *teams,
			   const struct roster *roster)
{
	struct error err;

	if (!is_agreed(call, roster)) {
		return can_ask() ? EXIT_PROBLEM : EXIT_USAGE;
	}
	if (!team_edit_save(call->cluster, teams, &roster->teams, &call->arena, &err)) {
		return output_failure(EXIT_USAGE, "%s", err.text);
	}
	if (!call->json) {
		output_wrapf(stdout, TONE_PLAIN, 0,
			     "Saved %s in %s. Members install their team's file with 'berth site "
			     "add FILE'; 'berth team --all' shows the table.",
			     format_counted((int64_t)roster->teams.count, "team").text,
			     file_user_path(&call->arena, USER_CONFIG, "teams"));
	}
	return EXIT_OK;
}

enum exit_code team_import(struct invocation *call, struct team_list *teams)
{
	const char *path = option_value(call, "import");
	struct team given = team_none();
	struct roster roster;

	if (!team_read_options(call, &given) || !read_roster(call, path, &roster)) {
		return EXIT_USAGE;
	}
	preview(call, path, &roster);
	enum exit_code code = can_be_saved(call, &roster) ? EXIT_OK : EXIT_USAGE;
	bool saves = code == EXIT_OK && !option_value(call, "dry-run");

	if (saves) {
		code = save(call, teams, &roster);
		saves = code == EXIT_OK;
	}
	if (call->json) {
		print_json(call, saves ? teams : &roster.teams, &roster, saves);
	}
	return code;
}
