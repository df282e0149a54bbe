#include "compose/body.h"

#include "advice/pick.h"
#include "base/text.h"
#include "check/published.h"

#include <inttypes.h>
#include <string.h>

/* Each trial of a count of nodes ranks every queue, on each key of the composer. */
enum { MAX_TRIALS = 4 };

int64_t request_fixed_nodes(const struct request *request)
{
	if (request->nodes) {
		return request->max_nodes > request->nodes ? 0 : request->nodes;
	}
	if (request->tasks <= 1) {
		return 1;
	}
	return request->tasks_per_node ? divide_up(request->tasks, request->tasks_per_node) : 0;
}

/* The fewest and the most GPUs on a node that could serve a request; both 0 if none is known. */
struct gpus_on_node {
	int64_t min, max;
};

static struct gpus_on_node gpus_on_node(const struct checker *checker,
					const struct request *request)
{
	const struct inventory *inventory = checker->facts.inventory;
	bool in_one_queue = request->queue && !strchr(request->queue, ',');
	struct gpus_on_node range = {0};

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		for (size_t k = 0; k < kind->gpu_count; k++) {
			const char *type = kind->gpus[k].type;
			int64_t count = kind_gpus(kind, type);
			bool serves = request->gpus.type
					      ? text_equal_nocase(type, request->gpus.type)
					      : !gpu_is_slice(type);

			if (serves && count > 0 &&
			    (!in_one_queue || kind_in_queue(kind, request->queue))) {
				if (!range.min || count < range.min) {
					range.min = count;
				}
				range.max = max64(range.max, count);
			}
		}
	}
	return range;
}

/* An uneven total stays a total. */
static struct request on_nodes(struct request request, int64_t nodes)
{
	if (request_fixed_nodes(&request) != nodes) {
		request.nodes = nodes;
	}
	if (request.gpus.count % nodes == 0) {
		request.gpus.count /= nodes;
		request.gpus.per = GPUS_PER_NODE;
	}
	return request;
}

static bool fits_some_nodes(const struct checker *checker, const struct request *request)
{
	struct run_option_list options = advice_rank_briefly(checker, request, true);

	return !options.count ||
	       (!check_result_find(&options.items->result, RULE_NO_SUCH_NODE) &&
		(request->gpus.type || !gpu_is_slice(options.items->request.gpus.type)));
}

/* The fewest nodes that hold the GPUs and the tasks; 0 if no count shares them out. */
static int64_t choose_nodes(const struct checker *checker, const struct request *request,
			    bool takes_total)
{
	struct gpus_on_node range = gpus_on_node(checker, request);
	int64_t total = request->gpus.count, tasks = request->tasks, first = 0;

	if (!range.max || (tasks <= 1 && total <= range.min)) {
		return 1;
	}
	int64_t min = divide_up(total, range.max);
	int64_t max = tasks > 1 ? total : max64(2 * min, divide_up(total, range.min));

	for (int64_t nodes = min, trials = 0; nodes <= max && trials < MAX_TRIALS; nodes++) {
		bool is_even = total % nodes == 0 && (tasks <= 1 || tasks % nodes == 0);

		if ((!is_even && !(takes_total && nodes == min)) || (tasks == 1 && nodes > 1)) {
			continue;
		}
		struct request trial = on_nodes(*request, nodes);

		if (fits_some_nodes(checker, &trial)) {
			return nodes;
		}
		if (!first) {
			first = nodes;
		}
		trials++;
	}
	/* The checker tells best why a single task has no node. */
	return tasks == 1 ? 1 : first;
}

static bool refuse_uneven(const struct request *request, const char *over, struct error *err)
{
	return error_set(err,
			 "this cluster gives each node of a job the same number of GPUs, and %s "
			 "cannot be divided evenly over %s",
			 format_counted(request->gpus.count, "GPU").text, over);
}

bool gpu_total_spread(const struct checker *checker, struct request *request, struct error *err)
{
	const struct rules *rules = checker->adapter->rules;
	bool takes_total = rules->takes_gpu_total && rules->takes_gpu_total(&checker->facts);
	int64_t total = request->gpus.count, nodes = request_fixed_nodes(request);

	if (!total || request->gpus.per != GPUS_PER_JOB) {
		return true;
	}
	if (total < max64(nodes, request->nodes)) {
		return error_set(err,
				 "this is the total, and %s cannot be shared among %s; for that "
				 "many per node, write %" PRId64 "/node",
				 format_counted(total, "GPU").text,
				 format_counted(max64(nodes, request->nodes), "node").text, total);
	}
	if (request->tasks && request->tasks < request->nodes) {
		return error_set(err,
				 "a total cannot be spread over more nodes than there are tasks");
	}
	if (!nodes && takes_total) {
		return true;
	}
	if (!nodes && request->nodes) {
		return refuse_uneven(request, "a range of nodes; give one number of nodes", err);
	}
	if (!rules->launch) { /* a job has one machine */
		nodes = 1;
	} else if (!nodes || (!request->nodes && request->tasks <= 1)) {
		nodes = choose_nodes(checker, request, takes_total);
	}
	if (!nodes) {
		return refuse_uneven(request, "the nodes that the job needs", err);
	}
	if (total % nodes && !takes_total) {
		return refuse_uneven(request, format_counted(nodes, "node").text, err);
	}
	*request = on_nodes(*request, nodes);
	return true;
}
