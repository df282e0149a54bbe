#include "adapter/pbs/common/reservations.h"

#include "base/amount.h"

#include <string.h>

/* Advance, standing and maintenance reservations each have their letter. */
bool pbs_is_reservation(const char *name, struct native attributes)
{
	return name && *name && strchr("RSM", *name) && known(amount_parse(name + 1)) &&
	       native_get(attributes, "acl_user_enable") &&
	       native_get(attributes, "resources_available.ncpus");
}
