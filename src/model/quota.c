#include "model/quota.h"

struct limit meter_limit(const struct meter *meter)
{
	if (meter->soft.kind != LIMIT_SET) {
		return meter->hard;
	}
	return limit_exceeded(meter->hard, meter->soft.value) ? meter->hard : meter->soft;
}

double meter_fraction(const struct meter *meter)
{
	struct limit limit = meter_limit(meter);

	return limit.kind == LIMIT_SET ? amount_fraction(meter->used, limit.value) : -1;
}

const struct meter *quota_headline(const struct quota *quota)
{
	return meter_fraction(&quota->files) > meter_fraction(&quota->bytes) ? &quota->files
									     : &quota->bytes;
}

bool quota_exceeded(const struct quota *quota)
{
	return meter_fraction(quota_headline(quota)) >= 1;
}
