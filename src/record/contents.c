#include "record/contents.h"

#include "base/text.h"

#include <string.h>
#include <strings.h>

#define FIGURES(visitor, ...) \
	add_figures(visitor, (const int64_t[]){__VA_ARGS__}, \
		    COUNT_OF(((const int64_t[]){__VA_ARGS__})))

/* How the schedulers' own keys end, where their values are private. */
static const struct {
	enum role role;
	const char *const endings[16];
} private_keys[] = {
	{ROLE_USER, {"users"}},
	{ROLE_GROUP, {"groups"}},
	{ROLE_ACCOUNT, {"accounts"}},
	{ROLE_HOST, {"host", "hosts", "addr", "domain", "machine", "allocnodes", "controller"}},
	{ROLE_PROSE,
	 {"user", "owner", "group", "project", "managers", "operators", "roots", "address",
	  "comment", "from", "pass", "password", "info", "loc"}},
};

void visitor_add(struct visitor *visitor, uint64_t figure)
{
	visitor->digest =
		(visitor->digest ^ visitor->digest >> 32 ^ figure) * UINT64_C(0x100000001b3) + 1;
}

static void add_figures(struct visitor *visitor, const int64_t *figures, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		visitor_add(visitor, (uint64_t)figures[i]);
	}
}

static void add_real(struct visitor *visitor, double real)
{
	uint64_t bits;

	memcpy(&bits, &real, sizeof bits);
	visitor_add(visitor, bits);
}

static void add_letters(struct visitor *visitor, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		visitor_add(visitor, (unsigned char)text[i]);
	}
}

static void visit_part(struct visitor *visitor, enum role role, const char *text, size_t length)
{
	FIGURES(visitor, role);
	if (role == ROLE_PUBLIC) {
		add_letters(visitor, text, length);
	}
	visitor->text(visitor, role, text, length);
}

void visit_text(struct visitor *visitor, enum role role, const char *text)
{
	visit_part(visitor, text ? role : ROLE_NONE, text_or(text, ""), text ? strlen(text) : 0);
}

void visit_words(struct visitor *visitor, enum role role, struct words words)
{
	for (size_t i = 0; i < words.count; i++) {
		visit_text(visitor, role, words.items[i]);
	}
}

static bool is_address(const char *item, size_t length, enum role role)
{
	return *item == '/' || memmem(item, length, ":/", 2) ||
	       (role == ROLE_REMARK && memchr(item, '@', length));
}

/* Passes the paths and addresses in TEXT as prose, and the rest as ROLE. */
static void visit_wording(struct visitor *visitor, enum role role, const char *text)
{
	static const char separators[] = " \t\n,=()\"'";

	while (text && *text) {
		size_t length = strcspn(text, separators);
		/* Whose limit it is, as in "[u:alice=4]". */
		size_t tag = length > 3 && text[0] == '[' && text[2] == ':' ? 3 : 0;
		size_t gap = strspn(text + length, separators);

		add_letters(visitor, text, tag);
		visit_part(visitor,
			   tag				    ? ROLE_GROUP
			   : is_address(text, length, role) ? ROLE_PROSE
							    : role,
			   text + tag, length - tag);
		add_letters(visitor, text + length, gap);
		text += length + gap;
	}
}

enum role role_of_key(const char *key)
{
	size_t length = strcspn(key, "[");

	for (size_t i = 0; i < COUNT_OF(private_keys); i++) {
		for (const char *const *ending = private_keys[i].endings; *ending; ending++) {
			size_t size = strlen(*ending);

			if (length >= size &&
			    strncasecmp(key + length - size, *ending, size) == 0 &&
			    !text_contains_nocase(key, "max")) {
				return private_keys[i].role;
			}
		}
	}
	return ROLE_PUBLIC;
}

static void visit_native(struct visitor *visitor, struct native native)
{
	for (size_t i = 0; i < native.count; i++) {
		const char *key = native.items[i].key;

		visit_text(visitor, strchr(key, '@') ? ROLE_PROSE : ROLE_PUBLIC, key);
		visit_wording(visitor, role_of_key(key), native.items[i].value);
	}
}

static void visit_limit(struct visitor *visitor, struct limit limit)
{
	FIGURES(visitor, limit.kind, limit.value);
}

static void visit_bounds(struct visitor *visitor, struct tres_limits bounds)
{
	for (size_t i = 0; i < bounds.count; i++) {
		FIGURES(visitor, bounds.items[i].scope, bounds.items[i].value);
		visit_text(visitor, ROLE_PUBLIC, bounds.items[i].resource);
	}
}

static void visit_settings(struct visitor *visitor, const struct settings *settings)
{
	TEXTS(visitor, ROLE_PUBLIC, settings->cluster, settings->version, settings->usage_reset);
	visit_wording(visitor, ROLE_PUBLIC, settings->submit_filter);
	FIGURES(visitor, settings->charges_largest, settings->lacks_prices,
		settings->keeps_accounts, settings->enforces_accounts, settings->enforces_limits,
		settings->hides_jobs, settings->hides_usage, settings->default_memory.bytes,
		settings->max_memory.bytes);
	visit_limit(visitor, settings->usage_half_life_s);
	visit_native(visitor, settings->native);
}

static void visit_request(struct visitor *visitor, const struct request *request)
{
	TEXTS(visitor, ROLE_PUBLIC, request->queue, request->qos, request->gpus.type,
	      request->features, request->array, request->gpu_needs.capability,
	      request->gpu_needs.cuda);
	FIGURES(visitor, request->nodes, request->max_nodes, request->tasks,
		request->tasks_per_node, request->cpus_per_task, request->memory.per,
		request->memory.bytes, request->gpus.count, request->gpus.per, request->whole_nodes,
		request->wall_s, request->requeue, request->disk_bytes,
		request->gpu_needs.mem_bytes);
	for (size_t i = 0; i < request->native.count; i++) {
		struct native_pair *pair = &request->native.items[i];

		if (text_after(text_or(pair->value, ""), "\"")) { /* the owner's own text */
			visit_text(visitor, ROLE_PROSE, pair->value);
		} else {
			visit_native(visitor, (struct native){pair, 1});
		}
	}
}

static void visit_detail(struct visitor *visitor, const struct job_detail *detail)
{
	TEXTS(visitor, ROLE_PROSE, detail->output, detail->errors, detail->script, detail->command);
	visit_text(visitor, ROLE_REMARK, detail->number); /* it may start with a host */
	TEXTS(visitor, ROLE_PUBLIC, detail->indexes, detail->unique_id);
	FIGURES(visitor, detail->end, detail->end_s, detail->exit_code, detail->signal,
		detail->cpu_ms, detail->peak_mem_bytes, detail->peak_is_estimate,
		detail->logs_at_end, detail->interactive, detail->restarts);
	if (detail->request) {
		visit_request(visitor, detail->request);
	}
	if (detail->record) {
		visit_native(visitor, *detail->record);
	}
}

static void visit_job(struct visitor *visitor, const struct job *job)
{
	const char *state = text_or(job->native_state, ""), *by = strstr(state, " by ");

	visit_part(visitor, ROLE_PUBLIC, state, by ? (size_t)(by - state) : strlen(state));
	visit_text(visitor, ROLE_USER, by ? by + strlen(" by ") : NULL);
	TEXTS(visitor, ROLE_PUBLIC, job->id, job->group, job->queue, job->qos, job->dependency,
	      job->nodes, job->gpu_type);
	visit_text(visitor, ROLE_JOB, job->name);
	visit_text(visitor, ROLE_USER, job->user);
	visit_text(visitor, ROLE_ACCOUNT, job->account);
	visit_text(visitor, ROLE_PROSE, job->directory);
	visit_wording(visitor, ROLE_REMARK, job->reason);
	visit_wording(visitor, ROLE_REMARK, job->reason_words);
	FIGURES(visitor, job->tasks, job->state, job->stuck, job->hold_lifts, job->wait,
		job->node_count, job->cpus, job->mem_bytes, job->gpus, job->gpu_shards,
		job->billing, job->priority, job->submit_s, job->start_s, job->elapsed_s);
	visit_limit(visitor, job->wall_s);
	if (job->detail) {
		visit_detail(visitor, job->detail);
	}
}

static void visit_jobs(struct visitor *visitor, const struct job_list *jobs)
{
	FIGURES(visitor, jobs->since_s, jobs->hides_others);
	for (size_t i = 0; i < jobs->count; i++) {
		visit_job(visitor, jobs->items[i]);
	}
	for (size_t i = 0; i < jobs->ended_count; i++) {
		visit_job(visitor, jobs->ended[i]);
	}
}

static void visit_devices(struct visitor *visitor, const struct gres *devices, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		TEXTS(visitor, ROLE_PUBLIC, devices[i].name, devices[i].type);
		FIGURES(visitor, devices[i].count);
	}
}

static void visit_inventory(struct visitor *visitor, const struct inventory *inventory)
{
	for (size_t i = 0; i < inventory->kind_count; i++) {
		const struct node_kind *kind = inventory->kinds[i];

		FIGURES(visitor, kind->cpus, kind->cores, kind->sockets, kind->threads_per_core,
			kind->mem_bytes, kind->reserved_mem_bytes, kind->disk_bytes);
		TEXTS(visitor, ROLE_PUBLIC, kind->processor, kind->about);
		visit_devices(visitor, kind->gpus, kind->gpu_count);
		visit_devices(visitor, kind->devices, kind->gres_count);
		visit_words(visitor, ROLE_PUBLIC, kind->features);
		visit_words(visitor, ROLE_PUBLIC, kind->queues);
		visit_native(visitor, kind->native);
		for (size_t j = 0; kind->gpu_specs && j < kind->gpu_count; j++) {
			const struct gpu_spec *spec = &kind->gpu_specs[j];

			TEXTS(visitor, ROLE_PUBLIC, spec->model, spec->capability, spec->driver);
			FIGURES(visitor, spec->mem_bytes);
		}
	}
	for (size_t i = 0; i < inventory->node_count; i++) {
		const struct node *node = inventory->nodes[i];

		TEXTS(visitor, ROLE_PUBLIC, node->name, node->native_state);
		visit_text(visitor, ROLE_PROSE, node->reason);
		visitor->met_opaque = visitor->met_opaque || node->own;
		FIGURES(visitor, (int64_t)node->kind->index, node->state, node->cpus_used,
			node->mem_used_bytes);
		add_figures(visitor, node->gpus_used, node->kind->gpu_count);
		if (node->gres_used) {
			add_figures(visitor, node->gres_used, node->kind->gres_count);
		}
	}
}

static void visit_access(struct visitor *visitor, enum role role, struct access_list list)
{
	FIGURES(visitor, (int64_t)list.allow.count);
	visit_words(visitor, role, list.allow);
	visit_words(visitor, role, list.deny);
}

static void visit_queue(struct visitor *visitor, const struct queue *queue)
{
	const struct limit limits[] = {queue->default_wall_s,	 queue->max_wall_s,
				       queue->min_nodes,	 queue->max_nodes,
				       queue->max_cpus_per_node, queue->max_cpus_per_socket};

	TEXTS(visitor, ROLE_PUBLIC, queue->name, queue->native_state, queue->qos);
	visit_words(visitor, ROLE_PUBLIC, queue->moves_to);
	FIGURES(visitor, queue->is_default, queue->default_unknown, queue->hidden,
		queue->accepts_jobs, queue->starts_jobs, queue->whole_nodes, queue->preemption,
		queue->default_memory.per, queue->default_memory.bytes, queue->max_memory.per,
		queue->max_memory.bytes);
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		visit_limit(visitor, limits[i]);
	}
	visit_access(visitor, ROLE_USER, queue->users);
	visit_access(visitor, ROLE_GROUP, queue->groups);
	visit_access(visitor, ROLE_ACCOUNT, queue->accounts);
	visit_access(visitor, ROLE_PUBLIC, queue->qos_names);
	visit_bounds(visitor, queue->bounds);
	for (size_t i = 0; i < queue->weight_count; i++) {
		visit_text(visitor, ROLE_PUBLIC, queue->weights[i].resource);
		add_real(visitor, queue->weights[i].per_unit);
	}
	visit_native(visitor, queue->native);
}

static void visit_queues(struct visitor *visitor, const struct queue_list *queues)
{
	FIGURES(visitor, queues->reservations_known);
	for (size_t i = 0; i < queues->count; i++) {
		visit_queue(visitor, &queues->items[i]);
	}
	for (size_t i = 0; i < queues->reservation_count; i++) {
		const struct reservation *reservation = &queues->reservations[i];

		TEXTS(visitor, ROLE_PUBLIC, reservation->name, reservation->nodes);
		FIGURES(visitor, reservation->start_s, reservation->end_s, reservation->maintenance,
			reservation->has_groups, reservation->lead_s);
		visit_native(visitor, reservation->native);
	}
}

static void visit_policy(struct visitor *visitor, const struct policy *policy)
{
	visit_text(visitor, ROLE_ACCOUNT, policy->default_account);
	for (size_t i = 0; i < policy->qos_count; i++) {
		const struct qos *qos = &policy->qos[i];

		visit_text(visitor, ROLE_PUBLIC, qos->name);
		add_real(visitor, qos->usage_factor);
		visit_words(visitor, ROLE_PUBLIC, qos->flags);
		visit_words(visitor, ROLE_PUBLIC, qos->preempts);
		visit_bounds(visitor, qos->bounds);
		visit_native(visitor, qos->native);
	}
	for (size_t i = 0; i < policy->account_count; i++) {
		TEXTS(visitor, ROLE_ACCOUNT, policy->accounts[i].name, policy->accounts[i].parent);
		visit_bounds(visitor, policy->accounts[i].bounds);
	}
	for (size_t i = 0; i < policy->assoc_count; i++) {
		const struct assoc *member = &policy->assocs[i];

		visit_text(visitor, ROLE_ACCOUNT, member->account);
		TEXTS(visitor, ROLE_PUBLIC, member->queue, member->default_qos);
		visit_words(visitor, ROLE_PUBLIC, member->qos_names);
		visit_bounds(visitor, member->bounds);
	}
}

static void visit_usage(struct visitor *visitor, const struct usage *usage)
{
	FIGURES(visitor, usage->members_known);
	for (size_t i = 0; i < usage->count; i++) {
		const struct assoc_usage *tally = &usage->items[i];

		FIGURES(visitor, tally->holder, tally->is_default, tally->has_other_accounts);
		TEXTS(visitor, ROLE_ACCOUNT, tally->account, tally->parent);
		visit_text(visitor, ROLE_USER, tally->user);
		TEXTS(visitor, ROLE_PUBLIC, tally->queue, tally->qos);
		visit_bounds(visitor, tally->used);
		visit_bounds(visitor, tally->limits);
	}
	visit_native(visitor, usage->native);
	if (usage->jobs) {
		visit_jobs(visitor, usage->jobs);
	}
}

static void visit_budget(struct visitor *visitor, const struct budget *budget)
{
	TEXTS(visitor, ROLE_ACCOUNT, budget->name, budget->account);
	TEXTS(visitor, ROLE_PUBLIC, budget->currency.resource, budget->unit);
	FIGURES(visitor, budget->is_default, budget->spent_msu, budget->reserved_msu);
	visit_limit(visitor, budget->limit_msu);
	visit_limit(visitor, budget->left_msu);
	for (size_t i = 0; i < budget->member_count; i++) {
		visit_text(visitor, ROLE_USER, budget->members[i].user);
		FIGURES(visitor, budget->members[i].spent_msu, budget->members[i].reserved_msu);
	}
}

static void visit_meter(struct visitor *visitor, const struct quota_usage *meter)
{
	FIGURES(visitor, meter->used, meter->accuracy, meter->size, meter->grace_end_s);
	visit_limit(visitor, meter->soft);
	visit_limit(visitor, meter->hard);
}

static void visit_quotas(struct visitor *visitor, const struct quota *quota)
{
	for (; quota; quota = quota->next) {
		FIGURES(visitor, quota->basis);
		visit_text(visitor, ROLE_GROUP, quota->owner);
		TEXTS(visitor, ROLE_PROSE, quota->volume, quota->note, quota->path,
		      quota->real_path, quota->mount);
		visit_text(visitor, ROLE_PUBLIC, quota->filesystem_type);
		visit_meter(visitor, &quota->bytes);
		visit_meter(visitor, &quota->files);
	}
}

void visit_snapshot(struct visitor *visitor, enum source source, const struct snapshot *snapshot)
{
	FIGURES(visitor, (int64_t)snapshot->bad_records, snapshot->caveat != NULL);
	switch (source) {
	case SOURCE_SETTINGS:
		visit_settings(visitor, &snapshot->settings);
		break;
	case SOURCE_MY_JOBS:
	case SOURCE_ALL_JOBS:
	case SOURCE_HISTORY:
	case SOURCE_TEAM_HISTORY:
	case SOURCE_PAST_JOBS:
	case SOURCE_RECENT_JOBS:
	case SOURCE_TEAM_JOBS:
		visit_jobs(visitor, &snapshot->jobs);
		break;
	case SOURCE_NODES:
		visit_inventory(visitor, &snapshot->inventory);
		break;
	case SOURCE_QUEUES:
		visit_queues(visitor, &snapshot->queues);
		break;
	case SOURCE_LIMITS:
		visit_policy(visitor, &snapshot->policy);
		break;
	case SOURCE_USAGE:
	case SOURCE_MEMBERS:
		visit_usage(visitor, &snapshot->usage);
		break;
	case SOURCE_BALANCE:
		for (size_t i = 0; i < snapshot->balances.count; i++) {
			visit_budget(visitor, &snapshot->balances.items[i]);
		}
		break;
	case SOURCE_STORAGE:
		visit_quotas(visitor, &snapshot->quota);
		break;
	case SOURCE_COUNT:
		break;
	}
}
