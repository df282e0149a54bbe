/* Settings by name, and the expansion of $(name), $INT(name) and the other functions. */
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { MAX_DEPTH = 500, MAX_VALUE_BYTES = 1 << 20, MAX_STEPS = 100000 };

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

struct expansion {
	struct submit *submit;
	const struct statement *at; /* where a fault is reported */
	size_t depth, steps;
	bool overflowed;
};

/* Those that condor_submit sets. These values are placeholders; no verdict depends on them. */
static const struct native_pair built_in[] = {
	{"DOLLAR", "$"},
	{"Cluster", "1"},
	{"ClusterId", "1"},
	{"JobId", "1.0"},
	{"Node", "0"},
	{"Item", ""},
	{"ARCH", "X86_64"},
	{"OPSYS", "LINUX"},
	{"IsLinux", "true"},
	{"IsWindows", "false"},
	{"OPSYSANDVER", "LINUX"},
	{"OPSYSVER", "0"},
	{"OPSYSMAJORVER", "0"},
	{"SPOOL", "."},
	{"SUBMIT_FILE", "job"},
	{"SUBMIT_TIME", "0"},
	{"YEAR", "2000"},
	{"MONTH", "01"},
	{"DAY", "01"},
	{"JobListName", "job"},
};

static const char *expand(struct expansion *run, const struct statement *own, const char *text);

static struct label folded(const char *key, size_t length)
{
	struct label name = {""};
	uint64_t tail = 0;

	for (size_t i = 0; i < length; i++) {
		if (i < 40) {
			name.text[i] = (char)tolower((unsigned char)key[i]);
		} else {
			tail = tail * 1099511628211U + (uint64_t)tolower((unsigned char)key[i]);
		}
	}
	return length > 40 ? label_printf("%s%" PRIx64, name.text, tail) : name;
}

struct statement *submit_setting(struct submit *submit, const char *keys)
{
	for (size_t length; (length = strcspn(keys, " ")); keys += length + (keys[length] == ' ')) {
		struct statement *setting = map_find(&submit->macros, folded(keys, length).text);

		if (setting) {
			setting->used = true;
			return setting;
		}
	}
	return NULL;
}

void submit_define(struct submit *submit, struct statement setting)
{
	struct map_entry *entry = map_enter(&submit->macros, submit->arena,
					    folded(setting.key, strlen(setting.key)).text);

	setting.earlier = entry->value;
	entry->value = arena_copy(submit->arena, &setting, sizeof setting);
	*ARENA_PUSH(submit->arena, submit->settings, submit->setting_count) = entry->value;
}

void submit_define_all(struct submit *submit, struct native macros)
{
	for (size_t i = 0; i < macros.count; i++) {
		submit_define(submit, (struct statement){.key = macros.items[i].key,
							 .value = macros.items[i].value,
							 .used = true});
	}
}

static const char *find_pair(const struct native_pair *pairs, size_t count, const char *name)
{
	while (count--) {
		if (text_equal_nocase(pairs[count].key, name)) {
			return pairs[count].value;
		}
	}
	return NULL;
}

/* NULL if there is no such macro. Within its own value, a name means what it was before. */
static const char *look_up(struct expansion *run, const struct statement *own, const char *name)
{
	struct submit *submit = run->submit;
	const char *of_job = find_pair(submit->job_macros.items, submit->job_macros.count, name);
	bool is_own = own && text_equal_nocase(own->key, name);

	if (of_job) {
		submit->varies = true;
		return of_job;
	}
	struct statement *setting = is_own ? own->earlier : NULL;

	if (!is_own && !strchr(name, ' ')) {
		setting = submit_setting(submit, name);
	}
	if (setting) {
		setting->used = true;
		return expand(run, setting, setting->value);
	}
	return is_own ? "" : find_pair(built_in, COUNT_OF(built_in), name);
}

static void report_unset(struct submit *submit, const struct statement *at, const char *name)
{
	struct finding *finding =
		submit_report(submit, RULE_UNEXPANDED, at,
			      "Nothing in the file sets $(%s), so it becomes empty.", name);

	if (!finding->rule) { /* it was dropped */
		return;
	}
	struct words names = words_split(submit->arena, "Process Cluster Item Step", " ");

	for (size_t i = 0; i < submit->setting_count; i++) {
		words_add(&names, submit->arena, submit->settings[i]->key);
	}
	for (size_t i = 0; i < submit->job_macros.count; i++) {
		words_add(&names, submit->arena, submit->job_macros.items[i].key);
	}
	const char *meant = words_nearest(names, name);

	finding->brief = "no such macro";
	if (meant && !text_equal_nocase(meant, at->key)) {
		submit_setting(submit, meant); /* so that it is not blamed as unused too */
		submit_fix_part(submit, finding, at, arena_printf(submit->arena, "$(%s)", name),
				arena_printf(submit->arena, "$(%s)", meant));
	}
}

struct value submit_evaluate(const char *text, struct arena *arena)
{
	struct error ignored;
	const struct expr *expr = expr_parse(text, SYNTAX_SUBMIT, arena, &ignored);

	return expr ? expr_evaluate(expr, &(struct ad){0}, NULL, arena)
		    : (struct value){.type = VALUE_ERROR};
}

/* $INT, $REAL, $STRING and $EVAL. Of a format, only the width of a whole number is used. */
static const char *calculate(struct expansion *run, const char *function, const char *text,
			     const char *format)
{
	struct arena *arena = run->submit->arena;
	struct value value = submit_evaluate(text, arena);
	bool is_int = text_equal(function, "INT");

	if (value.type == VALUE_UNKNOWN) {
		submit_report_unknown(run->submit, run->at, "the value of %s", value.text);
		return "1";
	}
	if (known(value_amount(value)) && (is_int || value.type != VALUE_REAL)) {
		const char *digits = text_or(text_after(format, "%0"), "0");

		return arena_printf(arena, "%0*" PRId64,
				    (int)min64(max64(amount_scan(&digits), 0), 64),
				    value.type == VALUE_REAL ? (int64_t)value.real : value.integer);
	}
	if (value.type == VALUE_REAL) {
		return arena_printf(arena, "%.16G", value.real);
	}
	if (is_int || text_equal(function, "REAL")) {
		submit_refuse(run->submit, RULE_BAD_VALUE, run->at,
			      "$%s() needs a number, and '%.60s' is not one.", function, text);
	}
	return value.type == VALUE_STRING ? value.text : text;
}

/* $F with its letters: p the directory, d its last part, n the name, x the extension, q quotes. */
static const char *path_parts(const char *letters, const char *path, struct arena *arena)
{
	const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
	const char *dot = text_or(strrchr(name, '.'), name + strlen(name));
	const char *parent = slash ? slash : path;
	const char *quote = strchr(letters, 'q') ? "\"" : "";

	if (!strpbrk(letters, "pdnx")) {
		return arena_printf(arena, "%s%s%s", quote, path, quote);
	}
	while (parent > path && parent[-1] != '/') {
		parent--;
	}
	const char *from = strchr(letters, 'd') ? parent : name;

	if (strchr(letters, 'p')) {
		from = path;
	}
	return arena_printf(arena, "%s%.*s%.*s%s%s", quote, (int)(name - from), from,
			    strchr(letters, 'n') ? (int)(dot - name) : 0, name,
			    strchr(letters, 'x') ? dot : "", quote);
}

static const char *choose(struct expansion *run, const struct statement *own, const char *index,
			  const char *list)
{
	struct arena *arena = run->submit->arena;
	struct words choices = words_split(arena, text_or(look_up(run, own, list), list), ", ");
	int64_t chosen = amount_parse(calculate(run, "INT", index, ""));

	if (chosen >= 0 && chosen < (int64_t)choices.count) {
		return choices.items[chosen];
	}
	submit_refuse(run->submit, RULE_BAD_VALUE, run->at, "$CHOICE() has no item number %.20s.",
		      index);
	return "";
}

/* NULL if FUNCTION is none of HTCondor's, so that the text stays as it is. */
static const char *call(struct expansion *run, const struct statement *own, const char *function,
			char *arguments)
{
	struct arena *arena = run->submit->arena;
	const char *whole = arena_strdup(arena, arguments);
	bool takes_default = !*function || text_equal(function, "ENV");
	const char *name = strsep(&arguments, takes_default ? ":" : ",");
	const char *rest = text_or(arguments, ""), *letters = text_after(function, "F");

	if (takes_default && (!*name || name[strspn(name, LETTERS "0123456789./")])) {
		return NULL;
	}
	if (text_equal(function, "ENV")) {
		const char *set = text_variable(run->submit->input->environment, name);

		if (set) {
			return set;
		}
		return arguments ? arguments : "UNDEFINED";
	}
	const char *value = look_up(run, own, name), *operand = value ? value : name;

	if (!*function) {
		if (!value && !arguments) {
			report_unset(run->submit, own ? own : run->at, name);
		}
		return text_or(value, rest);
	}
	if (text_listed("INT REAL STRING EVAL", function)) {
		return calculate(run, function,
				 text_equal(function, "EVAL") && !value ? whole : operand, rest);
	}
	if (text_equal(function, "BASENAME") || text_equal(function, "DIRNAME")) {
		return path_parts(*function == 'B' ? "nx" : "p", text_or(value, ""), arena);
	}
	if (letters && !letters[strspn(letters, "fpduwnxbqa")]) {
		return path_parts(letters, text_or(value, ""), arena);
	}
	if (text_equal(function, "RANDOM_CHOICE") || text_equal(function, "RANDOM_INTEGER")) {
		return name; /* the first that it could give */
	}
	if (text_equal(function, "CHOICE")) {
		return choose(run, own, operand, rest);
	}
	if (text_equal(function, "SUBSTR")) {
		return calculate(
			run, "EVAL",
			arena_printf(arena, "substr(\"%s\", %s)", text_or(value, ""), rest), "");
	}
	return NULL;
}

static const char *closing_bracket(struct expansion *run, const char *open)
{
	const char *at = open;

	for (size_t depth = 0; *at; at++) {
		depth += (size_t)(*at == '(') - (size_t)(*at == ')');
		if (depth == 0) {
			break;
		}
	}
	run->steps += (size_t)(at - open) / 64;
	return *at ? at : NULL;
}

/* AT is a '$'. Gives what follows the macro that starts there, or the '$' if none does. */
static const char *expand_macro(struct expansion *run, const struct statement *own, const char *at,
				struct buf *out)
{
	struct arena *arena = run->submit->arena;
	const char *open = at + 1 + strspn(at + 1, LETTERS);
	const char *close = *open == '(' ? closing_bracket(run, open) : NULL;
	const char *value = NULL;

	if (close) {
		const char *inside = arena_strndup(arena, open + 1, (size_t)(close - open - 1));

		value = call(run, own, arena_strndup(arena, at + 1, (size_t)(open - at - 1)),
			     arena_strdup(arena, expand(run, own, inside)));
	}
	if (value) {
		buf_add(out, value);
		run->steps += strlen(value) / 64;
		return close + 1;
	}
	size_t kept = text_after(at, "$$(") ? 2 : 1; /* the matched machine fills that in */

	buf_append(out, at, kept);
	return at + kept;
}

static const char *expand(struct expansion *run, const struct statement *own, const char *text)
{
	struct buf out = {0};

	if (!strchr(text, '$')) {
		return text;
	}
	run->depth++;
	while (*text && !run->overflowed) {
		size_t plain = strcspn(text, "$");

		buf_append(&out, text, plain);
		run->overflowed = run->depth > MAX_DEPTH || ++run->steps > MAX_STEPS ||
				  out.length > MAX_VALUE_BYTES;
		text = text[plain] && !run->overflowed ? expand_macro(run, own, text + plain, &out)
						       : "";
	}
	run->depth--;
	return buf_finish(&out, run->submit->arena);
}

const char *submit_expand(struct submit *submit, const struct statement *at, const char *text)
{
	struct expansion run = {.submit = submit, .at = at, .overflowed = submit->work > MAX_WORK};
	const char *value = expand(&run, at->key ? at : NULL, text);

	if (run.overflowed && !submit_over_work_limit(submit)) {
		run.steps = MAX_WORK / 4;
		submit_refuse(submit, RULE_BAD_VALUE, at,
			      "The macros in this line refer to each other in a loop, or expand to "
			      "more than 1 MiB.");
		value = "";
	}
	submit->work += run.steps;
	return text_trim(arena_strdup(submit->arena, value));
}

const char *submit_value(struct submit *submit, const char *keys)
{
	const struct statement *setting = submit_setting(submit, keys);

	return setting ? text_or(submit_expand(submit, setting, setting->value), NULL) : NULL;
}
