/* Which clusters a command is run on: by its jobs' ids, by -M, and by SLURM_CLUSTERS. */
#include "cli/command.h"

#include "base/text.h"
#include "cli/job_command.h"
#include "cli/output.h"
#include "run/signals.h"
#include "session/multi_cluster.h"
#include "session/polling_floor.h"

#include <string.h>

/* A cluster, and the ids of the jobs that are on it. */
struct visit {
	const char *cluster; /* NULL for the one that the options give */
	struct words ids;
};

struct visits {
	struct visit *items;
	size_t count;
};

bool open_cluster(struct invocation *call)
{
	struct error err;

	cluster_close(call->cluster);
	call->cluster = cluster_open(&call->cluster_options, &err);
	call->fetched = call->optional = 0;
	signals_die_if_asked();
	if (!call->cluster) {
		output_error("%s", err.text);
	}
	return call->cluster != NULL;
}

static bool switch_cluster(struct invocation *call, const char *name)
{
	if (text_equal(call->cluster_options.address.other_cluster, name)) {
		return true;
	}
	call->cluster_options.address.other_cluster = name;
	return open_cluster(call);
}

static bool takes_jobs(const struct command *command)
{
	return command->operands && strstr(command->operands, "JOB");
}

static bool is_action(const struct command *command)
{
	return command == &cancel_command || command == &hold_command ||
	       command == &release_command || command == &requeue_command ||
	       command == &change_command;
}

static void add_visit(struct visits *visits, const char *cluster, const char *id,
		      struct arena *arena)
{
	size_t at = 0;

	while (at < visits->count && !text_equal_nocase(visits->items[at].cluster, cluster)) {
		at++;
	}
	if (at == visits->count) {
		*ARENA_PUSH(arena, visits->items, visits->count) =
			(struct visit){.cluster = cluster};
	}
	words_add_if_set(&visits->items[at].ids, arena, id);
}

/* Like scancel, it reads "5,6_[1,3]" as two ids. */
static void split_at_commas(struct invocation *call)
{
	struct words ids = {0};

	for (size_t i = 0; i < call->operands.count; i++) {
		const char *start = call->operands.items[i];
		bool in_brackets = false;

		for (const char *at = start;; at++) {
			in_brackets = *at == '[' || (in_brackets && *at != ']');
			if (!*at || (*at == ',' && !in_brackets)) {
				words_add(&ids, &call->arena,
					  arena_strndup(&call->arena, start, (size_t)(at - start)));
				start = at + 1;
			}
			if (!*at) {
				break;
			}
		}
	}
	call->operands = ids;
}

/* Adds the open cluster to the HOMES of each of IDS that it has, in SOURCE. */
static bool look_for(struct invocation *call, struct words ids, enum source source,
		     struct words *homes)
{
	if (is_action(call->command)) {
		cluster_read_fresh(call->cluster, WANT(source));
	} else {
		cluster_expire(call->cluster, WANT(source));
	}
	fetch_sources(call, WANT(source));

	struct facts facts = cluster_facts(call->cluster);
	const char *name = call->cluster_options.address.other_cluster;
	const char *error = cluster_source_status(call->cluster, source).error;

	if (error) {
		return output_failure(
			false,
			"cannot tell whether job %s is on %s (%s); name its cluster, as in "
			"'%s;NAME'",
			ids.items[0], name, error, ids.items[0]);
	}
	for (size_t i = 0; i < ids.count; i++) {
		if (lookup_mine(&facts, ids.items[i], &call->arena).count) {
			words_add_unique(&homes[i], &call->arena, name);
		}
	}
	return true;
}

/* Each cluster numbers its own jobs, so an id is taken only if just one of LISTED has it. */
static enum exit_code place_ids(struct invocation *call, struct words ids, struct words listed,
				struct visits *visits)
{
	static const enum source sources[] = {SOURCE_MY_JOBS, SOURCE_HISTORY};
	struct arena *arena = &call->arena;

	for (size_t s = 0; s < COUNT_OF(sources) && ids.count; s++) {
		struct words *homes = arena_alloc(arena, ids.count * sizeof *homes), unplaced = {0};

		for (size_t i = 0; i < listed.count; i++) {
			if (!switch_cluster(call, listed.items[i])) {
				return EXIT_USAGE;
			}
			if (!look_for(call, ids, sources[s], homes)) {
				return EXIT_UNKNOWN;
			}
		}
		for (size_t i = 0; i < ids.count; i++) {
			if (homes[i].count > 1) {
				return output_failure(
					EXIT_USAGE,
					"you have a job %s on %s; name the cluster, as in '%s;%s'",
					ids.items[i], words_phrase(arena, homes[i], "and on"),
					ids.items[i], homes[i].items[0]);
			}
			if (homes[i].count) {
				add_visit(visits, homes[i].items[0], ids.items[i], arena);
			} else {
				words_add(&unplaced, arena, ids.items[i]);
			}
		}
		ids = unplaced;
	}
	if (ids.count) {
		return output_failure(
			EXIT_USAGE,
			"found no job %s of yours on %s; name its cluster, as in '%s;%s'",
			ids.items[0], words_phrase(arena, listed, "or"), ids.items[0],
			listed.items[0]);
	}
	return EXIT_OK;
}

static enum exit_code plan_visits(struct invocation *call, struct words listed,
				  struct visits *visits)
{
	struct arena *arena = &call->arena;
	const char *given = call->cluster_options.address.other_cluster;
	struct words bare = {0};

	for (size_t i = 0; !call->operands.count && i < listed.count; i++) {
		add_visit(visits, listed.items[i], NULL, arena);
	}
	for (size_t i = 0; i < call->operands.count; i++) {
		const char *operand = call->operands.items[i], *name = job_id_cluster(operand);
		const char *id = job_id_alone(operand, arena);

		/* Now, so that no cluster is acted on before a later id turns out to be wrong. */
		if ((!lookup_is_id(id) && !lookup_is_unique_id(id)) ||
		    (name && (!text_is_safe_name(name) || text_equal_nocase(name, "all")))) {
			return not_an_id(call, operand);
		}
		if (name && given && !words_contain_nocase(listed, name)) {
			return usage_error(call, "job %s is on %s, but --cluster says %s", id, name,
					   given);
		}
		if (name || listed.count <= 1) {
			add_visit(visits, text_or(name, listed.count ? listed.items[0] : NULL), id,
				  arena);
		} else {
			words_add(&bare, arena, id);
		}
	}
	return place_ids(call, bare, listed, visits);
}

static enum exit_code run_on_jobs(struct invocation *call)
{
	enum exit_code code = replace_unique_ids(call);

	return code == EXIT_OK ? call->command->run(call) : code;
}

/* Each under a heading, as squeue does; in JSON, as one object. */
static enum exit_code visit_each(struct invocation *call, struct visits visits)
{
	enum exit_code worst = EXIT_OK;

	for (size_t i = 0; i < visits.count; i++) {
		const char *name = visits.items[i].cluster;

		if (!switch_cluster(call, name)) {
			worst = EXIT_USAGE;
			break;
		}
		if (!name) {
			fetch_quietly(call, WANT(SOURCE_SETTINGS));
			name = arena_strdup(&call->arena, cluster_name(call->cluster));
		}
		if (call->json) {
			json_out_gather(name);
		} else {
			fputs(i ? "\n" : "", stdout);
			output_line(stdout, TONE_STRONG, "CLUSTER: %s", text_or(name, "this one"));
			fflush(stdout);
		}
		call->operands = visits.items[i].ids;

		enum exit_code code = run_on_jobs(call);

		if (code > worst) {
			worst = code;
		}
		if (code == EXIT_USAGE && !call->operands.count) { /* it would fail on each */
			break;
		}
	}
	json_out_gathered();
	return worst;
}

/* On the cluster that sbatch would send it to. */
static enum exit_code run_on_script(struct invocation *call)
{
	const char *list = arena_strdup(&call->arena, cluster_list_for_submissions(call->cluster));

	if (list && !switch_cluster(call, list)) {
		return EXIT_USAGE;
	}
	cluster_submit_to_any_listed(call->cluster);
	return call->command->run(call);
}

static void mention_the_others(struct invocation *call, struct words listed)
{
	if ((listed.count > 1 || words_contain_nocase(listed, "all")) &&
	    !option_value(call, "brief") && !call->command->ignores_profile) {
		output_line(stderr, TONE_MUTED,
			    "berth: this shows only %s, out of %s; choose another with -M",
			    text_or(cluster_chosen_name(call->cluster), "this cluster"),
			    words_phrase(&call->arena, listed, "and"));
	}
}

enum exit_code run_on_clusters(struct invocation *call)
{
	const struct command *command = call->command;
	struct visits visits = {0};
	struct error err;

	if (command == &submit_command || command == &new_command || command == &check_command) {
		return run_on_script(call);
	}
	if (!takes_jobs(command) && command != &jobs_command) {
		mention_the_others(call, cluster_listed(call->cluster));
		return command->run(call);
	}
	if (!cluster_expand_listed(call->cluster, &err)) {
		signals_die_if_asked();
		return output_failure(EXIT_UNKNOWN, "%s", err.text);
	}
	if (command->max_operands > 1) {
		split_at_commas(call);
	}
	/* A copy, since the cluster that has it will be closed. */
	struct words listed = words_split(
		&call->arena, words_join(&call->arena, cluster_listed(call->cluster), ","), ",");
	enum exit_code code = plan_visits(call, listed, &visits);

	if (code != EXIT_OK || visits.count > 1) {
		return code != EXIT_OK ? code : visit_each(call, visits);
	}
	if (visits.count) {
		const char *name = visits.items[0].cluster;

		if (!text_equal(name, cluster_chosen_name(call->cluster)) &&
		    !switch_cluster(call, name)) {
			return EXIT_USAGE;
		}
		call->operands = visits.items[0].ids;
	}
	call->fetched = 0;
	return run_on_jobs(call);
}
