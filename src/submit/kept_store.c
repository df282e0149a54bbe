/*
 * A file is named NUMBER.SECOND.RANDOM.job, and holds "key=value" entries that each end in NUL,
 * since a script or an argument need not be UTF-8. All that touches the disk runs in a child.
 */
#include "submit/kept_store.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/sort.h"
#include "base/text.h"
#include "model/job_lookup.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT "1"
#define PLACE "the directory of job copies"

enum { MAX_JOB_BYTES = KEPT_MAX_BYTES / 4, MAX_LISTED = 200, DEADLINE_MS = 10000 };

static const char *directory_path(struct arena *arena)
{
	return file_user_path(arena, USER_STATE, "submitted");
}

/* The jobs whose number is ID's; all of them if that is NULL. */
static struct words list_names(const char *id, struct arena *arena)
{
	const char *pattern =
		id ? arena_printf(arena, "%s.*.job", job_id_number(id, arena)) : "*.job";

	return path_list(arena, directory_path(arena), pattern);
}

static void drop_oldest(struct arena *arena)
{
	int64_t bytes = 0;
	struct words names = list_names(NULL, arena);
	struct keyed *by_age = arena_alloc(arena, names.count * sizeof *by_age);
	struct stat *statuses = arena_alloc(arena, names.count * sizeof *statuses);
	SCOPED(file_close)
	int directory = open(directory_path(arena), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	for (size_t i = 0; i < names.count; i++) {
		fstatat(directory, names.items[i], &statuses[i], 0);
		by_age[i] = (struct keyed){
			-amount_add(amount_multiply(statuses[i].st_mtim.tv_sec, 1000000000),
				    statuses[i].st_mtim.tv_nsec),
			&statuses[i]};
	}
	sort_by_key(by_age, names.count);
	for (size_t i = 0; i < names.count; i++) {
		const struct stat *status = by_age[i].item;

		bytes += status->st_size;
		if (i >= KEPT_MAX_JOBS || bytes > KEPT_MAX_BYTES) {
			unlinkat(directory, names.items[status - statuses], 0);
		}
	}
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
	add_entry(out, "way", kept->transport);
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

static bool save(const void *argument, struct buf *output, struct error *err)
{
	const struct kept_job *kept = argument;
	SCOPED(arena_fini) struct arena arena = {0};
	SCOPED(buf_fini) struct buf out = {0};
	const char *path = arena_printf(&arena, "%s/%s.%" PRId64 ".%08" PRIx32 ".job",
					directory_path(&arena), job_id_number(kept->id, &arena),
					kept->sent_s, (uint32_t)clock_random());
	bool ok = false;

	(void)output;
	umask(077); /* a script or a variable may hold a secret */
	write_entries(&out, kept);
	if (out.length > MAX_JOB_BYTES) {
		error_format(err, "it is larger than %s", format_bytes(MAX_JOB_BYTES).text);
	} else if (file_make_parent(path, err)) {
		chmod(directory_path(&arena), 0700);
		ok = file_write(path, out.data, out.length, FILE_CREATE, err);
		drop_oldest(&arena);
	}
	return ok;
}

bool kept_save(const struct kept_job *kept, bool in_haste, struct error *err)
{
	SCOPED(task_fini) struct task task = {0};

	task_start(&task, save, kept, DEADLINE_MS);

	return task_wait(&task, in_haste ? TASK_LONGEST_WAIT_MS : DEADLINE_MS)
		       ? task_succeeded(&task, PLACE, err)
		       : error_set(err, PLACE " does not answer");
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

/* Reads the job at *AT of TEXT, and moves past it. NULL unless it is whole. */
static struct kept_job *read_job(const struct buf *text, size_t *at, struct arena *arena)
{
	struct native entries = {0};

	for (bool is_last = false; !is_last && *at < text->length;) {
		char *value = arena_strdup(arena, text->data + *at);

		*at += strlen(value) + 1;
		const char *key = strsep(&value, "=");

		if (value && *at <= text->length) {
			*ARENA_PUSH(arena, entries.items, entries.count) =
				(struct native_pair){key, value};
		}
		is_last = text_equal(key, "script");
	}
	struct kept_job kept = {
		.id = native_get(entries, "id"),
		.scheduler = native_get(entries, "scheduler"),
		.cluster = native_get(entries, "cluster"),
		.user = native_get(entries, "user"),
		.transport = native_get(entries, "way"),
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

	return is_whole ? arena_copy(arena, &kept, sizeof kept) : NULL;
}

static bool is_of_cluster(const struct kept_job *kept, const struct kept_job *here)
{
	return text_equal(kept->scheduler, here->scheduler) && text_equal(kept->user, here->user) &&
	       (kept->cluster && here->cluster ? text_equal(kept->cluster, here->cluster)
					       : text_equal(kept->transport, here->transport));
}

static int64_t second_of(const char *name)
{
	name += strcspn(name, ".") + 1;
	return amount_scan(&name);
}

static int latest_name_first(const void *left, const void *right)
{
	return compare64(second_of(*(const char *const *)right),
			 second_of(*(const char *const *)left));
}

static bool read_jobs(const void *argument, struct buf *output, struct error *err)
{
	const struct kept_query *query = argument;
	SCOPED(arena_fini) struct arena arena = {0};
	struct words names = list_names(query->here.id, &arena);
	SCOPED(buf_fini) struct buf text = {0};

	ARENA_SORT(names.items, names.count, latest_name_first);
	for (size_t i = 0, read = 0; i < names.count && read < MAX_LISTED; i++) {
		const char *path =
			arena_printf(&arena, "%s/%s", directory_path(&arena), names.items[i]);

		if (query->unwanted &&
		    map_find(query->unwanted, job_id_number(names.items[i], &arena))) {
			continue;
		}
		buf_clear(&text);
		read++;

		struct kept_job *kept = file_read(path, MAX_JOB_BYTES, &text, err)
						? read_job(&text, &(size_t){0}, &arena)
						: NULL;

		if (kept && !query->here.id) {
			kept->form = NULL;
			kept->sent =
				(struct sent_job){.script = "", .directory = kept->sent.directory};
		}
		if (kept && is_of_cluster(kept, &query->here)) {
			write_entries(output, kept);
		}
	}
	return true;
}

void kept_read_start(struct kept_reading *reading, const struct kept_query *query)
{
	task_fini(&reading->task);
	task_start(&reading->task, read_jobs, query, DEADLINE_MS);
}

bool kept_read_advance(struct kept_reading *reading)
{
	struct error err;

	if (!task_has_ended(&reading->task)) {
		return !reading->task.child;
	}
	arena_fini(&reading->arena);
	reading->jobs = NULL;
	reading->count = 0;
	reading->trouble = task_succeeded(&reading->task, PLACE, &err)
				   ? NULL
				   : arena_strdup(&reading->arena, err.text);
	for (size_t at = 0; !reading->trouble && at < reading->task.output.length;) {
		const struct kept_job *kept = read_job(&reading->task.output, &at, &reading->arena);

		if (kept) {
			*ARENA_PUSH(&reading->arena, reading->jobs, reading->count) = *kept;
		}
	}
	task_fini(&reading->task);
	return true;
}

void kept_reading_fini(struct kept_reading *reading)
{
	task_fini(&reading->task);
	arena_fini(&reading->arena);
	*reading = (struct kept_reading){0};
}
