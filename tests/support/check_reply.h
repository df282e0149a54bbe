/* What 'berth check --json' said of one script. */
#ifndef BERTH_TESTS_SUPPORT_CHECK_REPLY_H
#define BERTH_TESTS_SUPPORT_CHECK_REPLY_H

#include "model/verdict.h"
#include "tests/support/test.h"

/* In hours of a TRES (of a GiB, for memory), times the QOS's UsageFactor. */
struct quoted_price {
	const char *tres;
	double min, max;
};

/* A price for each TRES in which a budget pays; none if they are unknown. */
struct quote {
	struct quoted_price *prices;
	size_t count;
};

struct offered_fix {
	const char *script;
	struct quote quote;
};

struct check_reply {
	enum verdict verdict;
	bool blocks; /* 'berth submit' would decline it */
	struct quote quote;
	const char *findings; /* an indented line for each */
	struct offered_fix *fixes;
	size_t fix_count;
};

/* Fails the test unless RAN is a run of that command that gave a verdict. */
struct check_reply check_reply_read(struct ran ran);
const char *quote_describe(struct quote quote);

#endif
