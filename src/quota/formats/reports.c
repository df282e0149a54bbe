/* Reports that a site makes for its users: UMD's scratch_quota, and Open OnDemand's JSON. */
#include "base/text.h"
#include "quota/formats/formats.h"

#include <jansson.h>
#include <string.h>

/* "# Group quotas" or "# User quotas", then "NAME USED LIMIT PERCENT", in powers of 1000. */
bool format_scratch_quota(struct quota_reading *reading, const char *line)
{
	struct words words = words_split(reading->arena, line, " \t");
	const char *rest = line + strlen(words.items[0]);

	if (words.count >= 3 && text_equal(words.items[0], "#") &&
	    quota_basis_named(words.items[1]) != QUOTA_ABSENT) {
		reading->basis = quota_basis_named(words.items[1]);
		reading->titles = words;
		return true;
	}
	rest += strspn(rest, " \t");
	int64_t used = quota_scan_amount(&rest, DECIMAL);
	bool unlimited = text_after(rest, "unlimited") != NULL;
	int64_t max = unlimited ? 0 : quota_scan_amount(&rest, DECIMAL);

	if (!reading->titles.count || !known(used) || !known(max) || !*rest) {
		return false;
	}
	if (!text_equal(words.items[0], "total")) {
		struct quota *quota =
			quota_reading_add(reading, reading->basis, words.items[0], NULL);

		quota->bytes.used = used;
		quota->bytes.hard = max ? limit_of(max, "the quota") : NO_LIMIT;
	}
	return true;
}

/* Sites write figures as numbers or as strings. */
static const char *member_text(struct arena *arena, const json_t *item, const char *key)
{
	const json_t *value = json_object_get(item, key);

	return json_is_number(value) ? arena_printf(arena, "%.0f", json_number_value(value))
				     : arena_strdup(arena, text_or(json_string_value(value), ""));
}

static void add_ondemand_quota(struct quota_reading *reading, const json_t *item, int64_t made_s)
{
	struct arena *arena = reading->arena;
	enum quota_basis basis =
		quota_basis_named(text_or(member_text(arena, item, "type"), "user"));
	struct quota *quota =
		quota_reading_add(reading, basis == QUOTA_ABSENT ? QUOTA_PROJECT : basis,
				  basis == QUOTA_USER ? reading->user_name : NULL,
				  text_or(member_text(arena, item, "path"), NULL));
	int64_t own_time_s = amount_parse(member_text(arena, item, "timestamp"));

	quota->bytes = quota_parse_usage(member_text(arena, item, "total_block_usage"), NULL,
					 member_text(arena, item, "block_limit"), IN_KIB);
	quota->files = quota_parse_usage(member_text(arena, item, "total_file_usage"), NULL,
					 member_text(arena, item, "file_limit"), DECIMAL);
	if (known(own_time_s)) {
		made_s = own_time_s;
	}
	quota->note = known(made_s)
			      ? arena_printf(arena, "The site counted this %s ago.",
					     format_age(max64(reading->now_s - made_s, 0)).text)
			      : "The site does not say when it counted this.";
}

bool format_ondemand(struct quota_reading *reading, const char *text, struct error *err)
{
	json_error_t fault;
	json_t *root = json_loads(text, 0, &fault), *items = json_object_get(root, "quotas");
	bool ok = json_is_array(items) &&
		  text_equal(text_or(member_text(reading->arena, root, "version"), "1"), "1");
	int64_t made_s = amount_parse(member_text(reading->arena, root, "timestamp"));

	if (!root) {
		error_format(err, "line %d of the quotas is not valid JSON: %s", fault.line,
			     fault.text);
	} else if (!ok) {
		error_format(err, "the JSON is not Open OnDemand's quotas, version 1");
	}
	for (size_t i = 0; ok && i < json_array_size(items); i++) {
		const json_t *item = json_array_get(items, i);

		if (text_equal(member_text(reading->arena, item, "user"), reading->user_name)) {
			add_ondemand_quota(reading, item, made_s);
		}
	}
	json_decref(root);
	return ok && (reading->count ||
		      error_set(err, "the site's report has no quota for %s", reading->user_name));
}
