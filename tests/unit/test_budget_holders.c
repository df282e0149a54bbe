/* Who holds a budget, in what unit, and what is known of it. The replies are made up. */
#include "adapter/slurm/slurm.h"
#include "model/payer.h"
#include "model/verdict.h"
#include "tests/support/reply.h"

#define QOS_TITLES "Name|Flags|GrpTRESMins\n"
#define MEMBER_TITLES "Def Acct|Account|User|Partition|QOS|Def QOS|GrpTRESMins\n"
#define ACCOUNT_TITLES "Account|ParentName|User|GrpTRESMins\n"
#define IN_LAB "lab|lab|alice||normal||\n"

static struct snapshot *settings(void)
{
	return reply_read(&slurm_settings_reader, NULL,
			  reply_step("config", test_read("tests/fixtures/slurm-25.11/config.txt"),
				     0, ""))
		.snapshot;
}

/* USAGE may be NULL, for a source that was not read. */
static struct facts site(const char *qos, const char *members, const char *accounts,
			 const char *usage)
{
	static const struct user alice = {.name = "alice"};
	const char *steps =
		text("%s%s%s", reply_step("qos", text(QOS_TITLES "%s", qos), 0, ""),
		     reply_step("memberships", text(MEMBER_TITLES "%s", members), 0, ""),
		     reply_step("accounts", text(ACCOUNT_TITLES "%s", accounts), 0, ""));
	struct snapshot *config = settings();

	return (struct facts){
		.user = &alice,
		.settings = &config->settings,
		.policy = &reply_read(&slurm_limits_reader, config, steps).snapshot->policy,
		.usage = usage ? &reply_read(&slurm_usage_reader, config,
					     reply_step("assoc_mgr", usage, 0, ""))
					  .snapshot->usage
			       : NULL,
	};
}

/* A line for each: its title, unit and what is left. */
static const char *listed(struct facts facts)
{
	struct budget_list budgets;
	const char *lines = "";

	assert_true(slurm_budgets(&facts, &test_arena, &budgets));
	for (size_t i = 0; i < budgets.count; i++) {
		const struct budget *budget = &budgets.items[i];

		lines = text("%s%s: %s %s\n", lines, budget_title(budget, &test_arena),
			     limit_format(budget->left_msu, format_su).text,
			     currency_name(budget->currency).text);
	}
	return lines;
}

static const char *lab_usage(const char *minutes, const char *more)
{
	return text(
		"ClusterName=c Account=lab UserName= Partition= GrpTRESMins=%s GrpTRESRunMins=\n"
		"ClusterName=c Account=lab UserName=alice(1001) Partition= GrpTRESRunMins=\n%s",
		minutes, more);
}

static void an_account_is_unlimited_only_if_some_qos_is(void **state)
{
	const char *qos = "normal||\ngrant||billing=6000\nextra||billing=600\n";
	const char *usage = lab_usage("", "QOS=grant(2) GrpTRESMins=billing=6000(1200)\n"
					  "QOS=extra(3) GrpTRESMins=billing=600(900)\n");

	assert_string_equal(
		listed(site(qos, "lab|lab|alice||grant,extra|grant|\n", "lab|||\n", usage)),
		"QOS grant: 80 SU\nlab: 80 SU\nQOS extra: -5 SU\n");
	assert_string_equal(
		listed(site(qos, "lab|lab|alice||grant,normal|grant|\n", "lab|||\n", usage)),
		"QOS grant: 80 SU\nlab: none CPU-hours\n");
}

static void a_limit_of_nothing_bars_a_resource_and_is_no_budget(void **state)
{
	assert_string_equal(listed(site("normal||\n", IN_LAB, "lab|||\n",
					lab_usage("cpu=600(60),gres/gpu=0(0)", ""))),
			    "lab: 9 CPU-hours\n");
	assert_string_equal(
		listed(site("normal||\n", IN_LAB, "lab|||\n", lab_usage("cpu=0(0)", ""))),
		"lab: 0 CPU-hours\n");
}

static void any_tres_can_be_a_budget(void **state)
{
	assert_string_equal(
		listed(site("normal||\n", IN_LAB, "lab|||\n",
			    lab_usage("mem=614400(61440),node=600(60),gres/gpu:a100=120(60)", ""))),
		"lab: 1 a100 GPU-hours\nlab: 9 GB-hours\nlab: 9 node-hours\n");
}

static void what_is_unread_or_hidden_is_unknown(void **state)
{
	struct facts facts = site("normal||\n", IN_LAB, "lab|||\n", lab_usage("", ""));

	assert_string_equal(listed(facts), "lab: none CPU-hours\n");
	assert_true(payers_find(&facts, NULL, "lab", "normal").is_known);
	facts.policy = NULL; /* so a QOS may hold one */
	assert_string_equal(listed(facts), "lab: ? CPU-hours\n");
	assert_false(payers_find(&facts, NULL, "lab", "normal").is_known);

	assert_string_equal(listed(site("normal||gres/gpu=60\n", IN_LAB, "lab|||\n", NULL)),
			    "QOS normal: ? GPU-hours\nlab: ? GPU-hours\n");

	facts = site("normal||\n", IN_LAB, "", NULL);
	assert_false(payers_find(&facts, NULL, "lab", "normal").is_known);
	facts = site("normal||\n", IN_LAB, "lab|dept||\n", NULL);
	assert_false(payers_find(&facts, NULL, "lab", "normal").is_known);
}

static struct cost costing(const char *resource, int64_t msu)
{
	return (struct cost){true, msu, msu, "",
			     .prices = {{{{resource, 0}, msu, msu, UNKNOWN}}, 1}};
}

static void unlike_units_are_never_added_up(void **state)
{
	struct cost cost = costing(RESOURCE_GPU, 1000);

	cost_add(&cost, costing(RESOURCE_CPU, 8000), &test_arena);
	assert_string_equal(cost_format(cost).text, "8 CPU-hours and 1 GPU-hour");
	cost_widen(&cost, costing(RESOURCE_CPU, 4000));
	assert_string_equal(cost_format(cost).text, "4 to 8 CPU-hours and 0 to 1 GPU-hour");
}

static void each_of_many_accounts_is_found_in_any_case(void **state)
{
	enum { COUNT = 20000 };
	struct policy policy = {0};

	for (int i = 0; i < COUNT; i++) {
		policy_add_account(&policy, &test_arena,
				   (struct account){.name = text("lab%d", i)});
	}
	for (int i = 0; i < COUNT; i++) {
		assert_ptr_equal(policy_account(&policy, text("LAB%d", i)), &policy.accounts[i]);
	}
	assert_null(policy_account(&policy, "lab"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_account_is_unlimited_only_if_some_qos_is),
		cmocka_unit_test(a_limit_of_nothing_bars_a_resource_and_is_no_budget),
		cmocka_unit_test(any_tres_can_be_a_budget),
		cmocka_unit_test(what_is_unread_or_hidden_is_unknown),
		cmocka_unit_test(unlike_units_are_never_added_up),
		cmocka_unit_test(each_of_many_accounts_is_found_in_any_case),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
