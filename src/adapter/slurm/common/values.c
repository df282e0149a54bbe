#include "adapter/slurm/common/values.h"

#include "base/text.h"
#include "model/array_indexes.h"
#include "run/query.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_key_letter(char c)
{
	return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
	       c == '/';
}

/* The '=' after the key that TEXT starts with, or NULL. */
static char *key_end(char *text)
{
	if (*text < 'A' || *text > 'Z') {
		return NULL;
	}
	while (is_key_letter(*text)) {
		text++;
	}
	return *text == '=' ? text : NULL;
}

/* *NEXT is the key_end of *LINE, before and after, so that each key is scanned once. */
static bool next_pair(char **line, char **next, struct native_pair *pair)
{
	char *equals = *next;

	if (!equals) {
		return false;
	}
	char *value = equals + 1;

	*equals = '\0';
	/* An administrator's free text may hold anything, and ends in "[user@time]". */
	char *stamp = text_equal(*line, "Reason") ? strchr(value, '@') : NULL;
	char *blank = strchr(stamp ? stamp : value, ' ');

	*next = NULL;
	while (blank && !(*next = key_end(blank + 1))) {
		blank = strchr(blank + 1, ' ');
	}
	for (char *tail = blank; tail && tail >= value && *tail == ' '; tail--) {
		*tail = '\0';
	}
	*pair = (struct native_pair){*line, blank ? value : text_trim(value)};
	*line = blank ? blank + 1 : NULL;
	return true;
}

bool slurm_next_pair(char **line, struct native_pair *pair)
{
	char *equals = *line ? key_end(*line) : NULL;

	return next_pair(line, &equals, pair);
}

struct native slurm_split_pairs(char *line, struct native_pair pairs[SLURM_MAX_FIELDS])
{
	struct native split = {.items = pairs};
	char *equals = line ? key_end(line) : NULL;

	while (split.count < SLURM_MAX_FIELDS && next_pair(&line, &equals, &pairs[split.count])) {
		split.count++;
	}
	return split;
}

bool slurm_read_row(struct query *query, char *line, const char *required,
		    bool (*take)(struct query *query, struct native row))
{
	struct slurm_table *table = query->state;
	struct native row = {.items = table->pairs};

	if (table->titles.count == 0 && text_after(line, "CLUSTER: ")) { /* with --clusters */
		return true;
	}
	if (table->titles.count == 0) {
		struct words titles = words_split(&query->scratch, line, "|");

		if (!words_contain(titles, required) || titles.count > SLURM_MAX_FIELDS) {
			return false;
		}
		table->titles = titles;
		return true;
	}
	for (; line && row.count < table->titles.count; row.count++) {
		row.items[row.count] = (struct native_pair){table->titles.items[row.count],
							    text_trim(strsep(&line, "|"))};
	}
	bool whole = !line && row.count == table->titles.count;

	return whole && slurm_text(native_get(row, required)) && take(query, row);
}

const char *slurm_text(const char *text)
{
	bool nothing = !text || !*text || (*text == '(' && strcmp(text, "(null)") == 0) ||
		       (*text == 'N' && strcmp(text, "N/A") == 0);

	return nothing ? NULL : text;
}

struct words slurm_list(struct arena *arena, const char *text)
{
	return words_split(arena, text_equal(text, "ALL") ? NULL : slurm_text(text), ",");
}

bool slurm_list_has(const char *text, const char *word)
{
	while (text && *text) {
		size_t length = strcspn(text, ",");

		if (length == strlen(word) && strncasecmp(text, word, length) == 0) {
			return true;
		}
		text += length + (text[length] == ',');
	}
	return false;
}

int64_t slurm_count_ids(const char *ids)
{
	int64_t count = 0;

	for (struct index_range range; ids && indexes_next(&ids, &range);) {
		count = amount_add(count, range.last - range.first + 1);
	}
	return count;
}

int64_t slurm_seconds(const char *text)
{
	if (!text) {
		return UNKNOWN;
	}
	int64_t days = 0, seconds = amount_scan(&text);
	int colons = 0;

	if (*text == '-') {
		text++;
		days = seconds;
		seconds = amount_scan(&text);
	}
	for (; *text == ':'; colons++) {
		text++;
		seconds = amount_add(amount_multiply(seconds, 60), amount_scan(&text));
	}
	if (*text || colons < 1 || colons > 2) {
		return UNKNOWN;
	}
	return amount_add(amount_multiply(days, DAY_S), seconds);
}

static bool is_unlimited(const char *text)
{
	return text_equal(text, "UNLIMITED") || text_equal(text, "INFINITE") ||
	       text_equal(text, "NONE");
}

struct limit slurm_time_limit(const char *text, const char *source)
{
	return is_unlimited(text) ? NO_LIMIT : limit_of(slurm_seconds(text), source);
}

struct limit slurm_count_limit(const char *text, const char *source)
{
	return is_unlimited(text) ? NO_LIMIT : limit_of(amount_parse(text), source);
}

struct memory slurm_memory(struct native pairs, const char *prefix)
{
	int64_t per_cpu = amount_parse(native_get(pairs, label_printf("%sPerCPU", prefix).text));
	int64_t per_node = amount_parse(native_get(pairs, label_printf("%sPerNode", prefix).text));

	if (per_cpu > 0) {
		return (struct memory){MEMORY_PER_CPU, amount_multiply(per_cpu, MIB)};
	}
	if (per_node > 0) {
		return (struct memory){MEMORY_PER_NODE, amount_multiply(per_node, MIB)};
	}
	return (struct memory){0};
}

enum preemption slurm_preempt_mode(const char *mode)
{
	if (slurm_list_has(mode, "CANCEL")) {
		return PREEMPT_CANCEL;
	}
	if (slurm_list_has(mode, "REQUEUE")) {
		return PREEMPT_REQUEUE;
	}
	return slurm_list_has(mode, "SUSPEND") ? PREEMPT_SUSPEND : PREEMPT_NEVER;
}

/* Releases write "gres:gpu" or "gres/gpu", and slurm.conf takes any case. */
static const char *without_gres_prefix(const char *name)
{
	bool prefixed = strncasecmp(name, "gres", 4) == 0 && (name[4] == '/' || name[4] == ':');

	return prefixed ? name + 5 : name;
}

bool slurm_next_tres(const char **cursor, struct slurm_tres *tres)
{
	while (*cursor && **cursor) {
		const char *item = *cursor, *name = without_gres_prefix(item);
		size_t length = strcspn(item, ",");

		*cursor += length + (item[length] == ',');
		bool is_gpu =
			strncasecmp(name, "gpu", 3) == 0 && (name[3] == ':' || name[3] == '=');

		if (!is_gpu) {
			name = item;
		}
		size_t name_length = strcspn(name, "=,");

		if (name[name_length] == '=' && name_length < sizeof tres->resource) {
			memcpy(tres->resource, name, name_length);
			tres->resource[name_length] = '\0';
			for (char *c = tres->resource; *c && *c != ':' && *c != '/'; c++) {
				*c = (char)tolower((unsigned char)*c);
			}
			tres->value = name + name_length + 1;
			return true;
		}
	}
	return false;
}

int64_t slurm_tres_amount(const char *resource, const char *value)
{
	static const char suffixes[] = "KMGTP";
	double number = value ? amount_scan_real(&value) : -1;

	if (!value || number < 0) {
		return UNKNOWN;
	}
	const char *suffix = *value ? strchr(suffixes, *value) : NULL;
	double amount = suffix ? number * (double)(KIB << (10 * (suffix - suffixes))) : number;

	if (text_equal(resource, RESOURCE_MEMORY)) { /* held as whole MiB, and printed rounded */
		return amount_multiply(amount_from_real(suffix ? amount / MIB : amount), MIB);
	}
	return amount_from_real(amount);
}

int64_t slurm_tres_find(const char *list, const char *resource)
{
	for (struct slurm_tres tres; slurm_next_tres(&list, &tres);) {
		if (text_equal(tres.resource, resource)) {
			return slurm_tres_amount(resource, tres.value);
		}
	}
	return UNKNOWN;
}

void slurm_add_tres(struct tres_limits *limits, struct arena *arena, enum scope scope,
		    const char *text, const char *source)
{
	for (struct slurm_tres tres; slurm_next_tres(&text, &tres);) {
		int64_t value = slurm_tres_amount(tres.resource, tres.value);

		if (known(value)) {
			tres_limits_set(limits, arena,
					(struct tres_limit){scope,
							    arena_strdup(arena, tres.resource),
							    value, source});
		}
	}
}

static bool is_count(const char *part, size_t length)
{
	size_t digits = strspn(part, "0123456789");

	return digits &&
	       (digits == length || (digits + 1 == length && strchr("KMGTP", part[digits])));
}

static void copy_part(char *into, size_t room, const char *part, size_t length)
{
	size_t kept = length < room ? length : room - 1;

	memcpy(into, part, kept);
	into[kept] = '\0';
}

bool slurm_next_gres(const char **cursor, struct slurm_gres *gres)
{
	if (!slurm_text(*cursor)) {
		return false;
	}
	const char *at = without_gres_prefix(*cursor);
	size_t length = strcspn(at, ":=,(");

	*gres = (struct slurm_gres){.count = 1};
	copy_part(gres->name, sizeof gres->name, at, length);
	for (at += length; *at == ':' || *at == '='; at += length) {
		length = text_after(++at, "(null)") ? strlen("(null)") : strcspn(at, ":=,(");
		if (is_count(at, length) && at[length] != ':') {
			gres->count = slurm_tres_amount(NULL, at);
		} else if (*at != '(' && !text_after(at, "no_consume")) {
			copy_part(gres->type, sizeof gres->type, at, length);
		}
	}
	gres->detail = *at == '(' ? at + 1 : NULL;
	at += *at == '(' ? strcspn(at, ")") : 0;
	at += strcspn(at, ",");
	*cursor = at + (*at == ',');
	return true;
}
