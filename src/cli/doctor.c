#include "base/file.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "inventory/sites/live_profile.h"
#include "session/transport.h"

enum health { HEALTH_OK, HEALTH_NOTE, HEALTH_FAILED };

static const char *const health_names[] = {"ok", "note", "failed"};

struct examination {
	struct arena *arena;
	struct result {
		const char *name;
		enum health health;
		const char *detail;
	} * results;
	size_t count;
};

static PRINTF_LIKE(4, 5) void add(struct examination *exam, const char *name, enum health health,
				  const char *format, ...)
{
	va_list args;

	va_start(args, format);
	const char *detail = arena_vprintf(exam->arena, format, args);
	va_end(args);
	*ARENA_PUSH(exam->arena, exam->results, exam->count) =
		(struct result){name, health, detail};
}

static void examine_machine(struct examination *exam, const struct cluster *cluster)
{
	const struct adapter *adapter = cluster_adapter(cluster);
	const char *trouble, *cache = cluster_cache_path(cluster, &trouble);

	if (cluster_transport(cluster)) {
		add(exam, "way", HEALTH_OK, "%s", cluster_transport(cluster));
	}
	for (size_t i = 0; cluster_is_here(cluster) && adapter && adapter->programs[i]; i++) {
		const char *path = file_find_program(exam->arena, adapter->programs[i]);

		add(exam, adapter->programs[i], path ? HEALTH_OK : HEALTH_NOTE, "%s",
		    text_or(path, "not on the PATH"));
	}
	if (trouble) {
		add(exam, "cache", HEALTH_NOTE,
		    "%s cannot be used (%s), so every run asks the scheduler", cache, trouble);
	} else {
		add(exam, "cache", HEALTH_OK, "%s", cache);
	}
}

static struct label summarise(const struct cluster *cluster, enum source source)
{
	struct facts facts = cluster_facts(cluster);

	switch (source) {
	case SOURCE_MY_JOBS:
		return format_counted((int64_t)facts.my_jobs->count, "record");
	case SOURCE_ALL_JOBS:
		return format_counted((int64_t)facts.all_jobs->count, "record");
	case SOURCE_NODES:
		return format_counted((int64_t)facts.inventory->node_count, "node");
	case SOURCE_QUEUES:
		return format_counted((int64_t)facts.queues->count, cluster_queue_word(cluster));
	case SOURCE_LIMITS:
		return label_printf(
			"%zu QOS, %s of yours", facts.policy->qos_count,
			format_counted((int64_t)facts.policy->assoc_count, "association").text);
	default:
		return label_printf("read");
	}
}

static void examine_source(struct examination *exam, struct source_status status,
			   const char *summary)
{
	if (status.error || status.caveat) {
		add(exam, status.name, HEALTH_FAILED, "%s", text_or(status.error, status.caveat));
	} else if (status.bad_records) {
		add(exam, status.name, HEALTH_NOTE, "%s; %zu more could not be read", summary,
		    status.bad_records);
	} else {
		add(exam, status.name, HEALTH_OK, "%s", summary);
	}
}

static void examine_sources(struct examination *exam, const struct cluster *cluster)
{
	struct facts facts = cluster_facts(cluster);

	for (enum source source = 0; source < SOURCE_STORAGE; source++) {
		struct source_status status = cluster_source_status(cluster, source);

		if (source == SOURCE_HISTORY && status.caveat && !status.error && facts.settings &&
		    !facts.settings->keeps_accounts) { /* the site's choice */
			add(exam, status.name, HEALTH_NOTE, "%s", status.caveat);
		} else if (!status.unused) {
			examine_source(exam, status,
				       status.has_data ? summarise(cluster, source).text : "");
		}
	}
}

static void examine_place(struct examination *exam, struct place place)
{
	const struct quota *quota = place.quota;

	if (!quota) {
		examine_source(exam, place.status, "");
	} else if (quota->basis == QUOTA_ABSENT) {
		add(exam, place.status.name, HEALTH_NOTE, "no such directory was found");
	} else {
		examine_source(exam, place.status,
			       arena_printf(exam->arena, "%s, %s", text_or(quota->path, place.name),
					    quota->basis == QUOTA_FILESYSTEM ? "no quota found"
									     : "with a quota"));
	}
}

static void examine_settings(struct examination *exam, const struct facts *facts)
{
	const struct settings *settings = facts->settings;

	if (!settings->keeps_accounts) {
		add(exam, "accounting", HEALTH_NOTE,
		    "the site has no accounting, so there are no budgets");
	} else if (settings->enforces_accounts && facts->policy && !facts->policy->assoc_count) {
		add(exam, "accounting", HEALTH_NOTE,
		    "you are in no account, so every job would be refused; ask the site to add "
		    "you");
	}
	if (settings->hides_jobs || settings->hides_usage) {
		add(exam, "privacy", HEALTH_NOTE, "the site hides other users' %s%s",
		    settings->hides_jobs ? "jobs" : "usage",
		    settings->hides_jobs && settings->hides_usage ? " and usage" : "");
	}
	if (settings->submit_filter) {
		add(exam, "submit-filter", HEALTH_NOTE,
		    "'%s' may change or refuse jobs, which only a dry run shows",
		    settings->submit_filter);
	}
}

static void examine_profile(struct examination *exam, const struct cluster *cluster)
{
	const struct profile *profile = cluster_profile(cluster);
	struct words stale = cluster_mode(cluster) == CLUSTER_OFFLINE
				     ? (struct words){0}
				     : site_differences(cluster, exam->arena);

	if (!profile->files.count) {
		add(exam, "profile", HEALTH_OK, "none; 'berth site init' starts one");
		return;
	}
	add(exam, "profile", HEALTH_OK, "%s, from %s", text_or(profile->name, "this site"),
	    words_phrase(exam->arena, profile->files, "and"));
	for (size_t i = 0; i < stale.count; i++) {
		add(exam, "stale-profile", HEALTH_NOTE, "%s", stale.items[i]);
	}
}

static void examine(struct examination *exam, const struct cluster *cluster)
{
	struct facts facts = cluster_facts(cluster);

	if (cluster_scheduler_error(cluster)) {
		add(exam, "scheduler", HEALTH_FAILED, "%s; 'berth --demo' needs none",
		    cluster_scheduler_error(cluster));
	} else if (facts.settings && !facts.settings->published) {
		add(exam, "scheduler", HEALTH_OK, "%s %s, cluster %s, as %s",
		    cluster_adapter(cluster)->title, text_or(facts.settings->version, "?"),
		    text_or(facts.settings->cluster, "unnamed"), facts.user->name);
		examine_settings(exam, &facts);
	}
	examine_profile(exam, cluster);
	if (cluster_mode(cluster) == CLUSTER_LIVE) {
		examine_machine(exam, cluster);
	}
	if (!cluster_scheduler_error(cluster) && cluster_mode(cluster) != CLUSTER_OFFLINE) {
		examine_sources(exam, cluster);
	}
	for (size_t i = 0; i < cluster_place_count(cluster); i++) {
		examine_place(exam, cluster_place(cluster, i));
	}
}

static json_t *result_json(const void *items, size_t index)
{
	const struct result *result = (const struct result *)items + index;

	return object_of("name", text_json(result->name), "status",
			 text_json(health_names[result->health]), "detail",
			 text_json(result->detail));
}

static enum exit_code run(struct invocation *call)
{
	static const enum tone tones[] = {TONE_GOOD, TONE_WARNING, TONE_BAD};
	struct examination exam = {.arena = &call->arena};
	enum exit_code code = EXIT_OK;

	fetch_sources(call, WANT_EVERYTHING);
	examine(&exam, call->cluster);
	for (size_t i = 0; i < exam.count; i++) {
		const struct result *result = &exam.results[i];

		if (result->health == HEALTH_FAILED) {
			code = EXIT_UNKNOWN;
		}
		if (!call->json) {
			output_part(stdout, tones[result->health], "%-7s",
				    health_names[result->health]);
			output_part(stdout, TONE_STRONG, "%-17s  ", result->name);
			output_line(stdout, TONE_PLAIN, "%s", result->detail);
		}
	}
	if (call->json) {
		json_print_list(call, "checks", true, exam.count, result_json, exam.results);
	}
	return code;
}

const struct command doctor_command = {
	.name = "doctor",
	.summary = "what berth can and cannot find out here",
	.about = "Reads every source again. Shows what failed, what the site hides, and where its "
		 "profile is out of date. Exits 3 if a source failed.",
	.examples = "berth doctor\twhen information is missing\n"
		    "berth doctor --json\tfor a bug report",
	.run = run,
};
