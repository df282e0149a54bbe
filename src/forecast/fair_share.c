#include "forecast/fair_share.h"

#include "base/text.h"
#include "base/units.h"
#include "forecast/doublings.h"
#include "forecast/start_words.h"

const struct assoc_usage *fair_share_find(const struct facts *facts, const char *account,
					  const char *queue)
{
	const struct usage *shares = facts->fair_shares;
	const struct assoc_usage *found = NULL;

	account = text_or(account, facts->policy ? facts->policy->default_account : NULL);
	for (size_t i = 0; shares && i < shares->count; i++) {
		const struct assoc_usage *record = &shares->items[i];

		if (record->fair_share && record->fair_share->factor >= 0 &&
		    (!account || text_equal_nocase(record->account, account)) &&
		    (!found || text_equal(record->queue, queue) ||
		     (!record->queue && !text_equal(found->queue, queue)))) {
			found = record;
		}
		if (found && !account) {
			break;
		}
	}
	return found;
}

const char *fair_share_standing(const struct assoc_usage *record, struct arena *arena)
{
	const struct fair_share *share = record->fair_share;
	struct buf text = {0};

	buf_printf(&text, "%.2f of 1 in account %s", share->factor, record->account);
	if (share->share > 0 && share->share < 1 && share->used >= 0) {
		buf_printf(&text, ": you have had %s of the use, and your share is %s",
			   format_percent(share->used).text, format_percent(share->share).text);
	}
	buf_add_char(&text, '.');
	return buf_finish(&text, arena);
}

const char *fair_share_recovery(const struct facts *facts, const struct assoc_usage *record,
				struct arena *arena)
{
	const struct fair_share *share = record->fair_share;
	struct limit half_life_s =
		facts->settings ? facts->settings->usage_half_life_s : (struct limit){0};
	const char *reset = facts->settings ? facts->settings->usage_reset : NULL;
	struct buf text = {0};

	if (half_life_s.kind == LIMIT_SET) {
		buf_printf(&text, "It recovers as past use fades, by half in %s.",
			   format_long_duration(half_life_s.value).text);
	} else if (half_life_s.kind == LIMIT_NONE) {
		buf_add(&text,
			"Past use does not fade here, so it recovers only as others run more.");
	}
	/* With the others' use steady, the ratio of the user's to theirs halves in each half-life.
	 */
	if (half_life_s.kind == LIMIT_SET && share->share > 0 && share->used > share->share &&
	    share->used < 1) {
		double halvings = doublings_of(share->used / (1 - share->used) *
					       (1 - share->share) / share->share);

		buf_printf(&text, " If you run nothing, you are back at your share in about %s.",
			   format_wait(amount_from_real(halvings * (double)min64(half_life_s.value,
										 3650 * DAY_S)))
				   .text);
	}
	if (reset) {
		buf_separate(&text, " ");
		buf_printf(&text, "Use is reset %s.", reset);
	}
	return buf_finish(&text, arena);
}
