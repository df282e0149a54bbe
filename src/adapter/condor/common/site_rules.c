/* The access point's own rules, as its settings give them. */
#include "adapter/condor/condor.h"
#include "base/text.h"

#include <string.h>

static const char *find_knob(const struct facts *facts, const char *prefix, const char *name)
{
	const struct native knobs = facts->settings ? facts->settings->native : (struct native){0};
	const char *found = NULL;

	for (size_t i = 0; i < knobs.count; i++) {
		const char *key = text_after(knobs.items[i].key, prefix);

		if (text_equal_nocase(text_after_nocase(key, "SCHEDD."), name)) {
			return knobs.items[i].value;
		}
		if (text_equal_nocase(key, name)) {
			found = knobs.items[i].value;
		}
	}
	return found;
}

const char *condor_raw_rule(const struct facts *facts, const char *name)
{
	return text_or(find_knob(facts, RAW_RULE, name), NULL);
}

const char *condor_rule(const struct facts *facts, const char *name)
{
	const char *raw = condor_raw_rule(facts, name);

	if (condor_knob(facts, SCHEDD_ANSWERED) && (!raw || !strstr(raw, "$("))) {
		return raw;
	}
	const char *expanded = find_knob(facts, "", name);

	return expanded ? text_or(expanded, NULL) : raw;
}

bool condor_rules_mention(const struct facts *facts, const char *attribute)
{
	const struct settings *settings = facts->settings;

	for (size_t i = 0; settings && settings->submit_filter && i < settings->native.count; i++) {
		const struct native_pair *knob = &settings->native.items[i];

		if ((text_contains_nocase(knob->key, "SUBMIT_REQUIREMENT_") ||
		     text_contains_nocase(knob->key, "JOB_TRANSFORM_")) &&
		    text_contains_nocase(knob->value, attribute)) {
			return true;
		}
	}
	return false;
}
