#include "model/quota.h"

struct limit meter_limit(const struct quota_usage *meter)
{
	if (meter->soft.kind != LIMIT_SET) {
		return meter->hard;
	}
	return limit_exceeded(meter->hard, meter->soft.value) ? meter->hard : meter->soft;
}

double meter_fraction(const struct quota_usage *meter)
{
	struct limit limit = meter_limit(meter);

	return limit.kind == LIMIT_SET ? amount_fraction(meter->used, limit.value) : -1;
}

const struct quota_usage *quota_headline(const struct quota *quota)
{
	double bytes = meter_fraction(&quota->bytes), files = meter_fraction(&quota->files);

	/* Where both are next to nothing, people think in bytes. */
	return files > bytes && (files >= 0.01 || bytes < 0) ? &quota->files : &quota->bytes;
}

bool quota_has_limit(const struct quota *quota)
{
	return meter_limit(&quota->bytes).kind == LIMIT_SET ||
	       meter_limit(&quota->files).kind == LIMIT_SET;
}

bool quota_exceeded(const struct quota *quota)
{
	return meter_fraction(quota_headline(quota)) >= 1;
}

static int64_t room(const struct quota_usage *meter)
{
	return meter_fraction(meter) < 0 ? INT64_MAX
					 : amount_subtract(meter_limit(meter).value, meter->used);
}

/* Like amounts compare by what is left: 1G of a user's 10G goes before 200G of a group's 4T. */
const struct quota *quota_tightest(const struct quota *first)
{
	const struct quota *in_bytes = first, *in_files = first;

	for (const struct quota *quota = first; quota; quota = quota->next) {
		in_bytes = room(&quota->bytes) < room(&in_bytes->bytes) ? quota : in_bytes;
		in_files = room(&quota->files) < room(&in_files->files) ? quota : in_files;
	}
	return first && meter_fraction(&in_files->files) > meter_fraction(&in_bytes->bytes)
		       ? in_files
		       : in_bytes;
}
