#include "budget/roster.h"

#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

enum { MAX_TITLE_ROWS = 50, NO_RANK = 100 };

/*
 * Titles in lower-case letters alone; a field's first row that matches any column wins. Canvas has
 * login_id beside a numeric user_id, and GitHub Classroom's user names are GitHub's.
 */
static const struct {
	enum team_field field;
	const char *pattern;
} known_titles[] = {
	{TEAM_MEMBERS, "@(cluster|hpc|unix|linux|slurm)@(user|username|login|id|account)"},
	{TEAM_MEMBERS, "?(student|member)@(user|username|login|loginname)?(s)"},
	{TEAM_MEMBERS, "?(student|member|sis)@(loginid|netid|directoryid)?(s)"},
	{TEAM_MEMBERS, "?(student|member|user|university|school)?(e)mail?(address)?(s|es)"},
	{TEAM_MEMBERS, "?(team|group)member?(s)"},
	{TEAM_MEMBERS, "@(userid|uid|student)?(s)"},
	{TEAM_NAME, "?(project)team?(s|name)"},
	{TEAM_NAME, "?(project)group?(s|name)"},
	{TEAM_NAME, "@(team|group)@(code|number|no|id)"},
	{TEAM_NAME, "@(project|lab)?(name)"},
	{TEAM_ACCOUNT, "?(slurm)account"},
	{TEAM_SINCE, "@(since|start|startdate)"},
	{TEAM_UNTIL, "@(until|end|enddate)"},
	{TEAM_BUDGET, "@(budget|budgetsu|su|sus)"},
	{TEAM_STORAGE, "storage"},
};

const char *roster_cell_text(const char *cell, struct arena *arena)
{
	char *text = arena_strdup(arena, cell);

	for (char *space; (space = strstr(text, "\xc2\xa0"));) { /* a no-break space */
		*space = ' ';
		memmove(space + 1, space + 2, strlen(space + 2) + 1);
	}
	text = text_trim(text);
	size_t length = strlen(text);

	if (length > 2 && text_after(text, "=\"") && text[length - 1] == '"') {
		text[length - 1] = '\0';
		return text + 2;
	}
	return text + (*text == '\'');
}

/* "E-mail address (2)" gives "emailaddress". */
static struct label letters_of(const char *title)
{
	struct label letters = {""};
	size_t count = 0;

	for (; *title && *title != '(' && count + 1 < sizeof letters.text; title++) {
		if (isascii(*title) && isalpha((unsigned char)*title)) {
			letters.text[count++] = (char)tolower((unsigned char)*title);
		}
	}
	return letters;
}

/* The lower, the likelier that the column of that TITLE holds FIELD. */
static int rank_of(const char *title, enum team_field field, const struct roster_options *options)
{
	const char *const named[TEAM_FIELD_COUNT] = {
		[TEAM_NAME] = options->team_column, [TEAM_MEMBERS] = options->user_column};
	struct label letters = letters_of(title);

	if (named[field]) {
		return text_equal_nocase(title, named[field]) ? 0 : NO_RANK;
	}
	for (size_t i = 0; i < COUNT_OF(known_titles) && !options->values[field]; i++) {
		if (known_titles[i].field == field &&
		    fnmatch(known_titles[i].pattern, letters.text, FNM_EXTMATCH) == 0) {
			return (int)i;
		}
	}
	return NO_RANK;
}

/* Gives FIELD the free columns that suit it best, and returns their rank. */
static int assign(struct roster_header *header, enum team_field field,
		  const struct roster_options *options)
{
	int best = NO_RANK;

	for (size_t i = 0; i < header->titles.count; i++) {
		int rank = rank_of(header->titles.items[i], field, options);

		if (header->fields[i] == TEAM_FIELD_COUNT && rank < best) {
			best = rank;
		}
	}
	for (size_t i = 0; i < header->titles.count && best < NO_RANK; i++) {
		if (header->fields[i] == TEAM_FIELD_COUNT &&
		    rank_of(header->titles.items[i], field, options) == best) {
			header->fields[i] = field;
		}
	}
	return best;
}

/* Below NO_RANK if it has both users and teams; below twice that if it has either. */
static int try_row(struct roster_header *header, struct words cells,
		   const struct roster_options *options, struct arena *arena)
{
	header->titles = cells;
	header->fields = arena_alloc(arena, cells.count * sizeof *header->fields);
	for (size_t i = 0; i < cells.count; i++) {
		cells.items[i] = roster_cell_text(cells.items[i], arena);
		header->fields[i] = TEAM_FIELD_COUNT;
	}
	int team_rank = assign(header, TEAM_NAME, options);
	int user_rank = assign(header, TEAM_MEMBERS, options);

	if (user_rank == NO_RANK) {
		return team_rank == NO_RANK || cells.count == 1 ? 2 * NO_RANK : 2 * NO_RANK - 1;
	}
	return user_rank + (team_rank == NO_RANK && !options->values[TEAM_NAME] ? NO_RANK : 0);
}

static struct words titles_of(const struct roster_header *header, enum team_field field,
			      struct arena *arena)
{
	struct words titles = {0};

	for (size_t i = 0; i < header->titles.count; i++) {
		if (header->fields[i] == field) {
			words_printf(&titles, arena, "'%s'", header->titles.items[i]);
		}
	}
	return titles;
}

const char *roster_header_titles(const struct roster_header *header, enum team_field field,
				 struct arena *arena)
{
	return words_phrase(arena, titles_of(header, field, arena), "and");
}

/* Only members can have several columns, as "Member 1" and "Member 2". */
static bool is_clear(const struct roster_header *header, enum team_field field, struct arena *arena,
		     struct error *err)
{
	struct words titles = titles_of(header, field, arena);

	for (size_t i = 1; i < titles.count; i++) {
		if (field != TEAM_MEMBERS || !strpbrk(titles.items[i], "0123456789")) {
			return error_set(err,
					 "row %zu: %s could each be the %s; rename all but one",
					 header->reader.row, words_phrase(arena, titles, "and"),
					 field == TEAM_NAME ? "team" : team_field_names[field]);
		}
	}
	return true;
}

static bool say_missing(const struct roster_header *header, int rank,
			const struct roster_options *options, struct error *err)
{
	bool lacks_users = rank == 2 * NO_RANK - 1;
	const char *named = lacks_users ? options->user_column : options->team_column;

	if (rank == 2 * NO_RANK) {
		return error_set(err,
				 "row 1: no header row was found; add one with the titles "
				 "'team' and 'user', or name the columns with --team-column and "
				 "--user-column");
	}
	if (named) {
		return error_set(err, "row %zu: the header has no column '%s'", header->reader.row,
				 named);
	}
	return error_set(err, "row %zu: the header has no column of %s", header->reader.row,
			 lacks_users ? "user names or e-mail addresses; name one with --user-column"
				     : "teams; name one with --team-column, or give one team's "
				       "name as an argument");
}

/* The separator is the one by which some row makes the best header. */
bool roster_header_find(const char *text, const struct roster_options *options, struct arena *arena,
			struct roster_header *header, struct error *err)
{
	int best = 2 * NO_RANK;

	for (const char *separator = ",\t;|"; *separator; separator++) {
		struct roster_header tried = {.reader = csv_start(text, *separator)};

		for (struct words cells; tried.reader.row < MAX_TITLE_ROWS &&
					 csv_next_row(&tried.reader, arena, &cells);) {
			int rank = try_row(&tried, cells, options, arena);

			if (rank < best) {
				best = rank;
				*header = tried;
			}
		}
	}
	if (best >= NO_RANK) {
		return say_missing(header, best, options, err);
	}
	for (enum team_field field = 0; field < TEAM_FIELD_COUNT; field++) {
		if (field > TEAM_MEMBERS) {
			assign(header, field, options);
		}
		if (!is_clear(header, field, arena, err)) {
			return false;
		}
	}
	return true;
}
