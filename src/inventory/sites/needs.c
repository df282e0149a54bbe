/* What a job needs, as people say it: "2 a100, 16 cores, 64G, 2 days". */
#include "base/text.h"
#include "inventory/sites/sites.h"

#include <ctype.h>
#include <string.h>

static bool is_noun(const char *word, const char *noun)
{
	size_t length = strlen(noun);

	return strncasecmp(word, noun, length) == 0 &&
	       (!word[length] || text_equal_nocase(word + length, "s"));
}

/* The type as the sites spell it, or NULL. */
static const char *find_gpu_type(const struct site_rows *rows, const char *word)
{
	for (size_t i = 0; i < rows->count; i++) {
		for (size_t j = 0; j < rows->items[i].gpu_types.count; j++) {
			if (is_noun(word, rows->items[i].gpu_types.items[j])) {
				return rows->items[i].gpu_types.items[j];
			}
		}
	}
	return NULL;
}

/* COUNT is UNKNOWN where WORD stands alone. */
static bool take_count(const struct site_rows *rows, int64_t count, const char *word,
		       struct request *request)
{
	const char *type = find_gpu_type(rows, word);
	int64_t *amount = NULL;

	if (is_noun(word, "core") || is_noun(word, "cpu")) {
		amount = &request->cpus_per_task;
	} else if (is_noun(word, "node")) {
		amount = &request->nodes;
	} else if (is_noun(word, "task") || is_noun(word, "rank")) {
		amount = &request->tasks;
	} else if (is_noun(word, "gpu") || type) {
		amount = &request->gpus.count;
	}
	if (!amount || count == 0) {
		return false;
	}
	*amount = known(count) ? count : max64(*amount, 1);
	request->gpus.type = text_or(type, request->gpus.type);
	return true;
}

static bool take_amount(const char *text, struct request *request)
{
	struct error ignored;
	int64_t seconds, bytes;
	/* "30m" is minutes, and "500M" is memory. */
	bool is_size = parse_bytes(text, &bytes, &ignored) && text[strlen(text) - 1] != 'm';

	if (is_size) {
		request->memory = (struct memory){MEMORY_PER_NODE, bytes};
	} else if (parse_duration(text, &seconds, &ignored)) {
		request->wall_s = amount_add(request->wall_s, seconds);
	} else {
		return false;
	}
	return true;
}

bool sites_parse_request(const struct site_rows *rows, const char *text, struct request *request,
			 struct arena *arena, struct error *err)
{
	struct words words = words_split(arena, text, " ,\t");
	const char *filler = "x of for and with on memory mem ram each";

	*request = (struct request){0};
	for (size_t i = 0; i < words.count; i++) {
		const char *word = words.items[i], *rest = word;
		int64_t count = amount_scan(&rest);
		size_t next = i + 1 + (i + 2 < words.count && text_equal(words.items[i + 1], "x"));
		const char *unit = next < words.count ? words.items[next] : "";

		rest += known(count) && *rest == 'x';
		if (text_listed(filler, arena_lower(arena, word)) || take_amount(word, request) ||
		    take_count(rows, count, rest, request)) {
			continue;
		}
		if (!(known(count) && !*rest && take_count(rows, count, unit, request)) &&
		    !(isdigit((unsigned char)*word) &&
		      take_amount(arena_printf(arena, "%s %s", word, unit), request))) {
			return error_set(
				err,
				"'%s' is not a count, size, time or known GPU; try: 2 a100, "
				"16 cores, 64G, 2 days",
				known(count) && !*rest && *unit ? unit : word);
		}
		i = next;
	}
	return words.count ||
	       error_set(err, "say what the job needs, such as: 2 a100, 16 cores, 64G, 2 days");
}
