#include "cli/accounting.h"

#include "base/clock.h"
#include "budget/budgets.h"
#include "budget/members.h"
#include "budget/team_edit.h"
#include "cli/output.h"
#include "cli/storage.h"
#include "session/spans.h"

enum { QUIET_MS = 500 };

bool has_period(const struct invocation *call)
{
	return option_value(call, "since") || option_value(call, "until") ||
	       option_value(call, "user");
}

static bool read_time(struct invocation *call, const char *name, int64_t *time_s)
{
	const char *text = option_value(call, name);
	struct error err;

	return !text || period_parse_time(text, cluster_facts(call->cluster).now_s, time_s, &err) ||
	       usage_failure(call, "--%s %s", name, err.text);
}

/* A member may have left, and their jobs are still in the accounting. */
static bool is_user(struct invocation *call, const char *name)
{
	struct team_scope scope =
		teams_scope(&cluster_profile(call->cluster)->teams, false, &call->arena);

	return words_contain(scope.users, name) || team_edit_user_exists(call->cluster, name);
}

bool read_period(struct invocation *call, struct period *period)
{
	*period = (struct period){.until_s = NO_END, .user = option_value(call, "user")};
	if (!read_time(call, "since", &period->since_s) ||
	    !read_time(call, "until", &period->until_s)) {
		return false;
	}
	if (period->since_s >= period->until_s) {
		return usage_failure(call,
				     "--until must be later than --since; its own day is left out");
	}
	return !period->user || is_user(call, period->user) ||
	       usage_failure(call, "--user: there is no user '%s' here", period->user);
}

bool read_report_options(struct invocation *call, double *mark)
{
	const char *warn = option_value(call, "warn");
	struct error err;

	*mark = -1;
	if (warn && !budget_parse_mark(warn, mark, &err)) {
		return usage_failure(call, "%s", err.text);
	}
	if (call->json && option_value(call, "csv")) {
		return usage_failure(call, "--csv and --json cannot be used together");
	}
	return true;
}

static int64_t quiet_until_ms;
static bool has_shown;

static void show_slices(struct archive_progress progress)
{
	if (clock_steady_ms() >= quiet_until_ms) {
		has_shown = true;
		show_progress(archive_describe(progress).text);
	}
}

void fetch_with_progress(struct invocation *call, unsigned sources)
{
	if (cluster_adapter(call->cluster) && !cluster_profile(call->cluster)->name) {
		fetch_sources(call, WANT(SOURCE_SETTINGS)); /* its name says which teams hold */
	}
	quiet_until_ms = clock_steady_ms() + QUIET_MS;
	cluster_listen_to_slices(call->cluster, show_slices);
	fetch_sources(call, sources);
	if (has_shown) {
		show_progress(NULL);
	}
}

void print_members_and_jobs(const struct budget *budget, const struct ledger *ledger,
			    size_t max_jobs)
{
	struct table members = members_table(budget), jobs = ledger_table(ledger);

	if (members.row_count) {
		putchar('\n');
		print_table(&members);
	}
	if (jobs.row_count > max_jobs) {
		jobs.row_count = max_jobs;
	}
	if (jobs.row_count) {
		putchar('\n');
		output_line(stdout, TONE_MUTED,
			    "%s most expensive jobs %s:", ledger->only_mine ? "Your" : "The",
			    period_describe(ledger->since_s, ledger->until_s, ledger->now_s).text);
		print_table(&jobs);
	}
}
