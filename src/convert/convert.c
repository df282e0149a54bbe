#include "convert/convert.h"

#include "adapter/script_text.h"
#include "advice/automatic.h"
#include "advice/review.h"
#include "base/text.h"
#include "run/path_probe.h"

#include <string.h>

enum { MOST_SOUGHT_INPUTS = 2000 };

static const char *const extra_names[EXTRA_COUNT] = {
	[EXTRA_ERRORS] = "the file for errors", [EXTRA_MAIL_TO] = "the address for mail",
	[EXTRA_MAIL_WHEN] = "when to mail",	[EXTRA_DIRECTORY] = "the working directory",
	[EXTRA_HOLD] = "starting held",		[EXTRA_ENVIRONMENT] = "your environment",
};

const struct adapter *convert_recognise(const char *text)
{
	const struct adapter *best = NULL;
	size_t most = 0;

	for (size_t i = 0; adapters[i]; i++) {
		size_t signs = adapters[i]->porting ? adapters[i]->porting->signs(text) : 0;

		best = signs > most ? adapters[i] : best;
		most = signs > most ? signs : most;
	}
	return best;
}

const char *convert_clean(const char *text, struct arena *arena)
{
	static const char *const line_ends[][2] = {{"\r\n", "\n"}, {"\r", "\n"}};

	/* A lone CR is a line end only in a file that has no other. */
	return replace_each(text_or(text_after(text, BYTE_ORDER_MARK), text), line_ends,
			    strchr(text, '\n') ? 1 : 2, arena);
}

/* The members that are text, by field; NULL for the rest. */
static const char **text_member(struct request *request, enum field field)
{
	const char **members[FIELD_COUNT] = {
		[FIELD_NAME] = &request->name,
		[FIELD_QUEUE] = &request->queue,
		[FIELD_ACCOUNT] = &request->account,
		[FIELD_QOS] = &request->qos,
		[FIELD_GPUS] = &request->gpus.type,
		[FIELD_FEATURES] = &request->features,
		[FIELD_ARRAY] = &request->array,
		[FIELD_OUTPUT] = &request->output,
		[FIELD_GPU_CAPABILITY] = &request->gpu_needs.capability,
		[FIELD_GPU_CUDA] = &request->gpu_needs.cuda,
		[FIELD_CONTAINER] = &request->container,
		[FIELD_INPUTS] = &request->inputs,
	};

	return members[field];
}

/* What REQUEST asks for in FIELD, in words; NULL if nothing, or if it only lays the job out. */
static const char *describe(struct request request, enum field field, struct arena *arena)
{
	static const char *const nouns[FIELD_COUNT] = {
		[FIELD_NAME] = "name",
		[FIELD_QUEUE] = "queue",
		[FIELD_ACCOUNT] = "account",
		[FIELD_QOS] = "QOS",
		[FIELD_NODES] = "nodes",
		[FIELD_MEMORY] = "memory",
		[FIELD_GPUS] = "GPU type",
		[FIELD_FEATURES] = "features",
		[FIELD_WHOLE_NODES] = "whole nodes",
		[FIELD_TIME] = "time limit",
		[FIELD_ARRAY] = "array",
		[FIELD_OUTPUT] = "output",
		[FIELD_REQUEUE] = "requeueing",
		[FIELD_GPU_CAPABILITY] = "GPU capability",
		[FIELD_GPU_MEMORY] = "GPU memory",
		[FIELD_GPU_CUDA] = "CUDA",
		[FIELD_DISK] = "disk",
		[FIELD_CONTAINER] = "container",
		[FIELD_INPUTS] = "transfer of",
	};
	const char *const values[FIELD_COUNT] = {
		[FIELD_NODES] = request.nodes > 1
					? arena_strdup(arena, format_count(request.nodes).text)
					: NULL,
		[FIELD_MEMORY] = request.memory.per ? request.memory.bytes ? "" : "(all)" : NULL,
		[FIELD_WHOLE_NODES] = request.whole_nodes ? "" : NULL,
		[FIELD_TIME] = request.wall_s ? "" : NULL,
		[FIELD_REQUEUE] = request.requeue ? "" : NULL,
		[FIELD_GPU_MEMORY] =
			request.gpu_needs.mem_bytes
				? arena_strdup(arena,
					       format_bytes(request.gpu_needs.mem_bytes).text)
				: NULL,
		[FIELD_DISK] = request.disk_bytes
				       ? arena_strdup(arena, format_bytes(request.disk_bytes).text)
				       : NULL,
	};
	const char *value =
		text_member(&request, field) ? *text_member(&request, field) : values[field];

	return value ? arena_printf(arena, "%s%s%s", nouns[field], *value ? " " : "", value) : NULL;
}

static const char *no_equal(const struct adapter *to, struct arena *arena)
{
	return arena_printf(arena, "berth knows no equal in %s", to->title);
}

static void drop(struct cargo *cargo, enum field field, const char *why)
{
	struct request *request = &cargo->request;
	const char *what = describe(*request, field, cargo->arena);

	if (what) {
		cargo_lose(cargo, what, why);
	}
	if (text_member(request, field)) {
		*text_member(request, field) = NULL;
	} else if (field == FIELD_MEMORY) {
		request->memory = (struct memory){0};
	} else {
		request_set_amount(request, field, field == FIELD_NODES, cargo->arena);
	}
}

/* A line that the old scheduler would refuse is read as it was plainly meant. */
static void mend_errors(struct cargo *cargo, const struct advisor *from)
{
	size_t length = strlen(cargo->text);
	struct judgement judgement = review_quickly(from, cargo->text, length).judgement;
	struct edits all = {0};

	for (size_t i = 0; i < judgement.finding_count; i++) {
		const struct finding *finding = &judgement.findings[i];

		if (!finding_has_exact_edits(finding) || finding_is(finding, RULE_NO_INTERPRETER) ||
		    edits_collide(all, finding->edits)) {
			continue;
		}
		edits_merge(&all, cargo->arena, finding->edits);
		cargo_note(cargo, "Line %zu was read as it seems meant. %s", finding->line,
			   finding->message);
	}
	cargo->text = edits_apply(all, cargo->text, &length, cargo->arena);
}

/* What the old scheduler could not read, or would have ignored, is not in the request. */
static void list_faults(struct cargo *cargo, const struct advisor *from)
{
	struct judgement judgement =
		review_quickly(from, cargo->text, strlen(cargo->text)).judgement;

	for (size_t i = 0; i < judgement.finding_count; i++) {
		const struct finding *finding = &judgement.findings[i];
		bool lost = finding_is(finding, RULE_IGNORED_DIRECTIVE) ||
			    finding_is(finding, RULE_BAD_VALUE) ||
			    finding_is(finding, RULE_UNKNOWN_OPTION) ||
			    finding_is(finding, RULE_LOOK_ALIKE) ||
			    finding_is(finding, RULE_DIRECTIVE_SYNTAX);
		const char *line = arena_printf(cargo->arena, "line %zu", finding->line);

		if (finding->line && lost && finding->severity == SEVERITY_ERROR) {
			cargo_change(cargo, line, finding->message);
		} else if (finding->line && lost) {
			cargo_lose(cargo, line, finding->message);
		} else if (finding->line && finding->severity > SEVERITY_NOTE &&
			   !finding_is(finding, RULE_NO_INTERPRETER)) {
			cargo_note(cargo, "On %s of the original: %s", line, finding->message);
		}
	}
}

/* What comes before BODY, which ends TEXT. */
static const char *header_of(const char *text, const char *body, struct arena *arena)
{
	const char *whole = text_trim(arena_strdup(arena, text));
	size_t length = strlen(whole), cut = strlen(text_trim(arena_strdup(arena, body)));

	return arena_strndup(arena, whole, cut < length ? length - cut : 0);
}

/* The comments among the directives are no part of the body, but are worth keeping. */
static void take_header(struct cargo *cargo, const char *mark)
{
	const char *body = cargo->request.body;
	struct words lines = words_split(
		cargo->arena, body ? header_of(cargo->text, body, cargo->arena) : NULL, "\n");
	struct words comments = {0};

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = text_trim(arena_strdup(cargo->arena, lines.items[i]));
		const char *program = i == 0 ? text_after(line, "#!") : NULL;

		if (program) {
			program += strspn(program, " ");
			cargo->interpreter =
				text_equal(program, "/bin/bash") || strchr(program, '#')
					? NULL
					: text_or(program, NULL);
		} else if (*line == '#' && !strstr(line, mark + 1)) {
			words_add(&comments, cargo->arena, line);
		}
	}
	if (comments.count) {
		cargo_prepend(cargo, words_join(cargo->arena, comments, "\n"));
	}
}

static void lose_natives(struct cargo *cargo, struct request *part, const char *why)
{
	for (size_t i = 0; i < part->native.count; i++) {
		const char *key = part->native.items[i].key,
			   *value = text_or(part->native.items[i].value, "");
		const char *joint = !*value	       ? ""
				    : *key != '-'      ? " = "
				    : strlen(key) == 2 ? " "
						       : "=";

		cargo_lose(cargo, arena_printf(cargo->arena, "%s%s%s", key, joint, value), why);
	}
	part->native = (struct native){0};
	part->narrowing = (struct words){0};
}

static void take(struct cargo *cargo, const struct advisor *from, const struct adapter *to)
{
	const struct porting *porting = from->adapter->porting;

	mend_errors(cargo, from);
	list_faults(cargo, from);
	cargo->request = advice_read(from, cargo->text, strlen(cargo->text));
	if (porting->mark) {
		take_header(cargo, porting->mark);
	}
	for (enum job_extra extra = 0; extra < EXTRA_COUNT; extra++) {
		cargo->extras[extra] =
			porting->extra_keys[extra]
				? cargo_take_native(cargo, porting->extra_keys[extra])
				: NULL;
	}
	porting->take(cargo);
	for (struct request *part = &cargo->request; part; part = (struct request *)part->next) {
		lose_natives(cargo, part, no_equal(to, cargo->arena));
	}
}

/* Where jobs are sent their files, those that the commands name and that are here go along. */
static void add_inputs(struct cargo *cargo, const struct advisor *to)
{
	const struct field_words *fields = to->adapter->rules->fields;
	struct words words = words_split(cargo->arena, cargo->request.body, " \t\n\"'=<;|&(),"),
		     files = {0};

	if (!fields || !fields[FIELD_INPUTS].help) {
		return;
	}
	do {
		for (size_t i = 0; i < words.count && i < MOST_SOUGHT_INPUTS; i++) {
			const char *name =
				text_or(text_after(words.items[i], "./"), words.items[i]);

			if (!strchr(name, '/') && path_probe_kind(name) == PATH_FILE) {
				words_add_unique(&files, cargo->arena, name);
			}
		}
	} while (path_probe_wait());
	if (files.count) {
		cargo->request.inputs = words_join(cargo->arena, files, ", ");
	}
}

static void give(struct cargo *cargo, const struct adapter *to)
{
	const struct porting *porting = to->porting;

	porting->give(cargo);
	for (enum job_extra extra = 0; extra < EXTRA_COUNT; extra++) {
		const char *value = cargo->extras[extra];

		if (value && porting->extra_keys[extra]) {
			native_add(&cargo->request.native, cargo->arena, porting->extra_keys[extra],
				   text_or(value, NULL));
		} else if (value) {
			cargo_lose(cargo, extra_names[extra], no_equal(to, cargo->arena));
		}
	}
}

/* Names mean something only at the site that gave them. */
static void settle_at_site(struct cargo *cargo, const struct advisor *to)
{
	static const char why[] = "it is a name of the old cluster";
	struct request *request = &cargo->request;
	struct request anywhere = *request;

	anywhere.queue = anywhere.account = anywhere.qos = NULL;
	drop(cargo, FIELD_ACCOUNT, why);
	drop(cargo, FIELD_QOS, why);
	if (!queue_find(to->facts.queues, request->queue)) {
		drop(cargo, FIELD_QUEUE, why);
	}
	if (request->gpus.type &&
	    !words_contain_nocase(advice_choices(to, &anywhere, FIELD_GPUS), request->gpus.type)) {
		drop(cargo, FIELD_GPUS, "the site lists no such GPU");
	}
	if (!words_contain(advice_choices(to, &anywhere, FIELD_FEATURES),
			   text_or(request->features, ""))) {
		drop(cargo, FIELD_FEATURES, why);
	}
	anywhere = (struct request){.nodes = request->nodes,
				    .tasks = request->tasks,
				    .tasks_per_node = request->tasks_per_node,
				    .cpus_per_task = request->cpus_per_task,
				    .memory = request->memory,
				    .gpus = request->gpus,
				    .wall_s = request->wall_s};

	struct option_list options =
		request->queue ? (struct option_list){0} : advice_rank(to, &anywhere, true);

	if (options.count && options.items->request.queue) {
		request->queue = options.items->request.queue;
		cargo_note(cargo, "It was put in %s %s.", to->adapter->queue_word, request->queue);
	}
}

/* Lines that did nothing there could be directives here. */
static void switch_off_directives(struct cargo *cargo)
{
	const char *body = arena_printf(cargo->arena, "\n%s", cargo->request.body);

	for (size_t i = 0; adapters[i]; i++) {
		const char *mark = adapters[i]->porting ? adapters[i]->porting->mark : NULL;
		const char *const pair[2] = {
			arena_printf(cargo->arena, "\n%s", text_or(mark, "")),
			arena_printf(cargo->arena, "\n#%s", text_or(mark, ""))};

		body = mark ? replace_each(body, &pair, 1, cargo->arena) : body;
	}
	cargo->request.body = body + 1;
	cargo_note(cargo, "Directives among the commands were switched off with a second #.");
}

/* Leaves out each field that cannot be written, and tries again. */
static const char *write_what_fits(struct cargo *cargo, const struct advisor *to,
				   const char *original, struct error *err)
{
	bool tried[FIELD_COUNT] = {[FIELD_NONE] = true};

	for (;;) {
		enum field fault = FIELD_NONE;
		const char *script = advice_write(to, &cargo->request, original, &fault, err);

		if (script || tried[fault]) {
			return script;
		}
		tried[fault] = true;
		if (fault == FIELD_BODY) {
			switch_off_directives(cargo);
		} else {
			drop(cargo, fault, arena_strdup(cargo->arena, err->text));
		}
	}
}

static int64_t total_cpus(const struct request *request)
{
	int64_t cpus = 0;

	for (; request; request = request->next) {
		cpus = amount_add(cpus, amount_multiply(request_processes(request),
							max64(request->cpus_per_task, 1)));
	}
	return cpus;
}

/* What was asked for, but is not read back from the new file. */
static void compare(struct cargo *cargo, const struct advisor *to, const char *script)
{
	const struct request *asked = &cargo->request;
	struct request back = advice_read(to, script, strlen(script));
	struct arena *arena = cargo->arena;

	for (enum field field = 0; field < FIELD_COUNT; field++) {
		const char *what = describe(*asked, field, arena);

		if (what && field != FIELD_GPUS && !describe(back, field, arena)) {
			cargo_lose(cargo, what, no_equal(to->adapter, arena));
		}
	}
	if (asked->max_nodes != back.max_nodes) {
		cargo_lose(cargo, "the range of nodes", "the job asks for the fewest");
	}
	if (asked->tasks > 1 && !asked->nodes && !asked->tasks_per_node && back.nodes) {
		cargo_note(cargo, "Its processes could lie anywhere, and are now on %s.",
			   format_counted(back.nodes, "node").text);
	}
	if (total_cpus(asked) != total_cpus(&back)) {
		cargo_note(cargo, "It now asks for %s in all, not %s.",
			   format_counted(total_cpus(&back), "CPU").text,
			   format_count(total_cpus(asked)).text);
	}
}

const char *convert(const char *text, const struct adapter *from, const struct advisor *to,
		    struct cargo *cargo, struct error *err)
{
	struct advisor reader = {.adapter = from,
				 .facts.viewer = to->facts.viewer,
				 .never_waits = to->never_waits,
				 .arena = to->arena};
	bool same = from == to->adapter;

	*cargo = (struct cargo){to->arena, text,
				.request = advice_read(&reader, text, strlen(text))};
	if (!same) {
		take(cargo, &reader, to->adapter);
	}
	if (to->facts.queues) {
		settle_at_site(cargo, to);
	} else if (!same && to->adapter->porting->mark &&
		   (cargo->request.queue || cargo->request.account)) {
		cargo_note(cargo, "The queue and account have the old cluster's names.");
	}
	if (same) {
		cargo_note(cargo, "It is written for %s already.", from->title);
		return write_what_fits(cargo, to, text, err);
	}
	if (to->local_files) {
		add_inputs(cargo, to);
	}
	convert_commands(cargo, from, to->adapter);
	give(cargo, to->adapter);

	const char *script = write_what_fits(cargo, to, NULL, err);

	if (script) {
		compare(cargo, to, script);
	}
	if (script && to->adapter->porting->finish) {
		return to->adapter->porting->finish(cargo, script);
	}
	return script && cargo->interpreter ? arena_printf(to->arena, "#!%s%s", cargo->interpreter,
							   script + strcspn(script, "\n"))
					    : script;
}
