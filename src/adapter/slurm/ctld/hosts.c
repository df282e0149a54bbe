/* --nodelist and --exclude. */
#include "adapter/slurm/ctld/job.h"
#include "adapter/slurm/ctld/releases.h"
#include "base/hostlist.h"

#include <string.h>

static int64_t count_named(const struct inventory *inventory, const char *list, const char *also)
{
	int64_t count = 0;

	for (size_t i = 0; i < inventory->node_count; i++) {
		count += node_is_among(list, inventory->nodes[i]) &&
			 (!also || node_is_among(also, inventory->nodes[i]));
	}
	return count;
}

/* The first piece of LIST that names a node which is not there; a node may be named twice. */
static const char *unknown_hosts(const struct sbatch_job *job, const char *list)
{
	while (*list) {
		size_t length = 0;

		for (bool inside = false; list[length] && (inside || list[length] != ',');
		     length++) {
			inside = list[length] == '[' || (inside && list[length] != ']');
		}
		const char *piece = arena_strndup(job->arena, list, length);

		if (count_named(job->facts->inventory, piece, NULL) < hostlist_count(piece)) {
			return piece;
		}
		list += length + (list[length] == ',');
	}
	return NULL;
}

static void refuse_hosts(struct sbatch_job *job, enum option_id id, const char *message)
{
	script_propose(job->script, slurm_rule_out(job, RULE_BAD_NODE_LIST, id, message),
		       job->part->given[id], NULL);
}

static bool names_every_node(const struct facts *facts)
{
	const struct inventory *inventory = facts->inventory;
	bool all = inventory && inventory->kind_count &&
		   !(facts->settings->has_other_queues && facts->queues && facts->queues->count);

	for (size_t i = 0; all && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		all = kind->node_count > 0;
		for (size_t n = 0; all && n < kind->node_count; n++) {
			all = kind->nodes[n]->name != NULL;
		}
	}
	return all;
}

/* The list of the option ID, if it can be used; *COUNT is how many nodes it names. */
static const char *read_hosts(struct sbatch_job *job, enum option_id id, int64_t *count)
{
	const char *list = part_text(job->part, id), *unknown;

	*count = 0;
	if (list && strchr(list, '/')) {
		report_unreadable(job->script->report,
				  arena_printf(job->arena, "the nodes in %s", list));
		job->script->report->price_unknown |= id == OPT_NODELIST;
		return NULL;
	}
	if (list && facts_published(job->facts) && !names_every_node(job->facts)) {
		if (id == OPT_NODELIST) {
			report_unpublished(job->script->report, FIELD_NONE,
					   "the names of all its nodes");
		}
		return NULL;
	}
	if (!list || !job->facts->inventory) {
		return NULL;
	}
	list = words_join(job->arena, words_split(job->arena, list, " \t"), ",");
	*count = count_named(job->facts->inventory, list, NULL);
	if (*count < hostlist_count(list) && (unknown = unknown_hosts(job, list))) {
		refuse_hosts(job, id,
			     arena_printf(job->arena,
					  "'%s' names a node that this cluster does not have.",
					  unknown));
		*count = 0;
		return NULL;
	}
	return list;
}

void slurm_check_hosts(struct sbatch_job *job)
{
	struct job_resources *resources = &job->resources;
	int64_t required, excluded;

	job->req_nodes = read_hosts(job, OPT_NODELIST, &required);
	job->exc_nodes = read_hosts(job, OPT_EXCLUDE, &excluded);

	int64_t nodes = resources->min_nodes ? resources->min_nodes : required;

	/* sbatch lowers the least count of nodes to that of the tasks. */
	if (required > (resources->tasks ? min64(nodes, resources->tasks) : nodes) &&
	    slurm_does(job->facts, NODELIST_IS_A_CHOICE)) {
		job->eligible_nodes = job->req_nodes;
		job->req_nodes = NULL;
		resources->min_nodes = nodes;
		return;
	}
	if (required && excluded &&
	    count_named(job->facts->inventory, job->req_nodes, job->exc_nodes)) {
		refuse_hosts(job, OPT_EXCLUDE, "A node is both in --nodelist and in --exclude.");
		job->exc_nodes = NULL;
	}
	if (resources->max_nodes && required > resources->max_nodes) {
		refuse_hosts(job, OPT_NODELIST, "--nodelist names more nodes than --nodes allows.");
		job->req_nodes = NULL;
	} else {
		resources->min_nodes = max64(resources->min_nodes, required);
	}
}
