/* A job's file, rewritten for another scheduler or site. None of this needs a scheduler. */
#ifndef BERTH_CONVERT_CONVERT_H
#define BERTH_CONVERT_CONVERT_H

#include "adapter/convert_ops.h"
#include "advice/advice.h"

/* Whose file TEXT is, by its directives; NULL if it has none. */
const struct adapter *convert_recognise(const char *text);

/* TEXT without a byte order mark or Windows line ends. */
const char *convert_clean(const char *text, struct arena *arena);

/*
 * The file for TO's adapter. Where TO has a site's facts, the job is put in a queue of that site.
 * *CONVERTED lists what did not carry over. NULL, with ERR filled, if the job cannot be written.
 */
const char *convert_job(const char *text, const struct adapter *from, const struct checker *to,
			struct converted_job *converted, struct error *err);

/* Gives the commands TO's variables and launcher. */
void convert_commands(struct converted_job *converted, const struct adapter *from,
		      const struct adapter *to);
/*
 * Keeps the commands from running with a variable empty that was set before: one of MISSING, or
 * one of the user's where TO passes none on. Gives lines of bash that must come first, or NULL.
 */
const char *convert_guard_variables(struct converted_job *converted, struct words missing,
				    const struct adapter *to, bool is_shell);

#endif
