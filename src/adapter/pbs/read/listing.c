#include "adapter/pbs/read/listing.h"

#include "base/text.h"

#include <string.h>

/* Against a frozen server, qstat waits for ever. */
enum { DEADLINE_MS = 25000 };
/* A job on 100,000 cores takes 2 MB to list them. */
enum { MAX_ENTRY_BYTES = 8 << 20 };

/* Torque's qstat takes options from the first, and writes to standard error for the second. */
static const char *const unset_prefixes[] = {"PBS_QSTAT_", "PBSDEBUG", NULL};

bool listing_use_pro(struct query *query, struct command_spec *command)
{
	(void)command;
	((struct pbs_listing *)query->state)->dialect = DIALECT_PRO;
	return false;
}

bool listing_use_torque(struct query *query, struct command_spec *command)
{
	(void)command;
	((struct pbs_listing *)query->state)->dialect = DIALECT_TORQUE;
	return false;
}

const char *listing_unfolded(const struct query *query)
{
	return ((const struct pbs_listing *)query->state)->dialect == DIALECT_TORQUE ? "-1" : "-w";
}

bool listing_plan(struct query *query, struct command_spec *command, const char *words,
		  const char *heading, entry_taker *take)
{
	struct pbs_listing *listing = query->state;

	*listing =
		(struct pbs_listing){.dialect = listing->dialect, .heading = heading, .take = take};
	command_add_words(command, &query->scratch, words);
	command->unset_prefixes = unset_prefixes;
	command->deadline_ms = DEADLINE_MS;
	command->keeps_blank_records = take != NULL;
	/* The server sends seconds, and the client prints them in its own zone, unnamed. */
	words_add(&command->set_variables, &query->scratch, "TZ=UTC0");
	return true;
}

bool listing_plan_queues(struct query *query, struct command_spec *command, entry_taker *take)
{
	return listing_plan(query, command,
			    arena_printf(&query->scratch, "qstat -Qf %s", listing_unfolded(query)),
			    "Queue:", take);
}

/* The buffer is in the query's arena, so that a cancelled query leaks nothing. */
static void append(struct query *query, const char *text)
{
	struct pbs_listing *listing = query->state;
	size_t length = strlen(text);

	if (listing->length + length >= listing->capacity) {
		const char *old = listing->text;

		listing->capacity = 2 * (listing->length + length + 1);
		listing->text = arena_alloc(&query->scratch, listing->capacity);
		memcpy(listing->text, old ? old : "", listing->length);
	}
	memcpy(listing->text + listing->length, text, length + 1);
	listing->length += length;
	listing->is_closed = false;
}

/* False if the entry so far is bad. */
static bool end_entry(struct query *query)
{
	struct pbs_listing *listing = query->state;
	char *rest = listing->text;
	size_t count = 0;

	if (!listing->length) {
		return true;
	}
	if (listing->length > MAX_ENTRY_BYTES) {
		listing->length = 0;
		return false;
	}
	const char *name = text_trim(strsep(&rest, "\n") + strlen(listing->heading));

	while (rest) {
		char *value = strsep(&rest, "\n");
		const char *key = text_trim(strsep(&value, "="));

		if (count == listing->pair_capacity) {
			ARENA_PUSH(&query->scratch, listing->pairs, listing->pair_capacity);
		}
		listing->pairs[count++] = (struct native_pair){key, value ? text_trim(value) : ""};
	}
	bool taken = *name && count &&
		     listing->take(query, name, (struct native){listing->pairs, count});

	listing->taken += taken;
	listing->length = 0;
	return taken;
}

static bool is_heading(const struct pbs_listing *listing, const char *line)
{
	return *listing->heading ? text_after(line, listing->heading) != NULL
				 : !strpbrk(line, " \t=");
}

/* Torque prints a line break in a variable as a backslash and a real one. */
static bool breaks_variable(const struct pbs_listing *listing)
{
	size_t slashes = 0;

	if (listing->dialect != DIALECT_TORQUE ||
	    !text_after(listing->text + listing->line_start, "Variable_List")) {
		return false;
	}
	while (slashes < listing->length && listing->text[listing->length - 1 - slashes] == '\\') {
		slashes++;
	}
	return slashes % 2;
}

bool listing_record(struct query *query, char *line)
{
	struct pbs_listing *listing = query->state;
	size_t length = strlen(line);
	bool is_valid = true;

	if (!line[strspn(line, " \t\r")]) {
		listing->is_closed = !listing->continues;
		return true;
	}
	if (line[length - 1] == '\r') {
		line[length - 1] = '\0';
	}
	bool goes_on = listing->length && (listing->continues || *line == '\t');

	if (!goes_on && is_heading(listing, line)) {
		is_valid = end_entry(query);
		listing->line_start = 0;
		append(query, line);
	} else if (!listing->length || listing->length > MAX_ENTRY_BYTES) {
		listing->continues = false;
		return false;
	} else if (goes_on) {
		append(query, line + (*line == '\t'));
	} else if (*line == ' ' && strstr(line, " =")) {
		append(query, "\n");
		listing->line_start = listing->length;
		append(query, line + strspn(line, " "));
	}
	listing->continues = breaks_variable(listing);
	return is_valid;
}

/* How many of the jobs that were asked for by id have ended meanwhile; 0 on any other complaint. */
static size_t count_gone(struct arena *arena, const char *error_text)
{
	struct words lines = words_split(arena, error_text, "\r\n");

	for (size_t i = 0; i < lines.count; i++) {
		if (!strstr(lines.items[i], "Unknown Job Id") &&
		    !strstr(lines.items[i], "Job has finished")) {
			return 0;
		}
	}
	return lines.count;
}

static enum outcome explain(const struct pbs_listing *listing, const char *error_text,
			    struct error *err)
{
	struct error said = *err;

	if (text_contains_nocase(error_text, NO_CONNECTION)) {
		error_format(err, "the %s server cannot be reached (%s)",
			     pbs_title(listing->dialect), said.text);
		return OUTCOME_UNREACHABLE;
	}
	if (strstr(error_text, "pbsconf error")) {
		error_format(err,
			     "PBS's commands are installed, but not set up for any cluster (%s)",
			     said.text);
		return OUTCOME_UNCONFIGURED;
	}
	if (strstr(error_text, "not configured to maintain job history")) {
		error_format(err, "this PBS server keeps no history of jobs");
		return OUTCOME_UNSUPPORTED;
	}
	return strstr(error_text, "Unauthorized Request") ? OUTCOME_DENIED : OUTCOME_FAILED;
}

enum outcome listing_finish(struct query *query, const struct command_end *end, struct error *err)
{
	const struct pbs_listing *listing = query->state;
	struct arena *arena = &query->scratch;
	struct command_end adjusted = *end;
	size_t gone = count_gone(arena, end->error_text);

	if (listing->length && !listing->is_closed) {
		adjusted.cut_short = true;
	} else if (!end_entry(query)) {
		query->snapshot->bad_records++;
		adjusted.bad_records++;
	}
	adjusted.good_records = listing->taken;
	if (listing->named && end->how == ENDED_EXITED && gone) {
		adjusted.status = 0;
		adjusted.error_text = "";
	}
	const char *own = arena_printf(arena, "%s: ", end->program);
	const char *said = command_error_line(arena, &adjusted);
	bool from_program = text_after(said, own) != NULL;

	adjusted.error_text = said = text_or(text_after(said, own), said);

	enum outcome outcome = command_outcome(arena, &adjusted, err);

	/* A site's wrapper may print notices; PBS's own complaints start with the command. */
	if (outcome == OUTCOME_COMPLETE && *said && (from_program || !listing->taken)) {
		error_format(err, "%s%s", own, said);
		outcome = listing->taken ? OUTCOME_PARTIAL : OUTCOME_FAILED;
	}
	if (outcome == OUTCOME_COMPLETE &&
	    listing->taken + gone + adjusted.bad_records < listing->named) {
		error_format(err, "the reply of qstat was cut short: it has %zu of %zu jobs",
			     listing->taken, listing->named - gone);
		outcome = listing->taken ? OUTCOME_PARTIAL : OUTCOME_FAILED;
	}
	return outcome == OUTCOME_FAILED ? explain(listing, end->error_text, err) : outcome;
}

enum outcome listing_finish_optional(struct query *query, const struct command_end *end,
				     struct error *err)
{
	listing_finish(query, end, err);
	return OUTCOME_COMPLETE;
}

struct native listing_keep(struct native attributes, struct arena *arena)
{
	struct native kept = {0};

	for (size_t i = 0; i < attributes.count; i++) {
		native_add(&kept, arena, attributes.items[i].key, attributes.items[i].value);
	}
	return kept;
}
