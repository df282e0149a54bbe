#include "jobs/login_load.h"

#include "base/clock.h"
#include "base/text.h"
#include "quota/formats/formats.h"
#include "storage/disks.h"
#include "storage/probe.h"

#include <inttypes.h>

/* The first check waits, so that it does not delay the first frame. */
enum { FIRST_LOOK_MS = 500, LOOK_EVERY_MS = 30000, DEADLINE_MS = 20000 };
enum { IDLE_PERCENT = 10 };

static void take_line(struct login_load *watch, const char *line)
{
	struct words cells = quota_split_cells(&watch->arena, line, "\t");
	struct words figures = words_split(&watch->arena, cells.items[0], " ");

	if (cells.count != 4 || figures.count != 3) {
		return;
	}
	struct heavy_process process = {.pid = amount_parse(figures.items[0]),
					.cpu_percent = amount_parse(figures.items[1]),
					.memory_bytes = amount_parse(figures.items[2]),
					.name = text_or(cells.items[1], "a program"),
					.directory = cells.items[2],
					.command = cells.items[3]};

	if (!known(process.pid) || !known(process.cpu_percent) || !known(process.memory_bytes)) {
		return;
	}
	if (watch->count++ == 0 || process.cpu_percent > watch->heaviest.cpu_percent) {
		watch->heaviest = process;
	}
}

void login_load_update(struct login_load *watch, const struct cluster *cluster)
{
	if (!watch->next_look_ms) {
		watch->next_look_ms = clock_steady_ms() + FIRST_LOOK_MS;
	}
	if (watch->child && watch->child->ended) {
		arena_fini(&watch->arena);
		watch->count = 0;

		struct words lines = words_split(&watch->arena, buf_text(&watch->output), "\n");

		for (size_t i = 0; i < lines.count; i++) {
			take_line(watch, lines.items[i]);
		}
		child_free(watch->child);
		watch->child = NULL;
	}
	if (!watch->child && clock_steady_ms() >= watch->next_look_ms && disks_are_here(cluster) &&
	    cluster_mode(cluster) == CLUSTER_LIVE && !cluster_scheduler_error(cluster)) {
		struct command_spec command = {.deadline_ms = DEADLINE_MS};

		command_add_words(&command, &watch->arena, PROBE_COMMAND " " PROBE_PROCESSES);
		buf_clear(&watch->output);
		watch->child = child_start(&command, NULL, child_collect, &watch->output);
		watch->next_look_ms = clock_steady_ms() + LOOK_EVERY_MS;
	}
}

void login_load_fini(struct login_load *watch)
{
	child_free(watch->child);
	buf_fini(&watch->output);
	arena_fini(&watch->arena);
}

const char *login_load_describe(const struct login_load *watch, struct arena *arena)
{
	const struct heavy_process *process = &watch->heaviest;
	struct buf words = {0};

	buf_printf(&words, "%s (process %" PRId64 ") ", process->name, process->pid);
	if (process->cpu_percent >= IDLE_PERCENT) {
		buf_printf(&words, "needs %.1f cores and ", (double)process->cpu_percent / 100);
	}
	buf_printf(&words, "uses %s", format_bytes(process->memory_bytes).text);
	if (watch->count > 1) {
		buf_printf(&words, "; %zu more %s heavy", watch->count - 1,
			   watch->count == 2 ? "is" : "are");
	}
	return buf_finish(&words, arena);
}

void login_load_draft(const struct login_load *watch, struct draft *draft)
{
	const struct heavy_process *process = &watch->heaviest;

	buf_add(&draft->title, "From the login node");
	if (*process->directory) {
		buf_printf(&draft->setup, "cd %s || exit", process->directory);
	}
	draft_set(draft, FIELD_COMMAND, process->command);
	draft_set(draft, FIELD_CPUS,
		  label_printf("%" PRId64, max64((process->cpu_percent / 50 + 1) / 2, 1)).text);
	draft_set(draft, FIELD_MEMORY,
		  label_printf("%" PRId64 "G", process->memory_bytes / (GIB * 2 / 3) + 1).text);
	draft_set(draft, FIELD_TIME, "1h");
}
