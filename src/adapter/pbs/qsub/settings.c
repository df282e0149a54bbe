/* Which of a script's settings count, and what the server's defaults add to them. */
#include "adapter/pbs/qsub/script.h"
#include "base/text.h"

const struct qsub_setting *qsub_find(const struct qsub_script *script, char letter,
				     const char *name)
{
	const struct qsub_setting *found = NULL;
	bool first_wins = script->dialect == DIALECT_PRO && letter == 'l';

	for (size_t i = 0; i < script->setting_count && !(found && first_wins); i++) {
		const struct qsub_setting *setting = &script->settings[i];

		if (setting->letter == letter && text_equal(setting->name, name)) {
			found = setting;
		}
	}
	return found;
}

const char *qsub_value(const struct qsub_script *script, char letter, const char *name)
{
	const struct qsub_setting *setting = qsub_find(script, letter, name);

	return setting ? setting->value : NULL;
}

struct native qsub_resources(const struct qsub_script *script)
{
	struct native resources = {0};

	for (size_t i = 0; i < script->setting_count; i++) {
		const struct qsub_setting *setting = &script->settings[i];

		if (setting == qsub_find(script, 'l', setting->name)) {
			native_add(&resources, script->arena, setting->name, setting->value);
		}
	}
	return resources;
}

size_t qsub_line(const struct qsub_script *script, const struct qsub_setting *setting)
{
	return setting ? script->directives[setting->directive].line.number : 0;
}

const char *qsub_sent_value(const struct qsub_script *script, char letter, const char *name)
{
	const struct qsub_setting *setting = qsub_find(script, letter, name);

	if (!setting && script->defaults) {
		setting = qsub_find(script->defaults, letter, name);
	}
	return setting ? text_or(setting->value, "") : NULL;
}

struct native qsub_sent_resources(const struct qsub_script *script)
{
	struct native resources = qsub_resources(script);
	struct native defaults =
		script->defaults ? qsub_resources(script->defaults) : (struct native){0};

	for (size_t i = 0; i < defaults.count; i++) {
		if (!native_get(resources, defaults.items[i].key)) {
			native_add(&resources, script->arena, defaults.items[i].key,
				   defaults.items[i].value);
		}
	}
	return resources;
}
