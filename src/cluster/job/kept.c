/*
 * A file is named NUMBER.SECOND.RANDOM.job, and holds "key=value" entries that each end in NUL,
 * since a script or an argument need not be UTF-8.
 */
#include "cluster/job/kept.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "cluster/reach.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define FORMAT "1"

enum {
	MOST_JOB_BYTES = KEPT_MOST_BYTES / 4,
	SAME_MOMENT_S = 3,
	MOST_CLOCK_SKEW_S = 300, /* munge allows no more */
	MOST_LISTED = 200,
};

struct kept_file {
	const char *name;
	struct stat status;
};

static const char *directory_path(struct arena *arena)
{
	return file_user_path(arena, USER_STATE, "submitted");
}

/* The jobs whose number is ID's; all of them if that is NULL. */
static struct words list_names(const char *id, struct arena *arena)
{
	const char *pattern =
		id ? arena_printf(arena, "%.*s.*.job", (int)strspn(id, DIGITS), id) : "*.job";
	DIR *listing = opendir(directory_path(arena));
	struct words names = {0};

	for (const struct dirent *entry; listing && (entry = readdir(listing));) {
		if (fnmatch(pattern, entry->d_name, 0) == 0) {
			words_add(&names, arena, arena_strdup(arena, entry->d_name));
		}
	}
	if (listing) {
		closedir(listing);
	}
	return names;
}

static int newest_first(const void *left, const void *right)
{
	const struct timespec *a = &((const struct kept_file *)left)->status.st_mtim;
	const struct timespec *b = &((const struct kept_file *)right)->status.st_mtim;

	if (a->tv_sec != b->tv_sec) {
		return a->tv_sec < b->tv_sec ? 1 : -1;
	}
	return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* Makes room for one more job of BYTES. */
static void drop_oldest(int64_t bytes, struct arena *arena)
{
	struct words names = list_names(NULL, arena);
	struct kept_file *files = arena_alloc(arena, (names.count + 1) * sizeof *files);
	int directory = open(directory_path(arena), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (directory < 0) {
		return;
	}
	for (size_t i = 0; i < names.count; i++) {
		files[i].name = names.items[i];
		fstatat(directory, names.items[i], &files[i].status, 0);
	}
	qsort(files, names.count, sizeof *files, newest_first);
	for (size_t i = 0; i < names.count; i++) {
		bytes += files[i].status.st_size;
		if (i + 1 >= KEPT_MOST_JOBS || bytes > KEPT_MOST_BYTES) {
			unlinkat(directory, files[i].name, 0);
		}
	}
	close(directory);
}

static void add_entry(struct buf *out, const char *key, const char *value)
{
	if (value) {
		buf_printf(out, "%s=", key);
		buf_append(out, value, strlen(value) + 1);
	}
}

static void write_entries(struct buf *out, const struct kept_job *kept)
{
	add_entry(out, "format", FORMAT);
	add_entry(out, "id", kept->id);
	add_entry(out, "scheduler", kept->scheduler);
	add_entry(out, "cluster", kept->cluster);
	add_entry(out, "user", kept->user);
	add_entry(out, "way", kept->way);
	add_entry(out, "sent", label_printf("%" PRId64, kept->sent_s).text);
	add_entry(out, "answered", label_printf("%" PRId64, kept->answered_s).text);
	add_entry(out, "name", kept->name);
	add_entry(out, "command", kept->command);
	add_entry(out, "path", kept->sent.path);
	add_entry(out, "directory", kept->sent.directory);
	for (size_t i = 0; i < kept->sent.arguments.count; i++) {
		add_entry(out, "argument", kept->sent.arguments.items[i]);
	}
	for (size_t i = 0; i < kept->sent.variables.count; i++) {
		add_entry(out, "variable", kept->sent.variables.items[i]);
	}
	add_entry(out, "form", kept->form);
	add_entry(out, "script", kept->sent.script); /* last, so a file that was cut has none */
}

struct kept_job kept_start(const struct cluster *cluster, const char *id, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	const struct adapter *adapter = cluster_adapter(cluster);
	const char *other_cluster = strchr(id, ';'); /* as sbatch --parsable gives "2;second" */
	char *way = arena_strdup(arena, text_or(cluster_way(cluster), ""));

	if (strstr(way, "-M ")) { /* the cluster's name tells that part */
		*strstr(way, "-M ") = '\0';
	}

	return (struct kept_job){
		.id = id,
		.scheduler = adapter ? adapter_by_commands(adapter)->name : NULL,
		.cluster = other_cluster ? other_cluster + 1 : cluster_name(cluster),
		.user = facts.viewer->name,
		.way = text_or(text_trim(way), NULL),
	};
}

bool kept_save(const struct kept_job *kept, struct error *err)
{
	struct arena arena = {0};
	struct buf out = {0};
	const char *path = arena_printf(&arena, "%s/%.*s.%" PRId64 ".%08" PRIx32 ".job",
					directory_path(&arena), (int)strspn(kept->id, DIGITS),
					kept->id, kept->sent_s, (uint32_t)clock_random());
	mode_t mask = umask(077); /* a script or a variable may hold a secret */

	write_entries(&out, kept);

	bool ok = out.length <= MOST_JOB_BYTES ||
		  error_set(err, "it is larger than %s", format_bytes(MOST_JOB_BYTES).text);

	if (ok && (ok = file_make_parent(path, err))) {
		chmod(directory_path(&arena), 0700);
		drop_oldest((int64_t)out.length, &arena);
		ok = file_write(path, out.data, out.length, FILE_CREATE, err);
	}
	umask(mask);
	buf_fini(&out);
	arena_fini(&arena);
	return ok;
}

static struct native read_entries(const char *name, struct arena *arena)
{
	struct buf text = {0};
	struct native entries = {0};
	struct error ignored;

	if (file_read(arena_printf(arena, "%s/%s", directory_path(arena), name), MOST_JOB_BYTES,
		      &text, &ignored)) {
		for (size_t at = 0, length; at < text.length; at += length + 1) {
			char *value = text.data + at;

			length = strlen(value);
			const char *key = strsep(&value, "=");

			if (value && at + length < text.length) {
				native_add(&entries, arena, key, value);
			}
		}
	}
	buf_fini(&text);
	return entries;
}

static struct words values_of(struct native entries, const char *key, struct arena *arena)
{
	struct words values = {0};

	for (size_t i = 0; i < entries.count; i++) {
		if (text_equal(entries.items[i].key, key)) {
			words_add(&values, arena, entries.items[i].value);
		}
	}
	return values;
}

/* NULL unless the file is whole, and of the cluster and user of HERE. */
static const struct kept_job *read_kept(const char *name, const struct kept_job *here,
					struct arena *arena)
{
	struct native entries = read_entries(name, arena);
	struct kept_job kept = {
		.id = native_get(entries, "id"),
		.scheduler = native_get(entries, "scheduler"),
		.cluster = native_get(entries, "cluster"),
		.user = native_get(entries, "user"),
		.way = native_get(entries, "way"),
		.name = native_get(entries, "name"),
		.command = native_get(entries, "command"),
		.form = native_get(entries, "form"),
		.sent = {.script = native_get(entries, "script"),
			 .path = native_get(entries, "path"),
			 .directory = native_get(entries, "directory"),
			 .arguments = values_of(entries, "argument", arena),
			 .variables = values_of(entries, "variable", arena)},
		.sent_s = amount_parse(native_get(entries, "sent")),
		.answered_s = amount_parse(native_get(entries, "answered")),
	};
	bool is_whole = text_equal(native_get(entries, "format"), FORMAT) && kept.id &&
			kept.sent.script && known(kept.sent_s) && known(kept.answered_s);
	bool same_cluster = kept.cluster && here->cluster ? text_equal(kept.cluster, here->cluster)
							  : text_equal(kept.way, here->way);

	return is_whole && same_cluster && text_equal(kept.scheduler, here->scheduler) &&
			       text_equal(kept.user, here->user)
		       ? arena_copy(arena, &kept, sizeof kept)
		       : NULL;
}

static bool was_run_again(const struct job *run)
{
	enum job_end end = job_detail_of(run)->end;

	return text_equal(run->reason_words, "requeued") || end == END_PREEMPTED ||
	       end == END_NODE_FAILED;
}

int64_t job_first_submit_s(const struct facts *facts, const struct job *job)
{
	int64_t first_s = job->submit_s;

	for (size_t i = 0; facts->history && i < facts->history->count; i++) {
		const struct job *run = facts->history->items[i];

		if (known(run->submit_s) && run->submit_s < first_s && was_run_again(run) &&
		    text_equal(run->id, job->id) && text_equal(run->directory, job->directory) &&
		    text_equal(run->name, job->name)) {
			first_s = run->submit_s;
		}
	}
	return first_s;
}

/* Where the clocks differ, the name and the submit line have to agree as well. */
static bool is_copy_of(const struct kept_job *kept, const struct job *job, int64_t apart_s)
{
	const char *command = job_detail_of(job)->command;

	if (apart_s <= SAME_MOMENT_S) {
		return true;
	}
	return apart_s <= MOST_CLOCK_SKEW_S && (!kept->name || text_equal(kept->name, job->name)) &&
	       (command ? text_equal(command, kept->command) : kept->way != NULL);
}

const struct kept_job *kept_of(const struct cluster *cluster, const struct job *job,
			       struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);
	struct kept_job here = kept_start(cluster, job->id, arena);
	struct words names = list_names(job->id, arena);
	int64_t submit_s = job_first_submit_s(&facts, job), nearest_s = INT64_MAX;
	const struct kept_job *nearest = NULL;

	for (size_t i = 0; known(submit_s) && i < names.count; i++) {
		const struct kept_job *kept = read_kept(names.items[i], &here, arena);
		int64_t apart_s =
			kept ? max64(kept->sent_s - submit_s, submit_s - kept->answered_s) : 0;

		if (kept && apart_s < nearest_s && is_copy_of(kept, job, apart_s)) {
			nearest = kept;
			nearest_s = apart_s;
		}
	}
	return nearest;
}

/* Two clusters can have one name, so the way to this one counts for more than the time. */
static bool is_better(const struct kept_job *kept, const struct kept_job *than, const char *way)
{
	if (than && text_equal(kept->way, way) != text_equal(than->way, way)) {
		return text_equal(kept->way, way);
	}
	return !than || kept->sent_s > than->sent_s;
}

static struct job *job_from(const struct kept_job *kept, const char *id, struct arena *arena)
{
	struct job_detail detail = job_detail_unknown();
	size_t digits = strspn(id, DIGITS);

	detail.indexes = text_after(id + digits, "_");
	struct job job = {
		.id = id,
		.group = detail.indexes ? arena_strndup(arena, id, digits) : NULL,
		.tasks = 1,
		.name = arena_strdup(arena, kept->name),
		.user = arena_strdup(arena, kept->user),
		.reason_words = "not on record",
		.directory = arena_strdup(arena, kept->sent.directory),
		.node_count = UNKNOWN,
		.cpus = UNKNOWN,
		.mem_bytes = UNKNOWN,
		.gpus = UNKNOWN,
		.billing = UNKNOWN,
		.priority = UNKNOWN,
		.submit_s = kept->sent_s,
		.start_s = UNKNOWN,
		.elapsed_s = UNKNOWN,
		.detail = arena_copy(arena, &detail, sizeof detail),
	};

	return arena_copy(arena, &job, sizeof job);
}

bool job_is_only_kept(const struct job *job)
{
	return job->state == JOB_UNKNOWN && !job->native_state;
}

const struct job *kept_as_job(const struct cluster *cluster, const char *id, struct arena *arena)
{
	struct kept_job here = kept_start(cluster, id, arena);
	struct words names = list_names(id, arena);
	const struct kept_job *best = NULL;
	const char *rest = id + strspn(id, DIGITS);

	for (size_t i = 0; i < names.count; i++) {
		const struct kept_job *kept = read_kept(names.items[i], &here, arena);

		best = kept && is_better(kept, best, here.way) ? kept : best;
	}
	return best && (!*rest || text_after(best->id, id) ||
			known(amount_parse(text_after(rest, "_"))))
		       ? job_from(best, id, arena)
		       : NULL;
}

static void note_numbers(struct map *numbers, struct job *const *jobs, size_t count,
			 struct arena *arena)
{
	for (size_t i = 0; i < count; i++) {
		const char *id = jobs[i]->id;

		map_enter(numbers, arena, label_printf("%.*s", (int)strspn(id, DIGITS), id).text)
			->value = jobs[i];
	}
}

static int64_t second_of(const char *name)
{
	name += strcspn(name, ".") + 1;
	return amount_scan(&name);
}

static int latest_name_first(const void *left, const void *right)
{
	int64_t a = second_of(*(const char *const *)left),
		b = second_of(*(const char *const *)right);

	return (a < b) - (a > b);
}

/* A file never changes, so each is read once. NULL for another cluster's. */
static struct job *listed_job(struct kept_listing *listing, const char *name,
			      const struct kept_job *here)
{
	static struct job none;
	struct map_entry *entry = map_enter(&listing->jobs, &listing->arena, name);

	if (!entry->value) {
		struct arena scratch = {0};
		const struct kept_job *kept = read_kept(name, here, &scratch);

		entry->value = kept && text_equal(kept->way, here->way)
				       ? job_from(kept,
						  arena_strndup(&listing->arena, kept->id,
								strcspn(kept->id, ";")),
						  &listing->arena)
				       : &none;
		arena_fini(&scratch);
	}
	return entry->value == &none ? NULL : entry->value;
}

const struct job_list *kept_add_to_history(struct kept_listing *listing,
					   const struct cluster *cluster,
					   const struct job_list *history, struct arena *arena)
{
	struct facts facts = cluster_facts(cluster);

	if (!history || !facts.my_jobs || cluster_mode(cluster) != CLUSTER_LIVE) {
		return history;
	}
	struct arena scratch = {0};
	struct kept_job here = kept_start(cluster, "", &scratch);
	struct words names = list_names(NULL, &scratch);
	struct job_list all = *history;
	struct map numbers = {0};
	int64_t queue_read_s = facts.now_s - cluster_standing(cluster, SOURCE_MY_JOBS).age_s;

	note_numbers(&numbers, history->items, names.count ? history->count : 0, &scratch);
	note_numbers(&numbers, facts.my_jobs->items, facts.my_jobs->count, &scratch);
	all.items = arena_alloc(arena, (all.count + MOST_LISTED) * sizeof *all.items);
	for (size_t i = 0; i < all.count; i++) {
		all.items[i] = history->items[i];
	}
	if (names.count) {
		qsort((void *)names.items, names.count, sizeof *names.items, latest_name_first);
	}
	for (size_t i = 0, read = 0; i < names.count && read < MOST_LISTED; i++) {
		const char *name = names.items[i];
		struct map_entry *number = map_enter(
			&numbers, &scratch, arena_strndup(&scratch, name, strcspn(name, ".")));

		/* One that was sent after the queue was read is about to show there. */
		if (!number->value && second_of(name) + SAME_MOMENT_S < queue_read_s) {
			number->value = all.items[all.count] = listed_job(listing, name, &here);
			all.count += number->value != NULL;
			read++;
		}
	}
	arena_fini(&scratch);
	return arena_copy(arena, &all, sizeof all);
}
