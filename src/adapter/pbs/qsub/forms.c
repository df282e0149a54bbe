/* The forms that qsub wants the values of its options in, as in OpenPBS 23.06's verify_value_*. */
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"
#include "check/published.h"

#include <string.h>

enum { MIN_PRIORITY = -1024, MAX_PRIORITY = 1023 };

#define DEPENDENCY "((after|before)(ok|notok|any)?|on|runone):[^,]+"
#define START_TIME "([0-9]{2}){0,4}([01][0-9]|2[0-3])[0-5][0-9](\\.[0-9]{2})?"

/* A NULL pattern takes anything. */
static const struct {
	char letter;
	const char *name;
	const char *patterns[DIALECT_COUNT];
	const char *form;
} forms[] = {
	{'a', NULL, {START_TIME, "[0-9.]*"}, "a start time is written [[[[CC]YY]MM]DD]hhmm"},
	{'c',
	 NULL,
	 {"[nscw]|[cw]=0*[1-9][0-9]*"},
	 "a checkpoint interval is n, s, c or w, or c=MINUTES"},
	{'j', NULL, {"oe|eo|n", "[oen]*"}, "it takes oe, eo or n"},
	{'k', NULL, {"n|d*[oe][oed]*", "[oend]*"}, "it takes the letters o and e, or n"},
	{'m', NULL, {"n|j*[abe][abej]*", "[abenjfp]*"}, "it takes the letters a, b and e, or n"},
	{'r', NULL, {"y|n", "y|n"}, "it takes y or n"},
	{'R', NULL, {"[oe]+"}, "it takes the letters o and e"},
	{'S', NULL, {"/.*"}, "a shell is given by its full path"},
	{'W', "block", {"[Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]"}, "it takes true or false"},
	{'W',
	 "depend",
	 {DEPENDENCY "(," DEPENDENCY ")*"},
	 "a dependency is written as afterok:JOB"},
	{'W',
	 "group_list",
	 {"([^,]+@[^,]+,)*[^,]+(,[^,]+@[^,]+)*"},
	 "it takes one group for each host"},
	{'W', "umask", {"[0-7]+"}, "a umask is an octal number"},
};

static void check_place(struct qsub_script *script, const struct qsub_setting *setting)
{
	struct words words = words_split(script->arena, setting->value, ":");
	size_t arrangements = 0, sharings = 0, groups = 0;

	for (size_t i = 0; i < words.count; i++) {
		arrangements += pbs_list_has("free,pack,scatter,vscatter", words.items[i]);
		sharings += pbs_list_has("excl,exclhost,shared", words.items[i]);
		groups += text_after(words.items[i], "group=") != NULL;
	}
	if (arrangements > 1 || sharings > 1 || arrangements + sharings + groups < words.count) {
		qsub_refuse(script, setting, FIELD_NODES,
			    "it takes one of free, pack, scatter and vscatter, and excl or shared");
	}
}

static void check_priority(struct qsub_script *script, const struct qsub_setting *setting)
{
	const char *value = setting->value;
	int64_t size = amount_parse(value + (*value == '+' || *value == '-'));

	if (!known(size) || size > (*value == '-' ? -MIN_PRIORITY : MAX_PRIORITY)) {
		qsub_refuse(script, setting, FIELD_NONE,
			    "a priority is a number from -1024 to 1023");
	}
}

/* A name with no value is taken from the shell. A comma inside quotes is part of a value. */
static void check_variables(struct qsub_script *script, const struct qsub_setting *setting)
{
	for (const char *at = setting->value; *at; at += *at == ',') {
		const char *name = arena_strcut(script->arena, at, "=,");
		bool has_value = at[strlen(name)] == '=';

		for (char quote = 0; *at && (quote || *at != ','); at++) {
			if (*at == '\\' && at[1]) {
				at++;
			} else if (quote ? *at == quote : *at == '"' || *at == '\'') {
				quote = (char)(quote ? 0 : *at);
			}
		}
		if (*name && !has_value && !text_after(name, "PBS_O_") &&
		    !text_variable(script->input->environment, name)) {
			struct finding *finding =
				qsub_refuse(script, setting, FIELD_NONE,
					    arena_printf(script->arena,
							 "%.100s is not set in this shell", name));

			report_advise(script->report, finding,
				      "Export %.100s first, or give it a value here.", name);
			return;
		}
	}
}

static void check_against_array(struct qsub_script *script, const struct qsub_setting *setting)
{
	const char *array = qsub_value(script, 'J', NULL), *why = NULL;
	bool caps = text_equal(setting->name, "max_run_subjobs");

	if (setting->letter == 'J' && text_equal(qsub_sent_value(script, 'r', NULL), "n")) {
		const struct qsub_setting *own = qsub_find(script, 'r', NULL);
		struct finding *finding = qsub_report(
			script, own ? own : setting, RULE_CONFLICT, FIELD_NONE,
			"qsub refuses an array with -r n: its tasks must be rerunnable.");

		finding->fix = "Add '-r y', since the server's default is -r n.";
		if (own) {
			qsub_propose(script, finding, own, NULL);
			finding->edits_lose = true;
		}
	} else if (!array && (caps || (setting->letter == 'm' && strchr(setting->value, 'j')))) {
		why = "that is only for an array";
	} else if (caps && strchr(array, '%')) {
		why = "-J already says how many tasks may run at once";
	}
	if (why) {
		qsub_refuse(script, setting, FIELD_NONE, why);
	}
}

void qsub_check_form(struct qsub_script *script, const struct qsub_setting *setting)
{
	bool pro = script->dialect == DIALECT_PRO;

	if (setting->letter == 'c' && text_equal(setting->value, "wd")) {
		qsub_report(script, setting, RULE_UNKNOWN_OPTION, FIELD_NONE,
			    "-cwd is Grid Engine's option, and this qsub refuses it.")
			->fix = "Remove it, and start the commands with: " PBS_CD_WORKDIR;
		return;
	}
	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		const char *pattern = forms[i].patterns[script->dialect];

		if (forms[i].letter == setting->letter &&
		    text_equal(forms[i].name, setting->name) && pattern &&
		    !text_matches(setting->value, arena_printf(script->arena, "^(%s)$", pattern),
				  0)) {
			qsub_refuse(script, setting, FIELD_NONE, forms[i].form);
			return;
		}
	}
	if (setting->letter == 'l') {
		check_place(script, setting);
	} else if (setting->letter == 'p') {
		check_priority(script, setting);
	} else if (pro && text_equal(setting->name, "sandbox") &&
		   !pbs_list_spelling("HOME,PRIVATE,O_WORKDIR", setting->value, script->arena)) {
		qsub_refuse(script, setting, FIELD_NONE, "it takes HOME or PRIVATE");
	} else if (pro && setting->letter == 'v' && !facts_published(script->input->facts)) {
		check_variables(script, setting);
	} else if (pro) {
		check_against_array(script, setting);
	}
}
