/* Which QOS a filter gives a job: by the user's earlier jobs, and else by names and limits. */
#include "adapter/slurm/filter/filtering.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* A site gives such a QOS to be swapped by its filter: no job can run under it. */
static bool is_placeholder(const struct qos *qos)
{
	for (size_t i = 0; i < qos->limits.count; i++) {
		const struct tres_limit *tres = &qos->limits.items[i];

		if (!tres->value && tres->scope != SCOPE_JOB_MIN && tres->scope <= SCOPE_GROUP &&
		    (text_equal(tres->resource, RESOURCE_CPU) ||
		     text_equal(tres->resource, RESOURCE_NODE) ||
		     text_equal(tres->resource, RESOURCE_RUNNING) ||
		     text_equal(tres->resource, RESOURCE_QUEUED))) {
			return true;
		}
	}
	return false;
}

/* Whether a working filter could give the job ASSOC's QOS. */
static bool is_sensible(const struct job_assoc *assoc, int64_t wall_s)
{
	const struct qos *qos = assoc->qos;

	return qos && !is_placeholder(qos) && (!assoc->queue || slurm_admits_qos(assoc)) &&
	       !slurm_qos_has(qos, "RequiresReservation") &&
	       !limit_exceeded(qos_max_wall_s(qos), wall_s);
}

/* As "regular-long" is to "regular" or "regular-short". */
static bool is_sibling(const char *name, const char *own)
{
	size_t stem = strcspn(name, "-_.");

	return own && strcspn(own, "-_.") == stem && strncasecmp(own, name, stem) == 0;
}

/* The earlier jobs that are nearest in time limit, on either side. */
struct neighbours {
	const struct job *shorter, *longer;
};

static bool is_like(const struct job *earlier, const struct job_assoc *assoc, bool has_gpus)
{
	return earlier->qos && earlier->wall_s.kind == LIMIT_SET && assoc->queue &&
	       text_equal(earlier->queue, assoc->queue->name) &&
	       text_equal_nocase(earlier->account, assoc->account) &&
	       (earlier->gpus > 0) == has_gpus;
}

static bool is_nearer(const struct job *one, const struct job *other, int64_t wall_s)
{
	if (!other || one->wall_s.value == other->wall_s.value) {
		return !other || one->submit_s > other->submit_s;
	}
	return llabs(one->wall_s.value - wall_s) < llabs(other->wall_s.value - wall_s);
}

/* Only jobs that got a QOS of AMONG count: the rest asked for theirs. */
static struct neighbours find_neighbours(const struct filtering *job, int64_t wall_s,
					 struct words among)
{
	const struct job_list *lists[] = {job->facts->my_jobs, job->facts->recent_jobs};
	struct job_assoc assoc = filtered_assoc(job, job->parts);
	struct neighbours found = {0};

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		for (size_t k = 0; lists[i] && k < lists[i]->count; k++) {
			const struct job *earlier = lists[i]->items[k];

			if (!is_like(earlier, &assoc, job->parts->request.gpus.count > 0) ||
			    !words_contain_nocase(among, earlier->qos)) {
				continue;
			}
			if (earlier->wall_s.value <= wall_s &&
			    is_nearer(earlier, found.shorter, wall_s)) {
				found.shorter = earlier;
			}
			if (earlier->wall_s.value >= wall_s &&
			    is_nearer(earlier, found.longer, wall_s)) {
				found.longer = earlier;
			}
		}
	}
	return found;
}

bool filter_has_let_pass(const struct filtering *job, int64_t wall_s)
{
	struct job_assoc assoc = filtered_assoc(job, job->parts);
	struct words own = words_split(job->arena, assoc.qos ? assoc.qos->name : NULL, ",");

	return find_neighbours(job, amount_add(wall_s, 1), own).longer != NULL;
}

/* Whether EARLIER may have given no time, and so got that of a limit after the filter saw it. */
static bool may_have_had_no_time(const struct filtering *job, const struct job *earlier,
				 struct effective_limits limits)
{
	const struct queue *queue = queue_find(job->facts->queues, earlier->queue);
	const struct qos *queue_qos = queue ? policy_qos(job->facts->policy, queue->qos) : NULL;
	int64_t wall_s = earlier->wall_s.value;

	if (queue_qos && qos_max_wall_s(queue_qos).value == wall_s) {
		return true;
	}
	for (size_t i = 0; i < limits.count; i++) {
		const struct tres_limit *tres = &limits.items[i].limit;

		if (text_equal(tres->resource, RESOURCE_WALL) && tres->value == wall_s) {
			return true;
		}
	}
	/* The backfill scheduler gives a year to a job that has no limit. */
	return earlier->wall_s.kind != LIMIT_SET || wall_s >= 365 * DAY_S ||
	       (queue && queue->max_wall_s.kind == LIMIT_SET && queue->max_wall_s.value == wall_s);
}

/* The earlier jobs that got one QOS, among those with this job's account and use of GPUs. */
struct kept_qos {
	size_t count, as_long, as_short; /* in all, and by their time limits beside this job's */
	const struct job *in_partition;	 /* one that is as long, in the same partition */
};

static struct kept_qos find_kept(const struct filtering *job, const struct job_assoc *assoc,
				 struct effective_limits limits, const char *qos, int64_t wall_s)
{
	const struct job_list *lists[] = {job->facts->my_jobs, job->facts->recent_jobs};
	bool has_gpus = job->parts->request.gpus.count > 0;
	struct kept_qos kept = {0};
	const char *array = NULL;

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		for (size_t k = 0; lists[i] && k < lists[i]->count; k++) {
			const struct job *earlier = lists[i]->items[k];

			if (!text_equal_nocase(earlier->qos, qos) ||
			    (earlier->gpus > 0) != has_gpus ||
			    !text_equal_nocase(earlier->account, assoc->account) ||
			    (array && text_equal(earlier->group, array))) {
				continue;
			}
			array = earlier->group; /* whose tasks passed the filter as one job */
			kept.count++;
			kept.as_short += earlier->wall_s.value <= wall_s;
			if (earlier->wall_s.value >= wall_s &&
			    (!wall_s || !may_have_had_no_time(job, earlier, limits))) {
				kept.as_long++;
				if (!kept.in_partition && is_like(earlier, assoc, has_gpus)) {
					kept.in_partition = earlier;
				}
			}
		}
	}
	return kept;
}

/* Fewer may all have kept their QOS for another cause, as by naming it. */
enum { ENOUGH_JOBS = 5 };

/* Filters give a QOS with such a name by the job's time limit. */
static bool is_named_for_time(const char *qos)
{
	return text_contains_nocase(qos, "long") || text_contains_nocase(qos, "short") ||
	       text_contains_nocase(qos, "medium");
}

/*
 * Rules out other QOS, as far as earlier jobs were left with OWN. Those may have named it, so a QOS
 * that as many jobs got may still be the filter's, and one that a third as many got is priced.
 * One of UNSUITED, which no working filter would give this job, counts only if most jobs got it.
 */
static void learn_from_own(struct qos_candidates *all, const struct filtering *job, const char *own,
			   struct words unsuited, int64_t wall_s)
{
	struct job_assoc assoc = filtered_assoc(job, job->parts);
	struct effective_limits limits = slurm_effective_limits(&assoc, job->arena);
	struct kept_qos kept = find_kept(job, &assoc, limits, own, wall_s);
	struct words possible = {0}, priced = {0};

	for (size_t i = 0; i < all->possible.count; i++) {
		const char *name = all->possible.items[i];
		struct kept_qos other = find_kept(job, &assoc, limits, name, wall_s);
		bool by_time = is_named_for_time(name) || !is_sensible(&assoc, wall_s);

		if (words_contain(unsuited, name) && other.count <= 2 * kept.count) {
			continue;
		}
		if (other.count >= kept.count ||
		    (by_time &&
		     (!kept.as_long || (other.as_short && other.as_long + 1 >= kept.as_long)))) {
			words_add(&possible, job->arena, name);
		}
		if (words_contain(all->priced, name) &&
		    (!kept.in_partition || kept.count < ENOUGH_JOBS + 3 * other.count ||
		     (by_time && (other.as_short || kept.as_long < ENOUGH_JOBS)))) {
			words_add(&priced, job->arena, name);
		}
	}
	all->possible = possible;
	all->priced = priced;
	all->previous_run = kept.in_partition;
}

/*
 * The accounting does not say what a job asked for, so an earlier job may have named its QOS.
 * It can rule others out, but never OWN, which is NULL if the job cannot keep its own.
 */
static void learn_from_neighbours(struct qos_candidates *all, const struct filtering *job,
				  const char *own, int64_t wall_s)
{
	struct neighbours near = find_neighbours(job, wall_s, all->likely);

	if (!near.shorter || !near.longer) {
		return;
	}
	all->likely = (struct words){0};
	words_add(&all->likely, job->arena, text_or(own, near.longer->qos));
	words_add_unique(&all->likely, job->arena, near.longer->qos);
	words_add_unique(&all->likely, job->arena, near.shorter->qos);
	all->previous_run = near.longer;
	if (!own) {
		all->possible = (struct words){0};
	}
}

/* Whether the job names a QOS other than its default, and its partition admits that. */
static bool has_chosen_qos(const struct job_assoc *asked)
{
	const struct qos *usual =
		slurm_job_assoc(asked->facts, asked->queue, asked->account, NULL).qos;

	return asked->asked_qos && asked->qos != usual &&
	       (!asked->queue || !asked->qos || slurm_admits_qos(asked));
}

/* No site moves a job to such a QOS unasked. */
static bool is_of_spare_cycles(const struct job_assoc *other, const struct job_assoc *asked)
{
	const char *name = other->qos->name;

	return slurm_preemption(other) != slurm_preemption(asked) ||
	       text_contains_nocase(name, "scav") || text_contains_nocase(name, "standby") ||
	       text_contains_nocase(name, "preempt");
}

static int64_t max_wall_s(const struct filtering *job, const char *name)
{
	return limit_or(qos_max_wall_s(policy_qos(job->facts->policy, name)), INT64_MAX);
}

/* Of QOS that differ in their time limits, a filter gives the first that is long enough. */
static void put_tightest_first(const struct filtering *job, struct words names)
{
	for (size_t i = 1; i < names.count; i++) {
		if (max_wall_s(job, names.items[i]) < max_wall_s(job, names.items[0])) {
			const char *first = names.items[0];

			names.items[0] = names.items[i];
			names.items[i] = first;
		}
	}
}

struct qos_candidates filter_qos_candidates(const struct filtering *job, bool own_is_refused)
{
	const struct job_assoc asked = filtered_assoc(job, job->parts);
	struct request request = filtered_request(job, job->parts);
	struct qos_candidates all = {0};
	struct words unsuited = {0};
	const char *own =
		asked.qos && !own_is_refused && !is_placeholder(asked.qos) ? asked.qos->name : NULL;

	/* A list, or a name that does not exist where QOS are not enforced. */
	if (request.qos && !asked.qos) {
		own = own_is_refused ? NULL : request.qos;
	}
	for (size_t i = 1; i < job->script.part_count; i++) {
		if (!text_equal(job->parts[i].request.qos, request.qos)) {
			return all; /* what is imposed holds for every part */
		}
	}
	words_add_if_set(&all.likely, job->arena, own);
	if (!request.wall_s && asked.queue && asked.queue->default_wall_s.kind == LIMIT_SET) {
		request.wall_s = asked.queue->default_wall_s.value;
	}
	for (size_t i = 0; asked.assoc && i < asked.assoc->qos_names.count; i++) {
		struct job_assoc other = asked;

		other.qos = policy_qos(job->facts->policy, asked.assoc->qos_names.items[i]);
		if (!other.qos || other.qos == asked.qos) {
			continue;
		}
		bool is_related =
			is_sibling(other.qos->name, asked.qos ? asked.qos->name : request.qos);
		bool is_likely =
			is_related ||
			(asked.queue && text_equal_nocase(other.qos->name, asked.queue->name));
		/* A filter may give it to every job past some length, even one that it cannot run.
		 */
		bool is_last_tier = !is_related && text_contains_nocase(other.qos->name, "long");
		bool is_suited = is_last_tier || is_sensible(&other, request.wall_s);

		if (is_placeholder(other.qos) || (!is_suited && !own) ||
		    (is_last_tier && !is_likely && request.wall_s && request.wall_s <= HOUR_S)) {
			continue;
		}
		if (is_likely && is_suited) {
			words_add(&all.likely, job->arena, other.qos->name);
			continue;
		}
		if (is_likely || (own && has_chosen_qos(&asked))) {
			continue;
		}
		words_add(&all.possible, job->arena, other.qos->name);
		if (!is_suited) {
			words_add(&unsuited, job->arena, other.qos->name);
		}
		if (!is_of_spare_cycles(&other, &asked)) {
			words_add(&all.priced, job->arena, other.qos->name);
		}
	}
	/* Where the default can run jobs, those with another QOS may well have named it. */
	bool trusts_neighbours = all.likely.count || !asked.qos || is_placeholder(asked.qos);

	if (!all.likely.count) {
		all = (struct qos_candidates){.likely = all.possible};
	}
	if (!own) { /* it is swapped, and its name or the partition's shows for what */
		all.priced = (struct words){0};
		put_tightest_first(job, all.likely);
	} else {
		learn_from_own(&all, job, own, unsuited, request.wall_s);
	}
	if (trusts_neighbours) {
		learn_from_neighbours(&all, job, own, request.wall_s);
	}
	all.own = asked.qos && !is_placeholder(asked.qos) ? asked.qos->name : NULL;
	all.is_swapped = !own && all.likely.count;
	return all;
}

const char *filter_likeliest_qos(const struct filtering *job)
{
	const struct qos *asked = filtered_assoc(job, job->parts).qos;
	struct words likely = asked && is_placeholder(asked)
				      ? filter_qos_candidates(job, false).likely
				      : (struct words){0};

	return likely.count ? likely.items[0] : NULL;
}
