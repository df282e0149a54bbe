/* sbatch, scancel and scontrol. */
#include "adapter/action_end.h"
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/dry_run.h"
#include "adapter/slurm/sbatch/options.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"
#include "model/array_indexes.h"
#include "model/job_lookup.h"

#include <inttypes.h>
#include <string.h>

enum { DEADLINE_MS = 45000 };

/* These would narrow what scancel hits, make it ask, or aim it at another cluster. */
static const char *const unset_prefixes[] = {"SCANCEL_", "SCONTROL_", "SLURM_CLUSTERS=", NULL};

static void plan_submission(const struct action *action, struct arena *arena,
			    struct command_spec *command)
{
	command_add_words(command, arena, "sbatch --parsable");
	slurm_add_setting(command, arena, "--job-name", action->name);
	if (action->path) { /* so that a name like "-x" or ":" is not read as an option */
		words_add(&command->argv, arena,
			  strchr("-:", action->path[0]) ? arena_printf(arena, "./%s", action->path)
							: action->path);
		words_add_all(&command->argv, arena, action->arguments);
	}
}

/* 'scontrol update' does not keep the counts of nodes, tasks and CPUs consistent. */
bool slurm_can_change(const struct request *change)
{
	return !change->nodes && !change->tasks && !change->tasks_per_node &&
	       !change->cpus_per_task && change->memory.per != MEMORY_PER_GPU &&
	       change->gpus.per == GPUS_PER_NODE;
}

static void add_changes(const struct request *change, struct arena *arena,
			struct command_spec *command)
{
	const char *type = text_or(change->gpus.type, "");

	slurm_add_setting(command, arena, "Partition", change->queue);
	slurm_add_setting(command, arena, "Account", change->account);
	slurm_add_setting(command, arena, "QOS", change->qos);
	slurm_add_setting(command, arena, "Features", change->features);
	if (change->wall_s) {
		slurm_add_setting(command, arena, "TimeLimit",
				  sbatch_format_time(change->wall_s, arena));
	}
	if (change->memory.per) {
		slurm_add_setting(command, arena,
				  change->memory.per == MEMORY_PER_CPU ? "MinMemoryCPU"
								       : "MinMemoryNode",
				  label_printf("%" PRId64, change->memory.bytes / MIB).text);
	}
	if (change->gpus.count) {
		slurm_add_setting(command, arena, "Gres",
				  arena_printf(arena, "gpu:%s%s%" PRId64, type, *type ? ":" : "",
					       change->gpus.count));
	}
}

/*
 * Before 23.11, _update_job adds the new type of GPU to the old one, and no node then matches: the
 * job is left with BadConstraints.
 */
static bool would_mix_gpu_types(const struct action *action, struct arena *arena)
{
	bool adds =
		action->change->gpus.count && action->facts && !slurm_since(action->facts, 2311);

	for (size_t i = 0; adds && i < action->jobs.count; i++) {
		struct job_set found =
			lookup_in(action->facts->my_jobs, action->jobs.items[i], arena);
		const char *type = found.count ? job_request(found.items[0]).gpus.type : NULL;

		if (type && !text_equal(type, action->change->gpus.type)) {
			return true;
		}
	}
	return false;
}

void slurm_plan_action(const struct action *action, struct arena *arena,
		       struct command_spec *command)
{
	/* Only when verbose does scancel mention the jobs that had already ended. */
	static const char *const commands[] = {
		[ACTION_CANCEL] = "scancel --verbose", [ACTION_HOLD] = "scontrol uhold",
		[ACTION_RELEASE] = "scontrol release", [ACTION_REQUEUE] = "scontrol requeue",
		[ACTION_CHANGE] = "scontrol update",
	};
	struct words ids = {0};

	command->deadline_ms = DEADLINE_MS;
	if (action->kind == ACTION_SUBMIT) {
		plan_submission(action, arena, command);
		return;
	}
	command->unset_prefixes = unset_prefixes;
	command_add_words(command, arena, commands[action->kind]);
	for (size_t i = 0; i < action->jobs.count; i++) {
		words_add(action->kind == ACTION_CHANGE ? &ids : &command->argv, arena,
			  slurm_spell_job_id(action->jobs.items[i], arena));
	}
	if (action->kind == ACTION_CHANGE) {
		slurm_add_setting(command, arena, "JobId", words_join(arena, ids, ","));
		slurm_add_setting(command, arena, "Dependency",
				  action->drops_needs ? "" : action->needs);
		add_changes(action->change, arena, command);
		if (would_mix_gpu_types(action, arena)) {
			command->refusal =
				"this release of Slurm cannot change a queued job's type of GPU";
		}
	}
}

/* "4107" or "4107;cluster", on a line of its own among whatever a site's filter prints. */
static const char *find_job_id(struct arena *arena, const char *output)
{
	struct words lines = words_split(arena, output, "\r\n");

	for (size_t i = lines.count; i-- > 0;) {
		const char *line =
			text_or(text_after(lines.items[i], "Submitted batch job "), lines.items[i]);
		size_t digits = strspn(line, "0123456789");
		const char *cluster = text_after(line + digits, ";");

		cluster = text_or(cluster, text_after(line + digits, " on cluster "));
		if (digits && cluster && text_is_safe_name(cluster)) {
			return arena_printf(arena, "%.*s;%s", (int)digits, line, cluster);
		}
		if (digits && (!line[digits] || line[digits] == ';')) {
			return arena_strndup(arena, line, digits);
		}
	}
	return NULL;
}

/* "Kill job error on job id 5: WHY", "WHY for job 5", or of a part of an array, "5_1-3: WHY". */
static struct job_refusal read_refusal(const char *line, struct arena *arena)
{
	const char *killed = strstr(line, "error on job id "), *named = strstr(line, " for job ");
	const char *id = line;

	if (killed) {
		id = killed + strlen("error on job id ");
	} else if (named) {
		id = named + strlen(" for job ");
	}
	const char *colon = strstr(id, ": ");
	struct job_refusal refusal = {0};

	if (*id < '0' || *id > '9' || (!named && !colon)) {
		return refusal;
	}
	refusal.job = arena_strcut(arena, id, ": ");
	refusal.why = named ? arena_strndup(arena, line, (size_t)(named - line))
			    : arena_strdup(arena, colon + 2);
	refusal.had_ended = strstr(line, "already finished") || strstr(line, "already completing");
	refusal.not_found = strstr(line, "Invalid job id") != NULL;

	const char *indexes = strchr(refusal.job, '_');

	if (indexes) {
		indexes += strspn(indexes, "_[");
		refusal.tasks = max64(indexes_count(arena_strcut(arena, indexes, "]")), 0);
	}
	return refusal;
}

/* An error about one job leaves the others done. One that names no job fails them all. */
static struct action_result finish_on_jobs(const char *output, const struct command_end *end,
					   struct arena *arena)
{
	struct words lines =
		words_split(arena, arena_printf(arena, "%s\n%s", output, end->error_text), "\r\n");
	enum action_outcome failure = action_failure(end, slurm_failure_signs);
	struct action_result result = {0};
	struct error err;

	for (size_t i = 0; i < lines.count; i++) {
		struct job_refusal refusal = read_refusal(lines.items[i], arena);

		if (refusal.job && !text_equal(refusal.why, "No error")) {
			*ARENA_PUSH(arena, result.refusals, result.refusal_count) = refusal;
		}
	}
	if (command_outcome(arena, end, &err) == OUTCOME_COMPLETE ||
	    (failure == ACTION_REFUSED && result.refusal_count)) {
		return result;
	}
	return (struct action_result){.outcome = failure, .message = arena_strdup(arena, err.text)};
}

struct action_result slurm_finish_action(const struct action *action, const char *output,
					 const struct command_end *end, struct arena *arena)
{
	if (action->kind != ACTION_SUBMIT) {
		return finish_on_jobs(output, end, arena);
	}
	struct action_result result = {
		.job_id = find_job_id(arena, output),
		.message = slurm_tidy_error(words_split(arena, end->error_text, "\r\n"), arena),
	};

	if (!result.job_id) {
		result.outcome = action_failure(end, slurm_failure_signs);
		result.message = action_failure_message(end, result.message, arena);
	}
	return result;
}
