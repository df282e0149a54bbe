#include "check/allocation.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

void allocation_add_tres(struct allocation *allocation, const char *name, const char *type,
			 int64_t count)
{
	for (size_t i = 0; i < allocation->tres_count; i++) {
		struct gres *held = &allocation->tres[i];

		if (text_equal(held->name, name) && text_equal(held->type, type)) {
			held->count = amount_add(held->count, count);
			return;
		}
	}
	if (count > 0 && allocation->tres_count < MAX_JOB_TRES) {
		allocation->tres[allocation->tres_count++] = (struct gres){name, type, count};
	}
}

/* "license/matlab" without its class. */
static const char *bare_name(const char *resource)
{
	const char *slash = strchr(resource, '/');

	return slash ? slash + 1 : resource;
}

int64_t allocation_amount(const struct allocation *allocation, const char *resource)
{
	const struct {
		const char *resource;
		int64_t amount;
	} own[] = {
		{RESOURCE_CPU, allocation->cpus},
		{RESOURCE_MEMORY, allocation->mem_bytes},
		{RESOURCE_NODE, allocation->nodes},
		{RESOURCE_BILLING, allocation->billing},
	};
	int64_t amount = 0;

	for (size_t i = 0; i < COUNT_OF(own); i++) {
		if (strcmp(resource, own[i].resource) == 0) {
			return own[i].amount;
		}
	}
	for (size_t i = 0; i < allocation->tres_count; i++) {
		const struct gres *held = &allocation->tres[i];
		const char *rest = text_after(bare_name(resource), held->name);

		if (rest && (!*rest || (*rest == ':' && text_equal_nocase(rest + 1, held->type)))) {
			amount = amount_add(amount, held->count);
		}
	}
	return amount;
}

struct label resource_phrase(const char *resource, int64_t amount)
{
	const char *type = text_after(resource, RESOURCE_GPU ":");

	if (text_equal(resource, RESOURCE_MEMORY)) {
		/* A rounded figure could make a limit look equal to what exceeds it. */
		if (amount > TIB && amount % GIB == 0 && amount % TIB) {
			return label_printf("%" PRId64 "G of memory", amount / GIB);
		}
		return amount % GIB == 0 || amount < GIB
			       ? label_printf("%s of memory", format_bytes(amount).text)
			       : label_printf("%s MB of memory", format_count(amount / MIB).text);
	}
	if (text_equal(resource, RESOURCE_BILLING)) {
		return label_printf("a billing rate of %s", format_count(amount).text);
	}
	if (type) {
		return format_counted(amount, label_printf("%s GPU", type).text);
	}
	if (text_equal(resource, RESOURCE_CPU) || text_equal(resource, RESOURCE_GPU)) {
		return format_counted(amount, text_equal(resource, RESOURCE_CPU) ? "CPU" : "GPU");
	}
	if (text_equal(resource, RESOURCE_NODE) || text_equal(bare_name(resource), "shard")) {
		return format_counted(amount, bare_name(resource));
	}
	return label_printf("%s of %s", format_count(amount).text, bare_name(resource));
}
