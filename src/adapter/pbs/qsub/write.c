/* A request as a new script, as edits to an old one, or as a command. */
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"

#include <string.h>

struct qsub_writer {
	const struct qsub_script *script;
	struct qsub_changes changes;
	enum field *fault;
	struct error *err;
};

static bool fail(struct qsub_writer *writer, enum field field, const char *why)
{
	*writer->fault = field;
	return error_set(writer->err, "%s", why);
}

static bool is_writable(struct qsub_writer *writer, const struct request *part)
{
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		if (field_spec(field)->flags & FIELD_COMMON &&
		    text_has_control(request_text(part, field), "")) {
			return fail(writer, field == FIELD_GPU_TYPE ? FIELD_GPUS : field,
				    "a directive cannot contain a line break or control character");
		}
	}
	if (strpbrk(text_or(part->features, ""), "|[]()*+#")) {
		return fail(writer, FIELD_FEATURES,
			    "PBS accepts only a list of required features, such as a:b");
	}
	if (strpbrk(text_or(part->gpus.type, ""), ",:+=# ")) {
		return fail(writer, FIELD_GPUS, "a GPU type must be one word");
	}
	if (text_or(part->qos, NULL) && writer->script->dialect == DIALECT_PRO) {
		return fail(writer, FIELD_QOS, "PBS has no QOS; choose a queue");
	}
	if (strchr(text_or(part->qos, ""), ',') || strchr(text_or(part->queue, ""), ',')) {
		return fail(writer, strchr(text_or(part->qos, ""), ',') ? FIELD_QOS : FIELD_QUEUE,
			    "qsub accepts one name, not a list");
	}
	return part->wall_s != INT64_MAX ||
	       fail(writer, FIELD_TIME, "PBS cannot ask for unlimited walltime");
}

static void add(struct qsub_writer *writer, struct qsub_change change)
{
	*ARENA_PUSH(writer->script->arena, writer->changes.items, writer->changes.count) = change;
}

static void set_text(struct qsub_writer *writer, char letter, const char *name, const char *old,
		     const char *now)
{
	if (!text_equal(old, text_or(now, NULL))) {
		qsub_set(&writer->changes, writer->script->arena, letter, name, now);
	}
}

static bool same_changes(struct qsub_changes a, struct qsub_changes b)
{
	for (size_t i = 0; i < a.count && a.count == b.count; i++) {
		if (a.items[i].removes != b.items[i].removes ||
		    !text_equal(a.items[i].name, b.items[i].name) ||
		    !text_equal(a.items[i].value, b.items[i].value)) {
			return false;
		}
	}
	return a.count == b.count;
}

static bool set_array(struct qsub_writer *writer, const char *array)
{
	const struct qsub_script *script = writer->script;
	bool pro = script->dialect == DIALECT_PRO;
	const char *formatted =
		array ? qsub_format_array(array, script->dialect, script->arena) : NULL;

	qsub_set(&writer->changes, script->arena, pro ? 'J' : 't', NULL, formatted);
	qsub_set(&writer->changes, script->arena, pro ? 't' : 'J', NULL, NULL);
	return formatted || !array ||
	       fail(writer, FIELD_ARRAY,
		    pro ? "PBS takes one range of two or more tasks, as 1-10, 1-9:2 or 1-10%2"
			: "Torque takes ranges with no step, as 1-10, 1,3,5-7 or 1-10%2");
}

/* The changes from what the script asks for, OLD, to NOW. */
static bool plan_changes(struct qsub_writer *writer, const struct request *old,
			 const struct request *now)
{
	const struct qsub_script *script = writer->script;

	for (const struct request *part = now; part; part = part->next) {
		if (!is_writable(writer, part)) {
			return false;
		}
	}
	struct qsub_changes size = qsub_size_changes(script, now);
	bool resized = !same_changes(size, qsub_size_changes(script, old));

	set_text(writer, 'N', NULL, old->name, now->name);
	set_text(writer, 'q', NULL, old->queue, now->queue);
	set_text(writer, 'A', NULL, old->account, now->account);
	set_text(writer, 'l', "qos", old->qos, now->qos);
	for (size_t i = 0; resized && i < size.count; i++) {
		add(writer, size.items[i]);
	}
	if (old->wall_s != now->wall_s) {
		qsub_set(&writer->changes, script->arena, 'l', "walltime",
			 now->wall_s ? pbs_format_seconds(now->wall_s, script->arena) : NULL);
	}
	if (!text_equal(old->array, text_or(now->array, NULL)) &&
	    !set_array(writer, text_or(now->array, NULL))) {
		return false;
	}
	set_text(writer, 'o', NULL, old->output, now->output);
	set_text(writer, 'r', NULL, old->requeue ? "y" : NULL, now->requeue ? "y" : NULL);
	return true;
}

/* Their keys are as "-j" or "-l software". */
static void add_natives(struct qsub_writer *writer, const struct request *request)
{
	for (size_t i = 0; i < request->native.count; i++) {
		const char *key = request->native.items[i].key,
			   *value = request->native.items[i].value;

		if (key[0] == '-' && key[1] && (!key[2] || key[2] == ' ') &&
		    !text_has_control(value, "") && !text_equal(key, FREE_PLACEMENT)) {
			add(writer, (struct qsub_change){key[1], key[2] ? key + 3 : NULL, value,
							 .removes = false});
		}
	}
}

static bool changes_to_work_directory(const char *body)
{
	for (const char *at = body; (at = strstr(at, "cd ")); at++) {
		if (text_after(at + strlen("cd") + strspn(at + strlen("cd"), " \"${"),
			       "PBS_O_WORKDIR")) {
			return true;
		}
	}
	return false;
}

const char *pbs_write(enum pbs_dialect dialect, const struct check_input *original,
		      const struct request *request, struct arena *arena, enum field *fault,
		      struct error *err)
{
	struct check_input base = *original;

	base.text = original->text ? original->text : "#!/bin/bash\n";
	base.length = original->text ? original->length : strlen(base.text);

	struct qsub_script script = qsub_load(dialect, &base, report_scratch(arena));
	struct request old = qsub_request(&script);
	struct qsub_writer writer = {&script, .fault = fault, .err = err};
	const char *body = text_or(request->body, NULL);

	*fault = FIELD_NONE;
	if (!plan_changes(&writer, &old, request)) {
		return NULL;
	}
	if (body && qsub_parse(script.dialect, NULL, body, arena).directive_count) {
		fail(&writer, FIELD_BODY, "qsub would read a line of the commands as a directive");
		return NULL;
	}
	if (!original->text) {
		add_natives(&writer, request);
	}
	struct edits edits = qsub_edits(&script, writer.changes);

	if (!text_equal(body, old.body)) {
		bool goes = !original->text && body && !changes_to_work_directory(body);
		const char *text =
			body ? arena_printf(arena, "\n%s%s%s", goes ? PBS_CD_WORKDIR "\n" : "",
					    body, body[strlen(body) - 1] == '\n' ? "" : "\n")
			     : NULL;

		edits_add(&edits, arena,
			  (struct edit){script.body_start, base.length - script.body_start, text});
	}
	return edits_apply(edits, base.text, &base.length, arena);
}

/* OpenPBS takes a program and its arguments; Torque, one line for the user's shell. */
static void add_command(struct words *argv, enum pbs_dialect dialect, const char *shell,
			const char *body, struct arena *arena)
{
	const char *commands = arena_printf(arena, PBS_CD_WORKDIR "\n%s", body);

	if (dialect == DIALECT_PRO) {
		words_add_all(argv, arena, WORDS("--", shell, "-c", commands));
	} else {
		words_add(argv, arena, "-x");
		words_printf(argv, arena, "%s -c %s", shell,
			     words_quote_shell(arena, WORDS(commands)));
	}
}

struct words pbs_interactive(enum pbs_dialect dialect, const struct request *request,
			     const char *shell, struct arena *arena)
{
	struct qsub_script script = qsub_parse(dialect, NULL, "", arena);
	struct request live = *request;
	enum field fault;
	struct error ignored;
	struct qsub_writer writer = {&script, .fault = &fault, .err = &ignored};
	struct words argv = words_split(arena, "qsub -I", " ");

	live.array = live.output = NULL;
	live.requeue = false;
	plan_changes(&writer, &(struct request){0}, &live);
	for (size_t i = 0; i < writer.changes.count; i++) {
		const struct qsub_change *change = &writer.changes.items[i];

		if (!change->removes) {
			words_printf(&argv, arena, "-%c", change->letter);
		}
		if (!change->removes && change->value) {
			words_add(&argv, arena,
				  change->name ? arena_printf(arena, "%s=%s", change->name,
							      change->value)
					       : change->value);
		}
	}
	if (text_or(request->body, NULL)) {
		add_command(&argv, dialect, shell, request->body, arena);
	}
	return argv;
}
