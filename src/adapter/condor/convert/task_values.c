#include "adapter/condor/convert/task_values.h"

#include "base/text.h"
#include "model/array_indexes.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_TASKS = 2000, MAX_DIGITS = 9 };

struct array_tasks array_tasks_of(struct submit *submit, const char *array)
{
	int64_t total = max64(indexes_count(array), 1), process = 0;
	struct array_tasks tasks = {
		.submit = submit,
		.is_whole = total <= MAX_TASKS,
		.is_listed = array && text_after_nocase(submit->first_queue.value, TASK_MACRO " "),
	};
	const char *cursor = text_or(array, "0");

	for (struct index_range range; indexes_next(&cursor, &range);) {
		int64_t count = (range.last - range.first) / range.step + 1;

		for (int64_t i = 0; i < count; i++) {
			if (process + i >= MAX_TASKS / 2) {
				i = max64(i, total - MAX_TASKS / 2 - process);
			}
			if (i < count) {
				*ARENA_PUSH(submit->arena, tasks.items, tasks.count) =
					(struct array_task){process + i,
							    range.first + i * range.step};
			}
		}
		process += count;
	}
	return tasks;
}

static void enter_job(const struct array_tasks *tasks, const char *process, const char *index)
{
	struct submit *submit = tasks->submit;
	const char *row = tasks->is_listed ? process : "0";
	const struct native_pair macros[] = {
		{"Process", process},
		{"ProcId", process},
		{"Step", tasks->is_listed ? "0" : process},
		{"Row", row},
		{"ItemIndex", row},
		{"Cluster", CLUSTER_MARK},
		{"ClusterId", CLUSTER_MARK},
	};

	/* The variables of a list keep the first job's values. Of two pairs, the later holds. */
	submit->job_macros = (struct native){0};
	native_add_all(&submit->job_macros, submit->arena, submit->first_job_macros);
	for (size_t i = 0; i < COUNT_OF(macros); i++) {
		native_add(&submit->job_macros, submit->arena, macros[i].key, macros[i].value);
	}
	if (tasks->is_listed) {
		native_add(&submit->job_macros, submit->arena, TASK_MACRO, index);
	}
}

struct task_values task_values_read(const struct array_tasks *tasks, task_reader read,
				    const char *keys)
{
	struct submit *submit = tasks->submit;
	struct task_values values = {
		.of_task = arena_alloc(submit->arena, tasks->count * sizeof *values.of_task)};

	enter_job(tasks, INDEX_MARK, INDEX_MARK);
	submit->varies = false;
	values.marked = read(submit, keys);

	bool may_vary = submit->varies;

	for (size_t i = 0; i < tasks->count; i++) {
		if (may_vary) {
			enter_job(tasks, label_printf("%" PRId64, tasks->items[i].process).text,
				  label_printf("%" PRId64, tasks->items[i].index).text);
		}
		values.of_task[i] = may_vary ? read(submit, keys) : values.marked;
	}
	return values;
}

static bool word_varies(const struct array_tasks *tasks, const struct task_values *values,
			size_t word)
{
	for (size_t i = 1; i < tasks->count; i++) {
		if (!text_equal(values->of_task[i].items[word], values->of_task->items[word])) {
			return true;
		}
	}
	return false;
}

static bool count_varies(const struct array_tasks *tasks, const struct task_values *values)
{
	for (size_t i = 1; i < tasks->count; i++) {
		if (values->of_task[i].count != values->of_task->count) {
			return true;
		}
	}
	return false;
}

bool task_values_vary(const struct array_tasks *tasks, const struct task_values *values)
{
	bool varies = count_varies(tasks, values);

	for (size_t word = 0; word < values->of_task->count && !varies; word++) {
		varies = word_varies(tasks, values, word);
	}
	return varies;
}

const char *task_values_pattern(const struct array_tasks *tasks, const struct task_values *values,
				size_t word)
{
	if (count_varies(tasks, values)) {
		return NULL;
	}
	if (!word_varies(tasks, values, word)) {
		return values->of_task->items[word];
	}
	const char *pattern = word < values->marked.count ? values->marked.items[word] : NULL;

	for (size_t i = 0; pattern && i < tasks->count; i++) {
		struct label index = label_printf("%" PRId64, tasks->items[i].index);

		if (!text_equal(replace_one(pattern, INDEX_MARK, index.text, tasks->submit->arena),
				values->of_task[i].items[word])) {
			return NULL;
		}
	}
	return pattern;
}

/* $(Cluster) becomes 1. */
static const char *shell_word(const char *pattern, const char *number, struct arena *arena)
{
	return submit_shell_word(replace_one(pattern, CLUSTER_MARK, "1", arena), number, arena);
}

/* How many bytes all the tasks' words share at the start, and then at the end. */
struct margins {
	size_t start, end;
};

static struct margins common_margins(const struct array_tasks *tasks,
				     const struct task_values *values, size_t word)
{
	const char *first = text_or(values->of_task->items[word], "");
	size_t first_length = strlen(first);
	struct margins margins = {first_length, first_length};

	for (size_t i = 1; i < tasks->count; i++) {
		const char *other = values->of_task[i].items[word];
		size_t length = strlen(other), start = 0, end = 0;

		while (start < margins.start && other[start] == first[start]) {
			start++;
		}
		while (end < margins.end && end < length &&
		       other[length - 1 - end] == first[first_length - 1 - end]) {
			end++;
		}
		margins = (struct margins){start, end};
	}
	/* Digits at either side belong to the number. */
	while (margins.start && strchr("0123456789", first[margins.start - 1])) {
		margins.start--;
	}
	while (margins.end && strchr("0123456789", first[first_length - margins.end])) {
		margins.end--;
	}
	return margins;
}

/* The word as text around a number that grows evenly with the index; NULL if it is not. */
static const char *linear_word(const struct array_tasks *tasks, const struct task_values *values,
			       size_t word)
{
	struct arena *arena = tasks->submit->arena;
	struct margins margins = common_margins(tasks, values, word);
	const char *first = text_or(values->of_task->items[word], "");
	const char *at = first + margins.start;
	const char *second = values->of_task[1].items[word] + margins.start;
	const char *end = first + strlen(first) - margins.end;
	int digits = (int)strspn(at, "0123456789");
	int width = *at == '0' && digits > 1 ? digits : 0;
	int64_t from = amount_scan(&at), to = amount_scan(&second);
	int64_t step = tasks->items[1].index - tasks->items[0].index;

	if (!known(from) || !known(to) || !step || digits > MAX_DIGITS || to > INT32_MAX ||
	    tasks->items[tasks->count - 1].index > INT32_MAX) {
		return NULL;
	}
	int64_t slope = (to - from) / step, offset = from - slope * tasks->items[0].index;

	for (size_t i = 0; i < tasks->count; i++) {
		if (tasks->items[i].index > INT32_MAX ||
		    !text_equal(values->of_task[i].items[word],
				arena_printf(arena, "%.*s%0*" PRId64 "%s", (int)margins.start,
					     first, width, slope * tasks->items[i].index + offset,
					     end))) {
			return NULL;
		}
	}
	struct buf number = {0};

	buf_add(&number, "$((" TASK_VARIABLE);
	if (slope != 1) {
		buf_printf(&number, " * %" PRId64, slope);
	}
	if (offset) {
		buf_printf(&number, " %c %" PRId64, offset < 0 ? '-' : '+', imaxabs(offset));
	}
	const char *sum = arena_printf(arena, "%s))", buf_finish(&number, arena));

	return shell_word(
		arena_printf(arena, "%.*s" INDEX_MARK "%s", (int)margins.start, first, end),
		width ? arena_printf(arena, "$(printf %%0%dd %s)", width, sum) : sum, arena);
}

/* The words, once for all the tasks; NULL if one of them follows no rule. */
static const char *shared_words(const struct array_tasks *tasks, const struct task_values *values)
{
	struct arena *arena = tasks->submit->arena;
	struct words words = {0};

	if (count_varies(tasks, values)) {
		return NULL;
	}
	for (size_t i = 0; i < values->of_task->count; i++) {
		const char *pattern = task_values_pattern(tasks, values, i);
		const char *word = pattern ? shell_word(pattern, "${" TASK_VARIABLE "}", arena)
					   : linear_word(tasks, values, i);

		if (!word) {
			return NULL;
		}
		words_add(&words, arena, word);
	}
	return words_join(arena, words, " ");
}

const char *task_values_command(const struct array_tasks *tasks, const struct task_values *values,
				const char *before, const char *after)
{
	struct arena *arena = tasks->submit->arena;
	const char *shared = shared_words(tasks, values);
	struct buf out = {0};

	if (shared || !tasks->is_whole) {
		return shared ? arena_printf(arena, "%s%s%s", before, shared, after) : NULL;
	}
	buf_add(&out, "case $" TASK_VARIABLE " in\n");
	for (size_t i = 0; i < tasks->count; i++) {
		buf_printf(&out, "%" PRId64 ") %s", tasks->items[i].index, before);
		for (size_t k = 0; k < values->of_task[i].count; k++) {
			buf_printf(&out, "%s%s", k ? " " : "",
				   shell_word(values->of_task[i].items[k], "", arena));
		}
		buf_printf(&out, "%s ;;\n", after);
	}
	buf_add(&out, "esac");
	return buf_finish(&out, arena);
}
