#include "storage/scan.h"

#include "base/text.h"
#include "quota/probe_command.h"

#include <stdlib.h>
#include <string.h>

bool disks_are_here(const struct cluster *cluster)
{
	return cluster_is_here(cluster) || cluster_mode(cluster) == CLUSTER_OFFLINE;
}

static struct scan_entry *add_entry(struct scan *scan, const char *name)
{
	struct scan_entry *parent = scan->current,
			  *entry = arena_alloc(&scan->arena, sizeof *entry);

	entry->name = arena_strdup(&scan->arena, name);
	entry->parent = parent;
	entry->in_cache = parent->in_cache;
	*ARENA_PUSH(&scan->arena, parent->children, parent->child_count) = entry;
	return entry;
}

static void add_use(struct scan_entry *entry, int64_t bytes, int64_t files)
{
	int64_t cache_bytes = entry->in_cache ? bytes : 0;

	for (; entry; entry = entry->parent) {
		entry->bytes = amount_add(entry->bytes, bytes);
		entry->files = amount_add(entry->files, files);
		entry->cache_bytes = amount_add(entry->cache_bytes, cache_bytes);
	}
}

static void take_record(struct scan *scan, const char *text)
{
	enum walk_record record = (enum walk_record)text[0];
	struct scan_entry *current = scan->current;

	text += *text != '\0';
	int64_t bytes = amount_scan(&text);

	text += *text == ' ';
	int64_t files = amount_scan(&text);

	text += *text == ' ';
	if (record == WALK_ENTER) {
		scan->current = current ? add_entry(scan, text) : &scan->top;
		scan->current->is_directory = true;
		add_use(scan->current, bytes, files);
	} else if (!current || record == WALK_UNREADABLE) {
		scan->unreadable++;
	} else if (record == WALK_LEAVE) {
		scan->current = current->parent;
	} else if (record == WALK_FILE) {
		add_use(add_entry(scan, text), bytes, files);
	} else if (record == WALK_OTHERS) {
		if (!current->others) {
			current->others = add_entry(scan, NULL);
		}
		add_use(current->others, bytes, files);
	} else {
		current->label = arena_strdup(&scan->arena, text);
		current->in_cache = current->in_cache || record == WALK_CACHE;
	}
}

bool scan_take(void *context, const char *bytes, size_t length)
{
	struct scan *scan = context;
	struct buf *pending = &scan->pending;
	size_t start = 0;

	buf_append(pending, bytes, length);
	for (size_t end; (end = start + strlen(pending->data + start)) < pending->length;
	     start = end + 1) {
		take_record(scan, pending->data + start);
	}
	buf_splice(pending, 0, start, "");
	return true;
}

struct scan *scan_start(const char *path)
{
	struct scan *scan = xcalloc(1, sizeof *scan);
	struct command_spec command = {.deadline_ms = DAY_S * 1000};

	scan->top.name = scan->path = arena_strdup(&scan->arena, path);
	command_add_words(&command, &scan->arena, PROBE_COMMAND " " PROBE_TREE);
	words_add(&command.argv, &scan->arena, scan->path);
	scan->child = child_start(&command, NULL, scan_take, scan);
	return scan;
}

void scan_stop(struct scan *scan)
{
	if (scan->state == SCAN_RUNNING) {
		scan->state = SCAN_STOPPED;
	}
	child_free(scan->child);
	scan->child = NULL;
}

bool scan_advance(struct scan *scan)
{
	if (!scan->child || !scan->child->ended) {
		return false;
	}
	struct command_end end = scan->child->end;

	end.program = arena_printf(&scan->arena, "the scan of %s", scan->path);
	scan->state = command_outcome(&scan->arena, &end, &scan->error) == OUTCOME_COMPLETE
			      ? SCAN_DONE
			      : SCAN_FAILED;
	scan_stop(scan);
	return true;
}

void scan_free(struct scan *scan)
{
	if (scan) {
		scan_stop(scan);
		buf_fini(&scan->pending);
		arena_fini(&scan->arena);
		free(scan);
	}
}

bool scan_is_whole(const struct scan *scan)
{
	return scan->state == SCAN_DONE && !scan->unreadable;
}

const char *scan_describe(const struct scan *scan, const struct scan_entry *entry,
			  struct arena *arena)
{
	static const char *const states[] = {[SCAN_RUNNING] = " so far",
					     [SCAN_DONE] = "",
					     [SCAN_STOPPED] = " when stopped",
					     [SCAN_FAILED] = " when it failed"};
	struct buf text = {0};

	buf_printf(&text, "%s in %s%s", format_bytes(entry->bytes).text,
		   format_counted(entry->files, "file").text, states[scan->state]);
	if (scan->unreadable) {
		buf_printf(&text, "; %s could not be read", format_count(scan->unreadable).text);
	}
	return buf_finish(&text, arena);
}

const char *scan_path(const struct scan *scan, const struct scan_entry *entry, struct arena *arena)
{
	struct buf path = {0};

	for (; entry->parent; entry = entry->parent) {
		buf_splice(&path, 0, 0, text_or(entry->name, ""));
		buf_splice(&path, 0, 0, "/");
	}
	buf_splice(&path, 0, 0, scan->path);
	return buf_finish(&path, arena);
}

static int64_t weight(const struct scan_rows *rows, const struct scan_entry *entry)
{
	return rows->by_files ? entry->files : entry->bytes;
}

static int compare(const void *left, const void *right, void *rows)
{
	const struct scan_entry *a = *(struct scan_entry *const *)left;
	const struct scan_entry *b = *(struct scan_entry *const *)right;
	int order = compare64(weight(rows, b), weight(rows, a));

	return order ? order : text_compare_natural(a->name, b->name);
}

void scan_sort(const struct scan_rows *rows)
{
	if (rows->directory->child_count) {
		qsort_r(rows->directory->children, rows->directory->child_count,
			sizeof *rows->directory->children, compare, (void *)rows);
	}
}

enum { SIZE, FILES, SHARE, NAME, KIND, COLUMN_COUNT };

static const struct column columns[COLUMN_COUNT] = {
	{"SIZE", .right = true},
	{"FILES", .right = true},
	{"SHARE", .gauge = 12, .spare = 1},
	{"NAME", .min_width = 16},
	{"WHAT IT IS", .optional = true},
};

static void describe_kind(const struct scan_entry *entry, struct cell *cell)
{
	cell->tone = entry->cache_bytes ? TONE_WARNING : TONE_MUTED;
	if (entry->label && entry->in_cache) {
		buf_printf(&cell->text, "%s cache", entry->label);
	} else if (entry->cache_bytes && !entry->in_cache) {
		buf_printf(&cell->text, "%s of caches", format_bytes(entry->cache_bytes).text);
	} else {
		buf_add(&cell->text, text_or(entry->label, ""));
	}
}

static void fill(const void *context, size_t row, size_t column, struct cell *cell)
{
	const struct scan_rows *rows = context;
	const struct scan_entry *entry = rows->directory->children[row];

	if (column == SIZE || column == FILES) {
		buf_add(&cell->text, column == SIZE ? format_bytes(entry->bytes).text
						    : format_count(entry->files).text);
		cell->tone = rows->by_files == (column == FILES) ? TONE_STRONG : TONE_PLAIN;
	} else if (column == SHARE) {
		cell->fraction =
			amount_fraction(weight(rows, entry), weight(rows, rows->directory));
		cell->tone = TONE_ACCENT;
	} else if (column == NAME) {
		buf_printf(&cell->text, "%s%s", text_or(entry->name, "(other files)"),
			   entry->is_directory ? "/" : "");
		cell->tone = entry->name ? TONE_PLAIN : TONE_MUTED;
	} else {
		describe_kind(entry, cell);
	}
}

struct table scan_table(const struct scan_rows *rows)
{
	return (struct table){columns, COLUMN_COUNT, rows->directory->child_count, fill, rows};
}
