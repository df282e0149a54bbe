/* All the #SBATCH lines of a part are one list of arguments, read as getopt_long reads one. */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/sbatch/script.h"
#include "adapter/slurm/sbatch/site_options.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

struct arguments {
	struct script *script;
	struct word_list words;
	size_t at, part;
};

static const struct word *next_on_line(const struct arguments *arguments)
{
	const struct word *word = &arguments->words.items[arguments->at];

	return arguments->at + 1 < arguments->words.count &&
			       word[1].line.number == word->line.number
		       ? word + 1
		       : NULL;
}

/* The words that follow on the line and are no options, taken and joined to TEXT. */
static const char *take_extra_words(struct arguments *arguments, const char *text)
{
	for (const struct word *word; (word = next_on_line(arguments)) && word->text[0] != '-';) {
		text = arena_printf(arguments->script->arena, "%s %s", text, word->text);
		arguments->at++;
	}
	return text;
}

/* "-time=5" is -t with the value "ime=5". */
static bool report_single_hyphen(struct arguments *arguments)
{
	struct script *script = arguments->script;
	const struct word *word = &arguments->words.items[arguments->at];
	const char *name = arena_strcut(script->arena, word->text + 1, "=");
	const struct sbatch_option *meant = sbatch_option_by_name(name);
	const struct sbatch_option *taken = sbatch_option_by_letter(name[0]);
	const struct word *next = next_on_line(arguments);
	bool has_equals = strchr(word->text, '=');

	if (!meant || !text_equal(meant->name, name) ||
	    (!has_equals && taken && taken->type == VALUE_NAME &&
	     !(next && next->text[0] != '-'))) {
		return false; /* "-pgpu" may well be what it looks like */
	}
	bool passes = taken && sbatch_takes_any_text(taken) && !(next && next->text[0] != '-');
	struct finding *finding =
		report_line(script->report, passes ? RULE_MISREAD_DIRECTIVE : RULE_DIRECTIVE_SYNTAX,
			    word->line.number,
			    "With one hyphen, -%s is read as the option -%c followed by '%s'.",
			    name, name[0], word->text + 2);

	report_propose(script->report, finding, (struct edit){word->start, 0, "-"},
		       arena_printf(script->arena, "Write --%s.", name));
	finding->edits_are_exact = true;
	take_extra_words(arguments, "");
	return true;
}

/* False if the option has no value, or took the next directive for one. */
static bool take_next_word(struct arguments *arguments, struct directive *directive)
{
	struct script *script = arguments->script;
	const struct word *word = &arguments->words.items[arguments->at + 1];
	bool last = arguments->at + 1 == arguments->words.count;
	bool swallows = !last && word->text[0] == '-' && !text_equal(word->text, "-1") &&
			(word->line.number != directive->line.number || word->text[1] == '-');

	if (!last && !swallows) {
		arguments->at++;
		directive->value = word->text;
		directive->value_start = word->start;
		directive->end = word->end;
		return true;
	}
	const struct word *after = last ? NULL : word + 1;
	bool passes = swallows && sbatch_takes_any_text(directive->option) &&
		      (arguments->at + 2 == arguments->words.count || after->text[0] == '-');
	struct finding *finding =
		last ? script_report(script, RULE_DIRECTIVE_SYNTAX, directive,
				     "--%s needs a value.", directive->option->name)
		     : script_report(
			       script, passes ? RULE_MISREAD_DIRECTIVE : RULE_DIRECTIVE_SYNTAX,
			       directive,
			       "--%s has no value, so it takes the next option, %s, as its value.",
			       directive->option->name, word->text);

	script_propose(script, finding, directive, NULL);
	finding->edits_lose = false;
	arguments->at += passes;
	return false;
}

/* VALUE is the part of the present word that follows the option, or NULL. */
static void take_option(struct arguments *arguments, struct directive directive, const char *value)
{
	struct script *script = arguments->script;
	const struct word *word = &arguments->words.items[arguments->at];
	const struct sbatch_option *option = directive.option;
	size_t prefix = value ? (size_t)(value - word->text) : 0;

	directive.part = arguments->part;
	directive.line = word->line;
	directive.value = value;
	if (value && strncmp(script->text + word->start, word->text, prefix) == 0) {
		directive.value_start = word->start + prefix;
	}
	if (!value && option->type != VALUE_NONE && !(option->flags & OPTION_MAY_BE_BARE) &&
	    !take_next_word(arguments, &directive)) {
		return;
	}
	struct directive *added = script_add(script, directive);
	const char *whole = added->value ? take_extra_words(arguments, added->value) : NULL;
	const struct word *last = &arguments->words.items[arguments->at];

	if (whole != added->value) {
		script_report_split_value(script, added, whole, last->end);
		return;
	}
	script_check_value(script, added);
	if (added->value && !added->refused && last->cut) {
		script_report_cut_value(script, added);
	}
}

/* For a word that sbatch may or may not take. */
static void report_doubt(struct arguments *arguments, const char *what, const char *fix)
{
	struct script *script = arguments->script;

	script->report->result.needs_dry_run = true;
	if (!script->input->imposed.accepted) {
		report_raise(script->report, VERDICT_UNKNOWN);
		report_line(script->report, RULE_UNREADABLE,
			    arguments->words.items[arguments->at].line.number,
			    "berth cannot tell %s.", what)
			->fix = fix;
	}
}

/* An option that is not in the table. VALUE is as for take_option. */
static void take_site_option(struct arguments *arguments, struct site_option listed,
			     const char *value, bool is_listed)
{
	struct script *script = arguments->script;
	const struct word *word = &arguments->words.items[arguments->at];
	const struct word *next = next_on_line(arguments);
	struct sbatch_option *option = arena_alloc(script->arena, sizeof *option);
	struct directive directive = {option,
				      value,
				      .part = arguments->part,
				      .line = word->line,
				      .start = word->start,
				      .end = word->end};
	bool is_apart = !value && next && next->text[0] != '-';

	*option = (struct sbatch_option){.name = arena_strdup(script->arena, listed.name),
					 .type = VALUE_TEXT,
					 .flags = OPTION_OF_SITE | OPTION_MAY_BE_BARE |
						  (is_listed ? OPTION_UNMODELLED : 0)};
	if (is_apart) {
		directive.value = next->text;
		directive.end = next->end;
		arguments->at++;
	}
	script_add(script, directive);
	if (is_listed && (listed.value == SHOWS_OPTIONAL_VALUE
				  ? is_apart
				  : (listed.value == SHOWS_VALUE) != (directive.value != NULL))) {
		static const char *const shown[] = {"without a value", "with a value",
						    "with an optional value"};

		report_doubt(arguments,
			     arena_printf(script->arena,
					  "whether sbatch takes --%s %s: its help shows it %s",
					  option->name,
					  directive.value ? "with this value" : "without a value",
					  shown[listed.value]),
			     NULL);
	}
}

/* Without the site's list, any name may be a plugin's, however like another it is. */
static void take_possible_option(struct arguments *arguments, const char *name, const char *value)
{
	struct script *script = arguments->script;
	const char *meant = sbatch_option_nearest(name, (struct words){0}, script->arena);

	report_doubt(
		arguments,
		arena_printf(script->arena,
			     "whether a plugin adds --%s: the site's 'sbatch --help' was not read",
			     name),
		meant ? arena_printf(script->arena, "If you meant --%s, write that.", meant)
		      : NULL);
	take_site_option(arguments, (struct site_option){.name = name}, value, false);
}

/* NAME is NULL for a one-letter option. CANDIDATES are the options that it begins. */
static void report_unknown(struct arguments *arguments, const char *name, struct words candidates)
{
	struct script *script = arguments->script;
	const struct word *word = &arguments->words.items[arguments->at];
	struct words of_site = site_options_starting(script->input->facts, "", script->arena);
	const char *meant = name ? sbatch_option_nearest(name, of_site, script->arena) : NULL;
	struct sbatch_option unknown = {.name = name};
	struct directive whole = {&unknown, .line = word->line, .start = word->start};

	take_extra_words(arguments, "");
	whole.end = arguments->words.items[arguments->at].end;
	if (script_line_is_reported(script, word->line)) {
		return;
	}
	int length = (int)(name ? strlen(name) + 2 : strlen(word->text));
	struct finding *finding =
		candidates.count > 1
			? report_line(script->report, RULE_UNKNOWN_OPTION, word->line.number,
				      "--%s is ambiguous: it could be %s.", name,
				      words_phrase(script->arena, candidates, "or"))
			: report_line(script->report, RULE_UNKNOWN_OPTION, word->line.number,
				      "This sbatch has no option %.*s.", length, word->text);

	if (meant && strncmp(script->text + word->start, word->text, (size_t)length) == 0) {
		report_propose(script->report, finding,
			       (struct edit){word->start + 2, strlen(name), meant},
			       arena_printf(script->arena, "Write --%s.", meant));
	} else {
		finding->edits = script_change(script, &whole, NULL, NULL);
		finding->edits_lose = true;
		report_advise(script->report, finding, "Remove %.*s.", length, word->text);
	}
}

/* What a long option's name stands for: one of these two, or else neither. */
struct option_lookup {
	const struct sbatch_option *own;
	struct site_option listed;
	struct words candidates; /* the options that it begins */
};

/* As in getopt_long, a whole name beats an abbreviation, which must have one meaning. */
static struct option_lookup look_up(const struct script *script, const char *name)
{
	const struct facts *facts = script->input->facts;
	const struct sbatch_option *own = sbatch_option_by_name(name);
	struct words of_site = site_options_starting(facts, name, script->arena);
	struct option_lookup lookup = {.listed = site_option_by_name(facts, name)};

	if (own && !slurm_since(facts, own->since)) {
		own = NULL;
	}
	if (own && own == sbatch_option_exactly(name)) {
		return (struct option_lookup){.own = own};
	}
	if (lookup.listed.name) {
		return lookup;
	}
	lookup.own = own;
	lookup.candidates = sbatch_options_starting(name, script->arena);
	for (size_t i = 0; *name && i < of_site.count; i++) {
		const struct sbatch_option *known = sbatch_option_exactly(of_site.items[i]);

		if (!known || !slurm_since(facts, known->since)) {
			lookup.own = NULL;
			lookup.listed = site_option_by_name(
				facts, own || lookup.candidates.count ? NULL : of_site.items[i]);
			words_printf(&lookup.candidates, script->arena, "--%s", of_site.items[i]);
		}
	}
	return lookup;
}

/* OWN is the option that NAME would otherwise stand for, or NULL. */
static bool could_be_of_plugin(const struct script *script, const char *name,
			       const struct sbatch_option *own, const char *value)
{
	const char *end = name;

	while (isalnum((unsigned char)*end) || (end > name && *end && strchr("-_.", *end))) {
		end++;
	}
	if (!*name || *end || site_options_are_known(script->input->facts)) {
		return false;
	}
	/* An abbreviation is taken for one, unless it would then be refused. */
	return !own || (!sbatch_option_exactly(name) && value &&
			(own->type == VALUE_NONE || sbatch_expects(own, value, script->arena)));
}

static void take_long_option(struct arguments *arguments)
{
	struct script *script = arguments->script;
	const struct facts *facts = script->input->facts;
	const struct word *word = &arguments->words.items[arguments->at];
	const char *equals = strchr(word->text, '='), *value = equals ? equals + 1 : NULL;
	const char *name = arena_strcut(script->arena, word->text + 2, "=");
	struct option_lookup lookup = look_up(script, name);
	struct directive directive = {lookup.own, .start = word->start, .end = word->end};

	if (lookup.own == OPTION(OPT_REQUEUE) && text_equal_nocase(value, "expedite")) {
		take_option(arguments, directive, value);
		return;
	}
	/* A newer sbatch may give a value to what was a flag. */
	if (lookup.own && value && lookup.own->type == VALUE_NONE &&
	    site_option_by_name(facts, lookup.own->name).value != SHOWS_NO_VALUE) {
		lookup.listed = site_option_by_name(facts, lookup.own->name);
		report_doubt(arguments,
			     arena_printf(script->arena, "whether the site allows %s", word->text),
			     NULL);
	}
	if (lookup.listed.name) {
		take_site_option(arguments, lookup.listed, value, true);
	} else if (could_be_of_plugin(script, name, lookup.own, value)) {
		take_possible_option(arguments, name, value);
	} else if (!lookup.own) {
		report_unknown(arguments, name, lookup.candidates);
	} else if (value && lookup.own->type == VALUE_NONE) {
		directive.line = word->line;
		struct finding *finding = script_report(script, RULE_BAD_VALUE, &directive,
							"--%s takes no value.", lookup.own->name);

		finding->edits = script_change(script, &directive, lookup.own, NULL);
		report_advise(script->report, finding, "Write --%s alone.", lookup.own->name);
	} else {
		take_option(arguments, directive, value);
	}
}

static void take_short_options(struct arguments *arguments)
{
	const struct word *word = &arguments->words.items[arguments->at];

	for (const char *letter = word->text + 1; *letter; letter++) {
		size_t offset = (size_t)(letter - word->text);
		struct directive directive = {sbatch_option_by_letter(*letter),
					      .start = word->start, .end = word->end};

		if (!directive.option) {
			struct site_option listed =
				site_option_by_letter(arguments->script->input->facts, *letter);

			if (listed.name) {
				take_site_option(arguments, listed, text_or(letter + 1, NULL),
						 true);
			} else {
				report_unknown(arguments, NULL, (struct words){0});
			}
			return;
		}
		bool flag = directive.option->type == VALUE_NONE;

		if (offset > 1 || (flag && letter[1])) { /* one of several in the word */
			directive.start += offset;
			directive.end = flag ? directive.start + 1 : word->end;
		}
		take_option(arguments, directive, !flag && letter[1] ? letter + 1 : NULL);
		if (!flag) {
			return;
		}
	}
}

static void report_extra_word(struct arguments *arguments)
{
	struct script *script = arguments->script;
	const struct word *word = &arguments->words.items[arguments->at];
	const char *name = arena_strcut(script->arena, word->text, "=");
	const struct sbatch_option *meant = sbatch_option_by_name(name);
	const struct word *next = next_on_line(arguments);

	if (!script_line_is_reported(script, word->line)) {
		struct finding *finding = report_line(
			script->report, RULE_DIRECTIVE_SYNTAX, word->line.number,
			"'%s' is not an option, and sbatch accepts only options here.", word->text);

		if (meant && text_equal(meant->name, name)) {
			report_propose(script->report, finding, (struct edit){word->start, 0, "--"},
				       arena_printf(script->arena, "Write --%s.", name));
			/* A single word, such as "exclusive", may be meant as a comment. */
			finding->edits_are_exact = strchr(word->text, '=') != NULL;
		} else if (next && !word->text[strspn(word->text, "-")]) {
			report_propose(script->report, finding,
				       (struct edit){word->end, next->start - word->end, NULL},
				       "Remove the space after the hyphens.");
			finding->edits_are_exact =
				text_equal(word->text, "--") && strchr(next->text, '=') != NULL;
		} else if (next && text_equal(word->text, ":")) {
			report_propose(script->report, finding,
				       (struct edit){word->start, word->end - word->start, NULL},
				       "Remove the colon.");
		} else {
			report_propose(script->report, finding, (struct edit){word->start, 0, "# "},
				       "Make the rest of the line a comment.");
		}
	}
	take_extra_words(arguments, "");
}

void script_read_arguments(struct script *script, struct word_list words, size_t part)
{
	for (struct arguments all = {script, words, 0, part}; all.at < words.count; all.at++) {
		const char *text = words.items[all.at].text;

		if (text_equal(text, "--") && all.at + 1 == words.count) {
			return;
		}
		if (text[0] != '-' || !text[1] || text_equal(text, "--")) {
			report_extra_word(&all);
		} else if (text[1] == '-') {
			take_long_option(&all);
		} else if (!text[2] || !report_single_hyphen(&all)) {
			take_short_options(&all);
		}
	}
}
