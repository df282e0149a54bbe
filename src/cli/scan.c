#include "base/clock.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/storage.h"
#include "run/paths.h"
#include "run/signals.h"
#include "storage/caches/kinds.h"
#include "storage/kept_scans.h"

#include <unistd.h>

enum { MAX_ROWS = 20, PROGRESS_MS = 200, PROGRESS_WIDTH = 60 };

void show_progress(const char *text)
{
	static int64_t shown_ms;

	if (!isatty(STDERR_FILENO) || (text && clock_steady_ms() - shown_ms < PROGRESS_MS)) {
		return;
	}
	shown_ms = clock_steady_ms();
	fprintf(stderr, "\r%-*s\r", PROGRESS_WIDTH, text_or(text, ""));
}

struct scan *scan_with_progress(const char *path, int64_t patience_ms)
{
	int64_t until_ms = clock_steady_ms() + patience_ms;

	signals_catch();

	struct scan *scan = scan_start(path);

	while (!scan_advance(scan) && !signals_quit() && clock_steady_ms() < until_ms) {
		children_wait(-1, PROGRESS_MS);
		show_progress(label_printf("Counting: %s in %s files; Ctrl-C stops",
					   format_bytes(scan->top.bytes).text,
					   format_count(scan->top.files).text)
				      .text);
	}
	scan_stop(scan);
	signals_release();
	show_progress(NULL);
	return scan;
}

void scan_and_keep(struct invocation *call, const char *path, int64_t patience_ms)
{
	struct scan *scan = scan_with_progress(path, patience_ms);

	signals_die_if_asked();
	kept_scan_save(call->cluster, scan, path);
	scan_free(scan);
}

bool need_own_disks(struct invocation *call)
{
	return disks_are_here(call->cluster) ||
	       output_failure(false, "this works on your own files: run it on the cluster itself, "
				     "without --demo, --replay or --ssh");
}

static json_t *entry_json(const void *directory, size_t index)
{
	const struct scan_entry *entry = ((const struct scan_entry *)directory)->children[index];

	return object_of("name", text_json(entry->name), "directory",
			 json_boolean(entry->is_directory), "bytes", amount_json(entry->bytes),
			 "files", amount_json(entry->files), "cache_bytes",
			 amount_json(entry->cache_bytes), "kind", text_json(entry->label));
}

static void print_json(struct invocation *call, const struct scan *scan)
{
	json_out_begin(call);
	json_out_member("path", text_json(scan->path));
	json_out_member("complete", json_boolean(scan_is_whole(scan)));
	json_out_member("bytes", amount_json(scan->top.bytes));
	json_out_member("files", amount_json(scan->top.files));
	json_out_member("cache_bytes", amount_json(scan->top.cache_bytes));
	json_out_list("entries", true, scan->top.child_count, entry_json, &scan->top);
	json_out_end();
}

static void print_text(struct invocation *call, const struct scan *scan,
		       const struct scan_rows *rows)
{
	struct table table = scan_table(rows);

	output_line(stdout, TONE_STRONG, "%s: %s", scan->path,
		    scan_describe(scan, &scan->top, &call->arena));
	if (table.row_count > MAX_ROWS + 1) {
		table.row_count = MAX_ROWS;
	}
	if (table.row_count) {
		print_table(&table);
	}
	if (table.row_count < scan->top.child_count) {
		output_line(stdout, TONE_MUTED, "and %zu smaller ones: --json lists them",
			    scan->top.child_count - table.row_count);
	}
	if (scan->top.cache_bytes) {
		output_line(stdout, TONE_WARNING, "%s of it is caches: see 'berth caches'.",
			    format_bytes(scan->top.cache_bytes).text);
	}
}

enum exit_code run_scan(struct invocation *call)
{
	const char *order = text_or(option_value(call, "sort"), "size");

	if (!text_equal(order, "size") && !text_equal(order, "files")) {
		return usage_error(call, "--sort takes size or files, not '%s'", order);
	}
	if (call->operands.count > 1) {
		return usage_error(call, "--scan takes one directory");
	}
	if (!need_own_disks(call)) {
		return EXIT_USAGE;
	}
	struct scan *scan = scan_with_progress(call->operands.count ? call->operands.items[0]
								    : cache_home(&call->arena),
					       INT32_MAX);
	struct scan_rows rows = {&scan->top, text_equal(order, "files")};
	enum exit_code code = scan_is_whole(scan) ? EXIT_OK : EXIT_UNKNOWN;

	scan_sort(&rows);
	if (scan->state == SCAN_DONE) {
		kept_scan_save(call->cluster, scan,
			       path_resolve(&call->arena,
					    *scan->path == '/' ? scan->path
							       : arena_printf(&call->arena, "./%s",
									      scan->path)));
	}
	if (scan->state == SCAN_FAILED) {
		output_error("%s", scan->error.text);
		code = scan->top.files ? EXIT_UNKNOWN : EXIT_USAGE;
	} else if (call->json) {
		print_json(call, scan);
	} else {
		print_text(call, scan, &rows);
	}
	scan_free(scan);
	return code;
}
