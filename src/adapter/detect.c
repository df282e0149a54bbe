#include "adapter/detect.h"

#include "base/sort.h"
#include "base/text.h"

const struct adapter *detect_named(const char *name, struct arena *arena, struct error *err)
{
	const struct adapter *adapter = adapter_find(name);

	if (!adapter) {
		error_format(err, SCHEDULER_VARIABLE " must be %s, not '%s'",
			     adapter_choices(arena), name);
	}
	return adapter;
}

/* The lowest is tried first. */
static int64_t rank(const struct detect_input *input, size_t index, struct arena *arena)
{
	const struct adapter *adapter = adapters[index];
	const struct installation *found = &input->installed[index];
	struct words directories = words_split(arena, input->path, ":");
	bool is_configured = found->has_configuration;
	size_t at = 0;

	for (size_t i = 1; adapter->variables[i]; i++) {
		is_configured =
			is_configured ||
			text_or(text_variable(input->environment, adapter->variables[i]), NULL);
	}
	while (at < directories.count &&
	       !text_equal(found->program, arena_printf(arena, "%s/%s", directories.items[at],
							adapter->programs[0]))) {
		at++;
	}
	return (int64_t)(is_configured ? at : at + directories.count + 1);
}

const struct adapter *detect_scheduler(const struct detect_input *input, struct arena *arena,
				       struct error *err)
{
	const struct adapter *guess = NULL;
	struct keyed *order = NULL;
	size_t count = 0;
	struct words missing = {0};
	const char *asked = NULL, *version = NULL; /* PBS and Torque share qstat, so ask it once */

	for (size_t i = 0; adapters[i]; i++) {
		if (input->installed[i].program) {
			*ARENA_PUSH(arena, order, count) =
				(struct keyed){rank(input, i, arena), &input->installed[i]};
		} else {
			words_add_unique(&missing, arena, adapters[i]->programs[0]);
		}
	}
	sort_by_key(order, count);
	for (size_t i = 0; i < count; i++) {
		const struct installation *found = order[i].item;
		const struct adapter *adapter = adapters[found - input->installed];

		if (!adapter->owns_version) {
			return guess ? NULL : adapter;
		}
		if (!found->version && !input->ask_version) {
			if (!guess) {
				guess = adapter;
			}
			continue;
		}
		if (!text_equal(asked, found->program)) {
			asked = found->program;
			version = found->version ? found->version
						 : input->ask_version(arena, asked, err);
		}
		if (!version) {
			return NULL;
		}
		if (adapter->owns_version(version)) {
			return adapter;
		}
	}
	error_format(
		err, "there is no scheduler %s%s: the PATH has no %s%s",
		input->host ? "on " : "here", text_or(input->host, ""),
		words_phrase(arena, missing, "or"),
		asked ? arena_printf(arena, ", and %s is of a kind that berth does not know", asked)
		      : "");
	return guess;
}
