/* What a job in the queue asked for, and what it waits for. */
#include "adapter/pbs/pbs.h"
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"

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
	const char *project = native_get(attributes, "project");
	struct buf text = {0};

	add_directive(&text, 'q', NULL, queue, arena);
	add_directive(&text, 'A', NULL, native_get(attributes, "Account_Name"), arena);
	for (size_t i = 0; i < names.count; i++) {
		add_directive(&text, 'l', names.items[i],
			      pbs_attribute(attributes, "Resource_List", names.items[i]), arena);
	}
	add_directive(&text, 'P', NULL, text_equal(project, DEFAULT_PROJECT) ? NULL : project,
		      arena);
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
	if (text_equal(job->reason_words, OWNERS_HOLD)) {
		return (struct explanation){"Its owner has put it on hold.", "Release it."};
	}
	if (job->hold_lifts) {
		return (struct explanation){
			job->dependency ? "The server holds it until its dependencies are met."
					: "The server holds it until other tasks of the array end.",
			NULL};
	}
	if (job->state == JOB_HELD) {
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
				.job = arena_strcut(arena, words.items[k], "@"),
				.until = until_words(kind),
				.of_success = text_after(kind, "ok") != NULL,
			};
		}
	}
	return all;
}

static struct restated pro_restate(const struct facts *facts, const struct job *job,
				   const struct job_origin *origin, char *const *environment,
				   struct arena *arena)
{
	(void)facts, (void)environment;
	return pbs_restate(DIALECT_PRO, job, origin, arena);
}

static struct restated torque_restate(const struct facts *facts, const struct job *job,
				      const struct job_origin *origin, char *const *environment,
				      struct arena *arena)
{
	(void)facts, (void)environment;
	return pbs_restate(DIALECT_TORQUE, job, origin, arena);
}

#define COMMON_MEMBERS .explain = explain, .needs = needs, .can_change = pbs_can_change

const struct job_ops pbs_job_ops[DIALECT_COUNT] = {
	/* OpenPBS (cd7ab5e) crashes on a qdel of a queued job together with an unknown one. */
	[DIALECT_PRO] = {COMMON_MEMBERS, .restate = pro_restate, .keep_tasks = pbs_keep_tasks,
			 .obstacle = pbs_pro_obstacle, .reach = pbs_reach, .needs_queued_ids = true,
			 .forgets_ended_jobs = true},
	[DIALECT_TORQUE] = {COMMON_MEMBERS, .restate = torque_restate, .obstacle = pbs_obstacle},
};
