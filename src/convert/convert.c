#include "convert/convert.h"

#include "adapter/script_text.h"
#include "advice/review.h"
#include "base/text.h"

#include <string.h>

static const char *const extra_names[EXTRA_COUNT] = {
	[EXTRA_ERRORS] = "the file for errors",	  [EXTRA_MAIL_TO] = "the email address",
	[EXTRA_MAIL_WHEN] = "when to send email", [EXTRA_DIRECTORY] = "the working directory",
	[EXTRA_HOLD] = "submitting it on hold",	  [EXTRA_ENVIRONMENT] = "your environment",
};

const struct adapter *convert_recognise(const char *text)
{
	const struct adapter *best = NULL;
	size_t max = 0;

	for (size_t i = 0; adapters[i]; i++) {
		size_t signs = adapters[i]->convert_ops ? adapters[i]->convert_ops->signs(text) : 0;

		if (signs > max) {
			best = adapters[i];
			max = signs;
		}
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

/* What REQUEST asks for in FIELD, in words; NULL if nothing, or if it only lays the job out. */
static const char *describe(const struct request *request, enum field field, struct arena *arena)
{
	const struct field_spec *spec = field_spec(field);
	const char *value = request_text(request, field);
	int64_t amount = request_amount(request, field);

	if (field == FIELD_NODES && amount > 1) {
		value = arena_strdup(arena, format_count(amount).text);
	} else if (field == FIELD_MEMORY && request->memory.per) {
		value = amount ? "" : "(all)";
	} else if (spec->type == TYPE_SIZE && amount) {
		value = arena_strdup(arena, format_bytes(amount).text);
	} else if ((spec->type == TYPE_FLAG || spec->type == TYPE_TIME) && amount) {
		value = "";
	}
	if (!value) {
		return NULL;
	}
	return arena_printf(arena, "%s%s%s", text_or(spec->noun, spec->key), *value ? " " : "",
			    value);
}

static const char *no_equal(const struct adapter *to, struct arena *arena)
{
	return arena_printf(arena, "berth knows no equivalent in %s", to->title);
}

static void drop(struct converted_job *converted, enum field field, const char *why)
{
	struct request *request = &converted->request;
	const char *what = describe(request, field, converted->arena);

	if (what) {
		converted_omit(converted, what, why);
	}
	if (field == FIELD_MEMORY) {
		request->memory = (struct memory){0};
	} else if (!request_set_text(request, field, NULL)) {
		request_set_amount(request, field, field == FIELD_NODES, converted->arena);
	}
}

/* A line that the old scheduler would refuse is read as it was plainly meant. */
static void fix_errors(struct converted_job *converted, const struct checker *from)
{
	size_t length = strlen(converted->text);
	struct check_result result = review_quickly(from, converted->text, length).result;
	struct edits all = {0};

	for (size_t i = 0; i < result.finding_count; i++) {
		const struct finding *finding = &result.findings[i];

		if (!finding_has_exact_edits(finding) || finding_is(finding, RULE_NO_INTERPRETER) ||
		    edits_collide(all, finding->edits)) {
			continue;
		}
		edits_merge(&all, converted->arena, finding->edits);
		converted_note(converted, "Line %zu was corrected first. %s", finding->line,
			       finding->message);
	}
	converted->text = edits_apply(all, converted->text, &length, converted->arena);
}

/* What the old scheduler could not read, or would have ignored, is not in the request. */
static void list_faults(struct converted_job *converted, const struct checker *from)
{
	struct check_result result =
		review_quickly(from, converted->text, strlen(converted->text)).result;

	for (size_t i = 0; i < result.finding_count; i++) {
		const struct finding *finding = &result.findings[i];
		bool lost = finding_is(finding, RULE_IGNORED_DIRECTIVE) ||
			    finding_is(finding, RULE_BAD_VALUE) ||
			    finding_is(finding, RULE_UNKNOWN_OPTION) ||
			    finding_is(finding, RULE_LOOK_ALIKE) ||
			    finding_is(finding, RULE_DIRECTIVE_SYNTAX);
		const char *line = arena_printf(converted->arena, "line %zu", finding->line);

		if (finding->line && lost && finding->severity == SEVERITY_ERROR) {
			converted_change(converted, line, finding->message);
		} else if (finding->line && lost) {
			converted_omit(converted, line, finding->message);
		} else if (finding->line && finding->severity > SEVERITY_NOTE &&
			   !finding_is(finding, RULE_NO_INTERPRETER)) {
			converted_note(converted, "On %s of the original: %s", line,
				       finding->message);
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
static void take_header(struct converted_job *converted, const char *mark)
{
	const char *body = converted->request.body;
	struct words lines =
		words_split(converted->arena,
			    body ? header_of(converted->text, body, converted->arena) : NULL, "\n");
	struct words comments = {0};

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = text_trim(arena_strdup(converted->arena, lines.items[i]));
		const char *program = i == 0 ? text_after(line, "#!") : NULL;

		if (program) {
			program += strspn(program, " ");
			converted->interpreter =
				text_equal(program, "/bin/bash") || strchr(program, '#')
					? NULL
					: text_or(program, NULL);
		} else if (*line == '#' && !strstr(line, mark + 1)) {
			words_add(&comments, converted->arena, line);
		}
	}
	if (comments.count) {
		converted_prepend(converted, words_join(converted->arena, comments, "\n"));
	}
}

static void lose_natives(struct converted_job *converted, struct request *part, const char *why)
{
	for (size_t i = 0; i < part->native.count; i++) {
		const char *key = part->native.items[i].key,
			   *value = text_or(part->native.items[i].value, "");
		const char *joint = strlen(key) == 2 ? " " : "=";

		if (!*value) {
			joint = "";
		} else if (*key != '-') {
			joint = " = ";
		}

		converted_omit(converted,
			       arena_printf(converted->arena, "%s%s%s", key, joint, value), why);
	}
	part->native = (struct native){0};
	part->narrowing = (struct words){0};
}

static void take(struct converted_job *converted, const struct checker *from,
		 const struct adapter *to)
{
	const struct convert_ops *convert_ops = from->adapter->convert_ops;

	fix_errors(converted, from);
	list_faults(converted, from);
	converted->request = advice_read(from, converted->text, strlen(converted->text));
	if (convert_ops->mark) {
		take_header(converted, convert_ops->mark);
	}
	for (enum job_extra extra = 0; extra < EXTRA_COUNT; extra++) {
		const char *key = convert_ops->extra_keys[extra];

		converted->extras[extra] = key ? converted_remove_native(converted, key) : NULL;
	}
	convert_ops->import_job(converted);
	for (struct request *part = &converted->request; part;
	     part = (struct request *)part->next) {
		lose_natives(converted, part, no_equal(to, converted->arena));
	}
}

static void give(struct converted_job *converted, const struct adapter *to)
{
	const struct convert_ops *convert_ops = to->convert_ops;

	convert_ops->export_job(converted);
	for (enum job_extra extra = 0; extra < EXTRA_COUNT; extra++) {
		const char *value = converted->extras[extra];

		if (value && convert_ops->extra_keys[extra]) {
			native_add(&converted->request.native, converted->arena,
				   convert_ops->extra_keys[extra], text_or(value, NULL));
		} else if (value) {
			converted_omit(converted, extra_names[extra],
				       no_equal(to, converted->arena));
		}
	}
}

/* Names mean something only at the site that gave them. */
static void settle_at_site(struct converted_job *converted, const struct checker *to)
{
	static const char why[] = "that name belongs to the old cluster";
	struct request *request = &converted->request;
	struct request anywhere = *request;

	anywhere.queue = anywhere.account = anywhere.qos = NULL;
	drop(converted, FIELD_ACCOUNT, why);
	drop(converted, FIELD_QOS, why);
	if (!queue_find(to->facts.queues, request->queue)) {
		drop(converted, FIELD_QUEUE, why);
	}
	if (request->gpus.type &&
	    !words_contain_nocase(advice_choices(to, &anywhere, FIELD_GPU_TYPE),
				  request->gpus.type)) {
		drop(converted, FIELD_GPU_TYPE, "the site lists no such GPU");
	}
	if (!words_contain(advice_choices(to, &anywhere, FIELD_FEATURES),
			   text_or(request->features, ""))) {
		drop(converted, FIELD_FEATURES, why);
	}
	anywhere = (struct request){.nodes = request->nodes,
				    .tasks = request->tasks,
				    .tasks_per_node = request->tasks_per_node,
				    .cpus_per_task = request->cpus_per_task,
				    .memory = request->memory,
				    .gpus = request->gpus,
				    .wall_s = request->wall_s};

	struct run_option_list options =
		request->queue ? (struct run_option_list){0} : advice_rank(to, &anywhere, true);

	if (options.count && options.items->request.queue) {
		request->queue = options.items->request.queue;
		converted_note(converted, "It was put in %s %s.", to->adapter->queue_word,
			       request->queue);
	}
}

/* Lines that did nothing there could be directives here. */
static void switch_off_directives(struct converted_job *converted)
{
	const char *body = arena_printf(converted->arena, "\n%s", converted->request.body);

	for (size_t i = 0; adapters[i]; i++) {
		const char *mark = adapters[i]->convert_ops ? adapters[i]->convert_ops->mark : NULL;

		if (mark) {
			body = replace_one(body, label_printf("\n%s", mark).text,
					   label_printf("\n#%s", mark).text, converted->arena);
		}
	}
	converted->request.body = body + 1;
	converted_note(converted, "Directives among the commands were disabled with a second #.");
}

/* Leaves out each field that cannot be written, and tries again. */
static const char *write_supported(struct converted_job *converted, const struct checker *to,
				   const char *original, struct error *err)
{
	bool tried[FIELD_COUNT] = {[FIELD_NONE] = true};

	for (;;) {
		enum field fault = FIELD_NONE;
		const char *script = advice_write(to, &converted->request, original, &fault, err);

		if (script || tried[fault]) {
			return script;
		}
		tried[fault] = true;
		if (fault == FIELD_BODY) {
			switch_off_directives(converted);
		} else {
			drop(converted, fault == FIELD_GPUS ? FIELD_GPU_TYPE : fault,
			     arena_strdup(converted->arena, err->text));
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
static void compare(struct converted_job *converted, const struct checker *to, const char *script)
{
	const struct request *asked = &converted->request;
	struct request back = advice_read(to, script, strlen(script));
	struct arena *arena = converted->arena;

	for (enum field field = 0; field < FIELD_COUNT; field++) {
		const char *what = describe(asked, field, arena);

		if (what && field != FIELD_GPU_TYPE && !describe(&back, field, arena)) {
			converted_omit(converted, what, no_equal(to->adapter, arena));
		}
	}
	if (asked->max_nodes != back.max_nodes) {
		converted_omit(converted, "the range of nodes", "the job asks for the minimum");
	}
	if (asked->tasks > 1 && !asked->nodes && !asked->tasks_per_node && back.nodes) {
		converted_note(converted, "Its tasks could run on any nodes, and now run on %s.",
			       format_counted(back.nodes, "node").text);
	}
	if (total_cpus(asked) != total_cpus(&back)) {
		converted_note(converted, "It now asks for %s in total, not %s.",
			       format_counted(total_cpus(&back), "CPU").text,
			       format_count(total_cpus(asked)).text);
	}
}

const char *convert_job(const char *text, const struct adapter *from, const struct checker *to,
			struct converted_job *converted, struct error *err)
{
	struct checker reader = {.adapter = from,
				 .facts.user = to->facts.user,
				 .never_waits = to->never_waits,
				 .arena = to->arena};
	bool same = from == to->adapter;

	*converted = (struct converted_job){to->arena, text,
					    .request = advice_read(&reader, text, strlen(text))};
	if (!same) {
		take(converted, &reader, to->adapter);
	}
	if (to->facts.queues) {
		settle_at_site(converted, to);
	} else if (!same && to->adapter->convert_ops->mark &&
		   (converted->request.queue || converted->request.account)) {
		converted_note(converted, "The %s and account have the old cluster's names.",
			       to->adapter->queue_word);
	}
	if (same) {
		converted_note(converted, "It is already written for %s.", from->title);
		return write_supported(converted, to, text, err);
	}
	convert_commands(converted, from, to->adapter);
	give(converted, to->adapter);

	const char *script = write_supported(converted, to, NULL, err);

	if (script) {
		compare(converted, to, script);
	}
	if (script && to->adapter->convert_ops->finish) {
		return to->adapter->convert_ops->finish(converted, script);
	}
	return script && converted->interpreter
		       ? arena_printf(to->arena, "#!%s%s", converted->interpreter,
				      script + strcspn(script, "\n"))
		       : script;
}
