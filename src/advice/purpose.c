/* What a queue, QOS or GPU is meant for, where only its name tells. */
#include "advice/review.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

/* A sign that ends in $ must not run on into other letters, and one with ^ must not follow any. */
static bool has_sign(const char *name, const char *sign)
{
	bool starts = *sign == '^', ends = sign[strlen(sign) - 1] == '$';
	size_t length = strlen(sign) - starts - ends;

	for (const char *at = name; *at; at++) {
		if (tolower((unsigned char)*at) == sign[starts] &&
		    strncasecmp(at, sign + starts, length) == 0 &&
		    !(starts && at > name && isalpha((unsigned char)at[-1])) &&
		    !(ends && isalpha((unsigned char)at[length]))) {
			return true;
		}
	}
	return false;
}

static bool has_any_sign(const char *name, const char *const *signs, size_t count)
{
	for (size_t i = 0; name && i < count; i++) {
		if (has_sign(name, signs[i])) {
			return true;
		}
	}
	return false;
}

bool name_is_special(const char *name)
{
	static const char *const signs[] = {
		/* for trying things out */
		"debug", "devel", "dev$", "test", "interact",
		/* for spare cycles */
		"scaveng", "preempt", "standby", "backfill", "besteffort", "leftover", "lowpri",
		"^low$", "requeue", "killable", "^spot$",
		/* for other work than computing */
		"xfer", "transfer", "datamover", "^viz", "^vis$", "visual"};

	return has_any_sign(name, signs, COUNT_OF(signs));
}

bool name_is_big_memory(const char *name)
{
	static const char *const signs[] = {"bigmem",	"highmem",   "himem",	 "^hmem",
					    "hugemem",	"largemem",  "high_mem", "large_mem",
					    "high-mem", "large-mem", "^fat$"};

	return has_any_sign(name, signs, COUNT_OF(signs));
}

bool queue_is_special(const struct queue *queue)
{
	return !queue->is_default && name_is_special(queue->name);
}

bool gpu_is_slice(const char *type)
{
	for (const char *at = text_or(type, ""); *at; at++) {
		if (isdigit((unsigned char)at[0]) && at[1] == 'g' && at[2] && strchr("._", at[2]) &&
		    isdigit((unsigned char)at[3])) {
			return true;
		}
	}
	return text_contains_nocase(type, "mig");
}
