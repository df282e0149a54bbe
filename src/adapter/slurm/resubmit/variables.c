#include "adapter/slurm/resubmit/variables.h"

#include "adapter/slurm/common/values.h"
#include "adapter/slurm/sbatch/script.h"
#include "base/shell_scan.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* These belong to a login or to the node, so a rerun is better off with today's. */
#define SESSION_VARIABLES \
	"HOME,USER,LOGNAME,SHELL,PWD,OLDPWD,TERM,LANG,TMPDIR,HOSTNAME,DISPLAY,RANDOM,SECONDS,UID," \
	"LINENO,PPID,IFS,PIPESTATUS,KRB5CCNAME,CUDA_VISIBLE_DEVICES,PATH,LD_LIBRARY_PATH"

enum { MAX_INPUTS = 200 };

const char *const sbatch_variable_prefixes[] = {"SBATCH_", "SLURM_HINT=", NULL};

bool sbatch_variable_is_option(const char *entry)
{
	for (const char *const *prefix = sbatch_variable_prefixes; *prefix; prefix++) {
		if (text_after(entry, *prefix)) {
			return strchr(entry, '=') != NULL;
		}
	}
	return false;
}

/* Most are named after their option, as SBATCH_OPEN_MODE is. */
static const struct sbatch_option *option_of(char *name)
{
	for (size_t i = 0; i < sbatch_option_count; i++) {
		if (text_equal(OPTION(i)->variable, name)) {
			return OPTION(i);
		}
	}
	name = strchr(name, '_') + 1;
	for (char *at = name; *at; at++) {
		*at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
	}
	return slurm_list_has("acctg-freq,container,delay-boot,export,gpu-bind,gpu-freq,hint,input,"
			      "mem-bind,network,open-mode,profile,wait,wait-all-nodes",
			      name)
		       ? sbatch_option_by_name(name)
		       : NULL;
}

struct given_option sbatch_variable_option(const char *entry, struct arena *arena)
{
	if (!sbatch_variable_is_option(entry)) {
		return (struct given_option){0};
	}
	char *value = arena_strdup(arena, entry);
	const struct sbatch_option *option = option_of(strsep(&value, "="));
	struct given_option given = {option, value};

	return option && sbatch_variable_sets(option, &given.value) ? given
								    : (struct given_option){0};
}

/* Search paths and credentials go out of date too, and a credential is not to be copied. */
static bool is_of_session(const char *name)
{
	static const char *const parts[] = {"TOKEN", "SECRET", "PASSW", "_KEY"};
	static const char *const starts[] = {"SLURM", "BASH", "SSH_", "XDG_", "CONDA_", "MODULE"};
	bool found = slurm_list_has(SESSION_VARIABLES, name);

	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		found = found || text_after(name, starts[i]);
	}
	for (size_t i = 0; i < COUNT_OF(parts); i++) {
		found = found || strstr(name, parts[i]);
	}
	return found;
}

struct words script_input_variables(const char *script, struct arena *arena)
{
	struct words names = {0};

	for (const char *at = script; names.count < MAX_INPUTS && (at = strchr(at, '$'));) {
		at += 1 + (at[1] == '{');

		const char *name = arena_strndup(arena, at, strspn(at, SHELL_NAME_CHARACTERS));

		if (*name && !isdigit((unsigned char)*name) && !is_of_session(name)) {
			words_add_unique(&names, arena, name);
		}
	}
	return names;
}

/* A comma between quotes is part of a value (find_quote_token). */
struct words sbatch_exported_names(const char *export, struct arena *arena)
{
	struct words names = {0};

	for (const char *start = text_or(export, ""), *end; *start; start = end + (*end != '\0')) {
		char quote = 0;

		for (end = start; *end && (quote || *end != ','); end++) {
			if (quote ? *end == quote : *end == '"' || *end == '\'') {
				quote = (char)(quote ? 0 : *end);
			}
		}
		const char *item = arena_strndup(arena, start, (size_t)(end - start));

		if (*item && !strchr(item, '=') && !slurm_list_has("ALL,NONE,NIL", item) &&
		    !is_of_session(item)) {
			words_add(&names, arena, item);
		}
	}
	return names;
}

struct words sbatch_relevant_variables(const char *script, char *const *environment,
				       struct arena *arena)
{
	struct script read = script_of_text(script, arena);
	const struct directive *directive = script_find(&read, 0, OPTION(OPT_EXPORT));
	const char *export = directive ? directive->value : NULL;
	struct words entries = {0};

	for (char *const *entry = environment; entry && *entry; entry++) {
		export = text_or(text_after(*entry, "SBATCH_EXPORT="), export);
	}
	struct words exported = sbatch_exported_names(export, arena);
	struct words inputs = script_input_variables(script, arena);

	for (char *const *entry = environment; entry && *entry; entry++) {
		const char *name = arena_strcut(arena, *entry, "=");

		if (sbatch_variable_is_option(*entry) || words_contain(exported, name) ||
		    words_contain(inputs, name)) {
			words_add(&entries, arena, arena_strdup(arena, *entry));
		}
	}
	return entries;
}
