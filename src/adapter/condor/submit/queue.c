/* The queue statement: "queue [COUNT] [VARIABLES in|from|matching [SLICE] ITEMS]". */
#include "adapter/condor/submit/submit.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Jobs past the first few are looked at only where their requests can differ. */
enum { JOBS_ALWAYS_CHECKED = 50, MAX_CLASSES = 500 };

/* Cuts TEXT at its keyword, and gives what follows that. */
static const char *split_form(char *text, enum queue_form *form)
{
	static const char *const keywords[] = {[FORM_IN] = "in", "from", "matching"};

	for (char *at = text; *at; at++) {
		for (*form = FORM_IN; *form <= FORM_MATCHING; ++*form) {
			size_t length = strlen(keywords[*form]);

			if ((at == text || strchr(" \t,", at[-1])) &&
			    strncasecmp(at, keywords[*form], length) == 0 &&
			    strchr(" \t([", at[length])) {
				*at = '\0';
				return at + length + strspn(at + length, " \t");
			}
		}
	}
	*form = FORM_COUNT;
	return "";
}

static bool read_count_and_variables(struct queue_statement *queuing, char *head)
{
	struct arena *arena = queuing->submit->arena;
	char *names = head;

	while (*names && (queuing->form == FORM_COUNT ||
			  (names > head && !isblank((unsigned char)names[-1])) ||
			  !(isalpha((unsigned char)*names) || *names == '_'))) {
		names++;
	}
	queuing->variables = words_split(arena, text_or(names, "Item"), ", \t");
	*names = '\0';
	queuing->count = value_amount(submit_evaluate(text_or(text_trim(head), "1"), arena));
	if (queuing->count >= 0 && queuing->count <= INT32_MAX) {
		return true;
	}
	struct finding *finding = submit_refuse(
		queuing->submit, RULE_BAD_VALUE, &queuing->at,
		"'%.60s' is not a number of jobs, and no in, from or matching follows it.", head);

	if (*head == '=' || strchr(head, '#')) {
		head[strcspn(head, "#")] = '\0';
		submit_fix(queuing->submit, finding, &queuing->at,
			   text_trim(arena_printf(arena, "queue %s", head + strspn(head, "= \t"))));
		finding->edits_are_exact = true;
	}
	return false;
}

/* What stands between the brackets, which may close on a later line. NULL if they never do. */
static const char *read_list(struct queue_statement *queuing, struct line_reader *lines,
			     const char *inside)
{
	struct arena *arena = queuing->submit->arena;
	size_t length = strlen(inside);
	struct buf list = {0};
	struct statement line = {0};

	if (length && inside[length - 1] == ')') {
		return arena_strndup(arena, inside, length - 1);
	}
	buf_add(&list, inside);
	while (submit_next_line(lines, &line, arena)) {
		if (*line.value == ')') {
			queuing->at.end = line.end;
			return buf_finish(&list, arena);
		}
		buf_printf(&list, "\n%s", line.value);
	}
	buf_fini(&list);
	submit_refuse(queuing->submit, RULE_DIRECTIVE_SYNTAX, &queuing->at,
		      "This list needs a ')' on a line of its own to end it.");
	return NULL;
}

static const char *read_rows(struct queue_statement *queuing, const char *name)
{
	struct submit *submit = queuing->submit;
	struct included_file file = submit_include(submit, name, false);

	if (file.doubt) {
		submit_report_unknown(submit, &queuing->at, "which jobs this makes: %s",
				      file.doubt);
	} else if (!file.text) {
		submit_refuse(submit, RULE_MISSING_FILE, &queuing->at,
			      "There is no file '%s' to take the jobs from.", name);
	}
	return submit_over_work_limit(submit) ? NULL : file.text;
}

static void add_paths(struct queue_statement *queuing, const char *pattern, const char *kind)
{
	struct submit *submit = queuing->submit;
	const struct files *files = submit->input->files;
	const char *located = submit_locate(submit, pattern);
	struct words found = {0};

	if (files && !files->find(located, &submit->names_seen, &found, submit->arena)) {
		queuing->items_unknown = true;
		submit_report_unknown(submit, &queuing->at, "which files this finds: %s",
				      submit->names_seen > FILES_MAX_NAMES
					      ? "there are too many to look through"
					      : "the filesystem has not answered");
	}
	for (size_t i = 0; i < found.count; i++) {
		const char *path = found.items[i] + strlen(located) - strlen(pattern);
		size_t length = strlen(path);
		bool is_directory = length && path[length - 1] == '/';

		if (!text_equal_nocase(kind, is_directory ? "files" : "dirs")) {
			words_add(&queuing->items, submit->arena,
				  arena_strndup(submit->arena, path, length - is_directory));
		}
	}
}

/* SLICE is the inside of Python's [start:stop:step]. */
static struct words sliced(struct words items, const char *slice, struct arena *arena)
{
	long long count = (long long)items.count, bounds[] = {0, count, 1};
	struct words kept = {0};
	size_t parts = 0;

	for (char *end; slice && parts < COUNT_OF(bounds); parts++) {
		long long bound = strtoll(slice, &end, 10);

		if (end != slice) {
			bounds[parts] = bound < 0 ? max64(bound + count, 0) : min64(bound, count);
		}
		slice = text_after(end + strspn(end, " "), ":");
	}
	if (parts == 1) {
		bounds[1] = min64(bounds[0] + 1, count);
	}
	for (long long i = bounds[0]; i < bounds[1]; i += max64(bounds[2], 1)) {
		words_add(&kept, arena, items.items[i]);
	}
	return kept;
}

static void read_items(struct queue_statement *queuing, struct line_reader *lines, const char *tail)
{
	struct submit *submit = queuing->submit;
	struct arena *arena = submit->arena;
	const char *kind = arena_strcut(arena, tail, " \t([");

	if (queuing->form == FORM_MATCHING &&
	    words_contain_nocase(WORDS("files", "dirs", "any"), kind)) {
		tail += strlen(kind) + strspn(tail + strlen(kind), " \t");
	}
	const char *slice =
		*tail == '[' && tail[strspn(tail, "[0123456789:- ")] == ']' ? tail + 1 : NULL;

	if (slice) {
		tail = strchr(slice, ']') + 1;
	}
	tail += strspn(tail, " \t");
	const char *list = tail;

	if (*tail == '(') {
		list = read_list(queuing, lines, tail + 1);
	} else if (queuing->form == FORM_FROM) {
		list = read_rows(queuing, tail);
	}
	struct words words =
		words_split(arena, list, queuing->form == FORM_FROM ? "\r\n" : ", \t\n");

	queuing->items_unknown = !list;
	queuing->reads_disk =
		queuing->form == FORM_MATCHING || (queuing->form == FORM_FROM && *tail != '(');
	for (size_t i = 0; i < words.count && !queuing->items_unknown; i++) {
		const char *item = text_trim(arena_strdup(arena, words.items[i]));

		if (queuing->form == FORM_MATCHING) {
			add_paths(queuing, item, kind);
		} else if (*item) {
			words_add(&queuing->items, arena, item);
		}
	}
	queuing->items = sliced(queuing->items, slice, arena);
	if (!queuing->items_unknown && queuing->form == FORM_MATCHING && !queuing->items.count &&
	    !submit->input->files_are_sure) {
		queuing->items_unknown = true;
		submit_report_unknown(submit, &queuing->at,
				      "which files this finds on the cluster");
	}
}

/* Each variable takes one word of the item, and the last takes all that is left. */
void submit_set_job_macros(const struct queue_statement *queuing, int64_t job)
{
	struct submit *submit = queuing->submit;
	int64_t row = job / queuing->count, process = queuing->first_process + job;
	const char *item = queuing->items.items[row];
	const char *const names[] = {"Process", "ProcId", "Step", "Row", "ItemIndex"};
	const int64_t numbers[] = {process, process, job % queuing->count, row, row};

	submit->job_macros = (struct native){0};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		native_add(&submit->job_macros, submit->arena, names[i],
			   label_printf("%" PRId64, numbers[i]).text);
	}
	for (size_t i = 0; i < queuing->variables.count; i++) {
		size_t length =
			i + 1 < queuing->variables.count ? strcspn(item, ", \t") : strlen(item);

		native_add(&submit->job_macros, submit->arena, queuing->variables.items[i],
			   arena_strndup(submit->arena, item, length));
		item += length + strspn(item + length, " \t");
		item += *item == ',' ? 1 + strspn(item + 1, " \t") : 0;
	}
}

static int64_t task_of(const struct queue_statement *queuing, int64_t job)
{
	submit_set_job_macros(queuing, job);
	return amount_parse(submit_expand(queuing->submit, &queuing->at, "$INT(" TASK_MACRO ")"));
}

/* The jobs as an array: a plain count, or berth's own ways to number them. Else NULL. */
static const char *read_array(const struct queue_statement *queuing, int64_t jobs)
{
	struct submit *submit = queuing->submit;
	const struct statement *task = map_find(&submit->macros, TASK_MACRO);
	struct buf array = {0};

	if (queuing->form == FORM_COUNT && task && text_after(task->value, "$(Process)")) {
		int64_t first = task_of(queuing, 0), last = task_of(queuing, jobs - 1);

		if (first >= 0 && last >= first) {
			indexes_add(&array,
				    (struct index_range){first, last,
							 (last - first) / max64(jobs - 1, 1)});
		}
	} else if (queuing->form == FORM_COUNT && jobs > 1) {
		indexes_add(&array, (struct index_range){0, jobs - 1, 1});
	} else if (queuing->count == 1 && text_equal(queuing->variables.items[0], TASK_MACRO)) {
		for (int64_t from = 0, to = 0; from < jobs; from = ++to) {
			int64_t first = amount_parse(queuing->items.items[from]);

			if (!known(first)) {
				buf_clear(&array);
				break;
			}
			while (to + 1 < jobs && amount_parse(queuing->items.items[to + 1]) ==
							amount_add(first, to + 1 - from)) {
				to++;
			}
			indexes_add(&array, (struct index_range){first, first + (to - from), 1});
		}
	}
	return text_or(buf_finish(&array, submit->arena), NULL);
}

static void add_jobs(const struct queue_statement *queuing, int64_t jobs)
{
	struct submit *submit = queuing->submit;
	struct job_class *job_class = NULL;
	bool varies = false;
	int64_t job = 0;

	for (; job < jobs && (varies || job < JOBS_ALWAYS_CHECKED); job++, submit->job_count++) {
		if (submit->class_count >= MAX_CLASSES) {
			submit->work = MAX_WORK + 1;
		}
		if (submit_over_work_limit(submit)) {
			job_class = NULL;
			break;
		}
		submit_set_job_macros(queuing, job);
		if (varies || !job_class) {
			submit->varies = false;
			job_class = submit_job_class(submit);
			varies = varies || submit->varies;
		}
		if (!job_class->jobs++ || job == 0) {
			submit->work += CHECK_WORK;
			submit_check_job(submit, job_class);
		}
		if (job < JOBS_ALWAYS_CHECKED && !submit->setup->skips_paths) {
			submit_check_paths(submit);
		}
	}
	if (job_class) {
		job_class->jobs += jobs - job;
	}
	submit->job_count = amount_add(submit->job_count, jobs - job);
}

/* With no job to go by, the request is that of one whose variables are all empty. */
static void read_first_request(struct queue_statement queuing, int64_t jobs)
{
	struct submit *submit = queuing.submit;
	struct report *report = submit->report, aside = report_new(submit->arena);
	const char *nothing = "";

	submit->report = &aside;
	submit->request.array = jobs ? read_array(&queuing, jobs) : NULL;
	submit->request.lines[FIELD_ARRAY] = queuing.at.line;
	if (!submit->request.array && queuing.form != FORM_COUNT) {
		native_add(&submit->request.native, submit->arena, "queue", queuing.at.value);
	}
	if (!jobs) {
		queuing.items = (struct words){&nothing, 1};
		queuing.count = 1;
	}
	submit_set_job_macros(&queuing, 0);
	submit_read_request(submit, submit_job_class(submit));
	submit->report = report;
	submit->classes_by_key = (struct map){0};
	submit->classes = NULL;
	submit->class_count = 0;
}

void submit_queue(struct submit *submit, struct line_reader *lines,
		  const struct statement *statement)
{
	struct queue_statement queuing = {
		.submit = submit, .at = *statement, .first_process = submit->job_count};
	char *head =
		arena_strdup(submit->arena, submit_expand(submit, statement, statement->value));
	const char *tail = split_form(head, &queuing.form);
	bool is_valid = read_count_and_variables(&queuing, head);

	if (queuing.form == FORM_COUNT) {
		words_add(&queuing.items, submit->arena, "");
	} else {
		read_items(&queuing, lines, tail);
	}
	int64_t jobs = is_valid ? queuing.count * (int64_t)queuing.items.count : 0;

	submit_define_all(submit, submit->setup->late_macros);
	if (!submit->first_queue.line) {
		submit->first_queue = queuing.at;
		submit->first_queue_settings = submit->setting_count;
		read_first_request(queuing, jobs);
	}
	submit->last_queue = queuing.at;
	submit->is_incomplete = submit->is_incomplete || queuing.items_unknown;
	if (submit->setup->at_queue && is_valid) {
		submit->setup->at_queue(submit, &queuing, submit->setup->context);
	}
	add_jobs(&queuing, jobs);
	submit->job_macros = (struct native){0};
}

bool submit_materializes_late(struct submit *submit)
{
	return submit_setting(submit, "max_materialize max_idle materialize_max_idle");
}
