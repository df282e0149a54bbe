/* The values that qsub refuses, or takes otherwise than they were meant. */
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <string.h>

#define NAME_LETTERS ASCII_ALNUM "+_.-"

enum { MAX_PRO_NAME = 230 };

/* A size or a walltime with no unit that is below these is taken for a mistake. */
#define MIN_MEANT_BYTES MIB
#define MIN_MEANT_S (5 * MINUTE_S)

struct finding *qsub_report(const struct qsub_script *script, const struct qsub_setting *setting,
			    enum rule rule, enum field field, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *message = arena_vprintf(script->arena, format, args);
	va_end(args);

	struct finding *finding =
		report_line(script->report, rule, qsub_line(script, setting), "%s", message);

	finding->field = field;
	return finding;
}

struct finding *qsub_refuse(struct qsub_script *script, const struct qsub_setting *setting,
			    enum field field, const char *why)
{
	bool variable = strchr(setting->value, '$');
	struct finding *finding = qsub_report(
		script, setting, RULE_BAD_VALUE, field, "qsub refuses '%.200s': %s.",
		qsub_format_setting(setting->letter, setting->name, setting->value, script->arena),
		variable ? "variables are not expanded in a directive" : why);

	finding->fix =
		variable ? "Write the value itself, or give the option on qsub's command line."
			 : NULL;
	return finding;
}

static void check_time(struct qsub_script *script, const struct qsub_setting *setting)
{
	int64_t seconds = pbs_seconds(setting->value, script->dialect);
	const char *colon = strchr(setting->value, ':');
	struct error ignored;

	if (!known(seconds)) {
		struct finding *finding =
			qsub_refuse(script, setting, FIELD_TIME, "a time is written HOURS:MM:SS");

		seconds = pbs_seconds(setting->value, DIALECT_TORQUE);
		if (known(seconds) || parse_duration(setting->value, &seconds, &ignored)) {
			qsub_propose(script, finding, setting,
				     pbs_format_seconds(seconds, script->arena));
			finding->edits_are_exact = true;
		}
	} else if (seconds == 0) {
		qsub_report(script, setting, RULE_MISREAD_DIRECTIVE, FIELD_TIME,
			    "A %s of 0 does not mean 'no limit' in PBS.", setting->name)
			->fix = "Give the walltime that the job needs.";
	} else if (colon ? !strchr(colon + 1, ':') : seconds < MIN_MEANT_S) {
		int64_t meant = amount_multiply(seconds, 60);
		struct finding *finding = qsub_report(
			script, setting, RULE_TIME_UNIT, FIELD_TIME,
			"PBS reads %s=%s as %s, not %s.", setting->name, setting->value,
			format_long_duration(seconds).text, format_long_duration(meant).text);

		if (!colon) {
			finding->brief = "seconds";
		}
		qsub_propose(script, finding, setting, pbs_format_seconds(meant, script->arena));
	}
}

/* What a size that PBS refuses or takes for bytes was meant to be; NULL if it is as meant. */
static const char *meant_size(const char *text, struct arena *arena)
{
	int64_t bytes = amount_parse(text);
	struct error ignored;

	if (bytes > 0 && bytes < MIN_MEANT_BYTES) {
		return pbs_format_bytes(bytes * (bytes < 256 ? GIB : MIB), arena);
	}
	if (!known(pbs_bytes(text)) && parse_bytes(text, &bytes, &ignored)) {
		return pbs_format_bytes(amount_add(bytes, MIB - 1) / MIB * MIB, arena);
	}
	return NULL;
}

static struct finding *warn_of_bytes(struct qsub_script *script, const struct qsub_setting *setting,
				     const char *size)
{
	struct finding *finding = qsub_report(script, setting, RULE_MEMORY_UNIT, FIELD_MEMORY,
					      "PBS reads a size with no unit as bytes, and a "
					      "job with %s bytes fails immediately.",
					      size);

	finding->brief = "bytes";
	return finding;
}

static void check_size(struct qsub_script *script, const struct qsub_setting *setting)
{
	const char *meant = meant_size(setting->value, script->arena);
	struct finding *finding = NULL;

	if (!known(pbs_bytes(setting->value))) {
		finding =
			qsub_refuse(script, setting, FIELD_MEMORY,
				    "a size is a whole number with a unit, such as 1536mb or 4gb");
	} else if (meant) {
		finding = warn_of_bytes(script, setting, setting->value);
	}
	if (meant && finding) {
		qsub_propose(script, finding, setting, meant);
		finding->edits_are_exact = !known(amount_parse(setting->value));
	}
}

static void propose_own_syntax(struct qsub_script *script, struct finding *finding)
{
	struct request request = qsub_request(script);
	struct qsub_changes changes = qsub_size_changes(script, &request);

	if (changes.count && !changes.items->removes) {
		finding->edits = qsub_edits(script, changes);
		report_advise(script->report, finding, "Write '%s'.",
			      qsub_format_setting('l', changes.items->name, changes.items->value,
						  script->arena));
	}
}

static void check_chunks(struct qsub_script *script, const struct qsub_setting *setting)
{
	bool select = text_equal(setting->name, "select"), pro = script->dialect == DIALECT_PRO;
	const char *of_nodes = pro ? "ppn,ncpus,mem" : "ppn,gpus";
	const char *own = select ? "ncpus,ngpus,mpiprocs,mem" : of_nodes;
	const char *mem = strstr(setting->value, ":mem=");
	const char *size = mem ? arena_strcut(script->arena, mem + 5, ":+") : "";
	const char *meant = meant_size(size, script->arena);
	struct finding *finding = NULL;
	struct chunks chunks;
	struct error err;

	if (!chunks_parse(setting->value, select, script->arena, &chunks, &err)) {
		finding =
			qsub_refuse(script, setting, meant ? FIELD_MEMORY : FIELD_NODES, err.text);
	} else if (meant) {
		finding = warn_of_bytes(script, setting, size);
	}
	if (finding && mem && meant) {
		qsub_propose(script, finding, setting,
			     arena_printf(script->arena, "%.*s:mem=%s%s",
					  (int)(mem - setting->value), setting->value, meant,
					  mem + 5 + strlen(size)));
		finding->edits_are_exact = !known(amount_parse(size));
	}
	for (size_t i = 0; i < chunks.keys.count && !finding; i++) {
		const char *key = chunks.keys.items[i];

		if (!pbs_list_has(own, key)) {
			finding = qsub_report(script, setting, RULE_UNKNOWN_RESOURCE,
					      strstr(key, "gpus") ? FIELD_GPUS : FIELD_CPUS,
					      "%s's qsub refuses '%s=' in -l %s.",
					      pbs_title(script->dialect), key, setting->name);
			propose_own_syntax(script, finding);
		}
	}
}

/* Torque accepts "select" and ignores it. */
static void check_on_torque(struct qsub_script *script, const struct qsub_setting *setting)
{
	bool select = text_equal(setting->name, "select");
	struct finding *finding =
		select ? qsub_report(script, setting, RULE_IGNORED_DIRECTIVE, FIELD_NODES,
				     "Torque accepts -l select and ignores it: %s.",
				     qsub_find(script, 'l', "nodes")
					     ? "only -l nodes counts"
					     : "the job would get one core and no GPU")
		       : qsub_report(script, setting, RULE_UNKNOWN_RESOURCE, FIELD_NODES,
				     "Torque has no resource '%s'; only OpenPBS has it.",
				     setting->name);

	propose_own_syntax(script, finding);
}

static void check_on_pro(struct qsub_script *script, const struct qsub_setting *setting)
{
	const char *name = setting->name;
	bool selects = qsub_find(script, 'l', "select");
	struct finding *finding = NULL;

	if (pbs_list_has("procs,gpus,ppn", name)) {
		finding = qsub_report(script, setting, RULE_UNKNOWN_RESOURCE, FIELD_CPUS,
				      "PBS has no resource '%s'; only Torque has it.", name);
	} else if (selects && pbs_list_has("mem,vmem,ncpus,ngpus,mpiprocs,nodes,host", name)) {
		finding = qsub_report(
			script, setting, RULE_CONFLICT,
			strstr(name, "mem") ? FIELD_MEMORY : FIELD_NODES,
			"qsub refuses -l %s together with -l select; put it in the chunks.", name);
	} else if (text_equal(name, "place") && !qsub_sent_value(script, 'l', "select")) {
		finding = qsub_report(script, setting, RULE_CONFLICT, FIELD_NODES,
				      "qsub takes -l place only with -l select.");
	}
	if (finding) {
		propose_own_syntax(script, finding);
	}
}

static void check_resource(struct qsub_script *script, const struct qsub_setting *setting)
{
	const char *name = setting->name;

	if (script->dialect == DIALECT_TORQUE &&
	    pbs_list_has("select,place,ngpus,mpiprocs", name)) {
		check_on_torque(script, setting);
	} else if (pbs_list_has("walltime,cput,pcput,soft_walltime,min_walltime,max_walltime",
				name)) {
		check_time(script, setting);
	} else if (pbs_list_has("mem,pmem,vmem,pvmem", name)) {
		check_size(script, setting);
	} else if (pbs_list_has("select,nodes", name)) {
		check_chunks(script, setting);
	} else if (pbs_list_has("ncpus,ngpus,procs,mpiprocs", name) &&
		   !known(amount_parse(setting->value))) {
		qsub_refuse(script, setting, FIELD_CPUS, "it must be a count");
	} else if (text_equal(name, "place")) {
		qsub_check_form(script, setting);
	} else if (text_equal(name, "feature") &&
		   words_split(script->arena, setting->value, ":").count > MAX_FEATURES) {
		qsub_refuse(script, setting, FIELD_FEATURES, TOO_MANY_FEATURES);
	}
	if (script->dialect == DIALECT_PRO) {
		check_on_pro(script, setting);
	}
}

const char *qsub_plain_name(const char *name, enum pbs_dialect dialect, struct arena *arena)
{
	bool pro = dialect == DIALECT_PRO;
	char *plain = arena_strdup(arena, name);

	for (char *at = plain; *at; at++) {
		if (pro ? !strchr(NAME_LETTERS, *at) : *at <= ' ' || *at > '~') {
			*at = '_';
		}
	}
	if (pro && strlen(plain) > MAX_PRO_NAME) {
		plain[MAX_PRO_NAME] = '\0';
	}
	return plain;
}

static void check_name(struct qsub_script *script, const struct qsub_setting *setting)
{
	bool pro = script->dialect == DIALECT_PRO;
	const char *plain = qsub_plain_name(setting->value, script->dialect, script->arena);

	if (!*plain || !text_equal(plain, setting->value)) {
		struct finding *finding =
			qsub_refuse(script, setting, FIELD_NAME,
				    pro ? "a name has at most 230 letters, digits and + _ . -"
					: "a name cannot contain spaces or accents");

		qsub_propose(script, finding, setting, text_or(plain, NULL));
		finding->edits_are_exact = *plain && !strchr(setting->value, '$');
	}
}

static void check_array(struct qsub_script *script, const struct qsub_setting *setting)
{
	bool pro = script->dialect == DIALECT_PRO;
	const char *own = qsub_format_array(setting->value, script->dialect, script->arena);
	struct qsub_change change = {pro ? 'J' : 't', NULL, own, false, setting};
	struct finding *finding = NULL;

	if (setting->letter != change.letter) {
		finding = qsub_report(script, setting, RULE_UNKNOWN_OPTION, FIELD_ARRAY,
				      "%s asks for an array with -%c, and refuses -%c.",
				      pbs_title(script->dialect), change.letter, setting->letter);
	} else if (!own || strchr(setting->value, pro ? ',' : ':')) {
		finding = qsub_refuse(
			script, setting, FIELD_ARRAY,
			pro ? "an array is one range of two or more, as 1-10, 1-9:2 or 1-10%2"
			    : "an array is a list of ranges, as 1-10, 1,3,5-7 or 1-10%2");
	}
	if (finding && own) {
		finding->edits = qsub_edit(script, change);
		report_advise(script->report, finding, "Write '-%c %s'.", change.letter, own);
		/* A lone number after -t may be minutes, as Slurm has it. */
		finding->edits_are_exact = strpbrk(setting->value, "-,") &&
					   indexes_count(own) == indexes_count(setting->value);
	}
}

static void check_path(struct qsub_script *script, const struct qsub_setting *setting)
{
	const char *path = pbs_local_path(setting->value), *slash = strrchr(path, '/');
	const char *percent = strchr(path, '%');

	if (strchr(path, '$') && script->dialect == DIALECT_PRO) {
		qsub_report(script, setting, RULE_UNEXPANDED, FIELD_OUTPUT,
			    "PBS does not expand variables in -%c, so the path keeps its $.",
			    setting->letter)
			->fix = "Write the full path, or name a directory, where each job gets its "
				"own file.";
	} else if (percent && percent[1] && strchr("jxAa", percent[1])) {
		qsub_report(script, setting, RULE_UNEXPANDED, FIELD_OUTPUT,
			    "qsub does not fill in '%%%c', so every job writes to the same file.",
			    percent[1])
			->fix = "Give a directory, where each job gets its own file.";
	} else if (slash && slash != path && path == setting->value && !strpbrk(path, "$~^") &&
		   !qsub_find(script, 'd', NULL)) {
		const char *directory = arena_strndup(script->arena, path, (size_t)(slash - path));

		report_advise(
			script->report,
			qsub_report(
				script, setting, RULE_MISSING_DIRECTORY, FIELD_OUTPUT,
				"There is no directory %s, so the output could not be delivered.",
				directory),
			"Make it before you submit the job.");
		report_unless_directory(script->report, directory);
	}
}

static void check_option(struct qsub_script *script, const struct qsub_setting *setting)
{
	qsub_check_form(script, setting);
	if (setting->letter == 'N') {
		check_name(script, setting);
	} else if (strchr("Jt", setting->letter)) {
		check_array(script, setting);
	} else if (strchr("oe", setting->letter)) {
		check_path(script, setting);
	} else if (setting->letter == 'P' && script->dialect == DIALECT_TORQUE) {
		qsub_propose(script,
			     qsub_refuse(script, setting, FIELD_NONE,
					 "on Torque, -P is not the project; it lets root submit as "
					 "another user"),
			     setting, NULL);
	}
}

static void report_repeat(struct qsub_script *script, const struct qsub_setting *lost,
			  const struct qsub_setting *kept)
{
	if (lost->value && !text_equal(lost->value, kept->value) && !strchr("vW", lost->letter) &&
	    !report_is_full(script->report)) {
		struct finding *finding = qsub_report(
			script, lost, RULE_REPEATED_OPTION, FIELD_NONE,
			"This has no effect: %s takes the %s, '%s' on line %zu.",
			pbs_title(script->dialect), kept < lost ? "first" : "last",
			qsub_format_setting(kept->letter, kept->name, kept->value, script->arena),
			qsub_line(script, kept));

		qsub_propose(script, finding, lost, NULL);
	}
}

void qsub_check_values(struct qsub_script *script)
{
	for (size_t i = 0; i < script->setting_count; i++) {
		const struct qsub_setting *setting = &script->settings[i];
		const struct qsub_setting *kept = qsub_find(script, setting->letter, setting->name);

		/* Each -v is expanded as it is read, though the last wins. */
		if (setting->letter == 'v') {
			qsub_check_form(script, setting);
		}
		if (setting != kept) {
			report_repeat(script, setting, kept);
		} else if (setting->letter == 'l' && *setting->value) {
			check_resource(script, setting);
		} else if (!strchr("lv", setting->letter) && setting->value) {
			check_option(script, setting);
		}
	}
}
