/* The files here that a job's commands need, for a machine that shares no filesystem with us. */
#include "adapter/condor/submit/submit.h"
#include "base/shell_scan.h"
#include "base/text.h"
#include "model/array_indexes.h"

#include <fnmatch.h>
#include <string.h>

enum { MAX_LOOKS = 500, MAX_LISTED = 100, MAX_TASKS = 100000, MAX_PROGRAM_BYTES = 1 << 20 };

#define TASK_WORD "${" TASK_VARIABLE "}"
#define NAME_CHARS ASCII_ALNUM "_"

struct file_search {
	const struct files *files;
	const char *array;
	const char *start; /* the job's initialdir and a slash, or nothing */
	struct arena *arena;
	struct needed_files found;
	struct map seen;
	struct map made; /* by mkdir, which fails on a directory that is there */
	size_t names_seen;
};

static void scan_commands(struct file_search *search, const char *text);

static const char *from_here(const struct file_search *search, const char *path)
{
	return arena_printf(search->arena, "%s%s", search->start, path);
}

static bool ends_with(const char *text, const char *ending)
{
	return text_equal(strrchr(text, '.'), ending);
}

/* PATH as transfer_input_files can list it; NULL if it is not below this directory, or cannot. */
static char *listable(const char *path, struct arena *arena)
{
	while (text_after(path, "./")) {
		path += 2;
	}
	char *own = arena_strdup(arena, path);

	for (size_t length = strlen(own); length && own[length - 1] == '/';) {
		own[--length] = '\0';
	}
	bool is_plain = *own && !strchr("/~- ", *own) && !text_equal(own, ".") &&
			!strstr(own, "..") && !strpbrk(own, ",\"\\:") &&
			!text_has_control(own, "") &&
			!strchr(replace_one(own, TASK_WORD, "", arena), '$');

	return is_plain ? own : NULL;
}

static const char *parent_of(const char *path, struct arena *arena)
{
	const char *slash = strrchr(path, '/');

	return slash ? arena_strndup(arena, path, (size_t)(slash - path)) : NULL;
}

/* A job that writes into a directory here needs only an empty one. */
static void note_parent(struct file_search *search, const char *path)
{
	const char *parent = parent_of(path, search->arena);

	if (parent && !parent[strspn(parent, NAME_CHARS "./-")] &&
	    search->files->kind(from_here(search, parent)) == PATH_DIRECTORY) {
		words_add_unique(&search->found.directories, search->arena, parent);
	}
}

/* WORD is given to mkdir, and may be a list in braces. */
static void note_made(struct file_search *search, const char *word)
{
	struct arena *arena = search->arena;
	struct words names = words_split(arena, word, "{,}");

	for (size_t i = 0; i < names.count; i++) {
		map_add(&search->made, arena, text_or(listable(names.items[i], arena), ""));
	}
	note_parent(search, text_or(listable(word, arena), ""));
}

static void take_path(struct file_search *search, const char *word);

/* A module is looked for beside the program. */
static void take_module(struct file_search *search, const char *program, const char *name)
{
	const char *parent = parent_of(program, search->arena);
	const char *path = arena_printf(search->arena, "%s/%.*s", text_or(parent, "."),
					(int)strspn(name, NAME_CHARS), name);

	if (strspn(name, NAME_CHARS)) {
		take_path(search, arena_printf(search->arena, "%s.py", path));
		take_path(search, path);
	}
}

static void scan_imports(struct file_search *search, const char *program, const char *text)
{
	struct words lines = words_split(search->arena, text, "\n;");

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i] + strspn(lines.items[i], " \t");
		const char *one = text_after(line, "from ");
		struct words names = words_split(search->arena, text_after(line, "import "), ",");

		if (one) {
			take_module(search, program, one);
		}
		for (size_t k = 0; k < names.count; k++) {
			take_module(search, program, names.items[k] + strspn(names.items[k], " "));
		}
	}
}

/* The strings in a program that look like paths, as in open("data.csv"). */
static void scan_strings(struct file_search *search, const char *text)
{
	for (const char *at = text; (at = strpbrk(at, "\"'")); at++) {
		size_t length = strspn(at + 1, NAME_CHARS "./-+");
		const char *string = arena_strndup(search->arena, at + 1, length);

		if (at[1 + length] == *at && strpbrk(string, "./")) {
			take_path(search, string);
		}
	}
}

static void scan_program(struct file_search *search, const char *path)
{
	bool is_python = ends_with(path, ".py"), is_shell = ends_with(path, ".sh");

	if (!is_python && !is_shell && !ends_with(path, ".R") && !ends_with(path, ".jl")) {
		return;
	}
	const char *text = text_or(
		search->files->read(from_here(search, path), MAX_PROGRAM_BYTES, search->arena), "");

	if (is_python) {
		scan_imports(search, path, text);
	}
	(is_shell ? scan_commands : scan_strings)(search, text);
}

static struct words find(struct file_search *search, const char *pattern)
{
	struct words paths = {0}, own = {0};

	if (!search->files->find(from_here(search, pattern), &search->names_seen, &paths,
				 search->arena)) {
		return (struct words){0};
	}
	for (size_t i = 0; i < paths.count; i++) {
		words_add(&own, search->arena,
			  text_or(text_after(paths.items[i], search->start), ""));
	}
	return own;
}

/* A file that only some tasks have would put the others on hold, and is most likely an output. */
static bool each_task_has(struct file_search *search, const char *path)
{
	struct arena *arena = search->arena;
	int64_t count = indexes_count(search->array);
	struct words paths = find(search, replace_one(path, TASK_WORD, "*", arena));
	struct map present = {0};

	if (!known(count) || count > MAX_TASKS || (size_t)count > paths.count) {
		return false;
	}
	struct words tasks = indexes_expand(search->array, arena);

	for (size_t i = 0; i < paths.count; i++) {
		map_add(&present, arena, text_or(listable(paths.items[i], arena), ""));
	}
	for (size_t i = 0; i < tasks.count; i++) {
		if (!map_find(&present, replace_one(path, TASK_WORD, tasks.items[i], arena))) {
			return false;
		}
	}
	return true;
}

static void take_pattern(struct file_search *search, const char *pattern)
{
	struct words paths = find(search, pattern);
	const char *parent = parent_of(pattern, search->arena);

	if (paths.count > MAX_LISTED && parent) {
		take_path(search, parent);
		return;
	}
	for (size_t i = 0; i < paths.count; i++) {
		words_add_if_set(&search->found.inputs, search->arena,
				 listable(paths.items[i], search->arena));
	}
}

static void take_path(struct file_search *search, const char *word)
{
	const char *path = listable(word, search->arena);

	if (!path || search->seen.count >= MAX_LOOKS ||
	    !map_add(&search->seen, search->arena, path)) {
		return;
	}
	if (strstr(path, TASK_WORD) && each_task_has(search, path)) {
		words_add(&search->found.inputs, search->arena,
			  replace_one(path, TASK_WORD, "$INT(" TASK_MACRO ")", search->arena));
	} else if (!strchr(path, '$') && strpbrk(path, "*?[")) {
		take_pattern(search, path);
	} else if (!strchr(path, '$') &&
		   search->files->kind(from_here(search, path)) >= PATH_FILE) {
		words_add(&search->found.inputs, search->arena, path);
		scan_program(search, path);
	} else {
		note_parent(search, path);
	}
}

static const char *unquoted(const struct shell_scan *scan, struct shell_span span,
			    struct arena *arena)
{
	static const char *const pairs[][2] = {
		{"\"", ""}, {"'", ""}, {"\\ ", " "}, {"$" TASK_VARIABLE, TASK_WORD}};

	return replace_each(arena_strndup(arena, scan->text + span.start, span.end - span.start),
			    pairs, COUNT_OF(pairs), arena);
}

static void scan_commands(struct file_search *search, const char *text)
{
	struct arena *arena = search->arena;
	struct shell_scan scan = shell_scan(text, arena);
	const char *program = NULL, *before = "";
	bool is_in_mkdir = false;

	for (size_t i = 0; i < scan.token_count; i++) {
		const char *word = unquoted(&scan, scan.tokens[i].span, arena);
		bool only_names = text_equal(program, "mkdir") || text_equal(program, "echo");

		if (is_in_mkdir && scan.tokens[i].kind == SHELL_WORD) {
			note_made(search, word);
		}
		if (scan.tokens[i].kind != SHELL_WORD) {
			if (scan.tokens[i].kind != SHELL_REDIRECTION) {
				program = NULL;
			}
			is_in_mkdir = is_in_mkdir && program;
		} else if (fnmatch("*>", before, 0) == 0 && !strstr(before, ">>")) {
			note_parent(search, text_or(listable(word, arena), ""));
		} else if (text_equal(before, "-m")) {
			take_module(search, "", word);
		} else if (!only_names || strpbrk(before, "<>") || strstr(word, "$(")) {
			struct words parts = words_split(arena, word, " \t\n=,()<`");

			if (!program) {
				program = word;
			}
			is_in_mkdir |= text_equal(word, "mkdir");
			take_path(search, word);
			for (size_t k = 0; k < parts.count; k++) {
				take_path(search, parts.items[k]);
			}
		}
		before = word;
	}
}

static bool is_within(const char *path, const struct map *others, struct arena *arena)
{
	while ((path = parent_of(path, arena))) {
		if (map_find(others, path)) {
			return true;
		}
	}
	return false;
}

static struct words not_made(const struct file_search *search)
{
	struct words rest = {0};

	for (size_t i = 0; i < search->found.directories.count; i++) {
		const char *path = search->found.directories.items[i];

		if (!map_find(&search->made, path) &&
		    !is_within(path, &search->made, search->arena)) {
			words_add(&rest, search->arena, path);
		}
	}
	return rest;
}

struct needed_files submit_needed_files(const struct check_input *input,
					const struct request *request, struct arena *arena)
{
	struct file_search search = {
		.files = input->files, .array = request->array, .arena = arena};
	const char *start = native_get(request->native, "initialdir");
	struct map all = {0};

	search.start = start ? arena_printf(arena, "%s/", start) : "";
	if (input->files && input->files_are_sure && request->body) {
		scan_commands(&search, request->body);
	}
	struct words inputs = words_unique(arena, search.found.inputs);

	search.found.inputs = (struct words){0};
	for (size_t i = 0; i < inputs.count; i++) {
		map_add(&all, arena, inputs.items[i]);
	}
	for (size_t i = 0; i < inputs.count; i++) {
		if (!is_within(inputs.items[i], &all, arena)) {
			words_add(&search.found.inputs, arena, inputs.items[i]);
		}
	}
	search.found.directories = not_made(&search);
	return search.found;
}
