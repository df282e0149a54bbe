#include "adapter/adapter.h"

#include "adapter/condor/condor.h"
#include "adapter/pbs/pbs.h"
#include "adapter/slurm/slurm.h"
#include "base/text.h"

const struct adapter *const adapters[] = {&slurm_adapter, &pbs_adapter, &torque_adapter,
					  &condor_adapter, NULL};

const struct adapter *adapter_find(const char *name)
{
	for (size_t i = 0; adapters[i]; i++) {
		if (text_equal(adapters[i]->name, name)) {
			return adapters[i];
		}
		if (adapters[i]->over_rest && text_equal(adapters[i]->over_rest->name, name)) {
			return adapters[i]->over_rest;
		}
	}
	return NULL;
}

const char *adapter_choices(struct arena *arena)
{
	struct words names = {0};

	for (size_t i = 0; adapters[i]; i++) {
		words_add(&names, arena, adapters[i]->name);
	}
	return words_phrase(arena, names, "or");
}

const struct adapter *adapter_of_profile(const struct profile *profile, struct error *err)
{
	SCOPED(arena_fini) struct arena arena = {0};

	for (size_t i = 0; adapters[i]; i++) {
		if (!profile->scheduler ||
		    text_equal_nocase(profile->scheduler, adapters[i]->name) ||
		    text_equal_nocase(profile->scheduler, adapters[i]->title)) {
			return adapters[i];
		}
	}
	error_format(err, "%s: 'scheduler' must be %s, not '%s'", profile->scheduler_line,
		     adapter_choices(&arena), profile->scheduler);
	return NULL;
}

const struct adapter *adapter_by_commands(const struct adapter *adapter)
{
	for (size_t i = 0; adapters[i]; i++) {
		if (adapters[i]->over_rest == adapter) {
			return adapters[i];
		}
	}
	return adapter;
}
