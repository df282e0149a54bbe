#include "adapter/slurm/ctld/check.h"

#include "adapter/slurm/ctld/job_allocate.h"
#include "adapter/slurm/ctld/licenses.h"
#include "adapter/slurm/ctld/published.h"
#include "adapter/slurm/ctld/releases.h"
#include "adapter/slurm/ctld/will_run.h"
#include "base/text.h"

static void add_part(const struct script *script, struct check_result part)
{
	struct report *report = script->report;
	bool is_only_part = script->part_count == 1;
	struct check_result *whole = &report->result;

	whole->reason = part.verdict > whole->verdict && is_only_part ? part.reason : NULL;
	report_raise(report, part.verdict);
	whole->hits_known_bug |= part.hits_known_bug;
	whole->preemptible |= part.preemptible;
	whole->needs_dry_run |= part.needs_dry_run;
	whole->beyond_dry_run |= part.beyond_dry_run;
	if (report->part == 0) {
		whole->cost = part.cost;
		whole->queue = part.queue;
		whole->account = part.account;
		whole->qos = part.qos;
		whole->wall_s = part.wall_s;
		whole->start = part.start;
		return;
	}
	cost_add(&whole->cost, part.cost, report->arena);
	if (part.start != START_FITS_NOW) {
		whole->start = part.start;
	}
}

static void impose_name(struct part *part, enum option_id id, const char **name, const char *value)
{
	if (value && !text_equal(*name, value)) {
		*name = value;
		part->given[id] = NULL; /* no edit of it would change anything */
	}
}

/* PART as the controller sees it after the site's submit filter. */
static const struct part *filtered(const struct script *script, const struct part *written)
{
	const struct imposed *imposed = &script->input->imposed;
	struct part *part = arena_copy(script->arena, written, sizeof *written);
	struct request *request = &part->request;

	impose_name(part, OPT_PARTITION, &request->queue, imposed->queue);
	impose_name(part, OPT_ACCOUNT, &request->account, imposed->account);
	impose_name(part, OPT_QOS, &request->qos, imposed->qos);
	if (imposed->wall_s) {
		request->wall_s = imposed->wall_s;
	}
	if (imposed->sharing != SHARING_AS_ASKED) {
		request->whole_nodes = imposed->sharing == SHARING_WHOLE_NODES;
	}
	return part;
}

/* A filter may have sent the job elsewhere, and a dry run tells where. */
static struct words find_queues(struct sbatch_job *job)
{
	const struct dry_run *accepted = job->script->input->imposed.accepted;
	struct check_result before = job->script->report->result;
	struct words queues = slurm_find_queues(job);
	bool withdrawn = slurm_withdraw_refusal(job->script, &before);

	if (accepted && accepted->queue && job->script->part_count == 1 &&
	    !words_contain(queues, accepted->queue)) {
		queues = (struct words){0};
		job->partition_min_nodes = 0;
		withdrawn = !queue_find(job->facts->queues, accepted->queue);
		if (!withdrawn) {
			words_add(&queues, job->arena, accepted->queue);
		}
	}
	if (withdrawn && !queues.count) {
		report_unreadable(job->script->report, "the partition that Slurm gives the job");
	}
	return queues;
}

bool slurm_would_crash(const struct facts *facts, const struct part *part)
{
	const char *nodes = part_text(part, OPT_NODES);

	return nodes && amount_scan(&nodes) == 0 && slurm_has_blocks(facts) &&
	       slurm_does(facts, ZERO_NODES_CRASH_BLOCKS);
}

static void refuse_zero_nodes(const struct script *script, const struct part *part)
{

	script_blame(script, part->given[OPT_NODES],
		     report_add(script->report, RULE_BAD_VALUE, FIELD_NODES,
				"A job needs at least one node. Asking for none can "
				"crash this Slurm's controller."));
	report_raise(script->report, VERDICT_REFUSED);
	script->report->price_unknown = true;
}

static void check_part(const struct script *script, const struct part *part, struct hetjob *hetjob)
{
	struct report *report = script->report;
	struct check_result before = report->result;

	report->request = &part->request;
	report->part = part->index;
	if (slurm_would_crash(script->input->facts, part)) {
		refuse_zero_nodes(script, part);
		return;
	}

	/* The tests of a heterogeneous job's earlier components keep pointers to it. */
	struct sbatch_job *job = arena_alloc(script->arena, sizeof *job);

	*job = slurm_job_of(script, part);
	slurm_check_resources(job);
	slurm_check_reservation(job);
	/* What the model took for a fault may still change what the job is given. */
	report->price_unknown |= slurm_withdraw_refusal(script, &before) && job->malformed;
	slurm_check_component_licenses(job);

	bool published = facts_published(job->facts);
	struct words queues =
		job->facts->queues && !published ? find_queues(job) : (struct words){0};

	if (published) {
		struct check_result result = slurm_check_published(job);

		result.account = job->request->account;
		result.qos = job->request->qos;
		add_part(script, result);
	} else if (queues.count) {
		add_part(script, slurm_job_allocate(job, queues, hetjob));
	} else {
		report->result.cost = (struct cost){0};
	}
	if (job->is_ruled_out && script->input->imposed.accepted) {
		report_withdraw(report, RULE_UNKNOWN_RESOURCE, FIELD_GPUS,
				job->request->lines[FIELD_GPUS]);
		report->price_unknown = true;
	} else if (job->is_ruled_out) {
		report_raise(report, VERDICT_NEVER_STARTS);
	}
	if (report->result.verdict <= VERDICT_UNKNOWN) {
		slurm_note_delays(job);
	}
}

static void report_unread_sources(const struct facts *facts, struct report *report)
{
	const struct settings *settings = facts->settings;

	if (facts_published(facts)) {
		return;
	}
	if (!settings) {
		report_unreadable(report, "the cluster's settings");
	}
	if (!facts->queues) {
		report_unreadable(report, "the list of partitions");
	}
	if (!facts->inventory) {
		report_unreadable(report, "the list of nodes");
	}
	if (!facts->policy && (!settings || settings->enforces_accounts)) {
		report_unreadable(report, "your accounts and their limits");
	}
}

static bool goes_elsewhere(const struct facts *facts, const struct part *part)
{
	const char *clusters = part_text(part, OPT_CLUSTERS);

	return clusters && facts->settings && !text_equal(clusters, facts->settings->cluster);
}

struct request slurm_check(const struct check_input *input, struct report *report)
{
	const struct facts *facts = input->facts;
	struct check_result before = report->result;
	struct script script = script_read(input, report);
	const struct part *parts = script_parts(&script);
	struct hetjob hetjob = {0};

	script_check_layout(&script);
	script_check_meaning(&script);
	slurm_withdraw_refusal(&script, &before);
	report_unread_sources(facts, report);
	if (goes_elsewhere(facts, parts)) {
		report_unreadable(report, arena_printf(report->arena, "the rules of cluster %s",
						       part_text(parts, OPT_CLUSTERS)));
		return parts->request;
	}
	if (script.part_count > 1 && facts->inventory && !facts_published(facts)) {
		hetjob.nodes = arena_alloc(report->arena,
					   (facts->inventory->kind_count + 1) * sizeof(int64_t));
	}
	for (size_t i = 0; i < script.part_count; i++) {
		check_part(&script, filtered(&script, &parts[i]), hetjob.nodes ? &hetjob : NULL);
	}
	hetjob_check_submit_limits(&hetjob, report);
	hetjob_doubt_limits(&hetjob, report);
	hetjob_doubt_cpus(&hetjob, input->imposed.accepted, report);
	if (script.part_count > 1 && input->imposed.accepted && slurm_is_filtered(input)) {
		report_unreadable(report,
				  "where the site's submit filter sends each component of the job");
		report->price_unknown = true;
	}
	/* A directive that could not be read leaves the size of the job unknown. */
	for (size_t i = 0; i < script.count; i++) {
		report->result.cost.known =
			report->result.cost.known && !script.directives[i].refused;
	}
	if (report->price_unknown) {
		report->result.cost = (struct cost){0};
	}
	if (facts_published(facts) && report->result.verdict == VERDICT_UNKNOWN) {
		report_add(
			report, RULE_OFFLINE, FIELD_NONE,
			"It is within what the site publishes. Not checked: your accounts, QOS and "
			"budget, limits that are not published, and what is free now.");
	}
	report->result.needs_dry_run |= slurm_release_is_unmeasured(facts);
	/* A dry run could only mislead on a job that is sure to run, but may still clear another.
	 */
	if (report->result.beyond_dry_run && !check_result_cannot_run(&report->result) &&
	    !(report->result.hits_known_bug && report->result.verdict == VERDICT_RUNS)) {
		if (report->result.needs_dry_run && !input->imposed.accepted &&
		    check_result_find(&report->result, RULE_NOT_MODELLED)) {
			report_raise(report, VERDICT_UNKNOWN);
		}
		report->result.needs_dry_run = false;
	}
	if (report->result.verdict != VERDICT_RUNS) {
		report->result.start = START_UNKNOWN;
	}
	return parts->request;
}
