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
	{ROLE_HOST,
	 {"host", "hosts", "addr", "domain", "machine", "allocnodes", "controller", "flock_to",
	  "alias"}},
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
		enum role word_role = is_address(text, length, role) ? ROLE_PROSE : role;

		add_letters(visitor, text, tag);
		visit_part(visitor, tag ? ROLE_GROUP : word_role, text + tag, length - tag);
		add_letters(visitor, text + length, gap);
		text += length + gap;
	}
}

enum role role_of_key(const char *key)
{
	size_t length = strcspn(key, "[");

	if (text_equal(key, "Args") || text_equal(key, "Arguments")) { /* of an HTCondor job */
		return ROLE_PROSE;
	}
	if (text_equal(key, "default_qsub_arguments")) { /* which may hold a mail address */
		return ROLE_REMARK;
	}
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

/* HTCondor's submit requirements and transforms name people and projects in their strings. */
static bool is_site_rule(const char *key)
{
	return text_contains_nocase(key, "SUBMIT_REQUIREMENT_") ||
	       text_contains_nocase(key, "JOB_TRANSFORM_");
}

static void visit_site_rule(struct visitor *visitor, const char *text)
{
	for (bool is_quoted = false; text && *text; is_quoted = !is_quoted) {
		size_t length = 0;

		while (text[length] && text[length] != '"') {
			length += text[length] == '\\' && text[length + 1] ? 2 : 1;
		}
		visit_part(visitor, is_quoted ? ROLE_PROSE : ROLE_PUBLIC, text, length);
		text += length + (text[length] == '"');
	}
}

static void visit_native(struct visitor *visitor, struct native native)
{
	for (size_t i = 0; i < native.count; i++) {
		const char *key = native.items[i].key;

		visit_text(visitor, strchr(key, '@') ? ROLE_PROSE : ROLE_PUBLIC, key);
		if (is_site_rule(key)) {
			visit_site_rule(visitor, native.items[i].value);
		} else {
			visit_wording(visitor, role_of_key(key), native.items[i].value);
		}
	}
}

static void visit_limit(struct visitor *visitor, struct limit limit)
{
	FIGURES(visitor, limit.kind, limit.value);
}

static void visit_tres_limits(struct visitor *visitor, struct tres_limits limits)
{
	for (size_t i = 0; i < limits.count; i++) {
		FIGURES(visitor, limits.items[i].scope, limits.items[i].value);
		visit_text(visitor, ROLE_PUBLIC, limits.items[i].resource);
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
	for (const struct field_spec *spec = field_specs; spec->key; spec++) {
		visit_text(visitor, spec->flags & FIELD_PUBLIC ? ROLE_PUBLIC : ROLE_PROSE,
			   request_text(request, spec->field));
		FIGURES(visitor, request_amount(request, spec->field));
	}
	FIGURES(visitor, request->max_nodes, request->memory.per, request->gpus.per);
	for (size_t i = 0; i < request->native.count; i++) {
		struct native_pair *pair = &request->native.items[i];

		if (text_after(text_or(pair->value, ""), "\"")) { /* the owner's own text */
			visit_text(visitor, ROLE_PROSE, pair->value);
		} else {
			visit_native(visitor, (struct native){pair, 1});
		}
	}
}

static void visit_job_text(struct visitor *visitor, enum member_content content, const char *text)
{
	static const enum role roles[] = {[HOLDS_PRIVATE_TEXT] = ROLE_PROSE,
					  [HOLDS_CLUSTER_WORD] = ROLE_PUBLIC,
					  [HOLDS_ID_WITH_HOST] = ROLE_REMARK,
					  [HOLDS_STATE] = ROLE_PUBLIC,
					  [HOLDS_JOB_NAME] = ROLE_JOB,
					  [HOLDS_ACCOUNT] = ROLE_ACCOUNT,
					  [HOLDS_USER] = ROLE_USER};
	const char *by = content == HOLDS_STATE && text ? strstr(text, " by ") : NULL;

	if (by) {
		visit_part(visitor, ROLE_PUBLIC, text, (size_t)(by - text));
		visit_text(visitor, ROLE_USER, by + strlen(" by "));
	} else if (content == HOLDS_SENTENCE) {
		visit_wording(visitor, ROLE_REMARK, text);
	} else {
		visit_text(visitor, roles[content], text);
	}
}

static void visit_job(struct visitor *visitor, const struct job *job)
{
	const struct job_detail *detail = job_detail_of(job);

	for (const struct job_member *member = job_members; member < job_members + job_member_count;
	     member++) {
		const void *value = job_member_of(job, member);

		switch (member->type) {
		case MEMBER_TEXT:
			visit_job_text(visitor, member->content, *(const char *const *)value);
			break;
		case MEMBER_AMOUNT:
			FIGURES(visitor, *(const int64_t *)value);
			break;
		case MEMBER_FLAG:
			FIGURES(visitor, *(const bool *)value);
			break;
		case MEMBER_ENUM:
			FIGURES(visitor, *(const unsigned *)value);
			break;
		case MEMBER_LIMIT:
			visit_limit(visitor, *(const struct limit *)value);
		}
	}
	if (detail->request) {
		visit_request(visitor, detail->request);
	}
	if (detail->record) {
		visit_native(visitor, *detail->record);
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

static void visit_gres(struct visitor *visitor, const struct gres *gres, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		TEXTS(visitor, ROLE_PUBLIC, gres[i].name, gres[i].type);
		FIGURES(visitor, gres[i].count);
	}
}

static void visit_kind(struct visitor *visitor, const struct node_kind *kind)
{
	FIGURES(visitor, kind->cpus, kind->cores, kind->sockets, kind->threads_per_core,
		kind->mem_bytes, kind->reserved_mem_bytes, kind->disk_bytes);
	TEXTS(visitor, ROLE_PUBLIC, kind->processor, kind->about);
	visit_gres(visitor, kind->gpus, kind->gpu_count);
	visit_gres(visitor, kind->gres, kind->gres_count);
	visit_words(visitor, ROLE_PUBLIC, kind->features);
	visit_words(visitor, ROLE_PUBLIC, kind->queues);
	visit_native(visitor, kind->native);
	for (size_t j = 0; kind->gpu_specs && j < kind->gpu_count; j++) {
		const struct gpu_spec *spec = &kind->gpu_specs[j];

		TEXTS(visitor, ROLE_PUBLIC, spec->model, spec->capability, spec->driver);
		FIGURES(visitor, spec->mem_bytes);
	}
}

static void visit_node(struct visitor *visitor, const struct node *node)
{
	TEXTS(visitor, ROLE_PUBLIC, node->name, node->native_state);
	visit_text(visitor, ROLE_PROSE, node->reason);
	visitor->met_opaque = visitor->met_opaque || node->own;
	FIGURES(visitor, (int64_t)node->kind->index, node->state, node->cpus_used,
		node->mem_used_bytes);
	add_figures(visitor, node->gpus_used, node->kind->gpu_count);
	if (node->gres_used) {
		add_figures(visitor, node->gres_used, node->kind->gres_count);
	}
	visit_native(visitor, node->reserved);
	for (size_t i = 0; i < node->vnodes.count; i++) {
		visit_kind(visitor, node->vnodes.items[i]->kind);
		visit_node(visitor, node->vnodes.items[i]);
	}
}

static void visit_inventory(struct visitor *visitor, const struct inventory *inventory)
{
	for (size_t i = 0; i < inventory->kind_count; i++) {
		visit_kind(visitor, inventory->kinds[i]);
	}
	for (size_t i = 0; i < inventory->node_count; i++) {
		visit_node(visitor, inventory->nodes[i]);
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
	visit_tres_limits(visitor, queue->limits);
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
		visit_tres_limits(visitor, qos->limits);
		visit_native(visitor, qos->native);
	}
	for (size_t i = 0; i < policy->account_count; i++) {
		TEXTS(visitor, ROLE_ACCOUNT, policy->accounts[i].name, policy->accounts[i].parent);
		visit_tres_limits(visitor, policy->accounts[i].limits);
	}
	for (size_t i = 0; i < policy->assoc_count; i++) {
		const struct assoc *assoc = &policy->assocs[i];

		visit_text(visitor, ROLE_ACCOUNT, assoc->account);
		TEXTS(visitor, ROLE_PUBLIC, assoc->queue, assoc->default_qos);
		visit_words(visitor, ROLE_PUBLIC, assoc->qos_names);
		visit_tres_limits(visitor, assoc->limits);
	}
}

static void visit_usage(struct visitor *visitor, const struct usage *usage)
{
	FIGURES(visitor, usage->members_known);
	for (size_t i = 0; i < usage->count; i++) {
		const struct assoc_usage *item = &usage->items[i];

		FIGURES(visitor, item->owner, item->is_default, item->has_other_accounts);
		TEXTS(visitor, ROLE_ACCOUNT, item->account, item->parent);
		visit_text(visitor, ROLE_USER, item->user);
		TEXTS(visitor, ROLE_PUBLIC, item->queue, item->qos);
		visit_tres_limits(visitor, item->used);
		visit_tres_limits(visitor, item->limits);
		if (item->fair_share) {
			add_real(visitor, item->fair_share->factor);
			add_real(visitor, item->fair_share->share);
			add_real(visitor, item->fair_share->used);
		}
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

static void visit_quota_usage(struct visitor *visitor, const struct quota_usage *usage)
{
	FIGURES(visitor, usage->used, usage->accuracy, usage->size, usage->grace_end_s,
		usage->in_doubt, usage->trial);
	visit_limit(visitor, usage->soft);
	visit_limit(visitor, usage->hard);
}

static void visit_quotas(struct visitor *visitor, const struct quota *quota)
{
	for (; quota; quota = quota->next) {
		FIGURES(visitor, quota->basis, quota->from_df, quota->is_shared);
		visit_text(visitor, ROLE_GROUP, quota->owner);
		TEXTS(visitor, ROLE_PROSE, quota->volume, quota->note, quota->path,
		      quota->real_path, quota->mount);
		visit_text(visitor, ROLE_PUBLIC, quota->filesystem_type);
		visit_quota_usage(visitor, &quota->bytes);
		visit_quota_usage(visitor, &quota->files);
		visit_words(visitor, ROLE_PROSE, quota->more_paths);
		visit_quotas(visitor, quota->others);
	}
}

void visit_snapshot(struct visitor *visitor, enum source source, const struct snapshot *snapshot)
{
	FIGURES(visitor, (int64_t)snapshot->bad_records, snapshot->caveat != NULL);
	switch (source_specs[source].content) {
	case CONTENT_SETTINGS:
		visit_settings(visitor, &snapshot->settings);
		break;
	case CONTENT_JOBS:
		visit_jobs(visitor, &snapshot->jobs);
		break;
	case CONTENT_INVENTORY:
		visit_inventory(visitor, &snapshot->inventory);
		break;
	case CONTENT_QUEUES:
		visit_queues(visitor, &snapshot->queues);
		break;
	case CONTENT_POLICY:
		visit_policy(visitor, &snapshot->policy);
		break;
	case CONTENT_USAGE:
		visit_usage(visitor, &snapshot->usage);
		break;
	case CONTENT_BALANCES:
		for (size_t i = 0; i < snapshot->balances.count; i++) {
			visit_budget(visitor, &snapshot->balances.items[i]);
		}
		break;
	case CONTENT_QUOTA:
		visit_quotas(visitor, &snapshot->quota);
	}
}
