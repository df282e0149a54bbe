#include "adapter/slurm/ctld/reservation.h"

#include "adapter/slurm/common/values.h"
#include "base/hostlist.h"
#include "base/text.h"

/* Nobody waits for a reservation that ends later than this. */
enum { FAR_OFF_S = 90 * DAY_S };

static const char *field(const struct reservation *reservation, const char *key)
{
	return slurm_text(native_get(reservation->native, key));
}

static bool has_flag(const struct reservation *reservation, const char *flag)
{
	return slurm_list_has(field(reservation, "Flags"), flag);
}

/* The longest from one of its starts to the next; 0 if it does not repeat. */
static int64_t reservation_period_s(const struct reservation *reservation)
{
	static const struct {
		const char *flag;
		int64_t period_s;
	} periods[] = {{"HOURLY", HOUR_S},
		       {"DAILY", DAY_S},
		       {"WEEKDAY", 3 * DAY_S},
		       {"WEEKEND", 6 * DAY_S},
		       {"WEEKLY", 7 * DAY_S}};

	for (size_t i = 0; i < COUNT_OF(periods); i++) {
		if (has_flag(reservation, periods[i].flag)) {
			return periods[i].period_s;
		}
	}
	return 0;
}

bool reservation_confines(const struct reservation *reservation)
{
	return reservation && reservation->nodes && !has_flag(reservation, "FLEX") &&
	       !has_flag(reservation, "ANY_NODES");
}

bool reservation_is_of_cores(const struct reservation *reservation)
{
	return field(reservation, "CoreIDs") != NULL;
}

int64_t reservation_cpus_on(const struct reservation *reservation, const struct node *node)
{
	const struct native_pair *pairs = reservation->native.items;

	if (!node_is_among(reservation->nodes, node)) {
		return 0;
	}
	for (size_t i = 1; i < reservation->native.count; i++) {
		if (text_equal(pairs[i - 1].value, node->name) &&
		    text_equal(pairs[i].key, "CoreIDs")) {
			return amount_multiply(slurm_count_ids(pairs[i].value),
					       kind_threads(node->kind));
		}
	}
	return node->kind->cpus;
}

/* The list under KEY names those who may use it, or with minus signs those who may not. */
static bool list_admits(const struct reservation *reservation, const char *key, struct words names,
			struct arena *arena)
{
	struct words list = words_split(arena, field(reservation, key), ",");
	bool allows_some = false, is_allowed = false;

	for (size_t i = 0; i < list.count; i++) {
		const char *denied = text_after(list.items[i], "-");

		if (denied && words_contain_nocase(names, denied)) {
			return false;
		}
		allows_some = allows_some || !denied;
		is_allowed = is_allowed || words_contain_nocase(names, list.items[i]);
	}
	return is_allowed || !allows_some;
}

/* Whether the list admits one of a job's alternatives, or they are not known. */
static bool list_admits_one(const struct reservation *reservation, const char *key,
			    struct words names, struct arena *arena)
{
	for (size_t i = 0; i < names.count; i++) {
		if (!names.items[i] ||
		    list_admits(reservation, key, (struct words){&names.items[i], 1}, arena)) {
			return true;
		}
	}
	return !names.count;
}

static struct words account_and_parents(const struct sbatch_job *job)
{
	const char *name = slurm_job_assoc(job->facts, NULL, job->request->account, NULL).account;
	struct words names = {0};

	while (name && names.count < MAX_ACCOUNT_DEPTH) {
		const struct account *account = policy_account(job->facts->policy, name);

		words_add(&names, job->arena, name);
		name = account ? account->parent : NULL;
	}
	return names;
}

static struct words qos_of(const struct sbatch_job *job)
{
	struct words names = slurm_qos_list(job->facts, job->request->qos, job->arena);
	const struct qos *usual =
		slurm_job_assoc(job->facts, NULL, job->request->account, NULL).qos;

	names.items[0] = text_or(names.items[0], usual ? usual->name : NULL);
	return names;
}

/* The key of the list that shuts the job out; NULL if none is known to (_valid_job_access_resv). */
static const char *closing_list(const struct sbatch_job *job, const struct reservation *reservation)
{
	const struct user *user = job->facts->user;
	struct arena *arena = job->arena;

	if (!list_admits(reservation, "Users", words_split(arena, user->name, ","), arena)) {
		return "Users";
	}
	if (user->groups.count && !list_admits(reservation, "Groups", user->groups, arena)) {
		return "Groups";
	}
	if (job->facts->policy &&
	    !list_admits(reservation, "Accounts", account_and_parents(job), arena)) {
		return "Accounts";
	}
	if (!list_admits_one(reservation, "QOS", qos_of(job), arena)) {
		return "QOS";
	}
	return list_admits_one(reservation, "AllowedPartitions",
			       words_split(arena, job->request->queue, ","), arena)
		       ? NULL
		       : "AllowedPartitions";
}

static bool is_open_to(const struct sbatch_job *job, const struct reservation *reservation)
{
	return reservation->end_s > job->facts->now_s && !has_flag(reservation, "TIME_FLOAT") &&
	       (job->facts->user->uid == 0 || !closing_list(job, reservation));
}

/* Whether that rests on something that berth could not see. */
static bool access_is_unsure(const struct sbatch_job *job, const struct reservation *reservation)
{
	const struct policy *policy = job->facts->policy;
	struct words accounts = policy ? account_and_parents(job) : (struct words){0};

	return (field(reservation, "Groups") && !job->facts->user->groups.count) ||
	       (field(reservation, "AllowedPartitions") && !job->request->queue) ||
	       (field(reservation, "Accounts") &&
		(!accounts.count || !policy_account(policy, accounts.items[0])));
}

static void report_closed(const struct sbatch_job *job, const char *name)
{
	const struct directive *given = job->part->given[OPT_RESERVATION];
	const struct queue_list *queues = job->facts->queues;
	const struct reservation *named =
		FIND_BY(queues->reservations, queues->reservation_count, name, name);
	const char *key = named ? closing_list(job, named) : NULL;
	struct words names = {0};

	for (size_t i = 0; !named && i < queues->reservation_count; i++) {
		if (is_open_to(job, &queues->reservations[i])) {
			words_add(&names, job->arena, queues->reservations[i].name);
		}
	}
	struct finding *finding =
		key ? script_report(job->script, RULE_BAD_RESERVATION, given,
				    "Reservation %s is not open to this job: it has %s=%s.", name,
				    key, field(named, key))
		    : script_report(job->script, RULE_BAD_RESERVATION, given,
				    "There is no reservation '%s' that you may use.", name);

	script_propose(job->script, finding, given, words_nearest(names, name));
}

void slurm_check_reservation(struct sbatch_job *job)
{
	struct report *report = job->script->report;
	const struct queue_list *queues = job->facts->queues;
	const char *asked = part_text(job->part, OPT_RESERVATION);
	struct words names = words_split(job->arena, asked, ",");

	if (asked && facts_published(job->facts)) {
		report_unpublished(report, FIELD_NONE, "its reservations");
		return;
	}
	if (asked && (!queues || !queues->reservations_known)) {
		report_unreadable(report, arena_printf(job->arena, "reservation %s", asked));
		return;
	}
	for (size_t i = 0; i < names.count; i++) {
		const struct reservation *reservation = FIND_BY(
			queues->reservations, queues->reservation_count, name, names.items[i]);

		report->result.needs_dry_run |=
			reservation ? access_is_unsure(job, reservation)
				    : slurm_setting_has(job->facts, "PrivateData", "reservations");
		if (!reservation || !is_open_to(job, reservation)) {
			report_closed(job, names.items[i]);
			return;
		}
		/* A dry run holds only the first QOS of a list to the reservation's. */
		report->result.beyond_dry_run |= field(reservation, "QOS") && qos_of(job).count > 1;
		job->reservation = names.count == 1 ? reservation : NULL;
	}
	if (names.count > 1) {
		script_report(job->script, RULE_NOT_MODELLED, job->part->given[OPT_RESERVATION],
			      "berth does not work out which of several reservations is used.");
		report_raise(report, VERDICT_UNKNOWN);
		report->result.needs_dry_run = true;
	}
}

enum verdict slurm_check_reservation_end(const struct sbatch_job *job, int64_t wall_s,
					 struct report *report)
{
	const struct reservation *reservation = job->reservation;
	const char *begin = part_text(job->part, OPT_BEGIN);
	const char *overrun = text_or(slurm_setting(job->facts, "ResvOverRun"), "0");
	int64_t now_s = job->facts->now_s;
	int64_t start_s = max64(max64(begin ? sbatch_date_s(begin, now_s) : now_s, now_s),
				reservation->start_s);
	int64_t left_s = amount_subtract(reservation->end_s, start_s);
	int64_t overrun_s = amount_multiply(amount_scan(&overrun), MINUTE_S); /* or UNLIMITED */
	struct label end = format_time(reservation->end_s, now_s);

	if (has_flag(reservation, "FLEX") || !known(left_s)) {
		return VERDICT_RUNS;
	}
	if (left_s <= 0 && reservation_period_s(reservation) == 0) {
		struct finding *finding =
			report_add(report, RULE_BAD_RESERVATION, FIELD_NONE,
				   "Reservation %s ends at %s, before the job may begin.",
				   reservation->name, end.text);

		finding->line = job->part->given[OPT_RESERVATION]->line.number;
		finding->fix = "Begin sooner, or run it outside the reservation.";
		return VERDICT_NEVER_STARTS;
	}
	if (left_s > 0 && known(overrun_s) && amount_add(left_s, overrun_s) < wall_s) {
		report_add(
			report, RULE_RESERVATION_ENDS, FIELD_TIME,
			"Reservation %s ends at %s, so Slurm would stop the job after %s at most.",
			reservation->name, end.text,
			format_long_duration(max64((left_s + overrun_s) / MINUTE_S, 1) * MINUTE_S)
				.text)
			->fix = "Ask for less time, or run it outside the reservation.";
	}
	return VERDICT_RUNS;
}

bool reservation_may_draw_in(const struct reservation *reservation, int64_t nodes)
{
	return has_flag(reservation, "MAGNETIC") &&
	       (!reservation_confines(reservation) || nodes <= hostlist_count(reservation->nodes));
}

/* It takes in only a job that ends before it does (job_test_resv). */
bool slurm_may_use_magnetic(const struct sbatch_job *job, const struct reservation *reservation,
			    int64_t wall_s)
{
	int64_t start_s =
		reservation_period_s(reservation) && reservation->start_s < job->facts->now_s
			? reservation->start_s /* as it will stand next time */
			: max64(reservation->start_s, job->facts->now_s);

	return has_flag(reservation, "MAGNETIC") && is_open_to(job, reservation) &&
	       (amount_add(start_s, wall_s) <= reservation->end_s || has_flag(reservation, "FLEX"));
}

static bool uses_magnetic_now(const struct sbatch_job *job, const struct reservation *reservation,
			      int64_t wall_s)
{
	int64_t now_s = job->facts->now_s;

	return slurm_may_use_magnetic(job, reservation, wall_s) && reservation->start_s <= now_s &&
	       (amount_add(now_s, wall_s) <= reservation->end_s || has_flag(reservation, "FLEX")) &&
	       !access_is_unsure(job, reservation);
}

struct reserved slurm_reserved_on(const struct sbatch_job *job, const struct node *node,
				  int64_t wall_s)
{
	const struct queue_list *queues = job->facts->queues;
	int64_t now_s = job->facts->now_s, end_s = amount_add(now_s, wall_s);
	struct reserved reserved = {0};

	for (size_t i = 0; node->name && queues && i < queues->reservation_count; i++) {
		const struct reservation *reservation = &queues->reservations[i];

		bool floats = has_flag(reservation, "TIME_FLOAT");
		bool is_ahead =
			floats ? reservation->lead_s >= wall_s : reservation->start_s >= end_s;

		if (reservation->end_s <= now_s || (is_ahead && node->state != NODE_RESERVED) ||
		    !hostlist_contains(reservation->nodes, node->name)) {
			continue;
		}
		if (is_ahead) { /* the nodes of a floating one always show as reserved */
			reserved.is_open = reserved.is_open || floats;
			continue;
		}
		int64_t cpus = uses_magnetic_now(job, reservation, wall_s)
				       ? 0
				       : reservation_cpus_on(reservation, node);

		if (cpus >= node->kind->cpus) {
			return (struct reserved){.obstacle = reservation};
		}
		reserved.cpus = amount_add(reserved.cpus, cpus);
		reserved.is_open = reserved.is_open || reservation->start_s <= now_s;
	}
	return reserved;
}

/* Slurm writes Duration=infinite as 365 days. */
static bool is_endless(const struct facts *facts, const struct reservation *reservation)
{
	return amount_subtract(reservation->end_s, reservation->start_s) >= 365 * DAY_S &&
	       reservation->end_s > facts->now_s + FAR_OFF_S;
}

/* The longest that its nodes are ever free, or UNKNOWN if it will end for good. */
static int64_t longest_gap_s(const struct facts *facts, const struct reservation *reservation)
{
	int64_t period_s = reservation_period_s(reservation);

	if (has_flag(reservation, "TIME_FLOAT")) {
		return max64(reservation->lead_s, 0);
	}
	if (is_endless(facts, reservation)) {
		return max64(amount_subtract(reservation->start_s, facts->now_s), 0);
	}
	int64_t length_s = max64(amount_subtract(reservation->end_s, reservation->start_s), 0);

	return period_s ? max64(period_s - length_s, 0) : UNKNOWN;
}

static bool blocks(const struct facts *facts, const struct reservation *reservation, int64_t wall_s)
{
	if (!known(reservation->start_s) || !known(reservation->end_s)) {
		return false;
	}
	int64_t gap_s = longest_gap_s(facts, reservation);

	/* Before its first time, a repeating one leaves longer. */
	return known(gap_s) && wall_s > max64(gap_s, reservation->start_s - facts->now_s) &&
	       !reservation_is_of_cores(reservation) && !has_flag(reservation, "REPLACE") &&
	       !field(reservation, "MaxStartDelay");
}

bool reservations_may_block(const struct facts *facts, int64_t wall_s)
{
	return reservation_blocking(facts, NULL, wall_s) != NULL;
}

const struct reservation *reservation_blocking(const struct facts *facts, const struct node *node,
					       int64_t wall_s)
{
	for (size_t i = 0; facts->queues && i < facts->queues->reservation_count; i++) {
		const struct reservation *reservation = &facts->queues->reservations[i];

		if (blocks(facts, reservation, wall_s) &&
		    (!node || hostlist_contains(reservation->nodes, text_or(node->name, "")))) {
			return reservation;
		}
	}
	return NULL;
}

void reservation_report_blocking(struct report *report, const struct facts *facts,
				 const struct reservation *blocker, int64_t wall_s)
{
	int64_t gap_s = longest_gap_s(facts, blocker) / MINUTE_S * MINUTE_S;

	if (!gap_s) {
		report_add(
			report, RULE_NO_SUCH_NODE, FIELD_QUEUE,
			"Nodes that the job needs are in reservation %s, which has no planned end.",
			blocker->name)
			->fix = "Use other nodes, or that reservation if it is yours.";
		return;
	}
	const char *how =
		reservation_period_s(blocker) ? "repeats" : "starts later and has no planned end";
	struct finding *finding = report_add(
		report, RULE_TIME_LIMIT, FIELD_TIME,
		"Reservation %s %s, so the nodes that the job needs are never free for more than "
		"%s.",
		blocker->name, has_flag(blocker, "TIME_FLOAT") ? "has a floating start time" : how,
		format_long_duration(gap_s).text);

	finding->fix = "Ask for less time, or use other nodes.";
	finding->overage =
		(struct overage){RESOURCE_WALL, SCOPE_JOB, wall_s, gap_s,
				 arena_printf(report->arena, "reservation %s", blocker->name)};
}
