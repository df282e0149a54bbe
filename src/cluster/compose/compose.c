#include "cluster/compose/compose.h"

#include "base/file.h"
#include "base/text.h"

#include <string.h>

static const char *trimmed(const struct advisor *advisor, const struct draft *draft, enum box box)
{
	return text_trim(arena_strdup(advisor->arena, draft_get(draft, box)));
}

static void set_fault(const struct advisor *advisor, struct composition *out, enum box box,
		      const char *why)
{
	out->faults[box] = arena_strdup(advisor->arena, why);
	out->first_fault = box < out->first_fault ? box : out->first_fault;
}

static bool has_control(const char *text)
{
	while (*text && ((unsigned char)*text >= ' ' || *text == '\t') && *text != '\x7f') {
		text++;
	}
	return *text != '\0';
}

/* The text of a box that goes into the commands; empty if it could do more there than it says. */
static const char *body_box(const struct advisor *advisor, const struct draft *draft, enum box box,
			    struct composition *out)
{
	const char *text = trimmed(advisor, draft, box);

	if (has_control(text)) {
		set_fault(advisor, out, box, "it must be one line, with no control characters");
	} else if (*text == '#') {
		set_fault(advisor, out, box, "'#' would make it a comment");
	} else if (*text == '-') {
		set_fault(advisor, out, box, "it cannot start with '-'");
	}
	return out->faults[box] ? "" : text;
}

static void add_path(struct buf *body, const char *path)
{
	const char *in_home = text_after(path, "~/");

	buf_add(body, in_home ? " ~/" : " ");
	text_quote_shell(body, in_home ? in_home : path);
}

/* Templates name a job's variables in no scheduler's words. */
static void add_expanded(struct buf *body, const struct adapter *adapter, const char *text)
{
	while (*text) {
		const char *after_cpus = text_after(text, "{cpus}"),
			   *after_task = text_after(text, "{task}");

		if (after_cpus) {
			buf_printf(body, "${%s:-1}", adapter->cpus_variable);
			text = after_cpus;
		} else if (after_task) {
			buf_printf(body, "$%s", adapter->task_variable);
			text = after_task;
		} else {
			buf_add_char(body, *text++);
		}
	}
}

/* Whether COMMAND starts its own tasks. A program may well be called mpi_hello. */
static bool has_launcher(const struct advisor *advisor, const char *command)
{
	const char *program = file_stem(
		advisor->arena, arena_strndup(advisor->arena, command, strcspn(command, " \t")));

	return text_equal(program, advisor->adapter->launcher) || text_after(program, "mpirun") ||
	       text_after(program, "mpiexec");
}

static void add_command(const struct advisor *advisor, const struct draft *draft,
			struct composition *out, struct buf *body)
{
	const char *command = body_box(advisor, draft, BOX_COMMAND, out);
	const char *container = body_box(advisor, draft, BOX_CONTAINER, out);

	if (!*command && !draft->interactive) {
		return;
	}
	if (draft->parallel && *command && !has_launcher(advisor, command)) {
		buf_printf(body, "%s ", advisor->adapter->launcher);
	}
	if (*container && !out->asked.container) {
		buf_add(body, out->asked.gpus.count ? "apptainer exec --nv" : "apptainer exec");
		add_path(body, container);
		buf_add_char(body, ' ');
	}
	if (*command || body->length) {
		add_expanded(body, advisor->adapter, *command ? command : "bash -i");
		buf_add_char(body, '\n');
	}
}

static void add_caches(const struct advisor *advisor, const struct draft *draft,
		       struct composition *out, struct buf *body)
{
	struct error err;
	bool wanted;

	if (!box_read_yes(trimmed(advisor, draft, BOX_CACHES), &wanted, &err)) {
		set_fault(advisor, out, BOX_CACHES, err.text);
	}
	if (!wanted) {
		return;
	}
	const char *exports = job_disks_exports(&advisor->disks, advisor->arena);

	if (exports) {
		buf_add(body, exports);
	} else {
		set_fault(advisor, out, BOX_CACHES,
			  "no scratch was found outside home; set SCRATCH");
	}
}

static const char *write_body(const struct advisor *advisor, const struct draft *draft,
			      struct composition *out)
{
	struct words modules =
		words_split(advisor->arena, body_box(advisor, draft, BOX_MODULES, out), " \t,");
	const char *conda = body_box(advisor, draft, BOX_CONDA, out);
	struct buf body = {0};

	for (size_t i = 0; i < advisor->facts.setup.count; i++) {
		buf_printf(&body, "%s\n", advisor->facts.setup.items[i]);
	}
	add_caches(advisor, draft, out, &body);
	for (size_t i = 0; i < modules.count; i++) {
		buf_add(&body, "module load");
		add_path(&body, modules.items[i]);
		buf_add_char(&body, '\n');
	}
	if (*conda) {
		buf_add(&body, "eval \"$(conda shell.bash hook)\"\nconda activate");
		add_path(&body, conda);
		buf_add_char(&body, '\n');
	}
	if (draft->setup.length) {
		add_expanded(&body, advisor->adapter,
			     text_trim(arena_strdup(advisor->arena, draft->setup.data)));
		buf_add_char(&body, '\n');
	}
	add_command(advisor, draft, out, &body);
	return buf_finish(&body, advisor->arena);
}

static void read_boxes(const struct advisor *advisor, const struct draft *draft,
		       struct composition *out)
{
	struct error err;

	if (draft->script.length) {
		out->asked = advice_read(advisor, draft->script.data, draft->script.length);
	}
	const struct request original = out->asked;

	for (enum box box = 0; box < BOX_COUNT; box++) {
		const char *text = trimmed(advisor, draft, box);

		/* What was not touched stays exactly as the script had it. */
		if (draft_shows(draft, box) && draft_box(draft, box).field != FIELD_NONE &&
		    !text_equal(text, box_from_request(box, &original, advisor->arena)) &&
		    !box_to_request(box, text, &out->asked, &err)) {
			set_fault(advisor, out, box, err.text);
		}
	}
	if (out->asked.gpus.type && !out->asked.gpus.count) {
		out->asked.gpus.type = NULL;
	}
	if (!draft->script.length) {
		out->asked.body = write_body(advisor, draft, out);
	}
}

/* Sets aside each box that cannot be written, so that the rest is still shown and judged. */
static const char *write_script(const struct advisor *advisor, const struct draft *draft,
				struct request *request, struct composition *out)
{
	const char *original = draft->script.length ? draft->script.data : NULL;

	for (enum box tries = 0; tries < BOX_COUNT; tries++) {
		enum field field = FIELD_NONE;
		struct error err, ignored;
		const char *script = advice_write(advisor, request, original, &field, &err);
		enum box box = BOX_COUNT - 1;

		if (script) {
			return script;
		}
		while (box > 0 && (field == FIELD_NONE || draft_box(draft, box).field != field)) {
			box--;
		}
		set_fault(advisor, out, box, err.text);
		box_to_request(box, "", request, &ignored);
		if (box == BOX_COMMAND) {
			request->body = original ? request->body : "";
		}
	}
	return text_or(original, "");
}

struct composition compose(const struct advisor *advisor, const struct draft *draft)
{
	struct composition out = {.first_fault = BOX_COUNT};

	read_boxes(advisor, draft, &out);
	out.script = write_script(advisor, draft, &out.asked, &out);
	out.request = out.asked;
	/* Where there is no queue to pick, a type of GPU would only narrow the job. */
	if (!draft->script.length && draft_has_box(draft, BOX_QUEUE)) {
		struct option_list options = advice_rank(advisor, &out.asked, true);

		if (options.count) {
			out.request = options.items[0].request;
			out.script = write_script(advisor, draft, &out.request, &out);
		}
	}
	out.review = advice_check(advisor, out.script, strlen(out.script));
	if (draft->interactive) {
		out.command = advice_interactive(advisor, &out.request);
	}
	return out;
}

const char *composition_text(const struct composition *composition, struct arena *arena)
{
	struct buf line = {0};

	if (!composition->command.count) {
		return composition->script;
	}
	for (size_t i = 0; i < composition->command.count; i++) {
		const char *word = composition->command.items[i];

		buf_separate(&line, text_after(word, "--") || text_equal(word, "-append")
					    ? " \\\n  "
					    : " ");
		text_quote_shell(&line, word);
	}
	buf_add_char(&line, '\n');
	return buf_finish(&line, arena);
}

struct fix_list composition_fixes(const struct advisor *advisor,
				  const struct composition *composition)
{
	const struct judgement *judgement = &composition->review.judgement;

	if (composition->first_fault != BOX_COUNT || !judgement->finding_count ||
	    judgement->findings[0].severity == SEVERITY_NOTE) {
		return (struct fix_list){0};
	}
	return advice_fixes(advisor, composition->script, strlen(composition->script));
}

static void take_request(const struct advisor *advisor, struct draft *draft,
			 const struct request *request)
{
	for (enum box box = 0; box < BOX_COUNT; box++) {
		if (draft_box(draft, box).field != FIELD_NONE) {
			draft_set(draft, box, box_from_request(box, request, advisor->arena));
		}
	}
}

void draft_fit(const struct advisor *advisor, struct draft *draft)
{
	static const enum box sizes[] = {BOX_TASKS, BOX_CORES, BOX_MEMORY, BOX_TIME};

	draft->rules = advisor->adapter->rules;
	for (size_t i = 0; i < COUNT_OF(sizes) && !draft->script.length; i++) {
		struct composition now = compose(advisor, draft);
		struct request *request = &now.request;
		int64_t *const amounts[] = {&request->tasks, &request->cpus_per_task,
					    &request->memory.bytes, &request->wall_s};

		if (now.review.judgement.verdict <= VERDICT_UNKNOWN) {
			return;
		}
		struct limit most = advice_most(advisor, request, box_specs[sizes[i]].field);

		if (limit_exceeded(most, *amounts[i]) && most.value > 0) {
			*amounts[i] = most.value;
			draft_set(draft, sizes[i],
				  box_from_request(sizes[i], request, advisor->arena));
		}
	}
}

bool draft_open(const struct advisor *advisor, struct draft *draft, const char *text, size_t length,
		struct error *err)
{
	if (length == 0 || strlen(text) != length) {
		return error_set(err,
				 length ? "it holds NUL bytes, so it is not a plain-text script"
					: "it is empty");
	}
	struct request request = advice_read(advisor, text, length);

	buf_clear(&draft->script);
	buf_append(&draft->script, text, length);
	draft->rules = advisor->adapter->rules;
	draft->interactive = false;
	take_request(advisor, draft, &request);
	return true;
}

void draft_apply_fix(const struct advisor *advisor, struct draft *draft, const struct fix *fix)
{
	struct request request = advice_read(advisor, fix->script, strlen(fix->script));
	struct error ignored;

	if (draft->script.length) {
		draft_open(advisor, draft, fix->script, strlen(fix->script), &ignored);
	} else {
		take_request(advisor, draft, &request);
	}
}

void draft_apply_option(const struct advisor *advisor, struct draft *draft,
			const struct option *option)
{
	take_request(advisor, draft, &option->request);
}
