/* The shared limits that leave no room for a waiting job, and the jobs that fill them. */
#include "base/text.h"
#include "check/allocation.h"
#include "jobs/why.h"
#include "model/job_lookup.h"

enum { MAX_NAMED = 4 };

static int64_t amount_of(const struct job *job, const char *resource)
{
	const char *type = text_after(resource, RESOURCE_GPU ":");
	const struct {
		const char *resource;
		int64_t amount;
	} amounts[] = {{RESOURCE_CPU, job->cpus},	 {RESOURCE_MEMORY, job->mem_bytes},
		       {RESOURCE_NODE, job->node_count}, {RESOURCE_RUNNING, 1},
		       {RESOURCE_BILLING, job->billing}, {RESOURCE_GPU, job->gpus}};

	for (size_t i = 0; i < COUNT_OF(amounts); i++) {
		if (text_equal(resource, amounts[i].resource)) {
			return amounts[i].amount;
		}
	}
	return type && text_equal(type, job->gpu_type) ? job->gpus : 0;
}

/* The first of its queues, or NULL. */
static const struct queue *queue_of(const struct checker *checker, const struct job *job)
{
	const struct queue_list *queues = checker->facts.queues;
	struct words names = words_split(checker->arena, job->queue, ",");

	return queues && names.count ? queue_find(queues, names.items[0]) : NULL;
}

static struct tres_limits limits_of(const struct checker *checker, const struct job *job)
{
	const struct rules *rules = checker->adapter->rules;
	const struct queue *queue = queue_of(checker, job);
	struct account_qos assoc = {.account = job->account, .qos = job->qos};

	return queue && rules->limits && rules->in_use
		       ? rules->limits(&checker->facts, queue, &assoc, checker->arena)
		       : (struct tres_limits){0};
}

/* Whether running jobs leave no room for JOB under LIMIT. */
static bool is_full(const struct checker *checker, const struct job *job,
		    const struct tres_limit *limit)
{
	struct account_qos assoc = {.account = job->account, .qos = job->qos};
	int64_t asked = amount_of(job, limit->resource);

	if (limit->scope < SCOPE_USER || limit->scope > SCOPE_GROUP || asked <= 0) {
		return false;
	}
	int64_t used = checker->adapter->rules->in_use(&checker->facts, queue_of(checker, job),
						       &assoc, limit);

	return amount_add(used, asked) > limit->value;
}

static struct job_set jobs_under_limit(const struct checker *checker,
				       const struct tres_limit *limit)
{
	const struct job_list *mine = checker->facts.my_jobs;
	const struct job *checked = NULL;
	struct job_set running = {0};
	bool counts = false;

	for (size_t i = 0; i < mine->count; i++) {
		const struct job *job = mine->items[i];

		if (!job_is_active(job) || amount_of(job, limit->resource) <= 0) {
			continue;
		}
		if (!checked || !text_equal(job->queue, checked->queue) ||
		    !text_equal(job->qos, checked->qos) ||
		    !text_equal(job->account, checked->account)) {
			const struct tres_limit *own = tres_limits_find(
				limits_of(checker, job), limit->scope, limit->resource);

			checked = job;
			counts = own && text_equal(own->source, limit->source);
		}
		if (counts) {
			job_set_add(&running, checker->arena, job);
		}
	}
	return running;
}

static struct label amount_words(const struct job *job, const char *resource)
{
	return text_equal(resource, RESOURCE_RUNNING)
		       ? label_printf("one job slot")
		       : resource_phrase(resource, amount_of(job, resource));
}

static const char *describe_full_limit(const struct checker *checker, const struct job *waiting,
				       const struct tres_limit *limit)
{
	struct arena *arena = checker->arena;
	struct job_set running = jobs_under_limit(checker, limit);
	struct words named = {0};
	int64_t first_end_s = INT64_MAX;

	for (size_t i = 0; i < running.count; i++) {
		const struct job *job = running.items[i];

		if (i < MAX_NAMED) {
			words_printf(&named, arena, "%s (%s, %s)", job->id, text_or(job->name, "?"),
				     amount_words(job, limit->resource).text);
		}
		if (job->wall_s.kind == LIMIT_SET && known(job->start_s)) {
			first_end_s =
				min64(first_end_s, amount_add(job->start_s, job->wall_s.value));
		}
	}
	if (running.count > MAX_NAMED) {
		words_printf(&named, arena, "%zu more", running.count - MAX_NAMED);
	}
	return arena_printf(
		arena, "It needs %s. %s%s.%s", amount_words(waiting, limit->resource).text,
		running.count ? "Your jobs that count against that limit are "
			      : "None of your jobs counts against that limit; other users' jobs do",
		words_phrase(arena, named, "and"),
		first_end_s == INT64_MAX
			? ""
			: arena_printf(arena, " The first ends by %s.",
				       format_time(first_end_s, checker->facts.now_s).text));
}

struct words why_full_limits(const struct checker *checker, const struct job *job)
{
	struct tres_limits limits = limits_of(checker, job);
	struct words sentences = {0};

	for (size_t i = 0; i < limits.count; i++) {
		if (is_full(checker, job, &limits.items[i])) {
			words_add(&sentences, checker->arena,
				  describe_full_limit(checker, job, &limits.items[i]));
		}
	}
	return sentences;
}
