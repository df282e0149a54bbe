#include "cluster/job/script.h"

#include "base/embedded.h"
#include "base/text.h"
#include "cluster/job/lookup.h"
#include "cluster/job/ops.h"

static void plan_steps(struct script_search *search, const struct job_ops *ops,
		       const struct job *job)
{
	struct arena *arena = &search->arena;
	struct step step = {0};

	for (int attempt = 0; ops->plan_script && ops->plan_script(job, attempt, arena, &step);
	     attempt++) {
		*ARENA_PUSH(arena, search->steps, search->count) = step;
		step = (struct step){0};
	}
	search->path = job_path(job, job_detail_of(job)->script, arena);
	if (search->path) {
		errand_plan_shell(&step, arena, "test -f \"$1\" && exec cat -- \"$1\"");
		words_add(&step.argv, arena, search->path);
		*ARENA_PUSH(arena, search->steps, search->count) = step;
	}
}

void script_search_start(struct script_search *search, const struct cluster *cluster,
			 const struct job *job)
{
	const struct embedded_file *sample = embedded_find("data/demo/script.txt");

	script_search_fini(search);
	if (job_detail_of(job)->interactive) {
		search->trouble = "it is an interactive job, which has none";
	} else if (cluster_mode(cluster) == CLUSTER_LIVE) {
		plan_steps(search, cluster_job_ops(cluster), job);
		search->trouble =
			search->path
				? arena_printf(&search->arena,
					       "the scheduler gave none, and %s cannot be read",
					       search->path)
				: "the scheduler gave none, and does not say which file it was";
	} else if (cluster_mode(cluster) == CLUSTER_DEMO && sample) {
		search->text = sample->text;
	} else {
		search->trouble = "a recording holds no scripts";
	}
}

static void collect(struct script_search *search, const struct job_ops *ops)
{
	const char *output = buf_text(&search->errand.output);
	bool from_file = search->path && search->next == search->count;
	struct error err;

	if (errand_succeeded(&search->errand, &err)) {
		output = from_file || !ops->read_script ? output : ops->read_script(output);
		search->text = arena_strdup(&search->arena, text_or(output, NULL));
		search->from_file = from_file && search->text;
	}
	errand_fini(&search->errand);
}

bool script_search_advance(struct script_search *search, struct cluster *cluster)
{
	while (!search->errand.child || errand_has_ended(&search->errand)) {
		if (search->errand.child) {
			collect(search, cluster_job_ops(cluster));
		}
		if (search->text || search->next == search->count) {
			return true;
		}
		errand_start(&search->errand, cluster, &search->steps[search->next++], NULL);
	}
	return false;
}

void script_search_fini(struct script_search *search)
{
	errand_fini(&search->errand);
	arena_fini(&search->arena);
	*search = (struct script_search){0};
}

static struct restated with_origin(struct restated restated, const struct script_search *search,
				   const struct job *job, struct arena *arena)
{
	if (!restated.script) {
		restated.doubt = arena_printf(arena, "The script of job %s is not to be had: %s.",
					      job->id, search->trouble);
	} else if (search->from_file) {
		restated.doubt =
			arena_printf(arena, "The script is %s as it is now.%s%s", search->path,
				     restated.doubt ? " " : "", text_or(restated.doubt, ""));
	}
	return restated;
}

struct restated script_restate(const struct script_search *search, const struct cluster *cluster,
			       const struct job *job, struct arena *arena)
{
	const struct job_ops *ops = cluster_job_ops(cluster);

	return with_origin(ops->restate ? ops->restate(job, search->text, arena)
					: (struct restated){search->text, NULL},
			   search, job, arena);
}

struct restated script_as_found(const struct script_search *search, const struct cluster *cluster,
				const struct job *job, struct arena *arena)
{
	return search->text ? with_origin((struct restated){search->text, NULL}, search, job, arena)
			    : script_restate(search, cluster, job, arena);
}
