/* How far the verdict and the price hold for a job with an option that berth does not model. */
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/sbatch/script.h"
#include "base/text.h"

enum effect {
	EFFECT_NONE,
	EFFECT_MAY_REFUSE, /* a dry run settles it */
	EFFECT_RESHAPES,   /* it changes the nodes or CPUs, which a dry run shows */
	EFFECT_UNSEEN,	   /* it may hold the job or change its charge, and no dry run shows how */
};

/* Whether the script leaves Slurm no choice in the number of nodes. */
static bool fixes_node_count(const struct script *script, size_t part)
{
	const struct directive *nodes = script_find(script, part, OPTION(OPT_NODES));
	int64_t minimum, maximum;

	return nodes && !nodes->refused && sbatch_nodes(nodes->value, &minimum, &maximum) &&
	       minimum == maximum;
}

static enum effect effect_of(const struct script *script, const struct directive *directive)
{
	const struct facts *facts = script->input->facts;
	const char *value = text_or(directive->value, "");
	bool is_stated = facts->settings && facts->settings->version;

	switch (OPTION_ID(directive->option)) {
	case OPT_BB:
	case OPT_BBF:
		return slurm_setting(facts, "BurstBufferType") ? EFFECT_UNSEEN : EFFECT_MAY_REFUSE;
	case OPT_CORE_SPEC:
	case OPT_THREAD_SPEC: /* where they are allowed, they imply --exclusive */
		if (!is_stated) {
			return EFFECT_RESHAPES;
		}
		return slurm_setting_has(facts, "AllowSpecResourcesUsage", "yes")
			       ? EFFECT_UNSEEN
			       : EFFECT_MAY_REFUSE;
	case OPT_DISTRIBUTION:
		return text_contains_nocase(value, "arbitrary") ? EFFECT_RESHAPES
								: EFFECT_MAY_REFUSE;
	case OPT_GRES_FLAGS: /* 26.05 gives every core of the sockets that the GPUs are on */
		return text_contains_nocase(value, "enforce-binding") ? EFFECT_RESHAPES
								      : EFFECT_MAY_REFUSE;
	case OPT_NODEFILE:
		return EFFECT_RESHAPES;
	case OPT_SEGMENT:
	case OPT_SPREAD_JOB:
		return fixes_node_count(script, directive->part) ? EFFECT_MAY_REFUSE
								 : EFFECT_RESHAPES;
	default:
		return directive->option->flags & OPTION_UNMODELLED ? EFFECT_MAY_REFUSE
								    : EFFECT_NONE;
	}
}

/* Those that are modelled, but not in every case or for every release. */
static bool is_partly_modelled(const struct facts *facts, const struct directive *directive)
{
	switch (OPTION_ID(directive->option)) {
	case OPT_NODES: /* a list of counts is taken for the range that it spans */
		return sbatch_lists_node_counts(directive->value);
	case OPT_EXCLUSIVE:
		return text_equal_nocase(directive->value, "topo") ||
		       text_equal_nocase(directive->value, "mcs");
	case OPT_TRES_PER_TASK: /* its spelling changed in 23.11 and again in 24.05 */
		return !slurm_since(facts, 2405);
	case OPT_BEGIN:
		return !known(sbatch_date_s(directive->value, facts->now_s));
	default:
		return false;
	}
}

void script_check_unmodelled(const struct script *script, const struct directive *directive)
{
	struct report *report = script->report;
	enum effect effect = effect_of(script, directive);

	if (effect != EFFECT_NONE || is_partly_modelled(script->input->facts, directive)) {
		report->result.needs_dry_run = true;
	}
	if (effect == EFFECT_NONE) {
		return;
	}
	script_report(script, RULE_NOT_MODELLED, directive,
		      "berth does not check the effect of --%s on the job.",
		      directive->option->name);
	if (effect == EFFECT_UNSEEN) {
		report_raise(report, VERDICT_UNKNOWN);
	}
	if (effect == EFFECT_UNSEEN ||
	    (effect == EFFECT_RESHAPES && !script->input->imposed.accepted)) {
		report->price_unknown = true;
	}
}
