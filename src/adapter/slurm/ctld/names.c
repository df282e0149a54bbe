/* The names in a job: does the cluster know them, and may the user use them? */
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/ctld/job.h"
#include "adapter/slurm/ctld/licenses.h"
#include "adapter/slurm/ctld/relative_qos.h"
#include "adapter/slurm/ctld/unmodelled_settings.h"
#include "base/text.h"

#include <string.h>

enum { MAX_LISTED = 12 };

/* An error about the option ID, or about its absence. */
PRINTF_LIKE(4, 5)
static struct finding *refuse(const struct sbatch_job *job, enum rule rule, enum option_id id,
			      const char *format, ...)
{
	const struct directive absent = {.option = OPTION(id)};
	const struct directive *given = job->part->given[id];
	va_list args;

	va_start(args, format);
	struct finding *finding = script_report(job->script, rule, given ? given : &absent, "%s",
						arena_vprintf(job->arena, format, args));
	va_end(args);
	finding->part = job->part->index;
	return finding;
}

static const char *any_node(const struct sbatch_job *job)
{
	return facts_published(job->facts) ? "published node" : "node";
}

struct finding *slurm_rule_out(struct sbatch_job *job, enum rule rule, enum option_id id,
			       const char *message)
{
	struct check_result *result = &job->script->report->result;
	enum verdict before = result->verdict;
	struct finding *finding = refuse(job, rule, id, "%s", message);

	if (facts_published(job->facts)) {
		result->verdict = before;
		job->is_ruled_out = true;
	}
	return finding;
}

/* Offers the one of NAMES nearest to WRONG, which is at OFFSET in the value of the option ID. */
static void suggest(const struct sbatch_job *job, struct finding *finding, enum option_id id,
		    struct words names, const char *wrong, size_t offset)
{
	const char *value = part_text(job->part, id), *nearest = words_nearest(names, wrong);

	if (value && nearest && !text_equal(nearest, wrong) && text_after(value + offset, wrong)) {
		script_propose(job->script, finding, job->part->given[id],
			       arena_printf(job->arena, "%.*s%s%s", (int)offset, value, nearest,
					    value + offset + strlen(wrong)));
	} else if (names.count && names.count <= MAX_LISTED) {
		report_advise(job->script->report, finding, "Use %s.",
			      words_phrase(job->arena, names, "or"));
	} else {
		report_advise(job->script->report, finding, "Name another, or leave --%s out.",
			      OPTION(id)->name);
	}
}

/* Where ITEM stands in LIST, as a whole item. */
static size_t offset_in(const char *list, const char *item)
{
	size_t length = strlen(item);

	for (const char *at = list; (at = strstr(at, item)); at++) {
		if ((at == list || strchr(",:", at[-1])) && strchr(",:", at[length])) {
			return (size_t)(at - list);
		}
	}
	return 0;
}

void slurm_report_unknown_queue(const struct sbatch_job *job, const char *name)
{
	const struct queue_list *queues = job->facts->queues;
	struct words names = {0};

	for (size_t i = 0; i < queues->count; i++) {
		if (!queues->items[i].hidden) {
			words_add(&names, job->arena, queues->items[i].name);
		}
	}
	suggest(job,
		refuse(job, RULE_UNKNOWN_QUEUE, OPT_PARTITION, "%s",
		       name ? arena_printf(job->arena, "There is no partition '%s'.", name)
			    : "The job names no partition, and this cluster has no default one."),
		OPT_PARTITION, names, text_or(name, ""),
		name ? offset_in(job->request->queue, name) : 0);
}

/* A partition that takes no jobs may pass them to another. */
static const struct queue *taking_jobs(const struct queue_list *queues, const struct queue *queue)
{
	for (size_t hops = 0; queue && !queue->accepts_jobs; hops++) {
		const char *other = slurm_text(native_get(queue->native, "Alternate"));

		queue = other && hops < queues->count ? queue_find(queues, other) : NULL;
	}
	return queue;
}

struct words slurm_find_queues(struct sbatch_job *job)
{
	const char *asked = job->request->queue;
	struct words names, found = {0};

	if (!asked && job->reservation) {
		asked = slurm_text(native_get(job->reservation->native, "PartitionName"));
	}
	names = words_split(job->arena, asked, ",");
	for (size_t i = 0; i < names.count || i == 0; i++) {
		const char *name = names.count ? names.items[i] : asked;
		const struct queue *queue = queue_find(job->facts->queues, name);

		if (!queue) {
			slurm_report_unknown_queue(job, job->request->queue ? name : NULL);
			return (struct words){0};
		}
		const struct queue *taker = taking_jobs(job->facts->queues, queue);

		if (taker) {
			int64_t min = max64(limit_or(taker->min_nodes, 1), 1);

			job->partition_min_nodes =
				found.count ? min64(job->partition_min_nodes, min) : min;
			words_add_unique(&found, job->arena, taker->name);
			/* Only Slurm knows by what name this host submits. */
			job->script->report->result.needs_dry_run |=
				slurm_list(job->arena, native_get(taker->native, "AllocNodes"))
					.count > 0;
		} else if (!found.count && i + 1 >= names.count) {
			refuse(job, RULE_QUEUE_ACCESS, OPT_PARTITION,
			       "Partition %s accepts no new jobs: it is %s.", queue->name,
			       queue->native_state)
				->fix = "Use another partition.";
		}
	}
	return found;
}

/* The partitions in which the user may use ACCOUNT, or the accounts open to them in QUEUE. */
static struct words pairings(const struct sbatch_job *job, const char *account, const char *queue)
{
	const struct policy *policy = job->facts->policy;
	struct words names = {0};

	for (size_t i = 0; i < policy->assoc_count; i++) {
		const struct assoc *user_assoc = &policy->assocs[i];

		if (account && user_assoc->queue &&
		    text_equal_nocase(user_assoc->account, account)) {
			words_add_unique(&names, job->arena, user_assoc->queue);
		} else if (queue && policy_assoc(policy, user_assoc->account, queue)) {
			words_add_unique(&names, job->arena, user_assoc->account);
		}
	}
	return names;
}

static const char *name_pairings(const struct sbatch_job *job, const char *account,
				 const char *queue)
{
	struct words queues = pairings(job, account, NULL), accounts = pairings(job, NULL, queue);
	struct buf text = {0};

	if (queues.count) {
		buf_printf(&text, "partition %s with it", words_phrase(job->arena, queues, "or"));
	}
	if (accounts.count) {
		buf_separate(&text, ", or ");
		buf_printf(&text, "account %s here", words_phrase(job->arena, accounts, "or"));
	}
	return arena_printf(job->arena, "Use %s.",
			    text_or(buf_finish(&text, job->arena), "another account or partition"));
}

static void report_account(const struct sbatch_job *job, const struct job_assoc *assoc)
{
	struct words mine = policy_my_accounts(job->facts->policy, job->arena);
	const char *name = text_or(assoc->account, "");

	if (!mine.count) {
		refuse(job, RULE_BAD_ACCOUNT, OPT_ACCOUNT,
		       "You have no account on this cluster, and every job needs one.")
			->fix = "Ask the site to add you to an account.";
	} else if (words_contain_nocase(mine, name)) {
		refuse(job, RULE_BAD_ACCOUNT, OPT_ACCOUNT,
		       "You may not use account %s in partition %s.", name, assoc->queue->name)
			->fix = name_pairings(job, name, assoc->queue->name);
	} else {
		suggest(job,
			refuse(job, RULE_BAD_ACCOUNT, OPT_ACCOUNT,
			       "You do not belong to account '%s'.", name),
			OPT_ACCOUNT, mine, name, 0);
	}
}

bool slurm_check_identity(const struct sbatch_job *job, const struct job_assoc *assoc)
{
	const struct facts *facts = job->facts;
	const char *qos = text_or(assoc->asked_qos, assoc->qos ? assoc->qos->name : "normal");

	if (!facts->policy || !facts->settings || !facts->settings->keeps_accounts) {
		return true;
	}
	if (!assoc->assoc && facts->settings->enforces_accounts) {
		report_account(job, assoc);
		return false;
	}
	if (slurm_qos_has(assoc->qos, "RequiresReservation") &&
	    !part_text(job->part, OPT_RESERVATION)) {
		refuse(job, RULE_BAD_QOS, OPT_QOS, "QOS %s can be used only within a reservation.",
		       qos)
			->fix = "Use another QOS.";
		return false;
	}
	if (slurm_qos_is_for_partition(facts, assoc->qos)) {
		refuse(job, RULE_BAD_QOS, OPT_QOS,
		       "QOS %s is relative to a partition, so no job may ask for it.", qos)
			->fix = "Use another QOS.";
		return false;
	}
	/* Where QOS are not enforced, a job with an unknown one runs with none. */
	bool is_dropped =
		!assoc->qos && !slurm_setting_has(facts, "AccountingStorageEnforce", "qos");

	if ((assoc->qos && slurm_grants_qos(assoc)) || (is_dropped && !job->request->qos)) {
		return true;
	}
	struct finding *finding =
		assoc->qos ? refuse(job, RULE_BAD_QOS, OPT_QOS, "Account %s may not use QOS %s.",
				    assoc->account, qos)
			   : refuse(job, is_dropped ? RULE_MISREAD_DIRECTIVE : RULE_BAD_QOS,
				    OPT_QOS, "There is no QOS '%s'%s.", qos,
				    is_dropped ? ", so the job runs with no QOS" : "");

	suggest(job, finding, OPT_QOS, assoc->assoc ? assoc->assoc->qos_names : (struct words){0},
		qos, job->request->qos ? offset_in(job->request->qos, qos) : 0);
	return is_dropped;
}

struct words slurm_node_names(const struct sbatch_job *job, bool gpu_types)
{
	const struct inventory *inventory = job->facts->inventory;
	struct words names = {0};

	for (size_t i = 0; inventory && i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		for (size_t k = 0; k < (gpu_types ? kind->gpu_count : kind->features.count); k++) {
			const char *name = gpu_types ? kind->gpus[k].type : kind->features.items[k];

			if (name) {
				words_add_unique(&names, job->arena, name);
			}
		}
	}
	return names;
}

static void check_features(struct sbatch_job *job, enum option_id id, struct constraint *constraint)
{
	const char *text = part_text(job->part, id);
	bool sound = constraint_parse(text, constraint, job->arena);
	struct words features = text ? slurm_node_names(job, false) : (struct words){0};

	if (!text || (id == OPT_CONSTRAINT && slurm_report_misplaced_features(job, id))) {
		*constraint = (struct constraint){.alternatives = 1};
		return;
	}

	if (!sound) {
		script_propose(job->script,
			       refuse(job, RULE_BAD_VALUE, id,
				      "'%s' is not a valid expression of features.", text),
			       job->part->given[id], NULL);
	}
	for (size_t i = 0;
	     sound && slurm_lists_all(job, ATTRIBUTE_FEATURES) && i < constraint->count; i++) {
		const struct feature_term *term = &constraint->terms[i];

		sound = words_contain(features, term->name);
		if (!sound) {
			suggest(job,
				slurm_rule_out(job, RULE_UNKNOWN_FEATURE, id,
					       arena_printf(job->arena,
							    "No %s has the feature '%s'.",
							    any_node(job), term->name)),
				id, features, term->name, term->offset);
		}
	}
	if (!sound) {
		*constraint = (struct constraint){.alternatives = 1};
	}
}

static void report_unknown_gres(struct sbatch_job *job, const char *name, struct words names)
{
	const struct directive *given = job->part->given[OPT_GRES],
			       *held = job->part->holds[FIELD_GPUS];
	enum option_id id =
		text_equal(name, RESOURCE_GPU) && held ? OPTION_ID(held->option) : OPT_GRES;

	suggest(job,
		refuse(job, RULE_UNKNOWN_RESOURCE, id, "This cluster has no generic resource '%s'.",
		       name),
		OPT_GRES, names, name, given ? offset_in(given->value, name) : 0);
	job->malformed = true;
}

/* Whether this refuses the job is for the choice of nodes to say. */
static void check_gpu_type(struct sbatch_job *job, const char *type)
{
	const struct directive *held = job->part->holds[FIELD_GPUS];
	struct words types = slurm_node_names(job, true);

	if (held && type && text_equal(type, job->request->gpus.type) &&
	    !words_contain(types, type) && slurm_lists_all(job, ATTRIBUTE_GPU_TYPE)) {
		suggest(job,
			report_add(job->script->report, RULE_UNKNOWN_RESOURCE, FIELD_GPUS,
				   "No %s has a GPU of type '%s'.", any_node(job), type),
			OPTION_ID(held->option), types, type, offset_in(held->value, type));
		job->is_ruled_out = true;
	}
}

static void check_gres(struct sbatch_job *job)
{
	struct job_resources *resources = &job->resources;
	bool published = facts_published(job->facts);
	struct words names = slurm_list(
		job->arena, published ? RESOURCE_GPU : slurm_setting(job->facts, "GresTypes"));
	size_t kept = 0;

	if (!job->facts->settings || slurm_report_misplaced_features(job, OPT_GRES)) {
		return;
	}
	for (size_t i = 0; i < resources->gres_count; i++) {
		struct gres_request gres = resources->gres[i];

		if (words_contain(names, gres.name)) {
			check_gpu_type(job, gres.type);
			resources->gres[kept++] = gres;
		} else if (published && !words_nearest(names, gres.name)) {
			report_unpublished(
				job->script->report, FIELD_NONE,
				arena_printf(job->arena, "a generic resource '%s'", gres.name));
		} else {
			report_unknown_gres(job, gres.name, names);
		}
	}
	resources->gres_count = kept;
}

/* Slurm tries the preferred nodes first, whether or not they meet the constraint. */
static void widen_to_preferred(struct sbatch_job *job)
{
	const struct inventory *inventory = job->facts->inventory;

	for (size_t i = 0; job->preferred.count && inventory && i < inventory->kind_count; i++) {
		if (constraint_may_admit(&job->preferred, inventory->kinds[i]) &&
		    !constraint_may_admit(&job->constraint, inventory->kinds[i])) {
			job->constraint = (struct constraint){.alternatives = 1};
		}
	}
}

void slurm_check_resources(struct sbatch_job *job)
{
	check_features(job, OPT_CONSTRAINT, &job->constraint);
	if (!slurm_setting_has(job->facts, "SchedulerParameters", "ignore_prefer_validation")) {
		check_features(job, OPT_PREFER, &job->preferred);
	} else if (!constraint_parse(part_text(job->part, OPT_PREFER), &job->preferred,
				     job->arena)) {
		job->preferred = (struct constraint){.alternatives = 1};
	}
	widen_to_preferred(job);
	check_gres(job);
	slurm_check_licenses(job);
	slurm_check_unmodelled_settings(job);
}
