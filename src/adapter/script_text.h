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

/* NULL if the script would be submitted without the variable NAME. */
const char *input_variable(const struct check_input *input, const char *name);

#endif
