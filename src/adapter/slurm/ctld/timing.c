/* When a job may start: reservations, deadlines, holds and dependencies. */
#include "adapter/slurm/ctld/job.h"
#include "adapter/slurm/values.h"
#include "base/text.h"

#include <string.h>

/* A reservation's list names those who may use it, or with minus signs those who may not. */
static bool list_admits(const struct reservation *reservation, const char *key, const char *name,
			struct arena *arena)
{
	const char *list = slurm_text(native_get(reservation->native, key));

	if (!list || !name) {
		return !list;
	}
	return list[0] == '-' ? !slurm_list_has(list, arena_printf(arena, "-%s", name))
			      : slurm_list_has(list, name);
}

static bool admits(const struct sbatch_job *job, const struct reservation *reservation)
{
	const struct policy *policy = job->facts->policy;
	const char *account = slurm_terms(job->facts, NULL, job->request->account, NULL).account;
	bool by_account = list_admits(reservation, "Accounts", account, job->arena) || !policy;

	for (int depth = 0; !by_account && account && depth < DEEPEST_ACCOUNT; depth++) {
		const struct account *record = policy_account(policy, account);

		account = record ? record->parent : NULL;
		by_account = account &&
			     slurm_list_has(native_get(reservation->native, "Accounts"), account);
	}
	return by_account &&
	       list_admits(reservation, "Users", job->facts->viewer->name, job->arena);
}

void slurm_check_reservation(struct sbatch_job *job)
{
	const struct directive *given = job->part->given[OPT_RESERVATION];
	const struct queue_list *queues = job->facts->queues;
	const char *name = part_text(job->part, OPT_RESERVATION);
	struct words names = {0};

	if (!name) {
		return;
	}
	if (facts_published(job->facts)) {
		report_unpublished(job->script->report, FIELD_NONE, "its reservations");
		return;
	}
	if (!queues || !queues->reservations_known || strchr(name, ',') ||
	    slurm_setting_has(job->facts, "PrivateData", "reservations")) {
		report_unreadable(job->script->report,
				  arena_printf(job->arena, "reservation %s", name));
		return;
	}
	for (size_t i = 0; i < queues->reservation_count; i++) {
		const struct reservation *reservation = &queues->reservations[i];

		if (admits(job, reservation) && reservation->end_s > job->facts->now_s) {
			words_add(&names, job->arena, reservation->name);
			job->reservation = text_equal(reservation->name, name) ? reservation
									       : job->reservation;
		}
	}
	if (!job->reservation) {
		script_propose(job->script,
			       script_report(job->script, RULE_BAD_RESERVATION, given,
					     "There is no reservation '%s' that you may use.",
					     name),
			       given, words_nearest(names, name));
	}
}

static int64_t moment_s(const struct sbatch_job *job, enum option_id id)
{
	const char *text = part_text(job->part, id);

	return text ? sbatch_date_s(text, job->facts->now_s) : UNKNOWN;
}

void slurm_check_deadline(const struct sbatch_job *job, int64_t wall_s)
{
	const struct directive *given = job->part->given[OPT_DEADLINE];
	int64_t deadline_s = moment_s(job, OPT_DEADLINE), now_s = job->facts->now_s;
	int64_t start_s = max64(moment_s(job, OPT_BEGIN), now_s);
	int64_t needed_s = job->least_wall_s ? job->least_wall_s : wall_s;

	if (given && !known(deadline_s)) {
		script_report(job->script, RULE_NOT_MODELLED, given,
			      "berth does not check a deadline that is written this way.");
	} else if (given && amount_add(start_s, needed_s) > deadline_s) {
		bool refused =
			deadline_s < start_s || job->least_wall_s || slurm_since(job->facts, 2302);
		struct finding *finding = report_add(job->script->report, RULE_DEADLINE, FIELD_NONE,
						     "The job could not run its time before its "
						     "deadline, %s, so Slurm would drop it.",
						     format_time(deadline_s, now_s).text);

		finding->line = given->line.number;
		script_propose(job->script, finding, given, NULL);
		report_raise(job->script->report, refused ? VERDICT_REFUSED : VERDICT_NEVER_STARTS);
	}
}

static void note_delay(const struct sbatch_job *job, enum option_id id, const char *message)
{
	report_wait(job->script->report, FIELD_NONE, "%s", message)->line =
		job->part->given[id]->line.number;
}

void slurm_note_delays(const struct sbatch_job *job)
{
	const char *dependency = part_text(job->part, OPT_DEPENDENCY);
	int64_t begin_s = moment_s(job, OPT_BEGIN), now_s = job->facts->now_s;

	if (job->part->given[OPT_HOLD]) {
		note_delay(job, OPT_HOLD,
			   "The job is held until you run 'scontrol release' on it.");
	}
	if (job->part->given[OPT_BEGIN] && (!known(begin_s) || begin_s > now_s)) {
		note_delay(job, OPT_BEGIN,
			   arena_printf(job->arena, "The job starts no sooner than %s.",
					part_text(job->part, OPT_BEGIN)));
	}
	if (dependency && !text_equal_nocase(dependency, "singleton")) {
		note_delay(
			job, OPT_DEPENDENCY,
			arena_printf(job->arena,
				     "The job waits for %s; berth does not check whether that can "
				     "come true.",
				     dependency));
	}
	if (job->reservation && job->reservation->start_s > now_s) {
		note_delay(job, OPT_RESERVATION,
			   arena_printf(job->arena, "Its reservation begins at %s.",
					format_time(job->reservation->start_s, now_s).text));
	}
}
