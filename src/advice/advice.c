#include "advice/advisory_budgets.h"
#include "advice/review.h"
#include "base/text.h"
#include "budget/budgets.h"
#include "run/path_probe.h"
#include "session/transport.h"

#include <string.h>

struct advisor cluster_bare_advisor(const struct cluster *cluster, struct arena *arena)
{
	return (struct advisor){
		/* With no scheduler here, a script's own faults can still be found. */
		.adapter = cluster_adapter(cluster) ? cluster_adapter(cluster) : adapters[0],
		.facts = cluster_facts(cluster),
		.never_waits = cluster_is_watched(cluster),
		.filter = &cluster_profile(cluster)->filter,
		.is_model_exact = cluster_mode(cluster) == CLUSTER_DEMO,
		.arena = arena,
	};
}

struct advisor cluster_advisor(const struct cluster *cluster, struct arena *arena)
{
	struct advisor advisor = cluster_bare_advisor(cluster, arena);

	advisor.environment = cluster_environment(cluster);
	advisor.local_files = cluster_is_here(cluster);
	advisor.disks = job_disks_read(cluster, arena);
	budgets_read(cluster, arena, &advisor.budgets);
	return advisor;
}

static struct proposal proposal_of(const struct advisor *advisor, const char *text, size_t length)
{
	return (struct proposal){
		.facts = &advisor->facts,
		.text = text,
		.length = length,
		.filter = advisor->filter,
		.dry_run = advisor->dry_run,
		.path = advisor->path,
		.files = &path_probe_files,
		.files_are_sure = advisor->local_files,
	};
}

/* True if the work that was just done asked about new paths, and is to be done again. */
static bool learn_paths(const struct advisor *advisor)
{
	return !advisor->never_waits && path_probe_wait();
}

static struct review review_once(const struct advisor *advisor, const char *text, size_t length,
				 bool quickly)
{
	struct proposal proposal = proposal_of(advisor, text, length);
	struct report report = report_new(advisor->arena);

	path_probe_take_overdue(advisor->arena);
	proposal.environment = advisor->environment;
	proposal.skips_start = quickly;

	struct request request = advisor->adapter->rules->judge(&proposal, &report);

	for (size_t i = 0; advisor->local_files && i < report.directory_count; i++) {
		enum path_kind kind = path_probe_kind(report.directories[i].path);

		if (kind == PATH_MISSING || kind == PATH_FILE) {
			report_adopt(&report, &report.directories[i].finding);
		}
	}
	report.request = &request;
	report.judgement.needs_dry_run = report.judgement.needs_dry_run && !advisor->is_model_exact;
	budgets_heed(advisor->budgets, &report);
	if (!quickly) {
		job_disks_check(&advisor->disks, &request, advisor->environment, &report);
	}
	const char *overdue = path_probe_take_overdue(advisor->arena);

	/* A search for fixes goes on without it. */
	if (overdue && !quickly) {
		report_unreadable(&report,
				  arena_printf(advisor->arena,
					       "%s (its filesystem has not answered)", overdue));
	}
	report_sort(&report);
	return (struct review){request, report.judgement};
}

static struct review review_text(const struct advisor *advisor, const char *text, size_t length,
				 bool quickly)
{
	struct review review;

	do {
		review = review_once(advisor, text, length, quickly);
	} while (learn_paths(advisor));
	return review;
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
	struct request request;

	do {
		request = advisor->adapter->rules->read(&proposal, advisor->arena);
	} while (learn_paths(advisor));
	return request;
}

const char *advice_write(const struct advisor *advisor, const struct request *request,
			 const char *original, enum field *fault, struct error *err)
{
	struct proposal proposal = proposal_of(advisor, original, original ? strlen(original) : 0);
	const char *text;

	do {
		text = advisor->adapter->rules->write(&proposal, request, advisor->arena, fault,
						      err);
	} while (learn_paths(advisor));
	return text;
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
