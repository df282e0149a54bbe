#include "model/quota.h"

struct limit quota_usage_limit(const struct quota_usage *usage)
{
	if (usage->soft.kind != LIMIT_SET) {
		return usage->hard;
	}
	return limit_exceeded(usage->hard, usage->soft.value) ? usage->hard : usage->soft;
}

static int64_t used_or_in_doubt(const struct quota_usage *usage)
{
	return amount_add(usage->used, max64(usage->in_doubt, 0));
}

double quota_usage_fraction(const struct quota_usage *usage)
{
	struct limit limit = quota_usage_limit(usage);
	double fraction = limit.kind == LIMIT_SET ? amount_fraction(usage->used, limit.value) : -1;
	double of_hard = usage->hard.kind == LIMIT_SET
				 ? amount_fraction(used_or_in_doubt(usage), usage->hard.value)
				 : -1;

	if (of_hard > fraction) {
		fraction = of_hard;
	}
	return usage->trial == TRIAL_REFUSED && fraction < 1 ? 1 : fraction;
}

const struct quota_usage *quota_headline(const struct quota *quota)
{
	double bytes = quota_usage_fraction(&quota->bytes),
	       files = quota_usage_fraction(&quota->files);

	if (quota_usage_exceeded(&quota->bytes) != quota_usage_exceeded(&quota->files)) {
		return quota_usage_exceeded(&quota->bytes) ? &quota->bytes : &quota->files;
	}
	/* Where both are nearly 0, bytes mean more to people. */
	return files > bytes && (files >= 0.01 || bytes < 0) ? &quota->files : &quota->bytes;
}

bool quota_has_limit(const struct quota *quota)
{
	return quota_usage_limit(&quota->bytes).kind == LIMIT_SET ||
	       quota_usage_limit(&quota->files).kind == LIMIT_SET;
}

bool quota_usage_exceeded(const struct quota_usage *usage)
{
	return usage->trial == TRIAL_REFUSED ||
	       (known(usage->used) &&
		(limit_exceeded(usage->hard, amount_add(used_or_in_doubt(usage), 1)) ||
		 limit_exceeded(usage->soft,
				amount_add(usage->used, usage->accuracy == USE_AT_LEAST))));
}

bool quota_exceeded(const struct quota *quota)
{
	return quota_usage_exceeded(quota_headline(quota));
}

int64_t quota_usage_room(const struct quota_usage *usage)
{
	int64_t room = usage->trial == TRIAL_REFUSED ? 0 : INT64_MAX;

	if (known(usage->used) && usage->soft.kind == LIMIT_SET) {
		room = min64(room, amount_subtract(usage->soft.value, usage->used));
	}
	if (known(usage->used) && usage->hard.kind == LIMIT_SET) {
		room = min64(room, amount_subtract(usage->hard.value, used_or_in_doubt(usage)));
	}
	return room;
}

/* By what is left: 1G left of a user's 10G is tighter than 200G left of a group's 4T. */
const struct quota *quota_tightest(const struct quota *first)
{
	const struct quota *in_bytes = first, *in_files = first;

	for (const struct quota *quota = first; quota; quota = quota->next) {
		if (quota_usage_room(&quota->bytes) < quota_usage_room(&in_bytes->bytes)) {
			in_bytes = quota;
		}
		if (quota_usage_room(&quota->files) < quota_usage_room(&in_files->files)) {
			in_files = quota;
		}
	}
	return first && quota_usage_fraction(&in_files->files) >
				       quota_usage_fraction(&in_bytes->bytes)
		       ? in_files
		       : in_bytes;
}
