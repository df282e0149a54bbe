#include "adapter/slurm/common/command.h"

#include "model/array_indexes.h"

#include <string.h>

/* Past the 10 s after which the clients give up by default, so that their message is seen. */
enum { DEADLINE_MS = 25000 };
/* More would not fit in one argument. */
enum { MAX_SPELT_INDEXES = 15000 };

/* These silently drop rows or change formats. */
static const char *const unset_prefixes[] = {
	"SQUEUE_",	   "SINFO_",	  "SCONTROL_",	 "SACCT",	"SSHARE_", "SPRIO_",
	"SLURM_CLUSTERS=", "SLURM_JSON=", "SLURM_YAML=", "SLURM_DEBUG", NULL,
};

static const struct {
	const char *sign;
	enum outcome outcome;
	const char *meaning;
} failures[] = {
	{"Could not establish a configuration source", OUTCOME_UNCONFIGURED,
	 "Slurm's commands are installed, but not set up for any cluster"},
	{"Unable to process configuration file", OUTCOME_UNCONFIGURED,
	 "Slurm's commands cannot read their configuration file"},
	{"Unable to contact slurm controller", OUTCOME_UNREACHABLE,
	 "the Slurm controller cannot be reached"},
	{"persistent connection", OUTCOME_UNREACHABLE,
	 "Slurm's accounting database cannot be reached"},
	{"persist_init", OUTCOME_UNREACHABLE, "Slurm's accounting database does not answer"},
	{"Socket timed out", OUTCOME_UNREACHABLE, "the Slurm controller does not answer"},
	{"Access/permission denied", OUTCOME_DENIED, "the site hides this from users"},
};

void slurm_plan_query(struct command_spec *command, struct arena *arena, const char *words)
{
	command_add_words(command, arena, words);
	/*
	 * Without the first, a long list of array tasks is cut. Without a zone, printing each time
	 * costs a look at /etc/localtime.
	 */
	command->set_variables =
		words_split(arena, "SLURM_BITSTR_LEN=0 SLURM_TIME_FORMAT=%s TZ=UTC0", " ");
	command->unset_prefixes = unset_prefixes;
	command->deadline_ms = DEADLINE_MS;
}

bool slurm_plan(struct query *query, struct command_spec *command, const char *words)
{
	slurm_plan_query(command, &query->scratch, words);
	return true;
}

void slurm_add_setting(struct command_spec *command, struct arena *arena, const char *key,
		       const char *value)
{
	if (value) {
		words_printf(&command->argv, arena, "%s=%s", key, value);
	}
}

enum outcome slurm_finish(struct query *query, const struct command_end *end, struct error *err)
{
	enum outcome outcome = command_outcome(&query->scratch, end, err);

	for (size_t i = 0; outcome != OUTCOME_COMPLETE && i < COUNT_OF(failures); i++) {
		if (strstr(end->error_text, failures[i].sign)) {
			error_format(err, "%s (%s)", failures[i].meaning, err->text);
			return failures[i].outcome;
		}
	}
	return outcome;
}

enum outcome slurm_finish_nonempty(struct query *query, const struct command_end *end,
				   struct error *err)
{
	enum outcome outcome = slurm_finish(query, end, err);

	if (outcome == OUTCOME_COMPLETE && end->good_records == 0) {
		const char *error_text = command_error_line(&query->scratch, end);

		error_format(err, "%s: %s", end->program,
			     *error_text ? error_text : "printed nothing");
		return OUTCOME_FAILED;
	}
	return outcome;
}

/* Slurm 22.05 to 26.05 prints "6_[0-90:10%2]", but takes neither the step nor the "%2". */
const char *slurm_spell_job_id(const char *id, struct arena *arena)
{
	const char *open = strchr(id, '[');

	if (!open) {
		return id;
	}
	const char *indexes = arena_strcut(arena, open + 1, "%]");
	int64_t count = indexes_count(indexes);

	if (strchr(indexes, ':') && known(count) && count <= MAX_SPELT_INDEXES) {
		indexes = words_join(arena, indexes_expand(indexes, arena), ",");
	}
	return arena_printf(arena, "%.*s[%s]", (int)(open - id), id, indexes);
}
