#include "model/quota.h"

struct limit quota_usage_limit(const struct quota_usage *usage)
{
	if (usage->soft.kind != LIMIT_SET) {
		return usage->hard;
	}
	return limit_exceeded(usage->hard, usage->soft.value) ? usage->hard : usage->soft;
}

double quota_usage_fraction(const struct quota_usage *usage)
{
	struct limit limit = quota_usage_limit(usage);

	return limit.kind == LIMIT_SET ? amount_fraction(usage->used, limit.value) : -1;
}

const struct quota_usage *quota_headline(const struct quota *quota)
{
	double bytes = quota_usage_fraction(&quota->bytes),
	       files = quota_usage_fraction(&quota->files);

	/* Where both are nearly 0, bytes mean more to people. */
	return files > bytes && (files >= 0.01 || bytes < 0) ? &quota->files : &quota->bytes;
}

bool quota_has_limit(const struct quota *quota)
{
	return quota_usage_limit(&quota->bytes).kind == LIMIT_SET ||
	       quota_usage_limit(&quota->files).kind == LIMIT_SET;
}

bool quota_exceeded(const struct quota *quota)
{
	return quota_usage_fraction(quota_headline(quota)) >= 1;
}

static int64_t room(const struct quota_usage *usage)
{
	return quota_usage_fraction(usage) < 0
		       ? INT64_MAX
		       : amount_subtract(quota_usage_limit(usage).value, usage->used);
}

/* By what is left: 1G left of a user's 10G is tighter than 200G left of a group's 4T. */
const struct quota *quota_tightest(const struct quota *first)
{
	const struct quota *in_bytes = first, *in_files = first;

	for (const struct quota *quota = first; quota; quota = quota->next) {
		if (room(&quota->bytes) < room(&in_bytes->bytes)) {
			in_bytes = quota;
		}
		if (room(&quota->files) < room(&in_files->files)) {
			in_files = quota;
		}
	}
	return first && quota_usage_fraction(&in_files->files) >
				       quota_usage_fraction(&in_bytes->bytes)
		       ? in_files
		       : in_bytes;
}
