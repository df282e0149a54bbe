/* qsub, qdel, qhold, qrls, qrerun, qalter and qmove. */
#include "adapter/action_end.h"
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/script.h"
#include "adapter/pbs/read/listing.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <string.h>

#define DIGITS "0123456789"

#define HAS_FINISHED "Job has finished"

enum { DEADLINE_MS = 45000, MAX_NAMED_TASKS = 20000 };

static const char *const never_sent[] = {NO_CONNECTION, "Couldn't connect", NULL};
static const char *const lost_replies[] = {
	"End of File",	  "Premature end",	   "timed out", "protocol failure",
	"Protocol error", "Communication failure", NULL};

static void add_option(struct command_spec *command, struct arena *arena, const char *option,
		       const char *value)
{
	if (value) {
		words_add_all(&command->argv, arena, WORDS(option, value));
	}
}

/* OpenPBS hands a script no arguments. */
static void plan_submission(enum pbs_dialect dialect, const struct action *action,
			    struct arena *arena, struct command_spec *command)
{
	if (action->arguments.count && dialect == DIALECT_PRO) {
		return;
	}
	command_add_words(command, arena, "qsub");
	add_option(command, arena, "-F",
		   text_or(words_quote_shell(arena, action->arguments), NULL));
	if (action->path) {
		words_printf(&command->argv, arena, "%s%s", *action->path == '-' ? "./" : "",
			     action->path);
	}
}

/* Only qmove changes a job's queue, and it changes nothing else. */
bool pbs_can_change(const struct request *change)
{
	bool alters = change->wall_s || change->name || change->account || change->output ||
		      qsub_asks_for_size(change);

	return !change->qos && !change->array && alters != (change->queue != NULL);
}

static const struct job *find_job(const struct action *action)
{
	const struct job_list *jobs = action->facts ? action->facts->my_jobs : NULL;

	for (size_t i = 0; jobs && action->jobs.count == 1 && i < jobs->count; i++) {
		if (text_equal(jobs->items[i]->id, action->jobs.items[0]) ||
		    text_equal(jobs->items[i]->group, action->jobs.items[0])) {
			return jobs->items[i];
		}
	}
	return NULL;
}

/* qalter replaces the chunks whole, so what is not changed comes from the job. */
static void add_size(enum pbs_dialect dialect, const struct action *action, struct arena *arena,
		     struct command_spec *command)
{
	const struct request *change = action->change;
	struct request size = job_request(find_job(action));
	struct qsub_script script = qsub_parse(dialect, action->facts, "", arena);

	for (enum field field = FIELD_NODES; field <= FIELD_CPUS; field++) {
		if (request_amount(change, field)) {
			request_set_amount(&size, field, request_amount(change, field), arena);
		}
	}
	if (change->memory.per) {
		size.memory = change->memory;
	}
	if (change->gpus.count) {
		size.gpus = change->gpus;
	}
	size.features = text_or(change->features, size.features);
	size.whole_nodes = change->whole_nodes || size.whole_nodes;

	struct qsub_changes changes = qsub_size_changes(&script, &size);

	for (size_t i = 0; i < changes.count; i++) {
		const struct qsub_change *each = &changes.items[i];

		if (each->name && !each->removes) {
			add_option(command, arena, "-l",
				   arena_printf(arena, "%s=%s", each->name, each->value));
		}
	}
}

static void plan_change(enum pbs_dialect dialect, const struct action *action, struct arena *arena,
			struct command_spec *command)
{
	const struct request *change = action->change;

	if (!change || !pbs_can_change(change) ||
	    (qsub_asks_for_size(change) && !find_job(action))) {
		return;
	}
	if (change->queue) {
		add_option(command, arena, "qmove", change->queue);
		return;
	}
	command_add_words(command, arena, "qalter");
	add_option(command, arena, "-N", change->name);
	add_option(command, arena, "-A", change->account);
	add_option(command, arena, "-o", change->output);
	if (change->wall_s) {
		add_option(command, arena, "-l",
			   arena_printf(arena, "walltime=%s",
					pbs_format_seconds(change->wall_s, arena)));
	}
	if (qsub_asks_for_size(change)) {
		add_size(dialect, action, arena, command);
	}
}

/* Adds the ids that ID stands for. Torque takes no "80[4-5]", and OpenPBS no list. */
static void add_job_ids(struct words *argv, const char *id, struct arena *arena)
{
	const char *open = strchr(id, '['), *close = open ? strchr(open, ']') : NULL;
	const char *at = close ? arena_strndup(arena, open + 1, (size_t)(close - open - 1)) : NULL;
	int64_t tasks = indexes_count(at);

	if (tasks < 2 || tasks > MAX_NAMED_TASKS) {
		words_add(argv, arena, id);
		return;
	}
	struct words indexes = indexes_expand(at, arena);

	for (size_t i = 0; i < indexes.count; i++) {
		words_printf(argv, arena, "%.*s[%s%s", (int)(open - id), id, indexes.items[i],
			     close);
	}
}

void pbs_plan_action(enum pbs_dialect dialect, const struct action *action, struct arena *arena,
		     struct command_spec *command)
{
	static const char *const commands[] = {[ACTION_CANCEL] = "qdel",
					       [ACTION_HOLD] = "qhold",
					       [ACTION_RELEASE] = "qrls",
					       [ACTION_REQUEUE] = "qrerun"};

	command->deadline_ms = DEADLINE_MS;
	if (action->kind == ACTION_SUBMIT) {
		plan_submission(dialect, action, arena, command);
	} else if (action->kind != ACTION_CHANGE) {
		command_add_words(command, arena, commands[action->kind]);
	} else if (!action->drops_needs) {
		plan_change(dialect, action, arena, command);
	}
	for (size_t i = 0; command->argv.count && i < action->jobs.count; i++) {
		add_job_ids(&command->argv, action->jobs.items[i], arena);
	}
}

const char *pbs_obstacle(const struct action *action, const struct job *job)
{
	/* qrls lifts only the owner's hold, and exits 0 anyway. */
	if (action->kind == ACTION_RELEASE && !text_equal(job->reason_words, OWNERS_HOLD)) {
		if (!job->hold_lifts) {
			return "only the site can release it";
		}
		return job->dependency
			       ? "it waits for another job, and is released when that allows"
			       : "it waits for other tasks of its array";
	}
	return NULL;
}

const char *pbs_pro_obstacle(const struct action *action, const struct job *job)
{
	if (action->kind == ACTION_CHANGE && job->group && !job_is_waiting(job)) {
		return "PBS cannot change a task that has started";
	}
	return pbs_obstacle(action, job);
}

/* OpenPBS takes the id of a task only to delete or rerun it. */
enum reach pbs_reach(const struct action *action, const struct job *job)
{
	(void)job;
	return action->kind == ACTION_CANCEL || action->kind == ACTION_REQUEUE
		       ? REACH_OWN
		       : REACH_ONLY_WITH_GROUP;
}

/* "78.head" or "80[].head", on a line of its own among whatever a site's filter prints. */
static const char *find_job_id(const char *output, struct arena *arena)
{
	struct words lines = words_split(arena, output, "\r\n");
	const char *id = NULL;

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i], *rest = line + strspn(line, DIGITS);

		if (rest > line && strchr(".[", *rest) && !strpbrk(rest, " \t")) {
			id = line;
		}
	}
	return id;
}

/* The server adds its name to an id that lacks it. */
static bool names_job(const char *word, const char *id)
{
	size_t length = strcspn(id, ".");

	return strncmp(word, id, length) == 0 && strchr(".:", word[length]);
}

static const char *job_named(const char *line, const struct action *action, struct arena *arena)
{
	struct words words = words_split(arena, line, " ");

	for (size_t w = words.count; w-- > 0;) {
		const char *word = words.items[w], *array = pbs_array_of(word, arena);

		for (size_t i = 0; strspn(word, DIGITS) && i < action->jobs.count; i++) {
			const char *id = action->jobs.items[i], *own = pbs_array_of(id, arena);

			if (names_job(word, id)) {
				return id;
			}
			if (array && own && strpbrk(strchr(id, '['), "-,") &&
			    names_job(array, own)) {
				return word;
			}
		}
	}
	return NULL;
}

static struct job_refusal read_refusal(const struct action *action, const char *job,
				       const char *line)
{
	bool not_found = strstr(line, "Unknown Job Id") || strstr(line, "nonexistent job");
	bool had_ended = strstr(line, HAS_FINISHED) || strstr(line, "finished array subjob") ||
			 strstr(line, "COMPLETE");
	const char *why = strstr(line, "Unauthorized") ? "you do not have permission" : line;

	if (action->kind == ACTION_REQUEUE && strstr(line, "Unauthorized")) {
		why = "only the site's operators may requeue a job; cancel it, and use 'berth "
		      "resubmit'";
	}
	if (not_found || had_ended) {
		why = not_found ? "there is no such job" : "it has already ended";
	}
	return (struct job_refusal){job, why, had_ended, not_found,
				    !words_contain(action->jobs, job)};
}

struct action_result pbs_finish_action(const struct action *action, const char *output,
				       const struct command_end *end, struct arena *arena)
{
	struct words lines = words_split(arena, end->error_text, "\r\n"), others = {0};
	const char *prefix = arena_printf(arena, "%s: ", text_or(end->program, ""));
	struct action_result result = {
		.outcome = action_failure(end, (struct failure_signs){never_sent, lost_replies})};
	bool submits = action->kind == ACTION_SUBMIT;

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = text_trim(arena_strdup(
			arena, text_or(text_after(lines.items[i], prefix), lines.items[i])));
		const char *job = job_named(line, action, arena);

		if (!job && action->jobs.count == 1 && text_equal(line, HAS_FINISHED)) {
			job = action->jobs.items[0];
		}
		if (job) {
			*ARENA_PUSH(arena, result.refusals, result.refusal_count) =
				read_refusal(action, job, line);
		} else {
			words_add_unique(&others, arena, line);
		}
	}
	result.message = text_or(words_join(arena, others, "; "), NULL);
	result.job_id = submits ? find_job_id(output, arena) : NULL;
	/* OpenPBS 23.06's qhold and qalter go on past a job that has ended, and do not name it. */
	if (result.outcome == ACTION_REFUSED && words_contain(others, HAS_FINISHED)) {
		result.outcome = ACTION_UNKNOWN;
		result.message = "some had just ended, and PBS does not say which; it went on with "
				 "the others";
	} else if (submits ? result.job_id != NULL
			   : (end->how == ENDED_EXITED && end->status == 0) ||
				     (result.outcome == ACTION_REFUSED && result.refusal_count)) {
		result.outcome = ACTION_DONE;
	} else {
		result.message = action_failure_message(end, result.message, arena);
	}
	return result;
}
