/* What Slurm can tell of one job: its dependencies, priority, script and logs. */
#include "adapter/slurm/common/command.h"
#include "adapter/slurm/common/conf.h"
#include "adapter/slurm/resubmit/job_record.h"
#include "adapter/slurm/resubmit/restate.h"
#include "adapter/slurm/resubmit/variables.h"
#include "adapter/slurm/slurm.h"
#include "base/hostlist.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum { WIDEST_PADDING = 10 };

/* "afterok:4(unfulfilled),afterany:5_*(failed)", with "?" for "," if one is enough. */
static struct job_dependencies read_needs(const struct job *job, struct arena *arena)
{
	struct native_pair kinds[] = {
		{"after", "to start"},
		{"afterok", "to succeed"},
		{"afternotok", "to fail"},
		{"afterany", "to end"},
		{"aftercorr", "to succeed, task by task"},
	};
	struct words items = words_split(arena, job->dependency, ",?");
	struct job_dependencies needs = {.any = text_contains_nocase(job->dependency, "?")};

	for (size_t i = 0; i < items.count; i++) {
		struct words parts = words_split(arena, items.items[i], ":(+");
		struct job_dependency need = {.failed = strstr(items.items[i], "(failed)") != NULL};

		if (parts.count < 2 || text_equal(parts.items[0], "singleton")) {
			continue;
		}
		need.of_success = text_equal(parts.items[0], "afterok");
		const char *all = strstr(parts.items[1], "_*");

		need.job =
			all ? arena_strndup(arena, parts.items[1], (size_t)(all - parts.items[1]))
			    : parts.items[1];
		need.until =
			text_or(native_get((struct native){kinds, COUNT_OF(kinds)}, parts.items[0]),
				"to end");
		*ARENA_PUSH(arena, needs.items, needs.count) = need;
	}
	return needs;
}

/* scontrol takes neither the "(failed)" nor the "_*" that squeue prints. */
static const char *repoint(const struct job *job, struct native new_ids, struct arena *arena)
{
	struct words items = words_split(arena, job->dependency, ",?");
	bool changed = false;

	for (size_t i = 0; i < items.count; i++) {
		char *kind = arena_strcut(arena, items.items[i], "(");
		char *id = strchr(kind, ':'), *all = strstr(kind, "_*");

		if (all) {
			memmove(all, all + 2, strlen(all + 2) + 1);
		}
		bool of_success = text_after(kind, "afterok:") || text_after(kind, "aftercorr:");
		const char *new_id = of_success ? native_get(new_ids, id + 1) : NULL;

		items.items[i] =
			new_id ? arena_printf(arena, "%.*s:%s", (int)(id - kind), kind, new_id)
			       : kind;
		changed = changed || new_id;
	}
	return changed ? words_join(arena, items, strchr(job->dependency, '?') ? "?" : ",") : NULL;
}

static void plan_priority(const struct job *job, struct arena *arena, struct command_spec *command)
{
	slurm_plan_query(command, arena, "sprio --noheader --format=%F|%A|%Q|%P|%J|%B|%S");
	words_printf(&command->argv, arena, "--jobs=%s", slurm_job_number(job));
}

static const char *read_priority(const char *output, struct arena *arena)
{
	static const char *const names[] = {"fair share", "time waited", "QOS", "partition",
					    "size",	  "account",	 "site"};
	struct words values = words_split(arena, output, "| \n"), factors = {0};

	for (size_t i = 0; values.count >= COUNT_OF(names) && i < COUNT_OF(names); i++) {
		int64_t value = amount_parse(values.items[i]);

		if (value > 0) {
			words_printf(&factors, arena, "%s %s", names[i], format_count(value).text);
		}
	}
	return factors.count ? words_phrase(arena, factors, "and") : NULL;
}

/* What %LETTER stands for in a batch script's log; NULL if it is left as it is. */
static const char *symbol_value(const struct facts *facts, const struct job *job, char letter,
				struct arena *arena)
{
	const struct job_detail *detail = job_detail_of(job);
	const char *task = text_or(detail->indexes, "4294967294"); /* NO_VAL, outside an array */

	switch (letter) {
	case 'A':
		return text_or(job->group, slurm_job_number(job));
	case 'a':
		return task;
	case 'b':
		return slurm_since(facts, 2411) ? task + strlen(task) - 1 : NULL;
	case 'r':
		return slurm_since(facts, 2511)
			       ? arena_printf(arena, "%" PRId64, max64(detail->restarts, 0))
			       : NULL;
	case 'S':
		return slurm_since(facts, 2511) ? detail->unique_id : NULL;
	case 'j':
	case 'J':
		return slurm_job_number(job);
	case 'n':
	case 't':
		return "0";
	case 'N':
		return job->nodes && hostlist_count(job->nodes) > 0
			       ? hostlist_first(arena, job->nodes)
			       : NULL;
	case 's':
		return "batch";
	case 'u':
		return job->user;
	case 'x':
		return job->name;
	case '%':
		return "%";
	default:
		return NULL;
	}
}

static void add_text(struct buf *path, const char *text, size_t length, bool as_glob)
{
	for (size_t i = 0; i < length; i++) {
		buf_printf(path, as_glob && strchr("*?[", text[i]) ? "[%c]" : "%c", text[i]);
	}
}

static const char *expand(const struct facts *facts, const struct job *job, const char *pattern,
			  bool as_glob, struct arena *arena)
{
	bool is_literal = strchr(pattern, '\\') != NULL;
	struct buf path = {0};

	for (const char *at = pattern; *at; at++) {
		const char *letter = at + 1;
		int64_t width = *at == '%' ? min64(amount_scan(&letter), WIDEST_PADDING) : 0;
		const char *value =
			*at == '%' && !is_literal ? symbol_value(facts, job, *letter, arena) : NULL;

		if (!value) {
			add_text(&path, at, *at != '\\', as_glob);
			continue;
		}
		for (; strchr("AabjJnrt", *letter) && width > (int64_t)strlen(value); width--) {
			buf_add_char(&path, '0');
		}
		if (as_glob && *letter == 'N') {
			buf_add_char(&path, '*');
		} else {
			add_text(&path, value, strlen(value), as_glob);
		}
		at = letter;
	}
	return buf_finish(&path, arena);
}

static struct log_name log_name(const struct facts *facts, const struct job *job,
				const struct job_origin *origin, bool errors, struct arena *arena)
{
	const struct job_detail *detail = job->detail;
	bool told = detail && detail->output;
	const char *output =
		told ? detail->output : slurm_log_pattern(job, origin, OPT_OUTPUT, arena);
	const char *own = NULL;

	if (errors) {
		own = told ? detail->errors : slurm_log_pattern(job, origin, OPT_ERROR, arena);
	}
	const char *pattern = text_or(own, text_or(output, slurm_default_log(job)));
	/*
	 * Before 25.11, %N is the host's own name, which need not be the NodeName (fname.c in
	 * slurmd). Any name will do where the rest of the pattern can only be this job's.
	 */
	bool is_unique = text_contains_nocase(pattern, "%j") ||
			 (strstr(pattern, "%A") && (!job->group || strstr(pattern, "%a")));

	return (struct log_name){
		expand(facts, job, pattern, false, arena),
		is_unique && strstr(pattern, "%N") ? expand(facts, job, pattern, true, arena)
						   : NULL,
	};
}

/* Without --overlap it would wait for the job's own steps to end. */
static struct words shell_in(const struct job *job, const char *shell, struct arena *arena)
{
	struct words argv = words_split(
		arena,
		arena_printf(arena, "srun --jobid=%s --overlap --nodes=1 --ntasks=1 --pty",
			     slurm_job_number(job)),
		" ");

	words_add(&argv, arena, shell);
	return argv;
}

const struct job_ops slurm_job_ops = {
	.explain = slurm_explain,
	.hold_cause = slurm_hold_cause,
	.needs = read_needs,
	.repoint = repoint,
	.can_change = slurm_can_change,
	.plan_priority = plan_priority,
	.read_priority = read_priority,
	.plan_origin_query = slurm_plan_origin_query,
	.read_origin_reply = slurm_read_origin_reply,
	.script_paths = slurm_script_paths,
	.script_mark = "#!",
	.option_variables = sbatch_variable_prefixes,
	.shaping_variables = sbatch_relevant_variables,
	.restate = slurm_restate,
	.embed = slurm_embed,
	.log_name = log_name,
	.plan_sample = slurm_plan_sample,
	.read_sample = slurm_read_sample,
	.shell = shell_in,
};
