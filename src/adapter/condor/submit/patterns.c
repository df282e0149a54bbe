/* In a request a path has patterns such as %j, and in a submit file it has macros. */
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <string.h>

const char *submit_path_to_patterns(const char *path, struct arena *arena)
{
	static const struct native_pair patterns[] = {
		{"$(Cluster).$(Process)", "%j"},
		{"$(ClusterId).$(ProcId)", "%j"},
		{"$(Cluster)", "%A"},
		{"$(ClusterId)", "%A"},
		{"$(Process)", "%a"},
		{"$(ProcId)", "%a"},
		{"$INT(" TASK_MACRO ")", "%a"},
		{"$(batch_name)", "%x"},
		{"$ENV(USER)", "%u"},
		{"%", "%%"},
	};
	struct buf out = {0};

	while (*path) {
		size_t i = 0;

		while (i < COUNT_OF(patterns) && !text_after_nocase(path, patterns[i].key)) {
			i++;
		}
		if (i < COUNT_OF(patterns)) {
			buf_add(&out, patterns[i].value);
			path += strlen(patterns[i].key);
		} else {
			buf_add_char(&out, *path++);
		}
	}
	return buf_finish(&out, arena);
}

const char *submit_path_to_macros(const char *path, const struct request *request,
				  struct arena *arena)
{
	const char *const macros[][2] = {
		{"%j", "$(Cluster).$(Process)"},
		{"%A", "$(Cluster)"},
		{"%a", request->array ? "$INT(" TASK_MACRO ")" : "$(Process)"},
		{"%x", request->name ? "$(batch_name)" : "job"},
		{"%u", "$ENV(USER)"},
		{"%%", "%"},
	};

	for (const char *at = path; (at = strchr(at, '%')); at += 2) {
		if (!at[1] || !strchr("jAaxu%", at[1]) || (at > path && at[-1] == '$')) {
			return NULL;
		}
	}
	return replace_each(path, macros, COUNT_OF(macros), arena);
}
