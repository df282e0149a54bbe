#include "jobs/bulk_action.h"

#include "base/text.h"
#include "jobs/stuck.h"
#include "model/array_indexes.h"
#include "session/polling_floor.h"
#include "session/transport.h"

/* So that no command line, and no list of complaints, grows too long. */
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
			       .change = arena_copy(arena, &change, sizeof change)};
}

void bulk_init(struct bulk_action *batch, const struct action *action)
{
	*batch = (struct bulk_action){0};
	batch->action = action_copy(action, &batch->arena);
}

void bulk_fini(struct bulk_action *batch)
{
	submission_free(batch->submission);
	arena_fini(&batch->arena);
	*batch = (struct bulk_action){0};
}

static void give_up(struct bulk_action *batch, const char *error_text)
{
	batch->error_text = arena_strdup(&batch->arena, error_text);
	batch->targets = (struct targets){0};
	batch->reading = 0;
	batch->stage = BULK_OVER;
}

void bulk_select(struct bulk_action *batch, const struct selection *selection)
{
	struct arena *arena = &batch->arena;

	batch->selection = (struct selection){.filter = arena_strdup(arena, selection->filter),
					      .use = selection->use,
					      .any_user = selection->any_user};
	for (size_t i = 0; i < selection->ids.count; i++) {
		words_add(&batch->selection.ids, arena,
			  arena_strdup(arena, selection->ids.items[i]));
	}
	batch->filter = job_filter_parse(arena, selection->filter, selection->use);
	if (batch->filter.is_malformed) {
		give_up(batch, batch->filter.error_text);
	}
}

static struct target_query query_for(const struct bulk_action *batch, const struct facts *facts,
				     const struct job_list *list)
{
	return (struct target_query){.action = &batch->action,
				     .ids = batch->selection.ids,
				     .filter = &batch->filter,
				     .use = batch->selection.use,
				     .list = list,
				     .viewer = facts->viewer->name};
}

void bulk_add_jobs(struct bulk_action *batch, const struct facts *facts, struct job_set jobs)
{
	struct selection selection = {.filter = "state:PD", .use = FILTER_TO_ACT};
	struct job_list shown = {.items = (struct job **)jobs.items, .count = jobs.count};

	if (!jobs.count) { /* no ids would stand for all */
		batch->stage = BULK_OVER;
		return;
	}
	for (size_t i = 0; i < jobs.count; i++) {
		words_add(&selection.ids, &batch->arena, jobs.items[i]->id);
		selection.any_user = selection.any_user ||
				     (jobs.items[i]->user &&
				      !text_equal(jobs.items[i]->user, facts->viewer->name));
	}
	bulk_select(batch, &selection);

	struct target_query query = query_for(batch, facts, &shown);

	query.list_has_gaps = true;
	batch->targets = targets_choose(&query, &batch->arena);
}

static enum source list_source(const struct bulk_action *batch)
{
	return batch->selection.any_user ? SOURCE_ALL_JOBS : SOURCE_MY_JOBS;
}

static void start_reading(struct bulk_action *batch, struct cluster *cluster, enum bulk_stage stage,
			  unsigned sources)
{
	batch->stage = stage;
	batch->reading = sources;
	batch->read |= sources;
	cluster_read_fresh(cluster, sources);
}

static void start_sending(struct bulk_action *batch)
{
	batch->stage = BULK_SENDING;
	for (size_t i = 0; i < batch->targets.count; i++) {
		const struct target *target = &batch->targets.items[i];

		if (!target_is_due(target)) {
			batch->fates[target->fate] =
				amount_add(batch->fates[target->fate], target->tasks);
		}
	}
}

static bool must_ask(const struct bulk_action *batch)
{
	for (size_t i = 0; i < batch->targets.count; i++) {
		const struct target *target = &batch->targets.items[i];

		if (target_is_due(target) &&
		    (batch->stage == BULK_REREADING
			     ? target->started_unseen
			     : target_may_lose_work(target, &batch->action))) {
			return true;
		}
	}
	return false;
}

/* An id means the same job whether or not the queue can be read. A filter and "all" do not. */
static bool can_choose(struct bulk_action *batch, const struct target_query *query,
		       const struct facts *facts, const char *trouble)
{
	const char *idle =
		query->list && query->use == FILTER_TO_ACT && batch->stage == BULK_READING
			? job_filter_idle_negation(&batch->filter, query->list, facts,
						   &batch->arena)
			: NULL;

	if (trouble && (!query->ids.count || (batch->filter.count && !query->list))) {
		batch->is_unread = true;
		give_up(batch, trouble);
	} else if (idle) {
		give_up(batch, idle);
	}
	return batch->stage != BULK_OVER;
}

static void choose(struct bulk_action *batch, struct cluster *cluster)
{
	struct arena scratch = {0};
	struct facts facts = cluster_facts(cluster);
	struct source_status standing = cluster_source_status(cluster, list_source(batch));
	const struct job_list *mine = stuck_mark(cluster, &scratch);
	const struct job_list *list =
		batch->selection.any_user ? stuck_mark_all(cluster, mine, &scratch) : mine;
	struct target_query query = query_for(batch, &facts, standing.error ? NULL : list);

	query.list_has_gaps = standing.caveat || standing.bad_records;
	if (can_choose(batch, &query, &facts, text_or(standing.error, standing.caveat))) {
		bool can_recheck = query.list && (!standing.caveat || batch->filter.count);

		if (batch->stage == BULK_READING) {
			batch->targets = targets_choose(&query, &batch->arena);
		} else if (can_recheck) {
			batch->targets = targets_recheck(&query, batch->targets, &batch->arena);
		}
		if ((batch->stage == BULK_READING || can_recheck) && must_ask(batch)) {
			batch->stage = BULK_ASKING;
		} else {
			start_sending(batch);
		}
	}
	arena_fini(&scratch);
}

/* Whether a job is stuck, or a name a typo, rests on further sources, which depend on the jobs. */
static void finish_reading(struct bulk_action *batch, struct cluster *cluster)
{
	bool needs_rules = job_filter_needs_stuck(&batch->filter) &&
			   !cluster_source_status(cluster, SOURCE_MY_JOBS).error;
	unsigned further = needs_rules ? stuck_sources(cluster) : 0;

	if (batch->stage == BULK_READING && batch->selection.use == FILTER_TO_ACT) {
		struct facts facts = cluster_facts(cluster);

		further |= job_filter_name_sources(
			&batch->filter, batch->selection.any_user ? facts.all_jobs : facts.my_jobs);
	}
	further &= ~batch->read;
	batch->reading = 0;
	if (further) {
		start_reading(batch, cluster, batch->stage, further);
	} else {
		choose(batch, cluster);
	}
}

void bulk_confirm(struct bulk_action *batch, struct cluster *cluster, bool was_asked)
{
	if (was_asked) {
		start_reading(batch, cluster, BULK_REREADING, WANT(list_source(batch)));
	} else {
		start_sending(batch);
	}
}

static void settle(struct bulk_action *batch, struct target *target, enum action_status fate,
		   const char *why, int64_t tasks)
{
	target->fate = fate;
	target->why = arena_strdup(&batch->arena, why);
	batch->fates[fate] = amount_add(batch->fates[fate], tasks);
}

/* A scheduler may name only some tasks, or spell an id another way. Higher is surer; 0 is not. */
static int likeness(const char *theirs, const char *ours, struct arena *arena)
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

static struct target *find_target(struct bulk_action *batch, const struct job_refusal *refusal)
{
	struct arena scratch = {0};
	struct target *found = NULL;
	int best = 0;

	for (size_t i = batch->first_sent; i < batch->next; i++) {
		struct target *target = &batch->targets.items[i];
		bool was_sent = words_contain(batch->action.jobs, target->id);
		int like = was_sent ? likeness(refusal->job, target->id, &scratch) : 0;

		/* Of several that are as likely, one that has not drawn a complaint yet. */
		if (like > best || (like && like == best && !found->done_tasks)) {
			found = target;
			best = like;
		}
	}
	arena_fini(&scratch);
	return found && found->done_tasks ? found : NULL;
}

static void take_refusal(struct bulk_action *batch, const struct job_refusal *refusal)
{
	struct target *target = find_target(batch, refusal);

	if (!target) {
		return;
	}
	int64_t tasks = min64(refusal->tasks ? refusal->tasks : target->tasks, target->done_tasks);

	target->done_tasks -= tasks;
	batch->fates[STATUS_DONE] -= tasks;
	if (refusal->had_ended || (refusal->not_found && target->about)) {
		settle(batch, target, STATUS_HAD_ENDED, "it had already ended", tasks);
	} else if (refusal->not_found) {
		settle(batch, target, STATUS_NOT_FOUND, "there is no such job in the queue", tasks);
	} else {
		settle(batch, target, STATUS_REFUSED, text_or(refusal->why, "no reason was given"),
		       tasks);
	}
}

static void settle_range(struct bulk_action *batch, size_t first, size_t end,
			 enum action_status fate, const char *why)
{
	for (size_t i = first; i < end; i++) {
		struct target *target = &batch->targets.items[i];

		if (target_is_due(target)) {
			target->done_tasks = fate == STATUS_DONE ? target->tasks : 0;
			settle(batch, target, fate, why, target->tasks);
		}
	}
}

static void take_result(struct bulk_action *batch, const struct action_result *result)
{
	static const enum action_status fates[] = {[ACTION_DONE] = STATUS_DONE,
						   [ACTION_REFUSED] = STATUS_REFUSED,
						   [ACTION_NOT_SENT] = STATUS_NOT_SENT,
						   [ACTION_UNKNOWN] = STATUS_UNKNOWN};
	bool done = result->outcome == ACTION_DONE;

	settle_range(batch, batch->first_sent, batch->next, fates[result->outcome],
		     done ? NULL : text_or(result->message, "no reason was given"));
	for (size_t i = 0; done && i < result->refusal_count; i++) {
		take_refusal(batch, &result->refusals[i]);
	}
	if (result->outcome == ACTION_NOT_SENT || result->outcome == ACTION_UNKNOWN) {
		settle_range(batch, batch->next, batch->targets.count, STATUS_NOT_SENT,
			     "those before it had failed");
	}
	submission_free(batch->submission);
	batch->submission = NULL;
}

static bool send_more(struct bulk_action *batch, struct cluster *cluster)
{
	struct words *ids = &batch->action.jobs;
	int64_t spelt = 0;

	*ids = (struct words){0};
	batch->first_sent = batch->next;
	for (; batch->next < batch->targets.count && ids->count < MAX_AT_ONCE &&
	       spelt < MAX_SPELT_TASKS;
	     batch->next++) {
		const struct target *target = &batch->targets.items[batch->next];

		if (target_is_due(target)) {
			words_add(ids, &batch->arena, target->id);
			spelt = amount_add(spelt, target_spelt_tasks(target));
		}
	}
	if (ids->count) {
		batch->submission = submission_start(cluster, &batch->action);
	}
	if (batch->submission && submission_command(batch->submission)) {
		words_add(&batch->commands, &batch->arena,
			  arena_strdup(&batch->arena, submission_command(batch->submission)));
	}
	return batch->submission != NULL;
}

static void keep_sending(struct bulk_action *batch, struct cluster *cluster)
{
	while (batch->submission || send_more(batch, cluster)) {
		const struct action_result *result = submission_result(batch->submission);

		if (!result) {
			return;
		}
		take_result(batch, result);
	}
	batch->stage = BULK_OVER;
}

bool bulk_advance(struct bulk_action *batch, struct cluster *cluster)
{
	if (batch->stage == BULK_NEW) {
		batch->cluster = arena_strdup(&batch->arena, cluster_chosen_name(cluster));
		start_reading(batch, cluster, batch->targets.count ? BULK_REREADING : BULK_READING,
			      WANT(list_source(batch)));
	} else if (batch->reading && cluster_has_answered(cluster, batch->reading)) {
		finish_reading(batch, cluster);
	}
	if (batch->stage == BULK_SENDING) {
		keep_sending(batch, cluster);
	}
	return batch->stage == BULK_ASKING || batch->stage == BULK_OVER;
}

void bulk_abandon(struct bulk_action *batch)
{
	if (batch->submission) {
		take_result(batch, &(struct action_result){.outcome = ACTION_UNKNOWN,
							   .message = "berth was interrupted"});
	} else if (batch->stage < BULK_SENDING) {
		give_up(batch, "berth was interrupted");
	}
}
