/* What the server decides by things that no user can list: its accounts, and the site's hooks. */
#include "adapter/pbs/server/queue_test.h"
#include "adapter/pbs/server/resources.h"
#include "base/text.h"
#include "check/published.h"

#include <string.h>

/* Those that OpenPBS 23.06 takes after -W, and that are checked or do not affect the verdict. */
#define USUAL_ATTRIBUTES \
	"block,depend,group_list,interactive,max_run_subjobs,release_nodes_on_stageout,run_count," \
	"sandbox,stagein,stageout,tolerate_node_failures,umask"

void pbs_check_owner(struct qsub_script *script)
{
	const struct facts *facts = script->input->facts;
	const char *group = qsub_sent_value(script, 'W', "group_list");

	if (!group || strpbrk(group, "@,") || facts_published(facts) ||
	    qsub_find(script, 'u', NULL)) {
		return;
	}
	struct words own = facts->user->groups;

	if (!own.count) {
		report_unreadable(script->report, "which groups you are in");
	} else if (!words_contain(own, group)) {
		struct finding *finding = qsub_report(
			script, qsub_find(script, 'W', "group_list"), RULE_BAD_VALUE, FIELD_NONE,
			"You are not in group %s, so qsub refuses the job.", group);

		report_advise(script->report, finding,
			      "Name %s. If you have only just joined %s, log in again.",
			      words_phrase(script->arena, own, "or"), group);
	}
}

static const char *unusual_attribute(const struct qsub_script *script)
{
	for (size_t i = 0; script->dialect == DIALECT_PRO && i < script->setting_count; i++) {
		const struct qsub_setting *setting = &script->settings[i];

		if (setting->letter == 'W' && !pbs_list_has(USUAL_ATTRIBUTES, setting->name)) {
			return setting->name;
		}
	}
	return NULL;
}

const char *pbs_unseen_rules(const struct qsub_script *script, bool is_rerouted)
{
	const struct check_input *input = script->input;
	const char *user = qsub_value(script, 'u', NULL), *attribute = unusual_attribute(script);

	if (facts_published(input->facts)) {
		return NULL;
	}
	if (user && !text_equal(user, input->facts->user->name)) {
		return arena_printf(script->arena,
				    "Only the server can tell whether you may run a job as %s.",
				    user);
	}
	if (attribute) {
		return arena_printf(script->arena,
				    "berth does not know -W %s; qsub refuses it unless this "
				    "release of PBS does.",
				    attribute);
	}
	/* A queue that turns the job down leaves its own maximum on it (chk_wt_limits_STF). */
	if (is_rerouted && qsub_sent_value(script, 'l', "min_walltime") &&
	    !qsub_sent_value(script, 'l', "max_walltime")) {
		return "PBS may drop a routed job that has a min_walltime alone; give it a "
		       "max_walltime too.";
	}
	if (input->filter && input->filter->count) {
		return "The site's profile says that it changes or refuses jobs as they come in, "
		       "and berth applies such rules only on Slurm.";
	}
	/* Where users ask for totals, as "-l ncpus=96", a hook writes the chunks. */
	const char *sign = check_result_find(&script->report->result, RULE_NO_SUCH_NODE) &&
					   !qsub_sent_value(script, 'l', "select")
				   ? pbs_sign_of_hooks(input->facts)
				   : NULL;

	return sign ? arena_printf(script->arena,
				   "The site seems to have hooks, since nothing else uses its "
				   "resource '%s'. They may spread the job over several nodes.",
				   sign)
		    : NULL;
}
