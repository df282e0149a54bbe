#include "jobs/rerun_script.h"

#include "base/text.h"
#include "run/path_probe.h"

#include <string.h>

struct task_subset rerun_keep_tasks(const struct checker *checker, const struct sent_job *sent,
				    struct job_set jobs)
{
	struct check_input input = {.facts = &checker->facts,
				    .text = sent->script,
				    .length = strlen(sent->script),
				    .environment = checker->environment,
				    .files = checker->local_files ? &path_probe_files : NULL,
				    .files_are_sure = checker->local_files};
	struct task_subset subset;

	do {
		subset = checker->adapter->job_ops->keep_tasks(&input, sent->directory, &jobs,
							       checker->arena);
	} while (!checker->never_waits && path_probe_wait());
	return subset;
}

struct fix rerun_mend(const struct checker *checker, const char *script, const char *wanted)
{
	struct fix_list fixes = advice_fixes(checker, script, strlen(script));

	for (size_t i = 0; i < fixes.count; i++) {
		if (text_after(wanted, fixes.items[i].summary)) {
			return fixes.items[i];
		}
	}
	return fixes.count ? fixes.items[0] : (struct fix){0};
}
