/* scontrol show config, and sbatch --help. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/filter/filter.h"
#include "adapter/slurm/read/records.h"
#include "adapter/slurm/sbatch/site_options.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

#include <string.h>

static bool plan(struct query *query, struct command_spec *command)
{
	return slurm_plan(query, command, "scontrol show config");
}

static bool record(struct query *query, char *text)
{
	char *equals = strstr(text, " = ");

	if (equals) { /* the other lines are headings */
		*equals = '\0';
		native_add(&query->snapshot->settings.native, &query->snapshot->arena,
			   text_trim(text), text_trim(equals + 3));
	}
	return true;
}

static const char *setting(const struct settings *settings, const char *key)
{
	const char *value = slurm_text(native_get(settings->native, key));

	return text_equal_nocase(value, "none") ? NULL : value;
}

static void read_decay(struct settings *settings, struct arena *arena)
{
	int64_t half_life_s = slurm_seconds(setting(settings, "PriorityDecayHalfLife"));
	const char *reset = arena_lower(arena, setting(settings, "PriorityUsageResetPeriod"));

	settings->usage_half_life_s = half_life_s == 0 ? NO_LIMIT : limit_of(half_life_s, NULL);
	settings->usage_reset = text_equal(reset, "now") ? NULL : reset;
}

void slurm_take_settings(struct query *query)
{
	struct settings *settings = &query->snapshot->settings;
	const char *enforce = setting(settings, "AccountingStorageEnforce");
	const char *hidden = setting(settings, "PrivateData");

	settings->cluster = setting(settings, "ClusterName");
	settings->version = setting(settings, "SLURM_VERSION");
	settings->keeps_accounts =
		text_contains_nocase(setting(settings, "AccountingStorageType"), "slurmdbd");
	settings->enforces_accounts = slurm_list_has(enforce, "associations");
	settings->enforces_limits = slurm_list_has(enforce, "limits");
	settings->hides_jobs = slurm_list_has(hidden, "jobs");
	settings->hides_usage = slurm_list_has(hidden, "usage");
	/* From 26.05, _get_config in slurmdbd's proc_req.c sends no PrivateData. */
	settings->database_hides_silently =
		text_compare_natural(text_or(settings->version, ""), "26.05") >= 0;
	settings->submit_filter = slurm_opaque_plugins(settings, &query->snapshot->arena);
	settings->ignores_memory =
		!text_contains_nocase(setting(settings, "SelectTypeParameters"), "MEMORY");
	settings->charges_largest =
		text_contains_nocase(setting(settings, "PriorityFlags"), "MAX_TRES");
	settings->default_memory = slurm_memory(settings->native, "DefMem");
	settings->max_memory = slurm_memory(settings->native, "MaxMem");
	read_decay(settings, &query->snapshot->arena);
}

static enum outcome finish(struct query *query, const struct command_end *end, struct error *err)
{
	enum outcome outcome = slurm_finish(query, end, err);

	slurm_take_settings(query);
	if (outcome == OUTCOME_COMPLETE && !query->snapshot->settings.version) {
		error_format(err, "scontrol printed no configuration that berth can read");
		return OUTCOME_FAILED;
	}
	return outcome;
}

static const struct stage stages[] = {
	{"config", plan, record, finish},
	{"sbatch-help", site_options_plan, site_options_record, site_options_finish},
};

const struct reader slurm_settings_reader = {
	.stages = stages, .stage_count = COUNT_OF(stages), .state_size = SITE_OPTIONS_STATE_SIZE};
