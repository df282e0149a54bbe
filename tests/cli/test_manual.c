/* The program, its help, its completions and man/ name the same things, and nothing else. */
#include "base/document.h"
#include "base/text.h"
#include "check/report.h"
#include "cli/command.h"
#include "tests/support/test.h"
#include "ui/keymap.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

struct line {
	const char
		*place; /* as "man/berth.1/COMMANDS/jobs"; the last part is empty before any .Ss */
	const char *text;
};

static struct line *lines;
static size_t line_count;
static int gaps;

static struct words split(const char *text, const char *separators)
{
	return words_split(&test_arena, text, separators);
}

static void add_all(struct words *to, struct words more)
{
	for (size_t i = 0; i < more.count; i++) {
		words_add_unique(to, &test_arena, more.items[i]);
	}
}

static int read_manual(void **state)
{
	struct words pages = split(test_shell("ls man/*.[1-9]").out, "\n");

	for (size_t i = 0; i < pages.count; i++) {
		struct words texts = split(test_read(pages.items[i]), "\n");
		const char *section = "", *subsection = "";

		for (size_t j = 0; j < texts.count; j++) {
			const char *line = texts.items[j];

			if (text_after(line, ".Sh ")) {
				section = line + 4;
				subsection = "";
			} else if (text_after(line, ".Ss ")) {
				subsection = split(line, " ").items[1];
			}
			*ARENA_PUSH(&test_arena, lines, line_count) = (struct line){
				text("%s/%s/%s", pages.items[i], section, subsection), line};
		}
	}
	return 0;
}

/* The arguments of MACRO, less punctuation, on the lines that match the two shell patterns. */
static struct words marked(const char *place, const char *pattern, const char *macro)
{
	struct words found = {0};

	for (size_t i = 0; i < line_count; i++) {
		if (lines[i].text[0] != '.' || fnmatch(place, lines[i].place, FNM_EXTMATCH) != 0 ||
		    fnmatch(pattern, lines[i].text, FNM_EXTMATCH) != 0) {
			continue;
		}
		struct words words = split(lines[i].text + 1, " ");
		bool within = false;

		for (size_t j = 0; j < words.count; j++) {
			const char *word = words.items[j];

			if (fnmatch("[A-Z][a-z]", word, 0) == 0 && !text_equal(word, "Up")) {
				within = fnmatch(macro, word, FNM_EXTMATCH) == 0;
			} else if (within && fnmatch("[.,;:|()]", word, 0) != 0) {
				words_add_unique(&found, &test_arena,
						 text_or(text_after(word, "\\&"), word));
			}
		}
	}
	return found;
}

/* Reports each of NAMES that is not among THERE, as "BEFORE 'name' AFTER". */
static void expect_among(struct words names, struct words there, const char *before,
			 const char *after)
{
	for (size_t i = 0; i < names.count; i++) {
		if (!words_contain(there, names.items[i])) {
			fprintf(stderr, "%s '%s' %s\n", before, names.items[i], after);
			gaps++;
		}
	}
}

static void expect_same(struct words real, struct words named, const char *noun, const char *where)
{
	expect_among(real, named, noun, text("is missing from %s", where));
	expect_among(named, real, noun, text("is in %s, but berth has none such", where));
}

static void assert_no_gaps(void)
{
	int count = gaps;

	gaps = 0;
	if (count) {
		test_fail("%d out of step, as listed above", count);
	}
}

/* With no scheduler in sight, berth hides no option. */
#define BARE_BERTH "env -u BERTH_SCHEDULER PATH=$BERTH_TEST_ROOT/bin berth"

static struct words completions(const char *typed)
{
	return split(test_shell(BARE_BERTH " --complete %s | tail -n +2 | cut -f 1", typed).out,
		     "\n");
}

static void commands_are_in_step(void **state)
{
	struct words real = {0}, headed = {0}, typed = {0};

	for (size_t i = 0; commands[i]; i++) {
		words_add(&real, &test_arena, commands[i]->name);
		words_add(&typed, &test_arena, commands[i]->name);
		if (commands[i]->alias) {
			words_add(&typed, &test_arena, commands[i]->alias);
		}
	}
	for (size_t i = 0; i < line_count; i++) {
		if (fnmatch("man/*.1/*/[[:lower:]]*", lines[i].place, 0) == 0) {
			words_add_unique(&headed, &test_arena, strrchr(lines[i].place, '/') + 1);
		}
	}
	expect_same(real, headed, "the command", "the .Ss headings of man/*.1");
	expect_same(typed, completions("''"), "the command", "the completions");
	expect_same(
		real,
		split(test_shell(
			      "berth --help | sed -n '/^Commands:/,/^$/s/^  \\([a-z-]*\\).*/\\1/p'")
			      .out,
		      "\n"),
		"the command", "berth --help");
	assert_no_gaps();
}

/* As "--all", and with LETTERS also as "-a". */
static struct words spell(const struct option_spec *options, bool letters)
{
	struct words spelt = {0};

	for (const struct option_spec *spec = options; spec && spec->name; spec++) {
		if (spec->help) {
			words_add(&spelt, &test_arena,
				  text("--%s", split(spec->name, "|").items[0]));
		}
		if (spec->help && spec->letter && letters) {
			words_add(&spelt, &test_arena, text("-%c", spec->letter));
		}
	}
	return spelt;
}

/* NAME is "" for the options of every command. */
static void compare_options(const char *name, const struct option_spec *options, const char *place,
			    const char *where)
{
	const char *noun = text("the option of berth%s%s", *name ? " " : "", name);
	struct words listed = marked(place, ".It Fl *", "Fl"), offered = spell(options, false),
		     shown = spell(options, true);

	for (size_t i = 0; i < listed.count; i++) {
		listed.items[i] = text("-%s", listed.items[i]);
	}
	expect_among(shown, listed, noun, text("is missing from the .It Fl lines %s", where));
	/* A command's section may say what a common option means there. */
	add_all(&offered, spell(common_options, false));
	add_all(&shown, spell(common_options, true));
	expect_among(listed, shown, noun, text("is listed %s, but berth has none such", where));
	expect_same(offered, completions(text("%s --", name)), noun, "the completions");
	expect_same(shown,
		    split(test_shell(BARE_BERTH " %s --help | grep -oP '^  (-\\w, |    )--[\\w-]+'",
				     name)
				  .out,
			  " ,\n"),
		    noun, "its --help");
}

static void options_are_in_step(void **state)
{
	compare_options("", common_options, "man/berth.1/DESCRIPTION/",
			"under DESCRIPTION in man/berth.1");
	for (size_t i = 0; commands[i]; i++) {
		const char *name = commands[i]->name;

		compare_options(name, command_options(commands[i], NULL, &test_arena),
				text("man/*.1/*/%s", name),
				text("under '.Ss %s' in man/*.1", name));
	}
	assert_no_gaps();
}

static void each_command_has_examples_with_real_options(void **state)
{
	for (size_t i = 0; commands[i]; i++) {
		const char *name = commands[i]->name;
		struct words real = spell(command_options(commands[i], NULL, &test_arena), false);

		assert_contains(test_shell("berth help %s", name).out,
				text("Examples:\n  berth %s", name));
		add_all(&real, spell(common_options, false));
		expect_among(
			split(test_shell(
				      "grep '^berth %s ' <<<%s | sed -E 's/(\t| -- | [|&]).*//' | "
				      "grep -oP ' \\K--[\\w-]+'",
				      name, test_quote(commands[i]->examples))
				      .out,
			      "\n"),
			real, "the option",
			text("is in an example of %s, but not in its help", name));
	}
	assert_no_gaps();
}

static void rules_are_in_step(void **state)
{
	struct words real = {0};

	for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
		words_add(&real, &test_arena, rule_name(rule));
	}
	expect_same(real, marked("man/*.7/RULES*", ".It Cm *", "Cm"), "the rule",
		    "the .It Cm lines under RULES in man/*.7");
	assert_no_gaps();
}

/* A reader of YAML names its keys to document_allow, which refuses all others. */
static struct words keys_read_in(const char *sources)
{
	static const char lists[] = "(document_allow\\(|#define "
				    "(\\w+_KEYS|TONE_NAMES))[^\";]*\\K(\\s*\"[^\"]*\"\\s*\\\\?)+";
	struct words keys = split(
		test_shell("cat %s | grep -zoP '%s' | tr -cs a-z0-9_ ' '", sources, lists).out,
		" ");

	assert_true(words_contain(keys, "format"));
	return keys;
}

/* A key is named by .Li or .Cm, or shown in an example. */
static struct words keys_named_in(const char *place)
{
	struct words named = marked(place, "*", "@(Li|Cm)");

	for (size_t i = 0; i < line_count; i++) {
		struct words words = split(lines[i].text, " {,");

		for (size_t j = 0;
		     j < words.count && fnmatch(place, lines[i].place, FNM_EXTMATCH) == 0; j++) {
			if (fnmatch("+([a-z_]):", words.items[j], FNM_EXTMATCH) == 0) {
				words_add(&named, &test_arena, split(words.items[j], ":").items[0]);
			}
		}
	}
	return named;
}

static void the_keys_of_files_are_in_step(void **state)
{
	static const struct {
		const char *noun, *sources, *place, *where;
		const char *listed; /* the lines there that name only keys */
	} files[] = {
		{"the profile key", "$(ls src/site/*.[ch] | grep -v config.c)",
		 "man/@(berth-site.5/*|*/PROFILE*|*/CREDITS/*)",
		 "man/berth-site.5 or a section PROFILE or CREDITS", ".It [LC][im] !(* Ta *)"},
		{"the configuration key", "src/site/config.c",
		 "man/@(*/CONFIGURATION/*|berth-remote.7/*)",
		 "a section CONFIGURATION or man/berth-remote.7",
		 ".@(It Li *|Li +([a-z_])?( [,.]))"},
		{"the template key", "src/compose/draft_yaml.c", "man/berth-new.1/TEMPLATES/*",
		 "TEMPLATES in man/berth-new.1", ".Li !(command*|options*)"},
		{"the theme key", "ui/theme.c", "man/berth.1/THEMES/*", "THEMES in man/berth.1",
		 ".Cm plain *"},
	};

	for (size_t i = 0; i < COUNT_OF(files); i++) {
		struct words real = keys_read_in(files[i].sources);

		expect_among(real, keys_named_in(files[i].place), files[i].noun,
			     text("is missing from %s", files[i].where));
		expect_among(marked(files[i].place, files[i].listed, "@(Li|Cm)"), real,
			     files[i].noun,
			     text("is in %s, but berth reads none such", files[i].where));
	}
	assert_no_gaps();
}

/* Those in the first column of a table headed "Key", and those marked .Ic. */
static struct words keys_of_the_manual(void)
{
	struct words keys = {0}, candidates = marked("man/*.1/*", "*", "Ic");
	bool in_table = false;

	for (size_t i = 0; i < line_count; i++) {
		const char *line = lines[i].text, *end = strstr(line, " Ta ");

		in_table = text_after(line, ".It Sy Key") || (in_table && !text_equal(line, ".El"));
		if (in_table && end && end > line + 4) {
			add_all(&candidates,
				split(text("%.*s", (int)(end - line - 4), line + 4), " ,\\&"));
		}
	}
	for (size_t i = 0; i < candidates.count; i++) {
		if (fnmatch("@([![:digit:]]|F+([0-9])|Ctrl-?|Up|Down|Left|Right|Pg??|Home|End|"
			    "Enter|Esc|*Tab|Backspace|Del|Space)",
			    candidates.items[i], FNM_EXTMATCH) == 0) {
			words_add(&keys, &test_arena, candidates.items[i]);
		}
	}
	return keys;
}

static void the_keys_of_the_dashboard_are_in_step(void **state)
{
	struct document usual = {.arena = &test_arena};
	struct words actions = {0}, bound = split("Ctrl-C", " ");

	assert_true(keymap_load(&usual));
	for (enum key_action action = DO_NOTHING + 1; action < DO_COUNT; action++) {
		words_add(&actions, &test_arena, keymap_name(action));
	}
	expect_same(actions, marked("man/berth.1/CONFIGURATION/*", ".Cm *", "Cm"), "the action",
		    "the .Cm lines under CONFIGURATION in man/berth.1");
	add_all(&bound,
		split(test_shell(
			      "grep -oP '\\[DO_\\w+\\] = \\{\"[^\"]*\", \"\\K[^\"]*' ui/keymap.c")
			      .out,
		      " \n"));
	expect_same(bound, keys_of_the_manual(), "the key",
		    "the first column of the manual's tables headed Key (or its .Ic words)");
	assert_no_gaps();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commands_are_in_step),
		cmocka_unit_test(options_are_in_step),
		cmocka_unit_test(each_command_has_examples_with_real_options),
		cmocka_unit_test(rules_are_in_step),
		cmocka_unit_test(the_keys_of_files_are_in_step),
		cmocka_unit_test(the_keys_of_the_dashboard_are_in_step),
	};

	return cmocka_run_group_tests(tests, read_manual, NULL);
}
