#include "budget/period.h"

#include "base/date.h"
#include "base/text.h"
#include "session/spans.h"

bool period_parse_time(const char *text, int64_t now_s, int64_t *time_s, struct error *err)
{
	int64_t ago_s;

	if (date_parse(text, time_s, err)) {
		return true;
	}
	if (!parse_duration(text, &ago_s, err)) {
		return error_set(
			err, "takes a date such as 2026-09-01, or a period such as 2d; not '%s'",
			text);
	}
	*time_s = max64(amount_subtract(now_s, ago_s), 1);
	return true;
}

int64_t period_start_s(const struct period *period, int64_t now_s, int days)
{
	return period->since_s ? period->since_s
			       : max64(min64(period->until_s, now_s) - days * DAY_S, 1);
}

static struct label day_or_time(int64_t time_s, int64_t day_s, int64_t now_s)
{
	return date_midnight(time_s, 0) == time_s ? date_format(day_s, now_s)
						  : format_time(time_s, now_s);
}

struct label period_describe(int64_t since_s, int64_t until_s, int64_t now_s)
{
	struct label start = day_or_time(since_s, since_s, now_s);

	return until_s == NO_END ? label_printf("since %s", start.text)
				 : label_printf("from %s to %s", start.text,
						day_or_time(until_s, until_s - 1, now_s).text);
}

enum source period_budgets_source(struct cluster *cluster, const struct period *period,
				  const struct budget_list *budgets, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct span span = {period_start_s(period, facts.now_s, CHARTED_DAYS),
			    .until_s = period->until_s};

	words_add_if_set(&span.users, arena, period->user);
	for (size_t i = 0; i < budgets->count && facts.policy; i++) {
		if (budget_is_schedulers(&budgets->items[i])) {
			span.accounts = words_copy(arena, policy_my_accounts(facts.policy, arena));
			return span.accounts.count && cluster_choose_span(cluster, span)
				       ? SOURCE_SPAN
				       : SOURCE_PAST_JOBS;
		}
	}
	return SOURCE_TEAM_JOBS;
}

/* What is kept for the table of teams serves their history too. */
static struct span teammates_span(const struct cluster *cluster, const struct teammates *teammates,
				  struct arena *arena)
{
	struct team_list teams = {0};

	if (!teammates->teams.count) {
		return (struct span){.accounts = words_copy(arena, teammates->accounts)};
	}
	for (size_t i = 0; i < teammates->teams.count; i++) {
		struct team team = teammates->teams.items[i];

		if (!team_counts_jobs(&team)) {
			team.since_s = 0; /* so that teams_span takes it in */
			*ARENA_PUSH(arena, teams.items, teams.count) = team;
		}
	}
	const struct team_list *all = &cluster_profile(cluster)->teams;

	ARENA_APPEND(arena, teams.items, teams.count, all->items, all->count);
	return teams_span(&teams, arena);
}

enum source period_history_source(struct cluster *cluster, const struct period *period,
				  const struct teammates *teammates, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	const char *user = text_or(period->user, facts.user->name);
	bool is_own = !teammates && text_equal(user, facts.user->name);
	enum source usual = is_own ? SOURCE_HISTORY : SOURCE_TEAM_HISTORY;
	struct span span = teammates ? teammates_span(cluster, teammates, arena)
				     : (struct span){.users = words_copy(arena, WORDS(user)),
						     .only_ended = true};

	span.since_s = period_start_s(period, facts.now_s, HISTORY_DAYS);
	span.until_s = period->until_s;
	/* A second may have passed since "14d" was read. */
	if ((is_own || teammates) && span.since_s >= facts.now_s - HISTORY_DAYS * DAY_S - 1) {
		return usual;
	}
	return (span.users.count || span.accounts.count) && cluster_choose_span(cluster, span)
		       ? SOURCE_SPAN
		       : usual;
}

const struct job_list *period_jobs(const struct cluster *cluster, enum source source)
{
	struct facts facts = cluster_facts(cluster);
	const struct job_list *const lists[SOURCE_COUNT] = {
		[SOURCE_HISTORY] = facts.history,     [SOURCE_TEAM_HISTORY] = facts.team_history,
		[SOURCE_PAST_JOBS] = facts.past_jobs, [SOURCE_SPAN] = facts.span_jobs,
		[SOURCE_TEAM_JOBS] = facts.team_jobs,
	};

	return lists[source];
}

struct ledger period_ledger(const struct cluster *cluster, const struct period *period,
			    enum source source, struct budget *budget, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct job_groups groups = {0};
	struct job_list none = {0};
	struct budget part = *budget;

	if (budget->kind == BUDGET_TEAM) {
		groups.jobs = facts.team_jobs;
		part.since_s = max64(budget->since_s, period->since_s);
	} else if (budget_is_schedulers(budget)) {
		groups.jobs = period_jobs(cluster, source);
		part.since_s = max64(period_start_s(period, facts.now_s, CHARTED_DAYS),
				     groups.jobs ? groups.jobs->since_s : 0);
	}
	part.until_s = min64(budget->until_s ? budget->until_s : NO_END, period->until_s);
	if (period->user && part.users.count && !words_contain_nocase(part.users, period->user)) {
		groups.jobs = &none;
		part.users.count = 0;
	} else if (period->user) {
		part.users = words_copy(arena, WORDS(period->user));
	}
	struct ledger ledger = ledger_of(cluster, &part, &groups, arena);

	arena_fini(&groups.arena);
	ledger_sort(&ledger);
	ledger_add_up(&ledger, facts.user->name, &part, arena);
	budget->spent_msu = budget->has_other_accounts && !period->user ? UNKNOWN : part.spent_msu;
	budget->members = part.members;
	budget->member_count = part.member_count;
	return ledger;
}

struct job_list period_ended_jobs(const struct job_list *jobs, const struct period *period,
				  const struct teammates *teammates, struct arena *arena)
{
	struct job_list ended = {.items = arena_alloc(arena, jobs->count * sizeof(struct job *)),
				 .since_s = jobs->since_s,
				 .hides_others = jobs->hides_others};

	for (size_t i = 0; i < jobs->count; i++) {
		struct job *job = jobs->items[i];
		int64_t end_s = job_detail_of(job)->end_s;

		if (job_has_ended(job) && (!period->since_s || end_s >= period->since_s) &&
		    end_s < period->until_s &&
		    (!period->user || text_equal_nocase(job->user, period->user)) &&
		    (!teammates || teammates_have_job(teammates, job))) {
			ended.items[ended.count++] = job;
		}
	}
	return ended;
}

struct days_spent period_days(const struct ledger *ledger, bool is_whole, int64_t max,
			      struct arena *arena)
{
	int64_t last_s = min64(ledger->now_s, ledger->until_s - 1);
	int64_t first_s = is_whole ? date_midnight(ledger->since_s, 0)
				   : date_midnight(last_s, 1 - CHARTED_DAYS);
	int64_t days = max64((date_midnight(last_s, 1) - first_s + DAY_S / 2) / DAY_S, 0);
	struct days_spent spent = {.days_in_each = (int)(max64(days - 1, 0) / max + 1)};

	spent.count = (size_t)((days + spent.days_in_each - 1) / spent.days_in_each);
	spent.bounds_s = arena_alloc(arena, (spent.count + 1) * sizeof *spent.bounds_s);
	spent.spent_msu = arena_alloc(arena, spent.count * sizeof *spent.spent_msu);
	for (size_t i = 0; i <= spent.count; i++) {
		spent.bounds_s[i] = date_midnight(first_s, (int)i * spent.days_in_each);
	}
	ledger_divide(ledger, spent.bounds_s, spent.count, spent.spent_msu);
	return spent;
}
