/* Whether sbatch accepts a value, what a bad one meant, and how berth writes one. */
#include "adapter/script_text.h"
#include "adapter/slurm/common/values.h"
#include "adapter/slurm/sbatch/options.h"
#include "base/hostlist.h"
#include "base/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <regex.h>
#include <string.h>

#define DIGITS "0123456789"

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

static bool is_resource_list(enum sbatch_value_type type, const char *value, struct arena *arena)
{
	struct words items = words_split(arena, value, ",");
	const char *name = type == VALUE_GPUS ? RESOURCE_GPU : NULL;
	struct sbatch_gres gres;
	enum tres_kind kind;

	for (size_t i = 0; i < items.count; i++) {
		if (type == VALUE_TRES ? !sbatch_tres(items.items[i], &kind, &gres, arena)
				       : !sbatch_gres(items.items[i], name, &gres, arena)) {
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
	const char *name = arena_strcut(arena, value, "@");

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
		      text_matches(value, pattern, REG_ICASE)))) {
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
	case VALUE_TRES:
		return is_resource_list(option->type, value, arena);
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
		return text_matches(value, option->pattern, REG_ICASE);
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
		[VALUE_SIGNAL] = "a signal and the seconds of warning, such as B:USR1@300",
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
	static const char *const escapes[][2] = {{"\"", "\\\""}, {"\\", "\\\\"}};

	return strpbrk(value, " \t\"'\\#")
		       ? arena_printf(arena, "\"%s\"", replace_each(value, escapes, 2, arena))
		       : value;
}

const char *sbatch_spell(const struct sbatch_option *option, const char *value, struct arena *arena)
{
	return arena_printf(arena, "--%s%s%s", option->name, value ? "=" : "",
			    value ? sbatch_quote(value, arena) : "");
}
