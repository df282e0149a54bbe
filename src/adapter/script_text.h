/* Helpers for every scheduler's script parser. */
#ifndef BERTH_ADAPTER_SCRIPT_TEXT_H
#define BERTH_ADAPTER_SCRIPT_TEXT_H

#include "adapter/rules.h"
#include "check/lint.h"

/* TEXT with no environment, path or files. FACTS may be NULL. */
const struct check_input *input_of_text(const struct facts *facts, const char *text,
					struct arena *arena);
/* TEXT, which may be NULL, without the blank lines around it; NULL if nothing is left. */
const char *commands_trimmed(const char *text, struct arena *arena);
/* Whether one of WORDS, the pieces of a #! line, is a shell of the Bourne family. */
bool names_bourne_shell(struct words words);

/* TEXT, which may be NULL, with each PAIRS[i][0] replaced by PAIRS[i][1]; the first match wins. */
const char *replace_each(const char *text, const char *const (*pairs)[2], size_t count,
			 struct arena *arena);
const char *replace_one(const char *text, const char *old, const char *new, struct arena *arena);

#endif
