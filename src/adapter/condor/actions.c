/* condor_submit, condor_rm, condor_hold, condor_release, condor_vacate_job and condor_qedit. */
#include "adapter/action_end.h"
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/dag.h"
#include "base/text.h"
#include "model/job_lookup.h"

#include <inttypes.h>
#include <string.h>

/* A collector that stays silent holds even condor_submit for 60 s. */
enum { DEADLINE_MS = 90000 };

/* "(null)" is all that 25.7 says when it finds no schedd. */
static const char *const never_sent[] = {"Can't find address", "(null)", "Failed to connect",
					 "condor_config source", NULL};
static const char *const lost_replies[] = {"timed out",	 "timeout",	     "Failed to commit",
					   "Can't read", "Connection reset", NULL};

/* "101" or "101.3". These commands take any other word for a user, and act on all of their jobs. */
static bool is_id(const char *id)
{
	return known(amount_scan(&id)) && (!*id || known(amount_parse(text_after(id, "."))));
}

bool condor_can_change(const struct request *change)
{
	bool sets_any = change->cpus_per_task || change->memory.bytes || change->disk_bytes ||
			change->gpus.count || change->wall_s;

	return sets_any && !change->queue && !change->qos && !change->account &&
	       !change->features && !change->array && !change->gpus.type && change->nodes <= 1 &&
	       change->tasks <= 1 && change->memory.per <= MEMORY_PER_NODE;
}

const char *condor_obstacle(const struct action *action, const struct job *job)
{
	if (action->kind != ACTION_CHANGE) {
		return NULL;
	}
	if (text_equal(job->native_state, UNMADE_STATE)) {
		return "HTCondor has yet to create it, and will do so as its submit file says";
	}
	/* 23.9.6 takes the change and shows it, but stops the job at its old limit. */
	return job_is_waiting(job)
		       ? NULL
		       : "HTCondor keeps a running job to the limits that it started "
			 "with; to run it again with others, hold, change and release it";
}

enum reach condor_reach(const struct action *action, const struct job *job)
{
	if (text_equal(job->native_state, UNMADE_STATE)) {
		return REACH_ONLY_WITH_GROUP;
	}
	return action->kind == ACTION_CANCEL && condor_runs_dag(job) ? REACH_WHOLE_GROUP
								     : REACH_OWN;
}

static void add_change(struct command_spec *command, const char *attribute, int64_t value,
		       struct arena *arena)
{
	if (value > 0) {
		words_add_all(&command->argv, arena,
			      WORDS(attribute, value == INT64_MAX
						       ? "undefined"
						       : arena_printf(arena, "%" PRId64, value)));
	}
}

static void add_changes(struct command_spec *command, const struct request *change,
			struct arena *arena)
{
	add_change(command, "RequestCpus", change->cpus_per_task, arena);
	add_change(command, "RequestMemory", amount_add(change->memory.bytes, MIB - 1) / MIB,
		   arena);
	add_change(command, "RequestDisk", amount_add(change->disk_bytes, KIB - 1) / KIB, arena);
	add_change(command, "RequestGPUs", change->gpus.count, arena);
	add_change(command, "AllowedExecuteDuration", change->wall_s, arena);
	/* It would stop the job at the old time. */
	add_change(command, "AllowedJobDuration", change->wall_s ? INT64_MAX : 0, arena);
}

static void plan_submit(const struct action *action, struct arena *arena,
			struct command_spec *command)
{
	const char *path = text_or(action->path, "-");

	if (action->text && dag_is_dag(action->text)) {
		command_add_words(command, arena, DAG_COMMAND);
		words_add(&command->argv, arena,
			  *path == '-' ? arena_printf(arena, "./%s", path) : path);
		if (!action->path || action->arguments.count) {
			command->refusal =
				"a DAG is submitted from a file on the access point, and "
				"takes no arguments";
		}
		return;
	}
	command_add_words(command, arena, "condor_submit -terse");
	for (size_t i = 0; i < action->arguments.count; i++) { /* each is a macro, as NAME=VALUE */
		words_add_all(&command->argv, arena, WORDS("-append", action->arguments.items[i]));
	}
	if (action->path) { /* so that a name like "-x" or "a=b" is read as a file */
		words_add(&command->argv, arena, "-file");
	}
	words_add(&command->argv, arena,
		  action->path && *path == '-' ? arena_printf(arena, "./%s", path) : path);
}

void condor_plan_action(const struct action *action, struct arena *arena,
			struct command_spec *command)
{
	static const char *const programs[ACTION_CHANGE + 1] = {
		[ACTION_CANCEL] = "condor_rm",	     [ACTION_HOLD] = "condor_hold",
		[ACTION_RELEASE] = "condor_release", [ACTION_REQUEUE] = "condor_vacate_job",
		[ACTION_CHANGE] = "condor_qedit",
	};
	bool is_possible = programs[action->kind] && action->jobs.count &&
			   (action->kind != ACTION_CHANGE ||
			    (action->change && condor_can_change(action->change)));

	command->deadline_ms = DEADLINE_MS;
	for (size_t i = 0; i < action->jobs.count; i++) {
		is_possible = is_possible && is_id(action->jobs.items[i]);
	}
	if (action->kind == ACTION_SUBMIT) {
		plan_submit(action, arena, command);
	} else if (is_possible) {
		words_add(&command->argv, arena, programs[action->kind]);
		words_add_all(&command->argv, arena, action->jobs);
		if (action->kind == ACTION_CHANGE) {
			add_changes(command, action->change, arena);
		}
	}
}

/* -terse prints "101.0 - 101.8". Several jobs, or a DAG, go by their cluster. */
static const char *submitted_id(const char *output, struct arena *arena)
{
	struct words lines = words_split(arena, output, "\r\n");

	for (size_t i = 0; i < lines.count; i++) {
		struct words words = words_split(arena, lines.items[i], " ");
		const char *dag = text_after(lines.items[i], "1 job(s) submitted to cluster ");

		if (dag && known(amount_scan(&(const char *){dag}))) {
			return job_id_number(dag, arena);
		}
		if (words.count == 3 && is_id(words.items[0]) && text_equal(words.items[1], "-")) {
			const char *first = words.items[0];

			return text_equal(first, words.items[2]) ? first
								 : arena_strcut(arena, first, ".");
		}
	}
	return NULL;
}

/* From "Job 7.3 not found", "... in cluster 7", "... (ClusterId == 7 || ...)" and their like. */
static void find_refusals(struct action_result *result, struct words lines, struct arena *arena)
{
	struct words before_ids = WORDS("job", "cluster", "==");

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];
		struct words words = words_split(arena, line, " ");

		for (size_t j = 1; j < words.count; j++) {
			const char *id =
				words_join(arena, words_split(arena, words.items[j], ".)"), ".");

			if (is_id(id) && words_contain_nocase(before_ids, words.items[j - 1])) {
				*ARENA_PUSH(arena, result->refusals, result->refusal_count) =
					(struct job_refusal){
						.job = id,
						.why = line,
						.not_found = strstr(line, "not found") != NULL,
						.had_ended = strstr(line, "marked for removal") ||
							     strstr(line, "completed"),
					};
			}
		}
	}
}

/* Given a cluster while the queue is empty, condor_rm and its like say so, and exit 0 (23.9.6). */
static void find_empty_queue(struct action_result *result, const struct action *action,
			     const char *output, const char *error_text, struct arena *arena)
{
	const char *sign = "There are no jobs in the queue";

	for (size_t i = 0;
	     i < action->jobs.count && (strstr(output, sign) || strstr(error_text, sign)); i++) {
		const char *id = action->jobs.items[i];

		if (!strchr(id, '.') && !strstr(output, arena_printf(arena, "cluster %s ", id))) {
			*ARENA_PUSH(arena, result->refusals, result->refusal_count) =
				(struct job_refusal){.job = id, .why = sign, .not_found = true};
		}
	}
}

/*
 * The reason that follows "Failed to commit job submission", where the schedd answered with one, as
 * for a submit requirement. CEDAR's errors are those of the connection.
 */
static const char *commit_refusal(const char *error_text, struct arena *arena)
{
	const char *commit = strstr(error_text, "Failed to commit");
	const char *reason = commit ? text_after(strchr(commit, '\n'), "\nERROR: ") : NULL;

	if (!reason || strstr(reason, "CEDAR")) {
		return NULL;
	}
	return words_join(arena, words_split(arena, reason, "\r\n"), " ");
}

struct action_result condor_finish_action(const struct action *action, const char *output,
					  const struct command_end *end, struct arena *arena)
{
	struct words lines = words_split(arena, end->error_text, "\r\n");
	struct action_result result = {
		.message = text_or(text_trim(arena_strdup(arena, words_join(arena, lines, " "))),
				   NULL)};
	bool succeeded = end->how == ENDED_EXITED && end->status == 0;

	if (action->kind == ACTION_SUBMIT) {
		result.job_id = submitted_id(output, arena);
	} else if (end->how == ENDED_EXITED) {
		find_refusals(&result, lines, arena);
		find_empty_queue(&result, action, output, end->error_text, arena);
	}
	/* condor_qedit changes all of its jobs or none. */
	if (action->kind == ACTION_SUBMIT
		    ? result.job_id != NULL
		    : succeeded || (result.refusal_count && action->kind != ACTION_CHANGE)) {
		if (result.refusal_count) {
			result.message = NULL;
		}
		return result;
	}
	if (end->how == ENDED_EXITED && commit_refusal(end->error_text, arena)) {
		result.outcome = ACTION_REFUSED;
		result.message = commit_refusal(end->error_text, arena);
		return result;
	}
	if (strstr(end->error_text, "(null)") || strstr(end->error_text, "Can't find address")) {
		result.message = "the access point's condor_schedd cannot be found";
	}
	result.outcome = action_failure(end, (struct failure_signs){never_sent, lost_replies});
	result.message = action_failure_message(end, result.message, arena);
	return result;
}
