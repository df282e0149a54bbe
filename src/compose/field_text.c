#include "compose/draft.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_COUNT = 1000000 };

static const char *const memory_suffixes[] = {[MEMORY_UNSET] = "",
					      [MEMORY_PER_NODE] = "",
					      [MEMORY_PER_CPU] = "/core",
					      [MEMORY_PER_GPU] = "/gpu"};

const char *const gpus_units[] = {[GPUS_PER_NODE] = "/node",
				  [GPUS_PER_JOB] = "",
				  [GPUS_PER_TASK] = "/task",
				  [GPUS_PER_SOCKET] = "/socket"};

static const char *exact_memory(struct memory memory, struct arena *arena)
{
	bool in_gib = memory.bytes % GIB == 0;

	if (memory.per == MEMORY_UNSET || memory.bytes == 0) {
		return memory.per == MEMORY_UNSET ? "" : "all";
	}
	return arena_printf(arena, "%" PRId64 "%c%s",
			    in_gib ? memory.bytes / GIB : (memory.bytes - 1) / MIB + 1,
			    in_gib ? 'G' : 'M', memory_suffixes[memory.per]);
}

static const char *exact_time(int64_t seconds, struct arena *arena)
{
	static const int64_t units[] = {DAY_S, HOUR_S, MINUTE_S, 1};
	struct buf text = {0};

	if (seconds == INT64_MAX) {
		return "unlimited";
	}
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (seconds >= units[i]) {
			buf_separate(&text, " ");
			buf_printf(&text, "%" PRId64 "%c", seconds / units[i], "dhms"[i]);
			seconds %= units[i];
		}
	}
	return buf_finish(&text, arena);
}

static const char *exact_count(enum field field, const struct request *request, struct arena *arena)
{
	int64_t count = request_amount(request, field);

	if (field == FIELD_NODES && request->max_nodes > count) {
		return arena_printf(arena, "%" PRId64 "-%" PRId64, count, request->max_nodes);
	}
	const char *unit = field == FIELD_GPUS ? gpus_units[request->gpus.per] : "";

	return count ? arena_printf(arena, "%" PRId64 "%s", count, unit) : "";
}

const char *field_format(enum field field, const struct request *request, struct arena *arena)
{
	int64_t amount = request_amount(request, field);

	switch (field_spec(field)->type) {
	case TYPE_FLAG:
		return amount ? "yes" : "";
	case TYPE_COUNT:
		return exact_count(field, request, arena);
	case TYPE_SIZE:
		return amount ? arena_strdup(arena, format_exact_bytes(amount).text) : "";
	case TYPE_MEMORY:
		return exact_memory(request->memory, arena);
	case TYPE_TIME:
		return exact_time(amount, arena);
	default:
		return text_or(request_text(request, field), "");
	}
}

static bool read_count(enum field field, const char *text, struct request *request,
		       struct error *err)
{
	const char *at = text;
	int64_t count = *text ? amount_scan(&at) : 0, max = count;

	if (field == FIELD_NODES && *at == '-') {
		at++;
		max = amount_scan(&at);
	}
	if (!known(count) || *at || max < count) {
		return error_set(err, "'%s' is not a whole number", text);
	}
	if (*text && count == 0 && field != FIELD_GPUS) {
		return error_set(err, "it must be at least 1");
	}
	if (max > MAX_COUNT) {
		return error_set(err, "%s is more than any cluster has", text);
	}
	request_set_amount(request, field, count, NULL);
	if (max > count) {
		request->max_nodes = max;
	}
	return true;
}

static bool read_gpus(const char *text, struct request *request, struct error *err)
{
	struct label count = label_printf("%.*s", (int)strcspn(text, "/"), text);
	const char *unit = text + strcspn(text, "/");
	size_t per = 0;

	while (per < COUNT_OF(gpus_units) && !text_equal_nocase(unit, gpus_units[per])) {
		per++;
	}
	if (per == COUNT_OF(gpus_units) || (*unit && unit == text)) {
		return error_set(err, "'%s' should be a total such as 4, or 2/node or 1/task",
				 text);
	}
	if (!read_count(FIELD_GPUS, count.text, request, err)) {
		return false;
	}
	request->gpus.per = request->gpus.count ? (enum gpus_per)per : GPUS_PER_NODE;
	return true;
}

static bool read_memory(const char *text, struct memory *memory, struct error *err)
{
	struct label size = label_printf("%.*s", (int)strcspn(text, "/"), text);
	const char *suffix = text + strcspn(text, "/");
	struct memory read = {.per = *text ? MEMORY_PER_NODE : MEMORY_UNSET};

	if (text_equal_nocase(suffix, "/core") || text_equal_nocase(suffix, "/cpu")) {
		read.per = MEMORY_PER_CPU;
	} else if (text_equal_nocase(suffix, "/gpu")) {
		read.per = MEMORY_PER_GPU;
	} else if (*suffix && !text_equal_nocase(suffix, "/node")) {
		return error_set(err, "'%s' should be /core, /gpu or /node", suffix);
	}
	if (*text && !text_equal_nocase(text, "all")) {
		if (!parse_bytes(size.text, &read.bytes, err)) {
			return false;
		}
		if (read.bytes == 0) { /* which schedulers take as all of it */
			return error_set(err, "give a size above 0, or 'all'");
		}
	}
	*memory = read;
	return true;
}

static bool read_time(const char *text, int64_t *wall_s, struct error *err)
{
	int64_t seconds = *text ? INT64_MAX : 0;

	if (*text && !text_equal_nocase(text, "unlimited") &&
	    !parse_duration(text, &seconds, err)) {
		return false;
	}
	if (*text && seconds == 0) {
		return error_set(err, "give a time above 0");
	}
	*wall_s = seconds;
	return true;
}

bool field_parse_flag(const char *text, bool *yes, struct error *err)
{
	*yes = *text && (text_after_nocase("yes", text) || text_equal_nocase(text, "true"));
	return *yes || text_after_nocase("no", text) || text_equal_nocase(text, "false") ||
	       error_set(err, "type yes or no");
}

bool field_parse(enum field field, const char *text, struct request *request, struct error *err)
{
	int64_t amount = 0;
	bool ok, yes;

	switch (field_spec(field)->type) {
	case TYPE_COUNT:
		return field == FIELD_GPUS ? read_gpus(text, request, err)
					   : read_count(field, text, request, err);
	case TYPE_MEMORY:
		return read_memory(text, &request->memory, err);
	case TYPE_FLAG:
		ok = field_parse_flag(text, &yes, err);
		amount = yes;
		break;
	case TYPE_SIZE:
		ok = !*text || parse_bytes(text, &amount, err);
		break;
	case TYPE_TIME:
		ok = read_time(text, &amount, err);
		break;
	default:
		request_set_text(request, field, text_or(text, NULL));
		return true;
	}
	if (ok) {
		request_set_amount(request, field, amount, NULL);
	}
	return ok;
}
