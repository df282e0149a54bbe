/* HTCondor's part in converting a job. */
#include "adapter/convert_ops.h"

#include "adapter/condor/condor.h"
#include "adapter/condor/convert/task_values.h"
#include "base/text.h"

#include <string.h>

/* A queue statement outweighs any directive, which is only a comment here. */
static size_t signs(const char *text)
{
	size_t count = 0;

	for (const char *line = text; *line; line += strcspn(line, "\n")) {
		line += strspn(line, " \t\n");
		if (text_after_nocase(line, "queue") && strchr(" \t\n", line[strlen("queue")]) &&
		    line[strcspn(line, "=\n")] != '=') {
			count = text_after(text, "#!") ? 1 : SIZE_MAX;
		} else if (!count && text_after_nocase(line, "executable ")) {
			count = 1;
		}
	}
	return count;
}

/* Outside an array, Slurm has no number for %a, and %A is the job's. */
static const char *for_one_job(const char *path, struct arena *arena)
{
	static const char *const patterns[][2] = {{"%%", "%%"}, {"%a", "0"}, {"%A", "%j"}};

	return replace_each(path, patterns, COUNT_OF(patterns), arena);
}

/* The file with the settings that its first jobs have: those that come later are taken back. */
static struct submit read_to_first_queue(const char *text, struct arena *arena)
{
	struct submit submit = submit_read(input_of_text(NULL, text, arena), report_scratch(arena));
	struct statement **settings = submit.settings;
	size_t count = submit.first_queue.line ? submit.first_queue_settings : submit.setting_count;

	submit.macros = (struct map){0};
	submit.settings = NULL;
	submit.setting_count = 0;
	for (size_t i = 0; i < count; i++) {
		submit_define(&submit, *settings[i]);
	}
	submit.job_macros = submit.first_job_macros;
	return submit;
}

static void import_job(struct converted_job *converted)
{
	static const char *const times[][2] = {
		{"always", "abe"}, {"complete", "ae"}, {"error", "a"}};
	struct submit submit = read_to_first_queue(converted->text, converted->arena);
	const struct statement *error = submit_setting(&submit, "error");
	const char **extras = converted->extras, *when = extras[EXTRA_MAIL_WHEN];

	extras[EXTRA_MAIL_WHEN] = NULL;
	for (size_t i = 0; i < COUNT_OF(times); i++) {
		if (text_equal_nocase(when, times[i][0])) {
			extras[EXTRA_MAIL_WHEN] = times[i][1];
		}
	}
	extras[EXTRA_HOLD] = text_equal_nocase(extras[EXTRA_HOLD], "true") ? "" : NULL;
	extras[EXTRA_ENVIRONMENT] =
		text_equal_nocase(extras[EXTRA_ENVIRONMENT], "true") ? "" : NULL;
	if (extras[EXTRA_ERRORS] && error) {
		extras[EXTRA_ERRORS] = submit_expand(
			&submit, error, submit_path_to_patterns(error->value, converted->arena));
	}
	/* Only the first job's settings were read. */
	if (converted_remove_native(converted, "queue") ||
	    submit.last_queue.line != submit.first_queue.line) {
		converted_omit(converted, "the list of jobs", "only the first was converted");
	}
	condor_import_tasks(converted, &submit);
	if (!converted->request.array) {
		converted->request.output =
			for_one_job(converted->request.output, converted->arena);
		extras[EXTRA_ERRORS] = for_one_job(extras[EXTRA_ERRORS], converted->arena);
	}
	if (converted->request.features) {
		converted_omit(converted,
			       arena_printf(converted->arena, "requirements = %s",
					    converted->request.features),
			       "only HTCondor can test it");
		converted->request.features = NULL;
	}
}

static void export_job(struct converted_job *converted)
{
	const char **extras = converted->extras, *when = extras[EXTRA_MAIL_WHEN];

	for (enum job_extra extra = 0; extra < EXTRA_COUNT; extra++) {
		const char *value = extras[extra];

		if (value && extra == EXTRA_ERRORS) {
			extras[extra] =
				submit_path_to_macros(value, &converted->request, converted->arena);
		}
		if (value && (!extras[extra] || strpbrk(value, "$\\"))) {
			converted_omit(converted, value,
				       "condor_submit would not read it as written");
			extras[extra] = NULL;
		}
	}
	if (when && strchr(when, 'b')) {
		extras[EXTRA_MAIL_WHEN] = "Always";
	} else if (when) {
		extras[EXTRA_MAIL_WHEN] = strchr(when, 'e') ? "Complete" : "Error";
	}
	extras[EXTRA_HOLD] = extras[EXTRA_HOLD] ? "true" : NULL;
	extras[EXTRA_ENVIRONMENT] = NULL; /* many pools forbid "getenv = true" */
	if (converted->request.features) {
		converted_omit(
			converted,
			arena_printf(converted->arena, "features %s", converted->request.features),
			"HTCondor's machines have no such names");
		converted->request.features = NULL;
	}
	converted_note(
		converted,
		"The job may start in an empty directory, without your environment or modules: "
		"name what it needs in transfer_input_files or container_image.");
}

/* The last setting of a command holds, so the natives go just before the queue statement. */
static const char *finish(struct converted_job *converted, const char *file)
{
	struct native natives = converted->request.native;
	const char *queue = file + strlen(file) - 1;
	struct buf out = {0};

	while (!text_after(queue, "\nqueue")) {
		queue--;
	}
	buf_append(&out, file, (size_t)(queue - file));
	for (size_t i = 0; i < natives.count; i++) {
		buf_printf(&out, "%s = %s\n", natives.items[i].key, natives.items[i].value);
	}
	buf_add(&out, queue);
	return buf_finish(&out, converted->arena);
}

#define JOB_AD_VALUE(name) "$(sed -n 's/^" name " = //p' \"$_CONDOR_JOB_AD\")"

const struct convert_ops condor_convert_ops = {
	.signs = signs,
	.variables =
		{
			[VARIABLE_JOB_ID] = {NULL,
					     JOB_AD_VALUE("ClusterId") "." JOB_AD_VALUE("ProcId")},
			[VARIABLE_ARRAY_ID] = {NULL, JOB_AD_VALUE("ClusterId")},
			[VARIABLE_TASK] = {TASK_VARIABLE},
			[VARIABLE_SUBMIT_DIRECTORY] = {NULL, "$PWD"},
			[VARIABLE_NODE_COUNT] = {NULL, "1"},
			[VARIABLE_NODE_LIST] = {NULL, "$(hostname)"},
			[VARIABLE_NODE_FILE] = {NULL,
						"$(f=$(mktemp); yes \"$(hostname)\" | head -n "
						"\"${OMP_NUM_THREADS:-1}\" >\"$f\"; echo \"$f\")"},
		},
	.variable_prefix = "_CONDOR_",
	.commands = "condor_submit condor_chirp condor_q",
	.extra_keys =
		{
			[EXTRA_ERRORS] = "error",
			[EXTRA_MAIL_TO] = "notify_user",
			[EXTRA_MAIL_WHEN] = "notification",
			[EXTRA_DIRECTORY] = "initialdir",
			[EXTRA_HOLD] = "hold",
			[EXTRA_ENVIRONMENT] = "getenv",
		},
	.import_job = import_job,
	.export_job = export_job,
	.finish = finish,
};
