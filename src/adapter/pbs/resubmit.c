/* A job as it can be sent again: with its submit line's options, or with only some of its tasks. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"
#include "model/array_indexes.h"
#include "model/job_lookup.h"

#include <inttypes.h>
#include <string.h>

#define INDEX_PATTERN "^array_index^"

static const char *edited(const struct qsub_script *script, struct edits edits)
{
	size_t length = strlen(script->text);

	return edits_apply(edits, script->text, &length, script->arena);
}

/* PBS joins the arguments with blanks, so any quote that is left is part of a value. */
static struct qsub_script parse_submit_line(enum pbs_dialect dialect, const char *command,
					    struct arena *arena)
{
	static const char *const escapes[][2] = {{"\"", "\\\""}, {"'", "\\'"}, {"\\", "\\\\"}};

	return qsub_parse(dialect, NULL,
			  arena_printf(arena, PBS_MARK "%s",
				       replace_each(command + strcspn(command, " "), escapes,
						    COUNT_OF(escapes), arena)),
			  arena);
}

/* What of LINE cannot be repeated, or NULL. */
static const char *lost_part(const struct qsub_script *line)
{
	const char *rest = line->directives->rest;

	if (rest && (*rest == '-' || strchr(rest, ' '))) {
		return rest;
	}
	for (size_t i = 0; i < line->setting_count; i++) {
		const struct qsub_setting *setting = &line->settings[i];
		struct words variables = words_split(
			line->arena, setting->letter == 'v' ? setting->value : NULL, ",");

		if (strchr("CFIx", setting->letter)) {
			return qsub_format_setting(setting->letter, NULL, setting->value,
						   line->arena);
		}
		for (size_t k = 0; k < variables.count && !strpbrk(setting->value, "'\""); k++) {
			if (!strchr(variables.items[k], '=')) { /* its value was the shell's */
				return arena_printf(line->arena, "-v %s", variables.items[k]);
			}
		}
	}
	return NULL;
}

/* A hold, a start time and the jobs that it waited for belong to one submission. */
static bool is_repeated(const struct qsub_setting *setting, const struct job *job)
{
	if (setting->letter == 'a' || text_equal(setting->name, "depend")) {
		return job_is_waiting(job);
	}
	return !strchr("CFIxfhz", setting->letter) && !text_equal(setting->name, "block");
}

/* Of two options for one thing on the command line, the last counts. */
static struct qsub_changes changes_of(const struct qsub_script *line, const struct job *job,
				      struct words *notes)
{
	struct qsub_changes changes = {0};

	for (size_t i = 0; i < line->setting_count; i++) {
		const struct qsub_setting *each = &line->settings[i];
		size_t at = 0;

		while (at < changes.count && (changes.items[at].letter != each->letter ||
					      !text_equal(changes.items[at].name, each->name))) {
			at++;
		}
		if (at < changes.count) {
			changes.items[at].value = each->value;
		} else if (is_repeated(each, job)) {
			*ARENA_PUSH(line->arena, changes.items, changes.count) =
				(struct qsub_change){each->letter, each->name, each->value,
						     .removes = false};
		} else if (text_equal(each->name, "depend")) {
			words_printf(notes, line->arena, "It does not wait again for %s.",
				     each->value);
		}
		if (each->letter == 'V') {
			words_add_unique(notes, line->arena,
					 "With -V it gets the variables of this shell, which may "
					 "have changed.");
		}
	}
	return changes;
}

/* Options on qsub's command line beat the script's, and the job shows what came of both. */
struct restated pbs_restate(enum pbs_dialect dialect, const struct job *job,
			    const struct job_origin *origin, struct arena *arena)
{
	struct restated restated = restated_plainly(job, origin);
	const struct job_detail *detail = job_detail_of(job);
	const char *command = text_or(detail->command, "");

	if (job->state == JOB_CANCELLED && text_equal(job->id, job->group) && known(job->start_s)) {
		restated.doubt = "PBS has dropped the records of its tasks, so it is not known "
				 "which of them completed.";
	}
	if (!restated.script || origin->sent || !strstr(command, " -")) {
		return restated;
	}
	struct qsub_script line = parse_submit_line(dialect, command, arena);
	struct qsub_script script = qsub_parse(dialect, NULL, restated.script, arena);
	const char *lost = line.directive_count ? lost_part(&line) : "all of it";

	if (lost) {
		restated.doubt = arena_printf(
			arena, "It was submitted as '%s', and berth cannot repeat '%s'.", command,
			lost);
	}
	restated.script =
		edited(&script, qsub_edits(&script, changes_of(&line, job, &restated.notes)));

	struct request own = pbs_read_text(dialect, restated.script, arena),
		       request = job_request(job);
	enum field fault;
	struct error err;

	request.name = job->group ? own.name : job->name;
	request.array = own.array;
	request.output = own.output;
	request.requeue = own.requeue;
	request.body = own.body;

	const char *actual = pbs_write(dialect, input_of_text(NULL, restated.script, arena),
				       &request, arena, &fault, &err);

	restated.script = text_or(actual, restated.script);
	if (!actual) {
		restated.doubt =
			arena_printf(arena, "Its request cannot be written: %s.", err.text);
	}
	return restated;
}

/* OpenPBS has no array of one task, so it is a plain job that is told its index. */
static const char *as_one_job(const struct qsub_script *script, const char *index)
{
	struct arena *arena = script->arena;
	const char *variables = qsub_value(script, 'v', NULL),
		   *mail = qsub_value(script, 'm', NULL);
	struct qsub_changes changes = {0};

	qsub_set(&changes, arena, 'J', NULL, NULL);
	qsub_set(&changes, arena, 'W', "max_run_subjobs", NULL);
	qsub_set(&changes, arena, 'm', NULL, replace_one(mail, "j", "", arena));
	qsub_set(&changes, arena, 'o', NULL,
		 replace_one(qsub_value(script, 'o', NULL), INDEX_PATTERN, index, arena));
	qsub_set(&changes, arena, 'e', NULL,
		 replace_one(qsub_value(script, 'e', NULL), INDEX_PATTERN, index, arena));
	qsub_set(&changes, arena, 'v', NULL,
		 arena_printf(arena, "%s%sPBS_ARRAY_INDEX=%s", text_or(variables, ""),
			      variables ? "," : "", index));
	return edited(script, qsub_edits(script, changes));
}

static bool is_for_sh(const struct qsub_script *script)
{
	const char *first = text_after(script->text, "#!");
	const char *program = first ? arena_strcut(script->arena, first, "\n")
				    : text_or(qsub_value(script, 'S', NULL), "sh");

	return names_bourne_shell(words_split(script->arena, program, "/ \t\r"));
}

/*
 * -J takes one range, so TASKS get the numbers after LAST, and the script turns those back. With
 * old numbers they could overwrite the logs of tasks that completed.
 */
static const char *renumbered(const struct qsub_script *script, struct words tasks, int64_t last,
			      const char *cap)
{
	struct arena *arena = script->arena;
	const char *range = arena_printf(arena, "%" PRId64 "-%" PRId64 "%s", amount_add(last, 1),
					 amount_add(last, (int64_t)tasks.count), cap);
	struct edits edits = qsub_edit(script, (struct qsub_change){'J', .value = range});

	edits_add(&edits, arena,
		  edit_add_lines(script->text, script->body_start,
				 arena_printf(arena,
					      "# -J takes only one range, so each task here stands "
					      "for one of these.\n"
					      "PBS_ARRAY_INDEX=$(echo %s | cut -d' ' "
					      "-f$((PBS_ARRAY_INDEX - %" PRId64 ")))\n",
					      words_join(arena, tasks, " "), last),
				 arena));
	return edited(script, edits);
}

struct task_subset pbs_keep_tasks(const struct check_input *input, const char *directory,
				  const struct job_set *jobs, struct arena *arena)
{
	struct qsub_script script = qsub_parse(DIALECT_PRO, NULL, input->text, arena);
	const char *array = qsub_value(&script, 'J', NULL), *at = array;
	struct task_subset subset = {.total = indexes_count(array)};
	struct words pieces = {0};
	struct index_range whole;

	(void)directory;
	for (size_t i = 0; i < jobs->count; i++) {
		words_add(&pieces, arena, text_or(job_indexes(jobs->items[i], arena), ""));
	}
	struct index_list kept =
		indexes_common(words_join(arena, pieces, ","), text_or(array, ""), arena);

	if (!known(subset.total) || !indexes_next(&at, &whole) || !kept.count) {
		subset.doubt = "Its script no longer asks for those tasks.";
		return subset;
	}
	const char *list = indexes_write(kept, arena);
	const char *range = qsub_format_array(arena_printf(arena, "%s%s", list, indexes_cap(array)),
					      DIALECT_PRO, arena);

	if (range) {
		subset.script = edited(
			&script, qsub_edit(&script, (struct qsub_change){'J', .value = range}));
	} else if (kept.count == 1) {
		subset.script = as_one_job(&script, list);
	} else if (is_for_sh(&script)) {
		subset.script = renumbered(&script, indexes_expand(list, arena), whole.last,
					   indexes_cap(array));
	} else {
		subset.doubt = "PBS takes only one range of tasks, and berth can choose others "
			       "only in a script of sh. Resubmit each task by its own id.";
	}
	return subset;
}
