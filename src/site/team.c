#include "site/team.h"

#include "base/amount.h"
#include "base/date.h"
#include "base/document.h"
#include "base/map.h"
#include "base/text.h"

#include <string.h>

enum { MAX_TEAMS = 2000, FEW_MEMBERS = 32 };

static const double min_budget_su = 0.001, max_budget_su = 1e12;

struct team team_none(void)
{
	return (struct team){.since_s = UNKNOWN, .budget_msu = UNKNOWN, .storage_bytes = UNKNOWN};
}

bool team_is_set(const struct team *team)
{
	return team->members.count || team->account;
}

const char *team_usual_name(const struct team *team)
{
	return team->members.count ? "team" : team->account;
}

bool team_includes(const struct team *team, const char *user)
{
	return !team->members.count || words_contain_nocase(team->members, user);
}

bool team_counts_jobs(const struct team *team)
{
	return team_is_set(team) && known(team->since_s);
}

bool team_name_is_plain(const char *name)
{
	for (const char *c = name; *c; c++) {
		if ((unsigned char)*c <= ' ' || strchr(",=/'\"\x7f", *c)) {
			return false;
		}
	}
	/* A word processor leaves curly quotes and dashes (U+2000 on), and no-break spaces. */
	return *name && *name != '-' && !strstr(name, "\xe2\x80") && !strstr(name, "\xc2\xa0");
}

bool team_parse_budget(const char *text, int64_t *msu, struct error *err)
{
	const char *at = text;
	double su = amount_scan_grouped(&at);

	at += strspn(at, " ");
	if (*at == 'k' || *at == 'K' || *at == 'M') {
		su *= *at++ == 'M' ? 1e6 : 1e3;
		at += strspn(at, " ");
	}
	if (su < min_budget_su || su > max_budget_su ||
	    (*at && !text_equal_nocase(at, "su") && !text_equal_nocase(at, "sus"))) {
		return error_set(err, "'%s' is not a number of SUs; try 9000 or 9 kSU", text);
	}
	*msu = amount_from_real(su * 1000);
	return true;
}

struct team *teams_find(const struct team_list *teams, const char *name)
{
	return FIND_WITH(text_equal_nocase, teams->items, teams->count, name, name);
}

void teams_put(struct team_list *teams, struct team team, struct arena *arena)
{
	struct team *old = teams_find(teams, team.name);

	if (old) {
		*old = team;
	} else {
		*ARENA_PUSH(arena, teams->items, teams->count) = team;
	}
}

struct words teams_names(const struct team_list *teams, struct arena *arena)
{
	struct words names = {0};

	for (size_t i = 0; i < teams->count; i++) {
		words_add(&names, arena, teams->items[i].name);
	}
	return names;
}

struct team_list teams_of(const struct team_list *teams, const char *user, struct arena *arena)
{
	struct team_list own = {.usual = teams->usual};

	for (size_t i = 0; i < teams->count; i++) {
		if (team_includes(&teams->items[i], user)) {
			*ARENA_PUSH(arena, own.items, own.count) = teams->items[i];
		}
	}
	return own.count ? own : *teams;
}

bool teams_count_jobs(const struct team_list *teams)
{
	for (size_t i = 0; i < teams->count; i++) {
		if (team_counts_jobs(&teams->items[i])) {
			return true;
		}
	}
	return false;
}

struct team_scope teams_scope(const struct team_list *teams, bool only_counted, struct arena *arena)
{
	struct team_scope scope = {.since_s = UNKNOWN};

	for (size_t i = 0; i < teams->count; i++) {
		const struct team *team = &teams->items[i];

		if (only_counted && !team_counts_jobs(team)) {
			continue;
		}
		words_add_all(&scope.users, arena, team->members);
		if (team->account) {
			words_add_unique(&scope.accounts, arena, team->account);
		}
		scope.any_user = scope.any_user || !team->members.count;
		scope.any_account = scope.any_account || !team->account;
		if (known(team->since_s) &&
		    (!known(scope.since_s) || team->since_s < scope.since_s)) {
			scope.since_s = team->since_s;
		}
	}
	scope.users = words_unique(arena, scope.users);
	/* Linux takes 128 KiB in one argument. */
	scope.any_user =
		scope.any_user || (scope.users.count > TEAM_MAX_MEMBERS && !scope.any_account);
	return scope;
}

struct span teams_span(const struct team_list *teams, struct arena *arena)
{
	struct team_scope scope = teams_scope(teams, true, arena);
	struct span span = {.since_s = scope.since_s,
			    .either = scope.any_user && scope.any_account};
	/* A class is asked for by account, so what is kept outlasts a change of its roster. */
	bool by_account = !scope.any_account && (scope.any_user || scope.users.count > FEW_MEMBERS);

	if (!by_account) {
		span.users = scope.users;
	}
	if (!scope.any_account || span.either) {
		span.accounts = scope.accounts;
	}
	for (size_t i = 0; i < teams->count; i++) {
		const struct team *team = &teams->items[i];

		if (team_counts_jobs(team)) {
			span.until_s = max64(span.until_s, team->until_s ? team->until_s : NO_END);
		}
	}
	return span;
}

static void read_quantity(struct document *doc, const struct entry *map, const char *key,
			  bool (*parse)(const char *, int64_t *, struct error *), int64_t *value)
{
	int64_t found = document_quantity(doc, map, key, parse);

	if (known(found)) {
		*value = found;
	}
}

static void check_name(struct document *doc, const struct entry *map, const char *key,
		       const char *name)
{
	if (name && !team_name_is_plain(name)) {
		document_fail(doc, document_find(map, key), "%s: '%s' cannot be a name", key, name);
	}
}

static void read_quantities(struct team *team, struct document *doc, const struct entry *map)
{
	read_quantity(doc, map, "since", date_parse_instant, &team->since_s);
	read_quantity(doc, map, "until", date_parse_instant, &team->until_s);
	read_quantity(doc, map, "budget", team_parse_budget, &team->budget_msu);
	read_quantity(doc, map, "storage", parse_bytes, &team->storage_bytes);
}

/* MAP has no members or account, so it changes the team that it names, or else every team. */
static void amend_teams(struct team_list *teams, struct document *doc, const struct entry *map)
{
	const char *name = text_or(document_text(doc, map, "name"), NULL);
	struct team *named = teams_find(teams, name);

	if (named) {
		read_quantities(named, doc, map);
		return;
	}
	if (name && teams->count > 1) {
		document_fail(doc, map, "the team '%s' needs 'members' or 'account'", name);
	}
	read_quantities(&teams->usual, doc, map);
	teams->usual.since_s = UNKNOWN;
	teams->usual.until_s = 0;
	for (size_t i = 0; i < teams->count; i++) {
		teams->items[i].name = text_or(name, teams->items[i].name);
		read_quantities(&teams->items[i], doc, map);
	}
}

static void read_team(struct team_list *teams, struct document *doc, const struct entry *map)
{
	struct words members = document_names(doc, map, "members");
	struct team team = {.account = document_text(doc, map, "account"),
			    .since_s = UNKNOWN,
			    .file = doc->name};

	document_allow(doc, map, "name account members since until budget storage");
	if (members.count > TEAM_MAX_MEMBERS) {
		document_fail(doc, document_find(map, "members"),
			      "a team may have at most %d members", TEAM_MAX_MEMBERS);
		return;
	}
	for (size_t i = 0; i < members.count; i++) {
		check_name(doc, map, "members", members.items[i]);
	}
	check_name(doc, map, "account", team.account);
	team.members = words_unique(doc->arena, members);
	if (!team_is_set(&team)) {
		amend_teams(teams, doc, map);
		return;
	}
	team.name = text_or(document_text(doc, map, "name"), team_usual_name(&team));

	struct team *earlier = teams_find(teams, team.name);

	if (earlier && earlier->file == doc->name) {
		document_fail(doc, map, "there are two teams called '%s'", team.name);
	}
	team.budget_msu = (earlier ? earlier : &teams->usual)->budget_msu;
	team.storage_bytes = (earlier ? earlier : &teams->usual)->storage_bytes;
	read_quantities(&team, doc, map);
	if (members.count && !known(team.since_s) && document_find(map, "budget")) {
		document_fail(doc, map,
			      "'since' is missing: the date from which the team's jobs count");
	}
	if (team.until_s && team.until_s <= team.since_s) {
		document_fail(doc, document_find(map, "until"), "'until' must be after 'since'");
	}
	teams_put(teams, team, doc->arena);
}

void teams_read(struct team_list *teams, struct document *doc)
{
	const struct entry *one = document_get(doc, doc->root, "team", ENTRY_MAP);
	const struct entry *list = document_get(doc, doc->root, "teams", ENTRY_LIST);

	if (one) {
		read_team(teams, doc, one);
	}
	document_limit(doc, list, MAX_TEAMS);
	for (size_t i = 0; list && i < list->count && !doc->failed; i++) {
		const struct entry *item = &list->items[i];

		if (!document_names(doc, item, "members").count &&
		    !document_find(item, "account")) {
			document_fail(doc, item, "each of 'teams' needs 'members' or 'account'");
		}
		read_team(teams, doc, item);
	}
}

void balance_source_read(struct balance_source *source, struct document *doc)
{
	const struct entry *map = document_get(doc, doc->root, "balance", ENTRY_MAP);

	if (!map) {
		return;
	}
	document_allow(doc, map, "command file url");
	*source = (struct balance_source){
		.command = document_words(doc, map, "command"),
		.file = text_or(document_text(doc, map, "file"), NULL),
		.url = text_or(document_text(doc, map, "url"), NULL),
	};
	if (map->count != 1 || !(source->command.count || source->file || source->url)) {
		document_fail(doc, map, "'balance' needs just one of command, file and url");
	} else if (source->file && source->file[0] != '/') {
		document_fail(doc, map->items, "'file' must start with /");
	}
}

static void write_team(struct buf *out, const struct team *team, bool in_list, struct arena *arena)
{
	const char *indent = in_list ? "    " : "  ";

	buf_printf(out, "%sname: %s\n", in_list ? "  - " : indent,
		   document_scalar(arena, team->name));
	if (team->account) {
		buf_printf(out, "%saccount: %s\n", indent, document_scalar(arena, team->account));
	}
	if (team->members.count) {
		buf_printf(out, "%smembers: %s\n", indent, document_list(arena, team->members));
	}
	if (known(team->since_s)) {
		buf_printf(out, "%ssince: %s\n", indent, date_write_instant(team->since_s).text);
	}
	if (team->until_s) {
		buf_printf(out, "%suntil: %s\n", indent, date_write_instant(team->until_s).text);
	}
	/* read_team refuses a budget for members with no 'since'. */
	if (known(team->budget_msu) && (known(team->since_s) || !team->members.count)) {
		buf_printf(out, "%sbudget: %.15g SU\n", indent, (double)team->budget_msu / 1000);
	}
	if (known(team->storage_bytes)) {
		buf_printf(out, "%sstorage: %s\n", indent,
			   format_exact_bytes(team->storage_bytes).text);
	}
}

const char *teams_write(const struct team_list *teams, const char *site, struct arena *arena)
{
	struct buf out = {0};

	buf_printf(&out, "format: 1\nname: %s\n", document_scalar(arena, site));
	if (teams->count) {
		buf_add(&out, teams->count > 1 ? "teams:\n" : "team:\n");
	}
	for (size_t i = 0; i < teams->count; i++) {
		write_team(&out, &teams->items[i], teams->count > 1, arena);
	}
	return buf_finish(&out, arena);
}
