#include "jobs/siblings.h"

#include "base/text.h"
#include "jobs/stuck.h"
#include "session/job_ops.h"

static enum reach reach_of(const struct cluster *cluster, const struct job *job)
{
	const struct job_ops *ops = cluster_job_ops(cluster);

	return ops->reach && job->group ? ops->reach(&(struct action){.kind = ACTION_CANCEL}, job)
					: REACH_OWN;
}

bool siblings_are_led_by(const struct cluster *cluster, const struct job *job)
{
	return reach_of(cluster, job) == REACH_WHOLE_GROUP;
}

bool siblings_are_unmade(const struct cluster *cluster, const struct job *job)
{
	const struct job_list *mine = cluster_facts(cluster).my_jobs;

	for (size_t i = 0; mine && job->group && cluster_job_ops(cluster)->reach && i < mine->count;
	     i++) {
		if (text_equal(mine->items[i]->group, job->group) &&
		    reach_of(cluster, mine->items[i]) == REACH_ONLY_WITH_GROUP) {
			return true;
		}
	}
	return false;
}

struct job_set siblings_alike(const struct cluster *cluster, const struct job *job, const char *id,
			      struct arena *arena)
{
	const struct request *request = job_detail_of(job)->request;
	struct job_set named = {0}, alike = {0};

	if (request && cluster_job_ops(cluster)->keep_tasks) {
		named = lookup_in(stuck_mark(cluster, arena), id, arena);
	}
	job_set_add(&alike, arena, job);
	for (size_t i = 0; i < named.count; i++) { /* as it is marked stuck, like the others */
		if (text_equal(named.items[i]->id, job->id)) {
			job = named.items[i];
		}
	}
	for (size_t i = 0; i < named.count; i++) {
		const struct job *other = named.items[i];
		bool is_same = job_detail_of(other)->request == request &&
			       text_equal(other->reason_words, job->reason_words);

		/* Those that are not yet made will be made from the same file. */
		if (job_is_waiting(other) && !text_equal(other->id, job->id) &&
		    (is_same ||
		     (job->stuck && reach_of(cluster, other) == REACH_ONLY_WITH_GROUP))) {
			job_set_add(&alike, arena, other);
		}
	}
	return alike;
}
