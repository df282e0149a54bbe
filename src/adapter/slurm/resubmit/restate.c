#include "adapter/slurm/resubmit/restate.h"

#include "adapter/slurm/common/values.h"
#include "adapter/slurm/resubmit/variables.h"
#include "adapter/slurm/sbatch/request.h"
#include "adapter/slurm/sbatch/site_options.h"
#include "base/text.h"
#include "model/job_lookup.h"

#include <inttypes.h>
#include <string.h>

/* These apply to one submission only, and are not repeated. */
#define ONE_TIME_OPTIONS "hold,dependency,begin,deadline,parsable,wait,quiet,verbose,wrap,clusters"

void restated_doubt(struct restated *restated, struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	restated->doubt = text_or(restated->doubt, arena_vprintf(arena, format, args));
	va_end(args);
}

/* The directive that GIVEN would override; the ways to ask for memory exclude each other. */
static const struct directive *conflicting_directive(const struct script *script,
						     struct given_option given)
{
	return given.option->field == FIELD_MEMORY ? script_parts(script)->holds[FIELD_MEMORY]
						   : script_find(script, 0, given.option);
}

void restated_set(struct restated *restated, struct given_option given, struct arena *arena)
{
	struct script script = script_of_text(restated->script, arena);
	const struct directive *old = conflicting_directive(&script, given);

	if (given.value && strpbrk(given.value, "\r\n\v\f")) {
		restated_doubt(restated, arena,
			       "Its --%s contains a line break, which an #SBATCH line cannot hold.",
			       given.option->name);
	} else if (!old || old->option != given.option || !text_equal(old->value, given.value)) {
		/* A later --mail-type adds to an earlier one, and --requeue undoes --no-requeue. */
		bool adds = given.option == OPTION(OPT_MAIL_TYPE) || !given.value || !*given.value;
		struct edits edits =
			script_set(&script, 0, adds ? NULL : old, given.option, given.value);
		size_t length = strlen(restated->script);

		restated->script = edits_apply(edits, restated->script, &length, arena);
	}
}

static void set_unless_one_time(struct restated *restated, struct given_option given,
				struct arena *arena)
{
	if (!slurm_list_has(ONE_TIME_OPTIONS, given.option->name)) {
		restated_set(restated, given, arena);
	}
}

static void note_one_time_directives(struct restated *restated, struct arena *arena)
{
	static const enum option_id ids[] = {OPT_HOLD, OPT_DEPENDENCY, OPT_BEGIN, OPT_DEADLINE};
	struct script script = script_of_text(restated->script, arena);

	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		if (script_find(&script, 0, OPTION(ids[i]))) {
			words_printf(&restated->notes, arena,
				     "The --%s in its script applies again.", OPTION(ids[i])->name);
		}
	}
}

/* Whether the variable for GIVEN would only repeat what the job had. */
static bool repeats_record(struct given_option given, const struct job *job,
			   const struct job_origin *origin)
{
	switch (OPTION_ID(given.option)) {
	case OPT_PARTITION:
		return text_equal(given.value, job->queue);
	case OPT_ACCOUNT:
		return text_equal_nocase(given.value, job->account);
	case OPT_QOS:
		return text_equal_nocase(given.value, job->qos);
	case OPT_RESERVATION:
		return text_equal(given.value, native_get(origin->record, "Reservation"));
	default:
		return false;
	}
}

/* Whether OPTION is in the job's record, and so has been written into the script. */
static bool is_recorded(const struct sbatch_option *option)
{
	return option->field != FIELD_NONE || option == OPTION(OPT_ERROR) ||
	       option == OPTION(OPT_RESERVATION) || slurm_list_has(ONE_TIME_OPTIONS, option->name);
}

/* A variable overrides a directive, so ENTRY is passed on only if it conflicts with none. */
static bool is_harmless(const struct restated *restated, const char *entry, const struct job *job,
			const struct job_origin *origin, struct arena *arena)
{
	struct given_option given = sbatch_variable_option(entry, arena);

	if (!given.option || is_recorded(given.option)) {
		return !given.option || repeats_record(given, job, origin);
	}
	struct script script = script_of_text(restated->script, arena);
	const struct directive *directive = script_find(&script, 0, given.option);

	return !directive || text_equal(directive->value, given.value);
}

static void restate_sent(struct restated *restated, const struct job *job,
			 const struct job_origin *origin, struct arena *arena)
{
	const struct sent_job *sent = origin->sent;

	*restated = restated_plainly(job, origin);
	for (size_t i = 0; i < sent->variables.count; i++) {
		struct given_option given = sbatch_variable_option(sent->variables.items[i], arena);
		struct script script = script_of_text(restated->script, arena);
		const struct directive *conflict =
			given.option ? conflicting_directive(&script, given) : NULL;

		/* A script's own way of asking for memory beats another way in a variable. */
		if (given.option && (!conflict || conflict->option == given.option)) {
			set_unless_one_time(restated, given, arena);
		}
	}
	for (size_t i = 0; i < sent->variables.count; i++) {
		if (is_harmless(restated, sent->variables.items[i], job, origin, arena)) {
			words_add(&restated->variables, arena, sent->variables.items[i]);
		}
	}
}

/* Slurm does not record SBATCH_ variables. Those that the site sets are still in this shell. */
static void inherit_variables(struct restated *restated, const struct job *job,
			      const struct job_origin *origin, char *const *environment,
			      struct arena *arena)
{
	for (char *const *entry = environment; entry && *entry; entry++) {
		if (sbatch_variable_is_option(*entry) &&
		    is_harmless(restated, *entry, job, origin, arena)) {
			words_add(&restated->variables, arena, *entry);
		}
	}
}

/* A line such as LR=${LR:-1} or echo LR=$LR reads it too, and does not count. */
static bool sets_variable(const char *script, const char *name, struct arena *arena)
{
	const char *setting = arena_printf(arena, "%s=", name);

	for (const char *at = script; (at = strstr(at, setting)); at++) {
		const char *rest = at + strlen(setting);

		if (!memmem(rest, strcspn(rest, "\n"), name, strlen(name))) {
			return true;
		}
	}
	return false;
}

/* As after "LR=0.1 sbatch job.sh". The script may as well get them from a module. */
static void note_inputs(struct restated *restated, struct arena *arena)
{
	struct words inputs = script_input_variables(restated->script, arena), unset = {0};

	for (size_t i = 0; i < inputs.count; i++) {
		const char *name = inputs.items[i];

		if (!strpbrk(name, "abcdefghijklmnopqrstuvwxyz") &&
		    !sets_variable(restated->script, name, arena)) {
			words_add(&unset, arena, name);
		}
	}
	if (unset.count) {
		words_printf(&restated->notes, arena,
			     "Slurm does not record a job's environment, so it takes %s "
			     "from this shell.",
			     words_phrase(arena, unset, "and"));
	}
}

static void doubt_exports(struct restated *restated, struct arena *arena)
{
	struct script script = script_of_text(restated->script, arena);
	const struct directive *export = script_find(&script, 0, OPTION(OPT_EXPORT));
	struct words names = sbatch_exported_names(export ? export->value : NULL, arena);

	if (names.count) {
		restated_doubt(restated, arena,
			       "It exported %s by name, and Slurm does not record the value.",
			       words_phrase(arena, names, "and"));
	}
	if (script_find(&script, 0, sbatch_option_by_name("export-file"))) {
		restated_doubt(restated, arena,
			       "Slurm does not record what the file of --export-file held.");
	}
}

static bool has_count_after_free_text(const struct submit_line *line,
				      const struct job_origin *origin)
{
	const char *unsettled = origin->script ? "export" : "export,wrap,comment";

	for (size_t i = 1; i < line->option_count; i++) {
		const struct sbatch_option *option = line->options[i].option;

		if ((option == OPTION(OPT_CPUS_PER_TASK) || option == OPTION(OPT_NTASKS)) &&
		    slurm_list_has(unsettled, line->options[i - 1].option->name)) {
			return true;
		}
	}
	return false;
}

static void restate_line(struct restated *restated, const struct job *job,
			 const struct job_origin *origin, struct arena *arena)
{
	struct settled_line settled = slurm_settle_line(job, origin, arena);

	*restated = (struct restated){
		.script = settled.script,
		.directory = text_or(settled.submit_directory, job->directory),
		.arguments = settled.line.arguments,
		.arguments_in_doubt = settled.line.arguments.count > 1,
		.count_in_doubt = has_count_after_free_text(&settled.line, origin),
		.doubt = settled.doubt,
		.file = settled.file,
	};
	if (!restated->script) {
		return;
	}
	for (size_t i = 0; i < settled.line.option_count; i++) {
		set_unless_one_time(restated, settled.line.options[i], arena);
	}
	if (!settled.submit_directory && job->directory) {
		restated_set(restated, (struct given_option){OPTION(OPT_CHDIR), job->directory},
			     arena);
	}
	if (!settled.submit_directory && strstr(restated->script, "SLURM_SUBMIT_DIR")) {
		restated_doubt(
			restated, arena,
			"Its script uses SLURM_SUBMIT_DIR, which Slurm does not record for a "
			"job with --chdir.");
	}
	doubt_exports(restated, arena);
	note_inputs(restated, arena);
}

/* A SPANK option's full name wins over an abbreviation of one of sbatch's own. */
static void doubt_abbreviations(struct restated *restated, const struct facts *facts,
				const char *line, struct arena *arena)
{
	struct words words = words_split(arena, line, " =");

	for (size_t i = 0; i < words.count; i++) {
		const char *name = text_after(words.items[i], "--");

		if (name && *name && !sbatch_option_exactly(name) && sbatch_option_by_name(name) &&
		    site_option_by_name(facts, name).name) {
			restated_doubt(restated, arena,
				       "berth cannot repeat this site's option --%s.", name);
		}
	}
}

static const struct job_origin *with_default_time(const struct job_origin *origin,
						  const struct facts *facts, const struct job *job,
						  struct arena *arena)
{
	const struct queue *queue = job_queue(facts, job);
	struct job_origin *copy = arena_copy(arena, origin, sizeof *origin);

	if (queue && queue->default_wall_s.kind == LIMIT_SET) {
		native_add(&copy->record, arena, "DefaultTime",
			   arena_printf(arena, "%" PRId64, queue->default_wall_s.value));
	}
	return copy;
}

struct restated slurm_restate(const struct facts *facts, const struct job *job,
			      const struct job_origin *origin, char *const *environment,
			      struct arena *arena)
{
	struct job named = slurm_with_true_name(job, origin, arena);
	struct restated restated;

	job = &named;
	origin = with_default_time(origin, facts, job, arena);
	if (origin->sent) {
		restate_sent(&restated, job, origin, arena);
	} else {
		restate_line(&restated, job, origin, arena);
	}
	if (!restated.script) {
		return restated;
	}
	restated_check_record(&restated, facts, job, origin, arena);
	note_one_time_directives(&restated, arena);
	if (!origin->sent) {
		doubt_abbreviations(&restated, facts, origin->command, arena);
		inherit_variables(&restated, job, origin, environment, arena);
	}
	return restated;
}

const char *slurm_log_pattern(const struct job *job, const struct job_origin *origin,
			      enum option_id id, struct arena *arena)
{
	const char *recorded = native_get(origin->record, id == OPT_OUTPUT ? "StdOut" : "StdErr");
	struct restated restated = {.script = "#!\n"};

	if (text_or(recorded, NULL) && !native_get(origin->record, "Command")) {
		return recorded;
	}
	if (origin->sent) {
		restate_sent(&restated, job, origin, arena);
	} else {
		struct job named = slurm_with_true_name(job, origin, arena);
		struct settled_line settled = slurm_settle_line(&named, origin, arena);
		const char *given = submit_line_value(&settled.line, OPTION(id)->name);

		if (given) {
			return given;
		}
		restated.script = text_or(settled.script, restated.script);
	}
	struct script script = script_of_text(restated.script, arena);

	return part_text(script_parts(&script), id);
}

const char *slurm_embed(const char *text, struct words arguments, const char *directory,
			struct arena *arena)
{
	struct words interpreter = words_split(arena, arena_strcut(arena, text, "\n"), "/ ");
	struct restated restated = {.script = text};
	struct script script = script_of_text(text, arena);
	const char *chdir = part_text(script_parts(&script), OPT_CHDIR);

	if (directory && (!chdir || *chdir != '/')) {
		chdir = chdir ? arena_printf(arena, "%s/%s", directory, chdir) : directory;
		restated_set(&restated, (struct given_option){OPTION(OPT_CHDIR), chdir}, arena);
		script = script_of_text(restated.script, arena);
	}
	if (restated.doubt || (arguments.count && !names_bourne_shell(interpreter))) {
		return NULL;
	}
	if (!arguments.count || !script.command.number) {
		return restated.script;
	}
	return arena_printf(arena, "%.*sset -- %s\n%s", (int)script.command.start, restated.script,
			    words_quote_shell(arena, arguments),
			    restated.script + script.command.start);
}
