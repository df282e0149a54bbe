#include "base/text.h"
#include "cluster/local_files.h"
#include "cluster/review.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static struct proposal proposal_of(const struct advisor *advisor, const char *text, size_t length)
{
	return (struct proposal){
		.facts = &advisor->facts,
		.text = text,
		.length = length,
		.path = advisor->path,
		.files = &local_files,
		.files_are_sure = advisor->local_files,
	};
}

/* One that cannot be looked at may well be there. */
static bool lacks_directory(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? !S_ISDIR(status.st_mode)
					: errno == ENOENT || errno == ENOTDIR;
}

static void warn_of_budget(struct report *report, const struct budget *budget)
{
	struct cost cost = report->judgement.cost;
	bool is_left = budget->left_msu.kind == LIMIT_SET;
	int64_t most_msu = is_left ? max64(budget->left_msu.value, 0) : budget->limit_msu.value;

	if (cost.known && cost.max_msu > most_msu) {
		report_add(report, RULE_TEAM_BUDGET, FIELD_TIME,
			   "The job costs %s, and %s has %s SU %s. The scheduler does not enforce "
			   "that budget.",
			   cost_format(cost).text, budget->name, format_su(most_msu).text,
			   is_left ? "left" : "in all")
			->fix =
			"Ask for less time or a smaller job, or agree on it with your team.";
	}
}

/* A budget that is only advice never changes the verdict. */
static void heed_budgets(const struct advisor *advisor, struct report *report)
{
	struct judgement *judgement = &report->judgement;

	for (size_t i = 0; i < advisor->budgets.count; i++) {
		const struct budget *budget = &advisor->budgets.items[i];

		if (budget->limit_msu.kind != LIMIT_SET || !budget->limit_msu.advice ||
		    (budget->account && judgement->account &&
		     !text_equal_nocase(budget->account, judgement->account))) {
			continue;
		}
		if (!judgement_find(judgement, RULE_OVER_BUDGET)) {
			warn_of_budget(report, budget);
		}
		if (budget->left_msu.kind == LIMIT_SET &&
		    (!known(judgement->budget_left_msu) ||
		     budget->left_msu.value < judgement->budget_left_msu)) {
			judgement->budget_left_msu = budget->left_msu.value;
		}
	}
}

static struct review review_text(const struct advisor *advisor, const char *text, size_t length,
				 bool quickly)
{
	struct proposal proposal = proposal_of(advisor, text, length);
	struct report report = report_new(advisor->arena);

	proposal.environment = advisor->environment;
	proposal.skips_start = quickly;

	struct request request = advisor->adapter->rules->judge(&proposal, &report);

	for (size_t i = 0; advisor->local_files && i < report.directory_count; i++) {
		if (lacks_directory(report.directories[i].path)) {
			report_adopt(&report, &report.directories[i].finding);
		}
	}
	report.request = &request;
	heed_budgets(advisor, &report);
	if (!quickly) {
		job_disks_check(&advisor->disks, &request, advisor->environment, &report);
	}
	report_sort(&report);
	return (struct review){request, report.judgement};
}

struct review advice_check(const struct advisor *advisor, const char *text, size_t length)
{
	return review_text(advisor, text, length, false);
}

struct review review_quickly(const struct advisor *advisor, const char *text, size_t length)
{
	return review_text(advisor, text, length, true);
}

struct judgement review_request(const struct advisor *advisor, const struct request *request,
				bool quickly)
{
	struct request bare = *request;
	struct report report = report_new(advisor->arena);
	enum field fault;
	struct error err;

	bare.body = NULL;
	const char *text = advice_write(advisor, &bare, NULL, &fault, &err);

	if (text) {
		return review_text(advisor, text, strlen(text), quickly).judgement;
	}
	report_add(&report, RULE_BAD_VALUE, fault, "%s.", err.text);
	report_raise(&report, VERDICT_REFUSED);
	return report.judgement;
}

const struct finding *judgement_find(const struct judgement *judgement, enum rule rule)
{
	for (size_t i = 0; i < judgement->finding_count; i++) {
		if (finding_is(&judgement->findings[i], rule)) {
			return &judgement->findings[i];
		}
	}
	return NULL;
}

bool judgement_in_doubt(const struct judgement *judgement)
{
	return judgement->verdict == VERDICT_UNKNOWN && judgement_find(judgement, RULE_UNREADABLE);
}

struct request advice_read(const struct advisor *advisor, const char *text, size_t length)
{
	struct proposal proposal = proposal_of(advisor, text, length);

	return advisor->adapter->rules->read(&proposal, advisor->arena);
}

const char *advice_write(const struct advisor *advisor, const struct request *request,
			 const char *original, enum field *fault, struct error *err)
{
	struct proposal proposal = proposal_of(advisor, original, original ? strlen(original) : 0);

	return advisor->adapter->rules->write(&proposal, request, advisor->arena, fault, err);
}

struct words advice_interactive(const struct advisor *advisor, const struct request *request)
{
	const char *shell = "/bin/bash";

	/* A body is written for bash, whatever the user's own shell is. */
	for (char *const *entry = advisor->environment; entry && *entry; entry++) {
		if (text_after(*entry, "SHELL=/") && !text_or(request->body, NULL)) {
			shell = text_after(*entry, "SHELL=");
		}
	}
	return advisor->adapter->rules->interactive(request, shell, advisor->arena);
}
