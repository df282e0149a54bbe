/* What berth's own children print, and what it keeps for itself. Either may be damaged. */
#include "base/text.h"
#include "jobs/log.h"
#include "jobs/login_load.h"
#include "run/cache.h"
#include "session/status_cache.h"
#include "storage/caches/move.h"
#include "storage/scan.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

/* A child that has printed the input into OUTPUT, and exited 0. */
static struct child *ended_child(const struct input *input, struct buf *output)
{
	struct child *child = child_refuse(
		&(struct command_spec){.argv = words_split(input->arena, "sh", " ")}, 0, "");

	child->end.how = ENDED_EXITED;
	buf_append(output, input->text, input->length);
	return child;
}

static void read_walk(const struct input *input)
{
	struct scan *scan = xcalloc(1, sizeof *scan);
	size_t half = input->length / 2;

	scan->top.name = scan->path = "/top";
	scan_take(scan, input->text, half);
	scan_take(scan, input->text + half, input->length - half);

	struct scan_rows rows = {scan->current ? scan->current : &scan->top, input->length % 2};

	scan_sort(&rows);
	fuzz_show_table(scan_table(&rows));
	scan_describe(scan, rows.directory, input->arena);
	require(text_after(scan_path(scan, rows.directory, input->arena), "/top"));
	scan_free(scan);
}

static void read_processes(const struct input *input)
{
	struct login_load watch = {.next_look_ms = INT64_MAX};
	struct draft draft = {0};

	watch.child = ended_child(input, &watch.output);
	login_load_update(&watch, NULL);
	if (watch.count) {
		login_load_describe(&watch, input->arena);
		login_load_draft(&watch, &draft);
	}
	draft_fini(&draft);
	login_load_fini(&watch);
}

static void read_log(const struct input *input)
{
	for (int searching = 0; searching < 2; searching++) {
		struct log log = {.searching = searching};

		log.capture.child = ended_child(input, &log.capture.output);
		require(log_collect(&log));
		require(log.from >= 0 && log.from <= log.size);
		log_close(&log);
	}
}

static void read_journal(const struct input *input)
{
	const char *path = fuzz_write(input, ".berth-caches");
	struct journal journal;
	struct error err = {""};

	if (!journal_read(&journal, input->arena, getenv("HOME"), &err)) {
		require(strstr(err.text, path));
		return;
	}
	for (size_t i = 0; i < journal.move_count; i++) {
		require(journal.moves[i].from && journal.moves[i].to);
	}
}

static void recall_answer(const struct input *input)
{
	struct buf answer = {0};

	fuzz_write(input, "cache/0000000000000000.repeat");
	require(status_cache_load("question", &answer) != -1 || !answer.length);
	buf_fini(&answer);
}

void fuzz_set_up(void)
{
	setenv("BERTH_CACHE_DIR", arena_printf(&fuzz_arena, "%s/cache", getenv("HOME")), true);
	require(cache_is_private(cache_path(&fuzz_arena)));
	fuzz_add("walk", read_walk, NULL);
	fuzz_add("processes", read_processes, NULL);
	fuzz_add("log", read_log, NULL);
	fuzz_add("journal", read_journal, NULL);
	fuzz_add("answer", recall_answer, NULL);
}
