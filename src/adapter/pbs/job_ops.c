/* What a job in the queue asked for, what it waits for, and how it could be asked for again. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"

#include <string.h>

/* OpenPBS lists sums beside the chunks, and qsub would refuse those. */
static const char *const restated_resources[DIALECT_COUNT] = {
	[DIALECT_PRO] = "select,place,walltime",
	[DIALECT_TORQUE] = "nodes,procs,ncpus,mem,pmem,feature,qos,walltime",
};

static void add_directive(struct buf *text, char letter, const char *name, const char *value,
			  struct arena *arena)
{
	if (text_or(value, NULL)) {
		buf_printf(text, PBS_MARK " %s\n", qsub_format_setting(letter, name, value, arena));
	}
}

const char *pbs_job_directives(struct native attributes, enum pbs_dialect dialect,
			       struct arena *arena)
{
	struct words names = words_split(arena, restated_resources[dialect], ",");
	/* The queue that it is in may take jobs only from the one that it was sent to. */
	const char *queue = text_or(pbs_job_variable(attributes, "PBS_O_QUEUE", arena),
				    native_get(attributes, "queue"));
	struct buf text = {0};

	add_directive(&text, 'q', NULL, queue, arena);
	add_directive(&text, 'A', NULL, native_get(attributes, "Account_Name"), arena);
	for (size_t i = 0; i < names.count; i++) {
		add_directive(&text, 'l', names.items[i],
			      pbs_attribute(attributes, "Resource_List", names.items[i]), arena);
	}
	add_directive(&text, 'W', "group_list", native_get(attributes, "group_list"), arena);
	return buf_finish(&text, arena);
}

struct request pbs_read_text(enum pbs_dialect dialect, const char *text, struct arena *arena)
{
	struct qsub_script script = qsub_parse(dialect, NULL, text, arena);

	return qsub_request(&script);
}

static struct explanation explain(const struct job *job)
{
	const char *holds = text_after(text_or(job->reason, ""), "Hold_Types=");

	if (holds && strchr(holds, 'u')) {
		return (struct explanation){"Its owner has put it on hold.", "Release it."};
	}
	if (job->hold_lifts) {
		return (struct explanation){
			job->dependency ? "The server holds it until its dependencies are met."
					: "The server holds it until other tasks of the array end.",
			NULL};
	}
	if (holds) {
		return (struct explanation){"The site or the server has put it on hold.",
					    "Only the site can release it."};
	}
	if (job->stuck) {
		return (struct explanation){"The whole cluster has less than it asks for.",
					    "Ask for less, or cancel it."};
	}
	if (text_contains_nocase(job->reason, "(R: ")) {
		return (struct explanation){
			"R is what it requests, A what is available, and T the total.", NULL};
	}
	return (struct explanation){0};
}

static const char *until_words(const char *kind)
{
	if (text_after(kind, "ok") || text_after(kind, "notok")) {
		return *kind == 'o' ? "to succeed" : "to fail";
	}
	return text_after(kind, "any") ? "to end" : "to start";
}

/* "afterok:78.head@head:79.head,afterany:80.head" */
static struct job_dependencies needs(const struct job *job, struct arena *arena)
{
	struct words clauses = words_split(arena, job->dependency, ",");
	struct job_dependencies all = {0};

	for (size_t i = 0; i < clauses.count; i++) {
		struct words words = words_split(arena, clauses.items[i], ":");
		const char *kind = words.count ? text_after(words.items[0], "after") : NULL;

		for (size_t k = 1; kind && k < words.count; k++) {
			*ARENA_PUSH(arena, all.items, all.count) = (struct job_dependency){
				.job = arena_strndup(arena, words.items[k],
						     strcspn(words.items[k], "@")),
				.until = until_words(kind),
				.of_success = text_after(kind, "ok") != NULL,
			};
		}
	}
	return all;
}

/* The first word of the submit line that the job's attributes do not make up for, or NULL. */
static const char *lost_word(enum pbs_dialect dialect, const struct job *job, struct arena *arena)
{
	struct words words = words_split(arena, job_detail_of(job)->command, " ");

	for (size_t i = 1; i + 1 < words.count; i++) {
		const char *word = words.items[i];

		if (word[0] != '-' || !word[1] || !strchr("qANl", word[1])) {
			return word;
		}
		struct words items = words_split(arena, word[2] ? word + 2 : words.items[++i], ",");

		for (size_t k = 0; word[1] == 'l' && k < items.count; k++) {
			if (!pbs_list_has(restated_resources[dialect],
					  feature_name(items.items[k], arena))) {
				return items.items[k];
			}
		}
	}
	return NULL;
}

/* Options on qsub's command line beat the script's, and the job shows what came of both. */
static struct restated restate(enum pbs_dialect dialect, const struct job *job,
			       const struct job_origin *origin, struct arena *arena)
{
	struct restated restated = restated_plainly(job, origin);
	const char *script = restated.script, *command = text_or(job_detail_of(job)->command, "");

	if (!script || origin->sent) {
		return restated;
	}
	struct request own = pbs_read_text(dialect, script, arena), request = job_request(job);
	const char *lost = lost_word(dialect, job, arena);
	enum field fault;
	struct error err;

	if (lost) {
		restated.doubt = arena_printf(
			arena, "It was submitted as '%s', and berth cannot repeat '%s'.", command,
			lost);
	}
	if (!strstr(command, " -")) {
		return restated;
	}
	request.name = job->group && !strstr(command, " -N") ? own.name : job->name;
	request.array = text_or(own.array, job_detail_of(job)->indexes);
	request.output = own.output;
	request.requeue = own.requeue;
	request.body = own.body;
	restated.script = pbs_write(dialect, input_of_text(NULL, script, arena), &request, arena,
				    &fault, &err);
	if (!restated.script) {
		restated.script = script;
		restated.doubt =
			arena_printf(arena, "Its request cannot be written: %s.", err.text);
	}
	return restated;
}

static struct restated pro_restate(const struct facts *facts, const struct job *job,
				   const struct job_origin *origin, char *const *environment,
				   struct arena *arena)
{
	(void)facts, (void)environment;
	return restate(DIALECT_PRO, job, origin, arena);
}

static struct restated torque_restate(const struct facts *facts, const struct job *job,
				      const struct job_origin *origin, char *const *environment,
				      struct arena *arena)
{
	(void)facts, (void)environment;
	return restate(DIALECT_TORQUE, job, origin, arena);
}

#define COMMON_MEMBERS .explain = explain, .needs = needs, .can_change = pbs_can_change

const struct job_ops pbs_job_ops[DIALECT_COUNT] = {
	[DIALECT_PRO] = {COMMON_MEMBERS, .restate = pro_restate},
	[DIALECT_TORQUE] = {COMMON_MEMBERS, .restate = torque_restate},
};
