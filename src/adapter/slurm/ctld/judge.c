/* The verdict on a whole script: each part of it, in each partition that it names. */
#include "adapter/slurm/ctld/trial.h"
#include "adapter/slurm/values.h"
#include "base/text.h"

static bool fails_queue(const struct trial *trial)
{
	return trial->over_queue || trial->over_totals;
}

static bool is_refused(const struct facts *facts, const struct trial *trials, size_t count)
{
	bool enforced = slurm_enforces_queue_limits(facts);
	bool all = slurm_setting_has(facts, "EnforcePartLimits", "ALL");
	bool accepted = false;

	for (size_t i = 0; i < count; i++) {
		const struct trial *trial = &trials[i];

		if (trial->over_policy || (trial->denied && (enforced || count == 1)) ||
		    (all && fails_queue(trial))) {
			return true;
		}
		if (enforced && fails_queue(trial)) {
			continue;
		}
		/* With a list, Slurm goes on to the nodes of each, and the last one decides. */
		if (count == 1 ? fails_queue(trial) : trial->bars_nodes && !trial->parked) {
			accepted = accepted || i + 1 == count;
		} else {
			accepted = accepted || !trial->misfit || trial->parked;
		}
	}
	return !accepted;
}

void slurm_adopt_findings(struct report *report, const struct trial *trial, bool has_other)
{
	const struct judgement *judgement = &trial->report.judgement;

	for (size_t i = 0; i < judgement->finding_count; i++) {
		struct finding finding = judgement->findings[i];

		if (has_other && finding.severity == SEVERITY_ERROR) {
			finding = (struct finding){
				.rule = rule_name(RULE_UNUSABLE_QUEUE),
				.field = FIELD_QUEUE,
				.line = trial->job->request->lines[FIELD_QUEUE],
				.part = finding.part,
				.message = arena_printf(report->arena,
							"It cannot start in partition %s. %s",
							trial->terms.queue->name, finding.message),
			};
		} else if (has_other) {
			continue;
		}
		report_adopt(report, &finding);
	}
}

/* One judgement, less its findings, from those of the partitions. */
static struct judgement weigh(struct report *report, const struct trial *trials, size_t count)
{
	const struct facts *facts = trials->job->facts;
	const struct trial *lead = NULL;
	bool refused = is_refused(facts, trials, count);

	for (size_t i = count; i-- > 0;) {
		lead = trial_fails(&trials[i]) ? lead : &trials[i];
	}
	bool runs = lead && !refused;
	struct judgement sum = (runs ? lead : trials)->report.judgement;

	sum.queue = (runs ? lead : trials)->terms.queue->name;
	for (const struct trial *trial = trials; trial < trials + count; trial++) {
		const struct judgement *own = &trial->report.judgement;

		report->judgement.needs_dry_run |= own->needs_dry_run;
		slurm_adopt_findings(report, trial, runs && trial_fails(trial));
		if (runs && !trial_fails(trial)) {
			cost_widen(&sum.cost, own->cost);
			sum.start = own->start == START_FITS_NOW ? START_FITS_NOW : sum.start;
			sum.verdict = own->verdict < sum.verdict ? own->verdict : sum.verdict;
		}
	}
	sum.verdict = runs ? sum.verdict : refused ? VERDICT_REFUSED : VERDICT_NEVER_STARTS;
	return sum;
}

static void add_part(struct report *report, const struct judgement *part, const struct terms *terms)
{
	struct judgement *whole = &report->judgement;

	report_raise(report, part->verdict);
	whole->fragile = whole->fragile || part->fragile;
	whole->preemptible = whole->preemptible || part->preemptible;
	if (report->part == 0) {
		whole->cost = part->cost;
		whole->budget_left_msu = part->budget_left_msu;
		whole->queue = part->queue;
		whole->account = terms->account;
		whole->qos = terms->qos ? terms->qos->name : report->request->qos;
		whole->wall_s = part->wall_s;
		whole->start = part->start;
		return;
	}
	whole->cost.known = whole->cost.known && part->cost.known;
	whole->cost.min_msu = amount_add(whole->cost.min_msu, part->cost.min_msu);
	whole->cost.max_msu = amount_add(whole->cost.max_msu, part->cost.max_msu);
	whole->cost.basis = whole->cost.known ? arena_printf(report->arena, "%s, and %s",
							     whole->cost.basis, part->cost.basis)
					      : NULL;
	whole->start = part->start == START_FITS_NOW ? whole->start : part->start;
}

/* Slurm will not choose among partitions in which the viewer has separate associations. */
static void check_listed_memberships(struct report *report, const struct trial *trials,
				     size_t count)
{
	for (size_t i = 0; count > 1 && i < count; i++) {
		const struct membership *member = trials[i].terms.member;

		if (member && member->queue) {
			report_add(report, RULE_QUEUE_ACCESS, FIELD_QUEUE,
				   "Your limits in partition %s are its own, so it cannot be one "
				   "of a list.",
				   member->queue)
				->fix = "Name one partition.";
			report_raise(report, VERDICT_REFUSED);
			return;
		}
	}
}

/* Slurm stops reading a list at a closed partition, and then has no count of nodes to go by. */
static void check_list_head(struct report *report, const struct trial *trials, size_t count)
{
	if (count > 1 && trials->denied && !trials->job->demand.max_nodes &&
	    report->judgement.verdict < VERDICT_NEVER_STARTS) {
		report_add(report, RULE_QUEUE_ACCESS, FIELD_QUEUE,
			   "The list starts with partition %s, which is closed to you, so Slurm "
			   "would start the job in none.",
			   trials->terms.queue->name)
			->fix = "Leave that partition out.";
		report_raise(report, VERDICT_NEVER_STARTS);
	}
}

static bool is_tried_sooner(const struct trial *one, const struct trial *other)
{
	int64_t tier = slurm_tier(one->terms.queue), other_tier = slurm_tier(other->terms.queue);

	return tier == other_tier ? one < other : tier > other_tier;
}

/* Once Slurm has tried a partition that gives whole nodes, the job wants them whole in all. */
static const struct trial *makes_whole(const struct trial *trials, size_t count, size_t own)
{
	const struct facts *facts = trials->job->facts;
	bool tries_all = slurm_setting_has(facts, "EnforcePartLimits", "ALL");

	for (size_t i = 0; i < count && !trials[own].demand.whole_nodes; i++) {
		const struct trial *other = &trials[i];

		if (other->terms.queue->whole_nodes &&
		    (tries_all || is_tried_sooner(other, &trials[own])) && other->has_shape &&
		    !other->parked && !other->bars_nodes &&
		    !(fails_queue(other) && slurm_enforces_queue_limits(facts))) {
			return other;
		}
	}
	return NULL;
}

static void try_again(struct trial *trial, const struct queue *whole_by, struct company *company)
{
	*trial = (struct trial){trial->job,	   trial->terms, trial->first_queue,
				trial->identified, company,	 .whole_by = whole_by};
	slurm_try(trial);
}

/* A job that fitted before it was made whole has been accepted by then. */
static void try_whole(struct trial *trial, const struct trial *cause)
{
	bool accepted = !trial->misfit && !is_tried_sooner(cause, trial);

	try_again(trial, cause->terms.queue, NULL);
	if (accepted && trial->misfit) {
		trial->misfit = false;
		trial->stuck = true;
	}
}

/* A part joins the earlier ones in the first of its partitions that has room for it. */
static void join_company(struct company *company, struct trial *trials, size_t count)
{
	struct trial *lead = NULL;

	for (struct trial *trial = trials; !lead && trial < trials + count; trial++) {
		if (!trial->company) {
			try_again(trial, trial->whole_by, company);
		}
		lead = trial_fails(trial) ? NULL : trial;
	}
	*ARENA_PUSH(trials->job->arena, company->trials, company->count) = lead ? lead : trials;
}

static void judge_queues(const struct sbatch_job *job, struct words names, struct company *company)
{
	struct report *report = job->script->report;
	struct trial *trials = arena_alloc(job->arena, names.count * sizeof *trials);

	for (size_t i = 0; i < names.count; i++) {
		struct trial *trial = &trials[i];
		const struct queue *queue = queue_find(job->facts->queues, names.items[i]);

		trial->job = job;
		trial->terms =
			slurm_terms(job->facts, queue, job->request->account, job->request->qos);
		trial->first_queue = trials->terms.queue;
		trial->identified =
			i ? trials->identified : slurm_check_identity(job, &trial->terms);
		trial->company = names.count == 1 ? company : NULL;
		slurm_try(trial);
	}
	for (size_t i = 0; i < names.count; i++) {
		const struct trial *cause = makes_whole(trials, names.count, i);

		if (cause) {
			try_whole(&trials[i], cause);
		}
	}
	if (company) {
		join_company(company, trials, names.count);
	}
	struct judgement part = weigh(report, trials, names.count);

	check_listed_memberships(report, trials, names.count);
	add_part(report, &part, &trials->terms);
	check_list_head(report, trials, names.count);
	slurm_check_deadline(job, trials->wall_is_derived ? MINUTE_S : trials->wall_s);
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
	const struct imposed *imposed = &script->proposal->imposed;
	struct part *part = arena_copy(script->arena, written, sizeof *written);
	struct request *request = &part->request;

	impose_name(part, OPT_PARTITION, &request->queue, imposed->queue);
	impose_name(part, OPT_ACCOUNT, &request->account, imposed->account);
	impose_name(part, OPT_QOS, &request->qos, imposed->qos);
	request->wall_s = imposed->wall_s ? imposed->wall_s : request->wall_s;
	if (imposed->sharing != SHARING_AS_ASKED) {
		request->whole_nodes = imposed->sharing == SHARING_WHOLE_NODES;
	}
	return part;
}

static void judge_part(const struct script *script, const struct part *part,
		       struct company *company)
{
	struct report *report = script->report;

	report->request = &part->request;
	report->part = part->index;

	struct sbatch_job job = slurm_job_of(script, part);

	slurm_check_resources(&job);
	slurm_check_reservation(&job);
	bool published = facts_published(job.facts);
	struct words queues =
		job.facts->queues && !published ? slurm_find_queues(&job) : (struct words){0};

	if (published) {
		struct judgement judgement = slurm_judge_published(&job);

		add_part(report, &judgement, &(struct terms){.account = job.request->account});
	} else if (queues.count) {
		judge_queues(&job, queues, company);
	} else {
		report->judgement.cost = (struct cost){0};
	}
	if (job.is_ruled_out) {
		report_raise(report, VERDICT_NEVER_STARTS);
	}
	if (report->judgement.verdict <= VERDICT_UNKNOWN) {
		slurm_note_delays(&job);
	}
}

static void report_blind_spots(const struct facts *facts, struct report *report)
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

struct request slurm_judge(const struct proposal *proposal, struct report *report)
{
	const struct facts *facts = proposal->facts;
	struct script script = script_read(proposal, report);
	const struct part *parts = script_parts(&script);
	struct company company = {0};

	script_check_layout(&script);
	script_check_meaning(&script);
	report_blind_spots(facts, report);
	if (goes_elsewhere(facts, parts)) {
		report_unreadable(report, arena_printf(report->arena, "the rules of cluster %s",
						       part_text(parts, OPT_CLUSTERS)));
		return parts->request;
	}
	if (script.part_count > 1 && facts->inventory && !facts_published(facts)) {
		company.nodes = arena_alloc(report->arena,
					    (facts->inventory->kind_count + 1) * sizeof(int64_t));
	}
	for (size_t i = 0; i < script.part_count; i++) {
		judge_part(&script, filtered(&script, &parts[i]), company.nodes ? &company : NULL);
	}
	slurm_try_together(&company, report);
	/* A directive that could not be read leaves the size of the job unknown. */
	for (size_t i = 0; i < script.count; i++) {
		report->judgement.cost.known =
			report->judgement.cost.known && !script.directives[i].refused;
	}
	if (report->price_unknown) {
		report->judgement.cost = (struct cost){0};
	}
	if (facts_published(facts) && report->judgement.verdict == VERDICT_UNKNOWN) {
		report_add(
			report, RULE_OFFLINE, FIELD_NONE,
			"It is within what the site publishes. Not checked: your accounts, QOS and "
			"budget, limits that are not published, and what is free now.");
	}
	if (report->judgement.verdict != VERDICT_RUNS) {
		report->judgement.start = START_UNKNOWN;
	}
	return parts->request;
}
