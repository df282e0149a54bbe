#include "budget/roster.h"

#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>
#include <time.h>

/* Where a user, or a value of a team's field, was first given. */
struct first_mention {
	size_t row, team;
	const char *text;
};

struct roster_reading {
	const struct cluster *cluster;
	const struct roster_options *options;
	struct arena *arena;
	struct roster *roster;
	struct roster_header header;
	struct map users, values;
	bool has_addresses;
};

static PRINTF_LIKE(2, 3) bool add_fault(struct roster_reading *reading, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	words_printf(&reading->roster->faults, reading->arena, "row %zu: %s",
		     reading->header.reader.row, arena_vprintf(reading->arena, format, args));
	va_end(args);
	return false;
}

/* Of "Ann Lee <ann@x.edu>; Bo <bo@x.edu>", only what is in the brackets. */
static void add_people(struct words *people, const char *cell, struct arena *arena)
{
	if (!strchr(cell, '<')) {
		words_add_all(people, arena, words_split(arena, cell, ",; \t\r\n"));
		return;
	}
	for (const char *at = cell; (at = strchr(at, '<'));) {
		words_add(people, arena, arena_strcut(arena, ++at, ">"));
		at = strchrnul(at, '>');
	}
}

/* The user that GIVEN stands for; NULL, with a fault, if there is none. */
static const char *find_user(struct roster_reading *reading, const char *given)
{
	const char *address = text_or(text_after_nocase(given, "mailto:"), given);
	bool is_address = strchr(address, '@');
	const char *name = arena_lower(reading->arena, arena_strcut(reading->arena, address, "@"));

	/* Where Active Directory keeps the users, a name can have the form of an address. */
	if ((!is_address || cluster_is_here(reading->cluster)) &&
	    team_edit_user_exists(reading->cluster, address)) {
		return address;
	}
	reading->has_addresses = reading->has_addresses || is_address;
	if (team_edit_user_exists(reading->cluster, name)) {
		return name;
	}
	if (is_address) {
		add_fault(reading, "there is no user '%s' here, for %s", name, address);
	} else {
		add_fault(reading, "there is no user '%s' here", given);
	}
	return NULL;
}

static void add_member(struct roster_reading *reading, struct team *team, const char *given)
{
	struct roster *roster = reading->roster;
	const char *user = find_user(reading, given);

	if (!user) {
		return;
	}
	struct first_mention *first =
		map_find_or_add(&reading->users, reading->arena, user, sizeof *first);
	size_t row = reading->header.reader.row, index = (size_t)(team - roster->teams.items);

	if (!first->row) {
		*first = (struct first_mention){row, index, given};
	} else if (strchr(given, '@') && strchr(first->text, '@') &&
		   !text_equal_nocase(given, first->text)) {
		add_fault(reading, "%s and %s, in row %zu, would both be the user '%s'", given,
			  first->text, first->row, user);
		return;
	} else if (words_contain(team->members, user)) {
		return;
	} else {
		words_printf(&roster->notes, reading->arena,
			     "Row %zu: %s is in %s too; where both use one account, the jobs count "
			     "for both.",
			     row, user, roster->teams.items[first->team].name);
	}
	words_add(&team->members, reading->arena, user);
}

/* A spreadsheet rewrites dates. 1/2/2027 is left to be refused, since either could be the month. */
static const char *iso_date(const char *text, struct arena *arena)
{
	static const char *const forms[] = {"%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y",
					    "%b %d, %Y"};

	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		struct tm day = {0};
		const char *rest = strptime(text, forms[i], &day);

		if (rest && !*rest && day.tm_year > 70) {
			return arena_printf(arena, "%d-%02d-%02d", day.tm_year + 1900,
					    day.tm_mon + 1, day.tm_mday);
		}
	}
	return text;
}

/* One row of a team is enough to give a value, and the others must agree. */
static bool set_field(struct roster_reading *reading, struct team *team, enum team_field field,
		      const char *text)
{
	struct arena *arena = reading->arena;
	struct team changed = *team;
	struct error err;

	if (field == TEAM_SINCE || field == TEAM_UNTIL) {
		text = iso_date(text, arena);
	}
	if (field == TEAM_BUDGET &&
	    fnmatch("[1-9]?([0-9])?([0-9]).[0-9][0-9][0-9]?([!0-9]*)", text, FNM_EXTMATCH) == 0) {
		return add_fault(reading,
				 "budget: the point in '%s' could mark thousands or "
				 "decimals; write it without one",
				 text);
	}
	if (!team_edit_set(&changed, field, text, arena, &err)) {
		return add_fault(reading, "%s: %s, or give --%s", team_field_names[field], err.text,
				 team_field_names[field]);
	}
	struct first_mention *first = map_find_or_add(
		&reading->values, arena, arena_printf(arena, "%d %s", (int)field, team->name),
		sizeof *first);
	const char *value = team_edit_text(&changed, field, arena);

	if (first->row && !text_equal_nocase(first->text, value)) {
		return add_fault(reading, "%s: '%s' differs from %s, which row %zu gives for %s",
				 team_field_names[field], text, first->text, first->row,
				 team->name);
	}
	if (!first->row) {
		*first = (struct first_mention){.row = reading->header.reader.row, .text = value};
		*team = changed;
	}
	return true;
}

/* NULL, with a fault, if NAME cannot be a team's. */
static struct team *enter_team(struct roster_reading *reading, const char *name)
{
	struct team_list *teams = &reading->roster->teams;
	struct team *team = teams_find(teams, name);
	struct error err;

	if (team) {
		return team;
	}
	if (!team_edit_set(&(struct team){0}, TEAM_NAME, name, reading->arena, &err)) {
		add_fault(reading, "%s", err.text);
		return NULL;
	}
	team = ARENA_PUSH(reading->arena, teams->items, teams->count);
	*team = team_edit_start(reading->roster->existing, name);
	team->members = (struct words){0};
	return team;
}

/* A long export repeats its header, and a file written by hand may have comments. */
static bool is_remark(const struct roster_header *header, struct words cells)
{
	size_t titles = 0, filled = 0;

	for (size_t i = 0; i < cells.count; i++) {
		filled += *cells.items[i] != '\0';
		titles += i < header->titles.count && *cells.items[i] &&
			  text_equal(cells.items[i], header->titles.items[i]);
	}
	return titles == filled || (filled == 1 && *cells.items[0] == '#');
}

static void read_row(struct roster_reading *reading, struct words cells)
{
	const struct roster_header *header = &reading->header;
	const char *name = text_or(reading->options->values[TEAM_NAME], "");
	struct words people = {0};

	for (size_t i = 0; i < cells.count; i++) {
		if (i >= header->titles.count && *cells.items[i]) {
			add_fault(reading,
				  "it has more cells than the header, so they may be out of "
				  "place; put quotes around a cell that holds the separator");
			return;
		}
		if (i < header->titles.count && header->fields[i] == TEAM_MEMBERS) {
			add_people(&people, cells.items[i], reading->arena);
		} else if (i < header->titles.count && header->fields[i] == TEAM_NAME) {
			name = cells.items[i];
		}
	}
	if (!people.count || !*name) {
		/* Canvas has a row "Points Possible", with neither. */
		if (people.count) {
			add_fault(reading, "'%s' has no team", people.items[0]);
		} else if (*name) {
			add_fault(reading, "'%s' has no user beside it", name);
		}
		return;
	}
	struct team *team = enter_team(reading, name);

	for (size_t i = 0; team && i < cells.count && i < header->titles.count; i++) {
		enum team_field field = header->fields[i];

		if (field > TEAM_MEMBERS && field < TEAM_FIELD_COUNT && *cells.items[i] &&
		    !set_field(reading, team, field, cells.items[i])) {
			return;
		}
	}
	for (size_t i = 0; team && i < people.count; i++) {
		add_member(reading, team, people.items[i]);
	}
}

static bool read_rows(struct roster_reading *reading, struct error *err)
{
	struct csv_reader *reader = &reading->header.reader;

	for (struct words cells; csv_next_row(reader, reading->arena, &cells);) {
		if (reader->unclosed) {
			return error_set(err, "row %zu: a quote is opened, and never closed",
					 reader->row);
		}
		for (size_t i = 0; i < cells.count; i++) {
			cells.items[i] = roster_cell_text(cells.items[i], reading->arena);
		}
		if (!is_remark(&reading->header, cells)) {
			read_row(reading, cells);
		}
		if (reading->roster->teams.count > ROSTER_MAX_TEAMS) {
			return error_set(err, "row %zu: a roster may have at most %d teams",
					 reader->row, ROSTER_MAX_TEAMS);
		}
		if (reader->row > ROSTER_MAX_ROWS) {
			return error_set(err, "row %zu: a roster may have at most %d rows",
					 reader->row, ROSTER_MAX_ROWS);
		}
	}
	return true;
}

/* What saving TEAM would do, in words; NULL if it would stay as it is. */
static const char *change_of(const struct roster *roster, const struct team *team,
			     struct arena *arena)
{
	const struct team *old = teams_find(roster->existing, team->name);
	struct words changes = {0};

	if (!old) {
		return "new";
	}
	for (size_t i = 0; i < team->members.count; i++) {
		if (!words_contain(old->members, team->members.items[i])) {
			words_printf(&changes, arena, "+%s", team->members.items[i]);
		}
	}
	for (size_t i = 0; i < old->members.count; i++) {
		if (!words_contain(team->members, old->members.items[i])) {
			words_printf(&changes, arena, "-%s", old->members.items[i]);
		}
	}
	for (enum team_field field = TEAM_ACCOUNT; field < TEAM_FIELD_COUNT; field++) {
		if (!text_equal(team_edit_text(old, field, arena),
				team_edit_text(team, field, arena))) {
			words_add(&changes, arena, team_field_names[field]);
		}
	}
	return changes.count ? words_join(arena, changes, ", ") : NULL;
}

/* One with no member would be its whole account, so it is dropped. */
static bool finish_teams(struct roster_reading *reading, struct error *err)
{
	struct roster *roster = reading->roster;
	size_t count = roster->teams.count;

	roster->teams.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct team team = roster->teams.items[i];

		for (enum team_field field = TEAM_ACCOUNT; field < TEAM_FIELD_COUNT; field++) {
			const char *text = reading->options->values[field];

			if (text && !team_edit_set(&team, field, text, reading->arena, err)) {
				return false;
			}
		}
		if (team.members.count) {
			roster->teams.items[roster->teams.count++] = team;
			roster->changed_count += teams_find(roster->existing, team.name) &&
						 change_of(roster, &team, reading->arena);
		}
	}
	return roster->teams.count || roster->faults.count ||
	       error_set(err, "row %zu: there is nobody below the header",
			 reading->header.reader.row);
}

static void note_reading(struct roster_reading *reading)
{
	struct words *notes = &reading->roster->notes;
	const char *teams = roster_header_titles(&reading->header, TEAM_NAME, reading->arena);

	words_printf(notes, reading->arena, "Users are from %s%s%s.%s",
		     roster_header_titles(&reading->header, TEAM_MEMBERS, reading->arena),
		     *teams ? ", and teams from " : "", teams,
		     reading->has_addresses ? " An address stands for the user before its @." : "");
	if (!cluster_is_here(reading->cluster)) {
		words_add(notes, reading->arena,
			  "From this machine, berth cannot check that the users exist.");
	}
}

bool roster_read(const struct cluster *cluster, const struct buf *text,
		 const struct roster_options *options, struct arena *arena, struct roster *roster,
		 struct error *err)
{
	struct roster_reading reading = {cluster, options, arena, .roster = roster};

	*roster = (struct roster){.existing = &cluster_profile(cluster)->teams};
	if (strlen(buf_text(text)) != text->length) {
		return error_set(err, "row 1: it is not text in UTF-8, but perhaps UTF-16 or a "
				      "workbook; save it as \"CSV UTF-8\"");
	}
	if (!roster_header_find(buf_text(text), options, arena, &reading.header, err) ||
	    !read_rows(&reading, err) || !finish_teams(&reading, err)) {
		return false;
	}
	note_reading(&reading);
	return true;
}

/* One for each field, and then the change. */
static const struct column columns[TEAM_FIELD_COUNT + 1] = {
	{"TEAM", .min_width = 10},
	{"MEMBERS", .min_width = 16, .wraps = true},
	{"ACCOUNT", .spare = 1, .optional = true},
	{"SINCE", .spare = 3, .optional = true},
	{"UNTIL", .spare = 4, .optional = true},
	{"BUDGET", .right = true, .spare = 2, .optional = true},
	{"STORAGE", .right = true, .spare = 5, .optional = true},
	{"CHANGE", .min_width = 10, .wraps = true},
};

static void fill(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct roster *roster = context;
	const struct team *team = &roster->teams.items[index];
	SCOPED(arena_fini) struct arena scratch = {0};

	buf_add(&cell->text, column < TEAM_FIELD_COUNT
				     ? team_edit_text(team, (enum team_field)column, &scratch)
				     : text_or(change_of(roster, team, &scratch), "none"));
	cell->tone = column == TEAM_NAME ? TONE_STRONG : TONE_PLAIN;
}

struct table roster_table(const struct roster *roster)
{
	return (struct table){columns, COUNT_OF(columns), roster->teams.count, fill, roster};
}
