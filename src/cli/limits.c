#include "inventory/limits.h"

#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"

static const struct option_spec options[] = {
	{"queue|partition", 'p', "NAME", "only those that apply in this queue"},
	{"account", 'A', "ACCOUNT", "only those that apply to this account"},
	{"qos", 'q', "QOS", "only those that apply to this QOS"},
	{0},
};

static json_t *limit_row_json(const void *context, size_t index)
{
	const struct limit_row *row = &((const struct limit_rows *)context)->items[index];

	return object_of("source", text_json(row->limit.source), "resource",
			 text_json(row->limit.resource), "scope",
			 text_json(scope_name(row->limit.scope)), "value",
			 amount_json(row->limit.value), "in_use", amount_json(row->in_use),
			 "queues", words_json(row->queues));
}

static json_t *assoc_json(const void *context, size_t index)
{
	const struct policy *policy = context;
	const struct assoc *member = &policy->assocs[index];

	return object_of("name", text_json(member->account), "default",
			 json_boolean(text_equal(member->account, policy->default_account)),
			 "queue", text_json(member->queue), "qos", words_json(member->qos_names),
			 "default_qos", text_json(member->default_qos));
}

static void print_assocs(const struct policy *policy, const char *queue_word, struct arena *arena)
{
	for (size_t i = 0; i < policy->assoc_count; i++) {
		const struct assoc *member = &policy->assocs[i];
		struct buf line = {0};

		buf_printf(&line, "Account %s%s", member->account,
			   text_equal(member->account, policy->default_account) ? " (your default)"
										: "");
		if (member->queue) {
			buf_printf(&line, " in %s %s", queue_word, member->queue);
		}
		buf_printf(&line, ": QOS %s",
			   text_or(words_phrase(arena, member->qos_names, "or"), "none"));
		if (member->default_qos && member->qos_names.count > 1) {
			buf_printf(&line, "; the default is %s", member->default_qos);
		}
		output_wrapped(stdout, TONE_PLAIN, 0, buf_finish(&line, arena));
	}
}

static bool names_exist(struct invocation *call, const struct facts *facts)
{
	struct words queues = {0}, qos = {0};

	for (size_t i = 0; i < facts->queues->count; i++) {
		words_add(&queues, &call->arena, facts->queues->items[i].name);
	}
	for (size_t i = 0; facts->policy && i < facts->policy->qos_count; i++) {
		words_add(&qos, &call->arena, facts->policy->qos[i].name);
	}
	if (!name_exists(call, cluster_queue_word(call->cluster), option_value(call, "queue"),
			 queues)) {
		return false;
	}
	return !facts->policy ||
	       (name_exists(call, "account of yours", option_value(call, "account"),
			    policy_my_accounts(facts->policy, &call->arena)) &&
		name_exists(call, "QOS", option_value(call, "qos"), qos));
}

/* The limits of such a QOS are percentages of the nodes. */
static bool has_relative_qos(const struct policy *policy)
{
	for (size_t i = 0; policy && i < policy->qos_count; i++) {
		if (words_contain_nocase(policy->qos[i].flags, "Relative")) {
			return true;
		}
	}
	return false;
}

static enum exit_code run(struct invocation *call)
{
	fetch_sources(call, WANT_RULES & ~WANT(SOURCE_NODES));
	if (has_relative_qos(cluster_facts(call->cluster).policy)) {
		fetch_sources(call, WANT_RULES);
	}

	struct facts facts = cluster_facts(call->cluster);
	struct limit_rows rows = limits_choose(call->cluster, option_value(call, "queue"),
					       option_value(call, "account"),
					       option_value(call, "qos"), &call->arena);
	struct table table = limits_table(&rows);

	if (rows.known && !names_exist(call, &facts)) {
		return EXIT_USAGE;
	}
	if (call->json) {
		json_out_begin(call);
		json_out_list("accounts", facts.policy != NULL,
			      facts.policy ? facts.policy->assoc_count : 0, assoc_json,
			      facts.policy);
		/* Limits are found by queue, so without queues they are not known. */
		json_out_list("limits", rows.known && facts.queues->count, rows.count,
			      limit_row_json, &rows);
		json_out_end();
	} else if (rows.known) {
		if (facts.policy && facts.policy->assoc_count) {
			print_assocs(facts.policy, rows.queue_word, &call->arena);
			putchar('\n');
		}
		if (rows.count) {
			print_table(&table);
		} else if (!facts.policy) {
			output_line(stdout, TONE_PLAIN,
				    "berth knows of no limits here; the site may still have some.");
		} else {
			output_line(stdout, TONE_PLAIN,
				    "No limit applies, or no %s is open to you; see 'berth %ss'.",
				    rows.queue_word, rows.queue_word);
		}
	}
	return print_source_errors(call, EXIT_OK);
}

const struct command limits_command = {
	.name = "limits",
	.summary = "what you may use, and how much of it is in use",
	.about = "Lists your accounts, where the scheduler keeps any, and each limit that applies "
		 "to your jobs, with where it is set. A limit that another one overrides is left "
		 "out.",
	.examples = "berth limits\tevery limit that can delay a job\n"
		    "berth limits -p gpu\tin one partition or queue",
	.options = options,
	.run = run,
};
