#include "adapter/balance.h"

#include "base/text.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

enum { DEADLINE_MS = 30000 };
enum { SHIFT_IN = 0x0f }; /* which "tput sgr0" prints under tmux and screen */

struct balance_parser {
	struct arena *arena; /* of the snapshot */
	struct budget_list *out;
	const char *user_name;
};

struct words balance_command(const struct balance_source *source, struct arena *arena)
{
	if (!source->file && !source->url) {
		return source->command;
	}
	/* Even a file is read by a child, since its filesystem may hang. */
	struct words command = words_split(arena, source->url ? DOWNLOAD_COMMAND : "cat", " ");

	words_add(&command, arena, text_or(source->url, source->file));
	return command;
}

static struct budget *enter_account(const struct balance_parser *parser, const char *name)
{
	struct budget_list *out = parser->out;
	struct budget *budget = FIND_WITH(text_equal_nocase, out->items, out->count, account, name);

	if (budget) {
		return budget;
	}
	budget = ARENA_PUSH(parser->arena, out->items, out->count);
	*budget = (struct budget){.kind = BUDGET_SITE,
				  .name = arena_strdup(parser->arena, name),
				  .spent_msu = UNKNOWN,
				  .reserved_msu = UNKNOWN};
	budget->account = budget->name;
	return budget;
}

static void add_member(const struct balance_parser *parser, struct budget *budget, const char *user,
		       int64_t spent_msu)
{
	*ARENA_PUSH(parser->arena, budget->members, budget->member_count) =
		(struct budget_member){.user = arena_strdup(parser->arena, user),
				       .spent_msu = spent_msu,
				       .reserved_msu = UNKNOWN};
}

/* "2,250", "-3.5" or "12.34 kSU", and whatever follows. */
static int64_t read_msu(const char *text)
{
	text += strspn(text, " \t");
	double sign = *text == '-' ? -1 : 1;

	text += *text == '-';
	double su = amount_scan_grouped(&text);

	if (su < 0 || (*text && !strchr(" \t\rkMS", *text))) {
		return UNKNOWN;
	}
	text += strspn(text, " \t");
	if (isdigit((unsigned char)*text)) { /* "4 120" is not 4 */
		return UNKNOWN;
	}
	if (text_after(text, "kSU") || text_after(text, "MSU")) {
		su *= *text == 'k' ? 1e3 : 1e6;
	}
	return amount_from_real(sign * su * 1000);
}

/* What a tool may call each figure. */
static void set_amount(struct budget *budget, const char *name, const char *text)
{
	int64_t msu = read_msu(text);
	struct limit limit =
		text_contains_nocase(text, "unlimited") || text_contains_nocase(text, "infinity")
			? NO_LIMIT
			: limit_of(msu, "the site");

	if (words_contain_nocase(
		    WORDS("limit", "allocation", "allocated", "deposited", "account limit"),
		    name)) {
		budget->limit_msu = limit;
	} else if (words_contain_nocase(WORDS("used", "usage", "spent"), name)) {
		budget->spent_msu = msu;
	} else if (text_equal_nocase("reserved", name)) {
		budget->reserved_msu = msu;
	} else if (words_contain_nocase(
			   WORDS("unused", "remaining", "remaining balance", "available", "left"),
			   name)) {
		budget->left_msu = limit;
	}
}

/* The sbalance tools: a heading for each account, then "Name: figure" lines. */
static void read_paragraphs(const struct balance_parser *parser, struct words lines,
			    struct arena *scratch)
{
	struct budget *budget = NULL;

	for (size_t i = 0; i < lines.count; i++) {
		char *value = text_trim(arena_strdup(scratch, lines.items[i]));
		struct words words = words_split(scratch, value, " \t");
		const char *used = strstr(words_join(scratch, words, " "), " used ");
		const char *key = strsep(&value, ":");

		if (value && text_equal(key, "Account") && words.count > 1) {
			budget = enter_account(parser, words.items[1]);
			budget->is_default = strstr(value, "(DEFAULT)") != NULL;
		} else if (value && !*value && words.count == 1) {
			budget = enter_account(parser, key);
		} else if (budget && words.count > 1 && text_equal(words.items[0], "User")) {
			add_member(parser, budget, words.items[1],
				   used ? read_msu(used + strlen(" used ")) : UNKNOWN);
		} else if (budget && value) {
			set_amount(budget, key, value);
		}
	}
}

/* sbank: "USER USAGE | ACCOUNT USAGE | LIMIT AVAILABLE", with a star on the caller. */
static void read_statement(const struct balance_parser *parser, struct words lines,
			   struct arena *scratch)
{
	for (size_t i = 0; i < lines.count; i++) {
		struct words words = words_split(scratch, lines.items[i], " \t\r|*");

		if (words.count == 6 &&
		    (known(read_msu(words.items[1])) || known(read_msu(words.items[3])))) {
			struct budget *budget = enter_account(parser, words.items[2]);

			add_member(parser, budget, words.items[0], read_msu(words.items[1]));
			set_amount(budget, "used", words.items[3]);
			set_amount(budget, "limit", words.items[4]);
			set_amount(budget, "available", words.items[5]);
		}
	}
}

static bool is_rule(const char *line)
{
	return strstr(line, "--") && !line[strspn(line, "- \r")];
}

/* The cells of LINE, under the runs of dashes in RULE; or else parted by "|". */
static struct words split_row(const char *line, const char *rule, struct arena *scratch)
{
	struct words cells = {0};
	size_t length = strlen(line);

	for (char *rest = rule ? NULL : arena_strdup(scratch, line); rest;) {
		words_add(&cells, scratch, text_trim(strsep(&rest, "|")));
	}
	for (size_t at = rule ? strspn(rule, " ") : 0; rule && rule[at] == '-';) {
		size_t width = strspn(rule + at, "-");

		words_add(&cells, scratch,
			  at < length ? text_trim(arena_strndup(scratch, line + at,
								strnlen(line + at, width)))
				      : "");
		at += width + strspn(rule + at + width, " ");
	}
	return cells;
}

/* Gold and MAM, aligned or --raw. An account's funds add up. */
static void read_table(const struct balance_parser *parser, struct words lines,
		       struct arena *scratch)
{
	const char *rule = lines.count > 1 && is_rule(lines.items[1]) ? lines.items[1] : NULL;
	struct words titles = split_row(lines.items[0], rule, scratch);

	for (size_t i = rule ? 2 : 1; i < lines.count; i++) {
		struct words cells = split_row(lines.items[i], rule, scratch);
		struct budget row = {.spent_msu = UNKNOWN, .reserved_msu = UNKNOWN};

		for (size_t j = 0; j < cells.count && cells.count == titles.count; j++) {
			if (!row.name && (text_equal_nocase(titles.items[j], "name") ||
					  text_equal_nocase(titles.items[j], "account"))) {
				row.name = text_or(cells.items[j], NULL);
			}
			set_amount(&row, titles.items[j], cells.items[j]);
		}
		if (!row.name) {
			continue;
		}
		size_t before = parser->out->count;
		struct budget *budget = enter_account(parser, row.name);
		bool first = parser->out->count > before;

		budget->spent_msu = amount_add(first ? 0 : budget->spent_msu, row.spent_msu);
		budget->reserved_msu =
			amount_add(first ? 0 : budget->reserved_msu, row.reserved_msu);
		budget->limit_msu =
			first ? row.limit_msu : limit_sum(budget->limit_msu, row.limit_msu);
		budget->left_msu = first ? row.left_msu : limit_sum(budget->left_msu, row.left_msu);
	}
}

/* Open OnDemand's file holds everyone's balances: what is left, and nothing more. */
static bool read_ondemand(const struct balance_parser *parser, const char *name, const char *text,
			  struct error *err)
{
	json_error_t fault;
	json_t *root = json_loads(text, 0, &fault), *balances = json_object_get(root, "balances");
	const char *unit =
		json_string_value(json_object_get(json_object_get(root, "config"), "unit"));
	bool ok = json_is_array(balances) &&
		  json_integer_value(json_object_get(root, "version")) == 1;

	if (!root) {
		error_format(err, "%s: line %d of the balances is not valid JSON: %s", name,
			     fault.line, fault.text);
	} else if (!ok) {
		error_format(err, "%s: the JSON is not Open OnDemand's balances, version 1", name);
	}
	for (size_t i = 0; ok && i < json_array_size(balances); i++) {
		const json_t *item = json_array_get(balances, i),
			     *value = json_object_get(item, "value");
		const char *user = json_string_value(json_object_get(item, "user"));

		if (text_equal(user, parser->user_name)) {
			struct budget *budget = enter_account(
				parser,
				text_or(json_string_value(json_object_get(item, "project")), user));

			budget->unit = arena_strdup(parser->arena, unit);
			budget->left_msu =
				limit_of(json_is_number(value)
						 ? amount_from_real(json_number_value(value) * 1000)
						 : read_msu(text_or(json_string_value(value), "")),
					 "the site");
		}
	}
	json_decref(root);
	return ok;
}

/* Keeps the accounts that have a figure, and works out what is left where only that is missing. */
static void settle(struct budget_list *budgets)
{
	size_t kept = 0;

	for (size_t i = 0; i < budgets->count; i++) {
		struct budget budget = budgets->items[i];

		if (budget.left_msu.kind == LIMIT_UNKNOWN && budget.limit_msu.kind == LIMIT_SET) {
			budget.left_msu =
				limit_of(amount_subtract(amount_subtract(budget.limit_msu.value,
									 budget.spent_msu),
							 max64(budget.reserved_msu, 0)),
					 "the site");
		} else if (budget.limit_msu.kind == LIMIT_NONE) {
			budget.left_msu = NO_LIMIT;
		}
		if (budget.left_msu.kind != LIMIT_UNKNOWN || known(budget.spent_msu)) {
			budgets->items[kept++] = budget;
		}
	}
	budgets->count = kept;
}

static bool plan(struct query *query, struct command_spec *command)
{
	command->argv = balance_command(&query->profile->balance, &query->scratch);
	if (!command->argv.count) { /* a recording is replayed without its profile */
		command_add_words(command, &query->scratch, "balance");
	}
	command->deadline_ms = DEADLINE_MS;
	command->keeps_last_record = true;
	return true;
}

/* LINE as it looks: without colours or invisible characters, and with plain spaces. */
static const char *as_seen(const char *line, struct arena *arena)
{
	struct buf out = {0};

	while (*line) {
		const char *start = line;
		int32_t code = text_decode(&line);

		if (code == '\033' && (*line == '[' || *line == '(')) {
			line += 1 + strspn(line + 1, "0123456789;:?");
			line += *line != '\0';
		} else if (code == 0xa0 || code == 0x202f || (code >= 0x2000 && code <= 0x200a)) {
			buf_add_char(&out, ' ');
		} else if (code != 0xfeff && code != 0x200b && code != SHIFT_IN) {
			buf_append(&out, start, (size_t)(line - start));
		}
	}
	return buf_finish(&out, arena);
}

/* The query's state is the lines so far. */
static bool record(struct query *query, char *text)
{
	words_add(query->state, &query->scratch, as_seen(text, &query->scratch));
	return true;
}

/* Why FILE gave no balance, if END or the lack of TEXT shows it; else NULL. */
static const char *file_fault(const struct command_end *end, const char *text, struct arena *arena)
{
	const char *error_text = command_error_line(arena, end), *colon = strrchr(error_text, ':');

	if (end->how == ENDED_TIMED_OUT) {
		return "its filesystem does not answer";
	}
	if (end->how != ENDED_EXITED) {
		return NULL;
	}
	if (end->status != 0) { /* "cat: FILE: Permission denied" */
		return colon ? colon + 1 + strspn(colon + 1, " ") : error_text;
	}
	if (end->bad_records) {
		return "it is not plain text; save it as UTF-8";
	}
	return text[strspn(text, " \t\r\n")] ? NULL : "it is empty";
}

static enum outcome finish(struct query *query, const struct command_end *end, struct error *err)
{
	struct words lines = *(const struct words *)query->state;
	struct balance_parser parser = {&query->snapshot->arena, &query->snapshot->balances,
					query->user->name};
	const char *file = query->profile->balance.file;
	const char *text = words_join(&query->scratch, lines, "\n");
	const char *fault = file ? file_fault(end, text, &query->scratch) : NULL;
	struct command_end named = *end;

	named.program = text_or(file, text_or(query->profile->balance.url, end->program));
	enum outcome outcome = command_outcome(&query->scratch, &named, err);

	if (fault) {
		error_format(err, "cannot read the balances in %s: %s", file, fault);
		return outcome == OUTCOME_COMPLETE ? OUTCOME_FAILED : outcome;
	}
	if (outcome != OUTCOME_COMPLETE) {
		return outcome;
	}
	if (text[strspn(text, " \t\r\n")] == '{') {
		return read_ondemand(&parser, named.program, text, err) ? OUTCOME_COMPLETE
									: OUTCOME_FAILED;
	}
	/* A site's wrapper may print a greeting first. */
	for (size_t i = 0; i < lines.count && !parser.out->count; i++) {
		struct words rest = words_from(lines, i);

		if (strstr(lines.items[i], "| Account Limit")) {
			read_statement(&parser, rest, &query->scratch);
		} else if (text_contains_nocase(lines.items[i], "available") &&
			   !strchr(lines.items[i], ':')) {
			read_table(&parser, rest, &query->scratch);
		}
	}
	if (!parser.out->count) {
		read_paragraphs(&parser, lines, &query->scratch);
	}
	settle(parser.out);
	if (!parser.out->count) {
		error_format(
			err,
			"%s %s no balance in a format that berth knows; berth-site(5) lists them",
			named.program, file ? "holds" : "printed");
		return OUTCOME_FAILED;
	}
	return OUTCOME_COMPLETE;
}

static const struct stage stages[] = {{"balance", plan, record, finish}};

const struct reader balance_reader = {stages, COUNT_OF(stages), sizeof(struct words), false};
