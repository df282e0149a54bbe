/* What the shells' completion scripts ask of berth at each Tab. */
#ifndef BERTH_CLI_COMPLETION_H
#define BERTH_CLI_COMPLETION_H

#include "base/words.h"

#define COMPLETE_ARGUMENT "--complete"

/* It is handed in, as src/ knows no screen. */
typedef struct words theme_lister(struct arena *arena);

/*
 * ARGV[1] on are the words typed after "berth"; the last, which may be empty, is to be completed.
 * Prints whether "files", "directories" or only "words" fit there, then a line for each word that
 * does, with a tab before any description. The shell matches them. No scheduler is asked.
 */
int completion_main(int argc, char **argv, theme_lister *themes);

#endif
