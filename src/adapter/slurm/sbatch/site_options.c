#include "adapter/slurm/sbatch/site_options.h"

#include "adapter/slurm/common/command.h"
#include "adapter/slurm/sbatch/options.h"
#include "base/patience.h"
#include "base/text.h"

#include <string.h>

#define KNOWN_KEY "sbatch --help"

/* It asks no daemon, and every other source may be waiting for the settings. */
enum { DEADLINE_MS = 3000, MAX_INDENT = 8, MAX_KEYS = 2000 };

static const char *const shapes[] = {
	[SHOWS_NO_VALUE] = "", [SHOWS_VALUE] = "=", [SHOWS_OPTIONAL_VALUE] = "[=]"};

bool site_options_plan(struct query *query, struct command_spec *command)
{
	slurm_plan(query, command, "sbatch --help");
	/* spank_print_options cuts a name to fit this. */
	words_add(&command->set_variables, &query->scratch, "COLUMNS=80");
	command->deadline_ms = patience_scale(DEADLINE_MS);
	return true;
}

/* The table's own are left out, but for those whose existence or value depends on the release. */
static bool adds_to_table(const char *name, enum shown_value value)
{
	const struct sbatch_option *option = sbatch_option_exactly(name);

	return !option || option->since || (option->type == VALUE_NONE && value != SHOWS_NO_VALUE);
}

/* As "  -a, --array=indexes   text" or "      --nice[=value]   text". */
bool site_options_record(struct query *query, char *text)
{
	struct native *native = &query->snapshot->settings.native;
	struct arena *arena = &query->snapshot->arena;
	size_t indent = strspn(text, " ");
	char *letter = text + indent;
	bool has_letter = letter[0] == '-' && letter[1] && text_after(letter + 2, ", ");
	char *key = has_letter ? letter + strlen("-a, ") : letter;
	bool *has_heading = query->state;

	*has_heading = *has_heading || text_after(text, "Usage: sbatch");
	if (indent > MAX_INDENT || !text_after(key, "--") || native->count > MAX_KEYS) {
		return true;
	}
	char *end = key + strcspn(key, "=[ \t\r");
	enum shown_value value = *end == '=' ? SHOWS_VALUE : SHOWS_NO_VALUE;

	if (*end == '[' || text_after(end, "=[")) {
		value = SHOWS_OPTIONAL_VALUE;
	}
	*end = '\0';
	if (!key[2] || !adds_to_table(key + 2, value) || native_get(*native, key)) {
		return true;
	}
	native_add(native, arena, key, shapes[value]);
	if (has_letter && !sbatch_option_by_letter(letter[1])) {
		letter[2] = '\0';
		native_add(native, arena, letter, key + 2);
	}
	return true;
}

enum outcome site_options_finish(struct query *query, const struct command_end *end,
				 struct error *err)
{
	struct native *native = &query->snapshot->settings.native;
	const bool *has_heading = query->state; /* a site's wrapper may print its own help */
	struct error ignored;

	(void)err;
	if (command_outcome(&query->scratch, end, &ignored) == OUTCOME_COMPLETE && *has_heading &&
	    native->count <= MAX_KEYS) {
		native_add(native, &query->snapshot->arena, KNOWN_KEY, "");
	}
	return OUTCOME_COMPLETE;
}

static struct native keys_of(const struct facts *facts)
{
	return facts && facts->settings ? facts->settings->native : (struct native){0};
}

bool site_options_are_known(const struct facts *facts)
{
	return native_get(keys_of(facts), KNOWN_KEY) != NULL;
}

struct site_option site_option_by_name(const struct facts *facts, const char *name)
{
	struct native native = keys_of(facts);

	for (size_t i = 0; name && i < native.count; i++) {
		const char *own = text_after(native.items[i].key, "--");

		for (size_t value = 0; text_equal(own, name) && value < COUNT_OF(shapes); value++) {
			if (text_equal(native.items[i].value, shapes[value])) {
				return (struct site_option){own, (enum shown_value)value};
			}
		}
	}
	return (struct site_option){0};
}

struct site_option site_option_by_letter(const struct facts *facts, char letter)
{
	return site_option_by_name(facts, native_get(keys_of(facts), (char[]){'-', letter, '\0'}));
}

struct words site_options_starting(const struct facts *facts, const char *prefix,
				   struct arena *arena)
{
	struct native native = keys_of(facts);
	struct words names = {0};

	for (size_t i = 0; i < native.count; i++) {
		const char *name = text_after(native.items[i].key, "--");

		if (name && text_after(name, prefix)) {
			words_add(&names, arena, name);
		}
	}
	return names;
}
