#include "jobs/bulk_action.h"

#include "base/text.h"
#include "jobs/stuck.h"
#include "model/array_indexes.h"
#include "session/job_ops.h"
#include "session/polling_floor.h"

/* This keeps command lines and their error output short. */
enum { MAX_AT_ONCE = 100 };

struct action action_copy(const struct action *action, struct arena *arena)
{
	struct request change = action->change ? *action->change : (struct request){0};

	change.queue = arena_strdup(arena, change.queue);
	change.account = arena_strdup(arena, change.account);
	change.qos = arena_strdup(arena, change.qos);
	change.features = arena_strdup(arena, change.features);
	change.gpus.type = arena_strdup(arena, change.gpus.type);
	return (struct action){.kind = action->kind,
			       .drops_needs = action->drops_needs,
			       .needs = arena_strdup(arena, action->needs),
			       .change = arena_copy(arena, &change, sizeof change)};
}

void bulk_init(struct bulk_action *bulk, const struct action *action)
{
	*bulk = (struct bulk_action){0};
	bulk->action = action_copy(action, &bulk->arena);
	bulk->changes_first = action->kind == ACTION_RELEASE && action->change &&
			      (action->change->memory.per || action->change->disk_bytes ||
			       action->change->wall_s);
}

void bulk_fini(struct bulk_action *bulk)
{
	submission_free(bulk->submission);
	arena_fini(&bulk->arena);
	*bulk = (struct bulk_action){0};
}

static void give_up(struct bulk_action *bulk, const char *error_text)
{
	bulk->error_text = arena_strdup(&bulk->arena, error_text);
	bulk->targets = (struct targets){0};
	bulk->reading = 0;
	bulk->stage = BULK_OVER;
}

void bulk_select(struct bulk_action *bulk, const struct job_selection *selection)
{
	struct arena *arena = &bulk->arena;

	bulk->selection = (struct job_selection){.ids = words_copy(arena, selection->ids),
						 .use = selection->use,
						 .any_user = selection->any_user};
	bulk->filter = job_filter_parse(arena, selection->filter, selection->use);
	if (bulk->filter.is_malformed) {
		give_up(bulk, bulk->filter.error_text);
	}
}

static struct target_query query_for(const struct bulk_action *bulk, const struct facts *facts,
				     const struct job_list *list)
{
	return (struct target_query){.action = &bulk->action,
				     .ids = bulk->selection.ids,
				     .filter = &bulk->filter,
				     .use = bulk->selection.use,
				     .list = list,
				     .user = facts->user->name};
}

void bulk_add_jobs(struct bulk_action *bulk, const struct facts *facts, struct job_set jobs)
{
	struct job_selection selection = {.filter = "state:PD", .use = FILTER_TO_ACT};
	struct job_list shown = {.items = (struct job **)jobs.items, .count = jobs.count};

	if (!jobs.count) { /* an empty selection would mean all jobs */
		bulk->stage = BULK_OVER;
		return;
	}
	for (size_t i = 0; i < jobs.count; i++) {
		words_add(&selection.ids, &bulk->arena, jobs.items[i]->id);
		selection.any_user =
			selection.any_user || (jobs.items[i]->user &&
					       !text_equal(jobs.items[i]->user, facts->user->name));
	}
	bulk_select(bulk, &selection);

	struct target_query query = query_for(bulk, facts, &shown);

	query.list_has_gaps = true;
	bulk->targets = targets_choose(&query, &bulk->arena);
}

static enum source list_source(const struct bulk_action *bulk)
{
	return bulk->selection.any_user ? SOURCE_ALL_JOBS : SOURCE_MY_JOBS;
}

static void start_reading(struct bulk_action *bulk, struct cluster *cluster, enum bulk_stage stage,
			  unsigned sources)
{
	bulk->stage = stage;
	bulk->reading = sources;
	bulk->read |= sources;
	cluster_read_fresh(cluster, sources);
}

static void start_sending(struct bulk_action *bulk)
{
	bulk->stage = BULK_SENDING;
	for (size_t i = 0; i < bulk->targets.count; i++) {
		const struct target *target = &bulk->targets.items[i];

		if (!target_is_due(target)) {
			bulk->status_counts[target->status] =
				amount_add(bulk->status_counts[target->status], target->tasks);
		}
	}
}

static bool must_ask(const struct bulk_action *bulk)
{
	for (size_t i = 0; i < bulk->targets.count; i++) {
		const struct target *target = &bulk->targets.items[i];

		if (target_is_due(target) &&
		    (bulk->stage == BULK_REREADING ? target->started_unseen
						   : target_may_lose_work(target, &bulk->action))) {
			return true;
		}
	}
	return false;
}

/* An id means the same job whether or not the queue can be read. A filter and "all" do not. */
static bool can_choose(struct bulk_action *bulk, const struct target_query *query,
		       const struct facts *facts, const char *trouble)
{
	const char *idle =
		query->list && query->use == FILTER_TO_ACT && bulk->stage == BULK_READING
			? job_filter_negated_typo(&bulk->filter, query->list, facts, &bulk->arena)
			: NULL;
	bool needs_list = bulk->filter.count || query->ops->needs_queued_ids;

	if (trouble && (!query->ids.count || (needs_list && !query->list))) {
		bulk->is_unread = true;
		give_up(bulk, trouble);
	} else if (idle) {
		give_up(bulk, idle);
	}
	return bulk->stage != BULK_OVER;
}

static void choose(struct bulk_action *bulk, struct cluster *cluster)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct facts facts = cluster_facts(cluster);
	struct source_status list_status = cluster_source_status(cluster, list_source(bulk));
	const struct job_list *mine = stuck_mark(cluster, &scratch);
	const struct job_list *list =
		bulk->selection.any_user ? stuck_mark_all(cluster, mine, &scratch) : mine;
	struct target_query query = query_for(bulk, &facts, list_status.error ? NULL : list);

	query.ops = cluster_job_ops(cluster);
	query.history = bulk->read & WANT(SOURCE_HISTORY) ? facts.history : NULL;
	query.all_jobs = facts.all_jobs;
	query.list_has_gaps = list_status.caveat || list_status.bad_records;
	if (can_choose(bulk, &query, &facts, text_or(list_status.error, list_status.caveat))) {
		bool can_recheck = query.list && (!list_status.caveat || bulk->filter.count);

		if (bulk->stage == BULK_READING) {
			bulk->targets = targets_choose(&query, &bulk->arena);
		} else if (can_recheck) {
			bulk->targets = targets_recheck(&query, bulk->targets, &bulk->arena);
		}
		if ((bulk->stage == BULK_READING || can_recheck) && must_ask(bulk)) {
			bulk->stage = BULK_ASKING;
		} else {
			start_sending(bulk);
		}
	}
}

/* What tells whether an id that is not in the list has ended, or is another user's. */
static unsigned unlisted_id_sources(const struct bulk_action *bulk, const struct cluster *cluster)
{
	const struct job_ops *ops = cluster_job_ops(cluster);
	struct facts facts = cluster_facts(cluster);
	struct target_query query =
		query_for(bulk, &facts, bulk->selection.any_user ? facts.all_jobs : facts.my_jobs);

	if ((!ops->forgets_ended_jobs && !ops->needs_queued_ids) ||
	    cluster_source_status(cluster, list_source(bulk)).error || !targets_lack_ids(&query)) {
		return 0;
	}
	return WANT(SOURCE_HISTORY) | (ops->needs_queued_ids ? WANT(SOURCE_ALL_JOBS) : 0);
}

/* Telling stuck jobs or mistyped names needs more sources. Which ones depends on the jobs. */
static void finish_reading(struct bulk_action *bulk, struct cluster *cluster)
{
	bool needs_rules = job_filter_needs_stuck(&bulk->filter) &&
			   !cluster_source_status(cluster, SOURCE_MY_JOBS).error;
	unsigned further = needs_rules ? stuck_sources(cluster) : 0;

	if (bulk->stage == BULK_READING && bulk->selection.use == FILTER_TO_ACT) {
		struct facts facts = cluster_facts(cluster);

		further |= job_filter_name_sources(
			&bulk->filter, bulk->selection.any_user ? facts.all_jobs : facts.my_jobs);
		further |= unlisted_id_sources(bulk, cluster);
	}
	further &= ~bulk->read;
	bulk->reading = 0;
	if (further) {
		start_reading(bulk, cluster, bulk->stage, further);
	} else {
		choose(bulk, cluster);
	}
}

void bulk_confirm(struct bulk_action *bulk, struct cluster *cluster, bool was_asked)
{
	if (was_asked) {
		start_reading(bulk, cluster, BULK_REREADING, WANT(list_source(bulk)));
	} else {
		start_sending(bulk);
	}
}

static void set_status(struct bulk_action *bulk, struct target *target, enum action_status status,
		       const char *why, int64_t tasks)
{
	target->status = status;
	target->why = arena_strdup(&bulk->arena, why);
	bulk->status_counts[status] = amount_add(bulk->status_counts[status], tasks);
}

/* How well an id in an error matches ours: 0 is not at all. It may name only some tasks. */
static int id_match_score(const char *theirs, const char *ours, struct arena *arena)
{
	const char *their_tasks = lookup_indexes_of_id(theirs, arena);
	const char *our_tasks = lookup_indexes_of_id(ours, arena);

	if (text_equal(theirs, ours)) {
		return 3;
	}
	if (amount_scan(&theirs) != amount_scan(&ours)) {
		return 0;
	}
	if (their_tasks && our_tasks) {
		return indexes_overlap(their_tasks, our_tasks) ? 2 : 0;
	}
	return 1;
}

static struct target *find_target(struct bulk_action *bulk, const struct job_refusal *refusal)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	struct target *found = NULL;
	int best = 0;

	for (size_t i = bulk->first_sent; i < bulk->next; i++) {
		struct target *target = &bulk->targets.items[i];
		bool was_sent = words_contain(bulk->action.jobs, target->id);
		int score = was_sent ? id_match_score(refusal->job, target->id, &scratch) : 0;

		/* Among equal matches, prefer one that has had no error yet. */
		if (score > best || (score && score == best && !found->done_tasks)) {
			found = target;
			best = score;
		}
	}
	return found && found->done_tasks ? found : NULL;
}

static void take_refusal(struct bulk_action *bulk, const struct job_refusal *refusal)
{
	struct target *target = find_target(bulk, refusal);

	if (!target) {
		return;
	}
	int64_t tasks = min64(refusal->tasks ? refusal->tasks : target->tasks, target->done_tasks);

	target->done_tasks -= tasks;
	bulk->status_counts[STATUS_DONE] -= tasks;
	if (refusal->had_ended || (refusal->not_found && target->about)) {
		set_status(bulk, target, STATUS_HAD_ENDED, "it had already ended", tasks);
	} else if (refusal->not_found) {
		set_status(bulk, target, STATUS_NOT_FOUND, "there is no such job in the queue",
			   tasks);
	} else {
		set_status(bulk, target, STATUS_REFUSED,
			   text_or(refusal->why, "no reason was given"), tasks);
	}
}

static void set_status_range(struct bulk_action *bulk, size_t first, size_t end,
			     enum action_status status, const char *why)
{
	for (size_t i = first; i < end; i++) {
		struct target *target = &bulk->targets.items[i];

		if (target_is_due(target)) {
			target->done_tasks = status == STATUS_DONE ? target->tasks : 0;
			set_status(bulk, target, status, why, target->tasks);
		}
	}
}

static void take_result(struct bulk_action *bulk, const struct action_result *result)
{
	static const enum action_status status_counts[] = {[ACTION_DONE] = STATUS_DONE,
							   [ACTION_REFUSED] = STATUS_REFUSED,
							   [ACTION_NOT_SENT] = STATUS_NOT_SENT,
							   [ACTION_UNKNOWN] = STATUS_UNKNOWN};
	bool done = result->outcome == ACTION_DONE;

	set_status_range(bulk, bulk->first_sent, bulk->next, status_counts[result->outcome],
			 done ? NULL : text_or(result->message, "no reason was given"));
	for (size_t i = 0; done && i < result->refusal_count; i++) {
		take_refusal(bulk, &result->refusals[i]);
	}
	if (result->outcome == ACTION_NOT_SENT || result->outcome == ACTION_UNKNOWN) {
		set_status_range(bulk, bulk->next, bulk->targets.count, STATUS_NOT_SENT,
				 "an earlier command failed");
	}
	submission_free(bulk->submission);
	bulk->submission = NULL;
}

static void send_as(struct bulk_action *bulk, struct cluster *cluster, enum action_kind kind)
{
	struct action action = bulk->action;

	action.kind = kind;
	submission_free(bulk->submission);
	bulk->submission = submission_start(cluster, &action);
	bulk->is_changing = kind != bulk->action.kind;
	if (submission_command(bulk->submission)) {
		words_add(&bulk->commands, &bulk->arena,
			  arena_strdup(&bulk->arena, submission_command(bulk->submission)));
	}
}

static bool send_more(struct bulk_action *bulk, struct cluster *cluster)
{
	struct words *ids = &bulk->action.jobs;
	int64_t listed = 0;

	*ids = (struct words){0};
	bulk->first_sent = bulk->next;
	for (; bulk->next < bulk->targets.count && ids->count < MAX_AT_ONCE &&
	       listed < MAX_LISTED_TASKS;
	     bulk->next++) {
		const struct target *target = &bulk->targets.items[bulk->next];

		if (target_is_due(target)) {
			words_add(ids, &bulk->arena, target->id);
			listed = amount_add(listed, target_listed_tasks(target));
		}
	}
	if (ids->count) {
		send_as(bulk, cluster, bulk->changes_first ? ACTION_CHANGE : bulk->action.kind);
	}
	return bulk->submission != NULL;
}

static void keep_sending(struct bulk_action *bulk, struct cluster *cluster)
{
	while (bulk->submission || send_more(bulk, cluster)) {
		const struct action_result *result = submission_result(bulk->submission);

		if (!result) {
			return;
		}
		if (bulk->is_changing && result->outcome == ACTION_DONE && !result->refusal_count) {
			send_as(bulk, cluster, bulk->action.kind);
		} else if (bulk->is_changing && result->outcome == ACTION_DONE) {
			take_result(bulk,
				    &(struct action_result){.outcome = ACTION_REFUSED,
							    .message = result->refusals->why});
		} else {
			take_result(bulk, result);
		}
	}
	bulk->stage = BULK_OVER;
}

bool bulk_advance(struct bulk_action *bulk, struct cluster *cluster)
{
	if (bulk->stage == BULK_NEW) {
		bulk->cluster = arena_strdup(&bulk->arena, cluster_chosen_name(cluster));
		start_reading(bulk, cluster, bulk->targets.count ? BULK_REREADING : BULK_READING,
			      WANT(list_source(bulk)));
	} else if (bulk->reading && cluster_has_answered(cluster, bulk->reading)) {
		finish_reading(bulk, cluster);
	}
	if (bulk->stage == BULK_SENDING) {
		keep_sending(bulk, cluster);
	}
	return bulk->stage == BULK_ASKING || bulk->stage == BULK_OVER;
}

void bulk_abandon(struct bulk_action *bulk)
{
	if (bulk->submission) {
		take_result(bulk, &(struct action_result){.outcome = ACTION_UNKNOWN,
							  .message = "berth was interrupted"});
	} else if (bulk->stage < BULK_SENDING) {
		give_up(bulk, "berth was interrupted");
	}
}
