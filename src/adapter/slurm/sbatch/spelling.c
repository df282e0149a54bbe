/* The values of options, as sbatch reads them and as berth writes them. */
#include "adapter/slurm/read/values.h"
#include "adapter/slurm/sbatch/options.h"
#include "base/hostlist.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <regex.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define DIGITS "0123456789"

/* As strtol would, this passes blanks and a plus sign. */
static int64_t scan_number(const char **cursor)
{
	*cursor += strspn(*cursor, " \t");
	*cursor += **cursor == '+';
	return amount_scan(cursor);
}

int64_t sbatch_count(const char *text)
{
	int64_t count = scan_number(&text);

	return *text || count > SBATCH_MAX ? UNKNOWN : count;
}

int64_t sbatch_time_s(const char *text)
{
	int64_t parts[3] = {0}, days = UNKNOWN;
	size_t count = 0;

	if (text_equal(text, "-1") || text_equal_nocase(text, "infinite") ||
	    text_equal_nocase(text, "unlimited")) {
		return INT64_MAX;
	}
	if (strchr(text, '-')) {
		days = amount_scan(&text);
		if (!known(days) || *text++ != '-') {
			return UNKNOWN;
		}
	}
	while (count < 3 && (*text || !known(days))) {
		parts[count++] = amount_scan(&text);
		if (*text != ':' || !text[1]) {
			break;
		}
		text += count < 3;
	}
	bool from_hours = known(days) || count == 3;
	int64_t seconds = amount_add(amount_multiply(parts[0], from_hours ? HOUR_S : MINUTE_S),
				     amount_multiply(parts[1], from_hours ? MINUTE_S : 1));

	seconds = amount_add(amount_add(seconds, parts[2]),
			     known(days) ? amount_multiply(days, DAY_S) : 0);
	if (*text || !known(seconds) || seconds > SBATCH_MAX) {
		return UNKNOWN;
	}
	return seconds ? (seconds + MINUTE_S - 1) / MINUTE_S * MINUTE_S : INT64_MAX;
}

int64_t sbatch_bytes(const char *text)
{
	static const char units[] = "KMGT";
	int64_t number = scan_number(&text);
	const char *unit = strchr(units, *text ? toupper((unsigned char)*text++) : 'M');

	if (!known(number) || !unit || text[toupper((unsigned char)*text) == 'B']) {
		return UNKNOWN;
	}
	if (*unit == 'K') {
		return amount_multiply(number / KIB + (number % KIB > 0), MIB);
	}
	return amount_multiply(number, KIB << (10 * (unit - units)));
}

static int64_t scan_nodes(const char **cursor)
{
	int64_t count = scan_number(cursor);

	if (**cursor == 'k' || **cursor == 'K') {
		++*cursor;
		count = amount_multiply(count, KIB);
	}
	return count > SBATCH_MAX ? UNKNOWN : count;
}

bool sbatch_lists_node_counts(const char *text)
{
	return strpbrk(text, ",:") != NULL;
}

static bool scan_node_counts(const char *text, int64_t *minimum, int64_t *maximum)
{
	*minimum = INT64_MAX;
	*maximum = 0;
	while (*text) {
		int64_t first = amount_scan(&text), last = first, step = 1;

		if (*text == '-') {
			text++;
			last = amount_scan(&text);
			if (*text == ':') {
				text++;
				step = amount_scan(&text);
				last -= last > first; /* 2-4:2 is 2 alone (bitfmt2int, 26.05) */
			}
		}
		if (!known(first) || last < first || last > SBATCH_MAX || step < 1 ||
		    (*text && *text++ != ',')) {
			return false;
		}
		*minimum = min64(*minimum, first);
		*maximum = max64(*maximum, last - (last - first) % step);
	}
	return true;
}

bool sbatch_nodes(const char *text, int64_t *minimum, int64_t *maximum)
{
	if (sbatch_lists_node_counts(text)) {
		return scan_node_counts(text, minimum, maximum);
	}
	*maximum = *minimum = *text == '-' ? 1 : scan_nodes(&text);
	if (*text == '-') {
		text++;
		*maximum = scan_nodes(&text);
	}
	return !*text && *minimum >= 0 && *maximum >= *minimum;
}

static int64_t offset_s(const char *text)
{
	static const struct {
		const char *unit;
		int64_t seconds;
	} units[] = {{"second", 1},
		     {"minute", MINUTE_S},
		     {"hour", HOUR_S},
		     {"day", DAY_S},
		     {"week", 7 * DAY_S}};
	int64_t count = scan_number(&text);

	for (size_t i = 0; *text && i < COUNT_OF(units); i++) {
		if (text_after_nocase(text, units[i].unit)) {
			return amount_multiply(count, units[i].seconds);
		}
	}
	return *text ? UNKNOWN : count;
}

int64_t sbatch_date_s(const char *text, int64_t now_s)
{
	static const char *const formats[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%dT%H:%M", "%Y-%m-%d"};

	if (text_equal_nocase(text, "now")) {
		return now_s;
	}
	if (text_after_nocase(text, "now+")) {
		return amount_add(now_s, offset_s(text + strlen("now+")));
	}
	for (size_t i = 0; i < COUNT_OF(formats); i++) {
		struct tm parts = {.tm_isdst = -1};
		const char *end = strptime(text, formats[i], &parts);

		if (end && !*end) {
			return mktime(&parts);
		}
	}
	return UNKNOWN;
}

static bool is_date(const char *text)
{
	static const char *const names[] = {"today", "tomorrow", "midnight", "noon",
					    "fika",  "teatime",	 "elevenses"};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (text_after_nocase(text, names[i])) {
			return true;
		}
	}
	return known(sbatch_date_s(text, 0)) ||
	       (isdigit((unsigned char)*text) &&
		(strpbrk(text, ":/.-") || strspn(text, DIGITS) >= 4));
}

/* Past these, an index that is named twice counts twice. */
enum { MAX_INDEX_BITS = 1 << 16, MAX_MARKS = 4 * MAX_INDEX_BITS };

bool sbatch_array(const char *text, struct sbatch_array *array)
{
	uint8_t seen[MAX_INDEX_BITS / 8] = {0}; /* an index that is named twice runs once */
	int64_t marks = 0;

	*array = (struct sbatch_array){0};
	do {
		text += strspn(text, ",[");
		int64_t first = amount_scan(&text), last = first, step = 1;

		if (*text == '-') {
			text++;
			last = amount_scan(&text);
			text += *text == ']';
			if (*text == ':') {
				text++;
				step = amount_scan(&text);
			}
		}
		text += *text == ']';
		if (!known(first) || last < first || step < 1 || (*text && !strchr(",%", *text))) {
			return false;
		}
		bool alone = !array->tasks && !strchr(text, ',');

		for (; !alone && first <= last && first < MAX_INDEX_BITS && marks++ < MAX_MARKS;
		     first = amount_add(first, step)) {
			array->tasks += !(seen[first / 8] >> first % 8 & 1);
			seen[first / 8] |= (uint8_t)(1 << first % 8);
		}
		array->tasks =
			amount_add(array->tasks, first <= last ? (last - first) / step + 1 : 0);
		array->last_index = max64(array->last_index, last);
		array->longest_step = max64(array->longest_step, step);
		text += strcspn(text, ",");
	} while (text[strspn(text, ",")]);
	return true;
}

static int64_t gres_count(const char *text)
{
	static const char units[] = "KMGT";
	int64_t count = amount_scan(&text);
	const char *unit = *text ? strchr(units, toupper((unsigned char)*text)) : NULL;

	if (unit && !text[1]) {
		return amount_multiply(count, KIB << (10 * (unit - units)));
	}
	return *text ? UNKNOWN : count;
}

bool sbatch_gres(const char *item, const char *name, struct sbatch_gres *gres, struct arena *arena)
{
	char *rest = arena_strdup(arena, item);

	if (!name && (text_after(rest, "gres:") || text_after(rest, "gres/"))) {
		rest += strlen("gres:");
	}
	*gres = (struct sbatch_gres){.name = name ? name : strsep(&rest, ":"), .count = 1};
	if (rest && (strchr(rest, ':') || !known(gres_count(rest)))) {
		gres->type = strsep(&rest, ":");
	}
	if (rest) {
		gres->count = gres_count(rest);
	}
	return *gres->name && known(gres->count) && (!gres->type || *gres->type);
}

static bool is_gres_list(const char *value, const char *name, struct arena *arena)
{
	struct words items = words_split(arena, value, ",");
	struct sbatch_gres gres;

	for (size_t i = 0; i < items.count; i++) {
		if (!sbatch_gres(items.items[i], name, &gres, arena)) {
			return false;
		}
	}
	return true;
}

bool sbatch_tres(const char *item, enum tres_kind *kind, struct sbatch_gres *tres,
		 struct arena *arena)
{
	char *plain = arena_strdup(arena, item), *equals = strrchr(plain, '=');
	const char *gres = text_after(plain, "gres"), *license = text_after(plain, "license");
	const char *rest = gres ? gres : license;

	if (equals) {
		*equals = ':';
	}
	*kind = TRES_CPU;
	if (rest) {
		*kind = gres ? TRES_GRES : TRES_LICENSE;
	}
	if ((equals && !known(gres_count(equals + 1))) || (rest && *rest != '/' && *rest != ':') ||
	    !sbatch_gres(rest ? rest + 1 : plain, NULL, tres, arena)) {
		return false;
	}
	if (*kind == TRES_CPU) {
		return text_after(plain, "cpu:") && !tres->type && tres->count > 0 &&
		       tres->count <= SBATCH_MAX;
	}
	return *kind == TRES_GRES || !tres->type;
}

static bool is_tres_list(const char *value, struct arena *arena)
{
	struct words items = words_split(arena, value, ",");
	struct sbatch_gres tres;
	enum tres_kind kind;

	for (size_t i = 0; i < items.count; i++) {
		if (!sbatch_tres(items.items[i], &kind, &tres, arena)) {
			return false;
		}
	}
	return true;
}

static bool is_dependency(const char *value, struct arena *arena)
{
	struct words items = words_split(arena, value, ",?");

	for (size_t i = 0; i < items.count; i++) {
		const char *item = items.items[i], *colon = strchr(item, ':');
		const char *ids = colon ? colon + 1 : item;

		if (text_equal_nocase(item, "singleton")) {
			continue;
		}
		if (!isdigit((unsigned char)*ids) || ids[strspn(ids, DIGITS ":_*+")] ||
		    (colon &&
		     !slurm_list_has("after,afterany,afterok,afternotok,aftercorr,"
				     "afterburstbuffer",
				     arena_strndup(arena, item, (size_t)(colon - item))))) {
			return false;
		}
	}
	return true;
}

static bool is_signal(const char *value, struct arena *arena)
{
	value += strspn(value, "BRbr");
	value += *value == ':';
	const char *at = strchr(value, '@');
	const char *name = arena_strndup(arena, value, strcspn(value, "@"));

	name += text_after_nocase(name, "SIG") ? 3 : 0;
	return (!at || (known(amount_parse(at + 1)) && amount_parse(at + 1) <= UINT16_MAX)) &&
	       (amount_parse(name) > 0 ||
		slurm_list_has("HUP,INT,QUIT,ABRT,KILL,ALRM,TERM,USR1,USR2,URG,CONT,STOP,TSTP,TTIN,"
			       "TTOU,XCPU,CHLD,PIPE",
			       name));
}

/* sbatch passes over a kind of mail that it does not know, so long as it knows one. */
static bool has_choice(const struct sbatch_option *option, const char *value, struct arena *arena)
{
	struct words words = words_split(arena, value, ",:=");

	for (size_t i = 0; i < words.count && (i == 0 || option->type == VALUE_MAIL); i++) {
		if (slurm_list_has(option->choices, words.items[i])) {
			return true;
		}
	}
	return false;
}

static bool matches(const char *pattern, const char *value)
{
	regex_t compiled;

	if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0) {
		return true;
	}
	bool found = regexec(&compiled, value, 0, NULL, 0) == 0;

	regfree(&compiled);
	return found;
}

struct release_span sbatch_releases_taking(const struct sbatch_option *option, const char *value)
{
	/* From slurm_opt.c and proc_args.c, and _build_license_list. No pattern means any value. */
	static const struct {
		const char *name, *pattern;
		struct release_span span;
	} spellings[] = {
		{"exclusive", "^allocation$", {.since = 2605}},
		{"exclusive", "^topo$", {.since = 2405}},
		{"get-user-env", ".", {.until = 2505}},
		{"gres-flags", "-per-sharing", {.since = 2311}},
		{"licenses", "[|]", {.since = 2505}},
		{"licenses", "=", {.since = 2311}},
		{"mem-bind", "(^|,)(no)?sort(,|$)", {.until = 2511}},
		{"nodes", "[,:]", {.since = 2302}},
		{"power", NULL, {.until = 2405}},
		{"requeue", ".", {.since = 2511}},
	};

	for (size_t i = 0; i < COUNT_OF(spellings); i++) {
		const char *pattern = spellings[i].pattern;

		/* Compiling a pattern is slow, and a plain number matches none but ".". */
		if (text_equal(spellings[i].name, option->name) &&
		    (!pattern ||
		     (value && (text_equal(pattern, ".") || !known(amount_parse(value))) &&
		      matches(pattern, value)))) {
			return spellings[i].span;
		}
	}
	return (struct release_span){0};
}

static bool is_valid(const struct sbatch_option *option, const char *value, struct arena *arena)
{
	struct sbatch_array array;
	int64_t minimum, maximum;

	switch (option->type) {
	case VALUE_COUNT:
	case VALUE_NUMBER:
		return sbatch_count(value) >= (option->type == VALUE_COUNT);
	case VALUE_NODES:
		return sbatch_nodes(value, &minimum, &maximum);
	case VALUE_TIME:
		return known(sbatch_time_s(value));
	case VALUE_MEMORY:
		return known(sbatch_bytes(value));
	case VALUE_ARRAY:
		return !*value || sbatch_array(value, &array);
	case VALUE_GRES:
	case VALUE_GPUS:
		return is_gres_list(value, option->type == VALUE_GPUS ? RESOURCE_GPU : NULL, arena);
	case VALUE_TRES:
		return is_tres_list(value, arena);
	case VALUE_DATE:
		return is_date(value);
	case VALUE_DEPENDENCY:
		return is_dependency(value, arena);
	case VALUE_HOSTS:
		return known(hostlist_count(value));
	case VALUE_SIGNAL:
		return is_signal(value, arena);
	case VALUE_MAIL:
	case VALUE_CHOICE:
		return has_choice(option, value, arena);
	case VALUE_PATTERN:
		return matches(option->pattern, value);
	default:
		return true;
	}
}

const char *sbatch_expects(const struct sbatch_option *option, const char *value,
			   struct arena *arena)
{
	static const char *const expected[VALUE_TYPE_COUNT] = {
		[VALUE_COUNT] = "a whole number above 0",
		[VALUE_NUMBER] = "a whole number",
		[VALUE_NODES] = "a number of nodes, or a range such as 2-4",
		[VALUE_TIME] = "minutes, hours:minutes:seconds or days-hours:minutes:seconds",
		[VALUE_MEMORY] = "a whole number with K, M, G or T",
		[VALUE_ARRAY] = "indexes such as 1-10, 1,3,5 or 0-99%4",
		[VALUE_GRES] = "name:count or name:type:count, such as gpu:1",
		[VALUE_GPUS] = "a count or type:count",
		[VALUE_TRES] = "a list such as cpu=4,gres/gpu:a100=1,license/matlab=1",
		[VALUE_DATE] = "a time such as 2030-01-31T18:00 or now+2hours",
		[VALUE_DEPENDENCY] = "a condition such as afterok:12345, or singleton",
		[VALUE_HOSTS] = "node names such as cn[01-04],gpu1",
		[VALUE_SIGNAL] = "a signal and the seconds of notice, such as B:USR1@300",
	};

	if (is_valid(option, value, arena)) {
		return NULL;
	}
	if (option->choices) {
		return words_phrase(arena, words_split(arena, option->choices, ","), "or");
	}
	return option->in_words ? option->in_words : expected[option->type];
}

const char *sbatch_respell(const struct sbatch_option *option, const char *value,
			   struct arena *arena)
{
	struct error err;
	int64_t amount;
	char *plain = text_trim(arena_strdup(arena, value + strspn(value, "= ")));

	if (option->type == VALUE_TIME && !is_valid(option, plain, arena) &&
	    parse_duration(plain, &amount, &err)) {
		return sbatch_format_time(amount, arena);
	}
	if (option->type == VALUE_MEMORY && parse_bytes(plain, &amount, &err)) {
		return sbatch_format_bytes(amount, arena);
	}
	if (option->choices && !is_valid(option, plain, arena)) {
		return words_nearest(words_split(arena, option->choices, ","), plain);
	}
	for (size_t end = strlen(plain); end > 0 && strchr(",;:", plain[end - 1]); end--) {
		plain[end - 1] = '\0';
	}
	if (option->type == VALUE_TIME && strchr(plain, ':') && !is_valid(option, plain, arena)) {
		*strchr(plain, ':') = '-'; /* days:hours:minutes:seconds */
	}
	return *plain && is_valid(option, plain, arena) ? plain : NULL;
}

const char *sbatch_format_time(int64_t seconds, struct arena *arena)
{
	if (seconds == INT64_MAX) {
		return "UNLIMITED";
	}
	int64_t minutes = seconds / MINUTE_S + (seconds % MINUTE_S > 0);
	const char *clock = arena_printf(arena, "%02" PRId64 ":%02" PRId64 ":00", minutes / 60 % 24,
					 minutes % 60);
	int64_t days = minutes / 60 / 24;

	return days ? arena_printf(arena, "%" PRId64 "-%s", days, clock) : clock;
}

const char *sbatch_format_bytes(int64_t bytes, struct arena *arena)
{
	int64_t amount = bytes / MIB + (bytes % MIB > 0);
	const char *unit = "MGT";

	for (; amount && amount % 1024 == 0 && unit[1]; unit++) {
		amount /= 1024;
	}
	return amount ? arena_printf(arena, "%" PRId64 "%c", amount, *unit) : "0";
}

const char *sbatch_quote(const char *value, struct arena *arena)
{
	struct buf quoted = {0};

	if (!strpbrk(value, " \t\"'\\#")) {
		return value;
	}
	buf_add_char(&quoted, '"');
	for (; *value; value++) {
		buf_add(&quoted, *value == '"' || *value == '\\' ? "\\" : "");
		buf_add_char(&quoted, *value);
	}
	buf_add_char(&quoted, '"');
	return buf_finish(&quoted, arena);
}

const char *sbatch_spell(const struct sbatch_option *option, const char *value, struct arena *arena)
{
	return arena_printf(arena, "--%s%s%s", option->name, value ? "=" : "",
			    value ? sbatch_quote(value, arena) : "");
}
