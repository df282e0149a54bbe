#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cluster/budgets.h"

static const struct option_spec options[] = {
	{"account", 'A', "ACCOUNT", "only this account"},
	{0},
};

json_t *budget_json(const void *budgets, size_t index)
{
	const struct budget *budget = &((const struct budget_list *)budgets)->items[index];
	json_t *members = json_array();

	for (size_t i = 0; i < budget->member_count; i++) {
		const struct budget_member *member = &budget->members[i];

		json_array_append_new(members,
				      object_of("user", text_json(member->user), "spent_su",
						su_json(member->spent_msu), "reserved_su",
						su_json(member->reserved_msu)));
	}
	return object_of("name", text_json(budget->account), "default",
			 json_boolean(budget->is_default), "unit", text_json(budget->unit),
			 "limit_su", limit_json(budget->limit_msu, su_json), "spent_su",
			 su_json(budget->spent_msu), "reserved_su", su_json(budget->reserved_msu),
			 "left_su", limit_json(budget->left_msu, su_json), "capped_by",
			 text_json(budget->capped_by), "members", members);
}

static void print_budgets(struct invocation *call, const struct budget_list *budgets)
{
	struct table table = budgets_table(budgets);
	struct words notes = {0};

	print_table(&table);
	for (size_t i = 0; i < budgets->count; i++) {
		const struct budget *budget = &budgets->items[i];
		struct words own = budget_notes(call->cluster, budget, &call->arena);

		for (size_t j = 0; j < own.count; j++) {
			words_add_unique(&notes, &call->arena, own.items[j]);
		}
		if (budget->member_count) {
			table = members_table(budget);
			putchar('\n');
			say(stdout, budget_tone(budget), "%s: %s", budget->account,
			    budget_headline(budget).text);
			print_table(&table);
		}
	}
	putchar('\n');
	for (size_t i = 0; i < notes.count; i++) {
		say_wrapped(stdout, TONE_MUTED, 0, notes.items[i]);
	}
}

static bool keep_account(struct invocation *call, struct budget_list *budgets, const char *name)
{
	struct words names = {0};

	for (size_t i = 0; i < budgets->count; i++) {
		if (text_equal_nocase(budgets->items[i].account, name)) {
			*budgets = (struct budget_list){&budgets->items[i], 1};
			return true;
		}
		words_add(&names, &call->arena, budgets->items[i].account);
	}
	return name_exists(call, "account of yours", name, names);
}

static enum exit_code run(struct invocation *call)
{
	struct budget_list budgets;
	enum exit_code code = EXIT_WELL;

	fetch(call, budgets_sources(call->cluster));
	fetch(call, budgets_sources(call->cluster)); /* more, if usage is hidden */
	bool is_known = budgets_read(call->cluster, &call->arena, &budgets);

	if (is_known && option(call, "account") &&
	    !keep_account(call, &budgets, option(call, "account"))) {
		return EXIT_USAGE;
	}
	if (call->json) {
		report_begin(call);
		report_list("accounts", is_known, budgets.count, budget_json, &budgets);
		report_end();
	} else if (budgets.count) {
		print_budgets(call, &budgets);
	} else if (is_known) {
		say(stdout, TONE_PLAIN,
		    "The scheduler holds no account for you, so there is no budget to show.");
	}
	for (size_t i = 0; i < budgets.count; i++) {
		if (budget_is_unknown(&budgets.items[i])) {
			complain("what is left in %s could not be found out",
				 budgets.items[i].account);
			code = EXIT_UNKNOWN;
		} else if (budget_is_spent(&budgets.items[i]) && code == EXIT_WELL) {
			code = EXIT_BAD_NEWS;
		}
	}
	return report_sources(call, code);
}

const struct command budget_command = {
	.name = "budget",
	.summary = "service units: the limit, spent, reserved and left",
	.about = "Shows the budget of each of your accounts, and each member's share. Exits 1 if "
		 "one has nothing left.",
	.examples = "berth budget\tall of your accounts\n"
		    "berth budget -A team1 --json\tone of them, for a script",
	.options = options,
	.run = run,
};
