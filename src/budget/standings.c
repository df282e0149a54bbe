#include "budget/standings.h"

#include "base/date.h"
#include "base/sort.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "budget/hidden_jobs.h"
#include "budget/members.h"
#include "storage/disks.h"

const char *const standing_order_names[STANDING_ORDER_COUNT] = {
	"name", "spent", "reserved", "left", "used", "run-out", "storage", "waste"};

unsigned standings_sources(const struct cluster *cluster, const struct team_list *teams)
{
	unsigned sources = budgets_sources(cluster) | WANT(SOURCE_STORAGE);

	for (size_t i = 0; i < teams->count; i++) {
		if (!team_counts_jobs(&teams->items[i])) {
			sources |= WANT(SOURCE_PAST_JOBS) | WANT(SOURCE_MEMBERS);
		}
	}
	return teams->count ? sources : 0;
}

/* The scheduler shows a user only the budgets of their own accounts. */
static struct budget find_budget(const struct budget_list *budgets, const struct team *team)
{
	const struct budget *found = FIND_BY(budgets->items, budgets->count, team, team->name);

	if (found) {
		return *found;
	}
	return (struct budget){
		.kind = BUDGET_SITE,
		.name = team->name,
		.team = team->name,
		.account = team->account,
		.limit_msu = limit_of(team->budget_msu, "the team"),
		.spent_msu = UNKNOWN,
		.reserved_msu = UNKNOWN,
	};
}

static void add_up_waste(struct standing *standing)
{
	const struct budget *budget = &standing->budget;

	standing->wasted_msu = standing->jobs = UNKNOWN;
	if (budget->kind != BUDGET_TEAM || !known(budget->spent_msu)) {
		return;
	}
	standing->jobs = 0;
	for (size_t i = 0; i < budget->member_count; i++) {
		standing->jobs += budget->members[i].jobs;
		if (budget->members[i].measured_jobs) {
			standing->wasted_msu = amount_add(max64(standing->wasted_msu, 0),
							  budget->members[i].wasted_msu);
		}
	}
}

static void add_note(struct standings *standings, bool applies, const char *note,
		     struct arena *arena)
{
	if (applies) {
		words_add_unique(&standings->notes, arena, note);
	}
}

static void add_notes(struct standings *standings, const struct standing *standing,
		      const struct ledger *ledger, struct arena *arena)
{
	add_note(standings, ledger->seems_hidden, UNSEEN_JOBS_NOTE, arena);
	add_note(standings, ledger->only_mine && !ledger->seems_hidden,
		 "The site hides other users' jobs; an account's coordinator can see them.", arena);
	add_note(standings, ledger->guessed,
		 "Some jobs ran under a QOS that no longer exists, and are counted at the full "
		 "rate.",
		 arena);
	add_note(standings, !team_counts_jobs(standing->team) && !known(standing->budget.spent_msu),
		 "A team with no start has its account's figures, where the scheduler shows them; "
		 "with a start, berth adds up its jobs.",
		 arena);
	add_note(standings, known(standing->runs_out_s) && standing->runs_out_s != INT64_MAX,
		 "The day of running out is an estimate, at the rate of the last 14 days.", arena);
	add_note(standings, known(standing->wasted_msu),
		 "Wasted is an estimate of what the measured jobs held and did not use.", arena);
	add_note(standings,
		 standing->storage.soft.kind == LIMIT_SET &&
			 (!known(standing->storage.used) ||
			  standing->storage.accuracy == USE_AT_LEAST),
		 "Storage is ? or a minimum (+) where no tool shows the members' use; 'berth team "
		 "--scan' measures what you may read.",
		 arena);
}

struct standings standings_read(const struct cluster *cluster, const struct team_list *teams,
				struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct standings standings = {arena_alloc(arena, teams->count * sizeof(struct standing)),
				      teams->count, .now_s = facts.now_s};
	struct place_list places = places_read(cluster, arena);
	struct job_groups of_teams = {.jobs = facts.team_jobs},
			  of_accounts = {.jobs = facts.past_jobs};
	struct budget_list budgets;

	budgets_read(cluster, arena, &budgets);
	for (size_t i = 0; i < teams->count; i++) {
		struct standing *standing = &standings.items[i];
		struct budget *budget = &standing->budget;
		SCOPED(arena_fini) struct arena scratch = {0};
		struct job_groups none = {0}, *groups = &none;

		standing->team = &teams->items[i];
		*budget = find_budget(&budgets, standing->team);
		members_read(cluster, budget, arena);
		if (budget->kind != BUDGET_SITE) {
			groups = budget->kind == BUDGET_TEAM ? &of_teams : &of_accounts;
		}
		struct forecast forecast =
			forecast_of(cluster, budget, ledger_of(cluster, budget, groups, &scratch));

		standing->rate_msu = forecast.rate_msu;
		standing->runs_out_s = forecast.runs_out_s;
		standing->storage = team_storage(places, standing->team, NULL, arena).bytes;
		add_up_waste(standing);
		add_notes(&standings, standing, &forecast.ledger, arena);
	}
	arena_fini(&of_teams.arena);
	arena_fini(&of_accounts.arena);
	return standings;
}

struct words standings_due_scans(const struct cluster *cluster, const struct team_list *teams,
				 struct arena *arena)
{
	struct place_list places = places_read(cluster, arena);

	places.scans = (struct words){0};
	for (size_t i = 0; i < teams->count && disks_are_here(cluster); i++) {
		team_storage(places, &teams->items[i], &places.scans, arena);
	}
	return places_due_scans(places, arena);
}

static int64_t negated(int64_t amount)
{
	return amount_subtract(0, amount);
}

/* The lowest comes first. */
static int64_t sort_key(const struct standing *standing, enum standing_order order)
{
	const struct budget *budget = &standing->budget;
	double used = budget_used_fraction(budget);
	const int64_t keys[STANDING_ORDER_COUNT] = {
		[STANDING_BY_SPENT] = negated(budget->spent_msu),
		[STANDING_BY_RESERVED] = negated(budget->reserved_msu),
		[STANDING_BY_LEFT] = limit_or(budget->left_msu, UNKNOWN),
		[STANDING_BY_USED] = used < 0 ? UNKNOWN : negated(amount_from_real(used * 1e9)),
		[STANDING_BY_RUN_OUT] = budget_is_spent(budget) ? 0 : standing->runs_out_s,
		[STANDING_BY_STORAGE] = negated(standing->storage.used),
		[STANDING_BY_WASTE] = negated(standing->wasted_msu),
	};

	return keys[order];
}

static const char *name_of(const void *standing)
{
	return ((const struct standing *)standing)->team->name;
}

void standings_sort(struct standings *standings, enum standing_order order, bool reversed)
{
	SCOPED(arena_fini) struct arena scratch = {0};
	size_t count = standings->count;
	struct standing *old = arena_copy(&scratch, standings->items, count * sizeof *old);
	struct keyed *keyed = arena_alloc(&scratch, count * sizeof *keyed);

	for (size_t i = 0; i < count; i++) {
		keyed[i].item = &old[i];
	}
	sort_by_text(keyed, count, name_of);
	for (size_t i = 0; i < count; i++) {
		int64_t key =
			order == STANDING_BY_NAME ? (int64_t)i : sort_key(keyed[i].item, order);

		/* What is unknown stays last. */
		keyed[i].key = reversed ? negated(key) : key;
		keyed[i].key = known(key) ? min64(keyed[i].key, INT64_MAX - 1) : INT64_MAX;
	}
	sort_by_key(keyed, count);
	for (size_t i = 0; i < count; i++) {
		standings->items[i] = *(const struct standing *)keyed[i].item;
	}
}

static bool has_one_currency(const struct standings *standings)
{
	for (size_t i = 1; i < standings->count; i++) {
		if (!currency_equal(standings->items[i].budget.currency,
				    standings->items->budget.currency)) {
			return false;
		}
	}
	return true;
}

const char *standings_summary(const struct standings *standings, struct arena *arena)
{
	struct label teams = format_counted((int64_t)standings->count, "team");
	int64_t spent_msu = has_one_currency(standings) ? 0 : UNKNOWN, empty = 0, early = 0;
	struct buf out = {0};

	for (size_t i = 0; i < standings->count; i++) {
		const struct standing *standing = &standings->items[i];

		spent_msu = amount_add(spent_msu, standing->budget.spent_msu);
		empty += budget_is_spent(&standing->budget);
		early += known(standing->runs_out_s) &&
			 standing->runs_out_s < standing->team->until_s;
	}
	buf_add(&out, teams.text);
	if (known(spent_msu) && standings->count) {
		buf_printf(&out, " spent %s",
			   currency_format(standings->items->budget.currency, spent_msu).text);
	}
	if (empty) {
		buf_printf(&out, "; %s with nothing left", format_count(empty).text);
	}
	if (early) {
		buf_printf(&out, "; %s likely to run out before the term ends",
			   format_count(early).text);
	}
	buf_add(&out, ".");
	return buf_finish(&out, arena);
}

struct label standing_storage(const struct standing *standing)
{
	const struct quota_usage *storage = &standing->storage;
	bool has_limit = storage->soft.kind == LIMIT_SET;

	if (!has_limit && !known(storage->used)) {
		return (struct label){""};
	}
	return label_printf("%s%s%s%s%s", storage->accuracy == USE_SCANNED ? "~" : "",
			    format_bytes(storage->used).text,
			    known(storage->used) && storage->accuracy == USE_AT_LEAST ? "+" : "",
			    has_limit ? " of " : "",
			    has_limit ? format_bytes(storage->soft.value).text : "");
}

static double storage_fraction(const struct standing *standing)
{
	const struct quota_usage *storage = &standing->storage;

	return amount_fraction(storage->used, limit_or(storage->soft, UNKNOWN));
}

const char *standing_warning(const struct standing *standing, double mark, struct arena *arena)
{
	struct words parts = {0};

	if (budget_is_past(&standing->budget, mark)) {
		words_printf(&parts, arena, "%s", budget_headline(&standing->budget).text);
	}
	if (storage_fraction(standing) >= mark) {
		words_printf(&parts, arena, "storage is at %s", standing_storage(standing).text);
	}
	return parts.count ? words_join(arena, parts, "; ") : NULL;
}

enum {
	TEAM,
	MEMBERS,
	ACCOUNT,
	JOBS,
	FIGURES,
	RUNS_OUT = FIGURES + BUDGET_USED + 1,
	STORAGE,
	WASTED,
	COLUMN_COUNT
};

static const struct column columns[COLUMN_COUNT] = {
	[TEAM] = {"TEAM", .min_width = 9},
	[MEMBERS] = {"MEMBERS", .right = true, .spare = 7, .optional = true},
	[ACCOUNT] = {"ACCOUNT", .spare = 6, .optional = true},
	[JOBS] = {"JOBS", .right = true, .spare = 5, .optional = true},
	[FIGURES] = {"LIMIT", .right = true, .spare = 3},
	{"SPENT", .right = true},
	{"RESERVED", .right = true},
	{"LEFT", .right = true},
	{"UNIT", .optional = true},
	{"", .spare = 4, .optional = true, .gauge = 16},
	{"USED", .right = true, .spare = 2, .optional = true},
	[RUNS_OUT] = {"RUNS OUT", .optional = true},
	[STORAGE] = {"STORAGE", .right = true, .optional = true},
	[WASTED] = {"WASTED", .right = true, .spare = 1},
};

static void fill_run_out(const struct standing *standing, int64_t now_s, struct cell *cell)
{
	int64_t end_s = standing->runs_out_s, term_s = standing->team->until_s;

	if (budget_is_spent(&standing->budget)) {
		buf_add(&cell->text, "ran out");
		cell->tone = TONE_BAD;
	} else if (!known(end_s)) {
		buf_add(&cell->text, standing->budget.left_msu.kind == LIMIT_NONE ? "" : "?");
	} else if (end_s == INT64_MAX || (term_s && end_s >= term_s)) {
		buf_add(&cell->text, "lasts");
		cell->tone = TONE_MUTED;
	} else {
		/* Within half a year, the year goes without saying. */
		buf_printf(&cell->text, "~%s",
			   date_format(end_s, end_s - now_s < 180 * DAY_S ? end_s : now_s).text);
		cell->tone = term_s || end_s - now_s < 14 * DAY_S ? TONE_WARNING : TONE_PLAIN;
	}
}

static void fill(const void *context, size_t index, size_t column, struct cell *cell)
{
	const struct standings *standings = context;
	const struct standing *standing = &standings->items[index];
	const struct budget *budget = &standing->budget;

	if (column == TEAM || column == ACCOUNT) {
		buf_add(&cell->text, column == TEAM ? standing->team->name
						    : text_or(standing->team->account, ""));
		cell->tone = column == TEAM ? TONE_STRONG : TONE_MUTED;
	} else if (column == MEMBERS) {
		buf_add(&cell->text, budget->users.count
					     ? format_count((int64_t)budget->users.count).text
					     : "all");
	} else if (column == JOBS) {
		buf_add(&cell->text,
			known(standing->jobs) ? format_count(standing->jobs).text : "");
	} else if (column == FIGURES + BUDGET_UNIT && !currency_is_su(budget->currency)) {
		buf_add(&cell->text, currency_name(budget->currency).text);
	} else if (column == RUNS_OUT) {
		fill_run_out(standing, standings->now_s, cell);
	} else if (column == STORAGE) {
		buf_add(&cell->text, standing_storage(standing).text);
	} else if (column == WASTED) {
		buf_add(&cell->text, format_su(standing->wasted_msu).text);
	} else {
		budget_fill(budget, (enum budget_column)(column - FIGURES), cell);
	}
	if (column == STORAGE && storage_fraction(standing) >= NEARLY_FULL) {
		cell->tone = storage_fraction(standing) >= 1 ? TONE_BAD : TONE_WARNING;
	}
}

struct table standings_table(const struct standings *standings)
{
	return (struct table){columns, COLUMN_COUNT, standings->count, fill, standings};
}
