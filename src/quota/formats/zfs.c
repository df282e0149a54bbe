/* zfs userspace, groupspace and get, rounded or with -Hp. Even counts go in powers of 1024. */
#include "base/text.h"
#include "quota/formats/formats.h"

#include <string.h>

/* "POSIX User NAME USED QUOTA [OBJUSED OBJQUOTA]". */
static bool read_space(struct quota_reading *reading, struct words words)
{
	if ((words.count != 5 && words.count != 7) ||
	    quota_basis_named(words.items[1]) == QUOTA_ABSENT ||
	    !known(quota_parse_amount(words.items[3], BINARY))) {
		return false;
	}
	struct quota *quota =
		quota_reading_add(reading, quota_basis_named(words.items[1]), words.items[2], NULL);

	quota->bytes = quota_parse_usage(words.items[3], NULL, words.items[4], BINARY);
	if (words.count == 7) {
		quota->files = quota_parse_usage(words.items[5], NULL, words.items[6], BINARY);
	}
	return true;
}

static const struct property {
	const char *used, *limit;
	enum quota_basis basis;
	bool counts_files;
	const char *remark; /* tells it from the data set's other quota */
} properties[] = {
	{"used", "quota", QUOTA_DIRECTORY, false, ""},
	{"referenced", "refquota", QUOTA_DIRECTORY, false, " without snapshots"},
	{"userused", "userquota", QUOTA_USER, false, ""},
	{"userobjused", "userobjquota", QUOTA_USER, true, ""},
	{"groupused", "groupquota", QUOTA_GROUP, false, ""},
	{"groupobjused", "groupobjquota", QUOTA_GROUP, true, ""},
	{"projectused", "projectquota", QUOTA_PROJECT, false, ""},
	{"projectobjused", "projectobjquota", QUOTA_PROJECT, true, ""},
};

static void set_property(struct quota_reading *reading, const struct property *property,
			 const char *data_set, const char *owner, bool is_limit, const char *value)
{
	struct quota *quota = quota_reading_enter(
		reading, property->basis, owner,
		arena_printf(reading->arena, "%s%s", data_set, property->remark));
	struct quota_usage *usage = property->counts_files ? &quota->files : &quota->bytes;

	if (is_limit) {
		usage->hard = quota_parse_limit(value, BINARY);
	} else {
		usage->used = quota_parse_amount(value, BINARY);
	}
}

/* "DATASET PROPERTY[@OWNER] VALUE SOURCE". */
static bool read_property(struct quota_reading *reading, struct words words)
{
	if (words.count < 4) {
		return false;
	}
	char *owner = arena_strdup(reading->arena, words.items[1]);
	const char *name = strsep(&owner, "@"), *value = words.items[2];

	for (size_t i = 0; i < COUNT_OF(properties); i++) {
		bool is_limit = text_equal(name, properties[i].limit);

		if (is_limit || text_equal(name, properties[i].used)) {
			if (quota_parse_limit(value, BINARY).kind == LIMIT_UNKNOWN) {
				return text_equal(value, "-");
			}
			set_property(reading, &properties[i], words.items[0], owner, is_limit,
				     value);
			return true;
		}
	}
	return false;
}

bool format_zfs(struct quota_reading *reading, const char *line)
{
	struct words words = words_split(reading->arena, line, " \t");

	return read_space(reading, words) || read_property(reading, words);
}
