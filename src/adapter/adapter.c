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

const struct adapter *adapter_by_commands(const struct adapter *adapter)
{
	for (size_t i = 0; adapters[i]; i++) {
		if (adapters[i]->over_rest == adapter) {
			return adapters[i];
		}
	}
	return adapter;
}
