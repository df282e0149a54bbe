#include "storage/job_disks.h"

#include "base/patience.h"
#include "base/text.h"
#include "check/report.h"
#include "run/path_probe.h"
#include "storage/caches/planner.h"
#include "storage/disks.h"

#include <string.h>

enum { PATIENCE_MS = 1000 };

/* Words in a script that show that it fills a cache. */
static const struct {
	const char *words;
	enum cache_id cache;
} downloads[] = {
	{"pip install", CACHE_PIP},
	{"pip3 install", CACHE_PIP},
	{"uv sync", CACHE_UV},
	{"huggingface-cli download", CACHE_HUGGING_FACE},
	{"hf download", CACHE_HUGGING_FACE},
	{"from_pretrained", CACHE_HUGGING_FACE},
	{"docker://", CACHE_APPTAINER},
};

void job_disks_fetch(struct cluster *cluster)
{
	if (disks_are_here(cluster) || cluster_is_recorded(cluster)) {
		cluster_fetch(cluster, WANT(SOURCE_STORAGE), patience_scale(PATIENCE_MS));
	}
}

/* A tenth of a shared filesystem is still a great deal. */
static bool is_nearly_full(const struct quota *quota)
{
	const struct quota_usage *usage = quota_headline(quota);

	if (quota->basis == QUOTA_FILESYSTEM && !quota_exceeded(quota) &&
	    amount_subtract(quota->bytes.hard.value, quota->bytes.used) > GIB) {
		return false;
	}
	return quota_usage_fraction(usage) >= NEARLY_FULL;
}

struct job_disks job_disks_read(const struct cluster *cluster, struct arena *arena)
{
	struct place_list places = places_read(cluster, arena);
	const struct quota *home = places_find(places, PLACE_HOME);
	const struct quota *scratch = places_find(places, PLACE_SCRATCH);
	struct job_disks disks = {.cache_root = cluster_profile(cluster)->storage.caches};

	if (!disks.cache_root && scratch && !place_is_in_home(scratch, home)) {
		disks.cache_root = place_cache_root(cluster, scratch, arena);
	}
	home = quota_tightest(home);
	if (home && home->scanned_s && cluster_facts(cluster).now_s - home->scanned_s >= DAY_S) {
		home = NULL; /* the user may have made room since */
	}
	if (home && disks_are_here(cluster) && cluster_mode(cluster) == CLUSTER_LIVE &&
	    is_nearly_full(home)) {
		disks.full_home = home;
	}
	return disks;
}

const char *job_disks_exports(const struct job_disks *disks, struct arena *arena)
{
	return disks->cache_root ? caches_exports(arena, disks->cache_root) : NULL;
}

/* A relative PATH starts at BASE. What names a variable other than HOME may be anywhere. */
static const char *full_path(struct arena *arena, const char *base, const char *path)
{
	path = cache_path_expand(arena, path);
	if (*path == '/') {
		return path;
	}
	return base && *path != '$' ? arena_printf(arena, "%s/%s", base, path) : NULL;
}

static bool is_in_home(struct arena *arena, const char *path)
{
	return path && path_probe_is_within(path, cache_home(arena));
}

/* The first file in home that a line of BODY sends output to by its full name, or NULL. */
static const char *redirected_home(struct arena *arena, const char *body)
{
	for (const char *at = body; (at = strchr(at, '>'));) {
		at += strspn(at, "> \t\"");

		const char *word = arena_strcut(arena, at, " \t\r\n;&|)\"");

		if (*word && is_in_home(arena, full_path(arena, NULL, word))) {
			return word;
		}
	}
	return NULL;
}

static bool cache_is_in_home(struct arena *arena, const struct cache_kind *kind, const char *body,
			     char *const *environment)
{
	const char *variable = cache_variable(kind, arena);
	const char *path = dotfile_assignment(arena, words_split(arena, body, "\n"), variable);

	path = text_or(path, text_variable(environment, variable));
	path = text_or(path, cache_usual_paths(kind, arena).items[0]);
	return is_in_home(arena, full_path(arena, NULL, path));
}

static void warn(struct report *report, const struct quota *home, enum field field,
		 const char *what, const char *fix)
{
	const struct quota_usage *usage = quota_headline(home);

	report_add(report, RULE_HOME_FULL, field, "%s, and home is %s full (%s%s).", what,
		   format_percent(quota_usage_fraction(usage)).text,
		   quota_usage_describe(home, usage).text, usage == &home->files ? " files" : "")
		->fix = fix;
}

void job_disks_check(const struct job_disks *disks, const struct request *request,
		     char *const *environment, struct report *report)
{
	static const char use_scratch[] =
		"Write to scratch, or make room: 'berth quota --scan' shows what fills home.";
	struct arena *arena = report->arena;
	const char *body = text_or(request->body, "");

	if (!disks->full_home) {
		return;
	}
	const char *start = full_path(arena, ".", text_or(report->start_directory, "."));
	const char *log = full_path(arena, start, text_or(request->output, "."));
	const char *file = redirected_home(arena, body);

	if (is_in_home(arena, log)) {
		warn(report, disks->full_home, FIELD_OUTPUT, "The job's log goes into your home",
		     use_scratch);
	} else if (file) {
		warn(report, disks->full_home, FIELD_BODY,
		     arena_printf(arena, "The job writes %s", file), use_scratch);
	}
	for (size_t i = 0; i < COUNT_OF(downloads); i++) {
		const struct cache_kind *kind = &cache_kinds[downloads[i].cache];

		if (strstr(body, downloads[i].words) &&
		    cache_is_in_home(arena, kind, body, environment)) {
			warn(report, disks->full_home, FIELD_BODY,
			     arena_printf(arena, "The job fills %s's cache in your home",
					  kind->name),
			     "Run 'berth caches --apply', or add the lines of 'berth caches "
			     "--exports'.");
			break;
		}
	}
}
