/* A queued job's whole ad as a request, so that the checker can tell whether it will ever start. */
#include "adapter/condor/condor.h"
#include "adapter/condor/submit/submit.h"
#include "base/text.h"

#include <string.h>

/* In JSON a backslash is doubled, and in a submit file it is not. */
static const char *unescaped(const char *text, struct arena *arena)
{
	return replace_one(text, "\\\\", "\\", arena);
}

static bool has_amount(const struct ad *job, const char *size, struct arena *arena)
{
	return known(ad_amount(job, arena_printf(arena, "Request%s", size), arena));
}

/* Whether condor_submit would add CLAUSE again, for the sizes in the request. */
static bool follows_from_request(const struct ad *job, const struct expr *clause,
				 struct arena *arena)
{
	const char *size =
		clause->kind == EXPR_AT_LEAST
			? text_after_nocase(expr_attribute(clause->operands[1]), "Request")
			: NULL;

	return words_contain_nocase(WORDS("Cpus", "Memory", "Disk", "GPUs"), size) &&
	       has_amount(job, size, arena) &&
	       (text_equal_nocase(expr_attribute(clause->operands[0]), size) ||
		expr_mention(clause, "RequireGPUs"));
}

static const char *own_requirements(const struct ad *job, struct arena *arena)
{
	const struct expr *whole = ad_find(job, "Requirements");
	struct exprs clauses = expr_clauses(whole, arena);
	struct buf kept = {0};

	for (size_t i = 0; i < clauses.count; i++) {
		const struct expr *clause = clauses.items[i];
		const char *text = clause->length ? expr_text(clause, arena)
						  : value_text(clause->value, arena);

		if (text && !follows_from_request(job, clause, arena)) {
			buf_separate(&kept, " && ");
			buf_printf(&kept, "(%s)", text);
		}
	}
	return text_or(unescaped(buf_finish(&kept, arena), arena), NULL);
}

/* Whether a member of the request stands for it. A size that is no number has none. */
static bool is_member(const struct ad *job, const char *name, struct arena *arena)
{
	enum field field = submit_field(arena_printf(arena, "MY.%s", name));
	const char *size = text_after_nocase(name, "Request");

	return (field != FIELD_NONE && (!size || has_amount(job, size, arena))) ||
	       text_equal_nocase(name, "Requirements") || text_equal_nocase(name, "RequireGPUs") ||
	       text_after_nocase(name, "GPUsMin") || text_after_nocase(name, "Allowed");
}

/* A machine's policy may ask about any of them. */
static void add_attributes(const struct ad *job, struct request *request, struct arena *arena)
{
	for (size_t i = 0; i < job->count; i++) {
		const char *name = job->items[i].name;
		const struct expr *expr = job->items[i].expr;
		const char *text = value_text(ad_value(job, name, arena), arena);

		if (!text && expr->length) { /* it may depend on the machine */
			text = unescaped(expr_text(expr, arena), arena);
			if (text_has_control(text, "") || strchr(text, '$')) {
				continue;
			}
		}
		if (text && !is_member(job, name, arena)) {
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
			   text_or(value_text(ad_value(job, names[i], arena), arena), ""));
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
