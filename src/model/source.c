#include "model/source.h"

#include "base/text.h"
#include "model/snapshot.h"

#define FACT(member) offsetof(struct facts, member)

const struct source_spec source_specs[SOURCE_COUNT] = {
	[SOURCE_SETTINGS] = {"settings", "cluster settings", 300, 1800, CONTENT_SETTINGS,
			     .fact_offset = FACT(settings)},
	[SOURCE_MY_JOBS] = {"my-jobs", "your jobs", 5, 31, CONTENT_JOBS, FACT(my_jobs),
			    .changes_with_jobs = true, .fails_offline = true, .display_rank = 1},
	[SOURCE_ALL_JOBS] = {"all-jobs", "all jobs", 15, 61, CONTENT_JOBS, FACT(all_jobs),
			     .changes_with_jobs = true, .fails_offline = true, .display_rank = 3},
	[SOURCE_NODES] = {"nodes", "nodes", 15, 61, CONTENT_INVENTORY, FACT(inventory),
			  .changes_with_jobs = true, .display_rank = 2},
	[SOURCE_QUEUES] = {"queues", NULL, 60, 300, CONTENT_QUEUES, FACT(queues),
			   .display_rank = 5},
	[SOURCE_LIMITS] = {"limits", "limits", 300, 900, CONTENT_POLICY, FACT(policy),
			   .display_rank = 6},
	[SOURCE_USAGE] = {"usage", "usage", 30, 120, CONTENT_USAGE, FACT(usage),
			  .narrowed_by = WANT(SOURCE_LIMITS) | WANT(SOURCE_QUEUES),
			  .changes_with_jobs = true, .display_rank = 4},
	[SOURCE_MEMBERS] = {"members", "members' usage", 30, 120, CONTENT_USAGE, FACT(members),
			    .narrowed_by = WANT(SOURCE_USAGE), .changes_with_jobs = true,
			    .display_rank = 12},
	[SOURCE_HISTORY] = {"history", "your job history", 15, 300, CONTENT_JOBS, FACT(history),
			    .fails_offline = true, .display_rank = 7},
	[SOURCE_TEAM_HISTORY] = {"team-history", "your team's job history", 60, 900, CONTENT_JOBS,
				 FACT(team_history), .display_rank = 8},
	[SOURCE_PAST_JOBS] = {"past-jobs", "past charges", 300, 900, CONTENT_JOBS, FACT(past_jobs),
			      .display_rank = 11},
	[SOURCE_RECENT_JOBS] = {"recent-jobs", "your latest jobs", 60, 300, CONTENT_JOBS,
				.fact_offset = FACT(recent_jobs)},
	[SOURCE_SPAN] = {"span", "the jobs of that period", 60, 300, CONTENT_JOBS, FACT(span_jobs),
			 .changes_with_jobs = true},
	[SOURCE_WAITS] = {"waits", "recent waits", 900, 900, CONTENT_JOBS, FACT(waits),
			  .narrowed_by = WANT(SOURCE_NODES)},
	[SOURCE_FAIR_SHARE] = {"fair-share", "your fair share", 300, 900, CONTENT_USAGE,
			       .fact_offset = FACT(fair_shares)},
	[SOURCE_TEAM_JOBS] = {"team-jobs", "your team's charges", 60, 300, CONTENT_JOBS,
			      FACT(team_jobs), .changes_with_jobs = true, .display_rank = 9},
	[SOURCE_BALANCE] = {"balance", "balance", 60, 300, CONTENT_BALANCES, FACT(balances),
			    .display_rank = 10},
	[SOURCE_STORAGE] = {"storage", NULL, 15, 120, .content = CONTENT_QUOTA},
};

bool team_jobs_could_be_hidden(const struct facts *facts)
{
	const struct job_list *jobs = facts->team_jobs;

	if (!jobs || jobs->hides_others || !facts->settings ||
	    !facts->settings->database_hides_silently) {
		return false;
	}
	for (size_t i = 0; i < jobs->count; i++) {
		if (!text_equal_nocase(jobs->items[i]->user, facts->user->name)) {
			return false;
		}
	}
	return true;
}
