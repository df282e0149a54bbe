#include "site/team.h"

#include "base/amount.h"
#include "base/date.h"
#include "base/document.h"
#include "base/text.h"

#include <string.h>

enum { MOST_MEMBERS = 5000 };

static const double least_budget_su = 0.001, most_budget_su = 1e12;

struct team team_none(void)
{
	return (struct team){.since_s = UNKNOWN, .budget_msu = UNKNOWN, .storage_bytes = UNKNOWN};
}

bool team_is_set(const struct team *team)
{
	return team->members.count || team->account;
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
	if (su < least_budget_su || su > most_budget_su ||
	    (*at && !text_equal_nocase(at, "su") && !text_equal_nocase(at, "sus"))) {
		return error_set(err, "'%s' is not a number of SUs; try 9000 or 9 kSU", text);
	}
	*msu = amount_from_real(su * 1000);
	return true;
}

static void read_figure(struct document *doc, const struct entry *map, const char *key,
			bool (*parse)(const char *, int64_t *, struct error *), int64_t *value)
{
	int64_t found = document_quantity(doc, map, key, parse);

	*value = known(found) ? found : *value;
}

static void check_name(struct document *doc, const struct entry *map, const char *key,
		       const char *name)
{
	if (name && !team_name_is_plain(name)) {
		document_fail(doc, document_find(map, key), "%s: '%s' cannot be a name", key, name);
	}
}

void team_read(struct team *team, struct document *doc)
{
	const struct entry *map = document_get(doc, doc->root, "team", ENTRY_MAP);
	struct words members = document_names(doc, map, "members");
	const char *account = document_text(doc, map, "account");

	document_allow(doc, map, "name account members since budget storage");
	if (members.count > MOST_MEMBERS) {
		document_fail(doc, document_find(map, "members"),
			      "a team may have at most %d members", MOST_MEMBERS);
		return;
	}
	if (members.count || account) { /* another team: only the figures carry over */
		*team = (struct team){.account = account,
				      .since_s = UNKNOWN,
				      .budget_msu = team->budget_msu,
				      .storage_bytes = team->storage_bytes};
	}
	for (size_t i = 0; i < members.count; i++) {
		check_name(doc, map, "members", members.items[i]);
		words_add_unique(&team->members, doc->arena, members.items[i]);
	}
	check_name(doc, map, "account", account);
	team->name = text_or(document_text(doc, map, "name"), team->name);
	read_figure(doc, map, "since", date_parse, &team->since_s);
	read_figure(doc, map, "budget", team_parse_budget, &team->budget_msu);
	read_figure(doc, map, "storage", parse_bytes, &team->storage_bytes);
	if (members.count && !known(team->since_s) && document_find(map, "budget")) {
		document_fail(doc, map,
			      "'since' is missing: the date from which the team's jobs count");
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

const char *team_write(const struct team *team, const char *site, struct arena *arena)
{
	struct buf out = {0};

	buf_printf(&out, "format: 1\nname: %s\n", document_scalar(arena, site));
	if (!team_is_set(team)) {
		return buf_finish(&out, arena);
	}
	buf_printf(&out, "team:\n  name: %s\n",
		   document_scalar(arena, text_or(team->name, "team")));
	if (team->account) {
		buf_printf(&out, "  account: %s\n", document_scalar(arena, team->account));
	}
	if (team->members.count) {
		buf_printf(&out, "  members: %s\n", document_list(arena, team->members));
	}
	if (known(team->since_s)) {
		buf_printf(&out, "  since: %s\n", date_write(team->since_s).text);
	}
	if (known(team->budget_msu)) {
		buf_printf(&out, "  budget: %.15g SU\n", (double)team->budget_msu / 1000);
	}
	if (known(team->storage_bytes)) {
		buf_printf(&out, "  storage: %s\n", format_exact_bytes(team->storage_bytes).text);
	}
	return buf_finish(&out, arena);
}
