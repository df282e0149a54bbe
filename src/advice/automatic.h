/* Which fix may be applied without being chosen. berth-rules(7) states these rules. */
#ifndef BERTH_ADVICE_AUTOMATIC_H
#define BERTH_ADVICE_AUTOMATIC_H

#include "advice/advice.h"

/* Whether FINDING is an error whose edits only write what the script says as it must be written. */
bool finding_has_exact_edits(const struct finding *finding);

/*
 * The best of FIXES that keeps the job of ASKED, or NULL. The fixes must differ from ASKED only in
 * their requests.
 */
struct fix *automatic_choice(const struct checker *checker, const struct review *asked,
			     struct fix_list fixes);

#endif
