/* A queued job's whole ad as a request, so that the checker can tell whether it will ever start. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

/* In JSON a backslash is doubled, and in a submit file it is not. */
static const char *unescaped(const char *text, struct arena *arena)
{
	return replace_one(text, "\\\\", "\\", arena);
}

/* Without the tests of size, which follow from the request. */
static const char *own_requirements(const struct ad *job, struct arena *arena)
{
	static const char *const sizes[] = {"RequestCpus", "RequestMemory", "RequestDisk",
					    "RequestGPUs"};
	struct exprs clauses = expr_clauses(ad_find(job, "Requirements"), arena);
	struct buf kept = {0};

	for (size_t i = 0; i < clauses.count; i++) {
		bool is_kept = clauses.items[i]->length > 0;

		for (size_t j = 0; j < COUNT_OF(sizes); j++) {
			is_kept = is_kept && !expr_mention(clauses.items[i], sizes[j]);
		}
		if (is_kept) {
			buf_separate(&kept, " && ");
			buf_printf(&kept, "(%s)", expr_text(clauses.items[i], arena));
		}
	}
	return text_or(unescaped(buf_finish(&kept, arena), arena), NULL);
}

/* As a submit file would give it; NULL for a value that would need escaping. */
static const char *attribute_text(struct value value, struct arena *arena)
{
	switch (value.type) {
	case VALUE_BOOLEAN:
		return value.integer ? "true" : "false";
	case VALUE_INTEGER:
		return arena_printf(arena, "%" PRId64, value.integer);
	case VALUE_REAL:
		return arena_printf(arena, "%f", value.real);
	case VALUE_STRING:
		for (const char *at = value.text; *at; at++) {
			if ((unsigned char)*at < ' ' || strchr("\"\\$\x7f", *at)) {
				return NULL;
			}
		}
		return arena_printf(arena, "\"%s\"", value.text);
	default:
		return NULL;
	}
}

/* A machine's policy may ask about any of them. */
static void add_attributes(const struct ad *job, struct request *request, struct arena *arena)
{
	for (size_t i = 0; i < job->count; i++) {
		const char *name = job->items[i].name;
		const char *text = attribute_text(ad_value(job, name, arena), arena);

		if (text && submit_field(arena_printf(arena, "MY.%s", name)) == FIELD_NONE &&
		    !text_after_nocase(name, "Require") && !text_after_nocase(name, "GPUsMin") &&
		    !text_after_nocase(name, "Allowed")) {
			native_add(&request->native, arena, arena_printf(arena, "+%s", name), text);
		}
	}
}

const char *condor_request_key(const struct ad *job, struct arena *arena)
{
	static const char *const names[] = {
		"ClusterId",	 "RequestCpus",	   "RequestMemory",	    "RequestDisk",
		"RequestGPUs",	 "Requirements",   "RequireGPUs",	    "GPUsMinCapability",
		"GPUsMinMemory", "GPUsMinRuntime", "AllowedExecuteDuration"};
	struct buf key = {0};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const struct expr *expr = ad_find(job, names[i]);

		buf_printf(&key, "%s %s\n", expr ? expr_text(expr, arena) : "",
			   text_or(attribute_text(ad_value(job, names[i], arena), arena), ""));
	}
	return buf_finish(&key, arena);
}

struct request condor_queued_request(const struct ad *job, struct arena *arena)
{
	struct request request = {
		.account = arena_strdup(arena, ad_text(job, "ProjectName", arena)),
		.cpus_per_task = max64(ad_amount(job, "RequestCpus", arena), 0),
		.memory.bytes =
			max64(amount_multiply(ad_amount(job, "RequestMemory", arena), MIB), 0),
		.disk_bytes = max64(amount_multiply(ad_amount(job, "RequestDisk", arena), KIB), 0),
		.gpus.count = max64(ad_amount(job, "RequestGPUs", arena), 0),
		.features = own_requirements(job, arena),
		.wall_s = condor_wall(job, arena).value,
	};

	request.memory.per = request.memory.bytes ? MEMORY_PER_NODE : MEMORY_UNSET;
	submit_read_gpu_needs(job, &request, arena);
	if (request.native.count) {
		request.native.items[0].value = unescaped(request.native.items[0].value, arena);
	}
	add_attributes(job, &request, arena);
	return request;
}
