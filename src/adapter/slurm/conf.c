#include "adapter/slurm/conf.h"

#include "adapter/slurm/values.h"

#include <string.h>

const char *slurm_setting(const struct facts *facts, const char *key)
{
	return facts->settings ? slurm_text(native_get(facts->settings->native, key)) : NULL;
}

bool slurm_setting_has(const struct facts *facts, const char *key, const char *word)
{
	return slurm_list_has(slurm_setting(facts, key), word);
}

bool slurm_since(const struct facts *facts, int release)
{
	const char *at = facts->settings ? facts->settings->version : NULL;

	if (!at) {
		return true; /* a newer release takes more, so less is wrongly refused */
	}
	int64_t year = amount_scan(&at);

	at += *at == '.';
	return amount_add(amount_multiply(year, 100), amount_scan(&at)) >= release;
}

int64_t slurm_parameter(const char *list, const char *key)
{
	const char *at = list ? strstr(list, key) : NULL;

	if (!at) {
		return UNKNOWN;
	}
	at += strlen(key);
	return amount_scan(&at);
}
